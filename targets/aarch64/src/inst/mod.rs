//! Instructions, and how a row of their [`table`] becomes 32 bits.
//!
//! As in generic instructions, `aux` is a type, or for a memory access an [`Access`].

pub mod scalable;
pub mod shapes;
mod spelling;
mod table;
#[cfg(test)]
mod tests;
pub mod views;

use mir::{Access, Cond, Descriptor, Inst, Operand, Order, Place, RegSet, Role, Ty};
use shapes::{Shapes, log2_lane_bytes};
pub use spelling::{Reference, spell, suffix};
pub use table::Op;

use target::Feature;

use crate::features::FULLFP16;
use crate::regs::{GOVERNING, LOW_VECTORS, number, run_class};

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
    /// It comes before the spelling, in a row of a family.
    mnemonic: &'static str,
    spelling: &'static str,
    /// Those of its type, if that is a vector or a float.
    pub shapes: Shapes,
    /// The [types](crate::intrinsics::patterns) of its result and sources, or nothing.
    pub pattern: &'static str,
    /// Of the intrinsics that it is, with spaces between them.
    pub names: &'static str,
    feature: Option<Feature>,
    /// A machine instruction's roles follow from its fields.
    pseudo_roles: &'static [Role],
    clobbers: RegSet,
}

/// The bits that make an instruction of NEON work on 128 bits, or on one lane.
const Q: u32 = 1 << 30;
const SCALAR: u32 = Q | 1 << 28;

/// Where `aux` goes in the bits.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sizing {
    Fixed,
    /// Bit 31 is set for 64 bits.
    Sf,
    /// So is bit 22.
    SfN,
    /// Bits 23 and 22 are the precision of a scalar.
    Float,
    /// The same for the source of a conversion, which needs no extension to be a `half`.
    Convert,
    /// The lowest set bit from bit 16 on is the size of a lane.
    Element,
    /// Bit 22 is set for doubles.
    FloatPair,
    /// Just [`Q`] or [`SCALAR`], which all of these down to `Structure` have.
    Width,
    Duplicate,
    /// Bits 23 and 22 are the size of a lane.
    Lanes,
    /// Bit 22 is set between singles and doubles.
    Precision,
    /// Groups of instructions on floats, each of which has its own way to encode `half`.
    FloatSame,
    FloatUnary,
    FloatAcross,
    FloatIndexed,
    FloatShift,
    Complex,
    /// Bits 11 and 10 are the size of a lane.
    Structure,
    Load,
    Store,
    Pair,
    /// The three families of atomic accesses, which keep their order in different bits.
    Exclusive,
    Cas,
    Update,
    /// The rest are SVE's. Bits 23 and 22 are the size of a lane.
    Size,
    /// The same, but an index takes bit 22 of a halfword.
    SizeOrIndex,
    /// As a shift to the left by nothing has it.
    SizeBit,
    /// Bits 24 and 23 are the size of a lane.
    Elements,
    /// The sizes of the lanes in memory and in the register, and how they are extended.
    Contiguous,
    Scattered,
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
    /// The same, for one of the first 16 vectors.
    RmLow,
    /// How many consecutive vectors there are, and which this is: the table of a look-up, or the
    /// registers of a load or store.
    Searched(u8, u8),
    Loaded(u8, u8),
    Stored(u8, u8),
    /// An address at bit 5 that the instruction moves, and how far: the size of all its registers.
    Stepped,
    Length,
    /// A number at this bit, with so many bits.
    At(u8, u8),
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
    FloatByte,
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
    Lane,
    /// The lane that a product takes, or that is loaded or stored.
    Index,
    MemoryLane,
    /// The lane that `ins` reads, or the byte at which `ext` starts.
    SourceLane,
    /// How many bytes the immediate of `movi` is shifted by, with zeros or ones coming in.
    ByteShift,
    OnesShift,
    /// The amount by which lanes shift.
    Left,
    Right,

    /// The rest are SVE's. A result at bit 0, in the register of the operand with this index.
    Overwrites(u8),
    /// One of the first eight predicates, at bit 10.
    Governing,
    /// A signed number at this bit, with so many bits.
    Signed(u8, u8),
    /// A number whose three lowest bits are at bit 10, and the rest at bit 16.
    Split,
    /// From 1 to 16.
    Multiplier,
    /// The amount by which lanes shift left or right, with its five lowest bits at this one.
    Up(u8),
    Down(u8),
    /// A lane of each 128 bits.
    Segment,
    /// An angle in degrees at this bit, with so many bits.
    Turn(u8, u8),
    /// Like `Bitmask` and `Float8`.
    WideMask,
    FloatLanes,
}

