//! Comparisons of lanes. NEON tests for equal, greater and at least, in lanes of up to 32 bits. The
//! rest swap, combine or invert those.

use asimd::Recognise;
use mir::generic::Compare;
use mir::{Cond, Operand, Ty, op};

use super::{Select, Simd};
use crate::inst::neon::Op;

/// The instruction that takes two registers, and the one that compares with zero.
fn instructions(cond: Cond) -> (Option<Op>, Option<Op>) {
    match cond {
        Cond::Eq => (Some(Op::Ceq), Some(Op::CeqZero)),
        Cond::Ugt => (Some(Op::Cgt), None),
        Cond::Uge => (Some(Op::Cge), None),
        Cond::Sgt => (Some(Op::Cgt), Some(Op::CgtZero)),
        Cond::Sge => (Some(Op::Cge), Some(Op::CgeZero)),
        Cond::Slt => (None, Some(Op::CltZero)),
        Cond::Sle => (None, Some(Op::CleZero)),
        Cond::FOeq => (Some(Op::Fceq), Some(Op::FceqZero)),
        Cond::FOgt => (Some(Op::Fcgt), Some(Op::FcgtZero)),
        Cond::FOge => (Some(Op::Fcge), Some(Op::FcgeZero)),
        Cond::FOlt => (None, Some(Op::FcltZero)),
        Cond::FOle => (None, Some(Op::FcleZero)),
        _ => (None, None),
    }
}

impl Select<'_> {
    pub(super) fn compare_lanes(&mut self, Compare { test, result, a, b, .. }: Compare) {
        let last = self.lane_mask(test.cond, test.ty, [a, b]);
        self.emit_simd(result, last);
    }

    fn lane_mask(&mut self, cond: Cond, ty: Ty, [a, b]: [Operand; 2]) -> Simd {
        use Cond::*;
        let (is_wide, is_zero) = (ty.lane_bits() == 64, self.s.uniform(b, ty) == Some(0));
        match (cond, if is_wide { (None, None) } else { instructions(cond) }) {
            (_, (_, Some(op))) if is_zero => Simd::new(op, ty, [a]),
            (_, (Some(op), _)) => Simd::new(op, ty, [a, b]).unsigned(matches!(cond, Ugt | Uge)),
            (Ne, _) if is_zero && !is_wide => {
                let both = self.s.operands_of_sole(a, op::AND).map_or((a, a), |it| it[0]);
                Simd::new(Op::Tst, ty, [both.0, both.1])
            }
            (Ult | Ule | Slt | Sle | FOlt | FOle, _) => self.lane_mask(cond.swapped(), ty, [b, a]),
            (FOrd, _) => {
                let sides = [Simd::new(Op::Fcge, ty, [a, b]), Simd::new(Op::Fcgt, ty, [b, a])];
                Simd::new(Op::Orr, ty, sides.map(|side| self.define_simd(side)))
            }
            // Lanes of 64 bits are equal where both their words are.
            (Eq, _) => {
                let words = self.lane_mask(Eq, Ty::V4S32, [a, b]);
                let words = self.define_simd(words);
                let swapped = self.define_simd(Simd::new(Op::Rev64, Ty::V4S32, [words]));
                Simd::new(Op::And, ty, [words, swapped])
            }
            // Their saturated difference has the sign of the exact one, or stops at zero.
            (Sgt | Uge, _) => {
                let difference = Simd::new(Op::Qsub, ty, [b, a]).unsigned(cond == Uge);
                let difference = self.define_simd(difference);
                match cond {
                    Sgt => Simd::new(Op::Shr, ty, [difference]).numbered(63),
                    _ => self.lane_mask(Eq, ty, [difference, Operand::ZERO]),
                }
            }
            _ => {
                let inverse = self.lane_mask(cond.inverse(), ty, [a, b]);
                Simd::new(Op::Mvn, ty, [self.define_simd(inverse)])
            }
        }
    }
}
