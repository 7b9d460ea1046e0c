//! Arithmetic on extended integers, done before they are extended.

use ir::BinaryOp::{self, Mul, Sub};
use ir::{CastOp, Op, Value};
use mir::generic::Long;
use mir::{Cond, LowType, Opcode, Operand, op};

use super::terms::{Range, Term, narrowest};
use crate::Builder;
use crate::legalize::vectors::halves;
use crate::translate::Translator;

/// The width of what `UMUL_LONG` and its kin make.
const LONG_BITS: u32 = 128;

fn long_opcode(operation: BinaryOp, range: Range) -> Opcode {
    match operation {
        Mul => range.pick(op::UMUL_LONG, op::SMUL_LONG),
        Sub => range.pick(op::USUB_LONG, op::SSUB_LONG),
        _ => range.pick(op::UADD_LONG, op::SADD_LONG),
    }
}

/// The sums, differences or products of two `narrow`, in lanes twice as wide.
pub(super) fn long(
    b: &mut Builder,
    operation: BinaryOp,
    (narrow, range): (LowType, Range),
    operands: [Operand; 2],
) -> Option<Operand> {
    let (wide, opcode) = (narrow.with_int(2 * narrow.bits), long_opcode(operation, range));
    let (ty, piece) = (b.piece_type(wide)?.with_bits(LONG_BITS), b.piece_type(narrow)?);
    if !b.rules.is_legal(opcode, ty) {
        let [x, y] = operands.map(|value| b.cast(range.extension(), narrow, wide, value));
        return Some(b.binary(operation, wide, x, y));
    }
    let part = piece.with_bits(piece.bits().min(LONG_BITS));
    let [x, y] = operands.map(|value| halves::cut(b, narrow, value, part));
    let parts = (0..wide.total_bits().div_ceil(LONG_BITS) as usize).map(|at| {
        let (a, second, is_upper) = (x[at / 2], y[at / 2], at % 2 == 1);
        b.define_by(ty, |result| Long { opcode, ty, result, a, b: second, is_upper })
    });
    let parts = parts.collect();
    Some(halves::join(b, wide, parts, ty))
}

/// The magnitudes of the differences, as unsigned lanes.
pub(super) fn distance(
    b: &mut Builder,
    ty: LowType,
    range: Range,
    [x, y]: [Operand; 2],
) -> Operand {
    b.try_native(range.pick(op::UDISTANCE, op::SDISTANCE), ty, [x, y]).unwrap_or_else(|| {
        let less = range.pick(Cond::Ult, Cond::Slt);
        let [larger, smaller] = [less.swapped(), less].map(|cond| b.extreme(cond, ty, x, y));
        b.binary(Sub, ty, larger, smaller)
    })
}

impl Translator<'_, '_> {
    /// Without instructions for it, only a product gains from lanes that are narrower than its own.
    pub(super) fn long_arithmetic(
        &mut self,
        operation: BinaryOp,
        ty: LowType,
        x: Value,
        y: Value,
    ) -> Option<Operand> {
        let terms = self.terms([x, y])?;
        let range = narrowest(&terms, ty.bits)?;
        let (narrow, wide) = (ty.with_int(range.bits), ty.with_int(2 * range.bits));
        let result = self.b.piece_type(wide)?.with_bits(LONG_BITS);
        let is_native = self.b.rules.is_legal(long_opcode(operation, range), result);
        (is_native || operation == Mul && wide != ty).then_some(())?;
        let operands = self.terms_as(terms, narrow)?;
        let value = long(self.b, operation, (narrow, range), operands)?;
        let extension = if operation == Sub { CastOp::SExt } else { range.extension() };
        Some(self.b.cast(extension, wide, ty, value))
    }

    /// The terms of `abs(x - y)`, and the lanes that hold them.
    pub(super) fn as_distance(&mut self, ty: LowType, op: &Op) -> Option<([Term; 2], Range)> {
        let ("abs", &[difference, _]) = self.as_intrinsic(op)? else { return None };
        let terms = self.terms(self.operands_of(Sub, difference)?)?;
        Some((terms, narrowest(&terms, ty.bits)?))
    }

    pub(super) fn widened_distance(&mut self, ty: LowType, op: &Op) -> Option<Operand> {
        let (terms, range) = self.as_distance(ty, op)?;
        let narrow = ty.with_int(range.bits);
        let operands = self.terms_as(terms, narrow)?;
        let distance = distance(self.b, narrow, range, operands);
        Some(self.b.cast(CastOp::ZExt, narrow, ty, distance))
    }

    /// `max(x, y) - min(x, y)`.
    pub(super) fn span(&mut self, ty: LowType, larger: Value, smaller: Value) -> Option<Operand> {
        let kinds = [("umax", "umin", op::UDISTANCE), ("smax", "smin", op::SDISTANCE)];
        kinds.into_iter().find_map(|(max, min, opcode)| {
            let ([x, y], others) =
                (self.arguments_of(max, larger)?, self.arguments_of(min, smaller)?);
            (others == [x, y] || others == [y, x]).then_some(())?;
            let operands = [self.operand(x)?, self.operand(y)?];
            self.b.try_native(opcode, ty, operands)
        })
    }
}
