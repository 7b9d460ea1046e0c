//! Gives registers to webs, those that save the most for the room they take first.
//!
//! This is priority-based colouring, with no graph: each gap has the units that earlier webs have
//! *taken*, and a register is *blocked* for a web if it is taken or killed in a gap where the web lives.
//! A gap is *crowded* if it has no room left for short-lived values, and then blocks every register.
//!
//! A web's priority is the weight of its touches over the square root of its length. It takes the
//! cheapest register that is not blocked, where affinities lower the cost and a register that the
//! prologue has yet to save raises it. Failing that it is split, as [`super::region`] decides. A choice
//! is never undone, and no two webs have one unit in one gap.
//!
//! # Example
//!
//! `%i` is used twice in a loop, `%p` once after it, and both cross a call that preserves only `r3`.
//! `%i` goes first and takes `r3`. Every register is then blocked for `%p`, which is split. It gains
//! nothing by a register in the loop, so it waits in its slot.

use std::ops::Range;

use mir::{PReg, UnitMask, VReg};

use super::live::Segment;
use super::region::{Conflicts, Part, Regions};
use super::survey::{Affinity, Gap, Partner, Survey, TouchKind};
use super::webs::Webs;
use super::{Plan, live::Liveness};
use crate::classes::{Choices, Classes};
use crate::values::Values;
use mir::Weights;
use mir::flow::{Flow, NEVER};

/// These costs are in reloads at the weight of the entry block, or of the block in question.
/// Of each instruction that repeats a constant.
const REPEAT: f32 = 0.45;
const MOVE: f32 = 0.6;
const LEAVE_AND_RETURN: f32 = 1.5;
/// Of each instruction that a long register may lengthen, where size counts.
const LONGER: f32 = 0.4;

#[derive(Default)]
pub struct Scratch {
    order: Vec<(u32, u32)>,
    regions: Regions,
    /// The affinities of the current web, each linked to the previous one of its part.
    affinities: Vec<(Affinity, u32)>,
}

struct Assigner<'a> {
    flow: &'a Flow,
    classes: &'a Classes,
    weights: &'a Weights,
    webs: &'a Webs,
    survey: &'a mut Survey,
    liveness: &'a mut Liveness,
    regions: &'a mut Regions,
    affinities: &'a mut Vec<(Affinity, u32)>,
    used: UnitMask,
    web: u32,
    file: usize,
    choices: Choices,
    /// What a long register costs the current web more than a short one. It may be negative.
    long_cost: f32,
}

/// Gives the units that it used.
pub fn run(plan: &mut Plan, classes: &Classes, flow: &Flow, values: &Values) -> UnitMask {
    let Plan { weights, survey, liveness, webs, scratch, .. } = plan;
    let Scratch { order, regions, affinities } = scratch;
    order.clear();
    for (index, web) in (0..).zip(&webs.webs) {
        let (mut saving, mut size) = (0.0, 0.0);
        for &vreg in webs.members(web) {
            for touch in survey.touches(vreg).filter(|touch| touch.kind != TouchKind::Argument) {
                saving += weights.of(touch.node as usize);
            }
            size +=
                liveness.of(vreg).iter().map(|segment| segment.gaps().len()).sum::<usize>() as f32;
        }
        let repeat_cost = values[webs.members(web)[0]].repeat_cost;
        if repeat_cost > 0 {
            saving *= REPEAT * f32::from(repeat_cost);
        }
        order.push(((saving / (size + 25.0).sqrt()).to_bits(), index));
    }
    order.sort_unstable();
    regions.reset(flow);
    let mut assigner = Assigner {
        flow,
        classes,
        weights,
        webs,
        survey,
        liveness,
        regions,
        affinities,
        used: UnitMask::EMPTY,
        web: 0,
        file: 0,
        choices: Choices::NONE,
        long_cost: 0.0,
    };
    for &(_, index) in order.iter().rev() {
        assigner.web = index;
        let class = values[webs.members(&webs.webs[index as usize])[0]].class;
        (assigner.choices, assigner.file) = (classes[class], classes.file(class));
        assigner.assign();
    }
    assigner.used
}

