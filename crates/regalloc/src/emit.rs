//! Appends instructions to the allocated function, and hands out spill slots.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use mir::generic::{Move, Spill};
use mir::{Function, Inst, Isa, PReg, RegSet, Slot, Ty, UnitMask, op};

/// Where a value can be had.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Register(PReg),
    Slot(Slot),
    /// By repeating the instruction at this position.
    Repeat(u32),
}

/// The spill slots of each size, fixed and scalable, each with the last position at which it is in use.
#[derive(Default)]
pub struct SlotPool(Vec<BinaryHeap<Reverse<(u32, Slot)>>>);

pub struct Emitter<'a> {
    pub function: &'a mut Function,
    isa: &'a Isa,
    input: &'a [Inst],
    pool: &'a mut SlotPool,
    /// The position of the instruction that is being allocated.
    pub position: u32,
    pub written: UnitMask,
    /// What instructions write of their own accord, in any bank.
    pub destroyed: RegSet,
}

impl<'a> Emitter<'a> {
    pub fn new(
        function: &'a mut Function,
        isa: &'a Isa,
        input: &'a [Inst],
        pool: &'a mut SlotPool,
    ) -> Self {
        pool.0.iter_mut().for_each(BinaryHeap::clear);
        Self {
            function,
            isa,
            input,
            pool,
            position: 0,
            written: UnitMask::EMPTY,
            destroyed: RegSet::EMPTY,
        }
    }

    #[inline]
    pub fn push(&mut self, inst: Inst) {
        self.function.insts.push(inst);
    }

    #[inline]
    pub fn last(&mut self) -> &mut Inst {
        self.function.insts.last_mut().expect("a block starts with its label")
    }

    /// Sets an operand of the last instruction.
    #[inline]
    pub fn patch(&mut self, index: usize, register: PReg) {
        self.last().operands[index] = register.into();
    }

    /// Adds an instruction that belongs with the one being allocated.
    #[inline]
    pub fn insert(&mut self, view: impl Into<Inst>) {
        let origin = self.input[self.position as usize].origin;
        self.push(Inst { origin, ..view.into() });
    }

    #[inline]
    pub fn spill(&mut self, ty: Ty, register: PReg, slot: Slot) {
        self.insert(Spill { opcode: op::SPILL, ty, register: register.into(), slot });
    }

    #[inline]
    pub fn load(&mut self, ty: Ty, to: PReg, from: Source) {
        self.written |= to.mask();
        match from {
            Source::Register(from) => {
                self.insert(Move { ty, result: to.into(), value: from.into() })
            }
            Source::Slot(slot) => {
                self.insert(Spill { opcode: op::RELOAD, ty, register: to.into(), slot })
            }
            Source::Repeat(position) => {
                let mut inst = self.input[position as usize];
                let result = self.isa.descriptor(inst.opcode).defs.trailing_zeros();
                inst.operands[result as usize] = to.into();
                inst.origin = self.input[self.position as usize].origin;
                self.push(inst);
            }
        }
    }

    /// A slot that is only needed at the current position.
    pub fn scratch_slot(&mut self, ty: Ty) -> Slot {
        self.slot_between(ty, self.position, self.position)
    }

    /// A slot that nothing else uses from `start` to `end`.
    pub fn slot_between(&mut self, ty: Ty, start: u32, end: u32) -> Slot {
        let end = end.max(self.position);
        let size = ty.bytes().trailing_zeros() as usize * 2 + usize::from(ty.is_scalable());
        if size >= self.pool.0.len() {
            self.pool.0.resize_with(size + 1, BinaryHeap::new);
        }
        let heap = &mut self.pool.0[size];
        if let Some(mut earliest) = heap.peek_mut()
            && earliest.0.0 < start
        {
            earliest.0.0 = end;
            return earliest.0.1;
        }
        let slot = self.function.spill_slot(ty);
        // After a second return, a value that seemed dead is read again.
        if !self.function.calls_returns_twice {
            heap.push(Reverse((end, slot)));
        }
        slot
    }
}
