//! Entering and leaving blocks.
//!
//! Each block has an *entry*: the values that are in registers when it starts. The plan decides
//! the entry of a root, or else the first edge to reach it does. Edges then move values to match.
//! Any other live value, parameter or not, arrives in its slot.
//!
//! A value of an entry is a *resident*. A block with one predecessor simply inherits that block's
//! registers. An edge to a root must *conform*, by one parallel move. If it leaves a branch, that code
//! goes in a *detour*, a new block on the edge. An entry never changes once it is decided. A *carrier*
//! is an empty register through which an argument goes from one slot to another.
//!
//! # Example
//!
//! ```text
//! jump bb1(%a)     %a is in r2, and this edge is the first: the entry of bb1 has its parameter in r2
//! jump bb1(%b)     %b is in r0: r2 = copy r0;  jump bb1
//! ```

use std::ops::Range;

use mir::generic::{Jump, Label};
use mir::{Block, BlockData, Inst, Kind, PReg, Role, UnitMask, VReg, op};

use super::{Exhausted, Walk};
use crate::emit::Source;
use crate::moves::Store;
use crate::plan::Plan;
use crate::polish::Opening;
use crate::polish::stores::Site;

#[derive(Clone, Copy)]
struct Resident {
    vreg: VReg,
    register: PReg,
    is_dirty: bool,
}

/// A range of [`Entries::residents`]. Those of a root are in order of value.
#[derive(Clone, Copy)]
struct State {
    start: u32,
    end: u32,
}

impl State {
    const EMPTY: Self = Self { start: 0, end: 0 };

