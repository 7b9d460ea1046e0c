//! Makes and reads constants. Integers of up to 128 bits are numbers to the optimiser.

use std::sync::Arc;

use ir::{Type, TypeId};

use super::{Blob, Code, Graph, Op, Operands, OriginId, Value};

/// The lowest `bits` bits.
#[inline]
pub fn mask(bits: u32) -> u128 {
    u128::MAX.checked_shr(128 - bits.min(128)).unwrap_or(0)
}

#[inline]
pub fn signed(value: u128, bits: u32) -> i128 {
    (value as i128) << (128 - bits) >> (128 - bits)
}

impl Code {
    #[inline]
    pub fn is_constant(&self, value: Value) -> bool {
        self[value].block().is_none()
            && !matches!(self[value].op, Op::Param(_) | Op::Alias)
            && self.slot_address(value).is_none()
    }

    /// The slot that `value` points into, and how far, if it floats.
    #[inline]
    pub fn slot_address(&self, value: Value) -> Option<(Value, u64)> {
        let node = &self[value];
        match (node.op, &node.operands[..]) {
            (Op::Slot(..), _) => Some((value, 0)),
            (Op::Offset, &[slot, bytes])
                if node.block().is_none() && matches!(self[slot].op, Op::Slot(..)) =>
            {
                Some((slot, self.as_u64(bytes)?))
            }
            _ => None,
        }
    }

    #[inline]
    pub fn is_undef(&self, value: Value) -> bool {
        matches!(self[value].op, Op::Undef)
    }

    /// The bits of a constant scalar of any type.
    #[inline]
    pub fn as_int(&self, value: Value) -> Option<u128> {
        match self[value].op {
            Op::Bits(bits) => Some(bits.into()),
            Op::Blob(index) => match &*self.blobs[index as usize] {
                Blob::Words(words) if words.len() == 2 => {
                    Some(u128::from(words[1]) << 64 | u128::from(words[0]))
                }
                _ => None,
            },
            _ => None,
        }
    }

    #[inline]
    pub fn as_u64(&self, value: Value) -> Option<u64> {
        match self[value].op {
            Op::Bits(bits) => Some(bits),
            _ => None,
        }
    }
}

impl Graph<'_> {
    pub fn as_signed(&self, value: Value) -> Option<i128> {
        let bits = self.int_bits(self.ty(value)).filter(|&bits| bits <= 128)?;
        Some(signed(self.as_int(value)?, bits))
    }

    /// A scalar with the low bits of `value`.
    #[inline]
    pub fn int(&mut self, ty: TypeId, value: u128) -> Value {
        let value = value & mask(self.module.types.scalar_bits(ty).unwrap_or(0));
        match u64::try_from(value) {
            Ok(bits) => self.bits(ty, bits),
            Err(_) => self.words(ty, &[value as u64, (value >> 64) as u64]),
        }
    }

    #[inline]
    pub(super) fn bits(&mut self, ty: TypeId, bits: u64) -> Value {
        let create = || self.code.create(Op::Bits(bits), ty, &[], OriginId::NONE);
        *self.numbers.entry((bits, ty)).or_insert_with(create)
    }

    /// A scalar of any width, from its words, lowest first.
    pub fn words(&mut self, ty: TypeId, words: &[u64]) -> Value {
        let words = &words[..words.iter().rposition(|&word| word != 0).unwrap_or(0) + 1];
        if let [bits] = *words {
            return self.bits(ty, bits);
        }
        if let Some(&known) = self.wide_numbers.get(&(words.into(), ty)) {
            return known;
        }
        let value = self.blob(ty, Arc::new(Blob::Words(words.into())));
        self.wide_numbers.insert((words.into(), ty), value);
        value
    }

    pub fn blob(&mut self, ty: TypeId, blob: Arc<Blob>) -> Value {
        self.blobs.push(blob);
        let op = Op::Blob(self.blobs.len() as u32 - 1);
        self.create(op, ty, &[], OriginId::NONE)
    }

    pub fn bool(&mut self, value: bool) -> Value {
        self.bits(TypeId::I1, value.into())
    }

    pub fn zero(&mut self, ty: TypeId) -> Value {
        match self.module.types[ty] {
            Type::Int(_) | Type::Float(_) | Type::Pointer { .. } => self.bits(ty, 0),
            _ => self.constant(Op::Zero, ty, &[]),
        }
    }

    pub fn undef(&mut self, ty: TypeId) -> Value {
        self.constant(Op::Undef, ty, &[])
    }

    /// A floating node that is not a number, and whose operands float.
    pub fn constant(&mut self, op: Op, ty: TypeId, operands: &[Value]) -> Value {
        let create = || self.code.create(op, ty, operands, OriginId::NONE);
        *self.constants.entry((op, ty, Operands::from_slice(operands))).or_insert_with(create)
    }

    /// The address `bytes` after `pointer`, if that is in a slot or a global, and so floats.
    pub fn floating_offset(&mut self, pointer: Value, bytes: u64) -> Option<Value> {
        if self[pointer].block().is_some() {
            return None;
        }
        let (base, offset) = self.base_and_offset(pointer);
        if !matches!(self[base].op, Op::Slot(..) | Op::Global(_)) {
            return None;
        }
        let bytes = self.int(self.word, bytes.wrapping_add(offset as u64).into());
        Some(match self.as_u64(bytes) {
            Some(0) => base,
            _ => self.constant(Op::Offset, self.ty(base), &[base, bytes]),
        })
    }

    /// A member or lane of a constant.
    pub fn member_of(&mut self, whole: Value, index: u64) -> Option<Value> {
        let ty = self.module.types.member(self.ty(whole), index)?;
        match self[whole].op {
            Op::Aggregate => Some(self[whole].operands[index as usize]),
            Op::Splat => Some(self[whole].operands[0]),
            Op::Zero => Some(self.zero(ty)),
            Op::Undef => Some(self.undef(ty)),
            _ => None,
        }
    }
}
