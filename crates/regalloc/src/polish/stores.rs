//! Chooses where spilled values are stored.
//!
//! The walk stores a value whenever it loses its register, which suits one that does so only on
//! rare paths. Where it costs less, one store after the definition replaces all of those. For a web
//! it can cost less still to store only what flows into it, since its members share a slot.
//!
//! The walk notes in a *ledger* each *chance*: a place where it stored a value, or could have. Either
//! set of stores leaves the value in its slot before every reload, so the choice is only one of cost.
//!
//! # Example
//!
//! A value is defined at weight 1, and evicted in a loop at weight 8. Its store moves to the
//! definition. Had the eviction been in a block of weight 0.1, it would have stayed.

use mir::flow::NEVER;
use mir::generic::Spill;
use mir::{Function, Inst, PReg, Rewriter, Slot, VReg, op};

use crate::plan::Plan;
use crate::values::{Keeping, Values};

/// Nothing waits for a store, so its size counts for more than that of other instructions.
const BYTES: f32 = 0.2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Site {
    /// The walk put a store here.
    Eviction,
    Definition,
    /// The start of a block, for a parameter that arrives in a register.
    Arrival,
    /// The end of an edge on which such a parameter gets its value from outside its web.
    Inflow,
}

/// A place where a value could be stored.
#[derive(Clone, Copy)]
pub struct Chance {
    pub site: Site,
    pub vreg: VReg,
    pub register: PReg,
    /// The index of the store, or of the instruction that it would precede.
    pub index: u32,
    /// Infinite if nothing can be inserted there.
    pub weight: f32,
}

#[derive(Clone, Copy, Default)]
struct Costs {
    evictions: f32,
    at_start: f32,
    /// These two are for a whole web, and are kept with the value that owns its slot.
    member_by_member: f32,
    inflows: f32,
}

#[derive(Default)]
pub struct Ledger {
    /// In order of index.
    pub chances: Vec<Chance>,
    costs: Vec<Costs>,
}

impl Ledger {
    pub fn settle(
        &mut self,
        function: &mut Function,
        plan: &Plan,
        values: &Values,
        rewriter: &mut Rewriter,
    ) {
        let owner = |vreg: VReg| match values[vreg].keeping {
            Keeping::Tracked => plan.slot_owner(vreg).0,
            _ => vreg,
        };
        self.chances.retain(|chance| values[owner(chance.vreg)].slot != NEVER);
        if self.chances.is_empty() {
            return;
        }
        self.costs.clear();
        self.costs.resize(function.vregs.len(), Costs::default());
        let at = |vreg: VReg| vreg.as_u32() as usize;
        for &Chance { site, vreg, weight, .. } in &self.chances {
            let weight = weight + BYTES;
            match site {
                Site::Eviction => self.costs[at(vreg)].evictions += weight,
                Site::Definition | Site::Arrival => self.costs[at(vreg)].at_start += weight,
                Site::Inflow => {}
            }
            if matches!(site, Site::Definition | Site::Inflow) {
                self.costs[at(owner(vreg))].inflows += weight;
            }
        }
        for vreg in function.vregs.keys() {
            let Costs { evictions, at_start, .. } = self.costs[at(vreg)];
            if evictions > 0.0 {
                self.costs[at(owner(vreg))].member_by_member += evictions.min(at_start);
            }
        }

        let old = &*rewriter.take(function);
        let mut copied = 0;
        for &Chance { site, vreg, register, index, .. } in &self.chances {
            let (own, web) = (self.costs[at(vreg)], self.costs[at(owner(vreg))]);
            let is_chosen = match site {
                _ if web.inflows < web.member_by_member => {
                    matches!(site, Site::Definition | Site::Inflow)
                }
                Site::Eviction => own.evictions < own.at_start,
                Site::Definition | Site::Arrival => own.evictions >= own.at_start,
                Site::Inflow => false,
            };
            if is_chosen == (site == Site::Eviction) {
                continue;
            }
            function.insts.extend_from_slice(&old[copied..index as usize]);
            copied = index as usize + usize::from(!is_chosen);
            if is_chosen {
                let slot = Slot::from_u32(values[owner(vreg)].slot);
                let (ty, register) = (values[vreg].ty, register.into());
                let store = Spill { opcode: op::SPILL, ty, register, slot }.into();
                function.insts.push(Inst { origin: old[copied - 1].origin, ..store });
            }
        }
        function.insts.extend_from_slice(&old[copied..]);
    }
}
