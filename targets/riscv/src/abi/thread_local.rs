//! What is found from the thread pointer.

use ir::Align;
use lower::{Builder, Memory};
use mir::{Operand, TlsModel, op};

use crate::inst::Op;
use crate::subtarget::Subtarget;

pub fn thread_pointer(b: &mut Builder) -> Operand {
    b.define_custom(op::TARGET_PURE, b.widest(), Op::ThreadPointer as i32, &[])
}

/// RISC-V has no local-dynamic model of its own.
pub fn address(b: &mut Builder, symbol: Operand) -> Operand {
    let (word, found) = (b.word(), b.define(op::TLS_ADDRESS, b.widest(), [symbol]));
    match symbol.symbol().and_then(|id| b.function.symbols[id].tls) >= Some(TlsModel::InitialExec) {
        true => found,
        false => b.call_runtime("__tls_get_addr", Some(word), &[(word, found)]),
    }
}

pub fn stack_guard(cpu: &Subtarget, b: &mut Builder) -> Operand {
    let (base, offset) = match cpu.platform.guard_offset {
        Some(offset) => (thread_pointer(b), offset),
        None => (b.runtime_symbol("__stack_chk_guard", false), 0),
    };
    let aligned = Memory::aligned(Align::covering(b.widest().bytes().into()));
    b.load(b.word(), base, offset.into(), Memory { volatile: true, ..aligned })
}
