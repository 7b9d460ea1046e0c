//! The move step of call lowering. [`send`] serves call arguments and returns, and [`receive`]
//! serves formal arguments and call results.

use ir::{Align, BinaryOp};
use mir::{LowType, Operand, PReg, Role, Slot, SlotKind, Ty};
use smallvec::SmallVec;

use crate::abi::{Extension, Location, Part, PassedLeaf, Passing, Shape};
use crate::calls::parts;
use crate::legalize::memory::copy;
use crate::{Builder, Memory, Values};

/// Values that wait to be put in their registers.
pub(crate) type Outgoing = SmallVec<[(Operand, Ty, PReg); 8]>;

pub(crate) fn register_parts(passing: &Passing) -> impl Iterator<Item = (PReg, Ty)> {
    passing.parts().filter_map(|part| match part.location {
        Location::Register(register) => Some((register, part.ty)),
        Location::Stack { .. } => None,
    })
}

/// The type in which a part lies on the stack.
fn stored_type(part: &Part, bytes: u32) -> LowType {
    if part.ty.is_int() { LowType::int(bytes * 8) } else { part.ty.into() }
}

fn stack_memory(b: &Builder, offset: u32) -> Memory {
    Memory::aligned(b.rules.stack_align).at(offset.into())
}

/// Stores the stack parts of `value` in `area`, and queues its register parts.
#[inline]
pub(crate) fn send(
    b: &mut Builder,
    passing: &Passing,
    value: Operand,
    area: Operand,
    outgoing: &mut Outgoing,
) {
    match passing.sole_register() {
        Some((ty, register)) => outgoing.push((value, ty, register)),
        None => send_leaves(b, passing, value, area, outgoing),
    }
}

#[inline(never)]
fn send_leaves(
    b: &mut Builder,
    passing: &Passing,
    value: Operand,
    area: Operand,
    outgoing: &mut Outgoing,
) {
    let (mut values, mut first_copy) = (Values::new(), None);
    for (index, leaf) in (0..).zip(&passing.leaves) {
        let value = if passing.is_aggregate { b.member(value, index) } else { value };
        values.clear();
        match leaf.shape {
            Shape::ByVal { bytes, align } => {
                let source = Memory::aligned(passing.attributes.align.unwrap_or(align));
                send_memory(b, leaf, value, bytes, source, area, outgoing);
                continue;
            }
            Shape::Indirect
                if let Some((first, offset)) = first_copy.zip(leaf.after_first_copy) =>
            {
                b.store(leaf.ty, value, first, offset.into(), b.word_memory());
                values.push(b.offset(first, offset.into()));
            }
            Shape::Indirect => {
                let ends = passing
                    .leaves
                    .iter()
                    .rev()
                    .filter_map(|it| Some(it.after_first_copy? + it.ty.store_bytes()));
                let last_end = if first_copy.is_none() { { ends }.next() } else { None };
                let copy = match leaf.ty.scalable {
                    true => b.scalable_slot(leaf.ty.store_bytes()),
                    false => b.slot(
                        last_end.unwrap_or(leaf.ty.store_bytes()),
                        leaf.align,
                        SlotKind::Local,
                    ),
                };
                b.store(leaf.ty, value, copy, 0, Memory::aligned(leaf.align));
                first_copy.get_or_insert(copy);
                values.push(copy);
            }
            Shape::Scattered { bytes } => scatter(b, leaf, bytes, value, &mut values),
            Shape::Copied { bytes, align } => {
                let source =
                    Memory::aligned(passing.attributes.align.unwrap_or_default().min(align));
                let copy = b.slot(bytes.min(u32::MAX.into()) as u32, align, SlotKind::Local);
                copy::copy_inline(b, copy, value, bytes, source);
                values.push(copy);
            }
            _ => parts::split_leaf(b, leaf, value, &mut values),
        }
        for (part, &value) in leaf.parts.iter().zip(&values) {
            match part.location {
                Location::Register(register) => outgoing.push((value, part.ty, register)),
                Location::Stack { offset, bytes } => {
                    let memory = stack_memory(b, offset);
                    b.store(stored_type(part, bytes), value, area, offset.into(), memory);
                }
            }
        }
    }
}

/// The type and the offset of each piece of a [`Shape::Scattered`] leaf.
fn pieces_of(pieces: &PassedLeaf) -> impl Iterator<Item = (LowType, u32)> {
    pieces.parts.iter().filter_map(|part| match part.location {
        Location::Stack { offset, .. } => Some((part.ty.into(), offset)),
        Location::Register(_) => None,
    })
}

/// Makes the copy, and appends the address of each `stride` bytes of it.
fn scatter(
    b: &mut Builder,
    leaf: &PassedLeaf,
    stride: u32,
    value: Operand,
    addresses: &mut Values,
) {
    let Some(pieces) = &leaf.pieces else { return };
    let (align, count, mut values) =
        (Align::covering(stride.into()), leaf.parts.len() as u32, Values::new());
    let copy = b.slot(stride * count, align, SlotKind::Local);
    parts::split_leaf(b, pieces, value, &mut values);
    for ((ty, offset), value) in pieces_of(pieces).zip(values) {
        b.store(ty, value, copy, offset.into(), Memory::aligned(align).at(offset.into()));
    }
    addresses.extend((0..count).map(|index| b.offset(copy, (index * stride).into())));
}

fn gather(b: &mut Builder, leaf: &PassedLeaf, stride: u32, addresses: &[Operand]) -> Operand {
    let Some(pieces) = &leaf.pieces else { return Operand::NONE };
    let values = pieces_of(pieces).map(|(ty, offset)| {
        let address = addresses[(offset / stride) as usize];
        b.load(ty, address, (offset % stride).into(), b.word_memory())
    });
    let values: Values = values.collect();
    parts::join_leaf(b, pieces, &values)
}

