//! Hands a selected function to the allocator, with the registers that its frame leaves.

use basis::{Error, Result};
use mir::{Function, Isa, Rewriter};
use regalloc::{Registers, Strategy};

use crate::{Backend, Frame};

/// Keeps its memory from one function to the next.
pub struct Allocator {
    allocator: regalloc::Allocator,
    /// Each allocation is proved.
    verifies: bool,
}

impl Allocator {
    pub fn new(verifies: bool) -> Self {
        Self { allocator: regalloc::Allocator::default(), verifies }
    }

    /// Fills in [`Frame::written`] and [`Frame::saved`].
    pub fn run(
        &mut self,
        function: &mut Function,
        frame: &mut Frame,
        backend: &dyn Backend,
        isa: &Isa,
        rewriter: &mut Rewriter,
    ) -> Result<()> {
        let allocatable = backend.allocatable(frame);
        let registers =
            Registers { allocatable, callee_saved: allocatable.without(frame.needs.clobbers) };
        let strategy = if frame.needs.is_stepped { Strategy::Fast } else { Strategy::Global };
        let written =
            self.allocator.run(function, isa, &registers, strategy, self.verifies, rewriter);
        frame.written =
            written.map_err(|fault| Error::new(format!("cannot allocate registers: {fault}")))?;
        frame.saved = frame.written & registers.callee_saved;
        Ok(())
    }
}
