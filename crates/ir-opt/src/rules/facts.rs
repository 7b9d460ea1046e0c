//! What is known of values at the place that the walk has come to.
//!
//! A value's own [`Bounds`] hold everywhere. A condition on the way here narrows them, and may
//! *relate* two values. Both are undone when the walk leaves the blocks that the condition dominates.

use ir::{BinaryOp, CastOp, Linkage, OpFlags, Predicate as P, Type, TypeId};
use smallvec::SmallVec;

use super::logic::as_logic;
use crate::analysis::bounds::{Bounds, Outcomes};
use crate::graph::{Block, Graph, Intrinsic, Op, Value, refill};

/// Only so many of the latest relations of a value are looked at.
const MOST_RELATIONS: usize = 6;
/// Conditions are taken apart so far.
const DEEPEST: u32 = 4;

/// Indices into the two pools. Zero is none.
#[derive(Clone, Copy, Default)]
struct Entry {
    bounds: u32,
    relations: u32,
}

#[derive(Clone, Copy)]
struct Relation {
    other: Value,
    outcomes: Outcomes,
    next: u32,
}

#[derive(Default)]
pub struct Facts {
    entries: Vec<Entry>,
    bounds: Vec<Bounds>,
    relations: Vec<Option<Relation>>,
    undo: Vec<(Value, Entry)>,
    null_is_valid: bool,
}

#[inline]
fn width(graph: &Graph, ty: TypeId) -> u32 {
    match graph.module.types[ty] {
        Type::Int(bits) => bits,
        Type::Pointer { .. } => graph.word_bits(),
        _ => 0,
    }
}

impl Facts {
    pub fn begin(&mut self, nodes: usize, null_is_valid: bool) {
        refill(&mut self.entries, nodes, Entry::default());
        refill(&mut self.bounds, 1, Bounds::OPAQUE);
        refill(&mut self.relations, 1, None);
        self.undo.clear();
        self.null_is_valid = null_is_valid;
    }

    pub fn mark(&self) -> usize {
        self.undo.len()
    }

    /// Forgets what has been assumed since a mark.
    pub fn rewind(&mut self, mark: usize) {
        self.undo.drain(mark..).rev().for_each(|(value, entry)| self.entries[value.at()] = entry);
    }

    #[inline]
    fn entry(&mut self, value: Value) -> &mut Entry {
        if value.at() >= self.entries.len() {
            self.entries.resize(value.at() + 16, Entry::default());
        }
        &mut self.entries[value.at()]
    }

    #[inline]
    pub fn recorded(&self, value: Value) -> Option<&Bounds> {
        let index = self.entries.get(value.at())?.bounds;
        (index != 0).then(|| &self.bounds[index as usize])
    }

    #[inline]
    pub fn bounds(&self, graph: &Graph, value: Value) -> Bounds {
        if let Some(&known) = self.recorded(value) {
            return known;
        }
        let width = width(graph, graph.ty(value));
        match graph[value].op {
            Op::Bits(bits) => Bounds::exactly(width, bits),
            _ if graph[value].block().is_none() && graph.ty(value) == TypeId::PTR => {
                self.of_address(graph, value)
            }
            _ => Bounds::any(width),
        }
    }

    fn of_address(&self, graph: &Graph, pointer: Value) -> Bounds {
        let ((base, offset), any) =
            (graph.base_and_offset(pointer), Bounds::any(graph.word_bits()));
        let is_object = match graph[base].op {
            Op::Slot(..) => true,
            Op::Global(id) => {
                let global = &graph.module.globals[id];
                let is_plain = matches!(
                    global.kind,
                    ir::GlobalKind::Variable { .. } | ir::GlobalKind::Function(_)
                );
                is_plain
                    && global.linkage != Linkage::ExternalWeak
                    && global.absolute_range.is_none()
            }
            Op::Cast(CastOp::IntToPtr)
                if offset == 0
                    && let Some(bits) = graph.as_u64(graph.operand(base, 0)) =>
            {
                return Bounds::exactly(graph.word_bits(), bits & any.high);
            }
            _ => false,
        };
        let is_set = is_object && (0..1 << 24).contains(&offset) && !self.null_is_valid;
        Bounds { low: is_set.into(), ..any }
    }

    /// The bounds of a pure node, from those of its operands.
    #[inline]
    pub fn work_out(&self, graph: &Graph, value: Value) -> Bounds {
        let node = &graph[value];
        Bounds::of(node.op, node.flags, width(graph, node.ty), |index| {
            self.bounds(graph, node.operands[index])
        })
    }

    pub fn work_out_from(
        graph: &Graph,
        value: Value,
        operand: impl FnMut(usize) -> Bounds,
    ) -> Bounds {
        Bounds::of(graph[value].op, graph[value].flags, width(graph, graph.ty(value)), operand)
    }

    /// Gives a value bounds that hold wherever it is used.
    #[inline]
    pub fn define(&mut self, value: Value, bounds: Bounds) {
        if bounds != Bounds::any(bounds.width.into()) {
            self.entry(value).bounds = self.bounds.len() as u32;
            self.bounds.push(bounds);
        }
    }

