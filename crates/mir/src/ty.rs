//! The types that fit in a register.

use std::fmt;

/// What one lane of a type holds. A comparison names the first eight in three bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lane {
    S32,
    S64,
    S8,
    S16,
    F16,
    F32,
    F64,
    /// x87 extended precision.
    F80,
    BF16,
    /// A bit of a mask.
    S1,
}

impl Lane {
    /// By code. The codes that are spare read as the last.
    const ALL: [Self; 16] = {
        use Lane::*;
        [S32, S64, S8, S16, F16, F32, F64, F80, BF16, S1, S1, S1, S1, S1, S1, S1]
    };

    pub const fn bits(self) -> u32 {
        match self {
            Self::S1 => 1,
            Self::S8 => 8,
            Self::S16 | Self::F16 | Self::BF16 => 16,
            Self::S32 | Self::F32 => 32,
            Self::S64 | Self::F64 => 64,
            Self::F80 => 80,
        }
    }
}

/// A lane, how many there are, and whether that number is multiplied by the CPU's `vscale`.
///
/// Pointers are integers, and a scalar integer of fewer than 32 bits lives in an `S32`. Which types
/// are legal is up to the target.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Ty(u8);

const LANE: u8 = 0x0f;
const COUNT_SHIFT: u8 = 4;
const SCALABLE: u8 = 0x80;

macro_rules! named_types {
    ($($name:ident = $lane:ident * $count:literal,)*) => {
        impl Ty {
            $(pub const $name: Self = Self::fixed(Lane::$lane, $count).unwrap();)*
        }

        /// The usual types by their bare names, for lists of rules.
        pub mod types {
            $(pub const $name: super::Ty = super::Ty::$name;)*
        }
    };
}

named_types! {
    S32 = S32 * 1,
    S64 = S64 * 1,
    F16 = F16 * 1,
    BF16 = BF16 * 1,
    F32 = F32 * 1,
    F64 = F64 * 1,
    F80 = F80 * 1,
    V16S8 = S8 * 16,
    V8S16 = S16 * 8,
    V4S32 = S32 * 4,
    V2S64 = S64 * 2,
    V8F16 = F16 * 8,
    V8BF16 = BF16 * 8,
    V4F32 = F32 * 4,
    V2F64 = F64 * 2,
}

/// One load is quicker than working it out.
static BITS: [u16; Ty::COUNT] = {
    let (mut bits, mut code) = ([0; Ty::COUNT], 0);
    while code < Ty::COUNT {
        let ty = Ty(code as u8);
        bits[code] = (ty.lane_kind().bits() * ty.lanes()) as u16;
        code += 1;
    }
    bits
};

impl Ty {
    /// The length of a table that [`Ty::index`] indexes.
    pub const COUNT: usize = 256;
    pub const MAX_LANES: u32 = 128;
    /// The vectors of 128 bits that every vector unit has: integers from the narrowest, then floats.
    pub const VECTORS: [Self; 6] =
        [Self::V16S8, Self::V8S16, Self::V4S32, Self::V2S64, Self::V4F32, Self::V2F64];

    /// A vector, or for one lane a scalar. The count must be a power of two.
    pub const fn fixed(lane: Lane, count: u32) -> Option<Self> {
        if !count.is_power_of_two() || count > Self::MAX_LANES {
            return None;
        }
        Some(Self(lane as u8 | (count.trailing_zeros() as u8) << COUNT_SHIFT))
    }

    /// Those of [`Self::VECTORS`] that have at least two lanes in a register of `bits`.
    pub fn vectors(bits: u32) -> impl Iterator<Item = Self> {
        Self::VECTORS.into_iter().filter_map(move |ty| ty.resized(bits))
    }

    /// The vector of `bits` that has such lanes, if it would have two or more.
    #[inline]
    pub const fn resized(self, bits: u32) -> Option<Self> {
        match bits / self.lane_bits() {
            0 | 1 => None,
            count => Self::fixed(self.lane_kind(), count),
        }
    }

    /// The same, where a register that has room for only one lane counts as lanes of 32 bits.
    #[inline]
    pub const fn with_bits(self, bits: u32) -> Self {
        match (self.resized(bits), Self::V4S32.resized(bits)) {
            (Some(ty), _) | (_, Some(ty)) => ty,
            _ => Self::S32,
        }
    }

    /// The type of each half of a vector.
    #[inline]
    pub const fn half(self) -> Self {
        self.with_bits(self.bits() / 2)
    }

    /// The same shape, with integers as wide as its lanes.
    #[inline]
    pub const fn of_integers(self) -> Self {
        self.with_lane(match self.lane_kind() {
            Lane::F16 | Lane::BF16 => Lane::S16,
            Lane::F32 => Lane::S32,
            Lane::F64 => Lane::S64,
            lane => lane,
        })
    }

    /// The vector that has `vscale` times as many lanes.
    pub const fn scalable(self) -> Self {
        Self(self.0 | SCALABLE)
    }

    /// The same shape with another kind of lane.
    #[inline]
    pub const fn with_lane(self, lane: Lane) -> Self {
        self.with_lane_code(lane as u8)
    }

    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    /// The `aux` of an instruction that keeps only its type there.
    #[inline]
    pub const fn aux(self) -> u16 {
        self.0 as u16
    }

