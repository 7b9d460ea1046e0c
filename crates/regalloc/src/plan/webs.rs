//! Joins parameters with their arguments, wherever no two of them are live at once.
//!
//! A jump has to move each argument to its parameter, unless both have the same place. A *web* is a
//! set of values of one type and class that share a register and a slot, so jumps within it are free.
//!
//! An *edge* here is a parameter and one argument, with the weight of their jump. A web grows from a
//! *seed*, the value with the heaviest edge that is left, and always along the heaviest edge of its
//! *frontier*, which holds the partners of its members. The gaps in which a member is live bear the
//! web's mark, so a value fits if none of its own gaps does. Members are thus never live together,
//! which sharing a slot relies on.
//!
//! # Example
//!
//! ```text
//! bb1(%n):  %next = sub %n, %step;  output %n;  jump bb1(%next)
//! ```
//!
//! `%n` is still live after `%next` is defined, so they are two webs and the jump has a copy. Without
//! the `output` they would be one.

use std::collections::BinaryHeap;
use std::ops::Range;

use mir::{UnitMask, VReg};

use super::Budget;
use super::live::Liveness;
use super::survey::{Partner, Survey};
use crate::values::Values;
use mir::flow::{Flow, NEVER};

pub struct Web {
    members: Range<u32>,
    /// The first and last positions at which its slot may matter.
    pub start: u32,
    pub end: u32,
    /// The units that instructions destroy while it lives.
    pub killed: UnitMask,
    /// The register that would save it the most moves.
    pub wish: UnitMask,
}

#[derive(Default)]
pub struct Webs {
    pub webs: Vec<Web>,
    members: Vec<VReg>,
    /// By virtual register.
    indices: Vec<u32>,
    /// Values with a weight, as bits, which order like the positive number that they stand for.
    seeds: Vec<(u32, VReg)>,
    frontier: BinaryHeap<(u32, VReg)>,
}

impl Webs {
    /// [`NEVER`] for a value that is not tracked.
    pub fn index_of(&self, vreg: VReg) -> u32 {
        self.indices.get(vreg.as_u32() as usize).copied().unwrap_or(NEVER)
    }

    pub fn of(&self, vreg: VReg) -> &Web {
        &self.webs[self.index_of(vreg) as usize]
    }

    pub fn members(&self, web: &Web) -> &[VReg] {
        &self.members[web.members.start as usize..web.members.end as usize]
    }

    pub(super) fn compute(
        &mut self,
        flow: &Flow,
        survey: &mut Survey,
        liveness: &Liveness,
        values: &Values,
        budget: &mut Budget,
    ) {
        self.webs.clear();
        self.members.clear();
        self.indices.clear();
        self.indices.resize(survey.tracked.last().map_or(0, |v| v.as_u32() as usize + 1), NEVER);
        self.seeds.clear();
        self.seeds.extend(survey.tracked.iter().map(|&vreg| {
            let edges = survey.affinities(vreg).filter(|affinity| affinity.is_edge);
            (edges.map(|edge| edge.weight.to_bits()).max().unwrap_or(0), vreg)
        }));
        self.seeds.sort_unstable();
        while let Some((_, seed)) = self.seeds.pop() {
            if self.index_of(seed) == NEVER {
                self.grow(seed, flow, survey, liveness, values, budget);
            }
        }
        survey.gaps.iter_mut().for_each(|gap| gap.mark = NEVER);
    }

    fn grow(
        &mut self,
        seed: VReg,
        flow: &Flow,
        survey: &mut Survey,
        liveness: &Liveness,
        values: &Values,
        budget: &mut Budget,
    ) {
        let (index, first) = (self.webs.len() as u32, self.members.len() as u32);
        let empty = UnitMask::EMPTY;
        let mut web =
            Web { members: first..first, start: NEVER, end: 0, killed: empty, wish: empty };
        self.frontier.push((0, seed));
        while let Some((_, vreg)) = self.frontier.pop() {
            let fits = || {
                (values[vreg].ty, values[vreg].class) == (values[seed].ty, values[seed].class)
                    && liveness.of(vreg).iter().all(|segment| {
                        let gaps = &survey.gaps[segment.gaps()];
                        budget.spend(gaps.len()) && gaps.iter().all(|gap| gap.mark != index)
                    })
            };
            if self.index_of(vreg) != NEVER || vreg != seed && !{ fits }() {
                continue;
            }
            self.indices[vreg.as_u32() as usize] = index;
            self.members.push(vreg);
            for segment in liveness.of(vreg) {
                (web.start, web.end) = (web.start.min(segment.from), web.end.max(segment.to));
                let gaps = &mut survey.gaps[segment.gaps()];
                gaps[0].mark = index;
                for gap in &mut gaps[1..] {
                    gap.mark = index;
                    web.killed |= gap.killed;
                }
                // The jumps to a parameter may write its slot.
                if segment.enters && segment.defines {
                    let node = &flow.nodes[segment.node as usize];
                    if let Some(last) = flow.nodes.get(node.last_predecessor as usize) {
                        web.start = web.start.min(flow.nodes[node.first_predecessor as usize].exit);
                        web.end = web.end.max(last.end);
                    }
                }
            }
            for affinity in survey.affinities(vreg).filter(|affinity| affinity.is_edge) {
                if let Partner::Value(partner, _) = affinity.partner {
                    self.frontier.push((affinity.weight.to_bits(), partner));
                }
            }
        }
        web.members.end = self.members.len() as u32;
        self.add_wish(&mut web, survey, liveness);
        self.webs.push(web);
    }

    fn add_wish(&self, web: &mut Web, survey: &mut Survey, liveness: &Liveness) {
        let mut best = 0.0;
        for &vreg in self.members(web) {
            for affinity in survey.affinities(vreg) {
                if let Partner::Fixed(units) = affinity.partner
                    && affinity.weight > best
                    && (units & web.killed).is_empty()
                {
                    (best, web.wish) = (affinity.weight, units);
                }
            }
        }
        if !web.wish.is_empty() {
            for segment in self.members(web).iter().flat_map(|&vreg| liveness.of(vreg)) {
                survey.gaps[segment.gaps()].iter_mut().for_each(|gap| gap.wished |= web.wish);
            }
        }
    }
}
