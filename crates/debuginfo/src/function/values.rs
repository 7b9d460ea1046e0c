//! Which record gives each variable its value, at each step of optimised code.
//!
//! This is a forward data flow over the IR's blocks, and not the machine's, which may have lost a
//! block that held only records. A *fact* is a record that is still true. It holds at the start of
//! a block if it holds at the end of every predecessor. Forgetting a fact only makes a variable
//! unavailable, so their number is capped, and the cost stays in proportion to the function.
//!
//! ```text
//! entry: x = a, y = a     then: y = b     join: x is a, and y is unavailable
//! ```

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use ir::BlockId;
use ir::debug::Node;

use super::variables::{NOWHERE, Segment, Tracking, Variables};
use super::{Input, Step};
use crate::describe::Describer;
use crate::expression::{Expression, Fragment};

const MOST_FACTS: usize = 128;

/// What a record does to the facts.
#[derive(Clone, Copy)]
struct Effect {
    variable: u32,
    fragment: Fragment,
    /// Its value may be somewhere, so it becomes a fact itself.
    is_useful: bool,
}

#[derive(Clone, Copy)]
struct Fact {
    record: u32,
    /// The step since which it has held.
    since: u32,
}

#[derive(Default)]
pub struct Values {
    effects: Vec<Effect>,
    /// For each block, the index of its first record.
    first_records: Vec<u32>,
    /// For each block that has been reached, the facts at its start, as a range of `pool`.
    entries: Vec<Option<Range<usize>>>,
    pool: Vec<u32>,
    queue: BinaryHeap<Reverse<u32>>,
    is_queued: Vec<bool>,
    facts: Vec<Fact>,
    /// For each record, whether it is in the set that is being compared with.
    is_marked: Vec<bool>,
}

impl Values {
    pub fn follow(&mut self, describer: &Describer, input: Input, variables: &mut Variables) {
        if !variables.list.iter().any(|variable| variable.tracking == Tracking::Valued) {
            return;
        }
        self.find_effects(describer, input, variables);
        self.solve(input);
        let records = &input.body.debug.records;
        let mut end = |fact: Fact, effect: Effect, to: u32| {
            let (record, Effect { variable, fragment, .. }) =
                (&records[fact.record as usize], effect);
            let (from, value, expression) = (fact.since, record.value, record.expression);
            let (is_address, place) = (false, None);
            let segment =
                Segment { variable, from, to, fragment, value, expression, is_address, place };
            if from < to {
                variables.add_segment(describer, input.trace, segment);
            }
        };
        self.facts.clear();
        // Before the first instruction come the records of the parameters.
        let (mut current, mut latest, mut next_record) = (0, 0, 0);
        for (index, step) in (0..).zip(&input.trace.steps) {
            if step.origin == Step::SHARED {
                for fact in self.facts.drain(..) {
                    end(fact, self.effects[fact.record as usize], index);
                }
                (latest, next_record) = (Step::SHARED, records.len() as u32);
                continue;
            }
            let (origin, block) =
                input.source(step).map_or((latest, current), |it| (step.origin, it.1));
            // The pieces of one block may be laid out in any order.
            if std::mem::replace(&mut latest, origin) > origin || block != current {
                self.enter(block, index, &mut end);
                (current, next_record) = (block, self.first_records[block as usize]);
            }
            while records.get(next_record as usize).is_some_and(|record| record.position <= origin)
            {
                self.apply(next_record, index, &mut end);
                next_record += 1;
            }
        }
        for &fact in &self.facts {
            end(fact, self.effects[fact.record as usize], input.trace.last());
        }
    }

