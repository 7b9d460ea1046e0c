//! Which blocks of a function lie on every way to which others.

use cranelift_entity::{EntityRef, entity_impl};

use crate::Ranking;
use crate::flow::Flow;

#[derive(Clone, Copy, PartialEq, Eq)]
struct NodeId(u32);
entity_impl!(NodeId);

/// Of the nodes of a [`Flow`].
#[derive(Default)]
pub struct Dominators(basis::dominators::Dominators<NodeId>);

impl Dominators {
    pub fn compute(&mut self, flow: &Flow, ranking: &Ranking) {
        self.0.find(
            flow.nodes.len(),
            |node, visit| visit.extend(flow.successors(node.index()).map(NodeId::new)),
            |node| ranking.predecessors(node.index()).map(NodeId::new),
        );
        self.0.place_subtrees();
    }

    /// The first node has none, and nor has one that it cannot reach.
    pub fn immediate(&self, node: usize) -> Option<usize> {
        (node != 0 && self.dominates(0, node)).then(|| self.0.immediate(NodeId::new(node)).index())
    }

    /// Takes constant time. A node dominates itself, unless it cannot be reached.
    #[inline]
    pub fn dominates(&self, above: usize, below: usize) -> bool {
        let [above, below] = [above, below].map(|node| self.0.span(NodeId::new(node)));
        !below.is_empty() && above.contains(below.start)
    }
}
