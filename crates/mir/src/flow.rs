//! The control-flow graph, and its division into trees.
//!
//! A block with one predecessor and no parameters continues that predecessor's tree, and so
//! starts as the predecessor ended. Every other block is the root of a tree. A *position* is the
//! index of an instruction in the stream.
//!
//! In a diamond, the top and both arms are one tree, and the block where they meet starts another.

use std::ops::Range;

use crate::generic::{Jump, Label};
use crate::{Block, Function, Isa, op};

/// Stands for no position or block, and compares above all of them.
pub const NEVER: u32 = u32::MAX;

/// A block. Nodes are numbered in the order of the stream.
#[derive(Clone, Copy)]
pub struct Node {
    pub block: Block,
    /// The position of its label.
    pub start: u32,
    pub end: u32,
    /// The position of the first instruction that can leave it: its branch, or its terminator.
    pub exit: u32,
    /// The node at the root of its tree.
    pub root: u32,
    /// The end of the last block in the part of the tree that it leads to.
    pub horizon: u32,
    /// How many different blocks lead to it.
    pub predecessor_count: u32,
    /// The one of them that is last in the stream. Unless that is earlier, control can come back.
    pub last_predecessor: u32,
    pub first_predecessor: u32,
    /// It is a root, and some edge to it can take no code.
    pub is_sealed: bool,
    first_successor: u32,
    successor_end: u32,
}

#[derive(Default)]
pub struct Flow {
    pub nodes: Vec<Node>,
    node_of: Vec<u32>,
    successors: Vec<u32>,
}

impl Flow {
    pub fn compute(&mut self, function: &Function, isa: &Isa) {
        self.find_blocks(function);
        self.find_edges(function, isa);
        self.find_trees(function);
    }

    /// Brings the positions up to date, after a pass that changed no block's exits.
    pub fn follow(&mut self, function: &Function) {
        let labels = (0..).zip(&function.insts).filter(|(_, inst)| inst.opcode == op::LABEL);
        let mut start = 0;
        let ends =
            labels.skip(1).map(|(position, _)| position).chain([function.insts.len() as u32]);
        for (node, end) in self.nodes.iter_mut().zip(ends) {
            (node.start, node.exit, node.end) = (start, end - (node.end - node.exit), end);
            (node.horizon, start) = (end, end);
        }
        self.find_horizons();
    }

    #[inline]
    pub fn node_of(&self, block: Block) -> usize {
        self.node_of[block.as_u32() as usize] as usize
    }

    /// Each different successor, once. That of a jump comes before that of a branch.
    #[inline]
    pub fn successors(&self, node: usize) -> impl Iterator<Item = usize> + Clone {
        self.successors[self.edges(node)].iter().map(|&successor| successor as usize)
    }

    pub fn successor(&self, node: usize, index: usize) -> Option<usize> {
        self.successors[self.edges(node)].get(index).map(|&successor| successor as usize)
    }

    /// The numbers of its edges, in the order of [`Self::successors`].
    #[inline]
    pub fn edges(&self, node: usize) -> Range<usize> {
        self.nodes[node].first_successor as usize..self.nodes[node].successor_end as usize
    }

    #[inline]
    pub fn is_root(&self, node: usize) -> bool {
        self.nodes[node].root as usize == node
    }

    fn find_blocks(&mut self, function: &Function) {
        self.nodes.clear();
        self.node_of.clear();
        self.node_of.resize(function.blocks.len(), NEVER);
        for (start, inst) in (0..).zip(&function.insts) {
            if let Some(Label { block }) = inst.view() {
                let index = self.nodes.len() as u32;
                self.node_of[block.as_u32() as usize] = index;
                self.nodes.push(Node {
                    block,
                    start,
                    end: 0,
                    exit: 0,
                    root: index,
                    horizon: 0,
                    predecessor_count: 0,
                    last_predecessor: NEVER,
                    first_predecessor: NEVER,
                    is_sealed: function.blocks[block].is_landing_pad,
                    first_successor: 0,
                    successor_end: 0,
                });
            }
        }
        let mut end = function.insts.len() as u32;
        for node in self.nodes.iter_mut().rev() {
            (node.end, node.horizon, node.exit) = (end, end, end - 1);
            end = node.start;
        }
    }

    fn find_edges(&mut self, function: &Function, isa: &Isa) {
        self.successors.clear();
        for index in 0..self.nodes.len() {
            self.nodes[index].first_successor = self.successors.len() as u32;
            let end = self.nodes[index].end as usize;
            let (before, last) = (&function.insts[end - 2], &function.insts[end - 1]);
            if let Some(Jump { target, .. }) = last.view() {
                self.add_edge(index, target);
                let add_branch = |target| {
                    self.nodes[index].exit = end as u32 - 2;
                    self.add_edge(index, target);
                };
                function.for_each_target(isa, before, add_branch);
            } else {
                function.for_each_target(isa, last, |target| {
                    self.add_edge(index, target);
                    // Selection has made jump tables and indirect jumps look alike.
                    let node = self.node_of(target);
                    self.nodes[node].is_sealed |= function.blocks[target].address_of.is_some();
                });
            }
            self.nodes[index].successor_end = self.successors.len() as u32;
        }
    }

    #[inline]
    fn add_edge(&mut self, from: usize, to: Block) {
        let successor = self.node_of(to);
        let target = &mut self.nodes[successor];
        if target.last_predecessor != from as u32 {
            target.last_predecessor = from as u32;
            target.first_predecessor = target.first_predecessor.min(from as u32);
            target.predecessor_count += 1;
            self.successors.push(successor as u32);
        }
    }

    fn find_trees(&mut self, function: &Function) {
        for index in 0..self.nodes.len() {
            let node = self.nodes[index];
            let data = &function.blocks[node.block];
            let has_parent = node.predecessor_count == 1 && node.last_predecessor < index as u32;
            if has_parent && data.param_count == 0 && !data.is_landing_pad {
                self.nodes[index].root = self.nodes[node.last_predecessor as usize].root;
                self.nodes[index].is_sealed = false;
            }
        }
        self.find_horizons();
    }

    #[inline]
    fn find_horizons(&mut self) {
        for index in (0..self.nodes.len()).rev() {
            if !self.is_root(index) {
                let Node { last_predecessor, horizon, .. } = self.nodes[index];
                let parent = &mut self.nodes[last_predecessor as usize];
                parent.horizon = parent.horizon.max(horizon);
            }
        }
    }
}
