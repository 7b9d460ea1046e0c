//! The instruction table: each opcode's operands, encoding and spelling.
//!
//! A machine instruction's MIR operands are its registers, in the order of its [`Form`], and then
//! its immediate or block. A pseudo-instruction is one that the encoder expands.

use mir::{Descriptor, Inst, Opcode, Role, Traits, UnitMask};

use crate::regs::{RA, T9, V1};

/// The lowest bit of each field of an instruction word.
const RS: u32 = 1 << 21;
const RT: u32 = 1 << 16;
const RD: u32 = 1 << 11;
const SA: u32 = 1 << 6;
const FT: u32 = RT;
const FS: u32 = RD;
const FD: u32 = SA;

/// Stand-ins for the floating-point condition and for HI and LO, when instructions are reordered.
/// They take the units of the kernel's registers, which no instruction here names.
pub const CONDITION: UnitMask = UnitMask(1 << 26);
pub const HI_LO: UnitMask = UnitMask(1 << 27);

/// Where an instruction keeps its operands.
#[derive(Clone, Copy, Debug)]
pub struct Form {
    roles: &'static [Role],
    /// `A`, `B` and `C` are general registers, and `a`, `b` and `c` floating-point ones. `I` is the
    /// immediate, `P` and `S` its position and size, and `F` the condition flag.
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
    const fn new(roles: &'static [Role], syntax: &'static str, fields: &[u32]) -> Self {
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

    const fn pseudo(roles: &'static [Role]) -> Self {
        Self::new(roles, "", &[])
    }

    const fn immediate(self, bits: u32, place: u32) -> Self {
        Self { immediate_mask: (1 << bits) - 1, immediate_place: place, ..self }
    }

    const fn reading(self, reads: UnitMask) -> Self {
        Self { reads, ..self }
    }

    const fn writing(self, writes: UnitMask) -> Self {
        Self { writes, ..self }
    }
}

const D: Role = Role::DEF;
const E: Role = Role::EARLY;
const U: Role = Role::USE;
const R: Role = Role::Raw;
const O: Role = Role::Other;
/// `result, if_moved, [tested,] otherwise`.
const MOVE_ON_REGISTER: &[Role] = &[Role::Reuse(3), U, U, U];
const MOVE_ON_FLAG: &[Role] = &[Role::Reuse(2), U, U];

const BARE: Form = Form::new(&[], "", &[]);
const THREE: Form = Form::new(&[D, U, U], "A, B, C", &[RD, RS, RT]);
const IMMEDIATE: Form = Form::new(&[D, U, R], "A, B, I", &[RT, RS]).immediate(16, 1);
const UPPER: Form = Form::new(&[D, R], "A, I", &[RT]).immediate(16, 1);
const SHIFT: Form = Form::new(&[D, U, R], "A, B, I", &[RD, RT]).immediate(5, SA);
const SHIFT_BY: Form = Form::new(&[D, U, U], "A, B, C", &[RD, RT, RS]);
const UNARY: Form = Form::new(&[D, U], "A, B", &[RD, RT]);
const COUNT: Form = Form::new(&[D, U], "A, B", &[RD | RT, RS]);
const EXTRACT: Form = Form::new(&[D, U, R], "A, B, P, S", &[RT, RS]).immediate(10, SA);
const MULTIPLY: Form = Form::new(&[U, U], "A, B", &[RS, RT]).writing(HI_LO);
const DIVIDE: Form = Form { syntax: "$0, A, B", ..MULTIPLY };
const FROM_HI_LO: Form = Form::new(&[D], "A", &[RD]).reading(HI_LO);
const TO_HI_LO: Form = Form::new(&[U], "A", &[RS]).writing(HI_LO);
const TRAP_IF: Form = Form::new(&[U, U, R], "A, B, I", &[RS, RT]).immediate(10, SA);
const THREAD_POINTER: Form = Form::new(&[Role::def_in(V1)], "A, $29", &[RT]);
const MOVE_IF: Form = Form { roles: MOVE_ON_REGISTER, ..THREE };
const MOVE_IF_FLAG: Form = Form::new(MOVE_ON_FLAG, "A, B, F", &[RD, RS]).reading(CONDITION);

/// The base of these may be a slot or a symbol, and the offset may have any size.
const LOAD: Form = Form { syntax: "A, I(B)", ..IMMEDIATE };
const STORE: Form = Form::new(&[U, U, R], "A, I(B)", &[RT, RS]).immediate(16, 1);
const LOAD_FLOAT: Form = Form { syntax: "a, I(B)", ..LOAD };
const STORE_FLOAT: Form = Form { syntax: "a, I(B)", ..STORE };
const PREFETCH: Form = Form::new(&[U, R], "I, 0(A)", &[RS]).immediate(5, RT);

const FLOAT_THREE: Form = Form::new(&[D, U, U], "a, b, c", &[FD, FS, FT]);
const FLOAT_UNARY: Form = Form::new(&[D, U], "a, b", &[FD, FS]);
const FLOAT_COMPARE: Form = Form::new(&[U, U], "a, b", &[FS, FT]).writing(CONDITION);
const FLOAT_MOVE_IF: Form = Form::new(MOVE_ON_REGISTER, "a, b, C", &[FD, FS, RT]);
const FLOAT_MOVE_IF_FLAG: Form = Form::new(MOVE_ON_FLAG, "a, b, F", &[FD, FS]).reading(CONDITION);
const FROM_FLOAT: Form = Form::new(&[D, U], "A, b", &[RT, FS]);
const FROM_CONTROL: Form = Form::new(&[D], "A, $31", &[RT]).reading(CONDITION);
const TO_FLOAT: Form = Form::new(&[D, U], "B, a", &[FS, RT]);

const BRANCH_TWO: Form = Form::new(&[U, U, O], "A, B, I", &[RS, RT]).immediate(16, 1);
const BRANCH_ONE: Form = Form::new(&[U, O], "A, I", &[RS]).immediate(16, 1);
const BRANCH_ALWAYS: Form = Form::new(&[O], "I", &[]).immediate(16, 1);
const BRANCH_FLAG: Form = BRANCH_ALWAYS.reading(CONDITION);
const JUMP: Form = Form::new(&[O], "I", &[]).immediate(26, 1);
const JUMP_REGISTER: Form = Form::new(&[U], "A", &[RS]);

/// The major opcodes that have minor ones (MIPS32 volume II, appendix A).
const fn major(opcode: u32) -> u32 {
    opcode << 26
}

const fn special(function: u32) -> u32 {
    major(0x00) | function
}

const fn regimm(rt: u32) -> u32 {
    major(0x01) | (rt * RT)
}

const fn cop1(rs: u32) -> u32 {
    major(0x11) | (rs * RS)
}

const fn single(function: u32) -> u32 {
    cop1(0x10) | function
}

const fn double(function: u32) -> u32 {
    cop1(0x11) | function
}

const fn fixed_point(function: u32) -> u32 {
    cop1(0x14) | function
}

const fn special2(function: u32) -> u32 {
    major(0x1c) | function
}

const fn special3(function: u32) -> u32 {
    major(0x1f) | function
}

/// The bit that makes `bc1f` and `movf` test for true.
const ON_TRUE: u32 = RT;

#[derive(Clone, Copy, Debug)]
pub struct Row {
    pub mnemonic: &'static str,
    pub form: Form,
    pub bits: u32,
}

macro_rules! instructions {
    ($($(#[$doc:meta])* $name:ident $mnemonic:literal $form:expr, $bits:expr $(, $traits:ident)*;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Op { $($(#[$doc])* $name),* }

        pub static OPS: &[Op] = &[$(Op::$name),*];
        static ROWS: &[Row] = &[$(Row { mnemonic: $mnemonic, form: $form, bits: $bits }),*];
        pub static DESCRIPTORS: &[Descriptor] = mir::descriptors!(&[$(
            Descriptor::new($mnemonic, $form.roles)$(.with(Traits::$traits))*
        ),*]);
    };
}

instructions! {
    Addu "addu" THREE, special(0x21);
    Subu "subu" THREE, special(0x23);
    And "and" THREE, special(0x24);
    Or "or" THREE, special(0x25);
    Xor "xor" THREE, special(0x26);
    Nor "nor" THREE, special(0x27);
    Slt "slt" THREE, special(0x2a);
    Sltu "sltu" THREE, special(0x2b);
    Mul "mul" THREE.writing(HI_LO), special2(0x02);
    Addiu "addiu" IMMEDIATE, major(0x09);
    Slti "slti" IMMEDIATE, major(0x0a);
    Sltiu "sltiu" IMMEDIATE, major(0x0b);
    Andi "andi" IMMEDIATE, major(0x0c);
    Ori "ori" IMMEDIATE, major(0x0d);
    Xori "xori" IMMEDIATE, major(0x0e);
    Lui "lui" UPPER, major(0x0f);
    Sll "sll" SHIFT, special(0x00);
    Srl "srl" SHIFT, special(0x02);
    Sra "sra" SHIFT, special(0x03);
    Rotr "rotr" SHIFT, special(0x02) | RS;
    Sllv "sllv" SHIFT_BY, special(0x04);
    Srlv "srlv" SHIFT_BY, special(0x06);
    Srav "srav" SHIFT_BY, special(0x07);
    Rotrv "rotrv" SHIFT_BY, special(0x06) | SA;
    Wsbh "wsbh" UNARY, special3(0x20) | (0x02 * SA);
    Seb "seb" UNARY, special3(0x20) | (0x10 * SA);
    Seh "seh" UNARY, special3(0x20) | (0x18 * SA);
    Clz "clz" COUNT, special2(0x20);
    /// The immediate is `position | (size - 1) << 5`.
    Ext "ext" EXTRACT, special3(0x00);
    Mult "mult" MULTIPLY, special(0x18);
    Multu "multu" MULTIPLY, special(0x19);
    Div "div" DIVIDE, special(0x1a);
    Divu "divu" DIVIDE, special(0x1b);
    Mfhi "mfhi" FROM_HI_LO, special(0x10);
    Mflo "mflo" FROM_HI_LO, special(0x12);
    Mtlo "mtlo" TO_HI_LO, special(0x13);
    Movz "movz" MOVE_IF, special(0x0a);
    Movn "movn" MOVE_IF, special(0x0b);
    Movf "movf" MOVE_IF_FLAG, special(0x01);
    Movt "movt" MOVE_IF_FLAG, special(0x01) | ON_TRUE;

    Nop "nop" BARE, special(0x00);
    Break "break" BARE, special(0x0d);
    Sync "sync" BARE, special(0x0f);
    Teq "teq" TRAP_IF, special(0x34);
    /// Linux emulates this where the CPU lacks it, and is quickest at that with `$v1`.
    Rdhwr "rdhwr" THREAD_POINTER, special3(0x3b) | (29 * RD);
    Pref "pref" PREFETCH, major(0x33);

    Lb "lb" LOAD, major(0x20);
    Lh "lh" LOAD, major(0x21);
    Lwl "lwl" LOAD, major(0x22);
    Lw "lw" LOAD, major(0x23);
    Lbu "lbu" LOAD, major(0x24);
    Lhu "lhu" LOAD, major(0x25);
    Lwr "lwr" LOAD, major(0x26);
    Sb "sb" STORE, major(0x28);
    Sh "sh" STORE, major(0x29);
    Swl "swl" STORE, major(0x2a);
    Sw "sw" STORE, major(0x2b);
    Swr "swr" STORE, major(0x2e);
    Ll "ll" LOAD, major(0x30);
    Sc "sc" LOAD, major(0x38);
    Lwc1 "lwc1" LOAD_FLOAT, major(0x31);
    Ldc1 "ldc1" LOAD_FLOAT, major(0x35);
    Swc1 "swc1" STORE_FLOAT, major(0x39);
    Sdc1 "sdc1" STORE_FLOAT, major(0x3d);

    Mfc1 "mfc1" FROM_FLOAT, cop1(0x00);
    Cfc1 "cfc1" FROM_CONTROL, cop1(0x02) | (31 * FS);
    Mfhc1 "mfhc1" FROM_FLOAT, cop1(0x03);
    Mtc1 "mtc1" TO_FLOAT, cop1(0x04);
    Mthc1 "mthc1" TO_FLOAT, cop1(0x07);
    AddS "add.s" FLOAT_THREE, single(0x00);
    AddD "add.d" FLOAT_THREE, double(0x00);
    SubS "sub.s" FLOAT_THREE, single(0x01);
    SubD "sub.d" FLOAT_THREE, double(0x01);
    MulS "mul.s" FLOAT_THREE, single(0x02);
    MulD "mul.d" FLOAT_THREE, double(0x02);
    DivS "div.s" FLOAT_THREE, single(0x03);
    DivD "div.d" FLOAT_THREE, double(0x03);
    SqrtS "sqrt.s" FLOAT_UNARY, single(0x04);
    SqrtD "sqrt.d" FLOAT_UNARY, double(0x04);
    AbsS "abs.s" FLOAT_UNARY, single(0x05);
    AbsD "abs.d" FLOAT_UNARY, double(0x05);
    MovS "mov.s" FLOAT_UNARY, single(0x06);
    MovD "mov.d" FLOAT_UNARY, double(0x06);
    NegS "neg.s" FLOAT_UNARY, single(0x07);
    NegD "neg.d" FLOAT_UNARY, double(0x07);
    TruncS "trunc.w.s" FLOAT_UNARY, single(0x0d);
    TruncD "trunc.w.d" FLOAT_UNARY, double(0x0d);
    CvtSW "cvt.s.w" FLOAT_UNARY, fixed_point(0x20);
    CvtDW "cvt.d.w" FLOAT_UNARY, fixed_point(0x21);
    CvtSD "cvt.s.d" FLOAT_UNARY, double(0x20);
    CvtDS "cvt.d.s" FLOAT_UNARY, single(0x21);
    MovfS "movf.s" FLOAT_MOVE_IF_FLAG, single(0x11);
    MovfD "movf.d" FLOAT_MOVE_IF_FLAG, double(0x11);
    MovtS "movt.s" FLOAT_MOVE_IF_FLAG, single(0x11) | ON_TRUE;
    MovtD "movt.d" FLOAT_MOVE_IF_FLAG, double(0x11) | ON_TRUE;
    MovzS "movz.s" FLOAT_MOVE_IF, single(0x12);
    MovzD "movz.d" FLOAT_MOVE_IF, double(0x12);
    MovnS "movn.s" FLOAT_MOVE_IF, single(0x13);
    MovnD "movn.d" FLOAT_MOVE_IF, double(0x13);
    CUnS "c.un.s" FLOAT_COMPARE, single(0x31);
    CUnD "c.un.d" FLOAT_COMPARE, double(0x31);
    CEqS "c.eq.s" FLOAT_COMPARE, single(0x32);
    CEqD "c.eq.d" FLOAT_COMPARE, double(0x32);
    CUeqS "c.ueq.s" FLOAT_COMPARE, single(0x33);
    CUeqD "c.ueq.d" FLOAT_COMPARE, double(0x33);
    COltS "c.olt.s" FLOAT_COMPARE, single(0x34);
    COltD "c.olt.d" FLOAT_COMPARE, double(0x34);
    CUltS "c.ult.s" FLOAT_COMPARE, single(0x35);
    CUltD "c.ult.d" FLOAT_COMPARE, double(0x35);
    COleS "c.ole.s" FLOAT_COMPARE, single(0x36);
    COleD "c.ole.d" FLOAT_COMPARE, double(0x36);
    CUleS "c.ule.s" FLOAT_COMPARE, single(0x37);
    CUleD "c.ule.d" FLOAT_COMPARE, double(0x37);

    Beq "beq" BRANCH_TWO, major(0x04), BRANCH;
    Bne "bne" BRANCH_TWO, major(0x05), BRANCH;
    Blez "blez" BRANCH_ONE, major(0x06), BRANCH;
    Bgtz "bgtz" BRANCH_ONE, major(0x07), BRANCH;
    Bltz "bltz" BRANCH_ONE, regimm(0x00), BRANCH;
    Bgez "bgez" BRANCH_ONE, regimm(0x01), BRANCH;
    Bc1f "bc1f" BRANCH_FLAG, cop1(0x08), BRANCH;
    Bc1t "bc1t" BRANCH_FLAG, cop1(0x08) | ON_TRUE, BRANCH;
    B "b" BRANCH_ALWAYS, major(0x04);
    Bal "bal" BRANCH_ALWAYS.writing(RA.mask()), regimm(0x11);
    J "j" JUMP, major(0x02);
    Jal "jal" JUMP.writing(RA.mask()), major(0x03);
    Jr "jr" JUMP_REGISTER, special(0x08);
    Jalr "jalr" JUMP_REGISTER.writing(RA.mask()), special(0x09) | (RA.unit() as u32 * RD);

    /// `result, value`: any 32 bits.
    Constant "li" Form::pseudo(&[D, R]), 0, CHEAP;
    /// `result, bits`.
    SingleConstant "li.s" Form::pseudo(&[D, R]), 0, CHEAP;
    /// `result, low, high`.
    DoubleConstant "li.d" Form::pseudo(&[D, R, R]), 0, CHEAP;
    /// `result, slot or symbol, offset`.
    Address "la" Form::pseudo(&[D, O, R]), 0, CHEAP;
    /// `result, symbol`: for the dynamic TLS models, the argument of `__tls_get_addr`. For the
    /// others, the variable's offset from the thread pointer.
    TlsEntry "tls_entry" Form::pseudo(&[D, O]), 0;
    /// `result, symbol`: a local-dynamic variable's offset in its module's block.
    TlsOffset "tls_offset" Form::pseudo(&[D, O]), 0;
    /// `result, base, offset`, at any alignment.
    LoadUnaligned "ulw" Form::pseudo(&[E, U, R]), 0;
    StoreUnaligned "usw" Form::pseudo(&[U, U, R]), 0;
    /// `result, low, high`.
    BuildDouble "build.d" Form::pseudo(&[D, U, U]), 0;
    /// `result, double`.
    UpperHalf "upper.d" Form::pseudo(&[D, U]), 0;
    /// `old, address, value`: an `ll`/`sc` loop. Its `aux` is the operation.
    Atomic "atomic" Form::pseudo(&[E, U, U]), 0;
    AtomicSwap "atomic_swap" Form::pseudo(&[E, U, U]), 0;
    /// `old, address, expected, new`.
    CompareExchange "compare_exchange" Form::pseudo(&[E, U, U, U]), 0;
    /// `result`: the return address that the prologue saved.
    ReturnAddress "return_address" Form::pseudo(&[D]), 0;
    /// Points `$gp` at the GOT. It comes first in its function, while `$t9` holds that address.
    SetGp "set_gp" Form::pseudo(&[]), 0;
    /// `symbol`: puts a callee's address in `$t9`, before a tail call takes the frame down.
    LoadCallee "load_callee" Form::pseudo(&[O]), 0;
    /// `offset, table`. The offset is in bytes.
    JumpTable "jump_table" Form::pseudo(&[U, O]), 0, TERMINATOR;
    /// `address, table`.
    JumpIndirect "jump_indirect" Form::pseudo(&[U, O]), 0, TERMINATOR;
    /// `list, callee`, which is a symbol or is in `$t9`.
    Call "call" Form::pseudo(&[O, Role::use_in(T9)]), 0, LIST, CALL;
    TailCall "tail_call" Form::pseudo(&[O, Role::use_in(T9)]), 0, LIST, TERMINATOR, EXIT;
    Return "return" Form::pseudo(&[O]), 0, LIST, TERMINATOR, EXIT;
}

impl Op {
    #[inline]
    pub const fn opcode(self) -> Opcode {
        Opcode::target(self as u16)
    }

    #[inline]
    pub fn of(inst: &Inst) -> Option<Self> {
        inst.opcode.target_index().map(|index| OPS[index])
    }

    #[inline]
    pub fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }

    /// Pseudo-instructions come last in the table.
    #[inline]
    pub fn is_pseudo(self) -> bool {
        self as u8 >= Self::Constant as u8
    }

    /// The conditional branch that goes exactly when this one does not.
    pub fn inverse(self) -> Option<Self> {
        use Op::*;
        Some(match self {
            Beq => Bne,
            Bne => Beq,
            Blez => Bgtz,
            Bgtz => Blez,
            Bltz => Bgez,
            Bgez => Bltz,
            Bc1f => Bc1t,
            Bc1t => Bc1f,
            _ => return None,
        })
    }
}

/// What follows an instruction's name in printed MIR.
pub fn suffix(inst: &Inst) -> String {
    match Op::of(inst) {
        Some(Op::Atomic) => format!(".{}", OPS[usize::from(inst.aux)].row().mnemonic),
        _ => String::new(),
    }
}

/// Whether a value fits a sign-extended immediate.
#[inline]
pub fn fits_signed(value: i32) -> bool {
    i16::try_from(value).is_ok()
}

/// Whether a value fits a zero-extended immediate.
#[inline]
pub fn fits_unsigned(value: i32) -> bool {
    u16::try_from(value).is_ok()
}

/// Whether one instruction can make a constant.
#[inline]
pub fn is_short_constant(value: i32) -> bool {
    fits_signed(value) || fits_unsigned(value) || value & 0xffff == 0
}
