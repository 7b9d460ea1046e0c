//! The dominator tree of any graph, by Lengauer and Tarjan's algorithm. Block 0 is the entry.
//!
//! The iterative algorithm is shorter, but quadratic on graphs that generated code really has,
//! such as a long chain of tests that all leave to one block. Inside [`Dominators`], a node is a
//! reachable block's number in depth-first preorder. Its *semidominator* is the lowest node with a
//! path to it through higher nodes alone, and its dominator follows from those on the way.

use cranelift_entity::EntityRef;

const NONE: u32 = u32::MAX;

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
struct Node<B> {
    block: B,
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

pub struct Dominators<B> {
    /// For each block, its node or `NONE`.
    numbers: Vec<u32>,
    nodes: Vec<Node<B>>,
    /// The blocks to visit, and the node from which each was reached.
    pending: Vec<B>,
    parents: Vec<u32>,
    path: Vec<usize>,
}

impl<B> Default for Dominators<B> {
    fn default() -> Self {
        let (numbers, nodes, pending, parents, path) = Default::default();
        Self { numbers, nodes, pending, parents, path }
    }
}

impl<B: EntityRef> Dominators<B> {
    /// Whether they were found since they were cleared.
    #[inline]
    pub fn are_found(&self) -> bool {
        !self.numbers.is_empty()
    }

    pub fn clear(&mut self) {
        self.numbers.clear();
    }

    /// Finds the [immediate](Self::immediate) dominators in any graph of `count` blocks.
    /// `successors` adds those of a block to a list.
    #[inline]
    pub fn find<P: Iterator<Item = B>>(
        &mut self,
        count: usize,
        successors: impl Fn(B, &mut Vec<B>),
        predecessors: impl Fn(B) -> P,
    ) {
        self.number(count, successors);
        self.find_dominators(predecessors);
    }

    /// The immediate dominator of a block that can be reached. The entry block is its own.
    #[inline]
    pub fn immediate(&self, block: B) -> B {
        self.nodes[self.nodes[self.numbers[block.index()] as usize].dominator as usize].block
    }

    /// What `block` dominates. Empty if it is unreachable.
    #[inline]
    pub fn span(&self, block: B) -> Span {
        self.nodes
            .get(self.numbers[block.index()] as usize)
            .map_or(Span::default(), |node| node.span)
    }

    /// What can only be reached through the edge between `from` and `to`, which has `predecessors`.
    pub fn edge_span(&mut self, predecessors: &[B], from: B, to: B) -> Span {
        let span = self.span(to);
        let enters = |from: Span| !from.is_empty() && !span.contains(from.start);
        if !enters(self.span(from)) {
            return Span::default();
        }
        let node = self.numbers[to.index()] as usize;
        if self.nodes[node].entries == NONE {
            let entries = predecessors.iter().filter(|&&from| enters(self.span(from)));
            self.nodes[node].entries = entries.count() as u32;
        }
        if self.nodes[node].entries == 1 { span } else { Span::default() }
    }

    fn number(&mut self, count: usize, successors: impl Fn(B, &mut Vec<B>)) {
        self.numbers.clear();
        self.numbers.resize(count, NONE);
        self.nodes.clear();
        self.pending.push(B::new(0));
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

    fn find_dominators<P: Iterator<Item = B>>(&mut self, predecessors: impl Fn(B) -> P) {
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

    /// Gives each block its [span](Self::span). A node's dominator has a lower number, so no walk of
    /// the tree is needed.
    pub fn place_subtrees(&mut self) {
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
