//! The types that fit in a register.

/// A legal type. Pointers are integers, and narrower integers live in an `S32`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ty {
    S32,
    S64,
    F32,
    F64,
    /// x87 extended precision.
    F80,
    V16S8,
    V8S16,
    V4S32,
    V2S64,
    V4F32,
    V2F64,
}

impl Ty {
    pub const COUNT: usize = 11;
    pub const VECTORS: [Self; 6] =
        [Self::V16S8, Self::V8S16, Self::V4S32, Self::V2S64, Self::V4F32, Self::V2F64];

    /// The inverse of `ty as u16`, from the low four bits.
    #[inline]
    pub const fn from_code(code: u16) -> Self {
        use Ty::*;
        const ALL: [Ty; Ty::COUNT] =
            [S32, S64, F32, F64, F80, V16S8, V8S16, V4S32, V2S64, V4F32, V2F64];
        let index = code as usize & 15;
        ALL[if index < Self::COUNT { index } else { Self::COUNT - 1 }]
    }

    /// A `match` here would become a jump in many callers.
    #[inline]
    pub const fn bits(self) -> u32 {
        const BITS: [u8; Ty::COUNT] = [32, 64, 32, 64, 80, 128, 128, 128, 128, 128, 128];
        BITS[self as usize] as u32
    }

    /// The size of a spill slot.
    #[inline]
    pub const fn bytes(self) -> u32 {
        (self.bits() / 8).next_power_of_two()
    }

    #[inline]
    pub const fn is_int(self) -> bool {
        matches!(self, Self::S32 | Self::S64)
    }

    #[inline]
    pub const fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64 | Self::F80)
    }

    #[inline]
    pub const fn is_vector(self) -> bool {
        self.bits() == 128
    }

    pub const fn lanes(self) -> u32 {
        match self {
            Self::V16S8 => 16,
            Self::V8S16 => 8,
            Self::V4S32 | Self::V4F32 => 4,
            Self::V2S64 | Self::V2F64 => 2,
            _ => 1,
        }
    }

    pub const fn lane_bits(self) -> u32 {
        self.bits() / self.lanes()
    }

    /// The type of the register that holds one lane.
    pub const fn lane(self) -> Self {
        match self {
            Self::V16S8 | Self::V8S16 | Self::V4S32 => Self::S32,
            Self::V2S64 => Self::S64,
            Self::V4F32 => Self::F32,
            Self::V2F64 => Self::F64,
            scalar => scalar,
        }
    }

    pub const fn name(self) -> &'static str {
        ["s32", "s64", "f32", "f64", "f80", "v16s8", "v8s16", "v4s32", "v2s64", "v4f32", "v2f64"]
            [self as usize]
    }
}
