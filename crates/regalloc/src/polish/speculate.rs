//! Finds short edge code that can run before its branch, so that the edge needs no jump of its own.

use mir::{Function, Inst, Isa, RegSet, Traits, op, positions};

use crate::flow::Flow;
use crate::values::is_repeatable;

const LONGEST_FORWARD: usize = 2;
/// A loop's own edge is the likely one, so its code is seldom wasted.
const LONGEST_BACKWARD: usize = 8;

/// The units of the operands of `inst` that `mask` has bits for.
pub fn units(inst: &Inst, mask: u8) -> RegSet {
    let registers = positions(mask).filter_map(|index| inst.operands[index].preg());
    registers.fold(RegSet::EMPTY, |set, register| set | register.units())
}

/// The successor of `index` whose code should move, and the position before which it should go.
pub fn find(
    function: &Function,
    isa: &Isa,
    flow: &Flow,
    insts: &[Inst],
    live_in: &[RegSet],
    index: usize,
) -> Option<(usize, usize)> {
    let exit = flow.nodes[index].exit as usize;
    let mut successors = flow.successors(index);
    let (first, second) = (successors.next()?, successors.next()?);
    let branch = isa.descriptor(insts[exit].opcode);
    if !branch.is(Traits::BRANCH) || branch.is(Traits::LIST) || successors.next().is_some() {
        return None;
    }
    let touched = units(&insts[exit], branch.uses | branch.defs) | branch.clobbers;
    let candidate = |edge: usize, other: usize| {
        let node = &flow.nodes[edge];
        let (jump, code) = insts[node.start as usize + 1..node.end as usize].split_last()?;
        let target = jump.operands[1].block().filter(|_| jump.opcode == op::JUMP)?;
        let is_backward = flow.node_of(target) <= index;
        let longest = if is_backward { LONGEST_BACKWARD } else { LONGEST_FORWARD };
        let is_cold = function.blocks[node.block].is_cold;
        if flow.is_root(edge) || is_cold || !(1..=longest).contains(&code.len()) {
            return None;
        }
        let (mut read, mut written) = (RegSet::EMPTY, RegSet::EMPTY);
        for inst in code {
            let descriptor = isa.descriptor(inst.opcode);
            if !matches!(inst.opcode, op::COPY | op::RELOAD) && !is_repeatable(descriptor) {
                return None;
            }
            read |= units(inst, descriptor.uses);
            written |= units(inst, descriptor.defs);
        }
        let needed = live_in[flow.nodes[other].block.as_u32() as usize];
        let changed = units(&insts[exit], branch.defs) | branch.clobbers;
        let is_safe = (written & (needed | touched) | read & changed).is_empty();
        is_safe.then_some((is_backward, edge, written))
    };
    let candidates = [candidate(first, second), candidate(second, first)];
    let (_, edge, written) = candidates.into_iter().flatten().max_by_key(|found| found.0)?;

    // Processors fuse a comparison with the branch that directly follows it.
    let previous = &insts[exit - 1];
    let descriptor = isa.descriptor(previous.opcode);
    let is_comparison = previous.opcode.target_index().is_some()
        && descriptor.unconstrained
        && descriptor.defs == 0
        && (units(previous, descriptor.uses) & written).is_empty();
    Some((edge, exit - usize::from(is_comparison)))
}
