//! Gives locals to the values that do not stay on the stack.
//!
//! First, an argument joins the *web* of its parameter if no two of their [ranges](ranges) overlap,
//! so that the jump need not copy it. Jumps in inner loops are tried first. Then each web takes a
//! free local of its type at its first definition, and frees it at the end of its last range.

mod ranges;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_entity::EntityRef;
use mir::flow::NEVER;
use mir::{Function, VReg};
use structure::Nesting;

use crate::regs::{Signature, ValType};
use crate::step::Code;
use ranges::{Ranges, Span};

/// The locals whose index takes one byte.
const SHORT_LOCALS: usize = 128;
/// How many ranges joining may shift, for each step of the function.
const SHIFTS_PER_STEP: usize = 2048;

struct Web {
    /// The web that it has joined, or itself.
    parent: u32,
    spans: Vec<Span>,
    local: u32,
}

#[derive(Default)]
pub struct Locals {
    /// The runs of one type that follow the parameters.
    pub declared: Vec<(ValType, u32)>,
    ranges: Ranges,
    /// By value.
    indices: Vec<u32>,
    web_of: Vec<u32>,
    webs: Vec<Web>,
    /// By local, its type and how often it is read.
    taken: Vec<(ValType, u32)>,
    free: [Vec<u32>; ValType::ALL.len()],
    expiring: BinaryHeap<Reverse<(u32, u32)>>,
    order: Vec<u32>,
    renamed: Vec<u32>,
}

impl Locals {
    #[inline]
    pub fn of(&self, value: VReg) -> u32 {
        self.renamed[self.indices[value.index()] as usize]
    }

    /// The local of a value that has one, and steps after which it surely holds the value.
    pub fn stay(&self, value: VReg) -> Option<(u32, Span)> {
        let span = match self.web_of[value.index()] {
            NEVER => self.ranges.lives[value.index()].interval,
            _ => self.ranges.own_block(value),
        };
        (self.indices[value.index()] != NEVER).then(|| (self.of(value), span))
    }

    pub fn assign(
        &mut self,
        function: &Function,
        nesting: &Nesting,
        code: &Code,
        signature: &Signature,
        optimises: bool,
    ) {
        self.ranges.find(function, nesting, code, optimises);
        for table in [&mut self.indices, &mut self.web_of] {
            table.clear();
            table.resize(code.types.len(), NEVER);
        }
        self.join_webs(nesting, code);
        self.take_locals(code, signature);
        self.number(signature.params.len());
    }

    fn root(&mut self, mut web: u32) -> usize {
        while self.webs[web as usize].parent != web {
            web = self.webs[web as usize].parent;
        }
        web as usize
    }

    fn join_webs(&mut self, nesting: &Nesting, code: &Code) {
        self.webs.clear();
        self.ranges.affinities.sort_by_key(|affinity| Reverse(affinity.depth));
        let mut budget = SHIFTS_PER_STEP * code.steps.len();
        for index in 0..self.ranges.affinities.len() {
            let mut pair = self.ranges.affinities[index].values.map(|value| {
                if self.web_of[value.index()] == NEVER {
                    let (parent, spans) =
                        (self.webs.len() as u32, self.ranges.of(value, nesting, code));
                    self.web_of[value.index()] = parent;
                    self.webs.push(Web { parent, spans, local: NEVER });
                }
                self.root(self.web_of[value.index()])
            });
            pair.sort_unstable_by_key(|&web| self.webs[web].spans.len());
            let Ok([small, large]) = self.webs.get_disjoint_mut(pair) else { continue };
            let overlaps = |span: &Span| {
                let next = large.spans.partition_point(|other| other.1 <= span.0);
                large.spans.get(next).is_some_and(|other| other.0 < span.1)
            };
            budget = budget.saturating_sub(64 * small.spans.len());
            if budget == 0 {
                break;
            } else if small.spans.iter().any(overlaps) {
                continue;
            }
            small.parent = large.parent;
            for span in std::mem::take(&mut small.spans) {
                let at = large.spans.partition_point(|other| other.0 < span.0);
                budget = budget.saturating_sub(large.spans.len() - at);
                large.spans.insert(at, span);
            }
        }
    }

    /// The function's parameters are defined first, and take their own locals in order.
    fn take_locals(&mut self, code: &Code, signature: &Signature) {
        self.taken.clear();
        self.taken.extend(signature.params.iter().map(|&ty| (ty, 0)));
        self.free.iter_mut().for_each(Vec::clear);
        self.expiring.clear();
        for index in 0..self.ranges.defined.len() {
            let value = self.ranges.defined[index];
            let ranges::Life { interval: (start, mut end), reads, .. } =
                self.ranges.lives[value.index()];
            let web = Some(self.web_of[value.index()])
                .filter(|&web| web != NEVER)
                .map(|it| self.root(it));
            let mut local = web.map_or(NEVER, |web| self.webs[web].local);
            if local == NEVER {
                while let Some(&Reverse((_, done))) =
                    self.expiring.peek().filter(|it| it.0.0 <= start)
                {
                    self.free[self.taken[done as usize].0.index()].push(done);
                    self.expiring.pop();
                }
                let ty = code.type_of(value);
                let own = (index < code.params.len()).then_some(index as u32);
                local = own.or_else(|| self.free[ty.index()].pop()).unwrap_or_else(|| {
                    self.taken.push((ty, 0));
                    self.taken.len() as u32 - 1
                });
                if let Some(web) = web.map(|web| &mut self.webs[web]) {
                    (web.local, end) = (local, web.spans.last().map_or(end, |span| span.1));
                }
                self.expiring.push(Reverse((end, local)));
            }
            self.indices[value.index()] = local;
            self.taken[local as usize].1 += reads + 1;
        }
    }

    /// Gives the busiest locals the short indices, and puts those of one type together.
    fn number(&mut self, params: usize) {
        let (order, taken) = (&mut self.order, &self.taken);
        order.clear();
        order.extend(params as u32..taken.len() as u32);
        if taken.len() > SHORT_LOCALS {
            order.sort_by_key(|&local| Reverse(taken[local as usize].1));
        }
        let (short, long) =
            order.split_at_mut(SHORT_LOCALS.min(taken.len()).saturating_sub(params));
        for group in [short, long] {
            group.sort_unstable_by_key(|&local| (taken[local as usize].0.index(), local));
        }
        self.renamed.clear();
        self.renamed.extend(0..taken.len() as u32);
        self.declared.clear();
        for (&local, index) in order.iter().zip(params as u32..) {
            self.renamed[local as usize] = index;
            match (self.declared.last_mut(), taken[local as usize].0) {
                (Some((last, count)), ty) if *last == ty => *count += 1,
                (_, ty) => self.declared.push((ty, 1)),
            }
        }
    }
}
