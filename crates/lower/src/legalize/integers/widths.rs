//! Cutting, extending and joining scalar integers.

use mir::op::{ASHR, LSHR, OR, SHL};
use mir::{LowType, Operand, Ty};

use crate::abi::Extension;
use crate::legalize::integers::wide;
use crate::{Builder, Form, Values};

#[inline]
pub(crate) fn resize(
    b: &mut Builder,
    from: LowType,
    to: LowType,
    extension: Extension,
    value: Operand,
) -> Operand {
    let extends = to.bits > from.bits && extension != Extension::Any;
    let signed = extension == Extension::Sign;
    match b.int_form(to.bits) {
        Form::Register(register) if extends => b.extend(signed, register, value, from.bits),
        Form::Register(_) => b.members(value).first().copied().unwrap_or(value),
        _ => resize_to_words(b, from.bits, to.bits, extends.then_some(signed), value),
    }
}

fn resize_to_words(
    b: &mut Builder,
    from: u32,
    to: u32,
    signed: Option<bool>,
    value: Operand,
) -> Operand {
    let word = b.widest();
    let mut words = match signed {
        Some(signed) => wide::extended_words(b, signed, from, value),
        None => b.spread(value),
    };
    let fill = match signed {
        Some(true) => b.shift(ASHR, word, words[words.len() - 1], word.bits() - 1),
        _ => Operand::ZERO,
    };
    words.resize(to.div_ceil(word.bits()) as usize, fill);
    b.bundle(&words)
}

/// The register type of an integer, or of each of its words.
pub(crate) fn int_register(b: &Builder, bits: u32) -> Ty {
    if bits <= 32 { Ty::S32 } else { b.widest() }
}

pub(crate) fn field(
    b: &mut Builder,
    bits: u32,
    value: Operand,
    position: u32,
    width: u32,
) -> Operand {
    let ty = int_register(b, bits);
    let size = ty.bits();
    let word =
        |b: &Builder, index: u32| b.members(value).get(index as usize).copied().unwrap_or(value);
    let words = (0..width).step_by(size as usize).map(|done| {
        let (index, shift) = ((position + done) / size, (position + done) % size);
        let low = b.shift(LSHR, ty, word(b, index), shift);
        if shift + (width - done).min(size) <= size {
            return low;
        }
        let high = b.shift(SHL, ty, word(b, index + 1), size - shift);
        b.arith(OR, ty, low, high)
    });
    let words: Values = words.collect();
    b.pack(&words)
}

pub(crate) fn concatenate(b: &mut Builder, fields: &[(u32, Operand)]) -> Operand {
    let bits: u32 = fields.iter().map(|field| field.0).sum();
    let ty = int_register(b, bits);
    let size = ty.bits();
    let mut words = Values::from_elem(Operand::ZERO, bits.div_ceil(size) as usize);
    let mut position = 0;
    for &(width, value) in fields {
        for (index, mut piece) in b.spread(value).into_iter().enumerate() {
            let width = (width - index as u32 * size).min(size);
            let (at, shift) = ((position / size) as usize, position % size);
            position += width;
            if position < bits && shift + width != size {
                piece = b.zero_extend(ty, piece, width);
            }
            let low = b.shift(SHL, ty, piece, shift);
            words[at] = b.arith(OR, ty, words[at], low);
            if shift + width > size {
                words[at + 1] = b.shift(LSHR, ty, piece, size - shift);
            }
        }
    }
    b.pack(&words)
}
