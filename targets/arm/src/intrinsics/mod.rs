//! The target's own intrinsics.

mod acle;
mod neon;

use ir::Result;
use lower::{Builder, IntrinsicCall};
use mir::Operand;

use crate::abi;
use crate::subtarget::Subtarget;

pub fn lower(cpu: Subtarget, b: &mut Builder, call: &IntrinsicCall) -> Result<Vec<Operand>> {
    if matches!(call.name, "thread.pointer" | "thread.pointer.p0") {
        return Ok(vec![abi::thread_local::thread_pointer(cpu, b)]);
    }
    acle::lower(cpu, b, call).unwrap_or_else(|| neon::lower(cpu, b, call))
}
