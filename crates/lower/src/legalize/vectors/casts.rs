//! Changes of the width and type of lanes.

use ir::BinaryOp::{And, FAdd, FMul, FSub, LShr, Or};
use ir::{CastOp, FloatKind};
use mir::{Cond, LowType, Operand, Ty, op};

use crate::legalize::floats::{self, encoding};
use crate::legalize::vectors::{masks, registers, shuffle};
use crate::{Builder, Values};

pub(crate) fn cast(
    b: &mut Builder,
    cast: CastOp,
    from: LowType,
    to: LowType,
    value: Operand,
) -> Operand {
    let signed = matches!(cast, CastOp::SExt | CastOp::SiToFp | CastOp::FpToSi);
    let native = match (from.float, to.float) {
        _ if from == to => Some(value),
        _ if b.packing(from).is_none() || b.packing(to).is_none() => None,
        (None, None) => Some(resize_lanes(b, signed, from, to, value)),
        (None, Some(_)) => lanes_to_floats(b, signed, from, to, value),
        (Some(_), None) => lanes_to_integers(b, signed, from, to, value),
        _ if to.bits > from.bits => Some(convert_halves(b, to, value, |b, half| {
            floats::convert::emit(b, Ty::V4F32, Ty::V2F64, half)
        })),
        _ => Some(convert_to_halves(b, value, |b, whole| {
            floats::convert::emit(b, Ty::V2F64, Ty::V4F32, whole)
        })),
    };
    native.unwrap_or_else(|| {
        b.map_lanes(to, [(from, value)], |b, [it]| b.cast(cast, from.lane(), to.lane(), it))
    })
}

fn resize_lanes(
    b: &mut Builder,
    signed: bool,
    mut from: LowType,
    to: LowType,
    mut value: Operand,
) -> Operand {
    if from.bits == 1 {
        let lanes = masks::mask_as(b, from, to.bits, value);
        return match (signed, to.bits) {
            (true, _) => lanes,
            (false, 8) => b.binary_by(And, to, lanes, 1),
            (false, bits) => b.binary_by(LShr, to, lanes, (bits - 1).into()),
        };
    } else if to.bits == 1 {
        let bit = b.binary_by(And, from, value, 1);
        return b.compare_with(Cond::Ne, from, bit, 0);
    }
    while from.bits < to.bits {
        let opcode = if signed { op::WIDEN_SIGN } else { op::WIDEN_ZERO };
        value = registers::widen_lanes(b, opcode, from, value);
        from.bits *= 2;
    }
    while from.bits > to.bits {
        from.bits /= 2;
        let even: Vec<_> = (0..from.lanes.into()).map(|at: u32| Some(2 * at)).collect();
        value = shuffle::shuffle(b, from.with_lanes(2 * from.lanes), [value; 2], &even);
    }
    value
}

/// Makes each register of a `to` from half of one of `value`.
fn convert_halves(
    b: &mut Builder,
    to: LowType,
    value: Operand,
    convert: fn(&mut Builder, Operand) -> Operand,
) -> Operand {
    let pieces = (0..to.total_bits().div_ceil(128)).map(|index| {
        let source = b.piece(value, index / 2);
        let source = if index % 2 == 0 { source } else { registers::upper_half(b, source) };
        convert(b, source)
    });
    let pieces: Values = pieces.collect();
    b.pack(&pieces)
}

/// Makes half a register from each one of `value`.
fn convert_to_halves(
    b: &mut Builder,
    value: Operand,
    convert: fn(&mut Builder, Operand) -> Operand,
) -> Operand {
    let halves = b.map_pieces([value], |b, [source]| convert(b, source));
    let halves = b.spread(halves);
    let pieces = halves.chunks(2).map(|pair| {
        registers::gather_bytes(
            b,
            std::array::from_fn(|at| Some((*pair.get(at / 8)?, at as u8 % 8))),
        )
    });
    let pieces: Values = pieces.collect();
    b.pack(&pieces)
}

fn lanes_to_floats(
    b: &mut Builder,
    signed: bool,
    from: LowType,
    to: LowType,
    value: Operand,
) -> Option<Operand> {
    let (int, words) = (to.with_int(to.bits), to.with_int(32));
    let opcode = match (to.bits, signed || from.bits < to.bits) {
        _ if from.bits > to.bits => return None,
        (32, true) => op::S32_TO_FLOAT,
        (32, false) => op::U32_TO_FLOAT,
        (_, true) => op::S64_TO_FLOAT,
        (_, false) => op::U64_TO_FLOAT,
    };
    let whole = resize_lanes(b, signed, from, int, value);
    if let Some(result) = b.try_native(opcode, to, [whole]) {
        return Some(result);
    } else if from.bits > 32 {
        return None;
    } else if signed || from.bits < 32 {
        let value = resize_lanes(b, signed, from, words, value);
        return (to.bits == 64 && b.rules.is_legal(op::S32_TO_FLOAT, Ty::V2F64)).then(|| {
            convert_halves(b, to, value, |b, half| b.define(op::S32_TO_FLOAT, Ty::V2F64, [half]))
        });
    } else if to.bits == 64 {
        // The integer becomes the fraction of a float in which the last place is worth one.
        let offset = encoding::power_of_two(b, FloatKind::Double, 52);
        let offset = b.splat(to, offset);
        let sum = b.binary(Or, int, whole, offset);
        return Some(b.binary(FSub, to, sum, offset));
    }
    // Each half is exact, so the sum is rounded once.
    let halves = [b.binary_by(LShr, int, value, 16), b.binary_by(And, int, value, 0xffff)];
    let [high, low] = halves.map(|half| b.cast(CastOp::SiToFp, int, to, half));
    let scale = encoding::power_of_two(b, FloatKind::Single, 16);
    let scale = b.splat(to, scale);
    let high = b.binary(FMul, to, high, scale);
    Some(b.binary(FAdd, to, high, low))
}

fn lanes_to_integers(
    b: &mut Builder,
    signed: bool,
    from: LowType,
    to: LowType,
    value: Operand,
) -> Option<Operand> {
    let opcode = match (from.bits, signed || to.bits < from.bits) {
        _ if to.bits > from.bits => return None,
        (32, true) => op::FLOAT_TO_S32,
        (32, false) => op::FLOAT_TO_U32,
        (_, true) => op::FLOAT_TO_S64,
        (_, false) => op::FLOAT_TO_U64,
    };
    let fits_word = from.bits == 64 && to.bits + u32::from(!signed) <= 32;
    let (bits, whole) = match b.try_native(opcode, from, [value]) {
        Some(whole) => (from.bits, whole),
        None if fits_word && b.rules.is_legal(op::FLOAT_TO_S32, Ty::V2F64) => (
            32,
            convert_to_halves(b, value, |b, whole| b.define(op::FLOAT_TO_S32, Ty::V2F64, [whole])),
        ),
        None => return None,
    };
    Some(resize_lanes(b, signed, to.with_int(bits), to, whole))
}
