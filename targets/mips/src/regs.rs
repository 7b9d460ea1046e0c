//! The registers. Units 0–31 are the general ones and 32–63 are `$f0`–`$f31`, which are also their
//! DWARF numbers.

use mir::{ClassId, PReg, RegClass, RegSet, Ty, UnitMask};

pub const ZERO: PReg = PReg::new(0);
/// The encoder's scratch register. It holds nothing from one MIR instruction to the next.
pub const AT: PReg = PReg::new(1);
pub const V0: PReg = PReg::new(2);
pub const V1: PReg = PReg::new(3);
pub const A0: PReg = PReg::new(4);
pub const A1: PReg = PReg::new(5);
pub const A2: PReg = PReg::new(6);
pub const A3: PReg = PReg::new(7);
/// The base pointer, in a frame that has one.
pub const S7: PReg = PReg::new(23);
pub const T8: PReg = PReg::new(24);
/// Holds the address of the callee, from which position-independent code finds the GOT.
pub const T9: PReg = PReg::new(25);
pub const GP: PReg = PReg::new(28);
pub const SP: PReg = PReg::new(29);
pub const FP: PReg = PReg::new(30);
pub const RA: PReg = PReg::new(31);

pub const FIRST_FLOAT: u8 = 32;

/// `$v0` to `$t9`, and `$fp`.
pub const GENERAL: RegSet = RegSet::range(2, 25).union(FP.units());
pub const FLOATS: RegSet = RegSet::range(FIRST_FLOAT, 63);
const EVEN_FLOATS: RegSet = FLOATS.every(2);
/// `$f0` to `$f19`.
const FLOAT_TEMPORARIES: RegSet = RegSet::range(FIRST_FLOAT, FIRST_FLOAT + 19);
const GENERAL_TEMPORARIES: RegSet = RegSet::range(2, 15).union(RegSet::of(&[T8, T9]));

/// What a call may change under n64. The rest is `$s0`–`$s7`, `$gp`, `$fp` and `$f24`–`$f31`.
pub const N64_CLOBBERS: RegSet =
    GENERAL_TEMPORARIES.union(RegSet::range(FIRST_FLOAT, FIRST_FLOAT + 23));

/// How singles and doubles share the floating-point registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatFile {
    /// Only even registers are used, so it does not matter whether a double overlaps the next.
    Even,
    /// A double is an even register and the next, each of which can hold a single.
    Paired,
    /// Each of the 32 registers holds a single or a double.
    Wide,
}

const fn classes(singles: RegSet, doubles: RegSet, log2_units: u8) -> [RegClass; 3] {
    [
        RegClass::new("gpr", GENERAL),
        RegClass::new("fpr", singles),
        RegClass::new("fpr64", doubles).wide(log2_units),
    ]
}

static EVEN_CLASSES: [RegClass; 3] = classes(EVEN_FLOATS, EVEN_FLOATS, 0);
static WIDE_CLASSES: [RegClass; 3] = classes(FLOATS, FLOATS, 0);
/// Under FPXX a callee need not preserve the odd half of a saved pair, so no single goes there.
static PAIRED_CLASSES: [RegClass; 3] =
    classes(FLOAT_TEMPORARIES.union(EVEN_FLOATS), EVEN_FLOATS, 1);

impl FloatFile {
    pub fn classes(self) -> &'static [RegClass] {
        match self {
            Self::Even => &EVEN_CLASSES[..2],
            Self::Wide => &WIDE_CLASSES[..2],
            Self::Paired => &PAIRED_CLASSES,
        }
    }

    pub fn class_of(self) -> &'static [ClassId; Ty::COUNT] {
        const fn with_doubles_in(doubles: u8) -> [ClassId; Ty::COUNT] {
            let mut class_of = [ClassId(0); Ty::COUNT];
            class_of[Ty::F32.index()] = ClassId(1);
            class_of[Ty::F64.index()] = ClassId(doubles);
            class_of
        }
        if self == Self::Paired {
            &const { with_doubles_in(2) }
        } else {
            &const { with_doubles_in(1) }
        }
    }

    /// The register `$f<number>`, holding a `ty`.
    pub fn register(self, number: u8, ty: Ty) -> PReg {
        PReg::wide(FIRST_FLOAT + number, u8::from(self == Self::Paired && ty == Ty::F64))
    }

    pub fn units(self) -> RegSet {
        if self == Self::Even { EVEN_FLOATS } else { FLOATS }
    }

    /// What a call may change under o32. The rest is `$s0`–`$s7`, `$fp` and the doubles
    /// `$f20`–`$f30`.
    pub fn clobbers(self) -> RegSet {
        let odd = if self == Self::Wide { FLOATS.without(EVEN_FLOATS) } else { RegSet::EMPTY };
        GENERAL_TEMPORARIES | FLOAT_TEMPORARIES | odd
    }
}

/// The doubles that hold the floating-point units of `set`, and its general registers.
pub fn whole_registers(set: RegSet) -> RegSet {
    let UnitMask(floats) = (set & FLOATS).bank(0);
    set.without(FLOATS) | (RegSet::in_bank(0, UnitMask(floats | floats >> 1)) & EVEN_FLOATS)
}

const O32_NAMES: [&str; 32] = [
    "zero", "at", "v0", "v1", "a0", "a1", "a2", "a3", "t0", "t1", "t2", "t3", "t4", "t5", "t6",
    "t7", "s0", "s1", "s2", "s3", "s4", "s5", "s6", "s7", "t8", "t9", "k0", "k1", "gp", "sp", "fp",
    "ra",
];

/// n64 has four more argument registers, and numbers the temporaries after those.
const N64_NAMES: [&str; 32] = {
    let mut names = O32_NAMES;
    let renamed = ["a4", "a5", "a6", "a7", "t0", "t1", "t2", "t3"];
    names.split_at_mut(16).0.split_at_mut(8).1.copy_from_slice(&renamed);
    names
};

pub fn general_names(is_64_bit: bool) -> &'static [&'static str; 32] {
    if is_64_bit { &N64_NAMES } else { &O32_NAMES }
}

pub fn name<const IS_64_BIT: bool>(register: PReg) -> String {
    match register.unit().checked_sub(FIRST_FLOAT) {
        Some(number) => format!("f{number}"),
        None => general_names(IS_64_BIT)[usize::from(register.unit())].to_owned(),
    }
}
