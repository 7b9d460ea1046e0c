//! Physical registers, as runs of register units, so that overlap needs no table.
//!
//! A *unit* is the least part of a register that holds a value of its own. A target numbers its
//! units from 0 to 255, and each 64 of them are a *bank*. No register or class spans two banks.

use std::fmt;
use std::num::NonZeroU16;
use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Not};

pub const BANKS: usize = 4;
pub const BANK_UNITS: u8 = 64;

/// Consecutive units of one bank. On ARM `s2` is one unit, and `d1` is that unit and the next.
/// Registers that differ only in width, like `eax` and `rax`, are one register: the instruction says
/// how much of it is used.
// The low byte is the first unit, and the high one is `PRESENT` and how many more there are. It is
// packed so that a role, which holds one, takes four bytes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(C, packed)]
pub struct PReg(NonZeroU16);

/// Lets an `Option<PReg>` be no larger than a `PReg`.
const PRESENT: u16 = 0x8000;

/// By the high byte of a [`PReg`], as many ones as it has units.
static ONES: [u64; 256] = {
    let (mut ones, mut index) = ([0; 256], 0);
    while index < ones.len() {
        ones[index] = u64::MAX >> (63 - index % 64);
        index += 1;
    }
    ones
};

impl PReg {
    #[inline]
    pub const fn new(unit: u8) -> Self {
        Self::from_bits(unit as u16)
    }

    #[inline]
    pub const fn wide(first_unit: u8, log2_units: u8) -> Self {
        Self::run(first_unit, 1 << log2_units)
    }

    /// `width` units, which need not be aligned.
    #[inline]
    pub const fn run(first_unit: u8, width: u8) -> Self {
        Self::from_bits(first_unit as u16 | (width as u16 - 1) << 8)
    }

    #[inline]
    pub(crate) const fn from_bits(bits: u16) -> Self {
        Self(NonZeroU16::new(bits | PRESENT).unwrap())
    }

    #[inline]
    pub(crate) const fn bits(self) -> u16 {
        self.0.get()
    }

    /// The register of the same width that starts so many units higher.
    #[inline]
    pub const fn above(self, units: u8) -> Self {
        Self::from_bits(self.bits() + units as u16)
    }

    /// The first unit.
    #[inline]
    pub const fn unit(self) -> u8 {
        self.bits() as u8
    }

    #[inline]
    pub const fn bank(self) -> u8 {
        self.unit() / BANK_UNITS
    }

    /// The first unit, counted from the start of its bank.
    #[inline]
    pub const fn index(self) -> usize {
        (self.unit() % BANK_UNITS) as usize
    }

    /// How many units it has.
    #[inline]
    pub const fn width(self) -> u8 {
        (self.bits() >> 8) as u8 % BANK_UNITS + 1
    }

    /// For a register that [`PReg::wide`] could make.
    #[inline]
    pub const fn log2_units(self) -> u8 {
        self.width().trailing_zeros() as u8
    }

    /// Its units within its bank.
    #[inline]
    pub const fn mask(self) -> UnitMask {
        UnitMask(ONES[(self.bits() >> 8) as usize] << self.index())
    }

    #[inline]
    pub const fn units(self) -> RegSet {
        RegSet::in_bank(self.bank(), self.mask())
    }
}

impl fmt::Debug for PReg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PReg::run({}, {})", self.unit(), self.width())
    }
}

/// A set of the units of one bank, for hot code. Whoever holds it knows which bank.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct UnitMask(pub u64);

impl UnitMask {
    pub const EMPTY: Self = Self(0);

    #[inline]
    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[inline]
    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    #[inline]
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether any unit of `register`, which is of the same bank, is in the set.
    #[inline]
    pub const fn touches(self, register: PReg) -> bool {
        self.0 & register.mask().0 != 0
    }

    #[inline]
    pub const fn count(self) -> u32 {
        self.0.count_ones()
    }

