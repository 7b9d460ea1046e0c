//! The walk: one visit to each node, in dominator order, at which the reducers try it in turn.
//!
//! | Reducer | Does |
//! |---|---|
//! | [`rules`](crate::rules) | Folds and simplifies what is pure |
//! | [`numbering`](crate::rules::numbering) | Finds the same computation above |
//! | [`facts`](crate::rules::facts) | Knows the bounds of values, and what the conditions on the way here imply |
//! | [`memory`] | Forwards what has been stored, loaded, copied and filled |
//! | [`calls`] | Learns what callees do, and opens library calls |
//! | [`phis`] | Removes and splits PHIs |
//! | [`branches`] | Removes the edges that cannot be taken |
//! | [`threading`] | Finds the paths on which a later branch is already decided |
//!
//! When a block is visited, so have been all its predecessors but those of retreating edges. Edges
//! are only removed meanwhile, so the dominator tree of the start stays true.

mod branches;
mod calls;
mod initializers;
mod memory;
mod phis;
mod threading;

use ir::{FunctionHints, GlobalId};

use crate::analysis::alias::Aliasing;
use crate::analysis::bounds::Bounds;
use crate::analysis::loops::Loops;
use crate::duplicate::Duplicator;
use crate::graph::{Block, Intrinsic, Op, Value, refill};
use crate::rules::Builder;
use crate::rules::facts::Facts;
use crate::rules::numbering::Numbers;
use crate::unit::{Context, Unit};
use memory::Memory;
use threading::Threader;

#[derive(Default)]
pub struct Walker {
    facts: Facts,
    numbers: Numbers,
    memory: Memory,
    threader: Threader,
    /// Whether each block has been visited, and can run to its end.
    is_passed: Vec<bool>,
    /// The ends of the subtrees that the walk is in, each with the facts' mark at its start.
    scopes: Vec<(u32, usize)>,
    /// The function that was last walked through in full, and what it returns.
    result: Option<(GlobalId, Bounds)>,
}

struct Walk<'a, 'm> {
    b: Builder<'a, 'm>,
    aliasing: &'a Aliasing,
    loops: &'a Loops,
    memory: &'a mut Memory,
    threader: &'a mut Threader,
    result: Option<Bounds>,
}

impl Walker {
    /// The bounds of a function's result, if the latest walk was through it.
    pub fn result(&mut self, context: &Context) -> Option<Bounds> {
        self.result.take().filter(|it| it.0 == context.id).map(|it| it.1)
    }

    pub fn run(&mut self, unit: &mut Unit, duplicator: &mut Duplicator) {
        unit.analyse();
        let Unit { graph, flow, loops, aliasing, uses, context, .. } = unit;
        let Self { facts, numbers, memory, threader, is_passed, scopes, result } = self;
        facts.begin(graph.nodes.len(), context.has(FunctionHints::NULL_IS_VALID));
        numbers.begin(uses.nodes);
        memory.begin(graph.blocks.len());
        threader.begin(graph.blocks.len());
        refill(is_passed, graph.blocks.len(), false);
        scopes.clear();
        let place = graph.terminator(Block::ENTRY);
        let b = Builder { graph, flow, context, uses, facts, numbers, place, depth: 0 };
        let mut walk = Walk { b, aliasing, loops, memory, threader, result: None };
        for (position, &block) in (0..).zip(&flow.tree) {
            while let Some((_, mark)) = scopes.pop_if(|scope| scope.0 <= position) {
                walk.b.facts.rewind(mark);
            }
            let is_entered = walk.b.predecessors(block).any(|from| !flow.dominates(block, from));
            if block == Block::ENTRY || is_entered && is_passed[flow.dominator(block).at()] {
                scopes.push((flow.subtree(block).end, walk.b.facts.mark()));
                walk.block(block);
                is_passed[block.at()] = !walk.b[block].successors.is_empty();
            } else {
                walk.b.remove_edges(block);
            }
        }
        *result = walk.result.filter(|_| context.may_rewrite()).map(|bounds| (context.id, bounds));
        numbers.finish(graph);
        threader.apply(unit, duplicator);
    }
}

