//! The order of blocks, terminators, and PHIs, which become block parameters.
//!
//! Only a jump can pass arguments, so any other edge into a block that has parameters gets a block
//! of its own. If allocation leaves that empty, it vanishes again.

use cranelift_entity::EntityRef;
use ir::{BlockId, Case, Constant, Incoming, Instruction, Op, Result, TypeId, Value};
use mir::generic::{TableJump, Trap};
use mir::{Block, Cond, Odds, Operand, SlotKind, op};
use rustc_hash::FxHashMap;

use super::Translator;
use super::assembly::Exits;
use crate::calls::boundary;
use crate::legalize::switch::{self, SwitchCase};
use crate::{Memory, Values};

/// In a PHI with more inputs, one is found through a map.
const FEW_INPUTS: usize = 16;

#[derive(Clone, Copy, Default)]
struct BlockState {
    /// How many edges lead to it, from unreachable blocks too.
    predecessors: u32,
    /// How many of them have been translated. Only optimised code counts them.
    arrivals: u32,
    /// It is set when the first edge to the block is translated.
    block: Option<Block>,
    /// The last block made for an edge to it, and where that edge starts.
    edge: Option<(BlockId, Block)>,
    /// Where indirect branches go to reach it.
    address: Option<Block>,
}

#[derive(Default)]
pub(super) struct Flow {
    blocks: Vec<BlockState>,
    /// Blocks that were passed over before an edge to them was found.
    passed: Vec<BlockId>,
    /// How far the walk through the IR's order has come.
    cursor: usize,
    /// Blocks for the current terminator's edges, with their targets.
    edges: Vec<(Block, BlockId)>,
    /// The inputs of long PHIs, by the PHI's index and the predecessor.
    inputs: FxHashMap<(u32, BlockId), Value>,
    /// The slots that carry a PHI's value across an indirect branch or to a funclet, by the PHI's index.
    phi_slots: FxHashMap<usize, Operand>,
    cases: Vec<SwitchCase>,
    indirect_branches: u32,
}

