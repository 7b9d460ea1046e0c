//! The pure intrinsics.

use ir::BinaryOp::{self, Add, Mul, Sub};
use ir::{CastOp, OpFlags, Predicate as P};

use super::Builder;
use crate::fold;
use crate::graph::Intrinsic::{self, *};
use crate::graph::{Op, Value};
use crate::unit::Stage;

pub fn simplify(b: &mut Builder, value: Value, op: Intrinsic) -> Option<Value> {
    let (x, is_late) = (b.operand(value, 0), b.context.stage >= Stage::Late);
    match op {
        Expect => {
            (is_late || b.is_constant(x) || b.as_u64(b.operand(value, 1)).is_none()).then_some(x)
        }
        IsConstant => {
            let is_number = b.as_int(x).is_some() || b[x].op == Op::Zero;
            (is_number || is_late).then(|| b.like(value, is_number.into()))
        }
        ObjectSize => {
            let unknown = if b.as_u64(b.operand(value, 1)) == Some(0) { !0 } else { 0 };
            room_after(b, x).or(is_late.then_some(unknown)).map(|bytes| b.like(value, bytes))
        }
        _ if b.width(x).is_none() => None,
        SMin => extreme(b, value, P::SLE),
        SMax => extreme(b, value, P::SGE),
        UMin => extreme(b, value, P::ULE),
        UMax => extreme(b, value, P::UGE),
        Abs => b.bounds(x).is_non_negative().then_some(x),
        SwapBytes => b.matching(x, Op::Intrinsic(SwapBytes)).map(|[a]| a),
        FunnelLeft | FunnelRight => {
            let is_still = b.as_int(b.operand(value, 2))? % u128::from(b.width(x)?) == 0;
            is_still.then(|| b.operand(value, usize::from(op == FunnelRight)))
        }
        SAddChecked | UAddChecked => checked(b, value, Add, op == SAddChecked),
        SSubChecked | USubChecked => checked(b, value, Sub, op == SSubChecked),
        SMulChecked | UMulChecked => checked(b, value, Mul, op == SMulChecked),
        USubSaturating => {
            let y = b.operand(value, 1);
            b.outcomes(x, y).implies(P::UGE).then(|| b.binary(Sub, x, y))
        }
        _ => None,
    }
}

/// The bytes from a pointer to the end of its object.
fn room_after(b: &Builder, pointer: Value) -> Option<u128> {
    let (base, offset) = b.base_and_offset(pointer);
    let ty = match b[base].op {
        Op::Slot(ty, _) => ty,
        Op::Global(id) if b.context.program.initializer(id).is_some() => {
            b.module.globals[id].value_type
        }
        _ => return None,
    };
    Some(b.module.types.layout(ty).size.saturating_sub(offset as u64).into())
}

/// `prefers_first` says when the first operand is the result.
fn extreme(b: &mut Builder, value: Value, prefers_first: P) -> Option<Value> {
    let ([x, y], op) = (b.operands(value), b[value].op);
    if b.outcomes(x, y).implies(prefers_first) {
        return Some(x);
    } else if b.outcomes(y, x).implies(prefers_first) {
        return Some(y);
    } else if let Some(sum) = saturating(b, value) {
        return Some(sum);
    }
    // The extreme of two extended values is that of the narrow ones.
    let (p, q) = (b.as_cast(x, CastOp::ZExt)?, b.as_cast(y, CastOp::ZExt)?);
    let narrow_op = if matches!(op, Op::Intrinsic(SMin | UMin)) { UMin } else { UMax };
    (b.ty(p) == b.ty(q) && b.is_single(x) && b.is_single(y)).then(|| {
        let narrow = b.intrinsic(narrow_op, &[p, q]);
        b.resize(CastOp::ZExt, narrow, b.ty(x))
    })
}

/// A sum or difference of extended values that is clamped to their own range.
fn saturating(b: &mut Builder, value: Value) -> Option<Value> {
    let (mut clamped, mut range) = (value, [None; 2]);
    for _ in 0..2 {
        let Op::Intrinsic(op @ (SMax | SMin)) = b[clamped].op else { break };
        let end = &mut range[usize::from(op == SMin)];
        if end.replace(b.as_signed(b.operand(clamped, 1))?).is_some() {
            return None;
        }
        clamped = b.operand(clamped, 0);
    }
    let Op::Binary(op @ (Add | Sub)) = b[clamped].op else { return None };
    let [x, y] = b.operands(clamped);
    let Op::Cast(extension @ (CastOp::SExt | CastOp::ZExt)) = b[x].op else { return None };
    let (p, q) = (b.operand(x, 0), b.as_cast(y, extension)?);
    // The wide result must not reach its own sign.
    let wide = b.width(value)?;
    let half = 1i128 << (b.width(p).filter(|&bits| bits + 2 <= wide && b.ty(p) == b.ty(q))? - 1);
    let (narrow_op, limits) = match (extension, op) {
        (CastOp::SExt, Add) => (SAddSaturating, [Some(-half), Some(half - 1)]),
        (CastOp::SExt, _) => (SSubSaturating, [Some(-half), Some(half - 1)]),
        (_, Add) => (UAddSaturating, [None, Some(2 * half - 1)]),
        _ => (USubSaturating, [Some(0), None]),
    };
    (range == limits).then(|| {
        let narrow = b.intrinsic(narrow_op, &[p, q]);
        b.resize(extension, narrow, b.ty(value))
    })
}

fn checked(b: &mut Builder, value: Value, op: BinaryOp, is_signed: bool) -> Option<Value> {
    let ([x, y], ty) = (b.operands(value), b.ty(value));
    let flag = if is_signed { OpFlags::NSW } else { OpFlags::NUW };
    let overflows = match (b.as_int(x), b.as_int(y)) {
        (Some(p), Some(q)) => {
            let overflows = fold::overflows(op, is_signed, b.width(x)?, p, q);
            b.bool(overflows)
        }
        _ if b.bounds(x).wrapless(op, b.bounds(y)).contains(flag) => b.bool(false),
        // A comparison tells later code more than a flag does.
        _ if op == Sub && !is_signed => b.compare(P::ULT, x, y),
        (_, Some(q)) if op == Add && !is_signed => b.compare_with(P::UGT, x, !q),
        (_, Some(q @ 1..)) if op == Mul && !is_signed => {
            b.compare_with(P::UGT, x, crate::graph::mask(b.width(x)?) / q)
        }
        _ => return None,
    };
    let (blank, result) = (b.undef(ty), b.binary(op, x, y));
    let half = b.make(Op::WithMember(0), ty, &[blank, result]);
    Some(b.make(Op::WithMember(1), ty, &[half, overflows]))
}
