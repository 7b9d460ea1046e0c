//! Finds short edge code that can run before its branch, so that the edge needs no jump of its own.
//!
//! A block that only sets registers and jumps on costs a jump. Its code can run on both paths if it
//! writes nothing that the branch or the other path needs, and pays if the edge is taken often enough.
//!
//! ```text
//!      branch r1, bb1;  jump bb2              r0 = constant 0;  branch r1, bb1;  jump bb2
//! bb1: r0 = constant 0;  jump bb3        bb1: jump bb3          which the layout then drops
//! ```

use mir::{Inst, Isa, Traits, UnitMask, op};

use super::Opening;
use crate::operands::{is_repeatable, only_units_at, units_at};
use mir::flow::Flow;

const LONGEST: usize = 8;
/// What a jump costs, against one instruction that runs in vain.
const JUMP: f32 = 3.0;

/// The successor of `index` whose code should move, and the position before which it should go.
pub fn find(
    isa: &Isa,
    bank: u8,
    flow: &Flow,
    insts: &[Inst],
    openings: &[Opening],
    index: usize,
) -> Option<(usize, usize)> {
    let exit = flow.nodes[index].exit as usize;
    let mut successors = flow.successors(index);
    let (first, second) = (successors.next()?, successors.next()?);
    let branch = isa.descriptor(insts[exit].opcode);
    if !branch.is(Traits::BRANCH) || branch.is(Traits::LIST) || successors.next().is_some() {
        return None;
    }
    let touched =
        units_at(&insts[exit], branch.uses | branch.defs, bank) | branch.clobbers.bank(bank);
    let opening = |node: usize| openings[flow.nodes[node].block.as_u32() as usize];
    let candidate = |edge: usize, other: usize| {
        let node = &flow.nodes[edge];
        let (jump, code) = insts[node.start as usize + 1..node.end as usize].split_last()?;
        let share = (opening(edge).weight / opening(index).weight).min(1.0);
        let pays = (1.0 - share) * code.len() as f32 <= JUMP * share;
        let is_short = jump.opcode == op::JUMP && (1..=LONGEST).contains(&code.len());
        if flow.is_root(edge) || !is_short || !pays {
            return None;
        }
        let (mut read, mut written) = (UnitMask::EMPTY, UnitMask::EMPTY);
        for inst in code {
            let descriptor = isa.descriptor(inst.opcode);
            if !matches!(inst.opcode, op::COPY | op::RELOAD) && !is_repeatable(descriptor) {
                return None;
            }
            read |= only_units_at(inst, descriptor.uses, bank)?;
            written |= only_units_at(inst, descriptor.defs, bank)?;
        }
        let needed = opening(other).live;
        let changed = units_at(&insts[exit], branch.defs, bank) | branch.clobbers.bank(bank);
        let is_safe = (written & (needed | touched) | read & changed).is_empty();
        is_safe.then_some((share, edge, written))
    };
    let candidates = [candidate(first, second), candidate(second, first)];
    let (_, edge, written) = candidates.into_iter().flatten().max_by(|a, b| a.0.total_cmp(&b.0))?;

    // Processors fuse a comparison with the branch that directly follows it.
    let previous = &insts[exit - 1];
    let descriptor = isa.descriptor(previous.opcode);
    let is_comparison = previous.opcode.target_index().is_some()
        && descriptor.unconstrained
        && descriptor.defs == 0
        && (units_at(previous, descriptor.uses, bank) & written).is_empty();
    Some((edge, exit - usize::from(is_comparison)))
}
