//! Gives accesses whose offsets are out of reach a nearer base to share.
//!
//! An *anchor* is a base plus the lowest of a group of such offsets, made once where it dominates them all.
//!
//! ```text
//! %a = load %p, 30000         %anchor = add %p, 30000
//! store %a, %p, 30008    →    %a = load %anchor, 0
//!                             store %a, %anchor, 8
//! ```

use mir::generic::{Binary, Load, Store};
use mir::{Function, Inst, Operand, Rewriter, VReg, op};

use super::{Place, Shape};
use crate::Tuning;

/// Every target reaches these offsets.
const ALWAYS_NEAR: std::ops::Range<i32> = 0..32;
/// An offset below this is one short instruction, which an anchor saves only within a block.
const SHORT: u32 = 256;
/// How many dominators are tried for a group.
const MOST_STEPS: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Far {
    base: VReg,
    offset: i32,
    position: u32,
}

#[derive(Default)]
pub struct Anchors {
    far: Vec<Far>,
    insertions: Vec<(u32, Inst)>,
}

impl Anchors {
    pub(super) fn run(
        &mut self,
        function: &mut Function,
        shape: &mut Shape,
        tuning: &dyn Tuning,
        rewriter: &mut Rewriter,
    ) {
        let reaches = |inst: &Inst, offset: i32| {
            Place::of(inst).is_some_and(|it| tuning.offsets(it.ty, it.access).contains(&offset))
        };
        self.far.clear();
        for (position, inst) in (0..).zip(&function.insts) {
            if let Some(Place { base, offset, .. }) = Place::of(inst)
                && let Some(base) = base.vreg()
                && !ALWAYS_NEAR.contains(&offset)
                && !reaches(inst, offset)
            {
                self.far.push(Far { base, offset, position });
            }
        }
        if self.far.len() < 2 {
            return;
        }
        self.far.sort_unstable();
        self.insertions.clear();
        shape.flow.follow(function);
        let mut rest = &self.far[..];
        while let Some(&Far { base, offset, .. }) = rest.first() {
            let lowest = offset & !3;
            let is_member = |it: &&Far| {
                let inst = &function.insts[it.position as usize];
                it.base == base && it.offset.checked_sub(lowest).is_some_and(|by| reaches(inst, by))
            };
            let group;
            (group, rest) = rest.split_at(rest.iter().take_while(is_member).count().max(1));
            let Some(position) = place(function, shape, group) else { continue };
            let (ty, number) = (tuning.word(), function.int(lowest.into()));
            let result = function.vregs.push(ty).into();
            let sum = Binary { opcode: op::ADD, ty, result, a: base.into(), b: number };
            let origin = function.insts[position as usize].origin;
            self.insertions.push((position, Inst { origin, ..sum.into() }));
            for access in group {
                rebase(
                    &mut function.insts[access.position as usize],
                    result,
                    access.offset - lowest,
                );
            }
        }
        rewriter.insert(function, &mut self.insertions);
    }
}

/// The position before which a group's anchor goes, if one pays.
fn place(function: &Function, shape: &Shape, group: &[Far]) -> Option<u32> {
    let nodes = &shape.flow.nodes;
    let node_of = |access: &Far| nodes.partition_point(|node| node.end <= access.position);
    let first = group.iter().min_by_key(|access| access.position)?;
    let is_local = group.iter().all(|access| node_of(access) == node_of(first));
    let least = match (is_local, (first.offset as u32) < SHORT) {
        (true, false) => 2,
        (false, true) => return None,
        _ => 3,
    };
    if group.len() < least {
        return None;
    }
    let above =
        std::iter::successors(Some(node_of(first)), |&node| shape.dominators.immediate(node));
    let covers =
        |&node: &usize| group.iter().all(|it| shape.dominators.dominates(node, node_of(it)));
    let node = above.take(MOST_STEPS).find(covers)?;
    if node == node_of(first) {
        return Some(first.position);
    }
    // An exit that has a list may define the base.
    Some(nodes[node].exit).filter(|&exit| {
        let inst = &function.insts[exit as usize];
        inst.opcode == op::JUMP || inst.list().is_none()
    })
}

fn rebase(inst: &mut Inst, base: Operand, offset: i32) {
    match inst.view() {
        Some(load @ Load { .. }) => inst.replace(Load { base, offset, ..load }),
        None => inst.replace(Store { base, offset, ..inst.parts() }),
    }
}
