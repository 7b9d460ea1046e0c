//! Vectors of `i1`. They lie in mask registers if the target has those, and
//! otherwise in vector registers, where each lane is all ones or all zeros.
//!
//! A mask's type alone says how it lies, so that it can cross blocks. A comparison gives lanes of its
//! own width, though, and a select wants those of its own. So each mask that is made from lanes notes
//! those as its origin, and what needs lanes starts from there.
//!
//! A `<8 x i1>` has lanes of 16 bits. Comparing two `<8 x i32>` gives two registers, which
//! `PACK_MASKS` joins. A select of `<8 x i32>` by that mask finds the two again, and the packing dies.

use ir::BinaryOp;
use mir::generic::{Binary, Compare, Unary};
use mir::{Cond, Lane, LowType, Opcode, Operand, Ty, op};

use crate::builder::{Origin, Packing, Test, sign_extend};
use crate::legalize::vectors::{bytes, halves, mask_registers, registers, widths};
use crate::{Builder, Values};

/// The mask for `lanes`, a vector of integers that are all ones or zeros.
pub fn mask_from(b: &mut Builder, ty: LowType, lanes: Operand) -> Operand {
    let mask = match b.rules.has_mask_registers() {
        true => mask_registers::from_lanes(b, ty, lanes),
        false => widths::resize_mask(b, ty, ty.with_int(1).carrier().bits, lanes),
    };
    if mask != lanes {
        b.note_origin(ty.with_int(1), mask, Origin::Lanes(ty, lanes));
    }
    mask
}

fn origin(b: &Builder, ty: LowType, mask: Operand) -> Option<(LowType, Operand)> {
    let Origin::Lanes(int, lanes) = b.origin_of(ty, mask)? else { return None };
    Some((int, lanes))
}

/// A mask as a vector of integers of `bits`.
pub fn mask_as(b: &mut Builder, ty: LowType, bits: u32, mask: Operand) -> Operand {
    let (origin, carrier) = (origin(b, ty, mask), ty.carrier());
    let (int, lanes) = match origin {
        Some((int, lanes)) if int.bits == bits => return lanes,
        _ if b.rules.has_mask_registers() => {
            return mask_registers::to_lanes(b, ty.with_int(bits), mask);
        }
        Some((int, lanes)) if bits != carrier.bits => (int, lanes),
        _ => (carrier, mask),
    };
    widths::resize_mask(b, int, bits, lanes)
}

/// Masks as vectors of integers, of a type in which the first that is no constant costs least.
pub(crate) fn natural_masks<const N: usize>(
    b: &mut Builder,
    ty: LowType,
    masks: [Operand; N],
) -> (LowType, [Operand; N]) {
    let first = masks.iter().find(|&&mask| !b.piece(mask, 0).is_constant());
    let int = first.and_then(|&mask| origin(b, ty, mask)).map_or(ty.carrier(), |it| it.0);
    (int, masks.map(|mask| mask_as(b, ty, int.bits, mask)))
}

/// Whether to work on a mask in its mask registers, and not on lanes that it came from.
fn stays_in_mask_registers(b: &Builder, ty: LowType, mask: Operand) -> bool {
    b.rules.has_mask_registers() && origin(b, ty, mask).is_none()
}

pub(crate) fn combine_masks(
    builder: &mut Builder,
    opcode: Opcode,
    ty: LowType,
    masks: [Operand; 2],
) -> Option<Operand> {
    let (opcode, operation) = match opcode {
        op::AND | op::MUL => (op::AND, BinaryOp::And),
        op::XOR | op::ADD | op::SUB => (op::XOR, BinaryOp::Xor),
        op::OR => (op::OR, BinaryOp::Or),
        _ => return None,
    };
    if stays_in_mask_registers(builder, ty, masks[0]) {
        return Some(mask_registers::combine(builder, opcode, ty, masks));
    }
    let (int, [a, b]) = natural_masks(builder, ty, masks);
    let lanes = builder.binary(operation, int, a, b);
    Some(mask_from(builder, int, lanes))
}

