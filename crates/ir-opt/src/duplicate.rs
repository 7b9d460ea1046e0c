//! Copies blocks within a function, and then mends the uses of what they define.
//!
//! A value and its copies are the definitions of one variable. Until [`Duplicator::repair`], a use
//! outside the defining block names the original, and means whichever of them ran last. So a pass
//! copies blocks and joins them as it likes, without a thought for values.

use cranelift_entity::EntityRef;
use ir::{FunctionHints, Type};

use crate::graph::{Block, Graph, Op, Value, refill};
use crate::unit::Unit;

#[derive(Default)]
pub struct Duplicator {
    /// Each original with one of its copies.
    copies: Vec<(Value, Value)>,
    /// For each value, its latest copy. During repair, whether it has any.
    latest: Vec<Option<Value>>,
    /// The original, whether the use is weak, the user, and the index of the operand.
    uses: Vec<(Value, bool, Value, u32)>,
    blocks: Vec<Option<Block>>,
}

/// Whether a block may be copied.
pub fn can_copy(graph: &Graph, block: Block) -> bool {
    let unique = FunctionHints::CONVERGENT | FunctionHints::NO_DUPLICATE;
    graph[block].pinned.is_none()
        && graph.nodes_of(block).all(|value| match graph[value].op {
            Op::Outcome | Op::LandingPad(_) | Op::Alloca { .. } => false,
            Op::Invoke(_) | Op::CallBranch(_) | Op::IndirectBranch => false,
            Op::Call(call) => {
                let (flags, hints) = crate::analysis::summary::attributes_of_call(graph, value);
                !hints.intersects(unique)
                    && !flags.contains(ir::FunctionFlags::RETURNS_TWICE)
                    && call.tail != ir::TailKind::MustTail
                    && !matches!(graph.type_of(value), Type::Token)
                    // An author may define a label in it.
                    && !matches!(graph[graph.operand(value, 0)].op, Op::Blob(_) if defines_label(graph, value))
            }
            _ => true,
        })
}

fn defines_label(graph: &Graph, call: Value) -> bool {
    let Op::Blob(index) = graph[graph.operand(call, 0)].op else { return false };
    matches!(&*graph.blobs[index as usize], crate::graph::Blob::Assembly(it) if it.template.contains(&b':'))
}

impl Duplicator {
    /// A copy without edges. Its PHIs are in the same order.
    pub fn copy_block(&mut self, graph: &mut Graph, block: Block) -> Block {
        let copy = graph.new_block();
        self.latest.resize(self.latest.len().max(graph.nodes.len()), None);
        for index in 0..graph[block].phis.len() {
            let phi = graph[block].phis[index];
            let ty = graph.ty(phi);
            let made = graph.new_phi(copy, ty, &[]);
            self.note(phi, made);
        }
        let mut cursor = graph.cursor(block);
        while let Some(value) = cursor.next(graph) {
            let made = graph.create_like(value);
            for index in 0..graph[made].operands.len() {
                let operand = graph.operand(made, index);
                let own =
                    self.latest[operand.index()].filter(|_| graph[operand].block() == Some(block));
                graph[made].operands[index] = own.unwrap_or(operand);
            }
            graph.put_last(copy, made);
            if graph.ty(value) != ir::TypeId::VOID {
                self.note(value, made);
            }
        }
        copy
    }

    /// Says that `copy`, which is in another block, stands for `original`.
    pub fn note(&mut self, original: Value, copy: Value) {
        self.latest.resize(self.latest.len().max(original.index() + 1), None);
        self.latest[original.index()] = Some(copy);
        self.copies.push((original, copy));
    }

    /// Copies blocks with the edges out of them. One that led to any of them leads to its copy.
    /// Gives the copies, in order.
    pub fn copy_region(&mut self, graph: &mut Graph, region: &[Block]) -> Vec<Block> {
        self.blocks.resize(self.blocks.len().max(graph.blocks.len()), None);
        let copies: Vec<_> = region.iter().map(|&block| self.copy_block(graph, block)).collect();
        region
            .iter()
            .zip(&copies)
            .for_each(|(block, &copy)| self.blocks[block.index()] = Some(copy));
        for (&block, &copy) in region.iter().zip(&copies) {
            for index in 0..graph[block].successors.len() {
                let (target, inputs) = (graph.successor(block, index), graph.inputs(block, index));
                graph.add_edge(copy, self.blocks[target.index()].unwrap_or(target), &inputs);
            }
        }
        region.iter().for_each(|block| self.blocks[block.index()] = None);
        copies
    }

    /// Gives each use the definition that reaches it.
    pub fn repair(&mut self, Unit { graph, flow, ssa, .. }: &mut Unit) {
        if self.copies.is_empty() {
            return;
        }
        flow.update(graph);
        self.latest.resize(graph.nodes.len(), None);
        for &block in &flow.order {
            for user in graph.all_of(block) {
                let node = &graph[user];
                for (index, &operand) in (0..).zip(&node.operands) {
                    let operand = graph.resolve(operand);
                    if self.latest[operand.index()].is_some()
                        && (node.op == Op::Phi || graph[operand].block() != Some(block))
                    {
                        self.uses.push((
                            operand,
                            matches!(node.op, Op::Note(_) | Op::Within),
                            user,
                            index,
                        ));
                    }
                }
            }
        }
        self.uses.sort_unstable();
        self.copies.sort_unstable();
        for uses in self.uses.chunk_by(|a, b| a.0 == b.0) {
            let original = uses[0].0;
            let copies = &self.copies[self.copies.partition_point(|it| it.0 < original)..];
            let copies = copies.iter().take_while(|it| it.0 == original).map(|it| it.1);
            let placed = copies.chain([original]).filter_map(|it| Some((graph[it].block()?, it)));
            ssa.begin(graph, flow, placed.filter(|it| flow.is_reachable(it.0)));
            for &(_, is_weak, user, index) in uses {
                let (Some(block), ty) = (graph[user].block(), graph.ty(original)) else { continue };
                graph[user].operands[index as usize] = if is_weak {
                    ssa.finish(graph, flow);
                    ssa.peek(flow, block).unwrap_or_else(|| graph.undef(ty))
                } else if graph[user].op == Op::Phi {
                    let from = graph[block].predecessors[index as usize].block;
                    ssa.reaching(graph, flow, ty, from, true)
                } else {
                    ssa.reaching(graph, flow, ty, block, false)
                };
            }
            ssa.finish(graph, flow);
        }
        self.uses.clear();
        self.copies.clear();
        refill(&mut self.latest, 0, None);
    }
}
