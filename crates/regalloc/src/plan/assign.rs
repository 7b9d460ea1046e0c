//! Gives registers to webs, those that save the most for the room they take first.

use std::ops::Range;

use mir::{PReg, RegSet, Ty, VReg};

use super::live::Segment;
use super::region::{Conflicts, Part, Regions};
use super::survey::{Affinity, Gap, Partner, Survey, TouchKind};
use super::webs::Webs;
use super::{Plan, live::Liveness};
use crate::bank::{Bank, Banks};
use crate::values::Values;
use mir::Weights;
use mir::flow::{Flow, NEVER};

/// These costs are in reloads at the weight of the entry block, or of the block in question.
const SAVE_AND_RESTORE: f32 = 0.65;
const MOVE: f32 = 0.6;
const LEAVE_AND_RETURN: f32 = 1.5;

#[derive(Default)]
pub struct Scratch {
    order: Vec<(u32, u32)>,
    regions: Regions,
    /// The affinities of the current web, each linked to the previous one of its part.
    affinities: Vec<(Affinity, u32)>,
}

struct Assigner<'a> {
    flow: &'a Flow,
    banks: &'a Banks,
    weights: &'a Weights,
    webs: &'a Webs,
    survey: &'a mut Survey,
    liveness: &'a mut Liveness,
    regions: &'a mut Regions,
    affinities: &'a mut Vec<(Affinity, u32)>,
    used: RegSet,
    web: u32,
    ty: Ty,
    bank: Bank,
}

/// Gives the units that it used.
pub fn run(plan: &mut Plan, banks: &Banks, flow: &Flow, values: &Values) -> RegSet {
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
        order.push(((saving / (size + 25.0).sqrt()).to_bits(), index));
    }
    order.sort_unstable();
    regions.reset(flow);
    let mut assigner = Assigner {
        flow,
        banks,
        weights,
        webs,
        survey,
        liveness,
        regions,
        affinities,
        used: RegSet::EMPTY,
        web: 0,
        ty: Ty::S32,
        bank: banks[Ty::S32],
    };
    for &(_, index) in order.iter().rev() {
        assigner.web = index;
        assigner.ty = values[webs.members(&webs.webs[index as usize])[0]].ty;
        assigner.bank = banks[assigner.ty];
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
        let (mut blocked, mut is_sealed) = (RegSet::EMPTY, false);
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
        let all = self.regions.all();
        if !is_sealed
            && !self.bank.outside(blocked).is_empty()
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
        gap.room[self.banks.file(self.ty)] < self.bank.width() && gap.mark != self.web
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
            if is_crowded { !RegSet::EMPTY } else { blocked },
            wished,
        )
    }

    /// The register that costs the least for a set of parts.
    fn best(&self, set: Range<usize>) -> Option<PReg> {
        let mut costs = [0.0f32; 64];
        let mut charge = |bank: Bank, cost: f32| {
            bank.iter().for_each(|register| costs[usize::from(register.unit())] += cost);
        };
        let (bank, mut wished, mut blocked) = (self.bank, RegSet::EMPTY, RegSet::EMPTY);
        for index in set.clone() {
            let part = self.regions.member(index);
            wished |= part.wished;
            blocked |= part.blocked;
        }
        let paid_for = !self.banks.callee_saved | self.used;
        let mut candidates = bank.inside(paid_for).outside(blocked);
        if candidates.is_empty() {
            candidates = bank;
            charge(bank.touching(!paid_for), SAVE_AND_RESTORE);
            for part in set.clone().map(|index| self.regions.member(index)) {
                if !bank.outside(part.blocked).is_empty() {
                    let weight = self.weights.of(part.node as usize);
                    charge(bank.touching(part.blocked), LEAVE_AND_RETURN * weight);
                }
            }
        }
        for affinity in set.flat_map(|index| self.affinities_of(self.regions.member(index))) {
            let saving = MOVE * affinity.weight;
            match affinity.partner {
                Partner::Units(units) => {
                    charge(candidates.inside(units), -saving / 2.0);
                    charge(candidates.inside(units).outside(blocked), -saving / 2.0);
                }
                Partner::Value(vreg, gap) => {
                    match self.liveness.at(vreg, gap).and_then(|s| s.register_at(gap)) {
                        Some(register) => charge(candidates.inside(register.units()), -saving),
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
            let is_saved = self.banks.callee_saved.touches(*register);
            (costs[usize::from(register.unit())], wished.touches(*register), is_saved)
        };
        candidates.iter().reduce(|best, next| if rank(&next) < rank(&best) { next } else { best })
    }

    /// Finds the regions that could use a register if any would do, and the best one for each.
    fn split(&mut self) {
        self.regions.link(self.weights, self.liveness);
        let all = self.regions.all();
        self.solve(all.clone(), self.bank);
        for seed in all {
            let region = self.regions.group(seed, self.flow, self.weights);
            let Some(register) = (!region.is_empty()).then(|| self.best(region.clone())).flatten()
            else {
                continue;
            };
            let only = self.bank.inside(register.units());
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

    /// Where no member of `bank` is free.
    #[inline]
    fn conflicts(&self, part: &Part, bank: Bank) -> Conflicts {
        if !bank.outside(part.blocked).is_empty() {
            return None;
        }
        let Segment { from, to, .. } = *self.segment(part);
        let conflicts_at = |&index: &u32| {
            let gap = &self.survey.gaps[index as usize];
            let killed = if index > from { gap.killed } else { RegSet::EMPTY };
            self.is_crowded(gap) || bank.outside(gap.taken | killed).is_empty()
        };
        // If no one gap bars every register, the middle stands for the conflict.
        let first = (from..to).find(conflicts_at).unwrap_or(from.midpoint(to));
        Some((first, (first..to).rfind(conflicts_at).unwrap_or(first)))
    }

    /// Decides where a set would be in a register of `bank`.
    fn solve(&mut self, set: Range<usize>, bank: Bank) {
        for index in set.clone() {
            let conflicts = self.conflicts(self.regions.member(index), bank);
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
        self.used |= register.units();
        let (file, width) = (self.banks.file(self.ty), self.bank.width());
        for gaps in [segment.from..head_end, tail_start..segment.to] {
            for gap in
                self.survey.gaps.get_mut(gaps.start as usize..gaps.end as usize).unwrap_or_default()
            {
                gap.taken |= register.units();
                if gap.mark != self.web {
                    gap.room[file] -= width;
                }
            }
        }
    }
}
