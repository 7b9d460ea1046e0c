//! Vectors of `i1` in registers, where each lane is all ones or all zeros.
//!
//! A mask's type alone says how wide its lanes are, so that it can cross blocks. A comparison
//! gives lanes of its own width, though, and a select wants those of its own. So a change of width
//! first looks whether it only undoes another, and what is left unused is never selected.
//!
//! A `<8 x i1>` has lanes of 16 bits. Comparing two `<8 x i32>` gives two registers, which
//! `PACK_MASKS` joins. A select of `<8 x i32>` by that mask finds the two again, and the packing dies.

use ir::BinaryOp;
use mir::generic::{Binary, Compare, Unary, Widen};
use mir::{Cond, LowType, Opcode, Operand, Ty, op};

use super::registers::integer_piece;
use crate::builder::{Packing, Test};
use crate::legalize::vectors::registers;
use crate::{Builder, Values};

/// The mask for `lanes`, a vector of integers that are all ones or zeros.
pub(crate) fn mask_from(b: &mut Builder, ty: LowType, lanes: Operand) -> Operand {
    change_mask_width(b, ty, ty.with_int(1).carrier().bits, lanes)
}

/// A mask as a vector of integers of `bits`.
pub(crate) fn mask_as(b: &mut Builder, ty: LowType, bits: u32, mask: Operand) -> Operand {
    change_mask_width(b, ty.carrier(), bits, mask)
}

fn change_mask_width(b: &mut Builder, mut ty: LowType, bits: u32, mut value: Operand) -> Operand {
    while ty.bits < bits {
        value = registers::widen_lanes(b, op::WIDEN_MASK, ty, value);
        ty.bits *= 2;
    }
    while ty.bits > bits {
        ty.bits /= 2;
        let pieces = b.spread(value);
        let pieces = pieces.chunks(2).map(|pair| pack_masks(b, integer_piece(ty.bits), pair));
        let pieces: Values = pieces.collect();
        value = b.pack(&pieces);
    }
    value
}

/// One `piece` from one or two registers whose lanes are twice as wide.
fn pack_masks(b: &mut Builder, piece: Ty, pair: &[Operand]) -> Operand {
    let wide = integer_piece(2 * piece.lane_bits());
    let source = |half: usize| {
        let Widen { ty, vector, is_upper, .. } = b.defined_by(pair[half], op::WIDEN_MASK)?;
        (ty == wide && is_upper == (half == 1)).then_some(vector)
    };
    if let Some(narrow) = source(0).filter(|&it| pair.len() == 1 || source(1) == Some(it)) {
        return narrow;
    }
    let pair = [pair[0], pair[pair.len() - 1]];
    if pair.iter().all(|half| half.is_constant()) {
        let byte = |at: usize| Some((pair[at / 8], (at % 8 * 2) as u8));
        return registers::gather_bytes(b, std::array::from_fn(byte));
    }
    b.define(op::PACK_MASKS, piece, pair)
}

/// The width of lanes at which a mask costs nothing. A constant has none.
pub(crate) fn natural_width(b: &Builder, ty: LowType, mask: Operand) -> Option<u32> {
    let mut piece = b.members(mask).first().copied().unwrap_or(mask);
    piece.vreg()?;
    let mut bits = ty.carrier().bits;
    while let Some(inst) = b.definition(piece) {
        (bits, piece) = match inst.opcode {
            _ if inst.ty().lane_bits() != bits => break,
            op::PACK_MASKS => (bits * 2, inst.parts::<Binary>().a),
            op::WIDEN_MASK => (bits / 2, inst.parts::<Widen>().vector),
            _ => break,
        };
    }
    Some(bits)
}

/// Masks as vectors of integers, of a type in which the first that has one costs nothing.
pub(crate) fn natural_masks<const N: usize>(
    b: &mut Builder,
    ty: LowType,
    masks: [Operand; N],
) -> (LowType, [Operand; N]) {
    let bits = masks.iter().find_map(|&mask| natural_width(b, ty, mask));
    let bits = bits.unwrap_or(ty.carrier().bits);
    (ty.with_int(bits), masks.map(|mask| mask_as(b, ty, bits, mask)))
}

