//! Selects, and `freeze`.

use ir::BinaryOp::*;
use ir::{CastOp, OpFlags, Predicate as P, TypeId};

use super::{Builder, logic};
use crate::analysis::bounds::Outcomes;
use crate::graph::{Intrinsic, Op, Value, mask};
use crate::unit::Stage;

pub fn simplify(b: &mut Builder, value: Value) -> Option<Value> {
    let [condition, yes, no] = b.operands(value);
    if let Some(known) = b.as_u64(condition) {
        return Some(if known == 1 { yes } else { no });
    } else if yes == no || b.is_undef(condition) {
        return Some(no);
    } else if b.ty(condition) != TypeId::I1 {
        return None;
    } else if let Some(opposite) = b.as_not(condition) {
        return Some(b.select(opposite, no, yes));
    }
    for (side, other) in [(yes, no), (no, yes)] {
        // The other may be poison. A `freeze` would hide it from later rules.
        if b.is_undef(side) && (b.is_constant(other) || b.context.stage == Stage::Last) {
            return Some(b.make(Op::Freeze, b.ty(other), &[other]));
        }
    }
    let inner = [(yes, 1), (no, 2)].map(|(side, index)| {
        b.matching::<3>(side, Op::Select)
            .filter(|it| it[0] == condition)
            .map_or(side, |it| it[index])
    });
    if inner != [yes, no] {
        return Some(b.select(condition, inner[0], inner[1]));
    }
    // Either side is null where a pointer is compared with that.
    if let Some((predicate @ (P::EQ | P::NE), x, null)) = b.as_comparison(condition)
        && b.as_int(null) == Some(0)
        && [null, x] == if predicate == P::EQ { [yes, no] } else { [no, yes] }
    {
        return Some(x);
    }
    let bits = b.width(value)?;
    match [yes, no].map(|it| b.as_int(it)) {
        [Some(1), Some(0)] => Some(b.resize(CastOp::ZExt, condition, b.ty(yes))),
        [Some(0), Some(1)] => {
            let opposite = b.not(condition);
            Some(b.resize(CastOp::ZExt, opposite, b.ty(yes)))
        }
        [Some(ones), Some(0)] if ones == mask(bits) => {
            Some(b.resize(CastOp::SExt, condition, b.ty(yes)))
        }
        _ if bits == 1 => of_conditions(b, value, [condition, yes, no]),
        _ => of_comparison(b, condition, yes, no)
            .or_else(|| of_clamp(b, [condition, yes, no]))
            .or_else(|| of_truths(b, [condition, yes, no]))
            .or_else(|| of_counting(b, [condition, yes, no])),
    }
}

/// `x > 9 ? 9 : max(x, 0)` is a minimum of the maximum, and the other way round.
fn of_clamp(b: &mut Builder, [condition, limit, inner]: [Value; 3]) -> Option<Value> {
    let (predicate, x, same) = b.as_comparison(condition)?;
    let (outer_op, inner_op) = match predicate {
        P::SGT => (Intrinsic::SMin, Intrinsic::SMax),
        P::SLT => (Intrinsic::SMax, Intrinsic::SMin),
        _ => return None,
    };
    let [clamped, other] = b.matching(inner, Op::Intrinsic(inner_op))?;
    let is_in_order =
        crate::fold::compare(predicate, b.width(x)?, b.as_int(limit)?, b.as_int(other)?);
    (same == limit && clamped == x && is_in_order).then(|| b.intrinsic(outer_op, &[inner, limit]))
}

/// Rust keeps its truth values in bytes.
fn of_truths(b: &mut Builder, [condition, yes, no]: [Value; 3]) -> Option<Value> {
    let mut narrow = |side: Value| match b.as_int(side) {
        Some(number @ 0..=1) => Some(b.bool(number == 1)),
        _ => b.as_cast(side, CastOp::ZExt).filter(|&it| b.ty(it) == TypeId::I1),
    };
    let (first, second) = (narrow(yes)?, narrow(no)?);
    let chosen = b.select(condition, first, second);
    Some(b.resize(CastOp::ZExt, chosen, b.ty(yes)))
}

