//! The size of an operation, which also decides the name of a general register.

use mir::Ty;

/// The size of an operation. Of floats, `Long` is a single and `Quad` a double.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Size {
    /// The opcode has only one.
    Implied,
    Byte,
    Word,
    Long,
    Quad,
    Extended,
    /// A vector of anything but doubles.
    Packed,
    PackedDouble,
}

impl Size {
    pub const ALL: [Self; 8] = {
        use Size::*;
        [Implied, Byte, Word, Long, Quad, Extended, Packed, PackedDouble]
    };

    #[inline]
    pub fn of(ty: Ty) -> Self {
        match ty {
            Ty::S32 | Ty::F32 => Self::Long,
            Ty::S64 | Ty::F64 => Self::Quad,
            Ty::F80 => Self::Extended,
            Ty::V2F64 => Self::PackedDouble,
            _ => Self::Packed,
        }
    }

    /// Of an integer of up to 8 bytes.
    #[inline]
    pub fn from_log2(log2_bytes: u8) -> Self {
        Self::ALL[usize::from(log2_bytes + 1) & 7]
    }

    #[inline]
    pub fn bytes(self) -> u32 {
        [16, 1, 2, 4, 8, 16, 16, 16][self as usize]
    }

    /// The low bits of `value` that an integer of this size has, sign-extended.
    #[inline]
    pub fn truncate(self, value: i64) -> i64 {
        let spare = [0, 56, 48, 32, 0, 0, 0, 0][self as usize];
        value << spare >> spare
    }
}
