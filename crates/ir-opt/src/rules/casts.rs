//! Conversions.

use ir::BinaryOp::*;
use ir::CastOp::{self, *};
use ir::{OpFlags, Predicate, TypeId};

use super::{Builder, bitwise};
use crate::analysis::bounds::Bounds;
use crate::graph::{Op, Value, mask};

pub fn simplify(b: &mut Builder, value: Value, op: CastOp) -> Option<Value> {
    let (x, to) = (b.operand(value, 0), b.ty(value));
    let inner = match b[x].op {
        Op::Cast(inner) => Some((inner, b.operand(x, 0))),
        _ => None,
    };
    match (op, inner) {
        (Trunc | Bitcast | IntToPtr | PtrToInt, _) if b.is_undef(x) => Some(b.undef(to)),
        (ZExt | SExt, _) if b.is_undef(x) => Some(b.zero(to)),
        (Bitcast, _) if b.ty(x) == to => Some(x),
        (Bitcast, _) if b[x].op == Op::Zero || b.as_int(x) == Some(0) => Some(b.zero(to)),
        (Bitcast, Some((Bitcast, a))) => Some(b.make(Op::Cast(Bitcast), to, &[a])),
        (IntToPtr, _) if b.as_int(x).is_some() => Some(b.constant(Op::Cast(op), to, &[x])),
        (IntToPtr, Some((PtrToInt, a))) if b.ty(x) == b.word && b.ty(a) == to => Some(a),
        (PtrToInt, Some((IntToPtr, a))) if b.ty(a) == b.word => Some(b.resize(ZExt, a, to)),
        (FpTrunc, Some((FpExt, a))) if b.ty(a) == to => Some(a),
        (Trunc, _) => truncate(b, value, x, inner),
        (ZExt | SExt, _) => extend(b, value, op, x, inner),
        _ => None,
    }
}

fn truncate(
    b: &mut Builder,
    value: Value,
    x: Value,
    inner: Option<(CastOp, Value)>,
) -> Option<Value> {
    let (to, bits, _) = (b.ty(value), b.width(value)?, b.width(x)?);
    if let Some((op @ (Trunc | ZExt | SExt), a)) = inner {
        return Some(b.resize(op, a, to));
    } else if to == TypeId::I1 && (b.flags(value).contains(OpFlags::NUW) || b.ones(x) == 1) {
        return Some(b.compare_with(Predicate::NE, x, 0));
    }
    let same = bitwise::with_same_bits(b, x, mask(bits));
    if same != x {
        return Some(b.resize(ZExt, same, to));
    }
    let is_narrow = |b: &Builder, it: Value| {
        b.as_int(it).is_some()
            || b.as_cast(it, ZExt).or(b.as_cast(it, SExt)).is_some_and(|a| b.ty(a) == to)
    };
    match b[x].op {
        Op::Binary(op @ (Add | Sub | Mul | And | Or | Xor)) if b.is_single(x) => {
            let operands: [_; 2] = b.operands(x);
            operands.iter().all(|&it| is_narrow(b, it)).then(|| {
                let [p, q] = operands.map(|it| b.resize(ZExt, it, to));
                b.binary(op, p, q)
            })
        }
        _ => of_choice(b, Trunc, x, to),
    }
}

/// Converts the two numbers that a select chooses from.
fn of_choice(b: &mut Builder, op: CastOp, x: Value, to: TypeId) -> Option<Value> {
    let [condition, yes, no] = b.matching(x, Op::Select).filter(|_| b.is_single(x))?;
    b.as_int(yes).and(b.as_int(no))?;
    let [yes, no] = [yes, no].map(|it| b.resize(op, it, to));
    Some(b.select(condition, yes, no))
}

/// Whether a value is arithmetic on a truncation from `wide`, and all of that has `flag`.
fn is_narrowed(b: &Builder, value: Value, wide: TypeId, flag: OpFlags, depth: u32) -> bool {
    b.flags(value).contains(flag)
        && match b[value].op {
            Op::Cast(Trunc) => b.ty(b.operand(value, 0)) == wide,
            Op::Binary(Shl) if b.as_signed(b.operand(value, 1)).is_none_or(|it| it < 0) => false,
            Op::Binary(Add | Sub | Mul | Shl) if depth > 0 => b
                .operands::<2>(value)
                .into_iter()
                .any(|it| is_narrowed(b, it, wide, flag, depth - 1)),
            _ => false,
        }
}

fn extend(
    b: &mut Builder,
    value: Value,
    op: CastOp,
    x: Value,
    inner: Option<(CastOp, Value)>,
) -> Option<Value> {
    let (to, bits, _) = (b.ty(value), b.width(x)?, b.width(value)?);
    match inner {
        Some((inner @ (ZExt | SExt), a)) if inner == op || inner == ZExt => {
            return Some(b.resize(inner, a, to));
        }
        Some((Trunc, a)) if b.width(a).is_some() => {
            let (whole, narrow) = (b.bounds(a), Bounds::any(bits));
            let is_kept = match op {
                ZExt if b.flags(value).contains(OpFlags::NON_NEGATIVE)
                    && b.flags(x).contains(OpFlags::NSW) =>
                {
                    true
                }
                ZExt => b.flags(x).contains(OpFlags::NUW) || b.ones(a) <= mask(bits),
                _ => {
                    let fits = narrow.signed_low <= whole.signed_low
                        && whole.signed_high <= narrow.signed_high;
                    b.flags(x).contains(OpFlags::NSW) || whole.width != 0 && fits
                }
            };
            if is_kept {
                return Some(b.resize(op, a, to));
            } else if op == ZExt && b.ty(a) == to && !b.flags(value).contains(OpFlags::NON_NEGATIVE)
            {
                return Some(b.by(And, a, mask(bits)));
            }
        }
        _ => {}
    }
    let by_sign = op == SExt || b.flags(value).contains(OpFlags::NON_NEGATIVE);
    for (applies, extension, flag) in
        [(by_sign, SExt, OpFlags::NSW), (op == ZExt, ZExt, OpFlags::NUW)]
    {
        if let (true, Op::Binary(operation)) = (applies && is_narrowed(b, x, to, flag, 2), b[x].op)
        {
            let operands = b.operands::<2>(x).map(|it| b.resize(extension, it, to));
            return Some(b.make_flagged(Op::Binary(operation), to, &operands, flag));
        }
    }
    if let (ZExt, Some((predicate @ (Predicate::EQ | Predicate::NE), a, zero))) =
        (op, b.as_comparison(x))
        && b.as_int(zero) == Some(0)
        && b.width(a).is_some()
        && b.ones(a) == 1
    {
        let bit = b.by(Xor, a, (predicate == Predicate::EQ).into());
        return Some(b.resize(ZExt, bit, to));
    }
    if b.bounds(x).is_non_negative() {
        if op == SExt {
            return Some(b.make_flagged(Op::Cast(ZExt), to, &[x], OpFlags::NON_NEGATIVE));
        }
        b[value].flags |= OpFlags::NON_NEGATIVE;
    }
    of_choice(b, op, x, to)
}
