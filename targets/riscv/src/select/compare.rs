//! Comparisons, and the branches and choices that use them.

use machine::Selector;
use mir::generic::{self, Binary, Branch, Compare, Extend};
use mir::{Comparison, Cond, Operand, Ty, op};

use super::bits::low_ones;
use super::{Select, ZERO_REGISTER};
use crate::immediate::fits;
use crate::inst::{Op, views as own};

/// A branch, and the two registers that it compares.
type Test = (Op, [Operand; 2]);

/// Whether a condition holds for the lesser side, and whether it fails for equal ones.
fn shape(cond: Cond) -> (bool, bool) {
    use Cond::*;
    (matches!(cond, Slt | Ult | Sle | Ule), matches!(cond, Slt | Ult | Sgt | Ugt))
}

impl Select<'_, '_> {
    /// Tests an order or a float condition into a register that is 0 or 1, which `target` picks. It
    /// is given, and this returns, whether the condition holds when that is 1.
    #[inline]
    fn flag(
        &mut self,
        Comparison { cond, ty }: Comparison,
        (a, b): (Operand, Operand),
        target: impl FnOnce(&mut Self, bool) -> Operand,
    ) -> (Operand, bool) {
        if cond.is_float() {
            let (op, sources, holds) = self.float_test(cond, ty, a, b);
            let flag = target(self, holds);
            self.emit(op, flag, sources);
            return (flag, holds);
        }
        let (three, immediate) =
            if cond.is_signed() { (Op::Slt, Op::Slti) } else { (Op::Sltu, Op::Sltiu) };
        let (is_less, is_strict) = shape(cond);
        // `a <= b` is `a < b + 1`, unless that wraps.
        let bound = match self.s.signed(b, ty) {
            bound if is_less == is_strict => bound,
            Some(-1) if !cond.is_signed() => None,
            Some(0) if is_strict => None,
            bound => bound.and_then(|bound| bound.checked_add(1)),
        };
        let a = self.extended(a, ty);
        if let Some(bound) = bound.filter(|&bound| fits(bound)) {
            let flag = target(self, is_less);
            self.emit_immediate(immediate, flag, a, bound);
            return (flag, is_less);
        }
        let b = self.extended(b, ty);
        let flag = target(self, is_strict);
        self.emit(three, flag, if is_less == is_strict { [a, b] } else { [b, a] });
        (flag, is_strict)
    }

    /// The last instruction of a test of floats, and whether the condition holds when that gives 1.
    fn float_test(
        &mut self,
        cond: Cond,
        ty: Ty,
        a: Operand,
        b: Operand,
    ) -> (Op, [Operand; 2], bool) {
        use Cond::*;
        let holds = matches!(cond, FOeq | FOlt | FOgt | FOle | FOge | FOne | FOrd);
        let [equal, less, at_most] = [Op::FeqS, Op::FltS, Op::FleS].map(|op| op.sized(ty));
        let is_lone = matches!(cond, FOrd | FUno) && (a == b || b == Operand::ZERO);
        let a = self.register(a, ty);
        let b = if is_lone { a } else { self.register(b, ty) };
        let mut both = |op, pairs: [[Operand; 2]; 2]| pairs.map(|it| self.compute(op, Ty::S32, it));
        let (op, sources) = match if holds { cond } else { cond.inverse() } {
            FOlt => (less, [a, b]),
            FOgt => (less, [b, a]),
            FOle => (at_most, [a, b]),
            FOge => (at_most, [b, a]),
            FOne => (Op::Or, both(less, [[a, b], [b, a]])),
            FOrd if !is_lone => (Op::And, both(equal, [[a, a], [b, b]])),
            _ => (equal, [a, b]),
        };
        (op, sources, holds)
    }

