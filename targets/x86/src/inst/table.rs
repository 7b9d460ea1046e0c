//! Every instruction but the intrinsics and those on vectors: its spelling, its [code](Encoding::code), how its size
//! changes that, its form and its operands.
//!
//! One whose operands have room for an address counts as reading and writing memory, until
//! [`effects`](super::effects) looks at those. Whatever works on the x87 stack is an effect.

use mir::{Descriptor, Place, Role, Traits};

use super::Encoding;
use super::Form::{self, *};
use super::Sizing::{self, *};
use crate::regs::{AVX512_REGISTERS, BYTE, RAX, RBX, RCX, RDX, VOLATILE_32, VOLATILE_64};
use crate::size::Size::{Byte, Long, Word};
use Operands::*;

pub(super) const O: Role = Role::Other;
pub(super) const U: Role = Role::USE;
pub(super) const D: Role = Role::DEF;
const RAW: Role = Role::Raw;
const EARLY_RDX: Role = Role::EarlyDef(Place::Fixed(RDX));

/// The roles and traits that several instructions share.
#[derive(Clone, Copy)]
pub(super) enum Operands {
    /// `result = op second`.
    Unary,
    /// `result = first op second`, in the register of `first`.
    Binary,
    Commutative,
    /// It has no result.
    Uses,
    /// An allocator may repeat it, so its address has no register.
    Cheap,
    /// `Unary`, where `second` or the result is a byte register.
    FromByte,
    ToByte,
    /// `second` and the result share a register, which may be named as a byte.
    Exchange,
    CompareExchange,
    /// It calls `__tls_get_addr`: `result, GOT, symbol`.
    TlsCall,
    Own(&'static [Role]),
}

impl Operands {
    pub(super) const fn descriptor(self, name: &'static str, is_64_bit: bool) -> Descriptor {
        const fn with_address(name: &'static str, [a, b, c]: [Role; 3]) -> Descriptor {
            Descriptor::new(name, &[a, b, c, U, U]).with(Traits::MEMORY)
        }
        let byte = if is_64_bit { Place::Any } else { Place::Within(BYTE) };
        match self {
            Self::Unary => with_address(name, [D, O, U]),
            Self::Binary => with_address(name, [Role::Reuse(1), U, U]),
            Self::Commutative => Self::Binary.descriptor(name, is_64_bit).with(Traits::COMMUTES),
            Self::Uses => with_address(name, [O, U, U]),
            Self::Cheap => Descriptor::new(name, &[D]).with(Traits::CHEAP),
            Self::FromByte => with_address(name, [D, O, Role::Use(byte)]),
            Self::ToByte => Descriptor::new(name, &[Role::Def(byte)]),
            Self::Exchange => with_address(name, [Role::Reuse(2), O, Role::Use(byte)]),
            Self::CompareExchange => {
                with_address(name, [Role::def_in(RAX), Role::use_in(RAX), Role::Use(byte)])
            }
            Self::TlsCall => Descriptor::new(name, &[Role::def_in(RAX), Role::use_in(RBX)])
                .with(Traits::CALL)
                .clobbering(
                    if is_64_bit { VOLATILE_64 } else { VOLATILE_32 }.union(AVX512_REGISTERS),
                ),
            Self::Own(roles) => Descriptor::new(name, roles),
        }
    }
}

const fn plain(roles: &'static [Role]) -> Operands {
    Operands::Own(roles)
}

const NOTHING: Operands = plain(&[]);
const TO_RAX: Operands = plain(&[Role::def_in(RAX)]);
const FROM_RAX: Operands = plain(&[Role::use_in(RAX)]);
const BY_CL: Operands = plain(&[Role::Reuse(1), U, Role::use_in(RCX)]);
const MULTIPLY: Operands = plain(&[Role::def_in(RAX), Role::use_in(RAX), U, Role::def_in(RDX)]);
const DIVIDE: Operands = plain(&[Role::def_in(RAX), Role::use_in(RAX), U, EARLY_RDX]);

pub struct Row {
    pub encoding: Encoding,
    operands: Operands,
}

impl Row {
    const fn descriptor(&self, name: &'static str, is_64_bit: bool) -> Descriptor {
        self.operands.descriptor(name, is_64_bit)
    }
}

const fn row(
    spelling: &'static str,
    code: u32,
    sizing: Sizing,
    form: Form,
    operands: Operands,
) -> Row {
    Row { encoding: Encoding { spelling, code, form, sizing }, operands }
}

mir::instructions! {
    Row(is_64_bit: bool);

    MOV         row("mov", 0x89, Integer, Move, Unary);
    MOVB        row("mov", 0x89, Integer, Move, FromByte);
    /// Zero becomes `xor` where the flags are dead.
    CONSTANT    row("", 0, Fixed, Pseudo, Cheap);
    LOAD_FIXED  row("mov", 0x89, Integer, Move, Cheap);
    LEA         row("lea", 0x8d, Integer, Load, Unary);
    ADDRESS     row("lea", 0x8d, Integer, Load, Cheap);
    /// The address of a symbol as an immediate.
    ABSOLUTE    row("", 0, Fixed, Pseudo, Cheap);
    MOVZXB      row("movzb", 0x0fb6, Integer, LoadFrom(Byte), FromByte);
    MOVSXB      row("movsb", 0x0fbe, Integer, LoadFrom(Byte), FromByte);
    MOVZXW      row("movzw", 0x0fb7, Integer, LoadFrom(Word), Unary);
    MOVSXW      row("movsw", 0x0fbf, Integer, LoadFrom(Word), Unary);
    MOVSXL      row("movsl", 0x63, Integer, LoadFrom(Long), Unary);
    PUSH        row("push", 0x50, Fixed, InOpcode, Uses), EFFECT;
    POP         row("pop", 0x58, Fixed, InOpcode, Unary), EFFECT;

    /// `add` if the result shares a register with an operand, and otherwise `lea`.
    SUM         row("", 0, Fixed, Pseudo, plain(&[D, U, U])), CLOBBERS_FLAGS;
    ADD         row("add", 0x01, Integer, Arithmetic(0), Commutative), SETS_FLAGS;
    OR          row("or", 0x09, Integer, Arithmetic(1), Commutative), SETS_FLAGS;
    ADC         row("adc", 0x11, Integer, Arithmetic(2), Commutative), READS_FLAGS, SETS_FLAGS;
    SBB         row("sbb", 0x19, Integer, Arithmetic(3), Binary), READS_FLAGS, SETS_FLAGS;
    AND         row("and", 0x21, Integer, Arithmetic(4), Commutative), SETS_FLAGS;
    SUB         row("sub", 0x29, Integer, Arithmetic(5), Binary), SETS_FLAGS;
    XOR         row("xor", 0x31, Integer, Arithmetic(6), Commutative), SETS_FLAGS;
    CMP         row("cmp", 0x39, Integer, Arithmetic(7), Uses), SETS_FLAGS;
    TEST        row("test", 0x85, Integer, Test, Uses), SETS_FLAGS;
    NOT         row("not", 0xf7, Integer, Digit(2), Binary);
    NEG         row("neg", 0xf7, Integer, Digit(3), Binary), SETS_FLAGS;
    IMUL        row("imul", 0x0faf, Integer, Load, Commutative), CLOBBERS_FLAGS;
    /// `result = first * immediate`, where the address may stand in for `first`.
    IMUL_BY     row("imul", 0x69, Integer, Pseudo, plain(&[D, U, O, U, U])),
        CLOBBERS_FLAGS, READS_MEMORY;
    /// `low, first, second, high`.
    UMUL_WIDE   row("mul", 0xf7, Integer, Digit(4), MULTIPLY), CLOBBERS_FLAGS;
    SMUL_WIDE   row("imul", 0xf7, Integer, Digit(5), MULTIPLY), CLOBBERS_FLAGS;
    /// `quotient, dividend, divisor, remainder`. It extends the dividend first.
    DIV         row("div", 0xf7, Integer, Digit(6), DIVIDE), CLOBBERS_FLAGS, TRAPS;
    IDIV        row("idiv", 0xf7, Integer, Digit(7), DIVIDE), CLOBBERS_FLAGS, TRAPS;
    CLTD        row("cltd", 0x99, Fixed, Bare, NOTHING), EFFECT;
    CQTO        row("cqto", 0x4899, Fixed, Bare, NOTHING), EFFECT;
    ROR         row("ror", 0xc1, Integer, Shift(1), Binary), CLOBBERS_FLAGS;
    SHL         row("shl", 0xc1, Integer, Shift(4), Binary), CLOBBERS_FLAGS;
    SHR         row("shr", 0xc1, Integer, Shift(5), Binary), CLOBBERS_FLAGS;
    SAR         row("sar", 0xc1, Integer, Shift(7), Binary), CLOBBERS_FLAGS;
    ROR_CL      row("ror", 0xd3, Integer, Shift(1), BY_CL), CLOBBERS_FLAGS;
    SHL_CL      row("shl", 0xd3, Integer, Shift(4), BY_CL), CLOBBERS_FLAGS;
    SHR_CL      row("shr", 0xd3, Integer, Shift(5), BY_CL), CLOBBERS_FLAGS;
    SAR_CL      row("sar", 0xd3, Integer, Shift(7), BY_CL), CLOBBERS_FLAGS;
    SHLX        row("shlx", 0x6638f7, Integer, Vex, Unary);
    SHRX        row("shrx", 0xf238f7, Integer, Vex, Unary);
    SARX        row("sarx", 0xf338f7, Integer, Vex, Unary);
    BSF         row("bsf", 0x0fbc, Integer, Load, Unary), SETS_FLAGS;
    BSR         row("bsr", 0x0fbd, Integer, Load, Unary), SETS_FLAGS;
    TZCNT       row("tzcnt", 0xf30fbc, Integer, Load, Unary), CLOBBERS_FLAGS;
    LZCNT       row("lzcnt", 0xf30fbd, Integer, Load, Unary), CLOBBERS_FLAGS;
    POPCNT      row("popcnt", 0xf30fb8, Integer, Load, Unary), CLOBBERS_FLAGS;
    BSWAP       row("bswap", 0x0fc8, Integer, InOpcode, Binary);
    /// `setcc`, extended to 32 bits.
    SET         row("set", 0x0f90, Fixed, Pseudo, ToByte), READS_FLAGS;
    /// `result = cc ? second : first`, in any class. Without `cmovcc` it jumps over a copy, whose
    /// length is in the place of a scale.
    CMOV        row("cmov", 0x0f40, Integer, Pseudo, Binary), READS_FLAGS;

    /// `block`.
    JCC         row("", 0, Fixed, Pseudo, plain(&[O])), BRANCH, READS_FLAGS;
    /// `address, table`.
    JUMP_TO     row("jmp", 0xff, Fixed, Pseudo, plain(&[U, O])), TERMINATOR;
    /// `index, table, GOT, scratch, scratch`.
    SWITCH      row("", 0, Fixed, Pseudo, plain(&[U, O, U, Role::EARLY, Role::EARLY])),
        TERMINATOR, CLOBBERS_FLAGS;
    /// `list, callee, popped bytes, st0, st1, slot`. It takes x87 results off the stack, through
    /// the slot if they go to SSE registers. The mode has the size of each.
    CALL        row("call", 0xff, Fixed, Pseudo, plain(&[O, U, RAW, D, D, O])), LIST, CALL;
    /// `list, callee`.
    TAIL_JUMP   row("", 0, Fixed, Pseudo, plain(&[O, O, Role::Raw])), LIST, TERMINATOR, EXIT;
    /// `list, popped bytes`.
    RET         row("", 0, Fixed, Pseudo, plain(&[O, RAW])), LIST, TERMINATOR, EXIT;
    TLS_CALL    row("", 0, Fixed, Pseudo, TlsCall);
    /// The address of the GOT, on i686.
    GOT         row("", 0, Fixed, Pseudo, plain(&[D])), CLOBBERS_FLAGS, EFFECT;
    /// `bytes`: adds them to the stack pointer.
    ADJUST_SP   row("", 0, Fixed, Pseudo, plain(&[RAW])), CLOBBERS_FLAGS, EFFECT;
    /// Lowers the stack pointer to `second`, and touches every page on the way.
    PROBE       row("", 0, Fixed, Pseudo, Uses), CLOBBERS_FLAGS, EFFECT;
    /// `bytes`: has Windows commit so much more of the stack. It changes `rax`.
    CHECK_STACK row("", 0, Fixed, Pseudo, plain(&[RAW])), CLOBBERS_FLAGS, EFFECT;
    NOP         row("nop", 0x90, Fixed, Bare, NOTHING), EFFECT;
    LEAVE       row("leave", 0xc9, Fixed, Bare, NOTHING), READS_MEMORY, EFFECT;
    UD2         row("ud2", 0x0f0b, Fixed, Bare, NOTHING), EFFECT;
    /// `kind`: a trap whose address, which it never reads, is the kind past `eax`.
    UD1         row("ud1l", 0x0fb9, Fixed, Pseudo, plain(&[O])), EFFECT;
    INT3        row("int3", 0xcc, Fixed, Bare, NOTHING), EFFECT;
    ENDBR64     row("endbr64", 0xf30f1efa, Fixed, Bare, NOTHING), EFFECT;
    ENDBR32     row("endbr32", 0xf30f1efb, Fixed, Bare, NOTHING), EFFECT;

    /// Locks the next instruction, which the encoder writes with it.
    LOCK        row("lock", 0xf0, Fixed, Bare, NOTHING), EFFECT;
    XCHG        row("xchg", 0x87, Integer, Store, Exchange), EFFECT;
    XADD        row("xadd", 0x0fc1, Integer, Store, Exchange), CLOBBERS_FLAGS, EFFECT;
    CMPXCHG     row("cmpxchg", 0x0fb1, Integer, Store, CompareExchange), CLOBBERS_FLAGS, EFFECT;
    /// `list`, with the address in `rdi`.
    CMPXCHG8B   row("cmpxchg8b", 0x0fc7, Wide, Digit(1), plain(&[O])),
        LIST, CLOBBERS_FLAGS, MEMORY, EFFECT;
    CMPXCHG16B  row("cmpxchg16b", 0x0fc7, Wide, Digit(1), plain(&[O])),
        LIST, CLOBBERS_FLAGS, MEMORY, EFFECT;
    /// A locked operation on the stack, for CPUs without `mfence`.
    LOCKED_NOP  row("", 0, Fixed, Pseudo, NOTHING), CLOBBERS_FLAGS, MEMORY, EFFECT;
    MFENCE      row("mfence", 0x0faef0, Fixed, Bare, NOTHING), MEMORY, EFFECT;
    PREFETCHNTA row("prefetchnta", 0x0f18, Fixed, Digit(0), Uses), EFFECT;
    PREFETCHT0  row("prefetcht0", 0x0f18, Fixed, Digit(1), Uses), EFFECT;
    PREFETCHT1  row("prefetcht1", 0x0f18, Fixed, Digit(2), Uses), EFFECT;
    PREFETCHT2  row("prefetcht2", 0x0f18, Fixed, Digit(3), Uses), EFFECT;

    VZEROUPPER  row("vzeroupper", 0xc5f877, Fixed, Bare, NOTHING), EFFECT;
    /// Where a `vzeroupper` goes, if the next exit needs one.
    CLEAN_UPPERS row("", 0, Fixed, Pseudo, NOTHING), EFFECT;

    // The operand of an x87 instruction is an address or a cell. The rest is on the x87 stack.
    FLD         row("fld", 0xd9, X87, Digit(0), Uses), EFFECT;
    FLDT        row("fldt", 0xdb, Fixed, Digit(5), Uses), EFFECT;
    FILDL       row("fildl", 0xdb, Fixed, Digit(0), Uses), EFFECT;
    FILDLL      row("fildll", 0xdf, Fixed, Digit(5), Uses), EFFECT;
    FSTP        row("fstp", 0xd9, X87, Digit(3), Unary), EFFECT;
    FSTPT       row("fstpt", 0xdb, Fixed, Digit(7), Unary), EFFECT;
    FISTPL      row("fistpl", 0xdb, Fixed, Digit(3), Unary), EFFECT;
    FISTPLL     row("fistpll", 0xdf, Fixed, Digit(7), Unary), EFFECT;
    FISTTPL     row("fisttpl", 0xdb, Fixed, Digit(1), Unary), EFFECT;
    FISTTPLL    row("fisttpll", 0xdd, Fixed, Digit(1), Unary), EFFECT;
    FLDCW       row("fldcw", 0xd9, Fixed, Digit(5), Uses), EFFECT;
    FNSTCW      row("fnstcw", 0xd9, Fixed, Digit(7), Uses), EFFECT;
    FADD_X87    row("fadd", 0xd8, X87, Digit(0), Uses), EFFECT;
    FMUL_X87    row("fmul", 0xd8, X87, Digit(1), Uses), EFFECT;
    FSUB_X87    row("fsub", 0xd8, X87, Digit(4), Uses), EFFECT;
    FDIV_X87    row("fdiv", 0xd8, X87, Digit(6), Uses), EFFECT;
    FADDP       row("faddp %st, %st(1)", 0xdec1, Fixed, Bare, NOTHING), EFFECT;
    FMULP       row("fmulp %st, %st(1)", 0xdec9, Fixed, Bare, NOTHING), EFFECT;
    /// `st1 - st0`. AT&T syntax has the names of this and the next one reversed.
    FSUBP       row("fsubrp %st, %st(1)", 0xdee9, Fixed, Bare, NOTHING), EFFECT;
    FDIVP       row("fdivrp %st, %st(1)", 0xdef9, Fixed, Bare, NOTHING), EFFECT;
    FUCOMIP     row("fucomip %st(1), %st", 0xdfe9, Fixed, Bare, NOTHING), SETS_FLAGS, EFFECT;
    FDROP       row("fstp %st(0)", 0xddd8, Fixed, Bare, NOTHING), EFFECT;
    FUCOMPP     row("fucompp", 0xdae9, Fixed, Bare, NOTHING), EFFECT;
    FNSTSW      row("fnstsw %ax", 0xdfe0, Fixed, Bare, TO_RAX), EFFECT;
    SAHF        row("sahf", 0x9e, Fixed, Bare, FROM_RAX), SETS_FLAGS;
    FLDZ        row("fldz", 0xd9ee, Fixed, Bare, NOTHING), EFFECT;
    FLD1        row("fld1", 0xd9e8, Fixed, Bare, NOTHING), EFFECT;
    FCHS        row("fchs", 0xd9e0, Fixed, Bare, NOTHING), EFFECT;
    FABS        row("fabs", 0xd9e1, Fixed, Bare, NOTHING), EFFECT;
    FSQRT_X87   row("fsqrt", 0xd9fa, Fixed, Bare, NOTHING), EFFECT;
}
