//! The order of blocks, and which dominate which.
//!
//! An edge *retreats* if it does not lead to a later block in reverse postorder. Each cycle has such
//! an edge. If edges are only removed, what [`Flow`] says of dominance stays true.

use cranelift_entity::EntityRef;

use crate::graph::{Block, Code, refill};

const UNREACHED: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Place {
    /// The index in reverse postorder.
    rank: u32,
    dominator: Block,
    /// The index in the dominator tree's preorder, and how many blocks it dominates.
    start: u32,
    len: u32,
    is_reentered: bool,
}

#[derive(Default)]
pub struct Flow {
    /// The reachable blocks, in reverse postorder.
    pub order: Vec<Block>,
    /// The same in the dominator tree's preorder. Here too only retreating edges lead back.
    pub tree: Vec<Block>,
    pub has_cycles: bool,
    places: Vec<Place>,
    stack: Vec<(Block, usize)>,
    dominators: ir::Dominators,
    edition: Option<u64>,
}

impl Flow {
    /// Catches up with the graph, and removes the edges of blocks that nothing reaches.
    pub fn update(&mut self, code: &mut Code) {
        if self.edition == Some(code.edition()) {
            return;
        }
        self.sort(code, |code, block, index| code[block].successors.len() - 1 - index);
        let mut has_joins = false;
        for block in code.all_blocks() {
            if !self.is_reachable(block) {
                code.remove_edges(block);
            }
        }
        self.has_cycles = false;
        for &block in &self.order {
            let rank = self.rank(block);
            let is_reentered = code.predecessors(block).any(|from| self.rank(from) >= rank);
            let place = &mut self.places[block.index()];
            place.is_reentered = is_reentered;
            place.dominator = code.predecessors(block).next().unwrap_or(block);
            self.has_cycles |= is_reentered;
            has_joins |= code[block].predecessors.len() > 1;
        }
        if has_joins {
            self.find_dominators(code);
        }
        self.place_subtrees();
        self.edition = Some(code.edition());
    }

    /// Puts blocks in reverse postorder. `nth` gives the index of the successor to follow at each
    /// step, and the one that is followed last comes first.
    fn sort(&mut self, code: &Code, nth: impl Fn(&Code, Block, usize) -> usize) {
        let blank = Place {
            rank: UNREACHED,
            dominator: Block::ENTRY,
            start: 0,
            len: 1,
            is_reentered: false,
        };
        refill(&mut self.places, code.blocks.len(), blank);
        self.order.clear();
        self.stack.push((Block::ENTRY, 0));
        while let Some((block, done)) = self.stack.last_mut() {
            if *done == code[*block].successors.len() {
                self.order.push(*block);
                self.stack.pop();
                continue;
            }
            let next = code.successor(*block, nth(code, *block, *done));
            *done += 1;
            if std::mem::replace(&mut self.places[next.index()].rank, 0) == UNREACHED {
                self.stack.push((next, 0));
            }
        }
        self.order.reverse();
        (0..).zip(&self.order).for_each(|(rank, block)| self.places[block.index()].rank = rank);
    }

    /// A reverse postorder in which, of two successors, the one with the greater `key` comes first.
    pub fn layout(&mut self, code: &Code, key: impl Fn(Block) -> u32) -> &[Block] {
        self.edition = None;
        self.sort(code, |code, block, index| match code[block].successors[..] {
            [first, second] if key(second.block) > key(first.block) => index,
            ref all => all.len() - 1 - index,
        });
        &self.order
    }

    fn find_dominators(&mut self, code: &Code) {
        let outer = |block: Block| ir::BlockId::new(block.index());
        let inner = |block: ir::BlockId| Block::new(block.index());
        self.dominators.find(
            code.blocks.len(),
            |block, pending| pending.extend(code.successors(inner(block)).map(outer)),
            |block| code.predecessors(inner(block)).map(outer),
        );
        for &block in &self.order {
            self.places[block.index()].dominator = inner(self.dominators.immediate(outer(block)));
        }
    }

    /// A block's dominator comes before it, so no walk of the tree is needed.
    fn place_subtrees(&mut self) {
        let places = &mut self.places;
        for block in self.order[1..].iter().rev() {
            let Place { dominator, len, .. } = places[block.index()];
            places[dominator.index()].len += len;
        }
        refill(&mut self.tree, self.order.len(), Block::ENTRY);
        // Meanwhile, `len` is how much of each subtree has been placed.
        places[0].len = 1;
        for &block in &self.order[1..] {
            let Place { dominator, len, .. } = places[block.index()];
            let above = &mut places[dominator.index()];
            let start = above.start + above.len;
            above.len += len;
            (places[block.index()].start, places[block.index()].len) = (start, 1);
            self.tree[start as usize] = block;
        }
    }

    /// False for a block that is newer than the latest update.
    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.places.get(block.index()).is_some_and(|place| place.rank != UNREACHED)
    }

    #[inline]
    pub fn rank(&self, block: Block) -> u32 {
        self.places[block.index()].rank
    }

    /// Whether a retreating edge leads to it.
    #[inline]
    pub fn is_reentered(&self, block: Block) -> bool {
        self.places[block.index()].is_reentered
    }

    /// The entry block is its own.
    #[inline]
    pub fn dominator(&self, block: Block) -> Block {
        self.places[block.index()].dominator
    }

    /// The indices in [`Flow::tree`] of the blocks that it dominates.
    #[inline]
    pub fn subtree(&self, block: Block) -> std::ops::Range<u32> {
        let Place { start, len, .. } = self.places[block.index()];
        start..start + len
    }

    #[inline]
    pub fn dominates(&self, above: Block, below: Block) -> bool {
        self.subtree(above).contains(&self.places[below.index()].start)
    }
}
