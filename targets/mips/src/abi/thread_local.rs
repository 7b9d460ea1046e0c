//! The addresses of thread-local variables.

use ir::BinaryOp;
use lower::Builder;
use mir::{Operand, TlsModel, op};

/// The operations that `TARGET_PURE` stands for.
#[derive(Clone, Copy)]
pub enum Pure {
    ThreadPointer,
    /// The offset of a local-dynamic variable in its module's block.
    ModuleOffset,
}

fn pure(b: &mut Builder, operation: Pure, operand: Operand) -> Operand {
    b.define_custom(op::TARGET_PURE, b.rules.word, operation as i32, &[operand])
}

pub fn thread_pointer(b: &mut Builder) -> Operand {
    pure(b, Pure::ThreadPointer, Operand::NONE)
}

pub fn address(b: &mut Builder, symbol: Operand) -> Operand {
    let word = b.word();
    let model = symbol.symbol().and_then(|id| b.function.symbols[id].tls);
    let entry = b.define(op::TLS_ADDRESS, b.rules.word, [symbol]);
    if model >= Some(TlsModel::InitialExec) {
        let thread = thread_pointer(b);
        return b.binary(BinaryOp::Add, word, thread, entry);
    }
    let address = b.call_runtime("__tls_get_addr", Some(word), &[(word, entry)]);
    if model != Some(TlsModel::LocalDynamic) {
        return address;
    }
    let offset = pure(b, Pure::ModuleOffset, symbol);
    b.binary(BinaryOp::Add, word, address, offset)
}
