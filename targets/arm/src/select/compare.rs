//! Comparisons. Each is one instruction with the branch, boolean or choice that reads it.

use machine::Selector;
use mir::generic::{self, Binary, Branch, Compare, PairCompare};
use mir::{Comparison, Cond, Opcode, Operand, Ty, op};

use super::Select;
use crate::inst::{views as own, *};
use crate::subtarget::V5T;

#[inline]
fn test_by(compare: Opcode, cond: Cond) -> Test {
    let condition = Condition::after_compare(cond).expect("the builder splits `one` and `ueq`");
    Test { compare, condition }
}

/// The same test against the neighbouring constant: `x < 5` is `x <= 4`.
fn with_other_bound(cond: Cond, value: u32) -> Option<(Cond, u32)> {
    use Cond::*;
    let signed = |step: i32| (value as i32).checked_add(step).map(|it| it as u32);
    Some(match cond {
        Ult => (Ule, value.checked_sub(1)?),
        Uge => (Ugt, value.checked_sub(1)?),
        Ule => (Ult, value.checked_add(1)?),
        Ugt => (Uge, value.checked_add(1)?),
        Slt => (Sle, signed(-1)?),
        Sge => (Sgt, signed(-1)?),
        Sle => (Slt, signed(1)?),
        Sgt => (Sge, signed(1)?),
        _ => return None,
    })
}

