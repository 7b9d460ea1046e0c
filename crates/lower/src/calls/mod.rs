//! Moves values to and from the places that a [`CallLayout`] gives them.

pub(crate) mod boundary;
mod moves;
pub(crate) mod parts;
pub(crate) mod runtime;
pub(crate) mod site;
pub(crate) mod tail;
pub mod variadic;

use ir::FunctionFlags;
use mir::{Block, Operand};

use crate::abi::CallLayout;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CallKind {
    Plain,
    /// An exception goes to this landing pad.
    Invoke(Block),
    /// It takes over this function's frame, and ends the block.
    Tail,
}

pub(crate) struct CallSite<'a> {
    pub layout: &'a CallLayout,
    pub callee: Operand,
    /// A value for each parameter.
    pub arguments: &'a [Operand],
    pub kind: CallKind,
    /// Those of the call and of its callee.
    pub flags: FunctionFlags,
    /// What [`enter`](crate::calls::boundary::enter) gave, if a tail call hands the unnamed arguments on.
    pub forwarded: &'a [Operand],
}
