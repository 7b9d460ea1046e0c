//! The move step of call lowering. [`Builder::send`] serves call arguments and returns, and
//! [`Builder::receive`] serves formal arguments and call results.

use std::rc::Rc;

use ir::{Align, BinaryOp, FunctionFlags, ParamFlags};
use mir::{Block, ListId, LowType, Operand, PReg, RegSet, Role, Slot, SlotKind, Ty, op};
use smallvec::SmallVec;

use super::{Builder, Memory, Values};
use crate::abi::{CallLayout, Extension, Location, Part, PassedLeaf, Passing, Shape};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CallKind {
    Plain,
    /// An exception goes to this landing pad.
    Invoke(Block),
    /// It takes over this function's frame, and ends the block.
    Tail,
}

pub(crate) struct CallSite<'a> {
    pub layout: &'a CallLayout,
    pub callee: Operand,
    /// A value for each parameter.
    pub arguments: &'a [Operand],
    pub kind: CallKind,
    /// Those of the call and of its callee.
    pub flags: FunctionFlags,
    /// What [`Builder::enter`] gave, if a tail call hands the unnamed arguments on.
    pub forwarded: &'a [Operand],
}

/// Values that wait to be put in their registers.
pub(super) type Outgoing = SmallVec<[(Operand, Ty, PReg); 8]>;

pub(super) fn register_parts(passing: &Passing) -> impl Iterator<Item = (PReg, Ty)> {
    passing.parts().filter_map(|part| match part.location {
        Location::Register(register) => Some((register, part.ty)),
        Location::Stack { .. } => None,
    })
}

/// The type in which a part lies on the stack.
fn stored_type(part: &Part, bytes: u32) -> LowType {
    if part.ty.is_int() { LowType::int(bytes * 8) } else { part.ty.into() }
}

