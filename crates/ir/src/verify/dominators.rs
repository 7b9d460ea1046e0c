//! The predecessors and dominators of a body's blocks.

use cranelift_entity::EntityRef;

use crate::{BlockId, Body};

pub type Dominators = basis::dominators::Dominators<BlockId>;

impl Body {
    pub fn dominators(&self) -> Dominators {
        let mut dominators = Dominators::default();
        Predecessors::default().complete_with(&mut dominators, self);
        dominators
    }
}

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

    /// The same for them and `dominators`.
    #[inline]
    pub fn complete_with(&mut self, dominators: &mut Dominators, body: &Body) {
        if !dominators.are_found() {
            self.complete(body);
            dominators.find(
                body.block_ends.len(),
                |block, visit| body.for_each_successor(block, |target| visit.push(target)),
                |block| self.of(block).iter().copied(),
            );
            dominators.place_subtrees();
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
