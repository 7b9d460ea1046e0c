//! The size and the length of an operation, which also decide the names of its registers.

use mir::Ty;

/// The size of an operation, or of its lanes. Of floats, `Long` is a single and `Quad` a double.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Size {
    /// The opcode has only one.
    Implied,
    Byte,
    Word,
    Long,
    Quad,
    Extended,
}

impl Size {
    pub const ALL: [Self; 8] = {
        use Size::*;
        [Implied, Byte, Word, Long, Quad, Extended, Implied, Implied]
    };

    #[inline]
    pub fn of(ty: Ty) -> Self {
        match ty {
            Ty::S32 | Ty::F32 => Self::Long,
            Ty::S64 | Ty::F64 => Self::Quad,
            Ty::F80 => Self::Extended,
            _ if ty.is_mask() => Self::from_log2(ty.bytes().ilog2() as u8),
            _ => Self::of_bits(ty.lane_bits()),
        }
    }

    /// Of a lane of 8, 16, 32 or 64 bits.
    #[inline]
    pub fn of_bits(bits: u32) -> Self {
        Self::from_log2(bits.ilog2() as u8 - 3)
    }

    /// Of an integer of up to 8 bytes.
    #[inline]
    pub fn from_log2(log2_bytes: u8) -> Self {
        Self::ALL[usize::from(log2_bytes + 1) & 7]
    }

    #[inline]
    pub fn bytes(self) -> u32 {
        [16, 1, 2, 4, 8, 16][self as usize]
    }

    /// The low bits of `value` that an integer of this size has, sign-extended.
    #[inline]
    pub fn truncate(self, value: i64) -> i64 {
        let spare = [0, 56, 48, 32, 0, 0][self as usize];
        value << spare >> spare
    }
}

/// How much of a vector register an operation works on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Length {
    /// One lane, or a register of another kind.
    Scalar,
    X,
    Y,
    Z,
}

impl Length {
    pub const ALL: [Self; 4] = [Self::Scalar, Self::X, Self::Y, Self::Z];

    #[inline]
    pub fn of(ty: Ty) -> Self {
        if ty.is_vector() && !ty.is_mask() { Self::holding(ty.bytes()) } else { Self::Scalar }
    }

    /// That of the shortest register that has so many bytes.
    #[inline]
    pub fn holding(bytes: u32) -> Self {
        Self::ALL[1 + usize::from(bytes > 16) + usize::from(bytes > 32)]
    }

    /// Of its register.
    #[inline]
    pub fn bytes(self) -> u32 {
        [16, 16, 32, 64][self as usize]
    }

    pub fn register_stem(self) -> &'static str {
        ["xmm", "xmm", "ymm", "zmm"][self as usize]
    }
}