fn send_memory(
    b: &mut Builder,
    leaf: &PassedLeaf,
    from: Operand,
    bytes: u64,
    source: Memory,
    area: Operand,
    outgoing: &mut Outgoing,
) {
    let word = b.word();
    let mut done = 0;
    for part in &leaf.parts {
        match part.location {
            Location::Register(register) => {
                let taken = (bytes - done).min(word.store_bytes().into());
                let ty = LowType::int(taken as u32 * 8);
                let mut value = Operand::ZERO;
                if taken > 0 {
                    value = b.load(ty, from, done as i64, source.at(done));
                    value = b.resize(ty, word, Extension::Any, value);
                }
                if b.big_endian {
                    value = b.binary_by(BinaryOp::Shl, word, value, (word.bits - ty.bits).into());
                }
                outgoing.push((value, b.rules.word, register));
                done += taken;
            }
            Location::Stack { offset, .. } => {
                let align = stack_memory(b, offset).align.min(source.at(done).align);
                let (to, from) = (b.offset(area, offset.into()), b.offset(from, done as i64));
                copy::copy_inline(b, to, from, bytes - done, Memory::aligned(align));
                // A convention that aligns the offset beyond the stack expects the address to be so.
                if done == 0
                    && source.align > b.rules.stack_align
                    && source.at(offset.into()).align == source.align
                {
                    b.needs.realign = b.needs.realign.max(Some(source.align));
                }
            }
        }
    }
}

/// Puts queued values in registers, and opens a list with them.
pub(crate) fn list_outgoing(b: &mut Builder, outgoing: &Outgoing) -> usize {
    let start = b.function.list_items.len();
    for &(value, ty, register) in outgoing {
        let value = b.as_argument(value, ty);
        b.function.list_items.push((value, Role::use_in(register)));
    }
    start
}

/// Adds definitions of these registers to the open list.
pub(crate) fn list_incoming(b: &mut Builder, registers: impl Iterator<Item = (PReg, Ty)>) {
    for (register, ty) in registers {
        let value = b.vreg(ty);
        b.function.list_items.push((value, Role::def_in(register)));
    }
}

/// The value of `passing`. Its register parts are the list items from `next` on.
#[inline]
pub(crate) fn receive(b: &mut Builder, passing: &Passing, next: &mut usize) -> Operand {
    match passing.sole_register() {
        Some(_) => take_item(b, next),
        None => receive_leaves(b, passing, next),
    }
}

#[inline(never)]
fn receive_leaves(b: &mut Builder, passing: &Passing, next: &mut usize) -> Operand {
    let (mut leaves, mut first_copy) = (Values::new(), None);
    for leaf in &passing.leaves {
        if let Shape::ByVal { bytes, align } = leaf.shape {
            leaves.push(receive_memory(b, leaf, bytes, align, next));
            continue;
        }
        let values = leaf.parts.iter().map(|part| match part.location {
            Location::Register(_) => take_item(b, next),
            Location::Stack { offset, bytes } => {
                let (ty, memory) = (stored_type(part, bytes), stack_memory(b, offset));
                let value = b.load(ty, Slot::INCOMING.into(), offset.into(), memory);
                match leaf.extension {
                    Extension::Sign if ty.bits < 32 => {
                        b.resize(ty, LowType::I32, Extension::Sign, value)
                    }
                    _ => value,
                }
            }
        });
        let values: Values = values.collect();
        leaves.push(match leaf.shape {
            Shape::Indirect => {
                match (*first_copy.get_or_insert(values[0]), leaf.after_first_copy) {
                    (first, Some(offset)) => b.load(leaf.ty, first, offset.into(), b.word_memory()),
                    _ => b.load(leaf.ty, values[0], 0, Memory::aligned(leaf.align)),
                }
            }
            Shape::Scattered { bytes } => gather(b, leaf, bytes, &values),
            Shape::Copied { .. } => values[0],
            Shape::Lent { bytes, align } => {
                let copy = b.slot(bytes.min(u32::MAX.into()) as u32, align, SlotKind::Local);
                copy::copy_inline(b, copy, values[0], bytes, Memory::aligned(Align::ONE));
                copy
            }
            _ => parts::join_leaf(b, leaf, &values),
        });
    }
    match passing.is_aggregate {
        true => b.bundle(&leaves),
        false => leaves.first().copied().unwrap_or(Operand::NONE),
    }
}

fn take_item(b: &Builder, next: &mut usize) -> Operand {
    *next += 1;
    b.function.list_items[*next - 1].0
}

/// The address of a `byval` argument: the caller's copy if that is whole and aligned.
fn receive_memory(
    b: &mut Builder,
    leaf: &PassedLeaf,
    bytes: u64,
    align: Align,
    next: &mut usize,
) -> Operand {
    if let [Part { location: Location::Stack { offset, .. }, .. }] = leaf.parts[..]
        && stack_memory(b, offset).align >= align
    {
        return b.offset(Slot::INCOMING.into(), offset.into());
    }
    let word = b.word_memory().align;
    let size = word.round_up(bytes).max(word.bytes() * leaf.parts.len() as u64);
    let copy = b.slot(size as u32, align.max(word), SlotKind::Local);
    let mut done = 0;
    for part in &leaf.parts {
        if let Location::Stack { offset, .. } = part.location {
            let (to, from) =
                (b.offset(copy, done as i64), b.offset(Slot::INCOMING.into(), offset.into()));
            copy::copy_inline(b, to, from, bytes.saturating_sub(done), b.word_memory());
        } else {
            let value = take_item(b, next);
            b.store_word(value, copy, done as i64);
            done += word.bytes();
        }
    }
    copy
}
