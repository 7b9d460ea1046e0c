//! Takes a branch that goes the same way in each turn out of a small innermost loop, which is
//! copied for one of its sides.

use ir::TypeId;

use super::Shape;
use crate::duplicate::{Duplicator, can_copy};
use crate::graph::{Op, Value};
use crate::unit::Unit;

const MOST_COST: u32 = 40;

pub fn run(unit: &mut Unit, duplicator: &mut Duplicator, shape: Shape) -> Option<()> {
    let Unit { graph, loops, context, .. } = &*unit;
    shape
        .cost_within(unit, MOST_COST)
        .filter(|_| shape.is_innermost && !context.wants_small_code())?;
    let blocks = loops.blocks(shape.id).to_vec();
    let is_fixed = |end: Value| {
        matches!(graph[end].op, Op::Branch(_))
            && loops.is_invariant(graph, shape.id, graph.operand(end, 0))
    };
    let at = blocks
        .iter()
        .position(|&block| is_fixed(graph.terminator(block)) && shape.always_passes(unit, block))?;
    (blocks.iter().all(|&it| can_copy(graph, it)) && context.allow("unswitch a loop"))
        .then_some(())?;

    let graph = &mut unit.graph;
    let (copies, inputs) =
        (duplicator.copy_region(graph, &blocks), graph.inputs(shape.preheader, 0));
    let end = graph.terminator(blocks[at]);
    // The loop might have ended before it branched on poison.
    let (op, condition) = (graph[end].op, graph.operand(end, 0));
    let condition = graph.insert(shape.entry, Op::Freeze, TypeId::I1, &[condition]);
    graph.redefine(shape.entry, op, &[condition]);
    graph.add_edge(shape.preheader, copies[0], &inputs);
    graph.keep_only_edge(blocks[at], 0);
    graph.keep_only_edge(copies[at], 1);
    Some(())
}
