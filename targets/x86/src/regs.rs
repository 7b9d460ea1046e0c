//! Registers. Each kind starts at a multiple of 16, so the low bits of a unit are those of the
//! register's number in an encoding.
//!
//! The x87 stack is never allocated. An x87 value lives in a *cell*, a pseudo register that is a
//! place in the frame, and is on the stack only within the code for one operation.

use mir::{ClassId, Lane, PReg, RegClass, RegSet, Ty};

use crate::size::{Length, Size};

pub const RAX: PReg = PReg::new(0);
pub const RCX: PReg = PReg::new(1);
pub const RDX: PReg = PReg::new(2);
pub const RBX: PReg = PReg::new(3);
pub const RSP: PReg = PReg::new(4);
pub const RBP: PReg = PReg::new(5);
pub const RSI: PReg = PReg::new(6);
pub const RDI: PReg = PReg::new(7);
pub const R8: PReg = PReg::new(8);
pub const R9: PReg = PReg::new(9);
pub const R10: PReg = PReg::new(10);
pub const R11: PReg = PReg::new(11);
pub const R12: PReg = PReg::new(12);
pub const R13: PReg = PReg::new(13);
pub const R14: PReg = PReg::new(14);
pub const R15: PReg = PReg::new(15);

pub const FIRST_XMM: u8 = 16;
pub const FIRST_CELL: u8 = 48;

/// Only conventions name these two. Selection turns them into pushes and pops.
pub const ST0: PReg = PReg::new(62);
pub const ST1: PReg = PReg::new(63);

/// The mask registers have a bank of their own, which costs only the functions that use them.
pub const FIRST_MASK: u8 = 64;
/// How many vector registers can hold results.
pub const RESULT_VECTORS: u8 = 4;

pub const GPRS: RegSet = RegSet::range(0, 15);
/// The vector registers that every encoding can name, and those that only EVEX can.
pub const XMMS: RegSet = RegSet::range(FIRST_XMM, FIRST_XMM + 15);
pub const HIGH_XMMS: RegSet = RegSet::range(FIRST_XMM + 16, FIRST_XMM + 31);
pub const VECTORS: RegSet = XMMS.union(HIGH_XMMS);
pub const CELLS: RegSet = RegSet::range(FIRST_CELL, ST0.unit() - 1);
/// As a mask, `k0` means none, so it is never allocated.
pub const MASKS: RegSet = RegSet::range(FIRST_MASK + 1, FIRST_MASK + 7);
/// What only a prefix of x86-64 can name, and i686 therefore lacks.
pub const EXTENDED: RegSet = RegSet::range(8, 15).union(RegSet::range(24, 31)).union(HIGH_XMMS);
/// What came with AVX-512. No convention preserves it.
pub const AVX512_REGISTERS: RegSet = HIGH_XMMS.union(MASKS);

/// What a C function need not preserve, apart from those.
pub const VOLATILE_64: RegSet =
    RegSet::of(&[RAX, RCX, RDX, RSI, RDI, R8, R9, R10, R11]).union(XMMS);
pub const VOLATILE_32: RegSet = RegSet::of(&[RAX, RCX, RDX]).union(XMMS).without(EXTENDED);

pub const fn xmm(number: u8) -> PReg {
    PReg::new(FIRST_XMM + number)
}

/// A register's number among those of its kind.
#[inline]
pub const fn number(register: PReg) -> u8 {
    match register.unit() {
        unit @ FIRST_XMM..FIRST_CELL => unit - FIRST_XMM,
        unit => unit % 16,
    }
}

const GPR: ClassId = ClassId(0);
const XMM: ClassId = ClassId(1);
const CELL: ClassId = ClassId(2);
/// On i686, the registers whose low byte has a name.
pub const BYTE: ClassId = ClassId(3);
pub const LOW_VECTOR: ClassId = ClassId(4);
const MASK: ClassId = ClassId(5);
pub const INDEX_VECTOR: ClassId = ClassId(6);

pub static CLASSES: [RegClass; 7] = [
    RegClass::new("gpr", GPRS),
    RegClass::new("xmm", VECTORS),
    RegClass::new("x87", CELLS),
    RegClass::new("byte", RegSet::range(0, 3)),
    RegClass::new("vex", XMMS),
    RegClass::new("mask", MASKS),
    RegClass::new("index", XMMS.without(xmm(4).units())),
];

pub fn banks(has_sse2: bool) -> &'static [ClassId; Ty::COUNT] {
    const fn with_floats_in(floats: ClassId) -> [ClassId; Ty::COUNT] {
        let mut classes = [XMM; Ty::COUNT];
        (classes[Ty::S32.index()], classes[Ty::S64.index()]) = (GPR, GPR);
        (classes[Ty::F32.index()], classes[Ty::F64.index()]) = (floats, floats);
        classes[Ty::F80.index()] = CELL;
        let mut lanes = 2;
        while let Some(mask) = Ty::fixed(Lane::S1, lanes) {
            (classes[mask.index()], lanes) = (MASK, 2 * lanes);
        }
        classes
    }
    if has_sse2 { &const { with_floats_in(XMM) } } else { &const { with_floats_in(CELL) } }
}

/// A register's name, without its `%`. Only those of general registers depend on `size`.
pub fn name(register: PReg, size: Size) -> String {
    const STEMS: [&str; 8] = ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di"];
    let unit = register.unit();
    match (STEMS.get(usize::from(unit)), size) {
        (Some(stem), Size::Byte) => format!("{}l", stem.trim_end_matches('x')),
        (Some(stem), Size::Word) => (*stem).to_owned(),
        (Some(stem), Size::Quad) => format!("r{stem}"),
        (Some(stem), _) => format!("e{stem}"),
        _ if VECTORS.touches(register) => format!("xmm{}", unit - FIRST_XMM),
        _ if CELLS.touches(register) => format!("fp{}", unit - FIRST_CELL),
        _ if unit >= FIRST_MASK => format!("k{}", unit - FIRST_MASK),
        _ if unit >= ST0.unit() => format!("st{}", unit - ST0.unit()),
        (None, Size::Byte) => format!("r{unit}b"),
        (None, Size::Word) => format!("r{unit}w"),
        (None, Size::Quad) => format!("r{unit}"),
        (None, _) => format!("r{unit}d"),
    }
}

/// The same for a vector register of this length, or any other.
pub fn name_at(register: PReg, size: Size, length: Length) -> String {
    name(register, size).replace("xmm", length.register_stem())
}

/// The DWARF number of a general or vector register.
pub fn dwarf(register: PReg, is_64_bit: bool) -> u16 {
    let unit = u16::from(register.unit());
    match (is_64_bit, unit) {
        (true, 0..8) => [0, 2, 1, 3, 7, 6, 4, 5][usize::from(unit)],
        (_, 0..16) => unit,
        (true, 16..32) => unit + 1,
        (true, _) => unit + 35,
        (false, _) => unit + 5,
    }
}
