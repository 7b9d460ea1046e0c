//! What shared passes ask about optimised code.

use machine::Tuning;
use mir::{Function, Inst, Ty};

use crate::Mips;
use crate::inst::Op;

impl Tuning for Mips {
    fn word(&self) -> Ty {
        Ty::S32
    }

    fn repeat_cost(&self, _: &Function, inst: &Inst) -> u8 {
        let value = inst.operands[1];
        match Op::of(inst) {
            Some(Op::Constant) if i16::try_from(value.as_raw()).is_ok() => 1,
            Some(Op::Address) if value.slot().is_some() => 1,
            _ => 2,
        }
    }
}
