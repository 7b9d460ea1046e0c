//! Rounding to a float of 16 bits just once, and as the current mode says.
//!
//! Such a result is computed in a wider type and then narrowed, on its bits, to the nearest. That
//! is right for plain arithmetic. What is here prepares the wider value where it would not be.

use ir::BinaryOp::{Add, And, FAdd, FMul, FSub, LShr, Shl};
use ir::FloatKind;
use mir::{Cond, LowType, Operand};

use super::Builder;
use super::encoding::{bias, fraction_bits};

impl Builder<'_> {
    /// `a * b + c`. The product is exact in a `double`. An addend that is too small to show in the
    /// sum may still break a tie, so it is raised until it shows.
    pub(super) fn fuse_short(&mut self, kind: FloatKind, uses: [Operand; 3]) -> Operand {
        let (wide, ty, flag) = (FloatKind::Double, LowType::F64, LowType::I1);
        let [a, b, c] = uses.map(|value| self.convert_float(kind, wide, value));
        let product = self.binary(FMul, ty, a, b);
        let [scale, infinity] = [-30, i32::MAX].map(|exponent| self.power_of_two(wide, exponent));
        let [size, addend_size] = [product, c].map(|value| self.float_abs(ty, value));
        let least = self.binary(FMul, ty, size, scale);
        let rising = [self.zero(ty), addend_size, least, infinity];
        let is_lost = rising.windows(2).fold(Operand::ONE, |so_far, pair| {
            let is_less = self.compare(Cond::FOlt, ty, pair[0], pair[1]);
            self.binary(And, flag, so_far, is_less)
        });
        let raised = self.copy_sign(ty, least, c);
        let addend = self.select(ty, is_lost, raised, c);
        let sum = self.binary(FAdd, ty, product, addend);
        self.convert_float(wide, kind, sum)
    }

    /// A value of `from`, which is at least a `double`, that `to` holds exactly. The CPU rounds it,
    /// and so raises "inexact" and "overflow".
    pub(super) fn round_as_short(
        &mut self,
        from: FloatKind,
        to: FloatKind,
        value: Operand,
    ) -> Operand {
        let (ty, int) = (LowType::float(from), LowType::int(from.bits()));
        let (fraction, dropped) = (fraction_bits(from), fraction_bits(from) - fraction_bits(to));

        // Adding a power of two that is so much larger pushes the unwanted bits out.
        let [magnitude, sign] = self.split_float(from, int, value);
        let exponent = self.binary_by(LShr, int, magnitude, fraction.into());
        let [least, most] = [1 - bias(to), 1 + bias(to)].map(|it| self.int(int, bias(from) + it));
        let exponent = self.extreme(Cond::Ugt, int, exponent, least);
        let exponent = self.extreme(Cond::Ult, int, exponent, most);
        let exponent = self.binary_by(Add, int, exponent, dropped.into());
        let large = self.binary_by(Shl, int, exponent, fraction.into());
        let large = self.join_float(from, int, large, sign);
        let sum = self.binary(FAdd, ty, value, large);
        let rounded = self.binary(FSub, ty, sum, large);

        // Scaled up, it overflows just where `to` would: to infinity, or to all ones.
        let distance = (bias(from) - bias(to)) as i32;
        let scaled = [distance, -distance].into_iter().fold(rounded, |value, exponent| {
            let factor = self.power_of_two(from, exponent);
            self.binary(FMul, ty, value, factor)
        });
        let [magnitude, _] = self.split_float(from, int, scaled);
        let unit = self.single_bit(int, dropped);
        let kept = self.negate(int, unit);
        let magnitude = self.binary(And, int, magnitude, kept);
        self.join_float(from, int, magnitude, sign)
    }
}
