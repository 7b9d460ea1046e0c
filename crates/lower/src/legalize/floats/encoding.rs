//! Conversions that neither instructions nor every libgcc have, done on the bits of floats.
//!
//! Here a magnitude is a float's exponent and fraction as one integer, in which an x87 value has
//! lost its explicit leading bit. Rounding it up may then carry into the exponent, as it should.

use ir::BinaryOp::{Add, And, FAdd, FMul, FSub, LShr, Or, Shl, Sub};
use ir::{CastOp, FloatKind};
use mir::{Cond, LowType, Operand};

use crate::Builder;
use crate::abi::Extension::{Any, Zero};
use crate::legalize::{Count, integers};

fn exponent_bits(kind: FloatKind) -> u32 {
    match kind {
        FloatKind::Half => 5,
        FloatKind::BFloat | FloatKind::Single => 8,
        FloatKind::Double => 11,
        FloatKind::X87 | FloatKind::Quad => 15,
    }
}

pub(crate) fn bias(kind: FloatKind) -> i64 {
    (1 << (exponent_bits(kind) - 1)) - 1
}

pub(crate) fn fraction_bits(kind: FloatKind) -> u32 {
    precision(kind) - 1
}

/// The bits of the significand, its leading one included.
pub fn precision(kind: FloatKind) -> u32 {
    kind.bits() - exponent_bits(kind) - u32::from(kind == FloatKind::X87)
}

/// A constant that is normal in `kind`, or infinity if it is too large.
pub fn power_of_two(b: &mut Builder, kind: FloatKind, exponent: i32) -> Operand {
    let biased = (bias(kind) + i64::from(exponent).min(bias(kind) + 1)) as u128;
    let bits = match kind {
        FloatKind::X87 => biased << 64 | 1 << 63,
        _ => biased << fraction_bits(kind),
    };
    b.constant(LowType::float(kind), &[bits as u64, (bits >> 64) as u64])
}

/// The magnitude of infinity, as an `int`.
pub fn infinite_magnitude(b: &mut Builder, kind: FloatKind, int: LowType) -> Operand {
    let ones = b.low_bits(int, exponent_bits(kind));
    b.binary_by(Shl, int, ones, fraction_bits(kind).into())
}

/// A float's magnitude as an `int` that is wide enough, and its sign as an `i1`.
pub fn split_float(b: &mut Builder, kind: FloatKind, int: LowType, value: Operand) -> [Operand; 2] {
    let (width, fraction) = (kind.bits(), fraction_bits(kind));
    let bits = b.bitcast(LowType::float(kind), LowType::int(width), value);
    let magnitude = match kind {
        FloatKind::X87 => {
            let fields = [(0, 63), (64, 15)];
            let fields = fields.map(|(at, size)| (size, b.field(width, bits, at, size)));
            b.concatenate(&fields)
        }
        _ => b.field(width, bits, 0, width - 1),
    };
    let magnitude = b.resize(LowType::int(fraction + exponent_bits(kind)), int, Zero, magnitude);
    [magnitude, b.compare_with(Cond::Slt, LowType::int(width), bits, 0)]
}

pub(crate) fn join_float(
    b: &mut Builder,
    kind: FloatKind,
    int: LowType,
    magnitude: Operand,
    sign: Operand,
) -> Operand {
    let width = kind.bits();
    let bits = match kind {
        FloatKind::X87 => {
            let fraction = b.field(int.bits, magnitude, 0, 63);
            let exponent = b.field(int.bits, magnitude, 63, 15);
            let leading = b.compare_with(Cond::Ne, LowType::int(15), exponent, 0);
            b.concatenate(&[(63, fraction), (1, leading), (15, exponent), (1, sign)])
        }
        _ => {
            let magnitude = b.resize(int, LowType::int(width - 1), Any, magnitude);
            b.concatenate(&[(width - 1, magnitude), (1, sign)])
        }
    };
    b.bitcast(LowType::int(width), LowType::float(kind), bits)
}

/// `value >> amount`, to the nearest and ties to even. The amount is at least one, and the
/// value has a bit to spare.
fn shift_rounding(b: &mut Builder, int: LowType, value: Operand, amount: Operand) -> Operand {
    let truncated = b.binary(LShr, int, value, amount);
    let odd = b.binary_by(And, int, truncated, 1);
    let (one, less) = (b.int(int, 1), b.binary_by(Sub, int, amount, 1));
    let half = b.binary(Shl, int, one, less);
    let nearly_half = b.binary_by(Sub, int, half, 1);
    let sum = [nearly_half, odd].into_iter().fold(value, |sum, term| b.binary(Add, int, sum, term));
    b.binary(LShr, int, sum, amount)
}

