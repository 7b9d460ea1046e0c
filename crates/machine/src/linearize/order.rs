//! Orders blocks so that the busiest edges fall through, and rare blocks come last.
//!
//! This is Pettis and Hansen's method: edges, from the most gainful down, join blocks into chains.
//! A loop that ends in a plain jump thereby turns until it ends in its test. Chains keep the order
//! of the input, which keeps most branches short.
//!
//! A *chain* is a run of blocks of which each falls into the next. An edge joins two chains only if
//! it leads from the end of one to the start of another, so no chain is ever cut or closed.
//!
//! ```text
//! entry → test ⇄ body      body → test gains most, and then test → body would close the chain.
//!          ↓               test → exit is next, and entry → test finds its target taken.
//!         exit             The order is entry, body, test, exit, with one jump, into the loop.
//! ```

use mir::flow::{Flow, NEVER};
use mir::{Function, Goal, Inst, Isa, Rewriter, Traits, Weights, op};

/// Falling through in place of a plain jump saves an instruction, and not just a change of course.
const JUMP_BONUS: f32 = 1.5;
/// A loop that ends in its test gains nothing from turning.
const BACKWARD_BRANCH: f32 = 1.0 / 16.0;
/// A block is rare if it runs less than this often for each run of the innermost loop around it.
const RARE_SHARE: f32 = 1.0 / 64.0;
/// The most instructions that are repeated to save a jump to a computed `goto`.
const LONGEST_DISPATCH: usize = 12;
/// The most edges that such repeats may add, which later walks have to follow.
const MOST_REPEATED_EDGES: usize = 1 << 17;

#[derive(Clone, Copy)]
struct Link {
    next: u32,
    has_previous: bool,
    /// At each end of a chain, the node at its other end.
    other_end: u32,
    is_rare: bool,
}

#[derive(Default)]
pub struct Arranger {
    weights: Weights,
    links: Vec<Link>,
    /// What each would gain by falling through, its source and its target.
    edges: Vec<(f32, u32, u32)>,
    /// Each chain's rank, and its first node.
    chains: Vec<((bool, u32), u32)>,
}

impl Arranger {
    pub fn run(
        &mut self,
        function: &mut Function,
        goal: Goal,
        isa: &Isa,
        flow: &Flow,
        rewriter: &mut Rewriter,
    ) {
        self.weights.compute(function, isa, flow);
        self.find_rare_blocks(flow);
        self.list_edges(function, flow);
        self.join_chains();
        self.rank_chains();
        let old = &*rewriter.take(function);
        let mut spare_edges = if goal == Goal::Speed { MOST_REPEATED_EDGES } else { 0 };
        for node in self.chains.iter().flat_map(|chain| self.chain(chain.1)) {
            let code =
                |node: usize| &old[flow.nodes[node].start as usize..flow.nodes[node].end as usize];
            function.insts.extend(code(node));
            if let Some(target) = plain_successor(old, flow, node)
                && self.links[node].next == NEVER
                && !self.links[node].is_rare
                && is_dispatch(function, isa, flow, code(target), target)
                && let Some(spare) = spare_edges.checked_sub(flow.edges(target).len())
            {
                spare_edges = spare;
                function.insts.pop();
                function.insts.extend(&code(target)[1..]);
            }
        }
    }

    fn find_rare_blocks(&mut self, flow: &Flow) {
        self.links.clear();
        self.links.extend((0..flow.nodes.len() as u32).map(|node| Link {
            next: NEVER,
            has_previous: node == 0,
            other_end: node,
            is_rare: false,
        }));
        // Long runs of tests make any block look rare, so only one lopsided edge counts.
        for node in (1..flow.nodes.len()).map(|rank| self.weights.node_ranked(rank)) {
            let weights = &self.weights;
            let is_rare_way = |from: usize| {
                let mut edges = weights.outgoing(flow, from).iter();
                let edge = edges.find(|edge| edge.to as usize == node);
                self.links[from].is_rare
                    || weights.is_rare(node)
                    || flow.edges(from).len() == 2
                        && weights.depth(from) <= weights.depth(node)
                        && edge
                            .is_some_and(|it| it.frequency() < weights.frequency(from) * RARE_SHARE)
            };
            let sources = weights.incoming(node).iter().map(|edge| edge.from as usize);
            let mut earlier = sources.filter(|&from| weights.rank(from) < weights.rank(node));
            self.links[node].is_rare = node != 0
                && earlier.all(|from| {
                    if flow.edges(from).len() > 2 {
                        self.links[from].is_rare
                    } else {
                        is_rare_way(from)
                    }
                });
        }
    }

