//! Instructions, and how a row of their [`table`] becomes 32 bits.
//!
//! As in generic instructions, `aux` is a type, or for a memory access an [`Access`].

mod spelling;
mod table;
#[cfg(test)]
mod tests;
pub mod views;

use mir::{Access, Cond, Descriptor, Inst, Operand, Order, RegSet, Role, Ty};
pub use spelling::{Reference, spell, suffix};
pub use table::Op;

use crate::regs::number;

pub static DESCRIPTORS: &[Descriptor] = mir::descriptors!(&table::descriptors());

impl Op {
    /// Pseudo-instructions, which come last in the table, have none.
    #[inline]
    pub fn row(self) -> Option<&'static Row> {
        table::ROWS[..Self::Constant as usize].get(self as usize)
    }

    /// An instruction that has no operands.
    #[inline]
    pub fn bare(self) -> Inst {
        Inst::new(self.opcode(), 0, [])
    }
}

pub struct Row {
    bits: u32,
    sizing: Sizing,
    fields: &'static [Field],
    spelling: &'static str,
    /// The letters of the sizes of lane that it takes, unless its sizing says.
    pub lanes: &'static str,
    /// The name and [pattern](crate::intrinsics::neon) of the intrinsic that it is, or nothing.
    pub intrinsic: (&'static str, &'static str),
    /// A machine instruction's roles follow from its fields.
    pseudo_roles: &'static [Role],
    clobbers: RegSet,
}

/// In the `aux` of a vector instruction, this makes it work on 64 bits. One that widens or narrows
/// has the narrow type, and without this flag takes the upper half.
pub const SHORT: u16 = 1 << 15;
/// The bit of a vector instruction that is set for 128 bits.
const Q: u32 = 1 << 30;

/// Where `aux` goes in the bits.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sizing {
    Fixed,
    /// Bit 31 is set for 64 bits.
    Sf,
    /// So is bit 22.
    SfN,
    /// Bit 22 is set for doubles.
    Float,
    /// Bits 23 and 22 are the size of a lane.
    Lanes,
    /// The lowest set bit from bit 16 on is the size of a lane.
    Element,
    Load,
    Store,
    Pair,
    /// The three families of atomic accesses, which keep their order in different bits.
    Exclusive,
    Cas,
    Update,
}

/// What an operand is, and where it goes in the bits.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Field {
    /// Results, at bits 0, 10 and 16.
    Rd,
    Rd2,
    Status,
    /// Results at bits 0 and 16, in the register of the next operand, which is `Tied`.
    Updated,
    Compared,
    Tied,
    /// Sources, at bits 0, 5, 10 and 16.
    Rt,
    Rn,
    Ra,
    Rm,
    /// The number itself, which [`crate::immediate::is_arithmetic`].
    Imm12,
    Imm16,
    /// Which 16 bits a wide move sets.
    Halfword,
    Immr,
    Imms,
    /// As [`crate::immediate`] encodes them.
    Bitmask,
    Float8,
    ByteMask,
    Byte,
    /// From [`Shift::by`].
    Shift,
    /// From [`Extend::and_shift`].
    Extend,
    /// A [`Condition`].
    Cond,
    BranchCond,
    /// Offsets in bytes.
    Scaled12,
    Scaled7,
    Imm9,
    /// 1 if an index is multiplied by the size of the access.
    Scale,
    /// From [`Extend::and_shift`], with the amount as for `Scale`.
    Widen,
    /// A block, until the encoder puts its distance there: 26, 19 or 14 bits of instructions.
    Far,
    Near,
    Nearest,
    /// The blocks that an indirect jump may reach.
    Table,
    Bit,
    CRm,
    Prefetch,
    Lane,
    /// The lane that `ins` reads, or the byte at which `ext` starts.
    SourceLane,
    /// How many bytes the immediate of `movi` is shifted by.
    ByteShift,
    /// The amount by which lanes shift.
    Left,
    Right,
}

impl Field {
    const fn role(self) -> Role {
        match self {
            Self::Rd | Self::Rd2 | Self::Status => Role::DEF,
            Self::Updated | Self::Compared => Role::Reuse(1),
            Self::Tied | Self::Rt | Self::Rn | Self::Ra | Self::Rm => Role::USE,
            Self::Far | Self::Near | Self::Nearest | Self::Table => Role::Other,
            _ => Role::Raw,
        }
    }

