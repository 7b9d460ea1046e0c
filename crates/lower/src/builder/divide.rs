//! Division and remainder: by shifts, by a reciprocal, natively, by a call, or bit by bit.

use ir::BinaryOp;
use mir::op::{self, ADD, ASHR, LSHR, MUL, SDIV, SREM, SUB, UDIV, UREM};
use mir::{Cond, LowType, Opcode, Operand, Ty};

use super::word::low_mask;
use super::{Builder, Form};
use crate::abi::Extension;

/// For 32, 64 and 128 bits.
fn routines(opcode: Opcode) -> [&'static str; 3] {
    match opcode {
        SDIV => ["__divsi3", "__divdi3", "__divti3"],
        UDIV => ["__udivsi3", "__udivdi3", "__udivti3"],
        SREM => ["__modsi3", "__moddi3", "__modti3"],
        _ => ["__umodsi3", "__umoddi3", "__umodti3"],
    }
}

/// What to multiply by for an unsigned division of `bits`, and whether it fits in as many.
pub(super) fn reciprocal(bits: u32, by: u128) -> (u128, bool) {
    let scale = 1u128 << (bits + by.ilog2());
    let is_exact = by - scale % by <= 1 << by.ilog2();
    (if is_exact { scale / by + 1 } else { scale * 2 / by + 1 }, is_exact)
}

