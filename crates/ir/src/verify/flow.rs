//! The rules about edges: where they may lead, that PHIs match them, and what dominates what.

use cranelift_entity::EntityRef;

use super::dominators::{Dominators, Predecessors};
use super::uses::{Home, Uses, not_dominated};
use crate::print::{brief, constant};
use crate::{BlockId, Body, Incoming, Op, Result, Scope, Value, ValueKind};

/// What the PHI that is being checked has of one predecessor.
#[derive(Clone, Copy, Default)]
struct Edge {
    unmatched: u32,
    value: Option<Value>,
}

#[derive(Default)]
pub struct Flow {
    /// These two are empty until they are needed.
    predecessors: Predecessors,
    dominators: Dominators,
    /// Empty if the function has no personality.
    is_landing_pad: Vec<bool>,
    edges: Vec<Edge>,
}

impl Flow {
    /// Only a function with a personality can have landing pads.
    pub fn start(&mut self, body: &Body, has_personality: bool) {
        self.predecessors.clear();
        self.dominators.clear();
        self.edges.clear();
        self.is_landing_pad.clear();
        if has_personality {
            self.is_landing_pad.extend((0..body.block_ends.len()).map(|block| {
                let first = body.after_phis(BlockId::new(block));
                matches!(body.instructions[first].op, Op::LandingPad { .. })
            }));
        }
    }

    /// Checks the edges that leave `block`, but for those to the pads of funclets.
    #[inline]
    pub fn successors(&self, body: &Body, block: BlockId, has_funclets: bool) -> Result<()> {
        let mut reenters = false;
        body.for_each_successor(block, |target| reenters |= target.index() == 0);
        ensure!(!reenters, "nothing can branch to the entry block");
        let is_landing_pad = |block: BlockId| self.is_landing_pad.get(block.index()) == Some(&true);
        let mut allowed = 0;
        if let Op::Invoke { unwind, .. } = *body.terminator(block)
            && (!has_funclets || is_landing_pad(unwind))
        {
            ensure!(!has_funclets, "a function cannot have both `landingpad` and funclets");
            ensure!(is_landing_pad(unwind), "`invoke` must unwind to a `landingpad`");
            allowed = 1;
        }
        if !self.is_landing_pad.is_empty() {
            let mut found = 0;
            body.for_each_successor(block, |target| found += usize::from(is_landing_pad(target)));
            ensure!(
                found == allowed,
                "only the unwind edge of `invoke` can lead to a `landingpad`"
            );
        }
        Ok(())
    }

    /// The block that an `invoke` goes on to, if the value is its result.
    fn edge_target(body: &Body, home: Home) -> Option<BlockId> {
        match *body.terminator(home.block()) {
            Op::Invoke { normal, .. } if home.is_edge() => Some(normal),
            _ => None,
        }
    }

    /// Whether each path to the start of `block` passes `home`.
    pub fn dominates(&mut self, body: &Body, home: Home, block: BlockId) -> bool {
        self.predecessors.complete_with(&mut self.dominators, body);
        let place = self.dominators.span(block);
        let region = match Self::edge_target(body, home) {
            Some(normal) => {
                self.dominators.edge_span(self.predecessors.of(normal), home.block(), normal)
            }
            None => self.dominators.span(home.block()).without_first(),
        };
        place.is_empty() || region.contains(place.start)
    }

    /// Whether a PHI of `block` has its value on this edge.
    fn is_available(&mut self, body: &Body, uses: &Uses, edge: Incoming, block: BlockId) -> bool {
        let ValueKind::Local(local) = edge.value.kind() else { return true };
        let home = uses.home(local);
        home.is_near(edge.block)
            || home.block() == edge.block && Self::edge_target(body, home) == Some(block)
            || self.dominates(body, home, edge.block)
    }

    pub fn phi(
        &mut self,
        scope: Scope,
        uses: &Uses,
        block: BlockId,
        incoming: &[Incoming],
    ) -> Result<()> {
        ensure!(block.index() != 0, "the entry block cannot have a PHI");
        self.edges.resize(scope.body.block_ends.len(), Edge::default());
        self.predecessors.complete(scope.body);
        let predecessors = self.predecessors.of(block);
        ensure!(
            incoming.len() == predecessors.len(),
            "the PHI has {} values, but {} edges lead to its block",
            incoming.len(),
            predecessors.len()
        );
        for predecessor in predecessors {
            let edge = &mut self.edges[predecessor.index()];
            *edge = Edge { unmatched: edge.unmatched + 1, value: None };
        }
        for (position, &entry) in (1..).zip(incoming) {
            let edge = &mut self.edges[entry.block.index()];
            ensure!(
                edge.unmatched > 0,
                "value {position} of the PHI is for an edge that is not there"
            );
            edge.unmatched -= 1;
            let earlier = edge.value.replace(entry.value);
            ensure!(
                earlier.is_none_or(|earlier| same_value(scope, earlier, entry.value)),
                "the PHI has different values for two edges from one block"
            );
            if !self.is_available(scope.body, uses, entry, block) {
                return Err(not_dominated());
            }
        }
        Ok(())
    }
}

/// Equal constants can be separate entries of a table.
fn same_value(scope: Scope, a: Value, b: Value) -> bool {
    a == b
        || scope.constant(a).is_some()
            && scope.constant(b).is_some()
            && match (scope.bits(a), scope.bits(b)) {
                (Some(a), Some(b)) => a == b,
                _ => brief(constant(scope, a)) == brief(constant(scope, b)),
            }
}
