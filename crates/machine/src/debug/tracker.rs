//! Follows values through registers and spill slots, in a function's final instructions.
//!
//! A *fact* says that a location holds a value. It starts with a [`Sighting`], spreads through
//! copies, spills and reloads, and ends when the location is written. It holds at a label if it
//! holds on every edge there. Forgetting a fact only makes a variable unavailable, so their number
//! is capped, and the cost stays in proportion to the function.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use cranelift_entity::SecondaryMap;
use mir::{BANK_UNITS, Block, Function, Isa, Operand, RegSet, Traits, UnitMask, generic, op};

use super::effects::{Location, transfer, written, written_slots};
use super::parameters::Parameters;
use super::sightings::{Sighting, Sightings};

const MOST_FACTS: usize = 96;

/// `value` is at `location` when each of the instructions `from..to` starts.
#[derive(Clone, Copy)]
pub struct Visit {
    value: Operand,
    pub location: Location,
    pub from: u32,
    pub to: u32,
}

impl Visit {
    fn is_same_fact(&self, other: &Self) -> bool {
        (self.value, self.location) == (other.value, other.location)
    }

    fn order(&self) -> i32 {
        self.value.as_raw()
    }
}

#[derive(Clone, Default)]
struct Label {
    position: u32,
    /// Once it has been reached, its facts, as a range of the pool.
    facts: Option<Range<usize>>,
    is_queued: bool,
}

#[derive(Default)]
pub struct Tracker {
    labels: SecondaryMap<Block, Label>,
    parameters: Parameters,
    pool: Vec<Visit>,
    queue: BinaryHeap<Reverse<(u32, Block)>>,
    /// The visits that go on, and at least the registers that they are in.
    facts: Vec<Visit>,
    occupied: RegSet,
    /// The labels have their facts, and the last walk is under way.
    is_solved: bool,
    /// For each register unit, since when it has not been written, in the current block or before.
    unchanged_since: Vec<u32>,
    /// The units of the banks that have classes. No value is in any other.
    holders: RegSet,
    block_start: u32,
    /// In the order of their values and then of their positions.
    visits: Vec<Visit>,
    /// Where visits start and end, from the last to the first.
    moves: Vec<u32>,
}

impl Tracker {
    pub fn clear(&mut self) {
        self.visits.clear();
        self.moves.clear();
    }

    pub fn visits_of(&self, value: Operand) -> impl Iterator<Item = &Visit> {
        let first = self.visits.partition_point(|visit| visit.order() < value.as_raw());
        self.visits[first..].iter().take_while(move |visit| visit.value == value)
    }

    /// Has a step start at each of `positions`, though no value may move there.
    pub fn also_stop_at(&mut self, positions: impl Iterator<Item = u32>) {
        self.moves.extend(positions);
        self.moves.sort_unstable_by_key(|&position| Reverse(position));
    }

    /// Whether a visit starts or ends at `position`, or since this was last asked.
    #[inline]
    pub fn moves_before(&mut self, position: usize) -> bool {
        let count = self.moves.len();
        while self.moves.pop_if(|at| *at as usize <= position).is_some() {}
        self.moves.len() < count
    }

    /// Call this after allocation, and [`run`](Self::run) once the instructions are final.
    pub fn find_parameters(&mut self, function: &Function, isa: &Isa, seen: &mut Sightings) {
        self.parameters.find(function, isa, seen);
    }

    pub fn run(&mut self, function: &Function, isa: &Isa, seen: &Sightings) {
        let sightings = &seen.found;
        self.labels.clear();
        self.pool.clear();
        self.unchanged_since.clear();
        let banks = isa.classes.iter().map(|class| class.bank + 1).max().unwrap_or(0);
        self.holders = (0..banks)
            .fold(RegSet::EMPTY, |set, bank| set | RegSet::in_bank(bank, !UnitMask::EMPTY));
        self.unchanged_since.resize(usize::from(banks) * usize::from(BANK_UNITS), 0);
        let labels = (0..).zip(&function.insts);
        let labels = labels
            .filter_map(|(position, inst)| Some((position, inst.view::<generic::Label>()?.block)));
        labels.clone().for_each(|(position, block)| self.labels[block].position = position);

        self.is_solved = false;
        self.facts.clear();
        labels.clone().take(1).for_each(|(_, entry)| self.meet(entry));
        while let Some(Reverse((_, block))) = self.queue.pop() {
            self.labels[block].is_queued = false;
            self.walk(function, isa, sightings, block);
        }
        self.is_solved = true;
        self.facts.clear();
        labels.for_each(|(_, block)| self.walk(function, isa, sightings, block));
        self.end_where(function.insts.len() as u32, |_| true);
        self.choose_visits();
    }

    /// Goes from a label to the next one.
    fn walk(&mut self, function: &Function, isa: &Isa, sightings: &[Sighting], block: Block) {
        let start = self.labels[block].position;
        self.enter(block, start);
        let parameters = std::mem::take(&mut self.parameters);
        parameters.of(block).for_each(|(value, location)| self.add(value, location, start, start));
        self.parameters = parameters;
        let mut sightings = &sightings[sightings.partition_point(|it| it.position < start)..];
        let mut falls_through = true;
        for (position, inst) in (start + 1..).zip(&function.insts[start as usize + 1..]) {
            match inst.opcode {
                op::LABEL if falls_through => {
                    return self.meet(inst.parts::<generic::Label>().block);
                }
                op::LABEL => return,
                op::UNWIND => continue,
                _ => {}
            }
            let here;
            (here, sightings) = sightings
                .split_at(sightings.iter().take_while(|it| it.position == position).count());
            self.step(function, isa, position, here);
            function.for_each_target(isa, inst, |target| self.meet(target));
            falls_through = !isa.descriptor(inst.opcode).is(Traits::TERMINATOR);
        }
    }

