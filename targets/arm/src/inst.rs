//! The instructions: each one's operands, spelling and encodings.
//!
//! An encoding has zeros where its operands go, and for ARM where its condition goes. A 32-bit
//! Thumb encoding has its first halfword on top. A zero stands for a form that does not exist.

use std::fmt;

use mir::{Cond, Descriptor, Inst, Isa, Opcode, Operand, Role, Traits};

use crate::regs;

/// Where an instruction's operands go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// `rd, rn, operand`, whose last is a constant or a register with the [`Shift`] in `aux`.
    Data,
    /// `rd, operand`.
    Move,
    /// `rn, operand`. Only expansions use these.
    Compare,
    /// `rd, rn, amount`, whose last is a constant or a register.
    Shift(ShiftKind),
    /// `rd, rn, rm`, and perhaps `ra`.
    Multiply,
    /// `low, high, rn, rm`.
    MultiplyLong,
    /// `rd, rm`.
    Unary,
    /// `rd, rn, lowest bit, width`.
    Bitfield,
    /// `rt, base, index, number`. With an index the number shifts it, and otherwise it is an
    /// offset, from a register or a slot. The field is the 16-bit encoding with an offset.
    Memory(u16),
    /// `vd, base, none, offset`.
    FloatMemory,
    /// `vd, vm` or `vd, vn, vm`.
    Float,
    /// `vd, vm`, with the types of the sides that are not floats.
    Convert(Option<&'static str>, Option<&'static str>),
    /// The encoder knows it by its opcode.
    Special,
}

pub struct Encoding {
    pub name: &'static str,
    pub format: Format,
    pub arm: u32,
    pub thumb: u32,
    /// The 16-bit Thumb encoding with registers alone.
    pub narrow: u16,
}

const D: Role = Role::DEF;
const E: Role = Role::EARLY;
const U: Role = Role::USE;
const R: Role = Role::Raw;
const O: Role = Role::Other;
/// In the register of the first use.
const T: Role = Role::Reuse(1);
const D0: Role = Role::def_in(regs::core(0));
const D1: Role = Role::def_in(regs::core(1));
const U2: Role = Role::use_in(regs::core(2));
const U3: Role = Role::use_in(regs::core(3));

