//! Variadic functions. A `va_list` points at the next argument.

use ir::Align;
use lower::Builder;
use lower::abi::CallLayout;
use lower::calls::variadic::va_arg_from_pointer;
use mir::{LowType, Operand, Slot};

/// Stores the unnamed registers directly below the stack arguments, so that one pointer walks both.
pub fn save_unnamed(b: &mut Builder, layout: &CallLayout, registers: &[Operand]) -> Operand {
    let bytes = 4 * registers.len() as i64;
    b.needs.bytes_below_incoming = b.needs.bytes_below_incoming.max(bytes as u32);
    for (index, &register) in registers.iter().enumerate() {
        b.store_word(register, Slot::INCOMING.into(), 4 * index as i64 - bytes);
    }
    b.offset(Slot::INCOMING.into(), if bytes == 0 { layout.stack_bytes.into() } else { -bytes })
}

pub fn va_arg(b: &mut Builder, list: Operand, ty: LowType) -> Operand {
    va_arg_from_pointer(b, list, ty, 4, Align::covering(8))
}
