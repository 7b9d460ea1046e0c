//! The intrinsics that are one instruction, whose roles say what each operand is.

use ir::Result;
use machine::unselectable;
use mir::generic::{Custom, Listed, Move};
use mir::{Inst, OperandPart, Role, Ty, op};

use super::Select;
use crate::inst::*;

impl Select<'_> {
    pub(super) fn intrinsic(&mut self, inst: &Inst) -> Result<()> {
        let fault = || unselectable(inst);
        let Custom { result, a, b, c, number, d, .. } = inst.view().ok_or_else(fault)?;
        if number == SECOND_RESULT {
            // Selection goes backward, so the instruction that makes both is yet to come.
            let (first, fresh) = (a.vreg().ok_or_else(fault)?, self.s.vreg(Ty::S32));
            let value = *self.second_results.entry(first).or_insert(fresh);
            let list = self.s.function.add_list([(a, Role::USE)]);
            self.s.emit(Listed { opcode: op::BARRIER, list });
            self.s.emit(Move { ty: Ty::S32, result, value });
            return Ok(());
        }
        let opcode = Op::numbered(number as usize).ok_or_else(fault)?.opcode();
        let (mut selected, mut sources) = (Inst::new(opcode, 0, []), [a, b, c, d].into_iter());
        for (index, role) in ISA.descriptor(opcode).roles.into_iter().enumerate() {
            selected.operands[index] = match role {
                Role::Other => break,
                Role::Use(_) => self.core(sources.next().ok_or_else(fault)?),
                Role::Raw => sources.next().and_then(|it| self.word(it)).ok_or_else(fault)?.write(),
                _ if index == 0 => result,
                _ => {
                    let second = result.vreg().and_then(|it| self.second_results.remove(&it));
                    second.unwrap_or_else(|| self.s.vreg(Ty::S32))
                }
            };
        }
        self.s.emit(selected);
        Ok(())
    }
}
