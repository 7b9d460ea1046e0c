//! Physical registers, as runs of register units, so that overlap needs no table.

use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Not};

/// One, two or four consecutive units out of 64, aligned to their count. On ARM `s2` is one unit,
/// and `d1` is that unit and the next. Registers that differ only in width, like `eax` and `rax`,
/// are one register: the instruction says how much of it is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PReg(pub(crate) u8);

impl PReg {
    pub const fn new(unit: u8) -> Self {
        Self::wide(unit, 0)
    }

    pub const fn wide(first_unit: u8, log2_units: u8) -> Self {
        Self(first_unit | log2_units << 6)
    }

    /// The first unit.
    #[inline]
    pub const fn unit(self) -> u8 {
        self.0 & 63
    }

    #[inline]
    pub const fn log2_units(self) -> u8 {
        self.0 >> 6
    }

    /// Its units within its bank.
    #[inline]
    pub const fn mask(self) -> UnitMask {
        self.units()
    }

    #[inline]
    pub const fn units(self) -> RegSet {
        UNITS[self.0 as usize]
    }
}

/// For each [`PReg`]. One load is quicker than the three shifts.
static UNITS: [RegSet; 256] = {
    let (mut units, mut index) = ([RegSet::EMPTY; 256], 0);
    while index < units.len() {
        let register = PReg(index as u8);
        units[index] = RegSet(((1 << (1 << register.log2_units())) - 1) << register.unit());
        index += 1;
    }
    units
};

/// A set of register units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct RegSet(pub u64);

/// A set of the units of one bank.
pub use RegSet as UnitMask;

impl RegSet {
    /// Those of its units that lie in one bank.
    pub const fn bank(self, bank: u8) -> UnitMask {
        if bank == 0 { self } else { Self::EMPTY }
    }

    /// Those of its units whose numbers are multiples of `step`, a power of two.
    pub const fn every(self, step: u8) -> Self {
        Self(self.0 & (u64::MAX / ((1 << step) - 1)))
    }

    pub const EMPTY: Self = Self(0);

    pub const fn of(registers: &[PReg]) -> Self {
        let (mut set, mut index) = (0, 0);
        while index < registers.len() {
            set |= registers[index].units().0;
            index += 1;
        }
        Self(set)
    }

    /// The units from `first` to `last`, inclusive.
    pub const fn range(first: u8, last: u8) -> Self {
        Self((u64::MAX >> (63 - last)) & (u64::MAX << first))
    }

    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    #[inline]
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether any unit of `register` is in the set.
    #[inline]
    pub const fn touches(self, register: PReg) -> bool {
        self.0 & register.units().0 != 0
    }

    pub const fn count(self) -> u32 {
        self.0.count_ones()
    }

    /// The units, lowest first.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = u8> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let unit = (rest != 0).then(|| rest.trailing_zeros() as u8);
            rest &= rest.wrapping_sub(1);
            unit
        })
    }
}

impl BitOr for RegSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.union(other)
    }
}

impl BitAnd for RegSet {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOrAssign for RegSet {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAndAssign for RegSet {
    fn bitand_assign(&mut self, other: Self) {
        self.0 &= other.0;
    }
}

impl Not for RegSet {
    type Output = Self;

    fn not(self) -> Self {
        Self(!self.0)
    }
}

/// An index into [`Isa::classes`](crate::Isa::classes).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ClassId(pub u8);

/// Registers of one width that can stand in for each other. Other things being equal, allocators
/// take the lowest, so a target numbers first the registers that have short encodings.
#[derive(Clone, Copy, Debug)]
pub struct RegClass {
    pub name: &'static str,
    /// The first unit of each member.
    pub members: RegSet,
    pub log2_units: u8,
}
