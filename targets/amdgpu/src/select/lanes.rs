//! Operations that move values between lanes.

use mir::Ty;
use mir::generic::Custom;

use super::{GpuSelector, Source};
use crate::inst::{Dpp, Op, Permlane};
use crate::regs::Bank;

impl GpuSelector<'_> {
    pub(super) fn across_lanes(
        &mut self,
        op: Op,
        Custom { result, a, b, c, d, detail, .. }: Custom,
    ) {
        let first = self.word_in(Bank::Vector, a);
        // A lane's number cannot be a literal.
        let lane = |it: &mut Self, lane| match it.s.signed(lane, Ty::S32) {
            Some(number) => Source::from(it.s.function.int(number & 31)),
            None => it.scalar_word(lane),
        };
        match op {
            Op::VReadlane => {
                let lane = lane(self, b);
                self.define_in(Bank::Scalar, result, |it, result| {
                    it.emit(op, result, [first.into(), lane])
                });
            }
            Op::Writelane => {
                let sources = [first.into(), self.scalar_word(b), lane(self, c)];
                self.emit(op, result, sources);
            }
            Op::Dpp => {
                let (value, control) =
                    (self.word_in(Bank::Vector, b), self.s.signed(c, Ty::S32).unwrap_or(0) as u32);
                self.s.emit(Dpp { result, old: first, value, control });
            }
            Op::Permlane => {
                let value = self.word_in(Bank::Vector, b);
                let [low_picks, high_picks] = [c, d].map(|it| self.word_in(Bank::Scalar, it));
                self.s.emit(Permlane {
                    result,
                    old: first,
                    value,
                    low_picks,
                    high_picks,
                    control: detail.into(),
                });
            }
            Op::Swizzle => self.emit(op, result, [first, b].map(Source::from)),
            _ => {
                let address = self.word_in(Bank::Vector, b);
                self.emit(op, result, [first, address].map(Source::from));
            }
        }
    }
}
