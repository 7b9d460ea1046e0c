//! Changes of type that keep a value's bits.

use ir::Align;
use mir::generic::{ToPair, Unary};
use mir::{LowType, Operand, SlotKind, Ty, op};

use crate::legalize::integers::widths;
use crate::legalize::vectors::{masks, registers};
use crate::{Builder, Form, Memory, Values};

pub(crate) fn reinterpret(b: &mut Builder, from: LowType, to: LowType, value: Operand) -> Operand {
    let float_piece = |b: &Builder, ty: LowType| match b.form(ty) {
        Form::Register(Ty::F32) => Some(Ty::V4F32),
        Form::Register(Ty::F64) => Some(Ty::V2F64),
        _ => None,
    };
    let (is_from_packed, is_to_packed) = (b.is_packed_data(from), b.is_packed_data(to));
    if is_from_packed && is_to_packed {
        value
    } else if let Some(whole) = whole_register(b, from, to) {
        if value.is_constant() { value } else { b.define(op::COPY, whole, [value]) }
    } else if is_from_packed && let Some(piece) = float_piece(b, to) {
        registers::extract_lane(b, piece, value, 0)
    } else if is_to_packed && let Some(piece) = float_piece(b, from) {
        let piece = b.piece_type(to).map_or(piece, |own| piece.with_bits(own.bits()));
        registers::low_lane(b, piece, value)
    } else if from.is_vector() && from.lanes == to.lanes {
        b.map_lanes(to, [(from, value)], |b, [lane]| b.bitcast(from.lane(), to.lane(), lane))
    } else {
        let bits = as_integer(b, from, value);
        integer_as(b, to, bits)
    }
}

/// Whether a vector lies in a register of 64 bits, which is also that of a `double`.
fn is_in_double(b: &Builder, ty: LowType) -> bool {
    b.is_packed_data(ty) && b.piece_type(ty).is_some_and(|piece| piece.bits() == 64)
}

/// The register type of `to`, if one type is a `double` and the other a vector in its register.
fn whole_register(b: &Builder, from: LowType, to: LowType) -> Option<Ty> {
    match (from, to) {
        (LowType::F64, _) if is_in_double(b, to) => b.piece_type(to),
        (_, LowType::F64) if is_in_double(b, from) => Some(Ty::F64),
        _ => None,
    }
}

/// The register of a packed `ty`, with lanes that are the words of an integer of its size.
fn word_piece(b: &Builder, ty: LowType) -> Ty {
    let is_narrow = widths::int_register(b, ty.total_bits()) == Ty::S32;
    (if is_narrow { Ty::V4S32 } else { Ty::V2S64 })
        .with_bits(b.rules.register_bits(ty.total_bits()))
}

/// Whether a packed `ty` is one word of 64 bits, and so has no lane that is.
fn is_one_word(b: &Builder, ty: LowType) -> bool {
    is_in_double(b, ty) && widths::int_register(b, ty.total_bits()) == Ty::S64
}

fn as_integer(b: &mut Builder, ty: LowType, value: Operand) -> Operand {
    if is_one_word(b, ty) {
        let double = reinterpret(b, ty, LowType::F64, value);
        return as_integer(b, LowType::F64, double);
    } else if b.is_packed_data(ty) {
        let piece = word_piece(b, ty);
        let words = (0..ty.total_bits().div_ceil(piece.lane_bits())).map(|at| {
            registers::extract_lane(
                b,
                piece,
                b.piece(value, at / piece.lanes()),
                at % piece.lanes(),
            )
        });
        let words: Values = words.collect();
        return b.pack(&words);
    } else if b.packing(ty).is_some() {
        return masks::mask_to_bits(b, ty, value);
    } else if ty.is_vector() {
        let lanes = b.lanes(ty, value);
        let fields = lanes.iter().map(|&lane| (ty.bits, as_integer(b, ty.lane(), lane)));
        let mut fields: Vec<_> = fields.collect();
        if b.big_endian {
            fields.reverse();
        }
        return b.concatenate(&fields);
    }
    let int = LowType::int(ty.bits);
    let Form::Register(float @ (Ty::F16 | Ty::BF16 | Ty::F32 | Ty::F64 | Ty::F80)) = b.form(ty)
    else {
        return value;
    };
    if let Some(bits) = b.function.constant(value) {
        b.constant(int, &[bits as u64, (bits >> 64) as u64])
    } else if b.rules.is_legal(op::FLOAT_TO_BITS, float) && ty.bits <= b.widest().bits() {
        b.define_by(widths::int_register(b, ty.bits), |result| Unary {
            opcode: op::FLOAT_TO_BITS,
            ty: float,
            result,
            value,
        })
    } else if b.rules.is_legal(op::FLOAT_TO_BITS_PAIR, float) {
        let pair = b.define_pair(|low, high| ToPair {
            opcode: op::FLOAT_TO_BITS_PAIR,
            ty: float,
            low,
            high,
            value,
        });
        b.bundle(&pair)
    } else {
        through_memory(b, ty, int, value)
    }
}

fn integer_as(b: &mut Builder, ty: LowType, value: Operand) -> Operand {
    if is_one_word(b, ty) {
        let double = integer_as(b, LowType::F64, value);
        return reinterpret(b, LowType::F64, ty, double);
    } else if b.is_packed_data(ty) {
        let (piece, words) = (word_piece(b, ty), b.spread(value));
        let pieces =
            words.chunks(piece.lanes() as usize).map(|it| registers::fill_register(b, piece, it));
        let pieces: Values = pieces.collect();
        return b.pack(&pieces);
    } else if b.packing(ty).is_some() && !value.is_constant() {
        return masks::bits_to_mask(b, ty, value);
    } else if ty.is_vector() {
        let count = u32::from(ty.lanes);
        let lanes = (0..count).map(|lane| {
            let index = if b.big_endian { count - 1 - lane } else { lane };
            let bits = b.field(ty.total_bits(), value, index * ty.bits, ty.bits);
            integer_as(b, ty.lane(), bits)
        });
        let lanes: Values = lanes.collect();
        return b.vector(ty, &lanes);
    }
    let Form::Register(float @ (Ty::F16 | Ty::BF16 | Ty::F32 | Ty::F64 | Ty::F80)) = b.form(ty)
    else {
        return value;
    };
    let words = b.spread(value);
    if let Some(bits) = b.pack_constants(&words, b.widest().bits()) {
        b.function.bits(bits)
    } else if b.rules.is_legal(op::BITS_TO_FLOAT, float) && words.len() == 1 {
        b.define(op::BITS_TO_FLOAT, float, [value])
    } else if b.rules.is_legal(op::BITS_PAIR_TO_FLOAT, float) {
        b.define(op::BITS_PAIR_TO_FLOAT, float, [words[0], words[1]])
    } else {
        through_memory(b, LowType::int(ty.bits), ty, value)
    }
}

fn through_memory(b: &mut Builder, from: LowType, to: LowType, value: Operand) -> Operand {
    let align = Align::covering(from.store_bytes().into()).min(b.rules.stack_align);
    let slot = b.slot(from.store_bytes(), align, SlotKind::Local);
    b.store(from, value, slot, 0, Memory::aligned(align));
    b.load(to, slot, 0, Memory::aligned(align))
}
