//! The registers: `x0` to `x30` and `sp` are units 0 to 31, and `v0` to `v31` are units 32 to 63.
//! Those are `z0` to `z31` too. `p0` to `p15` start the second bank.

use mir::{ClassId, Operand, PReg, RegClass, RegSet, Ty};

const FIRST_VECTOR: u8 = 32;
const FIRST_PREDICATE: u8 = 64;
/// The DWARF number of `vg`, which holds how many times 64 bits a scalable vector has.
pub const GRANULES: u16 = 46;

pub const fn x(number: u8) -> PReg {
    PReg::new(number)
}

pub const fn v(number: u8) -> PReg {
    PReg::new(FIRST_VECTOR + number)
}

pub const fn x_range(first: u8, last: u8) -> RegSet {
    RegSet::range(first, last)
}

pub const fn v_range(first: u8, last: u8) -> RegSet {
    RegSet::range(FIRST_VECTOR + first, FIRST_VECTOR + last)
}

pub const fn p(number: u8) -> PReg {
    PReg::new(FIRST_PREDICATE + number)
}

pub const fn p_range(first: u8, last: u8) -> RegSet {
    RegSet::range(FIRST_PREDICATE + first, FIRST_PREDICATE + last)
}

pub const BASE_POINTER: PReg = x(19);
pub const FRAME_POINTER: PReg = x(29);
pub const LINK: PReg = x(30);

/// The scratch registers, which a linker's veneers and PLT entries also overwrite.
pub const IP0: Operand = Operand::register(x(16));
pub const IP1: Operand = Operand::register(x(17));
pub const BP: Operand = Operand::register(BASE_POINTER);
pub const FP: Operand = Operand::register(FRAME_POINTER);
pub const LR: Operand = Operand::register(LINK);
pub const SP: Operand = Operand::register(x(31));
pub const ZR: Operand = Operand::ZERO;

pub const GENERAL: RegSet = x_range(0, 15).union(x_range(18, 29));
pub const SIMD: RegSet = v_range(0, 31);
/// A callee preserves their low 64 bits.
pub const HALF_PRESERVED: RegSet = v_range(8, 15);

pub const VECTORS: RegSet = SIMD.without(HALF_PRESERVED);
pub const PREDICATES: RegSet = p_range(0, 15);

const fn runs(name: &'static str, length: u8) -> RegClass {
    RegClass::new(name, v_range(0, 8 - length).union(v_range(16, 32 - length))).runs_of(length)
}

/// A function without SVE has none from [`PREDICATE`] on, and so just one bank.
pub static CLASSES: [RegClass; 9] = [
    RegClass::new("gpr", GENERAL),
    RegClass::new("fpr", SIMD),
    RegClass::new("vr", VECTORS),
    RegClass::new("vr_low", VECTORS.without(v_range(16, 31))),
    runs("vr2", 2),
    runs("vr3", 3),
    runs("vr4", 4),
    RegClass::new("pr", PREDICATES),
    RegClass::new("pr_low", p_range(0, 7)),
];

pub const ANY_SIMD: ClassId = ClassId(1);
pub const LOW_VECTORS: ClassId = ClassId(3);
pub const PREDICATE: ClassId = ClassId(7);
pub const GOVERNING: ClassId = ClassId(8);

/// Of two to four consecutive vectors.
pub const fn run_class(length: u8) -> ClassId {
    ClassId(2 + length)
}

pub const CLASS_OF: [ClassId; Ty::COUNT] = {
    let (mut classes, mut code) = ([ClassId(2); Ty::COUNT], 0);
    while code < Ty::COUNT {
        let ty = Ty::from_aux(code as u16);
        if ty.is_mask() && ty.is_scalable() {
            classes[code] = PREDICATE;
        } else if ty.bits() <= 64 && !ty.is_scalable() {
            classes[code] = ClassId(!ty.is_int() as u8);
        }
        code += 1;
    }
    classes
};

/// What an instruction's register field holds.
#[inline]
pub fn number(operand: Operand) -> u32 {
    debug_assert!(operand.preg().is_some() || operand == ZR, "{:?}", operand.kind());
    operand.preg().map_or(31, |register| u32::from(register.unit()) % 32)
}

pub fn dwarf_number(register: Operand) -> u16 {
    let first = match register.unit() {
        ..FIRST_VECTOR => 0,
        FIRST_VECTOR..FIRST_PREDICATE => 64,
        _ => 48,
    };
    first + number(register) as u16
}

pub fn name(register: PReg) -> String {
    match register.unit() {
        31 => "sp".to_owned(),
        unit @ ..FIRST_VECTOR => format!("x{unit}"),
        unit @ FIRST_PREDICATE.. => format!("p{}", unit - FIRST_PREDICATE),
        unit => format!("v{}", unit - FIRST_VECTOR),
    }
}
