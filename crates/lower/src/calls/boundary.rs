//! A function's own entry and returns.

use std::rc::Rc;

use ir::ParamFlags;
use mir::generic::{Listed, Return};
use mir::{Operand, Slot, Ty, op};

use super::moves::{Outgoing, register_parts};
use crate::abi::Routine;
use crate::calls::moves;
use crate::{Builder, Memory, Values};

/// Starts the function. Appends the value of each parameter to `values`, and with `unnamed`
/// gives those of [`CallLayout::unnamed`], then of [`CallLayout::implicit`].
pub(crate) fn enter(b: &mut Builder, values: &mut Vec<Operand>, unnamed: bool) -> Values {
    let layout = Rc::clone(&b.layout);
    let entry = b.new_block();
    b.start_block(entry);
    let mut next = b.function.list_items.len();
    moves::list_incoming(b, layout.arguments().flat_map(register_parts));
    let implicit = layout.implicit.filter(|_| unnamed);
    let named_end = b.function.list_items.len();
    moves::list_incoming(b, layout.unnamed.iter().copied().filter(|_| unnamed));
    moves::list_incoming(b, implicit.map(|(register, _)| (register, Ty::S32)).into_iter());
    let unnamed = b.function.list_items[named_end..].iter().map(|item| item.0).collect();
    let list = b.function.close_list(next);
    b.push(Listed { opcode: op::ENTRY, list });
    if let Some(pointer) = &layout.demoted {
        b.result_pointer = moves::receive(b, pointer, &mut next);
    }
    for param in &layout.params {
        let value = moves::receive(b, param, &mut next);
        if param.has(ParamFlags::STRUCT_RET) && layout.demoted.is_none() {
            b.result_pointer = value;
        }
        values.push(value);
    }
    unnamed
}

/// Ends the block by returning `value`, which is nothing for `void`, and any `swifterror`.
pub(crate) fn leave(b: &mut Builder, value: Operand, error: Operand) {
    let layout = Rc::clone(&b.layout);
    let mut outgoing = Outgoing::new();
    if layout.demoted.is_none() {
        moves::send(b, &layout.result, value, Slot::INCOMING.into(), &mut outgoing);
    } else {
        let memory = Memory::aligned(b.module.types.layout(layout.result.ty).align);
        for (index, leaf) in (0..).zip(&layout.result.leaves) {
            let value = if layout.result.is_aggregate { b.member(value, index) } else { value };
            b.store(leaf.ty, value, b.result_pointer, leaf.offset as i64, memory.at(leaf.offset));
        }
    }
    outgoing.extend(layout.error_register.map(|register| (error, b.rules.word, register)));
    if let Some(register) = layout.returns_sret
        && !b.result_pointer.is_none()
        && outgoing.iter().all(|queued| queued.2 != register)
    {
        outgoing.push((b.result_pointer, b.rules.word, register));
    }
    let start = moves::list_outgoing(b, &outgoing);
    let list = b.function.close_list(start);
    b.push(Return { list, popped_bytes: layout.callee_pops });
}

/// Ends the block by returning from a funclet to the runtime, which may want an address.
pub(crate) fn leave_funclet(b: &mut Builder, address: Option<Operand>) -> ir::Result<()> {
    let mut outgoing = Outgoing::new();
    if let Some(address) = address {
        let (routine, result) = (Routine::plain("a funclet"), [b.word()]);
        let layout = b.layouts.of_routine(&b.module.types, routine, &result, [].into_iter())?;
        moves::send(b, &layout.result, address, Slot::INCOMING.into(), &mut outgoing);
    }
    let start = moves::list_outgoing(b, &outgoing);
    let list = b.function.close_list(start);
    b.push(Return { list, popped_bytes: 0 });
    Ok(())
}
