//! Makes the flow graph simpler: merges blocks, skips empty ones, and turns short branches into
//! selects. It needs the use counts of a sweep, and may leave aliases and unreachable blocks.

mod selects;
pub mod tables;

use ir::{BinaryOp, TypeId};

use crate::graph::{Block, Code, Edge, Op, Operands, Value};
use crate::unit::{Stage, Unit};

pub fn run(unit: &mut Unit) {
    unit.flow.update(&mut unit.graph);
    let order = std::mem::take(&mut unit.flow.order);
    merge_chains(unit, &order);
    let edition = unit.graph.edition();
    for &block in order.iter().rev() {
        if is_there(&unit.graph, block) {
            drop_dead_ends(unit, block);
            selects::merge_tests(unit, block);
            selects::convert(unit, block);
            skip_if_empty(unit, block);
        }
    }
    if unit.graph.edition() != edition {
        merge_chains(unit, &order);
    }
    unit.flow.order = order;
}

fn is_there(code: &Code, block: Block) -> bool {
    block == Block::ENTRY || !code[block].predecessors.is_empty()
}

fn merge_chains(unit: &mut Unit, order: &[Block]) {
    for &block in order {
        while is_there(&unit.graph, block) && merge_next(unit, block) {}
    }
}

/// Joins a block with the one that only it leads to.
fn merge_next(Unit { graph, uses, context, .. }: &mut Unit, block: Block) -> bool {
    let is_own = |&next: &Block| {
        next != block && graph[next].predecessors.len() == 1 && graph[next].pinned.is_none()
    };
    let Some(next) =
        graph.jump_target(block).filter(is_own).filter(|_| context.allow("merge blocks"))
    else {
        return false;
    };
    for phi in std::mem::take(&mut graph[next].phis) {
        let input = graph.operand(phi, 0);
        uses.transfer(phi, input);
        graph.replace(phi, input);
    }
    graph.remove_edges(block);
    let (jump, first) = (graph.terminator(block), graph.start(next));
    graph.remove(jump);
    graph.move_tail(first, block);
    true
}

/// An edge that leads to `unreachable` is never taken.
fn drop_dead_ends(Unit { graph, context, .. }: &mut Unit, block: Block) {
    let end = graph.terminator(block);
    let is_dead = |graph: &Code, index| graph.is_dead_end(graph.successor(block, index));
    match graph[end].op {
        Op::Branch(_)
            if let Some(dead) = (0..2).find(|&index| is_dead(graph, index))
                && context.allow("drop a dead end") =>
        {
            if context.stage < Stage::Late {
                let operands = [graph.operand(end, 0), graph.bool(dead == 0)];
                let condition = graph.insert(end, Op::Binary(BinaryOp::Xor), TypeId::I1, &operands);
                graph.insert(end, Op::Assume, TypeId::VOID, &[condition]);
            }
            graph.keep_only_edge(block, 1 - dead);
        }
        Op::Switch if is_dead(graph, 0) => {
            for index in (1..graph[end].operands.len()).rev() {
                if is_dead(graph, index) && context.allow("drop a dead end") {
                    graph[end].operands.swap_remove(index);
                    graph.remove_edge(block, index);
                }
            }
        }
        _ => {}
    }
}

/// Leads the edges into a block that only jumps straight to its target. What enters a loop or
/// closes one stays, so that loops keep their preheaders and latches.
fn skip_if_empty(Unit { graph, flow, uses, context, .. }: &mut Unit, block: Block) {
    const MOST_INPUTS: usize = 512;
    let Some(next) = graph.jump_target(block).filter(|&next| !flow.is_reentered(next)) else {
        return;
    };
    let data = &graph[block];
    let can_move = |edge: &Edge| {
        graph.can_redirect(edge.block)
            || matches!(graph[graph.terminator(edge.block)].op, Op::Invoke(_))
    };
    if block == Block::ENTRY
        || data.pinned.is_some()
        || flow.is_reentered(block)
        || graph.work_of(block).next().is_some()
        || data.predecessors.len() > 1
            && data.predecessors.len() * graph[next].phis.len() > MOST_INPUTS
        || data.phis.len() * graph[next].phis.len() > MOST_INPUTS
        || !data.predecessors.iter().all(can_move)
    {
        return;
    }
    let inputs = graph.inputs(block, 0);
    let is_only_passed_on =
        |&phi: &Value| uses.of(phi) as usize == inputs.iter().filter(|&&it| it == phi).count();
    if !data.phis.iter().all(is_only_passed_on) || !context.allow("skip an empty block") {
        return;
    }
    while let Some(&edge) = graph[block].predecessors.last() {
        let last = graph[block].predecessors.len() - 1;
        let through = |&input: &Value| {
            if graph[input].block() == Some(block) { graph.operand(input, last) } else { input }
        };
        let own: Operands = inputs.iter().map(through).collect();
        inputs.iter().zip(&own).filter(|it| it.0 == it.1).for_each(|it| uses.add(*it.1));
        inputs
            .iter()
            .zip(&own)
            .filter(|it| it.0 != it.1 && uses.of(*it.0) > 1)
            .map(|it| *it.1)
            .collect::<Operands>()
            .into_iter()
            .for_each(|it| uses.add(it));
        graph.redirect(edge.block, edge.index as usize, next, &own);
    }
    graph.remove_edges(block);
    let start = graph.start(next);
    graph.evict_remarks(block, start);
}
