//! Where each kind of instruction keeps its operands, in MIR, in its word and in its text.

use mir::{Role, UnitMask};

use crate::regs::V1;

/// The lowest bit of each field of an instruction word.
pub(super) const RS: u32 = 1 << 21;
pub(super) const RT: u32 = 1 << 16;
pub(super) const RD: u32 = 1 << 11;
pub(super) const SA: u32 = 1 << 6;
pub(super) const FT: u32 = RT;
pub(super) const FS: u32 = RD;
pub(super) const FD: u32 = SA;

/// Stand-ins for the floating-point condition and for HI and LO, when instructions are reordered.
/// They take the units of the kernel's registers, which no instruction here names.
pub const CONDITION: UnitMask = UnitMask(1 << 26);
pub const HI_LO: UnitMask = UnitMask(1 << 27);

/// Where an instruction keeps its operands.
#[derive(Clone, Copy, Debug)]
pub struct Form {
    pub(super) roles: &'static [Role],
    /// `A`, `B` and `C` are general registers, and `a`, `b` and `c` floating-point ones. `I` is the
    /// immediate, `P` and `S` its position and size, `Q` and `T` those plus 32, and `F` the
    /// condition flag.
    pub syntax: &'static str,
    /// What to multiply each register's number by.
    pub places: [u32; 3],
    pub registers: u8,
    /// Both are zero if there is no immediate.
    pub immediate_mask: u32,
    pub immediate_place: u32,
    pub writes_first: bool,
    /// What it reads or writes without naming it.
    pub reads: UnitMask,
    pub writes: UnitMask,
}

impl Form {
    pub(super) const fn new(roles: &'static [Role], syntax: &'static str, fields: &[u32]) -> Self {
        let mut places = [0; 3];
        places.split_at_mut(fields.len()).0.copy_from_slice(fields);
        Self {
            roles,
            syntax,
            places,
            registers: fields.len() as u8,
            immediate_mask: 0,
            immediate_place: 0,
            writes_first: !roles.is_empty() && roles[0].is_def(),
            reads: UnitMask::EMPTY,
            writes: UnitMask::EMPTY,
        }
    }

    const fn immediate(self, bits: u32, place: u32) -> Self {
        Self { immediate_mask: (1 << bits) - 1, immediate_place: place, ..self }
    }

    const fn reading(self, reads: UnitMask) -> Self {
        Self { reads, ..self }
    }

    pub(super) const fn writing(self, writes: UnitMask) -> Self {
        Self { writes, ..self }
    }
}

pub(super) const D: Role = Role::DEF;
pub(super) const E: Role = Role::EARLY;
pub(super) const U: Role = Role::USE;
pub(super) const R: Role = Role::Raw;
pub(super) const O: Role = Role::Other;
/// `result, if_moved, [tested,] otherwise`.
const MOVE_ON_REGISTER: &[Role] = &[Role::Reuse(3), U, U, U];
const MOVE_ON_FLAG: &[Role] = &[Role::Reuse(2), U, U];

