//! The common instruction: at most one result, and no demand for particular registers.

use mir::{Descriptor, Inst, MAX_OPERANDS, PReg, RegSet, Role, VReg, op, positions};

use super::{Exhausted, Walk};
use crate::emit::Source;
use crate::values::is_repeatable;

impl Walk<'_> {
    #[inline]
    pub(super) fn plain(&mut self, old: &Inst, descriptor: &Descriptor) -> Result<(), Exhausted> {
        let result_index = descriptor.defs.trailing_zeros() as usize;
        let result = old.operands.get(result_index).copied();
        if is_repeatable(descriptor) && result.is_some_and(|result| result.vreg().is_some()) {
            return Ok(());
        }
        let mut new = *old;
        let (mut read, mut dying) = (RegSet::EMPTY, RegSet::EMPTY);
        let mut missing = 0;
        for index in positions(descriptor.uses) {
            let Some(vreg) = old.operands[index].vreg() else { continue };
            self.advance(vreg, self.values.after_operand[self.out.position as usize][index]);
            match self.values[vreg].register {
                Some(register) => {
                    read |= register.units();
                    new.operands[index] = register.into();
                    if !self.is_needed(vreg) {
                        dying |= register.units();
                    }
                }
                None => missing |= 1 << index,
            }
        }
        for index in positions(missing) {
            let Some(vreg) = old.operands[index].vreg() else { continue };
            let register = self.fetch(vreg, read)?;
            read |= register.units();
            new.operands[index] = register.into();
            if !self.is_needed(vreg) {
                dying |= register.units();
            }
        }

        let Some(vreg) = result.and_then(|result| result.vreg()) else {
            self.release_all(dying);
            if let Some(reserved) = result.and_then(|result| result.preg()) {
                self.out.written |= reserved.units();
            }
            self.out.push(new);
            return Ok(());
        };
        let register = if let Role::Reuse(tied) = descriptor.roles[result_index] {
            if self.commutes(old, descriptor) {
                new.operands.swap(1, 2);
            }
            let tied = usize::from(tied).min(MAX_OPERANDS - 1);
            let is_virtual = old.operands[tied].vreg().is_some();
            let source = new.operands[tied].preg().filter(|_| is_virtual);
            let register = match source {
                Some(source) if dying.touches(source) => source,
                _ => self.duplicate(vreg, source, read)?,
            };
            if is_virtual {
                new.operands[tied] = register.into();
            }
            self.release_all(dying);
            register
        } else {
            self.release_all(dying);
            let value = &self.values[vreg];
            let bank = self.job.banks[value.ty];
            match new.operands[1].preg().filter(|_| old.opcode == op::COPY) {
                Some(source) if dying.touches(source) && bank.contains(source) => {
                    self.define(vreg, source);
                    return Ok(());
                }
                _ => self.acquire(bank, vreg)?,
            }
        };
        new.operands[result_index] = register.into();
        if new.opcode != op::COPY || new.operands[0] != new.operands[1] {
            self.out.push(new);
        }
        self.define(vreg, register);
        Ok(())
    }

    #[inline]
    pub(super) fn release_all(&mut self, units: RegSet) {
        for unit in units.iter() {
            self.values[self.holders[usize::from(unit)]].register = None;
        }
        self.occupied &= !units;
        self.dirty &= !units;
    }

    /// Brings a value into a register, and leaves `locked` alone.
    fn fetch(&mut self, vreg: VReg, locked: RegSet) -> Result<PReg, Exhausted> {
        let value = self.values[vreg];
        if let Some(register) = value.register {
            return Ok(register);
        }
        let register = self.acquire(self.job.banks[value.ty].outside(locked), vreg)?;
        let source = self.source(vreg);
        self.out.load(value.ty, register, source);
        self.occupy(vreg, register);
        Ok(register)
    }

    /// A register for `result` that starts as a copy of `source`, whose value lives on.
    fn duplicate(
        &mut self,
        result: VReg,
        source: Option<PReg>,
        read: RegSet,
    ) -> Result<PReg, Exhausted> {
        let value = &self.values[result];
        let others = read.without(source.map_or(RegSet::EMPTY, PReg::units));
        let original =
            source.map(|source| self.values[self.holders[usize::from(source.unit())]].ty);
        // Without a free register, the source itself may be the one to evict.
        let register = self.acquire(self.job.banks[value.ty].outside(others), result)?;
        if let Some((source, ty)) = source.zip(original).filter(|(source, _)| *source != register) {
            self.out.load(ty, register, Source::Register(source));
        }
        Ok(register)
    }
}