/// A `half` or `bfloat` as a `float`.
pub(crate) fn widen_short(b: &mut Builder, kind: FloatKind, value: Operand) -> Operand {
    let (int, single) = (LowType::I32, LowType::F32);
    if kind == FloatKind::BFloat {
        let upper = b.bitcast(LowType::float(kind), LowType::I16, value);
        let bits = b.concatenate(&[(16, Operand::ZERO), (16, upper)]);
        return b.bitcast(int, single, bits);
    }
    let [magnitude, sign] = split_float(b, kind, int, value);
    let placed = b.binary_by(Shl, int, magnitude, 13);
    let normal = b.binary_by(Add, int, placed, (bias(FloatKind::Single) - bias(kind)) << 23);
    let special = b.binary_by(Or, int, placed, 0xff << 23);
    let units = b.cast(CastOp::SiToFp, int, single, magnitude);
    let unit = power_of_two(b, FloatKind::Single, -24);
    let subnormal = b.binary(FMul, single, units, unit);
    let subnormal = b.bitcast(single, int, subnormal);
    let cases = [(Cond::Uge, 0x7c00, special), (Cond::Ult, 0x400, subnormal)];
    let widened = cases.into_iter().fold(normal, |otherwise, (cond, bound, bits)| {
        let applies = b.compare_with(cond, int, magnitude, bound);
        b.select(int, applies, bits, otherwise)
    });
    join_float(b, FloatKind::Single, int, widened, sign)
}

pub(crate) fn narrow_to_short(
    b: &mut Builder,
    from: FloatKind,
    to: FloatKind,
    value: Operand,
) -> Operand {
    let int = LowType::int(from.bits());
    let (fraction, dropped) = (fraction_bits(from), fraction_bits(from) - fraction_bits(to));
    let [magnitude, sign] = split_float(b, from, int, value);

    // Rebias the exponent, but to no less than one. What is lacking is a longer shift.
    let exponent = b.binary_by(LShr, int, magnitude, fraction.into());
    let (one, rebias) = (b.int(int, 1), b.int(int, bias(from) - bias(to)));
    let exponent = b.extreme(Cond::Ugt, int, exponent, one);
    let room = b.binary_by(Sub, int, exponent, 1);
    let lowered = b.extreme(Cond::Ult, int, room, rebias);
    let lacking = b.binary(Sub, int, rebias, lowered);
    let lowered = b.binary_by(Shl, int, lowered, fraction.into());
    let rebiased = b.binary(Sub, int, magnitude, lowered);
    let amount = b.binary_by(Add, int, lacking, dropped.into());
    let longest = b.int(int, (fraction + 2).into());
    let amount = b.extreme(Cond::Ult, int, amount, longest);
    let rounded = shift_rounding(b, int, rebiased, amount);

    let infinity = infinite_magnitude(b, to, int);
    let finite = b.extreme(Cond::Ult, int, rounded, infinity);
    let payload = b.binary_by(LShr, int, magnitude, dropped.into());
    // The quiet bit stays as it is, since MIPS reads it the other way round.
    let payload = b.binary_by(And, int, payload, 0x7fff);
    let least_nan = b.binary_by(Add, int, infinity, 1);
    let nan = b.extreme(Cond::Ugt, int, payload, least_nan);
    let largest = infinite_magnitude(b, from, int);
    let is_nan = b.compare(Cond::Ugt, int, magnitude, largest);
    let narrowed = b.select(int, is_nan, nan, finite);
    join_float(b, to, int, narrowed, sign)
}

