//! Joins two loads, or two stores, of neighbouring places.
//!
//! The later load moves up to the earlier, and the earlier store down to the later, so that every
//! value is still defined before its use. Neither may pass an access that could conflict with it. Two
//! accesses are known to be apart only if they have one base and different offsets, or lie in two locals.

use mir::generic::{Load, Store, Two};
use mir::{Function, Inst, Operand, SlotKind, Traits, op};

use super::Place;
use crate::Tuning;

/// How many instructions back a partner is sought.
const WINDOW: usize = 12;

pub(super) fn run(function: &mut Function, tuning: &dyn Tuning) {
    let mut is_changed = false;
    for later in 0..function.insts.len() {
        let Some(second) = Place::of(&function.insts[later]) else { continue };
        if second.access.bytes() != second.ty.bytes()
            || second.base.symbol().is_some()
            || !second.access.is_plain()
            || !tuning.pairs(second.ty, second.access, 0)
        {
            continue;
        }
        let Some((earlier, first)) = partner(function, later, second) else { continue };
        let mut both = [(first, earlier), (second, later)];
        both.sort_unstable_by_key(|(place, _)| place.offset);
        let Place { ty, access, base, offset } = both[0].0;
        if !tuning.pairs(ty, access, offset) || !tuning.pairs(ty, both[1].0.access, offset) {
            continue;
        }
        let [first, second] = both.map(|(_, at)| value_of(&function.insts[at]));
        let (opcode, kept, dropped) = match function.insts[later].opcode {
            op::LOAD => (op::LOAD_TWO, earlier, later),
            _ => (op::STORE_TWO, later, earlier),
        };
        function.insts[kept].replace(Two { opcode, ty, access, first, second, base, offset });
        function.insts[dropped] = Inst::gap();
        is_changed = true;
    }
    if is_changed {
        function.insts.retain(|inst| !inst.is_gap());
    }
}

fn value_of(inst: &Inst) -> Operand {
    inst.view().map_or_else(|| inst.parts::<Store>().value, |load: Load| load.result)
}

/// The access that the one at `later` can join, with its position.
fn partner(function: &Function, later: usize, own: Place) -> Option<(usize, Place)> {
    let opcode = function.insts[later].opcode;
    let window = later.saturating_sub(WINDOW)..later;
    let is_fence = |inst: &Inst| inst.effects(op::descriptor(inst.opcode)).contains(Traits::EFFECT);
    let passable = window.rev().take_while(|&at| {
        let inst = &function.insts[at];
        !is_fence(inst) || inst.view().is_some_and(|two: Two| two.access.is_plain())
    });
    let mut places = passable.filter_map(|at| Some((at, Place::of(&function.insts[at])?)));
    let (earlier, other) = places.find(|&(at, other)| {
        (function.insts[at].opcode, other.base, other.ty) == (opcode, own.base, own.ty)
            && other.access.bytes() == own.access.bytes()
            && other.offset.abs_diff(own.offset) == own.access.bytes()
    })?;
    let (moved, conflict) = match opcode {
        op::LOAD => (own, Traits::WRITES_MEMORY),
        _ => (other, Traits::MEMORY),
    };
    let is_passed = |inst: &Inst| {
        let (place, count) = match inst.view() {
            Some(Two { ty, access, base, offset, .. }) => {
                (Some(Place { ty, access, base, offset }), 2)
            }
            None => (Place::of(inst), 1),
        };
        !op::descriptor(inst.opcode).is(conflict)
            || place.is_some_and(|place| are_apart(function, moved, place, count))
    };
    function.insts[earlier + 1..later].iter().all(is_passed).then_some((earlier, other))
}

/// Whether `a` shares no byte with `count` of `b`.
fn are_apart(function: &Function, a: Place, b: Place, count: u32) -> bool {
    let is_local = |place: Place| {
        place.base.slot().is_some_and(|slot| function.slots[slot].kind != SlotKind::Arguments)
    };
    let end = |place: Place, count: u32| {
        i64::from(place.offset) + i64::from(place.access.bytes() * count)
    };
    match a.base == b.base {
        _ if b.ty.is_scalable() => false,
        true => end(a, 1) <= b.offset.into() || end(b, count) <= a.offset.into(),
        false => is_local(a) && is_local(b),
    }
}
