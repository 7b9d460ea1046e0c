//! Where a block's parameters are when it starts.
//!
//! No instruction defines a parameter, so it is first seen where it is used, which may be far on.
//! Whatever flows from the block's label to that use, through copies, spills and reloads alone, is
//! the parameter. One path back from the use finds it.

use cranelift_entity::SecondaryMap;
use mir::{Block, Function, Isa, Operand, Traits, generic, op};

use super::effects::{Location, spill_slots, transfer, written};
use super::sightings::Sighting;

/// How often a function's instructions may be gone over in all.
const EFFORT: usize = 48;

#[derive(Default)]
pub struct Parameters {
    /// Each edge's target, and the position after the instruction that takes it.
    edges: Vec<(Block, u32)>,
    /// The latest search that came to each label.
    searches: SecondaryMap<Block, u32>,
    stack: Vec<(u32, Location)>,
    is_found: Vec<bool>,
    /// In the order of their blocks.
    found: Vec<(Block, Operand, Location)>,
}

impl Parameters {
    pub fn of(&self, block: Block) -> impl Iterator<Item = (Operand, Location)> {
        let first = self.found.partition_point(|it| it.0 < block);
        self.found[first..].iter().take_while(move |it| it.0 == block).map(|it| (it.1, it.2))
    }

    /// `wanted` has parameters with their blocks, in the order of their operands.
    pub fn find(
        &mut self,
        function: &Function,
        isa: &Isa,
        wanted: &[(Operand, Block)],
        sightings: &[Sighting],
    ) {
        self.found.clear();
        if wanted.is_empty() {
            return;
        }
        self.find_edges(function, isa);
        self.searches.clear();
        self.is_found.clear();
        self.is_found.resize(wanted.len(), false);
        let mut effort = EFFORT * function.insts.len();
        for (search, used) in (1..).zip(sightings) {
            if let Ok(index) = wanted.binary_search_by_key(&used.value.as_raw(), |it| it.0.as_raw())
                && !self.is_found[index]
            {
                let block = wanted[index].1;
                self.stack.clear();
                self.stack.push((used.position, Location::Register(used.register)));
                let location = self.search(function, isa, (block, search), &mut effort);
                self.found.extend(location.map(|location| (block, used.value, location)));
                self.is_found[index] = location.is_some();
            }
        }
        self.found.sort_by_key(|it| it.0);
    }

    fn find_edges(&mut self, function: &Function, isa: &Isa) {
        self.edges.clear();
        let mut falls_through = false;
        for (position, inst) in (0..).zip(&function.insts).filter(|it| it.1.opcode != op::UNWIND) {
            match inst.view() {
                Some(generic::Label { block }) => {
                    self.edges.extend(falls_through.then_some((block, position)))
                }
                None => {
                    function.for_each_target(isa, inst, |to| self.edges.push((to, position + 1)))
                }
            }
            falls_through = !isa.descriptor(inst.opcode).is(Traits::TERMINATOR);
        }
        self.edges.sort_unstable();
    }

    /// Goes back from what is on the stack to the label of `home`.
    fn search(
        &mut self,
        function: &Function,
        isa: &Isa,
        (home, search): (Block, u32),
        effort: &mut usize,
    ) -> Option<Location> {
        while let Some((end, mut location)) = self.stack.pop() {
            for (position, inst) in function.insts[..end as usize].iter().enumerate().rev() {
                *effort = effort.checked_sub(1)?;
                if let Some(generic::Label { block }) = inst.view() {
                    if block == home {
                        return Some(location);
                    }
                    if std::mem::replace(&mut self.searches[block], search) != search {
                        let first = self.edges.partition_point(|edge| edge.0 < block);
                        let count = self.edges[first..].partition_point(|edge| edge.0 == block);
                        let edges = self.edges[first..][..count].iter().rev().take(*effort);
                        self.stack.extend(edges.map(|edge| (edge.1, location)));
                        *effort = effort.saturating_sub(count);
                    }
                    break;
                }
                let is_written = match (location, transfer(inst)) {
                    (_, Some((from, to))) if to == location => {
                        location = from;
                        false
                    }
                    (Location::Register(register), _) => {
                        let (early, late) = written(function, isa, position);
                        (early | late).touches(register)
                    }
                    (Location::Slot(slot, _), _) => {
                        inst.opcode != op::RELOAD
                            && spill_slots(function, isa, inst).any(|it| it == slot)
                    }
                };
                // The path has missed the label, and found where an argument is made.
                if is_written {
                    return None;
                }
            }
        }
        None
    }
}
