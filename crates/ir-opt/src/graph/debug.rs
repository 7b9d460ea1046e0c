//! Where nodes come from, and what they tell a debugger.
//!
//! Notes are nodes, so they move and are copied with the code around them. No decision may depend
//! on one, as the code must be the same without them. A note must not be dropped from a path that
//! stays, or its variable would keep an earlier value: it is [blanked](Graph::blank_note) instead.

use cranelift_entity::entity_impl;
use ir::TypeId;
use ir::debug::NodeId;

use super::{Block, Code, Graph, Note, NoteKind, Op, Value};

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct OriginId(u32);
entity_impl!(OriginId, "origin");

impl OriginId {
    pub const NONE: Self = Self(0);
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Origin {
    pub line: u32,
    pub column: u32,
    pub scope: NodeId,
    /// The call that `scope` was inlined into. Each inlined copy has its own.
    pub call: OriginId,
    /// Where the instruction is written, if the input is text.
    pub text_offset: u32,
    /// Its `!srcloc`, or zero.
    pub cookie: u64,
}

impl Code {
    /// Renames each debug node that the function refers to.
    pub fn rename_debug_nodes(&mut self, rename: impl Fn(NodeId) -> NodeId) {
        self.subprogram = rename(self.subprogram);
        self.origins.values_mut().for_each(|origin| origin.scope = rename(origin.scope));
        for node in self.nodes.values_mut() {
            if let Op::Note(note) = &mut node.op {
                (note.subject, note.expression) = (rename(note.subject), rename(note.expression));
            }
        }
    }

    /// Takes the line from a node that now runs where its statement may not.
    pub fn forget_line(&mut self, value: Value) {
        let origin = self.origins[self[value].origin];
        if !origin.scope.is_null() {
            self[value].origin =
                self.origins.push(Origin { text_offset: origin.text_offset, ..Origin::default() });
        }
    }
}

impl Graph<'_> {
    /// Makes a note say that its variable's value is not known.
    pub fn blank_note(&mut self, note: Value) {
        self[note].operands[0] = self.undef(TypeId::I1);
    }

    /// Puts blank copies of a block's notes before `place`, which now stands for a path through it.
    pub fn copy_notes_blank(&mut self, block: Block, place: Value) {
        let mut cursor = self.cursor(block);
        while let Some(value) = cursor.next(self) {
            if let Op::Note(Note { kind: NoteKind::Value, .. }) = self[value].op {
                let copy = self.create_like(value);
                self.blank_note(copy);
                self.put_before(place, copy);
            }
        }
    }

    /// Takes the remarks out of a block that goes away. Its notes are blanked, and go before
    /// `place`, which all its paths lead to.
    pub fn evict_remarks(&mut self, block: Block, place: Value) {
        let mut cursor = self.cursor(block);
        while let Some(value) = cursor.next(self) {
            match self[value].op {
                Op::Note(Note { kind: NoteKind::Value, .. }) => self.blank_note(value),
                Op::Note(Note { kind: NoteKind::Address, .. })
                    if self[self.operand(value, 0)].block().is_none() => {}
                op if op.is_remark() => {
                    self.remove(value);
                    continue;
                }
                _ => continue,
            }
            self.move_before(place, value);
        }
    }
}