    fn list_edges(&mut self, function: &Function, flow: &Flow) {
        self.edges.clear();
        for (from, node) in flow.nodes.iter().enumerate() {
            if function.insts[node.end as usize - 1].opcode != op::JUMP {
                continue;
            }
            let edges = self.weights.outgoing(flow, from);
            let exit = &function.insts[node.exit as usize];
            // The other edges of a call or of inline assembly cannot be turned round.
            let turnable = if exit.list().is_some() { &edges[..1] } else { edges };
            for edge in turnable {
                let to = edge.to as usize;
                let factor = match turnable.len() {
                    1 => JUMP_BONUS,
                    _ if self.weights.rank(to) <= self.weights.rank(from) => BACKWARD_BRANCH,
                    _ => 1.0,
                };
                if self.links[from].is_rare == self.links[to].is_rare {
                    self.edges.push((edge.frequency() * factor, from as u32, edge.to));
                }
            }
        }
        let distance = |from: u32, to: u32| to.wrapping_sub(from);
        self.edges.sort_unstable_by(|a, b| {
            b.0.total_cmp(&a.0).then((distance(a.1, a.2), a.1).cmp(&(distance(b.1, b.2), b.1)))
        });
    }

    fn join_chains(&mut self) {
        for &(_, from, to) in &self.edges {
            let (tail, head) = (self.links[from as usize], self.links[to as usize]);
            if tail.next == NEVER && !head.has_previous && tail.other_end != to {
                self.links[from as usize].next = to;
                self.links[to as usize].has_previous = true;
                self.links[tail.other_end as usize].other_end = head.other_end;
                self.links[head.other_end as usize].other_end = tail.other_end;
            }
        }
    }

    fn chain(&self, first: u32) -> impl Iterator<Item = usize> {
        let next = |&node: &usize| Some(self.links[node].next).filter(|&next| next != NEVER);
        std::iter::successors(Some(first as usize), move |node| Some(next(node)? as usize))
    }

    fn rank_chains(&mut self) {
        let mut chains = std::mem::take(&mut self.chains);
        chains.clear();
        for (first, link) in (0..).zip(&self.links) {
            if first == 0 || !link.has_previous {
                let earliest = self.chain(first).min().unwrap_or(0) as u32;
                chains.push(((link.is_rare, earliest), first));
            }
        }
        chains.sort_unstable();
        self.chains = chains;
    }
}

/// Where a block goes, if it always goes to one.
pub fn plain_successor(insts: &[Inst], flow: &Flow, node: usize) -> Option<usize> {
    let exit = &insts[flow.nodes[node].exit as usize];
    flow.successor(node, 0).filter(|_| exit.opcode == op::JUMP)
}

/// Whether `code` is a short block that ends in a computed `goto`. With a copy at the end of each
/// of its cases, an interpreter saves a jump, and the processor predicts each copy by itself.
fn is_dispatch(function: &Function, isa: &Isa, flow: &Flow, code: &[Inst], node: usize) -> bool {
    let has_address = |next: usize| function.blocks[flow.nodes[next].block].address_of.is_some();
    code.len() <= LONGEST_DISPATCH + 1
        && code.last().is_some_and(|last| last.opcode != op::JUMP)
        && code.iter().all(|inst| !isa.descriptor(inst.opcode).is(Traits::LIST))
        && flow.successor(node, 0).is_some_and(has_address)
}
