//! Makes the vector loop. It is one block: a branch becomes a mask, and a PHI becomes selects.

use ir::BinaryOp::{Add, And, FAdd, FMul, Mul, Or, Xor};
use ir::{CastOp, Predicate, Type, TypeId};
use rustc_hash::FxHashMap;

use super::guards::Guards;
use super::{Access, Plan};
use crate::graph::{Block, Edge, Graph, Intrinsic, Op, Operands, Value};

pub struct Emitter<'a, 'm> {
    graph: &'a mut Graph<'m>,
    plan: &'a Plan,
    body: Block,
    /// The terminators of the block before the loop, and of the loop.
    setup: Value,
    place: Value,
    vectors: FxHashMap<Value, Value>,
    /// For each conditional block, the lanes that pass it.
    masks: FxHashMap<Block, Value>,
}

/// A vector that has `scalar` in every lane, made before `place`.
pub fn splat(graph: &mut Graph, place: Value, scalar: Value, lanes: u32) -> Value {
    let [ty, mask] = [graph.ty(scalar), TypeId::I32]
        .map(|element| graph.module.types.intern(&Type::Vector { element, lanes }));
    if graph.as_int(scalar).is_some() {
        return graph.constant(Op::Splat, ty, &[scalar]);
    }
    let (blank, zero, mask) = (graph.undef(ty), graph.zero(TypeId::I32), graph.zero(mask));
    let first = graph.insert(place, Op::WithLane, ty, &[blank, scalar, zero]);
    graph.insert(place, Op::Shuffle, ty, &[first, blank, mask])
}

/// The intrinsic that combines a vector's lanes by an operation on integers.
pub fn reduction_of(op: Op) -> Option<Intrinsic> {
    Some(match op {
        Op::Binary(Add) => Intrinsic::ReduceAdd,
        Op::Binary(Mul) => Intrinsic::ReduceMul,
        Op::Binary(And) => Intrinsic::ReduceAnd,
        Op::Binary(Or) => Intrinsic::ReduceOr,
        Op::Binary(Xor) => Intrinsic::ReduceXor,
        Op::Intrinsic(Intrinsic::SMin) => Intrinsic::ReduceSMin,
        Op::Intrinsic(Intrinsic::SMax) => Intrinsic::ReduceSMax,
        Op::Intrinsic(Intrinsic::UMin) => Intrinsic::ReduceUMin,
        Op::Intrinsic(Intrinsic::UMax) => Intrinsic::ReduceUMax,
        _ => return None,
    })
}

impl<'a, 'm> Emitter<'a, 'm> {
    /// Gives what the header's PHIs are after `turns`. The block's first edge comes from before it.
    pub fn run(
        graph: &'a mut Graph<'m>,
        plan: &'a Plan,
        guards: &mut Guards,
        (turns, body): (Value, Block),
        [setup, place, after]: [Value; 3],
    ) -> Operands {
        let (word, values): (_, Vec<_>) = (graph.word, plan.values(graph).collect());
        let zero = graph.zero(word);
        let index = graph.new_phi(body, word, &[zero; 2]);
        let mut emitter = Self {
            graph,
            plan,
            body,
            setup,
            place,
            vectors: Default::default(),
            masks: Default::default(),
        };
        for value in values {
            match plan.accesses.iter().find(|access| access.node == value) {
                Some(&access) => emitter.access(guards, access, index),
                None => emitter.value(value),
            }
        }
        let phis = emitter.graph[plan.shape.header].phis.clone();
        let ends = phis.into_iter().map(|phi| {
            match plan.counters.iter().find(|counter| counter.phi == phi) {
                Some(counter) => counter.after(emitter.graph, after, turns),
                None => emitter.reduce(phi, after),
            }
        });
        let (ends, graph) = (ends.collect(), emitter.graph);
        let next = graph.by(place, Add, index, plan.lanes.into());
        let is_done = graph.test(place, Predicate::EQ, next, turns);
        graph[index].operands[1] = next;
        graph[place].operands.push(is_done);
        ends
    }

    fn vector_type(&self, element: TypeId, lanes: u32) -> TypeId {
        self.graph.module.types.intern(&Type::Vector { element, lanes })
    }

    fn add(&mut self, op: Op, lane: TypeId, operands: &[Value]) -> Value {
        let ty = self.vector_type(lane, self.plan.lanes);
        self.graph.insert(self.place, op, ty, operands)
    }

    /// The constant whose lanes go up by `step` from zero.
    fn series(&mut self, lane: TypeId, step: i64) -> Value {
        let lanes: Operands = (0..self.plan.lanes)
            .map(|at| self.graph.int(lane, (i64::from(at) * step) as u128))
            .collect();
        self.graph.constant(Op::Aggregate, self.vector_type(lane, self.plan.lanes), &lanes)
    }

    fn splat(&mut self, place: Value, scalar: Value) -> Value {
        splat(self.graph, place, scalar, self.plan.lanes)
    }

