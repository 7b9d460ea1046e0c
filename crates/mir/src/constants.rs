//! The constants of a function that do not fit in an operand.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{Kind, Operand};

#[derive(Debug, Default)]
pub struct Constants {
    /// The low 128 bits of each.
    low: Vec<u128>,
    /// All the bytes of those that have more, by index.
    wide: FxHashMap<u32, Box<[u8]>>,
    /// The inverse. An allocator reuses only equal operands, and wide constants are dear to load.
    known: FxHashMap<Box<[u8]>, Operand>,
}

impl Constants {
    pub(crate) fn clear(&mut self) {
        self.low.clear();
        if !self.wide.is_empty() {
            self.wide.clear();
            self.known.clear();
        }
    }

    pub(crate) fn count(&self) -> usize {
        self.low.len()
    }

    #[inline]
    pub fn int(&mut self, value: i64) -> Operand {
        Operand::try_imm(value).unwrap_or_else(|| self.recent_or_new(value as u128))
    }

    /// A constant of up to 128 bits. Lane 0 of a vector is lowest.
    pub fn bits(&mut self, bits: u128) -> Operand {
        match i64::try_from(bits as i128) {
            Ok(value) => self.int(value),
            Err(_) => self.recent_or_new(bits),
        }
    }

    /// Code repeats its constants, and only equal operands share a register.
    fn recent_or_new(&mut self, bits: u128) -> Operand {
        let mut recent = self.low.iter().enumerate().rev().take(16);
        let is_same = |&(index, &other): &(usize, &u128)| {
            other == bits && !self.wide.contains_key(&(index as u32))
        };
        let earlier = recent.find(is_same).map(|(index, _)| index);
        earlier.map_or_else(|| self.pool(bits), Operand::pooled)
    }

    /// A constant of any width, from its bytes, lowest first.
    pub fn vector(&mut self, bytes: &[u8]) -> Operand {
        let length = bytes.len().min(16);
        let mut low = [bytes[..length].last().map_or(0, |&last| (last as i8 >> 7) as u8); 16];
        low[..length].copy_from_slice(&bytes[..length]);
        let low = u128::from_le_bytes(low);
        if bytes[length..].iter().all(|&byte| byte == sign_byte(low)) {
            return self.bits(low);
        } else if let Some(&known) = self.known.get(bytes) {
            return known;
        }
        self.wide.insert(self.low.len() as u32, bytes.into());
        let operand = self.pool(low);
        self.known.insert(bytes.into(), operand);
        operand
    }

    fn pool(&mut self, bits: u128) -> Operand {
        self.low.push(bits);
        Operand::pooled(self.low.len() - 1)
    }

    /// The low 128 bits of a constant.
    #[inline]
    pub fn low_bits(&self, operand: Operand) -> Option<u128> {
        match operand.kind() {
            Kind::Imm(value) => Some(value as u128),
            Kind::Const(index) => Some(self.low[index as usize]),
            _ => None,
        }
    }

    /// All the bytes of a constant that has more than 16.
    pub(crate) fn wide_bytes(&self, operand: Operand) -> Option<&[u8]> {
        let Kind::Const(index) = operand.kind() else { return None };
        self.wide.get(&index).map(|bytes| &**bytes)
    }

    /// One of those that [`Self::bytes`] gives.
    pub fn byte(&self, operand: Operand, at: u8) -> Option<u8> {
        let (low, at) = (self.low_bits(operand)?, usize::from(at));
        let own = match low.to_le_bytes().get(at) {
            None => self.wide_bytes(operand).and_then(|wide| wide.get(at).copied()),
            byte => byte.copied(),
        };
        Some(own.unwrap_or(sign_byte(low)))
    }

    /// The low `count` bytes of a constant. Those beyond its own repeat the sign of its low 128 bits.
    pub fn bytes(&self, operand: Operand, count: usize) -> Option<SmallVec<[u8; 64]>> {
        let low = self.low_bits(operand)?;
        let mut bytes = match self.wide_bytes(operand) {
            Some(wide) => SmallVec::from_slice(wide),
            None => SmallVec::from_slice(&low.to_le_bytes()),
        };
        bytes.resize(count, sign_byte(low));
        Some(bytes)
    }
}

fn sign_byte(bits: u128) -> u8 {
    (bits as i128 >> 127) as u8
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_vectors_are_pooled_once_and_read_back_whole() {
        let mut pool = Constants::default();
        let rising: Vec<u8> = (0..64).collect();
        let [half, whole] = [32, 64].map(|count| pool.vector(&rising[..count]));
        let low = pool.vector(&rising[..16]);
        assert!(half != whole && low != half && low != whole);
        assert_eq!(pool.vector(&rising), whole);
        assert_eq!(pool.bytes(whole, 64).unwrap()[..], rising);
        assert_eq!(pool.bytes(whole, 8).unwrap()[..], rising[..8]);
        assert_eq!(pool.low_bits(whole), pool.low_bits(low));
    }

    #[test]
    fn all_zeros_and_all_ones_are_the_same_at_every_width() {
        let mut pool = Constants::default();
        assert_eq!(
            [0, 255].map(|byte| pool.vector(&[byte; 64])),
            [Operand::ZERO, Operand::ALL_ONES]
        );
        assert_eq!(pool.bytes(Operand::ALL_ONES, 32).unwrap()[..], [255; 32]);
        assert_eq!(pool.count(), 0);
    }
}
