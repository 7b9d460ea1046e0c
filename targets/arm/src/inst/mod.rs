//! The instructions: their [`table`], their [`views`], and what they keep in `aux`.

pub mod neon;
mod table;
#[cfg(test)]
mod tests;
pub mod views;

use std::fmt;

use mir::{Cond, Descriptor, Inst, Isa, Opcode, Role};

use crate::regs;
use table::ROWS;
pub use table::opcodes::*;
pub use table::{OPS, Op};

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
    /// `rd, rn, rm`, with no constant or shift.
    Media,
    /// `rd, rn, bits`. The field holds the bits less this number.
    Saturate(u32),
    /// `rt, rn`, with two registers for a doubleword, and first a status for a store.
    Exclusive,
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
    roles: &'static [Role],
    thumb1_roles: &'static [Role],
}

static DESCRIPTORS: &[Descriptor] = mir::descriptors!(&table::descriptors(false));
static THUMB1_DESCRIPTORS: &[Descriptor] = mir::descriptors!(&table::descriptors(true));

pub static ISA: Isa = Isa {
    descriptors: DESCRIPTORS,
    classes: &regs::CLASSES,
    class_of: &regs::class_of(false),
    register_name: |register| regs::Name(register).to_string(),
    suffix,
};

pub static LARGE_FPU_ISA: Isa =
    Isa { classes: &regs::LARGE_CLASSES, class_of: &regs::class_of(true), ..ISA };

pub static THUMB1_ISA: Isa = Isa { descriptors: THUMB1_DESCRIPTORS, ..ISA };

pub const HINTS: [&str; 6] = ["nop", "yield", "wfe", "wfi", "sev", "sevl"];
/// The barrier option `ish`: all accesses, as every core of one system sees them.
pub const INNER_SHAREABLE: i32 = 11;
/// The option `sy`, which is all that the M profile has.
pub const FULL_SYSTEM: i32 = 15;

/// The number of a `TARGET_PURE` that stands for the second result of its operand's instruction.
pub const SECOND_RESULT: i32 = -1;

/// The encoding of a machine instruction.
#[inline]
pub fn encoding(opcode: Opcode) -> &'static Encoding {
    &ROWS[opcode.index() - Opcode::FIRST_TARGET]
}

#[inline]
pub fn format(opcode: Opcode) -> Format {
    let row = opcode.target_index().and_then(|index| ROWS.get(index));
    row.map_or(Format::Special, |row| row.format)
}

/// The exclusive load and store of a size.
pub fn exclusives(log2_bytes: u16) -> [Opcode; 2] {
    [[LDREXB, STREXB], [LDREXH, STREXH], [LDREX, STREX], [LDREXD, STREXD]][usize::from(log2_bytes)]
}

/// The interleaved loads and stores, of `d` and of `q` registers, with two to four members.
pub const STRUCTURES: [[[Opcode; 3]; 2]; 2] =
    [[[VLD2, VLD3, VLD4], [VLD2Q, VLD3Q, VLD4Q]], [[VST2, VST3, VST4], [VST2Q, VST3Q, VST4Q]]];

/// Whether one of those is a load, and how many members it has.
pub fn structure_shape(opcode: Opcode) -> Option<(bool, u32)> {
    let index = STRUCTURES.as_flattened().as_flattened().iter().position(|&it| it == opcode)?;
    Some((index < 6, 2 + index as u32 % 3))
}

/// The field for an offset from a low register, if a 16-bit load or store has one.
#[inline]
pub fn narrow_offset(opcode: Opcode, offset: i32) -> Option<u32> {
    let log2_bytes = match opcode {
        LDR | STR => 2,
        LDRH | STRH => 1,
        LDRB | STRB => 0,
        _ => return None,
    };
    // Rotating makes an offset that is not a multiple of the size too large.
    Some((offset as u32).rotate_right(log2_bytes)).filter(|&field| field < 32)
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
    pub const HS: Self = Self(2);
    pub const LO: Self = Self(3);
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
            Ult => Self::LO,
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

    /// What tells the same of a result from the flags that its instruction set, as this does after
    /// a comparison of it with zero.
    #[inline]
    pub fn of_result(self) -> Option<Self> {
        match self {
            Self::EQ | Self::NE => Some(self),
            Self::GE => Some(Self::MI.inverse()),
            _ => (self == Self::GE.inverse()).then_some(Self::MI),
        }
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
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
        BRANCH | BRANCH_PAIR | SET | SET_PAIR | SELECT | TIED_SELECT => {
            let Test { compare, condition } = Test::of(inst);
            format!(".{}.{condition}{shift}", encoding(compare).name)
        }
        ATOMIC_SWAP | ATOMIC_UPDATE | COMPARE_EXCHANGE => format!(".i{}", 8 << inst.aux),
        CALL | TAIL_CALL if inst.aux != 0 => ".nest".to_owned(),
        TIED | TIED_COMMUTING | LOAD_STEPPING | STORE_STEPPING => {
            format!(".{}", encoding(Opcode::target(inst.aux)).name)
        }
        VECTOR_LOAD | VECTOR_STORE | LANE_LOAD => {
            let views::VectorAccess { ty, portion, .. } = inst.parts();
            format!(".{ty}.{portion:?}").to_lowercase()
        }
        PERMUTATION => format!(".{}", inst.parts::<views::Permutation>().operation.mnemonic()),
        _ if let Some(views::Simd { operation, .. }) = inst.view() => {
            format!(".{}.{}", operation.mnemonic(), operation.number)
        }
        _ => shift,
    }
}
