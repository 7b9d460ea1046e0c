//! Finds the loops that have several entries.
//!
//! A *cycle* is a strongly connected set of blocks, and its *entries* are those that have a
//! predecessor outside it. Without the edges to its entries, it falls into smaller cycles, which are
//! searched in turn. Each is a run of one array, so membership is a comparison.
//!
//! That takes time for each level of nesting. Past a budget, a cycle also counts as entries all the
//! blocks that it leads back to, which leaves nothing inside it to search.

use std::ops::Range;

use mir::Ranking;
use mir::flow::{Flow, NEVER};

/// How many times over the function may be searched, and the steps that any function may take.
const PASSES: usize = 16;
const FREE_STEPS: usize = 1 << 12;

pub(crate) struct Cycle {
    members: Range<usize>,
    pub entries: Vec<usize>,
}

#[derive(Default)]
pub(crate) struct Cycles {
    /// Those that have several entries.
    pub found: Vec<Cycle>,
    /// The budget ran out, so some entries have no predecessor outside their cycle.
    pub is_flattened: bool,
    members: Vec<usize>,
    /// By node, its index in `members`.
    places: Vec<u32>,
    is_entry: Vec<bool>,
}

impl Cycles {
    pub fn holds(&self, cycle: &Cycle, node: usize) -> bool {
        cycle.members.contains(&(self.places[node] as usize))
    }

    pub fn find(&mut self, flow: &Flow, ranking: &Ranking) {
        self.found.clear();
        self.is_flattened = false;
        self.members = ranking.nodes().skip(ranking.rank(0) as usize).collect();
        self.places = vec![NEVER; flow.nodes.len()];
        self.is_entry = vec![false; flow.nodes.len()];
        let whole = 0..self.members.len();
        self.number(whole.clone());
        let mut budget = FREE_STEPS + PASSES * self.size(flow, whole.clone());
        let mut pending = vec![whole];
        while let Some(run) = pending.pop() {
            budget = budget.saturating_sub(self.size(flow, run.clone()));
            for members in self.components(flow, ranking, run) {
                let is_outside = |from: usize| {
                    self.places[from] != NEVER && !members.contains(&(self.places[from] as usize))
                };
                let leads_back = |from, node| {
                    self.places[from] != NEVER && !ranking.is_forward(from, node) && budget == 0
                };
                let is_entry = |&node: &usize| {
                    ranking
                        .predecessors(node)
                        .any(|from| is_outside(from) || leads_back(from, node))
                };
                let entries: Vec<_> =
                    self.members[members.clone()].iter().copied().filter(is_entry).collect();
                entries.iter().for_each(|&entry| self.is_entry[entry] = true);
                pending.extend((budget > 0).then(|| members.clone()));
                if entries.len() > 1 {
                    self.is_flattened |= budget == 0;
                    self.found.push(Cycle { members, entries });
                }
            }
        }
    }

    fn size(&self, flow: &Flow, run: Range<usize>) -> usize {
        self.members[run].iter().map(|&node| 1 + flow.edges(node).len()).sum()
    }

    fn number(&mut self, run: Range<usize>) {
        run.for_each(|place| self.places[self.members[place]] = place as u32);
    }

    /// Sorts a run by its strongly connected components, and gives those of several nodes. This is
    /// Kosaraju's algorithm.
    fn components(
        &mut self,
        flow: &Flow,
        ranking: &Ranking,
        run: Range<usize>,
    ) -> Vec<Range<usize>> {
        let inside = |node: usize| {
            let place = self.places[node] as usize;
            run.contains(&place).then(|| place - run.start)
        };
        let mut is_seen = vec![false; run.len()];
        let (mut finished, mut path) = (Vec::new(), Vec::new());
        for (place, &root) in self.members[run.clone()].iter().enumerate() {
            path.extend((!std::mem::replace(&mut is_seen[place], true)).then_some((root, 0)));
            while let Some((node, followed)) = path.pop() {
                let Some(next) = flow.successor(node, followed) else {
                    finished.push(node);
                    continue;
                };
                path.push((node, followed + 1));
                if let Some(place) = inside(next).filter(|_| !self.is_entry[next])
                    && !std::mem::replace(&mut is_seen[place], true)
                {
                    path.push((next, 0));
                }
            }
        }
        let (mut sorted, mut components) = (Vec::new(), Vec::new());
        let mut take = |node| inside(node).is_some_and(|place| std::mem::take(&mut is_seen[place]));
        for root in finished.into_iter().rev() {
            let (start, mut next) = (sorted.len(), sorted.len());
            sorted.extend(take(root).then_some(root));
            while let Some(&node) = sorted.get(next) {
                if !self.is_entry[node] {
                    sorted.extend(ranking.predecessors(node).filter(|&from| take(from)));
                }
                next += 1;
            }
            components.extend((next > start + 1).then_some(run.start + start..run.start + next));
        }
        self.members[run.clone()].copy_from_slice(&sorted);
        self.number(run);
        components
    }
}
