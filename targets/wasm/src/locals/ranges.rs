//! Where values are live, as ranges of the indices of steps.
//!
//! Every value gets an *interval*, from its definition to its last read. If that is in a loop that
//! the definition is not in, it goes on to the end of the loop. A value that a jump passes may also
//! get its exact *ranges*, by a walk back from each read, for as long as a budget lasts.

use cranelift_entity::EntityRef;
use mir::flow::NEVER;
use mir::{Function, VReg};
use structure::Nesting;

use crate::step::{Code, Step};

/// From the first step up to before the second.
pub type Span = (u32, u32);

/// How many blocks the walks may visit, for each step of the function.
const VISITS_PER_STEP: usize = 24;

#[derive(Clone, Copy)]
pub(super) struct Life {
    pub interval: Span,
    pub reads: u32,
    block: u32,
    /// The end of its last read in its own block.
    own_end: u32,
    /// Its latest read in another block, as an index into [`Ranges::far_reads`].
    far: u32,
}

#[derive(Clone, Copy)]
struct FarRead {
    block: u32,
    end: u32,
    earlier: u32,
}

/// An argument that could have the local of its parameter.
#[derive(Clone, Copy)]
pub(super) struct Affinity {
    pub values: [VReg; 2],
    pub depth: u32,
}

#[derive(Default)]
pub(super) struct Ranges {
    pub lives: Vec<Life>,
    /// The values that need a local, in the order of their intervals' starts.
    pub defined: Vec<VReg>,
    pub affinities: Vec<Affinity>,
    far_reads: Vec<FarRead>,
    loops: Vec<Span>,
    /// By block, the last value that was found live at its start.
    visited: Vec<u32>,
    pending: Vec<u32>,
    budget: usize,
}

impl Ranges {
    pub fn find(&mut self, function: &Function, nesting: &Nesting, code: &Code, is_exact: bool) {
        let blank = Life { interval: (NEVER, 0), reads: 0, block: NEVER, own_end: 0, far: NEVER };
        self.lives.clear();
        self.lives.resize(code.types.len(), blank);
        self.defined.clear();
        self.affinities.clear();
        self.far_reads.clear();
        self.loops.clear();
        self.visited.clear();
        self.budget = if is_exact { VISITS_PER_STEP * code.steps.len() } else { 0 };
        code.params.iter().chain(&code.variables).for_each(|&value| self.define(value, 0, 0));
        for ((block, segment), position) in (0..).zip(&code.segments).zip(&nesting.order) {
            let start = segment.steps.start;
            while self.loops.pop_if(|span| span.1 <= start).is_some() {}
            if let Some(end) = position.region_end.filter(|_| position.is_loop) {
                self.loops.push((start, code.segments[end as usize - 1].steps.end));
            }
            function.blocks[position.block].params().for_each(|it| self.define(it, block, start));
            for (at, &step) in (start..).zip(code.steps_of(segment)) {
                match step {
                    Step::Get(value) => self.read(value, block, at),
                    Step::Set(value) | Step::Tee(value) => self.define(value, block, at),
                    // The value must last until it is certain that its local is not written.
                    Step::Receive { value, param } if let Some(value) = value.expand() => {
                        self.read(value, block, at);
                        self.affinities
                            .push(Affinity { values: [value, param], depth: position.depth });
                    }
                    _ => {}
                }
            }
        }
        let whole = (0, code.steps.len() as u32);
        code.variables.iter().for_each(|value| self.lives[value.index()].interval = whole);
        // Reads of the frame's address are not followed, and it is the busiest.
        code.variables.iter().take(1).for_each(|value| self.lives[value.index()].reads += whole.1);
        if !nesting.keeps_dominance {
            for life in self.lives.iter_mut().filter(|life| life.far != NEVER) {
                life.interval = whole;
            }
            self.affinities.clear();
            self.defined.sort_by_key(|value| self.lives[value.index()].interval.0);
        }
    }

    #[inline]
    fn define(&mut self, value: VReg, block: u32, at: u32) {
        let life = &mut self.lives[value.index()];
        if life.block == NEVER {
            (life.interval, life.block, life.own_end) = ((at, at + 1), block, at + 1);
            self.defined.push(value);
        }
    }

    #[inline]
    fn read(&mut self, value: VReg, block: u32, at: u32) {
        let life = &mut self.lives[value.index()];
        let mut end = at + 1;
        life.reads += 1;
        if life.block == block {
            life.own_end = end;
        } else {
            self.far_reads.push(FarRead { block, end, earlier: life.far });
            life.far = self.far_reads.len() as u32 - 1;
            let outermost = self.loops.partition_point(|span| span.0 <= life.interval.0);
            end = self.loops.get(outermost).map_or(end, |span| span.1);
        }
        life.interval.1 = life.interval.1.max(end);
    }

    /// The first range of a value, in which it is certain to have its local to itself.
    pub fn own_block(&self, value: VReg) -> Span {
        let life = &self.lives[value.index()];
        (life.interval.0, life.own_end)
    }

    /// Its ranges in order, or else its interval.
    pub fn of(&mut self, value: VReg, nesting: &Nesting, code: &Code) -> Vec<Span> {
        let life = self.lives[value.index()];
        if life.far == NEVER || self.budget == 0 {
            return vec![life.interval];
        }
        self.visited.resize(code.segments.len(), NEVER);
        let (mut spans, mut next) = (vec![self.own_block(value)], life.far);
        while let Some(&FarRead { block, end, earlier }) = self.far_reads.get(next as usize) {
            spans.push((code.segments[block as usize].steps.start, end));
            self.pending.push(block);
            next = earlier;
        }
        while let Some(block) = self.pending.pop() {
            if std::mem::replace(&mut self.visited[block as usize], value.as_u32())
                == value.as_u32()
            {
                continue;
            }
            for &before in nesting.predecessors(block) {
                let steps = &code.segments[before as usize].steps;
                spans.push((steps.start.max(life.interval.0), steps.end));
                self.pending.extend((before != life.block).then_some(before));
            }
        }
        self.budget = self.budget.saturating_sub(spans.len());
        spans.sort_unstable();
        spans.dedup_by(|next, run| {
            let touches = next.0 <= run.1;
            run.1 = if touches { run.1.max(next.1) } else { run.1 };
            touches
        });
        spans
    }
}
