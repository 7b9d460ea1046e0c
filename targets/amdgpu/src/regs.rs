//! Registers. A scalar unit's number is its encoding, and vector registers follow from unit 128.
//!
//! The allocator gets the first 64 of each kind.

use mir::{ClassId, PReg, RegClass, RegSet, Ty};

const FIRST_VECTOR: u8 = 128;

pub const fn s(number: u8) -> PReg {
    PReg::new(number)
}

pub const fn v(number: u8) -> PReg {
    PReg::new(FIRST_VECTOR + number)
}

pub const fn pair(first: PReg) -> PReg {
    PReg::wide(first.unit(), 1)
}

/// The 32 bits at `index` in a wider register.
pub const fn word(register: PReg, index: u8) -> PReg {
    PReg::new(register.unit() + index)
}

pub const fn is_vector(register: PReg) -> bool {
    register.unit() >= FIRST_VECTOR
}

/// Its number among those of its kind.
pub const fn number(register: PReg) -> u8 {
    register.unit() % FIRST_VECTOR
}

pub const RETURN_ADDRESS: PReg = pair(s(30));
pub const SP: PReg = s(32);
pub const FP: PReg = s(33);
/// Keeps the caller's stack pointer in a frame that is realigned.
pub const BP: PReg = s(34);
/// Lives only inside the code for one instruction.
pub const SCRATCH: PReg = pair(s(72));
/// These two live only inside a prologue or an epilogue.
pub const OLD_EXEC: PReg = s(74);
pub const OLD_FP: PReg = s(75);
pub const VCC: PReg = s(106);
pub const NULL: PReg = s(124);
pub const M0: PReg = s(125);
pub const EXEC: PReg = s(126);

const SCALARS: RegSet = RegSet::range(0, 63);
const VECTORS: RegSet = RegSet::range(FIRST_VECTOR, FIRST_VECTOR + 63);
pub const ALLOCATABLE: RegSet = SCALARS.union(VECTORS).without(RegSet::range(30, 34));

/// By LLVM's convention: every other eight, from `s32` and from `v40`, and a few more.
pub const CALLEE_SAVED: RegSet = {
    let mut set = RegSet::range(30, 39).union(RegSet::range(48, 55)).union(RegSet::range(64, 71));
    set = set.union(RegSet::range(80, 87)).union(RegSet::range(96, 105));
    let mut first = 40;
    while first < 128 {
        set = set.union(RegSet::range(v(first).unit(), v(first + 7).unit()));
        first += 16;
    }
    set
};

/// Where a value lies. Each can hold all that those before it can.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Bank {
    /// One value for the whole wave.
    #[default]
    Scalar,
    /// A scalar register with a bit for each lane, whose value is that 0 or 1.
    Mask,
    Vector,
}

const SCALAR: RegClass = RegClass::new("sgpr", SCALARS);
const SCALAR_PAIR: RegClass = RegClass::new("sgpr64", SCALARS.every(2)).wide(1);
const VECTOR: RegClass = RegClass::new("vgpr", VECTORS);
/// The hardware does not need these aligned, but so two are either the same or apart.
const VECTOR_PAIR: RegClass = RegClass::new("vgpr64", VECTORS.every(2)).wide(1);

const fn run(name: &'static str, of: RegClass, length: u8, step: u8) -> RegClass {
    let of = of.runs_of(length);
    let first = of.bank * 64;
    let members = RegSet::range(first, first + (64 - of.width())).every(step);
    RegClass { name, members, ..of }
}

pub static CLASSES: [RegClass; 14] = [
    SCALAR,
    SCALAR_PAIR,
    RegClass::new("mask", SCALARS),
    VECTOR,
    VECTOR_PAIR,
    run("sgpr_x2", SCALAR, 2, 2),
    run("sgpr_x4", SCALAR, 4, 4),
    run("sgpr_x8", SCALAR, 8, 4),
    run("sgpr64_x2", SCALAR_PAIR, 2, 4),
    run("sgpr64_x4", SCALAR_PAIR, 4, 4),
    run("vgpr_x2", VECTOR, 2, 1),
    run("vgpr_x3", VECTOR, 3, 1),
    run("vgpr_x4", VECTOR, 4, 1),
    run("vgpr64_x2", VECTOR_PAIR, 2, 2),
];

/// The type never decides, so this is only for what no instruction defines.
pub static CLASS_OF: [ClassId; Ty::COUNT] = [ClassId(0); Ty::COUNT];

impl Bank {
    pub fn class(self, ty: Ty) -> ClassId {
        let is_wide = u8::from(ty.bits() == 64);
        ClassId(match self {
            Self::Scalar => is_wide,
            Self::Mask => 2,
            Self::Vector => 3 + is_wide,
        })
    }

    pub fn of_class(class: ClassId) -> Self {
        [Self::Scalar, Self::Scalar, Self::Mask, Self::Vector, Self::Vector][class.index()]
    }

    pub fn of_register(register: PReg) -> Self {
        if is_vector(register) { Self::Vector } else { Self::Scalar }
    }
}

/// The class of runs of `length` members of `class`, if an instruction can move so many.
pub fn run_of(class: ClassId, length: usize) -> Option<ClassId> {
    let one = &CLASSES[class.index()];
    let shape = |it: &RegClass| (it.bank, it.log2_units);
    let found = CLASSES.iter().position(|it| shape(it) == shape(one) && length == it.length.into());
    found.map(|index| ClassId(index as u8))
}

pub fn name(register: PReg) -> String {
    let (letter, first) = (if is_vector(register) { 'v' } else { 's' }, number(register));
    match register {
        VCC => "vcc_lo".to_owned(),
        NULL => "null".to_owned(),
        M0 => "m0".to_owned(),
        EXEC => "exec_lo".to_owned(),
        _ if register.width() == 1 => format!("{letter}{first}"),
        _ => format!("{letter}[{first}:{}]", first + register.width() - 1),
    }
}
