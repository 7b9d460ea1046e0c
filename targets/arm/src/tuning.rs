//! What shared passes ask about optimised code.

use std::ops::RangeInclusive;

use machine::{Backend, Tuning};
use mir::{Access, Function, Goal, Inst, Order, RegSet, Ty};

use crate::inst::{ARGUMENT, SYMBOL_ADDRESS};
use crate::regs::{CALLER_SAVED, CORE, IP, LOW, LR};
use crate::subtarget::Subtarget;

impl Tuning for Subtarget {
    fn word(&self) -> Ty {
        Ty::S32
    }

    fn indexes(&self, ty: Ty, access: Access, scale: i64, has_offset: bool) -> bool {
        let shifts = match self.is_thumb() {
            true => !self.is_thumb1(),
            false => access.bytes() != 2 && !access.signed,
        };
        ty.is_int() && !has_offset && (scale == 1 || shifts && matches!(scale, 2 | 4 | 8))
    }

    fn offsets(&self, ty: Ty, access: Access) -> RangeInclusive<i32> {
        match access.bytes() as i32 {
            _ if !ty.is_int() => -1020..=1020,
            bytes if self.is_thumb1() => 0..=31 * bytes,
            _ if self.is_thumb() => -255..=4095,
            bytes if bytes == 2 || access.signed => -255..=255,
            _ => -4095..=4095,
        }
    }

    fn steps(&self, ty: Ty, access: Access) -> bool {
        let has_form = !self.is_thumb1() || access.bytes() == 4 && access.is_aligned;
        access.order == Order::Plain && (has_form || !ty.is_int())
    }

    fn pairs(&self, ty: Ty, access: Access, offset: i32) -> bool {
        let is_thumb2 = self.is_thumb() && !self.is_thumb1();
        is_thumb2 && ty == Ty::S32 && access.is_aligned && offset.unsigned_abs() <= 1020
    }

    fn long_registers(&self) -> RegSet {
        if self.is_thumb() && !self.is_thumb1() { CORE.without(LOW) } else { RegSet::EMPTY }
    }

    fn frameless_registers(&self) -> RegSet {
        let usable = CALLER_SAVED.without(RegSet::of(&[IP, LR]));
        if self.handler_offset.is_some() { RegSet::EMPTY } else { usable }
    }

    fn fuse(&self, function: &mut Function) {
        crate::fusion::run(self, &self.isa(), function);
    }

    fn spare_pointers(&self) -> usize {
        if self.is_thumb1() { 2 } else { 4 }
    }

    fn repeat_cost(&self, function: &Function, inst: &Inst) -> u8 {
        let value = inst.operands[1];
        match inst.opcode {
            ARGUMENT => 2,
            SYMBOL_ADDRESS if self.pic => 3,
            _ if value.slot().is_some() => 1,
            _ => {
                let word = function.constant(value).map(|bits| bits as u32);
                1 + u8::from(word.and_then(|word| self.single_move(word)).is_none())
            }
        }
    }

    fn save_cost(&self) -> f32 {
        if self.goal == Goal::Speed { 0.2 } else { 0.05 }
    }
}
