//! The one way to change a stream: copy it to the other buffer, with the changes.
//!
//! Nothing is ever inserted into the middle of a stream, so a pass takes linear time however much
//! it changes, and positions in the old stream hold until the pass is done.

use crate::{Function, Inst};

/// The other buffer. A worker keeps one for all its passes and functions.
#[derive(Default)]
pub struct Rewriter {
    old: Vec<Inst>,
}

impl Rewriter {
    /// Gives the function's instructions, and leaves it none. The pass then appends the new ones.
    #[inline]
    pub fn take(&mut self, function: &mut Function) -> &mut [Inst] {
        std::mem::swap(&mut self.old, &mut function.insts);
        function.insts.clear();
        function.insts.reserve(self.old.len());
        &mut self.old
    }
}
