//! Idioms that end in a truncation: averages, upper halves of products, saturation and shifts.

use ir::BinaryOp::{AShr, Add, LShr, Mul};
use ir::{CastOp, Value};
use mir::generic::NarrowShift;
use mir::{LowType, Opcode, Operand, Ty, op};
use smallvec::{SmallVec, smallvec};

use super::terms::{Range, Term};
use crate::Builder;
use crate::legalize::vectors::halves;
use crate::translate::Translator;

/// The type in which `opcode` makes the registers of a `ty`, if it can.
fn narrow_part(b: &Builder, opcode: Opcode, ty: LowType) -> Option<Ty> {
    b.rules.legal_part(opcode, b.piece_type(ty)?)
}

/// Halves the lanes of a `wide`. `define` makes a register from one or two.
fn halve(
    b: &mut Builder,
    (wide, value): (LowType, Operand),
    part: Ty,
    define: impl Fn(&mut Builder, [Operand; 2]) -> Operand,
) -> Option<Operand> {
    let sources = halves::cut(b, wide, value, b.piece_type(wide)?.with_bits(part.bits().max(128)));
    let pairs =
        sources.chunks(2).map(|pair| [pair[0], pair.get(1).copied().unwrap_or(Operand::NONE)]);
    let parts = pairs.map(|pair| define(b, pair)).collect();
    Some(halves::join(b, wide.with_int(wide.bits / 2), parts, part))
}

impl Translator<'_, '_> {
    pub(super) fn narrowing(
        &mut self,
        from: LowType,
        to: LowType,
        value: Value,
    ) -> Option<Operand> {
        let shift = self.operands_of(LShr, value).or_else(|| self.operands_of(AShr, value));
        let Some([shifted, amount]) = shift else { return self.saturation(from, to, value) };
        let amount = u32::try_from(self.uniform(amount)?).ok()?;
        let whole = match amount {
            1 => self.average(to, shifted),
            _ if amount == to.bits => {
                self.on_terms(to, self.operands_of(Mul, shifted), [op::UMUL_HIGH, op::SMUL_HIGH])
            }
            _ => None,
        };
        whole.or_else(|| self.narrow_shift(from, to, shifted, amount))
    }

    /// One of two opcodes, for unsigned or for signed lanes, if both operands fit a `ty`.
    fn on_terms(
        &mut self,
        ty: LowType,
        operands: Option<[Value; 2]>,
        opcodes: [Opcode; 2],
    ) -> Option<Operand> {
        let terms = self.terms(operands?)?;
        let ranges = [false, true].map(|signed| Range { bits: ty.bits, signed });
        let fits = |it: &(Range, Opcode)| terms.iter().all(|term: &Term| term.fits(it.0));
        let (_, opcode) = ranges.into_iter().zip(opcodes).find(fits)?;
        narrow_part(self.b, opcode, ty)?;
        let operands = self.terms_as(terms, ty)?;
        self.b.try_native(opcode, ty, operands)
    }

    /// The two other terms of a sum of three, of which one is this constant.
    fn beside_constant(&mut self, sum: Value, constant: i64) -> Option<[Value; 2]> {
        let [x, y] = self.operands_of(Add, sum)?;
        [(x, y), (y, x)].into_iter().find_map(|(inner, last)| {
            let mut terms: SmallVec<[Value; 3]> = smallvec![last];
            terms.extend(self.operands_of(Add, inner)?);
            terms.remove(terms.iter().position(|&it| self.uniform(it) == Some(constant))?);
            Some([terms[0], terms[1]])
        })
    }

    fn average(&mut self, ty: LowType, sum: Value) -> Option<Operand> {
        match self.beside_constant(sum, 1) {
            Some(operands) => self.on_terms(ty, Some(operands), [op::UAVERAGE_UP, op::SAVERAGE_UP]),
            None => self.on_terms(
                ty,
                self.operands_of(Add, sum),
                [op::UAVERAGE_DOWN, op::SAVERAGE_DOWN],
            ),
        }
    }

    /// The bits that the shift brings in are dropped, so its kind does not matter.
    fn narrow_shift(
        &mut self,
        from: LowType,
        to: LowType,
        shifted: Value,
        amount: u32,
    ) -> Option<Operand> {
        let half =
            Some(from.with_int(from.bits / 2)).filter(|it| (1..=it.bits).contains(&amount))?;
        let (ty, rounding) = (narrow_part(self.b, op::NARROW_SHIFT, half)?, 1 << (amount - 1));
        // What rounds the result is added last, where the shift can do that.
        let value = match self.beside_constant(shifted, rounding) {
            None => self.operand(shifted)?,
            Some([x, y]) => {
                let (first, second) = (self.operand(x)?, self.operand(y)?);
                let sum = self.long_arithmetic(Add, from, x, y);
                let sum = sum.unwrap_or_else(|| self.b.binary(Add, from, first, second));
                self.b.binary_by(Add, from, sum, rounding)
            }
        };
        let value = halve(self.b, (from, value), ty, |b, [low, high]| {
            b.define_by(ty, |result| NarrowShift { ty, result, low, high, amount })
        })?;
        Some(self.b.cast(CastOp::Trunc, half, to, value))
    }

    /// What `value` is the extreme of, with this bound.
    fn bounded(&mut self, name: &str, value: Value, bound: i64) -> Option<Value> {
        let [inner, own] = self.arguments_of(name, value)?;
        (self.uniform(own)? == bound).then_some(inner)
    }

    fn clamped(&mut self, value: Value, least: i64, most: i64) -> Option<Value> {
        let orders = [
            [("smin", most), ("smax", least)],
            [("smax", least), ("smin", most)],
            [("umin", most), ("smax", 0)],
        ];
        let mut orders = orders.into_iter().take(if least == 0 { 3 } else { 2 });
        orders.find_map(|order| {
            order.into_iter().try_fold(value, |it, (name, bound)| self.bounded(name, it, bound))
        })
    }

    /// It goes by halves, of which only the last may change from signed to unsigned.
    fn saturation(&mut self, from: LowType, to: LowType, value: Value) -> Option<Operand> {
        let largest = (1i64 << to.bits) - 1;
        let (value, [earlier, last]) =
            if let Some(it) = self.clamped(value, !(largest >> 1), largest >> 1) {
                (it, [op::SNARROW_SAT; 2])
            } else if let Some(it) = self.clamped(value, 0, largest) {
                (it, [op::SNARROW_SAT, op::SUNARROW_SAT])
            } else {
                (self.bounded("umin", value, largest)?, [op::UNARROW_SAT; 2])
            };
        let widths = (to.bits.ilog2()..from.bits.ilog2()).rev().map(|power| 1 << power);
        let steps = widths.map(|bits| {
            let opcode = if bits == to.bits { last } else { earlier };
            Some((
                opcode,
                narrow_part(self.b, opcode, from.with_int(bits))?,
                from.with_int(2 * bits),
            ))
        });
        let steps: SmallVec<[_; 3]> = steps.collect::<Option<_>>()?;
        steps.into_iter().try_fold(self.operand(value)?, |value, (opcode, part, wide)| {
            halve(self.b, (wide, value), part, |b, pair| b.define(opcode, part, pair))
        })
    }
}
