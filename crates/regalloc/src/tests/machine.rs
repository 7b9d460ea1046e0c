//! A machine with every awkward feature: few registers, some with byte forms, one that only
//! certain instructions use, and floats, doubles and vectors that overlap. A second bank has
//! *lanes*, whose runs need no alignment, as on a GPU, and a third has masks.

use mir::{
    ClassId, Descriptor, Isa, Lane, Opcode, PReg, Place, RegClass, RegSet, Role, Traits, Ty,
};

use crate::Registers;

/// Never allocatable.
pub const SPECIAL: PReg = PReg::new(15);
pub const FIRST_FLOAT: u8 = 16;
pub const FIRST_LANE: u8 = 64;
pub const FIRST_MASK: u8 = 128;

pub const WORD: ClassId = ClassId(0);
pub const BYTE: ClassId = ClassId(1);
pub const LANE: ClassId = ClassId(5);
pub const TWO_LANES: ClassId = ClassId(6);
pub const THREE_LANES: ClassId = ClassId(7);
pub const ALIGNED_LANES: ClassId = ClassId(8);
pub const EIGHT_LANES: ClassId = ClassId(9);
pub const TWO_DOUBLES: ClassId = ClassId(10);
const MASK: ClassId = ClassId(11);

pub const V16S32: Ty = Ty::fixed(Lane::S32, 16).unwrap();
pub const V4S1: Ty = Ty::fixed(Lane::S1, 4).unwrap();
pub const V64S1: Ty = Ty::fixed(Lane::S1, 64).unwrap();

/// A type, and the class that holds it.
#[derive(Clone, Copy)]
pub struct Sort(pub Ty, pub ClassId);

impl Sort {
    pub const fn of(ty: Ty) -> Self {
        Self(ty, ISA.class_of[ty.index()])
    }
}

impl From<Ty> for Sort {
    fn from(ty: Ty) -> Self {
        Self::of(ty)
    }
}

const fn r(unit: u8) -> PReg {
    PReg::new(unit)
}

macro_rules! opcodes {
    ($($name:ident [$($role:expr),*] $(.$method:ident($argument:expr))*;)*) => {
        #[expect(clippy::upper_case_acronyms, reason = "numbers constants")]
        enum Number { $($name),* }
        $(pub const $name: Opcode = Opcode::target(Number::$name as u16);)*
        static DESCRIPTORS: &[Descriptor] = mir::descriptors!(
            &[$(Descriptor::new(stringify!($name), &[$($role),*])$(.$method($argument))*),*]
        );
    };
}

const D: Role = Role::DEF;
const U: Role = Role::USE;

opcodes! {
    CONSTANT [D, Role::Raw].with(Traits::CHEAP);
    INPUT [D, Role::Raw];
    OUTPUT [U];
    MIX [D, U, U];
    SUB [Role::Reuse(1), U, U];
    ADD [Role::Reuse(1), U, U].with(Traits::COMMUTES);
    MUL [Role::Reuse(1), U, U].with(Traits::COMMUTES).clobbering(r(2).units());
    SHIFT [Role::Reuse(1), U, Role::use_in(r(1))];
    DIVIDE [Role::def_in(r(0)), Role::EarlyDef(Place::Fixed(r(2))), Role::use_in(r(0)), U];
    SET [Role::EarlyDef(Place::Within(BYTE)), U, Role::Use(Place::Within(BYTE))];
    PAIR [Role::Reuse(2), Role::Reuse(3), U, U, U];
    WIDE [D, D, U, U];
    THROUGH [Role::def_in(SPECIAL), Role::use_in(SPECIAL)];
    GROUP [Role::Other].with(Traits::LIST);
    CALL [Role::Other].with(Traits::LIST.union(Traits::CALL));
    BRANCH [U, Role::Other].with(Traits::BRANCH);
    SWITCH [Role::EARLY, U, Role::Other].with(Traits::TERMINATOR);
    RETURN [Role::Other].with(Traits::LIST.union(Traits::TERMINATOR).union(Traits::EXIT));
}

const FLOATS: RegSet = RegSet::range(FIRST_FLOAT, FIRST_FLOAT + 31);
const LANES: RegSet = RegSet::range(FIRST_LANE, FIRST_LANE + 47);

pub const ISA: Isa = Isa {
    descriptors: DESCRIPTORS,
    classes: &[
        RegClass::new("word", RegSet::range(0, 15)),
        RegClass::new("byte", RegSet::range(0, 2)),
        RegClass::new("single", RegSet::range(FIRST_FLOAT, FIRST_FLOAT + 15)),
        RegClass::new("double", FLOATS.every(2)).wide(1),
        RegClass::new("vector", FLOATS.every(4)).wide(2),
        RegClass::new("lane", LANES),
        RegClass::new("lane2", LANES).runs_of(2),
        RegClass::new("lane3", LANES).runs_of(3),
        RegClass::new("lane4", LANES.every(4)).runs_of(4),
        RegClass::new("lane8", LANES).runs_of(8),
        RegClass::new("double2", FLOATS.every(2)).wide(1).runs_of(2),
        RegClass::new("mask", RegSet::range(FIRST_MASK, FIRST_MASK + 7)),
    ],
    class_of: &{
        let mut classes = [ClassId(4); Ty::COUNT];
        classes[Ty::S32.index()] = ClassId(0);
        classes[Ty::S64.index()] = ClassId(0);
        classes[Ty::F32.index()] = ClassId(2);
        classes[Ty::F64.index()] = ClassId(3);
        classes[V16S32.index()] = EIGHT_LANES;
        classes[V4S1.index()] = MASK;
        classes[V64S1.index()] = MASK;
        classes
    },
    register_name: |register| match (register.unit(), register.width()) {
        (unit @ ..FIRST_FLOAT, _) => format!("r{unit}"),
        (unit @ FIRST_MASK.., _) => format!("k{}", unit - FIRST_MASK),
        (unit @ FIRST_LANE.., 1) => format!("v{}", unit - FIRST_LANE),
        (unit @ FIRST_LANE.., width) => format!("v{}x{width}", unit - FIRST_LANE),
        (unit, _) => {
            let width = register.log2_units();
            format!("{}{}", ["s", "d", "q"][usize::from(width)], (unit - FIRST_FLOAT) >> width)
        }
    },
    suffix: |_| String::new(),
};

/// The last `saved` of the `words` integer registers are callee-saved, like the last vector.
pub fn registers(words: u8, saved: u8, vectors: u8) -> Registers {
    let last_float = FIRST_FLOAT + vectors * 4 - 1;
    Registers {
        allocatable: RegSet::range(0, words - 1) | RegSet::range(FIRST_FLOAT, last_float),
        save_cost: Registers::USUAL_SAVE_COST,
        long: RegSet::EMPTY,
        goal: mir::Goal::Speed,
        callee_saved: RegSet::range(0, words - 1).without(RegSet::range(0, words - saved - 1))
            | RegSet::range(last_float - 3, last_float),
    }
}

/// Adds `lanes` lanes, of which the last five are callee-saved, and five masks, of which one is.
pub fn with_other_banks(registers: Registers, lanes: u8) -> Registers {
    let (last_lane, last_mask) = (FIRST_LANE + lanes - 1, FIRST_MASK + 4);
    let last = |lanes, masks| {
        RegSet::range(last_lane + 1 - lanes, last_lane)
            | RegSet::range(last_mask + 1 - masks, last_mask)
    };
    Registers {
        allocatable: registers.allocatable | last(lanes, 5),
        callee_saved: registers.callee_saved | last(5, 1),
        ..registers
    }
}
