//! Predecessor lists, and the dominator tree by Lengauer and Tarjan's algorithm.
//!
//! The iterative algorithm is shorter, but quadratic on graphs that generated code really has,
//! such as a long chain of tests that all leave to one block. Inside [`Dominators`], a node is a
//! reachable block's number in depth-first preorder.

use cranelift_entity::EntityRef;

use crate::{BlockId, Body};

const NONE: u32 = u32::MAX;

/// A block occurs once for each edge. Later blocks come first.
#[derive(Default)]
pub struct Predecessors {
    starts: Vec<u32>,
    blocks: Vec<BlockId>,
}

impl Predecessors {
    pub fn clear(&mut self) {
        self.starts.clear();
    }

    /// Finds them, unless that was done since they were cleared.
    #[inline]
    pub fn complete(&mut self, body: &Body) {
        if self.starts.is_empty() {
            self.compute(body);
        }
    }

    fn compute(&mut self, body: &Body) {
        let blocks = (0..body.block_ends.len()).map(BlockId::new);
        self.starts.resize(blocks.len() + 1, 0);
        for block in blocks.clone() {
            body.for_each_successor(block, |target| self.starts[target.index()] += 1);
        }
        // Each entry becomes the end of its list, and filling the list moves it to the start.
        let mut total = 0;
        for start in &mut self.starts {
            total += *start;
            *start = total;
        }
        self.blocks.resize(total as usize, BlockId::new(0));
        for block in blocks {
            body.for_each_successor(block, |target| {
                let start = &mut self.starts[target.index()];
                *start -= 1;
                self.blocks[*start as usize] = block;
            });
        }
    }

    pub fn of(&self, block: BlockId) -> &[BlockId] {
        &self.blocks[self.starts[block.index()] as usize..self.starts[block.index() + 1] as usize]
    }
}

/// A run of places. Each reachable block has one, followed by those of the blocks that it dominates.
#[derive(Clone, Copy, Default)]
pub struct Span {
    pub start: u32,
    len: u32,
}

impl Span {
    #[inline]
    pub fn contains(self, place: u32) -> bool {
        place.wrapping_sub(self.start) < self.len
    }

    pub fn is_empty(self) -> bool {
        self.len == 0
    }

    #[inline]
    pub fn without_first(self) -> Self {
        Self { start: self.start + 1, len: self.len.saturating_sub(1) }
    }
}

#[derive(Clone, Copy)]
struct Node {
    block: BlockId,
    /// In the depth-first tree.
    parent: u32,
    semidominator: u32,
    dominator: u32,
    /// A shortcut up the depth-first tree, and the node with the lowest semidominator on the way.
    ancestor: u32,
    best: u32,
    /// The nodes that have this one as their semidominator are a linked list.
    first_waiting: u32,
    next_waiting: u32,
    span: Span,
    /// How many edges come from reachable blocks that this one does not dominate, once counted.
    entries: u32,
}

#[derive(Default)]
pub struct Dominators {
    /// For each block, its node or `NONE`.
    numbers: Vec<u32>,
    nodes: Vec<Node>,
    /// The blocks to visit, and the node from which each was reached.
    pending: Vec<BlockId>,
    parents: Vec<u32>,
    path: Vec<usize>,
}

impl Dominators {
    pub fn clear(&mut self) {
        self.numbers.clear();
    }

    /// Finds them, unless that was done since they were cleared.
    #[inline]
    pub(super) fn complete(&mut self, body: &Body, predecessors: &mut Predecessors) {
        if self.numbers.is_empty() {
            predecessors.complete(body);
            self.find(
                body.block_ends.len(),
                |block, visit| body.for_each_successor(block, |target| visit.push(target)),
                |block| predecessors.of(block).iter().copied(),
            );
            self.place_subtrees();
        }
    }

    /// Finds the [immediate](Self::immediate) dominators in any graph of `count` blocks.
    /// `successors` adds those of a block to a list.
    #[inline]
    pub fn find<P: Iterator<Item = BlockId>>(
        &mut self,
        count: usize,
        successors: impl Fn(BlockId, &mut Vec<BlockId>),
        predecessors: impl Fn(BlockId) -> P,
    ) {
        self.number(count, successors);
        self.find_dominators(predecessors);
    }

    /// The immediate dominator of a block that can be reached. The entry block is its own.
    #[inline]
    pub fn immediate(&self, block: BlockId) -> BlockId {
        self.nodes[self.nodes[self.numbers[block.index()] as usize].dominator as usize].block
    }

