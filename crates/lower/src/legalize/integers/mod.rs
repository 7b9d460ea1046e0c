//! Arithmetic and comparison on scalar integers of any width.

pub(crate) mod divide;
pub(crate) mod multiply;
pub(crate) mod wide;
pub(crate) mod widths;

use ir::BinaryOp;
use mir::{Cond, LowType, Opcode, Operand, Ty, op};

use crate::{Builder, Form};

/// The generic opcode and the name of an operation. A float remainder has only a name.
pub(crate) fn opcode_of(operation: BinaryOp) -> (Opcode, &'static str) {
    match operation {
        BinaryOp::Add => (op::ADD, "add"),
        BinaryOp::Sub => (op::SUB, "sub"),
        BinaryOp::Mul => (op::MUL, "mul"),
        BinaryOp::UDiv => (op::UDIV, "udiv"),
        BinaryOp::SDiv => (op::SDIV, "sdiv"),
        BinaryOp::URem => (op::UREM, "urem"),
        BinaryOp::SRem => (op::SREM, "srem"),
        BinaryOp::Shl => (op::SHL, "shl"),
        BinaryOp::LShr => (op::LSHR, "lshr"),
        BinaryOp::AShr => (op::ASHR, "ashr"),
        BinaryOp::And => (op::AND, "and"),
        BinaryOp::Or => (op::OR, "or"),
        BinaryOp::Xor => (op::XOR, "xor"),
        BinaryOp::FAdd => (op::FADD, "fadd"),
        BinaryOp::FSub => (op::FSUB, "fsub"),
        BinaryOp::FMul => (op::FMUL, "fmul"),
        BinaryOp::FDiv => (op::FDIV, "fdiv"),
        BinaryOp::FRem => (op::ABSTRACT, "frem"),
    }
}

#[inline]
pub(crate) fn binary(
    builder: &mut Builder,
    operation: BinaryOp,
    ty: LowType,
    a: Operand,
    b: Operand,
) -> Operand {
    let opcode = opcode_of(operation).0;
    match (opcode, builder.int_form(ty.bits)) {
        (op::UDIV | op::SDIV | op::UREM | op::SREM, _) => divide::divide(builder, opcode, ty, a, b),
        (op::SHL | op::LSHR | op::ASHR, Form::Register(register)) => {
            let amount = builder.zero_extend(Ty::S32, b, ty.bits.min(32));
            let value = match opcode {
                op::SHL => a,
                _ => builder.extend(opcode == op::ASHR, register, a, ty.bits),
            };
            builder.shift_by(opcode, register, value, amount)
        }
        (_, Form::Register(register)) => builder.arith(opcode, register, a, b),
        _ => wide::binary(builder, opcode, ty.bits, a, b),
    }
}

#[inline]
pub(crate) fn compare(
    builder: &mut Builder,
    cond: Cond,
    ty: LowType,
    a: Operand,
    b: Operand,
) -> Operand {
    let Form::Register(register) = builder.int_form(ty.bits) else {
        return wide::compare(builder, cond, ty.bits, a, b);
    };
    if ty.bits == register.bits() {
        return builder.compare_words(cond, register, a, b);
    }
    // Either extension keeps equality and the unsigned order, so use one that is free.
    let free = |from: &dyn Fn(Operand) -> u32| {
        [a, b].iter().all(|&value| value.is_constant() || from(value) <= ty.bits)
    };
    let signed = cond.is_signed()
        || !free(&|value| builder.zero_from(value, register))
            && free(&|value| builder.sign_from(value, register));
    let [a, b] = [a, b].map(|value| builder.extend(signed, register, value, ty.bits));
    builder.compare_words(cond, register, a, b)
}

/// The magnitude of a signed scalar, and whether it was negative.
pub fn magnitude(b: &mut Builder, ty: LowType, value: Operand) -> (Operand, Operand) {
    let negated = b.negate(ty, value);
    let negative = b.compare_with(Cond::Slt, ty, value, 0);
    (b.select(ty, negative, negated, value), negative)
}
