//! The registers.
//!
//! A register's *number* is 0–31 for `x0`–`x31` and 32–63 for `f0`–`f31`, as in DWARF. Units are in
//! another order, since allocators take the lowest: first the eight that compressed instructions can
//! name, then the other temporaries.

use mir::{Base, ClassId, PReg, RegClass, RegSet, Ty};

pub const FIRST_FLOAT: u8 = 32;

/// The number of each unit of one kind.
const ORDER: [u8; 32] = [
    10, 11, 12, 13, 14, 15, 8, 9, 16, 17, 5, 7, 28, 29, 30, 31, 1, 18, 19, 20, 21, 22, 23, 24, 25,
    26, 27, 6, 0, 2, 3, 4,
];

#[inline]
pub const fn number(register: PReg) -> u8 {
    ORDER[(register.unit() % FIRST_FLOAT) as usize] | register.unit() & FIRST_FLOAT
}

pub const fn x(number: u8) -> PReg {
    let mut unit = 0;
    while ORDER[unit as usize] != number {
        unit += 1;
    }
    PReg::new(unit)
}

pub const fn f(number: u8) -> PReg {
    x(number).above(FIRST_FLOAT)
}

/// The registers with these numbers, inclusive.
const fn numbered(mut first: u8, last: u8) -> RegSet {
    let mut set = RegSet::EMPTY;
    while first <= last {
        set.insert(x(first % FIRST_FLOAT).above(first & FIRST_FLOAT));
        first += 1;
    }
    set
}

pub const ZERO: PReg = x(0);
pub const RA: PReg = x(1);
pub const SP: PReg = x(2);
pub const TP: PReg = x(4);
/// The scratch register, which a tail call overwrites anyway.
pub const T1: PReg = x(6);
pub const T2: PReg = x(7);
pub const FP: PReg = x(8);
/// The base pointer, in a frame that has one.
pub const S1: PReg = x(9);
pub const A0: PReg = x(10);
pub const A1: PReg = x(11);

pub const GENERAL: RegSet = numbered(7, 31).union(RegSet::of(&[RA, x(5)]));
pub const FLOATS: RegSet = RegSet::range(FIRST_FLOAT, 63);
/// Those that RV32E and RV64E lack.
pub const UPPER: RegSet = numbered(16, 31);
/// Those that every compressed instruction can name.
pub const SHORT: RegSet = numbered(8, 15).union(numbered(40, 47));
pub const SAVED_GENERAL: RegSet = numbered(8, 9).union(numbered(18, 27));
pub const SAVED_FLOATS: RegSet = numbered(40, 41).union(numbered(50, 59));
/// What a call may change under any ABI.
pub const TEMPORARIES: RegSet = GENERAL.union(FLOATS).without(SAVED_GENERAL.union(SAVED_FLOATS));

pub static CLASSES: [RegClass; 3] = [
    RegClass::new("gpr", GENERAL),
    RegClass::new("fpr", FLOATS),
    RegClass::new("ftemp", FLOATS.without(SAVED_FLOATS)),
];

/// Where a callee keeps only the low half of a saved register, no double may be in one.
pub fn class_of(halves_saved_doubles: bool) -> &'static [ClassId; Ty::COUNT] {
    const fn with_doubles_in(doubles: u8) -> [ClassId; Ty::COUNT] {
        let mut class_of = [ClassId(0); Ty::COUNT];
        class_of[Ty::F32.index()] = ClassId(1);
        class_of[Ty::F64.index()] = ClassId(doubles);
        class_of
    }
    if halves_saved_doubles { &const { with_doubles_in(2) } } else { &const { with_doubles_in(1) } }
}

#[inline]
pub fn pointer(base: Base) -> PReg {
    match base {
        Base::StackPointer => SP,
        Base::FramePointer => FP,
        Base::BasePointer => S1,
    }
}

/// By number.
pub const NAMES: [&str; 64] = [
    "zero", "ra", "sp", "gp", "tp", "t0", "t1", "t2", "s0", "s1", "a0", "a1", "a2", "a3", "a4",
    "a5", "a6", "a7", "s2", "s3", "s4", "s5", "s6", "s7", "s8", "s9", "s10", "s11", "t3", "t4",
    "t5", "t6", "ft0", "ft1", "ft2", "ft3", "ft4", "ft5", "ft6", "ft7", "fs0", "fs1", "fa0", "fa1",
    "fa2", "fa3", "fa4", "fa5", "fa6", "fa7", "fs2", "fs3", "fs4", "fs5", "fs6", "fs7", "fs8",
    "fs9", "fs10", "fs11", "ft8", "ft9", "ft10", "ft11",
];

pub fn name(number: u8) -> &'static str {
    NAMES[usize::from(number)]
}
