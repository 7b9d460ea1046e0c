//! The conversions among floats and integers that instructions or libgcc can do.

use ir::{BinaryOp, FloatKind};
use mir::generic::{Convert, ToPair, Unary};
use mir::{Cond, LowType, Opcode, Operand, SourceTy, Ty, op};

use super::{is_short, modes};
use crate::Builder;
use crate::abi::Extension;
use crate::legalize::floats::{self, encoding};

/// Between two floats, or between a float and an integer.
pub(crate) fn cast(
    b: &mut Builder,
    signed: bool,
    from: LowType,
    to: LowType,
    value: Operand,
) -> Operand {
    match (from.float, to.float) {
        (Some(from), Some(to)) => between_floats(b, from, to, value),
        (Some(from), None) => float_to_int(b, signed, from, to, value),
        (None, to) => int_to_float(b, signed, from, to.unwrap_or(FloatKind::Double), value),
    }
}

/// A conversion between legal types.
pub(crate) fn emit(b: &mut Builder, from: Ty, ty: Ty, value: Operand) -> Operand {
    b.define_by(ty, |result| Convert { ty, source: SourceTy(from), result, value })
}

/// The registers of a conversion to or from a float of 16 bits, if that is one instruction.
fn short_conversion(b: &Builder, from: FloatKind, to: FloatKind) -> Option<(Ty, Ty)> {
    let types = (floats::register(b, from)?, floats::register(b, to)?);
    let needed: &[Ty] = match types {
        (Ty::F16, Ty::F32) | (Ty::F32, Ty::F16) => &[Ty::F16],
        (Ty::F16, Ty::F64) | (Ty::F64, Ty::F16) => &[Ty::F16, Ty::F64],
        (Ty::F32, Ty::BF16) => &[Ty::BF16],
        _ => return None,
    };
    needed.iter().all(|&ty| b.rules.is_legal(op::FCONVERT, ty)).then_some(types)
}

pub(crate) fn between_floats(
    b: &mut Builder,
    from: FloatKind,
    to: FloatKind,
    value: Operand,
) -> Operand {
    use FloatKind::{Double, Quad, Single, X87};
    if from == to {
        return value;
    } else if (is_short(from) || is_short(to))
        && let Some((from, to)) = short_conversion(b, from, to)
    {
        return emit(b, from, to, value);
    } else if is_short(from)
        && let Some((short, single)) = short_conversion(b, from, Single)
    {
        let single = emit(b, short, single, value);
        return between_floats(b, Single, to, single);
    } else if b.rules.has_half_routines
        && (from == FloatKind::Half || (from, to) == (Single, FloatKind::Half))
    {
        let (name, next) =
            if from == Single { ("__truncsfhf2", to) } else { ("__extendhfsf2", Single) };
        let value =
            b.call_runtime(name, Some(LowType::float(next)), &[(LowType::float(from), value)]);
        return between_floats(b, next, to, value);
    } else if is_short(from) {
        let single = encoding::widen_short(b, from, value);
        return between_floats(b, Single, to, single);
    } else if is_short(to) && b.is_strict {
        let wide = if from == Single { Double } else { from };
        let value = between_floats(b, from, wide, value);
        let rounded = encoding::round_as_short(b, wide, to, value);
        return encoding::narrow_to_short(b, wide, to, rounded);
    } else if is_short(to) {
        return encoding::narrow_to_short(b, from, to, value);
    } else if let (Some(from), Some(to)) = (floats::register(b, from), floats::register(b, to)) {
        return emit(b, from, to, value);
    }
    let names = match (from, to.bits() > from.bits()) {
        (Single, _) => modes!("__extendsf", "2"),
        (Double, true) => modes!("__extenddf", "2"),
        (Double, false) => modes!("__truncdf", "2"),
        (X87, true) => modes!("__extendxf", "2"),
        (Quad, _) => modes!("__trunctf", "2"),
        _ => modes!("__truncxf", "2"),
    };
    floats::mode_name(b, names, from);
    let name = floats::mode_name(b, names, to);
    b.call_runtime(name, Some(LowType::float(to)), &[(LowType::float(from), value)])
}

