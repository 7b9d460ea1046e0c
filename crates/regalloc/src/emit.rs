//! Appends instructions to the allocated function, and hands out spill slots.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use mir::{Function, Inst, Isa, Opcode, Operand, PReg, RegSet, Slot, Ty, op};

/// Where a value can be had.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Register(PReg),
    Slot(Slot),
    /// By repeating the instruction at this position.
    Repeat(u32),
}

/// The spill slots of 4, 8 and 16 bytes, each with the last position at which it is in use.
#[derive(Default)]
pub struct SlotPool([BinaryHeap<Reverse<(u32, Slot)>>; 3]);

pub struct Emitter<'a> {
    pub function: &'a mut Function,
    isa: &'a Isa,
    input: &'a [Inst],
    pool: &'a mut SlotPool,
    /// The position of the instruction that is being allocated.
    pub position: u32,
    pub written: RegSet,
}

impl<'a> Emitter<'a> {
    pub fn new(
        function: &'a mut Function,
        isa: &'a Isa,
        input: &'a [Inst],
        pool: &'a mut SlotPool,
    ) -> Self {
        pool.0.iter_mut().for_each(BinaryHeap::clear);
        Self { function, isa, input, pool, position: 0, written: RegSet::EMPTY }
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
    pub fn insert(&mut self, opcode: Opcode, aux: u16, operands: [Operand; 2]) {
        let origin = self.input[self.position as usize].origin;
        self.push(Inst { origin, ..Inst::new(opcode, aux, operands) });
    }

    #[inline]
    pub fn spill(&mut self, ty: Ty, register: PReg, slot: Slot) {
        self.insert(op::SPILL, ty.aux(), [register.into(), slot.into()]);
    }

    #[inline]
    pub fn load(&mut self, ty: Ty, to: PReg, from: Source) {
        self.written |= to.units();
        match from {
            Source::Register(from) => self.insert(op::COPY, ty.aux(), [to.into(), from.into()]),
            Source::Slot(slot) => self.insert(op::RELOAD, ty.aux(), [to.into(), slot.into()]),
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
        let heap = &mut self.pool.0[ty.bytes().trailing_zeros() as usize - 2];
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
