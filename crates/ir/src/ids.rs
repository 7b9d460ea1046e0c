//! The names of blocks, globals and values.

use std::borrow::Cow;

use cranelift_entity::entity_impl;

/// Blocks are numbered in the order in which the input defines them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockId(u32);
entity_impl!(BlockId, "block");

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GlobalId(u32);
entity_impl!(GlobalId, "global");

/// An operand: a local value or a constant, in 32 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    /// An argument or an instruction's result. Arguments come first.
    Local(u32),
    /// An index into the constants of the body.
    BodyConstant(u32),
    /// An index into the constants of the module.
    ModuleConstant(u32),
}

impl Value {
    pub const MAX_INDEX: u32 = (1 << 30) - 1;

    pub const fn local(index: u32) -> Self {
        Self(index)
    }

    pub const fn body_constant(index: u32) -> Self {
        Self(1 << 30 | index)
    }

    pub const fn module_constant(index: u32) -> Self {
        Self(2 << 30 | index)
    }

    #[inline]
    pub fn kind(self) -> ValueKind {
        match self.0 >> 30 {
            0 => ValueKind::Local(self.0),
            1 => ValueKind::BodyConstant(self.0 & Self::MAX_INDEX),
            _ => ValueKind::ModuleConstant(self.0 & Self::MAX_INDEX),
        }
    }
}

/// Bytes that need not be UTF-8, borrowed from the input where they can be.
pub type Name<'a> = Cow<'a, [u8]>;
