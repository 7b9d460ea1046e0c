//! The addresses of thread-local variables.

use ir::{Align, Error, Flag, Result};
use lower::legalize::memory;
use lower::{Builder, Memory};
use mir::{LowType, Operand, TlsModel, Ty, op};

use crate::inst::Op;
use crate::subtarget::{EXECUTE_ONLY, Subtarget};

/// ELF for the Arm Architecture, "Thread Local Storage". Local-dynamic variables are reached as
/// general-dynamic ones, as in `llc`.
pub fn address(cpu: Subtarget, b: &mut Builder, symbol: Operand) -> Result<Operand> {
    if cpu.has(EXECUTE_ONLY) {
        // No relocation puts a variable's offset in an instruction.
        return Err(Error::new("thread-local variables are not supported with `+execute-only`")
            .with_help("build with `-femulated-tls`"));
    }
    let word = LowType::I32;
    let operand = b.define(op::TLS_ADDRESS, Ty::S32, [symbol]);
    let model = symbol.symbol().and_then(|id| b.function.symbols[id].tls);
    if model < Some(TlsModel::InitialExec) {
        return Ok(b.call_runtime("__tls_get_addr", Some(word), &[(word, operand)]));
    }
    let pointer = thread_pointer(cpu, b);
    Ok(b.binary(ir::BinaryOp::Add, word, pointer, operand))
}

pub fn thread_pointer(cpu: Subtarget, b: &mut Builder) -> Operand {
    let Some(number) = cpu.thread_register() else {
        return b.call_runtime("__aeabi_read_tp", Some(LowType::I32), &[]);
    };
    b.define_custom(op::TARGET_PURE, Ty::S32, Op::MRC as i32, &[Operand::small(number.into())])
}

/// A kernel keeps a guard for each task, past the thread pointer.
pub fn stack_guard(cpu: Subtarget, b: &mut Builder) -> Operand {
    if !matches!(b.module.flag("stack-protector-guard"), Some(Flag::String(it)) if &**it == "tls") {
        return memory::load_global_stack_guard(b);
    }
    let offset = b.module.int_flag("stack-protector-guard-offset") as i32;
    let (pointer, memory) = (thread_pointer(cpu, b), Memory::aligned(Align::covering(4)));
    b.load(LowType::I32, pointer, offset.into(), Memory { volatile: true, ..memory })
}