pub(crate) fn combine_masks(
    builder: &mut Builder,
    opcode: Opcode,
    ty: LowType,
    masks: [Operand; 2],
) -> Option<Operand> {
    let operation = match opcode {
        op::AND | op::MUL => BinaryOp::And,
        op::XOR | op::ADD | op::SUB => BinaryOp::Xor,
        op::OR => BinaryOp::Or,
        _ => return None,
    };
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
    let is_native = |packing: &Packing| builder.rules.is_legal(op::COMPARE, packing.piece);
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
    let lanes = builder.map_pieces([a, b], |builder, [a, b]| {
        let (cond, a, b) = if a.is_constant() { (cond.swapped(), b, a) } else { (cond, a, b) };
        builder.emit_comparison(integer_piece(piece.lane_bits()), Test { cond, ty: piece, a, b })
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
        let (int, [_, yes, no]) = natural_masks(b, ty, [mask, yes, no]);
        let lanes = select_lanes(b, int, mask, yes, no);
        return mask_from(b, int, lanes);
    }
    let (mask, int) = (mask_as(b, ty.with_int(1), ty.bits, mask), integer_piece(ty.bits));
    b.map_pieces([mask, yes, no], |b, [mask, yes, no]| {
        let (mask, yes, no) = opposite(b, mask).map_or((mask, yes, no), |it| (it, no, yes));
        match (yes, no) {
            (_, Operand::ZERO) => b.binary(BinaryOp::And, int.into(), mask, yes),
            (Operand::ALL_ONES, _) => b.binary(BinaryOp::Or, int.into(), mask, no),
            _ => b.define(op::BLEND, piece, [mask, yes, no]),
        }
    })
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
    let (int, [lanes]) = natural_masks(b, ty, [mask]);
    // One gathering of narrow lanes is cheaper than several of wide ones.
    let bits = if int.total_bits() > 128 { ty.carrier().bits } else { int.bits };
    let (lanes, piece) = (change_mask_width(b, int, bits, lanes), integer_piece(bits));
    let fields = (0..).zip(b.spread(lanes)).map(|(index, register)| {
        let count = (u32::from(ty.lanes) - index * piece.lanes()).min(piece.lanes());
        (count, lane_bits(b, piece, register))
    });
    let fields: Vec<_> = fields.collect();
    b.concatenate(&fields)
}

/// An `S32` with a bit for each lane of one register of a mask.
fn lane_bits(b: &mut Builder, piece: Ty, register: Operand) -> Operand {
    let (ty, count) = (LowType::from(piece), piece.lanes());
    if !b.rules.is_legal(op::SIGN_MASK, piece) {
        let weights: Values = (0..count).map(|at| Operand::small(1 << (at % 8))).collect();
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
    b.arith_constant(op::XOR, Ty::S32, bits, if is_inverted { (1 << count) - 1 } else { 0 })
}

/// The weights of the upper eight of sixteen lanes count 256 times.
fn sum_of_weights(b: &mut Builder, mut piece: Ty, mut weights: Operand) -> Operand {
    if piece == Ty::V16S8 {
        let upper = registers::upper_half(b, weights);
        let byte = |at: usize| Some(([weights, upper][at % 2], at as u8 / 2));
        (piece, weights) = (Ty::V8S16, registers::gather_bytes(b, std::array::from_fn(byte)));
    }
    let piece = if piece == Ty::V2S64 { Ty::V4S32 } else { piece };
    b.reduce_lanes(op::ADD, piece.into(), weights)
}

/// The inverse of [`mask_to_bits`]. Each byte tests the bit of its own lane.
pub(crate) fn bits_to_mask(b: &mut Builder, ty: LowType, bits: Operand) -> Operand {
    let (lanes, each) = (u32::from(ty.lanes), 128 / ty.carrier().bits);
    let lane_of = |byte: usize| (byte as u32 * each / 16) as u8;
    let weights = u128::from_le_bytes(std::array::from_fn(|byte| 1 << (lane_of(byte) % 8)));
    let pieces = (0..lanes).step_by(each as usize).map(|first| {
        let field = b.field(lanes, bits, first, each.min(lanes - first));
        let (low, weights) = (registers::low_lane(b, Ty::V4S32, field), b.function.bits(weights));
        let spread =
            registers::gather_bytes(b, std::array::from_fn(|at| Some((low, lane_of(at) / 8))));
        let chosen = b.binary(BinaryOp::And, Ty::V16S8.into(), spread, weights);
        b.emit_comparison(Ty::V16S8, Test { cond: Cond::Eq, ty: Ty::V16S8, a: chosen, b: weights })
    });
    let pieces: Values = pieces.collect();
    b.pack(&pieces)
}
