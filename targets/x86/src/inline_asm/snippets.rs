//! The operations that are spelled as inline assembly.

use lower::assembly::{FloatControl, Purpose, Snippet};
use mir::LowType;

use crate::inst::Cc;
use crate::subtarget::{SSE, Subtarget, X87};

pub fn float_controls(target: &Subtarget) -> Vec<FloatControl> {
    let x87 = target.has(X87).then(|| FloatControl::new("fnstcw ($0)", "fldcw ($0)", 10));
    let sse = target.has(SSE).then(|| FloatControl::new("stmxcsr ($0)", "ldmxcsr ($0)", 13));
    x87.into_iter().chain(sse).collect()
}

/// `llvm.x86.atomic.OPERATION.cc` updates memory, and gives a condition of the flags.
pub fn snippet(target: &Subtarget, purpose: Purpose) -> Option<Snippet> {
    let Purpose::Intrinsic { name, arguments: &[_, (ty, _), (_, Some(cc @ ..16))] } = purpose
    else {
        return None;
    };
    let operation = name.strip_prefix("x86.atomic.")?.strip_suffix(".cc")?;
    let is_known = ["add", "sub", "and", "or", "xor"].contains(&operation)
        && [LowType::I8, LowType::I16, LowType::I32, target.word.into()].contains(&ty);
    let constraints = format!("={{@cc{}}},r,r,~{{memory}}", Cc::ALL[cc as usize].name());
    is_known.then(|| Snippet::new(format!("lock {operation} $2, ($1)"), constraints))
}
