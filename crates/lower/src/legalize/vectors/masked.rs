//! Accesses to memory of only the lanes that a mask has on: by the target's instructions, or else
//! by a branch around each lane.

use ir::{BinaryOp, CastOp};
use mir::generic::{Gather, MaskedLoad, MaskedStore, Scatter};
use mir::{Indexing, LowType, Opcode, Operand, Ty, op};

use crate::abi::Extension;
use crate::builder::Origin;
use crate::legalize::vectors::{bytes, halves, mask_registers, masks, shuffle, widths};
use crate::{Builder, Memory, Values};

/// Where the lanes lie.
#[derive(Clone, Copy)]
pub enum Place {
    InOrder(Operand),
    /// Those that are on follow each other.
    Packed(Operand),
    /// Each is at the base plus its own signed index times a scale of 1, 2, 4 or 8.
    Indexed {
        base: Operand,
        indices: (LowType, Operand),
        scale: u8,
    },
}

impl Place {
    /// Each lane at its own pointer.
    pub(crate) fn of_pointers(b: &mut Builder, ty: LowType, pointers: Operand) -> Self {
        let Some(Origin::Elements { base, mut indices, stride: scale @ (1 | 2 | 4 | 8) }) =
            b.origin_of(ty, pointers)
        else {
            return Self::Indexed { base: Operand::ZERO, indices: (ty, pointers), scale: 1 };
        };
        if let Some(Origin::Extension { signed, from, value }) = b.origin_of(indices.0, indices.1)
            && from.bits + u32::from(!signed) <= 32
        {
            let (cast, words) = (if signed { CastOp::SExt } else { CastOp::ZExt }, ty.with_int(32));
            indices = (words, b.cast(cast, from, words, value));
        }
        Self::Indexed { base, indices, scale: scale as u8 }
    }
}

/// Lanes that are off come from `others`. `memory` is that of the first lane.
pub fn load(
    b: &mut Builder,
    ty: LowType,
    place: Place,
    mask: Operand,
    others: Operand,
    memory: Memory,
) -> Operand {
    let opcodes = [op::MASKED_LOAD, op::EXPAND_LOAD, op::GATHER];
    if let Some((opcode, parts)) = native_parts(b, opcodes, ty, place, mask, others) {
        let results =
            parts.iter().map(|&Part { ty, base, mask, value: others, indices }| match indices {
                None => {
                    b.define_by(ty, |result| MaskedLoad { opcode, ty, result, base, mask, others })
                }
                Some((indices, indexing)) => b.define_by(ty, |result| Gather {
                    ty,
                    result,
                    base,
                    indices,
                    mask,
                    others,
                    indexing,
                }),
            });
        let results: Values = results.collect();
        let each = parts[0].indices.map_or(parts[0].ty, |it| it.1.indices).lanes();
        return bytes::chain(b, ty, &results, each * ty.bits / 8);
    }
    let (memory, accesses) = (memory.at(ty.lane().store_bytes().into()), lanes(b, ty, place, mask));
    let values = accesses.into_iter().zip(b.lanes(ty, others)).map(|((is_on, address), other)| {
        b.value_if(ty.lane(), is_on, other, |b| b.load(ty.lane(), address, 0, memory))
    });
    let values: Values = values.collect();
    b.vector(ty, &values)
}

pub fn store(
    b: &mut Builder,
    ty: LowType,
    place: Place,
    mask: Operand,
    value: Operand,
    memory: Memory,
) {
    let opcodes = [op::MASKED_STORE, op::COMPRESS_STORE, op::SCATTER];
    if let Some((opcode, parts)) = native_parts(b, opcodes, ty, place, mask, value) {
        for Part { ty, base, mask, value, indices } in parts {
            match indices {
                None => b.push(MaskedStore { opcode, ty, value, base, mask }),
                Some((indices, indexing)) => {
                    b.push(Scatter { ty, value, base, indices, mask, indexing })
                }
            }
        }
        return;
    }
    let (memory, accesses) = (memory.at(ty.lane().store_bytes().into()), lanes(b, ty, place, mask));
    for ((is_on, address), value) in accesses.into_iter().zip(b.lanes(ty, value)) {
        b.only_if(is_on, |b| b.store(ty.lane(), value, address, 0, memory));
    }
}

