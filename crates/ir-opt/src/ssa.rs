//! Finds which of a variable's definitions reaches a place, and makes the PHIs that this needs.
//!
//! The *sites* of a variable are the blocks that define it, and the joins in their iterated dominance
//! frontier. What reaches a block comes from the nearest site that dominates it, which is a binary
//! search once the sites are sorted in the dominator tree's preorder. A join gets its PHI only when
//! something asks for it, so the cost follows the variable and not the function.
//!
//! ```text
//!      entry: x = 1        The sites are entry, left and join. `right` asks, and finds entry.
//!      /         \         `join` asks, finds itself, and makes a PHI, whose inputs ask
//!  left: x = 2   right     at the ends of `left` and `right`.
//!      \         /
//!         join
//! ```

use cranelift_entity::EntityRef;
use ir::TypeId;

use crate::analysis::flow::Flow;
use crate::graph::{Block, Graph, Value, refill};

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Site {
    block: Block,
    /// What the variable holds at the block's end, if the block defines it.
    definition: Option<Value>,
    is_join: bool,
    phi: Option<Value>,
}

#[derive(Default)]
pub struct Ssa {
    /// Each block's frontier is a linked list in `frontiers`.
    first_in_frontier: Vec<u32>,
    frontiers: Vec<(Block, u32)>,
    edition: Option<u64>,

    sites: Vec<Site>,
    /// For each block, its site.
    site_of: Vec<u32>,
    /// From each place in the preorder up to the next, the nearest dominating site.
    stretches: Vec<(u32, u32)>,
    sorted: Vec<u32>,
    open: Vec<u32>,
    /// The PHIs that the latest variable has been given.
    pub phis: Vec<Value>,
    filled: usize,
}

impl Ssa {
    /// Starts on a variable. A block has one definition at most, and can be reached.
    pub fn begin(
        &mut self,
        graph: &Graph,
        flow: &Flow,
        definitions: impl Iterator<Item = (Block, Value)>,
    ) {
        self.sites.drain(..).for_each(|site| self.site_of[site.block.index()] = NONE);
        if self.edition.replace(graph.edition()) != Some(graph.edition()) {
            self.find_frontiers(graph, flow);
        }
        self.phis.clear();
        self.filled = 0;
        definitions.for_each(|(block, value)| self.site(block).definition = Some(value));
        let mut done = 0;
        while let Some(site) = self.sites.get(done) {
            let mut link = self.first_in_frontier[site.block.index()];
            while let Some(&(join, next)) = self.frontiers.get(link as usize) {
                (self.site(join).is_join, link) = (true, next);
            }
            done += 1;
        }
        self.find_stretches(flow);
    }

    fn site(&mut self, block: Block) -> &mut Site {
        let index = &mut self.site_of[block.index()];
        if *index == NONE {
            *index = self.sites.len() as u32;
            self.sites.push(Site { block, definition: None, is_join: false, phi: None });
        }
        &mut self.sites[*index as usize]
    }

    /// By Cooper, Harvey and Kennedy's method.
    fn find_frontiers(&mut self, graph: &Graph, flow: &Flow) {
        refill(&mut self.site_of, graph.blocks.len(), NONE);
        refill(&mut self.first_in_frontier, graph.blocks.len(), NONE);
        self.frontiers.clear();
        for &join in &flow.order {
            for mut block in graph.predecessors(join) {
                while block != flow.dominator(join) {
                    let first = &mut self.first_in_frontier[block.index()];
                    if self.frontiers.get(*first as usize).is_some_and(|link| link.0 == join) {
                        break;
                    }
                    let next = std::mem::replace(first, self.frontiers.len() as u32);
                    self.frontiers.push((join, next));
                    block = flow.dominator(block);
                }
            }
        }
    }

    fn find_stretches(&mut self, flow: &Flow) {
        let subtree = |site: u32| flow.subtree(self.sites[site as usize].block);
        self.sorted.clear();
        self.sorted.extend(0..self.sites.len() as u32);
        self.sorted.sort_unstable_by_key(|&site| subtree(site).start);
        self.stretches.clear();
        self.stretches.push((0, NONE));
        for site in self.sorted.iter().copied().map(Some).chain([None]) {
            let start = site.map_or(u32::MAX, |site| subtree(site).start);
            while let Some(closed) = self.open.pop_if(|open| subtree(*open).end <= start) {
                self.stretches
                    .push((subtree(closed).end, self.open.last().copied().unwrap_or(NONE)));
            }
            self.stretches.extend(site.map(|site| (start, site)));
            self.open.extend(site);
        }
    }

    /// The site that gives the value at the start of `block`, or at its end, and whether its PHI does.
    fn find(&self, flow: &Flow, mut block: Block, at_end: bool) -> Option<(usize, bool)> {
        if !at_end {
            let own = self.site_of[block.index()] as usize;
            if self.sites.get(own).is_some_and(|site| site.is_join) {
                return Some((own, true));
            }
            block = Some(flow.dominator(block)).filter(|_| block != Block::ENTRY)?;
        }
        let place = flow.subtree(block).start;
        let site =
            self.stretches[self.stretches.partition_point(|it| it.0 <= place) - 1].1 as usize;
        Some((site, self.sites.get(site)?.definition.is_none()))
    }

    /// The value at the start of `block`, if that needs no new PHI.
    pub fn peek(&self, flow: &Flow, block: Block) -> Option<Value> {
        let (site, is_phi) = self.find(flow, block, false)?;
        if is_phi { self.sites[site].phi } else { self.sites[site].definition }
    }

    /// The value at the start of `block`, or at its end. [`Ssa::finish`] must follow.
    pub fn reaching(
        &mut self,
        graph: &mut Graph,
        flow: &Flow,
        ty: TypeId,
        block: Block,
        at_end: bool,
    ) -> Value {
        let Some((site, is_phi)) = self.find(flow, block, at_end) else { return graph.undef(ty) };
        let site = &mut self.sites[site];
        site.definition.filter(|_| !is_phi).or(site.phi).unwrap_or_else(|| {
            let phi = graph.new_phi(site.block, ty, &[]);
            self.phis.push(phi);
            *site.phi.insert(phi)
        })
    }

    /// Gives the new PHIs their inputs.
    pub fn finish(&mut self, graph: &mut Graph, flow: &Flow) {
        while let Some(&phi) = self.phis.get(self.filled) {
            self.filled += 1;
            let Some(block) = graph[phi].block() else { continue };
            for index in 0..graph[block].predecessors.len() {
                let (ty, from) = (graph.ty(phi), graph[block].predecessors[index].block);
                let input = self.reaching(graph, flow, ty, from, true);
                graph[phi].operands.push(input);
            }
        }
    }
}
