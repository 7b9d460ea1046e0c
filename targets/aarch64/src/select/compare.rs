//! Comparisons, and the branches and selects that read them.

use machine::Selector;
use mir::generic::{self, Binary, Branch, Compare, PairCompare};
use mir::{Comparison, Cond, Operand, Ty, op};

use super::integer::Folded;
use super::{Select, X};
use crate::immediate::{encode_bitmask, is_arithmetic};
use crate::inst::{Condition, Modifier, Op, is_wide, views as own};
use crate::regs::ZR;

impl Select<'_, '_> {
    /// Sets the flags for a comparison, and gives the condition under which it holds.
    #[inline]
    pub(super) fn set_flags(
        &mut self,
        Comparison { cond, ty }: Comparison,
        a: Operand,
        b: Operand,
    ) -> Condition {
        let constant = self.s.signed(b, ty);
        if ty.is_float() {
            let a = self.register(a, ty);
            if constant == Some(0) {
                self.s.emit(own::TestZero { ty, value: a });
            } else {
                let b = self.register(b, ty);
                self.s.emit(own::Test { op: Op::Fcmp, ty, a, b });
            }
        } else if constant == Some(0)
            && cond.is_equality()
            && let Some(and) = self.s.foldable::<Binary>(a, op::AND, ty)
        {
            self.test_bits(ty, and.a, and.b);
        } else if let Some(constant) = constant.filter(|value| is_arithmetic(value.wrapping_abs()))
        {
            let op = if constant < 0 { Op::CmnImm } else { Op::CmpImm };
            let a = self.register(a, ty);
            self.s.emit(own::TestImmediate { op, ty, value: a, immediate: constant.abs() as i32 });
        } else {
            let a = self.register(a, ty);
            let (op, b, modifier) = match self.fold(b, ty) {
                Some(Folded::Shifted(b, shift)) => (Op::Cmp, b, shift),
                Some(Folded::Extended(b, extend)) => (Op::CmpExt, b, extend),
                None => (Op::Cmp, self.register(b, ty), Modifier::NONE),
            };
            self.s.emit(own::TestModified { op, ty, a, b, modifier });
        }
        Condition::after_compare(cond)
    }

    fn test_bits(&mut self, ty: Ty, value: Operand, mask: Operand) {
        let value = self.register(value, ty);
        match self.s.signed(mask, ty).and_then(|mask| encode_bitmask(mask, is_wide(ty))) {
            Some(immediate) => {
                self.s.emit(own::TestImmediate { op: Op::TstImm, ty, value, immediate })
            }
            None => {
                let mask = self.register(mask, ty);
                self.s.emit(own::Test { op: Op::Tst, ty, a: value, b: mask });
            }
        }
    }

    #[inline]
    pub(super) fn branch(&mut self, branch @ Branch { test, a, b, target }: Branch) {
        let (Comparison { cond, ty }, target) = (test, target.into());
        let sign = ty.bits() - 1;
        let (value, bit, if_set) = match (cond, self.s.signed(b, ty)) {
            (Cond::Slt, Some(0)) | (Cond::Sle, Some(-1)) => (a, sign, true),
            (Cond::Sge, Some(0)) | (Cond::Sgt, Some(-1)) => (a, sign, false),
            (Cond::Eq | Cond::Ne, Some(0))
                if let Some(value) = self.with_lowest_bit_clear(a, ty) =>
            {
                (value, 0, cond == Cond::Eq)
            }
            (Cond::Eq | Cond::Ne, Some(0)) => match self.s.foldable::<Binary>(a, op::AND, ty) {
                None => {
                    let op = if cond == Cond::Eq { Op::Cbz } else { Op::Cbnz };
                    let value = self.register(a, ty);
                    return self.s.emit(own::ZeroBranch { op, ty, target, value });
                }
                Some(and) => match self.s.signed(and.b, ty) {
                    Some(mask) if mask.count_ones() == 1 => {
                        (and.a, mask.trailing_zeros(), cond == Cond::Ne)
                    }
                    _ => return self.branch_on_flags(branch),
                },
            },
            _ => return self.branch_on_flags(branch),
        };
        let (op, value) = (if if_set { Op::Tbnz } else { Op::Tbz }, self.register(value, ty));
        let width = if bit < 32 { Ty::S32 } else { Ty::S64 };
        self.s.emit(own::BitBranch { op, ty: width, target, value, bit });
    }

