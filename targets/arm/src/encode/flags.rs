//! Comparisons, and when the flags already say what one would.
//!
//! MIR keeps no flags between instructions, but the encoder sees which are neighbours in the end. So
//! in optimised code `subs; cmp #0; bne` loses its `cmp`, and so does a second test of the same values.

use mir::{Inst, Opcode, Operand};

use super::assembler::Flags;
use super::{Encoder, register};
use crate::inst::{views as own, *};

/// What the flags tell.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Told {
    Nothing,
    /// The sign of the value that the next instruction tests, and whether that is zero.
    Result,
    Comparison(Opcode, Shift, [Operand; 2]),
}

/// The condition that an instruction tests `value` for, if that is against zero.
fn zero_test(inst: &Inst, value: Operand) -> Option<Condition> {
    let (test, a, b) = match inst.opcode {
        BRANCH => inst.view().map(|own::Branch { test, a, b, .. }| (test, a, b))?,
        SET => inst.view().map(|own::Set { test, a, b, .. }| (test, a, b))?,
        SELECT => inst.view().map(|own::Select { test, a, b, .. }| (test, a, b))?,
        _ => return None,
    };
    (test.compare == CMP && a == value && b == Operand::ZERO).then_some(test.condition)
}

impl Encoder<'_, '_> {
    /// Decides whether `inst` must set the flags for the `next`.
    #[inline]
    pub(super) fn plan_flags(&mut self, inst: &Inst, next: Option<&Inst>) {
        let condition = next.and_then(|next| zero_test(next, inst.result()));
        let serves = condition.and_then(Condition::of_result).is_some() && self.can_set_flags(inst);
        self.told =
            std::mem::replace(&mut self.left, if serves { Told::Result } else { Told::Nothing });
        self.flags = if serves { Flags::Set } else { Flags::Any };
    }

    fn can_set_flags(&self, inst: &Inst) -> bool {
        match inst.view() {
            Some(own::WithNumber { opcode: ADD_CONSTANT | ADD_IN_PLACE, number, .. }) => {
                number != 0 && self.cpu.fits(number.unsigned_abs())
            }
            _ => matches!(format(inst.opcode), Format::Data | Format::Shift(_)),
        }
    }

    #[inline]
    pub(super) fn is_told(&self, test: Test, shift: Shift, operands: [Operand; 2]) -> bool {
        self.told == Told::Result || self.told == Told::Comparison(test.compare, shift, operands)
    }

    /// Sets the flags for a test, and gives the condition that then holds if it does. The shift is
    /// that of `b`.
    #[inline]
    pub(super) fn compare(&mut self, test: Test, shift: Shift, [a, b]: [Operand; 2]) -> Condition {
        match test.compare {
            _ if self.told == Told::Result => {
                return test.condition.of_result().expect("the plan has checked");
            }
            _ if self.is_told(test, shift, [a, b]) => {}
            VCMP => self.asm().float_compare(register(a), b.preg()),
            opcode => {
                let b = self.source(b, shift);
                self.asm().compare(opcode, register(a), b);
            }
        }
        test.condition
    }

    /// Says that the flags of the comparison outlast the instruction, whose result is `written`.
    #[inline]
    pub(super) fn keep_flags(
        &mut self,
        test: Test,
        shift: Shift,
        read: [Operand; 2],
        written: Operand,
    ) {
        let is_changed = |operand: &Operand| {
            operand.preg().zip(written.preg()).is_some_and(|(a, b)| a.mask().touches(b))
        };
        if self.told != Told::Result && !read.iter().any(is_changed) {
            self.left = Told::Comparison(test.compare, shift, read);
        }
    }
}