    /// Widens a PHI's bounds by those of one more input.
    pub fn offer(&mut self, phi: Value, bounds: Bounds) {
        match self.entry(phi).bounds as usize {
            0 => {
                self.entry(phi).bounds = self.bounds.len() as u32;
                self.bounds.push(bounds);
            }
            index => self.bounds[index] = self.bounds[index].or(bounds),
        }
    }

    fn remember(&mut self, value: Value) -> &mut Entry {
        let old = *self.entry(value);
        self.undo.push((value, old));
        self.entry(value)
    }

    /// Narrows a value's bounds from here on.
    #[inline]
    pub fn refine(&mut self, graph: &Graph, value: Value, bounds: Bounds) {
        if bounds != Bounds::any(bounds.width.into()) {
            self.narrow(graph, value, bounds, 0);
        }
    }

    fn narrow(&mut self, graph: &Graph, value: Value, bounds: Bounds, depth: u32) {
        let old = self.bounds(graph, value);
        let new = old.and(bounds);
        if new == old || graph[value].block().is_none() && !matches!(graph[value].op, Op::Param(_))
        {
            return;
        }
        self.remember(value).bounds = self.bounds.len() as u32;
        self.bounds.push(new);
        let Some(&source) = graph[value].operands.first().filter(|_| depth < DEEPEST) else {
            return;
        };
        let (source, bits) = (graph.resolve(source), width(graph, graph.ty(source)));
        let of_source = match (graph[value].op, new.constant()) {
            (_, Some(truth)) if graph.ty(value) == TypeId::I1 => {
                return self.take_apart(graph, value, truth == 1, depth + 1);
            }
            (Op::Cast(CastOp::ZExt | CastOp::SExt), _) => new.cast(CastOp::Trunc, bits),
            (Op::Cast(CastOp::PtrToInt | CastOp::IntToPtr), _) if bits == new.width.into() => new,
            (Op::Binary(BinaryOp::Add), _)
                if let Some(added) = graph.as_u64(graph.operand(value, 1)) =>
            {
                new.binary(BinaryOp::Sub, OpFlags::empty(), Bounds::exactly(bits, added))
            }
            _ => return,
        };
        self.narrow(graph, source, of_source, depth + 1);
    }

    /// Takes a condition to be true or false from here on.
    pub fn assume(&mut self, graph: &Graph, condition: Value, truth: bool) {
        self.narrow(graph, condition, Bounds::exactly(1, truth.into()), 0);
    }

    fn take_apart(&mut self, graph: &Graph, condition: Value, truth: bool, depth: u32) {
        if let Some((predicate, x, y)) = graph.as_comparison(condition) {
            let outcomes =
                if truth { Outcomes::of(predicate) } else { Outcomes::of(predicate).inverse() };
            let (of_x, of_y) = (self.bounds(graph, x), self.bounds(graph, y));
            for (value, own, other, outcomes) in
                [(x, of_x, of_y, outcomes), (y, of_y, of_x, outcomes.swapped())]
            {
                if let (Some(predicate), 1..) = (outcomes.predicate(), own.width) {
                    self.narrow(graph, value, own.given(predicate, other), depth);
                }
            }
            if !graph.is_undef(x)
                && !graph.is_undef(y)
                && (graph.as_int(y).is_none() || predicate_is_equality(predicate))
            {
                self.relate(graph, x, y, outcomes);
            }
        } else if let Some(opposite) = graph.as_not(condition) {
            self.narrow(graph, opposite, Bounds::exactly(1, (!truth).into()), depth);
        } else if let Some((_, first, second)) =
            as_logic(graph, condition).filter(|it| it.0 == truth)
        {
            self.narrow(graph, first, Bounds::exactly(1, truth.into()), depth);
            self.narrow(graph, second, Bounds::exactly(1, truth.into()), depth);
        }
    }

    pub fn relate(&mut self, graph: &Graph, x: Value, y: Value, outcomes: Outcomes) {
        for (value, other, outcomes) in [(x, y, outcomes), (y, x, outcomes.swapped())] {
            if graph.as_int(value).is_none() {
                let index = self.relations.len() as u32;
                let next = std::mem::replace(&mut self.remember(value).relations, index);
                self.relations.push(Some(Relation { other, outcomes, next }));
            }
        }
    }

    /// Takes on what must be so if `block` has been left by one of its edges.
    pub fn assume_edge(&mut self, graph: &Graph, block: Block, index: usize) {
        const MOST_CASES: usize = 8;
        let end = graph.terminator(block);
        match graph[end].op {
            Op::Branch(_) => self.assume(graph, graph.operand(end, 0), index == 0),
            Op::Switch => {
                let (value, cases) = (graph.operand(end, 0), &graph[end].operands);
                let bounds = match index {
                    0 => (cases[1..].iter().take(MOST_CASES))
                        .fold(self.bounds(graph, value), |left, &case| {
                            left.given(P::NE, self.bounds(graph, case))
                        }),
                    _ => self.bounds(graph, cases[index]),
                };
                self.refine(graph, value, bounds);
            }
            _ => {}
        }
    }

