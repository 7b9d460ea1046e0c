//! Inline assembly, of which only empty statements can be compiled.

use lower::assembly::{Constraint, Dialect, Registers, Wanted};
use mir::assembly::{Register, Syntax};
use mir::{LowType, PReg, RegSet, Ty};

use crate::features::SIMD128;
use crate::subtarget::Subtarget;

static SYNTAX: Syntax = Syntax {
    comment: "#",
    private_prefix: ".L",
    jump: "br",
    push: [0, 0],
    intel: None,
    unused_registers: &[],
    stack_pointer: PReg::new(31),
    any_register: PReg::new(0),
    link_register: None,
};

impl Dialect for Subtarget {
    fn syntax(&self) -> &'static Syntax {
        &SYNTAX
    }

    fn constraint(&self, code: &str, operand: Wanted) -> Option<Constraint> {
        let ty = operand.ty.filter(|_| code == "r")?;
        let carrier = match ty.exact() {
            Some(exact @ (Ty::F32 | Ty::F64)) => exact,
            Some(exact) if Ty::VECTORS.contains(&exact) && self.has(SIMD128) => exact,
            _ if ty.total_bits() <= 32 => Ty::S32,
            _ => (ty.total_bits() <= 64).then_some(Ty::S64)?,
        };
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
