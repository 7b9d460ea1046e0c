//! Which record gives each variable its value, at each step of optimised code.
//!
//! This is a forward data flow over the IR's blocks, and not the machine's, which may have lost a
//! block that held only records. A *fact* is a record that is still true. It holds at the start of
//! a block if it holds at the end of every predecessor. Records that say the same are one fact.
//! Forgetting a fact only makes a variable
//! unavailable, so their number is capped, and the cost stays in proportion to the function.
//!
//! ```text
//! entry: x = a, y = a     then: y = b     join: x is a, and y is unavailable
//! ```

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use ir::BlockId;
use ir::debug::{Node, NodeId, Record, RecordKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::segments::{Segment, Value};
use super::variables::{NOWHERE, Tracking, Variable, Variables, is_stored};
use super::{Input, Step};
use crate::describe::Describer;
use crate::expression::{Expression, Fragment};

const MOST_FACTS: usize = 128;

/// What a record does to the facts.
#[derive(Clone, Copy)]
struct Effect {
    variable: u32,
    fragment: Fragment,
    /// The first record that says the same, unless its value is nowhere.
    fact: Option<u32>,
}

/// What tells one record's value from another's.
#[derive(PartialEq, Eq, Hash)]
enum Identity {
    Local(u32),
    Bits(u32, u128),
    Global(ir::GlobalId),
    Record(u32),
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
    /// The facts that hold from the first instruction, and that no record ends.
    lasting: Range<usize>,
    /// For each variable, whether a record changes it after the first instruction.
    changes: Vec<bool>,
    queue: BinaryHeap<Reverse<u32>>,
    is_queued: Vec<bool>,
    facts: Vec<Fact>,
    /// For each record, whether it is in the set that is being compared with.
    is_marked: Vec<bool>,
}

impl Values {
    pub fn follow(&mut self, describer: &Describer, input: Input, variables: &mut Variables) {
        if !variables
            .list
            .iter()
            .any(|it| matches!(it.tracking, Tracking::Valued | Tracking::Mixed))
        {
            return;
        }
        self.find_effects(describer, input, variables);
        self.solve(input);
        self.find_lasting(input, variables.list.len());
        let records = &input.body.debug.records;
        let mut end = |fact: Fact, effect: Effect, to: u32| {
            let (from, Effect { variable, fragment, .. }) = (fact.since, effect);
            let Record { value, expression, .. } = records[fact.record as usize];
            match variables.list[variable as usize].tracking {
                _ if from >= to => {}
                Tracking::Mixed => {
                    variables.add_memory(describer, input, fact.record, fragment, from..to)
                }
                _ => {
                    let value = Value::Node(value);
                    let segment =
                        Segment { variable, from, to, fragment, value, expression, offset: None };
                    variables.add_segment(describer, input, segment);
                }
            }
        };
        self.facts.clear();
        // Before the first instruction come the records of the parameters.
        let (mut current, mut latest, mut next_record) = (0, 0, 0);
        for (index, step) in (0..).zip(&input.trace.steps) {
            if step.origin == Step::SHARED {
                self.replace(self.lasting.clone(), index, &mut end);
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
        let mut firsts = FxHashMap::default();
        for (index, (record, &variable)) in (0..).zip(records.iter().zip(&variables.of_record)) {
            let tracking = variables.list.get(variable as usize).map(|it| it.tracking);
            let variable = if tracking == Some(Tracking::Valued) { variable } else { NOWHERE };
            let elements = nodes.expression(record.expression);
            let Expression { operations, fragment, .. } = Expression::parse(elements);
            let is_useful = variable != NOWHERE
                && operations.is_some()
                && Value::Node(record.value).may_be_known(describer, input);
            let identity = match nodes.get(record.value) {
                Node::Local(local) => Identity::Local(local),
                Node::Bits { width, bits } => Identity::Bits(width, bits),
                Node::Global(global) => Identity::Global(global),
                _ => Identity::Record(index),
            };
            let fact =
                is_useful.then(|| *firsts.entry((variable, identity, elements)).or_insert(index));
            self.effects.push(Effect { variable, fragment, fact });
        }
        if variables.list.iter().any(|variable| variable.tracking == Tracking::Mixed) {
            self.find_effects_on_memory(describer, input, variables);
        }
        self.is_marked.clear();
        self.is_marked.resize(records.len(), false);
        self.first_records.clear();
        self.first_records.push(0);
        let ends = input.body.block_ends.iter();
        (self.first_records)
            .extend(ends.map(|&end| records.partition_point(|it| it.position < end) as u32));
    }

    /// The fact of a mixed variable is the record of its home. It says that the doubtful part is
    /// there.
    fn find_effects_on_memory(
        &mut self,
        describer: &Describer,
        input: Input,
        variables: &Variables,
    ) {
        let debug = &input.body.debug;
        let id_of = |record: &Record| match record.kind {
            RecordKind::Assign { id, .. } => Some(id),
            _ => None,
        };
        // For each assignment, the first of its stores that no record follows.
        let mut strays: FxHashMap<NodeId, u32> = FxHashMap::default();
        for &(position, id) in &debug.assignments {
            let after =
                &debug.records[debug.records.partition_point(|it| it.position <= position)..];
            let mut next =
                after.iter().take_while(|it| it.position == position + 1).take(MOST_FACTS);
            if !next.any(|record| id_of(record) == Some(id)) {
                strays.entry(id).or_insert(position);
            }
        }
        // A store that has moved up changes the memory where nothing says so.
        let has_risen = |record: &Record| {
            id_of(record).and_then(|id| strays.get(&id)).is_some_and(|&at| at < record.position)
        };
        let pairs = || debug.records.iter().zip(&variables.of_record);
        let lost: FxHashSet<u32> = pairs().filter(|it| has_risen(it.0)).map(|it| *it.1).collect();
        for ((record, &variable), effect) in pairs().zip(&mut self.effects) {
            if let Some(&Variable {
                tracking: Tracking::Mixed,
                home: Some(home),
                doubtful: Some(fragment),
                ..
            }) = variables.list.get(variable as usize)
                && !lost.contains(&variable)
            {
                let held = debug.records[home as usize].expression;
                let fragment =
                    Expression::parse(describer.nodes.expression(held)).fragment.meet(fragment);
                if !is_stored(describer, input.body, record) {
                    *effect = Effect { variable, fragment, fact: None };
                } else if effect.fragment.meet(fragment) == fragment {
                    *effect = Effect { variable, fragment, fact: Some(home) };
                }
            }
        }
    }

    /// `end` is told of each fact that stops being true.
    #[inline]
    fn apply(&mut self, record: u32, step: u32, end: &mut impl FnMut(Fact, Effect, u32)) {
        let effect = self.effects[record as usize];
        if effect.variable == NOWHERE || self.facts.iter().any(|it| Some(it.record) == effect.fact)
        {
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
        self.facts.extend(effect.fact.map(|record| Fact { record, since: step }));
    }

    /// Code that several statements share has only these.
    fn find_lasting(&mut self, input: Input, variables: usize) {
        let at_start = input.body.debug.records.partition_point(|record| record.position == 0);
        self.changes.clear();
        self.changes.resize(variables, false);
        for effect in self.effects[at_start..].iter().filter(|it| it.variable != NOWHERE) {
            self.changes[effect.variable as usize] = true;
        }
        self.facts.clear();
        (0..at_start as u32).for_each(|record| self.apply(record, 0, &mut |_, _, _| {}));
        let (start, records) = (self.pool.len(), self.facts.iter().map(|fact| fact.record));
        let lasts = |&record: &u32| !self.changes[self.effects[record as usize].variable as usize];
        self.pool.extend(records.filter(lasts));
        self.lasting = start..self.pool.len();
    }

    fn enter(&mut self, block: u32, step: u32, end: &mut impl FnMut(Fact, Effect, u32)) {
        self.replace(self.entries[block as usize].clone().unwrap_or_default(), step, end);
    }

    /// Replaces the facts with a range of the pool. One that is in both goes on.
    fn replace(&mut self, new: Range<usize>, step: u32, end: &mut impl FnMut(Fact, Effect, u32)) {
        let entry = &self.pool[new];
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
