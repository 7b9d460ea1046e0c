//! The checks, at run time, that turns may run side by side.

use ir::BinaryOp::{Add, And, Mul, Or, Sub};
use ir::{CastOp, Predicate as P, TypeId};
use rustc_hash::FxHashMap;

use super::{Access, Plan};
use crate::graph::{Graph, Op, Value};

pub struct Guards<'a> {
    plan: &'a Plan,
    /// Nodes are made before this.
    place: Value,
    /// How many turns the vector loop stands for.
    turns: Value,
    firsts: FxHashMap<Value, Value>,
}

impl<'a> Guards<'a> {
    pub(super) fn new(plan: &'a Plan, place: Value, turns: Value) -> Self {
        Self { plan, place, turns, firsts: FxHashMap::default() }
    }

    /// What a value that has a stride is in the first turn.
    pub fn first(&mut self, graph: &mut Graph, value: Value) -> Value {
        let value = graph.resolve(value);
        let start = self
            .plan
            .counters
            .iter()
            .find(|counter| counter.phi == value)
            .map(|counter| counter.start);
        if let Some(known) = start.or(self.firsts.get(&value).copied()) {
            return known;
        } else if !self.plan.contains(graph, value) {
            return value;
        }
        let (op, ty, operands) = (graph[value].op, graph.ty(value), graph[value].operands.clone());
        let operands: Vec<_> =
            operands.into_iter().map(|operand| self.first(graph, operand)).collect();
        *self.firsts.entry(value).or_insert(graph.insert(self.place, op, ty, &operands))
    }

    /// The condition on which the vector loop may run.
    pub fn check(&mut self, graph: &mut Graph) -> Value {
        let mut conditions: Vec<_> =
            self.plan.extensions.iter().map(|&it| self.never_wraps(graph, it)).collect();
        conditions.extend(self.plan.overlaps.iter().map(|&pair| self.are_apart(graph, pair)));
        let always = graph.bool(true);
        conditions.into_iter().fold(always, |all, one| graph.combine(self.place, And, all, one))
    }

    /// An extended value keeps its stride if it ends within the narrow type.
    fn never_wraps(&mut self, graph: &mut Graph, extension: Value) -> Value {
        let (op, narrow, place) = (graph[extension].op, graph.operand(extension, 0), self.place);
        let (first, ty) = (self.first(graph, narrow), graph.ty(narrow));
        let (first, turns) = (
            graph.insert(place, op, TypeId::I64, &[first]),
            graph.resize(place, self.turns, TypeId::I64),
        );
        let distance = graph.by(place, Mul, turns, self.plan.strides[&extension] as u128);
        let last = graph.combine(place, Add, first, distance);
        let wrapped = graph.resize(place, last, ty);
        let (wrapped, most) =
            (graph.insert(place, op, TypeId::I64, &[wrapped]), graph.int(TypeId::I64, 1 << 32));
        let (fits, is_exact) =
            (graph.test(place, P::EQ, wrapped, last), graph.test(place, P::ULT, turns, most));
        graph.combine(place, And, fits, is_exact)
    }

    fn are_apart(&mut self, graph: &mut Graph, [earlier, later]: [Access; 2]) -> Value {
        let (word, place) = (graph.word, self.place);
        let [a, b] = [earlier, later].map(|access| {
            let first = self.first(graph, access.address);
            graph.insert(place, Op::Cast(CastOp::PtrToInt), word, &[first])
        });
        let ahead = graph.combine(place, Sub, b, a);
        if [earlier.stride, earlier.bytes, later.stride] == [later.bytes; 3] {
            // The order only changes if the later access comes to what the earlier does in a later lane.
            let gap = graph.by(place, Sub, ahead, 1);
            let lanes = if self.plan.bulk.is_some() {
                self.turns
            } else {
                graph.int(word, self.plan.lanes.into())
            };
            let span = graph.by(place, Mul, lanes, later.bytes as u128);
            let reach = graph.by(place, Sub, span, 1);
            return graph.test(place, P::UGE, gap, reach);
        }
        let [(a, a_end), (b, b_end)] = [(a, earlier), (b, later)].map(|(start, access)| {
            let distance = graph.by(place, Mul, self.turns, access.stride as u128);
            let last = graph.combine(place, Add, start, distance);
            match access.stride {
                1.. => (start, last),
                0 => (start, graph.by(place, Add, start, access.bytes as u128)),
                _ => [last, start].map(|it| graph.by(place, Add, it, access.bytes as u128)).into(),
            }
        });
        let (is_before, is_after) =
            (graph.test(place, P::ULE, a_end, b), graph.test(place, P::ULE, b_end, a));
        graph.combine(place, Or, is_before, is_after)
    }
}
