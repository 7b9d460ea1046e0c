//! Follows claims backwards through the control-flow graph.
//!
//! A *goal* says that a location holds a value whenever a block begins. It reduces to one goal for each
//! predecessor, unless that block wrote the location, which settles it. A goal that comes up again is
//! taken as true, which is induction over the trips round a loop. Proven goals are kept for later claims.

use mir::{Function, Slot};
use rustc_hash::FxHashSet;

use super::{Content, Facts, Fault, Location, Name, Original};

/// A location must hold a value whenever a block begins.
type Goal = (usize, Location, Name);

struct Prover<'a> {
    original: &'a Original,
    facts: &'a Facts,
    /// The reachable predecessors of each block.
    predecessors: Vec<Vec<usize>>,
    /// For each block, the last one from which control can come back to it, or itself.
    return_limits: Vec<usize>,
    /// A range for each block, which holds those of the blocks that have it as their only way in.
    nests: Vec<(usize, usize)>,
    proven: FxHashSet<Goal>,
    /// The goals of the current proof. They are in `proven` meanwhile, which closes loops.
    goals: Vec<Goal>,
}

pub(super) fn run(original: &Original, function: &Function, facts: &Facts) -> Result<(), Fault> {
    let predecessors = reachable_predecessors(facts);
    let mut prover = Prover {
        original,
        facts,
        return_limits: return_limits(&predecessors),
        nests: nests(&predecessors),
        predecessors,
        proven: FxHashSet::default(),
        goals: Vec::new(),
    };
    for claim in &facts.claims {
        if claim.block > 0 && prover.predecessors[claim.block].is_empty() {
            continue;
        }
        let [first, second] = claim.wanted.map(|vreg| facts.name(vreg));
        let mut orders = [[first, second], [second, first]].into_iter();
        if !orders.any(|names| prover.prove(claim.block, claim.found, names)) {
            let (vreg, ty) = (claim.wanted[0], function.vregs[claim.wanted[0]]);
            return Err(Fault { at: claim.at, what: format!("it may not read {vreg}:{ty}") });
        }
    }
    Ok(())
}

fn reachable_predecessors(facts: &Facts) -> Vec<Vec<usize>> {
    let mut predecessors = vec![Vec::new(); facts.blocks.len()];
    let mut stack = Vec::from_iter((!facts.blocks.is_empty()).then_some(0));
    while let Some(block) = stack.pop() {
        for &successor in &facts.blocks[block].successors {
            if predecessors[successor].is_empty() && successor > 0 {
                stack.push(successor);
            }
            if predecessors[successor].last() != Some(&block) {
                predecessors[successor].push(block);
            }
        }
    }
    predecessors
}

fn return_limits(predecessors: &[Vec<usize>]) -> Vec<usize> {
    let mut limits = Vec::with_capacity(predecessors.len());
    let mut limit = 0;
    for (block, sources) in predecessors.iter().enumerate() {
        limit = sources.iter().copied().fold(limit.max(block), usize::max);
        if limit == block {
            limits.resize(block + 1, block);
        }
    }
    limits
}

fn nests(predecessors: &[Vec<usize>]) -> Vec<(usize, usize)> {
    let parent = |block: usize| match predecessors[block][..] {
        [only] if only < block => Some(only),
        _ => None,
    };
    let mut sizes = vec![1; predecessors.len()];
    for block in (0..sizes.len()).rev() {
        if let Some(parent) = parent(block) {
            sizes[parent] += sizes[block];
        }
    }
    let mut nests: Vec<(usize, usize)> = Vec::with_capacity(sizes.len());
    let mut end = 0;
    for (block, size) in sizes.into_iter().enumerate() {
        let cursor = parent(block).map_or(&mut end, |parent| &mut nests[parent].1);
        let start = *cursor;
        *cursor += size;
        nests.push((start, start + 1));
    }
    nests
}

impl Prover<'_> {
    fn prove(&mut self, block: usize, found: [Content; 2], wanted: [Name; 2]) -> bool {
        self.goals.clear();
        let mut holds = (0..2).all(|index| self.assume(block, found[index], wanted[index]));
        let mut next = 0;
        while holds && next < self.goals.len() {
            holds = self.reduce(self.goals[next]);
            next += 1;
        }
        if !holds {
            self.goals.iter().for_each(|goal| _ = self.proven.remove(goal));
        }
        holds
    }

    /// Whether `content` in `block` is `name`, given that any goal which this adds holds.
    fn assume(&mut self, block: usize, content: Content, name: Name) -> bool {
        match content {
            Content::Garbage => false,
            Content::Value(found) => found.vreg == name.vreg && found.bytes >= name.bytes,
            Content::Inherited(location, bytes) => {
                if self.proven.insert((block, location, name)) {
                    self.goals.push((block, location, name));
                }
                bytes >= name.bytes
            }
        }
    }

    fn reduce(&mut self, (block, location, name): Goal) -> bool {
        let data = &self.facts.blocks[block].data;
        match location {
            _ if block == 0 => return false,
            Location::Register(_) if data.is_landing_pad => return false,
            Location::Slot(slot) => {
                if let Some(source) = self.deciding_block(block, slot, name) {
                    return self.assume(source, self.facts.at_exit(source, location), name);
                }
            }
            Location::Register(_) => {}
        }
        let param = name.vreg.as_u32().wrapping_sub(data.first_param);
        (0..self.predecessors[block].len()).all(|index| {
            let source = self.predecessors[block][index];
            let mut name = name;
            if param < data.param_count {
                let arguments =
                    &self.original.list_items[self.facts.blocks[source].arguments.clone()];
                let Some(argument) = arguments.get(param as usize) else { return false };
                let Some(argument) = argument.0.vreg() else { return true };
                let argument = self.facts.name(argument);
                name = Name { bytes: argument.bytes.min(name.bytes), ..argument };
            }
            self.assume(source, self.facts.at_exit(source, location), name)
        })
    }

    /// An earlier block on every path to `block`, after which nothing on the way writes `slot` or
    /// defines `name`. Skipping to it keeps long lives cheap.
    ///
    /// The blocks between a dominator and `block` all follow the dominator in the stream.
    fn deciding_block(&self, block: usize, slot: Slot, name: Name) -> Option<usize> {
        let home = self.facts.homes[name.vreg.as_u32() as usize]?;
        let writers = self.facts.writers.get(&slot)?;
        let count = writers.partition_point(|&writer| writer <= self.return_limits[block]);
        let last = writers[..count].last().map_or(home, |&writer| writer.max(home));
        let (start, end) = self.nests[last];
        let dominates = last == home || (start..end).contains(&self.nests[block].0);
        (last < block && dominates).then_some(last)
    }
}
