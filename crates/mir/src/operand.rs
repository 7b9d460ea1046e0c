//! Operands, in 32 bits each.

use cranelift_entity::entity_impl;
use wide::u32x4;

use crate::PReg;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VReg(u32);
entity_impl!(VReg, "%");

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Block(u32);
entity_impl!(Block, "bb");

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot(u32);
entity_impl!(Slot, "slot");

impl Slot {
    /// The stack pointer at a call: where the arguments of callees go.
    pub const OUTGOING: Self = Self(0);
    /// The caller's stack pointer at its call, which is also the canonical frame address.
    pub const INCOMING: Self = Self(1);
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SymbolId(u32);
entity_impl!(SymbolId, "symbol");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ListId(u32);
entity_impl!(ListId, "list");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct TableId(u32);
entity_impl!(TableId, "table");

/// A tag and 28 bits, or 32 plain bits where the opcode's role is [`Role::Raw`](crate::Role).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Operand(u32);

/// Constants have no type of their own: a use reads as many low bits as its type has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    VReg(VReg),
    PReg(PReg),
    /// A small constant, sign-extended.
    Imm(i32),
    /// An index into [`Function::constants`](crate::Function::constants).
    Const(u32),
    /// The address of a frame slot.
    Slot(Slot),
    /// The address of a symbol.
    Symbol(SymbolId),
    Block(Block),
    List(ListId),
    Table(TableId),
    /// Several operands that make up one value. Only the builder has these; no instruction does.
    Bundle(u32),
    None,
}

const PAYLOAD_BITS: u32 = 28;
const PAYLOAD: u32 = (1 << PAYLOAD_BITS) - 1;

pub(crate) const VREG: u32 = 0;
const PREG: u32 = 1;
const IMM: u32 = 2;
const CONST: u32 = 3;
const SLOT: u32 = 4;
const SYMBOL: u32 = 5;
pub(crate) const BLOCK: u32 = 6;
pub(crate) const LIST: u32 = 7;
pub(crate) const TABLE: u32 = 8;
const BUNDLE: u32 = 9;
const PARKED: u32 = 10;

impl Operand {
    pub const NONE: Self = Self(u32::MAX);
    pub const ZERO: Self = Self::small(0);
    pub const ONE: Self = Self::small(1);
    pub const ALL_ONES: Self = Self::small(-1);
    /// No table of a function may have more entries.
    pub const MAX_INDEX: u32 = PAYLOAD;

    #[inline]
    const fn tagged(tag: u32, payload: u32) -> Self {
        Self(tag << PAYLOAD_BITS | payload & PAYLOAD)
    }

    #[inline]
    const fn payload(self, tag: u32) -> Option<u32> {
        if self.0 >> PAYLOAD_BITS == tag { Some(self.0 & PAYLOAD) } else { None }
    }

    #[inline]
    pub const fn small(value: i16) -> Self {
        Self::tagged(IMM, value as u32)
    }

    /// A constant, if it fits. [`Function::int`](crate::Function::int) takes any.
    #[inline]
    pub fn try_imm(value: i64) -> Option<Self> {
        let limit = 1 << (PAYLOAD_BITS - 1);
        (-limit..limit).contains(&value).then(|| Self::tagged(IMM, value as u32))
    }

    pub(crate) fn pooled(index: usize) -> Self {
        Self::tagged(CONST, index as u32)
    }

    pub fn bundle(index: usize) -> Self {
        Self::tagged(BUNDLE, index as u32)
    }

    /// A virtual register that reads as [`Kind::None`], while another bank is being allocated.
    #[inline]
    pub fn park(vreg: VReg) -> Self {
        Self::tagged(PARKED, vreg.0)
    }

    #[inline]
    pub fn parked(self) -> Option<VReg> {
        self.payload(PARKED).map(VReg)
    }

    #[inline]
    pub const fn register(register: PReg) -> Self {
        Self::tagged(PREG, register.bits() as u32)
    }

    /// For a [`Role::Raw`](crate::Role) position.
    #[inline]
    pub const fn raw(bits: i32) -> Self {
        Self(bits as u32)
    }

    #[inline]
    pub const fn as_raw(self) -> i32 {
        self.0 as i32
    }

    #[inline]
    pub fn kind(self) -> Kind {
        let payload = self.0 & PAYLOAD;
        match self.0 >> PAYLOAD_BITS {
            VREG => Kind::VReg(VReg(payload)),
            PREG => Kind::PReg(PReg::from_bits(payload as u16)),
            IMM => Kind::Imm((payload << (32 - PAYLOAD_BITS)) as i32 >> (32 - PAYLOAD_BITS)),
            CONST => Kind::Const(payload),
            SLOT => Kind::Slot(Slot(payload)),
            SYMBOL => Kind::Symbol(SymbolId(payload)),
            BLOCK => Kind::Block(Block(payload)),
            LIST => Kind::List(ListId(payload)),
            TABLE => Kind::Table(TableId(payload)),
            BUNDLE => Kind::Bundle(payload),
            _ => Kind::None,
        }
    }

    #[inline]
    pub fn preg(self) -> Option<PReg> {
        self.payload(PREG).map(|bits| PReg::from_bits(bits as u16))
    }

    /// The first unit of what is known to be a physical register.
    #[inline]
    pub fn unit(self) -> u8 {
        debug_assert!(self.preg().is_some(), "{:?} is not a physical register", self.kind());
        self.0 as u8
    }

    #[inline]
    pub fn is_constant(self) -> bool {
        matches!(self.0 >> PAYLOAD_BITS, IMM | CONST)
    }

    /// A bit for each operand that has one of `tags`.
    ///
    /// Testing all at once takes no branch, and which of them pass is hard to predict.
    #[inline(always)]
    pub(crate) fn mask(operands: &[Self; MAX_OPERANDS], tags: &[u32]) -> u8 {
        let four_from = |first: usize| {
            let words = u32x4::from_array(std::array::from_fn(|at| operands[first + at].0));
            let tag = words >> PAYLOAD_BITS;
            let found =
                tags.iter().fold(u32x4::ZERO, |any, &one| any | tag.simd_eq(u32x4::splat(one)));
            found.to_bitmask() << first
        };
        (four_from(0) | four_from(MAX_OPERANDS - 4)) as u8
    }

    #[inline]
    pub fn is_none(self) -> bool {
        self == Self::NONE
    }
}

impl From<PReg> for Operand {
    #[inline]
    fn from(register: PReg) -> Self {
        Self::register(register)
    }
}

macro_rules! indexed_operands {
    ($($getter:ident $id:ident $tag:ident,)*) => {$(
        impl From<$id> for Operand {
            #[inline]
            fn from(id: $id) -> Self {
                Self::tagged($tag, id.0)
            }
        }

        impl Operand {
            #[inline]
            pub fn $getter(self) -> Option<$id> {
                self.payload($tag).map($id)
            }
        }
    )*};
}

indexed_operands! {
    vreg VReg VREG,
    slot Slot SLOT,
    symbol SymbolId SYMBOL,
    block Block BLOCK,
    list ListId LIST,
    table TableId TABLE,
}

pub const MAX_OPERANDS: usize = 6;