    fn related(&self, value: Value) -> impl Iterator<Item = Relation> {
        let first = self.entries.get(value.at()).map_or(0, |entry| entry.relations);
        let at = |index: u32| self.relations[index as usize];
        std::iter::successors(at(first), move |relation| at(relation.next)).take(MOST_RELATIONS)
    }

    /// The flags that `value + 1` can have because some other value is greater.
    pub fn room_above(&self, value: Value) -> OpFlags {
        let is = |predicate| self.related(value).any(|it| it.outcomes.implies(predicate));
        [(P::ULT, OpFlags::NUW), (P::SLT, OpFlags::NSW)]
            .into_iter()
            .filter(|it| is(it.0))
            .map(|it| it.1)
            .collect()
    }

    /// How a value compares with others: by conditions, and by how it is made.
    fn neighbours(&self, graph: &Graph, value: Value) -> SmallVec<[(Value, Outcomes); 8]> {
        use {BinaryOp::*, Intrinsic::*};
        let mut found: SmallVec<_> =
            self.related(value).map(|it| (it.other, it.outcomes)).collect();
        let flags = graph[value].flags;
        let (predicate, operands) = match graph[value].op {
            Op::Binary(And) | Op::Intrinsic(UMin) => (P::ULE, 0..2),
            Op::Binary(Or) | Op::Intrinsic(UMax) => (P::UGE, 0..2),
            Op::Intrinsic(SMin) => (P::SLE, 0..2),
            Op::Intrinsic(SMax) => (P::SGE, 0..2),
            Op::Binary(LShr | UDiv) | Op::Intrinsic(USubSaturating) => (P::ULE, 0..1),
            Op::Binary(URem) => (P::ULT, 1..2),
            Op::Binary(Sub) if flags.contains(OpFlags::NUW) => (P::ULE, 0..1),
            Op::Binary(Add) => match graph.as_signed(graph.operand(value, 1)) {
                Some(1..) if flags.contains(OpFlags::NUW) => (P::UGT, 0..1),
                Some(step @ ..=-1)
                    if i128::from(self.bounds(graph, graph.operand(value, 0)).low) + step >= 0 =>
                {
                    (P::ULT, 0..1)
                }
                _ if flags.contains(OpFlags::NUW) => (P::UGE, 0..2),
                _ => return found,
            },
            _ => return found,
        };
        let operands =
            operands.map(|index| graph.operand(value, index)).filter(|&it| !graph.is_undef(it));
        found.extend(operands.map(|operand| (operand, Outcomes::of(predicate))));
        found
    }

    /// How two values can compare, by their bounds and through at most one value between them.
    pub fn outcomes(&self, graph: &Graph, x: Value, y: Value) -> Outcomes {
        if x == y {
            return Outcomes::of(P::EQ);
        }
        let mut outcomes = self.bounds(graph, x).outcomes(&self.bounds(graph, y));
        if graph.as_int(y).is_some() {
            return self
                .related(x)
                .filter(|it| it.other == y)
                .fold(outcomes, |set, it| set.and(it.outcomes));
        }
        let (mut near_x, mut near_y) = (self.neighbours(graph, x), self.neighbours(graph, y));
        near_x.push((x, Outcomes::of(P::EQ)));
        near_y.push((y, Outcomes::of(P::EQ)));
        for &(middle, first) in &near_x {
            for &(_, second) in near_y.iter().filter(|it| it.0 == middle) {
                outcomes = outcomes.and(chain(first, second.swapped()));
            }
        }
        // One more than what is below a value is not above it.
        for (sum, near, is_first) in [(x, &near_y, true), (y, &near_x, false)] {
            let Some((term, 1)) = graph.with_number(sum, BinaryOp::Add) else { continue };
            for &(_, relation) in near.iter().filter(|it| it.0 == term) {
                for (_, at_least) in [(P::UGT, P::UGE), (P::SGT, P::SGE)]
                    .into_iter()
                    .filter(|it| relation.implies(it.0))
                {
                    let at_least = Outcomes::of(at_least);
                    outcomes = outcomes.and(if is_first { at_least.swapped() } else { at_least });
                }
            }
        }
        outcomes
    }
}

fn predicate_is_equality(predicate: P) -> bool {
    matches!(predicate, P::EQ | P::NE)
}

/// How `a` compares with `c`, given how it does with `b` and how that does with `c`.
fn chain(first: Outcomes, second: Outcomes) -> Outcomes {
    let equal = Outcomes::of(P::EQ);
    if first == equal || second == equal {
        return if first == equal { second } else { first };
    }
    let orders = [(P::ULE, P::ULT), (P::UGE, P::UGT), (P::SLE, P::SLT), (P::SGE, P::SGT)];
    let kept = orders.into_iter().filter(|it| first.implies(it.0) && second.implies(it.0));
    kept.fold(Outcomes::ANY, |set, (loose, strict)| {
        set.and(Outcomes::of(if first.implies(strict) || second.implies(strict) {
            strict
        } else {
            loose
        }))
    })
}
