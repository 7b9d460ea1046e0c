//! `and`, `or`, `xor` and shifts.

use ir::BinaryOp::{self, *};
use ir::{OpFlags, Predicate, TypeId};

use super::{Builder, logic};
use crate::analysis::bounds::{Bounds, Outcomes};
use crate::fold;
use crate::graph::{Intrinsic, Op, Value, mask};

pub fn simplify(b: &mut Builder, value: Value, op: BinaryOp) -> Option<Value> {
    let (bits, [x, y]) = (b.width(value)?, b.operands(value));
    match (op, b.as_int(y)) {
        (Shl | LShr | AShr, _) if b.as_int(x) == Some(0) => Some(x),
        (AShr, _) if b.bounds(x).is_non_negative() => {
            Some(b.make_flagged(Op::Binary(LShr), b.ty(x), &[x, y], b.flags(value)))
        }
        (Shl | LShr | AShr, amount) => shift(b, value, op, amount?, bits),
        (And, Some(number)) => and_number(b, x, number, bits),
        (_, Some(number)) => with_number(b, op, x, number, bits),
        _ if op != Xor
            && let Some(merged) = logic::merge(b, op == And, x, y) =>
        {
            Some(merged)
        }
        _ => both(b, op, x, y).or_else(|| both(b, op, y, x)),
    }
}

/// A value that is already there, and has the same `wanted` bits as `value`.
pub fn with_same_bits(b: &Builder, mut value: Value, wanted: u128) -> Value {
    const DEEPEST: usize = 6;
    for _ in 0..DEEPEST {
        let Op::Binary(op @ (And | Or | Xor | Add)) = b[value].op else { break };
        let [x, y] = b.operands(value);
        // A carry comes from below.
        let matters = if op == Add { mask(128 - wanted.leading_zeros()) } else { wanted };
        value = match op {
            And if b.as_int(y).is_some_and(|kept| wanted & !kept == 0) => x,
            And => break,
            _ if b.ones(y) & matters == 0 => x,
            _ if b.ones(x) & matters == 0 => y,
            _ => break,
        };
    }
    value
}

fn and_number(b: &mut Builder, x: Value, kept: u128, bits: u32) -> Option<Value> {
    let ones = b.ones(x) & mask(bits);
    if ones & kept == 0 {
        Some(b.like(x, 0))
    } else if ones & !kept == 0 {
        Some(x)
    } else if let Some((a, first)) = b.with_number(x, And) {
        Some(b.by(And, a, first & kept))
    } else if b.with_number(x, Or).is_some_and(|(_, set)| kept & !set == 0) {
        Some(b.like(x, kept))
    } else {
        Some(with_same_bits(b, x, kept)).filter(|&it| it != x).map(|it| b.by(And, it, kept))
    }
}

/// `or` or `xor`.
fn with_number(b: &mut Builder, op: BinaryOp, x: Value, number: u128, bits: u32) -> Option<Value> {
    match b[x].op {
        _ if number == 0 => Some(x),
        _ if op == Or && b.ones(x) & mask(bits) & !number == 0 => Some(b.like(x, number)),
        _ if let Some((a, first)) = b.with_number(x, op) => {
            Some(b.by(op, a, fold::binary(op, bits, first, number)?))
        }
        Op::Compare(predicate) if op == Xor && b.ty(x) == TypeId::I1 => {
            let [p, q] = b.operands(x);
            Some(b.compare(inverse(predicate)?, p, q))
        }
        _ if op == Or => {
            let same = with_same_bits(b, x, !number & mask(bits));
            (same != x).then(|| b.by(Or, same, number))
        }
        _ => None,
    }
}

pub fn inverse(predicate: Predicate) -> Option<Predicate> {
    match predicate.is_float() {
        true => Predicate::from_number((predicate.number() ^ 15).into()),
        false => Outcomes::of(predicate).inverse().predicate(),
    }
}

