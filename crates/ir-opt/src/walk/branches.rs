//! Terminators, and assumptions. Each function gives no value, as a terminator has none.

use std::ops::ControlFlow;

use ir::{BinaryOp, CastOp, Predicate, TypeId};

use crate::graph::{Block, Intrinsic, Op, Value, mask};
use crate::rules::{Builder, as_range};

/// The weights that LLVM gives the expected side of a branch, and the other.
const EXPECTED: [u32; 2] = [2000, 1];

fn take(b: &mut Builder, block: Block, index: usize) -> Option<Value> {
    b.context.spend("decide a branch");
    b.keep_only_edge(block, index);
    None
}

pub fn branch(b: &mut Builder, end: Value) -> Option<Value> {
    let (Op::Branch(mut weights), mut condition, block) =
        (b[end].op, b.operand(end, 0), b[end].block()?)
    else {
        return None;
    };
    if let Some([actual, expected]) = b.matching(condition, Op::Intrinsic(Intrinsic::Expect)) {
        (condition, weights) = (b.as_known(actual), EXPECTED);
        if b.as_u64(expected) == Some(0) {
            weights.reverse();
        }
    }
    if let Some(opposite) = b.as_not(condition) {
        condition = b.as_known(opposite);
        weights.reverse();
        b.swap_successors(block, 0, 1);
    }
    b.redefine(end, Op::Branch(weights), &[condition]);
    match b.as_u64(condition) {
        Some(truth) => take(b, block, 1 - truth as usize),
        None if b.is_undef(condition) => take(b, block, 1),
        None if leads_alike(b, block, 0, 1) => take(b, block, 0),
        None => None,
    }
}

fn leads_alike(b: &Builder, block: Block, first: usize, second: usize) -> bool {
    b.successor(block, first) == b.successor(block, second)
        && b.inputs(block, first) == b.inputs(block, second)
}

pub fn switch(b: &mut Builder, end: Value) -> Option<Value> {
    let (mut value, block) = (b.operand(end, 0), b[end].block()?);
    let bits = b.int_bits(b.ty(value)).filter(|&bits| bits <= 64)?;
    if b.is_undef(value) || b.as_u64(value).is_some() {
        let index = b[end].operands[1..].iter().position(|&case| case == value);
        return take(b, block, index.map_or(0, |index| index + 1));
    }
    let bounds = b.bounds(value);
    for index in (1..b[end].operands.len()).rev() {
        if !bounds.may_be(b.as_u64(b[end].operands[index])?) || leads_alike(b, block, 0, index) {
            remove_case(b, end, index);
        }
    }
    let cases = b[end].operands.len() as u64 - 1;
    let values = (bounds.high - bounds.low)
        .min(bounds.signed_high.abs_diff(bounds.signed_low))
        .saturating_add(1);
    let has_default = cases < values && !b.is_dead_end(b.successor(block, 0));
    if !has_default && (1..=2).contains(&cases) {
        b.swap_successors(block, 0, cases as usize);
        remove_case(b, end, cases as usize);
    }
    if let Some([condition, yes, no]) = b.matching(value, Op::Select)
        && b.as_u64(yes).and(b.as_u64(no)).is_some()
    {
        let edge = |number| {
            b[end].operands[1..].iter().position(|&case| case == number).map_or(0, |at| at + 1)
        };
        let ways = [yes, no].map(|it| (b.successor(block, edge(it)), b.inputs(block, edge(it))));
        b.remove_edges(block);
        ways.iter().for_each(|(target, inputs)| b.add_edge(block, *target, inputs));
        b.redefine(end, Op::BRANCH, &[condition]);
        return branch(b, end);
    }
    match b[end].operands[1..] {
        [] => return take(b, block, 0),
        [case] => {
            let condition = b.compare(Predicate::EQ, value, case);
            b.swap_successors(block, 0, 1);
            b.redefine(end, Op::BRANCH, &[condition]);
            return branch(b, end);
        }
        _ => {}
    }
    // Each case can be taken, so it can be told from the narrow or unshifted value.
    let added;
    (value, added) =
        b.with_number(value, BinaryOp::Add).or(b.as_cast(value, CastOp::ZExt).map(|it| (it, 0)))?;
    b[end].operands[0] = value;
    for index in 1..b[end].operands.len() {
        let case = b.as_int(b[end].operands[index]).unwrap_or(0).wrapping_sub(added) & mask(bits);
        b[end].operands[index] = b.like(value, case);
    }
    None
}

fn remove_case(b: &mut Builder, end: Value, index: usize) {
    b[end].operands.swap_remove(index);
    let block = b[end].block().unwrap_or(Block::ENTRY);
    b.remove_edge(block, index);
}

pub fn indirect(b: &mut Builder, end: Value) -> Option<Value> {
    let (Op::BlockAddress(function, wanted), block) = (b[b.operand(end, 0)].op, b[end].block()?)
    else {
        return None;
    };
    let index = b.successors(block).position(|target| b[target].pinned == Some(wanted));
    take(b, block, index.filter(|_| function == b.context.id)?)
}

/// An assumption about a range becomes a remark that keeps nothing alive.
pub fn assume(b: &mut Builder, remark: Value) -> ControlFlow<()> {
    let condition = b.operand(remark, 0);
    if b.as_u64(condition) == Some(0) {
        let origin = b[remark].origin;
        b.cut_off(remark, origin);
        return ControlFlow::Break(());
    }
    b.facts.assume(b.graph, condition, true);
    let range = match (as_range(b, condition), b.as_comparison(condition)) {
        (Some((value, range)), _) => {
            Some((value, b.ty(value), range.first, range.first + range.count))
        }
        (_, Some((Predicate::NE, pointer, null)))
            if b.ty(pointer) == TypeId::PTR && b.as_u64(null) == Some(0) =>
        {
            Some((pointer, b.word, 1, 0))
        }
        _ => None,
    };
    match range {
        _ if b.is_constant(condition) => b.remove(remark),
        Some((value, ty, low, high)) => {
            let operands = [value, b.int(ty, low), b.int(ty, high)];
            b.redefine(remark, Op::Within, &operands);
        }
        None => {}
    }
    ControlFlow::Continue(())
}
