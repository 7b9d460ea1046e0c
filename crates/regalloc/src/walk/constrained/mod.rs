//! Instructions with fixed registers, narrow classes, early results, clobbers or lists.
//!
//! Every operand first claims a register, the most constrained first, without regard to what is
//! there now. Values in the way then move or spill, and one parallel move fills the inputs.
//!
//! A *demand* is one operand that needs a place, and a *claim* is the register that it gets. Nothing
//! moves until all have claimed, so no choice can spoil another. A value that outlives a register that
//! the instruction takes is *displaced*, to a free register, its *refuge*, or else to its slot.
//!
//! # Example
//!
//! `%a` is in `r0` and is needed later, `%b` is in `r1` and dies, and calls preserve `r3`.
//!
//! ```text
//! call %b in r0, %a in r1      r3 = copy r0;  r0 = copy r1;  r1 = copy r3;  call r0, r1
//! ```

mod runs;

use mir::{
    Descriptor, Inst, MAX_OPERANDS, Operand, PReg, Place, Role, UnitMask, VReg, op, positions,
};

use super::{Exhausted, Walk};
use crate::emit::Source;
use crate::operands::{LEFT, RIGHT, is_idle_copy};
use crate::values::Keeping;

/// In the order in which they choose registers.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Access {
    /// A use whose register then receives this result.
    Tied(VReg),
    EarlyWrite,
    Read,
    Write,
    /// A result in the register of the demand at this index.
    Follow(u32),
    /// A use that has been given its slot.
    InSlot,
}

/// One operand that needs a register.
#[derive(Clone, Copy)]
pub struct Demand {
    vreg: VReg,
    access: Access,
    place: Place,
    /// The index of an operand, or [`MAX_OPERANDS`] more than that of a list item.
    site: u32,
    register: PReg,
}

impl Demand {
    fn is_use(&self) -> bool {
        matches!(self.access, Access::Read | Access::Tied(_))
    }

    /// Demands choose in order of rank. Fixed ones and followers have nothing to choose, runs go
    /// before all ranks, and what may be a slot goes after.
    fn rank(&self) -> Option<u8> {
        let access = match self.access {
            Access::Tied(_) => 0,
            Access::EarlyWrite => 1,
            Access::Read => 2,
            Access::Write => 3,
            Access::Follow(_) | Access::InSlot => return None,
        };
        match self.place {
            Place::Fixed(_) | Place::InRun(..) | Place::Slot | Place::RegisterOrSlot => None,
            Place::Within(_) => Some(access),
            Place::Any => Some(access + 4),
        }
    }
}

/// The units that the instruction has taken so far.
#[derive(Default)]
struct Claims {
    reads: UnitMask,
    writes: UnitMask,
    early: UnitMask,
    clobbers: UnitMask,
    /// Kept from every operand that has a choice.
    barred: UnitMask,
    /// Where the inputs are now, and those of them that die here.
    inputs: UnitMask,
    dying: UnitMask,
    /// The reads that find their value in place.
    in_place: UnitMask,
}