    /// A value as a vector of `lane`. If that is wider than it is, the bits above are any, unless it is
    /// whole and so has those of `extension`.
    fn vector(&mut self, value: Value, lane: TypeId, extension: CastOp) -> Value {
        let value = self.graph.resolve(value);
        let known = self.vectors.get(&value).copied();
        let own = known
            .and_then(|it| self.graph.module.types.member(self.graph.ty(it), 0))
            .unwrap_or(self.graph.ty(value));
        let op = Op::Cast(if self.graph.int_bits(lane) > self.graph.int_bits(own) {
            extension
        } else {
            CastOp::Trunc
        });
        match (known, self.graph.as_int(value)) {
            (Some(vector), _) if own == lane => vector,
            (Some(vector), _) => self.add(op, lane, &[vector]),
            (None, Some(number)) if own == lane || op == Op::Cast(CastOp::Trunc) => {
                let number = self.graph.int(lane, number);
                self.splat(self.setup, number)
            }
            (None, _) => {
                let scalar = if own == lane {
                    value
                } else {
                    self.graph.insert(self.setup, op, lane, &[value])
                };
                self.splat(self.setup, scalar)
            }
        }
    }

    fn whole(&mut self, value: Value) -> Value {
        self.vector(value, self.graph.ty(value), CastOp::ZExt)
    }

    fn reversed(&mut self, vector: Value) -> Value {
        let (ty, lanes) = (self.graph.ty(vector), self.plan.lanes);
        let order: Operands =
            (0..lanes).rev().map(|at| self.graph.int(TypeId::I32, at.into())).collect();
        let order =
            self.graph.constant(Op::Aggregate, self.vector_type(TypeId::I32, lanes), &order);
        let blank = self.graph.undef(ty);
        self.graph.insert(self.place, Op::Shuffle, ty, &[vector, blank, order])
    }

    fn access(
        &mut self,
        guards: &mut Guards,
        Access { node, address, stride, bytes, is_store }: Access,
        index: Value,
    ) {
        let (first, distance) = (
            guards.first(self.graph, address),
            self.graph.by(self.place, Mul, index, stride as u128),
        );
        let lowest = stride.min(0) * i64::from(self.plan.lanes - 1);
        let distance = self.graph.by(self.place, Add, distance, lowest as u128);
        let address = self.graph.insert(self.place, Op::Offset, TypeId::PTR, &[first, distance]);
        let (op, lane, origin) =
            (self.graph[node].op, self.graph.ty(node), self.graph[node].origin);
        let (access, vector) = if is_store {
            let value = self.whole(self.graph.operand(node, 1));
            let value = if stride < 0 { self.reversed(value) } else { value };
            (self.graph.insert(self.place, op, TypeId::VOID, &[address, value]), None)
        } else if stride == 0 {
            let load = self.graph.insert(self.place, op, lane, &[address]);
            (load, Some(self.splat(self.place, load)))
        } else if stride.abs() == bytes {
            let load = self.add(op, lane, &[address]);
            (load, Some(if stride < 0 { self.reversed(load) } else { load }))
        } else {
            // What lies between the lanes may be of any type.
            let op = if let Op::Load(access, _) = op { Op::load(access.align) } else { op };
            let wide = self.vector_type(lane, self.plan.lanes * (stride / bytes) as u32);
            let operands = [
                self.graph.insert(self.place, op, wide, &[address]),
                self.graph.undef(wide),
                self.series(TypeId::I32, stride / bytes),
            ];
            (operands[0], Some(self.add(Op::Shuffle, lane, &operands)))
        };
        self.graph[access].origin = origin;
        self.vectors.extend(vector.map(|vector| (node, vector)));
    }

    fn value(&mut self, value: Value) {
        let Some(lane) = self.plan.widths.lane_type(self.graph, self.plan, value) else { return };
        let (op, operands) = (self.graph[value].op, self.graph[value].operands.clone());
        let vector = match op {
            Op::Phi if self.graph[value].block() == Some(self.plan.shape.header) => {
                self.carried(value, lane)
            }
            Op::Phi => self.merged(value, lane),
            Op::Cast(extension @ (CastOp::ZExt | CastOp::SExt)) => {
                self.vector(operands[0], lane, extension)
            }
            Op::Cast(CastOp::Trunc) => self.vector(operands[0], lane, CastOp::ZExt),
            _ => {
                let is_alike = |graph: &Graph, it: Value| {
                    graph.ty(it) == graph.ty(value) && !matches!(op, Op::Compare(_))
                };
                let operand = |&it: &Value| {
                    if is_alike(self.graph, it) {
                        self.vector(it, lane, CastOp::ZExt)
                    } else {
                        self.whole(it)
                    }
                };
                let operands: Operands = operands.iter().map(operand).collect();
                let vector = self.add(op, lane, &operands);
                self.graph[vector].origin = self.graph[value].origin;
                vector
            }
        };
        self.vectors.insert(value, vector);
    }

