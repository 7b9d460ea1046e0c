//! Estimates what an instruction costs in each block and on each edge.
//!
//! One unit of *mass* enters the function and divides at each branch. A loop keeps all the mass
//! that reaches its header, and its exits share that same mass. A weight is the mass times a factor
//! for each enclosing loop, plus a little for the size of the code.
//!
//! The stream may put a merge before some of its predecessors, so *earlier* and *backward* here
//! refer to reverse post-order.

use crate::flow::{Flow, NEVER};
use crate::{Function, Inst, Isa, Traits, op};

const LOG2_TRIPS: u32 = 3;
const DEEPEST: u32 = 10;
/// The weight that stands for an instruction's bytes.
const SIZE: f32 = 0.15;
/// The odds of a rare successor against an ordinary one.
const RARE: f32 = 1.0 / 128.0;
/// The odds of a block that makes a call, which is more often the slow path than the fast one.
const CALLING: f32 = 0.5;
/// However many tests lead to a loop, its header runs at least this often.
const LEAST_LOOP: f32 = 1.0;

/// What an instruction costs on an edge that needs a block, and a jump, for it.
const DETOUR: f32 = 2.0;

#[derive(Clone, Copy, Default)]
pub struct Incoming {
    pub from: u32,
    /// Of an instruction on the edge.
    pub cost: f32,
}

#[derive(Clone, Copy, Default)]
pub struct Outgoing {
    pub to: u32,
    pub weight: f32,
    /// Its part of the weight that reaches its target from earlier blocks. A backward edge has all.
    pub share: f32,
}

impl Outgoing {
    /// How often it is taken in one call of the function.
    pub fn frequency(&self) -> f32 {
        self.weight - SIZE
    }
}

#[derive(Clone, Copy)]
struct Node {
    /// Its index in reverse post-order.
    rank: u32,
    /// The header of the innermost loop around it. A header is not around itself.
    enclosing: u32,
    /// An outer header, or itself: the union-find link while loops are found.
    link: u32,
    is_header: bool,
    depth: u32,
    odds: f32,
    branch_odds: f32,
    mass: f32,
    /// For a header, the sum of the odds of its loop's exits.
    exit_odds: f32,
    weight: f32,
    /// The sum of the weights of the edges that reach it from earlier blocks.
    inflow: f32,
    /// Where its edges end in `incoming`.
    incoming_end: u32,
}

#[derive(Default)]
pub struct Weights {
    nodes: Vec<Node>,
    incoming: Vec<Incoming>,
    /// Parallel to the successors in [`Flow`].
    outgoing: Vec<Outgoing>,
    /// The nodes in reverse post-order.
    order: Vec<u32>,
    /// Nodes, each with how many of its edges the search has followed.
    path: Vec<(u32, u32)>,
    stack: Vec<u32>,
}

impl Weights {
    #[inline]
    pub fn of(&self, node: usize) -> f32 {
        self.nodes[node].weight
    }

    pub fn of_edge(&self, edge: usize) -> f32 {
        self.outgoing[edge].weight
    }

    #[inline]
    pub fn rank(&self, node: usize) -> u32 {
        self.nodes[node].rank
    }

    #[inline]
    fn is_forward(&self, from: usize, to: usize) -> bool {
        self.rank(from) < self.rank(to)
    }

    #[inline]
    pub fn is_header(&self, node: usize) -> bool {
        self.nodes[node].is_header
    }

    /// How many loops hold a node.
    pub fn depth(&self, node: usize) -> u32 {
        self.nodes[node].depth
    }

    /// Whether a node is cold, or leads only to such nodes.
    pub fn is_rare(&self, node: usize) -> bool {
        self.nodes[node].odds <= RARE
    }

    /// How often a node runs in one call of the function.
    pub fn frequency(&self, node: usize) -> f32 {
        self.nodes[node].weight - SIZE
    }

    #[inline]
    pub fn node_ranked(&self, rank: usize) -> usize {
        self.order[rank] as usize
    }

