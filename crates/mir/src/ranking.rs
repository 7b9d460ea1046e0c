//! The blocks of a function in reverse post-order, and their predecessors.
//!
//! A block's *rank* is its index in that order. An edge is *forward* if it leads to a higher rank.
//! The stream may put a merge before some of its predecessors, so its own order will not do.

use crate::flow::{Flow, NEVER};

#[derive(Default)]
pub struct Ranking {
    /// By node.
    ranks: Vec<u32>,
    /// By rank.
    order: Vec<u32>,
    /// By node, where its predecessors end.
    ends: Vec<u32>,
    predecessors: Vec<u32>,
    /// Nodes, each with how many of its edges the search has followed.
    path: Vec<(u32, u32)>,
}

impl Ranking {
    /// Blocks that the first cannot reach come before it.
    pub fn compute(&mut self, flow: &Flow) {
        self.find_order(flow);
        self.ends.clear();
        let mut edges = 0;
        for node in &flow.nodes {
            self.ends.push(edges);
            edges += node.predecessor_count;
        }
        self.predecessors.resize(edges as usize, 0);
        for from in 0..flow.nodes.len() {
            for to in flow.successors(from) {
                self.predecessors[self.ends[to] as usize] = from as u32;
                self.ends[to] += 1;
            }
        }
    }

    #[inline]
    pub fn rank(&self, node: usize) -> u32 {
        self.ranks[node]
    }

    #[inline]
    pub fn node_ranked(&self, rank: usize) -> usize {
        self.order[rank] as usize
    }

    /// All the nodes, by rank.
    #[inline]
    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = usize> + ExactSizeIterator {
        self.order.iter().map(|&node| node as usize)
    }

    #[inline]
    pub fn is_forward(&self, from: usize, to: usize) -> bool {
        self.rank(from) < self.rank(to)
    }

    /// Each different predecessor, once, in the order of the stream.
    #[inline]
    pub fn predecessors(&self, node: usize) -> impl Iterator<Item = usize> {
        let start = node.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        self.predecessors[start as usize..self.ends[node] as usize].iter().map(|&it| it as usize)
    }

    fn find_order(&mut self, flow: &Flow) {
        self.order.clear();
        self.ranks.clear();
        self.ranks.resize(flow.nodes.len(), NEVER);
        for start in 0..flow.nodes.len() {
            let mut next = Some(start);
            while next.is_some() || !self.path.is_empty() {
                if let Some(node) = next.filter(|&node| self.ranks[node] == NEVER) {
                    self.ranks[node] = 0;
                    self.path.push((node as u32, 0));
                }
                let Some((node, followed)) = self.path.last_mut() else { break };
                next = flow.successor(*node as usize, *followed as usize);
                *followed += 1;
                if next.is_none() {
                    self.order.push(*node);
                    self.path.pop();
                }
            }
        }
        self.order.reverse();
        for (rank, &node) in (0..).zip(&self.order) {
            self.ranks[node as usize] = rank;
        }
    }
}
