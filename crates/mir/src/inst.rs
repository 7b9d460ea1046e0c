//! The instruction, and what generic ones keep in `aux`.

use crate::operand::{BLOCK, LIST, TABLE, VREG};
use crate::{Operand, Ty, VReg, positions};

pub const MAX_OPERANDS: usize = 6;

/// One of the generic opcodes in [`op`](crate::op), or a target's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Opcode(pub(crate) u16);

impl Opcode {
    /// Generic opcodes are numbered below this.
    pub const FIRST_TARGET: usize = 128;

    pub const fn target(index: u16) -> Self {
        Self(Self::FIRST_TARGET as u16 + index)
    }

    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    #[inline]
    pub const fn target_index(self) -> Option<usize> {
        self.index().checked_sub(Self::FIRST_TARGET)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Inst {
    pub opcode: Opcode,
    /// A target's opcodes use these bits as they like.
    pub aux: u16,
    /// Those that the opcode lacks are [`Operand::NONE`].
    pub operands: [Operand; MAX_OPERANDS],
    /// The index of the IR instruction that this came from.
    pub origin: u32,
}

impl Inst {
    pub const NO_ORIGIN: u32 = u32::MAX;
    /// The origin of code that serves several IR instructions.
    pub const SHARED_ORIGIN: u32 = u32::MAX - 1;

    #[inline]
    pub fn new<const N: usize>(opcode: Opcode, aux: u16, given: [Operand; N]) -> Self {
        let mut operands = [Operand::NONE; MAX_OPERANDS];
        operands[..N].copy_from_slice(&given);
        Self { opcode, aux, operands, origin: Self::NO_ORIGIN }
    }

    /// A bit for each operand that looks like a virtual register, which raw ones can by chance.
    #[inline(always)]
    pub fn vreg_mask(&self) -> u8 {
        Operand::mask(&self.operands, &[VREG])
    }

    /// The same for blocks.
    #[inline(always)]
    pub fn block_mask(&self) -> u8 {
        Operand::mask(&self.operands, &[BLOCK])
    }

    /// The same for blocks, and for the lists and tables that may hold some.
    #[inline(always)]
    pub(crate) fn target_mask(&self) -> u8 {
        Operand::mask(&self.operands, &[BLOCK, LIST, TABLE])
    }

    /// The index and name of each virtual register among the operands of `mask`.
    #[inline(always)]
    pub fn vregs_at(&self, mask: u8) -> impl Iterator<Item = (usize, VReg)> {
        let found = mask & self.vreg_mask();
        positions(found).filter_map(|index| Some((index, self.operands[index].vreg()?)))
    }

    /// The type that a generic instruction works in, which is usually that of its result.
    #[inline]
    pub fn ty(&self) -> Ty {
        Ty::from_code(self.aux)
    }

    /// The type of what is compared or converted.
    #[inline]
    pub fn source_ty(&self) -> Ty {
        Ty::from_code(self.aux >> 4)
    }

    #[inline]
    pub fn cond(&self) -> Cond {
        Cond::ALL[usize::from(self.aux >> 8)]
    }

    #[inline]
    pub fn access(&self) -> Access {
        let field = |shift: u16, bits: u16| (self.aux >> shift & ((1 << bits) - 1)) as u8;
        Access {
            log2_bytes: field(4, 3),
            log2_align: field(7, 3),
            order: Order::ALL[usize::from(field(10, 2))],
            volatile: field(12, 1) != 0,
            signed: field(13, 1) != 0,
        }
    }
}

/// The `aux` of an instruction that has [`Inst::source_ty`].
#[inline]
pub fn convert_aux(ty: Ty, source: Ty) -> u16 {
    ty as u16 | (source as u16) << 4
}

/// A comparison. Of the float ones, `O` is false and `U` is true if either side is a NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cond {
    Eq,
    Ne,
    Ult,
    Uge,
    Ugt,
    Ule,
    Slt,
    Sge,
    Sgt,
    Sle,
    FOeq,
    FUne,
    FOlt,
    FUge,
    FOgt,
    FUle,
    FOle,
    FUgt,
    FOge,
    FUlt,
    FOne,
    FUeq,
    FOrd,
    FUno,
}

impl Cond {
    /// In order of declaration, where each stands next to its inverse.
    pub const ALL: [Self; 24] = {
        use Cond::*;
        [
            Eq, Ne, Ult, Uge, Ugt, Ule, Slt, Sge, Sgt, Sle, FOeq, FUne, FOlt, FUge, FOgt, FUle,
            FOle, FUgt, FOge, FUlt, FOne, FUeq, FOrd, FUno,
        ]
    };

