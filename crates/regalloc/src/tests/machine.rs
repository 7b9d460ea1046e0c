//! A machine with every awkward feature: few registers, some with byte forms, one that only
//! certain instructions use, and floats, doubles and vectors that overlap.

use mir::{ClassId, Descriptor, Isa, Opcode, PReg, Place, RegClass, RegSet, Role, Traits, Ty};

use crate::Registers;

/// Never allocatable.
pub const SPECIAL: PReg = PReg::new(15);
pub const FIRST_FLOAT: u8 = 16;
pub const BYTE: ClassId = ClassId(1);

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
    CALL [Role::Other].with(Traits::LIST.union(Traits::CALL));
    BRANCH [U, Role::Other].with(Traits::BRANCH);
    SWITCH [Role::EARLY, U, Role::Other].with(Traits::TERMINATOR);
    RETURN [Role::Other].with(Traits::LIST.union(Traits::TERMINATOR).union(Traits::EXIT));
}

const fn class(name: &'static str, members: u64, log2_units: u8) -> RegClass {
    RegClass { name, members: RegSet(members), log2_units }
}

pub const ISA: Isa = Isa {
    descriptors: DESCRIPTORS,
    classes: &[
        class("word", 0xffff, 0),
        class("byte", 0b111, 0),
        class("single", 0xffff << FIRST_FLOAT, 0),
        class("double", 0x5555_5555 << FIRST_FLOAT, 1),
        class("vector", 0x1111_1111 << FIRST_FLOAT, 2),
    ],
    class_of: &{
        let mut classes = [ClassId(4); Ty::COUNT];
        classes[Ty::S32.index()] = ClassId(0);
        classes[Ty::S64.index()] = ClassId(0);
        classes[Ty::F32.index()] = ClassId(2);
        classes[Ty::F64.index()] = ClassId(3);
        classes
    },
    register_name: |register| match register.unit().checked_sub(FIRST_FLOAT) {
        None => format!("r{}", register.unit()),
        Some(unit) => {
            let width = register.log2_units();
            format!("{}{}", ["s", "d", "q"][usize::from(width)], unit >> width)
        }
    },
    suffix: |_| String::new(),
};

/// The last `saved` of the `words` integer registers are callee-saved, like the last vector.
pub fn registers(words: u8, saved: u8, vectors: u8) -> Registers {
    let last_float = FIRST_FLOAT + vectors * 4 - 1;
    Registers {
        allocatable: RegSet::range(0, words - 1) | RegSet::range(FIRST_FLOAT, last_float),
        callee_saved: RegSet::range(0, words - 1).without(RegSet::range(0, words - saved - 1))
            | RegSet::range(last_float - 3, last_float),
    }
}
