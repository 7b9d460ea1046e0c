//! Conversions that neither instructions nor every libgcc have, done on the bits of floats.
//!
//! Here a magnitude is a float's exponent and fraction as one integer, in which an x87 value has
//! lost its explicit leading bit. Rounding it up may then carry into the exponent, as it should.

use ir::BinaryOp::{Add, And, FMul, LShr, Or, Shl, Sub};
use ir::{CastOp, FloatKind};
use mir::{Cond, LowType, Operand};

use super::{Builder, Count};
use crate::abi::Extension::{Any, Zero};

fn exponent_bits(kind: FloatKind) -> u32 {
    match kind {
        FloatKind::Half => 5,
        FloatKind::BFloat | FloatKind::Single => 8,
        FloatKind::Double => 11,
        FloatKind::X87 | FloatKind::Quad => 15,
    }
}

pub(super) fn bias(kind: FloatKind) -> i64 {
    (1 << (exponent_bits(kind) - 1)) - 1
}

pub(super) fn fraction_bits(kind: FloatKind) -> u32 {
    Builder::precision(kind) - 1
}

impl Builder<'_> {
    /// The bits of the significand, its leading one included.
    pub fn precision(kind: FloatKind) -> u32 {
        kind.bits() - exponent_bits(kind) - u32::from(kind == FloatKind::X87)
    }

    /// A constant that is normal in `kind`, or infinity if it is too large.
    pub fn power_of_two(&mut self, kind: FloatKind, exponent: i32) -> Operand {
        let biased = (bias(kind) + i64::from(exponent).min(bias(kind) + 1)) as u128;
        let bits = match kind {
            FloatKind::X87 => biased << 64 | 1 << 63,
            _ => biased << fraction_bits(kind),
        };
        self.constant(LowType::float(kind), &[bits as u64, (bits >> 64) as u64])
    }

    /// The magnitude of infinity, as an `int`.
    pub fn infinite_magnitude(&mut self, kind: FloatKind, int: LowType) -> Operand {
        let ones = self.low_bits(int, exponent_bits(kind));
        self.binary_by(Shl, int, ones, fraction_bits(kind).into())
    }

    /// A float's magnitude as an `int` that is wide enough, and its sign as an `i1`.
    pub fn split_float(&mut self, kind: FloatKind, int: LowType, value: Operand) -> [Operand; 2] {
        let (width, fraction) = (kind.bits(), fraction_bits(kind));
        let bits = self.bitcast(LowType::float(kind), LowType::int(width), value);
        let magnitude = match kind {
            FloatKind::X87 => {
                let fields = [(0, 63), (64, 15)];
                let fields = fields.map(|(at, size)| (size, self.field(width, bits, at, size)));
                self.concatenate(&fields)
            }
            _ => self.field(width, bits, 0, width - 1),
        };
        let magnitude =
            self.resize(LowType::int(fraction + exponent_bits(kind)), int, Zero, magnitude);
        [magnitude, self.compare_with(Cond::Slt, LowType::int(width), bits, 0)]
    }

    pub(super) fn join_float(
        &mut self,
        kind: FloatKind,
        int: LowType,
        magnitude: Operand,
        sign: Operand,
    ) -> Operand {
        let width = kind.bits();
        let bits = match kind {
            FloatKind::X87 => {
                let fraction = self.field(int.bits, magnitude, 0, 63);
                let exponent = self.field(int.bits, magnitude, 63, 15);
                let leading = self.compare_with(Cond::Ne, LowType::int(15), exponent, 0);
                self.concatenate(&[(63, fraction), (1, leading), (15, exponent), (1, sign)])
            }
            _ => {
                let magnitude = self.resize(int, LowType::int(width - 1), Any, magnitude);
                self.concatenate(&[(width - 1, magnitude), (1, sign)])
            }
        };
        self.bitcast(LowType::int(width), LowType::float(kind), bits)
    }

    /// `value >> amount`, to the nearest and ties to even. The amount is at least one, and the
    /// value has a bit to spare.
    fn shift_rounding(&mut self, int: LowType, value: Operand, amount: Operand) -> Operand {
        let truncated = self.binary(LShr, int, value, amount);
        let odd = self.binary_by(And, int, truncated, 1);
        let (one, less) = (self.int(int, 1), self.binary_by(Sub, int, amount, 1));
        let half = self.binary(Shl, int, one, less);
        let nearly_half = self.binary_by(Sub, int, half, 1);
        let sum = [nearly_half, odd]
            .into_iter()
            .fold(value, |sum, term| self.binary(Add, int, sum, term));
        self.binary(LShr, int, sum, amount)
    }

    /// A `half` or `bfloat` as a `float`.
    pub(super) fn widen_short(&mut self, kind: FloatKind, value: Operand) -> Operand {
        let (int, single) = (LowType::I32, LowType::F32);
        if kind == FloatKind::BFloat {
            let bits = self.concatenate(&[(16, Operand::ZERO), (16, value)]);
            return self.bitcast(int, single, bits);
        }
        let [magnitude, sign] = self.split_float(kind, int, value);
        let placed = self.binary_by(Shl, int, magnitude, 13);
        let normal = self.binary_by(Add, int, placed, (bias(FloatKind::Single) - bias(kind)) << 23);
        let special = self.binary_by(Or, int, placed, 0xff << 23);
        let units = self.cast(CastOp::SiToFp, int, single, magnitude);
        let unit = self.power_of_two(FloatKind::Single, -24);
        let subnormal = self.binary(FMul, single, units, unit);
        let subnormal = self.bitcast(single, int, subnormal);
        let cases = [(Cond::Uge, 0x7c00, special), (Cond::Ult, 0x400, subnormal)];
        let widened = cases.into_iter().fold(normal, |otherwise, (cond, bound, bits)| {
            let applies = self.compare_with(cond, int, magnitude, bound);
            self.select(int, applies, bits, otherwise)
        });
        self.join_float(FloatKind::Single, int, widened, sign)
    }

    pub(super) fn narrow_to_short(
        &mut self,
        from: FloatKind,
        to: FloatKind,
        value: Operand,
    ) -> Operand {
        let int = LowType::int(from.bits());
        let (fraction, dropped) = (fraction_bits(from), fraction_bits(from) - fraction_bits(to));
        let [magnitude, sign] = self.split_float(from, int, value);

        // Rebias the exponent, but to no less than one. What is lacking is a longer shift.
        let exponent = self.binary_by(LShr, int, magnitude, fraction.into());
        let (one, rebias) = (self.int(int, 1), self.int(int, bias(from) - bias(to)));
        let exponent = self.extreme(Cond::Ugt, int, exponent, one);
        let room = self.binary_by(Sub, int, exponent, 1);
        let lowered = self.extreme(Cond::Ult, int, room, rebias);
        let lacking = self.binary(Sub, int, rebias, lowered);
        let lowered = self.binary_by(Shl, int, lowered, fraction.into());
        let rebiased = self.binary(Sub, int, magnitude, lowered);
        let amount = self.binary_by(Add, int, lacking, dropped.into());
        let longest = self.int(int, (fraction + 2).into());
        let amount = self.extreme(Cond::Ult, int, amount, longest);
        let rounded = self.shift_rounding(int, rebiased, amount);

        let infinity = self.infinite_magnitude(to, int);
        let finite = self.extreme(Cond::Ult, int, rounded, infinity);
        let payload = self.binary_by(LShr, int, magnitude, dropped.into());
        // The quiet bit stays as it is, since MIPS reads it the other way round.
        let payload = self.binary_by(And, int, payload, 0x7fff);
        let least_nan = self.binary_by(Add, int, infinity, 1);
        let nan = self.extreme(Cond::Ugt, int, payload, least_nan);
        let largest = self.infinite_magnitude(from, int);
        let is_nan = self.compare(Cond::Ugt, int, magnitude, largest);
        let narrowed = self.select(int, is_nan, nan, finite);
        self.join_float(to, int, narrowed, sign)
    }

    pub(super) fn int_to_float_by_bits(
        &mut self,
        signed: bool,
        from: LowType,
        to: FloatKind,
        value: Operand,
    ) -> Operand {
        let (value, sign) =
            if signed { self.magnitude(from, value) } else { (value, Operand::ZERO) };
        // Wide enough for any exponent above any fraction, with one bit to spare at the top.
        let int = LowType::int((from.bits + 1).max(Self::precision(to) + 17));
        let value = self.resize(from, int, Zero, value);
        let zeros = self.count(Count::LeadingZeros, int, value);
        let distance = self.binary_by(Sub, int, zeros, 1);
        let normalised = self.binary(Shl, int, value, distance);
        let dropped = self.int(int, (int.bits - 1 - Self::precision(to)).into());
        let significand = self.shift_rounding(int, normalised, dropped);
        // The significand's leading one adds one to the exponent.
        let highest = self.int(int, bias(to) + i64::from(int.bits) - 2);
        let exponent = self.binary(Sub, int, highest, zeros);
        let exponent = self.binary_by(Shl, int, exponent, fraction_bits(to).into());
        let magnitude = self.binary(Add, int, exponent, significand);
        let infinity = self.infinite_magnitude(to, int);
        let magnitude = self.extreme(Cond::Ult, int, magnitude, infinity);
        let is_zero = self.compare_with(Cond::Eq, int, value, 0);
        let magnitude = self.select(int, is_zero, value, magnitude);
        self.join_float(to, int, magnitude, sign)
    }

    pub(super) fn float_to_int_by_bits(
        &mut self,
        from: FloatKind,
        to: LowType,
        value: Operand,
    ) -> Operand {
        let (int, fraction) = (LowType::int(to.bits.max(from.bits())), fraction_bits(from));
        let [magnitude, sign] = self.split_float(from, int, value);
        let exponent = self.binary_by(LShr, int, magnitude, fraction.into());
        let exponent = self.resize(int, LowType::I32, Any, exponent);
        let (mask, leading) = (self.low_bits(int, fraction), self.single_bit(int, fraction));
        let significand = self.binary(And, int, magnitude, mask);
        let significand = self.binary(Or, int, significand, leading);
        let up = self.binary_by(Sub, LowType::I32, exponent, bias(from) + i64::from(fraction));
        let (distance, is_down) = self.magnitude(LowType::I32, up);
        let distance = self.resize(LowType::I32, int, Zero, distance);
        let [raised, lowered] =
            [Shl, LShr].map(|shift| self.binary(shift, int, significand, distance));
        let whole = self.select(int, is_down, lowered, raised);
        let (below_one, zero) =
            (self.compare_with(Cond::Slt, LowType::I32, exponent, bias(from)), self.zero(int));
        let whole = self.select(int, below_one, zero, whole);
        let negated = self.negate(int, whole);
        let result = self.select(int, sign, negated, whole);
        self.resize(int, to, Any, result)
    }
}
