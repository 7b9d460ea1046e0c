//! What shared passes ask about optimised code.

use std::ops::RangeInclusive;

use machine::{Backend, Tuning};
use mir::{Access, Function, Inst, RegSet, Ty};

use crate::features::{ZCA, ZMMUL};
use crate::immediate::{fits, halves};
use crate::inst::{Op, views};
use crate::regs::{FLOATS, GENERAL, RA, SHORT};
use crate::subtarget::Subtarget;
use crate::widths;

impl Tuning for Subtarget {
    fn word(&self) -> Ty {
        self.platform.word
    }

    fn offsets(&self, _: Ty, _: Access) -> RangeInclusive<i32> {
        -2048..=2047
    }

    fn long_registers(&self) -> RegSet {
        if self.has(ZCA) { GENERAL.without(SHORT) } else { RegSet::EMPTY }
    }

    /// Without a multiplier, any product may be a call.
    fn frameless_registers(&self) -> RegSet {
        let is_plain = self.interrupt.is_none() && self.probe_step.is_none() && self.has(ZMMUL);
        if is_plain { (GENERAL | FLOATS).without(RA.units()) } else { RegSet::EMPTY }
    }

    fn spare_pointers(&self) -> usize {
        self.registers.without(FLOATS).count() as usize * 2 / 5
    }

    fn repeat_cost(&self, _: &Function, inst: &Inst) -> u8 {
        match (inst.view(), inst.view()) {
            (Some(views::Constant { op: Op::Constant, low, high, .. }), _) if high == low >> 31 => {
                1 + u8::from(!fits(low) && halves(low).1 != 0)
            }
            (Some(views::Constant { low: 0, high: 0, .. }), _) => 1,
            (Some(_), _) => 3,
            (_, Some(views::Address { base, .. })) if base.slot().is_some() => 1,
            _ => 2,
        }
    }

    fn fuse(&self, function: &mut Function) {
        if self.has(ZCA) && self.platform.is_64_bit() {
            widths::drop_suffixes(&self.isa(), &mut function.insts);
        }
    }
}
