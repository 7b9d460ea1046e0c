//! Decides at which block boundaries a web is in a register, when it cannot be at all of them.
//!
//! The walk keeps a value until its register is needed, and reloads it as late as it can, so the
//! only real choices are at roots. Arriving there in a register costs a reload on each edge that
//! lacks it, and *gains* the reloads that would follow before the register is next lost. Gains flow
//! backwards, and then the choices are made forwards. Loops take more than one pass of each.
//!
//! A *part* is one segment of the web. Under *trial* of some registers, its *conflicts* are the gaps in
//! which none of them is free. It *passes* the value if it has no conflict, and *produces* it if it
//! touches it after the last. A *region* is a set of parts that hand the value to each other in a
//! register, and each region may have a different one. Between trials, every part is in memory.
//!
//! # Example
//!
//! ```text
//! bb1 (weight 8):  output %a;  branch bb2;  jump bb3
//! bb2 (weight 1):  call;  jump bb3
//! bb3 (weight 8):  branch bb1
//! ```
//!
//! Arriving at `bb1` in a register gains 8. `bb3` passes the value, and so gains most of that too. Only
//! the edge from `bb2` lacks it, at a cost of 1, so `%a` arrives at both, and `bb2` ends with a reload.

use std::ops::Range;

use mir::UnitMask;

use super::live::{Liveness, Segment};
use mir::Weights;
use mir::flow::{Flow, NEVER};

/// The first and last gaps of a segment in which the register under trial is not free.
pub type Conflicts = Option<(u32, u32)>;

/// One segment of the current web.
#[derive(Clone, Copy, Default)]
pub struct Part {
    pub segment: u32,
    pub node: u32,
    /// The units that are not free throughout it.
    pub blocked: UnitMask,
    pub wished: UnitMask,
    pub last_affinity: u32,
    enters: bool,
    leaves: bool,
    /// A value that arrives in the register can stay there to the end.
    passes: bool,
    /// The block itself leaves the value in the register.
    produces: bool,
    /// What it gains by arriving there, apart from what it passes on.
    own_gain: f32,
    /// The same for a parameter, in stores that the edges would make.
    saved_stores: f32,
    gain_in: f32,
    gain_out: f32,
    arrives: bool,
    departs: bool,
    is_grouped: bool,
}

impl Part {
    pub fn new(index: usize, segment: &Segment, blocked: UnitMask, wished: UnitMask) -> Self {
        let Segment { node, enters, leaves, .. } = *segment;
        Self {
            segment: index as u32,
            last_affinity: NEVER,
            node,
            blocked,
            wished,
            enters,
            leaves,
            ..Self::default()
        }
    }

    /// Prepares it for a trial.
    #[inline]
    pub fn expose(
        &mut self,
        conflicts: Conflicts,
        segment: &Segment,
        flow: &Flow,
        weights: &Weights,
    ) {
        let (first, last) = conflicts.unwrap_or((NEVER, 0));
        let is_open =
            self.enters && first > segment.from && !flow.nodes[self.node as usize].is_sealed;
        self.passes = is_open && conflicts.is_none();
        self.produces = segment.is_touched() && (conflicts.is_none() || segment.last_touch > last);
        self.own_gain = match is_open {
            true if segment.first_touch < first => {
                weights.of(self.node as usize) + self.saved_stores
            }
            true => self.saved_stores,
            false => 0.0,
        };
    }

    fn is_kept(&self) -> bool {
        self.departs && self.gain_out > 0.0
    }

    /// Where the head of the segment's stay in the register ends, and where its tail starts.
    pub fn reservation(&self, conflicts: Conflicts, segment: &Segment) -> Option<(u32, u32)> {
        let head_end = match conflicts {
            _ if !self.arrives => 0,
            None if self.is_kept() => return Some((segment.to, NEVER)),
            None if segment.is_touched() => segment.last_touch + 1,
            Some((first, _)) if segment.first_touch < first => segment.first_touch + 1,
            _ => segment.from + 1,
        };
        let tail_start = match conflicts {
            _ if !self.is_kept() => NEVER,
            Some((_, last)) if segment.first_touch <= last => segment.last_touch,
            _ => segment.first_touch,
        };
        (self.arrives || self.is_kept()).then_some((head_end, tail_start))
    }
}

