//! Changes of the width and type of lanes.

use ir::BinaryOp::{self, And, FAdd, FMul, FSub, LShr, Or, Shl};
use ir::{CastOp, FloatKind};
use mir::generic::Unary;
use mir::{Cond, LowType, Operand, Ty, op};

use crate::builder::Origin;
use crate::legalize::floats::{self, encoding};
use crate::legalize::vectors::{bytes, halves, masks, widths};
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
        (Some(FloatKind::Half), Some(FloatKind::Single)) if b.packing(from).is_none() => {
            from_halves_as_words(b, from, to, value)
        }
        _ if b.packing(from).is_none() || b.packing(to).is_none() => None,
        (None, None) => Some(resize_lanes(b, signed, from, to, value)),
        (Some(_), _) if from.bits == 16 => from_short_floats(b, cast, from, to, value),
        (_, Some(_)) if to.bits == 16 => to_short_floats(b, cast, from, to, value),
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

fn singles_like(ty: LowType) -> LowType {
    LowType::F32.with_lanes(ty.lanes)
}

/// The register that holds a float of 16 bits for each lane of `singles`.
fn shorts_for(b: &Builder, singles: Ty, short: LowType) -> Ty {
    piece_of(b, short.with_lanes(singles.lanes() as u16))
}

fn from_short_floats(
    b: &mut Builder,
    cast: CastOp,
    from: LowType,
    to: LowType,
    value: Operand,
) -> Option<Operand> {
    let (singles, signed) = (singles_like(from), cast == CastOp::FpToSi);
    let opcode = if signed { op::FLOAT_TO_S32 } else { op::FLOAT_TO_U32 };
    if to.float.is_none()
        && to.bits <= 16
        && let Some(lanes) = b.try_native(opcode, from, [value])
    {
        return Some(resize_lanes(b, signed, from.with_int(16), to, lanes));
    }
    let wide = if from.float == Some(FloatKind::BFloat) {
        let words = resize_lanes(b, false, from.with_int(16), from.with_int(32), value);
        b.binary_by(Shl, from.with_int(32), words, 16)
    } else {
        let part = piece_of(b, singles).with_bits(piece_of(b, singles).bits().max(128));
        let source =
            Some(shorts_for(b, part, from)).filter(|&it| b.rules.is_legal(op::FCONVERT, it))?;
        let parts = (0..from.lanes.into()).step_by(part.lanes() as usize).map(|first| {
            let run = widths::run_of(b, from, value, first, part.lanes().min(from.lanes.into()));
            floats::convert::emit(b, source, part, run)
        });
        let parts = parts.collect();
        halves::join(b, singles, parts, part)
    };
    Some(b.cast(cast, singles, to, wide))
}

/// For a target that has no type for `half` lanes, but whose `FCONVERT` reads them from words.
fn from_halves_as_words(
    b: &mut Builder,
    from: LowType,
    to: LowType,
    value: Operand,
) -> Option<Operand> {
    let (words, piece) = (from.with_int(16), b.packing(to)?.piece);
    let source = Ty::V8S16.with_bits((piece.bits() / 2).max(128));
    let value = b.rules.is_legal(op::FCONVERT, source).then(|| b.bitcast(from, words, value))?;
    let parts = (0..to.lanes.into()).step_by(piece.lanes() as usize).map(|first| {
        let run = widths::run_of(b, words, value, first, piece.lanes());
        floats::convert::emit(b, source, piece, run)
    });
    let parts: Values = parts.collect();
    Some(b.pack(&parts))
}

/// Going by way of `float` must not round twice. What it rounds of an integer is too large for a `half`.
fn to_short_floats(
    b: &mut Builder,
    cast: CastOp,
    from: LowType,
    to: LowType,
    value: Operand,
) -> Option<Operand> {
    let (singles, signed) = (singles_like(to), cast == CastOp::SiToFp);
    let opcode = if signed { op::S32_TO_FLOAT } else { op::U32_TO_FLOAT };
    if from.float.is_none()
        && from.bits <= 16
        && b.rules.legal_part(opcode, piece_of(b, to)).is_some()
    {
        let lanes = resize_lanes(b, signed, from, to.with_int(16), value);
        return b.try_native(opcode, to, [lanes]);
    }
    let part = piece_of(b, singles).with_bits(piece_of(b, singles).bits().max(128));
    let result = Some(shorts_for(b, part, to)).filter(|&it| b.rules.is_legal(op::FCONVERT, it))?;
    let widest = if from.float.is_some() || to.float == Some(FloatKind::Half) { 32 } else { 16 };
    let value = (from.bits <= widest).then(|| b.cast(cast, from, singles, value))?;
    let parts = halves::cut(b, singles, value, part).into_iter();
    let parts: Values = parts.map(|it| floats::convert::emit(b, part, result, it)).collect();
    Some(bytes::chain(b, to, &parts, part.bytes() / 2))
}

/// An operation on `half` lanes that is exact or rounds once in `float`, if they convert cheaply.
pub(crate) fn by_way_of_singles(
    b: &mut Builder,
    operation: BinaryOp,
    ty: LowType,
    operands: [Operand; 2],
) -> Option<Operand> {
    let is_cheap =
        ty.float == Some(FloatKind::Half) && b.rules.is_legal(op::FCONVERT, piece_of(b, ty));
    (is_cheap && operation != BinaryOp::FRem).then(|| {
        let singles = singles_like(ty);
        let [x, y] = operands.map(|value| b.cast(CastOp::FpExt, ty, singles, value));
        let result = b.binary(operation, singles, x, y);
        b.cast(CastOp::FpTrunc, singles, ty, result)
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
