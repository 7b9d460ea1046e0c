//! The one way to change a stream: copy it to the other buffer, with the changes.
//!
//! Nothing is ever inserted into the middle of a stream, so a pass takes linear time however much
//! it changes, and positions in the old stream hold until the pass is done.

use crate::{Function, Inst, op};

impl Inst {
    /// Takes the place of an instruction that has gone, so that positions hold until its pass has ended.
    pub fn gap() -> Self {
        Self::new(op::COPY, 0, [])
    }

    #[inline]
    pub fn is_gap(&self) -> bool {
        self.opcode == op::COPY && self.result().is_none()
    }
}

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

    /// Puts each instruction before its position. Those for one position keep their order.
    pub fn insert(&mut self, function: &mut Function, insertions: &mut [(u32, Inst)]) {
        insertions.sort_by_key(|insertion| insertion.0);
        let (old, mut done) = (&*self.take(function), 0);
        for &(position, inst) in &*insertions {
            function.insts.extend_from_slice(&old[done..position as usize]);
            function.insts.push(inst);
            done = position as usize;
        }
        function.insts.extend_from_slice(&old[done..]);
    }
}