impl Builder<'_> {
    pub(super) fn divide(
        &mut self,
        opcode: Opcode,
        ty: LowType,
        a: Operand,
        b: Operand,
    ) -> Operand {
        let signed = matches!(opcode, SDIV | SREM);
        let remainder = matches!(opcode, SREM | UREM);
        let word_bits = self.rules.word.bits();
        let full =
            LowType::int(ty.bits.next_multiple_of(if ty.bits <= 32 { 32 } else { word_bits }));
        let extension = if signed { Extension::Sign } else { Extension::Zero };
        let [a, b] = [a, b].map(|value| self.resize(ty, full, extension, value));

        let quotient = match self.int_form(full.bits) {
            Form::Register(register) => {
                let divisor = self.function.signed(b, register);
                if let (UREM, Some(divisor @ 1..)) = (opcode, divisor)
                    && divisor.count_ones() == 1
                {
                    return self.arith_constant(op::AND, register, a, divisor - 1);
                }
                let division = if signed { SDIV } else { UDIV };
                let by_constant =
                    divisor.and_then(|by| self.divide_by_constant(signed, register, a, by));
                if by_constant.is_none() && self.rules.is_legal(opcode, register) {
                    return self.define(opcode, register as u16, [a, b]);
                }
                by_constant.or_else(|| self.try_native(division, full, [a, b]))
            }
            Form::Words(2) => None,
            _ => {
                let results = self.divide_bit_by_bit(signed, full, a, b);
                return self.resize(full, ty, Extension::Any, results[usize::from(remainder)]);
            }
        };
        match quotient {
            Some(quotient) if remainder => {
                let product = self.binary(BinaryOp::Mul, full, quotient, b);
                self.binary(BinaryOp::Sub, full, a, product)
            }
            Some(quotient) => quotient,
            None => {
                let name = routines(opcode)[(full.bits / 32).ilog2() as usize];
                self.call_runtime(name, Some(full), &[(full, a), (full, b)])
            }
        }
    }

    /// Granlund and Montgomery, "Division by Invariant Integers using Multiplication".
    fn divide_by_constant(&mut self, signed: bool, ty: Ty, a: Operand, by: i64) -> Option<Operand> {
        let bits = ty.bits();
        let size = if signed { by.unsigned_abs() } else { (by & low_mask(bits)) as u64 };
        let multiplies_high = ty != self.rules.word
            || [op::UMUL_HIGH, op::UMUL_WIDE].iter().any(|&high| self.rules.is_legal(high, ty));
        let quotient = match (signed, size.is_power_of_two()) {
            (false, true) => self.shift(LSHR, ty, a, size.ilog2()),
            (true, true) => {
                let sign = self.shift(ASHR, ty, a, bits - 1);
                let bias = self.shift(LSHR, ty, sign, bits - size.ilog2());
                let biased = self.arith(ADD, ty, a, bias);
                self.shift(ASHR, ty, biased, size.ilog2())
            }
            _ if size == 0 || size >> (bits - 1) != 0 || !multiplies_high => return None,
            (false, false) => self.unsigned_reciprocal(ty, a, size.into()),
            (true, false) => self.signed_reciprocal(ty, a, size.into()),
        };
        Some(if signed && by < 0 { self.arith(SUB, ty, Operand::ZERO, quotient) } else { quotient })
    }

    fn unsigned_reciprocal(&mut self, ty: Ty, a: Operand, by: u128) -> Operand {
        let (shift, (multiplier, is_exact)) = (by.ilog2(), reciprocal(ty.bits(), by));
        let multiplier = self.function.int(multiplier as i64);
        let mut high = self.multiply_high(false, ty, a, multiplier);
        if !is_exact {
            // The multiplier has one bit more than a register, so add `a` without overflow.
            let difference = self.arith(SUB, ty, a, high);
            let half = self.shift(LSHR, ty, difference, 1);
            high = self.arith(ADD, ty, half, high);
        }
        self.shift(LSHR, ty, high, shift)
    }

    fn signed_reciprocal(&mut self, ty: Ty, a: Operand, by: u128) -> Operand {
        let (bits, mut shift) = (ty.bits(), by.ilog2() - 1);
        let is_exact = by - (1u128 << (bits + shift)) % by <= 2 << shift;
        shift += u32::from(!is_exact);
        let multiplier = self.function.int(((1u128 << (bits + shift)) / by + 1) as i64);
        let mut high = self.multiply_high(true, ty, a, multiplier);
        if !is_exact {
            // The multiplier's top bit was read as a sign.
            high = self.arith(ADD, ty, high, a);
        }
        let floor = self.shift(ASHR, ty, high, shift);
        let negative = self.shift(LSHR, ty, a, bits - 1);
        self.arith(ADD, ty, floor, negative)
    }

    /// The quotient and remainder, by a loop that shifts and subtracts.
    fn divide_bit_by_bit(
        &mut self,
        signed: bool,
        ty: LowType,
        a: Operand,
        b: Operand,
    ) -> [Operand; 2] {
        if signed {
            let [(a, a_negative), (b, b_negative)] = [a, b].map(|value| self.magnitude(ty, value));
            let [quotient, remainder] = self.divide_bit_by_bit(false, ty, a, b);
            let differ = self.binary(BinaryOp::Xor, LowType::I1, a_negative, b_negative);
            return [(quotient, differ), (remainder, a_negative)].map(|(value, negative)| {
                let negated = self.negate(ty, value);
                self.select(ty, negative, negated, value)
            });
        }
        let start =
            [(ty, a), (ty, self.zero(ty)), (LowType::I32, self.int(LowType::I32, ty.bits.into()))];
        let [quotient, remainder, _] =
            self.repeat(start, |builder, [quotient, remainder, count]| {
                let shift_in = |builder: &mut Self, value, bit| {
                    let doubled = builder.binary_by(BinaryOp::Shl, ty, value, 1);
                    let bit = builder.resize(LowType::I1, ty, Extension::Zero, bit);
                    builder.binary(BinaryOp::Or, ty, doubled, bit)
                };
                let next = builder.compare_with(Cond::Slt, ty, quotient, 0);
                let overflows = builder.compare_with(Cond::Slt, ty, remainder, 0);
                let remainder = shift_in(builder, remainder, next);
                let fits = builder.compare(Cond::Uge, ty, remainder, b);
                let fits = builder.binary(BinaryOp::Or, LowType::I1, fits, overflows);
                let reduced = builder.binary(BinaryOp::Sub, ty, remainder, b);
                let remainder = builder.select(ty, fits, reduced, remainder);
                let quotient = shift_in(builder, quotient, fits);
                let count = builder.arith_constant(SUB, Ty::S32, count, 1);
                (
                    [quotient, remainder, count],
                    builder.compare_with(Cond::Ne, LowType::I32, count, 0),
                )
            });
        [quotient, remainder]
    }

    /// The product of two scalars, and whether it overflowed.
    pub fn multiply_checked(
        &mut self,
        signed: bool,
        ty: LowType,
        a: Operand,
        b: Operand,
    ) -> [Operand; 2] {
        let extension = if signed { Extension::Sign } else { Extension::Zero };
        if ty == self.word() && !self.is_abstract {
            let word = self.rules.word;
            let (low, high) = (self.arith(MUL, word, a, b), self.multiply_high(signed, word, a, b));
            let fill =
                if signed { self.shift(ASHR, word, low, ty.bits - 1) } else { Operand::ZERO };
            return [low, self.compare_words(Cond::Ne, word, high, fill)];
        }
        let double = LowType::int((ty.bits * 2).max(32));
        let [a, b] = [a, b].map(|value| self.resize(ty, double, extension, value));
        let product = self.binary(BinaryOp::Mul, double, a, b);
        let low = self.resize(double, ty, Extension::Any, product);
        let again = self.resize(ty, double, extension, low);
        [low, self.compare(Cond::Ne, double, product, again)]
    }
}
