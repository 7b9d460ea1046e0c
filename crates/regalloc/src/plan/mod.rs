//! Chooses, for the whole function, which long-lived values stay in which registers.
//!
//! The walk alone sees only what lies behind it, so it cannot know that a value will be wanted in a
//! loop. A *plan* tells it: for each long-lived value, a *home* register in each part of its life.
//!
//! A value is *tracked* if it leaves its block or crosses a call. Other values only reserve room, and
//! the walk places them. *Gap* `n` lies between the instructions at positions `n` and `n + 1`. A *root*
//! is a block where paths meet or that has parameters, and a *node* is any block, by its place in the
//! stream.
//!
//! 1. [`survey`] records what each instruction asks of the tracked values.
//! 2. [`live`] finds the gaps in which each of them is live.
//! 3. [`webs`] joins those that meet in block parameters into *webs*, which share a home and a slot.
//! 4. [`assign`] lets the busiest web choose first.
//! 5. [`region`] serves a web that finds no register free throughout: it keeps one only where that
//!    saves reloads.
//!
//! A plan is advice about registers, so a poor one costs moves and nothing else. Its liveness and
//! its webs, however, must be exact.
//!
//! # Example
//!
//! ```text
//! bb0:      %first, %step = entry;  jump bb1(%first)
//! bb1(%n):  branch %n, bb2;  jump bb3
//! bb2:      call;  jump bb3                          rare, and keeps no register
//! bb3:      %next = sub %n, %step;  branch %next, bb4;  jump bb5
//! bb4:      jump bb1(%next)
//! ```
//!
//! All four values are tracked. `%first`, `%n` and `%next` are one web, and `%step` is another. The
//! call leaves neither a register throughout, so each has its home everywhere but around the call.
//! The walk then stores and reloads both in `bb2`, and the common path touches no memory.

mod assign;
mod live;
mod region;
mod survey;
mod webs;

use mir::{Function, Goal, Isa, PReg, UnitMask, VReg, Weights};

use crate::classes::Classes;
use crate::values::Values;
use live::{Liveness, Segment};
use mir::flow::{Flow, NEVER};
use survey::Survey;
use webs::Webs;

/// The steps that planning may take. Liveness alone can be quadratic in the size of a function.
struct Budget(usize);

impl Budget {
    const BASE: usize = 1 << 20;
    const PER_INSTRUCTION: usize = 500;
    const OVERSTATEMENT: usize = 8;

    fn spend(&mut self, steps: usize) -> bool {
        self.0 = self.0.saturating_sub(steps);
        self.0 > 0
    }
}

/// The indices of the set bits, lowest first.
fn bits(word: u64) -> impl Iterator<Item = usize> {
    UnitMask(word).iter().map(usize::from)
}

#[derive(Default)]
pub struct Plan {
    pub weights: Weights,
    survey: Survey,
    liveness: Liveness,
    webs: Webs,
    scratch: assign::Scratch,
    residents: Vec<Resident>,
    /// By node: the index of its first resident.
    first_residents: Vec<u32>,
    /// Every unit that some web was given.
    pub used: UnitMask,
}

/// A value that is in a register when a root begins. Those of one root are linked in order.
struct Resident {
    vreg: VReg,
    register: PReg,
    next: u32,
}

/// What lies ahead of a value that needs a register.
#[derive(Default)]
pub struct Outlook {
    /// It would have to leave these units.
    pub contested: UnitMask,
    /// Other values would like these.
    pub wished: UnitMask,
}

/// Looking further for a register that stays free seldom changes the choice.
const LOOKAHEAD: u32 = 48;

