//! Variadic functions. A `va_list` points at the next argument.

use ir::{Align, Error, Result};
use lower::Builder;
use lower::abi::CallLayout;
use lower::calls::variadic;
use mir::{LowType, Operand, Slot};

use crate::subtarget::Subtarget;

/// Stores the unnamed argument registers directly below the stack arguments, so that all unnamed
/// arguments are consecutive, and gives the address of the first.
pub fn save_unnamed(
    cpu: &Subtarget,
    b: &mut Builder,
    layout: &CallLayout,
    registers: &[Operand],
) -> Operand {
    let (word, incoming) = (cpu.platform.word.bytes(), Slot::INCOMING.into());
    let bytes = i64::from(word) * registers.len() as i64;
    let below = cpu.platform.stack_align().round_up(bytes as u64) as u32;
    b.needs.bytes_below_incoming = b.needs.bytes_below_incoming.max(below);
    for (&value, offset) in registers.iter().zip((-bytes..).step_by(word as usize)) {
        b.store_word(value, incoming, offset);
    }
    b.offset(incoming, if bytes == 0 { layout.stack_bytes.into() } else { -bytes })
}

pub fn va_arg(cpu: &Subtarget, b: &mut Builder, list: Operand, ty: LowType) -> Result<Operand> {
    let word = cpu.platform.word.bytes();
    if ty.is_vector() {
        return Err(Error::new(format!("`va_arg` of type `{ty}` is not supported on RISC-V")));
    } else if ty.store_bytes() > 2 * word {
        let copy = variadic::va_arg_from_pointer(b, list, b.word(), word, Align::ONE);
        return Ok(b.load(ty, copy, 0, lower::Memory::aligned(Align::covering(word.into()))));
    }
    let most = if cpu.platform.stack_align().bytes() == 4 { word } else { 2 * word };
    Ok(variadic::va_arg_from_pointer(b, list, ty, word, Align::covering(most.into())))
}
