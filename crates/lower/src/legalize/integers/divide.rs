//! Division and remainder: by shifts, by a reciprocal, natively, by a call, or bit by bit.
//!
//! The first of those ways that applies is taken, after both sides are extended to fill their
//! registers. A constant divisor `d` becomes a multiplier just above 2^k / d, where k is large enough
//! that the error never reaches the quotient: `x / 10` on 32 bits is `x * 0xcccccccd >> 35`. A
//! remainder that the target lacks is `x - x / d * d`.

use ir::BinaryOp;
use mir::op::{self, ADD, ASHR, LSHR, SDIV, SREM, SUB, UDIV, UREM};
use mir::{Cond, Goal, LowType, Opcode, Operand, Ty};

use crate::abi::Extension;
use crate::builder::{low_mask, sign_extend};
use crate::legalize::integers::{self, multiply};
use crate::{Builder, Form};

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
pub(crate) fn reciprocal(bits: u32, by: u128) -> (u128, bool) {
    let scale = 1u128 << (bits + by.ilog2());
    let is_exact = by - scale % by <= 1 << by.ilog2();
    (if is_exact { scale / by + 1 } else { scale * 2 / by + 1 }, is_exact)
}

pub(crate) fn divide(
    builder: &mut Builder,
    opcode: Opcode,
    ty: LowType,
    a: Operand,
    b: Operand,
) -> Operand {
    let signed = matches!(opcode, SDIV | SREM);
    let remainder = matches!(opcode, SREM | UREM);
    let word_bits = builder.widest().bits();
    let full = LowType::int(ty.bits.next_multiple_of(if ty.bits <= 32 { 32 } else { word_bits }));
    let extension = if signed { Extension::Sign } else { Extension::Zero };
    let [a, b] = [a, b].map(|value| builder.resize(ty, full, extension, value));

    let quotient = match builder.int_form(full.bits) {
        Form::Register(register) => {
            let divisor = builder.function.signed(b, register);
            if let (UREM, Some(divisor @ 1..)) = (opcode, divisor)
                && divisor.count_ones() == 1
            {
                return builder.arith_constant(op::AND, register, a, divisor - 1);
            }
            let division = if signed { SDIV } else { UDIV };
            let by_constant =
                divisor.and_then(|by| divide_by_constant(builder, signed, register, a, by));
            if by_constant.is_none() && builder.rules.is_legal(opcode, register) {
                return builder.define(opcode, register, [a, b]);
            }
            by_constant.or_else(|| builder.try_native(division, full, [a, b]))
        }
        Form::Words(2) => divide_by_shifts(builder, signed, full, a, b),
        _ => {
            let results = divide_bit_by_bit(builder, signed, full, a, b);
            return builder.resize(full, ty, Extension::Any, results[usize::from(remainder)]);
        }
    };
    match quotient {
        Some(quotient) if remainder => {
            let product = builder.binary(BinaryOp::Mul, full, quotient, b);
            builder.binary(BinaryOp::Sub, full, a, product)
        }
        Some(quotient) => quotient,
        None => {
            let name = routines(opcode)[(full.bits / 32).ilog2() as usize];
            builder.call_runtime(name, Some(full), &[(full, a), (full, b)])
        }
    }
}

/// A division that leaves nothing over, by the bits of a constant other than zero. The odd part of that has
/// an inverse modulo any power of two, of which each step of Newton's method doubles the right bits.
pub(crate) fn exactly(b: &mut Builder, signed: bool, ty: LowType, a: Operand, by: u64) -> Operand {
    let twos = by.trailing_zeros();
    let (shift, odd) = match signed {
        true => (BinaryOp::AShr, sign_extend(by as i64, ty.bits) >> twos),
        false => (BinaryOp::LShr, (by >> twos) as i64),
    };
    let improve = |guess: i64, _| guess.wrapping_mul(2i64.wrapping_sub(odd.wrapping_mul(guess)));
    let shifted = b.binary_by(shift, ty, a, twos.into());
    b.binary_by(BinaryOp::Mul, ty, shifted, (0..5).fold(odd, improve))
}

/// Two words by a constant power of two, or its negative. Kernels rely on this making no call.
fn divide_by_shifts(
    b: &mut Builder,
    signed: bool,
    ty: LowType,
    a: Operand,
    by: Operand,
) -> Option<Operand> {
    let spare = 128 - ty.bits;
    let top = b.pack_constants(b.members(by), ty.bits / 2)? << spare;
    let is_negative = signed && (top as i128) < 0;
    let size = if is_negative { top.wrapping_neg() } else { top } >> spare;
    if size < 2 || !size.is_power_of_two() {
        return None;
    }
    let (bits, shift) = (i64::from(ty.bits), i64::from(size.ilog2()));
    if !signed {
        return Some(b.binary_by(BinaryOp::LShr, ty, a, shift));
    }
    let sign = b.binary_by(BinaryOp::AShr, ty, a, bits - 1);
    let bias = b.binary_by(BinaryOp::LShr, ty, sign, bits - shift);
    let biased = b.binary(BinaryOp::Add, ty, a, bias);
    let quotient = b.binary_by(BinaryOp::AShr, ty, biased, shift);
    Some(if is_negative { b.negate(ty, quotient) } else { quotient })
}

