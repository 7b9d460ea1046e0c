//! Comparisons of scalars. Against a number, an ordering is strict.

use ir::BinaryOp::*;
use ir::{CastOp, OpFlags, Predicate as P, TypeId};

use super::{Builder, addresses};
use crate::analysis::alias::is_pointer;
use crate::analysis::bounds::Outcomes;
use crate::fold;
use crate::graph::{Intrinsic, Op, Value, mask, signed};
use crate::unit::Stage;

fn is_equality(predicate: P) -> bool {
    matches!(predicate, P::EQ | P::NE)
}

fn is_signed(predicate: P) -> bool {
    matches!(predicate, P::SLT | P::SLE | P::SGT | P::SGE)
}

fn without_signs(predicate: P) -> P {
    match predicate {
        P::SLT => P::ULT,
        P::SLE => P::ULE,
        P::SGT => P::UGT,
        P::SGE => P::UGE,
        _ => predicate,
    }
}

/// The flag by which an operation keeps the order that a comparison goes by.
fn keeps_order(predicate: P) -> OpFlags {
    match is_signed(predicate) {
        _ if is_equality(predicate) => OpFlags::empty(),
        true => OpFlags::NSW,
        false => OpFlags::NUW,
    }
}

pub fn simplify(b: &mut Builder, value: Value, predicate: P) -> Option<Value> {
    let [x, y] = b.operands(value);
    if predicate.is_float() {
        return matches!(predicate.number(), 0 | 15).then(|| b.bool(predicate.number() == 15));
    } else if b.is_constant(x) && !b.is_constant(y) {
        return Some(b.compare(Outcomes::of(predicate).swapped().predicate()?, y, x));
    } else if let Some(known) = b.outcomes(x, y).decide(predicate) {
        return Some(b.bool(known));
    } else if is_pointer(b, x) {
        return addresses::compare(b, predicate, x, y);
    }
    let bits = b.width(x)?;
    match b.as_int(y) {
        Some(number) => with_number(b, predicate, x, number, bits),
        None => with_variable(b, predicate, x, y),
    }
}

fn with_number(b: &mut Builder, predicate: P, x: Value, number: u128, bits: u32) -> Option<Value> {
    let (all, sign) = (mask(bits), 1 << (bits - 1));
    let (least, greatest) = if is_signed(predicate) { (sign, sign - 1) } else { (0, all) };
    let (before, after) = (number.wrapping_sub(1) & all, number.wrapping_add(1) & all);
    match predicate {
        _ if bits == 1 => return of_choice(b, predicate, x, [1, 0], number, bits),
        P::ULE | P::SLE if number == greatest => return Some(b.bool(true)),
        P::UGE | P::SGE if number == least => return Some(b.bool(true)),
        P::ULE => return Some(b.compare_with(P::ULT, x, after)),
        P::SLE => return Some(b.compare_with(P::SLT, x, after)),
        P::UGE => return Some(b.compare_with(P::UGT, x, before)),
        P::SGE => return Some(b.compare_with(P::SGT, x, before)),
        P::ULT if number == 1 => return Some(b.compare_with(P::EQ, x, 0)),
        P::UGT if number == 0 => return Some(b.compare_with(P::NE, x, 0)),
        P::EQ | P::NE if number != 0 && b.ones(x) == number && number.is_power_of_two() => {
            return Some(b.compare_with(if predicate == P::EQ { P::NE } else { P::EQ }, x, 0));
        }
        _ => {}
    }
    match b[x].op {
        Op::Cast(op @ (CastOp::ZExt | CastOp::SExt)) => {
            let a = b.operand(x, 0);
            let narrow = b.width(a)?;
            let extended = if op == CastOp::ZExt {
                number & mask(narrow)
            } else {
                signed(number, narrow) as u128 & all
            };
            let predicate = if op == CastOp::ZExt { without_signs(predicate) } else { predicate };
            (extended == number).then(|| b.compare_with(predicate, a, number))
        }
        Op::Cast(CastOp::Trunc) if !is_signed(predicate) => {
            let a = b.operand(x, 0);
            let is_whole =
                b.width(a).is_some() && (b.flags(x).contains(OpFlags::NUW) || b.ones(a) <= all);
            is_whole.then(|| b.compare_with(predicate, a, number))
        }
        Op::Cast(CastOp::PtrToInt)
            if number == 0 && is_equality(predicate) && b.ty(x) == b.word =>
        {
            Some(b.compare_with(predicate, b.operand(x, 0), 0))
        }
        Op::Intrinsic(Intrinsic::SwapBytes)
            if is_equality(predicate) && bits.is_multiple_of(16) =>
        {
            Some(b.compare_with(predicate, b.operand(x, 0), number.swap_bytes() >> (128 - bits)))
        }
        Op::Select => of_select(b, predicate, x, number, bits),
        Op::Intrinsic(op @ (Intrinsic::SCompare | Intrinsic::UCompare)) => {
            let orders = if op == Intrinsic::SCompare {
                [P::SLT, P::EQ, P::SGT]
            } else {
                [P::ULT, P::EQ, P::UGT]
            };
            let holding = orders
                .into_iter()
                .zip([all, 0, 1])
                .filter(|it| fold::compare(predicate, bits, it.1, number));
            let outcomes = holding.fold(Outcomes::NONE, |set, it| set.or(Outcomes::of(it.0)));
            let [p, q] = b.operands(x);
            Some(b.compare(outcomes.predicate()?, p, q))
        }
        Op::Binary(_) => of_operation(b, predicate, x, number, bits),
        _ => None,
    }
}

