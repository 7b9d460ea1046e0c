//! The operands of an idiom: integers that need fewer bits than their lanes have.

use ir::{CastOp, Op, Value};
use mir::{LowType, Operand};

use crate::builder::sign_extend;
use crate::translate::Translator;

/// A kind of integer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Range {
    pub bits: u32,
    pub signed: bool,
}

impl Range {
    /// The cast that extends it.
    pub fn extension(self) -> CastOp {
        if self.signed { CastOp::SExt } else { CastOp::ZExt }
    }

    /// The first of two things if it is unsigned, and otherwise the second.
    pub fn pick<T>(self, unsigned: T, signed: T) -> T {
        if self.signed { signed } else { unsigned }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Term {
    /// A vector, or a scalar for every lane, before it was extended.
    Extended(Value, Range),
    /// In every lane, sign-extended.
    Constant(i64),
}

impl Term {
    pub fn fits(self, Range { bits, signed }: Range) -> bool {
        match self {
            Self::Extended(_, own) if own.signed == signed => own.bits <= bits,
            Self::Extended(_, own) => signed && own.bits < bits,
            Self::Constant(value) if signed => sign_extend(value, bits) == value,
            Self::Constant(value) => value >> bits == 0,
        }
    }
}

/// The narrowest lanes that hold all of `terms`, if they have at most half of `bits`.
pub(super) fn narrowest(terms: &[Term], bits: u32) -> Option<Range> {
    let widths = [8, 16, 32].into_iter().filter(|&narrow| 2 * narrow <= bits);
    let mut ranges = widths.flat_map(|bits| [false, true].map(|signed| Range { bits, signed }));
    ranges.find(|&range| terms.iter().all(|term| term.fits(range)))
}

impl Translator<'_, '_> {
    /// The constant in every lane, sign-extended.
    pub(super) fn uniform(&mut self, value: Value) -> Option<i64> {
        let bits = self.type_of(value).filter(|ty| ty.bits <= 64)?.bits;
        Some(sign_extend(self.scope.bits(value)? as i64, bits))
    }

    pub(super) fn term(&mut self, value: Value) -> Option<Term> {
        let Some(mut op) = self.op_of(value) else {
            return self.uniform(value).map(Term::Constant);
        };
        if let Op::Shuffle { first, mask, .. } = *op
            && let Op::InsertElement { element, index, .. } = *self.op_of(first)?
            && [mask, index].map(|it| self.scope.bits(it)) == [Some(0); 2]
        {
            op = self.op_of(element)?;
        }
        let Op::Cast(cast @ (CastOp::ZExt | CastOp::SExt), narrow) = *op else { return None };
        let bits = self.type_of(narrow).filter(|ty| ty.bits > 1)?.bits;
        Some(Term::Extended(narrow, Range { bits, signed: cast == CastOp::SExt }))
    }

    /// Two terms that are not both constants.
    pub(super) fn terms(&mut self, [x, y]: [Value; 2]) -> Option<[Term; 2]> {
        Some([self.term(x)?, self.term(y)?])
            .filter(|it| !matches!(it, [Term::Constant(_), Term::Constant(_)]))
    }

    /// A term as a `ty`, in which it fits.
    pub(super) fn term_as(&mut self, term: Term, ty: LowType) -> Option<Operand> {
        let (narrow, range) = match term {
            Term::Constant(value) => return Some(self.b.int(ty, value)),
            Term::Extended(narrow, range) => (narrow, range),
        };
        let (from, value) = (self.type_of(narrow)?, self.operand(narrow)?);
        let value = self.b.cast(range.extension(), from, ty.with_lanes(from.lanes), value);
        Some(if from.is_vector() { value } else { self.b.splat(ty, value) })
    }

    pub(super) fn terms_as(&mut self, [x, y]: [Term; 2], ty: LowType) -> Option<[Operand; 2]> {
        Some([self.term_as(x, ty)?, self.term_as(y, ty)?])
    }
}
