//! What shared passes ask about optimised code.

use machine::Tuning;
use mir::{Function, Inst, Ty};

use crate::immediate::{fits, halves};
use crate::inst::{Op, views};
use crate::regs::FLOATS;
use crate::subtarget::Subtarget;

impl Tuning for Subtarget {
    fn word(&self) -> Ty {
        self.platform.word
    }

    fn spare_pointers(&self) -> usize {
        self.registers.without(FLOATS).count() as usize * 2 / 5
    }

    fn repeat_cost(&self, _: &Function, inst: &Inst) -> u8 {
        match (inst.view(), inst.view()) {
            (Some(views::Constant { op: Op::Constant, low, high, .. }), _) if high == low >> 31 => {
                if fits(low) || halves(low).1 == 0 {
                    1
                } else {
                    2
                }
            }
            (Some(views::Constant { low: 0, high: 0, .. }), _) => 1,
            (Some(_), _) => 3,
            (_, Some(views::Address { base, .. })) if base.slot().is_some() => 1,
            _ => 2,
        }
    }
}
