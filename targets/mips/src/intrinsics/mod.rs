//! The target's own intrinsics.

use ir::Result;
use lower::{Builder, IntrinsicCall};
use mir::Operand;

use crate::abi::thread_local::thread_pointer;

pub fn lower(b: &mut Builder, call: &IntrinsicCall) -> Result<Vec<Operand>> {
    match call.name {
        "thread.pointer" | "thread.pointer.p0" => Ok(vec![thread_pointer(b)]),
        _ => Err(call.unsupported()),
    }
}
