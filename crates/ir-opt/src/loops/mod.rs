//! The passes for loops, in their order.
//!
//! Each pass goes through all the loops of a function with one analysis. A pass that changes edges
//! takes only innermost loops, which share no blocks, or else does what leaves the others whole.

mod counters;
mod hoist;
mod registers;
mod rotate;
mod unroll;
mod unswitch;
mod vectorize;
mod widen;

use ir::OpFlags;
use ir::debug::{Nodes, Table};

use crate::analysis::loops::{LoopId, Loops};
use crate::graph::{Block, Edge, Graph, Op, Value};
use crate::simplify::Basics;
use crate::unit::Unit;

pub use vectorize::trees::run as vectorize_trees;

/// A loop of more blocks is left alone, so that deep nests cost no more than their size.
const MOST_BLOCKS: usize = 1500;
/// A nest is unrolled one level at a time.
const UNROLLED_LEVELS: usize = 3;

/// A loop that is entered by one jump, from its *preheader*.
#[derive(Clone, Copy)]
struct Shape {
    id: LoopId,
    header: Block,
    preheader: Block,
    /// The preheader's terminator.
    entry: Value,
    is_innermost: bool,
}

/// Takes a function that has been swept, and leaves it so.
pub fn run(unit: &mut Unit, basics: &mut Basics) {
    unit.flow.update(&mut unit.graph);
    if !unit.flow.has_cycles {
        return;
    }
    let own = &Table::default();
    let settle = |unit: &mut Unit, basics: &mut Basics, rounds| {
        basics.duplicator.repair(unit);
        basics.sweeper.run(unit);
        basics.simplify(unit, own, rounds);
    };
    hoist::run(unit);
    if each(unit, |unit, shape| rotate::run(unit, &mut basics.duplicator, shape)) {
        settle(unit, basics, 1);
        hoist::run(unit);
    }
    for _ in 0..UNROLLED_LEVELS {
        if !each(unit, |unit, shape| {
            counters::skip_to_end(unit, shape)
                .or_else(|| unroll::run(unit, &mut basics.duplicator, shape))
        }) {
            break;
        }
        settle(unit, basics, 3);
    }
    if each(unit, |unit, shape| unswitch::run(unit, &mut basics.duplicator, shape)) {
        settle(unit, basics, 2);
        hoist::run(unit);
    }
    if registers::run(unit) {
        basics
            .promoter
            .run(unit, Nodes { module: &unit.context.module.debug.nodes, function: own });
        settle(unit, basics, 1);
    }
    if vectorize::run(unit) | widen::run(unit) {
        settle(unit, basics, 2);
        hoist::run(unit);
    }
    basics.sweeper.run(unit);
}

/// That a parameter is `noalias` is forgotten when its function is inlined, so loops gain from it now.
/// Takes a function that has been swept, and leaves it so.
pub fn hoist_early(unit: &mut Unit, basics: &mut Basics) {
    let Unit { graph, flow, .. } = &*unit;
    if flow.has_cycles && graph.params.iter().any(|&it| graph[it].flags.contains(OpFlags::NO_ALIAS))
    {
        hoist::run(unit);
        basics.sweeper.run(unit);
    }
}

/// Says whether `pass` changed any loop.
fn each(unit: &mut Unit, mut pass: impl FnMut(&mut Unit, Shape) -> Option<()>) -> bool {
    shapes(unit).into_iter().filter(|&shape| pass(unit, shape).is_some()).count() > 0
}

/// The loops, inner ones first. Those that lack a preheader are given one, if they can be.
fn shapes(unit: &mut Unit) -> Vec<Shape> {
    unit.find_loops();
    let Unit { graph, loops, .. } = unit;
    for id in loops.ids() {
        let edges: Vec<_> = entering(graph, loops, id).collect();
        let is_movable = |edge: &Edge| {
            graph.can_redirect(edge.block)
                || edge.index == 0
                    && matches!(graph[graph.terminator(edge.block)].op, Op::Invoke(_))
        };
        match edges[..] {
            _ if !edges.iter().all(is_movable) => {}
            [only] if graph.jump_target(only.block).is_some() => {}
            [only] => _ = graph.split_edge(only.block, only.index as usize),
            _ => _ = graph.gather_edges(&edges),
        }
    }
    unit.find_loops();
    let Unit { graph, loops, .. } = unit;
    let shape = |id| {
        let mut edges = entering(graph, loops, id);
        let preheader = edges
            .next()
            .filter(|it| edges.next().is_none() && graph.jump_target(it.block).is_some())?
            .block;
        let (header, is_innermost) = (loops.list[id].header, loops.list[id].is_innermost);
        let shape =
            Shape { id, header, preheader, entry: graph.terminator(preheader), is_innermost };
        (loops.blocks(id).len() <= MOST_BLOCKS && graph[header].pinned.is_none()).then_some(shape)
    };
    loops.ids().filter_map(shape).collect()
}

fn entering(graph: &Graph, loops: &Loops, id: LoopId) -> impl Iterator<Item = Edge> {
    graph[loops.list[id].header]
        .predecessors
        .iter()
        .copied()
        .filter(move |edge| !loops.contains(id, edge.block))
}

impl Shape {
    fn latches(self, graph: &Graph) -> impl Iterator<Item = Block> {
        graph.predecessors(self.header).filter(move |&from| from != self.preheader)
    }

    /// The latch, if there is only one.
    fn latch(self, graph: &Graph) -> Option<Block> {
        self.latches(graph).next().filter(|_| graph[self.header].predecessors.len() == 2)
    }

    /// The index among the header's predecessors of the edge that enters.
    fn entering_index(self, graph: &Graph) -> usize {
        graph[self.preheader].successors[0].index as usize
    }

    /// Whether each turn that goes on to another passes `block`.
    fn always_passes(self, Unit { graph, flow, .. }: &Unit, block: Block) -> bool {
        const MOST_LATCHES: usize = 16;
        graph[self.header].predecessors.len() <= MOST_LATCHES
            && self.latches(graph).all(|latch| flow.dominates(block, latch))
    }

    fn nodes<'a>(
        self,
        Unit { graph, loops, .. }: &'a Unit,
    ) -> impl Iterator<Item = Value> + Clone + 'a {
        loops.blocks(self.id).iter().flat_map(|&block| graph.nodes_of(block))
    }

    /// What the loop costs, unless that is more than `limit`.
    fn cost_within(self, unit: &Unit, limit: u32) -> Option<u32> {
        self.nodes(unit).try_fold(0, |sum, value| {
            Some(sum + unit.graph.cost(value)).filter(|&sum| sum <= limit)
        })
    }

    /// The edges that leave it, as their sources have them.
    fn exits<'a>(self, Unit { graph, loops, .. }: &'a Unit) -> impl Iterator<Item = Edge> + 'a {
        loops.blocks(self.id).iter().flat_map(move |&block| {
            let outward =
                (0..).zip(graph.successors(block)).filter(move |it| !loops.contains(self.id, it.1));
            outward.map(move |(index, _)| Edge { block, index })
        })
    }
}
