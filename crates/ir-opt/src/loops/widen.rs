//! Makes a narrow counter that is used as an index as wide as an address.
//!
//! The narrow one becomes a truncation that is known to lose nothing, and the rules then remove each
//! extension of that.

use ir::{BinaryOp, CastOp, OpFlags, Predicate as P};

use super::counters::Counter;
use super::{Shape, each};
use crate::graph::{Graph, Op, Value};
use crate::unit::Unit;

/// In a larger loop, extensions are not looked for.
const MOST_COST: u32 = 1000;

pub fn run(unit: &mut Unit) -> bool {
    each(unit, |unit, shape| {
        shape.cost_within(unit, MOST_COST)?;
        let graph = &unit.graph;
        let counters =
            graph[shape.header].phis.iter().filter_map(|&phi| Counter::of(graph, shape, phi));
        let counters: Vec<_> = counters
            .filter(|it| {
                graph.int_bits(graph.ty(it.phi)).is_some_and(|bits| bits < graph.word_bits())
            })
            .take(4)
            .collect();
        counters.into_iter().filter_map(|counter| widen(unit, shape, counter)).last()
    })
}

/// Whether a value is the counter, or a step or two of arithmetic that has `flag` from it.
fn follows(graph: &Graph, value: Value, counter: Counter, flag: OpFlags, depth: u32) -> bool {
    use BinaryOp::*;
    value == counter.phi
        || depth > 0
            && matches!(graph[value].op, Op::Binary(Add | Sub | Mul | Shl))
            && graph[value].flags.contains(flag)
            && graph
                .operands::<2>(value)
                .into_iter()
                .any(|it| follows(graph, it, counter, flag, depth - 1))
}

fn widen(unit: &mut Unit, shape: Shape, counter: Counter) -> Option<()> {
    let (Counter { phi, next, start, step }, graph) = (counter, &unit.graph);
    let (flag, extension) = [(OpFlags::NSW, CastOp::SExt), (OpFlags::NUW, CastOp::ZExt)]
        .into_iter()
        .find(|&(flag, extension)| {
            let extends = |value: Value| {
                let by_sign = graph[value].flags.contains(OpFlags::NON_NEGATIVE)
                    && graph[value].op == Op::Cast(CastOp::ZExt);
                (graph[value].op == Op::Cast(extension) || by_sign)
                    && graph.ty(value) == graph.word
                    && follows(graph, graph.operand(value, 0), counter, flag, 2)
            };
            graph[next].flags.contains(flag)
                && (step > 0 || flag == OpFlags::NSW)
                && shape.nodes(unit).any(extends)
        })?;
    unit.context.allow("widen a counter").then_some(())?;
    let comparisons: Vec<_> =
        shape.nodes(unit).filter_map(|value| Some((value, graph.as_comparison(value)?))).collect();

    let Unit { graph, loops, .. } = unit;
    let (word, narrow) = (graph.word, graph.ty(phi));
    let wide_start = graph.insert(shape.entry, Op::Cast(extension), word, &[start]);
    let wide = graph.new_phi(shape.header, word, &[wide_start; 2]);
    let wide_next = graph.by(next, BinaryOp::Add, wide, step as u128);
    let returning = 1 - shape.entering_index(graph);
    (graph[wide].operands[returning], graph[wide_next].flags) = (wide_next, flag);
    for (comparison, (predicate, x, y)) in comparisons {
        let keeps_order =
            extension == CastOp::SExt || !matches!(predicate, P::SLT | P::SLE | P::SGT | P::SGE);
        let widened = |it| {
            [(phi, wide), (next, wide_next)]
                .into_iter()
                .find(|pair| pair.0 == it)
                .map(|pair| pair.1)
        };
        for (index, own, other) in [(0, x, y), (1, y, x)] {
            if let Some(own) =
                widened(own).filter(|_| keeps_order && loops.is_invariant(graph, shape.id, other))
            {
                graph[comparison].operands[1 - index] =
                    graph.insert(shape.entry, Op::Cast(extension), word, &[other]);
                graph[comparison].operands[index] = own;
            }
        }
    }
    let place = graph.start(shape.header);
    let truncated = graph.insert(place, Op::Cast(CastOp::Trunc), narrow, &[wide]);
    graph.replace(phi, truncated);
    graph.forget_replaced_phis(shape.header);
    graph.redefine(next, Op::Cast(CastOp::Trunc), &[wide_next]);
    (graph[truncated].flags, graph[next].flags) = (flag, flag);
    Some(())
}
