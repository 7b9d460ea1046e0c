//! Estimates what an instruction costs in each block and on each edge.
//!
//! One unit of *mass* enters the function and divides at each branch. A loop keeps all the mass
//! that reaches its header, and its exits share that same mass. A weight is the mass times a factor
//! for each enclosing loop, plus a little for the size of the code.
//!
//! *Earlier* and *backward* here refer to the [`Ranking`].
//!
//! So with even odds each arm of an `if` weighs a half. Inside a loop it weighs four, as the loop is
//! taken to go round eight times, and the block after the loop weighs one again.

use crate::flow::Flow;
use crate::{Function, Inst, Isa, Loops, Ranking, Traits, op};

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
    ranking: Ranking,
    loops: Loops,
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
        self.ranking.rank(node)
    }

    #[inline]
    pub fn is_header(&self, node: usize) -> bool {
        self.loops.is_header(node)
    }

    pub fn ranking(&self) -> &Ranking {
        &self.ranking
    }

    pub fn loops(&self) -> &Loops {
        &self.loops
    }

    /// How many loops hold a node.
    pub fn depth(&self, node: usize) -> u32 {
        self.loops.depth(node)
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
        self.ranking.node_ranked(rank)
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
        self.ranking.compute(flow);
        self.loops.compute(&self.ranking);
        for node in self.ranking.nodes().rev() {
            if !flow.edges(node).is_empty() && flow.successors(node).all(|to| self.is_rare(to)) {
                self.nodes[node].odds = RARE;
            }
        }
        self.spread_mass(flow);
    }

    /// Makes all weights the same, for when only bytes count.
    pub fn flatten(&mut self, flow: &Flow) {
        for node in 0..self.nodes.len() {
            let is_earlier = |edge: &&Incoming| self.ranking.is_forward(edge.from as usize, node);
            let inflow = self.incoming(node).iter().filter(is_earlier).count() as f32;
            (self.nodes[node].weight, self.nodes[node].inflow) = (1.0, inflow);
        }
        for edge in &mut self.incoming {
            edge.cost = if flow.edges(edge.from as usize).len() > 1 { DETOUR } else { 1.0 };
        }
        for edge in &mut self.outgoing {
            (edge.weight, edge.share) = (1.0, self.nodes[edge.to as usize].inflow.max(1.0).recip());
        }
    }

    fn add_incoming(&mut self, node: usize, edge: Incoming) {
        self.incoming[self.nodes[node].incoming_end as usize] = edge;
        self.nodes[node].incoming_end += 1;
    }

    /// How many loops hold an edge, and the header of the outermost one that it leaves.
    fn classify(&self, from: usize, to: usize) -> (u32, Option<usize>) {
        let (loops, own_depth) = (&self.loops, self.depth(from));
        let enters = loops.is_header(to) && self.ranking.is_forward(from, to);
        let depth = (loops.depth(to) - u32::from(enters)).min(own_depth);
        if depth == own_depth {
            return (depth, None);
        }
        let levels = (own_depth - depth - 1).min(DEEPEST);
        (depth, (0..levels).fold(loops.innermost(from), |left, _| loops.enclosing(left?)))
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
        }
        for rank in 0..self.nodes.len() {
            let from = self.node_ranked(rank);
            let Node { mut mass, odds, .. } = self.nodes[from];
            let (depth, is_header) = (self.depth(from), self.is_header(from));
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
                if self.ranking.is_forward(from, to) {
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
                if self.ranking.is_forward(from, edge.to as usize) {
                    edge.share = edge.weight / target.inflow;
                }
            }
        }
    }
}