impl Assigner<'_> {
    fn segment(&self, part: &Part) -> &Segment {
        &self.liveness.segments[part.segment as usize]
    }

    fn assign(&mut self) {
        let members = self.webs.members(&self.webs.webs[self.web as usize]);
        self.regions.parts.clear();
        self.affinities.clear();
        let (mut blocked, mut is_sealed) = (UnitMask::EMPTY, false);
        for &vreg in members {
            self.survey.mark_touches(vreg, self.web);
            for index in self.liveness.indices(vreg) {
                let part = self.examine(index);
                let segment = &self.liveness.segments[index];
                blocked |= part.blocked;
                is_sealed |= segment.enters && self.flow.nodes[segment.node as usize].is_sealed;
                self.regions.parts.push(part);
            }
            self.attach_affinities(vreg);
        }
        if self.classes.shuns_long() {
            self.long_cost = members.iter().map(|&vreg| self.long_cost_of(vreg)).sum();
        }
        let all = self.regions.all();
        if !is_sealed
            && !self.choices.outside(blocked).is_empty()
            && let Some(register) = self.best(all.clone()).filter(|&best| !blocked.touches(best))
        {
            for index in all {
                let to = self.segment(&self.regions.parts[index]).to;
                self.reserve(index, register, to, NEVER);
            }
        } else {
            self.split();
        }
    }

    /// A long register lengthens the instructions that name the value. A short one does the same to
    /// those where it leaves short-lived values none.
    fn long_cost_of(&self, vreg: VReg) -> f32 {
        let long = self.choices.inside(self.classes.long).mask();
        let is_scarce = |gap: &&Gap| {
            let unused = long.without(gap.taken).count() as i8;
            gap.room[self.file % Classes::FILES] <= unused && gap.mark != self.web
        };
        let segments = self.liveness.of(vreg).iter();
        let scarce = segments.flat_map(|it| &self.survey.gaps[it.gaps()]).filter(is_scarce).count();
        let touches = self.survey.touches(vreg).filter(|it| it.kind != TouchKind::Argument).count();
        LONGER * (touches as f32 - scarce as f32)
    }

    /// Gives each affinity of a value to the one of its parts, the last so far, that it concerns.
    fn attach_affinities(&mut self, vreg: VReg) {
        let first = self.regions.parts.len() - self.liveness.of(vreg).len();
        let parts = &mut self.regions.parts[first..];
        for affinity in self.survey.affinities(vreg) {
            if let Ok(index) = parts.binary_search_by_key(&affinity.node, |part| part.node) {
                self.affinities.push((*affinity, parts[index].last_affinity));
                parts[index].last_affinity = self.affinities.len() as u32 - 1;
            }
        }
    }

    fn affinities_of(&self, part: &Part) -> impl Iterator<Item = &Affinity> {
        let last = self.affinities.get(part.last_affinity as usize);
        std::iter::successors(last, |link| self.affinities.get(link.1 as usize)).map(|link| &link.0)
    }

    /// Whether the web would take the last register that others need in `gap`.
    #[inline]
    fn is_crowded(&self, gap: &Gap) -> bool {
        gap.room[self.file % Classes::FILES] < self.choices.width() && gap.mark != self.web
    }

    fn examine(&self, index: usize) -> Part {
        let gaps = &self.survey.gaps[self.liveness.segments[index].gaps()];
        let (mut blocked, mut wished) = (gaps[0].taken, gaps[0].wished);
        let mut is_crowded = self.is_crowded(&gaps[0]);
        for gap in &gaps[1..] {
            blocked |= gap.taken | gap.killed;
            wished |= gap.wished;
            is_crowded |= self.is_crowded(gap);
        }
        Part::new(
            index,
            &self.liveness.segments[index],
            if is_crowded { !UnitMask::EMPTY } else { blocked },
            wished,
        )
    }

    /// The register that costs the least for a set of parts.
    fn best(&self, set: Range<usize>) -> Option<PReg> {
        let mut costs = [0.0f32; 64];
        let mut charge = |choices: Choices, cost: f32| {
            choices.iter().for_each(|register| costs[register.index()] += cost);
        };
        let (choices, mut wished, mut blocked) = (self.choices, UnitMask::EMPTY, UnitMask::EMPTY);
        for index in set.clone() {
            let part = self.regions.member(index);
            wished |= part.wished;
            blocked |= part.blocked;
        }
        let paid_for = !self.classes.callee_saved | self.used;
        let mut candidates = choices.inside(paid_for).outside(blocked);
        let wanted = if self.long_cost < 0.0 { self.classes.long } else { !self.classes.long };
        if self.long_cost != 0.0 {
            charge(choices.inside(self.classes.long), self.long_cost);
            let better = choices.inside(wanted).outside(blocked);
            if candidates.inside(wanted).is_empty() && !better.is_empty() {
                candidates = candidates.or(better);
                charge(better, self.classes.save_cost);
            }
        }
        if candidates.is_empty() {
            candidates = choices;
            charge(choices.touching(!paid_for), self.classes.save_cost);
            for part in set.clone().map(|index| self.regions.member(index)) {
                if !choices.outside(part.blocked).is_empty() {
                    let weight = self.weights.of(part.node as usize);
                    charge(choices.touching(part.blocked), LEAVE_AND_RETURN * weight);
                }
            }
        }
        for affinity in set.flat_map(|index| self.affinities_of(self.regions.member(index))) {
            let saving = MOVE * affinity.weight;
            match affinity.partner {
                Partner::Fixed(units) | Partner::Within(units) => {
                    charge(candidates.inside(units), -saving / 2.0);
                    charge(candidates.inside(units).outside(blocked), -saving / 2.0);
                }
                Partner::Value(vreg, gap) => {
                    match self.liveness.at(vreg, gap).and_then(|s| s.register_at(gap)) {
                        Some(register) => charge(candidates.inside(register.mask()), -saving),
                        None if self.webs.index_of(vreg) == self.web || saving < 0.0 => {}
                        None => {
                            let partner = self.webs.of(vreg);
                            charge(candidates.inside(partner.wish), -saving / 2.0);
                            charge(candidates.outside(partner.killed), -saving / 8.0);
                        }
                    }
                }
            }
        }
        let rank = |register: &PReg| {
            let is_saved = self.classes.callee_saved.touches(*register);
            let is_long = self.classes.long.touches(*register);
            (costs[register.index()], wished.touches(*register), is_long, is_saved)
        };
        candidates.iter().reduce(|best, next| if rank(&next) < rank(&best) { next } else { best })
    }

    /// Finds the regions that could use a register if any would do, and the best one for each.
    fn split(&mut self) {
        self.regions.link(self.weights, self.liveness);
        let all = self.regions.all();
        self.solve(all.clone(), self.choices);
        for seed in all {
            let region = self.regions.group(seed, self.flow, self.weights);
            let Some(register) = (!region.is_empty()).then(|| self.best(region.clone())).flatten()
            else {
                continue;
            };
            let only = self.choices.inside(register.mask());
            if region.clone().any(|index| self.regions.member(index).blocked.touches(register)) {
                self.solve(region.clone(), only);
            }
            for index in region {
                let part = self.regions.member(index);
                let stay = part.reservation(self.conflicts(part, only), self.segment(part));
                if let Some((head_end, tail_start)) = stay {
                    self.reserve(self.regions.sets[index] as usize, register, head_end, tail_start);
                }
            }
        }
        self.regions.unlink();
    }

    /// Where no member of `choices` is free.
    #[inline]
    fn conflicts(&self, part: &Part, choices: Choices) -> Conflicts {
        if !choices.outside(part.blocked).is_empty() {
            return None;
        }
        let Segment { from, to, .. } = *self.segment(part);
        let conflicts_at = |&index: &u32| {
            let gap = &self.survey.gaps[index as usize];
            let killed = if index > from { gap.killed } else { UnitMask::EMPTY };
            self.is_crowded(gap) || choices.outside(gap.taken | killed).is_empty()
        };
        // If no one gap bars every register, the middle stands for the conflict.
        let first = (from..to).find(conflicts_at).unwrap_or(from.midpoint(to));
        Some((first, (first..to).rfind(conflicts_at).unwrap_or(first)))
    }

    /// Decides where a set would be in a register of `choices`.
    fn solve(&mut self, set: Range<usize>, choices: Choices) {
        for index in set.clone() {
            let conflicts = self.conflicts(self.regions.member(index), choices);
            let part = &mut self.regions.parts[self.regions.sets[index] as usize];
            let segment = &self.liveness.segments[part.segment as usize];
            part.expose(conflicts, segment, self.flow, self.weights);
        }
        self.regions.solve(set, self.flow, self.weights);
    }

    fn reserve(&mut self, part: usize, register: PReg, head_end: u32, tail_start: u32) {
        let segment = &mut self.liveness.segments[self.regions.parts[part].segment as usize];
        (segment.register, segment.head_end, segment.tail_start) =
            (Some(register), head_end, tail_start);
        self.used |= register.mask();
        let (file, width) = (self.file % Classes::FILES, self.choices.width());
        for gaps in [segment.from..head_end, tail_start..segment.to] {
            for gap in
                self.survey.gaps.get_mut(gaps.start as usize..gaps.end as usize).unwrap_or_default()
            {
                gap.taken |= register.mask();
                if gap.mark != self.web {
                    gap.room[file] -= width;
                }
            }
        }
    }
}
