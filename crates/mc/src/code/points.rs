//! Places in code that debug information and stack maps refer to.
//!
//! Where this buffer's bytes are the object's, a place is an offset from the start of the function, or
//! of its [run](super::shrinking). In a listing only GNU `as` knows the offsets, so each place keeps a
//! label of its own.

use super::CodeBuffer;
use crate::error::Error;
use crate::symbol::{Label, Symbol};
use crate::unwind::Cfi;

/// Set in the block number of a [`Symbol::BlockAddress`] that is a point's label and no IR block.
const POINT_BIT: u32 = 1 << 31;

/// A place in a finished function: `offset` bytes after a label that the whole module can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Point {
    label: Label,
    pub(crate) offset: u32,
}

impl Point {
    /// The bytes from an earlier point to this one, if that is known before assembling and linking.
    #[inline]
    pub fn since(self, earlier: Self) -> Option<u32> {
        (self.label == earlier.label).then(|| self.offset - earlier.offset)
    }

    pub fn after(self, bytes: u32) -> Self {
        Self { offset: self.offset + bytes, ..self }
    }

    pub(crate) fn symbol(self, function: u32) -> Symbol {
        Symbol::BlockAddress { function, block: POINT_BIT | self.label.0 }
    }
}

impl CodeBuffer {
    /// Call this directly after [`begin`](Self::begin) for a function that has debug information.
    /// It gives the label of the start. The rules of a function that gets no entry in `.eh_frame`
    /// are then kept for [`debug_rules`](Self::debug_rules).
    pub fn begin_debug(&mut self) -> Label {
        self.keeps_debug_rules = true;
        let start = self.here();
        self.name_for_points(start);
        start
    }

    /// Lets the whole module name a label.
    #[inline]
    pub(super) fn name_for_points(&mut self, label: Label) {
        self.define_block_address(POINT_BIT | label.0, label);
    }

    /// Call this next if inline assembly adds unwind rules of its own. GNU `as` then makes the
    /// function's entry in `.debug_frame`, if it is to have one.
    pub fn list_debug_rules(&mut self) {
        self.lists_debug_rules = self.needs_debug_frame();
    }

    /// A label before the next instruction, for [`point`](Self::point).
    #[inline]
    pub fn debug_label(&mut self) -> Label {
        let label = self.here();
        if self.start.listing {
            self.name_for_points(label);
        }
        label
    }

    /// The place before the next instruction, with a label of its own.
    pub fn named_point(&mut self) -> Point {
        let label = self.here();
        self.name_for_points(label);
        Point { label, offset: 0 }
    }

    /// Where a label is in the function that was finished last, whose own label is `start`.
    #[inline]
    pub fn point(&self, start: Label, label: Label) -> Result<Point, Error> {
        if self.start.listing {
            return Ok(Point { label, offset: 0 });
        }
        let offset = self.offset_of(label)?;
        let (label, base) = self.run_at(offset).unwrap_or((start, 0));
        Ok(Point { label, offset: offset - base })
    }

    /// The most bytes that the code of the function that was finished last can take, if known.
    pub fn size_bound(&self) -> Option<usize> {
        (!self.holds_assembly).then_some(self.bytes.len() + self.most_growth as usize)
    }

    /// Replaces `rules` with the unwind rules of the function that was finished last, and says
    /// whether they belong in `.debug_frame`, as it has no entry in `.eh_frame`.
    pub fn debug_rules(&self, start: Label, rules: &mut Vec<(Point, Cfi)>) -> Result<bool, Error> {
        rules.clear();
        for &(label, rule) in &self.debug_rules {
            rules.push((self.point(start, label)?, rule));
        }
        Ok(self.needs_debug_frame() && !self.lists_debug_rules)
    }
}
