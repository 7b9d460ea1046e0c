//! Comparisons, and the branches and conditional moves that use them.

use mir::{Cond, Inst, Operand, Ty};

use super::{MipsSelector, ZERO_REGISTER, by_width};
use crate::inst::{Op, fits_signed, fits_unsigned};

impl MipsSelector<'_> {
    /// Tests an integer order with one `slt`, into what `target` picks. It is given, and this
    /// returns, whether the condition holds when that is 1, and not when it is 0.
    #[inline]
    fn set_less_than(
        &mut self,
        cond: Cond,
        (a, b): (Operand, Operand),
        target: impl FnOnce(&mut Self, bool) -> Operand,
    ) -> (Operand, bool) {
        let (three, immediate) =
            if cond.is_signed() { (Op::Slt, Op::Slti) } else { (Op::Sltu, Op::Sltiu) };
        let is_less = matches!(cond, Cond::Slt | Cond::Ult | Cond::Sle | Cond::Ule);
        let is_strict = matches!(cond, Cond::Slt | Cond::Ult | Cond::Sgt | Cond::Ugt);
        // `a <= b` is `a < b + 1`, unless that wraps.
        let bound = match self.int(b) {
            bound if is_less == is_strict => bound,
            Some(-1) if !cond.is_signed() => None,
            bound => bound.and_then(|bound| bound.checked_add(1)),
        };
        let a = self.gpr(a);
        let (op, left, right, holds) = match bound.filter(|&bound| fits_signed(bound)) {
            Some(bound) => (immediate, a, Operand::raw(bound), is_less),
            None if is_less == is_strict => (three, a, self.gpr(b), is_strict),
            None => (three, self.gpr(b), a, is_strict),
        };
        let flag = target(self, holds);
        self.emit(op, [flag, left, right]);
        (flag, holds)
    }

    /// A register that is zero exactly when `a` equals `b`.
    fn difference(&mut self, a: Operand, b: Operand) -> Operand {
        let a = self.gpr(a);
        match self.int(b) {
            Some(0) => a,
            Some(value) if fits_unsigned(value) => self.compute(Op::Xori, a, Operand::raw(value)),
            Some(value) if fits_signed(value.wrapping_neg()) => {
                self.compute(Op::Addiu, a, Operand::raw(-value))
            }
            _ => {
                let b = self.gpr(b);
                self.compute(Op::Xor, a, b)
            }
        }
    }

    /// Sets the floating-point condition, and says whether `cond` holds when that is true.
    fn compare_floats(&mut self, cond: Cond, ty: Ty, a: Operand, b: Operand) -> bool {
        use Cond::*;
        let holds = matches!(cond, FUno | FOeq | FUeq | FOlt | FUlt | FOle | FUle);
        let op = match if holds { cond } else { cond.inverse() } {
            FOeq => by_width(ty, Op::CEqS, Op::CEqD),
            FUeq => by_width(ty, Op::CUeqS, Op::CUeqD),
            FOlt => by_width(ty, Op::COltS, Op::COltD),
            FUlt => by_width(ty, Op::CUltS, Op::CUltD),
            FOle => by_width(ty, Op::COleS, Op::COleD),
            FUle => by_width(ty, Op::CUleS, Op::CUleD),
            _ => by_width(ty, Op::CUnS, Op::CUnD),
        };
        let operands = [self.in_vreg(a, ty), self.in_vreg(b, ty)];
        self.emit(op, operands);
        holds
    }

    #[inline]
    pub(super) fn branch(&mut self, inst: &Inst) {
        let ([a, b, block, ..], cond) = (inst.operands, inst.cond());
        if cond.is_float() {
            let holds = self.compare_floats(cond, inst.source_ty(), a, b);
            return self.emit(if holds { Op::Bc1t } else { Op::Bc1f }, [block]);
        }
        if cond.is_equality() {
            let operands = [self.gpr(a), self.gpr(b), block];
            return self.emit(if cond == Cond::Eq { Op::Beq } else { Op::Bne }, operands);
        }
        let against_zero = match (cond, self.int(b)) {
            (Cond::Slt, Some(0)) | (Cond::Sle, Some(-1)) => Op::Bltz,
            (Cond::Sge, Some(0)) | (Cond::Sgt, Some(-1)) => Op::Bgez,
            (Cond::Sle, Some(0)) | (Cond::Slt, Some(1)) => Op::Blez,
            (Cond::Sgt, Some(0)) | (Cond::Sge, Some(1)) => Op::Bgtz,
            _ => {
                let (flag, holds) = self.set_less_than(cond, (a, b), |x, _| x.s.vreg(Ty::S32));
                let op = if holds { Op::Bne } else { Op::Beq };
                return self.emit(op, [flag, ZERO_REGISTER, block]);
            }
        };
        let a = self.gpr(a);
        self.emit(against_zero, [a, block]);
    }

    pub(super) fn compare(&mut self, inst: &Inst) {
        let ([result, a, b, ..], cond) = (inst.operands, inst.cond());
        if cond.is_float() {
            let one = self.in_vreg(Operand::ONE, Ty::S32);
            let holds = self.compare_floats(cond, inst.source_ty(), a, b);
            self.emit(if holds { Op::Movf } else { Op::Movt }, [result, ZERO_REGISTER, one]);
        } else if cond.is_equality() {
            let difference = self.difference(a, b);
            match cond {
                Cond::Eq => self.emit(Op::Sltiu, [result, difference, Operand::raw(1)]),
                _ => self.emit(Op::Sltu, [result, ZERO_REGISTER, difference]),
            }
        } else {
            let target = |x: &mut Self, holds| if holds { result } else { x.s.vreg(Ty::S32) };
            if let (flag, false) = self.set_less_than(cond, (a, b), target) {
                self.emit(Op::Xori, [result, flag, Operand::raw(1)]);
            }
        }
    }

    /// `SELECT`: starts with one value, and moves the other over it.
    pub(super) fn choose(&mut self, inst: &Inst) {
        let ([result, a, b, if_true, if_false, _], ty) = (inst.operands, inst.ty());
        let (cond, moved, kept) = match if_false == Operand::ZERO {
            true => (inst.cond().inverse(), if_false, if_true),
            false => (inst.cond(), if_true, if_false),
        };
        let moved = if ty.is_int() { self.gpr(moved) } else { self.in_vreg(moved, ty) };
        let kept = self.in_vreg(kept, ty);
        let pick = |[word, single, double]: [Op; 3]| match ty {
            Ty::S32 => word,
            _ => by_width(ty, single, double),
        };
        if cond.is_float() {
            let op = match self.compare_floats(cond, inst.source_ty(), a, b) {
                true => pick([Op::Movt, Op::MovtS, Op::MovtD]),
                false => pick([Op::Movf, Op::MovfS, Op::MovfD]),
            };
            return self.emit(op, [result, moved, kept]);
        }
        let (tested, holds_if_set) = match cond.is_equality() {
            true => (self.difference(a, b), cond == Cond::Ne),
            false => self.set_less_than(cond, (a, b), |x, _| x.s.vreg(Ty::S32)),
        };
        let op = match holds_if_set {
            true => pick([Op::Movn, Op::MovnS, Op::MovnD]),
            false => pick([Op::Movz, Op::MovzS, Op::MovzD]),
        };
        self.emit(op, [result, moved, tested, kept]);
    }
}
