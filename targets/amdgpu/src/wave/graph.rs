//! The route of a wave through a function whose lanes may part.
//!
//! The blocks are in an order in which every edge leads forward, but for the one from the last block
//! of each loop, its *latch*, to the first. A wave always goes to the earliest block that any of its
//! lanes wants, while the other lanes *wait* at theirs. So lanes meet again as soon as they can, and a
//! branch on which all agree stays a plain branch unless it would leap over some that wait. This is
//! Moll and Hack's "Partial Control-Flow Linearization".
//!
//! ```text
//! block              lanes may wait at     the wave goes to
//! 0: split to 1, 2                         1
//! 1: jump 3          2                     2, and at once if no lane came to 1
//! 2: jump 3          3                     3
//! 3:
//! ```
//!
//! One forward pass finds those sets. Lanes that have left a loop wait while it goes round again, so
//! its latch *carries* their blocks to its start, and passes repeat until no more are.

use std::ops::Range;

use basis::{Error, Result};
use mir::flow::{Flow, NEVER};
use mir::{Dominators, Function, Ranking};
use smallvec::SmallVec;

use crate::inst::ISA;

/// Each costs a register, and time in every block that it is live in.
const MOST_WAITING: usize = 512;

/// Where the active lanes want to go, on the wave's edges to a block.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Heading {
    /// No edge has any.
    Nowhere,
    To(u32),
    Mixed,
}

/// A block at which lanes may wait.
#[derive(Clone, Copy)]
struct Waiting {
    node: u32,
    /// When the last of them began to: twice the index of a block that they left, plus one, or twice
    /// that of the header which they were carried to.
    since: u32,
}

type Set = SmallVec<[Waiting; 4]>;

pub struct Node {
    /// From its label to its terminator.
    pub insts: Range<usize>,
    /// That of its jump, and that of its branch.
    pub successors: [u32; 2],
    /// For the header of a loop.
    pub latch: u32,
    /// The header of the innermost loop that holds it, and is not its own.
    pub enclosing: u32,
    /// If no lane has begun to wait elsewhere since then, some come here.
    anchor: u32,
    pub is_divergent: bool,
    /// For a header, the blocks at which lanes wait that have left its loop.
    pub carried: Vec<u32>,

    pub is_reached: bool,
    /// Lanes may wait here.
    pub is_awaited: bool,
    may_be_empty: bool,
    pub heading: Heading,
    /// Where the wave goes on to, if it may find that no lane has come here.
    pub guard: u32,
    /// Where it goes for each successor. After a divergent branch, that is the same for both.
    pub next: [u32; 2],
    waiting: Set,
}

#[derive(Default)]
pub struct Graph {
    pub flow: Flow,
    ranking: Ranking,
    pub dominators: Dominators,
    pub nodes: Vec<Node>,
    /// This pass has carried a block that the last did not.
    pub has_grown: bool,
}

impl Graph {
    pub fn build(&mut self, function: &Function) {
        let Self { flow, ranking, dominators, nodes, .. } = self;
        flow.compute(function, &ISA);
        ranking.compute(flow);
        dominators.compute(flow, ranking);
        nodes.clear();
        nodes.extend(flow.nodes.iter().enumerate().map(|(index, node)| Node {
            insts: node.start as usize..node.end as usize,
            successors: [0, 1].map(|at| flow.successor(index, at).map_or(NEVER, |it| it as u32)),
            latch: Some(node.last_predecessor).filter(|&it| it >= index as u32).unwrap_or(NEVER),
            enclosing: NEVER,
            anchor: 0,
            is_divergent: false,
            carried: Vec::new(),
            is_reached: false,
            is_awaited: false,
            may_be_empty: false,
            heading: Heading::Nowhere,
            guard: NEVER,
            next: [NEVER; 2],
            waiting: Set::new(),
        }));
        let mut innermost = NEVER;
        for index in 0..nodes.len() {
            let has_ended = |nodes: &[Node], header: u32| {
                header != NEVER && nodes[header as usize].latch < index as u32
            };
            while has_ended(nodes, innermost) {
                innermost = nodes[innermost as usize].enclosing;
            }
            nodes[index].enclosing = innermost;
            if nodes[index].latch != NEVER {
                innermost = index as u32;
            }
            let Some(above) = dominators.immediate(index) else { continue };
            let (mut anchor, mut header) = (2 * above as u32 + 1, innermost_loop(nodes, above));
            while has_ended(nodes, header) {
                (anchor, header) = (2 * header, nodes[header as usize].enclosing);
            }
            nodes[index].anchor = anchor;
        }
    }

