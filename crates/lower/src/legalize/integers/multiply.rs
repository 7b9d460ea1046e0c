//! Products that are wider than their factors.

use ir::BinaryOp;
use mir::generic::WideMultiply;
use mir::op::{self, ADD, AND, ASHR, LSHR, MUL, SUB};
use mir::{Cond, LowType, Operand, Ty};

use crate::Builder;
use crate::abi::Extension;

/// Whether it is a 32-bit machine with no double-width product. Those have little room for code.
pub(crate) fn is_small(builder: &Builder) -> bool {
    let multiplies = |opcode| builder.rules.is_legal(opcode, Ty::S32);
    builder.widest() == Ty::S32 && !multiplies(op::UMUL_WIDE) && !multiplies(op::UMUL_HIGH)
}

/// The low and high words of the unsigned product of two words.
pub(crate) fn wide(builder: &mut Builder, a: Operand, b: Operand) -> [Operand; 2] {
    let word = builder.widest();
    if builder.zero_from(a, word).min(builder.zero_from(b, word)) <= 1 {
        [builder.arith(MUL, word, a, b), Operand::ZERO]
    } else if builder.rules.is_legal(op::UMUL_WIDE, word) {
        builder.define_pair(|low, high| WideMultiply { ty: word, low, high, a, b })
    } else {
        [builder.arith(MUL, word, a, b), high(builder, false, word, a, b)]
    }
}

/// The upper half of the double-width product.
pub(crate) fn high(builder: &mut Builder, signed: bool, ty: Ty, a: Operand, b: Operand) -> Operand {
    let (word, bits) = (builder.widest(), ty.bits());
    let opcode = if signed { op::SMUL_HIGH } else { op::UMUL_HIGH };
    if builder.rules.is_legal(opcode, ty) {
        builder.define(opcode, ty, [a, b])
    } else if ty != word {
        let [a, b] = [a, b].map(|value| builder.extend(signed, word, value, bits));
        let product = builder.arith(MUL, word, a, b);
        builder.shift(LSHR, word, product, bits)
    } else if signed {
        let unsigned = high(builder, false, ty, a, b);
        [(a, b), (b, a)].into_iter().fold(unsigned, |high, (one, other)| {
            let sign = builder.shift(ASHR, ty, one, bits - 1);
            let excess = builder.arith(AND, ty, sign, other);
            builder.arith(SUB, ty, high, excess)
        })
    } else if builder.rules.is_legal(op::UMUL_WIDE, ty) {
        builder.define_pair(|low, high| WideMultiply { ty, low, high, a, b })[1]
    } else {
        high_by_halves(builder, ty, a, b)
    }
}

fn high_by_halves(builder: &mut Builder, ty: Ty, a: Operand, b: Operand) -> Operand {
    let half = ty.bits() / 2;
    let split =
        |b: &mut Builder, value| [b.zero_extend(ty, value, half), b.shift(LSHR, ty, value, half)];
    let multiply_add = |b: &mut Builder, x, y, addend| {
        let product = b.arith(MUL, ty, x, y);
        b.arith(ADD, ty, product, addend)
    };
    let ([a0, a1], [b0, b1]) = (split(builder, a), split(builder, b));
    let lowest = builder.arith(MUL, ty, a0, b0);
    let carry = builder.shift(LSHR, ty, lowest, half);
    let first = multiply_add(builder, a1, b0, carry);
    let [first_low, first_high] = split(builder, first);
    let second = multiply_add(builder, a0, b1, first_low);
    let second_high = builder.shift(LSHR, ty, second, half);
    let high = multiply_add(builder, a1, b1, first_high);
    builder.arith(ADD, ty, high, second_high)
}

pub(crate) fn checked(
    builder: &mut Builder,
    signed: bool,
    ty: LowType,
    a: Operand,
    b: Operand,
) -> [Operand; 2] {
    let extension = if signed { Extension::Sign } else { Extension::Zero };
    if ty == builder.widest().into() {
        let word = builder.widest();
        let (low, high) = (builder.arith(MUL, word, a, b), high(builder, signed, word, a, b));
        let fill = if signed { builder.shift(ASHR, word, low, ty.bits - 1) } else { Operand::ZERO };
        return [low, builder.compare_words(Cond::Ne, word, high, fill)];
    }
    let double = LowType::int((ty.bits * 2).max(32));
    let [a, b] = [a, b].map(|value| builder.resize(ty, double, extension, value));
    let product = builder.binary(BinaryOp::Mul, double, a, b);
    let low = builder.resize(double, ty, Extension::Any, product);
    let again = builder.resize(ty, double, extension, low);
    [low, builder.compare(Cond::Ne, double, product, again)]
}
