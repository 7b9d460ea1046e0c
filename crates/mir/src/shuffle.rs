//! What a `SHUFFLE` does, and how a selector recognises the ones that it has instructions for.

use crate::generic::Permute;
use crate::{Function, Inst, Operand};

/// Of registers of `WIDTH` bytes, which is a power of two up to 64.
#[derive(Clone, Copy, Debug)]
pub struct ByteShuffle<const WIDTH: usize> {
    /// One that nothing is picked from may be anything.
    pub sources: [Operand; 2],
    /// For each byte of the result, one of those of both sources. `None` leaves it undefined.
    pub picks: [Option<u8>; WIDTH],
}

/// Of registers of 128 bits.
pub type Shuffle = ByteShuffle<16>;

impl Shuffle {
    /// The picks as a number, in which an undefined byte is all ones.
    pub fn bits(&self) -> u128 {
        u128::from_le_bytes(self.bytes())
    }

    /// All ones in the bytes that are defined.
    pub fn defined_bits(&self) -> u128 {
        u128::from_le_bytes(self.picks.map(|pick| if pick.is_some() { u8::MAX } else { 0 }))
    }
}

impl<const WIDTH: usize> ByteShuffle<WIDTH> {
    const BYTES: u8 = WIDTH as u8;

    pub fn of(function: &Function, inst: &Inst) -> Self {
        let Permute { a, b, picks, .. } = inst.parts();
        let picks = function.constants.bytes(picks, WIDTH).expect("the picks are a constant");
        let pick = |at: usize| Some(picks[at]).filter(|&pick| pick < 2 * Self::BYTES);
        Self { sources: [a, b], picks: std::array::from_fn(pick) }
    }

    /// The `picks` of a [`Permute`] that does this.
    pub fn pooled(&self, function: &mut Function) -> Operand {
        function.constants.vector(&self.bytes())
    }

    fn bytes(&self) -> [u8; WIDTH] {
        self.picks.map(|pick| pick.unwrap_or(u8::MAX))
    }

    /// Whether it picks from the first source alone.
    pub fn is_unary(&self) -> bool {
        self.picks.iter().flatten().all(|&pick| pick < Self::BYTES)
    }

    /// The part of it that picks from one source.
    pub fn only(&self, source: usize) -> Self {
        let own =
            |pick: u8| (usize::from(pick / Self::BYTES) == source).then_some(pick % Self::BYTES);
        Self { sources: [self.sources[source]; 2], picks: self.picks.map(|pick| own(pick?)) }
    }

    /// The picks of `N` lanes, if it moves whole ones.
    pub fn lanes<const N: usize>(&self) -> Option<[Option<u8>; N]> {
        let (width, mut lanes) = (Self::BYTES / N as u8, [None; N]);
        for (at, pick) in self.defined() {
            let lane = lanes[usize::from(at / width)].get_or_insert(pick / width);
            if *lane * width + at % width != pick {
                return None;
            }
        }
        Some(lanes)
    }

    /// The operands with which an instruction does this shuffle, if there are any. `pattern` gives
    /// the lane of `width` bytes that the instruction puts in each one, counting on from its first
    /// operand into its second. An operand that may be anything is nothing.
    pub fn fit(&self, width: u8, pattern: impl Fn(u8) -> u8) -> Option<[Operand; 2]> {
        let mut operands = [Operand::NONE; 2];
        for (at, pick) in self.defined() {
            let given = pattern(at / width) * width + at % width;
            let (source, operand) =
                (self.source_of(pick), &mut operands[usize::from(given / Self::BYTES)]);
            let is_same_byte = source == Operand::ZERO || pick % Self::BYTES == given % Self::BYTES;
            if !is_same_byte || !operand.is_none() && *operand != source {
                return None;
            }
            *operand = source;
        }
        Some(operands)
    }

    /// Fits an instruction that interleaves the low halves of its operands, or the high ones.
    pub fn fit_interleaving(&self, width: u8, half: u8) -> Option<[Operand; 2]> {
        self.fit(width, |lane| {
            half * (Self::BYTES / 2) / width + lane / 2 + lane % 2 * (Self::BYTES / width)
        })
    }

    /// Fits an instruction that drops the first bytes of its operands, and says how many.
    pub fn fit_slide(&self) -> Option<(u8, [Operand; 2])> {
        let (at, pick) = self.defined().find(|&(_, pick)| self.source_of(pick) != Operand::ZERO)?;
        let distance = pick.wrapping_sub(at) % Self::BYTES;
        Some((distance, self.fit(1, |byte| byte + distance)?))
    }

    pub fn source_of(&self, pick: u8) -> Operand {
        self.sources[usize::from(pick / Self::BYTES)]
    }

    /// Each byte of the result that is defined, with its pick.
    pub fn defined(&self) -> impl Iterator<Item = (u8, u8)> + use<WIDTH> {
        (0..).zip(self.picks).filter_map(|(at, pick)| Some((at, pick?)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Lane, Ty, VReg};

    #[test]
    fn a_shuffle_of_512_bits_comes_back_from_the_pool_and_is_recognised() {
        let [result, a, b] = [0, 1, 2].map(|index| VReg::from_u32(index).into());
        // The upper halves of both, in turn by lanes of four bytes, but for the first byte.
        let pick = |at: usize| (at > 0).then(|| (32 + at / 8 * 4 + at % 4 + at / 4 % 2 * 64) as u8);
        let shuffle = ByteShuffle::<64> { sources: [a, b], picks: std::array::from_fn(pick) };
        let mut function = Function::default();
        let (ty, picks) = (Ty::fixed(Lane::S8, 64).unwrap(), shuffle.pooled(&mut function));
        let read = ByteShuffle::<64>::of(&function, &Permute { ty, result, a, b, picks }.into());
        assert_eq!(read.picks, shuffle.picks);
        assert_eq!(read.fit_interleaving(4, 1), Some([a, b]));
        assert_eq!((read.fit_interleaving(4, 0), read.fit_slide()), (None, None));
        assert_eq!(read.lanes::<16>().unwrap()[..3], [Some(8), Some(24), Some(9)]);
        assert_eq!(read.lanes::<8>(), None);
    }
}