impl Walk<'_, '_> {
    fn block(&mut self, block: Block) {
        if let [edge] = self.b[block].predecessors[..]
            && !self.b.flow.is_reentered(block)
        {
            self.b.facts.assume_edge(self.b.graph, edge.block, edge.index as usize);
        }
        self.memory.enter(&self.b, self.aliasing, self.loops, block);
        let mut next = self.b.first(block);
        phis::reduce(&mut self.b, block);
        while let Some(value) = next {
            next = self.b.after(value);
            self.b.place = value;
            self.b.resolve_operands(value);
            if self.b.context.may_rewrite() && self.node(value).is_break() {
                break;
            }
        }
        self.memory.leave(block);
        self.leave(block);
    }

    /// It breaks if the rest of the block has gone.
    #[inline]
    fn node(&mut self, value: Value) -> std::ops::ControlFlow<()> {
        let op = self.b[value].op;
        if !matches!(op, Op::Note(_) | Op::Within | Op::Jump | Op::LifeStart | Op::LifeEnd) {
            self.use_known_operands(value, op);
        }
        let b = &mut self.b;
        let reduced = match op {
            Op::Note(_) | Op::Jump => None,
            _ if op.is_pure() => Some(b.reduce(value)),
            Op::Load(..) => self.memory.load(b, self.aliasing, value),
            Op::Within => within(b, value),
            Op::Assume => return branches::assume(b, value),
            Op::Branch(_) => branches::branch(b, value),
            Op::Switch => branches::switch(b, value),
            Op::IndirectBranch => branches::indirect(b, value),
            Op::Call(_) | Op::Invoke(_) => {
                return calls::reduce(b, self.memory, self.aliasing, value);
            }
            Op::Return => {
                let bounds = b[value].operands.first().map(|&result| b.bounds(result));
                self.result = bounds.map(|new| self.result.map_or(new, |old| old.or(new)));
                None
            }
            Op::Alloca { swift_error: false, in_alloca: false, .. }
                if b[value].block() == Some(Block::ENTRY) =>
            {
                let (ty, count) = (b.ty(value), b.operand(value, 0));
                b.slot_for(op, ty, count)
            }
            _ => self.memory.write(b, self.aliasing, value),
        };
        if let Some(reduced) = reduced.filter(|&it| it != value) {
            b.supersede(value, reduced);
        }
        std::ops::ControlFlow::Continue(())
    }

    #[inline]
    fn use_known_operands(&mut self, value: Value, op: Op) {
        let b = &mut self.b;
        for index in 0..if op == Op::Switch { 1 } else { b[value].operands.len() } {
            let mut operand = b[value].operands[index];
            let keeps_hint =
                index == 0 && (op.is_pure() || matches!(op, Op::Return | Op::Branch(_)));
            if !keeps_hint && matches!(b[operand].op, Op::Intrinsic(Intrinsic::Expect)) {
                operand = b.operand(operand, 0);
            }
            b[value].operands[index] = b.as_known(operand);
        }
    }

    /// Looks along each edge to a join, with the facts of that edge.
    fn leave(&mut self, block: Block) {
        let b = &mut self.b;
        for index in 0..b[block].successors.len() {
            let edge = b[block].successors[index];
            if b[edge.block].predecessors.len() == 1 || b.flow.is_reentered(edge.block) {
                continue;
            }
            let mark = b.facts.mark();
            b.facts.assume_edge(b.graph, block, index);
            for &phi in &b.graph[edge.block].phis {
                b.facts
                    .offer(phi, b.facts.bounds(b.graph, b.graph.operand(phi, edge.index as usize)));
            }
            self.threader.consider(b, block, index);
            b.facts.rewind(mark);
        }
    }
}

impl Builder<'_, '_> {
    /// Replaces a node that the walk has come to.
    pub fn supersede(&mut self, old: Value, new: Value) {
        self.context.spend("simplify");
        self.uses.transfer(old, new);
        self.graph.replace(old, new);
    }
}

/// A remark that says nothing new goes.
fn within(b: &mut Builder, remark: Value) -> Option<Value> {
    let [value, low, high] = b.operands(remark);
    let (old, [low, high]) = (b.bounds(value), [low, high].map(|end| b.as_u64(end).unwrap_or(0)));
    let last = high.wrapping_sub(1) & Bounds::any(old.width.into()).high;
    let promised = Bounds::wrapping(old.width.into(), low, last);
    if old.and(promised) == old {
        b.remove(remark);
    } else {
        b.facts.refine(b.graph, value, promised);
    }
    None
}
