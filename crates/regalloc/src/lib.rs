//! Register allocation: from SSA form over virtual registers to physical registers and spill slots.
//!
//! One forward `walk` gives every operand its register. It knows which value each register
//! holds, and when it runs out it evicts the value whose next use is furthest away. That is
//! the whole of [`Strategy::Fast`]. [`Strategy::Global`] first makes a `plan` for the values that
//! live long, has the same walk follow it, and then gives the result a `polish`.
//!
//! # Invariants
//!
//! - Afterwards no virtual register, jump argument or block parameter remains.
//! - The only new instructions are `COPY`, `SPILL`, `RELOAD`, repeats of `CHEAP` instructions, and
//!   the labels and jumps of blocks that split an edge. A `CHEAP` instruction may move to its uses.
//! - Nothing comes between a branch and its jump, or on the edge of an indirect jump or to a
//!   landing pad.
//!
//! This crate is internal to Downhaul. Its interface is not stable.

mod bank;
mod check;
mod emit;
mod moves;
mod operands;
mod plan;
mod polish;
#[cfg(test)]
mod tests;
mod values;
mod walk;

use mir::flow::Flow;
use mir::{Function, Isa, RegSet, Rewriter};

use bank::Banks;
use plan::Plan;
use polish::Polish;
use polish::slots::SlotOrder;
use values::Values;

/// The register units that one function may use.
#[derive(Clone, Copy, Debug)]
pub struct Registers {
    pub allocatable: RegSet,
    pub callee_saved: RegSet,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strategy {
    /// Values stay in registers along branches, and pass through memory where paths meet.
    Fast,
    /// Values stay in registers across the whole function, the busiest first.
    Global,
}

/// Keeps its memory from one function to the next.
#[derive(Default)]
pub struct Allocator {
    flow: Flow,
    values: Values,
    plan: Plan,
    buffers: walk::Buffers,
    polish: Polish,
    slot_order: SlotOrder,
}

impl Allocator {
    /// Allocates `function` in place, and gives every unit that it then writes or clobbers.
    ///
    /// It fails if an instruction asks for more than the registers can give. With `check`, it
    /// also proves the result, and fails if that is wrong.
    pub fn run(
        &mut self,
        function: &mut Function,
        isa: &Isa,
        registers: &Registers,
        strategy: Strategy,
        check: bool,
        rewriter: &mut Rewriter,
    ) -> Result<RegSet, String> {
        let original = check.then(|| check::Original::of(function));
        let first_slot = function.slots.len();
        let banks = Banks::new(isa, registers);
        self.flow.compute(function, isa);
        // A second return from `setjmp` follows no edge, so exact liveness would miss it.
        let is_planned = strategy == Strategy::Global && !function.calls_returns_twice && {
            self.values.compute(function, isa, &self.flow, registers, Strategy::Global);
            self.plan.compute(function, isa, &banks, &self.flow, &mut self.values)
        };
        if !is_planned {
            self.values.compute(function, isa, &self.flow, registers, Strategy::Fast);
        }
        let plan = is_planned.then_some(&self.plan);
        let old = &*rewriter.take(function);
        let job = walk::Job { isa, banks: &banks, input: old, flow: &self.flow, plan };
        let walk = if is_planned { walk::run::<true> } else { walk::run::<false> };
        let written = walk(job, function, &mut self.values, &mut self.buffers)?;
        if let Some(plan) = plan {
            self.buffers.ledger.settle(function, plan, &self.values, rewriter);
            let (allocatable, openings) = (registers.allocatable, &self.buffers.openings);
            self.polish.run(function, isa, allocatable, &mut self.flow, openings, rewriter);
            self.slot_order.run(function, first_slot);
        }
        if let Some(original) = original {
            original.check(function, isa, registers, written)?;
        }
        Ok(written)
    }
}
