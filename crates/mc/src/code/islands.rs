//! Literals that are loaded from the code, a short way ahead of the load.
//!
//! Literals wait in a pool. The pool becomes an island when one more instruction could put a
//! literal out of reach, with every branch and padding counted at its longest. So islands are
//! placed in one pass, and relaxation only brings literals closer.
//!
//! An *island* is a run of literals among the instructions. Between any two instructions, all
//! waiting literals would still be in reach if the island came next. It is *needed* by the least
//! offset that a waiting load reaches, and *wanted* from half of that reach on, wherever control
//! does not fall through.
//!
//! ```text
//!    0  ldr r0, =a     reaches 1020: wanted from 510, needed by 1020
//!  300  b next         too early
//!  700  bx lr          the island goes here, with no jump over it
//! ```
//!
//! Without that `bx`, the island would come shortly before 1020, behind a jump.

use std::mem;

use rustc_hash::FxHashMap;

use super::CodeBuffer;
use crate::fixup::DataFixup;
use crate::symbol::{Label, Symbol};

/// Literals are aligned to a word, which is all that loads of any size need.
const ALIGNMENT: u32 = 4;
/// Room for the jump over an island, and for its padding.
const OVERHEAD: u32 = 16;

/// A value in an island.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Literal {
    Word(u32),
    Double(u64),
    /// The arguments of [`CodeBuffer::address`], for a fixup of 4 bytes.
    Address {
        fixup: DataFixup,
        symbol: Symbol,
        addend: i64,
        anchor: Option<Label>,
    },
}

#[derive(Default)]
pub(super) struct Pool {
    waiting: Vec<(Literal, Label)>,
    labels: FxHashMap<Literal, Label>,
    size: u32,
    /// The last offsets, at their longest, where the island is better placed and must be placed.
    wanted_by: u32,
    needed_by: u32,
}

impl Pool {
    pub fn clear(&mut self) {
        self.waiting.clear();
        self.labels.clear();
        self.size = 0;
        self.wanted_by = u32::MAX;
        self.needed_by = u32::MAX;
    }
}

impl CodeBuffer {
    #[inline]
    fn longest_offset(&self) -> u32 {
        (self.bytes.len() as u32).saturating_add(self.most_growth)
    }

    /// Returns the label of `literal` in the next island, at most `reach` bytes after the start of
    /// the next instruction. That instruction refers to it with a [`patch`](Self::patch).
    pub fn literal(&mut self, literal: Literal, reach: u32) -> Label {
        let label = match self.pool.labels.get(&literal) {
            Some(&label) => label,
            None => {
                let label = self.new_label();
                self.pool.labels.insert(literal, label);
                self.pool.waiting.push((literal, label));
                let size = if matches!(literal, Literal::Double(_)) { 8 } else { 4 };
                self.pool.size += size;
                label
            }
        };
        let offset = self.longest_offset();
        self.pool.needed_by = self.pool.needed_by.min(offset.saturating_add(reach));
        self.pool.wanted_by = self.pool.wanted_by.min(offset.saturating_add(reach / 2));
        label
    }

    /// Places an island here, with a jump over it, if the literals cannot wait for `upcoming` more
    /// bytes. Call it before each instruction, or each run that must stay together. `upcoming`
    /// counts the run at its longest and the literals that it adds.
    ///
    /// A run's own literals go after all that are waiting, so this also keeps the pool below 512
    /// bytes: a run whose `upcoming` is 480 bytes less than its reach is always in reach.
    #[inline]
    pub fn allow_island(&mut self, upcoming: u32) {
        if self.pool.size == 0 {
            return;
        }
        let end = self.longest_offset().saturating_add(upcoming).saturating_add(OVERHEAD);
        if end.saturating_add(self.pool.size) > self.pool.needed_by || self.pool.size >= 448 {
            self.jump_over_island();
        }
    }

    /// Places an island here if one is due soon. Call it where control never falls through, as an
    /// island there needs no jump.
    #[inline]
    pub fn offer_island(&mut self) {
        if self.longest_offset().saturating_add(self.pool.size) > self.pool.wanted_by {
            self.place_island();
        }
    }

    #[cold]
    fn jump_over_island(&mut self) {
        let jump = self.start.instruction_set.island_jump;
        let (kind, operand) = jump.expect("an instruction set with literals has an island jump");
        let after = self.new_label();
        self.branch(kind, after, operand);
        self.place_island();
        self.bind(after);
    }

    /// Places all waiting literals here, where control must not fall through.
    pub fn place_island(&mut self) {
        if self.pool.waiting.is_empty() {
            return;
        }
        self.align(ALIGNMENT);
        let waiting = mem::take(&mut self.pool.waiting);
        self.data(|code| {
            for &(literal, label) in &waiting {
                code.bind(label);
                match literal {
                    Literal::Word(value) => code.integer(4, value.into()),
                    Literal::Double(value) => code.integer(8, value),
                    Literal::Address { fixup, symbol, addend, anchor } => {
                        code.address(fixup, symbol, addend, anchor);
                    }
                }
            }
        });
        self.pool.waiting = waiting;
        self.pool.clear();
    }
}
