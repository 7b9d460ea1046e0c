//! Registers. `r0` to `r15` are units 0 to 15. A single is one unit, a `d` register two and a `q`
//! register four.
//!
//! An FPU with 16 doubles has units 32 to 63, so that one round allocates everything. One with 32
//! fills the second bank.

use mir::{ClassId, PReg, RegClass, RegSet, Ty};

const SMALL_FPU: u8 = 32;
const LARGE_FPU: u8 = 64;

pub const fn core(number: u8) -> PReg {
    PReg::new(number)
}

/// The register of `1 << log2_units` singles that starts with the one at `position`.
pub const fn vfp(is_large: bool, position: u8, log2_units: u8) -> PReg {
    PReg::wide(if is_large { LARGE_FPU } else { SMALL_FPU } + position, log2_units)
}

/// For an encoder, which minds only its position.
pub const fn double(number: u8) -> PReg {
    vfp(true, 2 * number, 1)
}

/// The first `count` singles, and the units beyond them that only larger registers have.
pub const fn first_singles(is_large: bool, count: u8) -> RegSet {
    let first = vfp(is_large, 0, 0).unit();
    RegSet::range(first, first + (count - 1))
}

/// Keeps the stack pointer of a frame that is both realigned and dynamic.
pub const BASE_POINTER: PReg = core(6);
/// A prologue of Thumb-1 saves this one if it needs a low register to work in.
pub const THUMB1_SCRATCH: PReg = core(4);
pub const THUMB_FRAME_POINTER: PReg = core(7);
pub const SWIFT_ERROR: PReg = core(8);
pub const PLATFORM: PReg = core(9);
pub const SWIFT_SELF: PReg = core(10);
pub const ARM_FRAME_POINTER: PReg = core(11);
pub const IP: PReg = core(12);
pub const SP: PReg = core(13);
pub const LR: PReg = core(14);
pub const PC: PReg = core(15);

pub const ARGUMENTS: RegSet = RegSet::range(0, 3);
/// All that most of Thumb's 16-bit instructions can name.
pub const LOW: RegSet = RegSet::range(0, 7);
/// The other registers that a function preserves.
pub const HIGH: RegSet = RegSet::range(8, 11);
pub const CORE: RegSet = RegSet::range(0, 11).union(LR.units());
/// A callee preserves `d8` to `d15`.
pub const CALLER_SAVED: RegSet = ARGUMENTS
    .union(RegSet::of(&[IP, LR]))
    .union(first_singles(false, 16))
    .union(first_singles(true, 64).without(first_singles(true, 32)))
    .union(first_singles(true, 16));

/// The types that stand for any vector of their size.
pub const DOUBLE_VECTOR: Ty = Ty::V4S32.with_bits(64);
pub const QUAD_VECTOR: Ty = Ty::V4S32;

pub static CLASSES: [RegClass; 3] = [
    RegClass::new("gpr", CORE),
    RegClass::new("spr", first_singles(false, 32)),
    RegClass::new("dpr", first_singles(false, 32).every(2)).wide(1),
];

/// The runs of `length` among the first `count` registers of a size.
const fn vectors(name: &'static str, log2_units: u8, count: u8, length: u8) -> RegClass {
    let starts = first_singles(true, (count + 1 - length) << log2_units).every(1 << log2_units);
    RegClass::new(name, starts).wide(log2_units).runs_of(length)
}

pub static LARGE_CLASSES: [RegClass; 14] = [
    CLASSES[0],
    vectors("spr", 0, 32, 1),
    vectors("dpr", 1, 32, 1),
    vectors("qpr", 2, 16, 1),
    vectors("dpr16", 1, 16, 1),
    vectors("qpr8", 2, 8, 1),
    vectors("dpr8", 1, 8, 1),
    vectors("qpr4", 2, 4, 1),
    vectors("dpr_x2", 1, 32, 2),
    vectors("qpr_x2", 2, 16, 2),
    vectors("dpr_x3", 1, 32, 3),
    vectors("qpr_x3", 2, 16, 3),
    vectors("dpr_x4", 1, 32, 4),
    vectors("qpr_x4", 2, 16, 4),
];

/// Of the registers from which a product can take one lane: of a word, or of a halfword.
pub const fn factor_class(is_quad: bool, is_halfword: bool) -> ClassId {
    ClassId(4 + is_quad as u8 + 2 * is_halfword as u8)
}

/// Of two to four consecutive registers.
pub const fn run_class(is_quad: bool, length: u8) -> ClassId {
    ClassId(4 + is_quad as u8 + 2 * length)
}

/// Only a large FPU has vectors.
pub const fn class_of(has_vectors: bool) -> [ClassId; Ty::COUNT] {
    let (mut classes, mut code) = ([ClassId(0); Ty::COUNT], 0);
    while has_vectors && code < Ty::COUNT {
        let ty = Ty::from_aux(code as u16);
        if ty.is_vector() {
            classes[code] = ClassId(2 + (ty.bits() > 64) as u8);
        }
        code += 1;
    }
    classes[Ty::F32.index()] = ClassId(1);
    classes[Ty::F64.index()] = ClassId(2);
    classes
}

pub fn is_vfp(register: PReg) -> bool {
    register.unit() >= SMALL_FPU
}

/// How many singles come before a register of the FPU.
#[inline]
pub fn position(register: PReg) -> u8 {
    register.unit() - if register.bank() == 0 { SMALL_FPU } else { LARGE_FPU }
}

pub fn is_quad(register: PReg) -> bool {
    register.log2_units() == 2
}

pub fn is_double(register: PReg) -> bool {
    register.log2_units() == 1
}

/// "DWARF for the Arm Architecture", section 4.1.
pub fn dwarf(register: PReg) -> u16 {
    match register {
        _ if !is_vfp(register) => register.unit().into(),
        _ if is_double(register) => 256 + u16::from(position(register) / 2),
        _ => 64 + u16::from(position(register)),
    }
}

/// The singles in a set, with `s0` as the lowest bit.
pub fn singles(set: RegSet) -> u32 {
    (set.bank(0).0 >> SMALL_FPU | set.bank(1).0) as u32
}

/// Shows a register as assembly spells it.
#[derive(Clone, Copy)]
pub struct Name(pub PReg);

impl std::fmt::Display for Name {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.0 {
            SP => f.write_str("sp"),
            LR => f.write_str("lr"),
            PC => f.write_str("pc"),
            register if is_vfp(register) => {
                let size = register.log2_units();
                write!(f, "{}{}", ["s", "d", "q"][usize::from(size)], position(register) >> size)
            }
            register => write!(f, "r{}", register.unit()),
        }
    }
}
