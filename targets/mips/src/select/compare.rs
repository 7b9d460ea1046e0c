//! Comparisons, and the branches and conditional moves that use them.

use machine::Selector;
use mir::generic::{self, Branch, Compare};
use mir::{Comparison, Cond, Operand, Ty};

use super::{Select, ZERO_REGISTER, by_width};
use crate::inst::{Op, fits_signed, fits_unsigned, views as own};

impl Select<'_> {
    /// Tests an integer order with one `slt`, into what `target` picks. It is given, and this
    /// returns, whether the condition holds when that is 1, and not when it is 0.
    #[inline]
    fn set_less_than(
        &mut self,
        Comparison { cond, ty }: Comparison,
        (a, b): (Operand, Operand),
        target: impl FnOnce(&mut Self, bool) -> Operand,
    ) -> (Operand, bool) {
        let (three, immediate) =
            if cond.is_signed() { (Op::Slt, Op::Slti) } else { (Op::Sltu, Op::Sltiu) };
        let is_less = matches!(cond, Cond::Slt | Cond::Ult | Cond::Sle | Cond::Ule);
        let is_strict = matches!(cond, Cond::Slt | Cond::Ult | Cond::Sgt | Cond::Ugt);
        // `a <= b` is `a < b + 1`, unless that wraps.
        let bound = match self.s.signed(b, ty) {
            bound if is_less == is_strict => bound,
            Some(-1) if !cond.is_signed() => None,
            bound => bound.and_then(|bound| bound.checked_add(1)),
        };
        let a = self.gpr(a, ty);
        if let Some(bound) = bound.filter(|&bound| fits_signed(bound)) {
            let flag = target(self, is_less);
            self.emit_immediate(immediate, flag, a, bound as i32);
            return (flag, is_less);
        }
        let b = self.gpr(b, ty);
        let flag = target(self, is_strict);
        self.emit(three, flag, if is_less == is_strict { [a, b] } else { [b, a] });
        (flag, is_strict)
    }

    /// A register that is zero exactly when `a` equals `b`.
    fn difference(&mut self, ty: Ty, a: Operand, b: Operand) -> Operand {
        let a = self.gpr(a, ty);
        match self.s.signed(b, ty) {
            Some(0) => a,
            Some(value) if fits_unsigned(value) => {
                self.compute_immediate(Op::Xori, ty, a, value as i32)
            }
            Some(value) if fits_signed(value.wrapping_neg()) => {
                self.compute_immediate(Op::Addiu.sized(ty), ty, a, -value as i32)
            }
            _ => {
                let b = self.gpr(b, ty);
                self.compute(Op::Xor, ty, a, b)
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
        let [a, b] = [a, b].map(|value| self.register(value, ty));
        self.s.emit(own::SetFlags { op, a, b });
        holds
    }

    #[inline]
    pub(super) fn branch(&mut self, Branch { test, a, b, target }: Branch) {
        let cond = test.cond;
        if cond.is_float() {
            let holds = self.compare_floats(cond, test.ty, a, b);
            let op = if holds { Op::Bc1t } else { Op::Bc1f };
            return self.s.emit(own::FlagBranch { op, target });
        }
        if cond.is_equality() {
            let op = if cond == Cond::Eq { Op::Beq } else { Op::Bne };
            let (a, b) = (self.gpr(a, test.ty), self.gpr(b, test.ty));
            return self.s.emit(own::Branch { op, a, b, target });
        }
        let against_zero = match (cond, self.s.signed(b, test.ty)) {
            (Cond::Slt, Some(0)) | (Cond::Sle, Some(-1)) => Op::Bltz,
            (Cond::Sge, Some(0)) | (Cond::Sgt, Some(-1)) => Op::Bgez,
            (Cond::Sle, Some(0)) | (Cond::Slt, Some(1)) => Op::Blez,
            (Cond::Sgt, Some(0)) | (Cond::Sge, Some(1)) => Op::Bgtz,
            _ => {
                let (flag, holds) = self.set_less_than(test, (a, b), |x, _| x.s.vreg(Ty::S32));
                let op = if holds { Op::Bne } else { Op::Beq };
                return self.s.emit(own::Branch { op, a: flag, b: ZERO_REGISTER, target });
            }
        };
        let value = self.gpr(a, test.ty);
        self.s.emit(own::SignBranch { op: against_zero, value, target });
    }

    pub(super) fn compare(&mut self, Compare { test, result, a, b, .. }: Compare) {
        let cond = test.cond;
        if cond.is_float() {
            let one = self.register(Operand::ONE, Ty::S32);
            let holds = self.compare_floats(cond, test.ty, a, b);
            let op = if holds { Op::Movf } else { Op::Movt };
            self.s.emit(own::MoveOnFlag { op, result, moved: ZERO_REGISTER, kept: one });
        } else if cond.is_equality() {
            let difference = self.difference(test.ty, a, b);
            match cond {
                Cond::Eq => self.emit_immediate(Op::Sltiu, result, difference, 1),
                _ => self.emit(Op::Sltu, result, [ZERO_REGISTER, difference]),
            }
        } else {
            let target = |x: &mut Self, holds| if holds { result } else { x.s.vreg(Ty::S32) };
            if let (flag, false) = self.set_less_than(test, (a, b), target) {
                self.emit_immediate(Op::Xori, result, flag, 1);
            }
        }
    }

    /// `SELECT`: starts with one value, and moves the other over it.
    pub(super) fn choose(&mut self, select: generic::Select) {
        let generic::Select { ty, test, result, a, b, if_true, if_false } = select;
        let (cond, moved, kept) = match if_false == Operand::ZERO {
            true => (test.cond.inverse(), if_false, if_true),
            false => (test.cond, if_true, if_false),
        };
        let moved = self.source(moved, ty);
        let kept =
            if kept == Operand::ZERO { self.register(kept, ty) } else { self.source(kept, ty) };
        let pick = |[word, single, double]: [Op; 3]| match ty {
            Ty::S32 | Ty::S64 => word,
            _ => by_width(ty, single, double),
        };
        if cond.is_float() {
            let op = match self.compare_floats(cond, test.ty, a, b) {
                true => pick([Op::Movt, Op::MovtS, Op::MovtD]),
                false => pick([Op::Movf, Op::MovfS, Op::MovfD]),
            };
            return self.s.emit(own::MoveOnFlag { op, result, moved, kept });
        }
        let (tested, holds_if_set) = match cond.is_equality() {
            true => (self.difference(test.ty, a, b), cond == Cond::Ne),
            false => {
                self.set_less_than(Comparison { cond, ..test }, (a, b), |x, _| x.s.vreg(Ty::S32))
            }
        };
        let op = match holds_if_set {
            true => pick([Op::Movn, Op::MovnS, Op::MovnD]),
            false => pick([Op::Movz, Op::MovzS, Op::MovzD]),
        };
        self.s.emit(own::MoveIf { op, result, moved, tested, kept });
    }
}