    /// The units, counted from the start of the bank, lowest first.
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

/// A set of units of any banks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RegSet([u64; BANKS]);

/// The set that has `$word` for each `$bank`. A `const fn` can call no closure.
macro_rules! by_bank {
    (|$bank:ident| $word:expr) => {{
        let (mut words, mut $bank) = ([0; BANKS], 0);
        while $bank < BANKS {
            words[$bank] = $word;
            $bank += 1;
        }
        RegSet(words)
    }};
}

impl RegSet {
    pub const EMPTY: Self = Self([0; BANKS]);

    #[inline]
    pub const fn in_bank(bank: u8, mask: UnitMask) -> Self {
        let mut set = Self::EMPTY;
        set.0[bank as usize % BANKS] = mask.0;
        set
    }

    /// Those of its units that lie in one bank.
    #[inline]
    pub const fn bank(&self, bank: u8) -> UnitMask {
        UnitMask(self.0[bank as usize % BANKS])
    }

    #[inline]
    pub const fn of(registers: &[PReg]) -> Self {
        let (mut set, mut index) = (Self::EMPTY, 0);
        while index < registers.len() {
            set.insert(registers[index]);
            index += 1;
        }
        set
    }

    /// The units from `first` to `last`, inclusive, which are of one bank.
    #[inline]
    pub const fn range(first: u8, last: u8) -> Self {
        debug_assert!(first / BANK_UNITS == last / BANK_UNITS);
        let mask = (u64::MAX >> (63 - last % BANK_UNITS)) & (u64::MAX << (first % BANK_UNITS));
        Self::in_bank(last / BANK_UNITS, UnitMask(mask))
    }

    #[inline]
    pub const fn insert(&mut self, register: PReg) {
        self.0[register.bank() as usize] |= register.mask().0;
    }

    /// Those of its units whose numbers are multiples of `step`, a power of two up to 32.
    pub const fn every(self, step: u8) -> Self {
        by_bank!(|bank| self.0[bank] & (u64::MAX / ((1 << step) - 1)))
    }

    #[inline]
    pub const fn union(self, other: Self) -> Self {
        by_bank!(|bank| self.0[bank] | other.0[bank])
    }

    #[inline]
    pub const fn without(self, other: Self) -> Self {
        by_bank!(|bank| self.0[bank] & !other.0[bank])
    }

    #[inline]
    pub const fn is_empty(self) -> bool {
        matches!(self.0, [0, 0, 0, 0])
    }

    /// Whether any unit of `register` is in the set.
    #[inline]
    pub const fn touches(&self, register: PReg) -> bool {
        self.bank(register.bank()).touches(register)
    }

    #[inline]
    pub fn count(self) -> u32 {
        match self.0 {
            [first, 0, 0, 0] => first.count_ones(),
            words => words.iter().map(|word| word.count_ones()).sum(),
        }
    }

    /// The units, lowest first.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = u8> {
        let (mut rest, mut base) = (self.0, 0);
        std::iter::from_fn(move || {
            loop {
                match rest {
                    [0, 0, 0, 0] => return None,
                    [0, b, c, d] => (rest, base) = ([b, c, d, 0], base + BANK_UNITS),
                    [word, ..] => {
                        rest[0] &= word - 1;
                        return Some(base + word.trailing_zeros() as u8);
                    }
                }
            }
        })
    }
}

macro_rules! set_operators {
    ($($set:ident: |$it:ident| $complement:expr;)*) => {$(
        impl Not for $set {
            type Output = Self;

            #[inline]
            fn not(self) -> Self {
                let $it = self;
                $complement
            }
        }

        impl BitOr for $set {
            type Output = Self;

            #[inline]
            fn bitor(self, other: Self) -> Self {
                self.union(other)
            }
        }

        impl BitAnd for $set {
            type Output = Self;

            #[inline]
            fn bitand(self, other: Self) -> Self {
                self.without(!other)
            }
        }

        impl BitOrAssign for $set {
            #[inline]
            fn bitor_assign(&mut self, other: Self) {
                *self = *self | other;
            }
        }

        impl BitAndAssign for $set {
            #[inline]
            fn bitand_assign(&mut self, other: Self) {
                *self = *self & other;
            }
        }
    )*};
}