/// What the current web does at the two ends of a block.
#[derive(Clone, Copy)]
struct Ends {
    /// The indices of parts.
    entering: u32,
    leaving: u32,
    /// What predecessors gain by sending it in the register.
    gain: f32,
    /// It leaves in memory. An argument from another web lacks nothing: it has to move anyway.
    lacks: bool,
}

const ABSENT: Ends = Ends { entering: NEVER, leaving: NEVER, gain: 0.0, lacks: false };

#[derive(Default)]
pub struct Regions {
    pub parts: Vec<Part>,
    /// Sets of indices of parts, each in reverse post-order.
    pub sets: Vec<u32>,
    /// By node.
    ends: Vec<Ends>,
    /// A bit for each rank, clear between uses.
    ranks: Vec<u64>,
    unordered: Vec<Part>,
}

impl Regions {
    pub fn reset(&mut self, flow: &Flow) {
        self.ends.clear();
        self.ends.resize(flow.nodes.len(), ABSENT);
        self.ranks.resize(flow.nodes.len().div_ceil(64), 0);
    }

    /// Makes the set of all parts the only set.
    pub fn all(&mut self) -> Range<usize> {
        self.sets.clear();
        self.sets.extend(0..self.parts.len() as u32);
        0..self.parts.len()
    }

    #[inline]
    pub fn member(&self, index: usize) -> &Part {
        &self.parts[self.sets[index] as usize]
    }

    /// Orders the parts that reach an end of their block, and drops the others.
    pub fn link(&mut self, weights: &Weights, liveness: &Liveness) {
        std::mem::swap(&mut self.parts, &mut self.unordered);
        self.parts.clear();
        let (mut lowest, mut highest) = (usize::MAX, 0);
        for (index, part) in (0..).zip(&self.unordered) {
            self.ends[part.node as usize].add(index, part);
            let rank = weights.rank(part.node as usize) as usize;
            self.ranks[rank / 64] |= 1 << (rank % 64);
            (lowest, highest) = (lowest.min(rank / 64), highest.max(rank / 64));
        }
        for word in lowest..=highest {
            for bit in super::bits(std::mem::take(&mut self.ranks[word])) {
                let ends = &mut self.ends[weights.node_ranked(word * 64 + bit)];
                let Ends { entering, leaving, .. } = *ends;
                for old in [entering, if leaving == entering { NEVER } else { leaving }] {
                    if let Some(part) = self.unordered.get(old as usize) {
                        ends.add(self.parts.len() as u32, part);
                        self.parts.push(*part);
                    }
                }
            }
        }
        for index in 0..self.parts.len() {
            let segment = &liveness.segments[self.parts[index].segment as usize];
            if segment.enters && segment.defines {
                self.parts[index].saved_stores = self.saved_stores(segment, weights, liveness);
            }
        }
    }

    pub fn unlink(&mut self) {
        self.parts.iter().for_each(|part| self.ends[part.node as usize] = ABSENT);
    }

    /// A parameter that arrives in a register is stored once, not on each edge with a new value.
    fn saved_stores(&self, param: &Segment, weights: &Weights, liveness: &Liveness) -> f32 {
        let edges = weights.incoming(param.node as usize).iter().filter(|edge| {
            let source = self.parts.get(self.ends[edge.from as usize].leaving as usize);
            source
                .is_none_or(|part| !part.enters && liveness.segments[part.segment as usize].defines)
        });
        (edges.map(|edge| edge.cost).sum::<f32>() - weights.of(param.node as usize)).max(0.0)
    }

