//! Calls that take over their caller's frame.
//!
//! Stack arguments overwrite the caller's own, which were all loaded on entry. Where callees pop
//! their arguments the two areas end at the same address, so the new one may start above the old
//! one, or below it in space that the prologue reserves.

use mir::{Operand, Slot, SlotKind, Ty, generic};

use super::moves::{Outgoing, register_parts};
use crate::abi::{CallLayout, Jumps, Location, Part, PassedLeaf, Shape};
use crate::calls::{CallSite, moves};
use crate::legalize::memory::copy;
use crate::{Builder, Memory, Values};

/// How much a call needs to be a tail call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Urgency {
    /// A sibling call, which is only an optimisation.
    Optional,
    /// Its convention promises it.
    Promised,
    /// `musttail`.
    Required,
}

pub(crate) struct TailCall {
    /// Where its stack arguments start.
    pub area: Operand,
    /// One that is already in place is nothing.
    pub arguments: Values,
    /// How far `area` is above this function's own arguments.
    shift: i32,
    /// If that has to move with them.
    return_address: Option<Operand>,
}

fn shift(own: &CallLayout, callee: &CallLayout) -> i32 {
    own.callee_pops as i32 - callee.callee_pops as i32
}

/// Whether a call, whose result this function returns unchanged, can take over its frame.
/// `is_kept` says whether an argument is the parameter that arrived in the same place.
pub(crate) fn is_possible(
    b: &Builder,
    callee: &CallLayout,
    urgency: Urgency,
    is_kept: impl Fn(usize) -> bool,
) -> bool {
    let own = &*b.layout;
    let is_required = urgency == Urgency::Required;
    let can_pass = |leaf: &PassedLeaf| match leaf.shape {
        Shape::Indirect | Shape::Scattered { .. } | Shape::Copied { .. } | Shape::Lent { .. } => {
            false
        }
        Shape::ByVal { .. } => urgency > Urgency::Optional,
        _ => true,
    };
    let extension = |layout: &CallLayout| layout.result.leaves.first().map(|leaf| leaf.extension);
    let is_extended =
        extension(own) == extension(callee) || extension(own) == Some(crate::abi::Extension::Any);
    // A result on the x87 stack cannot just be left there.
    let ignorable =
        callee.result.parts().all(|part| part.ty.is_int() && callee.jumps != Jumps::SameResults);
    let same_result = own.result.leaves.is_empty() && ignorable
        || own.result.parts().eq(callee.result.parts()) && (is_extended || is_required);
    let pops_all = |layout: &CallLayout| layout.callee_pops == layout.stack_bytes;
    let has_room = match shift(own, callee).unsigned_abs() {
        0 => callee.stack_bytes <= own.stack_bytes,
        bytes => {
            let is_aligned = u64::from(bytes).is_multiple_of(b.rules.stack_align.bytes());
            urgency > Urgency::Optional && pops_all(own) && pops_all(callee) && is_aligned
        }
    };
    // The epilogue undoes any change to a register that this function preserves.
    let survives = |(index, param)| {
        register_parts(param).all(|(register, _)| own.clobbers.touches(register)) || is_kept(index)
    };
    let mut hidden = callee.demoted.iter().flat_map(register_parts);
    same_result
        && has_room
        && callee.stack_align <= own.stack_align
        && callee.arguments().flat_map(|param| &param.leaves).all(can_pass)
        && own.demoted.is_some() == callee.demoted.is_some()
        && (own.returns_sret.is_none() || own.demoted.is_some() || is_required)
        && callee.clobbers.without(own.clobbers).is_empty()
        && hidden.all(|(register, _)| own.clobbers.touches(register))
        && callee.params.iter().enumerate().all(survives)
}

/// Takes out of the way whatever the stack arguments might overwrite.
pub(crate) fn start(b: &mut Builder, site: &CallSite) -> TailCall {
    let (shift, incoming) = (shift(&b.layout, site.layout), Slot::INCOMING.into());
    let below = &mut b.needs.bytes_below_incoming;
    *below = shift.min(0).unsigned_abs().max(*below);
    let mut arguments = Values::from_slice(site.arguments);
    for (param, value) in site.layout.params.iter().zip(&mut arguments) {
        let [PassedLeaf { shape: Shape::ByVal { bytes, align }, ref parts, .. }] = param.leaves[..]
        else {
            continue;
        };
        if let [Part { location: Location::Stack { offset, .. }, .. }] = parts[..]
            && b.base_and_offset(*value) == (incoming, i64::from(offset) + i64::from(shift))
        {
            *value = Operand::NONE;
            continue;
        }
        let align = param.attributes.align.unwrap_or(align);
        let copy = b.slot(bytes as u32, align, SlotKind::Local);
        copy::copy_inline(b, copy, *value, bytes, Memory::aligned(align));
        *value = copy;
    }
    let return_address = (shift != 0 && b.rules.pushes_return_address)
        .then(|| b.load_word(incoming, -i64::from(b.rules.word.bytes())));
    TailCall { area: b.offset(incoming, shift.into()), arguments, shift, return_address }
}

pub(crate) fn finish(b: &mut Builder, tail: &TailCall, site: &CallSite, mut sent: Outgoing) {
    if let Some(address) = tail.return_address {
        b.store_word(address, tail.area, -i64::from(b.rules.word.bytes()));
    }
    let own = &b.layout;
    let implicit = own.implicit.map(|(register, _)| (register, Ty::S32));
    let forwarded = own.unnamed.iter().copied().chain(implicit).zip(site.forwarded);
    for (place @ (register, ty), &value) in forwarded {
        if Some(place) == implicit || site.layout.unnamed.contains(&place) {
            sent.retain(|queued| queued.2 != register);
            sent.push((value, ty, register));
        }
    }
    let start = moves::list_outgoing(b, &sent);
    let list = b.function.close_list(start);
    b.push(generic::TailCall { list, callee: site.callee, shift: tail.shift });
}
