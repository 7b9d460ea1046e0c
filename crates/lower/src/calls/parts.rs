//! Cutting a leaf into the parts that its convention gives it, and joining them again.

use ir::{BinaryOp, CastOp};
use mir::{LowType, Operand, Ty};

use crate::abi::{Extension, Part, PassedLeaf, Shape};
use crate::legalize::vectors::halves;
use crate::{Builder, Values};

/// Whether the register of a value of `ty` is just the one part.
#[inline]
fn is_made_of(ty: LowType, parts: &[Part]) -> bool {
    matches!(parts, [part] if ty.exact() == Some(part.ty))
}

/// The type of the parts of a packed vector, if they are vector registers that it needs all of.
fn vector_part(b: &Builder, ty: LowType, parts: &[Part]) -> Option<Ty> {
    let part = parts.first()?.ty;
    let is_alike = |other: &Part| other.ty.is_vector() && other.ty.bits() == part.bits();
    (b.is_packed_data(ty)
        && parts.iter().all(is_alike)
        && parts.len() as u32 == ty.total_bits().div_ceil(part.bits()))
    .then_some(part)
}

/// Whether `shape` is a packed `ty` with wider integers as lanes.
fn only_widens(b: &Builder, ty: LowType, shape: LowType) -> bool {
    ty.float.is_none() && shape == ty.with_int(shape.bits) && b.packing(ty).is_some()
}

/// Whether a packed vector has the size of the one float register that it travels in.
fn is_in_float(b: &Builder, ty: LowType, parts: &[Part]) -> bool {
    matches!(parts, [part] if part.ty.bits() == ty.total_bits()) && b.is_packed_data(ty)
}

/// Appends a value for each part of `leaf`, which travels by value.
#[inline]
pub(crate) fn split_leaf(b: &mut Builder, leaf: &PassedLeaf, value: Operand, out: &mut Values) {
    let ty = leaf.ty;
    match leaf.shape {
        _ if ty.scalable => out.extend(b.spread(value)),
        _ if leaf.left_justified || leaf.is_boxed => split_padded(b, leaf, value, out),
        Shape::Lanes => {
            let share = leaf.parts.len() / usize::from(ty.lanes);
            for (lane, parts) in b.lanes(ty, value).into_iter().zip(leaf.parts.chunks(share)) {
                split_bits(b, ty.lane(), leaf.extension, lane, parts, out);
            }
        }
        Shape::Reshaped(shape) if only_widens(b, ty, shape) => {
            let is_signed = leaf.extension == Extension::Sign
                || leaf.extension == Extension::Any && ty.bits == 1;
            let cast = if is_signed { CastOp::SExt } else { CastOp::ZExt };
            let widened = b.cast(cast, ty, shape, value);
            split_bits(b, shape, Extension::Any, widened, &leaf.parts, out);
        }
        Shape::Reshaped(shape) => {
            let lanes = b.lanes(ty, value).into_iter();
            let mut lanes: Values =
                lanes.map(|lane| refit(b, ty, shape, leaf.extension, lane)).collect();
            lanes.resize(shape.lanes.max(1).into(), b.zero(shape.lane()));
            let reshaped = b.vector(shape, &lanes);
            split_bits(b, shape, Extension::Any, reshaped, &leaf.parts, out);
        }
        _ => split_bits(b, ty, leaf.extension, value, &leaf.parts, out),
    }
}

fn split_padded(b: &mut Builder, leaf: &PassedLeaf, value: Operand, out: &mut Values) {
    let (ty, word) = (leaf.ty, LowType::int(leaf.parts[0].ty.bits()));
    let lanes = if ty.is_vector() { b.lanes(ty, value) } else { Values::from_slice(&[value]) };
    for (lane, part) in lanes.into_iter().zip(&leaf.parts) {
        let bits = refit(b, ty, word, Extension::Any, lane);
        let padded = match leaf.is_boxed {
            true => b.binary_by(BinaryOp::Or, word, bits, -1 << ty.bits),
            false => b.binary_by(BinaryOp::Shl, word, bits, (word.bits - ty.bits).into()),
        };
        out.push(b.bitcast(word, part.ty.into(), padded));
    }
}

fn join_justified(b: &mut Builder, leaf: &PassedLeaf, values: &[Operand]) -> Operand {
    let (ty, word) = (leaf.ty, LowType::int(leaf.parts[0].ty.bits()));
    let lanes = leaf.parts.iter().zip(values).map(|(part, &value)| {
        let raised = b.bitcast(part.ty.into(), word, value);
        let bits = b.binary_by(BinaryOp::LShr, word, raised, (word.bits - ty.bits).into());
        refit(b, word, ty, Extension::Any, bits)
    });
    let lanes: Values = lanes.collect();
    if ty.is_vector() { b.vector(ty, &lanes) } else { lanes[0] }
}

