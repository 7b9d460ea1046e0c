//! Entering and leaving blocks.
//!
//! Each block has an *entry*: the values that are in registers when it starts. The first edge to
//! reach a block decides its entry, and later edges move values to match. A parameter that is not
//! in the entry arrives in its slot.

use mir::{Block, BlockData, Inst, Kind, Operand, PReg, RegSet, Role, VReg, op};

use super::{Exhausted, Walk};
use crate::moves::Store;

#[derive(Clone, Copy)]
struct Resident {
    vreg: VReg,
    register: PReg,
    is_dirty: bool,
}

/// A range of [`Entries::residents`].
#[derive(Clone, Copy)]
struct State {
    start: u32,
    end: u32,
}

impl State {
    const EMPTY: Self = Self { start: 0, end: 0 };

    fn indices(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Default)]
pub struct Entries {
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

/// Parameters leave this many registers of their class for the code that follows.
const KEPT_FREE: u32 = 2;

impl Walk<'_> {
    pub(super) fn enter(&mut self, index: usize) {
        let node = &self.job.flow.nodes[index];
        self.out.position = node.start;
        self.out.push(self.job.input[node.start as usize]);
        self.horizon = node.horizon;
        let entry = *self.entries.of_node[index].get_or_insert(State::EMPTY);
        self.restore(entry);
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
        self.unsettled = RegSet::EMPTY;
        for index in state.indices() {
            let Resident { vreg, register, is_dirty } = self.entries.residents[index];
            if is_dirty {
                self.define(vreg, register);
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
        if let Some(target) = exit.operands[1].block().filter(|_| exit.opcode == op::JUMP) {
            self.out.position = node.exit;
            return self.jump(flow.node_of(target), exit);
        }
        self.instruction(node.exit)?;
        let first_exit = self.out.function.insts.len() - 1;
        if node.exit + 1 < node.end {
            let mut jump = self.job.input[node.exit as usize + 1];
            jump.operands[0] = Operand::NONE;
            self.out.push(jump);
        }
        let exits = first_exit..self.out.function.insts.len();

        let state = self.snapshot();
        let is_settled = self.unsettled.is_empty();
        let mut has_detours = false;
        for successor in flow.successors(index) {
            if !flow.is_root(successor) {
                self.entries.of_node[successor] = Some(state);
            } else if !is_settled && self.takes_edge_code(exit, successor) {
                has_detours |= self.split_edge(state, successor)?;
            }
        }
        if has_detours {
            exits.for_each(|exit| self.retarget(exit));
            flow.successors(index).for_each(|successor| self.entries.detours[successor] = None);
        }
        Ok(())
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
        self.out.insert(op::LABEL, 0, [detour.into(), Operand::NONE]);
        self.restore(state);
        self.settle()?;
        if self.out.function.insts.len() == start + 1 {
            self.out.function.insts.pop();
            return Ok(false);
        }
        self.out.insert(op::JUMP, 0, [Operand::NONE, block.into()]);
        let is_cold = self.out.function.blocks[block].is_cold;
        self.out.function.blocks.push(BlockData { is_cold, ..BlockData::default() });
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

    fn jump(&mut self, target: usize, jump: &Inst) -> Result<(), Exhausted> {
        if !self.job.flow.is_root(target) {
            self.entries.of_node[target] = Some(self.snapshot());
        } else if let Some(list) = jump.operands[0].list() {
            self.pass_arguments(target, self.out.function.lists[list].range())?;
        }
        let mut jump = *jump;
        jump.operands[0] = Operand::NONE;
        self.out.push(jump);
        Ok(())
    }

    /// The value that a list item passes to `param`, unless either is meaningless.
    fn argument(&self, param: VReg, item: usize) -> Option<VReg> {
        self.out.function.list_items[item].0.vreg().filter(|_| self.values[param].is_used())
    }

    fn pass_arguments(
        &mut self,
        target: usize,
        items: std::ops::Range<usize>,
    ) -> Result<(), Exhausted> {
        let data = self.out.function.blocks[self.job.flow.nodes[target].block];
        let pairs = || data.params().zip(items.clone());
        for item in items.clone() {
            if let Some(vreg) = self.out.function.list_items[item].0.vreg() {
                self.advance(vreg, self.values.after_item[item]);
            }
        }
        let entry = match self.entries.of_node[target] {
            Some(entry) => entry,
            None => self.place_parameters(target, pairs()),
        };
        self.entries.of_node[target] = Some(entry);

        // Taking a register to carry values between slots can evict an argument, so that is done
        // before any source is noted.
        let mut carriers = RegSet::EMPTY;
        let mut residents = entry.indices();
        for (param, item) in pairs() {
            if self.next_resident(&mut residents, param).is_none()
                && self.argument(param, item).is_some_and(|argument| argument != param)
            {
                let bank = self.job.banks[self.values[param].ty];
                if bank.inside(carriers).is_empty() {
                    carriers |= self.acquire(bank, RegSet::EMPTY)?.units();
                }
            }
        }

        let mut busy = self.occupied;
        let mut residents = entry.indices();
        for (param, item) in pairs() {
            let register = self.next_resident(&mut residents, param);
            let Some(argument) = self.argument(param, item) else { continue };
            let (from_ty, to_ty) = (self.values[argument].ty, self.values[param].ty);
            // A parameter that arrives in its slot stays there for as long as it lives.
            if register.is_none() && argument == param {
                continue;
            }
            let from = self.source(argument);
            if let Some(register) = register {
                busy |= register.units();
                self.moves.load(from_ty, register, from);
            } else {
                let through = self.job.banks[to_ty].inside(carriers).first().ok_or(Exhausted)?;
                let to = self.slot(param);
                self.moves.store(Store { from, from_ty, to, to_ty, through });
            }
        }
        let spare = self.paid_for().without(busy);
        self.moves.emit(&mut self.out, self.job.banks, spare);
        Ok(())
    }

    /// The register of `param`, if it is the next of `residents`, which are in order.
    fn next_resident(&self, residents: &mut std::ops::Range<usize>, param: VReg) -> Option<PReg> {
        let first = self.entries.residents[residents.clone()].first()?;
        (first.vreg == param).then(|| {
            residents.start += 1;
            first.register
        })
    }

    /// Gives registers to the first parameters that the target's own tree uses.
    fn place_parameters(
        &mut self,
        target: usize,
        pairs: impl Iterator<Item = (VReg, usize)>,
    ) -> State {
        let start = self.entries.residents.len();
        let horizon = self.job.flow.nodes[target].horizon;
        let mut taken = RegSet::EMPTY;
        for (param, item) in pairs {
            let value = &self.values[param];
            let free = self.job.banks[value.ty].outside(taken);
            if value.next_use >= horizon || free.count() <= KEPT_FREE {
                continue;
            }
            let current = self.argument(param, item).and_then(|vreg| self.values[vreg].register);
            let free = free.preferring(value.hint);
            let register = current.filter(|&register| free.contains(register));
            let register =
                register.or_else(|| self.pick(free.preferring(!self.occupied), value.hint));
            if let Some(register) = register {
                taken |= register.units();
                self.entries.residents.push(Resident { vreg: param, register, is_dirty: true });
            }
        }
        self.entries.since(start)
    }
}