pub(crate) fn compare_lanes(
    builder: &mut Builder,
    cond: Cond,
    ty: LowType,
    a: Operand,
    b: Operand,
) -> Operand {
    let mask = ty.with_int(1);
    let is_native = |it: &Packing| builder.rules.legal_part(op::COMPARE, it.piece).is_some();
    let Some(Packing { piece, .. }) = builder.packing(ty).filter(is_native) else {
        return builder.map_lanes(mask, [(ty, a), (ty, b)], |builder, [a, b]| {
            builder.compare(cond, ty.lane(), a, b)
        });
    };
    if matches!(cond, Cond::FOne | Cond::FUeq) {
        let [less, greater] = [Cond::FOlt, Cond::FOgt].map(|cond| builder.compare(cond, ty, a, b));
        let differ = builder.binary(BinaryOp::Or, mask, less, greater);
        return builder.binary_by(BinaryOp::Xor, mask, differ, (cond == Cond::FUeq).into());
    }
    let compare = |builder: &mut Builder, result: Ty, ty: Ty, [a, b]: [Operand; 2]| {
        let (cond, a, b) = if a.is_constant() { (cond.swapped(), b, a) } else { (cond, a, b) };
        builder.emit_comparison(result, Test { cond, ty, a, b })
    };
    if mask_registers::governed(builder, ty).is_some() {
        let part = piece.with_lane(Lane::S1);
        let parts = builder.map_pieces([a, b], |builder, pair| compare(builder, part, piece, pair));
        return halves::join(builder, mask, builder.spread(parts), part);
    }
    let lanes = builder.map_pieces([a, b], |builder, pair| {
        halves::in_legal_parts(builder, op::COMPARE, piece, pair, &|builder, part, pair| {
            compare(builder, part.of_integers(), part, pair)
        })
    });
    mask_from(builder, ty.with_int(piece.lane_bits()), lanes)
}

/// Chooses each lane by its own `i1`. A scalar has one.
pub fn select_lanes(
    b: &mut Builder,
    ty: LowType,
    mask: Operand,
    yes: Operand,
    no: Operand,
) -> Operand {
    let Some(Packing { piece, .. }) = b.packing(ty) else {
        let inputs = [(ty.with_int(1), mask), (ty, yes), (ty, no)];
        return b.map_lanes(ty, inputs, |b, [bit, yes, no]| b.select(ty.lane(), bit, yes, no));
    };
    if ty.bits == 1 {
        return select_masks(b, ty, mask, yes, no);
    } else if mask_registers::governed(b, ty).is_some() {
        let masks = mask_registers::for_parts(b, ty, mask, piece);
        let masks = b.pack(&masks);
        return b.map_pieces([masks, yes, no], |b, uses| match uses[0] {
            Operand::ALL_ONES => uses[1],
            Operand::ZERO => uses[2],
            _ => b.define(op::SELECT_LANES, piece, uses),
        });
    }
    let (mask, int) = (mask_as(b, ty.with_int(1), ty.bits, mask), piece.of_integers());
    b.map_pieces([mask, yes, no], |b, [mask, yes, no]| {
        let (mask, yes, no) = opposite(b, mask).map_or((mask, yes, no), |it| (it, no, yes));
        match (yes, no) {
            (_, Operand::ZERO) => b.binary(BinaryOp::And, int.into(), mask, yes),
            (Operand::ALL_ONES, _) => b.binary(BinaryOp::Or, int.into(), mask, no),
            _ => b.define(op::BLEND, piece, [mask, yes, no]),
        }
    })
}

fn select_masks(b: &mut Builder, ty: LowType, mask: Operand, yes: Operand, no: Operand) -> Operand {
    if !stays_in_mask_registers(b, ty, mask) {
        let (int, [_, yes, no]) = natural_masks(b, ty, [mask, yes, no]);
        let lanes = select_lanes(b, int, mask, yes, no);
        return mask_from(b, int, lanes);
    }
    let is_all = |b: &Builder, value, bits| b.spread(value).iter().all(|&piece| piece == bits);
    if is_all(b, yes, Operand::ALL_ONES) {
        return b.binary(BinaryOp::Or, ty, mask, no);
    }
    let chosen = b.binary(BinaryOp::And, ty, mask, yes);
    if is_all(b, no, Operand::ZERO) {
        return chosen;
    }
    let inverse = b.binary_by(BinaryOp::Xor, ty, mask, -1);
    let others = b.binary(BinaryOp::And, ty, inverse, no);
    b.binary(BinaryOp::Or, ty, chosen, others)
}

/// The complement of a register, if that is cheaper than the register itself.
fn opposite(builder: &mut Builder, register: Operand) -> Option<Operand> {
    let inst = builder.definition(register)?;
    match inst.opcode {
        op::XOR if let Binary { a, b: Operand::ALL_ONES, .. } = inst.parts() => Some(a),
        op::COMPARE if inst.cond() == Cond::Ne && builder.is_in_this_block(register) => {
            let test = Test { cond: Cond::Eq, ..inst.parts::<Compare>().into() };
            Some(builder.emit_comparison(inst.ty(), test))
        }
        _ => None,
    }
}

