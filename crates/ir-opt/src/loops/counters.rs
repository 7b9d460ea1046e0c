//! A *counter* is a PHI of a loop's header that each turn moves by one number. An exit that compares
//! one with a limit tells how many turns there are.

use ir::BinaryOp::{Add, Mul, Sub, UDiv};
use ir::{BinaryOp, CastOp, OpFlags, Predicate as P, TypeId};

use super::Shape;
use crate::analysis::bounds::Outcomes;
use crate::fold;
use crate::graph::{Edge, Effects, Graph, Op, Value, mask};
use crate::unit::Unit;

#[derive(Clone, Copy)]
pub struct Counter {
    pub phi: Value,
    pub next: Value,
    pub start: Value,
    /// In bytes, for a pointer.
    pub step: i64,
}

/// The loop goes on while a counter compares so with a value from outside it.
#[derive(Clone, Copy)]
pub struct Test {
    pub counter: Counter,
    /// It is `next` that is compared, and not the PHI.
    is_after_step: bool,
    /// The counter is first added to or subtracted from this value, which is from outside too.
    base: Option<(BinaryOp, Value)>,
    goes_on: P,
    limit: Value,
}

impl Counter {
    pub fn of(graph: &Graph, shape: Shape, phi: Value) -> Option<Self> {
        shape
            .latch(graph)
            .filter(|_| graph[phi].op == Op::Phi && graph[phi].block() == Some(shape.header))?;
        let entering = shape.entering_index(graph);
        let (start, next) = (graph.operand(phi, entering), graph.operand(phi, 1 - entering));
        let [same, step] = graph.as_binary(next, Add).or(graph.matching(next, Op::Offset))?;
        let is_narrow = graph.int_bits(graph.ty(step)).is_some_and(|bits| (2..=64).contains(&bits));
        let step = graph
            .as_signed(step)
            .filter(|it| same == phi && is_narrow && (1..1 << 30).contains(&it.abs()))?
            as i64;
        Some(Self { phi, next, start, step })
    }

    /// The integer type that it counts in.
    fn int_type(self, graph: &Graph) -> TypeId {
        graph.ty(graph.operand(self.next, 1))
    }

    /// Its value after some turns, made before `place`.
    pub fn after(self, graph: &mut Graph, place: Value, turns: Value) -> Value {
        let turns = graph.resize(place, turns, self.int_type(graph));
        let operands = [self.start, graph.by(place, Mul, turns, self.step as u128)];
        let (op, ty) = (graph[self.next].op, graph.ty(self.phi));
        graph.insert(place, op, ty, &operands)
    }
}

impl Test {
    /// The test that an exit is taken by, if each turn makes it.
    pub fn of(unit: &Unit, shape: Shape, exit: Edge) -> Option<Self> {
        let (graph, end) = (&unit.graph, unit.graph.terminator(exit.block));
        let Op::Branch(_) = graph[end].op else { return None };
        let (predicate, x, y) = graph
            .as_comparison(graph.operand(end, 0))
            .filter(|_| shape.always_passes(unit, exit.block))?;
        let goes_on = if exit.index == 1 {
            Outcomes::of(predicate)
        } else {
            Outcomes::of(predicate).inverse()
        };
        let is_invariant = |value| unit.loops.is_invariant(graph, shape.id, value);
        let counted = |value: Value| {
            let is_after_step = graph[value].op != Op::Phi;
            let phi =
                if is_after_step { graph.resolve(*graph[value].operands.first()?) } else { value };
            let counter = Counter::of(graph, shape, phi)?;
            (!is_after_step || counter.next == value).then_some((counter, is_after_step))
        };
        let adjusted = |value: Value| {
            let (op, base, moving) =
                match (graph.as_binary(value, Add), graph.as_binary(value, Sub)) {
                    (Some([moving, base]), _) if is_invariant(base) => (Add, base, moving),
                    (Some([base, moving]), _) => (Add, base, moving),
                    (_, difference) => difference.map(|[base, moving]| (Sub, base, moving))?,
                };
            Some((counted(moving).filter(|_| is_invariant(base))?, Some((op, base))))
        };
        let test = |(moving, limit, goes_on): (Value, Value, Outcomes)| {
            let ((counter, is_after_step), base) =
                counted(moving).map(|it| (it, None)).or_else(|| adjusted(moving))?;
            let goes_on = goes_on.predicate().filter(|_| is_invariant(limit))?;
            Some(Self { counter, is_after_step, base, goes_on, limit })
        };
        [(x, y, goes_on), (y, x, goes_on.swapped())].into_iter().find_map(test)
    }

    /// How many turns are begun if no other exit is taken, if that is a number up to `most`.
    pub fn constant_turns(self, graph: &Graph, most: u32) -> Option<u32> {
        let Counter { start, step, .. } = self.base.is_none().then_some(self.counter)?;
        let (first, limit) = match (graph.base_and_offset(start), graph.base_and_offset(self.limit))
        {
            _ if let Some(numbers) = graph.as_int(start).zip(graph.as_int(self.limit)) => numbers,
            // Any address will do that leaves room on both sides.
            ((base, first), (same, limit)) if base == same && graph.ty(base) == TypeId::PTR => (
                first.wrapping_add(1 << 24) as u128 & mask(32),
                limit.wrapping_add(1 << 24) as u128 & mask(32),
            ),
            _ => return None,
        };
        let bits = graph.int_bits(self.counter.int_type(graph))?;
        let tested = |turn: u32| {
            first.wrapping_add(
                (i128::from(step) * i128::from(turn - u32::from(!self.is_after_step))) as u128,
            ) & mask(bits)
        };
        (1..=most).find(|&turn| !fold::compare(self.goes_on, bits, tested(turn), limit))
    }

