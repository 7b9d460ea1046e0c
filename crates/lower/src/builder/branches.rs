//! The conditions of optimised code: how likely each is, and a branch or choice for each
//! comparison in one that joins several.

use mir::generic::Binary;
use mir::{Block, Cond, Odds, Operand, Ty, op};

use super::{Builder, Test};

/// How deep a tree of `and` and `or` is followed.
const DEEPEST: u32 = 3;

impl Builder<'_> {
    /// [`Builder::branch`], with the odds of `yes` if the IR states them.
    pub(crate) fn weighted_branch(
        &mut self,
        condition: Operand,
        [yes, no]: [Block; 2],
        odds: Option<Odds>,
    ) {
        self.short_circuit(condition, [yes, no], odds, DEEPEST);
    }

    fn short_circuit(
        &mut self,
        condition: Operand,
        [yes, no]: [Block; 2],
        odds: Option<Odds>,
        depth: u32,
    ) {
        let Some((is_and, first, second)) = self.joined_comparisons(condition, depth) else {
            let test = self.test(condition);
            self.current_block().branch_odds = odds.unwrap_or_else(|| self.guess_odds(test));
            return self.branch_on(test, yes, no);
        };
        // A likely `and` or an unlikely `or` says the same of both sides. Others say little.
        let shared = odds.filter(|odds| (odds.ratio() > 1.0) == is_and);
        let next = self.new_block();
        self.short_circuit(first, if is_and { [next, no] } else { [yes, next] }, shared, depth - 1);
        self.start_block(next);
        self.short_circuit(second, [yes, no], odds, depth - 1);
    }

    /// One of two integers. Two conditional moves are shorter than two booleans and one.
    pub(crate) fn choose_by_each_test(
        &mut self,
        ty: Ty,
        condition: Operand,
        [mut yes, mut no]: [Operand; 2],
    ) -> Operand {
        let mut last = condition;
        if let Some((is_and, first, second)) = self.joined_comparisons(condition, 1)
            && let Some((_, second)) = self.comparison_here(first).zip(self.comparison_here(second))
        {
            let inner = self.choose(ty, second, yes, no);
            *(if is_and { &mut yes } else { &mut no }) = inner;
            last = first;
        }
        let test = self.test(last);
        self.choose(ty, test, yes, no)
    }

    /// Whether `value` is an `and` rather than an `or`, and its sides, if those need no code but
    /// their branches.
    fn joined_comparisons(&self, value: Operand, depth: u32) -> Option<(bool, Operand, Operand)> {
        let Binary { opcode, a: first, b: second, .. } =
            self.defined_by(value, op::AND).or_else(|| self.defined_by(value, op::OR))?;
        let is_test = |side| {
            self.comparison_here(side).is_some()
                || self.joined_comparisons(side, depth - 1).is_some()
        };
        let splits = depth > 0
            && !self.rules.has_lane_masks
            && first.vreg().and(second.vreg()).is_some()
            && (is_test(first) || is_test(second));
        splits.then_some((opcode == op::AND, first, second))
    }

    /// Ball and Larus's rules: values are seldom equal, and seldom negative.
    fn guess_odds(&self, test: Test) -> Odds {
        let is_flag = self.zero_from(test.a, test.ty) <= 1
            || self.defined_by::<Binary>(test.a, op::AND).is_some();
        let is_about_zero = matches!(self.function.signed(test.b, test.ty), Some(-1..=1));
        match test.cond {
            _ if is_flag => Odds::EVEN,
            Cond::Eq | Cond::FOeq | Cond::FUno => Odds::PROBABLE.inverse(),
            Cond::Ne | Cond::FUne | Cond::FOrd => Odds::PROBABLE,
            Cond::Slt | Cond::Sle if is_about_zero => Odds::PROBABLE.inverse(),
            Cond::Sgt | Cond::Sge if is_about_zero => Odds::PROBABLE,
            _ => Odds::EVEN,
        }
    }
}