/// An integer with a bit for each lane.
pub(crate) fn mask_to_bits(b: &mut Builder, ty: LowType, mask: Operand) -> Operand {
    if stays_in_mask_registers(b, ty, mask) {
        return mask_registers::to_bits(b, ty, mask);
    }
    let (int, [lanes]) = natural_masks(b, ty, [mask]);
    // One gathering of narrow lanes is cheaper than several of wide ones.
    let is_one = |it: Packing| {
        it.count == 1 && (it.piece.bits() <= 128 || b.rules.is_legal(op::SIGN_MASK, it.piece))
    };
    let narrow = if b.packing(int).is_some_and(is_one) { int } else { ty.carrier() };
    let lanes = if narrow == int { lanes } else { widths::resize_mask(b, int, narrow.bits, lanes) };
    let piece = b.packing(narrow).expect("a mask's lanes are packed").piece;
    let part = b.rules.legal_part(op::SIGN_MASK, piece).unwrap_or(piece);
    let fields = (0..).zip(halves::cut(b, narrow, lanes, part)).map(|(index, register)| {
        let count = (u32::from(ty.lanes) - index * part.lanes()).min(part.lanes());
        (count, lane_bits(b, part, register))
    });
    let fields: Vec<_> = fields.collect();
    b.concatenate(&fields)
}

/// An `S32` with a bit for each lane of one register of a mask.
fn lane_bits(b: &mut Builder, piece: Ty, register: Operand) -> Operand {
    let (ty, count) = (LowType::from(piece), piece.lanes());
    if !b.rules.is_legal(op::SIGN_MASK, piece) {
        let weights: Values = (0..count).map(|at| b.int(ty.lane(), 1 << (at % 8))).collect();
        let weights = b.vector(ty, &weights);
        let weighted = b.binary(BinaryOp::And, ty, register, weights);
        return sum_of_weights(b, piece, weighted);
    }
    let comparison = b.defined_by::<Compare>(register, op::COMPARE).map(Test::from);
    let (signs, is_inverted) = match comparison.filter(|test| test.ty == piece) {
        Some(Test { cond: Cond::Slt, a, b: Operand::ZERO, .. }) => (a, false),
        Some(Test { cond: Cond::Sgt, a, b: Operand::ALL_ONES, .. }) => (a, true),
        _ => opposite(b, register).map_or((register, false), |other| (other, true)),
    };
    let bits = b.define_by(Ty::S32, |result| Unary {
        opcode: op::SIGN_MASK,
        ty: piece,
        result,
        value: signs,
    });
    let bits = b.known_zero_from(bits, count);
    let flips = if is_inverted { sign_extend((1 << count) - 1, 32) } else { 0 };
    b.arith_constant(op::XOR, Ty::S32, bits, flips)
}

/// The weights of the upper eight of sixteen lanes count 256 times.
fn sum_of_weights(b: &mut Builder, mut piece: Ty, mut weights: Operand) -> Operand {
    if piece == Ty::V16S8 {
        let upper = bytes::window(b, piece.into(), weights, 8, 8);
        let byte = |at: usize| Some(([weights, upper][at % 2], at as u8 / 2));
        (piece, weights) = (Ty::V8S16, bytes::gather_with(b, 16, byte));
    }
    let piece = if piece == Ty::V2S64 { Ty::V4S32 } else { piece };
    b.reduce_lanes(op::ADD, piece.into(), weights)
}

/// The inverse of [`mask_to_bits`]. In vector registers, each byte tests the bit of its own lane.
pub(crate) fn bits_to_mask(b: &mut Builder, ty: LowType, bits: Operand) -> Operand {
    let piece = b.packing(ty).expect("the mask is packed").piece;
    if piece.is_mask() {
        return mask_registers::from_bits(b, ty, bits);
    }
    let part = piece.with_bits(128);
    let (lanes, each) = (u32::from(ty.lanes), part.lanes());
    let lane_of = |byte: usize| (byte as u32 * each / 16) as u8;
    let weights = u128::from_le_bytes(std::array::from_fn(|byte| 1 << (lane_of(byte) % 8)));
    let parts = (0..lanes).step_by(each as usize).map(|first| {
        let field = b.field(lanes, bits, first, each.min(lanes - first));
        let (low, weights) = (registers::low_lane(b, Ty::V4S32, field), b.function.bits(weights));
        let spread = bytes::gather_with(b, 16, |at| Some((low, lane_of(at) / 8)));
        let chosen = b.binary(BinaryOp::And, Ty::V16S8.into(), spread, weights);
        b.emit_comparison(Ty::V16S8, Test { cond: Cond::Eq, ty: Ty::V16S8, a: chosen, b: weights })
    });
    let parts = parts.collect();
    halves::join(b, ty, parts, part)
}