    /// The `aux` of a comparison of two `source` values, in an instruction that gives a `ty`.
    #[inline]
    pub fn aux(self, ty: Ty, source: Ty) -> u16 {
        convert_aux(ty, source) | (self as u16) << 8
    }

    /// True exactly when this is false.
    #[inline]
    pub fn inverse(self) -> Self {
        Self::ALL[self as usize ^ 1]
    }

    /// The same test with its operands exchanged.
    pub fn swapped(self) -> Self {
        use Cond::*;
        match self {
            Ult => Ugt,
            Ugt => Ult,
            Ule => Uge,
            Uge => Ule,
            Slt => Sgt,
            Sgt => Slt,
            Sle => Sge,
            Sge => Sle,
            FOlt => FOgt,
            FOgt => FOlt,
            FOle => FOge,
            FOge => FOle,
            FUlt => FUgt,
            FUgt => FUlt,
            FUle => FUge,
            FUge => FUle,
            symmetric => symmetric,
        }
    }

    #[inline]
    pub fn is_float(self) -> bool {
        self as u8 >= Self::FOeq as u8
    }

    #[inline]
    pub fn is_signed(self) -> bool {
        matches!(self, Self::Slt | Self::Sge | Self::Sgt | Self::Sle)
    }

    #[inline]
    pub fn is_equality(self) -> bool {
        matches!(self, Self::Eq | Self::Ne)
    }
}

/// How strongly an access or a fence is ordered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Order {
    #[default]
    Plain,
    /// Indivisible, and ordered with nothing.
    Relaxed,
    /// Acquire for a load, release for a store, and both for anything else.
    AcquireRelease,
    Sequential,
}

impl Order {
    const ALL: [Self; 4] = [Self::Plain, Self::Relaxed, Self::AcquireRelease, Self::Sequential];
}

/// A memory access. One narrower than its integer type extends or truncates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Access {
    /// An `F80` counts as 16 bytes, but touches only 10.
    pub log2_bytes: u8,
    pub log2_align: u8,
    pub order: Order,
    pub volatile: bool,
    /// A narrow load extends its sign, not zeros.
    pub signed: bool,
}

impl Access {
    #[inline]
    pub fn aux(self, ty: Ty) -> u16 {
        ty as u16
            | u16::from(self.log2_bytes) << 4
            | u16::from(self.log2_align.min(7)) << 7
            | (self.order as u16) << 10
            | u16::from(self.volatile) << 12
            | u16::from(self.signed) << 13
    }

    #[inline]
    pub fn bytes(self) -> u32 {
        1 << self.log2_bytes
    }

    #[inline]
    pub fn is_aligned(self) -> bool {
        self.log2_align >= self.log2_bytes
    }

    /// Whether it may be dropped, moved or merged like an ordinary computation.
    #[inline]
    pub fn is_plain(self) -> bool {
        self.order == Order::Plain && !self.volatile
    }
}

/// The `aux` of [`op::CFI`](crate::op::CFI). Its operands are a DWARF register and an offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cfi {
    /// The frame address is the register plus the offset.
    DefCfa,
    DefCfaOffset,
    DefCfaRegister,
    /// The register is saved at the frame address plus the offset.
    Offset,
    Restore,
    RememberState,
    RestoreState,
    /// AArch64: the return address becomes signed, or stops being so.
    NegateReturnAddressState,
}

impl Cfi {
    pub const ALL: [Self; 8] = [
        Self::DefCfa,
        Self::DefCfaOffset,
        Self::DefCfaRegister,
        Self::Offset,
        Self::Restore,
        Self::RememberState,
        Self::RestoreState,
        Self::NegateReturnAddressState,
    ];

    pub fn inst(self, register: u16, offset: i32) -> Inst {
        let operands = [Operand::raw(register.into()), Operand::raw(offset)];
        Inst::new(crate::op::CFI, self as u16, operands)
    }
}