/// It is tried with the operands in both orders.
fn both(b: &mut Builder, op: BinaryOp, x: Value, y: Value) -> Option<Value> {
    let beside_x = |b: &Builder, op| {
        b.as_binary(y, op).and_then(|[p, q]| if p == x { Some(q) } else { (q == x).then_some(p) })
    };
    match op {
        Xor if x == y => Some(b.like(x, 0)),
        _ if x == y => Some(x),
        _ if b.as_not(y) == Some(x) => Some(b.like(x, if op == And { 0 } else { !0 })),
        Xor if let Some(other) = beside_x(b, Xor) => Some(other),
        And | Or if beside_x(b, op).is_some() => Some(y),
        And if beside_x(b, Or).is_some() => Some(x),
        Or if beside_x(b, And).is_some() => Some(x),
        Or if let Some(((a, low), (same, high))) =
            b.with_number(x, And).zip(b.with_number(y, And))
            && a == same =>
        {
            Some(b.by(And, a, low | high))
        }
        Or if let Some(rotated) = variable_rotation(b, x, y) => Some(rotated),
        Or | Xor => rotation(b, x, y),
        _ => None,
    }
}

/// The sum of two shifts by numbers.
pub fn rotation(b: &mut Builder, left: Value, right: Value) -> Option<Value> {
    let ((x, up), (same, down)) = (b.with_number(left, Shl)?, b.with_number(right, LShr)?);
    let is_whole =
        x == same && up != 0 && down != 0 && up.checked_add(down) == b.width(x).map(u128::from);
    is_whole.then(|| {
        let amount = b.like(x, up);
        b.intrinsic(Intrinsic::FunnelLeft, &[x, x, amount])
    })
}

/// `x << n | x >> (bits - n)`, or the same with both amounts masked.
fn variable_rotation(b: &mut Builder, left: Value, right: Value) -> Option<Value> {
    let ([x, up], [same, down]) = (b.as_binary(left, Shl)?, b.as_binary(right, LShr)?);
    let bits = u128::from(b.width(x)?);
    let unmasked = |it| {
        b.with_number(it, And)
            .filter(|it| it.1 == bits - 1 && bits.is_power_of_two())
            .map(|it| it.0)
    };
    let is_rest =
        |rest, amount| match (unmasked(rest), b.as_binary(unmasked(rest).unwrap_or(rest), Sub)) {
            (None, Some([whole, n])) => b.as_int(whole) == Some(bits) && n == amount,
            (Some(_), Some([whole, n])) => {
                b.as_int(whole).is_some_and(|it| it % bits == 0)
                    && (n == amount || Some(n) == unmasked(amount))
            }
            _ => false,
        };
    match (is_rest(down, up), is_rest(up, down)) {
        _ if x != same => None,
        (true, _) => Some(b.intrinsic(Intrinsic::FunnelLeft, &[x, x, up])),
        (_, true) => Some(b.intrinsic(Intrinsic::FunnelRight, &[x, x, down])),
        _ => None,
    }
}

fn shift(b: &mut Builder, value: Value, op: BinaryOp, amount: u128, bits: u32) -> Option<Value> {
    let (x, width, all) = (b.operand(value, 0), u128::from(bits), mask(bits));
    if amount == 0 {
        return Some(x);
    } else if amount >= width {
        return Some(b.like(x, 0));
    }
    if op == Shl && amount + 1 < width {
        let proven =
            b.bounds(x).wrapless(Mul, Bounds::exactly(bits, 1u64.wrapping_shl(amount as u32)));
        b[value].flags |= proven;
    }
    if let Op::Binary(inner @ (Shl | LShr | AShr)) = b[x].op
        && let Some((a, first)) = b.with_number(x, inner).filter(|it| it.1 < width)
    {
        let is_undone = b.flags(x).contains(match op {
            Shl => OpFlags::EXACT,
            LShr => OpFlags::NUW,
            _ => OpFlags::NSW,
        });
        match (inner, op) {
            (AShr, AShr) => return Some(b.by(op, a, (first + amount).min(width - 1))),
            _ if inner == op && first + amount >= width => return Some(b.like(x, 0)),
            _ if inner == op => {
                return Some(b.flagged_by(op, a, first + amount, b.flags(x) & b.flags(value)));
            }
            (LShr, AShr) | (AShr, LShr) => {}
            _ if is_undone && first >= amount => {
                return Some(b.flagged_by(inner, a, first - amount, b.flags(x)));
            }
            _ if is_undone => return Some(b.by(op, a, amount - first)),
            (_, Shl) if first == amount => return Some(b.by(And, a, all << amount)),
            (_, LShr) if first == amount => return Some(b.by(And, a, all >> amount)),
            _ => {}
        }
    }
    let wanted = if op == Shl { all >> amount } else { all << amount & all };
    let same = with_same_bits(b, x, wanted);
    if op == LShr && b.ones(x) & wanted == 0 {
        return Some(b.like(x, 0));
    }
    (same != x).then(|| b.by(op, same, amount))
}