/// `c ? x + 1 : x` is `x + c`.
fn of_counting(b: &mut Builder, [condition, yes, no]: [Value; 3]) -> Option<Value> {
    let is_next =
        |b: &Builder, next, x| b.with_number(next, Add) == Some((x, 1)) && b.is_single(next);
    let x = [(yes, no), (no, yes)].into_iter().find(|it| is_next(b, it.0, it.1))?.1;
    // A select is quicker where the condition has to wait for `x`.
    b.as_comparison(condition).is_none_or(|it| it.1 != x).then_some(())?;
    let counts = if x == no { condition } else { b.not(condition) };
    let step = b.resize(CastOp::ZExt, counts, b.ty(x));
    Some(b.binary(Add, x, step))
}

fn of_conditions(b: &mut Builder, value: Value, [condition, yes, no]: [Value; 3]) -> Option<Value> {
    if yes == condition || no == condition {
        let [yes, no] = [(yes, true), (no, false)]
            .map(|(it, known)| if it == condition { b.bool(known) } else { it });
        return Some(b.select(condition, yes, no));
    } else if b.as_u64(yes) == Some(0) || b.as_u64(no) == Some(1) {
        b.as_comparison(condition)?;
        let opposite = b.not(condition);
        return Some(b.select(opposite, no, yes));
    }
    let (is_and, first, second) = logic::as_logic(b, value)?;
    logic::merge(b, is_and, first, second)
}

fn of_comparison(b: &mut Builder, condition: Value, yes: Value, no: Value) -> Option<Value> {
    let (predicate, x, y) = b.as_comparison(condition)?;
    // With `x` on the side that is chosen if the comparison holds.
    let (predicate, other) = match x {
        _ if x == yes => (predicate, no),
        _ if x == no => (Outcomes::of(predicate).inverse().predicate()?, yes),
        _ => return None,
    };
    if b.as_binary(other, Sub).is_some_and(|[zero, same]| b.as_int(zero) == Some(0) && same == x) {
        let is_abs = matches!((predicate, b.as_signed(y)?), (P::SGT, -1 | 0) | (P::SGE, 0 | 1));
        return is_abs.then(|| b.intrinsic(Intrinsic::Abs, &[x]));
    }
    let (op, step) = match predicate {
        P::EQ => return (other == y).then_some(y),
        P::NE => return (other == y).then_some(x),
        P::SLT => (Intrinsic::SMin, Sub),
        P::SLE => (Intrinsic::SMin, Add),
        P::SGT => (Intrinsic::SMax, Add),
        P::SGE => (Intrinsic::SMax, Sub),
        P::ULT => (Intrinsic::UMin, Sub),
        P::ULE => (Intrinsic::UMin, Add),
        P::UGT => (Intrinsic::UMax, Add),
        _ => (Intrinsic::UMax, Sub),
    };
    // `x < 5 ? x : 4` is a minimum too.
    let (bits, is_signed) = (b.width(x)?, matches!(op, Intrinsic::SMin | Intrinsic::SMax));
    let neighbour =
        b.as_int(y).filter(|&limit| !crate::fold::overflows(step, is_signed, bits, limit, 1));
    let neighbour = neighbour.and_then(|limit| crate::fold::binary(step, bits, limit, 1));
    (other == y || neighbour.is_some() && neighbour == b.as_int(other))
        .then(|| b.intrinsic(op, &[x, other]))
}

pub fn freeze(b: &mut Builder, x: Value) -> Option<Value> {
    match b[x].op {
        Op::Undef => Some(b.graph.zero(b.graph.ty(x))),
        Op::Freeze | Op::Zero | Op::Global(_) | Op::Slot(..) => Some(x),
        _ => b.flags(x).contains(OpFlags::NO_UNDEF).then_some(x),
    }
}