pub(super) const BARE: Form = Form::new(&[], "", &[]);
pub(super) const THREE: Form = Form::new(&[D, U, U], "A, B, C", &[RD, RS, RT]);
pub(super) const IMMEDIATE: Form = Form::new(&[D, U, R], "A, B, I", &[RT, RS]).immediate(16, 1);
pub(super) const UPPER: Form = Form::new(&[D, R], "A, I", &[RT]).immediate(16, 1);
pub(super) const SHIFT: Form = Form::new(&[D, U, R], "A, B, I", &[RD, RT]).immediate(5, SA);
pub(super) const SHIFT_BY: Form = Form::new(&[D, U, U], "A, B, C", &[RD, RT, RS]);
pub(super) const UNARY: Form = Form::new(&[D, U], "A, B", &[RD, RT]);
pub(super) const COUNT: Form = Form::new(&[D, U], "A, B", &[RD | RT, RS]);
pub(super) const EXTRACT: Form = Form::new(&[D, U, R], "A, B, P, S", &[RT, RS]).immediate(10, SA);
pub(super) const EXTRACT_LONG: Form = Form { syntax: "A, B, P, T", ..EXTRACT };
pub(super) const EXTRACT_UPPER: Form = Form { syntax: "A, B, Q, S", ..EXTRACT };
pub(super) const MULTIPLY: Form = Form::new(&[U, U], "A, B", &[RS, RT]).writing(HI_LO);
pub(super) const DIVIDE: Form = Form { syntax: "$0, A, B", ..MULTIPLY };
pub(super) const FROM_HI_LO: Form = Form::new(&[D], "A", &[RD]).reading(HI_LO);
pub(super) const TO_HI_LO: Form = Form::new(&[U], "A", &[RS]).writing(HI_LO);
pub(super) const TRAP_IF: Form = Form::new(&[U, U, R], "A, B, I", &[RS, RT]).immediate(10, SA);
pub(super) const THREAD_POINTER: Form = Form::new(&[Role::def_in(V1)], "A, $29", &[RT]);
pub(super) const MOVE_IF: Form = Form { roles: MOVE_ON_REGISTER, ..THREE };
pub(super) const MOVE_IF_FLAG: Form =
    Form::new(MOVE_ON_FLAG, "A, B, F", &[RD, RS]).reading(CONDITION);

/// The base of these may be a slot or a symbol, and the offset may have any size.
pub(super) const LOAD: Form = Form { syntax: "A, I(B)", ..IMMEDIATE };
pub(super) const STORE: Form = Form::new(&[U, U, R], "A, I(B)", &[RT, RS]).immediate(16, 1);
pub(super) const LOAD_FLOAT: Form = Form { syntax: "a, I(B)", ..LOAD };
pub(super) const STORE_FLOAT: Form = Form { syntax: "a, I(B)", ..STORE };
pub(super) const PREFETCH: Form = Form::new(&[U, R], "I, 0(A)", &[RS]).immediate(5, RT);

pub(super) const FLOAT_THREE: Form = Form::new(&[D, U, U], "a, b, c", &[FD, FS, FT]);
pub(super) const FLOAT_UNARY: Form = Form::new(&[D, U], "a, b", &[FD, FS]);
pub(super) const FLOAT_COMPARE: Form = Form::new(&[U, U], "a, b", &[FS, FT]).writing(CONDITION);
pub(super) const FLOAT_MOVE_IF: Form = Form::new(MOVE_ON_REGISTER, "a, b, C", &[FD, FS, RT]);
pub(super) const FLOAT_MOVE_IF_FLAG: Form =
    Form::new(MOVE_ON_FLAG, "a, b, F", &[FD, FS]).reading(CONDITION);
pub(super) const FROM_FLOAT: Form = Form::new(&[D, U], "A, b", &[RT, FS]);
pub(super) const FROM_CONTROL: Form = Form::new(&[D], "A, $31", &[RT]).reading(CONDITION);
pub(super) const TO_FLOAT: Form = Form::new(&[D, U], "B, a", &[FS, RT]);

pub(super) const BRANCH_TWO: Form = Form::new(&[U, U, O], "A, B, I", &[RS, RT]).immediate(16, 1);
pub(super) const BRANCH_ONE: Form = Form::new(&[U, O], "A, I", &[RS]).immediate(16, 1);
pub(super) const BRANCH_ALWAYS: Form = Form::new(&[O], "I", &[]).immediate(16, 1);
pub(super) const BRANCH_FLAG: Form = BRANCH_ALWAYS.reading(CONDITION);
pub(super) const JUMP: Form = Form::new(&[O], "I", &[]).immediate(26, 1);
pub(super) const JUMP_REGISTER: Form = Form::new(&[U], "A", &[RS]);
