//! Comparisons. Each is one instruction with the branch, boolean or choice that reads it.

use machine::Selector;
use mir::generic::{self, Binary, Branch, Compare, PairCompare};
use mir::{Comparison, Cond, Opcode, Operand, Ty, op};

use super::Select;
use crate::inst::{views as own, *};

#[inline]
fn test_by(compare: Opcode, cond: Cond) -> Test {
    let condition = Condition::after_compare(cond).expect("the builder splits `one` and `ueq`");
    Test { compare, condition }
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
        let (compare, a, b) = match self.word(b) {
            Some(0) if cond.is_equality() => match self.s.foldable(a, op::AND, Ty::S32) {
                Some(Binary { a, b, .. }) => (TST, a, b),
                None => (CMP, a, b),
            },
            Some(value) if !self.cpu.fits(value) && self.cpu.fits(value.wrapping_neg()) => {
                (CMN, a, self.int(value.wrapping_neg()))
            }
            _ => (CMP, a, b),
        };
        let a = self.core(a);
        let (b, shift) = self.flexible(b);
        (test_by(compare, cond), shift, [a, b])
    }

    pub(super) fn compare(&mut self, Compare { test, result, a, b, .. }: Compare) {
        let (test, shift, [a, b]) = self.test(test, a, b);
        self.s.emit(own::Set { test, shift, result, a, b });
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
            let test = test_by(CMP, cond);
            return self.s.emit(own::PairBranch { test, a_low, a_high, b_low, b_high, target });
        }
        let (test, shift, [a, b]) = self.test(test, a, b);
        self.s.emit(own::Branch { test, shift, a, b, target });
    }

    pub(super) fn choose(&mut self, select: generic::Select) {
        let generic::Select { ty, test, result, a, b, if_true, if_false } = select;
        let (test, shift, [a, b]) = self.test(test, a, b);
        let [if_true, if_false] = [if_true, if_false].map(|value| {
            match self.word(value).and_then(|word| self.cpu.single_move(word)) {
                Some(_) if ty == Ty::S32 => value,
                _ => self.register(value, ty),
            }
        });
        self.s.emit(own::Select { test, shift, result, a, b, if_true, if_false });
    }
}
