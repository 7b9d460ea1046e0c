//! Where a block's parameters are when it starts.
//!
//! No instruction defines a parameter, so it is first seen where it is used, which may be far on.
//! Whatever flows from the block's label to that use, through copies, spills and reloads alone, is
//! the parameter. One path back from the use finds it.
//!
//! A parameter may only be passed on to another block's. Once that one is found, its place at the
//! end of the jump is such a use. So the search runs while the blocks are as the allocator left
//! them. Later passes move blocks about, but do not change what a label finds in its registers.

use cranelift_entity::SecondaryMap;
use mir::{Block, Function, Isa, Operand, Traits, generic, op};

use super::effects::{Location, transfer, written, written_slots};
use super::sightings::Sightings;

/// How often a function's instructions may be gone over in all.
const EFFORT: usize = 48;

#[derive(Default)]
pub struct Parameters {
    /// Each edge's target, and the position after the instruction that takes it.
    edges: Vec<(Block, u32)>,
    /// The latest search that came to each label.
    searches: SecondaryMap<Block, u32>,
    /// The position of each block's last instruction.
    exits: SecondaryMap<Block, u32>,
    /// Values that are known to be somewhere before a position.
    uses: Vec<(Operand, u32, Location)>,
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

    pub fn find(&mut self, function: &Function, isa: &Isa, seen: &mut Sightings) {
        self.found.clear();
        if seen.parameters.is_empty() {
            return;
        }
        let sightings = seen.find(function, isa).iter().rev();
        self.uses.clear();
        self.uses
            .extend(sightings.map(|it| (it.value, it.position, Location::Register(it.register))));
        let Sightings { parameters: wanted, handovers, .. } = seen;
        self.find_edges(function, isa);
        self.searches.clear();
        self.is_found.clear();
        self.is_found.resize(wanted.len(), false);
        let (mut effort, mut search) = (EFFORT * function.insts.len(), 0);
        while let Some((value, position, location)) = self.uses.pop() {
            let index = wanted.binary_search_by_key(&value.as_raw(), |it| it.0.as_raw());
            let Some(index) = index.ok().filter(|&index| !self.is_found[index]) else { continue };
            let home = wanted[index].1;
            self.stack.clear();
            self.stack.push((position, location));
            search += 1;
            let Some(location) = self.search(function, isa, (home, search), &mut effort) else {
                continue;
            };
            self.found.push((home, value, location));
            self.is_found[index] = true;
            let first = handovers.partition_point(|it| it.parameter.as_raw() < value.as_raw());
            for handover in handovers[first..].iter().take_while(|it| it.parameter == value) {
                let exit = self.exits[handover.block];
                let jump = function.insts[exit as usize].view::<generic::Jump>();
                if jump.is_some_and(|jump| jump.target == home) {
                    self.uses.push((handover.argument, exit, location));
                }
            }
        }
        self.found.sort_by_key(|it| it.0);
    }

    fn find_edges(&mut self, function: &Function, isa: &Isa) {
        self.edges.clear();
        self.exits.clear();
        let (mut falls_through, mut current) = (false, None);
        for (position, inst) in (0..).zip(&function.insts).filter(|it| it.1.opcode != op::UNWIND) {
            match inst.view() {
                Some(generic::Label { block }) => {
                    self.edges.extend(falls_through.then_some((block, position)));
                    current = Some(block);
                }
                None => {
                    current.into_iter().for_each(|block| self.exits[block] = position);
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
                        written_slots(function, isa, inst).any(|it| it == slot)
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
