//! The natural loops: those with one *header*, which dominates all their blocks. A *latch* is a
//! block that leads back to the header. An irreducible cycle is part of the loop around it.

use std::ops::Range;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, Keys, PrimaryMap, entity_impl};

use super::flow::Flow;
use crate::graph::{Block, Code, Value, refill};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct LoopId(u32);
entity_impl!(LoopId, "loop");

pub struct Loop {
    pub header: Block,
    pub parent: Option<LoopId>,
    /// One for a loop that lies in no other.
    pub depth: u32,
    pub is_innermost: bool,
    /// A range of [`Loops::blocks`].
    span: Range<u32>,
    /// While loops are found, one that holds it and has been found.
    outermost: LoopId,
}

#[derive(Default)]
pub struct Loops {
    /// Inner loops come before those around them.
    pub list: PrimaryMap<LoopId, Loop>,
    innermost: Vec<PackedOption<LoopId>>,
    /// Each loop's blocks lie together. Of two that no inner loop holds, the earlier comes first.
    blocks: Vec<Block>,
    pending: Vec<Block>,
    edition: Option<u64>,
}

impl Loops {
    /// `flow` must be up to date.
    pub fn update(&mut self, code: &Code, flow: &Flow) {
        if self.edition.replace(code.edition()) == Some(code.edition()) {
            return;
        }
        self.list.clear();
        self.innermost.clear();
        if !flow.has_cycles {
            return;
        }
        refill(&mut self.innermost, code.blocks.len(), None.into());
        for &header in flow.order.iter().rev().filter(|&&block| flow.is_reentered(block)) {
            self.pending.extend(code.predecessors(header).filter(|&it| flow.dominates(header, it)));
            if !self.pending.is_empty() {
                self.gather(code, header);
            }
        }
        self.arrange(flow);
    }

    /// Walks back from the latches, which are pending. Meanwhile `span.end` counts the blocks.
    fn gather(&mut self, code: &Code, header: Block) {
        let id = self.list.next_key();
        let (parent, depth, is_innermost) = (None, 1, true);
        self.list.push(Loop { header, parent, depth, is_innermost, span: 0..1, outermost: id });
        self.innermost[header.index()] = id.into();
        while let Some(mut block) = self.pending.pop() {
            match self.innermost[block.index()].expand().map(|inner| self.outermost(inner)) {
                Some(inner) if inner == id => continue,
                Some(inner) => {
                    let inner = &mut self.list[inner];
                    (inner.parent, inner.outermost, block) = (Some(id), id, inner.header);
                    self.list[id].span.end += inner.span.end;
                    self.list[id].is_innermost = false;
                }
                None => {
                    self.innermost[block.index()] = id.into();
                    self.list[id].span.end += 1;
                }
            }
            self.pending.extend(code.predecessors(block));
        }
    }

    fn outermost(&mut self, mut id: LoopId) -> LoopId {
        while self.list[id].outermost != id {
            let skipped = self.list[self.list[id].outermost].outermost;
            (self.list[id].outermost, id) = (skipped, skipped);
        }
        id
    }

    /// Meanwhile `span.end` is how far a loop's range has been filled.
    fn arrange(&mut self, flow: &Flow) {
        refill(&mut self.blocks, flow.order.len(), Block::ENTRY);
        let mut top = 0;
        for &block in &flow.order {
            let Some(id) = self.of(block) else { continue };
            if let Loop { header, parent, span: Range { end: len, .. }, .. } = self.list[id]
                && header == block
            {
                self.list[id].depth = parent.map_or(1, |parent| self.list[parent].depth + 1);
                let next = parent.map_or(&mut top, |parent| &mut self.list[parent].span.end);
                let start = std::mem::replace(next, *next + len);
                self.list[id].span = start..start;
            }
            self.blocks[self.list[id].span.end as usize] = block;
            self.list[id].span.end += 1;
        }
    }

    pub fn ids(&self) -> Keys<LoopId> {
        self.list.keys()
    }

    /// The innermost loop that holds a block. A block that is newer than the analysis is in none.
    #[inline]
    pub fn of(&self, block: Block) -> Option<LoopId> {
        self.innermost.get(block.index())?.expand()
    }

    pub fn headed_by(&self, block: Block) -> Option<LoopId> {
        self.of(block).filter(|&id| self.list[id].header == block)
    }

    pub fn depth(&self, block: Block) -> u32 {
        self.of(block).map_or(0, |id| self.list[id].depth)
    }

    /// The header is first, and definitions come before their uses.
    pub fn blocks(&self, id: LoopId) -> &[Block] {
        let span = &self.list[id].span;
        &self.blocks[span.start as usize..span.end as usize]
    }

    #[inline]
    pub fn contains(&self, id: LoopId, block: Block) -> bool {
        self.of(block)
            .is_some_and(|inner| self.list[id].span.contains(&self.list[inner].span.start))
    }

    /// Whether a value is made outside a loop.
    #[inline]
    pub fn is_invariant(&self, code: &Code, id: LoopId, value: Value) -> bool {
        code[value].block().is_none_or(|block| !self.contains(id, block))
    }
}