impl<const PLANNED: bool> Walk<'_, PLANNED> {
    #[inline(never)]
    pub(super) fn constrained(
        &mut self,
        old: &Inst,
        descriptor: &Descriptor,
    ) -> Result<(), Exhausted> {
        let mut inst = *old;
        let mut claims = Claims::default();
        self.read_firsts = UnitMask::EMPTY;
        self.gather(&mut inst, descriptor, &mut claims)?;
        if inst.opcode == op::INLINE_ASM {
            // A statement may destroy its clobbers at any moment.
            claims.barred = claims.clobbers;
        }

        let (mut ranks, mut has_runs, mut has_slots) = (0u8, false, false);
        for index in 0..self.demands.len() {
            let demand = self.demands[index];
            if let Some(register) = self.values[demand.vreg].register {
                claims.inputs |= register.mask();
                if !self.is_needed(demand.vreg) {
                    claims.dying |= register.mask();
                }
            }
            match (demand.rank(), demand.place) {
                (Some(rank), _) => ranks |= 1 << rank,
                (None, Place::Fixed(register)) => self.claim(index, register, &mut claims)?,
                (None, Place::InRun(..)) => has_runs = true,
                (None, place) => has_slots |= place.allows_slot(),
            }
        }
        if has_runs {
            self.claim_runs(&mut claims)?;
        }
        for rank in positions(ranks) {
            for index in 0..self.demands.len() {
                if self.demands[index].rank() == Some(rank as u8) {
                    let register = self.choose(self.demands[index], &claims).ok_or(Exhausted)?;
                    self.claim(index, register, &mut claims)?;
                }
            }
        }
        if has_slots {
            self.find_slots(&mut claims)?;
        }

        self.make_way(&claims);
        self.out.written |= claims.clobbers;
        for index in 0..self.demands.len() {
            let demand = self.demands[index];
            let register = match demand.access {
                Access::Follow(tied) => self.demands[tied as usize].register,
                Access::InSlot => continue,
                _ => demand.register,
            };
            match (demand.site as usize).checked_sub(MAX_OPERANDS) {
                Some(item) => self.out.function.list_items[item].0 = register.into(),
                None => inst.operands[demand.site as usize] = register.into(),
            }
            self.demands[index].register = register;
        }
        if !is_idle_copy(&inst) {
            self.out.push(inst);
        }
        for index in 0..self.demands.len() {
            let demand = self.demands[index];
            if matches!(demand.access, Access::EarlyWrite | Access::Write | Access::Follow(_)) {
                self.define(demand.vreg, demand.register);
            }
        }
        Ok(())
    }

    /// Lists the demands, in order of site, and passes the uses.
    fn gather(
        &mut self,
        inst: &mut Inst,
        descriptor: &Descriptor,
        claims: &mut Claims,
    ) -> Result<(), Exhausted> {
        let bank = self.job.classes.bank;
        claims.clobbers = descriptor.clobbers.bank(bank);
        self.out.destroyed |= descriptor.clobbers;
        self.demands.clear();
        for index in positions(descriptor.uses) {
            if let Some(vreg) = inst.operands[index].vreg() {
                self.advance(vreg, self.values.after_operand[self.out.position as usize][index]);
            }
        }
        if self.commutes(inst, descriptor) {
            inst.operands.swap(LEFT, RIGHT);
        }
        let mut has_ties = false;
        for index in positions(descriptor.uses | descriptor.defs) {
            has_ties |= self.demand(inst.operands[index], descriptor.roles[index], index, 0);
        }
        if let Some(list) = self.out.function.list_of(self.job.isa, inst) {
            let list = &self.out.function.lists[list];
            claims.clobbers |= list.clobbers.bank(bank);
            self.out.destroyed |= list.clobbers;
            let items = list.range();
            let first_site = MAX_OPERANDS + items.start;
            for item in items {
                let (operand, role) = self.out.function.list_items[item];
                if let Some(vreg) = operand.vreg().filter(|_| role.is_use()) {
                    self.advance(vreg, self.values.after_item[item]);
                    if role.place().is_some_and(Place::allows_slot)
                        && self.values[vreg].keeping == Keeping::Repeated
                    {
                        self.store_repeated(vreg, item)?;
                        continue;
                    }
                }
                has_ties |= self.demand(operand, role, MAX_OPERANDS + item, first_site);
            }
        }
        if has_ties {
            self.tie();
        }
        Ok(())
    }

    /// A repeated value has no slot of its own, so a list item that wants one gets a scratch slot.
    #[cold]
    fn store_repeated(&mut self, vreg: VReg, item: usize) -> Result<(), Exhausted> {
        let (register, ty) = (self.fetch(vreg, UnitMask::EMPTY)?, self.values[vreg].ty);
        let slot = self.out.scratch_slot(ty);
        self.out.spill(ty, register, slot);
        self.out.function.list_items[item].0 = slot.into();
        if !self.is_needed(vreg) {
            self.release(vreg);
        }
        Ok(())
    }

    /// Places the uses that may be slots. One stays in its register only if nothing else wants that.
    #[cold]
    fn find_slots(&mut self, claims: &mut Claims) -> Result<(), Exhausted> {
        let lost = claims.writes | claims.clobbers | claims.reads.without(claims.in_place);
        for index in 0..self.demands.len() {
            let Demand { vreg, access, place, site, .. } = self.demands[index];
            if !place.allows_slot() {
                continue;
            }
            let item = (site as usize).checked_sub(MAX_OPERANDS);
            let item = item.filter(|_| access == Access::Read).ok_or(Exhausted)?;
            if let Some(register) = self.values[vreg].register {
                if place == Place::RegisterOrSlot && !lost.touches(register) {
                    self.claim(index, register, claims)?;
                    continue;
                }
                self.save(vreg, register);
            }
            self.out.function.list_items[item].0 = self.slot(vreg).into();
            self.demands[index].access = Access::InSlot;
        }
        Ok(())
    }

    /// Adds a demand if the operand is virtual, and says whether it follows a site.
    #[inline]
    fn demand(&mut self, operand: Operand, role: Role, site: usize, first_site: usize) -> bool {
        let (access, place) = match role {
            Role::Use(place) => (Access::Read, place),
            Role::Def(place) => (Access::Write, place),
            Role::EarlyDef(place) => (Access::EarlyWrite, place),
            Role::Reuse(index) => {
                (Access::Follow(first_site as u32 + u32::from(index)), Place::Any)
            }
            Role::Other | Role::Raw => return false,
        };
        let Some(vreg) = operand.vreg() else {
            if let Some(reserved) = operand.preg().filter(|_| role.is_def()) {
                self.write_reserved(reserved);
            }
            return false;
        };
        self.demands.push(Demand {
            vreg,
            access,
            place,
            site: site as u32,
            register: PReg::new(0),
        });
        matches!(access, Access::Follow(_))
    }

    /// Turns the sites that results follow into indices of demands.
    fn tie(&mut self) {
        for index in 0..self.demands.len() {
            let Demand { access: Access::Follow(site), vreg, .. } = self.demands[index] else {
                continue;
            };
            self.demands[index].access = match self.demands.binary_search_by_key(&site, |d| d.site)
            {
                Ok(tied) => {
                    self.demands[tied].access = Access::Tied(vreg);
                    Access::Follow(tied as u32)
                }
                Err(_) => Access::EarlyWrite,
            };
        }
    }

    /// The first units of the registers in `reads` that uses of `vreg` have claimed.
    fn copies_of(&self, vreg: VReg, reads: UnitMask) -> UnitMask {
        let copies = (reads & self.read_firsts)
            .iter()
            .filter(|&unit| self.readers[usize::from(unit)] == vreg);
        copies.fold(UnitMask::EMPTY, |set, unit| set | PReg::new(unit).mask())
    }

    #[inline]
    fn claim(
        &mut self,
        index: usize,
        register: PReg,
        claims: &mut Claims,
    ) -> Result<(), Exhausted> {
        self.demands[index].register = register;
        let Demand { vreg, access, .. } = self.demands[index];
        let units = register.mask();
        if access != Access::Read {
            if claims.writes.touches(register) {
                return Err(Exhausted);
            }
            claims.writes |= units;
        }
        if access == Access::EarlyWrite {
            claims.early |= units;
        } else if access != Access::Write {
            if claims.reads.touches(register) {
                let is_shared = self.copies_of(vreg, units).touches(PReg::new(register.unit()));
                return if is_shared { Ok(()) } else { Err(Exhausted) };
            }
            claims.reads |= units;
            self.read_firsts |= PReg::new(register.unit()).mask();
            self.readers[register.index()] = vreg;
            if self.values[vreg].register == Some(register) {
                claims.in_place |= units;
            }
        }
        if (claims.early & claims.reads).is_empty() { Ok(()) } else { Err(Exhausted) }
    }

    fn choose(&self, demand: Demand, claims: &Claims) -> Option<PReg> {
        let value = &self.values[demand.vreg];
        let choices = match demand.place {
            Place::Within(class) => self.job.classes[class],
            _ => self.job.classes[value.class],
        };
        let choices = choices.outside(match demand.access {
            Access::Read => claims.barred | claims.early,
            Access::EarlyWrite => claims.writes | claims.reads | claims.clobbers,
            _ => claims.barred | claims.writes,
        });
        let copies = choices.starting_in(self.copies_of(demand.vreg, claims.reads));
        let (owner, choices, busy) = match demand.access {
            Access::Read => (demand.vreg, choices.outside(claims.reads), self.occupied),
            Access::Tied(result) => (result, choices.outside(claims.reads), self.occupied),
            Access::Write => (demand.vreg, choices, self.occupied.without(claims.dying)),
            _ => (demand.vreg, choices, self.occupied),
        };
        let home = self.home(owner, self.out.position).filter(|&home| choices.contains(home));
        let current = value.register.filter(|&register| choices.contains(register));
        let obvious = match demand.access {
            Access::Read => copies.first().or(current),
            Access::Tied(_) => {
                copies.first().or(home).or(current.filter(|_| !self.is_needed(demand.vreg)))
            }
            // An early result that has yet to choose can use no register of an input.
            Access::Write => home.or_else(|| {
                let free = choices.outside(busy);
                self.pick(free.inside(claims.reads | value.hint), owner)
            }),
            _ => home.filter(|&home| !claims.inputs.touches(home)),
        };
        let free = obvious.or_else(|| self.pick(choices.outside(busy), owner)).or(current);
        free.or_else(|| self.victim(choices.preferring(!claims.inputs)))
    }

    /// Emits what must precede the instruction, and leaves the state as it is before the results.
    fn make_way(&mut self, claims: &Claims) {
        let destroyed = claims.writes | claims.clobbers;
        let mut unfilled = claims.reads.without(claims.in_place);
        let mut reloaded = UnitMask::EMPTY;
        for index in 0..if unfilled.is_empty() { 0 } else { self.demands.len() } {
            let demand @ Demand { vreg, register, .. } = self.demands[index];
            if demand.is_use() && unfilled.touches(register) {
                unfilled &= !register.mask();
                let source = self.source(vreg);
                self.moves.load(&self.values[vreg], register, source);
                reloaded |= register.mask();
            }
        }

        let before = self.occupied;
        self.release_all(claims.dying);
        let lasting = self.job.classes.allocatable.without(destroyed);
        let mut displaced = (destroyed | reloaded) & self.occupied;
        while let Some((vreg, register)) = self.take_first(&mut displaced) {
            self.displace(vreg, register, lasting, claims.reads);
        }
        let spare = self.paid_for().without(before | claims.reads | self.occupied);
        self.moves.emit(&mut self.out, self.job.classes, spare);

        for unit in (reloaded & lasting & self.read_firsts).iter() {
            let vreg = self.readers[usize::from(unit)];
            let value = &self.values[vreg];
            if value.register.is_none() && self.is_needed(vreg) {
                let choices = self.job.classes[value.class].inside(lasting);
                if let Some(register) =
                    choices.starting_in(self.copies_of(vreg, claims.reads)).first()
                {
                    self.occupy(vreg, register);
                }
            }
        }
    }

    /// Finds another place for a value that outlives its register: a free one in `lasting`, or else
    /// its slot. The current instruction fills `reads`.
    pub(super) fn displace(
        &mut self,
        vreg: VReg,
        register: PReg,
        lasting: UnitMask,
        reads: UnitMask,
    ) {
        let value = self.values[vreg];
        let is_dirty = self.dirty.touches(register);
        let free = self.job.classes[value.class].inside(lasting).outside(self.occupied);
        let mut refuge = free.starting_in(self.copies_of(vreg, reads)).first();
        if refuge.is_none() && value.keeping != Keeping::Repeated {
            let free = free.outside(reads);
            let home = self.home(vreg, self.out.position);
            refuge = match self.plan() {
                // A longer prologue pays only if it saves both a store and a load.
                None if is_dirty => self.pick(free, vreg),
                Some(_) if home.is_some_and(|home| free.contains(home)) => home,
                Some(_) if home.is_none() && value.next_use >= self.horizon => None,
                Some(plan) if home.is_none() => {
                    let contested = plan.outlook(self.out.position, value.next_use).contested;
                    self.pick(free.inside(self.paid_for()).outside(contested), vreg)
                }
                _ => self.pick(free.inside(self.paid_for()), vreg),
            };
            if let Some(refuge) = refuge {
                self.moves.load(&value, refuge, Source::Register(register));
            }
        }
        if refuge.is_none() {
            self.save(vreg, register);
        }
        self.release(vreg);
        if let Some(refuge) = refuge {
            self.occupy(vreg, refuge);
            if is_dirty {
                self.dirty |= refuge.mask();
            }
        }
    }
}
