//! Words that are linear in a loop's counter, and the code that makes their fixed terms before the loop.
//!
//! All arithmetic wraps as the target's word does, so a form equals its value bit for bit, and nothing
//! needs to be known about overflow.

use mir::generic::{Binary, Move};
use mir::{Function, Inst, Opcode, Operand, Ty, op};

/// `counter * scale + term + offset`.
#[derive(Clone, Copy, PartialEq)]
pub struct Linear {
    /// The index of a parameter of the loop's header. `scale` is zero only in a value that reads none.
    pub counter: usize,
    pub scale: i64,
    /// A value that the loop does not change, or nothing.
    pub term: Operand,
    pub offset: i64,
}

impl Linear {
    pub fn fixed(term: Operand, offset: i64) -> Self {
        Self { counter: 0, scale: 0, term, offset }
    }

    pub fn as_constant(self) -> Option<i64> {
        (self.scale == 0 && self.term.is_none()).then_some(self.offset)
    }
}

/// The instructions that go before a loop. Selection drops those that turn out not to be needed.
#[derive(Default)]
pub struct Setup {
    pub insts: Vec<Inst>,
    /// The loop has a product of words, so the target can make one.
    pub may_multiply: bool,
}

/// Builds forms, and their terms.
pub struct Algebra<'a> {
    pub function: &'a mut Function,
    pub setup: &'a mut Setup,
    pub word: Ty,
    /// Of the new instructions.
    pub origin: u32,
}

impl Algebra<'_> {
    /// Equal terms must be one operand, so each new one is sought among the others.
    const MOST_SETUP: usize = 64;

    fn wrap(&self, value: i64) -> i64 {
        if self.word == Ty::S32 { (value as i32).into() } else { value }
    }

    fn emit(&mut self, opcode: Opcode, a: Operand, b: Operand) -> Option<Operand> {
        let mut binaries = self.setup.insts.iter().filter_map(Inst::view::<Binary>);
        let wanted = (opcode, self.word, a, b);
        if let Some(known) = binaries.find(|it| (it.opcode, it.ty, it.a, it.b) == wanted) {
            return Some(known.result);
        } else if self.setup.insts.len() > Self::MOST_SETUP {
            return None;
        }
        let (ty, result) = (self.word, self.function.vregs.push(self.word).into());
        self.push(Binary { opcode, ty, result, a, b });
        Some(result)
    }

    fn push(&mut self, inst: impl Into<Inst>) {
        self.setup.insts.push(Inst { origin: self.origin, ..inst.into() });
    }

    fn multiply(&mut self, term: Operand, by: i64) -> Option<Operand> {
        match by {
            _ if term.is_none() || by == 1 => Some(term),
            0 => Some(Operand::NONE),
            ..0 => {
                let product = self.multiply(term, by.checked_neg()?)?;
                self.emit(op::SUB, Operand::ZERO, product)
            }
            _ if by.count_ones() == 1 => {
                self.emit(op::SHL, term, Operand::small(by.ilog2() as i16))
            }
            _ => {
                let by = self.function.int(by);
                self.setup.may_multiply.then(|| self.emit(op::MUL, term, by))?
            }
        }
    }

    pub fn sum(&mut self, a: Linear, b: Linear) -> Option<Linear> {
        if a.scale != 0
            && b.scale != 0
            && (a.counter != b.counter || self.wrap(a.scale.wrapping_add(b.scale)) == 0)
        {
            return None;
        }
        let term = match (a.term, b.term) {
            (only, Operand::NONE) | (Operand::NONE, only) => only,
            (first, second) => self.emit(op::ADD, first, second)?,
        };
        Some(Linear {
            counter: if a.scale == 0 { b.counter } else { a.counter },
            scale: self.wrap(a.scale.wrapping_add(b.scale)),
            term,
            offset: self.wrap(a.offset.wrapping_add(b.offset)),
        })
    }

    pub fn times(&mut self, a: Linear, by: i64) -> Option<Linear> {
        let by = self.wrap(by);
        let [scale, offset] = [a.scale, a.offset].map(|it| self.wrap(it.wrapping_mul(by)));
        let term = self.multiply(a.term, by)?;
        ((scale == 0) == (a.scale == 0)).then_some(Linear { scale, offset, term, ..a })
    }

    /// The result of an operation on two forms, if that is one.
    pub fn apply(&mut self, opcode: Opcode, a: Linear, b: Linear) -> Option<Linear> {
        match opcode {
            op::ADD => self.sum(a, b),
            op::SUB => self.times(b, -1).and_then(|b| self.sum(a, b)),
            op::SHL => self.times(a, 1i64.checked_shl(b.as_constant()?.try_into().ok()?)?),
            op::MUL => {
                self.setup.may_multiply = true;
                self.times(a, b.as_constant()?)
            }
            _ => None,
        }
    }

    /// The value of `form` when its counter is `count`, which is fixed.
    pub fn evaluate(&mut self, form: Linear, count: Linear) -> Option<Operand> {
        let moving = self.times(count, form.scale)?;
        let Linear { term, offset, .. } = self.sum(Linear { scale: 0, ..form }, moving)?;
        let constant = self.function.int(offset);
        match term {
            Operand::NONE => Some(constant),
            _ if offset == 0 => Some(term),
            _ => self.emit(op::ADD, term, constant),
        }
    }

    /// A value in a virtual register of the word's own type.
    pub fn in_register(&mut self, value: Operand) -> Operand {
        if value.vreg().is_some_and(|vreg| self.function.vregs[vreg] == self.word) {
            return value;
        }
        let (ty, result) = (self.word, self.function.vregs.push(self.word).into());
        self.push(Move { ty, result, value });
        result
    }
}
