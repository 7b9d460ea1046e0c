//! Reads [`Formula`]s at one step of the code.
//!
//! A value is often in no register while others that it follows from are. Its formula lists the
//! ways to it, the best first, and each step takes the first whose registers are all somewhere.
//!
//! ```text
//! %next = add %p, 4       Either(Stays(%next), Binary(Add, Stays(%p), Number(4)))
//! ```

use gimli::constants::*;

use super::places::push_value;
use super::{Formula, FormulaId, Operator, Place, Trace};
use crate::describe::Describer;
use crate::expression::extend;
use crate::stream::Stream;

pub struct Reading<'r, 'a> {
    describer: &'r Describer<'a>,
    trace: &'r Trace,
    step: u32,
    /// Every answer so far holds up to this step.
    pub until: u32,
}

impl<'r, 'a> Reading<'r, 'a> {
    pub fn at(describer: &'r Describer<'a>, trace: &'r Trace, step: u32) -> Self {
        Self { describer, trace, step, until: u32::MAX }
    }

    /// The way that holds here, with a register as its [`Formula::Fixed`] place.
    pub fn choose(&mut self, id: FormulaId) -> Option<Formula> {
        let formula = self.trace.formulas[id.0 as usize];
        match formula {
            Formula::Unknown | Formula::Halves(..) => None,
            Formula::Fixed(_) | Formula::Number(_) => Some(formula),
            Formula::Global(global) => self.describer.has_address(global).then_some(formula),
            Formula::Stays(followed) => {
                let stay = self.trace.stay_from(followed, self.step)?;
                let has_begun = stay.from <= self.step;
                self.until = self.until.min(if has_begun { stay.to } else { stay.from });
                has_begun.then_some(Formula::Fixed(stay.place))
            }
            Formula::Entry(followed) => {
                let register = self.trace.followed[followed as usize].entry?;
                Some(Formula::Fixed(Place::Entry(register)))
            }
            Formula::Either(first, second) => self.choose(first).or_else(|| self.choose(second)),
            Formula::Binary(_, a, b) => {
                self.choose(a).and_then(|_| self.choose(b)).map(|_| formula)
            }
            Formula::Extend { value, .. } => self.choose(value).map(|_| formula),
        }
    }

    /// Pushes the value of a formula that was [chosen](Self::choose).
    pub fn push(&mut self, chosen: Formula, out: &mut Stream) {
        match chosen {
            Formula::Fixed(place) => push_value(self.describer, self.trace, place, out),
            Formula::Global(global) => self.describer.global_address(global, out),
            Formula::Number(number) => {
                out.byte(DW_OP_consts.0);
                out.signed(number);
            }
            Formula::Binary(operator, a, b) => {
                [a, b].into_iter().for_each(|operand| self.push_operand(operand, out));
                out.byte(operation(operator).0);
            }
            Formula::Extend { value, bits, is_signed } => {
                self.push_operand(value, out);
                extend(out, bits.into(), is_signed, self.describer.encoding.address_bits());
            }
            _ => unreachable!("no other formula is chosen"),
        }
    }

    fn push_operand(&mut self, id: FormulaId, out: &mut Stream) {
        self.choose(id).into_iter().for_each(|chosen| self.push(chosen, out));
    }
}

fn operation(operator: Operator) -> DwOp {
    match operator {
        Operator::Add => DW_OP_plus,
        Operator::Subtract => DW_OP_minus,
        Operator::Multiply => DW_OP_mul,
        Operator::DivideSigned => DW_OP_div,
        Operator::And => DW_OP_and,
        Operator::Or => DW_OP_or,
        Operator::Xor => DW_OP_xor,
        Operator::ShiftLeft => DW_OP_shl,
        Operator::ShiftRight => DW_OP_shr,
        Operator::ShiftRightSigned => DW_OP_shra,
    }
}