/// Compares one of two numbers, which `condition` chooses.
fn of_choice(
    b: &mut Builder,
    predicate: P,
    condition: Value,
    choices: [u128; 2],
    number: u128,
    bits: u32,
) -> Option<Value> {
    Some(match choices.map(|choice| fold::compare(predicate, bits, choice, number)) {
        [true, false] => condition,
        [false, true] => b.not(condition),
        [same, _] => b.bool(same),
    })
}

fn of_select(
    b: &mut Builder,
    predicate: P,
    select: Value,
    number: u128,
    bits: u32,
) -> Option<Value> {
    let [condition, yes, no] = b.operands(select);
    match [yes, no].map(|it| b.as_int(it)) {
        [Some(yes), Some(no)] => of_choice(b, predicate, condition, [yes, no], number, bits),
        [None, None] => None,
        _ if b.is_single(select) => {
            let [yes, no] = [yes, no].map(|it| b.compare_with(predicate, it, number));
            Some(b.select(condition, yes, no))
        }
        _ => None,
    }
}

fn of_operation(b: &mut Builder, predicate: P, x: Value, number: u128, bits: u32) -> Option<Value> {
    let (Op::Binary(op), [p, q], flags) = (b[x].op, b.operands(x), b.flags(x)) else { return None };
    match (op, b.as_int(q)) {
        // A counter's test stays on its new value, so that the old one need not be kept.
        (Add, Some(added)) if b.is_single(x) && flags.contains(keeps_order(predicate)) => {
            let is_exact = is_equality(predicate)
                || !fold::overflows(Sub, is_signed(predicate), bits, number, added);
            is_exact.then(|| b.compare_with(predicate, p, number.wrapping_sub(added)))
        }
        _ if !is_equality(predicate) => None,
        (URem, Some(divisor @ 3..)) if number == 0 && bits <= 64 && b.is_single(x) => {
            divides(b, predicate, p, divisor, bits)
        }
        (Xor, Some(flipped)) => Some(b.compare_with(predicate, p, number ^ flipped)),
        (Sub | Xor, None) if number == 0 => Some(b.compare(predicate, p, q)),
        (Sub, None) if b.is_single(x) => {
            Some(b.compare_with(predicate, q, b.as_int(p)?.wrapping_sub(number)))
        }
        (LShr | AShr | UDiv | SDiv, Some(_)) if number == 0 && flags.contains(OpFlags::EXACT) => {
            Some(b.compare_with(predicate, p, 0))
        }
        (Mul | Shl, _) if number == 0 && flags.intersects(OpFlags::NUW | OpFlags::NSW) => {
            b.factor(x).filter(|it| it.1 != 0).map(|it| b.compare_with(predicate, it.0, 0))
        }
        _ => None,
    }
}

/// A product with the inverse of an odd number takes just its multiples to the lowest values. A
/// rotation then makes a value large unless it has the divisor's factors of two as well.
fn divides(b: &mut Builder, predicate: P, x: Value, divisor: u128, bits: u32) -> Option<Value> {
    // Until then, the remainder may be found to be needed again.
    (b.context.stage >= Stage::Late).then_some(())?;
    let twos = divisor.trailing_zeros();
    let odd = divisor >> twos;
    // Each of Newton's steps doubles the bits that are right.
    let inverse =
        (0..6).fold(odd, |it, _| it.wrapping_mul(2u128.wrapping_sub(odd.wrapping_mul(it))));
    let mut product = b.by(Mul, x, inverse);
    if twos > 0 {
        let amount = b.like(x, twos.into());
        product = b.intrinsic(Intrinsic::FunnelRight, &[product, product, amount]);
    }
    let order = if predicate == P::EQ { P::ULE } else { P::UGT };
    Some(b.compare_with(order, product, mask(bits) / divisor))
}

fn with_variable(b: &mut Builder, predicate: P, x: Value, y: Value) -> Option<Value> {
    if b.ty(x) == TypeId::I1 && predicate == P::NE {
        return Some(b.binary(Xor, x, y));
    }
    let needed = keeps_order(predicate);
    match (b[x].op, b[y].op) {
        (Op::Cast(op), Op::Cast(same))
            if op == same && b.ty(b.operand(x, 0)) == b.ty(b.operand(y, 0)) =>
        {
            let predicate = match op {
                CastOp::ZExt => without_signs(predicate),
                CastOp::SExt => predicate,
                CastOp::PtrToInt if b.ty(x) == b.word => predicate,
                _ => return None,
            };
            Some(b.compare(predicate, b.operand(x, 0), b.operand(y, 0)))
        }
        (Op::Intrinsic(Intrinsic::SwapBytes), Op::Intrinsic(Intrinsic::SwapBytes))
            if is_equality(predicate) =>
        {
            Some(b.compare(predicate, b.operand(x, 0), b.operand(y, 0)))
        }
        (Op::Binary(Add), Op::Binary(Add)) if (b.flags(x) & b.flags(y)).contains(needed) => {
            match (b.operands(x), b.operands(y)) {
                ([same, p], [other, q]) if same == other => Some(b.compare(predicate, p, q)),
                ([p, same], [q, other]) if same == other && b.is_single(x) && b.is_single(y) => {
                    Some(b.compare(predicate, p, q))
                }
                _ => None,
            }
        }
        (Op::Binary(Add), _) if b.flags(x).contains(needed) && b.operand(x, 0) == y => {
            Some(b.compare_with(predicate, b.operand(x, 1), 0))
        }
        (_, Op::Binary(Add)) if b.flags(y).contains(needed) && b.operand(y, 0) == x => {
            Some(b.compare_with(Outcomes::of(predicate).swapped().predicate()?, b.operand(y, 1), 0))
        }
        _ => None,
    }
}
