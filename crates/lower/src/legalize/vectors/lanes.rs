//! Reaching the lanes of a vector, and making one from lanes.

use ir::{Align, BinaryOp};
use mir::{Cond, LowType, Operand, SlotKind, Ty};

use crate::abi::Extension;
use crate::builder::Packing;
use crate::legalize::vectors::{mask_registers, masks, registers};
use crate::{Builder, Memory, Values};

/// A lane of a longer vector is found by its address, not by comparing the index with each.
const MOST_LANES_TO_COMPARE: u16 = 4;

pub(crate) fn lane(b: &mut Builder, ty: LowType, vector: Operand, index: u32) -> Operand {
    let Some(Packing { piece, .. }) = b.packing(ty) else {
        return b.member(vector, index);
    };
    if ty.bits == 1 {
        // Only the register that has the lane is looked at, so that this takes constant time.
        let (each, register) = (piece.lanes(), b.piece(vector, index / piece.lanes()));
        if piece.is_mask() {
            let bits = mask_registers::to_bits(b, piece.into(), register);
            return b.field(each, bits, index % each, 1);
        }
        let (int, [lanes]) = match register == vector {
            true => masks::natural_masks(b, ty, [vector]),
            false => (piece.into(), [register]),
        };
        let lane = b.lane(int, lanes, index % each);
        return b.resize(int.lane(), LowType::I1, Extension::Any, lane);
    }
    let (register, at) = (b.piece(vector, index / piece.lanes()), index % piece.lanes());
    if registers::has_split_lanes(b, piece) {
        return b
            .collect(2, |b, half| registers::extract_lane(b, Ty::V4S32, register, at * 2 + half));
    }
    registers::extract_lane(b, piece, register, at)
}

pub(crate) fn vector(b: &mut Builder, ty: LowType, lanes: &[Operand]) -> Operand {
    let piece = match b.packing(ty) {
        None => return b.bundle(lanes),
        Some(packing) => packing.piece,
    };
    if lanes.iter().all(|&lane| lane == lanes[0]) {
        return b.splat(ty, lanes[0]);
    }
    let pieces = lanes.chunks(piece.lanes() as usize).map(|lanes| {
        if piece.is_mask() {
            let mut fields: Vec<_> = lanes.iter().map(|&lane| (1, lane)).collect();
            fields.resize(piece.lanes() as usize, (1, Operand::ZERO));
            let bits = b.concatenate(&fields);
            return mask_registers::from_bits(b, piece.into(), bits);
        }
        let lanes: Values = lanes.iter().map(|&lane| carried(b, ty, lane)).collect();
        registers::fill_register(b, piece, &lanes)
    });
    let pieces: Values = pieces.collect();
    b.pack(&pieces)
}

/// A lane as the registers of a packed vector hold it.
fn carried(b: &mut Builder, ty: LowType, lane: Operand) -> Operand {
    b.resize(ty.lane(), ty.carrier().lane(), Extension::Sign, lane)
}

pub(crate) fn splat(b: &mut Builder, ty: LowType, lane: Operand) -> Operand {
    let Some(Packing { piece, count }) = b.packing(ty) else {
        return b.vector(ty, &Values::from_elem(lane, ty.lanes.max(1).into()));
    };
    let register = if piece.is_mask() {
        let bits = b.resize(LowType::I1, LowType::int(piece.lanes()), Extension::Sign, lane);
        mask_registers::from_bits(b, piece.into(), bits)
    } else {
        let lanes = Values::from_elem(carried(b, ty, lane), piece.lanes() as usize);
        registers::fill_register(b, piece, &lanes)
    };
    b.pack(&Values::from_elem(register, count as usize))
}

/// An index as a word that is in range. What one beyond the end gives is undefined.
fn clamp_index(b: &mut Builder, ty: LowType, (index_ty, index): (LowType, Operand)) -> Operand {
    let word = b.word();
    let index = b.resize(index_ty, word, Extension::Zero, index);
    let last = b.int(word, i64::from(ty.lanes) - 1);
    match ty.lanes.is_power_of_two() {
        true => b.binary(BinaryOp::And, word, index, last),
        false => b.extreme(Cond::Ult, word, index, last),
    }
}