/// A size of lane and an amount, which SVE's shifts have in one number.
fn shift_field(number: u32, bit: u8) -> u32 {
    number >> 5 << 22 | (number & 31) << bit
}

impl Field {
    const fn role(self) -> Role {
        match self {
            Self::Rd | Self::Rd2 | Self::Stepped => Role::DEF,
            Self::Status => Role::EARLY,
            Self::RmLow => Role::Use(Place::Within(LOW_VECTORS)),
            Self::Loaded(count, at) => Role::Def(Place::InRun(run_class(count), at)),
            Self::Searched(count, at) | Self::Stored(count, at) => {
                Role::Use(Place::InRun(run_class(count), at))
            }
            Self::Updated | Self::Compared => Role::Reuse(1),
            Self::Overwrites(source) => Role::Reuse(source),
            Self::Governing => Role::Use(Place::Within(GOVERNING)),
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
            Self::Rd | Self::Rt | Self::Updated | Self::Overwrites(_) => number(operand),
            Self::Loaded(_, 0) | Self::Stored(_, 0) => number(operand),
            Self::Rn | Self::Stepped | Self::Searched(_, 0) => number(operand) << 5,
            Self::Ra | Self::Rd2 | Self::Governing => number(operand) << 10,
            Self::Rm | Self::RmLow | Self::Status | Self::Compared => number(operand) << 16,
            Self::Tied | Self::Table | Self::Length => 0,
            Self::Searched(..) | Self::Loaded(..) | Self::Stored(..) => 0,
            Self::At(bit, _) => bits << bit,
            Self::Imm12 if bits > 0xfff => 1 << 22 | bits >> 12 << 10,
            Self::Imm12 | Self::Imms | Self::Bitmask | Self::Extend => bits << 10,
            Self::Imm16 => bits << 5,
            Self::Halfword => bits << 21,
            Self::Immr => bits << 16,
            Self::Float8 => bits << 13,
            Self::Byte | Self::ByteMask | Self::FloatByte => bits >> 5 << 16 | (bits & 31) << 5,
            Self::Shift => bits >> 6 << 22 | (bits & 63) << 10,
            Self::Cond | Self::Scale => bits << 12,
            Self::BranchCond => bits,
            Self::Scaled12 => bits >> inst.access().log2_bytes << 10,
            Self::Scaled7 => signed(raw >> inst.access().log2_bytes, 7) << 15,
            Self::Imm9 => signed(raw, 9) << 12,
            Self::Widen => bits >> 3 << 13 | (bits & 1) << 12,
            Self::Far => signed(raw >> 2, 26),
            Self::Near => signed(raw >> 2, 19) << 5,
            Self::Nearest => signed(raw >> 2, 14) << 5,
            Self::Bit => bits >> 5 << 31 | (bits & 31) << 19,
            Self::Index => {
                // These are the bits that the manual calls H, L and M.
                let halfword = bits << log2_lane_bytes(inst.ty()) >> 1;
                halfword >> 2 << 11 | (halfword & 3) << 20
            }
            Self::MemoryLane => {
                let size = log2_lane_bytes(inst.ty());
                let byte = bits << size | u32::from(size == 3);
                byte >> 3 << 30 | size.min(2) << 14 | (byte & 7) << 10
            }
            Self::OnesShift => (bits - 1) << 12,
            Self::Lane => bits << (17 + log2_lane_bytes(inst.ty())),
            Self::SourceLane => bits << (11 + log2_lane_bytes(inst.ty())),
            Self::ByteShift => bits << 13,
            Self::Left => ((8 << log2_lane_bytes(inst.ty())) + bits) << 16,
            Self::Right => ((16 << log2_lane_bytes(inst.ty())) - bits) << 16,
            Self::Signed(bit, width) => signed(raw, width.into()) << bit,
            Self::Split => signed(raw >> 3, 6) << 16 | (bits & 7) << 10,
            Self::Multiplier => (bits - 1) << 16,
            Self::Up(bit) => shift_field(inst.ty().lane_bits() + bits, bit),
            Self::Down(bit) => shift_field(2 * inst.ty().lane_bits() - bits, bit),
            Self::Segment if is_wide(inst.ty()) => bits << 20,
            Self::Segment => bits >> 2 << 22 | (bits & 3) << 19,
            Self::Turn(bit, width) => (bits / (360 >> width)) << bit,
            Self::WideMask | Self::FloatLanes => bits << 5,
        }
    }
}

