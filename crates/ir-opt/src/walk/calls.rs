//! Calls.

use std::ops::ControlFlow;

use ir::{Align, BinaryOp, CastOp, FunctionFlags, FunctionHints, TailKind, TypeId};

use super::initializers;
use super::memory::Memory;
use crate::analysis::alias::Aliasing;
use crate::analysis::summary::attributes_of_call;
use crate::graph::{Effects, Intrinsic, Op, Value};
use crate::program::library::Library;
use crate::rules::Builder;

/// It breaks if the rest of the block has gone.
pub fn reduce(
    b: &mut Builder,
    memory: &mut Memory,
    aliasing: &Aliasing,
    value: Value,
) -> ControlFlow<()> {
    let (Op::Call(mut call) | Op::Invoke(mut call), Some(block)) = (b[value].op, b[value].block())
    else {
        return ControlFlow::Continue(());
    };
    let callee =
        b.callee(value).filter(|&id| b.module.globals[id].value_type == call.function_type);
    if let Some(id) = callee {
        call.summary = call.summary.and(b.context.summary_of(id, call.attributes));
    }
    if matches!(b[value].op, Op::Invoke(_))
        && (call.summary.effects.contains(Effects::UNWINDS)
            || !b.context.allow("call what cannot unwind"))
    {
        b[value].op = Op::Invoke(call);
        memory.clobber(b, aliasing, value);
        let normal = b.successor(block, 0);
        if !call.summary.effects.contains(Effects::RETURNS)
            && !b.is_dead_end(normal)
            && b[normal].predecessors.len() == 1
        {
            let (start, origin) = (b.start(normal), b[value].origin);
            b.cut_off(start, origin);
        }
        return ControlFlow::Continue(());
    } else if matches!(b[value].op, Op::Invoke(_)) {
        b.settle_outcome(value);
        b.remove_edge(block, 1);
        let jump = b.append(block, Op::Jump, TypeId::VOID, &[]);
        b[jump].origin = b[value].origin;
    }
    b[value].op = Op::Call(call);
    if call.tail == TailKind::MustTail {
        return ControlFlow::Continue(());
    }
    let library = callee.and_then(|id| b.context.library(id, call.attributes));
    if let Some(result) = library
        .and_then(|function| open(b, memory, aliasing, value, function))
        .or_else(|| earlier(b, value))
    {
        b.supersede(value, result);
        return ControlFlow::Continue(());
    }
    memory.clobber(b, aliasing, value);
    if let Some(result) = callee.and_then(|id| b.context.result_of(id)) {
        b.facts.define(value, result);
    }
    match b.after(value).filter(|&next| {
        !call.summary.effects.contains(Effects::RETURNS) && b[next].op != Op::Unreachable
    }) {
        Some(next) => {
            let origin = b[value].origin;
            b.cut_off(next, origin);
            ControlFlow::Break(())
        }
        None => ControlFlow::Continue(()),
    }
}

/// A call that touches no memory gives what the same call above has given.
fn earlier(b: &mut Builder, call: Value) -> Option<Value> {
    if b[call].op.effects().intersects(Effects::MEMORY)
        || b.ty(call) == TypeId::VOID
        || !b[call].flags.is_empty()
    {
        return None;
    }
    let (flags, hints) = attributes_of_call(b, call);
    let is_unique =
        hints.contains(FunctionHints::CONVERGENT) || flags.contains(FunctionFlags::NO_MERGE);
    (!is_unique)
        .then(|| b.numbers.find_or_add(b.graph, b.flow, call))
        .filter(|&first| first != call)
}

fn open(
    b: &mut Builder,
    memory: &mut Memory,
    aliasing: &Aliasing,
    call: Value,
    function: Library,
) -> Option<Value> {
    let (ty, first) = (b.ty(call), b.operand(call, 1));
    match function {
        Library::Strlen => {
            initializers::string_length(b, b.context, first).map(|length| b.int(ty, length.into()))
        }
        Library::Memcmp => {
            let [_, p, q, bytes] = b.operands(call);
            let bytes = if p == q { 0 } else { b.as_u64(bytes)? };
            if bytes == 0 {
                return Some(b.zero(ty));
            } else if !bytes.is_power_of_two()
                || bytes > u64::from(b.word_bits() / 8)
                || bytes > 1 && !b.context.program.target.has_unaligned_access
            {
                return None;
            }
            let [x, y] = [p, q].map(|address| {
                let int = b.int_type(8 * bytes as u32);
                let load = b.insert(call, Op::load(Align::ONE), int, &[address]);
                let value = memory.load(b, aliasing, load).unwrap_or(load);
                let is_in_order = bytes == 1 || b.module.types.data_layout().big_endian;
                if is_in_order { value } else { b.intrinsic(Intrinsic::SwapBytes, &[value]) }
            });
            if bytes == 1 {
                let [x, y] = [x, y].map(|it| b.resize(CastOp::ZExt, it, ty));
                return Some(b.binary(BinaryOp::Sub, x, y));
            }
            Some(b.make(Op::Intrinsic(Intrinsic::UCompare), ty, &[x, y]))
        }
        Library::CheckedCopy { .. } | Library::CheckedFill => {
            let [_, target, source, bytes, room] = b.operands(call);
            let room = b.as_u64(room).filter(|_| b.ty(room) == b.word && b.ty(bytes) == b.word)?;
            (b.bounds(bytes).high <= room).then_some(())?;
            let (op, source) = match function {
                Library::CheckedCopy { may_overlap } => {
                    (Op::Copy { to: Align::ONE, from: Align::ONE, may_overlap }, source)
                }
                _ => (Op::Fill(Align::ONE), b.resize(CastOp::ZExt, source, TypeId::I8)),
            };
            let write = b.insert(call, op, TypeId::VOID, &[target, source, bytes]);
            memory.write(b, aliasing, write);
            Some(target)
        }
        _ => None,
    }
}