/// A copy of a long vector in a slot, and the address of a lane in it.
fn spill_for_index(
    b: &mut Builder,
    ty: LowType,
    vector: Operand,
    index: Operand,
) -> Option<([Operand; 2], Memory)> {
    if ty.lanes <= MOST_LANES_TO_COMPARE || ty.bits < 8 || !ty.bits.is_power_of_two() {
        return None;
    }
    let align = Align::covering((ty.bits / 8).into()).min(b.rules.stack_align);
    let slot = b.slot(ty.store_bytes(), align, SlotKind::Local);
    b.store(ty, vector, slot, 0, Memory::aligned(align));
    let offset = b.binary_by(BinaryOp::Mul, b.word(), index, (ty.bits / 8).into());
    Some(([slot, b.binary(BinaryOp::Add, b.word(), slot, offset)], Memory::aligned(align)))
}

pub(crate) fn extract_element(
    b: &mut Builder,
    ty: LowType,
    vector: Operand,
    index: (LowType, Operand),
) -> Operand {
    let index = clamp_index(b, ty, index);
    if let Some(index) = b.function.signed(index, Ty::S32) {
        return b.lane(ty, vector, index as u32);
    } else if let Some(([_, address], memory)) = spill_for_index(b, ty, vector, index) {
        return b.load(ty.lane(), address, 0, memory);
    }
    let lanes = b.lanes(ty, vector);
    (1..lanes.len()).fold(lanes[0], |other, at| {
        let here = b.compare_with(Cond::Eq, LowType::I32, index, at as i64);
        b.select(ty.lane(), here, lanes[at], other)
    })
}

pub(crate) fn insert_element(
    b: &mut Builder,
    ty: LowType,
    vector: Operand,
    lane: Operand,
    index: (LowType, Operand),
) -> Operand {
    let index = clamp_index(b, ty, index);
    if let Some(index) = b.function.signed(index, Ty::S32) {
        return replace_lane(b, ty, vector, lane, index as u32);
    } else if let Some(([slot, address], memory)) = spill_for_index(b, ty, vector, index) {
        b.store(ty.lane(), lane, address, 0, memory);
        return b.load(ty, slot, 0, memory);
    }
    let mut at = -1;
    b.map_lanes(ty, [(ty, vector)], |b, [old]| {
        at += 1;
        let here = b.compare_with(Cond::Eq, LowType::I32, index, at);
        b.select(ty.lane(), here, lane, old)
    })
}

/// A vector with this first lane, and anything in the others.
pub(crate) fn start_vector(b: &mut Builder, ty: LowType, lane: Operand) -> Option<Operand> {
    let Packing { piece, count } = b.packing(ty).filter(|_| ty.bits > 1)?;
    let mut pieces = Values::from_elem(Operand::ZERO, count as usize);
    pieces[0] = registers::fill_register(b, piece, &[lane]);
    Some(b.pack(&pieces))
}

fn replace_lane(
    b: &mut Builder,
    ty: LowType,
    vector: Operand,
    lane: Operand,
    index: u32,
) -> Operand {
    let (member, position) = match b.packing(ty) {
        None => (lane, index),
        Some(Packing { piece, count }) => {
            let (position, at) = (index / piece.lanes(), index % piece.lanes());
            let register = b.piece(vector, position);
            let changed = if piece.is_mask() {
                let only = b.single_bit(LowType::int(piece.lanes()), at);
                let only = mask_registers::from_bits(b, piece.into(), only);
                let all = splat(b, piece.into(), lane);
                masks::select_lanes(b, piece.into(), only, all, register)
            } else {
                let lane = carried(b, ty, lane);
                let words = b.spread(lane);
                let shape = if words.len() == 2 { registers::in_words(piece) } else { piece };
                (at * words.len() as u32..).zip(words).fold(register, |register, (at, word)| {
                    registers::insert_lane(b, shape, register, word, at)
                })
            };
            if count == 1 {
                return changed;
            }
            (changed, position)
        }
    };
    let mut members = b.spread(vector);
    members[position as usize] = member;
    b.bundle(&members)
}
