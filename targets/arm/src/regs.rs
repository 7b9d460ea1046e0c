//! Registers. `r0` to `r15` are units 0 to 15, and `s0` to `s31` are units 32 to 63.

use mir::{ClassId, PReg, RegClass, RegSet, Ty};

const FIRST_SINGLE: u8 = 32;

pub const fn core(number: u8) -> PReg {
    PReg::new(number)
}

pub const fn single(number: u8) -> PReg {
    PReg::new(FIRST_SINGLE + number)
}

pub const fn double(number: u8) -> PReg {
    PReg::wide(FIRST_SINGLE + 2 * number, 1)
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
pub const VFP: RegSet = RegSet::range(FIRST_SINGLE, FIRST_SINGLE + 31);
pub const CALLER_SAVED: RegSet =
    ARGUMENTS.union(RegSet::of(&[IP, LR])).union(RegSet::range(FIRST_SINGLE, FIRST_SINGLE + 15));

pub static CLASSES: [RegClass; 3] = [
    RegClass::new("gpr", CORE),
    RegClass::new("spr", VFP),
    RegClass::new("dpr", VFP.every(2)).wide(1),
];

pub const CLASS_OF: [ClassId; Ty::COUNT] = {
    let mut classes = [ClassId(0); Ty::COUNT];
    classes[Ty::F32.index()] = ClassId(1);
    classes[Ty::F64.index()] = ClassId(2);
    classes
};

pub fn is_vfp(register: PReg) -> bool {
    register.unit() >= FIRST_SINGLE
}

pub fn is_double(register: PReg) -> bool {
    register.log2_units() == 1
}

/// "DWARF for the Arm Architecture", section 4.1.
pub fn dwarf(register: PReg) -> u16 {
    let unit = u16::from(register.unit());
    match unit.checked_sub(FIRST_SINGLE.into()) {
        None => unit,
        Some(single) if is_double(register) => 256 + single / 2,
        Some(single) => 64 + single,
    }
}

/// The singles in a set, with `s0` as the lowest bit.
pub fn singles(set: RegSet) -> u32 {
    (set.bank(0).0 >> FIRST_SINGLE) as u32
}

/// Shows a register as assembly spells it.
#[derive(Clone, Copy)]
pub struct Name(pub PReg);

impl std::fmt::Display for Name {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let unit = self.0.unit();
        match self.0 {
            SP => f.write_str("sp"),
            LR => f.write_str("lr"),
            PC => f.write_str("pc"),
            register if is_double(register) => write!(f, "d{}", (unit - FIRST_SINGLE) / 2),
            register if is_vfp(register) => write!(f, "s{}", unit - FIRST_SINGLE),
            _ => write!(f, "r{unit}"),
        }
    }
}
