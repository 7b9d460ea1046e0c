//! The instructions: one table of roles, encodings and spellings.
//!
//! Unless its row says otherwise, an instruction's operands are
//!
//! ```text
//! result, first, second, base, index, displacement
//! ```
//!
//! and those that it does not need are absent. `second` may be an immediate. With
//! [`Mode::MEMORY`], the address stands in for `second` if that is absent, and otherwise for the
//! destination, so one opcode covers the register, immediate, load and store forms. An instruction
//! without an address may keep an immediate byte in the place of the displacement, and one of
//! [`Form::Load`] with an address keeps it in `second`.
//!
//! A base is a register, a slot, a symbol, a constant (which means its copy in read-only data) or
//! nothing.

pub mod intrinsics;
mod mode;

use mir::{Descriptor, Opcode, Place, Role, Traits};
pub use mode::{Cc, Mode, Reach, Size, suffix};

use crate::regs::{BYTE, RAX, RBX, RCX, RDX, VOLATILE_32, VOLATILE_64};

/// Where an encoding puts its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// One of the eight arithmetic operations that share a block of opcodes.
    Arithmetic(u8),
    Move,
    Test,
    /// By an immediate or by `cl`.
    Shift(u8),
    /// ModRM's `reg` is the destination.
    Load,
    /// The same, from a general register of this size.
    LoadFrom(Size),
    /// ModRM's `reg` is the source.
    Store,
    /// ModRM's `reg` is this digit, and there is one operand.
    Digit(u8),
    /// The register is added to the opcode.
    InOpcode,
    /// The code is up to four bytes, first byte highest, and the spelling is the whole line.
    Bare,
    /// `result, first, vvvv, r/m` behind a three-byte VEX prefix.
    Vex,
    /// The same prefix on a `Store` of two registers, with an immediate byte.
    VexStore,
    /// Like `Load`, of `first` and `second`. The result is in a register that it does not name.
    Unnamed,
    /// The encoder writes it out itself.
    Pseudo,
}

/// How [`Size`] changes an encoding and its spelling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sizing {
    Fixed,
    /// Clears the opcode's low bit for `b`, adds the 0x66 prefix for `w` and REX.W for `q`.
    Integer,
    /// REX.W for a quad, and no suffix.
    Wide,
    /// The prefix and suffix of `ss`, `sd`, `ps` or `pd`.
    Float,
    /// Sets bit 2 of the opcode for a double in memory.
    X87,
}

#[derive(Clone, Copy, Debug)]
pub struct Encoding {
    pub spelling: &'static str,
    /// A mandatory prefix, the opcode map (0x0f, 0x38 or 0x3a) and the opcode, a byte each.
    pub code: u32,
    pub form: Form,
    pub sizing: Sizing,
}

const O: Role = Role::Other;
const U: Role = Role::USE;
const D: Role = Role::DEF;
const RAW: Role = Role::Raw;
const EARLY_RDX: Role = Role::EarlyDef(Place::Fixed(RDX));