/// The width, of 32, 64 or more bits, in which an integer is converted, and whether it is then
/// signed. An unsigned one with a bit to spare counts as signed.
fn conversion_width(signed: bool, int: LowType) -> (LowType, bool) {
    let bits = int.bits.next_power_of_two().max(32);
    (LowType::int(bits), signed || int.bits < bits)
}

fn converts(b: &Builder, opcode: Opcode, kind: FloatKind) -> Option<Ty> {
    floats::register(b, kind).filter(|&float| b.rules.is_legal(opcode, float))
}

/// Whether a float of 16 bits goes straight to and from an `int`. Where it can, it does so in every
/// way that the widest integer allows.
fn has_own_conversions(b: &Builder, kind: FloatKind, int: LowType) -> bool {
    int.bits <= b.widest().bits() && converts(b, op::U32_TO_FLOAT, kind).is_some()
}

fn int_to_float(
    b: &mut Builder,
    signed: bool,
    from: LowType,
    to: FloatKind,
    value: Operand,
) -> Operand {
    let (int, as_signed) = conversion_width(signed, from);
    if int.bits > 2 * b.widest().bits() || to == FloatKind::BFloat {
        return encoding::int_to_float_by_bits(b, signed, from, to, value);
    } else if to == FloatKind::Half && !has_own_conversions(b, to, int) {
        // What a `float` has to round is far too large for a `half` anyway.
        let single = int_to_float(b, signed, from, FloatKind::Single, value);
        return between_floats(b, FloatKind::Single, to, single);
    }
    let extension = if signed { Extension::Sign } else { Extension::Zero };
    let value = b.resize(from, int, extension, value);
    if let Some(result) = native_int_to_float(b, as_signed, int, to, value) {
        return result;
    }
    let names = match (int.bits, as_signed) {
        (32, true) => modes!("__floatsi", ""),
        (32, false) => modes!("__floatunsi", ""),
        (64, true) => modes!("__floatdi", ""),
        (64, false) => modes!("__floatundi", ""),
        (_, true) => modes!("__floatti", ""),
        (_, false) => modes!("__floatunti", ""),
    };
    let name = floats::mode_name(b, names, to);
    b.call_runtime(name, Some(LowType::float(to)), &[(int, value)])
}

fn native_int_to_float(
    b: &mut Builder,
    signed: bool,
    int: LowType,
    to: FloatKind,
    value: Operand,
) -> Option<Operand> {
    let opcode = match (int.bits, signed) {
        (32, true) => op::S32_TO_FLOAT,
        (32, false) => op::U32_TO_FLOAT,
        (64, true) if int != b.widest().into() => op::S64_PAIR_TO_FLOAT,
        (64, true) => op::S64_TO_FLOAT,
        (64, false) => op::U64_TO_FLOAT,
        _ => return None,
    };
    if let Some(float) = converts(b, opcode, to) {
        return Some(match *b.members(value) {
            [low, high] => b.define(opcode, float, [low, high]),
            _ => b.define(opcode, float, [value]),
        });
    } else if signed {
        return None;
    } else if int.bits == 32 {
        let wide = b.resize(int, LowType::I64, Extension::Zero, value);
        if let Some(result) = native_int_to_float(b, true, LowType::I64, to, wide) {
            return Some(result);
        }
    }
    let ty = LowType::float(to);
    let is_exact = encoding::precision(to) >= int.bits;
    let large = b.compare_with(Cond::Slt, int, value, 0);
    let mut reduced = value;
    if !is_exact {
        // Halve a value that looks negative, keeping the lost bit for the rounding.
        let half = b.binary_by(BinaryOp::LShr, int, value, 1);
        let lost = b.binary_by(BinaryOp::And, int, value, 1);
        let half = b.binary(BinaryOp::Or, int, half, lost);
        reduced = b.select(int, large, half, value);
    }
    let result = native_int_to_float(b, true, int, to, reduced)?;
    // Each sum is exact, so that only the conversion can raise an exception.
    let missing = if is_exact { encoding::power_of_two(b, to, int.bits as i32) } else { result };
    let zero = b.zero(ty);
    let missing = b.select(ty, large, missing, zero);
    Some(b.binary(BinaryOp::FAdd, ty, result, missing))
}