impl Plan {
    /// Gives up, and says so, if the cost would be out of proportion to the function.
    pub fn compute(
        &mut self,
        function: &Function,
        isa: &Isa,
        classes: &Classes,
        flow: &Flow,
        values: &mut Values,
    ) -> bool {
        let mut budget = Budget(Budget::BASE + Budget::PER_INSTRUCTION * function.insts.len());
        // The spans in the stream overstate liveness, but they rule out a hopeless case at once.
        let spans =
            function.vregs.keys().map(|v| values[v].end.saturating_sub(values[v].definition));
        if spans.map(|span| span as usize).sum::<usize>() / Budget::OVERSTATEMENT > budget.0 {
            return false;
        }
        self.weights.compute(function, isa, flow);
        if classes.goal == Goal::LeastSize {
            self.weights.flatten(flow);
        }
        self.survey.compute(function, isa, classes, flow, &self.weights, values);
        if !self.liveness.compute(flow, &self.weights, &self.survey, values, &mut budget) {
            return false;
        }
        self.webs.compute(flow, &mut self.survey, &self.liveness, values, &mut budget);
        self.used = assign::run(self, classes, flow, values);

        self.residents.clear();
        self.first_residents.clear();
        self.first_residents.resize(flow.nodes.len(), NEVER);
        for segment in self.liveness.segments.iter().rev() {
            if let Some(register) = segment.register.filter(|_| segment.head_end > segment.from)
                && segment.enters
                && flow.is_root(segment.node as usize)
            {
                let first = &mut self.first_residents[segment.node as usize];
                let next = std::mem::replace(first, self.residents.len() as u32);
                self.residents.push(Resident { vreg: segment.vreg, register, next });
            }
        }
        for &(source, heir) in self.survey.bequests.iter().rev() {
            let home = self.liveness.at(heir, values[heir].definition);
            let home = home.and_then(|segment| segment.register_at(values[heir].definition));
            values[source].hint = home.map_or(values[heir].hint, PReg::mask);
        }
        true
    }

    pub fn residents(&self, node: usize) -> impl Iterator<Item = (VReg, PReg)> {
        let first = self.residents.get(self.first_residents[node] as usize);
        let residents = std::iter::successors(first, |last| self.residents.get(last.next as usize));
        residents.map(|resident| (resident.vreg, resident.register))
    }

    /// The life of a tracked value in `node`, which must never decrease from call to call.
    #[inline]
    fn segment(&self, vreg: VReg, node: usize) -> Option<&Segment> {
        self.liveness.advance(vreg, node as u32)
    }

    #[inline]
    pub fn outlives(&self, vreg: VReg, node: usize) -> bool {
        self.segment(vreg, node).is_some_and(|segment| segment.leaves)
    }

    /// The register that is reserved for a tracked value in a gap of `node`.
    #[inline]
    pub fn home(&self, vreg: VReg, node: usize, gap: u32) -> Option<PReg> {
        self.segment(vreg, node)?.register_at(gap)
    }

    pub fn is_live_at(&self, vreg: VReg, gap: u32) -> bool {
        self.liveness.at(vreg, gap).is_some()
    }

    /// The value that owns the slot of a tracked value's web, and the positions that it spans.
    pub fn slot_owner(&self, vreg: VReg) -> (VReg, u32, u32) {
        let web = self.webs.of(vreg);
        (self.webs.members(web)[0], web.start, web.end)
    }

    pub fn share_slot(&self, first: VReg, second: VReg) -> bool {
        let index = self.webs.index_of(first);
        index != NEVER && index == self.webs.index_of(second)
    }

    /// For a value that lives from gap `from` until the instruction at `until`.
    pub fn outlook(&self, from: u32, until: u32) -> Outlook {
        let until = until.clamp(from + 1, from + LOOKAHEAD) as usize;
        let gaps = &self.survey.gaps;
        let mut outlook = Outlook { contested: gaps[from as usize].taken, ..Outlook::default() };
        outlook.wished = gaps[from as usize].wished;
        for gap in &gaps[from as usize + 1..until.min(gaps.len())] {
            outlook.contested |= gap.taken | gap.killed;
            outlook.wished |= gap.wished;
        }
        outlook
    }
}