impl Select<'_> {
    /// How to make a comparison: the test, the shift of its second operand, and its operands.
    #[inline]
    fn test(
        &mut self,
        Comparison { cond, ty }: Comparison,
        a: Operand,
        b: Operand,
    ) -> (Test, Shift, [Operand; 2]) {
        if ty.is_float() {
            let is_zero = self.s.signed(b, ty) == Some(0);
            let operands = [self.register(a, ty), if is_zero { b } else { self.register(b, ty) }];
            return (test_by(VCMP, cond), Shift::NONE, operands);
        }
        let (compare, cond, a, b) = match self.word(b) {
            Some(value) => self.test_against(cond, a, value),
            None => (CMP, cond, a, b),
        };
        let a = self.core(a);
        let (b, shift) = match compare != CMP && self.cpu.is_thumb1() {
            true => (self.core(b), Shift::NONE),
            false => self.flexible(b),
        };
        (test_by(compare, cond), shift, [a, b])
    }

    /// The instruction, condition and operands that compare with a constant.
    #[inline]
    fn test_against(
        &mut self,
        cond: Cond,
        a: Operand,
        value: u32,
    ) -> (Opcode, Cond, Operand, Operand) {
        if value == 0 && cond.is_equality() {
            let Some(Binary { a, b, .. }) = self.s.foldable(a, op::AND, Ty::S32) else {
                return (CMP, cond, a, Operand::ZERO);
            };
            return match self.word(b).and_then(|mask| self.test_by_shift(cond, a, mask)) {
                Some((cond, shifted)) => (CMP, cond, shifted, Operand::ZERO),
                None => (TST, cond, a, b),
            };
        }
        let cost = |value: u32| match value {
            0 => 0,
            1..256 => 1,
            _ => 3 - u8::from(self.cpu.fits(value) || self.cpu.fits(value.wrapping_neg())),
        };
        let nearer = with_other_bound(cond, value).filter(|it| cost(it.1) < cost(value));
        let (cond, value) = nearer.unwrap_or((cond, value));
        let negated = value.wrapping_neg();
        match () {
            () if self.cpu.prefers_narrow() && cond.is_equality() && negated < 8 => {
                let (result, base) = (self.s.vreg(Ty::S32), self.core(a));
                let number = negated as i32;
                self.s.emit(own::WithNumber { opcode: ADD_CONSTANT, result, base, number });
                (CMP, cond, result, Operand::ZERO)
            }
            () if !self.cpu.fits(value) && self.cpu.fits(negated) => {
                (CMN, cond, a, self.int(negated))
            }
            () => (CMP, cond, a, self.int(value)),
        }
    }

    /// Tests the bits of a mask by a 16-bit shift, whose flags the encoder then reuses.
    fn test_by_shift(&mut self, cond: Cond, value: Operand, mask: u32) -> Option<(Cond, Operand)> {
        let (above, below) = (mask.leading_zeros(), mask.trailing_zeros());
        let (opcode, amount, cond) = match mask.count_ones() {
            _ if !self.cpu.prefers_narrow() => return None,
            1 => (LSL, above, if cond == Cond::Ne { Cond::Slt } else { Cond::Sge }),
            ones @ 1..32 if ones + above == 32 => (LSL, above, cond),
            ones @ 1..32 if ones + below == 32 => (LSR, below, cond),
            _ => return None,
        };
        Some((cond, self.shifted_by(opcode, value, amount)))
    }

    pub(super) fn compare(&mut self, Compare { mut test, result, mut a, mut b, .. }: Compare) {
        match test.cond {
            Cond::Eq | Cond::Ne if b == Operand::ZERO && self.shortens_zero_test(a) => {
                if test.cond == Cond::Ne {
                    let (ty, if_true, if_false) = (Ty::S32, Operand::ONE, a);
                    return self.choose(generic::Select {
                        ty,
                        test,
                        result,
                        a,
                        b,
                        if_true,
                        if_false,
                    });
                }
                let zeros = self.s.vreg(Ty::S32);
                self.plain(CLZ, Ty::S32, zeros, [a]);
                return self.emit(LSR, result, [zeros, Operand::small(5)]);
            }
            // Thumb-1 gets the rest from the carry, with no branch.
            _ if !self.cpu.is_thumb1() => {}
            Cond::Eq | Cond::Ne if b != Operand::ZERO => {
                let difference = self.s.vreg(Ty::S32);
                self.subtract(difference, a, b);
                (a, b) = (difference, Operand::ZERO);
            }
            Cond::Ugt | Cond::Ule if !b.is_constant() => {
                (test.cond, a, b) = (test.cond.swapped(), b, a)
            }
            _ => {}
        }
        let (test, shift, [a, b]) = self.test(test, a, b);
        self.s.emit(own::Set { test, shift, result, a, b });
    }

    /// Whether the boolean for a test of `value` against zero is better made from the value.
    fn shortens_zero_test(&self, value: Operand) -> bool {
        let is_masked = self.s.foldable::<Binary>(value, op::AND, Ty::S32).is_some();
        !self.s.needs.is_stepped && self.cpu.has(V5T) && !self.cpu.is_thumb1() && !is_masked
    }

    pub(super) fn compare_pair(&mut self, pair: PairCompare) {
        let [a_low, a_high, b_low, b_high] =
            self.pairs([pair.a_low, pair.a_high, pair.b_low, pair.b_high]);
        let test = test_by(CMP, pair.test.cond);
        self.s.emit(own::PairSet { test, result: pair.result, a_low, a_high, b_low, b_high });
    }

    pub(super) fn branch(&mut self, Branch { test, a, b, target }: Branch) {
        if test.cond.is_equality()
            && b == Operand::ZERO
            && let Some(pair) = self.s.foldable::<PairCompare>(a, op::COMPARE_PAIR, Ty::S32)
        {
            let cond =
                if test.cond == Cond::Ne { pair.test.cond } else { pair.test.cond.inverse() };
            let [a_low, a_high, b_low, b_high] =
                self.pairs([pair.a_low, pair.a_high, pair.b_low, pair.b_high]);
            let (test, scratch) = (test_by(CMP, cond), self.thumb1_scratch());
            let branch = own::PairBranch { test, a_low, a_high, b_low, b_high, target, scratch };
            return self.s.emit(branch);
        }
        let (test, shift, [a, b]) = self.test(test, a, b);
        self.s.emit(own::Branch { test, shift, a, b, target });
    }

    pub(super) fn choose(&mut self, select: generic::Select) {
        let generic::Select { ty, mut test, result, a, b, mut if_true, mut if_false } = select;
        let is_tied = self.cpu.is_thumb1()
            || !self.s.needs.is_stepped
                && ty == Ty::S32
                && if_true.vreg().or(if_false.vreg()).is_some();
        let opcode = if is_tied && !self.cpu.is_thumb1() { TIED_SELECT } else { SELECT };
        if is_tied {
            // The result starts as one value, which had better have no other use.
            let merit = |value: Operand| {
                let is_compared = [a, b].contains(&value);
                (
                    self.s.has_one_use(value),
                    is_compared && value.vreg().is_some(),
                    !value.is_constant(),
                )
            };
            if merit(if_true) > merit(if_false) {
                (test.cond, if_true, if_false) = (test.cond.inverse(), if_false, if_true);
            }
            if_false = self.core(if_false);
        }
        let [if_true, if_false] = [if_true, if_false].map(|value| {
            match self.word(value).and_then(|word| self.cpu.single_move(word)) {
                Some(_) if ty == Ty::S32 => value,
                _ => self.register(value, ty),
            }
        });
        let (test, shift, [a, b]) = self.test(test, a, b);
        self.s.emit(own::Select { opcode, test, shift, result, a, b, if_true, if_false });
    }
}
