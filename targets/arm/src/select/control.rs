//! Comparisons with what reads them, and calls.

use ir::{Error, Result};
use machine::Selector;
use mir::{Cond, Inst, Opcode, Operand, Place, Role, Slot, Ty, op};

use super::{ArmSelector, unselected};
use crate::inst::*;
use crate::regs::{self, IP, LR};
use crate::subtarget::LONG_CALLS;

impl ArmSelector<'_> {
    #[inline]
    fn test_aux(compare: Opcode, cond: Cond) -> Result<u16> {
        let condition = Condition::after_compare(cond).ok_or_else(|| unselected(op::COMPARE))?;
        Ok(Test { compare, condition }.aux())
    }

    /// The `aux` and the two operands of an instruction that makes the comparison of `inst`.
    #[inline]
    fn test(&mut self, inst: &Inst, a: Operand, b: Operand) -> Result<(u16, Operand, Operand)> {
        let (cond, ty) = (inst.cond(), inst.source_ty());
        if ty.is_float() {
            let is_zero = self.s.signed(b, ty) == Some(0);
            let (a, b) = (self.register(a, ty)?, if is_zero { b } else { self.register(b, ty)? });
            return Ok((Self::test_aux(VCMP, cond)?, a, b));
        }
        let (compare, a, b) = match self.word(b) {
            Some(0) if cond.is_equality() => match self.s.foldable(a, op::AND, Ty::S32) {
                Some(and) => (TST, and.operands[1], and.operands[2]),
                None => (CMP, a, b),
            },
            Some(value) if !self.cpu.fits(value) && self.cpu.fits(value.wrapping_neg()) => {
                (CMN, a, self.int(value.wrapping_neg()))
            }
            _ => (CMP, a, b),
        };
        let a = self.core(a)?;
        let (b, shift) = self.flexible(b)?;
        Ok((Self::test_aux(compare, cond)? | shift.aux(), a, b))
    }

    pub(super) fn compare(&mut self, inst: &Inst) -> Result<()> {
        let [result, a, b, c, d, _] = inst.operands;
        if inst.opcode == op::COMPARE_PAIR {
            let [a, b, c, d] = self.pairs([a, b, c, d])?;
            self.s.emit(SET_PAIR, Self::test_aux(CMP, inst.cond())?, [result, a, b, c, d]);
        } else {
            let (aux, a, b) = self.test(inst, a, b)?;
            self.s.emit(SET, aux, [result, a, b]);
        }
        Ok(())
    }

    pub(super) fn branch(&mut self, inst: &Inst) -> Result<()> {
        let [a, b, block, ..] = inst.operands;
        if inst.cond().is_equality()
            && b == Operand::ZERO
            && let Some(pair) = self.s.foldable(a, op::COMPARE_PAIR, Ty::S32)
        {
            let cond = if inst.cond() == Cond::Ne { pair.cond() } else { pair.cond().inverse() };
            let [_, a, b, c, d, _] = pair.operands;
            let [a, b, c, d] = self.pairs([a, b, c, d])?;
            self.s.emit(BRANCH_PAIR, Self::test_aux(CMP, cond)?, [a, b, c, d, block]);
            return Ok(());
        }
        let (aux, a, b) = self.test(inst, a, b)?;
        self.s.emit(BRANCH, aux, [a, b, block]);
        Ok(())
    }

    pub(super) fn choose(&mut self, inst: &Inst) -> Result<()> {
        let [result, a, b, if_true, if_false, _] = inst.operands;
        let (aux, a, b) = self.test(inst, a, b)?;
        let mut arm = |value| match self.word(value).and_then(|word| self.cpu.single_move(word)) {
            Some(_) if inst.ty() == Ty::S32 => Ok(value),
            _ => self.register(value, inst.ty()),
        };
        let operands = [result, a, b, arm(if_true)?, arm(if_false)?];
        self.s.emit(SELECT, aux, operands);
        Ok(())
    }

    /// Moves a `nest` argument from `ip`, which the encoder may overwrite at any time, to `lr`.
    /// The prologue and the call itself copy between the two. Says whether there was one.
    fn move_nest(&mut self, inst: &Inst) -> bool {
        let Some(list) = inst.operands[0].list() else { return false };
        for (_, role) in self.s.function.items_mut(list) {
            if let Role::Use(Place::Fixed(register @ IP)) | Role::Def(Place::Fixed(register @ IP)) =
                role
            {
                *register = LR;
                return true;
            }
        }
        false
    }

    pub(super) fn entry(&mut self, inst: &Inst) {
        self.move_nest(inst);
        self.s.emit_inst(*inst);
    }

    pub(super) fn landing_pad(&mut self, inst: &Inst) {
        if let Some(list) = inst.operands[0].list() {
            for (number, item) in (0..).zip(self.s.function.items_mut(list)) {
                item.1 = Role::def_in(regs::core(number));
            }
        }
        self.s.emit_inst(*inst);
    }

    pub(super) fn call(&mut self, inst: &Inst) -> Result<()> {
        let [list, mut callee, bytes, ..] = inst.operands;
        let symbol = callee.symbol().map(|id| &self.s.function.symbols[id]);
        if symbol.is_none_or(|symbol| symbol.non_lazy) || self.cpu.has(LONG_CALLS) {
            callee = self.core(callee)?;
        }
        let has_nest = self.move_nest(inst);
        if inst.opcode == op::CALL {
            self.s.emit(CALL, has_nest.into(), [list, callee, bytes]);
            return Ok(());
        }
        if let (true, Some(_), Some(list)) = (has_nest, callee.vreg(), list.list()) {
            // With `ip` taken, only an argument register outlives the epilogue.
            let last = regs::core(3);
            if self.s.function.items(list).iter().any(|item| item.1 == Role::use_in(last)) {
                return Err(Error::new("no register is left for the address of a tail call")
                    .with_help("pass fewer than four words along with a `nest` argument"));
            }
            self.s.function.extend_list(list, callee, Role::use_in(last));
            callee = last.into();
        }
        self.s.emit(TAIL_CALL, has_nest.into(), [list, callee, bytes]);
        Ok(())
    }

    /// Loads it from where the prologue saves it.
    pub(super) fn return_address(&mut self, result: Operand) {
        self.s.needs.takes_return_address = true;
        let offset = Operand::raw(-4 - self.s.needs.bytes_below_incoming as i32);
        self.s.emit(LDR, 0, [result, Slot::INCOMING.into(), Operand::NONE, offset]);
    }
}
