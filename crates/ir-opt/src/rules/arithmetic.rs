//! Sums, products and quotients.

use ir::BinaryOp::{self, *};
use ir::{CastOp, OpFlags, Predicate, Type, TypeId};

use super::{Builder, addresses, bitwise};
use crate::fold;
use crate::graph::{Op, Value, mask};

const WRAPLESS: OpFlags = OpFlags::NUW.union(OpFlags::NSW);

pub fn simplify(b: &mut Builder, value: Value, op: BinaryOp) -> Option<Value> {
    let (bits, [x, y]) = (b.width(value)?, b.operands(value));
    if bits == 1 && matches!(op, Add | Sub | Mul) {
        return Some(b.binary(if op == Mul { And } else { Xor }, x, y));
    } else if matches!(op, Add | Sub | Mul) && !b.flags(value).contains(WRAPLESS) {
        let proven = wrapless(b, op, x, y);
        b[value].flags |= proven;
    }
    let flags = b.flags(value);
    match (op, b.as_int(y)) {
        (Add, Some(number)) => add_number(b, x, number, flags, bits),
        (Add, None) => add(b, x, y, flags).or_else(|| add(b, y, x, flags)),
        (Sub, Some(number)) => {
            let keeps_sign = number != 1 << (bits - 1);
            let flags = if keeps_sign { flags & OpFlags::NSW } else { OpFlags::empty() };
            Some(b.flagged_by(Add, x, number.wrapping_neg(), flags))
        }
        (Sub, None) => subtract(b, x, y, bits),
        (Mul, Some(number)) => multiply(b, x, number, flags, bits),
        (Mul, None) => None,
        _ => divide(b, op, x, y, flags, bits),
    }
}

fn wrapless(b: &Builder, op: BinaryOp, x: Value, y: Value) -> OpFlags {
    let mut flags = b.bounds(x).wrapless(op, b.bounds(y));
    match (op, b.as_int(y)) {
        // What is below any other value is not the greatest.
        (Add, Some(1)) => flags |= b.facts.room_above(x),
        (Sub, None) if b.outcomes(x, y).implies(Predicate::UGE) => flags |= OpFlags::NUW,
        _ => {}
    }
    flags
}

/// The flags that two steps by numbers leave to the one step that replaces them.
fn joined(op: BinaryOp, flags: OpFlags, bits: u32, first: u128, second: u128) -> OpFlags {
    let holds = |&(flag, is_signed): &(OpFlags, bool)| {
        flags.contains(flag) && !fold::overflows(op, is_signed, bits, first, second)
    };
    [(OpFlags::NUW, false), (OpFlags::NSW, true)].into_iter().filter(holds).map(|it| it.0).collect()
}

fn add_number(b: &mut Builder, x: Value, number: u128, flags: OpFlags, bits: u32) -> Option<Value> {
    if number == 0 {
        Some(x)
    } else if let Some((a, first)) = b.with_number(x, Add) {
        let flags = joined(Add, flags & b.flags(x), bits, first, number);
        Some(b.flagged_by(Add, a, first.wrapping_add(number), flags))
    } else if let Some([first, a]) = b.as_binary(x, Sub)
        && let Some(first) = b.as_int(first)
    {
        Some(b.subtract_from(first.wrapping_add(number), a))
    } else {
        b.as_not(x).map(|a| b.subtract_from(number.wrapping_sub(1), a))
    }
}

/// It is tried with the operands in both orders.
fn add(b: &mut Builder, x: Value, y: Value, flags: OpFlags) -> Option<Value> {
    match b.as_binary(y, Sub) {
        _ if x == y => Some(b.flagged_by(Shl, x, 1, flags)),
        Some([a, same]) if same == x => Some(a),
        Some([zero, a]) if b.as_int(zero) == Some(0) => Some(b.binary(Sub, x, a)),
        _ => bitwise::rotation(b, x, y),
    }
}

/// If `sum` is `term` plus something, that.
fn other_term(b: &Builder, sum: Value, term: Value) -> Option<Value> {
    let [p, q] = b.as_binary(sum, Add)?;
    if p == term { Some(q) } else { (q == term).then_some(p) }
}

fn subtract(b: &mut Builder, x: Value, y: Value, bits: u32) -> Option<Value> {
    if x == y {
        return Some(b.like(x, 0));
    } else if let Some(rest) = other_term(b, x, y) {
        return Some(rest);
    } else if let Some(rest) =
        other_term(b, y, x).or_else(|| b.as_binary(x, Sub).filter(|it| it[0] == y).map(|it| it[1]))
    {
        return Some(b.subtract_from(0, rest));
    }
    match (b.as_int(x), b.with_number(y, Add), b.as_binary(y, Sub)) {
        (.., Some([same, a])) if same == x => return Some(a),
        (.., Some([zero, a])) if b.as_int(zero) == Some(0) => return Some(b.binary(Add, x, a)),
        (Some(number), Some((a, inner)), _) => {
            return Some(b.subtract_from(number.wrapping_sub(inner), a));
        }
        (Some(number), ..) if number == mask(bits) => return Some(b.not(y)),
        _ => {}
    }
    if let Some([p, q]) = b.as_binary(x, Add)
        && let Some((own, other)) =
            other_term(b, y, p).map(|it| (q, it)).or_else(|| other_term(b, y, q).map(|it| (p, it)))
    {
        return Some(b.binary(Sub, own, other));
    }
    let [p, q] = [x, y].map(|it| b.as_cast(it, CastOp::PtrToInt).filter(|_| b.ty(x) == b.word));
    addresses::distance(b, p?, q?)
}