/// The bits of a lane of `from` as a lane of `to`.
fn refit(
    b: &mut Builder,
    from: LowType,
    to: LowType,
    extension: Extension,
    lane: Operand,
) -> Operand {
    if from.lane() == to.lane() {
        return lane;
    }
    let bits = b.bitcast(from.lane(), LowType::int(from.bits), lane);
    let bits = b.resize(LowType::int(from.bits), LowType::int(to.bits), extension, bits);
    b.bitcast(LowType::int(to.bits), to.lane(), bits)
}

#[inline]
pub(crate) fn split_bits(
    b: &mut Builder,
    ty: LowType,
    extension: Extension,
    value: Operand,
    parts: &[Part],
    out: &mut Values,
) {
    if is_made_of(ty, parts) {
        return out.push(value);
    } else if let Some(part) = vector_part(b, ty, parts) {
        return out.extend(halves::cut(b, ty, value, part));
    } else if is_in_float(b, ty, parts) {
        return out.push(b.bitcast(ty, parts[0].ty.into(), value));
    }
    let (int, total) =
        (LowType::int(ty.total_bits()), parts.iter().map(|part| part.ty.bits()).sum());
    let bits = b.bitcast(ty, int, value);
    let bits = b.resize(int, LowType::int(total), extension, bits);
    let mut done = 0;
    for part in parts {
        let width = part.ty.bits();
        let position = if b.big_endian { total - done - width } else { done };
        let field = b.field(total, bits, position, width);
        out.push(b.bitcast(LowType::int(width), part.ty.into(), field));
        done += width;
    }
}

/// The value of `leaf`, which travels by value, from that of each part.
#[inline]
pub(crate) fn join_leaf(b: &mut Builder, leaf: &PassedLeaf, values: &[Operand]) -> Operand {
    let ty = leaf.ty;
    let lanes: Values = match leaf.shape {
        _ if ty.scalable => return b.pack(values),
        _ if leaf.left_justified => return join_justified(b, leaf, values),
        Shape::Lanes => {
            let share = values.len() / usize::from(ty.lanes);
            let shares = leaf.parts.chunks(share).zip(values.chunks(share));
            shares.map(|(parts, values)| join_bits(b, ty.lane(), parts, values)).collect()
        }
        Shape::Reshaped(shape) if only_widens(b, ty, shape) => {
            let widened = join_bits(b, shape, &leaf.parts, values);
            return b.cast(CastOp::Trunc, shape, ty, widened);
        }
        Shape::Reshaped(shape) => {
            let reshaped = join_bits(b, shape, &leaf.parts, values);
            let lanes = b.lanes(shape, reshaped).into_iter().take(ty.lanes.max(1).into());
            lanes.map(|lane| refit(b, shape, ty, Extension::Any, lane)).collect()
        }
        _ => {
            if leaf.trusted && ty.is_int() && matches!(leaf.parts[..], [Part { ty: Ty::S32, .. }]) {
                match leaf.extension {
                    Extension::Zero => _ = b.known_zero_from(values[0], ty.bits),
                    Extension::Sign => _ = b.known_sign_from(values[0], ty.bits),
                    Extension::Any => {}
                }
            }
            return join_bits(b, ty, &leaf.parts, values);
        }
    };
    b.vector(ty, &lanes)
}

#[inline]
pub(crate) fn join_bits(
    b: &mut Builder,
    ty: LowType,
    parts: &[Part],
    values: &[Operand],
) -> Operand {
    if is_made_of(ty, parts) {
        return values[0];
    } else if let Some(part) = vector_part(b, ty, parts) {
        return halves::join(b, ty, values.into(), part);
    } else if is_in_float(b, ty, parts) {
        return b.bitcast(parts[0].ty.into(), ty, values[0]);
    }
    let fields = parts.iter().zip(values).map(|(part, &value)| {
        (part.ty.bits(), b.bitcast(part.ty.into(), LowType::int(part.ty.bits()), value))
    });
    let mut fields: smallvec::SmallVec<[_; 4]> = fields.collect();
    if b.big_endian {
        fields.reverse();
    }
    let (int, total) = (LowType::int(ty.total_bits()), fields.iter().map(|field| field.0).sum());
    let bits = b.concatenate(&fields);
    let bits = b.resize(LowType::int(total), int, Extension::Any, bits);
    // Once here serves all the users that would mind the upper half.
    let bits = if ty == LowType::I32 { b.narrowed(bits) } else { bits };
    b.bitcast(int, ty, bits)
}
