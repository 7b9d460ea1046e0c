//! Hands a selected function to the allocator, with the registers that its frame leaves.

use basis::{Error, Result};
use mir::{Function, Isa, RegSet, Rewriter};
use regalloc::{Registers, Strategy};

use crate::constants::Sharer;
use crate::{Backend, Frame};

/// The longer a function is, the less its prologue counts. At this many instructions it counts half.
const LONG_FUNCTION: f32 = 300.0;

/// Keeps its memory from one function to the next.
pub struct Allocator {
    allocator: regalloc::Allocator,
    sharer: Sharer,
    /// Each allocation is proved.
    verifies: bool,
}

impl Allocator {
    pub fn new(verifies: bool) -> Self {
        Self { allocator: regalloc::Allocator::default(), sharer: Sharer::default(), verifies }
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
        let tuning = if frame.needs.is_stepped { None } else { backend.tuning() };
        let kept = &mut self.allocator.kept_constants;
        kept.clear();
        if let Some(tuning) = tuning {
            self.sharer.run(function, frame.needs.has_loops, kept, tuning, isa, rewriter);
        }
        let allocatable = backend.allocatable(frame);
        let callee_saved = allocatable.without(frame.needs.clobbers);
        let save_cost = tuning.map_or(Registers::USUAL_SAVE_COST, |tuning| tuning.save_cost());
        let save_cost = save_cost * LONG_FUNCTION / (LONG_FUNCTION + function.insts.len() as f32);
        let long = tuning.map_or(RegSet::EMPTY, |tuning| tuning.long_registers());
        let registers =
            Registers { allocatable, callee_saved, save_cost, long, goal: frame.needs.goal };
        let strategy = if frame.needs.is_stepped { Strategy::Fast } else { Strategy::Global };
        backend.allocate(function, &mut |function| {
            let written =
                self.allocator.run(function, isa, &registers, strategy, self.verifies, rewriter);
            frame.written |= written
                .map_err(|fault| Error::new(format!("cannot allocate registers: {fault}")))?;
            Ok(())
        })?;
        frame.saved = frame.written & registers.callee_saved;
        Ok(())
    }
}
