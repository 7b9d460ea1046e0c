//! The PHIs of pads, whose values wait in slots.
//!
//! A `catchswitch` has no code, so an `invoke` stores for the whole *chain* of pads that an exception
//! may pass before any code runs. A cleanup loads its own on entry. The PHIs of a `catchswitch` stay
//! in their slots, and each block that uses one loads it.
//!
//! In a loop, an `invoke` may store over such a value while the last one is still wanted:
//!
//! ```text
//! switch:  %p = phi [0, %entry], [%q, %again]
//! again:   invoke @f() to %done unwind %switch       stores %q, in case
//! done:    ret %p                                    but nothing was thrown
//! ```
//!
//! That takes an `invoke` that the `catchswitch` dominates. Its PHIs then have a *backup*, which is
//! equal to the slot everywhere but during a call. Afterward, a PHI that the exception did not reach
//! is restored from its backup, and any other is backed up.

use std::collections::BTreeMap;

use cranelift_entity::EntityRef;
use ir::{BlockId, Op, PadId, PadKind, Result, TypeId, Value, ValueKind};
use mir::Operand;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Translator;

#[derive(Clone, Copy)]
struct Backup {
    ty: TypeId,
    slot: Operand,
    copy: Operand,
}

#[derive(Default)]
pub(super) struct Waiting {
    /// By local, the slot of each PHI of a `catchswitch`.
    slots: FxHashMap<u32, Operand>,
    backups: BTreeMap<PadId, Vec<Backup>>,
}

impl Translator<'_, '_> {
    /// `first` and the pads after it, up to one that has code.
    fn chain(&self, first: Option<PadId>) -> Vec<PadId> {
        let all = &self.state.pads.all;
        let next = |&pad: &PadId| all.pads[pad].unwind.filter(|_| all.is(pad, PadKind::Switch));
        std::iter::successors(first, next).collect()
    }

    pub(super) fn give_phis_slots(&mut self) {
        for id in self.state.pads.all.pads.keys() {
            let pad = self.state.pads.all.pads[id];
            for (index, _) in self.phis(pad.block).filter(|_| pad.kind == PadKind::Switch) {
                let slot = self.phi_slot(index);
                self.state.pads.waiting.slots.insert(self.body.instructions[index].result, slot);
            }
        }
        if self.state.pads.waiting.slots.is_empty() {
            return;
        }
        let dominators = self.body.dominators();
        for source in (0..self.body.block_ends.len()).map(BlockId::new) {
            let first = match *self.body.terminator(source) {
                Op::Invoke { unwind, .. } => Some(unwind),
                Op::CleanupReturn { unwind, .. } => unwind.expand(),
                _ => continue,
            };
            for id in self.chain(first.and_then(|block| self.state.pads.at(block))) {
                let pad = self.state.pads.all.pads[id];
                if pad.kind == PadKind::Switch
                    && dominators.span(pad.block).contains(dominators.span(source).start)
                    && !self.state.pads.waiting.backups.contains_key(&id)
                {
                    let backups = self.phis(pad.block).map(|(index, _)| {
                        let ty = self.result_type(&self.body.instructions[index]);
                        Backup { ty, slot: self.phi_slot(index), copy: self.slot_of_type(ty) }
                    });
                    let backups = backups.collect();
                    self.state.pads.waiting.backups.insert(id, backups);
                }
            }
        }
    }

    fn load_if_waiting(&mut self, value: Value) -> Option<Result<Operand>> {
        let ValueKind::Local(local) = value.kind() else { return None };
        let slot = *self.state.pads.waiting.slots.get(&local)?;
        Some(self.move_value(self.scope.type_of(value), slot, None))
    }

    /// The value that an edge gives a PHI.
    #[inline]
    pub(in crate::translate) fn input(&mut self, value: Value) -> Result<Operand> {
        match self.state.pads.waiting.slots.is_empty() {
            true => self.value(value),
            false => self.load_if_waiting(value).unwrap_or_else(|| self.value(value)),
        }
    }

    /// Loads what the instructions of the current block read of waiting values.
    pub(in crate::translate) fn load_waiting_values(&mut self) -> Result<()> {
        if self.state.pads.waiting.slots.is_empty() {
            return Ok(());
        }
        let (body, mut operands, mut seen) = (self.body, Vec::new(), FxHashSet::default());
        for instruction in
            &body.instructions[body.after_phis(self.block)..body.block(self.block).end]
        {
            body.for_each_operand(&instruction.op, |operand| operands.push(operand));
        }
        for operand in operands.into_iter().filter(|&operand| seen.insert(operand)) {
            if let (ValueKind::Local(local), Some(loaded)) =
                (operand.kind(), self.load_if_waiting(operand))
            {
                self.state.values[local as usize] = loaded?;
            }
        }
        Ok(())
    }

    /// Stores what the chain from `first` gets from the current block.
    pub(super) fn send_phis(&mut self, first: PadId) -> Result<()> {
        let source = self.block;
        for pad in self.chain(Some(first)) {
            let block = self.state.pads.all.pads[pad].block;
            let values = self.phi_inputs(block)?;
            self.move_phis(block, Some(&values))?;
            self.block = block;
        }
        self.block = source;
        Ok(())
    }

    fn copy_slot(&mut self, ty: TypeId, to: Operand, from: Operand) -> Result<()> {
        let value = self.move_value(ty, from, None)?;
        self.move_value(ty, to, Some(value)).map(drop)
    }

    /// Undoes the stores for the chain from `first`, which no exception has reached.
    pub(super) fn restore_phis(&mut self, first: Option<PadId>) -> Result<()> {
        if self.state.pads.waiting.backups.is_empty() {
            return Ok(());
        }
        for pad in self.chain(first) {
            let backups = self.state.pads.waiting.backups.get(&pad).cloned();
            for Backup { ty, slot, copy } in backups.into_iter().flatten() {
                self.copy_slot(ty, slot, copy)?;
            }
        }
        Ok(())
    }

    /// Defines the PHIs of a pad that has code.
    pub(super) fn receive_phis(&mut self, id: PadId) -> Result<()> {
        let all = &self.state.pads.all;
        let pad = all.pads[id];
        let switch = pad.parent.filter(|_| pad.kind == PadKind::Catch);
        self.restore_phis(switch.and_then(|switch| all.pads[switch].unwind))?;
        let backups: Vec<_> = self.state.pads.waiting.backups.values().flatten().copied().collect();
        for Backup { ty, slot, copy } in backups {
            self.copy_slot(ty, copy, slot)?;
        }
        for (index, incoming) in self.phis(pad.block) {
            let instruction = &self.body.instructions[index];
            let value = match switch {
                Some(_) => self.input(incoming[0].value)?,
                None => {
                    let slot = self.phi_slot(index);
                    self.move_value(self.result_type(instruction), slot, None)?
                }
            };
            self.define(instruction, value);
        }
        Ok(())
    }
}
