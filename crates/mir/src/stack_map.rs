//! What a runtime is told of a call: where values are while it runs, and which bytes it may rewrite.

use crate::Slot;

/// A call's [list](crate::OperandList::stack_map) names one.
#[derive(Clone, Debug)]
pub struct StackMap {
    pub id: u64,
    pub kind: SiteKind,
    /// What takes the place of the call instruction.
    pub patch: Option<Patch>,
    /// Each with its size in bytes.
    pub values: Vec<(Recorded, u16)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SiteKind {
    /// It is recorded at the address that the call returns to.
    Statepoint,
    /// These two are recorded at their first byte.
    StackMap,
    /// It also records the registers that must be kept.
    Patchpoint,
}

/// So many bytes, which start with a call of the target and go on with instructions that do nothing.
#[derive(Clone, Copy, Debug)]
pub struct Patch {
    pub bytes: u32,
    pub target: PatchTarget,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PatchTarget {
    Nothing,
    Address(u64),
    /// The symbol that the call instruction names.
    Callee,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recorded {
    Constant(i64),
    /// The address of a slot.
    Address(Slot),
    /// What a slot holds. A collector may change it during the call.
    Contents(Slot),
    /// The next use in the call's list that has no fixed register.
    Use,
    /// The definition there that has none.
    Definition,
}