/// Granlund and Montgomery, "Division by Invariant Integers using Multiplication".
fn divide_by_constant(
    b: &mut Builder,
    signed: bool,
    ty: Ty,
    a: Operand,
    by: i64,
) -> Option<Operand> {
    let bits = ty.bits();
    let size = if signed { by.unsigned_abs() } else { (by & low_mask(bits)) as u64 };
    let multiplies_high = ty != b.widest()
        || [op::UMUL_HIGH, op::UMUL_WIDE].iter().any(|&high| b.rules.is_legal(high, ty));
    let is_smallest = b.needs.goal == Goal::LeastSize;
    let divides = b.rules.divides_cheaply || is_smallest && b.rules.is_legal(SDIV, ty);
    let quotient = match (signed, size.is_power_of_two()) {
        (false, true) => b.shift(LSHR, ty, a, size.ilog2()),
        _ if divides && size > 1 => return None,
        (true, true) => {
            let sign = b.shift(ASHR, ty, a, bits - 1);
            let bias = b.shift(LSHR, ty, sign, bits - size.ilog2());
            let biased = b.arith(ADD, ty, a, bias);
            b.shift(ASHR, ty, biased, size.ilog2())
        }
        _ if size == 0 || size >> (bits - 1) != 0 || !multiplies_high || is_smallest => {
            return None;
        }
        (false, false) => unsigned_reciprocal(b, ty, a, size.into()),
        (true, false) => signed_reciprocal(b, ty, a, size.into()),
    };
    Some(if signed && by < 0 { b.arith(SUB, ty, Operand::ZERO, quotient) } else { quotient })
}

fn unsigned_reciprocal(b: &mut Builder, ty: Ty, a: Operand, by: u128) -> Operand {
    let (shift, (multiplier, is_exact)) = (by.ilog2(), reciprocal(ty.bits(), by));
    let multiplier = b.function.int(multiplier as i64);
    let mut high = multiply::high(b, false, ty, a, multiplier);
    if !is_exact {
        // The multiplier has one bit more than a register, so add `a` without overflow.
        let difference = b.arith(SUB, ty, a, high);
        let half = b.shift(LSHR, ty, difference, 1);
        high = b.arith(ADD, ty, half, high);
    }
    b.shift(LSHR, ty, high, shift)
}

fn signed_reciprocal(b: &mut Builder, ty: Ty, a: Operand, by: u128) -> Operand {
    let (bits, mut shift) = (ty.bits(), by.ilog2() - 1);
    let is_exact = by - (1u128 << (bits + shift)) % by <= 2 << shift;
    shift += u32::from(!is_exact);
    let multiplier = b.function.int(((1u128 << (bits + shift)) / by + 1) as i64);
    let mut high = multiply::high(b, true, ty, a, multiplier);
    if !is_exact {
        // The multiplier's top bit was read as a sign.
        high = b.arith(ADD, ty, high, a);
    }
    let floor = b.shift(ASHR, ty, high, shift);
    let negative = b.shift(LSHR, ty, a, bits - 1);
    b.arith(ADD, ty, floor, negative)
}

/// The quotient and remainder, by a loop that shifts and subtracts.
fn divide_bit_by_bit(
    builder: &mut Builder,
    signed: bool,
    ty: LowType,
    a: Operand,
    b: Operand,
) -> [Operand; 2] {
    if signed {
        let [(a, a_negative), (b, b_negative)] =
            [a, b].map(|value| integers::magnitude(builder, ty, value));
        let [quotient, remainder] = divide_bit_by_bit(builder, false, ty, a, b);
        let differ = builder.binary(BinaryOp::Xor, LowType::I1, a_negative, b_negative);
        return [(quotient, differ), (remainder, a_negative)].map(|(value, negative)| {
            let negated = builder.negate(ty, value);
            builder.select(ty, negative, negated, value)
        });
    }
    let start = [
        (ty, a),
        (ty, builder.zero(ty)),
        (LowType::I32, builder.int(LowType::I32, ty.bits.into())),
    ];
    let [quotient, remainder, _] =
        builder.repeat(start, |builder, [quotient, remainder, count]| {
            let shift_in = |builder: &mut Builder, value, bit| {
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
            ([quotient, remainder, count], builder.compare_with(Cond::Ne, LowType::I32, count, 0))
        });
    [quotient, remainder]
}
