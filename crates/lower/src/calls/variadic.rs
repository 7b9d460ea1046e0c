//! What most targets share of variadic functions.

use ir::Align;
use mir::{LowType, Operand};

use crate::{Builder, Memory, ir_type};

/// `va_arg` for a `va_list` that points at the next argument. Arguments take a multiple of
/// `slot_bytes`, and are aligned as their type asks, but to no more than `max_align`.
pub fn va_arg_from_pointer(
    b: &mut Builder,
    list: Operand,
    ty: LowType,
    slot_bytes: u32,
    max_align: Align,
) -> Operand {
    let word = b.word();
    let slot_align = Align::covering(slot_bytes.into());
    let align = b.module.types.layout(ir_type(&b.module.types, ty)).align.min(max_align);
    let mut next = b.load_word(list, 0);
    if align > slot_align {
        let beyond = b.offset(next, align.bytes() as i64 - 1);
        next = b.binary_by(ir::BinaryOp::And, word, beyond, -(align.bytes() as i64));
    }
    let taken = ty.store_bytes().next_multiple_of(slot_bytes);
    let after = b.offset(next, taken.into());
    b.store_word(after, list, 0);
    let padding = if b.big_endian && ty.is_int() { taken - ty.store_bytes() } else { 0 };
    b.load(ty, next, padding.into(), Memory::aligned(align.max(slot_align)).at(padding.into()))
}