impl<'a> Translator<'a, '_> {
    pub(super) fn blocks(&mut self) -> Result<()> {
        let (count, flow) = (self.body.block_ends.len(), &mut self.state.flow);
        flow.blocks.clear();
        flow.blocks.resize(count, BlockState::default());
        flow.passed.clear();
        flow.edges.clear();
        flow.inputs.clear();
        flow.phi_slots.clear();
        (flow.cursor, flow.indirect_branches) = (0, 0);
        for block in (0..count).map(BlockId::new) {
            flow.indirect_branches +=
                u32::from(matches!(self.body.terminator(block), Op::IndirectBranch { .. }));
            self.body.for_each_successor(block, |next| flow.blocks[next.index()].predecessors += 1);
        }

        if !self.state.pads.is_empty() {
            // The PHIs of a funclet's pad are not parameters, however many edges lead to it.
            self.state.pads.blocks().for_each(|pad| flow.blocks[pad.index()].predecessors = 0);
            self.prepare_pads()?;
        }
        self.instructions(0)?;
        self.count_arrivals();
        for cursor in 1..count {
            self.state.flow.cursor = cursor;
            self.state.flow.passed.push(BlockId::new(cursor));
            while let Some(source) = self.state.flow.passed.pop() {
                if let Some(block) = self.state.flow.blocks[source.index()].block {
                    self.block(source, block)?;
                    self.count_arrivals();
                }
            }
        }
        self.mark_addressed_blocks();
        if self.state.pads.is_empty() { Ok(()) } else { self.number_states() }
    }

    #[inline]
    fn count_arrivals(&mut self) {
        if self.optimises {
            let blocks = &mut self.state.flow.blocks;
            self.body.for_each_successor(self.block, |next| blocks[next.index()].arrivals += 1);
        }
    }

    fn block(&mut self, source: BlockId, block: Block) -> Result<()> {
        let start = self.body.block(source).start;
        let mut first = start + self.phis(source).count();
        self.errors.start(source);
        (self.block, self.b.origin) = (source, start as u32);
        self.b.start_block(block);
        if !self.state.pads.is_empty() {
            match self.state.pads.at(source) {
                Some(pad) => return self.pad_block(pad, block),
                None => self.load_waiting_values()?,
            }
        }
        let BlockState { predecessors, arrivals, .. } = self.state.flow.blocks[source.index()];
        if self.optimises && arrivals == predecessors {
            self.b.settle_params(block);
        }
        if let Op::Jump(target) = *self.body.terminator(source) {
            let is_alone = self.body.block(source).len() == 1;
            self.b.function.blocks[block].keeps_jump =
                self.b.needs.is_stepped && (is_alone || target.index() != source.index() + 1);
        }
        if let Op::LandingPad { .. } = self.body.instructions[first].op {
            self.start_landing_pad(block, first)?;
            first += 1;
        }
        if first > start && !self.has_params(source) && !self.is_wasm_pad(source) {
            for (index, incoming) in self.phis(source) {
                let value = self.input(incoming[0].value)?;
                self.define(&self.body.instructions[index], value);
            }
        }
        self.instructions(first)
    }

    /// The index and inputs of each PHI of a block.
    #[inline]
    pub(super) fn phis(
        &self,
        block: BlockId,
    ) -> impl Iterator<Item = (usize, &'a [Incoming])> + use<'a> {
        let body = self.body;
        body.block(block).map_while(move |index| match body.instructions[index].op {
            Op::Phi(incoming) => Some((index, &body.incoming[incoming])),
            _ => None,
        })
    }

    /// How many edges lead to it, from unreachable blocks too.
    pub(super) fn predecessors(&self, block: BlockId) -> u32 {
        self.state.flow.blocks[block.index()].predecessors
    }

    /// The PHIs of a block with one predecessor are just other names for their inputs.
    #[inline(always)]
    pub(super) fn has_params(&self, block: BlockId) -> bool {
        self.state.flow.blocks[block.index()].predecessors > 1
            && (self.phis(block).next().is_some() || !self.errors.is_empty())
            && !self.is_wasm_pad(block)
    }

    /// The block for `source`, which is now known to be reachable.
    #[inline]
    pub(super) fn reach(&mut self, source: BlockId) -> Result<Block> {
        if let Some(block) = self.state.flow.blocks[source.index()].block {
            return Ok(block);
        }
        let block = self.b.new_block();
        let flow = &mut self.state.flow;
        flow.blocks[source.index()].block = Some(block);
        if source.index() <= flow.cursor {
            flow.passed.push(source);
        }
        let ends_program = matches!(self.body.terminator(source), Op::Unreachable | Op::Resume(_));
        self.b.function.blocks[block].is_cold = ends_program;
        if !self.errors.is_empty() {
            self.carry_errors(source, block);
        }
        if self.has_params(source) {
            // A landing pad's own value comes in the same way.
            let instructions = &self.body.instructions[self.body.block(source)];
            for instruction in instructions
                .iter()
                .take_while(|it| matches!(it.op, Op::Phi(_) | Op::LandingPad { .. }))
            {
                let ty = self.result_type(instruction);
                let value = self.map_leaves(ty, [], |b, leaf, []| b.add_param(block, leaf.ty))?;
                if let Some((signed, bits)) = self.wanted_extension(instruction) {
                    self.b.promise_extension(signed, value, bits);
                }
                self.define(instruction, value);
            }
        }
        Ok(block)
    }

    /// What the PHIs of `target` get from the current block.
    pub(super) fn phi_inputs(&mut self, target: BlockId) -> Result<Values> {
        let (mut values, mut hint) = (Values::from_slice(&self.errors.current), 0);
        for (index, incoming) in self.phis(target) {
            let inputs = &mut self.state.flow.inputs;
            let value = match incoming.get(hint) {
                Some(input) if input.block == self.block => input.value,
                _ if incoming.len() <= FEW_INPUTS => {
                    hint = incoming.iter().position(|input| input.block == self.block).unwrap_or(0);
                    incoming[hint].value
                }
                _ => {
                    if !inputs.contains_key(&(index as u32, self.block)) {
                        inputs.extend(
                            incoming.iter().map(|input| ((index as u32, input.block), input.value)),
                        );
                    }
                    inputs.get(&(index as u32, self.block)).copied().unwrap_or(incoming[0].value)
                }
            };
            values.push(self.input(value)?);
        }
        Ok(values)
    }

    #[inline]
    pub(super) fn jump(&mut self, target: BlockId) -> Result<()> {
        let block = self.reach(target)?;
        let arguments =
            if self.has_params(target) { self.phi_inputs(target)? } else { Values::new() };
        self.b.jump(block, &arguments);
        Ok(())
    }

    /// A block without parameters that leads to `target`. [`Self::finish_edges`] must follow.
    #[inline]
    pub(super) fn edge(&mut self, target: BlockId) -> Result<Block> {
        if !self.has_params(target) {
            return self.reach(target);
        }
        let flow = &mut self.state.flow;
        match flow.blocks[target.index()].edge {
            Some((from, block)) if from == self.block => Ok(block),
            _ => {
                let block = self.b.new_block();
                flow.blocks[target.index()].edge = Some((self.block, block));
                flow.edges.push((block, target));
                Ok(block)
            }
        }
    }

    #[inline]
    pub(super) fn finish_edges(&mut self) -> Result<()> {
        while let Some((block, target)) = self.state.flow.edges.pop() {
            self.b.start_block(block);
            self.jump(target)?;
        }
        Ok(())
    }

    pub(super) fn terminator(&mut self, instruction: &Instruction) -> Result<()> {
        let body = self.body;
        match instruction.op {
            Op::Jump(target) => self.jump(target)?,
            Op::Branch { condition, if_true, if_false } => {
                let condition = self.value(condition)?;
                if let Some(known) = self.b.function.constant(condition) {
                    return self.jump(if known & 1 == 1 { if_true } else { if_false });
                } else if if_true == if_false {
                    return self.jump(if_true);
                }
                let (yes, no) = (self.edge(if_true)?, self.edge(if_false)?);
                match self.optimises {
                    true => self.b.weighted_branch(condition, [yes, no], self.stated_odds()),
                    false => self.b.branch(condition, yes, no),
                }
            }
            Op::Return(value) => {
                let value = value.map_or(Ok(Operand::NONE), |value| self.value(value))?;
                self.call_hook(self.subtarget.hooks.exit);
                self.pop_roots()?;
                self.check_guard();
                let error = self.error_to_return()?;
                boundary::leave(self.b, value, error);
            }
            Op::Switch { value, default, cases } => {
                self.switch(value, default, &body.cases[cases])?
            }
            Op::IndirectBranch { address, targets } => {
                self.indirect_branch(address, &body.targets[targets])?
            }
            Op::Invoke { call, normal, unwind } => {
                self.invoke(instruction, &body.calls[call as usize], normal, unwind)?;
            }
            Op::Resume(exception) => self.resume(exception)?,
            Op::CatchSwitch { .. } | Op::CatchReturn { .. } | Op::CleanupReturn { .. }
                if self.has_wasm_personality() =>
            {
                _ = self.wasm_funclet(instruction)?
            }
            Op::CatchSwitch { .. } | Op::CatchReturn { .. } | Op::CleanupReturn { .. } => {
                self.leave_funclet(&instruction.op)?;
            }
            Op::CallBranch { call, fallthrough, targets } => {
                let exits =
                    Exits::Labels { instruction, fallthrough, targets: &body.targets[targets] };
                self.inline_assembly(&body.calls[call as usize], exits)?;
            }
            _ => {
                if self.b.options.trap_unreachable && !self.b.needs.is_naked {
                    self.b.push(Trap { kind: Operand::NONE });
                }
                self.b.unreachable();
            }
        }
        self.finish_edges()
    }

    /// What `!prof` says of the current block's branch.
    fn stated_odds(&self) -> Option<Odds> {
        let (weights, branch) = (&self.body.branch_weights, self.body.block(self.block).end - 1);
        let at = weights.binary_search_by_key(&branch, |entry| entry.0 as usize).ok()?;
        Some(Odds::of_counts(weights[at].1[0], weights[at].1[1]))
    }

    fn switch(&mut self, value: Value, default: BlockId, cases: &[Case]) -> Result<()> {
        let (ty, value) = self.typed(value)?;
        if cases.is_empty() || ty.bits > 64 {
            for case in cases {
                let (wanted, target) = (self.value(case.value)?, self.edge(case.block)?);
                let matches = self.b.compare(Cond::Eq, ty, value, wanted);
                self.b.branch_or_continue(matches, target);
            }
            return self.jump(default);
        }
        let mut runs = std::mem::take(&mut self.state.flow.cases);
        runs.clear();
        for case in cases {
            let bits = self.scope.bits(case.value).unwrap_or(0);
            runs.push(SwitchCase { low: bits, high: bits, target: self.edge(case.block)? });
        }
        let first = &self.body.instructions[self.body.block(default).start].op;
        let is_impossible = matches!(first, Op::Unreachable) && !self.b.options.trap_unreachable;
        let default = if is_impossible { None } else { Some(self.edge(default)?) };
        let tables =
            self.b.rules.has_jump_tables && self.attributes.get("no-jump-tables") != Some("true");
        switch::switch(self.b, ty, value, &mut runs, default, tables);
        self.state.flow.cases = runs;
        Ok(())
    }

    /// A block has one address. If several indirect branches share it, none can have an edge of its
    /// own, so the values for its PHIs wait in slots.
    fn indirect_branch(&mut self, address: Value, targets: &[BlockId]) -> Result<()> {
        let address = self.value(address)?;
        let (mut blocks, mut landings) = (Vec::new(), Vec::new());
        for &target in targets {
            let block = if self.state.flow.indirect_branches > 1 && self.has_params(target) {
                let values = self.phi_inputs(target)?;
                self.move_phis(target, Some(&values))?;
                self.state.flow.blocks[target.index()].address.unwrap_or_else(|| {
                    landings.push((self.b.new_block(), target));
                    landings[landings.len() - 1].0
                })
            } else {
                self.edge(target)?
            };
            self.state.flow.blocks[target.index()].address = Some(block);
            self.b.function.blocks[block].address_of = Some(target.as_u32());
            blocks.push(block);
        }
        let table = self.b.function.add_table(blocks);
        self.b.push(TableJump { opcode: op::INDIRECT_JUMP, value: address, table });
        for (block, target) in landings {
            self.b.start_block(block);
            let (target_block, values) = (self.reach(target)?, self.move_phis(target, None)?);
            self.b.jump(target_block, &values);
        }
        Ok(())
    }

    /// Stores `values` in the slots of a block's PHIs, or without them loads those.
    pub(super) fn move_phis(
        &mut self,
        block: BlockId,
        values: Option<&[Operand]>,
    ) -> Result<Values> {
        let mut loaded = Values::new();
        for (position, (index, _)) in self.phis(block).enumerate() {
            let (ty, slot) =
                (self.result_type(&self.body.instructions[index]), self.phi_slot(index));
            loaded.push(self.move_value(ty, slot, values.map(|values| values[position]))?);
        }
        Ok(loaded)
    }

    /// That of the PHI at `index`.
    pub(super) fn phi_slot(&mut self, index: usize) -> Operand {
        let known = self.state.flow.phi_slots.get(&index).copied();
        let ty = self.result_type(&self.body.instructions[index]);
        let slot = known.unwrap_or_else(|| self.slot_of_type(ty));
        *self.state.flow.phi_slots.entry(index).or_insert(slot)
    }

    pub(super) fn slot_of_type(&mut self, ty: TypeId) -> Operand {
        let layout = self.scope.module.types.layout(ty);
        match layout.scales {
            true => self.b.scalable_slot(layout.size as u32),
            false => self.b.slot(layout.size as u32, layout.align, SlotKind::Local),
        }
    }

    /// Stores `value` in a slot, or without one loads that.
    pub(super) fn move_value(
        &mut self,
        ty: TypeId,
        slot: Operand,
        value: Option<Operand>,
    ) -> Result<Operand> {
        let align = self.scope.module.types.layout(ty).align;
        let memory = |offset| Memory::aligned(align).at(offset);
        match value {
            Some(value) => self.map_leaves(ty, [value], |b, leaf, [value]| {
                b.store(leaf.ty, value, slot, leaf.offset as i64, memory(leaf.offset));
                value
            }),
            None => self.map_leaves(ty, [], |b, leaf, []| {
                b.load(leaf.ty, slot, leaf.offset as i64, memory(leaf.offset))
            }),
        }
    }

    /// Gives an address to the blocks that have theirs taken, though no branch uses it.
    fn mark_addressed_blocks(&mut self) {
        let own = self.body.constants.entries.iter().filter_map(|entry| match entry.1 {
            Constant::BlockAddress { function, block } if function == self.id => Some(block),
            _ => None,
        });
        let in_data = self.state.addressed_blocks.get(&self.id).into_iter().flatten().copied();
        for source in own.chain(in_data) {
            if let Some(&BlockState { block: Some(block), address: None, .. }) =
                self.state.flow.blocks.get(source.index())
            {
                self.b.function.blocks[block].address_of = Some(source.as_u32());
            }
        }
    }
}
