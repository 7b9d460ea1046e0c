//! What lowering asks of this target.

mod intrinsics;
mod routines;
mod spaces;

use ir::{Error, Result};
use lower::abi::{Abi, CallLayout, Convention, Signature};
use lower::assembly::{Constraint, Dialect, Registers, Wanted};
use lower::{Builder, InlineRoutines, IntrinsicCall, Lowering, Rules, Spaces};
use mir::assembly::{Register, Syntax};
use mir::{LowType, Operand, PReg, RegSet, Ty};

use crate::{AmdGpu, abi, legal, regs};

impl Abi for AmdGpu {
    fn convention<'a>(&'a self, signature: &'a Signature) -> Result<Box<dyn Convention + 'a>> {
        abi::convention(signature)
    }
}

impl Lowering for AmdGpu {
    fn rules(&self) -> Rules {
        legal::rules()
    }

    /// The convention has refused every function that could ask.
    fn save_unnamed(&self, _: &mut Builder, _: &CallLayout, _: &[Operand]) -> Operand {
        Operand::ZERO
    }

    fn va_arg(&self, _: &mut Builder, _: Operand, _: LowType) -> Result<Operand> {
        Err(Error::new("AMDGPU has no variadic functions"))
    }

    fn thread_local_address(&self, _: &mut Builder, _: Operand) -> Result<Operand> {
        Err(Error::new("AMDGPU has no thread-local variables"))
    }

    fn spaces(&self) -> Option<&dyn Spaces> {
        Some(self)
    }

    fn inline_routines(&self) -> Option<InlineRoutines> {
        Some(routines::build)
    }

    fn takes_intrinsic(&self, name: &str) -> bool {
        intrinsics::is_native(name)
    }

    fn intrinsic(&self, b: &mut Builder, call: &IntrinsicCall) -> Result<Vec<Operand>> {
        intrinsics::lower(b, call)
    }

    fn assembly(&self) -> &dyn Dialect {
        self
    }
}

static SYNTAX: Syntax = Syntax {
    comment: ";",
    private_prefix: ".L",
    jump: "s_branch",
    push: [0, 0],
    intel: None,
    unused_registers: &[],
    stack_pointer: regs::SP,
    any_register: regs::s(0),
    link_register: None,
};

/// Only empty statements can be compiled, and those do not mind where their operands are.
impl Dialect for AmdGpu {
    fn syntax(&self) -> &'static Syntax {
        &SYNTAX
    }

    fn constraint(&self, code: &str, operand: Wanted) -> Option<Constraint> {
        let ty =
            operand.ty.filter(|it| matches!(code, "r" | "s" | "v") && it.total_bits() <= 64)?;
        let carrier = if ty.total_bits() <= 32 { Ty::S32 } else { Ty::S64 };
        Some(Constraint::Registers(Registers::any(carrier)))
    }

    fn register(&self, _: &str) -> Option<Register> {
        None
    }

    fn starting_at(&self, _: Register, _: LowType) -> Option<Registers> {
        None
    }

    fn off_limits(&self, _: Ty) -> RegSet {
        RegSet::EMPTY
    }

    fn spare_registers(&self) -> Vec<PReg> {
        Vec::new()
    }
}
