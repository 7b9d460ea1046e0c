//! Changes of the width and type of lanes.

use ir::BinaryOp::{And, FAdd, FMul, FSub, LShr, Or};
use ir::{CastOp, FloatKind};
use mir::generic::Unary;
use mir::{Cond, LowType, Operand, Ty, op};

use crate::builder::Origin;
use crate::legalize::floats::{self, encoding};
use crate::legalize::vectors::{bytes, masks, widths};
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
        _ if to.bits > from.bits => Some(double_floats(b, from, to, value, |b, piece, half| {
            floats::convert::emit(b, singles_for(b, piece), piece, half)
        })),
        _ => Some(halve_floats(b, from, to, value, |b, piece, whole| {
            floats::convert::emit(b, piece, singles_for(b, piece), whole)
        })),
    };
    native.unwrap_or_else(|| {
        b.map_lanes(to, [(from, value)], |b, [it]| b.cast(cast, from.lane(), to.lane(), it))
    })
}

fn resize_lanes(
    b: &mut Builder,
    signed: bool,
    from: LowType,
    to: LowType,
    value: Operand,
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
    if from.bits >= to.bits {
        return widths::truncate(b, from, to.bits, value);
    }
    let opcode = if signed { op::WIDEN_SIGN } else { op::WIDEN_ZERO };
    let wide = widths::widen(b, opcode, from, to.bits, value);
    b.note_origin(to, wide, Origin::Extension { signed, from, value });
    wide
}

/// The register that holds a float of 32 bits for each lane of `doubles`.
fn singles_for(b: &Builder, doubles: Ty) -> Ty {
    Ty::V4F32.with_bits(b.rules.register_bits(doubles.bits() / 2))
}

fn piece_of(b: &Builder, ty: LowType) -> Ty {
    b.packing(ty).expect("only packed vectors are converted in registers").piece
}

/// Makes each register of a `to` from as many lanes of `value`, which are half as wide.
fn double_floats(
    b: &mut Builder,
    from: LowType,
    to: LowType,
    value: Operand,
    convert: fn(&mut Builder, Ty, Operand) -> Operand,
) -> Operand {
    let piece = piece_of(b, to);
    let pieces = (0..to.lanes.into()).step_by(piece.lanes() as usize).map(|first| {
        let source = widths::run_of(b, from, value, first, piece.lanes());
        convert(b, piece, source)
    });
    let pieces: Values = pieces.collect();
    b.pack(&pieces)
}

/// Makes lanes of half the width from each register of `value`.
fn halve_floats(
    b: &mut Builder,
    from: LowType,
    to: LowType,
    value: Operand,
    convert: fn(&mut Builder, Ty, Operand) -> Operand,
) -> Operand {
    let piece = piece_of(b, from);
    let halves: Values = b.spread(value).into_iter().map(|it| convert(b, piece, it)).collect();
    bytes::chain(b, to, &halves, piece.bytes() / 2)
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
    let fits_word = to.bits == 64 && from.bits + u32::from(!signed) <= 32;
    let goes_by_word = fits_word && b.rules.is_legal(op::S32_TO_FLOAT, piece_of(b, to));
    if !goes_by_word && let Some(result) = b.try_native(opcode, to, [whole]) {
        return Some(result);
    } else if from.bits > 32 {
        return None;
    } else if signed || from.bits < 32 {
        let value = resize_lanes(b, signed, from, words, value);
        return (to.bits == 64 && b.rules.is_legal(op::S32_TO_FLOAT, piece_of(b, to))).then(|| {
            double_floats(b, words, to, value, |b, piece, half| {
                b.define(op::S32_TO_FLOAT, piece, [half])
            })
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
    let (bits, whole) = match fits_word && b.rules.is_legal(op::FLOAT_TO_S32, piece_of(b, from)) {
        true => (
            32,
            halve_floats(b, from, to.with_int(32), value, |b, ty, value| {
                let words = singles_for(b, ty).of_integers();
                b.define_by(words, |result| Unary { opcode: op::FLOAT_TO_S32, ty, result, value })
            }),
        ),
        false => (from.bits, b.try_native(opcode, from, [value])?),
    };
    Some(resize_lanes(b, signed, to.with_int(bits), to, whole))
}
