//! The system's intrinsics. `TARGET_PURE` and `TARGET_EFFECT` carry an instruction's opcode.

mod neon;
mod trampoline;

use ir::{Error, Result};
use lower::{Builder, IntrinsicCall};
use mir::{Operand, Ty, op};

use crate::inst::Op;

/// Those that take one number below the limit, and give nothing.
const SYSTEM: [(&str, Op, i64); 4] = [
    ("aarch64.hint", Op::Hint, 128),
    ("aarch64.dmb", Op::Dmb, 16),
    ("aarch64.dsb", Op::Dsb, 16),
    ("aarch64.isb", Op::Isb, 16),
];

pub fn lower(b: &mut Builder, call: &IntrinsicCall) -> Result<Vec<Operand>> {
    if matches!(call.name, "thread.pointer" | "thread.pointer.p0") {
        return Ok(vec![b.define_custom(op::TARGET_PURE, Ty::S64, Op::ThreadPointer as i32, &[])]);
    } else if call.name == "init.trampoline" {
        return trampoline::init(b, call).map(|()| Vec::new());
    } else if matches!(call.name, "readcyclecounter" | "readsteadycounter") {
        return Ok(vec![b.define_custom(op::TARGET_EFFECT, Ty::S64, Op::VirtualCount as i32, &[])]);
    }
    let row = SYSTEM.iter().find(|row| row.0 == call.name && call.results.is_empty());
    let (Some(&(name, op, limit)), &[(_, number)]) = (row, call.arguments) else {
        return neon::lower(b, call);
    };
    if !b.function.signed(number, Ty::S32).is_some_and(|number| (0..limit).contains(&number)) {
        return Err(Error::new(format!("`llvm.{name}` takes a constant below {limit}")));
    }
    b.define_custom(op::TARGET_EFFECT, Ty::S64, op as i32, &[number]);
    Ok(Vec::new())
}
