//! Decides at which block boundaries a web is in a register, when it cannot be at all of them.
//!
//! The walk keeps a value until its register is needed, and reloads it as late as it can, so the
//! only real choices are at roots. Arriving there in a register costs a reload on each edge that
//! lacks it, and *gains* the reloads that would follow before the register is next lost. Gains flow
//! backwards, and then the choices are made forwards. Loops take a second pass of each.

use std::ops::Range;

use mir::RegSet;

use super::Weights;
use super::live::{Liveness, Segment};
use crate::flow::{Flow, NEVER};

/// What a reload costs on an edge that needs a block, and a jump, for it.
const DETOUR: f32 = 1.6;

/// One segment of the current web.
pub struct Part {
    pub segment: u32,
    /// The units that are not free throughout it.
    pub blocked: RegSet,
    pub wished: RegSet,
    /// The first and last gaps in which the register under trial is not free.
    pub conflicts: Option<(u32, u32)>,
    /// The last set that it was solved in, or the component that it was put in.
    set: u32,
    gain_in: f32,
    gain_out: f32,
    arrives: bool,
    departs: bool,
}

impl Part {
    pub fn new(segment: usize, blocked: RegSet, wished: RegSet) -> Self {
        Self {
            segment: segment as u32,
            blocked,
            wished,
            conflicts: None,
            set: 0,
            gain_in: 0.0,
            gain_out: 0.0,
            arrives: false,
            departs: false,
        }
    }

    /// Whether the block itself leaves the value in the register.
    fn produces(&self, segment: &Segment) -> bool {
        segment.is_touched() && self.conflicts.is_none_or(|(_, last)| segment.last_touch > last)
    }

    fn consumes(&self, segment: &Segment) -> bool {
        segment.is_touched() && self.conflicts.is_none_or(|(first, _)| segment.first_touch < first)
    }

    fn is_kept(&self) -> bool {
        self.departs && self.gain_out > 0.0
    }

    /// Where the head of the segment's stay in the register ends, and where its tail starts.
    pub fn reservation(&self, segment: &Segment) -> Option<(u32, u32)> {
        let head_end = match self.conflicts {
            _ if !self.arrives => 0,
            None if self.is_kept() => return Some((segment.to, NEVER)),
            _ if !self.consumes(segment) => segment.from + 1,
            None => segment.last_touch + 1,
            Some(_) => segment.first_touch + 1,
        };
        let tail_start = match self.conflicts {
            _ if !self.is_kept() => NEVER,
            Some((_, last)) if segment.first_touch <= last => segment.last_touch,
            _ => segment.first_touch,
        };
        (self.arrives || self.is_kept()).then_some((head_end, tail_start))
    }
}

#[derive(Default)]
pub struct Regions {
    pub parts: Vec<Part>,
    /// A stack of sets of parts, each in reverse post-order.
    pub sets: Vec<u32>,
    /// By node: the parts that enter it and leave it.
    ends: Vec<[u32; 2]>,
    last_set: u32,
}

impl Regions {
    pub fn reset(&mut self, flow: &Flow) {
        self.ends.clear();
        self.ends.resize(flow.nodes.len(), [NEVER; 2]);
        self.last_set = 0;
    }

    /// Makes the set of all parts, whose members are their own indices until [`Self::link`].
    pub fn begin(&mut self) -> Range<usize> {
        self.sets.clear();
        self.sets.extend(0..self.parts.len() as u32);
        0..self.parts.len()
    }

    #[inline]
    pub fn member(&self, index: usize) -> &Part {
        &self.parts[self.sets[index] as usize]
    }

    pub fn link(&mut self, weights: &Weights, liveness: &Liveness) {
        self.parts.sort_unstable_by_key(|part| {
            let segment = &liveness.segments[part.segment as usize];
            (weights.rank(segment.node as usize), segment.from)
        });
        for (index, part) in (0..).zip(&self.parts) {
            let segment = &liveness.segments[part.segment as usize];
            let ends = &mut self.ends[segment.node as usize];
            if segment.enters {
                ends[0] = index;
            }
            if segment.leaves {
                ends[1] = index;
            }
        }
    }

    pub fn unlink(&mut self, liveness: &Liveness) {
        for part in &self.parts {
            self.ends[liveness.segments[part.segment as usize].node as usize] = [NEVER; 2];
        }
    }

    fn entering(&self, node: usize) -> Option<&Part> {
        self.parts.get(self.ends[node][0] as usize)
    }

    fn leaving(&self, node: usize) -> Option<&Part> {
        self.parts.get(self.ends[node][1] as usize)
    }

    pub fn solve(
        &mut self,
        set: Range<usize>,
        flow: &Flow,
        weights: &Weights,
        liveness: &Liveness,
    ) {
        self.last_set += 1;
        let mut has_loop = false;
        for index in set.clone() {
            let part = &mut self.parts[self.sets[index] as usize];
            let segment = &liveness.segments[part.segment as usize];
            has_loop |= segment.enters && weights.is_header(segment.node as usize);
            (part.set, part.gain_in, part.arrives) = (self.last_set, 0.0, true);
            part.departs = part.conflicts.is_none() || part.produces(segment);
        }
        let solver = Solver { flow, weights, liveness };
        for pass in 0..if has_loop { 3 } else { 1 } {
            for index in set.clone().rev() {
                solver.find_gain(self, self.sets[index] as usize);
            }
            if pass > 0 || !has_loop {
                for index in set.clone() {
                    solver.choose(self, self.sets[index] as usize);
                }
            }
        }
    }

