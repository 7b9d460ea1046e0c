//! Calls, returns, indirect jumps and the stack.

use ir::{Error, Result};
use mir::generic::{Call, DynamicAlloca, Listed, Return, StackRestore, TableJump, TailCall, Unary};
use mir::{Inst, ListId, Operand, Place, Role, Slot, op};

use super::Select;
use crate::inst::{views as own, *};
use crate::regs::{self, IP, LR, SP};
use crate::subtarget::{BASELINE, LONG_CALLS};

impl Select<'_> {
    /// Selects `inst` if it is one of these but no call, and says whether it was.
    pub(super) fn control(&mut self, inst: &Inst) -> bool {
        match inst.opcode {
            op::ENTRY => {
                let nest = self.move_nest(inst.parts::<Listed>().list);
                self.s.emit(*inst);
                if nest.0 {
                    // Naming `lr` keeps the prologue, which fills it, at the entry.
                    let list = self.s.function.add_list([(LR.into(), Role::USE)]);
                    self.s.emit(Listed { opcode: op::BARRIER, list });
                }
            }
            op::RETURN => {
                let Return { list, popped_bytes } = inst.parts();
                self.s.emit(own::Return { list, popped_bytes, address: LR.into() });
            }
            op::JUMP_TABLE | op::INDIRECT_JUMP => {
                let TableJump { opcode, value, table } = inst.parts();
                let (opcode, scratch) = match opcode {
                    op::JUMP_TABLE => (JUMP_TABLE, self.thumb1_scratch()),
                    _ => (INDIRECT_JUMP, Operand::NONE),
                };
                let value = self.core(value);
                self.s.emit(own::TableJump { opcode, value, table, scratch });
            }
            op::TRAP => self.s.emit(Inst::new(UDF, 0, [])),
            op::BREAKPOINT => self.s.emit(Inst::new(BKPT, 0, [])),
            op::DYNAMIC_ALLOCA => {
                let DynamicAlloca { result, bytes, alignment, .. } = inst.parts();
                let bytes =
                    if self.cpu.is_thumb1() { self.core(bytes) } else { self.unshifted(bytes) };
                self.s.emit(own::Alloca { result, bytes, alignment });
            }
            op::STACK_SAVE => self.emit(MOV, inst.result(), [SP.into()]),
            op::STACK_RESTORE => {
                let StackRestore { ty, value } = inst.parts();
                self.plain(MOV, ty, SP.into(), [value]);
            }
            op::FRAME_ADDRESS => self.emit(MOV, inst.result(), [self.cpu.frame_pointer().into()]),
            op::RETURN_ADDRESS => self.return_address(inst.result()),
            op::TLS_ADDRESS => {
                let Unary { result, value, .. } = inst.parts();
                self.emit(TLS_OPERAND, result, [value]);
            }
            _ => return false,
        }
        true
    }

    /// Moves a `nest` argument from `ip`, which the encoder may overwrite at any time, to `lr`.
    /// The prologue and the call itself copy between the two.
    fn move_nest(&mut self, list: ListId) -> own::HasNest {
        for (_, role) in self.s.function.items_mut(list) {
            if let Role::Use(Place::Fixed(register @ IP)) | Role::Def(Place::Fixed(register @ IP)) =
                role
            {
                *register = LR;
                return own::HasNest(true);
            }
        }
        own::HasNest(false)
    }

    /// A symbol that a branch can reach, or else a register.
    fn callee(&mut self, callee: Operand) -> Operand {
        let is_far = self.s.symbol(callee).is_none_or(|it| it.non_lazy) || self.cpu.has(LONG_CALLS);
        if is_far { self.core(callee) } else { callee }
    }

    pub(super) fn call(&mut self, Call { list, callee, popped_bytes }: Call) {
        let (callee, nest) = (self.callee(callee), self.move_nest(list));
        self.s.emit(own::Call { opcode: CALL, nest, list, callee, bytes: popped_bytes as i32 });
    }

    pub(super) fn tail_call(&mut self, TailCall { list, callee, shift }: TailCall) -> Result<()> {
        if self.cpu.handler_offset.is_some() {
            return Err(Error::new("the handler of an interrupt cannot make a `musttail` call"));
        }
        let has_far_branch = !self.cpu.is_thumb1() || self.cpu.has(BASELINE);
        let mut callee = if has_far_branch { self.callee(callee) } else { self.core(callee) };
        let nest = self.move_nest(list);
        if nest.0 && callee.vreg().is_some() {
            // With `ip` taken, only an argument register outlives the epilogue.
            let last = regs::core(3);
            if self.s.function.items(list).iter().any(|item| item.1 == Role::use_in(last)) {
                return Err(Error::new("no register is left for the address of a tail call")
                    .with_help("pass fewer than four words along with a `nest` argument"));
            }
            self.s.function.extend_list(list, callee, Role::use_in(last));
            callee = last.into();
        }
        self.s.emit(own::Call { opcode: TAIL_CALL, nest, list, callee, bytes: shift });
        Ok(())
    }

    /// Loads it from where the prologue saves it.
    fn return_address(&mut self, value: Operand) {
        self.s.needs.takes_return_address = true;
        let (base, number) = (Slot::INCOMING.into(), -4 - self.s.needs.bytes_below_incoming as i32);
        let (joinable, index) = (own::Joinable(false), Operand::NONE);
        self.s.emit(own::Memory { opcode: LDR, joinable, value, base, index, number });
    }
}