set_operators! {
    UnitMask: |mask| UnitMask(!mask.0);
    RegSet: |set| by_bank!(|bank| !set.0[bank]);
}

/// An index into [`Isa::classes`](crate::Isa::classes).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ClassId(pub u8);

impl ClassId {
    /// How many classes a target may have.
    pub const LIMIT: usize = 64;

    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// Registers of one bank and width that can stand in for each other. Other things being equal,
/// allocators take the lowest, so a target numbers first the registers that have short encodings.
///
/// A member may be a *run* of consecutive registers. Unless they are aligned, runs overlap.
#[derive(Clone, Copy, Debug)]
pub struct RegClass {
    pub name: &'static str,
    /// The first unit of each member.
    pub members: RegSet,
    pub bank: u8,
    /// The size of one register.
    pub log2_units: u8,
    /// How many registers a member has.
    pub length: u8,
}

impl RegClass {
    /// Registers of one unit.
    pub const fn new(name: &'static str, members: RegSet) -> Self {
        let mut bank = 0;
        while members.bank(bank).is_empty() {
            bank += 1;
        }
        let elsewhere = members.without(RegSet::in_bank(bank, members.bank(bank)));
        assert!(elsewhere.is_empty(), "a class lies in one bank");
        Self { name, members, bank, log2_units: 0, length: 1 }
    }

    /// Its registers have `1 << log2_units` units.
    pub const fn wide(self, log2_units: u8) -> Self {
        Self { log2_units, ..self }
    }

    /// Each member starts a run of `length` registers.
    pub const fn runs_of(self, length: u8) -> Self {
        Self { length, ..self }
    }

    /// How many units a member has.
    #[inline]
    pub const fn width(&self) -> u8 {
        self.length << self.log2_units
    }

    /// Whether `register` has the bank and width of a member.
    pub const fn is_shaped_like(&self, register: PReg) -> bool {
        register.bank() == self.bank && register.width() == self.width()
    }

    pub const fn contains(&self, register: PReg) -> bool {
        self.is_shaped_like(register) && self.members.touches(PReg::new(register.unit()))
    }

    /// The register at `position` in the member `run`.
    pub const fn register(&self, run: PReg, position: u8) -> PReg {
        PReg::wide(run.unit() + (position << self.log2_units), self.log2_units)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_set_tells_banks_apart() {
        let (pair, last) = (PReg::run(67, 3), PReg::new(255));
        let set = RegSet::of(&[PReg::new(0), pair, last]);
        assert_eq!(set.iter().collect::<Vec<_>>(), [0, 67, 68, 69, 255]);
        assert_eq!((set.count(), set.bank(1)), (5, UnitMask(0b111 << 3)));
        assert!(set.touches(PReg::run(64, 4)) && !set.touches(PReg::new(3)));
        assert_eq!(set & RegSet::range(64, 127), pair.units());
        assert_eq!((!set).count(), 251);
        assert_eq!(set.every(4), RegSet::of(&[PReg::new(0), PReg::new(68)]));
    }

    #[test]
    fn a_run_is_divided_into_its_registers() {
        let doubles = RegSet::range(64, 122).every(2);
        let triples = RegClass::new("triple", doubles).wide(1).runs_of(3);
        let run = PReg::run(66, 6);
        assert!(triples.contains(run));
        assert!(!triples.contains(run.above(1)) && !triples.contains(PReg::run(2, 6)));
        assert_eq!(triples.register(run, 2), PReg::wide(70, 1));
    }

    #[test]
    fn registers_and_roles_stay_small() {
        assert_eq!((size_of::<Option<PReg>>(), size_of::<crate::Role>()), (2, 4));
    }
}
