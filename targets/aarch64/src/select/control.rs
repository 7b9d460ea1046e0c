//! Calls, returns, indirect jumps, the stack and thread-local storage.

use machine::Selector;
use mir::generic::{Call, DynamicAlloca, Return, StackRestore, TableJump, TailCall, Trap, Unary};
use mir::{Inst, ListId, Operand, Symbol, TlsModel, Ty, op};

use super::{Select, X};
use crate::abi::apple::WRAPPER_CLOBBERS;
use crate::immediate::encode_bitmask;
use crate::inst::{Op, views as own};
use crate::regs::{FP, HALF_PRESERVED, SIMD, SP, p};

/// The numbers that `brk` has for `llvm.trap` and `llvm.debugtrap`.
const TRAP: i32 = 1;
const BREAKPOINT: i32 = 0xf000;
/// That of `llvm.ubsantrap` has the kind in its low byte.
const CHECK_TRAP: i32 = 0x5500;

impl Select<'_, '_> {
    /// Selects `inst` if it is one of these, and says whether it was.
    #[inline]
    pub(super) fn control(&mut self, inst: &Inst) -> bool {
        match inst.opcode {
            op::CALL => {
                let Call { list, callee, popped_bytes } = inst.parts();
                self.call(Op::Call, list, callee, popped_bytes as i32);
            }
            op::TAIL_CALL => {
                let TailCall { list, callee, shift } = inst.parts();
                self.call(Op::TailCall, list, callee, shift);
            }
            op::RETURN => {
                let Return { list, popped_bytes } = inst.parts();
                self.s.emit(own::Return { list, popped_bytes });
            }
            op::ENTRY => self.s.emit(*inst),
            op::JUMP_TABLE | op::INDIRECT_JUMP => {
                let TableJump { opcode, value, table } = inst.parts();
                let op = if opcode == op::JUMP_TABLE { Op::JumpTable } else { Op::Br };
                let value = self.register(value, Ty::S64);
                self.s.emit(own::TableJump { op, value, table });
            }
            op::TRAP => {
                let kind = self.s.signed(inst.parts::<Trap>().kind, Ty::S32);
                let number = kind.map_or(TRAP, |kind| CHECK_TRAP | kind as i32);
                self.s.emit(own::System { op: Op::Brk, number });
            }
            op::BREAKPOINT => self.s.emit(own::System { op: Op::Brk, number: BREAKPOINT }),
            op::FLOAT_CONTROL => self.emit(Op::FloatControl, 0, inst.result(), []),
            op::DYNAMIC_ALLOCA => self.dynamic_alloca(inst.parts()),
            op::STACK_SAVE => self.emit_immediate(Op::AddImm, X, inst.result(), SP, 0),
            op::STACK_RESTORE => {
                let saved = self.register(inst.parts::<StackRestore>().value, Ty::S64);
                self.emit_immediate(Op::AddImm, X, SP, saved, 0);
            }
            op::FRAME_ADDRESS => {
                self.s.needs.demands_frame_pointer = true;
                self.emit(Op::Mov, X, inst.result(), [FP]);
            }
            op::RETURN_ADDRESS => {
                self.s.needs.takes_return_address = true;
                self.emit(Op::ReturnAddress, X, inst.result(), []);
            }
            op::TLS_ADDRESS => self.thread_local_address(inst.parts()),
            _ => return false,
        }
        true
    }

    fn call(&mut self, op: Op, list: ListId, mut callee: Operand, bytes: i32) {
        // A linker turns a jump to a missing weak symbol into a `nop`, which would run on.
        let by_name = |it: &Symbol| {
            (it.dso_local || !it.non_lazy) && !(it.undefined_weak && op == Op::TailCall)
        };
        if !self.s.symbol(callee).is_some_and(by_name) {
            callee = self.register(callee, Ty::S64);
        }
        // Such a callee keeps only the low half of each vector register.
        let clobbers = &mut self.s.function.lists[list].clobbers;
        // Only a callee of SVE's convention keeps more than 128 bits of any.
        let loses_scalable = self.cpu.has_sve && clobbers.touches(p(4));
        if *clobbers == WRAPPER_CLOBBERS || loses_scalable {
            *clobbers |= SIMD.without(HALF_PRESERVED);
        }
        self.s.emit(own::Call { op, list, callee, bytes });
    }

    fn dynamic_alloca(&mut self, DynamicAlloca { result, bytes, alignment, .. }: DynamicAlloca) {
        let outgoing = self.s.needs.aligned_outgoing_bytes() as i32;
        let bytes = self.register(bytes, Ty::S64);
        let top = self.offset(Op::Offset, SP, outgoing);
        match encode_bitmask(-i64::from(alignment), true).filter(|_| alignment > 16) {
            Some(mask) => {
                let start = self.s.vreg(Ty::S64);
                self.emit_unshifted(Op::Sub, Ty::S64, start, top, bytes);
                self.emit_immediate(Op::AndImm, X, result, start, mask);
            }
            None => self.emit_unshifted(Op::Sub, Ty::S64, result, top, bytes),
        }
        if self.cpu.probe_bytes.is_some() {
            let bottom = self.offset(Op::Offset, result, -outgoing);
            self.s.emit(own::Probe { ty: Ty::S64, bottom });
        } else {
            self.emit_immediate(Op::Offset, X, SP, result, -outgoing);
        }
    }

    /// As in `llc`, a local-dynamic variable has a descriptor of its own.
    fn thread_local_address(&mut self, Unary { result, value: symbol, .. }: Unary) {
        let descriptor = if self.cpu.has_sve { Op::TlsDescriptorZ } else { Op::TlsDescriptor };
        let offset = match self.s.symbol(symbol).and_then(|symbol| symbol.tls) {
            // The routine of a descriptor gives the address itself there.
            _ if self.cpu.is_macos => {
                self.s.needs.has_calls = true;
                return self.emit(descriptor, X, result, [symbol]);
            }
            Some(TlsModel::LocalExec) => {
                let thread = self.define(Op::ThreadPointer, Ty::S64, []);
                return self.emit(Op::TlsLocal, X, result, [thread, symbol]);
            }
            Some(TlsModel::InitialExec) => self.define(Op::TlsOffset, Ty::S64, [symbol]),
            _ => {
                self.s.needs.has_calls = true;
                self.define(descriptor, Ty::S64, [symbol])
            }
        };
        let thread = self.define(Op::ThreadPointer, Ty::S64, []);
        self.emit_unshifted(Op::Add, Ty::S64, result, thread, offset);
    }
}
