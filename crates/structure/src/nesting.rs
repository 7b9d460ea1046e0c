//! Lists the blocks of a reducible function, and finds its regions.
//!
//! A *region* is a loop, or what an enclosing landing pad dominates. Its first block dominates the
//! others. A block is *ready* once all its forward predecessors are listed. Each region has a stack
//! of ready blocks, and only the innermost open region is drawn from. When its stack is empty it is
//! complete, and the blocks that it leads to are waiting on the stacks of those around it.
//!
//! ```text
//! 0 → 1 → 2 → 4      After 2, both 3 and 4 are ready. Block 4 waits on the function's stack until
//!     ↑   ↓          the loop's has given 3.
//!     └── 3
//! ```
//!
//! A forward edge into a region that is not open enters a loop from the side.

use std::ops::Range;

use mir::flow::{Flow, NEVER};
use mir::{Block, Dominators, Function, Loops, Ranking};

use crate::UnwindsIntoLoop;

/// A block, where it stands in the list.
#[derive(Clone, Debug)]
pub struct Position {
    pub block: Block,
    /// Its instructions, from the label to the terminator.
    pub insts: Range<usize>,
    /// If it starts a region, the index of the first block after that.
    pub region_end: Option<u32>,
    pub is_loop: bool,
    /// How many loops hold it.
    pub depth: u32,
    predecessors: Range<u32>,
}

#[derive(Debug, Default)]
pub struct Nesting {
    /// The blocks that can be reached, the entry first.
    pub order: Vec<Position>,
    /// Whether each definition still dominates its uses. If not, it only runs before them.
    pub keeps_dominance: bool,
    indices: Vec<u32>,
    predecessors: Vec<u32>,
}

impl Nesting {
    /// Where a block that can be reached stands in [`Nesting::order`].
    #[inline]
    pub fn index_of(&self, block: Block) -> u32 {
        self.indices[block.as_u32() as usize]
    }

    #[inline]
    pub fn predecessors(&self, index: u32) -> &[u32] {
        let Range { start, end } = self.order[index as usize].predecessors;
        &self.predecessors[start as usize..end as usize]
    }
}

#[derive(Clone, Copy)]
struct Node {
    /// The first node of the innermost region around it. The entry stands for the function.
    region: u32,
    /// The nearest enclosing pad that dominates it, itself included.
    pad: u32,
    /// Its forward predecessors that are not listed yet.
    missing: u32,
    /// The top of its region's stack, and the node below it on the stack where it waits.
    top: u32,
    below: u32,
    is_open: bool,
}

#[derive(Default)]
pub(crate) struct Nester {
    loops: Loops,
    dominators: Dominators,
    nodes: Vec<Node>,
    ready: Vec<u32>,
}

impl Nester {
    /// Says whether the function is reducible. If not, `out` means nothing.
    pub fn run(
        &mut self,
        function: &Function,
        flow: &Flow,
        ranking: &Ranking,
        encloses: Option<&dyn Fn(Block) -> bool>,
        out: &mut Nesting,
    ) -> Result<bool, UnwindsIntoLoop> {
        self.loops.compute(ranking);
        self.find_regions(flow, ranking, encloses);
        out.order.clear();
        out.indices.clear();
        out.indices.resize(function.blocks.len(), NEVER);
        let (mut region, mut next) = (0, Some(0));
        while let Some(node) = next {
            let mir::flow::Node { block, start, end, .. } = flow.nodes[node];
            let is_loop = self.loops.is_header(node);
            if is_loop && function.blocks[block].is_landing_pad {
                return Err(UnwindsIntoLoop);
            } else if is_loop || node == 0 || self.nodes[node].pad as usize == node {
                (region, self.nodes[node].is_open) = (node, true);
            }
            out.indices[block.as_u32() as usize] = out.order.len() as u32;
            out.order.push(Position {
                block,
                insts: start as usize..end as usize,
                region_end: None,
                is_loop,
                depth: self.loops.depth(node),
                predecessors: 0..0,
            });
            if !self.release_successors(node, flow, ranking) {
                return Ok(false);
            }
            while self.nodes[region].top == NEVER && region != 0 {
                let first = out.index_of(flow.nodes[region].block) as usize;
                out.order[first].region_end = Some(out.order.len() as u32);
                self.nodes[region].is_open = false;
                region = self.nodes[region].region as usize;
            }
            next = Some(self.nodes[region].top).filter(|&top| top != NEVER).map(|top| top as usize);
            self.nodes[region].top = next.map_or(NEVER, |next| self.nodes[next].below);
        }
        let is_complete = out.order.len() == flow.nodes.len() - ranking.rank(0) as usize;
        list_predecessors(flow, ranking, out);
        Ok(is_complete)
    }

    fn find_regions(
        &mut self,
        flow: &Flow,
        ranking: &Ranking,
        encloses: Option<&dyn Fn(Block) -> bool>,
    ) {
        let blank = Node { region: 0, pad: 0, missing: 0, top: NEVER, below: 0, is_open: false };
        self.nodes.clear();
        self.nodes.resize(flow.nodes.len(), blank);
        if encloses.is_some() {
            self.dominators.compute(flow, ranking);
        }
        let entry = ranking.rank(0);
        for node in ranking.nodes().skip(entry as usize + 1) {
            let counts = |&from: &usize| (entry..ranking.rank(node)).contains(&ranking.rank(from));
            let mut region = self.loops.enclosing(node).unwrap_or(0);
            if let Some(encloses) = encloses {
                let pad = self.dominators.immediate(node).map_or(0, |above| self.nodes[above].pad);
                if ranking.is_forward(region, pad as usize) {
                    region = pad as usize;
                }
                self.nodes[node].pad =
                    if encloses(flow.nodes[node].block) { node as u32 } else { pad };
            }
            self.nodes[node].region = region as u32;
            self.nodes[node].missing = ranking.predecessors(node).filter(counts).count() as u32;
        }
    }

    /// Of those that become ready, the first in the stream will be listed first.
    fn release_successors(&mut self, node: usize, flow: &Flow, ranking: &Ranking) -> bool {
        self.ready.clear();
        for next in flow.successors(node).filter(|&next| ranking.is_forward(node, next)) {
            if !self.nodes[self.nodes[next].region as usize].is_open {
                return false;
            }
            self.nodes[next].missing -= 1;
            self.ready.extend((self.nodes[next].missing == 0).then_some(next as u32));
        }
        self.ready.sort_unstable();
        for &next in self.ready.iter().rev() {
            let region = self.nodes[next as usize].region as usize;
            self.nodes[next as usize].below = std::mem::replace(&mut self.nodes[region].top, next);
        }
        true
    }
}

fn list_predecessors(flow: &Flow, ranking: &Ranking, out: &mut Nesting) {
    let Nesting { order, indices, predecessors, .. } = out;
    predecessors.clear();
    for position in order {
        let start = predecessors.len() as u32;
        let all = ranking.predecessors(flow.node_of(position.block));
        let all = all.map(|from| indices[flow.nodes[from].block.as_u32() as usize]);
        predecessors.extend(all.filter(|&index| index != NEVER));
        position.predecessors = start..predecessors.len() as u32;
    }
}