    /// Pushes a set for each group of parts that pass the value to each other in a register.
    pub fn push_components(
        &mut self,
        set: Range<usize>,
        flow: &Flow,
        weights: &Weights,
        liveness: &Liveness,
    ) {
        let solved = self.last_set;
        for index in set {
            let (seed, start) = (self.sets[index], self.sets.len());
            let part = self.member(index);
            if part.set != solved || !part.arrives && !part.is_kept() {
                continue;
            }
            self.last_set += 1;
            self.adopt(seed, solved, |_| true);
            let mut next = start;
            while next < self.sets.len() {
                let part = self.member(next);
                let (arrives, is_kept) = (part.arrives, part.is_kept());
                let node = liveness.segments[part.segment as usize].node as usize;
                for edge in weights.incoming(node).iter().take_while(|_| arrives) {
                    self.adopt(self.ends[edge.from as usize][1], solved, Part::is_kept);
                }
                for successor in flow.successors(node).take_while(|_| is_kept) {
                    self.adopt(self.ends[successor][0], solved, |part| part.arrives);
                }
                next += 1;
            }
            self.sets[start..].sort_unstable();
        }
    }

    fn adopt(&mut self, index: u32, solved: u32, is_joined: fn(&Part) -> bool) {
        if let Some(part) = self.parts.get_mut(index as usize)
            && part.set == solved
            && is_joined(part)
        {
            part.set = self.last_set;
            self.sets.push(index);
        }
    }

    /// The component that starts at `start`, among those that end at `end`.
    pub fn component_at(&self, start: usize, end: usize) -> Range<usize> {
        let set = self.member(start).set;
        start..(start..end).find(|&index| self.member(index).set != set).unwrap_or(end)
    }
}

struct Solver<'a> {
    flow: &'a Flow,
    weights: &'a Weights,
    liveness: &'a Liveness,
}

impl Solver<'_> {
    fn segment(&self, part: &Part) -> &Segment {
        &self.liveness.segments[part.segment as usize]
    }

    #[inline]
    fn find_gain(&self, regions: &mut Regions, index: usize) {
        let part = &regions.parts[index];
        let segment = self.segment(part);
        let node = segment.node as usize;
        let mut gain_out = 0.0;
        if segment.leaves && (part.conflicts.is_none() || part.produces(segment)) {
            for (successor, weight) in self.weights.outgoing(self.flow, node) {
                let Some(next) = regions.entering(successor) else { continue };
                if next.set != regions.last_set {
                    let next = self.segment(next);
                    gain_out += next.register_at(next.from).map_or(0.0, |_| weight / 2.0);
                } else if next.arrives || !self.flow.is_root(successor) {
                    let share = if self.weights.is_forward(node, successor) {
                        weight / self.weights.inflow(successor)
                    } else {
                        1.0
                    };
                    let limit = if self.flow.is_root(successor) {
                        weight
                    } else {
                        self.weights.of(successor)
                    };
                    gain_out += (share * next.gain_in).min(limit);
                }
            }
        }
        let is_barred = part.conflicts.is_some_and(|(first, _)| first == segment.from);
        let mut gain_in = match part.conflicts {
            _ if !segment.enters || is_barred || self.flow.nodes[node].is_sealed => 0.0,
            _ if part.consumes(segment) => self.weights.of(node),
            None => gain_out,
            Some(_) => 0.0,
        };
        if segment.enters && segment.defines && !is_barred {
            gain_in += self.stores_saved(regions, node);
        }
        let part = &mut regions.parts[index];
        (part.gain_in, part.gain_out) = (gain_in, gain_out);
    }

    /// A parameter that arrives in a register is stored once, not on each edge with a new value.
    fn stores_saved(&self, regions: &Regions, node: usize) -> f32 {
        let edges = self.weights.incoming(node).iter().filter(|edge| {
            let source = regions.leaving(edge.from as usize).map(|part| self.segment(part));
            source.is_none_or(|source| source.defines && !source.enters)
        });
        (edges.map(|edge| edge.weight).sum::<f32>() - self.weights.of(node)).max(0.0)
    }

    #[inline]
    fn choose(&self, regions: &mut Regions, index: usize) {
        let part = &regions.parts[index];
        let segment = self.segment(part);
        let node = segment.node as usize;
        let lacks = |from: usize| match regions.leaving(from) {
            // An argument from another web has to move, wherever it goes.
            None => false,
            Some(source) if source.set == regions.last_set => !source.departs,
            Some(source) => self.segment(source).register_at(self.segment(source).to - 1).is_none(),
        };
        let lacking = self.weights.incoming(node).iter().filter(|edge| lacks(edge.from as usize));
        let mut costs = lacking.map(|edge| match self.flow.edges(edge.from as usize).len() {
            1 => edge.weight,
            _ => edge.weight * DETOUR,
        });
        let arrives = part.gain_in > 0.0
            && match self.flow.is_root(node) {
                true => costs.sum::<f32>() < part.gain_in,
                false => costs.next().is_none(),
            };
        let departs =
            segment.leaves && (part.produces(segment) || arrives && part.conflicts.is_none());
        let part = &mut regions.parts[index];
        (part.arrives, part.departs) = (arrives, departs);
    }
}