/// Each lane's bit of the mask, and its address.
fn lanes(b: &mut Builder, ty: LowType, place: Place, mask: Operand) -> Vec<(Operand, Operand)> {
    let (word, bytes) = (b.word(), i64::from(ty.lane().store_bytes()));
    if !ty.bits.is_multiple_of(8) {
        b.fail(ir::Error::new(format!("masked access to `{ty}` is not supported")));
    }
    let mut taken = Operand::ZERO;
    let accesses = (0..).zip(b.lanes(ty.with_int(1), mask)).map(|(index, is_on)| {
        let (base, index, scale) = match place {
            Place::InOrder(base) => return (is_on, b.offset(base, i64::from(index) * bytes)),
            Place::Indexed { base, indices: (ty, indices), scale } => {
                let index = b.lane(ty, indices, index);
                (base, b.resize(ty.lane(), word, Extension::Sign, index), scale.into())
            }
            Place::Packed(base) => {
                let count = b.resize(LowType::I1, word, Extension::Zero, is_on);
                let after = b.binary(BinaryOp::Add, word, taken, count);
                (base, std::mem::replace(&mut taken, after), bytes)
            }
        };
        let offset = b.binary_by(BinaryOp::Mul, word, index, scale);
        (is_on, b.binary(BinaryOp::Add, word, base, offset))
    });
    accesses.collect()
}

/// The operands of one instruction.
#[derive(Clone, Copy)]
struct Part {
    ty: Ty,
    base: Operand,
    mask: Operand,
    value: Operand,
    indices: Option<(Operand, Indexing)>,
}

/// The instructions for an access, if the target has them. `opcodes` are for each kind of place.
fn native_parts(
    b: &mut Builder,
    opcodes: [Opcode; 3],
    ty: LowType,
    place: Place,
    mask: Operand,
    value: Operand,
) -> Option<(Opcode, Vec<Part>)> {
    let piece = b.packing(ty).filter(|_| ty.bits > 1)?.piece;
    let (opcode, base, index_bits) = match place {
        Place::InOrder(base) => (opcodes[0], base, 0),
        Place::Packed(base) if ty.total_bits() <= piece.bits() => (opcodes[1], base, 0),
        Place::Indexed { base, indices: (LowType { bits: bits @ (32 | 64), .. }, _), .. } => {
            (opcodes[2], base, bits)
        }
        _ => return None,
    };
    // The wider of the values and the indices fill their register.
    let wider_ty = ty.with_int(ty.bits.max(index_bits));
    let wider = b.packing(wider_ty)?.piece;
    let each = wider.lanes();
    let part = b.packing(ty.with_lanes(each as u16))?.piece;
    if !b.rules.is_legal(opcode, part.with_bits(wider.bits())) {
        return None;
    }
    let (lanes, padded) = (u32::from(ty.lanes), u32::from(ty.lanes).next_multiple_of(each));
    let (whole, mut mask) = (ty.with_int(ty.bits).with_lanes(padded as u16), mask);
    if padded > lanes {
        let own = |at: u32| Some(if at < lanes { at } else { lanes + at % lanes });
        let (order, off): (Vec<_>, _) = ((0..padded).map(own).collect(), b.zero(ty.with_int(1)));
        mask = shuffle::shuffle(b, ty.with_int(1), [mask, off], &order);
    }
    let masks = match mask_registers::governed(b, wider_ty) {
        Some(_) => mask_registers::for_parts(b, whole, mask, wider),
        None => {
            let lanes = masks::mask_as(b, whole.with_int(1), ty.bits, mask);
            let firsts = (0..padded).step_by(each as usize);
            firsts.map(|first| widths::run_of(b, whole, lanes, first, each)).collect()
        }
    };
    let parts = (0..).zip(masks).map(|(index, mask): (u32, _)| {
        let value = widths::run_of(b, ty, value, index * each, each);
        let (value, offset) = (halves::fit(b, value, part), index * part.bytes());
        let Place::Indexed { indices: (int, indices), scale, .. } = place else {
            return Part {
                ty: part,
                base: b.offset(base, offset.into()),
                mask,
                value,
                indices: None,
            };
        };
        let indices = widths::run_of(b, int, indices, index * each, each);
        let exact = int.with_lanes(each as u16).exact().unwrap_or(wider);
        let indexing = Indexing { indices: exact, log2_scale: scale.ilog2() as u8 };
        Part { ty: part, base, mask, value, indices: Some((indices, indexing)) }
    });
    Some((opcode, parts.collect()))
}
