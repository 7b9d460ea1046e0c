//! What prologues and epilogues tell an unwinder.

use crate::{Inst, Operand, op};

/// The `aux` of [`op::UNWIND`], which follows the instruction that took the step. Its operands are
/// a DWARF register and a number of bytes. `mc::UnwindStep` says what each means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnwindKind {
    /// A push that another follows directly.
    EarlyPush,
    Push,
    Allocate,
    Save,
    CopyToFramePointer,
    SetFramePointer,
    ToggleSignature,
    Depth,
    LeaveFramePointer,
    Rebase,
    Restore,
    Remember,
    Recall,
}

impl UnwindKind {
    pub const ALL: [Self; 13] = [
        Self::EarlyPush,
        Self::Push,
        Self::Allocate,
        Self::Save,
        Self::CopyToFramePointer,
        Self::SetFramePointer,
        Self::ToggleSignature,
        Self::Depth,
        Self::LeaveFramePointer,
        Self::Rebase,
        Self::Restore,
        Self::Remember,
        Self::Recall,
    ];

    #[inline]
    pub fn inst(self, register: u16, bytes: i32) -> Inst {
        Inst::new(op::UNWIND, self as u16, [Operand::raw(register.into()), Operand::raw(bytes)])
    }
}
