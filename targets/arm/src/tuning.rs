//! What shared passes ask about optimised code.

use machine::Tuning;
use mir::{Access, Function, Inst, Ty};

use crate::subtarget::Subtarget;

impl Tuning for Subtarget {
    fn word(&self) -> Ty {
        Ty::S32
    }

    fn indexes(&self, ty: Ty, access: Access, scale: i64, has_offset: bool) -> bool {
        let shifts = self.is_thumb() && !self.is_thumb1()
            || !self.is_thumb() && access.bytes() != 2 && !access.signed;
        ty.is_int() && !has_offset && (scale == 1 || shifts && matches!(scale, 2 | 4 | 8))
    }

    fn spare_pointers(&self) -> usize {
        if self.is_thumb1() { 2 } else { 4 }
    }

    fn repeat_cost(&self, function: &Function, inst: &Inst) -> u8 {
        let value = inst.operands[1];
        let is_short = function.signed(value, Ty::S32).is_some_and(|it| (-256..256).contains(&it));
        1 + u8::from(!is_short && value.slot().is_none())
    }

    fn save_cost(&self) -> f32 {
        0.2
    }
}
