//! Moves a loop's test from its top to its bottom, by copying the header in front of the loop. The
//! body then runs at least once, so what it does first can be hoisted.

use super::Shape;
use crate::duplicate::{Duplicator, can_copy};
use crate::graph::Op;
use crate::unit::Unit;

const MOST_COST: u32 = 12;

pub fn run(
    Unit { graph, loops, context, .. }: &mut Unit,
    duplicator: &mut Duplicator,
    shape: Shape,
) -> Option<()> {
    let Shape { id, header, preheader, .. } = shape;
    let Op::Branch(_) = graph[graph.terminator(header)].op else { return None };
    let is_inside = |index| loops.contains(id, graph.successor(header, index));
    let inward = (0..2).find(|&index| is_inside(index) && !is_inside(1 - index))?;
    let is_failure = |block| graph[graph.terminator(block)].op == Op::Unreachable;
    let ends_in_test = shape.latch(graph).is_some_and(|latch| {
        graph.successors(latch).any(|next| !loops.contains(id, next) && !is_failure(next))
    });
    let limit = if context.wants_small_code() { 3 } else { MOST_COST };
    if ends_in_test
        || graph.successor(header, inward) == header
        || graph.nodes_of(header).map(|value| graph.cost(value)).sum::<u32>() > limit
        || !can_copy(graph, header)
        || !context.allow("rotate a loop")
    {
        return None;
    }
    // The next block becomes the header, and must head no other loop.
    graph.split_edge(header, inward);
    let (copy, inputs) = (duplicator.copy_block(graph, header), graph.inputs(preheader, 0));
    for index in 0..2 {
        let (target, inputs) = (graph.successor(header, index), graph.inputs(header, index));
        graph.add_edge(copy, target, &inputs);
    }
    graph.redirect(preheader, 0, copy, &inputs);
    Some(())
}
