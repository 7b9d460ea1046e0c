//! What shared passes ask about optimised code.

use machine::Tuning;
use mir::{Function, Inst, Ty};

use crate::Mips;
use crate::inst::{Op, is_short_constant, views as own};

impl Tuning for Mips {
    fn word(&self) -> Ty {
        self.cpu.word
    }

    fn repeat_cost(&self, _: &Function, inst: &Inst) -> u8 {
        match Op::of(inst) {
            Some(Op::Constant) if is_short_constant(inst.parts::<own::Constant>().bits) => 1,
            Some(Op::LongConstant) => 4,
            Some(Op::Address) if inst.parts::<own::Address>().base.slot().is_some() => 1,
            Some(Op::Address) if !self.cpu.pic && !self.cpu.short_symbols => 6,
            _ => 2,
        }
    }
}
