//! Decides which `block`, `loop`, `if` and `try` there are, and where each opens and closes.
//!
//! A block that only jumps is *skipped*: branches go straight to its target. Any other that a forward
//! branch reaches closes a *scope*, which opens before the first such branch. Scopes are made in the
//! order in which they close. One that holds the first branch and is closed already must lie inside
//! the new one, which then opens earlier. A scope that opens at its own first branch is an `if`.
//!
//! ```text
//! 0: br 2 or 1         0; if            The scope for 2 is an `if`. That for 3 holds a branch that
//! 1: br 3         →       1; br 3       lies in it, so it opens before it, as a `block`.
//! 2: br 3              end; 2; end; 3
//! ```

use std::ops::Range;

use mir::Function;
use mir::flow::NEVER;
use structure::Nesting;

use crate::locals::Locals;
use crate::step::{Catch, Code, Exit, Step};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// It closes before this block, or for a pad is its `try`.
    Before(u32),
    Loop(u32),
}

#[derive(Clone, Copy)]
pub struct Placed {
    /// Where a branch to it really goes. It is skipped unless that is itself.
    pub target: u32,
    /// The block that follows it and is not skipped.
    pub next: u32,
    /// The scope that closes before it opens here, or at the end of this block if it is an `if`.
    pub opens: u32,
    pub is_if: bool,
    /// The outermost of the scopes that open before it, as an index into [`Scopes::openings`].
    outermost: u32,
}

#[derive(Default)]
pub struct Scopes {
    pub blocks: Vec<Placed>,
    /// Each with the index of the next one inside it.
    openings: Vec<(Scope, u32)>,
    /// The outermost closed scopes, as ranges of blocks.
    closed: Vec<Range<u32>>,
    regions: Vec<u32>,
}

impl Scopes {
    pub fn openings(&self, block: u32) -> impl Iterator<Item = Scope> {
        let at = |index: u32| self.openings.get(index as usize);
        let first = at(self.blocks[block as usize].outermost);
        std::iter::successors(first, move |opening| at(opening.1)).map(|opening| opening.0)
    }

    #[inline]
    pub fn target(&self, block: u32) -> u32 {
        self.blocks[block as usize].target
    }

    /// Of a branch's two targets, the index of the one that it names. The other is reached after it.
    pub fn named_side(&self, block: u32, targets: [u32; 2]) -> usize {
        usize::from(self.target(targets[0]) == self.blocks[block as usize].next)
    }

    pub fn place(&mut self, function: &Function, nesting: &Nesting, code: &Code, locals: &Locals) {
        self.skip_jumps(function, nesting, code, locals);
        self.find_first_branches(code);
        self.openings.clear();
        self.closed.clear();
        for index in 0..=code.segments.len() as u32 {
            let ends = |first: &mut u32| nesting.order[*first as usize].region_end == Some(index);
            while let Some(first) = self.regions.pop_if(ends) {
                match nesting.order[first as usize].is_loop {
                    true => self.add(Scope::Loop(first), first..index),
                    false => {
                        self.add(Scope::Before(first), self.blocks[first as usize].opens..index)
                    }
                }
            }
            let Some(position) = nesting.order.get(index as usize) else { break };
            self.regions.extend(position.region_end.map(|_| index));
            let is_handler = position.region_end.is_some() && !position.is_loop;
            self.close_before(index, is_handler, code);
        }
    }

    fn skip_jumps(&mut self, function: &Function, nesting: &Nesting, code: &Code, locals: &Locals) {
        let blank = Placed { target: 0, next: NEVER, opens: NEVER, is_if: false, outermost: NEVER };
        self.blocks.clear();
        self.blocks.resize(code.segments.len(), blank);
        let is_silent = |step: &Step| match *step {
            Step::Start | Step::Pass { .. } => true,
            Step::Receive { value, param } => {
                value.expand().is_some_and(|it| locals.of(it) == locals.of(param))
            }
            _ => false,
        };
        let mut next = NEVER;
        for (index, (segment, position)) in
            code.segments.iter().zip(&nesting.order).enumerate().rev()
        {
            let steps = code.steps_of(segment);
            let target = match segment.exit {
                Exit::Jump(target)
                    if index > 0
                        && position.region_end.is_none()
                        && segment.catch.is_none()
                        && steps.iter().all(is_silent)
                        && !function.blocks[position.block].keeps_jump =>
                {
                    if target as usize > index { self.target(target) } else { target }
                }
                _ => index as u32,
            };
            self.blocks[index] = Placed { target, next, ..blank };
            next = if target as usize == index { target } else { next };
        }
    }

    fn find_first_branches(&mut self, code: &Code) {
        for (index, segment) in (0..).zip(&code.segments) {
            let Placed { target: own, next, .. } = self.blocks[index as usize];
            let (named, following) = match &segment.exit {
                _ if own != index => continue,
                Exit::Jump(target) => (&[][..], Some(*target)),
                Exit::Branch(_, targets) => {
                    let side = self.named_side(index, *targets);
                    (&targets[side..=side], Some(targets[1 - side]))
                }
                Exit::Table(range) => (&code.table_targets[range.clone()], None),
                Exit::Return | Exit::None => (&[][..], None),
            };
            let following = following.filter(|&it| self.target(it) != next);
            for &target in named.iter().chain(&following).chain(&segment.unwind) {
                let target = self.target(target);
                if target > index {
                    let first = &mut self.blocks[target as usize].opens;
                    *first = index.min(*first);
                }
            }
        }
    }

    /// A handler's scope stays open until its region ends.
    fn close_before(&mut self, index: u32, is_handler: bool, code: &Code) {
        let first = self.blocks[index as usize].opens;
        if first == NEVER {
            return;
        }
        let mut around = None;
        while let Some(inner) = self.closed.pop_if(|inner| inner.end > first) {
            around = Some(inner.start).filter(|&start| start <= first);
        }
        let segment = &code.segments[index as usize];
        let is_if = around.is_none()
            && matches!(code.segments[first as usize].exit, Exit::Branch(_, targets)
                if self.target(targets[self.named_side(first, targets)]) == index);
        let opens = around.unwrap_or(first);
        let placed = &mut self.blocks[index as usize];
        (placed.opens, placed.is_if) = (opens, is_if);
        // What a pad does not catch goes to a scope around its own.
        if let Some(outer) = segment.unwind.filter(|_| segment.catch.and_then(Catch::tag).is_some())
        {
            let first = &mut self.blocks[outer as usize].opens;
            *first = opens.min(*first);
        }
        match (is_if, is_handler) {
            (true, _) => self.closed.push(opens..index),
            (_, true) => {}
            // No scope may open between a pad's own and the steps that take its results.
            _ => self.add(Scope::Before(index), opens..index + u32::from(segment.catch.is_some())),
        }
    }

    fn add(&mut self, scope: Scope, blocks: Range<u32>) {
        let outermost = &mut self.blocks[blocks.start as usize].outermost;
        self.openings.push((scope, *outermost));
        *outermost = self.openings.len() as u32 - 1;
        while self.closed.pop_if(|inner| inner.start >= blocks.start).is_some() {}
        self.closed.push(blocks);
    }
}