    /// A register that is zero exactly when `a` equals `b`.
    fn difference(&mut self, ty: Ty, a: Operand, b: Operand) -> Operand {
        let constant = self.s.signed(b, ty);
        if constant == Some(0) {
            return self.zero_or_not(ty, a);
        }
        let a = self.gpr(a, ty);
        if let Some(negated) = constant.map(i64::wrapping_neg).filter(|&it| fits(it)) {
            return self.compute_immediate(self.for_width(ty, Op::Addi, Op::Addiw), a, negated);
        }
        let b = self.gpr(b, ty);
        self.compute(self.for_width(ty, Op::Xor, Op::Subw), self.word, [a, b])
    }

    /// A register that is zero exactly when `value` is. One shift can stand in for a wide mask.
    #[inline]
    fn zero_or_not(&mut self, ty: Ty, value: Operand) -> Operand {
        let width = i64::from(self.word.bits());
        let shift = self.s.sole_definition(value, ty).and_then(|inst| {
            if let Some(Extend { opcode: op::ZEXT, value, bits: bits @ 12.., .. }) = inst.view() {
                let is_loaded = self.s.definition(value).is_none();
                return (!is_loaded).then_some((Op::Slli, value, width - i64::from(bits)));
            }
            let Some(Binary { opcode: op::AND, a, b, .. }) = inst.view() else { return None };
            let mask = self.s.signed(b, ty).filter(|&mask| !fits(mask))?;
            let low = low_ones(mask).map(|bits| (Op::Slli, a, width - i64::from(bits)));
            let right = self.for_width(ty, Op::Srli, Op::Srliw);
            low.or(low_ones(!mask).map(|bits| (right, a, bits.into())))
        });
        let Some((op, source, amount)) = shift else { return self.extended(value, ty) };
        let source = self.gpr(source, ty);
        self.compute_immediate(op, source, amount)
    }

    /// A test of one bit that no immediate reaches moves it to the sign.
    fn bit_test(&mut self, cond: Cond, ty: Ty, value: Operand) -> Option<Test> {
        let Binary { a, b, .. } = self.s.foldable(value, op::AND, ty)?;
        let bit = self.s.signed(b, ty).filter(|&mask| !fits(mask) && mask.count_ones() == 1)?;
        let (a, above) = (self.gpr(a, ty), self.word.bits() - 1 - bit.trailing_zeros());
        let raised = if above == 0 { a } else { self.compute_immediate(Op::Slli, a, above.into()) };
        Some((if cond == Cond::Eq { Op::Bge } else { Op::Blt }, [raised, ZERO_REGISTER]))
    }

    /// The register that is 0 or 1, and of which `value` is the opposite.
    #[inline]
    fn flipped_bit(&self, value: Operand, ty: Ty) -> Option<Operand> {
        let flip: Binary = self.s.foldable(value, op::XOR, ty)?;
        let mask: Binary = self.s.defined_by(flip.a, op::AND)?;
        (flip.b == Operand::ONE && mask.b == Operand::ONE).then_some(flip.a)
    }