/// Whether the type, or each of its lanes, has 64 bits.
#[inline]
pub fn is_wide(ty: Ty) -> bool {
    matches!(ty, Ty::S64 | Ty::F64 | Ty::V2S64 | Ty::V2F64)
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
            Self::Float | Self::Convert if ty.lane_bits() == 16 => 3 << 22,
            Self::Float | Self::Convert | Self::FloatPair => wide << 22,
            Self::Element => 1 << (16 + log2_lane_bytes(ty)),
            Self::Load if extends_sign(inst) => data() | (3 - wide) << 22,
            Self::Load => data() | 1 << 22,
            Self::Store => data(),
            Self::Pair if ty.is_int() => wide << 31,
            Self::Pair => (size() - 2) << 30 | 1 << 26,
            Self::Exclusive => atomic(1 << 15),
            Self::Cas => atomic(1 << 22 | 1 << 15),
            Self::Update => atomic(1 << 23 | 1 << 22),
            Self::Size | Self::SizeOrIndex | Self::SizeBit | Self::Elements => self.encode_size(ty),
            Self::Contiguous => {
                let sizes = size() << 2 | log2_lane_bytes(ty);
                (if inst.access().signed { !sizes & 15 } else { sizes }) << 21
            }
            Self::Scattered => size() << 23 | u32::from(!inst.access().signed) << 14,
            _ => self.encode_lanes(ty),
        }
    }

    fn encode_size(self, ty: Ty) -> u32 {
        match (self, log2_lane_bytes(ty)) {
            (Self::SizeOrIndex, 1) => 0,
            (Self::SizeBit, _) => shift_field(ty.lane_bits(), 16),
            (Self::Elements, size) => size << 23,
            (_, size) => size << 22,
        }
    }

    /// The bits that differ from the row's.
    fn encode_lanes(self, ty: Ty) -> u32 {
        let size = log2_lane_bytes(ty);
        let width = if ty.is_vector() { u32::from(ty.bits() == 128) * Q } else { SCALAR };
        width
            | match (self, size) {
                (Self::Duplicate, _) => 1 << (16 + size),
                (Self::Lanes | Self::Complex, _) | (Self::FloatIndexed, 2..) => size << 22,
                (Self::Structure, _) => size << 10,
                (Self::FloatSame, 1) => 0x0060_c000,
                (Self::FloatUnary, 1) => 0x0058_0000,
                (Self::FloatAcross, 1) => 1 << 29,
                (Self::Precision, 2) | (Self::FloatSame | Self::FloatUnary, 3) => 1 << 22,
                _ => 0,
            }
    }
}

impl Row {
    /// The extensions that it needs, to work on a `ty`.
    pub fn needs(&self, ty: Ty) -> impl Iterator<Item = Feature> + use<> {
        use Sizing::*;
        let is_float = matches!(
            self.sizing,
            Float | FloatSame | FloatUnary | FloatAcross | FloatIndexed | FloatShift | Complex
        );
        self.feature.into_iter().chain((is_float && ty.lane_bits() == 16).then_some(FULLFP16))
    }

    /// The letter of each source in its pattern.
    pub fn sources(&self) -> &'static [u8] {
        self.pattern.split_once('=').map_or(&[], |(_, sources)| sources.as_bytes())
    }

    /// It may go on with its operands.
    pub fn mnemonic(&self) -> &'static str {
        if self.mnemonic.is_empty() { self.spelling } else { self.mnemonic }
    }

    /// Whether it is one of SVE's that reads the lanes as floats.
    pub fn is_on_floats(&self) -> bool {
        self.mnemonic().starts_with('f') || self.mnemonic().ends_with("cvtf")
    }

    /// Whether it is one of SVE's loads that can extend each lane.
    pub fn can_extend(&self) -> bool {
        matches!(self.sizing, Sizing::Contiguous | Sizing::Scattered) && self.has_result()
    }

    pub fn has_result(&self) -> bool {
        self.fields.first().is_some_and(|field| field.role().is_def())
    }

    /// How many bits the field of a source has, if that is a plain number.
    pub fn constant_bits(&self, source: usize) -> Option<u8> {
        match self.fields[source + usize::from(self.has_result())] {
            Field::At(_, bits) => Some(bits),
            Field::Imm16 => Some(16),
            _ => None,
        }
    }

    #[inline]
    pub fn encode(&self, inst: &Inst) -> u32 {
        let fields = self.fields.iter().zip(inst.operands);
        let start = self.bits ^ self.sizing.encode(inst);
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