    #[inline]
    fn encode(self, operand: Operand, inst: &Inst) -> u32 {
        let raw = operand.as_raw();
        let signed = |value: i32, width: u32| value as u32 & ((1 << width) - 1);
        let bits = raw as u32;
        match self {
            Self::Rd | Self::Rt | Self::Updated => number(operand),
            Self::Rn => number(operand) << 5,
            Self::Ra | Self::Rd2 => number(operand) << 10,
            Self::Rm | Self::Status | Self::Compared => number(operand) << 16,
            Self::Tied | Self::Table => 0,
            Self::Imm12 if bits > 0xfff => 1 << 22 | bits >> 12 << 10,
            Self::Imm12 | Self::Imms | Self::Bitmask | Self::Extend => bits << 10,
            Self::Imm16 => bits << 5,
            Self::Halfword => bits << 21,
            Self::Immr => bits << 16,
            Self::Float8 => bits << 13,
            Self::Byte | Self::ByteMask => bits >> 5 << 16 | (bits & 31) << 5,
            Self::Shift => bits >> 6 << 22 | (bits & 63) << 10,
            Self::Cond | Self::Scale => bits << 12,
            Self::BranchCond | Self::Prefetch => bits,
            Self::Scaled12 => bits >> inst.access().log2_bytes << 10,
            Self::Scaled7 => signed(raw >> inst.access().log2_bytes, 7) << 15,
            Self::Imm9 => signed(raw, 9) << 12,
            Self::Widen => bits >> 3 << 13 | (bits & 1) << 12,
            Self::Far => signed(raw >> 2, 26),
            Self::Near => signed(raw >> 2, 19) << 5,
            Self::Nearest => signed(raw >> 2, 14) << 5,
            Self::Bit => bits >> 5 << 31 | (bits & 31) << 19,
            Self::CRm => bits << 8,
            Self::Lane => bits << (17 + log2_lane_bytes(inst.ty())),
            Self::SourceLane => bits << (11 + log2_lane_bytes(inst.ty())),
            Self::ByteShift => bits << 13,
            Self::Left => ((8 << log2_lane_bytes(inst.ty())) + bits) << 16,
            Self::Right => ((16 << log2_lane_bytes(inst.ty())) - bits) << 16,
        }
    }
}

/// Whether the type, or each of its lanes, has 64 bits.
#[inline]
pub fn is_wide(ty: Ty) -> bool {
    matches!(ty, Ty::S64 | Ty::F64 | Ty::V2S64 | Ty::V2F64)
}

fn log2_lane_bytes(ty: Ty) -> u32 {
    (ty.bytes() / ty.lanes()).ilog2()
}

/// Whether a load extends the sign of what it reads.
#[inline]
fn extends_sign(inst: &Inst) -> bool {
    let access = inst.access();
    access.signed && access.bytes() < inst.ty().bytes()
}

fn is_ordered(inst: &Inst) -> bool {
    inst.access().order > Order::Relaxed
}

impl Sizing {
    #[inline]
    fn encode(self, inst: &Inst) -> u32 {
        let ty = inst.ty();
        let wide = u32::from(is_wide(ty));
        let size = || u32::from(inst.access().log2_bytes);
        let atomic = |order_bits: u32| size() << 30 | if is_ordered(inst) { order_bits } else { 0 };
        // A whole vector has the size field of a byte, and one more bit.
        let data = || size() << 30 | size() >> 2 << 23 | u32::from(!ty.is_int()) << 26;
        match self {
            Self::Fixed => 0,
            Self::Sf => wide << 31,
            Self::SfN => wide << 31 | wide << 22,
            Self::Float => wide << 22,
            Self::Lanes => log2_lane_bytes(ty) << 22,
            Self::Element => 1 << (16 + log2_lane_bytes(ty)),
            Self::Load if extends_sign(inst) => data() | (3 - wide) << 22,
            Self::Load => data() | 1 << 22,
            Self::Store => data(),
            Self::Pair if ty.is_int() => wide << 31,
            Self::Pair => (size() - 2) << 30 | 1 << 26,
            Self::Exclusive => atomic(1 << 15),
            Self::Cas => atomic(1 << 22 | 1 << 15),
            Self::Update => atomic(1 << 23 | 1 << 22),
        }
    }
}

impl Row {
    /// The extension that an assembler must be told of.
    pub fn extension(&self) -> Option<&'static str> {
        let starts =
            [("crc32", "crc"), ("crypto.sha", "sha2"), ("crypto.", "aes"), ("neon.pmull64", "aes")];
        starts.into_iter().find(|start| self.intrinsic.0.starts_with(start.0)).map(|it| it.1)
    }

    #[inline]
    pub fn encode(&self, inst: &Inst) -> u32 {
        let fields = self.fields.iter().zip(inst.operands);
        // Of the instructions that are not for vectors, only a load that extends a sign has that bit.
        let is_short = inst.aux & SHORT != 0 && inst.ty().is_vector();
        let start = self.bits & !(u32::from(is_short) * Q) | self.sizing.encode(inst);
        fields.fold(start, |bits, (field, operand)| bits | field.encode(operand, inst))
    }
}