fn multiply(b: &mut Builder, x: Value, number: u128, flags: OpFlags, bits: u32) -> Option<Value> {
    let exact_quotient = b
        .with_number(x, UDiv)
        .or(b.with_number(x, SDiv))
        .filter(|_| b.flags(x).contains(OpFlags::EXACT));
    if number == 0 {
        Some(b.like(x, 0))
    } else if number.is_power_of_two() {
        let flags = if number >> (bits - 1) == 1 { flags & OpFlags::NUW } else { flags };
        Some(b.flagged_by(Shl, x, number.ilog2().into(), flags))
    } else if number == mask(bits) {
        Some(b.subtract_from(0, x))
    } else if let Some((a, first)) = b.factor(x) {
        let flags = joined(Mul, flags & b.flags(x), bits, first, number);
        Some(b.flagged_by(Mul, a, first.wrapping_mul(number), flags))
    } else {
        exact_quotient.filter(|it| it.1 == number).map(|it| it.0)
    }
}

fn divide(
    b: &mut Builder,
    op: BinaryOp,
    x: Value,
    y: Value,
    flags: OpFlags,
    bits: u32,
) -> Option<Value> {
    let (is_signed, is_quotient) = (matches!(op, SDiv | SRem), matches!(op, UDiv | SDiv));
    let (ty, wrapless) = (b.ty(x), if is_signed { OpFlags::NSW } else { OpFlags::NUW });
    if is_signed && b.bounds(x).is_non_negative() && b.bounds(y).is_non_negative() {
        return Some(b.make_flagged(
            Op::Binary(if is_quotient { UDiv } else { URem }),
            ty,
            &[x, y],
            flags,
        ));
    } else if !is_signed && b.outcomes(x, y).implies(Predicate::ULT) {
        return Some(if is_quotient { b.like(x, 0) } else { x });
    }
    let Some(divisor) = b.as_int(y) else { return divide_by_variable(b, op, x, y) };
    let multiple = b.factor(x).filter(|it| it.1 == divisor && b.flags(x).contains(wrapless));
    let log = divisor.is_power_of_two().then(|| u128::from(divisor.ilog2()));
    match (op, log) {
        _ if divisor == 0 => None,
        (SDiv, _) if divisor == mask(bits) => Some(b.subtract_from(0, x)),
        (URem | SRem, _) if multiple.is_some() || divisor == 1 => Some(b.like(x, 0)),
        (UDiv | SDiv, _) if let Some((a, _)) = multiple => Some(a),
        (SDiv, Some(0)) => Some(x),
        (UDiv, Some(log)) => Some(b.flagged_by(LShr, x, log, flags)),
        (URem, Some(_)) => Some(b.by(And, x, divisor - 1)),
        (SDiv, Some(log)) if flags.contains(OpFlags::EXACT) && log + 1 < bits.into() => {
            Some(b.flagged_by(AShr, x, log, flags))
        }
        _ => None,
    }
}

fn divide_by_variable(b: &mut Builder, op: BinaryOp, x: Value, y: Value) -> Option<Value> {
    let power = b.as_binary(y, Shl).filter(|it| b.as_int(it[0]) == Some(1));
    match (op, power) {
        (UDiv, Some([_, log])) => Some(b.binary(LShr, x, log)),
        (URem, Some(_)) => {
            let low = b.by(Add, y, !0);
            Some(b.binary(And, x, low))
        }
        // Every target divides 32 bits sooner than 64.
        (UDiv | URem, _) if b.ty(x) == TypeId::I64 && (b.ones(x) | b.ones(y)) >> 32 == 0 => {
            let [x, y] = [x, y].map(|it| b.resize(CastOp::ZExt, it, TypeId::I32));
            let narrow = b.binary(op, x, y);
            Some(b.resize(CastOp::ZExt, narrow, TypeId::I64))
        }
        _ => None,
    }
}

/// Only what gives the same bits for every operand but a NaN.
pub fn float(b: &mut Builder, value: Value, op: BinaryOp) -> Option<Value> {
    let (&Type::Float(kind), [x, y]) = (b.type_of(value), b.operands(value)) else { return None };
    let number = fold::float(kind, b.as_int(y)?)?;
    let is_power_of_two =
        number.to_bits() << 12 == 0 && (2f64.powi(-100)..2f64.powi(100)).contains(&number.abs());
    match op {
        FMul | FDiv if number == 1.0 => Some(x),
        FAdd | FSub if number == 0.0 && number.is_sign_negative() == (op == FAdd) => Some(x),
        FDiv if is_power_of_two => Some(b.by(FMul, x, fold::float_bits(kind, 1.0 / number)?)),
        _ => None,
    }
}
