//! Comparisons, and the branches and selects that read them.

use mir::{Cond, Inst, Operand, Ty, op};

use super::integer::Folded;
use super::{Select, X};
use crate::immediate::{encode_bitmask, is_arithmetic};
use crate::inst::{Condition, Op, Shift, is_wide};
use crate::regs::ZR;

impl Select<'_, '_> {
    /// Sets the flags for the comparison in `inst`, and gives the condition under which it holds.
    #[inline]
    fn set_flags(&mut self, inst: &Inst, a: Operand, b: Operand) -> Condition {
        let (cond, ty) = (inst.cond(), inst.source_ty());
        let (aux, constant) = (ty.aux(), self.s.signed(b, ty));
        if ty.is_float() {
            let a = self.reg(a, ty);
            if constant == Some(0) {
                self.emit(Op::FcmpZero, aux, [a]);
            } else {
                let b = self.reg(b, ty);
                self.emit(Op::Fcmp, aux, [a, b]);
            }
        } else if constant == Some(0)
            && cond.is_equality()
            && let Some(and) = self.s.foldable(a, op::AND, ty)
        {
            self.test_bits(ty, and.operands[1], and.operands[2]);
        } else if let Some(constant) = constant.filter(|value| is_arithmetic(value.wrapping_abs()))
        {
            let op = if constant < 0 { Op::CmnImm } else { Op::CmpImm };
            let a = self.reg(a, ty);
            self.emit(op, aux, [a, Operand::raw(constant.abs() as i32)]);
        } else {
            let a = self.reg(a, ty);
            let (op, b, modifier) = match self.fold(b, ty) {
                Some(Folded::Shifted(b, shift)) => (Op::Cmp, b, shift),
                Some(Folded::Extended(b, extend)) => (Op::CmpExt, b, extend),
                None => (Op::Cmp, self.reg(b, ty), Shift::NONE),
            };
            self.emit(op, aux, [a, b, modifier]);
        }
        Condition::after_compare(cond)
    }

    fn test_bits(&mut self, ty: Ty, value: Operand, mask: Operand) {
        let value = self.reg(value, ty);
        match self.s.signed(mask, ty).and_then(|mask| encode_bitmask(mask, is_wide(ty))) {
            Some(mask) => self.emit(Op::TstImm, ty.aux(), [value, Operand::raw(mask)]),
            None => {
                let mask = self.reg(mask, ty);
                self.emit(Op::Tst, ty.aux(), [value, mask]);
            }
        }
    }

    #[inline]
    pub(super) fn branch(&mut self, inst: &Inst) {
        let ([a, b, block, ..], cond, ty) = (inst.operands, inst.cond(), inst.source_ty());
        let sign = ty.bits() - 1;
        let (value, bit, if_set) = match (cond, self.s.signed(b, ty)) {
            (Cond::Slt, Some(0)) | (Cond::Sle, Some(-1)) => (a, sign, true),
            (Cond::Sge, Some(0)) | (Cond::Sgt, Some(-1)) => (a, sign, false),
            (Cond::Eq | Cond::Ne, Some(0)) => match self.s.foldable(a, op::AND, ty) {
                None => {
                    let op = if cond == Cond::Eq { Op::Cbz } else { Op::Cbnz };
                    let a = self.reg(a, ty);
                    return self.emit(op, ty.aux(), [block, a]);
                }
                Some(and) => match self.s.signed(and.operands[2], ty) {
                    Some(mask) if mask.count_ones() == 1 => {
                        (and.operands[1], mask.trailing_zeros(), cond == Cond::Ne)
                    }
                    _ => return self.branch_on_flags(inst),
                },
            },
            _ => return self.branch_on_flags(inst),
        };
        let (op, value) = (if if_set { Op::Tbnz } else { Op::Tbz }, self.reg(value, ty));
        let width = if bit < 32 { Ty::S32 } else { Ty::S64 };
        self.emit(op, width.aux(), [block, value, Operand::raw(bit as i32)]);
    }

    #[inline]
    fn branch_on_flags(&mut self, inst: &Inst) {
        let [a, b, block, ..] = inst.operands;
        let condition = self.set_flags(inst, a, b);
        self.emit(Op::BCond, 0, [block, condition.holds()]);
    }

    pub(super) fn compare(&mut self, inst: &Inst) {
        let [result, a, b, ..] = inst.operands;
        let condition = self.set_flags(inst, a, b);
        self.emit(Op::Csinc, Ty::S32.aux(), [result, ZR, ZR, condition.fails()]);
    }

    pub(super) fn compare_pair(&mut self, inst: &Inst) {
        let [result, sources @ .., _] = inst.operands;
        let [a_low, a_high, b_low, b_high] = sources.map(|value| self.reg_or_zero(value, Ty::S64));
        self.emit(Op::Cmp, X, [a_low, b_low, Shift::NONE]);
        self.emit(Op::Sbcs, X, [ZR, a_high, b_high]);
        let condition = Condition::after_compare(inst.cond());
        self.emit(Op::Csinc, Ty::S32.aux(), [result, ZR, ZR, condition.fails()]);
    }

    /// Making a constant leaves the flags alone, so that can follow the comparison.
    pub(super) fn choose(&mut self, inst: &Inst) {
        let ([result, a, b, yes, no, _], ty) = (inst.operands, inst.ty());
        let condition = self.set_flags(inst, a, b);
        if !ty.is_int() {
            let [yes, no] = [yes, no].map(|value| self.reg(value, ty));
            if ty.is_float() {
                return self.emit(Op::Fcsel, ty.aux(), [result, yes, no, condition.holds()]);
            }
            let bits = self.define(Op::Csinv, Ty::S64, [ZR, ZR, condition.fails()]);
            let mask = self.define(Op::DupInt, Ty::V2S64, [bits]);
            return self.emit(Op::VBsl, ty.aux(), [result, mask, yes, no]);
        }
        let (op, first, second, test) = match (yes, no) {
            (_, Operand::ONE) => (Op::Csinc, yes, ZR, condition.holds()),
            (_, Operand::ALL_ONES) => (Op::Csinv, yes, ZR, condition.holds()),
            (Operand::ONE, _) => (Op::Csinc, no, ZR, condition.fails()),
            (Operand::ALL_ONES, _) => (Op::Csinv, no, ZR, condition.fails()),
            _ => (Op::Csel, yes, no, condition.holds()),
        };
        let [first, second] = [first, second].map(|value| self.reg_or_zero(value, ty));
        self.emit(op, ty.aux(), [result, first, second, test]);
    }
}