    /// Decides for a set of exposed parts, on the footing that all others are in memory.
    pub fn solve(&mut self, set: Range<usize>, flow: &Flow, weights: &Weights) {
        let mut has_loop = false;
        for &index in &self.sets[set.clone()] {
            let part = &mut self.parts[index as usize];
            has_loop |= part.enters && weights.is_header(part.node as usize);
            part.arrives = true;
            if part.leaves {
                self.ends[part.node as usize].lacks = !(part.passes || part.produces);
            }
        }
        if has_loop {
            self.find_gains(set.clone(), flow, weights);
        }
        for _ in 0..1 + u32::from(has_loop) {
            self.find_gains(set.clone(), flow, weights);
            self.choose(set.clone(), flow, weights);
        }
        for &index in &self.sets[set] {
            let ends = &mut self.ends[self.parts[index as usize].node as usize];
            (ends.gain, ends.lacks) = (0.0, ends.leaving != NEVER);
        }
    }

    fn find_gains(&mut self, set: Range<usize>, flow: &Flow, weights: &Weights) {
        for &index in self.sets[set].iter().rev() {
            let part = &mut self.parts[index as usize];
            let node = part.node as usize;
            part.gain_out = 0.0;
            if part.leaves && (part.passes || part.produces) {
                for edge in weights.outgoing(flow, node) {
                    part.gain_out +=
                        (edge.share * self.ends[edge.to as usize].gain).min(edge.weight);
                }
            }
            // A use would reload the value for all that follows.
            let is_relayed = part.passes && !part.produces;
            part.gain_in = part.own_gain + if is_relayed { part.gain_out } else { 0.0 };
            if part.enters {
                let is_refused = !part.arrives && flow.is_root(node);
                self.ends[node].gain = if is_refused { 0.0 } else { part.gain_in };
            }
        }
    }

    fn choose(&mut self, set: Range<usize>, flow: &Flow, weights: &Weights) {
        for &index in &self.sets[set] {
            let part = &mut self.parts[index as usize];
            let node = part.node as usize;
            part.arrives = part.gain_in > 0.0 && {
                let edges = weights.incoming(node).iter();
                let lacking = edges.filter(|edge| self.ends[edge.from as usize].lacks);
                let cost: f32 = lacking.map(|edge| edge.cost).sum();
                cost == 0.0 || flow.is_root(node) && cost < part.gain_in
            };
            part.departs = part.leaves && (part.produces || part.arrives && part.passes);
            if part.enters && !part.arrives && flow.is_root(node) {
                self.ends[node].gain = 0.0;
            }
            if part.leaves {
                self.ends[node].lacks = !part.departs;
            }
        }
    }

    /// Adds a set of the parts that pass the value to or from `seed` in a register, at any remove.
    /// It is empty if `seed` does not, or is in such a set already.
    pub fn group(&mut self, seed: usize, flow: &Flow, weights: &Weights) -> Range<usize> {
        let start = self.sets.len();
        self.adopt(seed as u32, |part| part.arrives || part.is_kept());
        let mut next = start;
        while next < self.sets.len() {
            let part = *self.member(next);
            if part.arrives {
                for edge in weights.incoming(part.node as usize) {
                    self.adopt(self.ends[edge.from as usize].leaving, Part::is_kept);
                }
            }
            if part.is_kept() {
                for edge in weights.outgoing(flow, part.node as usize) {
                    self.adopt(self.ends[edge.to as usize].entering, |part| part.arrives);
                }
            }
            next += 1;
        }
        self.sets[start..].sort_unstable();
        start..next
    }

    #[inline]
    fn adopt(&mut self, index: u32, is_joined: impl Fn(&Part) -> bool) {
        if let Some(part) = self.parts.get_mut(index as usize)
            && !part.is_grouped
            && is_joined(part)
        {
            part.is_grouped = true;
            self.sets.push(index);
        }
    }
}

impl Ends {
    fn add(&mut self, index: u32, part: &Part) {
        if part.enters {
            self.entering = index;
        }
        if part.leaves {
            self.leaving = index;
        }
    }
}
