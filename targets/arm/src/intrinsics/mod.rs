//! The target's own intrinsics. `TARGET_EFFECT` carries the opcode of one that is an instruction.

mod neon;

use ir::{Error, Result};
use lower::{Builder, IntrinsicCall};
use mir::{Operand, Ty, op};
use target::Feature;

use crate::abi;
use crate::inst::*;
use crate::subtarget::{Subtarget, V6K, V7};

/// Those that take one number below a limit and give nothing, with the feature that each needs.
const SYSTEM: [(&str, Op, usize, Feature); 4] = [
    ("arm.hint", Op::HINT, HINTS.len(), V6K),
    ("arm.dmb", Op::DMB, 16, V7),
    ("arm.dsb", Op::DSB, 16, V7),
    ("arm.isb", Op::ISB, 16, V7),
];

pub fn lower(cpu: Subtarget, b: &mut Builder, call: &IntrinsicCall) -> Result<Vec<Operand>> {
    if matches!(call.name, "thread.pointer" | "thread.pointer.p0") {
        return Ok(vec![abi::thread_local::thread_pointer(cpu, b)]);
    }
    let row = SYSTEM.iter().find(|row| row.0 == call.name && cpu.has(row.3));
    let (Some(&(name, opcode, limit, _)), &[(_, number)], []) = (row, call.arguments, call.results)
    else {
        return neon::lower(b, call);
    };
    if b.function.constant(number).is_none_or(|number| number >= limit as u128) {
        return Err(Error::new(format!("`llvm.{name}` takes a constant below {limit}")));
    }
    b.define_custom(op::TARGET_EFFECT, Ty::S32, opcode as i32, &[number]);
    Ok(Vec::new())
}
