//! The common instruction: at most one result, and no demand for particular registers.
//!
//! Uses that are in registers stay there, and the others are loaded around them. The registers of the
//! uses that are *dying*, which nothing needs later, are then free for the result. So `%c = sub %a, %b`
//! is `r0 = sub r0, r1` if `%a` dies, and `r2 = copy r0;  r2 = sub r2, r1` if it does not.

use mir::{Descriptor, Inst, PReg, Role, UnitMask, VReg, op, positions};

use super::{Exhausted, Walk};
use crate::emit::Source;
use crate::operands::{LEFT, RIGHT, is_idle_copy, is_repeatable, vregs_at};

impl<const PLANNED: bool> Walk<'_, PLANNED> {
    /// The instruction is emitted first and then patched in place, since few need code before them.
    #[inline(always)]
    pub(super) fn plain(&mut self, old: &Inst, descriptor: &Descriptor) -> Result<(), Exhausted> {
        let virtuals = old.vreg_mask();
        if is_repeatable(descriptor) && virtuals & descriptor.defs != 0 {
            return Ok(());
        }
        self.out.function.insts.extend_from_slice(std::slice::from_ref(old));
        let (mut read, mut dying) = (UnitMask::EMPTY, UnitMask::EMPTY);
        let mut missing = 0;
        for (index, vreg) in vregs_at(old, virtuals & descriptor.uses) {
            self.advance(vreg, self.values.after_operand[self.out.position as usize][index]);
            let Some(register) = self.values[vreg].register else {
                missing |= 1 << index;
                continue;
            };
            read |= register.mask();
            dying |= if self.is_needed(vreg) { UnitMask::EMPTY } else { register.mask() };
            self.out.patch(index, register);
        }
        for (index, vreg) in vregs_at(old, missing) {
            let register = self.before_last(|walk| walk.fetch(vreg, read))?;
            read |= register.mask();
            dying |= if self.is_needed(vreg) { UnitMask::EMPTY } else { register.mask() };
            self.out.patch(index, register);
        }

        let Some((index, result)) = vregs_at(old, virtuals & descriptor.defs).next() else {
            self.release_all(dying);
            for register in positions(descriptor.defs).filter_map(|at| old.operands[at].preg()) {
                self.write_reserved(register);
            }
            return Ok(());
        };
        let register = if let Role::Reuse(tied) = descriptor.roles[index] {
            self.reuse(old, descriptor, (index, usize::from(tied)), read, dying)?
        } else {
            self.release_all(dying);
            let choices = self.job.classes[self.values[result].class];
            if old.opcode == op::COPY
                && let Some(source) = choices.inside(dying).first()
                && source.mask() == dying
            {
                self.out.function.insts.pop();
                self.define(result, source);
                return Ok(());
            }
            match self.pick(choices.outside(self.occupied), result) {
                Some(register) => register,
                None => self.before_last(|walk| walk.vacate(choices))?,
            }
        };
        self.out.patch(index, register);
        if old.opcode == op::COPY {
            self.out.function.insts.pop_if(|copy| is_idle_copy(copy));
        }
        self.define(result, register);
        Ok(())
    }

    /// Puts whatever `action` emits before the last instruction.
    #[inline]
    fn before_last<T>(&mut self, action: impl FnOnce(&mut Self) -> T) -> T {
        let last = self.out.function.insts.pop();
        let outcome = action(self);
        self.out.function.insts.extend(last);
        outcome
    }

    /// The register for the result at `index`, which takes over that of the operand at `tied`.
    fn reuse(
        &mut self,
        old: &Inst,
        descriptor: &Descriptor,
        (index, tied): (usize, usize),
        read: UnitMask,
        dying: UnitMask,
    ) -> Result<PReg, Exhausted> {
        let mut source = old.operands[tied];
        if self.commutes(old, descriptor) {
            source = old.operands[RIGHT];
            self.out.last().operands.swap(LEFT, RIGHT);
        }
        let result = old.operands[index].vreg().ok_or(Exhausted)?;
        let source = source.vreg().map(|source| self.values[source]);
        let from = source.and_then(|source| source.register);
        let register = match from {
            Some(from) if dying.touches(from) => from,
            // Without a free register, the source itself may be the one to evict. A run
            // that only overlaps it would spoil it for the other operands.
            _ => self.before_last(|walk| {
                let all = walk.job.classes[walk.values[result].class];
                let choices =
                    all.outside(read).or(all.inside(from.map(PReg::mask).unwrap_or_default()));
                let register = walk.acquire(choices, result)?;
                if let Some((source, from)) = source.zip(from).filter(|_| from != Some(register)) {
                    walk.out.load(source.ty, register, Source::Register(from));
                }
                Ok(register)
            })?,
        };
        if source.is_some() {
            self.out.patch(tied, register);
        }
        self.release_all(dying);
        Ok(register)
    }

    #[inline]
    pub(super) fn release_all(&mut self, units: UnitMask) {
        for unit in units.iter() {
            self.values[self.holders[usize::from(unit)]].register = None;
        }
        self.occupied &= !units;
        self.dirty &= !units;
    }

    /// Brings a value into a register, and leaves `locked` alone.
    pub(super) fn fetch(&mut self, vreg: VReg, locked: UnitMask) -> Result<PReg, Exhausted> {
        let value = self.values[vreg];
        if let Some(register) = value.register {
            return Ok(register);
        }
        let register = self.acquire(self.job.classes[value.class].outside(locked), vreg)?;
        let source = self.source(vreg);
        self.out.load(value.ty, register, source);
        self.occupy(vreg, register);
        Ok(register)
    }
}