    /// Whether the counter is sure to fail the test before it wraps around.
    pub fn is_countable(self, graph: &Graph) -> bool {
        let Counter { next, step, .. } = self.counter;
        let is_signed = matches!(self.goes_on, P::SLT | P::SLE | P::SGT | P::SGE);
        let needed = match graph[next].op {
            Op::Offset if !is_signed => OpFlags::IN_BOUNDS,
            _ if is_signed => OpFlags::NSW,
            _ if step > 0 => OpFlags::NUW,
            _ => OpFlags::all(),
        };
        let never_wraps = graph[next].flags.contains(needed);
        match self.goes_on {
            _ if self.base.is_some() => false,
            P::NE => step.abs() == 1 || never_wraps || graph[next].flags.contains(OpFlags::NSW),
            P::ULT | P::SLT => step == 1 || step > 0 && never_wraps,
            P::UGT | P::SGT => step == -1 || step < 0 && never_wraps,
            P::ULE | P::SLE => step > 0 && never_wraps,
            P::UGE | P::SGE => step < 0 && never_wraps,
            _ => false,
        }
    }

    /// How many turns pass the test in a row, made before `place`. If it is not countable, or if
    /// another exit is taken first, at least so many do.
    pub fn passes(self, graph: &mut Graph, place: Value) -> Value {
        let (Counter { start, step, .. }, ty) = (self.counter, self.counter.int_type(graph));
        let [start, limit] = [start, self.limit].map(|it| {
            if graph.ty(it) == ty {
                it
            } else {
                graph.insert(place, Op::Cast(CastOp::PtrToInt), ty, &[it])
            }
        });
        let first = graph.by(place, Add, start, if self.is_after_step { step as u128 } else { 0 });
        let first = self.base.map_or(first, |(op, base)| graph.combine(place, op, base, first));
        let (step, zero) = (self.step(), graph.zero(ty));
        let (from, to) = match self.goes_on {
            _ if step > 0 => (first, limit),
            P::ULT | P::ULE => (zero, first),
            _ => (limit, first),
        };
        let mut distance = graph.combine(place, Sub, to, from);
        if self.goes_on == P::NE {
            return graph.by(place, UDiv, distance, step.unsigned_abs().into());
        } else if matches!((self.goes_on, step), (P::ULT | P::SLT, 1..) | (P::UGT | P::SGT, _)) {
            distance = graph.by(place, Sub, distance, 1);
        }
        let later = graph.by(place, UDiv, distance, step.unsigned_abs().into());
        let all = graph.by(place, Add, later, 1);
        let passes_once = graph.test(place, self.goes_on, first, limit);
        graph.choose(place, passes_once, all, zero)
    }

    /// What the compared value moves by.
    fn step(self) -> i64 {
        if matches!(self.base, Some((Sub, _))) { -self.counter.step } else { self.counter.step }
    }

    /// Whether [`Test::passes`] is never too many. An index that falls fails its check below zero.
    pub fn moves_toward_limit(self) -> bool {
        match self.goes_on {
            P::EQ => false,
            P::NE | P::ULT | P::ULE => true,
            P::SLT | P::SLE => self.step() > 0,
            _ => self.step() < 0,
        }
    }
}

/// A loop that only counts need run no turn but its last.
pub fn skip_to_end(unit: &mut Unit, shape: Shape) -> Option<()> {
    let graph = &unit.graph;
    let (latch, mut exits) =
        (shape.latch(graph).filter(|_| shape.is_innermost)?, shape.exits(unit));
    let exit = exits.next().filter(|exit| exit.block == latch && exits.next().is_none())?;
    drop(exits);
    let test = Test::of(unit, shape, exit).filter(|test| test.is_countable(graph))?;
    let counters: Vec<_> = graph[shape.header]
        .phis
        .iter()
        .map(|&phi| Counter::of(graph, shape, phi))
        .collect::<Option<_>>()?;
    let is_idle =
        shape.nodes(unit).all(|value| {
            !graph[value].op.effects().intersects(Effects::OBSERVABLE)
                && !matches!(graph[value].op, Op::Alloca { .. })
        }) && unit.loops.blocks(shape.id)[1..].iter().all(|&block| !unit.flow.is_reentered(block));
    (is_idle && unit.context.allow("skip a loop that only counts")).then_some(())?;
    let graph = &mut unit.graph;
    let (turns, entering) = (test.passes(graph, shape.entry), shape.entering_index(graph));
    for counter in counters {
        graph[counter.phi].operands[entering] = counter.after(graph, shape.entry, turns);
    }
    graph.keep_only_edge(latch, exit.index as usize);
    Some(())
}
