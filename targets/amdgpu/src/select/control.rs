//! Comparisons, choices, branches and calls.

use mir::generic::{self, Binary, Call, Return, Select};
use mir::{Comparison, Cond, Inst, Operand, Ty, op};

use super::sources::pack;
use super::{EXEC, GpuSelector, Source};
use crate::inst::{Branch, Compare, Modifiers, Op, Pick, Test, Transition};
use crate::regs::Bank;
use crate::special;

/// How far a tree of masks is followed.
const DEEPEST: u32 = 4;

impl GpuSelector<'_> {
    /// The two sides of a comparison that the unit of `bank` makes.
    fn sides(&mut self, bank: Bank, test: Comparison, sides: [Operand; 2]) -> [Source; 2] {
        let letter = match test.ty {
            Ty::S32 => b'i',
            Ty::S64 => b'l',
            Ty::F32 => b'f',
            _ => b'd',
        };
        let sources = sides.map(|it| self.source(letter, it));
        self.fit(bank, 2, &[letter; 2], sources)
    }

    fn is_scalar_test(&self, test: Comparison, sides: [Operand; 2]) -> bool {
        special::compares_scalars(test) && sides.iter().all(|&it| self.bank(it) == Bank::Scalar)
    }

    /// Whether a comparison only asks if a mask is set, or for `Eq` if it is clear.
    fn tests_mask(&self, test: Comparison, a: Operand, b: Operand) -> bool {
        self.bank(a) == Bank::Mask && b == Operand::ZERO && test.cond.is_equality()
    }

    fn compare_lanes(&mut self, result: Operand, test: Comparison, a: Operand, b: Operand) {
        let (modifiers, [a, b]) = pack(self.sides(Bank::Vector, test, [a, b]));
        self.s.emit(Compare { modifiers, result, a, b, test: Test(test) });
    }

    /// A mask that is clear for inactive lanes.
    pub(super) fn lanes_where(&mut self, test: Comparison, a: Operand, b: Operand) -> Operand {
        let result = self.temporary(Bank::Mask, false);
        self.compare_lanes(result, test, a, b);
        result
    }

    /// Whether a mask is known to be clear for the lanes that are inactive here.
    fn is_exact(&self, mask: Operand, depth: u32) -> bool {
        let Some(inst) = self.s.definition(mask).filter(|_| self.bank(mask) == Bank::Mask) else {
            // Anything else becomes a mask here.
            return self.bank(mask) != Bank::Mask;
        };
        let side = |it| depth > 0 && self.is_exact(it, depth - 1);
        match inst.view() {
            Some(Binary { opcode: op::AND, a, b, .. }) => side(a) || side(b),
            Some(Binary { a, b, .. }) => side(a) && side(b),
            None => inst.opcode == op::COMPARE,
        }
    }

    pub(super) fn ballot(&mut self, result: Operand, vote: Operand) {
        let (is_exact, mask) = (self.is_exact(vote, DEEPEST), self.mask_of(vote).into());
        self.define_in(Bank::Scalar, result, |it, result| match is_exact {
            true => it.emit(Op::Move, result, [mask]),
            false => it.emit(Op::SAnd, result, [mask, EXEC.into()]),
        });
    }

    pub(super) fn compare(
        &mut self,
        generic::Compare { test, result, a, b, .. }: generic::Compare,
    ) {
        if self.bank(result) == Bank::Scalar {
            let (if_true, if_false) = (Operand::ONE, Operand::ZERO);
            return self.choose(Select { ty: Ty::S32, test, result, a, b, if_true, if_false });
        }
        self.define_in(Bank::Mask, result, |it, result| it.compare_lanes(result, test, a, b));
    }

    pub(super) fn choose(&mut self, Select { test, result, a, b, if_true, if_false, .. }: Select) {
        let (bank, is_wide) = (self.bank(result), self.is_wide(result));
        let choices = [if_false, if_true]
            .map(|it| if is_wide { self.whole(it).into() } else { self.word(it) });
        // A mask takes one place on the bus.
        let [mut no, mut yes] = self.fit(bank, 1, if is_wide { b"pp" } else { b"ii" }, choices);
        if bank == Bank::Scalar {
            // Only three sources have modifiers.
            if !no.modifiers.is_empty() {
                no = self.made(Op::Move, bank, false, [no]).into();
            }
            let [a, b] = self.sides(bank, test, [a, b]);
            let (modifiers, [a, b, if_true]) = pack([a, b, yes]);
            return self.s.emit(Pick {
                modifiers,
                result,
                a,
                b,
                if_true,
                if_false: no.operand,
                test: Test(test),
            });
        }
        let mask = if self.tests_mask(test, a, b) {
            if test.cond == Cond::Eq {
                std::mem::swap(&mut no, &mut yes);
            }
            a
        } else {
            self.lanes_where(test, a, b)
        };
        self.emit(Op::Blend, result, [no, yes, mask.into()]);
    }

    pub(super) fn branch(&mut self, inst: &Inst) {
        let generic::Branch { test, a, b, target } = inst.parts();
        let diverges = special::is_divergent(inst);
        let (op, (mut modifiers, [a, b])) = if self.tests_mask(test, a, b) {
            let exact =
                if self.is_exact(a, DEEPEST) { Modifiers::EXACT } else { Modifiers::empty() };
            (Op::BranchMask, (exact, [a, Operand::NONE]))
        } else if !diverges && self.is_scalar_test(test, [a, b]) {
            (Op::BranchScalar, pack(self.sides(Bank::Scalar, test, [a, b])))
        } else {
            (Op::BranchVector, pack(self.sides(Bank::Vector, test, [a, b])))
        };
        modifiers.set(Modifiers::DIVERGES, diverges);
        self.s.emit(Branch { op, modifiers, target, a, b, test: Test(test) });
    }

    pub(super) fn call(&mut self, Call { list, callee, .. }: Call) {
        let callee =
            if callee.symbol().is_some() { callee } else { self.wide_in(Bank::Scalar, callee) };
        self.s.emit(Transition { op: Op::Call, list, callee });
    }

    pub(super) fn leave(&mut self, Return { list, .. }: Return) {
        self.s.emit(Transition { op: Op::Return, list, callee: Operand::NONE });
    }
}