pub(crate) fn int_to_float_by_bits(
    b: &mut Builder,
    signed: bool,
    from: LowType,
    to: FloatKind,
    value: Operand,
) -> Operand {
    let (value, sign) =
        if signed { integers::magnitude(b, from, value) } else { (value, Operand::ZERO) };
    // Wide enough for any exponent above any fraction, with one bit to spare at the top.
    let int = LowType::int((from.bits + 1).max(precision(to) + 17));
    let value = b.resize(from, int, Zero, value);
    let zeros = b.count(Count::LeadingZeros, int, value);
    let distance = b.binary_by(Sub, int, zeros, 1);
    let normalised = b.binary(Shl, int, value, distance);
    let dropped = b.int(int, (int.bits - 1 - precision(to)).into());
    let significand = shift_rounding(b, int, normalised, dropped);
    // The significand's leading one adds one to the exponent.
    let highest = b.int(int, bias(to) + i64::from(int.bits) - 2);
    let exponent = b.binary(Sub, int, highest, zeros);
    let exponent = b.binary_by(Shl, int, exponent, fraction_bits(to).into());
    let magnitude = b.binary(Add, int, exponent, significand);
    let infinity = infinite_magnitude(b, to, int);
    let magnitude = b.extreme(Cond::Ult, int, magnitude, infinity);
    let is_zero = b.compare_with(Cond::Eq, int, value, 0);
    let magnitude = b.select(int, is_zero, value, magnitude);
    join_float(b, to, int, magnitude, sign)
}

pub(crate) fn float_to_int_by_bits(
    b: &mut Builder,
    from: FloatKind,
    to: LowType,
    value: Operand,
) -> Operand {
    let (int, fraction) = (LowType::int(to.bits.max(from.bits())), fraction_bits(from));
    let [magnitude, sign] = split_float(b, from, int, value);
    let exponent = b.binary_by(LShr, int, magnitude, fraction.into());
    let exponent = b.resize(int, LowType::I32, Any, exponent);
    let (mask, leading) = (b.low_bits(int, fraction), b.single_bit(int, fraction));
    let significand = b.binary(And, int, magnitude, mask);
    let significand = b.binary(Or, int, significand, leading);
    let up = b.binary_by(Sub, LowType::I32, exponent, bias(from) + i64::from(fraction));
    let (distance, is_down) = integers::magnitude(b, LowType::I32, up);
    let distance = b.resize(LowType::I32, int, Zero, distance);
    let [raised, lowered] = [Shl, LShr].map(|shift| b.binary(shift, int, significand, distance));
    let whole = b.select(int, is_down, lowered, raised);
    let (below_one, zero) =
        (b.compare_with(Cond::Slt, LowType::I32, exponent, bias(from)), b.zero(int));
    let whole = b.select(int, below_one, zero, whole);
    let negated = b.negate(int, whole);
    let result = b.select(int, sign, negated, whole);
    b.resize(int, to, Any, result)
}

/// A value of `from`, which is at least a `double`, that `to` holds exactly. The CPU rounds it,
/// and so raises "inexact" and "overflow".
pub(crate) fn round_as_short(
    b: &mut Builder,
    from: FloatKind,
    to: FloatKind,
    value: Operand,
) -> Operand {
    let (ty, int) = (LowType::float(from), LowType::int(from.bits()));
    let (fraction, dropped) = (fraction_bits(from), fraction_bits(from) - fraction_bits(to));

    // Adding a power of two that is so much larger pushes the unwanted bits out.
    let [magnitude, sign] = split_float(b, from, int, value);
    let exponent = b.binary_by(LShr, int, magnitude, fraction.into());
    let [least, most] = [1 - bias(to), 1 + bias(to)].map(|it| b.int(int, bias(from) + it));
    let exponent = b.extreme(Cond::Ugt, int, exponent, least);
    let exponent = b.extreme(Cond::Ult, int, exponent, most);
    let exponent = b.binary_by(Add, int, exponent, dropped.into());
    let large = b.binary_by(Shl, int, exponent, fraction.into());
    let large = join_float(b, from, int, large, sign);
    let sum = b.binary(FAdd, ty, value, large);
    let rounded = b.binary(FSub, ty, sum, large);

    // Scaled up, it overflows just where `to` would: to infinity, or to all ones.
    let distance = (bias(from) - bias(to)) as i32;
    let scaled = [distance, -distance].into_iter().fold(rounded, |value, exponent| {
        let factor = power_of_two(b, from, exponent);
        b.binary(FMul, ty, value, factor)
    });
    let [magnitude, _] = split_float(b, from, int, scaled);
    let unit = b.single_bit(int, dropped);
    let kept = b.negate(int, unit);
    let magnitude = b.binary(And, int, magnitude, kept);
    join_float(b, from, int, magnitude, sign)
}
