//! Exact liveness of tracked values, found by walking back from each use to the definition.
//!
//! Sets of live values for each block would cost blocks times values. In SSA form a value has one
//! definition, which dominates its uses, so a *flood* backward from the uses stops there by itself,
//! and visits only the blocks in which the value is live. Each of those gives one *segment*: the gaps
//! of that block in which it is live. A value's segments are consecutive and in the order of the
//! stream, so the walk follows them with a cursor. The marks of a flood are clear between values.
//!
//! # Example
//!
//! ```text
//! bb0: %a = input;  jump bb1        %a is live from its definition, and leaves
//! bb1: output %a;  branch bb1       it enters and leaves, since the flood comes round the loop
//! bb2: return                       no segment
//! ```

use std::cell::Cell;
use std::ops::Range;

use mir::{PReg, VReg};

use super::Budget;
use super::survey::{Survey, TouchKind};
use crate::values::Values;
use mir::Weights;
use mir::flow::{Flow, NEVER};

/// The gaps of one block in which a value is live.
#[derive(Clone, Copy)]
pub struct Segment {
    pub vreg: VReg,
    pub node: u32,
    pub from: u32,
    pub to: u32,
    /// The first and last gaps in which it must be in a register, or [`NEVER`].
    pub first_touch: u32,
    pub last_touch: u32,
    /// It is live when the block begins, perhaps as a parameter.
    pub enters: bool,
    /// It is live when the block ends, perhaps as an argument.
    pub leaves: bool,
    pub defines: bool,
    /// Reserved for it before gap `head_end`, and from gap `tail_start` on.
    pub register: Option<PReg>,
    pub head_end: u32,
    pub tail_start: u32,
}

impl Segment {
    #[inline]
    pub fn register_at(&self, gap: u32) -> Option<PReg> {
        self.register.filter(|_| gap < self.head_end || (self.tail_start..self.to).contains(&gap))
    }

    pub fn gaps(&self) -> Range<usize> {
        self.from as usize..self.to as usize
    }

    pub fn is_touched(&self) -> bool {
        self.first_touch != NEVER
    }
}

/// What the current value does in one block.
#[derive(Clone, Copy)]
struct Visit {
    first_touch: u32,
    last_touch: u32,
    leaves: bool,
}

const UNVISITED: Visit = Visit { first_touch: NEVER, last_touch: NEVER, leaves: false };

#[derive(Clone, Default)]
struct Life {
    segments: Range<u32>,
    /// The first segment that the walk has not left behind.
    cursor: Cell<u32>,
}

#[derive(Default)]
pub struct Liveness {
    /// In order of value, and then of node.
    pub segments: Vec<Segment>,
    lives: Vec<Life>,
    visits: Vec<Visit>,
    /// A bit for each node in which the current value is live.
    live_nodes: Vec<u64>,
    stack: Vec<u32>,
}

impl Liveness {
    pub fn indices(&self, vreg: VReg) -> Range<usize> {
        let life = self.lives.get(vreg.as_u32() as usize);
        life.map_or(0..0, |life| life.segments.start as usize..life.segments.end as usize)
    }

    pub fn of(&self, vreg: VReg) -> &[Segment] {
        &self.segments[self.indices(vreg)]
    }

    pub fn at(&self, vreg: VReg, gap: u32) -> Option<&Segment> {
        let segments = self.of(vreg);
        let segment = segments.get(segments.partition_point(|segment| segment.to <= gap));
        segment.filter(|segment| segment.from <= gap)
    }

    #[inline]
    pub fn advance(&self, vreg: VReg, node: u32) -> Option<&Segment> {
        let Life { segments, cursor } = &self.lives[vreg.as_u32() as usize];
        while cursor.get() < segments.end {
            let segment = &self.segments[cursor.get() as usize];
            if segment.node >= node {
                return (segment.node == node).then_some(segment);
            }
            cursor.set(cursor.get() + 1);
        }
        None
    }

    pub(super) fn compute(
        &mut self,
        flow: &Flow,
        weights: &Weights,
        survey: &Survey,
        values: &Values,
        budget: &mut Budget,
    ) -> bool {
        self.segments.clear();
        self.lives.clear();
        self.lives
            .resize(survey.tracked.last().map_or(0, |v| v.as_u32() as usize + 1), Life::default());
        self.visits.clear();
        self.visits.resize(flow.nodes.len(), UNVISITED);
        self.live_nodes.clear();
        self.live_nodes.resize(flow.nodes.len().div_ceil(64), 0);
        survey.tracked.iter().all(|&vreg| {
            let definition = values[vreg].definition;
            let home = flow.nodes.partition_point(|node| node.start <= definition) - 1;
            let (words, steps) = self.flood(vreg, home as u32, weights, survey);
            let first = self.segments.len();
            self.collect(vreg, definition, words.clone(), flow);
            let segments = first as u32..self.segments.len() as u32;
            self.lives[vreg.as_u32() as usize] = Life { cursor: Cell::new(first as u32), segments };
            let size = |segment: &Segment| {
                let edges =
                    if segment.leaves { flow.edges(segment.node as usize).len() } else { 0 };
                segment.gaps().len() + edges
            };
            budget
                .spend(steps + words.len() + self.segments[first..].iter().map(size).sum::<usize>())
        })
    }

    /// Marks the nodes where `vreg` is live. Gives the words that hold them, and the work done.
    fn flood(
        &mut self,
        vreg: VReg,
        home: u32,
        weights: &Weights,
        survey: &Survey,
    ) -> (Range<usize>, usize) {
        let (mut lowest, mut highest, mut steps) = (home, home, 0);
        self.live_nodes[home as usize / 64] |= 1 << (home % 64);
        let mut reach = |node: u32, stack: &mut Vec<u32>| {
            let (word, bit) = (&mut self.live_nodes[node as usize / 64], 1 << (node % 64));
            if *word & bit == 0 {
                *word |= bit;
                (lowest, highest) = (lowest.min(node), highest.max(node));
                stack.push(node);
            }
        };
        for touch in survey.touches(vreg) {
            let visit = &mut self.visits[touch.node as usize];
            if touch.kind == TouchKind::Argument {
                visit.leaves = true;
            } else {
                visit.first_touch = touch.gap;
                if visit.last_touch == NEVER {
                    visit.last_touch = touch.gap;
                }
            }
            reach(touch.node, &mut self.stack);
        }
        while let Some(node) = self.stack.pop() {
            for edge in weights.incoming(node as usize) {
                self.visits[edge.from as usize].leaves = true;
                reach(edge.from, &mut self.stack);
                steps += 1;
            }
        }
        (lowest as usize / 64..highest as usize / 64 + 1, steps)
    }

    /// Turns the marks into segments, and clears them.
    fn collect(&mut self, vreg: VReg, definition: u32, words: Range<usize>, flow: &Flow) {
        for word in words {
            for bit in super::bits(std::mem::take(&mut self.live_nodes[word])) {
                let index = word * 64 + bit;
                let node = &flow.nodes[index];
                let Visit { first_touch, last_touch, leaves } =
                    std::mem::replace(&mut self.visits[index], UNVISITED);
                let defines = (node.start..node.end).contains(&definition);
                let from = if defines { definition } else { node.start };
                self.segments.push(Segment {
                    vreg,
                    node: index as u32,
                    from,
                    to: if leaves { node.end } else { last_touch.wrapping_add(1).max(from + 1) },
                    first_touch,
                    last_touch,
                    enters: from == node.start,
                    leaves,
                    defines,
                    register: None,
                    head_end: 0,
                    tail_start: NEVER,
                });
            }
        }
    }
}
