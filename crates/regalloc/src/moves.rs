//! Turns moves that must seem to happen at once into a sequence.
//!
//! Stores come first, while every source register is intact, then copies between registers, then
//! loads. A cycle is broken through a spare register, or else through a new slot.
//!
//! A move may run once no other has yet to read its destination. Where all that remain wait, one source
//! goes to a *refuge*, which frees its place. No two moves have the same destination.
//!
//! # Example
//!
//! `r0 <- r1, r1 <- r0, r2 <- r0`, with `r3` spare, becomes `r2 = r0;  r3 = r1;  r1 = r0;  r0 = r3`.

use crate::values::Value;
use mir::{ClassId, PReg, Slot, Ty, UnitMask};

use crate::classes::Classes;
use crate::emit::{Emitter, Source};
use mir::flow::NEVER;

#[derive(Clone, Copy)]
struct Load {
    ty: Ty,
    class: ClassId,
    from: Source,
    to: PReg,
}

#[derive(Clone, Copy)]
pub struct Store {
    pub from: Source,
    pub from_ty: Ty,
    pub to: Slot,
    pub to_ty: Ty,
    /// A register of its class that no move reads, for what goes from memory to memory.
    pub through: PReg,
}

/// What the pending moves do with one slot.
#[derive(Clone, Copy)]
struct Traffic {
    readers: u32,
    /// The index of the store that is yet to write it.
    writer: u32,
    /// Where its old contents went.
    moved_to: Option<Slot>,
    ty: Ty,
}

const IDLE: Traffic = Traffic { readers: 0, writer: NEVER, moved_to: None, ty: Ty::S32 };

#[derive(Default)]
pub struct Moves {
    copies: Vec<Load>,
    loads: Vec<Load>,
    stores: Vec<Store>,
    /// By slot. Every entry is idle between two sets of moves.
    traffic: Vec<Traffic>,
}

impl Moves {
    pub fn clear(&mut self) {
        self.copies.clear();
        self.loads.clear();
        self.stores.clear();
    }

    #[inline]
    pub fn load(&mut self, &Value { ty, class, .. }: &Value, to: PReg, from: Source) {
        match from {
            Source::Register(register) if register == to => {}
            Source::Register(_) => self.copies.push(Load { ty, class, from, to }),
            _ => self.loads.push(Load { ty, class, from, to }),
        }
    }

    pub fn store(&mut self, store: Store) {
        self.stores.push(store);
    }

    /// `spare` holds nothing that is needed before or after the moves.
    #[inline]
    pub fn emit(&mut self, out: &mut Emitter, classes: &Classes, spare: UnitMask) {
        if !self.stores.is_empty() {
            self.emit_stores(out);
        }
        if !self.copies.is_empty() {
            self.emit_copies(out, classes, spare);
        }
        for load in self.loads.drain(..) {
            out.load(load.ty, load.to, load.from);
        }
    }

    fn traffic(&mut self, slot: Slot) -> &mut Traffic {
        let index = slot.as_u32() as usize;
        if index >= self.traffic.len() {
            self.traffic.resize(index + 1, IDLE);
        }
        &mut self.traffic[index]
    }

    fn emit_stores(&mut self, out: &mut Emitter) {
        for index in 0..self.stores.len() {
            self.traffic(self.stores[index].to).writer = index as u32;
        }
        for index in 0..self.stores.len() {
            self.count_reader(self.stores[index].from, self.stores[index].from_ty);
        }
        for index in 0..self.loads.len() {
            self.count_reader(self.loads[index].from, self.loads[index].ty);
        }
        for index in 0..self.stores.len() {
            self.emit_chain(out, index as u32);
        }
        // Each store that remains waits for a load into a register, or is part of a cycle.
        for index in 0..self.stores.len() {
            let Store { to, through, .. } = self.stores[index];
            let Traffic { writer, ty, .. } = *self.traffic(to);
            if writer == index as u32 {
                let refuge = out.scratch_slot(ty);
                out.load(ty, through, Source::Slot(to));
                out.spill(ty, through, refuge);
                *self.traffic(to) = Traffic { writer, moved_to: Some(refuge), ..IDLE };
                self.emit_chain(out, writer);
            }
        }
        for index in 0..self.loads.len() {
            self.loads[index].from = self.current(self.loads[index].from);
        }
        while let Some(store) = self.stores.pop() {
            *self.traffic(store.to) = IDLE;
        }
    }

    fn count_reader(&mut self, source: Source, ty: Ty) {
        if let Source::Slot(slot) = source
            && let traffic = self.traffic(slot)
            && traffic.writer != NEVER
        {
            traffic.readers += 1;
            traffic.ty = ty;
        }
    }

    fn current(&mut self, source: Source) -> Source {
        match source {
            Source::Slot(slot) => Source::Slot(self.traffic(slot).moved_to.unwrap_or(slot)),
            _ => source,
        }
    }

    /// Emits a store if nothing waits for its slot, and then the one that it held back, and so on.
    fn emit_chain(&mut self, out: &mut Emitter, mut index: u32) {
        while let Some(&store) = self.stores.get(index as usize) {
            let target = self.traffic(store.to);
            if target.readers > 0 || target.writer != index {
                return;
            }
            target.writer = NEVER;
            let from = self.current(store.from);
            if let Source::Register(register) = from {
                return out.spill(store.to_ty, register, store.to);
            }
            out.load(store.from_ty, store.through, from);
            out.spill(store.to_ty, store.through, store.to);
            let Source::Slot(slot) = from else { return };
            let source = self.traffic(slot);
            source.readers = source.readers.saturating_sub(1);
            index = source.writer;
        }
    }

    fn emit_copies(&mut self, out: &mut Emitter, classes: &Classes, spare: UnitMask) {
        let units = |source| match source {
            Source::Register(register) => PReg::mask(register),
            _ => UnitMask::EMPTY,
        };
        while let Some(&first) = self.copies.first() {
            let read = self.copies.iter().fold(UnitMask::EMPTY, |set, copy| set | units(copy.from));
            let count = self.copies.len();
            self.copies.retain(|copy| {
                let waits = read.touches(copy.to);
                if !waits {
                    out.load(copy.ty, copy.to, copy.from);
                }
                waits
            });
            if self.copies.len() < count {
                continue;
            }
            let wanted = self.copies.iter().fold(UnitMask::EMPTY, |set, copy| set | copy.to.mask());
            let blocking = self.copies.iter().find(|copy| !(units(copy.from) & wanted).is_empty());
            let Load { ty, class, from, .. } = blocking.copied().unwrap_or(first);
            let Source::Register(register) = from else { continue };
            let refuge = match classes[class].inside(spare).outside(read).first() {
                Some(free) => {
                    out.load(ty, free, from);
                    Source::Register(free)
                }
                None => {
                    let slot = out.scratch_slot(ty);
                    out.spill(ty, register, slot);
                    Source::Slot(slot)
                }
            };
            self.copies.iter_mut().filter(|copy| copy.from == from).for_each(|c| c.from = refuge);
            self.loads.extend(self.copies.extract_if(.., |copy| units(copy.from).is_empty()));
        }
    }
}
