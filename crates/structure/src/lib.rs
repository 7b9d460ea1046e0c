//! Structured control flow, for targets that cannot jump just anywhere.
//!
//! A [`Structurer`] gives each loop of a function one entry, and then lists the blocks so that every
//! edge leads forward or to the start of a loop around it, and the blocks of each loop stand
//! together. It works on MIR in SSA form, generic or selected, in nearly linear time.
//!
//! This crate is internal to Downhaul and has no stable interface.

mod cycles;
mod dispatch;
mod nesting;

use mir::flow::Flow;
use mir::{Block, Function, Isa, Ranking};

use cycles::Cycles;
use nesting::Nester;
pub use nesting::{Nesting, Position};

/// An exception would enter a loop from the side, or start it. Such an edge can take no code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UnwindsIntoLoop;

/// Keeps its memory from one function to the next.
#[derive(Default)]
pub struct Structurer {
    flow: Flow,
    ranking: Ranking,
    cycles: Cycles,
    nester: Nester,
}

impl Structurer {
    /// Adds blocks to an irreducible function, and fills `nesting`. A block for which `encloses`
    /// holds, which must be a landing pad, starts a region of all the blocks that it dominates.
    pub fn run(
        &mut self,
        function: &mut Function,
        isa: &Isa,
        encloses: Option<&dyn Fn(Block) -> bool>,
        nesting: &mut Nesting,
    ) -> Result<(), UnwindsIntoLoop> {
        nesting.keeps_dominance = true;
        if self.nest(function, isa, encloses, nesting)? {
            return Ok(());
        }
        self.cycles.find(&self.flow, &self.ranking);
        dispatch::insert(function, isa, &self.flow, &self.cycles)?;
        nesting.keeps_dominance = !self.cycles.is_flattened;
        let is_reducible = self.nest(function, isa, encloses, nesting)?;
        assert!(is_reducible, "a loop still has several entries");
        Ok(())
    }

    fn nest(
        &mut self,
        function: &Function,
        isa: &Isa,
        encloses: Option<&dyn Fn(Block) -> bool>,
        nesting: &mut Nesting,
    ) -> Result<bool, UnwindsIntoLoop> {
        self.flow.compute(function, isa);
        self.ranking.compute(&self.flow);
        self.nester.run(function, &self.flow, &self.ranking, encloses, nesting)
    }
}