    /// Replaces the facts with those at a label. One that is in both goes on.
    fn enter(&mut self, block: Block, position: u32) {
        let pool = std::mem::take(&mut self.pool);
        let known = &pool[self.labels[block].facts.clone().unwrap_or_default()];
        if !self.is_solved {
            self.facts.clear();
        }
        self.end_where(position, |fact| !known.iter().any(|it| it.is_same_fact(fact)));
        let going_on = self.facts.len();
        for fact in known {
            if !self.facts[..going_on].iter().any(|it| it.is_same_fact(fact)) {
                self.facts.push(Visit { from: position, ..*fact });
            }
        }
        (self.pool, self.block_start, self.occupied) = (pool, position, !RegSet::EMPTY);
    }

    /// Leaves a label only those of its facts that hold now.
    fn meet(&mut self, block: Block) {
        if self.is_solved {
            return;
        }
        let label = &mut self.labels[block];
        let old = label.facts.clone();
        let new = match old.clone() {
            None => {
                self.pool.extend_from_slice(&self.facts);
                self.pool.len() - self.facts.len()..self.pool.len()
            }
            Some(old) => {
                let mut end = old.start;
                for index in old.clone() {
                    let fact = self.pool[index];
                    self.pool[end] = fact;
                    end += usize::from(self.facts.iter().any(|it| it.is_same_fact(&fact)));
                }
                old.start..end
            }
        };
        label.facts = Some(new);
        if label.facts != old && !std::mem::replace(&mut label.is_queued, true) {
            self.queue.push(Reverse((label.position, block)));
        }
    }

    #[inline]
    fn end_where(&mut self, to: u32, ends: impl Fn(&Visit) -> bool) {
        self.occupied = RegSet::EMPTY;
        self.facts.retain(|fact| {
            let is_over = ends(fact);
            match fact.location {
                _ if is_over => self.visits.extend(self.is_solved.then_some(Visit { to, ..*fact })),
                Location::Register(register) => self.occupied.insert(register),
                Location::Slot(..) => {}
            }
            !is_over
        });
    }

    fn add(&mut self, value: Operand, location: Location, from: u32, now: u32) {
        let fact = Visit { value, location, from, to: from };
        if self.facts.iter().any(|known| known.is_same_fact(&fact)) {
            return;
        }
        if self.facts.len() == MOST_FACTS {
            // The first facts are those that hold all through a long function.
            let oldest = self.facts.remove(MOST_FACTS / 2);
            self.visits.extend(self.is_solved.then_some(Visit { to: now, ..oldest }));
        }
        if let Location::Register(register) = location {
            self.occupied.insert(register);
        }
        self.facts.push(fact);
    }

    #[inline]
    fn step(&mut self, function: &Function, isa: &Isa, position: u32, sightings: &[Sighting]) {
        let (inst, next) = (&function.insts[position as usize], position + 1);
        for used in sightings.iter().filter(|sighting| !sighting.is_definition) {
            let units = used.register.units().iter();
            let since = units.map(|unit| self.unchanged_since[usize::from(unit)]).max();
            let from = since.unwrap_or(position).clamp(self.block_start, position);
            self.add(used.value, Location::Register(used.register), from, position);
        }
        let transfer = transfer(inst);
        let moved = transfer.and_then(|(from, _)| self.facts.iter().find(|it| it.location == from));
        let moved = moved.map(|fact| fact.value);

        // Part-way through a call, or through what becomes several instructions, it is too late.
        let (early, late) = written(function, isa, position as usize);
        for (registers, to) in [(early, position), (late, next)] {
            let registers = registers & self.holders;
            if registers.is_empty() {
                continue;
            }
            registers.iter().for_each(|unit| self.unchanged_since[usize::from(unit)] = next);
            if !(registers & self.occupied).is_empty() {
                self.end_where(
                    to,
                    |fact| matches!(fact.location, Location::Register(it) if registers.touches(it)),
                );
            }
        }
        for slot in written_slots(function, isa, inst) {
            self.end_where(
                next,
                |fact| matches!(fact.location, Location::Slot(it, _) if it == slot),
            );
        }
        if let Some((value, (_, to))) = moved.zip(transfer) {
            self.add(value, to, next, next);
        }
        for defined in sightings.iter().filter(|sighting| sighting.is_definition) {
            self.add(defined.value, Location::Register(defined.register), next, next);
        }
    }

    /// Leaves each value one location at a time: of those that it is in, the one that lasts longest.
    fn choose_visits(&mut self) {
        self.visits.sort_by_key(|visit| (visit.order(), visit.from, Reverse(visit.to)));
        self.visits.retain(|visit| visit.from < visit.to);
        self.visits.dedup_by(|next, kept| {
            let is_same = next.value == kept.value;
            let is_needless = is_same && next.to <= kept.to;
            if is_same && !is_needless {
                kept.to = kept.to.min(next.from);
            }
            is_needless
        });
        self.moves.extend(self.visits.iter().flat_map(|visit| [visit.from, visit.to]));
        self.also_stop_at(std::iter::empty());
    }
}
