//! A call of another function.

use ir::FunctionFlags;
use mir::generic::Call;
use mir::{Inst, ListId, Operand, RegSet, Role, Slot, SlotKind, Ty};

use super::moves::{Outgoing, register_parts};
use crate::calls::{CallKind, CallSite, moves, tail};
use crate::{Builder, Memory, Values};

/// Makes a call, and gives its result.
pub(crate) fn call(b: &mut Builder, site: CallSite) -> Operand {
    let CallSite { layout, kind, .. } = site;
    let tail = (kind == CallKind::Tail).then(|| tail::start(b, &site));
    let (area, arguments) = match &tail {
        Some(tail) => (tail.area, &tail.arguments[..]),
        None => (Slot::OUTGOING.into(), site.arguments),
    };
    let mut outgoing = Outgoing::new();
    let mut result_pointer = b.result_pointer;
    let result_layout = |b: &Builder| {
        let layout = b.module.types.layout(layout.result.ty);
        (layout.size.min(u32::MAX.into()) as u32, layout.align)
    };
    if let Some(pointer) = &layout.demoted {
        if kind != CallKind::Tail {
            let (bytes, align) = result_layout(b);
            // A callee from `llc` counts on the type's preferred alignment.
            let align = align.max(b.rules.stack_align);
            result_pointer = b.slot(bytes, align, SlotKind::Local);
        }
        moves::send(b, pointer, result_pointer, area, &mut outgoing);
    }
    for (param, &value) in layout.params.iter().zip(arguments) {
        if !value.is_none() {
            moves::send(b, param, value, area, &mut outgoing);
        }
    }
    for &(float, general) in &layout.mirrors {
        if let Some(&(value, ty, _)) = outgoing.iter().find(|queued| queued.2 == float) {
            let bits = if ty == Ty::F64 { Ty::S64 } else { Ty::S32 };
            outgoing.push((
                b.cast(ir::CastOp::Bitcast, ty.into(), bits.into(), value),
                bits,
                general,
            ));
        }
    }
    if let Some((register, number)) = layout.implicit {
        outgoing.push((b.function.int(number.into()), Ty::S32, register));
    }
    if let Some(register) = layout.area_pointer {
        let area = if layout.stack_bytes == 0 { Operand::ZERO } else { area };
        outgoing.push((area, b.rules.word, register));
    }
    if let Some(tail) = tail {
        tail::finish(b, &tail, &site, outgoing);
        mark_call(b, site.flags);
        return Operand::NONE;
    }

    let start = moves::list_outgoing(b, &outgoing);
    let mut next = b.function.list_items.len();
    moves::list_incoming(b, register_parts(&layout.result));
    if let Some(register) = layout.error_register {
        b.returned_error = b.vreg(b.rules.word);
        b.function.list_items.push((b.returned_error, Role::def_in(register)));
    }
    let list = b.function.close_list(start);
    emit_call(b, list, &site);
    if layout.demoted.is_none() {
        return moves::receive(b, &layout.result, &mut next);
    }
    let memory = Memory::aligned(result_layout(b).1);
    let leaves = layout.result.leaves.iter();
    let leaves = leaves
        .map(|leaf| b.load(leaf.ty, result_pointer, leaf.offset as i64, memory.at(leaf.offset)));
    let leaves: Values = leaves.collect();
    if layout.result.is_aggregate { b.bundle(&leaves) } else { leaves[0] }
}

fn emit_call(b: &mut Builder, list: ListId, site: &CallSite) {
    let layout = site.layout;
    b.needs.outgoing_bytes = b.needs.outgoing_bytes.max(layout.stack_bytes);
    b.needs.realign = b.needs.realign.max(layout.stack_align);
    b.function.lists[list].clobbers = layout.clobbers;
    b.push(Call { list, callee: site.callee, popped_bytes: layout.callee_pops });
    mark_call(b, site.flags);
    if let CallKind::Invoke(pad) = site.kind {
        b.function.lists[list].landing_pad = Some(pad);
        let normal = b.new_block();
        b.jump(normal, &[]);
        b.start_block(normal);
    }
}

/// Notes what attributes say of the call that was emitted last.
#[inline]
fn mark_call(b: &mut Builder, flags: FunctionFlags) {
    use FunctionFlags as F;
    if !flags.intersects(F::RETURNS_TWICE | F::NO_CF_CHECK | F::NO_MERGE | F::COLD) {
        return;
    }
    let block = b.current_block();
    block.is_unique |= flags.contains(F::NO_MERGE);
    block.is_cold |= flags.contains(F::COLD);
    let Some(list) = b.function.insts.last().and_then(Inst::list) else {
        return;
    };
    b.function.lists[list].is_untracked = flags.contains(F::NO_CF_CHECK);
    if flags.contains(F::RETURNS_TWICE) {
        // No register is preserved for the second return.
        b.function.lists[list].clobbers = !RegSet::EMPTY;
        b.function.calls_returns_twice = true;
    }
}