    /// The inverse of [`Ty::aux`], from the low byte.
    #[inline]
    pub const fn from_aux(aux: u16) -> Self {
        Self(aux as u8)
    }

    #[inline]
    pub(crate) const fn with_lane_code(self, code: u8) -> Self {
        Self(self.0 & !LANE | code)
    }

    /// Like the other sizes, that of a scalable type is for a `vscale` of one.
    #[inline]
    pub const fn bits(self) -> u32 {
        BITS[self.index()] as u32
    }

    /// The size of a spill slot. A mask register has at least 16 bits.
    #[inline]
    pub const fn bytes(self) -> u32 {
        if self.bits() < 16 { 2 } else { (self.bits() / 8).next_power_of_two() }
    }

    /// Whether it is an `S32` or an `S64`.
    #[inline]
    pub const fn is_int(self) -> bool {
        self.0 <= Lane::S64 as u8
    }

    /// Whether it is a scalar float.
    #[inline]
    pub const fn is_float(self) -> bool {
        Lane::F16 as u8 <= self.0 && self.0 <= Lane::BF16 as u8
    }

    #[inline]
    pub const fn is_vector(self) -> bool {
        self.0 > LANE
    }

    /// Whether it is a vector of `S1`, which lies in a mask register.
    #[inline]
    pub const fn is_mask(self) -> bool {
        self.0 & LANE == Lane::S1 as u8
    }

    #[inline]
    pub const fn is_scalable(self) -> bool {
        self.0 & SCALABLE != 0
    }

    #[inline]
    pub const fn lanes(self) -> u32 {
        1 << ((self.0 & !SCALABLE) >> COUNT_SHIFT)
    }

    #[inline]
    pub const fn lane_kind(self) -> Lane {
        Lane::ALL[(self.0 & LANE) as usize]
    }

    #[inline]
    pub const fn lane_bits(self) -> u32 {
        Self(self.0 & LANE).bits()
    }

    /// The type of the register that holds one lane.
    pub const fn lane(self) -> Self {
        match self.lane_kind() {
            Lane::S1 | Lane::S8 | Lane::S16 => Self::S32,
            lane => Self(lane as u8),
        }
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_vector() {
            write!(f, "{}v{}", if self.is_scalable() { "nx" } else { "" }, self.lanes())?;
        }
        f.write_str(&format!("{:?}", self.lane_kind()).to_lowercase())
    }
}

impl fmt::Debug for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A set of types.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TypeSet([u8; Ty::COUNT / 8]);

impl TypeSet {
    #[inline]
    pub fn contains(&self, ty: Ty) -> bool {
        self.0[ty.index() / 8] & 1 << (ty.index() % 8) != 0
    }

    pub fn insert(&mut self, ty: Ty) {
        self.0[ty.index() / 8] |= 1 << (ty.index() % 8);
    }

    pub fn remove(&mut self, ty: Ty) {
        self.0[ty.index() / 8] &= !(1 << (ty.index() % 8));
    }
}

impl FromIterator<Ty> for TypeSet {
    fn from_iter<I: IntoIterator<Item = Ty>>(types: I) -> Self {
        let mut set = Self::default();
        types.into_iter().for_each(|ty| set.insert(ty));
        set
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_masked_and_scalable_types_have_their_sizes_and_names() {
        let fixed = |lane, count| Ty::fixed(lane, count).unwrap();
        for (ty, name, bits, bytes, lane) in [
            (Ty::F80, "f80", 80, 16, Ty::F80),
            (fixed(Lane::S16, 4), "v4s16", 64, 8, Ty::S32),
            (fixed(Lane::F64, 8), "v8f64", 512, 64, Ty::F64),
            (fixed(Lane::S8, 64), "v64s8", 512, 64, Ty::S32),
            (fixed(Lane::S1, 64), "v64s1", 64, 8, Ty::S32),
            (fixed(Lane::S1, 4), "v4s1", 4, 2, Ty::S32),
            (fixed(Lane::BF16, 8).scalable(), "nxv8bf16", 128, 16, fixed(Lane::BF16, 1)),
            (Ty::S64.scalable(), "nxv1s64", 64, 8, Ty::S64),
        ] {
            assert_eq!(
                (&*ty.to_string(), ty.bits(), ty.bytes(), ty.lane()),
                (name, bits, bytes, lane)
            );
            assert_eq!(ty.is_vector(), name.contains('v'), "{ty}");
            assert!(!ty.is_int() && ty.is_float() == (ty == Ty::F80), "{ty}");
            assert_eq!(Ty::from_aux(ty.aux() | 0xff00), ty);
        }
        assert_eq!([0, 3, 256].map(|count| Ty::fixed(Lane::S8, count)), [None; 3]);
    }

    #[test]
    fn a_set_tells_a_type_from_its_scalable_twin() {
        let mut set: TypeSet = [Ty::S32, Ty::V4F32.scalable()].into_iter().collect();
        assert!(set.contains(Ty::V4F32.scalable()) && !set.contains(Ty::V4F32));
        set.remove(Ty::S32);
        assert!(!set.contains(Ty::S32) && set.contains(Ty::V4F32.scalable()));
    }
}
