//! The pads of a body that handles exceptions with funclets, and how they nest.
//!
//! A *pad* is a `catchswitch`, a `catchpad` or a `cleanuppad`. Pads form two forests. A pad's
//! *parent* is the pad that it is written `within`. Its *unwind* is the pad that an exception goes
//! on to once this one is done with it.
//!
//! ```text
//! try { Guard g; f(); }     0: cleanuppad    no parent   unwinds to 1
//! catch (int) {             1: catchswitch   no parent   unwinds to the caller
//!     Guard h; f();         2: catchpad      parent 1
//! }                         3: cleanuppad    parent 2    unwinds to the caller
//! ```

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap, entity_impl};
use rustc_hash::FxHashMap;

use crate::{BlockId, Body, BundleTag, Call, Op, Value};

/// Pads are numbered in the order of their blocks.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PadId(u32);
entity_impl!(PadId, "pad");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PadKind {
    Switch,
    Catch,
    Cleanup,
}

#[derive(Clone, Copy, Debug)]
pub struct Pad {
    pub kind: PadKind,
    pub block: BlockId,
    /// The index of its instruction.
    pub instruction: usize,
    pub parent: Option<PadId>,
    /// `None` for the caller, for a `catchpad`, and for a cleanup that never returns.
    pub unwind: Option<PadId>,
}

/// In a body that has been verified, neither forest has a cycle.
#[derive(Default)]
pub struct Funclets {
    pub pads: PrimaryMap<PadId, Pad>,
    by_block: SecondaryMap<BlockId, PackedOption<PadId>>,
    by_token: FxHashMap<Value, PadId>,
}

impl Funclets {
    pub fn clear(&mut self) {
        if !self.pads.is_empty() {
            *self = Self::default();
        }
    }

    /// Forgets the last body, and finds the pads of this one. It need not have been verified.
    pub fn find(&mut self, body: &Body) {
        self.clear();
        let blocks = (0..body.block_ends.len()).map(BlockId::new);
        for block in blocks.clone() {
            let instruction = body.after_phis(block);
            let kind = match body.instructions[instruction].op {
                Op::CatchSwitch { .. } => PadKind::Switch,
                Op::CatchPad { .. } => PadKind::Catch,
                Op::CleanupPad { .. } => PadKind::Cleanup,
                _ => continue,
            };
            let id = self.pads.push(Pad { kind, block, instruction, parent: None, unwind: None });
            self.by_block[block] = id.into();
            self.by_token.insert(Value::local(body.instructions[instruction].result), id);
        }
        if self.pads.is_empty() {
            return;
        }
        for id in self.pads.keys() {
            let op = body.instructions[self.pads[id].instruction].op;
            self.pads[id].parent = op.parent_pad().and_then(|parent| self.named(parent));
            if let Op::CatchSwitch { unwind, .. } = op {
                self.pads[id].unwind = unwind.expand().and_then(|block| self.at(block));
            }
        }
        for block in blocks {
            if let Op::CleanupReturn { pad, unwind } = *body.terminator(block)
                && let Some(id) = self.named(pad).filter(|&id| self.is(id, PadKind::Cleanup))
            {
                self.pads[id].unwind = unwind.expand().and_then(|block| self.at(block));
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.pads.is_empty()
    }

    pub fn is(&self, pad: PadId, kind: PadKind) -> bool {
        self.pads[pad].kind == kind
    }

    /// The pad that starts `block`.
    pub fn at(&self, block: BlockId) -> Option<PadId> {
        self.by_block[block].expand()
    }

    /// The pad whose token this is.
    pub fn named(&self, token: Value) -> Option<PadId> {
        self.by_token.get(&token).copied()
    }

    /// The pad that a call's `"funclet"` bundle names.
    pub fn around(&self, body: &Body, call: &Call) -> Option<PadId> {
        self.named(*body.bundle(call, BundleTag::Funclet)?.first()?)
    }

    /// The `catchpad`s of a `catchswitch`, in the order in which they are tried.
    pub fn handlers<'a>(
        &'a self,
        body: &'a Body,
        switch: PadId,
    ) -> impl DoubleEndedIterator<Item = PadId> + 'a {
        let blocks = match body.instructions[self.pads[switch].instruction].op {
            Op::CatchSwitch { handlers, .. } => &body.targets[handlers],
            _ => &[],
        };
        blocks.iter().filter_map(|&block| self.at(block))
    }

    /// What a `catchpad` or a `cleanuppad` tells the personality.
    pub fn arguments<'a>(&self, body: &'a Body, pad: PadId) -> &'a [Value] {
        match body.instructions[self.pads[pad].instruction].op {
            Op::CatchPad { args, .. } | Op::CleanupPad { args, .. } => &body.values[args],
            _ => &[],
        }
    }

    /// Each pad before those below it, in the forest that `above` gives. Siblings keep their order.
    /// A pad in or below a cycle is left out.
    pub fn preorder(&self, above: impl Fn(PadId) -> Option<PadId>) -> Vec<PadId> {
        let mut below = SecondaryMap::<PadId, Vec<PadId>>::new();
        let (mut pending, mut order) = (Vec::new(), Vec::new());
        for pad in self.pads.keys().rev() {
            above(pad).map_or(&mut pending, |above| &mut below[above]).push(pad);
        }
        while let Some(pad) = pending.pop() {
            order.push(pad);
            pending.append(&mut below[pad]);
        }
        order
    }
}
