//! The instructions of prologues and epilogues, and what they tell the unwinder.

use mc::{Pushed, UnwindStep};
use mir::Inst;

use super::Encoder;
use super::far::Reach;
use crate::frame::{core_registers, double_registers};
use crate::inst::{views as own, *};
use crate::regs::{self, LR, SP};

impl Encoder<'_, '_> {
    /// An instruction of a prologue or of an epilogue. One of a prologue comes with what the
    /// unwinder needs to undo it.
    pub(super) fn frame_step(&mut self, inst: &Inst) {
        let push = |pushed: Pushed| UnwindStep::Push { pushed, ends_run: true };
        match inst.opcode {
            opcode @ (PUSH | POP) => {
                let own::CoreList { mask, padding, .. } = inst.parts();
                match self.cpu.is_thumb1() {
                    true => self.narrow_list(opcode, (mask | padding) as u16),
                    false => self.asm().multiple(opcode, (mask | padding) as u16),
                }
                if opcode == PUSH {
                    self.e.code.unwind(push(core_registers(mask as u16)));
                }
                // All code that runs before the prologue also lies before it.
                if opcode == PUSH && mask & LR.mask().0 as u32 != 0 {
                    self.reach = Reach::new(&self.cpu, self.e, true);
                }
                if opcode == PUSH && padding != 0 {
                    self.e.code.unwind(UnwindStep::Allocate(4 * padding.count_ones()));
                }
            }
            opcode @ (VPUSH | VPOP) => {
                let own::DoubleList { first, count, .. } = inst.parts();
                self.asm().float_multiple(opcode, first as u8, count as u8);
                if opcode == VPUSH {
                    self.e.code.unwind(push(double_registers(first, count)));
                }
            }
            SET_FRAME_POINTER => {
                let own::SetFramePointer { offset } = inst.parts();
                let pointer = self.cpu.frame_pointer();
                self.asm().add_constant(pointer, SP, offset);
                let register = regs::dwarf(pointer);
                self.e.code.unwind(UnwindStep::SetFramePointer { register, offset });
            }
            _ => {
                let own::MoveStack { opcode, bytes, scratch } = inst.parts();
                let distance = if opcode == GROW_STACK { -(bytes as i32) } else { bytes as i32 };
                match scratch.preg() {
                    Some(scratch) => {
                        self.constant(scratch, u64::from(distance as u32));
                        self.asm().data(ADD, SP, SP, scratch.into());
                    }
                    None => self.add_to_stack(distance),
                }
                if opcode == GROW_STACK {
                    self.e.code.unwind(UnwindStep::Allocate(bytes));
                }
            }
        }
    }
}
