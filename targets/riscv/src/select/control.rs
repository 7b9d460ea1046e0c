//! Calls, returns, indirect jumps, the stack and thread-local storage.

use ir::{Error, Result};
use machine::Selector;
use mir::generic::{Call, Custom, DynamicAlloca, Return, StackRestore, TableJump, TailCall, Unary};
use mir::{Inst, Operand, op};

use super::Select;
use crate::immediate::fits;
use crate::inst::{Form, OPS, Op, views as own};
use crate::regs::{FP, SP};

impl Select<'_, '_> {
    #[inline]
    pub(super) fn call(&mut self, inst: &Inst) {
        let (op, list, mut callee, bytes) = match inst.view() {
            Some(Call { list, callee, popped_bytes }) => {
                (Op::Call, list, callee, popped_bytes as i32)
            }
            None => {
                let TailCall { list, callee, shift } = inst.parts();
                (Op::TailCall, list, callee, shift)
            }
        };
        if !self.s.symbol(callee).is_some_and(|it| (it.dso_local || !it.non_lazy) && !it.is_number)
        {
            callee = self.register(callee, self.word);
        }
        self.s.emit(own::Call { op, list, callee, bytes });
    }

    pub(super) fn leave(&mut self, Return { list, popped_bytes }: Return) -> Result<()> {
        if self.cpu.interrupt.is_some() && !self.s.function.items(list).is_empty() {
            return Err(Error::new("an interrupt handler cannot have a result"));
        }
        self.s.emit(own::Return { list, popped_bytes: popped_bytes as i32 });
        Ok(())
    }

    /// Selects `inst` if it is one of the others, and says whether it was.
    pub(super) fn control(&mut self, inst: &Inst) -> bool {
        match inst.opcode {
            op::ENTRY => self.s.emit(*inst),
            op::JUMP_TABLE => {
                let TableJump { value, table, .. } = inst.parts();
                let index = self.gpr(value, self.word);
                let (offset, scratch) =
                    (self.compute_immediate(Op::Slli, index, 2), self.s.vreg(self.word));
                self.s.emit(own::JumpTable { scratch, offset, table });
            }
            op::INDIRECT_JUMP => {
                let TableJump { value, table, .. } = inst.parts();
                let address = self.register(value, self.word);
                self.s.emit(own::JumpIndirect { address, table });
            }
            op::TRAP => self.s.emit(Inst::new(Op::Unimp.opcode(), 0, [])),
            op::BREAKPOINT => self.s.emit(Inst::new(Op::Ebreak.opcode(), 0, [])),
            op::DYNAMIC_ALLOCA => self.dynamic_alloca(inst.parts()),
            op::STACK_SAVE => self.emit_immediate(Op::Addi, inst.result(), SP.into(), 0),
            op::STACK_RESTORE => {
                let value = self.gpr(inst.parts::<StackRestore>().value, self.word);
                self.emit_immediate(Op::Addi, SP.into(), value, 0);
            }
            op::FRAME_ADDRESS => {
                self.s.needs.demands_frame_pointer = true;
                self.emit_immediate(Op::Addi, inst.result(), FP.into(), 0);
            }
            op::RETURN_ADDRESS => {
                self.s.needs.takes_return_address = true;
                self.emit(Op::ReturnAddress, inst.result(), []);
            }
            op::TLS_ADDRESS => {
                let Unary { result, value: variable, .. } = inst.parts();
                self.s.emit(own::ThreadLocal { result, variable });
            }
            op::TARGET_PURE | op::TARGET_EFFECT => self.custom(inst.parts()),
            _ => return false,
        }
        true
    }

    /// An intrinsic's number is that of its instruction.
    fn custom(&mut self, Custom { ty, result, a, b, number, .. }: Custom) {
        let op = OPS[number as usize];
        let [a, b] = [a, b].map(|it| if it.is_none() { it } else { self.register(it, ty) });
        match op.row().form {
            Form::Bare => self.s.emit(Inst::new(op.opcode(), 0, [])),
            Form::Write => self.s.emit(Inst::new(op.opcode(), 0, [a])),
            _ => self.emit(op, result, [a, b]),
        }
    }

    fn dynamic_alloca(&mut self, DynamicAlloca { result, bytes, alignment, .. }: DynamicAlloca) {
        let outgoing = i64::from(self.s.needs.aligned_outgoing_bytes());
        let (bytes, mut end) = (self.gpr(bytes, self.word), Operand::from(SP));
        if outgoing != 0 {
            end = self.compute_immediate(Op::Addi, end, outgoing);
        }
        if u64::from(alignment) <= self.s.needs.stack_align.bytes() {
            self.emit(Op::Sub, result, [end, bytes]);
        } else {
            let (start, mask) =
                (self.compute(Op::Sub, self.word, [end, bytes]), -i64::from(alignment));
            if fits(mask) {
                self.emit_immediate(Op::Andi, result, start, mask);
            } else {
                let mask = self.word_in_register(mask);
                self.emit(Op::And, result, [start, mask]);
            }
        }
        if self.cpu.probe_step.is_some() {
            let bottom = self.compute_immediate(Op::Addi, result, -outgoing);
            self.s.emit(own::Probe { bottom });
        } else {
            self.emit_immediate(Op::Addi, SP.into(), result, -outgoing);
        }
    }
}