    /// The header of the innermost loop that holds a block.
    pub fn innermost_loop(&self, index: usize) -> u32 {
        innermost_loop(&self.nodes, index)
    }

    /// A pass then calls [`Graph::arrive`] and [`Graph::leave`] for each block in turn.
    pub fn start_pass(&mut self) {
        for node in &mut self.nodes {
            (node.is_reached, node.may_be_empty, node.heading) = (false, false, Heading::Nowhere);
        }
        (self.nodes[0].is_reached, self.has_grown) = (true, false);
    }

    pub fn arrive(&mut self, index: usize) {
        let node = &mut self.nodes[index];
        let mut waiting = std::mem::take(&mut node.waiting);
        node.is_awaited = waiting.first().is_some_and(|it| it.node == index as u32);
        waiting.drain(..usize::from(node.is_awaited));
        let is_doubtful = (node.is_awaited || node.may_be_empty)
            && waiting.iter().any(|it| it.since >= node.anchor);
        node.guard = if is_doubtful { waiting[0].node } else { NEVER };
        if is_doubtful {
            self.send(&waiting, waiting[0].node);
        }
        let node = &mut self.nodes[index];
        node.carried
            .iter()
            .for_each(|&node| add(&mut waiting, Waiting { node, since: 2 * index as u32 }));
        node.waiting = waiting;
    }

    pub fn leave(&mut self, index: usize) -> Result<()> {
        let node = &mut self.nodes[index];
        let (mut waiting, since) = (std::mem::take(&mut node.waiting), 2 * index as u32 + 1);
        if waiting.len() > MOST_WAITING {
            let limit =
                format!("lanes can wait at more than the limit of {MOST_WAITING} places at once");
            return Err(Error::new(limit));
        }
        let next = match node.successors {
            _ if !node.is_reached => [NEVER; 2],
            [header, NEVER] if header <= index as u32 => {
                let carried = &mut self.nodes[header as usize].carried;
                for left in waiting.iter().filter(|it| it.since >= 2 * header) {
                    if let Err(at) = carried.binary_search(&left.node) {
                        carried.insert(at, left.node);
                        self.has_grown = true;
                    }
                }
                [header, NEVER]
            }
            [one, other] if node.is_divergent && other != NEVER => {
                add(&mut waiting, Waiting { node: one.max(other), since });
                self.nodes[one.min(other) as usize].may_be_empty = true;
                [self.head_for(waiting, one.min(other), since); 2]
            }
            both => both
                .map(|to| if to == NEVER { to } else { self.head_for(waiting.clone(), to, since) }),
        };
        self.nodes[index].next = next;
        Ok(())
    }

    /// Gives the block that the wave goes to, when its active lanes want `to`.
    fn head_for(&mut self, mut waiting: Set, to: u32, since: u32) -> u32 {
        let next = waiting.first().map_or(to, |it| it.node.min(to));
        if next != to {
            add(&mut waiting, Waiting { node: to, since });
        }
        self.send(&waiting, next);
        let heading = &mut self.nodes[next as usize].heading;
        let agrees = *heading == Heading::Nowhere || *heading == Heading::To(to);
        *heading = if agrees { Heading::To(to) } else { Heading::Mixed };
        next
    }

    fn send(&mut self, waiting: &[Waiting], to: u32) {
        let node = &mut self.nodes[to as usize];
        node.is_reached = true;
        waiting.iter().for_each(|&it| add(&mut node.waiting, it));
    }

    /// Finds the route, where it is already known which branches are divergent.
    pub fn route(&mut self) -> Result<()> {
        loop {
            self.start_pass();
            for index in 0..self.nodes.len() {
                self.arrive(index);
                self.leave(index)?;
            }
            if !self.has_grown {
                return Ok(());
            }
        }
    }
}

fn innermost_loop(nodes: &[Node], index: usize) -> u32 {
    if nodes[index].latch == NEVER { nodes[index].enclosing } else { index as u32 }
}

fn add(set: &mut Set, new: Waiting) {
    match set.binary_search_by_key(&new.node, |it| it.node) {
        Ok(at) => set[at].since = set[at].since.max(new.since),
        Err(at) => set.insert(at, new),
    }
}
