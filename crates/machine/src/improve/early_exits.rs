//! Keeps the first blocks of a function out of the registers that a prologue must save, where they can
//! return without a call. [Shrink-wrapping](crate::linearize) can then let them.
//!
//! A value that crosses a call gets such a register for all of its life. So the block that dominates all
//! the calls, the *gate*, starts with a copy of each value that comes from before it.

use cranelift_entity::EntityRef;
use mir::generic::Move;
use mir::{Function, Inst, Operand, Rewriter, Traits, VReg, op};
use smallvec::SmallVec;

use super::{Renames, Shape, list_of};

/// The most instructions that may lie outside the gate's part of the function.
const LONGEST_OUTSIDE: u32 = 48;
const MOST_COPIES: usize = 6;
/// Of an exit that both parts share, with its label.
const LONGEST_EXIT: u32 = 3;

pub(super) fn run(
    function: &mut Function,
    shape: &Shape,
    renames: &mut Renames,
    rewriter: &mut Rewriter,
) -> Option<()> {
    let gate = find_gate(function, shape)?;
    let nodes = &shape.flow.nodes;
    let is_inside = |node: usize| shape.dominators.dominates(gate, node);
    let outside = || (0..nodes.len()).filter(|&node| !is_inside(node));
    let is_shared = |node: usize| shape.ranking.predecessors(node).any(is_inside);
    let is_short_exit = |node: usize| {
        shape.flow.edges(node).is_empty() && nodes[node].end - nodes[node].start <= LONGEST_EXIT
    };
    let suits = outside().map(|node| nodes[node].end - nodes[node].start).sum::<u32>()
        <= LONGEST_OUTSIDE
        && outside().any(|node| function.insts[nodes[node].exit as usize].opcode == op::RETURN)
        && outside().all(|node| !is_shared(node) || is_short_exit(node));
    if !suits {
        return None;
    }

    // Each gets a mark, and a name of its own if the gate's part reads it.
    let mut earlier = SmallVec::<[(VReg, bool); 32]>::new();
    for node in outside().filter(|&node| shape.dominators.dominates(node, gate)) {
        earlier.extend(function.blocks[nodes[node].block].params().map(|vreg| (vreg, false)));
        for inst in &function.insts[nodes[node].start as usize..nodes[node].end as usize] {
            earlier.extend(named(function, inst, false).map(|vreg| (vreg, false)));
        }
    }
    earlier.sort_unstable();
    let positions = || {
        let inside = (gate..nodes.len()).filter(|&node| is_inside(node));
        inside.flat_map(|node| nodes[node].start as usize..nodes[node].end as usize)
    };
    let highest = earlier.last()?.0.index();
    for vreg in positions().flat_map(|at| named(function, &function.insts[at], true)) {
        if vreg.index() <= highest
            && let Ok(index) = earlier.binary_search_by_key(&vreg, |it| it.0)
        {
            earlier[index].1 = true;
        }
    }
    earlier.retain(|it| it.1);
    if earlier.is_empty() || earlier.len() > MOST_COPIES {
        return None;
    }
    let start = nodes[gate].start + 1;
    let origin = function.insts[start as usize].origin;
    let mut copies = SmallVec::<[(u32, Inst); MOST_COPIES]>::new();
    for (vreg, _) in earlier {
        let ty = function.vregs[vreg];
        let result = Operand::from(function.vregs.push(ty));
        renames.add(function, vreg, result);
        copies.push((start, Inst { origin, ..Move { ty, result, value: vreg.into() }.into() }));
    }
    positions().for_each(|position| renames.apply_at(function, position));
    rewriter.insert(function, &mut copies);
    Some(())
}

/// The registers that an instruction reads, or else those that it defines.
fn named(function: &Function, inst: &Inst, reads: bool) -> impl Iterator<Item = VReg> {
    let descriptor = op::descriptor(inst.opcode);
    let items = list_of(inst).map_or(&[][..], |list| function.items(list));
    let listed = items.iter().filter(move |it| it.1.is_use() == reads).filter_map(|it| it.0.vreg());
    let own = inst.vregs_at(if reads { descriptor.uses } else { descriptor.defs });
    own.map(|(_, vreg)| vreg).chain(listed)
}

/// The last block outside all loops that lies on the way to every call and slot, unless it is the first.
fn find_gate(function: &Function, shape: &Shape) -> Option<usize> {
    let needs_frame = |inst: &Inst| {
        let descriptor = op::descriptor(inst.opcode);
        descriptor.is(Traits::CALL)
            || mir::positions(descriptor.uses).any(|index| inst.operands[index].slot().is_some())
    };
    let mut gate = None;
    for (index, node) in shape.flow.nodes.iter().enumerate() {
        if gate.is_some_and(|gate| shape.dominators.dominates(gate, index))
            || !function.insts[node.start as usize..node.end as usize].iter().any(needs_frame)
        {
            continue;
        }
        let mut candidate = gate.unwrap_or(index);
        while !shape.dominators.dominates(candidate, index) || shape.loops.depth(candidate) > 0 {
            candidate = shape.dominators.immediate(candidate)?;
        }
        gate = Some((candidate != 0).then_some(candidate)?);
    }
    gate
}
