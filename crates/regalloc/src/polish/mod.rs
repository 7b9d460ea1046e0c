//! Improvements that need to see the walk's finished output. They follow only a plan.

mod redundant;
mod speculate;
pub mod stores;

use mir::flow::Flow;
use mir::{Function, Isa, Rewriter, UnitMask};

use crate::classes::Classes;
use redundant::Facts;

/// What the walk knew at the start of a block.
#[derive(Clone, Copy, Default)]
pub struct Opening {
    pub live: UnitMask,
    pub weight: f32,
}

#[derive(Default)]
pub struct Polish {
    facts: Facts,
    /// By node: its code has moved into its predecessor.
    is_emptied: Vec<bool>,
}

impl Polish {
    /// `openings` is by block.
    pub fn run(
        &mut self,
        function: &mut Function,
        isa: &Isa,
        classes: &Classes,
        flow: &mut Flow,
        openings: &[Opening],
        rewriter: &mut Rewriter,
    ) {
        flow.compute(function, isa);
        let old = &*rewriter.take(function);
        self.facts.reset(classes.bank, classes.allocatable);
        self.is_emptied.clear();
        self.is_emptied.resize(flow.nodes.len(), false);
        for (index, node) in flow.nodes.iter().enumerate() {
            let (start, end) = (node.start as usize, node.end as usize);
            let mut runs = [start..end, 0..0, 0..0];
            if self.is_emptied[index] {
                runs = [start..start + 1, end - 1..end, 0..0];
            } else if let Some((edge, place)) =
                speculate::find(isa, classes.bank, flow, old, openings, index)
            {
                self.is_emptied[edge] = true;
                let edge = &flow.nodes[edge];
                runs = [start..place, edge.start as usize + 1..edge.end as usize - 1, place..end];
            }
            self.facts.enter((!flow.is_root(index)).then_some(node.last_predecessor as usize));
            for position in runs.into_iter().flatten() {
                let inst = self.facts.simplify(function, isa, old, position);
                function.insts.extend(inst);
            }
            self.facts.leave();
        }
    }
}
