//! Unrolls an innermost loop that has a few turns, known in advance.
//!
//! Each turn is peeled off in front of the loop, test and all. That is right however many there are,
//! and the next walk finds that nothing is left for the loop.

use super::Shape;
use super::counters::Test;
use crate::duplicate::{Duplicator, can_copy};
use crate::graph::{Edge, Op};
use crate::unit::Unit;

const MOST_TURNS: u32 = 32;
/// The most that all the turns may cost, without their counting. Twice as much is allowed if they
/// index a slot, which may then be promoted.
const MOST_COST: u32 = 110;
const COUNTING: u32 = 3;

pub fn run(unit: &mut Unit, duplicator: &mut Duplicator, shape: Shape) -> Option<()> {
    let Unit { graph, loops, context, .. } = &*unit;
    let cost = shape
        .cost_within(unit, 2 * MOST_COST)
        .filter(|_| shape.is_innermost)?
        .saturating_sub(COUNTING)
        .max(1);
    let turns = shape
        .exits(unit)
        .filter_map(|exit| Test::of(unit, shape, exit)?.constant_turns(graph, MOST_TURNS))
        .min()?;
    let indexes_slot = shape
        .nodes(unit)
        .any(|it| graph[it].op == Op::Offset && graph.slot_address(graph.operand(it, 0)).is_some());
    let limit = if context.wants_small_code() {
        cost + COUNTING
    } else {
        MOST_COST << u32::from(indexes_slot)
    };
    let blocks = loops.blocks(shape.id).to_vec();
    (cost * turns <= limit
        && blocks.iter().all(|&it| can_copy(graph, it))
        && context.allow("unroll a loop"))
    .then_some(())?;

    let graph = &mut unit.graph;
    let mut entering = vec![Edge { block: shape.preheader, index: 0 }];
    for _ in 0..turns {
        let header = duplicator.copy_region(graph, &blocks)[0];
        let returning = graph[header].predecessors.to_vec();
        for (edges, target) in [(&returning, shape.header), (&entering, header)] {
            for &Edge { block, index } in edges {
                let inputs = graph.inputs(block, index as usize);
                graph.redirect(block, index as usize, target, &inputs);
            }
        }
        entering = returning;
    }
    Some(())
}