impl Builder<'_> {
    fn stack_memory(&self, offset: u32) -> Memory {
        Memory::aligned(self.rules.stack_align).at(offset.into())
    }

    /// Stores the stack parts of `value` in `area`, and queues its register parts.
    #[inline]
    fn send(&mut self, passing: &Passing, value: Operand, area: Operand, outgoing: &mut Outgoing) {
        match passing.sole_register() {
            Some((ty, register)) => outgoing.push((value, ty, register)),
            None => self.send_leaves(passing, value, area, outgoing),
        }
    }

    #[inline(never)]
    fn send_leaves(
        &mut self,
        passing: &Passing,
        value: Operand,
        area: Operand,
        outgoing: &mut Outgoing,
    ) {
        let mut values = Values::new();
        for (index, leaf) in (0..).zip(&passing.leaves) {
            let value = if passing.is_aggregate { self.member(value, index) } else { value };
            values.clear();
            match leaf.shape {
                Shape::ByVal { bytes, align } => {
                    let source = Memory::aligned(passing.attributes.align.unwrap_or(align));
                    self.send_memory(leaf, value, bytes, source, area, outgoing);
                    continue;
                }
                Shape::Indirect => {
                    let copy = self.slot(leaf.ty.store_bytes(), leaf.align, SlotKind::Local);
                    self.store(leaf.ty, value, copy, 0, Memory::aligned(leaf.align));
                    values.push(copy);
                }
                _ => self.split_leaf(leaf, value, &mut values),
            }
            for (part, &value) in leaf.parts.iter().zip(&values) {
                match part.location {
                    Location::Register(register) => outgoing.push((value, part.ty, register)),
                    Location::Stack { offset, bytes } => {
                        let memory = self.stack_memory(offset);
                        self.store(stored_type(part, bytes), value, area, offset.into(), memory);
                    }
                }
            }
        }
    }

    fn send_memory(
        &mut self,
        leaf: &PassedLeaf,
        from: Operand,
        bytes: u64,
        source: Memory,
        area: Operand,
        outgoing: &mut Outgoing,
    ) {
        let word = self.word();
        let mut done = 0;
        for part in &leaf.parts {
            match part.location {
                Location::Register(register) => {
                    let taken = (bytes - done).min(word.store_bytes().into());
                    let ty = LowType::int(taken as u32 * 8);
                    let mut value = Operand::ZERO;
                    if taken > 0 {
                        value = self.load(ty, from, done as i64, source.at(done));
                        value = self.resize(ty, word, Extension::Any, value);
                    }
                    if self.big_endian {
                        value = self.binary_by(
                            BinaryOp::Shl,
                            word,
                            value,
                            (word.bits - ty.bits).into(),
                        );
                    }
                    outgoing.push((value, self.rules.word, register));
                    done += taken;
                }
                Location::Stack { offset, .. } => {
                    let align = self.stack_memory(offset).align.min(source.at(done).align);
                    let (to, from) =
                        (self.offset(area, offset.into()), self.offset(from, done as i64));
                    self.copy_inline(to, from, bytes - done, Memory::aligned(align));
                    // A convention that aligns the offset beyond the stack expects the address to be so.
                    if done == 0
                        && source.align > self.rules.stack_align
                        && source.at(offset.into()).align == source.align
                    {
                        self.needs.realign = self.needs.realign.max(Some(source.align));
                    }
                }
            }
        }
    }

    /// Puts queued values in registers, and opens a list with them.
    pub(super) fn list_outgoing(&mut self, outgoing: &Outgoing) -> usize {
        let start = self.function.list_items.len();
        for &(value, ty, register) in outgoing {
            let value = if self.is_abstract { value } else { self.in_vreg(value, ty) };
            self.function.list_items.push((value, Role::use_in(register)));
        }
        start
    }

    /// Adds definitions of these registers to the open list.
    fn list_incoming(&mut self, registers: impl Iterator<Item = (PReg, Ty)>) {
        for (register, ty) in registers {
            let value = self.vreg(ty);
            self.function.list_items.push((value, Role::def_in(register)));
        }
    }

    /// The value of `passing`. Its register parts are the list items from `next` on.
    #[inline]
    fn receive(&mut self, passing: &Passing, next: &mut usize) -> Operand {
        match passing.sole_register() {
            Some(_) => self.take_item(next),
            None => self.receive_leaves(passing, next),
        }
    }

    #[inline(never)]
    fn receive_leaves(&mut self, passing: &Passing, next: &mut usize) -> Operand {
        let mut leaves = Values::new();
        for leaf in &passing.leaves {
            if let Shape::ByVal { bytes, align } = leaf.shape {
                leaves.push(self.receive_memory(leaf, bytes, align, next));
                continue;
            }
            let values = leaf.parts.iter().map(|part| match part.location {
                Location::Register(_) => self.take_item(next),
                Location::Stack { offset, bytes } => {
                    let (ty, memory) = (stored_type(part, bytes), self.stack_memory(offset));
                    let value = self.load(ty, Slot::INCOMING.into(), offset.into(), memory);
                    match leaf.extension {
                        Extension::Sign if ty.bits < 32 => {
                            self.resize(ty, LowType::I32, Extension::Sign, value)
                        }
                        _ => value,
                    }
                }
            });
            let values: Values = values.collect();
            leaves.push(match leaf.shape {
                Shape::Indirect => self.load(leaf.ty, values[0], 0, Memory::aligned(leaf.align)),
                Shape::Lent { bytes, align } => {
                    let copy = self.slot(bytes.min(u32::MAX.into()) as u32, align, SlotKind::Local);
                    self.copy_inline(copy, values[0], bytes, Memory::aligned(Align::ONE));
                    copy
                }
                _ => self.join_leaf(leaf, &values),
            });
        }
        match passing.is_aggregate {
            true => self.bundle(&leaves),
            false => leaves.first().copied().unwrap_or(Operand::NONE),
        }
    }

    fn take_item(&self, next: &mut usize) -> Operand {
        *next += 1;
        self.function.list_items[*next - 1].0
    }

    /// The address of a `byval` argument: the caller's copy if that is whole and aligned.
    fn receive_memory(
        &mut self,
        leaf: &PassedLeaf,
        bytes: u64,
        align: Align,
        next: &mut usize,
    ) -> Operand {
        if let [Part { location: Location::Stack { offset, .. }, .. }] = leaf.parts[..]
            && self.stack_memory(offset).align >= align
        {
            return self.offset(Slot::INCOMING.into(), offset.into());
        }
        let word = self.word_memory().align;
        let size = word.round_up(bytes).max(word.bytes() * leaf.parts.len() as u64);
        let copy = self.slot(size as u32, align.max(word), SlotKind::Local);
        let mut done = 0;
        for part in &leaf.parts {
            if let Location::Stack { offset, .. } = part.location {
                let (to, from) = (
                    self.offset(copy, done as i64),
                    self.offset(Slot::INCOMING.into(), offset.into()),
                );
                self.copy_inline(to, from, bytes.saturating_sub(done), self.word_memory());
            } else {
                let value = self.take_item(next);
                self.store_word(value, copy, done as i64);
                done += word.bytes();
            }
        }
        copy
    }

    /// Starts the function. Appends the value of each parameter to `values`, and with `unnamed`
    /// gives those of [`CallLayout::unnamed`], then of [`CallLayout::implicit`].
    pub(crate) fn enter(&mut self, values: &mut Vec<Operand>, unnamed: bool) -> Values {
        let layout = Rc::clone(&self.layout);
        let entry = self.new_block();
        self.start_block(entry);
        let mut next = self.function.list_items.len();
        self.list_incoming(layout.arguments().flat_map(register_parts));
        let implicit = layout.implicit.filter(|_| unnamed);
        let named_end = self.function.list_items.len();
        self.list_incoming(layout.unnamed.iter().copied().filter(|_| unnamed));
        self.list_incoming(implicit.map(|(register, _)| (register, Ty::S32)).into_iter());
        let unnamed = self.function.list_items[named_end..].iter().map(|item| item.0).collect();
        let list = self.function.close_list(next);
        self.emit(op::ENTRY, 0, [list.into()]);
        if let Some(pointer) = &layout.demoted {
            self.result_pointer = self.receive(pointer, &mut next);
        }
        for param in &layout.params {
            let value = self.receive(param, &mut next);
            if param.has(ParamFlags::STRUCT_RET) && layout.demoted.is_none() {
                self.result_pointer = value;
            }
            values.push(value);
        }
        unnamed
    }

    /// Ends the block by returning `value`, which is nothing for `void`, and any `swifterror`.
    pub(crate) fn leave(&mut self, value: Operand, error: Operand) {
        let layout = Rc::clone(&self.layout);
        let mut outgoing = Outgoing::new();
        if layout.demoted.is_none() {
            self.send(&layout.result, value, Slot::INCOMING.into(), &mut outgoing);
        } else {
            let memory = Memory::aligned(self.module.types.layout(layout.result.ty).align);
            for (index, leaf) in (0..).zip(&layout.result.leaves) {
                let value =
                    if layout.result.is_aggregate { self.member(value, index) } else { value };
                self.store(
                    leaf.ty,
                    value,
                    self.result_pointer,
                    leaf.offset as i64,
                    memory.at(leaf.offset),
                );
            }
        }
        outgoing.extend(layout.error_register.map(|register| (error, self.rules.word, register)));
        if let Some(register) = layout.returns_sret
            && !self.result_pointer.is_none()
            && outgoing.iter().all(|queued| queued.2 != register)
        {
            outgoing.push((self.result_pointer, self.rules.word, register));
        }
        let start = self.list_outgoing(&outgoing);
        let list = self.function.close_list(start);
        self.emit(op::RETURN, 0, [list.into(), Operand::raw(layout.callee_pops as i32)]);
    }

    /// Makes a call, and gives its result.
    pub(crate) fn call(&mut self, site: CallSite) -> Operand {
        let CallSite { layout, kind, .. } = site;
        let tail = (kind == CallKind::Tail).then(|| self.start_tail_call(&site));
        let (area, arguments) = match &tail {
            Some(tail) => (tail.area, &tail.arguments[..]),
            None => (Slot::OUTGOING.into(), site.arguments),
        };
        let mut outgoing = Outgoing::new();
        let mut result_pointer = self.result_pointer;
        let result_layout = |b: &Self| {
            let layout = b.module.types.layout(layout.result.ty);
            (layout.size.min(u32::MAX.into()) as u32, layout.align)
        };
        if let Some(pointer) = &layout.demoted {
            if kind != CallKind::Tail {
                let (bytes, align) = result_layout(self);
                // A callee from `llc` counts on the type's preferred alignment.
                let align = align.max(self.rules.stack_align);
                result_pointer = self.slot(bytes, align, SlotKind::Local);
            }
            self.send(pointer, result_pointer, area, &mut outgoing);
        }
        for (param, &value) in layout.params.iter().zip(arguments) {
            if !value.is_none() {
                self.send(param, value, area, &mut outgoing);
            }
        }
        if let Some((register, number)) = layout.implicit {
            outgoing.push((self.function.int(number.into()), Ty::S32, register));
        }
        if let Some(tail) = tail {
            self.finish_tail_call(&tail, &site, outgoing);
            self.mark_call(site.flags);
            return Operand::NONE;
        }

        let start = self.list_outgoing(&outgoing);
        let mut next = self.function.list_items.len();
        self.list_incoming(register_parts(&layout.result));
        if let Some(register) = layout.error_register {
            self.returned_error = self.vreg(self.rules.word);
            self.function.list_items.push((self.returned_error, Role::def_in(register)));
        }
        let list = self.function.close_list(start);
        self.emit_call(list, &site);
        if layout.demoted.is_none() {
            return self.receive(&layout.result, &mut next);
        }
        let memory = Memory::aligned(result_layout(self).1);
        let leaves = layout.result.leaves.iter();
        let leaves = leaves.map(|leaf| {
            self.load(leaf.ty, result_pointer, leaf.offset as i64, memory.at(leaf.offset))
        });
        let leaves: Values = leaves.collect();
        if layout.result.is_aggregate { self.bundle(&leaves) } else { leaves[0] }
    }

    fn emit_call(&mut self, list: ListId, site: &CallSite) {
        let layout = site.layout;
        self.needs.outgoing_bytes = self.needs.outgoing_bytes.max(layout.stack_bytes);
        self.needs.realign = self.needs.realign.max(layout.stack_align);
        self.function.lists[list].clobbers = layout.clobbers;
        self.emit(op::CALL, 0, [list.into(), site.callee, Operand::raw(layout.callee_pops as i32)]);
        self.mark_call(site.flags);
        if let CallKind::Invoke(pad) = site.kind {
            self.function.lists[list].landing_pad = Some(pad);
            let normal = self.new_block();
            self.jump(normal, &[]);
            self.start_block(normal);
        }
    }

    /// Notes what attributes say of the call that was emitted last.
    #[inline]
    fn mark_call(&mut self, flags: FunctionFlags) {
        use FunctionFlags as F;
        if !flags.intersects(F::RETURNS_TWICE | F::NO_CF_CHECK | F::NO_MERGE | F::COLD) {
            return;
        }
        let block = self.current_block();
        block.is_unique |= flags.contains(F::NO_MERGE);
        block.is_cold |= flags.contains(F::COLD);
        let Some(list) = self.function.insts.last().and_then(|call| call.operands[0].list()) else {
            return;
        };
        self.function.lists[list].is_untracked = flags.contains(F::NO_CF_CHECK);
        if flags.contains(F::RETURNS_TWICE) {
            // No register is preserved for the second return.
            self.function.lists[list].clobbers = !RegSet::EMPTY;
            self.function.calls_returns_twice = true;
        }
    }
}
