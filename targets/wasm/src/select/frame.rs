//! The frame, which lies in linear memory below `__stack_pointer`.

use basis::{Align, FramePointer};
use ir::Result;
use machine::{Frame, FrameShape};
use mir::generic::DynamicAlloca;
use mir::{Function, Inst, Needs, Operand, Slot, Ty, VReg};

use super::usage::Usage;
use super::{Selector, new_value};
use crate::fixups::STACK_POINTER;
use crate::inst::{Op, op};
use crate::regs::ValType;
use crate::step::{Code, Step};

/// A leaf may use this much below the stack pointer, and leave that as it is.
const RED_ZONE: u32 = 128;

#[derive(Clone, Copy, Default)]
pub(super) struct Pointers {
    /// The bottom of the frame, without its dynamic allocas.
    bottom: Option<VReg>,
    /// The stack pointer at entry, if the frame is realigned.
    entry: Option<VReg>,
    /// The latest stack pointer, if it moves and a landing pad must put it back.
    latest: Option<VReg>,
    /// The function changes the global.
    moves_global: bool,
}

impl Pointers {
    pub fn new(
        function: &Function,
        needs: &Needs,
        usage: &Usage,
        frame: &mut Frame,
        out: &mut Code,
    ) -> Result<Self> {
        let &Needs {
            has_dynamic_allocas: is_dynamic,
            stack_align,
            outgoing_bytes,
            realign,
            is_stepped,
            ..
        } = needs;
        // Every slot is reached from the bottom, as an offset cannot be negative.
        let fixed = Needs { stack_align, outgoing_bytes, realign, is_stepped, ..Needs::default() };
        frame.start(function, fixed, FramePointer::None)?;
        frame.lay_out(function, FrameShape::default())?;
        let mut variable = |is_needed: bool| {
            let value = is_needed.then(|| new_value(out, ValType::I32));
            out.variables.extend(value);
            value
        };
        let is_realigned = frame.needs.realign.is_some() && frame.bytes > 0;
        let is_seen =
            usage.has_calls || needs.shuns_red_zone || is_realigned || frame.bytes > RED_ZONE;
        let has_frame =
            frame.bytes > 0 || is_dynamic || usage.has_pads || needs.demands_frame_pointer;
        Ok(Self {
            bottom: variable(has_frame),
            entry: variable(is_realigned),
            latest: variable(is_dynamic && usage.has_pads),
            moves_global: is_dynamic || frame.bytes > 0 && is_seen,
        })
    }
}

impl Selector<'_> {
    pub(super) fn stack_pointer(&mut self, op: Op) {
        let name = self.out.name(STACK_POINTER);
        self.emit(Step::Named(op, name));
    }

    /// Pushes the bottom of the frame, and gives what is to be added.
    pub(super) fn frame_address(&mut self, slot: Slot, offset: i32) -> i32 {
        match self.pointers.bottom {
            Some(_) => self.emit(Step::Frame),
            None => self.stack_pointer(op!(global.get)),
        }
        self.frame.address(slot, offset).1
    }

    /// The offset from [`Step::Frame`] of an access, if it is to a slot and can add that itself.
    #[inline]
    pub(super) fn frame_offset(&self, base: Operand, offset: i32) -> Option<u32> {
        let slot = base.slot().filter(|_| self.pointers.bottom.is_some())?;
        self.frame.address(slot, offset).1.try_into().ok()
    }

    pub(super) fn enter(&mut self, inst: &Inst) {
        let params = inst.list().map_or(&[][..], |list| self.function.items(list));
        self.out.params.extend(params.iter().filter_map(|item| item.0.vreg()));
        let Some(bottom) = self.pointers.bottom else { return };
        self.stack_pointer(op!(global.get));
        self.pointers.entry.into_iter().for_each(|entry| self.emit(Step::Tee(entry)));
        if self.frame.bytes > 0 {
            self.emit(Step::I32(self.frame.bytes as i32));
            self.op(op!(i32.sub));
            self.frame.needs.realign.into_iter().for_each(|align| self.round_down(align.bytes()));
        }
        if self.pointers.moves_global {
            self.emit(Step::Tee(bottom));
            self.move_stack();
        } else {
            self.emit(Step::Set(bottom));
        }
    }

    fn round_down(&mut self, alignment: u64) {
        self.emit(Step::I32((alignment as i32).wrapping_neg()));
        self.op(op!(i32.and));
    }

    /// Takes the new stack pointer off the operand stack.
    pub(super) fn move_stack(&mut self) {
        self.pointers.latest.into_iter().for_each(|latest| self.emit(Step::Tee(latest)));
        self.stack_pointer(op!(global.set));
    }

    pub(super) fn leave(&mut self) {
        let Pointers { bottom: Some(bottom), entry, moves_global: true, .. } = self.pointers else {
            return;
        };
        self.emit(Step::Get(entry.unwrap_or(bottom)));
        self.add(if entry.is_some() { 0 } else { self.frame.bytes as i32 });
        self.stack_pointer(op!(global.set));
    }

    /// No epilogue runs in the frames that an exception leaves.
    pub(super) fn restore_stack(&mut self) {
        if let Some(pointer) = self.pointers.latest.or(self.pointers.bottom) {
            self.emit(Step::Get(pointer));
            self.stack_pointer(op!(global.set));
        }
    }

    pub(super) fn dynamic_alloca(&mut self, DynamicAlloca { bytes, alignment, .. }: DynamicAlloca) {
        self.stack_pointer(op!(global.get));
        // A call that is sunk here puts the stack pointer back, but another alloca would not.
        self.read_in_place(bytes, Ty::S32);
        self.op(op!(i32.sub));
        if Align::covering(alignment.into()) > self.frame.needs.stack_align {
            self.round_down(alignment.into());
        }
        self.move_stack();
        self.stack_pointer(op!(global.get));
    }

    pub(super) fn read_in_place(&mut self, operand: Operand, ty: Ty) {
        self.tasks.push(super::Task::ReadInPlace(operand, ValType::of(ty)));
    }
}