    #[inline]
    pub fn incoming(&self, node: usize) -> &[Incoming] {
        let start = node.checked_sub(1).map_or(0, |previous| self.nodes[previous].incoming_end);
        &self.incoming[start as usize..self.nodes[node].incoming_end as usize]
    }

    #[inline]
    pub fn outgoing(&self, flow: &Flow, node: usize) -> &[Outgoing] {
        &self.outgoing[flow.edges(node)]
    }

    pub fn compute(&mut self, function: &Function, isa: &Isa, flow: &Flow) {
        self.nodes.clear();
        let mut edge_count = 0;
        for (index, node) in (0..).zip(&flow.nodes) {
            let data = &function.blocks[node.block];
            let never_returns = function.insts[node.end as usize - 1].opcode == op::UNREACHABLE;
            let is_call = |inst: &Inst| isa.descriptor(inst.opcode).is(Traits::CALL);
            let has_call =
                || function.insts[node.start as usize..node.end as usize].iter().any(is_call);
            self.nodes.push(Node {
                rank: NEVER,
                enclosing: NEVER,
                link: index,
                is_header: false,
                depth: 0,
                odds: if data.is_cold || data.is_landing_pad || never_returns {
                    RARE
                } else if node.predecessor_count == 1 && has_call() {
                    CALLING
                } else {
                    1.0
                },
                branch_odds: data.branch_odds.ratio(),
                mass: if index == 0 { 1.0 } else { 0.0 },
                exit_odds: 0.0,
                weight: 0.0,
                inflow: 0.0,
                incoming_end: edge_count,
            });
            edge_count += node.predecessor_count;
        }
        self.incoming.resize(edge_count as usize, Incoming::default());
        self.outgoing.resize(edge_count as usize, Outgoing::default());
        self.find_order(flow);
        for from in 0..flow.nodes.len() {
            for to in flow.successors(from) {
                self.nodes[to].is_header |= !self.is_forward(from, to);
                self.add_incoming(to, Incoming { from: from as u32, cost: 0.0 });
            }
        }
        for node in self.order.iter().rev().map(|&node| node as usize) {
            if !flow.edges(node).is_empty() && flow.successors(node).all(|to| self.is_rare(to)) {
                self.nodes[node].odds = RARE;
            }
        }
        self.find_loops();
        self.spread_mass(flow);
    }

    /// Blocks that the first cannot reach come before it.
    fn find_order(&mut self, flow: &Flow) {
        self.order.clear();
        for start in 0..self.nodes.len() {
            let mut next = Some(start);
            while next.is_some() || !self.path.is_empty() {
                if let Some(node) = next.filter(|&node| self.nodes[node].rank == NEVER) {
                    self.nodes[node].rank = 0;
                    self.path.push((node as u32, 0));
                }
                let Some((node, followed)) = self.path.last_mut() else { break };
                next = flow.successor(*node as usize, *followed as usize);
                *followed += 1;
                if next.is_none() {
                    self.order.push(*node);
                    self.path.pop();
                }
            }
        }
        self.order.reverse();
        for (rank, &node) in (0..).zip(&self.order) {
            self.nodes[node as usize].rank = rank;
        }
    }

    fn add_incoming(&mut self, node: usize, edge: Incoming) {
        self.incoming[self.nodes[node].incoming_end as usize] = edge;
        self.nodes[node].incoming_end += 1;
    }

    fn outermost(&mut self, mut node: u32) -> u32 {
        while self.nodes[node as usize].link != node {
            let parent = self.nodes[node as usize].link;
            self.nodes[node as usize].link = self.nodes[parent as usize].link;
            node = parent;
        }
        node
    }

