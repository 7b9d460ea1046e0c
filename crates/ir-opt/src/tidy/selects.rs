//! Replaces branches around a few cheap operations with selects.

use ir::{BinaryOp, Type, TypeId};

use crate::graph::{Block, Graph, Op, Operands, Value};
use crate::rules::as_range;
use crate::unit::Unit;

/// The most that one side may cost, and both with their selects.
const MOST_PER_SIDE: u32 = 2;
const MOST_IN_ALL: u32 = 4;
/// A branch stays if one side is this many times as likely as the other.
const LOPSIDED: u64 = 50;

/// What a block costs if it runs where it need not have, if it can.
fn speculated_cost(graph: &Graph, block: Block) -> Option<u32> {
    use BinaryOp::*;
    const LONGEST: usize = 8;
    let cost = |(index, value): (usize, Value)| match graph[value].op {
        Op::Binary(UDiv | SDiv | URem | SRem | FDiv | FRem) => None,
        _ if index == LONGEST
            || !graph.can_speculate(value)
            || !is_cheap_type(graph, graph.ty(value)) =>
        {
            None
        }
        _ => graph[value]
            .operands
            .iter()
            .all(|&it| is_cheap_type(graph, graph.ty(it)))
            .then(|| graph.cost(value)),
    };
    let is_own = graph[block].predecessors.len() == 1
        && graph[block].phis.is_empty()
        && graph[block].pinned.is_none();
    graph.work_of(block).enumerate().map(cost).sum::<Option<u32>>().filter(|_| is_own)
}

/// Floats may be computed by calls, and wide integers take several selects.
fn is_cheap_type(graph: &Graph, ty: TypeId) -> bool {
    matches!(graph.module.types[ty], Type::Int(..=64) | Type::Pointer { .. })
}

/// Moves a block's work to before `place`.
fn hoist(graph: &mut Graph, block: Block, place: Value) {
    for value in graph.work_of(block).collect::<Operands>() {
        graph.forget_line(value);
        graph.move_before(place, value);
    }
    graph.evict_remarks(block, place);
}

pub fn convert(unit: &mut Unit, block: Block) -> Option<()> {
    let Unit { graph, context, uses, .. } = unit;
    let end = graph.terminator(block);
    let Op::Branch(weights) = graph[end].op else { return None };
    let [first, second] = [0, 1].map(|index| graph.successor(block, index));
    let onward = |side: Block| speculated_cost(graph, side).and(graph.jump_target(side));
    let join = match (onward(first), onward(second)) {
        _ if first == second => first,
        (Some(join), _) if join == second => join,
        (_, Some(join)) if join == first => join,
        (one, other) => one.filter(|_| one == other)?,
    };
    let sides = [first, second].map(|side| Some(side).filter(|&side| side != join));
    let costs = sides.map(|side| side.and_then(|side| speculated_cost(graph, side)).unwrap_or(0));
    let [yes, no] = [0, 1].map(|index| {
        sides[index].map_or_else(|| graph.inputs(block, index), |side| graph.inputs(side, 0))
    });
    let mut differing = yes.iter().zip(&no).filter(|it| it.0 != it.1);
    let selects =
        differing.clone().filter(|it| !graph.is_undef(*it.0) && !graph.is_undef(*it.1)).count()
            as u32;
    let [less, more] = [weights[0].min(weights[1]), weights[0].max(weights[1])].map(u64::from);
    if costs.iter().any(|&cost| cost > MOST_PER_SIDE)
        || costs[0] + costs[1] + selects > MOST_IN_ALL
        || selects > 0 && less * LOPSIDED < more
        || !differing.all(|it| is_cheap_type(graph, graph.ty(*it.0)))
        || !context.allow("make selects")
    {
        return None;
    }
    sides.into_iter().flatten().for_each(|side| hoist(graph, side, end));
    let condition = graph.operand(end, 0);
    let select = |(&yes, &no): (&Value, &Value)| match yes == no {
        true => yes,
        false => {
            uses.add(condition);
            graph.choose(end, condition, yes, no)
        }
    };
    let inputs: Operands = yes.iter().zip(&no).map(select).collect();
    graph.remove_edges(block);
    sides.into_iter().flatten().for_each(|side| graph.remove_edges(side));
    graph.redefine(end, Op::Jump, &[]);
    graph.add_edge(block, join, &inputs);
    // So that a branch around this one can go too.
    const LONGEST: usize = 8;
    if graph.work_of(join).nth(LONGEST).is_none() {
        super::merge_next(unit, block);
    }
    Some(())
}

/// Two tests of one value that lead to one place become one, if a single range does for both.
pub fn merge_tests(Unit { graph, context, .. }: &mut Unit, block: Block) -> Option<()> {
    let end = graph.terminator(block);
    let [first] = graph.matching(end, Op::BRANCH)?;
    let (value, range) = as_range(graph, first)?;
    let (onward, next, second, shared) = (0..2).find_map(|onward| {
        let next = graph.successor(block, onward);
        let [second] = graph.matching(graph.terminator(next), Op::BRANCH)?;
        let is_shared = |&index: &usize| {
            graph.successor(next, index) == graph.successor(block, 1 - onward)
                && graph.inputs(next, index) == graph.inputs(block, 1 - onward)
        };
        let shared = (0..2)
            .find(is_shared)
            .filter(|_| speculated_cost(graph, next).is_some_and(|it| it <= MOST_PER_SIDE))?;
        let (same, other) = as_range(graph, second)?;
        let [one, other] = [(range, onward == 0), (other, shared == 1)]
            .map(|(it, goes_on)| if goes_on { it } else { it.inverse() });
        (same == value && one.and(other).is_some()).then_some((onward, next, second, shared))
    })?;
    context.allow("merge two tests").then_some(())?;
    hoist(graph, next, end);
    let [first, second] = [(first, onward == 1), (second, shared == 0)].map(|(it, is_inverted)| {
        let operands = [it, graph.bool(is_inverted)];
        graph.insert(end, Op::Binary(BinaryOp::Xor), TypeId::I1, &operands)
    });
    let operands = [first, second, graph.bool(false)];
    graph[end].operands[0] = graph.insert(end, Op::Select, TypeId::I1, &operands);
    let (target, inputs) = (graph.successor(next, 1 - shared), graph.inputs(next, 1 - shared));
    graph.redirect(block, onward, target, &inputs);
    graph.remove_edges(next);
    graph.swap_successors(block, 0, onward);
    Some(())
}