    /// The branch that goes if the comparison holds.
    #[inline]
    fn test(&mut self, test @ Comparison { cond, ty }: Comparison, a: Operand, b: Operand) -> Test {
        use Cond::*;
        let if_set = |holds| if holds { Op::Bne } else { Op::Beq };
        if cond.is_float() {
            let (flag, holds) = self.flag(test, (a, b), |x, _| x.s.vreg(Ty::S32));
            return (if_set(holds), [flag, ZERO_REGISTER]);
        }
        let (cond, b) = match (cond, self.s.signed(b, ty)) {
            (Eq | Ne, Some(0)) if let Some(bit) = self.flipped_bit(a, ty) => {
                return (if_set(cond == Eq), [bit, ZERO_REGISTER]);
            }
            (Eq | Ne, Some(0)) => {
                return self.bit_test(cond, ty, a).unwrap_or_else(|| {
                    (if_set(cond == Ne), [self.zero_or_not(ty, a), ZERO_REGISTER])
                });
            }
            (Sgt, Some(-1)) => (Sge, Operand::ZERO),
            (Sle, Some(-1)) => (Slt, Operand::ZERO),
            (Slt, Some(1)) => (Sle, Operand::ZERO),
            (Sge, Some(1)) => (Sgt, Operand::ZERO),
            (Ugt | Ule, Some(most))
                if !fits(most)
                    && let Some(bits) = low_ones(most) =>
            {
                let a = self.gpr(a, ty);
                let op = self.for_width(ty, Op::Srli, Op::Srliw);
                let above = self.compute_immediate(op, a, bits.into());
                return (if_set(cond == Ugt), [above, ZERO_REGISTER]);
            }
            _ => (cond, b),
        };
        let (a, b) = (self.extended(a, ty), self.extended(b, ty));
        match cond {
            Eq | Ne => (if_set(cond == Ne), [a, b]),
            Slt => (Op::Blt, [a, b]),
            Sgt => (Op::Blt, [b, a]),
            Sge => (Op::Bge, [a, b]),
            Sle => (Op::Bge, [b, a]),
            Ult => (Op::Bltu, [a, b]),
            Ugt => (Op::Bltu, [b, a]),
            Uge => (Op::Bgeu, [a, b]),
            _ => (Op::Bgeu, [b, a]),
        }
    }

    #[inline]
    pub(super) fn branch(&mut self, Branch { test, a, b, target }: Branch) {
        let (op, [a, b]) = self.test(test, a, b);
        self.s.emit(own::Branch { op, a, b, target });
    }

    pub(super) fn compare(&mut self, Compare { test, result, a, b, .. }: Compare) {
        if test.cond.is_equality() {
            let difference = self.difference(test.ty, a, b);
            return match test.cond {
                Cond::Eq => self.emit_immediate(Op::Sltiu, result, difference, 1),
                _ => self.emit(Op::Sltu, result, [ZERO_REGISTER, difference]),
            };
        }
        let target = |x: &mut Self, holds| if holds { result } else { x.s.vreg(Ty::S32) };
        if let (flag, false) = self.flag(test, (a, b), target) {
            self.emit_immediate(Op::Xori, result, flag, 1);
        }
    }

    /// `SELECT`: starts with one value, and branches over a move of the other.
    pub(super) fn choose(&mut self, select: generic::Select) {
        let generic::Select { ty, test, result, a, b, if_true, if_false } = select;
        let small = |value| self.s.signed(value, ty).filter(|&it| ty.is_int() && fits(it));
        let inverse = Comparison { cond: test.cond.inverse(), ..test };
        let (test, kept, moved) = match (small(if_true), small(if_false)) {
            (Some(yes), Some(no)) if yes.abs_diff(no) == 1 => {
                let (flag, test) = (self.s.vreg(Ty::S32), if yes > no { test } else { inverse });
                self.compare(Compare { ty: Ty::S32, test, result: flag, a, b });
                return match yes.min(no) {
                    0 => self.s.define_as_last(result, flag, Ty::S32),
                    least => self.emit_immediate(Op::Addi, result, flag, least),
                };
            }
            (_, Some(_)) => (test, if_true, if_false),
            (None, _)
                if self.s.has_one_use(if_true)
                    || !self.s.has_one_use(if_false) && !if_false.is_constant() =>
            {
                (test, if_true, if_false)
            }
            _ => (inverse, if_false, if_true),
        };
        let moved = match small(moved) {
            Some(constant) => Operand::small(constant as i16),
            None => self.chosen(moved, ty),
        };
        let kept = self.chosen(kept, ty);
        let (unless, [a, b]) = self.test(test, a, b);
        self.s.emit(own::Select { result, a, b, moved, kept, unless });
    }

    fn chosen(&mut self, value: Operand, ty: Ty) -> Operand {
        let register = self.register(value, ty);
        if ty.is_int() { self.extended(register, ty) } else { register }
    }
}
