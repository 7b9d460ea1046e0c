//! Comparisons.

use mir::{Comparison, Cond, Operand, Ty, op as generic};

use super::Selector;
use crate::inst::{Op, op};
use crate::step::{Step, Test};

/// How far after a type's `eq` the instruction is, and whether its result is to be inverted.
fn place_of(cond: Cond, ty: Ty) -> (u16, bool) {
    use Cond::*;
    let order: &[Cond] = match ty {
        _ if cond.is_float() => &[FOeq, FUne, FOlt, FOgt, FOle, FOge],
        Ty::V2S64 => &[Eq, Ne, Slt, Sgt, Sle, Sge],
        _ => &[Eq, Ne, Slt, Ult, Sgt, Ugt, Sle, Ule, Sge, Uge],
    };
    let find = |cond| order.iter().position(|&it| it == cond).map(|at| at as u16);
    find(cond).map_or_else(|| (find(cond.inverse()).unwrap_or(0), true), |at| (at, false))
}

impl Selector<'_> {
    fn comparison(&self, cond: Cond, ty: Ty) -> Test {
        let (place, is_negated) = place_of(cond, ty);
        Test { op: self.native(generic::COMPARE, ty).map(|equal| equal.after(place)), is_negated }
    }

    /// Pushes all of a comparison but its end. Gives the ends that make it, and its inverse. For
    /// scalars the result is then zero or not zero.
    pub(super) fn condition(&mut self, test: Comparison, a: Operand, b: Operand) -> [Test; 2] {
        let Comparison { cond, ty } = test;
        let either = |op: Option<Op>, is_negated: bool| {
            [Test { op, is_negated }, Test { op, is_negated: !is_negated }]
        };
        let is_zero = || self.function.signed(self.original(b), ty) == Some(0);
        if cond.is_equality() && ty.is_int() && is_zero() {
            self.read(a, ty);
            return match ty {
                Ty::S32 => either(None, cond == Cond::Eq),
                _ => either(Some(op!(i64.eqz)), cond == Cond::Ne),
            };
        }
        let halves = match cond {
            Cond::FOne | Cond::FUeq => [(Cond::FOlt, a, b), (Cond::FOgt, a, b)],
            Cond::FUno | Cond::FOrd => [(Cond::FUne, a, a), (Cond::FUne, b, b)],
            _ => {
                let cond = self.operands(cond, ty, [a, b]);
                return [cond, cond.inverse()].map(|cond| self.comparison(cond, ty));
            }
        };
        [a, b].into_iter().filter_map(Operand::vreg).for_each(|vreg| self.usage.add_read(vreg));
        for (cond, a, b) in halves {
            self.read(a, ty);
            self.read(b, ty);
            self.end_test(self.comparison(cond, ty), ty);
        }
        let or = if ty.is_vector() { op!(v128.or) } else { op!(i32.or) };
        either(Some(or), matches!(cond, Cond::FUeq | Cond::FOrd))
    }

    /// Lanes of 64 bits have only signed comparisons, so their signs are flipped for the others.
    fn operands(&mut self, cond: Cond, ty: Ty, operands: [Operand; 2]) -> Cond {
        let signed = match cond {
            _ if ty != Ty::V2S64 => cond,
            Cond::Ult => Cond::Slt,
            Cond::Ule => Cond::Sle,
            Cond::Ugt => Cond::Sgt,
            Cond::Uge => Cond::Sge,
            _ => cond,
        };
        for operand in operands {
            self.read(operand, ty);
            if signed != cond {
                self.emit(Step::I64(i64::MIN));
                self.op(op!(i64x2.splat));
                self.op(op!(v128.xor));
            }
        }
        signed
    }

    pub(super) fn end_test(&mut self, Test { op, is_negated }: Test, compared: Ty) {
        op.into_iter().for_each(|op| self.op(op));
        if is_negated {
            self.op(if compared.is_vector() { op!(v128.not) } else { op!(i32.eqz) });
        }
    }
}
