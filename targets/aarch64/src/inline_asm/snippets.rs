//! The operations that are spelled as inline assembly.

use lower::assembly::{FloatControl, Purpose, Snippet};
use mir::LowType;

use crate::intrinsics::system;
use crate::subtarget::Subtarget;

/// The fields of PSTATE, which `msr` sets to an immediate.
const STATE_FIELDS: [&str; 9] =
    ["spsel", "daifset", "daifclr", "pan", "uao", "dit", "ssbs", "tco", "allint"];

pub fn float_controls(cpu: &Subtarget) -> Vec<FloatControl> {
    let (save, load) = ("mrs x16, fpcr\n\tstr w16, [$0]", "ldr w16, [$0]\n\tmsr fpcr, x16");
    cpu.has_simd.then(|| FloatControl::new(save, load, 22)).into_iter().collect()
}

pub fn snippet(cpu: &Subtarget, purpose: Purpose) -> Option<Snippet> {
    Some(match purpose {
        Purpose::Read { register, ty: LowType::I64 } => {
            Snippet::new(format!("mrs $0, {}", system_register(register)?), "=r")
        }
        Purpose::Write { register, constant: Some(value), .. }
            if STATE_FIELDS.contains(&&*register.to_ascii_lowercase()) =>
        {
            Snippet::new(format!("msr {register}, #{value}"), "~{memory}")
        }
        Purpose::Write { register, ty: LowType::I64, .. } => {
            Snippet::new(format!("msr {}, $0", system_register(register)?), "r,~{memory}")
        }
        Purpose::Intrinsic { name, .. } => system::snippet(cpu, name)?,
        _ => return None,
    })
}

/// LLVM names one by its name, or as `op0:op1:CRn:CRm:op2`.
fn system_register(name: &str) -> Option<String> {
    match name.split(':').collect::<Vec<_>>()[..] {
        [name] => Some(name.to_owned()),
        // As in ACLE, `op0` may lack its high bit.
        [op0, op1, n, m, op2] => {
            Some(format!("s{}_{op1}_c{n}_c{m}_{op2}", op0.parse::<u8>().ok()? | 2))
        }
        _ => None,
    }
}
