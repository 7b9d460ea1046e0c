//! Variadic functions. A `va_list` points at the next argument.

use lower::Builder;
use lower::abi::CallLayout;
use lower::calls::variadic;
use mir::{LowType, Operand, Slot};

use super::DOUBLEWORD;

/// Stores the unnamed argument registers in their home, so that all unnamed arguments are
/// consecutive, and gives the address of the first.
pub fn save_unnamed(b: &mut Builder, layout: &CallLayout, registers: &[Operand]) -> Operand {
    let first = layout.stack_bytes - 4 * registers.len() as u32;
    for (&value, offset) in registers.iter().zip((first..).step_by(4)) {
        b.store_word(value, Slot::INCOMING.into(), offset.into());
    }
    b.offset(Slot::INCOMING.into(), first.into())
}

pub fn va_arg(b: &mut Builder, list: Operand, ty: LowType) -> Operand {
    variadic::va_arg_from_pointer(b, list, ty, 4, DOUBLEWORD)
}
