//! Vectors of `i1` in mask registers, which have a bit for each lane.

use mir::generic::Unary;
use mir::{Lane, LowType, Opcode, Operand, Ty, op};

use crate::builder::sign_extend;
use crate::legalize::integers::widths::int_register;
use crate::legalize::vectors::{halves, widths};
use crate::{Builder, Values};

/// Every target that has mask registers can turn lanes of this width into masks.
const SURE_BITS: u32 = 32;

/// The type of the registers of `ty`, if masks in mask registers can govern their lanes.
pub(crate) fn governed(b: &Builder, ty: LowType) -> Option<Ty> {
    b.packing(ty).map(|it| it.piece).filter(|&piece| b.rules.is_legal(op::TO_MASK, piece))
}

/// The same, or else the widest register with such lanes, if masks govern only that.
fn convertible(b: &Builder, ty: LowType) -> Option<Ty> {
    let widest = b.packing(ty)?.piece.with_bits(b.rules.register_bits(u32::MAX));
    governed(b, ty).or(Some(widest).filter(|&widest| b.rules.is_legal(op::TO_MASK, widest)))
}

/// A mask register for each `part` of the vectors that `mask` goes with.
pub(crate) fn for_parts(b: &mut Builder, ty: LowType, mask: Operand, part: Ty) -> Values {
    halves::cut(b, ty.with_int(1), mask, part.with_lane(Lane::S1))
}

fn convert(b: &mut Builder, opcode: Opcode, ty: Ty, to: Ty, value: Operand) -> Operand {
    b.define_by(to, |result| Unary { opcode, ty, result, value })
}

/// The mask for a vector of integers that are all ones or zeros.
pub(crate) fn from_lanes(b: &mut Builder, ty: LowType, lanes: Operand) -> Operand {
    let Some(piece) = convertible(b, ty) else {
        let wide = widths::resize_mask(b, ty, SURE_BITS, lanes);
        return from_lanes(b, ty.with_int(SURE_BITS), wide);
    };
    let mask = piece.with_lane(Lane::S1);
    let parts = halves::cut(b, ty, lanes, piece).into_iter().map(|register| {
        let Some(bytes) = b.function.constants.bytes(register, piece.bytes() as usize) else {
            return convert(b, op::TO_MASK, piece, mask, register);
        };
        let lanes = bytes.chunks(ty.bits as usize / 8).rev();
        let bits = lanes.fold(0, |bits, lane| bits << 1 | i64::from(lane[0] & 1));
        b.function.int(sign_extend(bits, piece.lanes()))
    });
    let parts = parts.collect();
    halves::join(b, ty.with_int(1), parts, mask)
}

/// The inverse of [`from_lanes`].
pub(crate) fn to_lanes(b: &mut Builder, ty: LowType, mask: Operand) -> Operand {
    let Some(piece) = convertible(b, ty) else {
        let wide = to_lanes(b, ty.with_int(SURE_BITS), mask);
        return widths::resize_mask(b, ty.with_int(SURE_BITS), ty.bits, wide);
    };
    let pieces = for_parts(b, ty, mask, piece).into_iter().map(|part| {
        let Some(bits) = b.function.constant(part) else {
            return convert(b, op::FROM_MASK, piece, piece, part);
        };
        let byte = |at: u32| ((bits >> (at * 8 / ty.bits)) as u8 & 1).wrapping_neg();
        b.function.constants.vector(&(0..piece.bytes()).map(byte).collect::<Vec<_>>())
    });
    let pieces = pieces.collect();
    halves::join(b, ty, pieces, piece)
}

/// The longest register of a mask of `ty` whose bits fit an integer register.
fn part_for_bits(b: &Builder, ty: LowType) -> Ty {
    let piece = b.packing(ty).expect("masks are packed where they have registers").piece;
    piece.with_bits(piece.lanes().min(b.widest().bits()))
}

/// An integer with a bit for each lane.
pub(crate) fn to_bits(b: &mut Builder, ty: LowType, mask: Operand) -> Operand {
    let part = part_for_bits(b, ty);
    let fields = (0..).zip(halves::cut(b, ty, mask, part)).map(|(index, register)| {
        let count = (u32::from(ty.lanes) - index * part.lanes()).min(part.lanes());
        let bits = match b.defined_by::<Unary>(register, op::BITS_TO_MASK) {
            Some(inverse) => inverse.value,
            None if register.is_constant() => register,
            None => convert(b, op::MASK_TO_BITS, part, int_register(b, part.lanes()), register),
        };
        (count, bits)
    });
    let fields: Vec<_> = fields.collect();
    b.concatenate(&fields)
}

/// The inverse of [`to_bits`].
pub(crate) fn from_bits(b: &mut Builder, ty: LowType, bits: Operand) -> Operand {
    let (part, lanes) = (part_for_bits(b, ty), u32::from(ty.lanes));
    let parts = (0..lanes).step_by(part.lanes() as usize).map(|first| {
        let count = part.lanes().min(lanes - first);
        let field = b.field(lanes, bits, first, count);
        match (b.function.constant(field), b.defined_by::<Unary>(field, op::MASK_TO_BITS)) {
            (Some(bits), _) => b.function.int(sign_extend(bits as i64, count)),
            (_, Some(inverse)) if inverse.ty == part => inverse.value,
            _ => b.define(op::BITS_TO_MASK, part, [field]),
        }
    });
    let parts = parts.collect();
    halves::join(b, ty, parts, part)
}

/// `AND`, `OR` or `XOR` of two masks.
pub(crate) fn combine(
    b: &mut Builder,
    opcode: Opcode,
    ty: LowType,
    masks: [Operand; 2],
) -> Operand {
    let piece = b.packing(ty).expect("masks are packed where they have registers").piece;
    b.map_pieces(masks, |b, [x, y]| match (opcode, y) {
        (op::AND, Operand::ALL_ONES) | (op::OR | op::XOR, Operand::ZERO) => x,
        _ => b.define(opcode, piece, [x, y]),
    })
}

/// A shuffle of masks that only takes an aligned run of lanes, or joins its sources. Vendors' headers
/// do so wherever an instruction has fewer lanes than the integer that stands for its mask.
pub(crate) fn move_runs(
    b: &mut Builder,
    ty: LowType,
    sources: [Operand; 2],
    order: &[Option<u32>],
) -> Option<Operand> {
    let each = u32::from(ty.lanes).min(order.len() as u32);
    let part = Ty::fixed(Lane::S1, each).filter(|&part| b.rules.has_type(part))?;
    let mut runs = sources.map(|_| Values::new());
    let parts = order.chunks(each as usize).map(|run| {
        let mut starts = (0..).zip(run).filter_map(|(at, &from)| Some(from?.wrapping_sub(at)));
        let start = starts.next().unwrap_or(0);
        let (source, first) = (start as usize / usize::from(ty.lanes), start % u32::from(ty.lanes));
        let is_run = starts.all(|other| other == start)
            && source < 2
            && first.is_multiple_of(each)
            && first + each <= ty.lanes.into();
        if is_run && runs[source].is_empty() {
            runs[source] = halves::cut(b, ty, sources[source], part);
        }
        is_run.then(|| runs[source][(first / each) as usize])
    });
    let parts = parts.collect::<Option<Values>>()?;
    Some(halves::join(b, ty.with_lanes(order.len() as u16), parts, part))
}