    /// The `x` of `x & 1 ^ 1`.
    #[inline]
    fn with_lowest_bit_clear(&self, value: Operand, ty: Ty) -> Option<Operand> {
        let with_one = |value, opcode| {
            let Binary { a, b, .. } = self.s.foldable(value, opcode, ty)?;
            (b == Operand::ONE).then_some(a)
        };
        (!self.s.needs.is_stepped).then(|| with_one(with_one(value, op::XOR)?, op::AND))?
    }

    #[inline]
    fn branch_on_flags(&mut self, Branch { test, a, b, target }: Branch) {
        let condition = self.set_flags(test, a, b);
        self.s.emit(own::FlagsBranch { target: target.into(), condition });
    }

    /// Gives 1 if the condition holds, and otherwise 0.
    pub(super) fn set_if(&mut self, result: Operand, condition: Condition) {
        let (op, ty, condition) = (Op::Csinc, Ty::S32, condition.inverse());
        self.s.emit(own::Conditional { op, ty, result, if_true: ZR, if_false: ZR, condition });
    }

    pub(super) fn compare(&mut self, Compare { test, result, a, b, .. }: Compare) {
        let condition = self.set_flags(test, a, b);
        self.set_if(result, condition);
    }

    pub(super) fn compare_pair(&mut self, pair: PairCompare) {
        let (result, sources) = (pair.result, [pair.a_low, pair.a_high, pair.b_low, pair.b_high]);
        let [a_low, a_high, b_low, b_high] = sources.map(|value| self.reg_or_zero(value, Ty::S64));
        let modifier = Modifier::NONE;
        self.s.emit(own::TestModified { op: Op::Cmp, ty: Ty::S64, a: a_low, b: b_low, modifier });
        self.emit(Op::Sbcs, X, ZR, [a_high, b_high]);
        let condition = Condition::after_compare(pair.test.cond);
        self.set_if(result, condition);
    }

    /// Making a constant leaves the flags alone, so that can follow the comparison.
    pub(super) fn choose(&mut self, select: generic::Select) {
        let generic::Select { ty, test, result, a, b, if_true: yes, if_false: no } = select;
        let holds = self.set_flags(test, a, b);
        if ty.is_vector() {
            let [yes, no] = [yes, no].map(|value| self.register(value, ty));
            let bits = self.s.vreg(Ty::S64);
            self.s.emit(own::Conditional {
                op: Op::Csinv,
                ty: Ty::S64,
                result: bits,
                if_true: ZR,
                if_false: ZR,
                condition: holds.inverse(),
            });
            let mask = self.define(Op::DupInt, Ty::V4S32.with_bits(ty.bits()), [bits]);
            return self.emit(Op::VBsl, ty.aux(), result, [mask, yes, no]);
        }
        let (op, sources, condition) = match (yes, no) {
            _ if ty.is_float() => (Op::Fcsel, [yes, no], holds),
            (_, Operand::ONE) => (Op::Csinc, [yes, ZR], holds),
            (_, Operand::ALL_ONES) => (Op::Csinv, [yes, ZR], holds),
            (Operand::ONE, _) => (Op::Csinc, [no, ZR], holds.inverse()),
            (Operand::ALL_ONES, _) => (Op::Csinv, [no, ZR], holds.inverse()),
            _ => (Op::Csel, [yes, no], holds),
        };
        let [if_true, if_false] = sources.map(|value| {
            if ty.is_int() { self.reg_or_zero(value, ty) } else { self.register(value, ty) }
        });
        let ty = if ty.bits() == 16 { Ty::F32 } else { ty };
        self.s.emit(own::Conditional { op, ty, result, if_true, if_false, condition });
    }
}
