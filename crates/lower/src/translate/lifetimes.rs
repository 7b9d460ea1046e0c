//! Lets allocas share a frame slot if their lifetime markers never have them alive at once.
//!
//! An alloca *may be alive* wherever some path has passed its `lifetime.start` but not its
//! `lifetime.end`. Only the largest take part, so that a set of them is one machine word or two.
//!
//! Two are *rivals* if one may be alive where the other starts. Sets flow forward until none grows.
//! Then each alloca, from the largest, joins the first slot that holds none of its rivals, whose first
//! member is its *owner*. In `start a; start b; end a; start c`, `c` shares the slot of `a`.

use std::cmp::Reverse;

use cranelift_entity::EntityRef;
use ir::{BlockId, FunctionFlags, Op, Value, ValueKind};
use mir::{Operand, SlotKind};

use super::Translator;

type Set = u128;

#[derive(Clone, Copy)]
struct Marker {
    block: BlockId,
    alloca: u32,
    starts: bool,
}

struct Alloca {
    local: u32,
    bytes: u64,
    /// Those that may be alive when it starts, or start when it may be alive.
    rivals: Set,
    /// The first alloca of those that share its slot.
    owner: usize,
    /// For an owner.
    slot: Option<Operand>,
}

#[derive(Default)]
pub(super) struct Lifetimes {
    /// In the order of the body. `alloca` is first a local, and then an index into `allocas`.
    markers: Vec<Marker>,
    /// The largest first.
    allocas: Vec<Alloca>,
    /// By block, what may be alive at its start, and whether it has yet to pass that on.
    entries: Vec<(Set, bool)>,
    pending: Vec<BlockId>,
}

impl Lifetimes {
    pub fn clear(&mut self) {
        self.markers.clear();
        self.allocas.clear();
    }

    fn index_of(&self, local: u32) -> Option<usize> {
        self.allocas.iter().position(|alloca| alloca.local == local)
    }

    /// What may be alive after `block`.
    fn pass(&mut self, block: BlockId) -> Set {
        let mut alive = self.entries[block.index()].0;
        let first = self.markers.partition_point(|marker| marker.block < block);
        for marker in self.markers[first..].iter().take_while(|marker| marker.block == block) {
            if marker.starts {
                self.allocas[marker.alloca as usize].rivals |= alive;
                alive |= 1 << marker.alloca;
            } else {
                alive &= !(1 << marker.alloca);
            }
        }
        alive
    }

    fn choose_owners(&mut self) {
        // For each owner: the allocas in its slot, and their rivals.
        let mut slots: Vec<(usize, Set, Set)> = Vec::new();
        for (index, alloca) in self.allocas.iter_mut().enumerate() {
            let fits = |&(_, members, rivals): &(usize, Set, Set)| {
                members & alloca.rivals == 0 && rivals & 1 << index == 0
            };
            let at = slots.iter().position(fits).unwrap_or_else(|| {
                slots.push((index, 0, 0));
                slots.len() - 1
            });
            let (owner, members, rivals) = &mut slots[at];
            (alloca.owner, *members, *rivals) =
                (*owner, *members | 1 << index, *rivals | alloca.rivals);
        }
    }
}

impl Translator<'_, '_> {
    pub(super) fn find_shared_slots(&mut self) {
        if self.find_markers().is_none() || !self.choose_allocas() {
            return self.state.lifetimes.clear();
        }
        let (lifetimes, count) = (&mut self.state.lifetimes, self.body.block_ends.len());
        lifetimes.entries.clear();
        lifetimes.entries.resize(count, (0, true));
        lifetimes.pending.extend((0..count).rev().map(BlockId::new));
        while let Some(block) = lifetimes.pending.pop() {
            lifetimes.entries[block.index()].1 = false;
            let alive = lifetimes.pass(block);
            self.body.for_each_successor(block, |next| {
                let (entry, is_pending) = &mut lifetimes.entries[next.index()];
                if alive & !*entry != 0 && !std::mem::replace(is_pending, true) {
                    lifetimes.pending.push(next);
                }
                *entry |= alive;
            });
        }
        lifetimes.choose_owners();
    }

    /// Gives nothing if the markers cannot be trusted to tell the whole story.
    fn find_markers(&mut self) -> Option<()> {
        let body = self.body;
        let returns_twice = |call| {
            self.flags_of(call).contains(FunctionFlags::RETURNS_TWICE)
                || self.is_intrinsic_named(call, b"llvm.eh.sjlj.setjmp")
        };
        if body.calls.iter().any(returns_twice) {
            return None;
        }
        for block in (0..body.block_ends.len()).map(BlockId::new) {
            for instruction in &body.instructions[body.block(block)] {
                if let Op::Call(call) = instruction.op
                    && let call = &body.calls[call as usize]
                    && self.is_intrinsic_named(call, b"llvm.lifetime.")
                    && let ValueKind::Local(alloca) =
                        body.values[call.args].last().copied().map(Value::kind)?
                {
                    let starts = self.is_intrinsic_named(call, b"llvm.lifetime.start");
                    self.state.lifetimes.markers.push(Marker { block, alloca, starts });
                }
            }
        }
        Some(())
    }

    /// Says whether there is anything to share. Older IR may mark a pointer into an alloca.
    fn choose_allocas(&mut self) -> bool {
        let (scope, lifetimes) = (self.scope, &mut self.state.lifetimes);
        let mut marked: Vec<_> =
            lifetimes.markers.iter().map(|it| (it.alloca, !it.starts)).collect();
        marked.sort_unstable();
        marked.dedup_by_key(|it| it.0);
        let mut found = 0;
        for instruction in &self.body.instructions[self.body.block(BlockId::new(0))] {
            if let Op::Alloca { ty, count, .. } = instruction.op
                && let Ok(at) = marked.binary_search_by_key(&instruction.result, |it| it.0)
            {
                found += 1;
                if let (Some(count), (local, false)) = (scope.bits(count), marked[at]) {
                    let bytes = scope.module.types.layout(ty).size.saturating_mul(count);
                    lifetimes.allocas.push(Alloca {
                        local,
                        bytes,
                        rivals: 0,
                        owner: 0,
                        slot: None,
                    });
                }
            }
        }
        lifetimes.allocas.sort_by_key(|alloca| Reverse(alloca.bytes));
        lifetimes.allocas.truncate(Set::BITS as usize);
        let mut markers = std::mem::take(&mut lifetimes.markers);
        markers.retain_mut(|marker| {
            lifetimes.index_of(marker.alloca).map(|index| marker.alloca = index as u32).is_some()
        });
        lifetimes.markers = markers;
        found == marked.len() && lifetimes.allocas.len() > 1
    }

    /// The slot for the alloca that defines `local`.
    pub(super) fn slot_for(
        &mut self,
        local: u32,
        bytes: u32,
        align: ir::Align,
        kind: SlotKind,
    ) -> Operand {
        let lifetimes = &mut self.state.lifetimes;
        let Some(owner) = lifetimes.index_of(local).map(|index| lifetimes.allocas[index].owner)
        else {
            return self.b.slot(bytes, align, kind);
        };
        let shared =
            *lifetimes.allocas[owner].slot.get_or_insert_with(|| self.b.slot(bytes, align, kind));
        if let Some(slot) = shared.slot().map(|slot| &mut self.b.function.slots[slot]) {
            slot.bytes = slot.bytes.max(bytes);
            slot.log2_align = slot.log2_align.max(align.log2());
            if kind == SlotKind::Buffer {
                slot.kind = kind;
            }
        }
        shared
    }
}
