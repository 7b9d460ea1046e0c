//! Vectorises innermost loops: maps, reductions and conditions.
//!
//! A vector loop is put in front of the loop, which stays and runs the turns that are left. It always
//! has the last turn, so it makes all the values that are used later, takes any early exit, and a
//! wide load may read past the lanes that it needs.
//!
//! ```text
//! preheader ─▶ enough turns, no overlap? ─▶ vector loop ─▶ reduce ─▶ loop
//!                          └──────────────── no ─────────────────────▲
//! ```
//!
//! [`plan`] decides, [`guards`] makes the checks, and [`emit`] makes the vector loop, or [`bulk`]
//! one call. [`trees`] serves code outside loops.

mod bulk;
mod emit;
mod guards;
mod plan;
pub mod trees;
mod widths;

use ir::{BinaryOp, FloatKind, Predicate, Type, TypeId};
use rustc_hash::FxHashMap;

use super::counters::{Counter, Test};
use super::{Shape, shapes};
use crate::graph::{Block, Graph, Intrinsic, Op, Operands, Value};
use crate::unit::{Context, Unit};
use bulk::Bulk;
use emit::Emitter;
use guards::Guards;
use widths::Widths;

#[derive(Clone, Copy)]
struct Access {
    node: Value,
    address: Value,
    stride: i64,
    bytes: i64,
    is_store: bool,
}

struct Plan {
    shape: Shape,
    blocks: Vec<Block>,
    tests: Vec<Test>,
    counters: Vec<Counter>,
    /// Each with its operation.
    accumulators: Vec<(Value, Op)>,
    accesses: Vec<Access>,
    /// The accesses that may overlap, the earlier first.
    overlaps: Vec<[Access; 2]>,
    strides: FxHashMap<Value, i64>,
    /// The extensions that only have a stride while their operands do not wrap around.
    extensions: Vec<Value>,
    widths: Widths,
    /// The blocks that each turn passes.
    unconditional: Vec<Block>,
    lanes: u32,
    bulk: Option<Bulk>,
}

fn is_lane_type(graph: &Graph, ty: TypeId) -> bool {
    matches!(
        graph.module.types[ty],
        Type::Int(1 | 8 | 16 | 32 | 64) | Type::Float(FloatKind::Single | FloatKind::Double)
    )
}

impl Plan {
    fn contains(&self, graph: &Graph, value: Value) -> bool {
        graph[value].block().is_some_and(|block| self.blocks.contains(&block))
    }

    /// The loop's PHIs and nodes, without remarks, in an order in which they can run.
    fn values<'a>(&'a self, graph: &'a Graph) -> impl Iterator<Item = Value> + 'a {
        self.blocks
            .iter()
            .flat_map(|&block| graph.all_of(block))
            .filter(|&value| !graph[value].op.is_remark())
    }

    /// What the PHI gets from the latch.
    fn next_of(&self, graph: &Graph, phi: Value) -> Value {
        graph.operand(phi, 1 - self.shape.entering_index(graph))
    }
}

/// The size of the vectors that a function may be given, or zero.
fn register_bytes(context: &Context) -> u32 {
    let shuns = context.wants_small_code() || context.has(ir::FunctionHints::STRICT_FLOATS);
    if shuns { 0 } else { context.program.vector_bytes(context.id) }
}

/// Says whether any loop was vectorised.
pub fn run(unit: &mut Unit) -> bool {
    let bytes = register_bytes(&unit.context);
    if bytes == 0 {
        return false;
    }
    let shapes = shapes(unit);
    unit.analyse();
    let plans: Vec<_> =
        shapes.into_iter().filter_map(|shape| Plan::new(unit, shape, bytes)).collect();
    let plans: Vec<_> =
        plans.into_iter().filter(|_| unit.context.allow("vectorise a loop")).collect();
    plans.iter().for_each(|plan| vectorize(unit, plan));
    !plans.is_empty()
}

fn vectorize(Unit { graph, .. }: &mut Unit, plan: &Plan) {
    let (Shape { header, preheader, entry, .. }, word) = (plan.shape, graph.word);
    let mut passes = None;
    for test in &plan.tests {
        let own = test.passes(graph, entry);
        // To run fewer turns as vectors is always right.
        let mut own = graph.resize(entry, own, word);
        // The loop might have ended before it compared with a limit that is poison.
        if plan.tests.len() > 1 {
            own = graph.insert(entry, Op::Freeze, word, &[own]);
        }
        passes = Some(passes.map_or(own, |other| {
            graph.insert(entry, Op::Intrinsic(Intrinsic::UMin), word, &[other, own])
        }));
    }
    let Some(passes) = passes else { return };
    let turns = match plan.bulk {
        Some(_) => passes,
        None => graph.by(entry, BinaryOp::And, passes, !(u128::from(plan.lanes) - 1)),
    };
    let (fewest, starts) = (graph.int(word, plan.lanes.into()), graph.inputs(preheader, 0));
    let has_turns = graph.test(entry, Predicate::UGE, passes, fewest);

    let [checks, setup, body, reduce, rest] = [(); 5].map(|()| graph.new_block());
    let types: Vec<_> = starts.iter().map(|&it| graph.ty(it)).collect();
    let resumed: Operands = types.into_iter().map(|ty| graph.new_phi(rest, ty, &[])).collect();
    let [after_checks, after_setup, after_body, after_reduce, _] = [
        (checks, Op::BRANCH),
        (setup, Op::Jump),
        (body, Op::BRANCH),
        (reduce, Op::Jump),
        (rest, Op::Jump),
    ]
    .map(|(block, op)| {
        let end = graph.append(block, op, TypeId::VOID, &[]);
        graph[end].origin = graph[entry].origin;
        end
    });
    let mut guards = Guards::new(plan, after_checks, turns);
    let is_safe = guards.check(graph);
    graph[after_checks].operands.push(is_safe);
    graph.add_edge(setup, body, &[]);
    graph.add_edge(body, reduce, &[]);
    let ends = if let Some(bulk) = plan.bulk {
        graph.redefine(after_body, Op::Jump, &[]);
        bulk.emit(graph, &mut guards, turns, after_body);
        plan.counters.iter().map(|counter| counter.after(graph, after_reduce, turns)).collect()
    } else {
        graph.add_edge(body, body, &[]);
        Emitter::run(
            graph,
            plan,
            &mut guards,
            (turns, body),
            [after_setup, after_body, after_reduce],
        )
    };

    graph.redefine(entry, Op::BRANCH, &[has_turns]);
    graph.redirect(preheader, 0, checks, &[]);
    graph.add_edge(preheader, rest, &starts);
    graph.add_edge(checks, setup, &[]);
    graph.add_edge(checks, rest, &starts);
    graph.add_edge(reduce, rest, &ends);
    graph.add_edge(rest, header, &resumed);
    plan.blocks.iter().for_each(|&block| graph.copy_notes_blank(block, after_checks));
}
