//! Variadic functions. A `va_list` points at the next argument.

use lower::Builder;
use lower::abi::CallLayout;
use lower::calls::variadic;
use mir::{LowType, Operand, Slot};

/// Stores the unnamed argument registers so that all unnamed arguments are consecutive, and gives
/// the address of the first. o32 has a home for them. Under n64 they take the top of the frame.
pub fn save_unnamed(b: &mut Builder, layout: &CallLayout, registers: &[Operand]) -> Operand {
    let step = b.rules.word.bytes() as usize;
    let first = i64::from(layout.stack_bytes) - (step * registers.len()) as i64;
    let below = &mut b.needs.bytes_below_incoming;
    *below = (-first).max((*below).into()) as u32;
    for (&value, offset) in registers.iter().zip((first..).step_by(step)) {
        b.store_word(value, Slot::INCOMING.into(), offset);
    }
    b.offset(Slot::INCOMING.into(), first)
}

pub fn va_arg(b: &mut Builder, list: Operand, ty: LowType) -> Operand {
    variadic::va_arg_from_pointer(b, list, ty, b.rules.word.bytes(), b.rules.stack_align)
}