/// The roles and traits that several instructions share.
#[derive(Clone, Copy)]
enum Operands {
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
    Own(&'static [Role], Traits),
}

impl Operands {
    const fn descriptor(self, name: &'static str, is_64_bit: bool) -> Descriptor {
        const fn with_address(name: &'static str, [a, b, c]: [Role; 3]) -> Descriptor {
            Descriptor::new(name, &[a, b, c, U, U])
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
                .clobbering(if is_64_bit { VOLATILE_64 } else { VOLATILE_32 }),
            Self::Own(roles, traits) => Descriptor::new(name, roles).with(traits),
        }
    }
}

const fn plain(roles: &'static [Role]) -> Operands {
    Operands::Own(roles, Traits::empty())
}

const NOTHING: Operands = plain(&[]);
const TO_RAX: Operands = plain(&[Role::def_in(RAX)]);
const FROM_RAX: Operands = plain(&[Role::use_in(RAX)]);
const BY_CL: Operands = plain(&[Role::Reuse(1), U, Role::use_in(RCX)]);
const MULTIPLY: Operands = plain(&[Role::def_in(RAX), Role::use_in(RAX), U, Role::def_in(RDX)]);
const DIVIDE: Operands = plain(&[Role::def_in(RAX), Role::use_in(RAX), U, EARLY_RDX]);
const FUSED: Operands = Operands::Own(&[Role::Reuse(1), U, U, U], Traits::COMMUTES);
const EXIT: Traits = Traits::LIST.union(Traits::TERMINATOR).union(Traits::EXIT);

macro_rules! instructions {
    ($($(#[$doc:meta])* $name:ident $spelling:literal $code:literal $sizing:ident $form:expr,
        $operands:expr;)*) => {
        #[expect(non_camel_case_types, clippy::upper_case_acronyms, reason = "numbers constants")]
        enum Number { $($name),* }
        $($(#[$doc])* pub const $name: Opcode = Opcode::target(Number::$name as u16);)*
        const COUNT: usize = [$(Number::$name),*].len();

        const fn descriptors(is_64_bit: bool) -> [Descriptor; COUNT] {
            use Operands::*;
            [$($operands.descriptor(stringify!($name), is_64_bit)),*]
        }

        static ENCODINGS: [Encoding; COUNT] = {
            use {Form::*, Size::*};
            [$(Encoding { spelling: $spelling, code: $code, form: $form, sizing: Sizing::$sizing }),*]
        };
    };
}

const WITH_INTRINSICS: usize = COUNT + intrinsics::ROWS.len();

const fn all_descriptors(is_64_bit: bool) -> [Descriptor; WITH_INTRINSICS] {
    let own = descriptors(is_64_bit);
    let (mut all, mut index) = ([own[0]; WITH_INTRINSICS], 0);
    while index < WITH_INTRINSICS {
        all[index] = match index.checked_sub(COUNT) {
            Some(row) => intrinsics::ROWS[row].descriptor(is_64_bit),
            None => own[index],
        };
        index += 1;
    }
    all
}

pub static DESCRIPTORS_64: &[Descriptor] = mir::descriptors!(&all_descriptors(true));
pub static DESCRIPTORS_32: &[Descriptor] = mir::descriptors!(&all_descriptors(false));

/// `opcode` is one of this module's.
#[inline]
pub fn encoding(opcode: Opcode) -> &'static Encoding {
    let index = opcode.index() - Opcode::FIRST_TARGET;
    ENCODINGS.get(index).unwrap_or_else(|| &intrinsics::ROWS[index - COUNT].encoding)
}

/// Whether the flags are live before an instruction.
#[inline]
pub fn reads_flags(opcode: Opcode) -> bool {
    matches!(opcode, ADC | SBB | JCC | SET | CMOV)
}

/// Whether an instruction surely leaves no flag as it was. It may say no of one that does.
#[inline]
pub fn overwrites_flags(opcode: Opcode) -> bool {
    matches!(opcode, ADD | SUB | AND | OR | XOR | CMP | TEST | NEG | ADJUST_SP)
}

instructions! {
    MOV         "mov"       0x89        Integer Move,           Unary;
    MOVB        "mov"       0x89        Integer Move,           FromByte;
    /// Zero becomes `xor` where the flags are dead.
    CONSTANT    ""          0           Fixed   Pseudo,         Cheap;
    LOAD_FIXED  "mov"       0x89        Integer Move,           Cheap;
    LEA         "lea"       0x8d        Integer Load,           Unary;
    ADDRESS     "lea"       0x8d        Integer Load,           Cheap;
    /// The address of a symbol as an immediate.
    ABSOLUTE    ""          0           Fixed   Pseudo,         Cheap;
    MOVZXB      "movzb"     0x0fb6      Integer LoadFrom(Byte), FromByte;
    MOVSXB      "movsb"     0x0fbe      Integer LoadFrom(Byte), FromByte;
    MOVZXW      "movzw"     0x0fb7      Integer LoadFrom(Word), Unary;
    MOVSXW      "movsw"     0x0fbf      Integer LoadFrom(Word), Unary;
    MOVSXL      "movsl"     0x63        Integer LoadFrom(Long), Unary;
    PUSH        "push"      0x50        Fixed   InOpcode,       Uses;
    POP         "pop"       0x58        Fixed   InOpcode,       Unary;

    /// `add` if the result shares a register with an operand, and otherwise `lea`.
    SUM         ""          0           Fixed   Pseudo,         plain(&[D, U, U]);
    ADD         "add"       0x01        Integer Arithmetic(0),  Commutative;
    OR          "or"        0x09        Integer Arithmetic(1),  Commutative;
    ADC         "adc"       0x11        Integer Arithmetic(2),  Commutative;
    SBB         "sbb"       0x19        Integer Arithmetic(3),  Binary;
    AND         "and"       0x21        Integer Arithmetic(4),  Commutative;
    SUB         "sub"       0x29        Integer Arithmetic(5),  Binary;
    XOR         "xor"       0x31        Integer Arithmetic(6),  Commutative;
    CMP         "cmp"       0x39        Integer Arithmetic(7),  Uses;
    TEST        "test"      0x85        Integer Test,           Uses;
    NOT         "not"       0xf7        Integer Digit(2),       Binary;
    NEG         "neg"       0xf7        Integer Digit(3),       Binary;
    IMUL        "imul"      0x0faf      Integer Load,           Commutative;
    /// `result = first * immediate`, where the address may stand in for `first`.
    IMUL_BY     "imul"      0x69        Integer Pseudo,         plain(&[D, U, O, U, U]);
    /// `low, first, second, high`.
    UMUL_WIDE   "mul"       0xf7        Integer Digit(4),       MULTIPLY;
    SMUL_WIDE   "imul"      0xf7        Integer Digit(5),       MULTIPLY;
    /// `quotient, dividend, divisor, remainder`. It extends the dividend first.
    DIV         "div"       0xf7        Integer Digit(6),       DIVIDE;
    IDIV        "idiv"      0xf7        Integer Digit(7),       DIVIDE;
    CLTD        "cltd"      0x99        Fixed   Bare,           NOTHING;
    CQTO        "cqto"      0x4899      Fixed   Bare,           NOTHING;
    ROR         "ror"       0xc1        Integer Shift(1),       Binary;
    SHL         "shl"       0xc1        Integer Shift(4),       Binary;
    SHR         "shr"       0xc1        Integer Shift(5),       Binary;
    SAR         "sar"       0xc1        Integer Shift(7),       Binary;
    ROR_CL      "ror"       0xd3        Integer Shift(1),       BY_CL;
    SHL_CL      "shl"       0xd3        Integer Shift(4),       BY_CL;
    SHR_CL      "shr"       0xd3        Integer Shift(5),       BY_CL;
    SAR_CL      "sar"       0xd3        Integer Shift(7),       BY_CL;
    SHLX        "shlx"      0x6638f7    Integer Vex,            Unary;
    SHRX        "shrx"      0xf238f7    Integer Vex,            Unary;
    SARX        "sarx"      0xf338f7    Integer Vex,            Unary;
    BSF         "bsf"       0x0fbc      Integer Load,           Unary;
    BSR         "bsr"       0x0fbd      Integer Load,           Unary;
    TZCNT       "tzcnt"     0xf30fbc    Integer Load,           Unary;
    LZCNT       "lzcnt"     0xf30fbd    Integer Load,           Unary;
    POPCNT      "popcnt"    0xf30fb8    Integer Load,           Unary;
    BSWAP       "bswap"     0x0fc8      Integer InOpcode,       Binary;
    /// `setcc`, extended to 32 bits.
    SET         "set"       0x0f90      Fixed   Pseudo,         ToByte;
    /// `result = cc ? second : first`, in any class. Without `cmovcc` it jumps over a copy.
    CMOV        "cmov"      0x0f40      Integer Pseudo,         Binary;

    /// `block`.
    JCC         ""          0           Fixed   Pseudo,         Own(&[O], Traits::BRANCH);
    /// `address, table`.
    JUMP_TO     "jmp"       0xff        Fixed   Pseudo,         Own(&[U, O], Traits::TERMINATOR);
    /// `index, table, GOT, scratch, scratch`.
    SWITCH      ""          0           Fixed   Pseudo,
        Own(&[U, O, U, Role::EARLY, Role::EARLY], Traits::TERMINATOR);
    /// `list, callee, popped bytes, st0, st1, slot`. It takes x87 results off the stack, through
    /// the slot if they go to SSE registers. The mode has the size of each.
    CALL        "call"      0xff        Fixed   Pseudo,
        Own(&[O, U, RAW, D, D, O], Traits::LIST.union(Traits::CALL));
    /// `list, callee`.
    TAIL_JUMP   ""          0           Fixed   Pseudo,         Own(&[O, O, Role::Raw], EXIT);
    /// `list, popped bytes`.
    RET         ""          0           Fixed   Pseudo,         Own(&[O, RAW], EXIT);
    TLS_CALL    ""          0           Fixed   Pseudo,         TlsCall;
    /// The address of the GOT, on i686.
    GOT         ""          0           Fixed   Pseudo,         plain(&[D]);
    /// `bytes`: adds them to the stack pointer.
    ADJUST_SP   ""          0           Fixed   Pseudo,         plain(&[RAW]);
    /// Lowers the stack pointer to `second`, and touches every page on the way.
    PROBE       ""          0           Fixed   Pseudo,         Uses;
    LEAVE       "leave"     0xc9        Fixed   Bare,           NOTHING;
    UD2         "ud2"       0x0f0b      Fixed   Bare,           NOTHING;
    /// `kind`: a trap whose address, which it never reads, is the kind past `eax`.
    UD1         "ud1l"      0x0fb9      Fixed   Pseudo,         plain(&[O]);
    INT3        "int3"      0xcc        Fixed   Bare,           NOTHING;
    ENDBR64     "endbr64"   0xf30f1efa  Fixed   Bare,           NOTHING;
    ENDBR32     "endbr32"   0xf30f1efb  Fixed   Bare,           NOTHING;

    /// Locks the next instruction, which the encoder writes with it.
    LOCK        "lock"      0xf0        Fixed   Bare,           NOTHING;
    XCHG        "xchg"      0x87        Integer Store,          Exchange;
    XADD        "xadd"      0x0fc1      Integer Store,          Exchange;
    CMPXCHG     "cmpxchg"   0x0fb1      Integer Store,          CompareExchange;
    /// `list`, with the address in `rdi`.
    CMPXCHG8B   "cmpxchg8b" 0x0fc7      Wide    Digit(1),       Own(&[O], Traits::LIST);
    CMPXCHG16B  "cmpxchg16b" 0x0fc7     Wide    Digit(1),       Own(&[O], Traits::LIST);
    /// A locked operation on the stack, for CPUs without `mfence`.
    LOCKED_NOP  ""          0           Fixed   Pseudo,         NOTHING;
    MFENCE      "mfence"    0x0faef0    Fixed   Bare,           NOTHING;
    PREFETCHNTA "prefetchnta" 0x0f18    Fixed   Digit(0),       Uses;
    PREFETCHT0  "prefetcht0" 0x0f18     Fixed   Digit(1),       Uses;
    PREFETCHT1  "prefetcht1" 0x0f18     Fixed   Digit(2),       Uses;
    PREFETCHT2  "prefetcht2" 0x0f18     Fixed   Digit(3),       Uses;

    MOVAPS      "movaps"    0x0f28      Fixed   Load,           Unary;
    /// `movss`, `movsd` or `movups`, by the size.
    FMOV        "mov"       0x0f10      Float   Load,           Unary;
    FMOV_FIXED  "mov"       0x0f10      Float   Load,           Cheap;
    FSTORE      "mov"       0x0f11      Float   Store,          Uses;
    /// Replaces the low lane.
    FMERGE      "mov"       0x0f10      Float   Load,           Binary;
    /// A vector whose every bit is that of the immediate.
    FILL        ""          0           Fixed   Pseudo,         Cheap;
    MOVD_IN     "movd"      0x660f6e    Fixed   Load,           Unary;
    MOVQ_IN     "movq"      0x660f6e    Wide    Load,           Unary;
    MOVD_OUT    "movd"      0x660f7e    Fixed   Store,          Unary;
    MOVQ_OUT    "movq"      0x660f7e    Wide    Store,          Unary;
    FADD        "add"       0x0f58      Float   Load,           Commutative;
    FMUL        "mul"       0x0f59      Float   Load,           Commutative;
    FSUB        "sub"       0x0f5c      Float   Load,           Binary;
    FDIV        "div"       0x0f5e      Float   Load,           Binary;
    FMIN        "min"       0x0f5d      Float   Load,           Binary;
    FMAX        "max"       0x0f5f      Float   Load,           Binary;
    FSQRT       "sqrt"      0x0f51      Float   Load,           Unary;
    FCMP        "cmp"       0x0fc2      Float   Load,           Binary;
    ANDPS       "andps"     0x0f54      Fixed   Load,           Commutative;
    ANDNPS      "andnps"    0x0f55      Fixed   Load,           Binary;
    ORPS        "orps"      0x0f56      Fixed   Load,           Commutative;
    XORPS       "xorps"     0x0f57      Fixed   Load,           Commutative;
    UCOMISS     "ucomiss"   0x0f2e      Fixed   Load,           Uses;
    UCOMISD     "ucomisd"   0x660f2e    Fixed   Load,           Uses;
    CVTSS2SD    "cvtss2sd"  0xf30f5a    Fixed   Load,           Unary;
    CVTSD2SS    "cvtsd2ss"  0xf20f5a    Fixed   Load,           Unary;
    CVTSI2SS    "cvtsi2ss"  0xf30f2a    Integer Load,           Unary;
    CVTSI2SD    "cvtsi2sd"  0xf20f2a    Integer Load,           Unary;
    CVTTSS2SI   "cvttss2si" 0xf30f2c    Wide    Load,           Unary;
    CVTTSD2SI   "cvttsd2si" 0xf20f2c    Wide    Load,           Unary;
    CVTDQ2PS    "cvtdq2ps"  0x0f5b      Fixed   Load,           Unary;
    CVTTPS2DQ   "cvttps2dq" 0xf30f5b    Fixed   Load,           Unary;
    CVTPS2PD    "cvtps2pd"  0x0f5a      Fixed   Load,           Unary;
    CVTPD2PS    "cvtpd2ps"  0x660f5a    Fixed   Load,           Unary;
    CVTDQ2PD    "cvtdq2pd"  0xf30fe6    Fixed   Load,           Unary;
    CVTTPD2DQ   "cvttpd2dq" 0x660fe6    Fixed   Load,           Unary;
    ROUNDPS     "roundps"   0x663a08    Fixed   Load,           Unary;
    ROUNDPD     "roundpd"   0x663a09    Fixed   Load,           Unary;
    ROUNDSS     "roundss"   0x663a0a    Fixed   Load,           Unary;
    ROUNDSD     "roundsd"   0x663a0b    Fixed   Load,           Unary;
    FMADDSS     "vfmadd213ss" 0x6638a9  Wide    Vex,            FUSED;
    FMADDSD     "vfmadd213sd" 0x6638a9  Wide    Vex,            FUSED;
    FMADDPS     "vfmadd213ps" 0x6638a8  Wide    Vex,            FUSED;
    FMADDPD     "vfmadd213pd" 0x6638a8  Wide    Vex,            FUSED;

    PADDB       "paddb"     0x660ffc    Fixed   Load,           Commutative;
    PADDW       "paddw"     0x660ffd    Fixed   Load,           Commutative;
    PADDD       "paddd"     0x660ffe    Fixed   Load,           Commutative;
    PADDQ       "paddq"     0x660fd4    Fixed   Load,           Commutative;
    PSUBB       "psubb"     0x660ff8    Fixed   Load,           Binary;
    PSUBW       "psubw"     0x660ff9    Fixed   Load,           Binary;
    PSUBD       "psubd"     0x660ffa    Fixed   Load,           Binary;
    PSUBQ       "psubq"     0x660ffb    Fixed   Load,           Binary;
    PADDSB      "paddsb"    0x660fec    Fixed   Load,           Commutative;
    PADDSW      "paddsw"    0x660fed    Fixed   Load,           Commutative;
    PADDUSB     "paddusb"   0x660fdc    Fixed   Load,           Commutative;
    PADDUSW     "paddusw"   0x660fdd    Fixed   Load,           Commutative;
    PSUBSB      "psubsb"    0x660fe8    Fixed   Load,           Binary;
    PSUBSW      "psubsw"    0x660fe9    Fixed   Load,           Binary;
    PSUBUSB     "psubusb"   0x660fd8    Fixed   Load,           Binary;
    PSUBUSW     "psubusw"   0x660fd9    Fixed   Load,           Binary;
    PABSB       "pabsb"     0x66381c    Fixed   Load,           Unary;
    PABSW       "pabsw"     0x66381d    Fixed   Load,           Unary;
    PABSD       "pabsd"     0x66381e    Fixed   Load,           Unary;
    PMULHUW     "pmulhuw"   0x660fe4    Fixed   Load,           Commutative;
    PMULLW      "pmullw"    0x660fd5    Fixed   Load,           Commutative;
    PMULLD      "pmulld"    0x663840    Fixed   Load,           Commutative;
    PMADDWD     "pmaddwd"   0x660ff5    Fixed   Load,           Commutative;
    PMULUDQ     "pmuludq"   0x660ff4    Fixed   Load,           Commutative;
    PSLLW       "psllw"     0x660f71    Fixed   Digit(6),       Binary;
    PSLLD       "pslld"     0x660f72    Fixed   Digit(6),       Binary;
    PSLLQ       "psllq"     0x660f73    Fixed   Digit(6),       Binary;
    PSRLW       "psrlw"     0x660f71    Fixed   Digit(2),       Binary;
    PSRLD       "psrld"     0x660f72    Fixed   Digit(2),       Binary;
    PSRLQ       "psrlq"     0x660f73    Fixed   Digit(2),       Binary;
    PSRAW       "psraw"     0x660f71    Fixed   Digit(4),       Binary;
    PSRAD       "psrad"     0x660f72    Fixed   Digit(4),       Binary;
    PSLLDQ      "pslldq"    0x660f73    Fixed   Digit(7),       Binary;
    PSRLDQ      "psrldq"    0x660f73    Fixed   Digit(3),       Binary;
    PSLLW_BY    "psllw"     0x660ff1    Fixed   Load,           Binary;
    PSLLD_BY    "pslld"     0x660ff2    Fixed   Load,           Binary;
    PSLLQ_BY    "psllq"     0x660ff3    Fixed   Load,           Binary;
    PSRLW_BY    "psrlw"     0x660fd1    Fixed   Load,           Binary;
    PSRLD_BY    "psrld"     0x660fd2    Fixed   Load,           Binary;
    PSRLQ_BY    "psrlq"     0x660fd3    Fixed   Load,           Binary;
    PSRAW_BY    "psraw"     0x660fe1    Fixed   Load,           Binary;
    PSRAD_BY    "psrad"     0x660fe2    Fixed   Load,           Binary;
    VPSLLVD     "vpsllvd"   0x663847    Fixed   Vex,            Unary;
    VPSLLVQ     "vpsllvq"   0x663847    Fixed   Vex,            Unary;
    VPSRLVD     "vpsrlvd"   0x663845    Fixed   Vex,            Unary;
    VPSRLVQ     "vpsrlvq"   0x663845    Fixed   Vex,            Unary;
    VPSRAVD     "vpsravd"   0x663846    Fixed   Vex,            Unary;
    PCMPEQB     "pcmpeqb"   0x660f74    Fixed   Load,           Commutative;
    PCMPEQW     "pcmpeqw"   0x660f75    Fixed   Load,           Commutative;
    PCMPEQD     "pcmpeqd"   0x660f76    Fixed   Load,           Commutative;
    PCMPEQQ     "pcmpeqq"   0x663829    Fixed   Load,           Commutative;
    PCMPGTB     "pcmpgtb"   0x660f64    Fixed   Load,           Binary;
    PCMPGTW     "pcmpgtw"   0x660f65    Fixed   Load,           Binary;
    PCMPGTD     "pcmpgtd"   0x660f66    Fixed   Load,           Binary;
    PCMPGTQ     "pcmpgtq"   0x663837    Fixed   Load,           Binary;
    PMINSB      "pminsb"    0x663838    Fixed   Load,           Commutative;
    PMINSW      "pminsw"    0x660fea    Fixed   Load,           Commutative;
    PMINSD      "pminsd"    0x663839    Fixed   Load,           Commutative;
    PMINUB      "pminub"    0x660fda    Fixed   Load,           Commutative;
    PMINUW      "pminuw"    0x66383a    Fixed   Load,           Commutative;
    PMINUD      "pminud"    0x66383b    Fixed   Load,           Commutative;
    PMAXSB      "pmaxsb"    0x66383c    Fixed   Load,           Commutative;
    PMAXSW      "pmaxsw"    0x660fee    Fixed   Load,           Commutative;
    PMAXSD      "pmaxsd"    0x66383d    Fixed   Load,           Commutative;
    PMAXUB      "pmaxub"    0x660fde    Fixed   Load,           Commutative;
    PMAXUW      "pmaxuw"    0x66383e    Fixed   Load,           Commutative;
    PMAXUD      "pmaxud"    0x66383f    Fixed   Load,           Commutative;
    PSHUFD      "pshufd"    0x660f70    Fixed   Load,           Unary;
    PSHUFLW     "pshuflw"   0xf20f70    Fixed   Load,           Unary;
    PSHUFHW     "pshufhw"   0xf30f70    Fixed   Load,           Unary;
    PSHUFB      "pshufb"    0x663800    Fixed   Load,           Binary;
    SHUFPS      "shufps"    0x0fc6      Fixed   Load,           Binary;
    PALIGNR     "palignr"   0x663a0f    Fixed   Load,           Binary;
    PBLENDW     "pblendw"   0x663a0e    Fixed   Load,           Binary;
    PMOVSXBW    "pmovsxbw"  0x663820    Fixed   Load,           Unary;
    PMOVSXWD    "pmovsxwd"  0x663823    Fixed   Load,           Unary;
    PMOVSXDQ    "pmovsxdq"  0x663825    Fixed   Load,           Unary;
    PMOVZXBW    "pmovzxbw"  0x663830    Fixed   Load,           Unary;
    PMOVZXWD    "pmovzxwd"  0x663833    Fixed   Load,           Unary;
    PMOVZXDQ    "pmovzxdq"  0x663835    Fixed   Load,           Unary;
    PUNPCKLBW   "punpcklbw" 0x660f60    Fixed   Load,           Binary;
    PUNPCKHBW   "punpckhbw" 0x660f68    Fixed   Load,           Binary;
    PUNPCKLWD   "punpcklwd" 0x660f61    Fixed   Load,           Binary;
    PUNPCKHWD   "punpckhwd" 0x660f69    Fixed   Load,           Binary;
    UNPCKLPS    "unpcklps"  0x0f14      Fixed   Load,           Binary;
    UNPCKHPS    "unpckhps"  0x0f15      Fixed   Load,           Binary;
    PUNPCKHQDQ  "punpckhqdq" 0x660f6d    Fixed   Load,           Binary;
    MOVLHPS     "movlhps"   0x0f16      Fixed   Load,           Binary;
    PACKSSWB    "packsswb"  0x660f63    Fixed   Load,           Binary;
    PACKSSDW    "packssdw"  0x660f6b    Fixed   Load,           Binary;
    PACKUSWB    "packuswb"  0x660f67    Fixed   Load,           Binary;
    PINSRB      "pinsrb"    0x663a20    Fixed   Load,           Binary;
    PINSRW      "pinsrw"    0x660fc4    Fixed   Load,           Binary;
    PINSRD      "pinsrd"    0x663a22    Fixed   Load,           Binary;
    INSERTPS    "insertps"  0x663a21    Fixed   Load,           Binary;
    PEXTRB      "pextrb"    0x663a14    Fixed   Store,          Unary;
    PEXTRW      "pextrw"    0x660fc5    Fixed   Load,           Unary;
    PMOVMSKB    "pmovmskb"  0x660fd7    Fixed   Load,           Unary;
    MOVMSKPS    "movmskps"  0x0f50      Fixed   Load,           Unary;
    MOVMSKPD    "movmskpd"  0x660f50    Fixed   Load,           Unary;
    /// `nothing, number, value`: fills the upper half of a `ymm` register.
    TO_UPPER    "vinsertf128" 0x663a18  Fixed   Pseudo,         plain(&[O, O, U]);
    /// `result, number`.
    FROM_UPPER  "vextractf128" 0x663a19 Fixed   Pseudo,         plain(&[D, O]);
    VZEROUPPER  "vzeroupper" 0xc5f877   Fixed   Bare,           NOTHING;

    // The operand of an x87 instruction is an address or a cell. The rest is on the x87 stack.
    FLD         "fld"       0xd9        X87     Digit(0),       Uses;
    FLDT        "fldt"      0xdb        Fixed   Digit(5),       Uses;
    FILDL       "fildl"     0xdb        Fixed   Digit(0),       Uses;
    FILDLL      "fildll"    0xdf        Fixed   Digit(5),       Uses;
    FSTP        "fstp"      0xd9        X87     Digit(3),       Unary;
    FSTPT       "fstpt"     0xdb        Fixed   Digit(7),       Unary;
    FISTPL      "fistpl"    0xdb        Fixed   Digit(3),       Unary;
    FISTPLL     "fistpll"   0xdf        Fixed   Digit(7),       Unary;
    FISTTPL     "fisttpl"   0xdb        Fixed   Digit(1),       Unary;
    FISTTPLL    "fisttpll"  0xdd        Fixed   Digit(1),       Unary;
    FLDCW       "fldcw"     0xd9        Fixed   Digit(5),       Uses;
    FNSTCW      "fnstcw"    0xd9        Fixed   Digit(7),       Uses;
    FADD_X87    "fadd"      0xd8        X87     Digit(0),       Uses;
    FMUL_X87    "fmul"      0xd8        X87     Digit(1),       Uses;
    FSUB_X87    "fsub"      0xd8        X87     Digit(4),       Uses;
    FDIV_X87    "fdiv"      0xd8        X87     Digit(6),       Uses;
    FADDP       "faddp %st, %st(1)"   0xdec1 Fixed Bare,        NOTHING;
    FMULP       "fmulp %st, %st(1)"   0xdec9 Fixed Bare,        NOTHING;
    /// `st1 - st0`. AT&T syntax has the names of this and the next one reversed.
    FSUBP       "fsubrp %st, %st(1)"  0xdee9 Fixed Bare,        NOTHING;
    FDIVP       "fdivrp %st, %st(1)"  0xdef9 Fixed Bare,        NOTHING;
    FUCOMIP     "fucomip %st(1), %st" 0xdfe9 Fixed Bare,        NOTHING;
    FDROP       "fstp %st(0)" 0xddd8    Fixed   Bare,           NOTHING;
    FUCOMPP     "fucompp"   0xdae9      Fixed   Bare,           NOTHING;
    FNSTSW      "fnstsw %ax" 0xdfe0     Fixed   Bare,           TO_RAX;
    SAHF        "sahf"      0x9e        Fixed   Bare,           FROM_RAX;
    FLDZ        "fldz"      0xd9ee      Fixed   Bare,           NOTHING;
    FLD1        "fld1"      0xd9e8      Fixed   Bare,           NOTHING;
    FCHS        "fchs"      0xd9e0      Fixed   Bare,           NOTHING;
    FABS        "fabs"      0xd9e1      Fixed   Bare,           NOTHING;
    FSQRT_X87   "fsqrt"     0xd9fa      Fixed   Bare,           NOTHING;
}
