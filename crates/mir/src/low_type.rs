//! The types of values that need not fit in a register.

use std::fmt;

use basis::FloatKind;

use crate::{Lane, Ty};

/// An integer or float of any width, or a vector of them. A pointer is an integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LowType {
    /// The width of the scalar, or of one lane.
    pub bits: u32,
    /// Zero for a scalar.
    pub lanes: u16,
    pub float: Option<FloatKind>,
    /// It has `vscale` times as many lanes. Its sizes are for a `vscale` of one.
    pub scalable: bool,
}

impl LowType {
    pub const I1: Self = Self::int(1);
    pub const I8: Self = Self::int(8);
    pub const I16: Self = Self::int(16);
    pub const I32: Self = Self::int(32);
    pub const I64: Self = Self::int(64);
    pub const I128: Self = Self::int(128);
    pub const F32: Self = Self::float(FloatKind::Single);
    pub const F64: Self = Self::float(FloatKind::Double);

    /// The widest integer that can be a value. Multiplying one takes code of quadratic size.
    pub const MAX_INT_BITS: u32 = 1 << 14;
    pub const MAX_LANES: u32 = 1 << 14;
    pub const MAX_VECTOR_BITS: u64 = 1 << 20;
    /// The most members that an aggregate value can have, where each lane and each 64 bits count as
    /// one. Passing it takes a few instructions for each, however short its type is to write. Memory
    /// has no such limit.
    pub const MAX_MEMBERS: u64 = 1 << 16;

    pub const fn int(bits: u32) -> Self {
        Self { bits, lanes: 0, float: None, scalable: false }
    }

    pub const fn float(kind: FloatKind) -> Self {
        let bits = match kind {
            FloatKind::Half | FloatKind::BFloat => 16,
            FloatKind::Single => 32,
            FloatKind::Double => 64,
            FloatKind::X87 => 80,
            FloatKind::Quad => 128,
        };
        Self { bits, lanes: 0, float: Some(kind), scalable: false }
    }

    pub const fn with_lanes(self, lanes: u16) -> Self {
        Self { lanes, scalable: self.scalable && lanes != 0, ..self }
    }

    /// The vector that has `vscale` times as many lanes.
    pub const fn scaled(self) -> Self {
        Self { scalable: true, ..self }
    }

    /// The type of each register of a scalable vector, and their number. A register has 128 bits
    /// times `vscale`. With too few lanes to fill that, each lies at the bottom of a wider one.
    pub fn scalable_pieces(self) -> Option<(Ty, u32)> {
        let (lanes, has_register) =
            (u32::from(self.lanes), matches!(self.bits, 1 | 8 | 16 | 32 | 64));
        let each = (128 / self.bits.clamp(8, 128)).min(lanes & lanes.wrapping_neg());
        let lane = match each {
            _ if !has_register || each < 2 => return None,
            _ if self.bits == 1 => Lane::S1,
            16 => Lane::S8,
            8 => Lane::S16,
            4 => Lane::S32,
            _ => Lane::S64,
        };
        Some((Ty::fixed(lane, each)?.scalable(), lanes / each))
    }

    /// Integers of `bits`, in as many lanes as this has.
    pub const fn with_int(self, bits: u32) -> Self {
        Self { bits, float: None, ..self }
    }

    /// The vector that stands for this one in registers. A mask's lanes grow to fill one.
    pub fn carrier(self) -> Self {
        match (self.bits, u32::from(self.lanes)) {
            (1, lanes @ 2..) => self.with_int((128 / lanes.next_power_of_two()).max(8)),
            _ => self,
        }
    }

    pub const fn lane(self) -> Self {
        self.with_lanes(0)
    }

    pub const fn is_vector(self) -> bool {
        self.lanes != 0
    }

    /// Whether it is a scalar integer.
    pub const fn is_int(self) -> bool {
        self.lanes == 0 && self.float.is_none()
    }

    pub fn total_bits(self) -> u32 {
        self.bits * u32::from(self.lanes.max(1))
    }

    /// What it counts towards [`LowType::MAX_MEMBERS`].
    pub fn members(self) -> u64 {
        u64::from(self.lanes.max(1)) * u64::from(self.bits.div_ceil(64))
    }

    /// How many bytes a store writes.
    pub fn store_bytes(self) -> u32 {
        self.total_bits().div_ceil(8)
    }

    /// The register type that has exactly this shape, whether or not a target has it. No lane or
    /// scalar is a mask's bit or a float of 16 bits, and no scalar is narrower than 32 bits.
    #[inline]
    pub fn exact(self) -> Option<Ty> {
        let lane = match (self.bits, self.float) {
            (32, None) => Lane::S32,
            (64, None) => Lane::S64,
            (_, Some(FloatKind::Single)) => Lane::F32,
            (_, Some(FloatKind::Double)) => Lane::F64,
            (_, Some(FloatKind::X87)) if self.lanes == 0 => Lane::F80,
            (8, None) if self.lanes > 1 => Lane::S8,
            (16, None) if self.lanes > 1 => Lane::S16,
            _ => return None,
        };
        match self.lanes {
            0 => Ty::fixed(lane, 1),
            1 => None,
            lanes => Ty::fixed(lane, lanes.into()).filter(|_| !self.scalable),
        }
    }

    /// The same, with floats of 16 bits too, for which only some targets have registers.
    #[inline]
    pub fn register(self) -> Option<Ty> {
        let lane = match self.float {
            Some(FloatKind::Half) => Lane::F16,
            Some(FloatKind::BFloat) => Lane::BF16,
            _ => return self.exact(),
        };
        Ty::fixed(lane, self.lanes.max(1).into()).filter(|_| self.lanes != 1 && !self.scalable)
    }
}

impl From<Ty> for LowType {
    fn from(ty: Ty) -> Self {
        let lane = match ty.lane_kind() {
            Lane::F16 => Self::float(FloatKind::Half),
            Lane::BF16 => Self::float(FloatKind::BFloat),
            Lane::F32 => Self::F32,
            Lane::F64 => Self::F64,
            Lane::F80 => Self::float(FloatKind::X87),
            _ => Self::int(ty.lane_bits()),
        };
        let lanes = if ty.is_vector() { ty.lanes() as u16 } else { 0 };
        Self { lanes, scalable: ty.is_scalable(), ..lane }
    }
}

impl fmt::Display for LowType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.lanes, self.float) {
            (0, None) => write!(f, "i{}", self.bits),
            (0, Some(kind)) => f.write_str(kind.name()),
            (lanes, _) if self.scalable => write!(f, "<vscale x {lanes} x {}>", self.lane()),
            (lanes, _) => write!(f, "<{lanes} x {}>", self.lane()),
        }
    }
}