macro_rules! instructions {
    (
        machine {$(
            $(#[$doc:meta])*
            $name:ident $spelling:literal $arm:literal $thumb:literal $narrow:literal
            [$($role:ident)*] $format:expr;
        )*}
        pseudo {$(
            $(#[$pseudo_doc:meta])* $pseudo:ident [$($pseudo_role:ident)*] $($traits:ident)*;
        )*}
    ) => {
        #[expect(non_camel_case_types, clippy::upper_case_acronyms, reason = "numbers constants")]
        enum Number { $($name,)* $($pseudo),* }

        $($(#[$doc])* pub const $name: Opcode = Opcode::target(Number::$name as u16);)*
        $($(#[$pseudo_doc])* pub const $pseudo: Opcode = Opcode::target(Number::$pseudo as u16);)*

        static DESCRIPTORS: &[Descriptor] = mir::descriptors!(&[
            $(Descriptor::new(stringify!($name), &[$($role),*]),)*
            $(
                Descriptor::new(stringify!($pseudo), &[$($pseudo_role),*])
                    $(.with(Traits::$traits))*
            ),*
        ]);
        static ENCODINGS: &[Encoding] = {
            use Format::*;
            &[$(Encoding {
                name: $spelling, format: $format, arm: $arm, thumb: $thumb, narrow: $narrow,
            }),*]
        };
    };
}

instructions! {
    machine {
        AND     "and"    0x0000_0000 0xe000_0000 0x4000 [D U U] Data;
        EOR     "eor"    0x0020_0000 0xe080_0000 0x4040 [D U U] Data;
        SUB     "sub"    0x0040_0000 0xe1a0_0000 0x1a00 [D U U] Data;
        RSB     "rsb"    0x0060_0000 0xe1c0_0000 0      [D U U] Data;
        ADD     "add"    0x0080_0000 0xe100_0000 0x1800 [D U U] Data;
        ADC     "adc"    0x00a0_0000 0xe140_0000 0x4140 [D U U] Data;
        SBC     "sbc"    0x00c0_0000 0xe160_0000 0x4180 [D U U] Data;
        ORR     "orr"    0x0180_0000 0xe040_0000 0x4300 [D U U] Data;
        BIC     "bic"    0x01c0_0000 0xe020_0000 0x4380 [D U U] Data;
        MOV     "mov"    0x01a0_0000 0xe04f_0000 0x4600 [D U] Move;
        MVN     "mvn"    0x01e0_0000 0xe06f_0000 0x43c0 [D U] Move;
        TST     "tst"    0x0110_0000 0xe010_0f00 0x4200 [U U] Compare;
        CMP     "cmp"    0x0150_0000 0xe1b0_0f00 0x4280 [U U] Compare;
        CMN     "cmn"    0x0170_0000 0xe110_0f00 0x42c0 [U U] Compare;
        MOVW    "movw"   0x0300_0000 0xf240_0000 0      [] Special;
        MOVT    "movt"   0x0340_0000 0xf2c0_0000 0      [] Special;
        ADDW    "addw"   0           0xf200_0000 0      [] Special;
        SUBW    "subw"   0           0xf2a0_0000 0      [] Special;

        LSL     "lsl"    0x01a0_0000 0xfa00_f000 0x4080 [D U U] Shift(ShiftKind::Left);
        LSR     "lsr"    0x01a0_0020 0xfa20_f000 0x40c0 [D U U] Shift(ShiftKind::Right);
        ASR     "asr"    0x01a0_0040 0xfa40_f000 0x4100 [D U U] Shift(ShiftKind::Arithmetic);
        ROR     "ror"    0x01a0_0060 0xfa60_f000 0x41c0 [D U U] Shift(ShiftKind::Rotate);

        MUL     "mul"    0x0000_0090 0xfb00_f000 0x4340 [D U U] Multiply;
        MLA     "mla"    0x0020_0090 0xfb00_0000 0      [D U U U] Multiply;
        MLS     "mls"    0x0060_0090 0xfb00_0010 0      [D U U U] Multiply;
        SDIV    "sdiv"   0x0710_f010 0xfb90_f0f0 0      [D U U] Multiply;
        UDIV    "udiv"   0x0730_f010 0xfbb0_f0f0 0      [D U U] Multiply;
        UMULL   "umull"  0x0080_0090 0xfba0_0000 0      [D D U U] MultiplyLong;
        SMULL   "smull"  0x00c0_0090 0xfb80_0000 0      [D D U U] MultiplyLong;

        CLZ     "clz"    0x016f_0f10 0xfab0_f080 0      [D U] Unary;
        RBIT    "rbit"   0x06ff_0f30 0xfa90_f0a0 0      [D U] Unary;
        REV     "rev"    0x06bf_0f30 0xfa90_f080 0xba00 [D U] Unary;
        SXTB    "sxtb"   0x06af_0070 0xfa4f_f080 0xb240 [D U] Unary;
        SXTH    "sxth"   0x06bf_0070 0xfa0f_f080 0xb200 [D U] Unary;
        UXTB    "uxtb"   0x06ef_0070 0xfa5f_f080 0xb2c0 [D U] Unary;
        UXTH    "uxth"   0x06ff_0070 0xfa1f_f080 0xb280 [D U] Unary;
        UBFX    "ubfx"   0x07e0_0050 0xf3c0_0000 0      [D U R R] Bitfield;
        SBFX    "sbfx"   0x07a0_0050 0xf340_0000 0      [D U R R] Bitfield;

        LDR     "ldr"    0x0510_0000 0xf850_0000 0x5800 [D U U R] Memory(0x6800);
        LDRB    "ldrb"   0x0550_0000 0xf810_0000 0x5c00 [D U U R] Memory(0x7800);
        LDRH    "ldrh"   0x0110_00b0 0xf830_0000 0x5a00 [D U U R] Memory(0x8800);
        LDRSB   "ldrsb"  0x0110_00d0 0xf910_0000 0x5600 [D U U R] Memory(0);
        LDRSH   "ldrsh"  0x0110_00f0 0xf930_0000 0x5e00 [D U U R] Memory(0);
        STR     "str"    0x0500_0000 0xf840_0000 0x5000 [U U U R] Memory(0x6000);
        STRB    "strb"   0x0540_0000 0xf800_0000 0x5400 [U U U R] Memory(0x7000);
        STRH    "strh"   0x0100_00b0 0xf820_0000 0x5200 [U U U R] Memory(0x8000);
        /// `first, second, address`, in the order of memory. ARM needs an even register and the next.
        LDRD    "ldrd"   0x01c0_00d0 0xe9d0_0000 0      [D0 D1 U] Special;
        STRD    "strd"   0x01c0_00f0 0xe9c0_0000 0      [U2 U3 U] Special;
        /// `registers`: a mask.
        PUSH    "push"   0x092d_0000 0xe92d_0000 0xb400 [R] Special;
        POP     "pop"    0x08bd_0000 0xe8bd_0000 0xbc00 [R] Special;
        PUSH1   "str"    0x052d_0004 0xf84d_0d04 0      [] Special;
        POP1    "ldr"    0x049d_0004 0xf85d_0b04 0      [] Special;
        PLD     "pld"    0xf5d0_f000 0xf890_f000 0      [U] Special;

        LDREXB  "ldrexb" 0x01d0_0f9f 0xe8d0_0f4f 0      [] Special;
        LDREXH  "ldrexh" 0x01f0_0f9f 0xe8d0_0f5f 0      [] Special;
        LDREX   "ldrex"  0x0190_0f9f 0xe850_0f00 0      [] Special;
        LDREXD  "ldrexd" 0x01b0_0f9f 0xe8d0_007f 0      [D0 D1 U] Special;
        STREXB  "strexb" 0x01c0_0f90 0xe8c0_0f40 0      [] Special;
        STREXH  "strexh" 0x01e0_0f90 0xe8c0_0f50 0      [] Special;
        STREX   "strex"  0x0180_0f90 0xe840_0000 0      [] Special;
        STREXD  "strexd" 0x01a0_0f90 0xe8c0_0070 0      [] Special;
        CLREX   "clrex"  0xf57f_f01f 0xf3bf_8f2f 0      [] Special;
        /// `option`: which accesses it orders.
        DMB     "dmb"    0xf57f_f050 0xf3bf_8f50 0      [R] Special;
        DSB     "dsb"    0xf57f_f040 0xf3bf_8f40 0      [R] Special;
        ISB     "isb"    0xf57f_f060 0xf3bf_8f60 0      [R] Special;
        /// `number`: an index into [`HINTS`].
        HINT    "hint"   0x0320_f000 0           0xbf00 [R] Special;
        /// The barrier of ARMv6, which wants a zero in `ip`.
        DMB_V6  "mcr p15, #0, r12, c7, c10, #5" 0x0e07_cfba 0 0 [] Special;
        /// `rd, number`: reads one of the thread registers.
        MRC     "mrc"    0x0e1d_0f10 0xee1d_0f10 0      [D R] Special;

        B       "b"      0x0a00_0000 0xf000_9000 0xe000 [] Special;
        BCC     "b"      0           0xf000_8000 0xd000 [] Special;
        CBZ     "cbz"    0           0           0xb100 [] Special;
        CBNZ    "cbnz"   0           0           0xb900 [] Special;
        BL      "bl"     0x0b00_0000 0xf000_d000 0      [] Special;
        BX      "bx"     0x012f_ff10 0           0x4700 [] Special;
        BLX     "blx"    0x012f_ff30 0           0x4780 [] Special;
        IT      "it"     0           0           0xbf00 [] Special;
        NOP     "nop"    0x01a0_0000 0           0xbf00 [] Special;
        BKPT    "bkpt #0" 0x0120_0070 0          0xbe00 [] Special;
        /// Linux's breakpoint for CPUs without `bkpt`.
        BKPT_V4 "udf #16" 0x07f0_01f0 0          0      [] Special;
        UDF     "udf #254" 0x07f0_0ffe 0         0xdefe [] Special;

        // Thumb has these as ARM has them, with the condition "always".
        VLDR    "vldr"   0x0d10_0a00 0 0 [D U U R] FloatMemory;
        VSTR    "vstr"   0x0d00_0a00 0 0 [U U U R] FloatMemory;
        /// `first, count`: a run of doubles.
        VPUSH   "vpush"  0x0d2d_0b00 0 0 [R R] Special;
        VPOP    "vpop"   0x0cbd_0b00 0 0 [R R] Special;
        VADD    "vadd"   0x0e30_0a00 0 0 [D U U] Float;
        VSUB    "vsub"   0x0e30_0a40 0 0 [D U U] Float;
        VMUL    "vmul"   0x0e20_0a00 0 0 [D U U] Float;
        VDIV    "vdiv"   0x0e80_0a00 0 0 [D U U] Float;
        /// `vd, addend, vn, vm`.
        VFMA    "vfma"   0x0ea0_0a00 0 0 [T U U U] Special;
        VMOV    "vmov"   0x0eb0_0a40 0 0 [D U] Float;
        VABS    "vabs"   0x0eb0_0ac0 0 0 [D U] Float;
        VNEG    "vneg"   0x0eb1_0a40 0 0 [D U] Float;
        VSQRT   "vsqrt"  0x0eb1_0ac0 0 0 [D U] Float;
        VCMP    "vcmp"   0x0eb4_0a40 0 0 [U U] Float;
        VCMPZ   "vcmp"   0x0eb5_0a40 0 0 [] Special;
        VMOVI   "vmov"   0x0eb0_0a00 0 0 [] Special;
        VMRS    "vmrs APSR_nzcv, fpscr" 0x0ef1_fa10 0xeef1_fa10 0 [] Special;
        FPSCR   "vmrs"   0x0ef1_0a10 0xeef1_0a10 0 [D] Special;
        VCVT    "vcvt"   0x0eb7_0ac0 0 0 [D U] Convert(None, None);
        VTOS    "vcvt"   0x0ebd_0ac0 0 0 [D U] Convert(Some("s32"), None);
        VTOU    "vcvt"   0x0ebc_0ac0 0 0 [D U] Convert(Some("u32"), None);
        VFROMS  "vcvt"   0x0eb8_0ac0 0 0 [D U] Convert(None, Some("s32"));
        VFROMU  "vcvt"   0x0eb8_0a40 0 0 [D U] Convert(None, Some("u32"));
        /// From a core register to a single, and back.
        VMOVSR  "vmov"   0x0e00_0a10 0 0 [D U] Special;
        VMOVRS  "vmov"   0x0e10_0a10 0 0 [D U] Special;
        /// From a pair of core registers to a double, and back.
        VMOVDRR "vmov"   0x0c40_0b10 0 0 [D U U] Special;
        VMOVRRD "vmov"   0x0c50_0b10 0 0 [D D U] Special;
    }
    pseudo {
        /// `rd, constant`, of the type in `aux`.
        CONSTANT [D O] CHEAP;
        /// `rd, slot, offset`.
        SLOT_ADDRESS [D O R] CHEAP;
        /// `rd, symbol, offset`. A symbol that is reached through the GOT has no offset.
        SYMBOL_ADDRESS [D O R];
        /// `rd, symbol`: the argument of `__tls_get_addr`, or the offset from the thread pointer.
        TLS_OPERAND [D O];
        /// `rd, rn, constant`, of any size.
        ADD_CONSTANT [D U R];
        /// `rd, rn, count`: clears that many low bits.
        ALIGN_DOWN [D U R];
        /// `low, high, pair, pair`.
        ADD_PAIR [E D U U U U];
        SUB_PAIR [E D U U U U];

        /// `a, b, block`. These five have a [`Test`] in `aux`.
        BRANCH [U U O] BRANCH;
        BRANCH_PAIR [U U U U O] BRANCH;
        /// `rd, a, b`.
        SET [D U U];
        SET_PAIR [D U U U U];
        /// `rd, a, b, if_true, if_false`.
        SELECT [D U U U U];
        /// `index, table`.
        JUMP_TABLE [U O] TERMINATOR;
        /// `address, table`.
        INDIRECT_JUMP [U O] TERMINATOR;
        /// `list, callee, bytes that it pops`. `aux` is 1 if `lr` holds the `nest` argument.
        CALL [O U R] LIST CALL;
        /// `list, callee`, with the same `aux`.
        TAIL_CALL [O U R] LIST TERMINATOR EXIT;
        /// `list, bytes to pop`.
        RETURN [O R] LIST TERMINATOR EXIT;
        /// `list, registers`: pops them and `pc`.
        POP_RETURN [O R] LIST TERMINATOR EXIT;

        /// `bytes`: makes room in a prologue.
        GROW_STACK [R];
        /// `offset`, from the stack pointer.
        SET_FRAME_POINTER [R];
        /// `rd, bytes, alignment`.
        ALLOCA [D U R];

        /// `old, address, value`. These have the log of their size in `aux`.
        ATOMIC_SWAP [E U U];
        /// `old, scratch, address, value, operation`, which is an opcode.
        ATOMIC_UPDATE [E E U U R];
        /// `old, address, expected, new`.
        COMPARE_EXCHANGE [E U U U];
        /// `list`, in the registers of [`ExchangePair`].
        COMPARE_EXCHANGE_PAIR [O] LIST;
    }
}

pub static ISA: Isa = Isa {
    descriptors: DESCRIPTORS,
    classes: &regs::CLASSES,
    class_of: &regs::CLASS_OF,
    register_name: |register| regs::Name(register).to_string(),
    suffix,
};

pub const HINTS: [&str; 5] = ["nop", "yield", "wfe", "wfi", "sev"];
/// The barrier option `ish`: all accesses, as every core of one system sees them.
pub const INNER_SHAREABLE: i32 = 11;

/// An opcode as a [`Role::Raw`] operand.
pub fn to_operand(opcode: Opcode) -> Operand {
    Operand::raw((opcode.index() - Opcode::FIRST_TARGET) as i32)
}

pub fn from_operand(operand: Operand) -> Opcode {
    Opcode::target(operand.as_raw() as u16)
}

/// The encoding of a machine instruction.
#[inline]
pub fn encoding(opcode: Opcode) -> &'static Encoding {
    &ENCODINGS[opcode.index() - Opcode::FIRST_TARGET]
}

#[inline]
pub fn format(opcode: Opcode) -> Format {
    let row = opcode.target_index().and_then(|index| ENCODINGS.get(index));
    row.map_or(Format::Special, |row| row.format)
}

/// The registers of a 64-bit compare-exchange. Each pair is an even register and the next, in the
/// order of memory, and none is a frame or base pointer.
pub struct ExchangePair;

impl ExchangePair {
    pub const OLD: u8 = 0;
    pub const EXPECTED: u8 = 2;
    pub const NEW: u8 = 4;
    pub const ADDRESS: mir::PReg = regs::LR;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShiftKind {
    Left,
    Right,
    Arithmetic,
    Rotate,
}

/// What is done to a register operand first. It takes the top byte of `aux`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shift {
    pub kind: ShiftKind,
    pub amount: u8,
}

impl Shift {
    pub const NONE: Self = Self::left(0);

    pub const fn left(amount: u8) -> Self {
        Self { kind: ShiftKind::Left, amount }
    }

    #[inline]
    pub fn aux(self) -> u16 {
        (self.kind as u16) << 8 | u16::from(self.amount) << 10
    }

    #[inline]
    pub fn of(inst: &Inst) -> Self {
        use ShiftKind::*;
        let kind = [Left, Right, Arithmetic, Rotate][usize::from(inst.aux >> 8 & 3)];
        Self { kind, amount: (inst.aux >> 10) as u8 }
    }
}

/// Shows what follows the register in assembly.
impl fmt::Display for Shift {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.amount {
            0 => Ok(()),
            amount => write!(f, ", {} #{amount}", ["lsl", "lsr", "asr", "ror"][self.kind as usize]),
        }
    }
}

/// A condition code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Condition(pub u8);

impl Condition {
    const NAMES: [&str; 15] =
        ["eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le", ""];
    pub const EQ: Self = Self(0);
    pub const NE: Self = Self(1);
    const HS: Self = Self(2);
    const MI: Self = Self(4);
    const VS: Self = Self(6);
    const HI: Self = Self(8);
    const GE: Self = Self(10);
    const GT: Self = Self(12);
    pub const ALWAYS: Self = Self(14);

    /// What holds after `cmp` or `vcmp` exactly when `cond` does, if one code says so.
    #[inline]
    pub fn after_compare(cond: Cond) -> Option<Self> {
        use Cond::*;
        Some(match cond {
            Eq | FOeq => Self::EQ,
            Ne | FUne => Self::NE,
            Uge => Self::HS,
            Ult => Self::HS.inverse(),
            FOlt => Self::MI,
            FUge => Self::MI.inverse(),
            FUno => Self::VS,
            FOrd => Self::VS.inverse(),
            Ugt | FUgt => Self::HI,
            Ule | FOle => Self::HI.inverse(),
            Sge | FOge => Self::GE,
            Slt | FUlt => Self::GE.inverse(),
            Sgt | FOgt => Self::GT,
            Sle | FUle => Self::GT.inverse(),
            FOne | FUeq => return None,
        })
    }

    pub const fn inverse(self) -> Self {
        Self(self.0 ^ 1)
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(Self::NAMES[usize::from(self.0)])
    }
}

/// A comparison and the outcome that is looked for. It takes the low byte of `aux`.
#[derive(Clone, Copy, Debug)]
pub struct Test {
    pub compare: Opcode,
    pub condition: Condition,
}

impl Test {
    const COMPARES: [Opcode; 4] = [CMP, CMN, TST, VCMP];

    #[inline]
    pub fn aux(self) -> u16 {
        let index = Self::COMPARES.iter().position(|&opcode| opcode == self.compare).unwrap_or(0);
        (index as u16) << 4 | u16::from(self.condition.0)
    }

    #[inline]
    pub fn of(inst: &Inst) -> Self {
        let compare = Self::COMPARES[usize::from(inst.aux >> 4 & 3)];
        Self { compare, condition: Condition(inst.aux as u8 & 15) }
    }
}

pub fn invert(branch: &mut Inst) -> bool {
    let invertible = matches!(branch.opcode, BRANCH | BRANCH_PAIR);
    branch.aux ^= u16::from(invertible);
    invertible
}

fn suffix(inst: &Inst) -> String {
    let shift = Shift::of(inst).to_string().replace(", ", ".").replace(" #", "");
    match inst.opcode {
        BRANCH | BRANCH_PAIR | SET | SET_PAIR | SELECT => {
            let Test { compare, condition } = Test::of(inst);
            format!(".{}.{condition}{shift}", encoding(compare).name)
        }
        ATOMIC_SWAP | ATOMIC_UPDATE | COMPARE_EXCHANGE => format!(".i{}", 8 << inst.aux),
        CALL | TAIL_CALL if inst.aux != 0 => ".nest".to_owned(),
        _ => shift,
    }
}