    fn indices(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// An argument on its way to the register of its parameter, or else to the slot.
#[derive(Clone, Copy)]
struct Pass {
    argument: VReg,
    param: VReg,
    register: Option<PReg>,
}

#[derive(Default)]
pub struct Entries {
    passes: Vec<Pass>,
    of_node: Vec<Option<State>>,
    residents: Vec<Resident>,
    /// By node: the block that splits the edge to it from the current block.
    detours: Vec<Option<Block>>,
}

impl Entries {
    pub fn reset(&mut self, node_count: usize) {
        self.of_node.clear();
        self.of_node.resize(node_count, None);
        self.residents.clear();
        self.detours.clear();
        self.detours.resize(node_count, None);
    }

    fn since(&self, start: usize) -> State {
        State { start: start as u32, end: self.residents.len() as u32 }
    }
}

#[inline]
fn without_arguments(mut jump: Inst) -> Inst {
    jump.replace(Jump { arguments: None, ..jump.parts() });
    jump
}

/// Parameters leave this many registers of their class for the code that follows.
const KEPT_FREE: u32 = 2;

impl<const PLANNED: bool> Walk<'_, PLANNED> {
    pub(super) fn enter(&mut self, index: usize) {
        let node = &self.job.flow.nodes[index];
        self.out.position = node.start;
        self.out.push(self.job.input[node.start as usize]);
        (self.node, self.horizon) = (index, node.horizon);
        let Some(plan) = self.plan() else {
            let entry = *self.entries.of_node[index].get_or_insert(State::EMPTY);
            return self.restore(entry);
        };
        (self.horizon, self.weight) = (node.end, plan.weights.of(index));
        let entry = self.planned_entry(plan, index);
        self.restore(entry);
        self.openings[node.block.as_u32() as usize] =
            Opening { live: self.occupied, weight: self.weight };
        let (site, definition) = match self.job.flow.is_root(index) {
            true => (Site::Arrival, node.start),
            false => (Site::Definition, self.job.flow.nodes[node.last_predecessor as usize].exit),
        };
        let mut units = self.dirty;
        while let Some((vreg, register)) = self.take_first(&mut units) {
            if self.values[vreg].definition == definition {
                self.note(site, vreg, register);
            }
        }
    }

    fn planned_entry(&mut self, plan: &Plan, node: usize) -> State {
        self.entries.of_node[node].unwrap_or_else(|| {
            let start = self.entries.residents.len();
            for (vreg, register) in plan.residents(node) {
                self.entries.residents.push(Resident { vreg, register, is_dirty: true });
            }
            let entry = self.entries.since(start);
            *self.entries.of_node[node].insert(entry)
        })
    }

    fn snapshot(&mut self) -> State {
        let start = self.entries.residents.len();
        let mut units = self.occupied;
        while let Some((vreg, register)) = self.take_first(&mut units) {
            let is_dirty = self.dirty.touches(register);
            self.entries.residents.push(Resident { vreg, register, is_dirty });
        }
        self.entries.since(start)
    }

    fn restore(&mut self, state: State) {
        self.release_all(self.occupied);
        self.unsettled = UnitMask::EMPTY;
        for index in state.indices() {
            let Resident { vreg, register, is_dirty } = self.entries.residents[index];
            if is_dirty {
                self.receive(vreg, register);
            } else if self.is_needed(vreg) {
                self.occupy(vreg, register);
            }
        }
    }

    /// Allocates the instructions that end a block, and the edges that leave it.
    pub(super) fn leave(&mut self, index: usize) -> Result<(), Exhausted> {
        let flow = self.job.flow;
        let node = &flow.nodes[index];
        let exit = &self.job.input[node.exit as usize];
        if exit.opcode == op::JUMP {
            self.out.position = node.exit;
            return self.jump(*exit);
        }
        self.out.position = node.exit;
        if let Some(plan) = self.plan() {
            for sealed in flow.successors(index).filter(|&target| flow.nodes[target].is_sealed) {
                self.save_live(plan, sealed, self.dirty);
            }
        }
        self.instruction(node.exit)?;
        self.withdraw_definitions(index);
        let first_exit = self.out.function.insts.len() - 1;
        if node.exit + 1 < node.end {
            self.out.push(without_arguments(self.job.input[node.exit as usize + 1]));
        }
        let exits = first_exit..self.out.function.insts.len();

        let state = self.snapshot();
        let may_need_code = PLANNED || !self.unsettled.is_empty();
        let mut has_detours = false;
        for (edge, successor) in flow.edges(index).zip(flow.successors(index)) {
            self.weight = self.plan().map_or(0.0, |plan| plan.weights.of_edge(edge));
            if !flow.is_root(successor) {
                self.entries.of_node[successor] = Some(state);
            } else if may_need_code && self.takes_edge_code(exit, successor) {
                has_detours |= self.split_edge(state, successor)?;
            }
        }
        if has_detours {
            exits.for_each(|exit| self.retarget(exit));
            flow.successors(index).for_each(|successor| self.entries.detours[successor] = None);
        }
        Ok(())
    }

    /// Stores the values in `units` that `target` needs.
    fn save_live(&mut self, plan: &Plan, target: usize, mut units: UnitMask) {
        while let Some((vreg, register)) = self.take_first(&mut units) {
            if self.flows_into(plan, vreg, target) {
                self.save(vreg, register);
            }
        }
    }

    /// Whether `target` needs the value as it is now, which a parameter of its own is not.
    fn flows_into(&self, plan: &Plan, vreg: VReg, target: usize) -> bool {
        let start = self.job.flow.nodes[target].start;
        self.values[vreg].definition != start && plan.is_live_at(vreg, start)
    }

    /// No store can follow a branch. Children offer their own starts instead, but roots cannot.
    fn withdraw_definitions(&mut self, index: usize) {
        let (flow, chances) = (self.job.flow, &mut self.ledger.chances);
        let end = self.out.function.insts.len() as u32;
        let count = chances.iter().rev().take_while(|chance| chance.index == end).count();
        let first = chances.len() - count;
        let is_open_root = |node: usize| {
            flow.is_root(node) && !self.out.function.blocks[flow.nodes[node].block].is_landing_pad
        };
        if count > 0 && flow.successors(index).any(is_open_root) {
            chances[first..].iter_mut().for_each(|chance| chance.weight = f32::INFINITY);
        } else {
            chances.truncate(first);
        }
    }

    fn takes_edge_code(&self, exit: &Inst, target: usize) -> bool {
        let data = &self.out.function.blocks[self.job.flow.nodes[target].block];
        let is_terminator = self.job.isa.descriptor(exit.opcode).is(mir::Traits::TERMINATOR);
        !(data.is_landing_pad || is_terminator && data.address_of.is_some())
    }

    /// Adds a block for the edge to `target`, if it needs any code.
    fn split_edge(&mut self, state: State, target: usize) -> Result<bool, Exhausted> {
        let block = self.job.flow.nodes[target].block;
        let detour = self.out.function.blocks.next_key();
        let start = self.out.function.insts.len();
        self.out.insert(Label { block: detour });
        self.restore(state);
        let mut live = UnitMask::EMPTY;
        if let Some(plan) = self.plan() {
            let mut units = self.occupied;
            while let Some((vreg, register)) = self.take_first(&mut units) {
                if self.flows_into(plan, vreg, target) {
                    live |= register.mask();
                }
            }
            self.conform(target, 0..0)?;
        } else {
            self.settle()?;
        }
        if self.out.function.insts.len() == start + 1 {
            self.out.function.insts.pop();
            return Ok(false);
        }
        self.out.insert(Jump { arguments: None, target: block });
        let is_cold = self.out.function.blocks[block].is_cold;
        self.out.function.blocks.push(BlockData { is_cold, ..BlockData::default() });
        self.openings.push(Opening { live, weight: self.weight });
        self.entries.detours[target] = Some(detour);
        Ok(true)
    }

    /// Sends the emitted instruction at `index` through the detours.
    fn retarget(&mut self, index: usize) {
        let (flow, detours, function) =
            (self.job.flow, &self.entries.detours, &mut *self.out.function);
        let detour = |block| detours[flow.node_of(block)].unwrap_or(block);
        let mut inst = function.insts[index];
        for (operand, role) in
            inst.operands.iter_mut().zip(self.job.isa.descriptor(inst.opcode).roles)
        {
            match operand.kind() {
                _ if role == Role::Raw => {}
                Kind::Block(block) => *operand = detour(block).into(),
                Kind::Table(table) => {
                    // Another instruction may share the table, so this one gets a copy.
                    let start = function.table_blocks.len();
                    function.table_blocks.extend_from_within(function.tables[table].clone());
                    function.table_blocks[start..].iter_mut().for_each(|b| *b = detour(*b));
                    *operand = function.tables.push(start..function.table_blocks.len()).into();
                }
                _ => {}
            }
        }
        function.insts[index] = inst;
    }

    fn jump(&mut self, jump: Inst) -> Result<(), Exhausted> {
        let Jump { arguments, target } = jump.parts();
        let target = self.job.flow.node_of(target);
        if !self.job.flow.is_root(target) {
            self.entries.of_node[target] = Some(self.snapshot());
        } else if let Some(list) = arguments {
            self.conform(target, self.out.function.lists[list].range())?;
        } else if PLANNED {
            self.conform(target, 0..0)?;
        }
        self.out.push(if self.job.is_last_round() { without_arguments(jump) } else { jump });
        Ok(())
    }

    /// The value that a list item passes to `param`, unless either is meaningless.
    fn argument(&self, param: VReg, item: usize) -> Option<VReg> {
        self.out.function.list_items[item].0.vreg().filter(|_| self.values[param].is_used())
    }

    /// Moves values to where the root `target` expects them. `items` are the arguments.
    fn conform(&mut self, target: usize, items: Range<usize>) -> Result<(), Exhausted> {
        let data = self.out.function.blocks[self.job.flow.nodes[target].block];
        let pairs = data.params().zip(items.clone());
        for item in items.clone() {
            if let Some(vreg) = self.out.function.list_items[item].0.vreg() {
                self.advance(vreg, self.values.after_item[item]);
            }
        }
        let entry = match (self.plan(), self.entries.of_node[target]) {
            (_, Some(entry)) => entry,
            (Some(plan), None) => self.planned_entry(plan, target),
            (None, None) => self.place_parameters(target, pairs),
        };
        self.entries.of_node[target] = Some(entry);
        let mut passes = std::mem::take(&mut self.entries.passes);
        self.list_passes(&mut passes, entry, data.params().zip(items));
        let start = self.job.flow.nodes[target].start;

        if let Some(plan) = self.plan() {
            let mut left_behind = self.dirty;
            for resident in &self.entries.residents[entry.indices()] {
                let register = self.values[resident.vreg].register;
                left_behind &= !register.map_or(UnitMask::EMPTY, PReg::mask);
            }
            self.save_live(plan, target, left_behind);
        }
        let carriers = self.find_carriers(&passes)?;
        let mut busy = self.occupied;
        for resident in entry.indices() {
            let Resident { vreg, register, .. } = self.entries.residents[resident];
            busy |= register.mask();
            if self.values[vreg].definition != start {
                let source = self.source(vreg);
                self.moves.load(&self.values[vreg], register, source);
            }
        }
        for &Pass { argument, param, register } in &passes {
            let (from_ty, to_ty) = (self.values[argument].ty, self.values[param].ty);
            let from = self.source(argument);
            if let Some(register) = register {
                self.moves.load(&self.values[argument], register, from);
                continue;
            }
            let choices = self.job.classes[self.values[param].class];
            let through = match (choices.inside(carriers).first(), from) {
                (Some(register), _) | (None, Source::Register(register)) => register,
                (None, _) => return Err(Exhausted),
            };
            let to = self.slot(param);
            self.moves.store(Store { from, from_ty, to, to_ty, through });
        }
        let spare = self.paid_for().without(busy);
        self.moves.emit(&mut self.out, self.job.classes, spare);
        for &Pass { argument, param, register } in &passes {
            if let Some(register) = register.filter(|_| !self.share_slot(argument, param)) {
                self.note(Site::Inflow, param, register);
            }
        }
        self.entries.passes = passes;
        Ok(())
    }

    fn share_slot(&self, argument: VReg, param: VReg) -> bool {
        argument == param || self.plan().is_some_and(|plan| plan.share_slot(argument, param))
    }

    /// Lists the arguments that have to move. One that only has to be in its own slot is stored.
    fn list_passes(
        &mut self,
        passes: &mut Vec<Pass>,
        entry: State,
        pairs: impl Iterator<Item = (VReg, usize)>,
    ) {
        passes.clear();
        for (param, item) in pairs {
            let Some(argument) = self.argument(param, item) else { continue };
            let residents = &self.entries.residents[entry.indices()];
            let resident = residents.binary_search_by_key(&param, |resident| resident.vreg);
            let register = resident.ok().map(|index| residents[index].register);
            if register.is_some() || !self.share_slot(argument, param) {
                passes.push(Pass { argument, param, register });
            } else if let Some(register) = self.values[argument].register {
                self.save(argument, register);
            }
        }
    }

    /// Empties a register of each class that may have to carry a value from memory to memory.
    fn find_carriers(&mut self, passes: &[Pass]) -> Result<UnitMask, Exhausted> {
        let mut carriers = UnitMask::EMPTY;
        if passes.iter().any(|pass| self.values[pass.argument].register.is_none()) {
            for pass in passes.iter().filter(|pass| pass.register.is_none()) {
                let choices = self.job.classes[self.values[pass.param].class];
                if choices.inside(carriers).is_empty() {
                    carriers |= self.acquire(choices, pass.argument)?.mask();
                }
            }
        }
        Ok(carriers)
    }

    /// Gives registers to the first parameters that the target's own tree uses.
    fn place_parameters(
        &mut self,
        target: usize,
        pairs: impl Iterator<Item = (VReg, usize)>,
    ) -> State {
        let start = self.entries.residents.len();
        let horizon = self.job.flow.nodes[target].horizon;
        let mut taken = UnitMask::EMPTY;
        for (param, item) in pairs {
            let value = &self.values[param];
            let free = self.job.classes[value.class].outside(taken);
            if value.next_use >= horizon || free.count() <= KEPT_FREE {
                continue;
            }
            let current = self.argument(param, item).and_then(|vreg| self.values[vreg].register);
            let free = free.preferring(value.hint);
            let register = current.filter(|&register| free.contains(register));
            let register = register.or_else(|| self.pick(free.preferring(!self.occupied), param));
            if let Some(register) = register {
                taken |= register.mask();
                self.entries.residents.push(Resident { vreg: param, register, is_dirty: true });
            }
        }
        self.entries.since(start)
    }
}
