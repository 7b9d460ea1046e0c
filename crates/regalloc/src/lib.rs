//! Register allocation: from SSA form over virtual registers to physical registers and spill slots.
//!
//! One forward `walk` gives every operand its register. It knows which value each register
//! holds, and when it runs out it evicts the value whose next use is furthest away. That is
//! the whole of [`Strategy::Fast`]. [`Strategy::Global`] first makes a `plan` for the values that
//! live long, has the same walk follow it, and then gives the result a `polish`.
//!
//! All of that sees one bank of registers, and is repeated for each that the function uses.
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

mod banks;
mod check;
mod classes;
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
use mir::{BANKS, Function, Goal, Isa, RegSet, Rewriter, VReg};

use classes::Classes;
use plan::Plan;
use polish::Polish;
use values::Values;

/// The register units that one function may use.
#[derive(Clone, Copy, Debug)]
pub struct Registers {
    pub allocatable: RegSet,
    pub callee_saved: RegSet,
    /// What saving and restoring one more of those costs, in reloads.
    pub save_cost: f32,
    /// Those that make an instruction longer, and that are taken last of equals.
    pub long: RegSet,
    /// Where it is not speed, a longer instruction is a cost. For the least size, all blocks weigh the same.
    pub goal: Goal,
}

impl Registers {
    pub const USUAL_SAVE_COST: f32 = 0.65;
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
    /// The results of `CHEAP` instructions that deserve a register beyond their block, each with the
    /// number of instructions that repeating it takes. No list may name them. Set it for each run.
    pub kept_constants: Vec<(VReg, u8)>,
    classes: [Classes; BANKS],
    flow: Flow,
    values: Values,
    plan: Plan,
    buffers: walk::Buffers,
    polish: Polish,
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
        let in_use = banks::in_use(function, isa);
        let mut written = RegSet::EMPTY;
        for bank in (0..=in_use.ilog2() as u8).rev().filter(|bank| in_use >> bank & 1 != 0) {
            if in_use != 1 {
                banks::expose(function, isa, bank);
            }
            self.classes[usize::from(bank)].update(isa, registers, bank);
            let is_planned = self.prepare(function, isa, bank, strategy);
            written |= self.rewrite(function, isa, bank, is_planned, rewriter)?;
        }
        if let Some(original) = original {
            original.check(function, isa, registers, written)?;
        }
        Ok(written)
    }

    /// Scans the values of one bank, and says whether it has made a plan for them.
    fn prepare(&mut self, function: &Function, isa: &Isa, bank: u8, strategy: Strategy) -> bool {
        let classes = &self.classes[usize::from(bank)];
        self.flow.compute(function, isa);
        // A second return from `setjmp` follows no edge, so exact liveness would miss it.
        let is_planned = strategy == Strategy::Global && !function.calls_returns_twice && {
            self.values.compute(function, isa, &self.flow, classes, Strategy::Global);
            self.values.keep(&self.kept_constants);
            self.plan.compute(function, isa, classes, &self.flow, &mut self.values)
        };
        if !is_planned {
            self.values.compute(function, isa, &self.flow, classes, Strategy::Fast);
        }
        is_planned
    }

    /// Gives registers to the values of one bank.
    fn rewrite(
        &mut self,
        function: &mut Function,
        isa: &Isa,
        bank: u8,
        is_planned: bool,
        rewriter: &mut Rewriter,
    ) -> Result<RegSet, String> {
        let (classes, plan) = (&self.classes[usize::from(bank)], is_planned.then_some(&self.plan));
        let old = &*rewriter.take(function);
        let job = walk::Job { isa, classes, input: old, flow: &self.flow, plan };
        let walk = if is_planned { walk::run::<true> } else { walk::run::<false> };
        let written = walk(job, function, &mut self.values, &mut self.buffers)?;
        if let Some(plan) = plan {
            self.buffers.ledger.settle(function, plan, &self.values, rewriter);
            let openings = &self.buffers.openings;
            self.polish.run(function, isa, classes, &mut self.flow, openings, rewriter);
        }
        Ok(written)
    }
}
