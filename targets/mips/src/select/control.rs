//! Calls, returns, indirect jumps, the stack and thread-local storage.

use machine::Selector;
use mir::generic::{Custom, DynamicAlloca, Return, StackRestore, TableJump, TailCall, Unary};
use mir::{Inst, ListId, Operand, TlsModel, op};

use super::{Select, ZERO_REGISTER};
use crate::abi::thread_local::Pure;
use crate::inst::{Op, views as own};
use crate::regs::{FP, SP};

impl Select<'_> {
    pub(super) fn call(&mut self, op: Op, list: ListId, mut callee: Operand) {
        match callee.symbol() {
            Some(_) => self.reaches_data(),
            None => callee = self.register(callee, self.cpu.word),
        }
        self.s.emit(own::Call { op, list, callee });
    }

    /// Selects `inst` if it is one of these but no plain call, and says whether it was.
    pub(super) fn control(&mut self, inst: &Inst) -> bool {
        match inst.opcode {
            op::ENTRY => self.s.emit(*inst),
            op::RETURN => self.s.emit(own::Return { list: inst.parts::<Return>().list }),
            op::TAIL_CALL => {
                let TailCall { list, callee, .. } = inst.parts();
                self.call(Op::TailCall, list, callee);
            }
            op::JUMP_TABLE | op::INDIRECT_JUMP => {
                let TableJump { opcode, value, table } = inst.parts();
                let (mut op, mut value) = (Op::JumpIndirect, self.pointer(value));
                if opcode == op::JUMP_TABLE {
                    let word = self.cpu.word;
                    (op, value) =
                        (Op::JumpTable, self.shifted_left(word, value, word.bytes().ilog2()));
                    self.reaches_data();
                }
                self.s.emit(own::TableJump { op, value, table });
            }
            op::TRAP | op::BREAKPOINT => self.s.emit(Inst::new(Op::Break.opcode(), 0, [])),
            op::DYNAMIC_ALLOCA => {
                let DynamicAlloca { result, bytes, alignment, .. } = inst.parts();
                self.dynamic_alloca(result, bytes, alignment);
            }
            op::STACK_SAVE => self.emit(Op::Or, inst.result(), [SP.into(), ZERO_REGISTER]),
            op::STACK_RESTORE => {
                let value = self.pointer(inst.parts::<StackRestore>().value);
                self.emit(Op::Or, SP.into(), [value, ZERO_REGISTER]);
            }
            op::FRAME_ADDRESS => self.emit(Op::Or, inst.result(), [FP.into(), ZERO_REGISTER]),
            op::RETURN_ADDRESS => {
                self.s.needs.takes_return_address = true;
                self.emit(Op::ReturnAddress, inst.result(), []);
            }
            op::TLS_ADDRESS => {
                let Unary { result, value, .. } = inst.parts();
                let model = self.s.symbol(value).and_then(|symbol| symbol.tls);
                self.s.needs.uses_global_pointer |= model != Some(TlsModel::LocalExec);
                self.emit(Op::TlsEntry, result, [value]);
            }
            op::TARGET_PURE => {
                let Custom { result, a, number, .. } = inst.parts();
                match number == Pure::ThreadPointer as i32 {
                    true => self.emit(Op::Rdhwr, result, []),
                    false => self.emit(Op::TlsOffset, result, [a]),
                }
            }
            _ => return false,
        }
        true
    }

    fn dynamic_alloca(&mut self, result: Operand, bytes: Operand, alignment: u32) {
        let (word, outgoing) = (self.cpu.word, i64::from(self.s.needs.aligned_outgoing_bytes()));
        let (end, bytes) = (self.s.vreg(word), self.pointer(bytes));
        self.add_constant(word, end, SP.into(), outgoing);
        if u64::from(alignment) > self.s.needs.stack_align.bytes() {
            let start = self.compute(Op::Subu.sized(word), word, end, bytes);
            let mask = self.int_in_register(-i64::from(alignment), word);
            self.emit(Op::And, result, [start, mask]);
        } else {
            self.emit(Op::Subu.sized(word), result, [end, bytes]);
        }
        self.add_constant(word, SP.into(), result, -outgoing);
    }
}
