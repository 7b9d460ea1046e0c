//! Jump threading. Where an edge into a join already decides a branch there or just after, it gets
//! copies of the blocks on the way, which end without the branch.
//!
//! Paths are found during the walk, which has the facts, and copied after it. None passes a block
//! that is re-entered, so no loop gains a second entry.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::analysis::bounds::Bounds;
use crate::duplicate::{Duplicator, can_copy};
use crate::graph::{Block, Edge, Graph, Op, Value, empty, refill};
use crate::rules::Builder;
use crate::rules::facts::Facts;
use crate::unit::{Stage, Unit};

/// The most that the blocks of one path may [cost](Graph::cost).
const BUDGET: u32 = 6;
const LONGEST_PATH: usize = 4;
const MOST_CASES: usize = 64;
const MOST_PHIS: usize = 32;
/// A condition is worked out through so many operations.
const DEEPEST: u32 = 4;

type Path = SmallVec<[Edge; LONGEST_PATH + 1]>;

#[derive(Default)]
pub struct Threader {
    /// For each block, once it is known.
    costs: Vec<Option<u32>>,
    /// An edge as its source has it, and the blocks that it is known to lead through.
    paths: Vec<(Edge, SmallVec<[Block; LONGEST_PATH + 1]>)>,
    /// By block, and the block that the copy leads to.
    copies: FxHashMap<(Block, Block), Block>,
    originals: FxHashMap<Block, Block>,
}

/// The values at the end of a path, whose edges are as their targets have them.
struct Along<'a, 'b, 'm>(&'a Builder<'b, 'm>, &'a [Edge]);

impl Along<'_, '_, '_> {
    /// Looks through the PHIs of the path.
    fn source(&self, value: Value) -> Value {
        let graph = &*self.0.graph;
        self.1.iter().rfold(graph.resolve(value), |value, edge| match graph[value].op {
            Op::Phi if graph[value].block() == Some(edge.block) => {
                graph.operand(value, edge.index as usize)
            }
            _ => value,
        })
    }

    fn bounds(&self, value: Value, depth: u32) -> Bounds {
        let (b, value) = (self.0, self.source(value));
        let is_on_path = self.1.iter().any(|edge| b[value].block() == Some(edge.block));
        if !is_on_path || depth == DEEPEST || !b[value].op.is_pure() {
            return b.bounds(value);
        } else if let Some((predicate, x, y)) = b.as_comparison(value)
            && let Some(truth) =
                b.facts.outcomes(b, self.source(x), self.source(y)).decide(predicate)
        {
            return Bounds::exactly(1, truth.into());
        }
        Facts::work_out_from(b, value, |index| self.bounds(b[value].operands[index], depth + 1))
    }

    /// The index of the edge that a block is left by.
    fn exit(&self, end: Value) -> Option<usize> {
        let operands = &self.0[end].operands;
        let known = || self.bounds(operands[0], 0).constant();
        match self.0[end].op {
            Op::Branch(_) if self.0.is_undef(self.source(operands[0])) => Some(1),
            Op::Branch(_) => Some(1 - known()? as usize),
            Op::Switch if operands.len() <= MOST_CASES => {
                let known = known()?;
                Some(
                    operands[1..]
                        .iter()
                        .position(|&case| self.0.as_u64(case) == Some(known))
                        .map_or(0, |at| at + 1),
                )
            }
            _ => None,
        }
    }
}

fn cost(graph: &Graph, block: Block) -> u32 {
    const LONGEST: usize = 4 * BUDGET as usize;
    let work = graph.work_of(block).take(LONGEST + 1);
    if work.clone().count() > LONGEST
        || graph[block].phis.len() > MOST_PHIS
        || !can_copy(graph, block)
    {
        return BUDGET + 1;
    }
    // The comparison goes with its branch.
    work.filter(|&value| !matches!(graph[value].op, Op::Compare(_)))
        .map(|value| graph.cost(value))
        .sum()
}

impl Threader {
    pub fn begin(&mut self, blocks: usize) {
        refill(&mut self.costs, blocks, None);
    }

    pub fn consider(&mut self, b: &Builder, from: Block, index: usize) {
        if !b.can_redirect(from) || b.context.stage == Stage::Last {
            return;
        }
        let budget = if b.context.wants_small_code() { 1 } else { BUDGET };
        let (mut path, mut spent, mut decided) =
            (Path::from_slice(&[b[from].successors[index]]), 0, 0);
        while let Some(&Edge { block, .. }) = path.last().filter(|_| path.len() <= LONGEST_PATH) {
            let end = b.terminator(block);
            if b.flow.is_reentered(block) || !b.can_redirect(block) {
                break;
            }
            spent += *self.costs[block.at()].get_or_insert_with(|| cost(b, block));
            let is_jump = b[end].op == Op::Jump;
            let exit = if spent > budget {
                None
            } else if is_jump {
                Some(0)
            } else {
                Along(b, &path).exit(end)
            };
            let Some(exit) = exit else { break };
            path.push(b[block].successors[exit]);
            decided = if is_jump { decided } else { path.len() };
        }
        if decided > 0 {
            let blocks = path[..decided].iter().map(|edge| edge.block).collect();
            self.paths.push((Edge { block: from, index: index as u32 }, blocks));
        }
    }

    pub fn apply(&mut self, unit: &mut Unit, duplicator: &mut Duplicator) {
        empty(&mut self.copies);
        empty(&mut self.originals);
        for (from, blocks) in std::mem::take(&mut self.paths) {
            let graph = &mut unit.graph;
            let exits: Option<SmallVec<[_; LONGEST_PATH]>> =
                blocks.windows(2).map(|it| self.only_way(graph, it[0], it[1])).collect();
            let is_there = graph[from.block]
                .successors
                .get(from.index as usize)
                .is_some_and(|it| it.block == blocks[0]);
            let Some(exits) = exits.filter(|_| is_there && unit.context.allow("thread a jump"))
            else {
                continue;
            };
            let mut next = blocks[blocks.len() - 1];
            for (&block, exit) in blocks.iter().zip(exits).rev() {
                next = *self.copies.entry((block, next)).or_insert_with(|| {
                    let copy = duplicator.copy_block(graph, block);
                    let (end, inputs) = (graph.terminator(copy), graph.inputs(block, exit));
                    graph.redefine(end, Op::Jump, &[]);
                    graph.add_edge(copy, next, &inputs);
                    self.originals.insert(copy, block);
                    copy
                });
            }
            let inputs = graph.inputs(from.block, from.index as usize);
            graph.redirect(from.block, from.index as usize, next, &inputs);
        }
        duplicator.repair(unit);
    }

    /// The index of an edge from `block` to `target` or a copy of it, unless such edges differ.
    fn only_way(&self, graph: &Graph, block: Block, target: Block) -> Option<usize> {
        let leads_there = |it: Block| *self.originals.get(&it).unwrap_or(&it) == target;
        let mut ways =
            graph.successors(block).enumerate().filter(|it| leads_there(it.1)).map(|it| it.0);
        let first = ways.next().filter(|_| graph.can_redirect(block))?;
        ways.all(|other| graph.inputs(block, other) == graph.inputs(block, first)).then_some(first)
    }
}
