//! Keeps a location that an innermost loop both reads and writes in a value, for as long as it runs.
//!
//! The accesses are pointed at a new slot, which is filled before the loop and then promoted like
//! any other. The stores move to the exits if one of them is sure to run, and else stay as well.

use ir::{Access, AliasTag, TypeId};

use super::hoist::{Certainty, is_readable};
use super::{Shape, shapes};
use crate::analysis::alias::Location;
use crate::graph::{Edge, Effects, Op, OriginId, Value};
use crate::stores::forget_variables;
use crate::unit::Unit;

const MOST_ACCESSES: usize = 64;
const MOST_LOCATIONS: usize = 6;
const MOST_EXITS: usize = 4;

/// The accesses of one location.
struct Group {
    place: Location,
    address: Value,
    ty: TypeId,
    access: Access,
    members: Vec<Value>,
    /// The stores may wait until the loop ends.
    defers_stores: bool,
}

/// Says whether there are new slots.
pub fn run(unit: &mut Unit) -> bool {
    if unit.context.returns_twice {
        return false;
    }
    let shapes = shapes(unit);
    unit.analyse();
    let (mut stale, mut has_slots) = (Vec::new(), false);
    for shape in shapes.into_iter().filter(|shape| shape.is_innermost) {
        let exits: Vec<_> = shape.exits(unit).collect();
        let mut landings = None;
        for group in find_groups(unit, shape, &exits)
            .into_iter()
            .filter(|_| unit.context.allow("keep memory in a register"))
            .collect::<Vec<_>>()
        {
            let split = |edge: &Edge| {
                let block = unit.graph.split_edge(edge.block, edge.index as usize);
                unit.graph.terminator(block)
            };
            let ends: &[Value] = if group.defers_stores {
                landings.get_or_insert_with(|| exits.iter().map(split).collect::<Vec<_>>())
            } else {
                &[]
            };
            stale.extend(group.place.source.filter(|_| group.defers_stores));
            redirect(unit, shape, &group, ends);
            has_slots = true;
        }
    }
    forget_variables(unit, &mut stale);
    has_slots
}

fn find_groups(unit: &Unit, shape: Shape, exits: &[Edge]) -> Vec<Group> {
    let Unit { graph, loops, aliasing, .. } = unit;
    let (mut accesses, mut certainty) = (Vec::new(), Certainty::new(shape));
    for &block in loops.blocks(shape.id) {
        certainty.enter(unit, block);
        let all = graph.nodes_of(block).map(|value| (value, certainty.is_sure(unit, block, value)));
        accesses.extend(all.filter(|it| !graph[it.0].op.effects().is_empty()));
    }
    let can_store_at_exits =
        exits.len() <= MOST_EXITS && exits.iter().all(|edge| graph.can_redirect(edge.block));
    let mut groups: Vec<Group> = Vec::new();
    for &(store, _) in accesses.iter().filter(|_| accesses.len() <= MOST_ACCESSES) {
        let (Op::Store(mut access, _), Some(mut place)) =
            (graph[store].op, aliasing.accessed(graph, store))
        else {
            continue;
        };
        let (address, ty) = (graph.operand(store, 0), graph.ty(graph.operand(store, 1)));
        let is_scalar = matches!(
            graph.module.types[ty],
            ir::Type::Int(8 | 16 | 32 | 64)
                | ir::Type::Float(_)
                | ir::Type::Pointer { address_space: 0 }
        );
        if !is_scalar
            || !loops.is_invariant(graph, shape.id, address)
            || groups.len() == MOST_LOCATIONS
            || groups.iter().any(|it| it.address == address)
        {
            continue;
        }
        let (mut members, mut is_loaded, mut is_sure, mut is_surely_stored) =
            (Vec::new(), false, false, false);
        for &(value, sure) in &accesses {
            let (own, tag, own_type) = match graph[value].op {
                Op::Load(own, tag) => (own, tag, graph.ty(value)),
                Op::Store(own, tag) => (own, tag, graph.ty(graph.operand(value, 1))),
                _ => continue,
            };
            if crate::graph::is_plain(own) && graph.operand(value, 0) == address && own_type == ty {
                members.push(value);
                access.align = access.align.min(own.align);
                place.tag = if tag == place.tag { tag } else { AliasTag::NONE };
                let is_load = graph.ty(value) == ty;
                (is_loaded, is_sure, is_surely_stored) =
                    (is_loaded | is_load, is_sure | sure, is_surely_stored | (sure && !is_load));
            }
        }
        let mut others = accesses.iter().map(|it| it.0).filter(|value| !members.contains(value));
        let is_watched = |value| {
            aliasing.may_read(graph, value, &place)
                || graph[value].op.effects().intersects(Effects::LEAVES)
        };
        let is_own =
            || graph.slot_address(address).is_some_and(|it| aliasing.is_private(graph, it.0));
        let defers_stores =
            can_store_at_exits && (is_surely_stored || is_own()) && !others.clone().any(is_watched);
        let is_readable = is_sure || is_readable(unit, address, place.bytes.into(), access.align);
        // The x87 would change the bits of what is only there to be stored back.
        let is_exact = is_surely_stored
            || !unit.context.program.target.loads_quiet_floats
            || graph.int_bits(ty).is_some();
        if (is_loaded || defers_stores)
            && is_readable
            && is_exact
            && !others.any(|value| aliasing.may_write(graph, value, &place))
        {
            groups.push(Group { place, address, ty, access, members, defers_stores });
        }
    }
    groups
}

/// `ends` are the places before which the value is stored back.
fn redirect(Unit { graph, .. }: &mut Unit, shape: Shape, group: &Group, ends: &[Value]) {
    let &Group { place, address, ty, access, .. } = group;
    let slot = graph.create(Op::Slot(ty, access.align), TypeId::PTR, &[], OriginId::NONE);
    let moves = ends.iter().map(|&end| (end, slot, address)).chain([(shape.entry, address, slot)]);
    for (end, from, to) in moves {
        let value = graph.insert(end, Op::Load(access, place.tag), ty, &[from]);
        graph.insert(end, Op::Store(access, place.tag), TypeId::VOID, &[to, value]);
    }
    for &member in &group.members {
        if !group.defers_stores && graph.ty(member) == TypeId::VOID {
            let kept = graph.create_like(member);
            graph.put_before(member, kept);
        }
        graph[member].operands[0] = slot;
    }
}