    fn find_effects(&mut self, describer: &Describer, input: Input, variables: &Variables) {
        let (records, nodes) = (&input.body.debug.records, describer.nodes);
        self.effects.clear();
        self.effects.extend(records.iter().zip(&variables.of_record).map(|(record, &variable)| {
            let tracking = variables.list.get(variable as usize).map(|it| it.tracking);
            let expression = Expression::parse(nodes.expression(record.expression));
            let has_value = match nodes.get(record.value) {
                Node::Local(local) => input.trace.stays_of(local, 0).next().is_some(),
                value => matches!(value, Node::Bits { .. } | Node::Global(_)),
            };
            Effect {
                variable: if tracking == Some(Tracking::Valued) { variable } else { NOWHERE },
                fragment: expression.fragment,
                is_useful: has_value && expression.operations.is_some(),
            }
        }));
        self.is_marked.clear();
        self.is_marked.resize(records.len(), false);
        self.first_records.clear();
        self.first_records.push(0);
        let ends = input.body.block_ends.iter();
        (self.first_records)
            .extend(ends.map(|&end| records.partition_point(|it| it.position < end) as u32));
    }

    /// `end` is told of each fact that stops being true.
    #[inline]
    fn apply(&mut self, record: u32, step: u32, end: &mut impl FnMut(Fact, Effect, u32)) {
        let effect = self.effects[record as usize];
        if effect.variable == NOWHERE {
            return;
        }
        // The first facts are those that hold all through a long function.
        if self.facts.len() >= MOST_FACTS {
            let fact = self.facts.remove(MOST_FACTS / 2);
            end(fact, self.effects[fact.record as usize], step);
        }
        self.facts.retain(|&fact| {
            let old = self.effects[fact.record as usize];
            let is_over = old.variable == effect.variable && old.fragment.overlaps(effect.fragment);
            if is_over {
                end(fact, old, step);
            }
            !is_over
        });
        self.facts.extend(effect.is_useful.then_some(Fact { record, since: step }));
    }

    /// Replaces the facts with those at the start of `block`. One that is in both goes on.
    fn enter(&mut self, block: u32, step: u32, end: &mut impl FnMut(Fact, Effect, u32)) {
        let entry = &self.pool[self.entries[block as usize].clone().unwrap_or_default()];
        entry.iter().for_each(|&record| self.is_marked[record as usize] = true);
        self.facts.retain(|&fact| {
            let goes_on = std::mem::take(&mut self.is_marked[fact.record as usize]);
            if !goes_on {
                end(fact, self.effects[fact.record as usize], step);
            }
            goes_on
        });
        let new = entry.iter().filter(|&&it| std::mem::take(&mut self.is_marked[it as usize]));
        self.facts.extend(new.map(|&record| Fact { record, since: step }));
    }

    /// A block is visited again only when it loses a fact.
    fn solve(&mut self, input: Input) {
        let count = input.body.block_ends.len();
        self.entries.clear();
        self.entries.resize(count, None);
        self.is_queued.clear();
        self.is_queued.resize(count, false);
        self.pool.clear();
        self.entries[0] = Some(0..0);
        self.queue.push(Reverse(0));
        while let Some(Reverse(block)) = self.queue.pop() {
            self.is_queued[block as usize] = false;
            self.facts.clear();
            self.enter(block, 0, &mut |_, _, _| {});
            for record in self.first_records[block as usize]..self.first_records[block as usize + 1]
            {
                self.apply(record, 0, &mut |_, _, _| {});
            }
            self.facts.iter().for_each(|fact| self.is_marked[fact.record as usize] = true);
            input
                .body
                .for_each_successor(BlockId::from_u32(block), |next| self.meet(next.as_u32()));
            self.facts.iter().for_each(|fact| self.is_marked[fact.record as usize] = false);
        }
    }

    /// Leaves a block only those facts at its start that are marked.
    fn meet(&mut self, block: u32) {
        let old = self.entries[block as usize].clone();
        let mut new = old.clone().map_or(self.pool.len(), |old| old.start);
        let start = new;
        match old.clone() {
            None => {
                self.pool.extend(self.facts.iter().map(|fact| fact.record));
                new = self.pool.len();
            }
            Some(old) => {
                for index in old {
                    self.pool[new] = self.pool[index];
                    new += usize::from(self.is_marked[self.pool[index] as usize]);
                }
            }
        }
        self.entries[block as usize] = Some(start..new);
        if old != Some(start..new) && !std::mem::replace(&mut self.is_queued[block as usize], true)
        {
            self.queue.push(Reverse(block));
        }
    }
}