/// The `aux` of a plain access to a whole `ty`.
#[inline]
pub fn whole(ty: Ty) -> u16 {
    Access::whole(ty).aux(ty)
}

/// A test of the flags. Each differs from its inverse in the lowest bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    Eq,
    Ne,
    Hs,
    Lo,
    Mi,
    Pl,
    Vs,
    Vc,
    Hi,
    Ls,
    Ge,
    Lt,
    Gt,
    Le,
}

impl Condition {
    pub const ALL: [Self; 14] = {
        use Condition::*;
        [Eq, Ne, Hs, Lo, Mi, Pl, Vs, Vc, Hi, Ls, Ge, Lt, Gt, Le]
    };

    /// What holds after `cmp` or `fcmp`. An unordered `fcmp` sets only C and V.
    #[inline]
    pub fn after_compare(cond: Cond) -> Self {
        match cond {
            Cond::Eq | Cond::FOeq => Self::Eq,
            Cond::Ne | Cond::FUne => Self::Ne,
            Cond::Uge => Self::Hs,
            Cond::Ult => Self::Lo,
            Cond::FOlt => Self::Mi,
            Cond::FUge => Self::Pl,
            Cond::FUno => Self::Vs,
            Cond::FOrd => Self::Vc,
            Cond::Ugt | Cond::FUgt => Self::Hi,
            Cond::Ule | Cond::FOle => Self::Ls,
            Cond::Sge | Cond::FOge => Self::Ge,
            Cond::Slt | Cond::FUlt => Self::Lt,
            Cond::Sgt | Cond::FOgt => Self::Gt,
            Cond::Sle | Cond::FUle => Self::Le,
            Cond::FOne | Cond::FUeq => unreachable!("the builder makes two comparisons of these"),
        }
    }

    #[inline]
    pub fn inverse(self) -> Self {
        Self::ALL[self as usize ^ 1]
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shift {
    Left,
    Right,
    RightSigned,
}

impl Shift {
    #[inline]
    pub fn by(self, amount: i32) -> Modifier {
        Modifier((self as i32) << 6 | amount)
    }
}

/// What an instruction does to its last register first: a [`Shift`] or an [`Extend`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Modifier(i32);

impl Modifier {
    pub const NONE: Self = Self(0);
    /// For a 64-bit index: multiplies it by the size of the access.
    pub const SCALED: Self = Self(1);
}

mir::raw_parts! {
    Modifier: |bits| Self(bits), |modifier| modifier.0;
    Condition: |bits| Self::ALL[bits as usize], |condition| condition as i32;
}

/// An extension of the low 8, 16 or 32 bits of a register.
#[derive(Clone, Copy)]
pub struct Extend {
    pub bits: i32,
    pub signed: bool,
}

impl Extend {
    /// The extension, and then a shift left by up to 4.
    #[inline]
    pub fn and_shift(self, amount: i32) -> Modifier {
        Modifier(i32::from(self.signed) << 5 | (self.bits / 16) << 3 | amount)
    }
}

/// The numbers of `hint`, which a CPU without the feature takes as `nop`.
#[derive(Clone, Copy)]
pub enum Hint {
    Nop = 0,
    Xpaclri = 7,
    Autia1716 = 12,
    Autib1716 = 14,
    Paciasp = 25,
    Pacibsp = 27,
    Autiasp = 29,
    Autibsp = 31,
    BtiCall = 34,
    BtiJump = 36,
}

impl Hint {
    pub fn inst(self) -> Inst {
        views::System { op: Op::Hint, number: self as i32 }.into()
    }
}

/// Makes a conditional branch go exactly when it did not.
#[inline]
pub fn invert(branch: &mut Inst) -> bool {
    match Op::of(branch) {
        Some(Op::BCond) => {
            let views::FlagsBranch { target, condition } = branch.parts();
            branch.replace(views::FlagsBranch { target, condition: condition.inverse() });
        }
        Some(Op::Cbz) => branch.opcode = Op::Cbnz.opcode(),
        Some(Op::Cbnz) => branch.opcode = Op::Cbz.opcode(),
        Some(Op::Tbz) => branch.opcode = Op::Tbnz.opcode(),
        Some(Op::Tbnz) => branch.opcode = Op::Tbz.opcode(),
        _ => return false,
    }
    true
}