fn float_to_int(
    b: &mut Builder,
    signed: bool,
    from: FloatKind,
    to: LowType,
    value: Operand,
) -> Operand {
    let (int, as_signed) = conversion_width(signed, to);
    if is_short(from) && !has_own_conversions(b, from, int) {
        let single = between_floats(b, from, FloatKind::Single, value);
        return float_to_int(b, signed, FloatKind::Single, to, single);
    } else if int.bits > 2 * b.widest().bits() {
        return encoding::float_to_int_by_bits(b, from, to, value);
    }
    let result = native_float_to_int(b, as_signed, from, int, value).unwrap_or_else(|| {
        let names = match (int.bits, as_signed) {
            (32, true) => modes!("__fix", "si"),
            (32, false) => modes!("__fixuns", "si"),
            (64, true) => modes!("__fix", "di"),
            (64, false) => modes!("__fixuns", "di"),
            (_, true) => modes!("__fix", "ti"),
            (_, false) => modes!("__fixuns", "ti"),
        };
        let name = floats::mode_name(b, names, from);
        b.call_runtime(name, Some(int), &[(LowType::float(from), value)])
    });
    b.resize(int, to, Extension::Any, result)
}

fn native_float_to_int(
    b: &mut Builder,
    signed: bool,
    from: FloatKind,
    int: LowType,
    value: Operand,
) -> Option<Operand> {
    let (opcode, register) = match (int.bits, signed) {
        (32, true) => (op::FLOAT_TO_S32, Ty::S32),
        (32, false) => (op::FLOAT_TO_U32, Ty::S32),
        (64, true) if int != b.widest().into() => {
            let float = converts(b, op::FLOAT_TO_S64_PAIR, from)?;
            let pair = b.define_pair(|low, high| ToPair {
                opcode: op::FLOAT_TO_S64_PAIR,
                ty: float,
                low,
                high,
                value,
            });
            return Some(b.bundle(&pair));
        }
        (64, true) => (op::FLOAT_TO_S64, Ty::S64),
        (64, false) => (op::FLOAT_TO_U64, Ty::S64),
        _ => return None,
    };
    if let Some(float) = converts(b, opcode, from) {
        return Some(b.define_by(register, |result| Unary { opcode, ty: float, result, value }));
    } else if signed || floats::register(b, from).is_none() {
        return None;
    } else if int.bits == 32
        && let Some(wide) = native_float_to_int(b, true, from, LowType::I64, value)
    {
        return Some(b.resize(LowType::I64, int, Extension::Any, wide));
    }
    // Take the top bit's worth away before a signed conversion, and put the bit back after.
    let (ty, limit) = (LowType::float(from), encoding::power_of_two(b, from, int.bits as i32 - 1));
    let (large, zero) = (b.compare(Cond::FOge, ty, value, limit), b.zero(ty));
    let worth = b.select(ty, large, limit, zero);
    let reduced = b.binary(BinaryOp::FSub, ty, value, worth);
    let result = native_float_to_int(b, true, from, int, reduced)?;
    let bit = b.resize(LowType::I1, int, Extension::Zero, large);
    let top = b.binary_by(BinaryOp::Shl, int, bit, (int.bits - 1).into());
    Some(b.binary(BinaryOp::Xor, int, result, top))
}