    /// A loop is the blocks after its header that can reach the header. Inner ones come first.
    fn find_loops(&mut self) {
        let mut stack = std::mem::take(&mut self.stack);
        for rank in (0..self.order.len()).rev() {
            let header = self.order[rank];
            stack.extend(self.nodes[header as usize].is_header.then_some(header));
            while let Some(node) = stack.pop() {
                for index in 0..self.incoming(node as usize).len() {
                    let source = self.outermost(self.incoming(node as usize)[index].from);
                    if self.is_forward(header as usize, source as usize) {
                        let member = &mut self.nodes[source as usize];
                        (member.enclosing, member.link) = (header, header);
                        stack.push(source);
                    }
                }
            }
        }
        self.stack = stack;
        for index in self.order.iter().map(|&node| node as usize) {
            let Node { enclosing, is_header, .. } = self.nodes[index];
            let outer = self.nodes.get(enclosing as usize).map_or(0, |header| header.depth);
            self.nodes[index].depth = outer + u32::from(is_header);
        }
    }

    /// How many loops hold an edge, and the header of the outermost one that it leaves.
    fn classify(&self, from: usize, to: usize) -> (u32, Option<usize>) {
        let (source, target) = (&self.nodes[from], &self.nodes[to]);
        let depth = (target.depth - u32::from(target.is_header && source.rank < target.rank))
            .min(source.depth);
        if depth == source.depth {
            return (depth, None);
        }
        let innermost = if source.is_header { from } else { source.enclosing as usize };
        let levels = (source.depth - depth - 1).min(DEEPEST);
        (depth, Some((0..levels).fold(innermost, |left, _| self.nodes[left].enclosing as usize)))
    }

    /// What is known of each edge from a node, apart from its target. None is above 1.
    fn odds_of_edges(&self, flow: &Flow, from: usize) -> impl Iterator<Item = f32> + Clone + use<> {
        let odds = if flow.edges(from).len() == 2 { self.nodes[from].branch_odds } else { 1.0 };
        [odds.recip().min(1.0), odds.min(1.0)].into_iter().chain(std::iter::repeat(1.0))
    }

    fn spread_mass(&mut self, flow: &Flow) {
        let trips = |depth: u32| (1u32 << (LOG2_TRIPS * depth.min(DEEPEST))) as f32;
        let weigh = |mass: f32, depth: u32| mass * trips(depth) + SIZE;
        for from in 0..self.nodes.len() {
            for (to, odds) in flow.successors(from).zip(self.odds_of_edges(flow, from)) {
                if let (_, Some(header)) = self.classify(from, to) {
                    self.nodes[header].exit_odds += odds * self.nodes[to].odds;
                }
            }
            self.nodes[from].incoming_end -= flow.nodes[from].predecessor_count;
        }
        for rank in 0..self.order.len() {
            let from = self.order[rank] as usize;
            let Node { mut mass, odds, depth, is_header, .. } = self.nodes[from];
            if is_header && odds > RARE {
                mass = mass.max(LEAST_LOOP / trips(depth));
            }
            self.nodes[from].weight = weigh(mass, depth);
            let edges = flow.successors(from).zip(self.odds_of_edges(flow, from));
            let staying = edges.clone().filter(|&(to, _)| self.classify(from, to).1.is_none());
            let total: f32 = staying.map(|(to, odds)| odds * self.nodes[to].odds).sum();
            for (edge, (to, odds)) in flow.edges(from).zip(edges) {
                let (depth, left) = self.classify(from, to);
                let share = odds
                    * match left.map(|header| &self.nodes[header]) {
                        Some(header) => header.mass / header.exit_odds,
                        None => mass / total,
                    };
                let target = &mut self.nodes[to];
                let weight = weigh(share * target.odds, depth);
                if target.rank as usize > rank {
                    target.mass += share * target.odds;
                    target.inflow += weight;
                }
                self.outgoing[edge] = Outgoing { to: to as u32, weight, share: 1.0 };
                let cost = if flow.edges(from).len() > 1 { weight * DETOUR } else { weight };
                self.add_incoming(to, Incoming { from: from as u32, cost });
            }
        }
        for from in 0..self.nodes.len() {
            for edge in &mut self.outgoing[flow.edges(from)] {
                let target = &self.nodes[edge.to as usize];
                if target.rank > self.nodes[from].rank {
                    edge.share = edge.weight / target.inflow;
                }
            }
        }
    }
}
