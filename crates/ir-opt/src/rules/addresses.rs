//! Offsets from pointers. The constant part of an address comes last, where an access takes it over.

use ir::BinaryOp::*;
use ir::{CastOp, GlobalKind, Linkage, OpFlags, Predicate};

use super::Builder;
use crate::graph::{Op, Value, signed};

pub fn simplify(b: &mut Builder, value: Value) -> Option<Value> {
    let ([pointer, bytes], ty) = (b.operands(value), b.ty(value));
    let inner = b.matching(pointer, Op::Offset).and_then(|[base, it]| Some((base, b.as_u64(it)?)));
    match (b.as_u64(bytes), inner) {
        (Some(0), _) => Some(pointer),
        (Some(bytes), _) if let Some(address) = b.floating_offset(pointer, bytes) => Some(address),
        (Some(second), Some((base, first))) => {
            let sum = b.like(bytes, first.wrapping_add(second).into());
            Some(b.make_flagged(Op::Offset, ty, &[base, sum], b.flags(value) & b.flags(pointer)))
        }
        (Some(_), None) => None,
        (None, Some((base, constant)))
            if b.is_single(pointer)
                || b[pointer].block().is_none() && b.slot_address(pointer).is_some() =>
        {
            let moved = b.make(Op::Offset, ty, &[base, bytes]);
            Some(b.offset(moved, constant as i64))
        }
        (None, _) => {
            let constant = constant_part(b, bytes, 0)?;
            let rest = without_constant_part(b, bytes);
            let moved = b.make(Op::Offset, ty, &[pointer, rest]);
            Some(b.offset(moved, constant))
        }
    }
}

/// The sum that an extension can be taken into, and whether that extends the sign.
fn extended_sum(b: &Builder, value: Value) -> Option<(Value, u128, CastOp)> {
    let Op::Cast(op @ (CastOp::SExt | CastOp::ZExt)) = b[value].op else { return None };
    let sum = b.operand(value, 0);
    let ((x, added), flags) = (b.with_number(sum, Add)?, b[sum].flags);
    let by_sign = op == CastOp::SExt || b[value].flags.contains(OpFlags::NON_NEGATIVE);
    if op == CastOp::ZExt && flags.contains(OpFlags::NUW) {
        return Some((x, added, CastOp::ZExt));
    }
    (by_sign && flags.contains(OpFlags::NSW))
        .then(|| (x, signed(added, b.width(x).unwrap_or(1)) as u128, CastOp::SExt))
}

/// How much of an offset is a number that was added before it was extended and scaled.
fn constant_part(b: &Builder, bytes: Value, depth: u32) -> Option<i64> {
    const FURTHEST: i64 = 1 << 11;
    let part = if let Some((_, added)) = b.with_number(bytes, Add) {
        signed(added, b.word_bits()) as i64
    } else if let Some((_, added, _)) = extended_sum(b, bytes) {
        added as i64
    } else {
        let (index, stride) = b.factor(bytes).filter(|_| depth == 0)?;
        constant_part(b, index, 1)?.wrapping_mul(stride as i64)
    };
    (-FURTHEST..FURTHEST).contains(&part).then_some(part)
}

fn without_constant_part(b: &mut Builder, bytes: Value) -> Value {
    if let Some((x, _)) = b.with_number(bytes, Add) {
        x
    } else if let Some((x, _, extension)) = extended_sum(b, bytes) {
        b.resize(extension, x, b.word)
    } else if let Some((index, stride)) = b.factor(bytes) {
        let index = without_constant_part(b, index);
        b.by(Mul, index, stride)
    } else {
        bytes
    }
}

/// A pointer as a base, perhaps a variable offset, and a constant one.
fn parts(b: &Builder, pointer: Value) -> (Value, Option<Value>, i64) {
    let (rest, constant) = b.base_and_offset(pointer);
    b.matching(rest, Op::Offset)
        .map_or((rest, None, constant), |[base, bytes]| (base, Some(bytes), constant))
}

/// `p - q`, if both are offsets from one pointer.
pub fn distance(b: &mut Builder, p: Value, q: Value) -> Option<Value> {
    let [(p_rest, p_constant), (q_rest, q_constant)] = [p, q].map(|it| b.base_and_offset(it));
    let [(p_base, p_bytes, _), (q_base, q_bytes, _)] = [p, q].map(|it| parts(b, it));
    let terms = match () {
        _ if p_rest == q_rest => [None, None],
        _ if p_base == q_rest => [p_bytes, None],
        _ if q_base == p_rest => [None, q_bytes],
        _ if p_base == q_base => [p_bytes, q_bytes],
        _ => return None,
    };
    let [plus, minus] = terms.map(|term| term.unwrap_or_else(|| b.graph.zero(b.graph.word)));
    let variable = b.binary(Sub, plus, minus);
    Some(b.by(Add, variable, p_constant.wrapping_sub(q_constant) as u128))
}

/// Whether a pointer is inside an object that shares its address with no other. Two slots may, if
/// they are not alive at once.
fn is_inside_distinct(b: &Builder, (base, offset): (Value, i64)) -> bool {
    let ty = match b[base].op {
        Op::Slot(ty, _) => ty,
        Op::Global(id) => {
            let global = &b.module.globals[id];
            let is_variable =
                matches!(global.kind, GlobalKind::Variable { initializer: Some(_), .. });
            if !is_variable
                || global.unnamed_addr
                || !matches!(
                    global.linkage,
                    Linkage::Internal | Linkage::Private | Linkage::External
                )
            {
                return false;
            }
            global.value_type
        }
        _ => return false,
    };
    (offset as u64) < b.module.types.layout(ty).size
}

pub fn compare(b: &mut Builder, predicate: Predicate, p: Value, q: Value) -> Option<Value> {
    if let (Some(x), Some(0)) = (b.as_cast(p, CastOp::IntToPtr), b.as_u64(q)) {
        return (b.ty(x) == b.word).then(|| b.compare_with(predicate, x, 0));
    } else if !matches!(predicate, Predicate::EQ | Predicate::NE) {
        return None;
    }
    let [first, second] = [p, q].map(|it| b.base_and_offset(it));
    let are_slots = [first, second].iter().all(|it| matches!(b[it.0].op, Op::Slot(..)));
    if first.0 != second.0
        && !are_slots
        && is_inside_distinct(b, first)
        && is_inside_distinct(b, second)
    {
        return Some(b.bool(predicate == Predicate::NE));
    }
    if let (Some([condition, yes, no]), Some(0)) = (b.matching(p, Op::Select), b.as_u64(q))
        && [yes, no].iter().all(|&it| b.bounds(it).low > 0 || b.as_u64(it).is_some())
    {
        let [yes, no] = [yes, no].map(|it| b.compare(predicate, it, q));
        return Some(b.select(condition, yes, no));
    }
    // Two variable offsets are as quickly compared with their base as without it.
    let [(_, p_bytes, _), (_, q_bytes, _)] = [p, q].map(|it| parts(b, it));
    let distance = (first.0 == second.0 || p_bytes.is_none() || q_bytes.is_none())
        .then(|| distance(b, p, q))??;
    Some(b.compare_with(predicate, distance, 0))
}
