//! What the walk does differently when it follows a plan.

use mir::{PReg, UnitMask, VReg};

use super::Walk;
use crate::classes::Choices;
use crate::emit::Source;
use crate::plan::Plan;
use crate::polish::stores::{Chance, Site};
use crate::values::Keeping;

impl<const PLANNED: bool> Walk<'_, PLANNED> {
    /// The register that the plan reserves for a value in a gap of the current block.
    #[inline]
    pub(super) fn home(&self, vreg: VReg, gap: u32) -> Option<PReg> {
        let plan = self.plan().filter(|_| self.values[vreg].keeping == Keeping::Tracked)?;
        plan.home(vreg, self.node, gap)
    }

    /// The best member of `free` for a value that goes there at the current instruction.
    pub(super) fn pick_around_plan(&self, plan: &Plan, free: Choices, vreg: VReg) -> Option<PReg> {
        let (value, position) = (&self.values[vreg], self.out.position);
        let from = position - u32::from(value.definition < position && position > 0);
        if let Some(home) = self.home(vreg, from).filter(|&home| free.contains(home)) {
            return Some(home);
        }
        let until = match value.keeping {
            Keeping::Lazy => value.end,
            _ if value.next_use < self.horizon => value.next_use,
            _ => from,
        };
        let outlook = plan.outlook(from, until);
        let short = !self.job.classes.long;
        let free = match self.job.classes.shuns_long() {
            true => free.preferring(!outlook.contested).preferring(short),
            false => free,
        };
        let free = free.preferring(self.paid_for()).preferring(!outlook.contested);
        let free = free.preferring(value.hint).preferring(!outlook.wished).preferring(short);
        free.preferring(!self.job.classes.callee_saved).first()
    }

    /// Moves the values in `units` to the registers that the plan has for them.
    pub(super) fn send_home(&mut self, mut units: UnitMask) {
        let (gap, before) = (self.out.position, self.occupied);
        let (mut homes, mut dirty_homes) = (UnitMask::EMPTY, UnitMask::EMPTY);
        while let Some((vreg, register)) = self.take_first(&mut units) {
            let home =
                self.home(vreg, gap).filter(|&home| home != register && !homes.touches(home));
            let Some(home) = home else { continue };
            self.moves.load(&self.values[vreg], home, Source::Register(register));
            homes |= home.mask();
            if self.dirty.touches(register) {
                dirty_homes |= home.mask();
            }
            self.readers[home.index()] = vreg;
            self.release(vreg);
        }
        if homes.is_empty() {
            return;
        }
        let mut squatters = homes;
        while let Some((vreg, register)) = self.take_first(&mut squatters) {
            self.displace(
                vreg,
                register,
                self.job.classes.allocatable.without(homes),
                UnitMask::EMPTY,
            );
        }
        while let Some(unit) = homes.without(self.occupied).iter().next() {
            let vreg = self.readers[usize::from(unit)];
            self.occupy(vreg, self.job.classes[self.values[vreg].class].at(unit));
        }
        self.dirty |= dirty_homes;
        let spare = self.paid_for().without(before | self.occupied);
        self.moves.emit(&mut self.out, self.job.classes, spare);
    }

    /// Notes that a store of `vreg` is, or could be, the next instruction.
    #[inline]
    pub(super) fn note(&mut self, site: Site, vreg: VReg, register: PReg) {
        if PLANNED {
            let index = self.out.function.insts.len() as u32;
            self.ledger.chances.push(Chance { site, vreg, register, index, weight: self.weight });
        }
    }
}
