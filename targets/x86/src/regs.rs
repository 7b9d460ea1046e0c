//! Registers. The low four bits of a unit are the register's number in an encoding.
//!
//! The x87 stack is never allocated. An x87 value lives in a *cell*, a pseudo register that is a
//! place in the frame, and is on the stack only within the code for one operation.

use mir::{ClassId, PReg, RegClass, RegSet, Ty};

use crate::size::Size;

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
pub const FIRST_CELL: u8 = 32;

/// Only conventions name these two. Selection turns them into pushes and pops.
pub const ST0: PReg = PReg::new(48);
pub const ST1: PReg = PReg::new(49);

/// Only conventions name the upper halves of `ymm0` to `ymm7` too.
pub const FIRST_UPPER: u8 = 56;
pub const UPPERS: RegSet = RegSet::range(FIRST_UPPER, FIRST_UPPER + 7);
/// How many vector registers can hold results.
pub const RESULT_VECTORS: u8 = 4;

pub const GPRS: RegSet = RegSet::range(0, 15);
pub const XMMS: RegSet = RegSet::range(FIRST_XMM, FIRST_XMM + 15);
pub const CELLS: RegSet = RegSet::range(FIRST_CELL, FIRST_CELL + 15);
/// What only a REX prefix can name, and i686 therefore lacks.
pub const EXTENDED: RegSet = RegSet::range(8, 15).union(RegSet::range(24, 31));

/// What a C function need not preserve.
pub const VOLATILE_64: RegSet =
    RegSet::of(&[RAX, RCX, RDX, RSI, RDI, R8, R9, R10, R11]).union(XMMS);
pub const VOLATILE_32: RegSet = RegSet::of(&[RAX, RCX, RDX]).union(XMMS).without(EXTENDED);

pub const fn xmm(number: u8) -> PReg {
    PReg::new(FIRST_XMM + number)
}

pub const fn upper_half(register: PReg) -> PReg {
    PReg::new(register.unit() - FIRST_XMM + FIRST_UPPER)
}

/// The register that holds no result, and takes the upper half of the `ymm` one of this number.
pub const fn spare_for(number: u8) -> PReg {
    xmm(RESULT_VECTORS + number)
}

const GPR: ClassId = ClassId(0);
const XMM: ClassId = ClassId(1);
const CELL: ClassId = ClassId(2);
/// On i686, the registers whose low byte has a name.
pub const BYTE: ClassId = ClassId(3);

pub static CLASSES: [RegClass; 4] = [
    RegClass::new("gpr", GPRS),
    RegClass::new("xmm", XMMS),
    RegClass::new("x87", CELLS),
    RegClass::new("byte", RegSet::range(0, 3)),
];

pub fn banks(has_sse2: bool) -> &'static [ClassId; Ty::COUNT] {
    const fn with_floats_in(floats: ClassId) -> [ClassId; Ty::COUNT] {
        let mut classes = [XMM; Ty::COUNT];
        (classes[Ty::S32.index()], classes[Ty::S64.index()]) = (GPR, GPR);
        (classes[Ty::F32.index()], classes[Ty::F64.index()]) = (floats, floats);
        classes[Ty::F80.index()] = CELL;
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
        _ if XMMS.touches(register) => format!("xmm{}", unit - FIRST_XMM),
        _ if CELLS.touches(register) => format!("fp{}", unit - FIRST_CELL),
        _ if UPPERS.touches(register) => format!("ymm{}.hi", unit - FIRST_UPPER),
        _ if unit >= ST0.unit() => format!("st{}", unit - ST0.unit()),
        (None, Size::Byte) => format!("r{unit}b"),
        (None, Size::Word) => format!("r{unit}w"),
        (None, Size::Quad) => format!("r{unit}"),
        (None, _) => format!("r{unit}d"),
    }
}

/// The DWARF number of a general or SSE register.
pub fn dwarf(register: PReg, is_64_bit: bool) -> u16 {
    let unit = u16::from(register.unit());
    match (is_64_bit, unit) {
        (true, 0..8) => [0, 2, 1, 3, 7, 6, 4, 5][usize::from(unit)],
        (_, 0..16) => unit,
        (true, _) => unit + 1,
        (false, _) => unit + 5,
    }
}