    /// A PHI of the vector loop. An accumulator's gets its second input when it is reduced.
    fn carried(&mut self, phi: Value, lane: TypeId) -> Value {
        let (ty, start) = (
            self.vector_type(lane, self.plan.lanes),
            self.graph.operand(phi, self.plan.shape.entering_index(self.graph)),
        );
        if let Some(counter) = self.plan.counters.iter().find(|counter| counter.phi == phi) {
            let (start, series) =
                (self.vector(start, lane, CastOp::ZExt), self.series(lane, counter.step));
            let first = self.graph.combine(self.setup, Add, start, series);
            let (vector, step) = (
                self.graph.new_phi(self.body, ty, &[first; 2]),
                counter.step * i64::from(self.plan.lanes),
            );
            let step = self.graph.int(lane, step as u128);
            let step = self.splat(self.setup, step);
            self.graph[vector].operands[1] = self.add(Op::Binary(Add), lane, &[vector, step]);
            return vector;
        }
        let neutral = match self.operation(phi) {
            Op::Binary(Add | Or | Xor) => self.graph.int(lane, 0),
            Op::Binary(Mul) => self.graph.int(lane, 1),
            Op::Binary(And) => self.graph.int(lane, !0),
            Op::Binary(op @ (FAdd | FMul)) => {
                let number: f32 = if op == FAdd { -0.0 } else { 1.0 };
                self.graph.int(
                    lane,
                    if lane == TypeId::FLOAT {
                        number.to_bits().into()
                    } else {
                        f64::from(number).to_bits().into()
                    },
                )
            }
            _ => start,
        };
        let first = self.splat(self.setup, neutral);
        self.graph.new_phi(self.body, ty, &[first; 2])
    }

    fn operation(&self, phi: Value) -> Op {
        self.plan.accumulators.iter().find(|it| it.0 == phi).map_or(Op::Phi, |it| it.1)
    }

    /// Closes an accumulator's cycle, and combines its lanes with its start before `after`.
    fn reduce(&mut self, phi: Value, after: Value) -> Value {
        let (vector, last, op) =
            (self.whole(phi), self.whole(self.plan.next_of(self.graph, phi)), self.operation(phi));
        self.graph[vector].operands[1] = last;
        let (ty, start) = (
            self.graph.ty(phi),
            self.graph.operand(phi, self.plan.shape.entering_index(self.graph)),
        );
        let Some(reduction) = reduction_of(op) else {
            return (0..self.plan.lanes).fold(start, |total, at| {
                let at = self.graph.int(TypeId::I32, at.into());
                let lane = self.graph.insert(after, Op::Lane, ty, &[last, at]);
                self.graph.insert(after, op, ty, &[total, lane])
            });
        };
        let lanes = self.graph.insert(after, Op::Intrinsic(reduction), ty, &[last]);
        self.graph.insert(after, op, ty, &[start, lanes])
    }

    /// A PHI of a join inside the loop.
    fn merged(&mut self, phi: Value, lane: TypeId) -> Value {
        let (inputs, block) =
            (self.graph[phi].operands.clone(), self.graph[phi].block().unwrap_or(self.body));
        let mut vector = self.vector(inputs[0], lane, CastOp::ZExt);
        for (index, &input) in inputs.iter().enumerate().skip(1) {
            let (mask, own) = (
                self.edge_mask(self.graph[block].predecessors[index]),
                self.vector(input, lane, CastOp::ZExt),
            );
            vector = mask.map_or(own, |mask| self.add(Op::Select, lane, &[mask, own, vector]));
        }
        vector
    }

    /// The lanes that take an edge, unless all do. None takes an exit.
    fn edge_mask(&mut self, Edge { block, index }: Edge) -> Option<Value> {
        let (end, passing) = (self.graph.terminator(block), self.block_mask(block));
        if self.graph[end].op == Op::Jump
            || !self.graph.successors(block).all(|next| self.plan.blocks.contains(&next))
        {
            return passing;
        }
        let (condition, flip) =
            (self.whole(self.graph.operand(end, 0)), self.graph.bool(index == 1));
        let flip = self.splat(self.setup, flip);
        let taken = if index == 1 {
            self.add(Op::Binary(Xor), TypeId::I1, &[condition, flip])
        } else {
            condition
        };
        Some(
            passing
                .map_or(taken, |passing| self.add(Op::Binary(And), TypeId::I1, &[passing, taken])),
        )
    }

    fn block_mask(&mut self, block: Block) -> Option<Value> {
        if !self.plan.unconditional.contains(&block) && !self.masks.contains_key(&block) {
            let edges = self.graph[block].predecessors.clone();
            let masks: Vec<_> =
                edges.into_iter().map(|edge| self.edge_mask(edge)).collect::<Option<_>>()?;
            let any = masks
                .into_iter()
                .reduce(|any, mask| self.add(Op::Binary(Or), TypeId::I1, &[any, mask]))?;
            self.masks.insert(block, any);
        }
        self.masks.get(&block).copied()
    }
}