    /// What `block` dominates. Empty if it is unreachable.
    #[inline]
    pub(super) fn span(&self, block: BlockId) -> Span {
        self.nodes
            .get(self.numbers[block.index()] as usize)
            .map_or(Span::default(), |node| node.span)
    }

    /// What can only be reached through the edge between `from` and `to`.
    pub(super) fn edge_span(
        &mut self,
        predecessors: &Predecessors,
        from: BlockId,
        to: BlockId,
    ) -> Span {
        let span = self.span(to);
        let enters = |from: Span| !from.is_empty() && !span.contains(from.start);
        if !enters(self.span(from)) {
            return Span::default();
        }
        let node = self.numbers[to.index()] as usize;
        if self.nodes[node].entries == NONE {
            let entries = predecessors.of(to).iter().filter(|&&from| enters(self.span(from)));
            self.nodes[node].entries = entries.count() as u32;
        }
        if self.nodes[node].entries == 1 { span } else { Span::default() }
    }

    fn number(&mut self, count: usize, successors: impl Fn(BlockId, &mut Vec<BlockId>)) {
        self.numbers.clear();
        self.numbers.resize(count, NONE);
        self.nodes.clear();
        self.pending.push(BlockId::new(0));
        self.parents.push(0);
        while let Some((block, parent)) = self.pending.pop().zip(self.parents.pop()) {
            if self.numbers[block.index()] != NONE {
                continue;
            }
            let number = self.nodes.len() as u32;
            self.numbers[block.index()] = number;
            self.nodes.push(Node {
                block,
                parent,
                semidominator: number,
                dominator: parent,
                ancestor: NONE,
                best: number,
                first_waiting: NONE,
                next_waiting: NONE,
                span: Span { start: 0, len: 1 },
                entries: NONE,
            });
            successors(block, &mut self.pending);
            self.parents.resize(self.pending.len(), number);
        }
    }

    fn find_dominators<P: Iterator<Item = BlockId>>(
        &mut self,
        predecessors: impl Fn(BlockId) -> P,
    ) {
        for node in (1..self.nodes.len()).rev() {
            let Node { block, parent, .. } = self.nodes[node];
            let mut semidominator = parent;
            for predecessor in predecessors(block) {
                let from = self.numbers[predecessor.index()];
                if from as usize <= node {
                    semidominator = semidominator.min(from);
                } else if from != NONE {
                    let best = self.best_above(from as usize);
                    semidominator = semidominator.min(self.nodes[best].semidominator);
                }
            }
            // A parent that is the semidominator is the dominator too.
            if semidominator != parent {
                let list = &mut self.nodes[semidominator as usize].first_waiting;
                self.nodes[node].next_waiting = std::mem::replace(list, node as u32);
            }
            self.nodes[node].semidominator = semidominator;
            self.nodes[node].ancestor = parent;

            let mut waiting =
                std::mem::replace(&mut self.nodes[parent as usize].first_waiting, NONE);
            while waiting != NONE {
                let best = self.best_above(waiting as usize);
                let is_lower = self.nodes[best].semidominator < parent;
                let node = &mut self.nodes[waiting as usize];
                node.dominator = if is_lower { best as u32 } else { parent };
                waiting = node.next_waiting;
            }
        }
        for node in 1..self.nodes.len() {
            let Node { dominator, semidominator, .. } = self.nodes[node];
            if dominator != semidominator {
                self.nodes[node].dominator = self.nodes[dominator as usize].dominator;
            }
        }
    }

    /// Of `node` and its linked ancestors, the one with the lowest semidominator. Shortens the path.
    fn best_above(&mut self, node: usize) -> usize {
        let nodes = &mut self.nodes;
        let mut top = node;
        while nodes.get(nodes[top].ancestor as usize).is_some_and(|above| above.ancestor != NONE) {
            self.path.push(top);
            top = nodes[top].ancestor as usize;
        }
        while let Some(below) = self.path.pop() {
            let Node { best, ancestor, .. } = nodes[top];
            if nodes[best as usize].semidominator < nodes[nodes[below].best as usize].semidominator
            {
                nodes[below].best = best;
            }
            nodes[below].ancestor = ancestor;
            top = below;
        }
        nodes[node].best as usize
    }

    /// A node's dominator has a lower number, so no walk of the tree is needed.
    fn place_subtrees(&mut self) {
        for node in (1..self.nodes.len()).rev() {
            let Node { dominator, span, .. } = self.nodes[node];
            let above = &mut self.nodes[dominator as usize].span.len;
            self.nodes[node].span.start = std::mem::replace(above, *above + span.len);
        }
        for node in 1..self.nodes.len() {
            self.nodes[node].span.start +=
                self.nodes[self.nodes[node].dominator as usize].span.start;
        }
    }
}
