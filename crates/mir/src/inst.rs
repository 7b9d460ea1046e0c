//! The instruction, and what generic ones keep in `aux`.

use crate::operand::{BLOCK, LIST, TABLE, VREG};
use crate::{ListId, MAX_OPERANDS, Opcode, Operand, Ty, VReg, op, positions};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Inst {
    pub opcode: Opcode,
    /// A generic opcode has its type in the low byte, and a second type, a comparison or an access in
    /// the high one. A target's opcodes use these bits as they like.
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

    /// The list of an instruction whose opcode has [`Traits::LIST`](crate::Traits::LIST), or the
    /// arguments of a jump.
    #[inline]
    pub fn list(&self) -> Option<ListId> {
        self.operands[0].list()
    }

    /// The first operand, which is the result of an instruction that has one.
    #[inline]
    pub fn result(&self) -> Operand {
        self.operands[0]
    }

    /// The type that a generic instruction works in, which is usually that of its result.
    #[inline]
    pub fn ty(&self) -> Ty {
        Ty::from_aux(self.aux)
    }

    /// The type of what a generic instruction compares or converts.
    #[inline]
    pub fn source_ty(&self) -> Ty {
        match self.opcode {
            op::FCONVERT => Ty::from_aux(self.aux >> 8),
            _ => self.comparison().ty,
        }
    }

    #[inline]
    pub fn cond(&self) -> Cond {
        Cond::ALL[usize::from(self.aux >> 8 & 31)]
    }

    /// Only a `COMPARE` may compare vectors, and those have as many lanes as its result.
    #[inline]
    pub(crate) fn comparison(&self) -> Comparison {
        let shape = if self.opcode == op::COMPARE { self.ty() } else { Ty::S32 };
        Comparison { cond: self.cond(), ty: shape.with_lane_code((self.aux >> 13) as u8) }
    }

    #[inline]
    pub fn access(&self) -> Access {
        let field = |shift: u16, bits: u16| (self.aux >> shift & ((1 << bits) - 1)) as u8;
        Access {
            log2_bytes: field(8, 3),
            is_aligned: field(11, 1) != 0,
            order: Order::ALL[usize::from(field(12, 2))],
            volatile: field(14, 1) != 0,
            signed: field(15, 1) != 0,
        }
    }
}

/// A test of two values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Comparison {
    pub cond: Cond,
    /// The type of each. Its lanes are neither `BF16` nor `S1`.
    pub ty: Ty,
}

impl Comparison {
    #[inline]
    pub(crate) fn aux(self) -> u16 {
        debug_assert!((self.ty.lane_kind() as u8) < 8);
        (self.cond as u16) << 8 | self.ty.aux() << 13
    }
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

/// How a gather or a scatter finds each lane: at its base, plus a signed index times the scale.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Indexing {
    /// It has as many lanes as are accessed, even if its register has more.
    pub indices: Ty,
    pub log2_scale: u8,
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
    /// The address is a multiple of that size.
    pub is_aligned: bool,
    pub order: Order,
    pub volatile: bool,
    /// A narrow load extends its sign, not zeros.
    pub signed: bool,
}

impl Access {
    /// A plain and aligned access to all of a `ty`.
    #[inline]
    pub fn whole(ty: Ty) -> Self {
        Self { log2_bytes: ty.bytes().trailing_zeros() as u8, is_aligned: true, ..Self::default() }
    }

    #[inline]
    pub fn aux(self, ty: Ty) -> u16 {
        ty.aux()
            | u16::from(self.log2_bytes) << 8
            | u16::from(self.is_aligned) << 11
            | (self.order as u16) << 12
            | u16::from(self.volatile) << 14
            | u16::from(self.signed) << 15
    }

    #[inline]
    pub fn bytes(self) -> u32 {
        1 << self.log2_bytes
    }

    /// Whether it may be dropped, moved or merged like an ordinary computation.
    #[inline]
    pub fn is_plain(self) -> bool {
        self.order == Order::Plain && !self.volatile
    }
}
