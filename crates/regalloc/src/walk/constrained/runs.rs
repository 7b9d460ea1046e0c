//! Operands that need consecutive registers.
//!
//! Each operand of a *run* is a value of its own, which lives and spills alone. They come together
//! only at their instruction. The run is placed as a whole, where that takes the fewest moves, and
//! its operands then claim their registers as if they were fixed there.
//!
//! With `%1` in `v5`, `%2` in `v6` and `%3` in `v2`, `tbl %1, %2, %3` takes `v5` to `v7`, and one
//! copy fills `v7`.

use mir::{ClassId, PReg, Place, UnitMask};

use super::{Access, Claims, Demand};
use crate::walk::{Exhausted, Walk};

impl<const PLANNED: bool> Walk<'_, PLANNED> {
    #[cold]
    pub(super) fn claim_runs(&mut self, claims: &mut Claims) -> Result<(), Exhausted> {
        let mut index = 0;
        while let Some(demand) = self.demands.get(index) {
            let Place::InRun(id, _) = demand.place else {
                index += 1;
                continue;
            };
            let class = &self.job.isa.classes[id.index()];
            let run = self.choose_run(id, &self.demands[index..], claims).ok_or(Exhausted)?;
            for position in 0..class.length {
                self.claim(index, class.register(run, position), claims)?;
                index += 1;
            }
        }
        Ok(())
    }

    /// The best member of a class, for the run that `demands` start with.
    fn choose_run(&self, id: ClassId, demands: &[Demand], claims: &Claims) -> Option<PReg> {
        let class = &self.job.isa.classes[id.index()];
        let members = (0..).zip(demands.get(..class.length.into())?);
        let mut barred = UnitMask::EMPTY;
        for (position, demand) in members.clone() {
            barred |= match demand.access {
                _ if demand.place != Place::InRun(id, position) => return None,
                Access::Read => claims.barred | claims.early | claims.reads,
                Access::Tied(_) => claims.barred | claims.writes | claims.reads,
                Access::EarlyWrite => claims.writes | claims.reads | claims.clobbers,
                _ => claims.barred | claims.writes,
            };
        }
        self.job.classes[id].outside(barred).iter().min_by_key(|&run| {
            let moves = |(at, demand)| self.moves_for(demand, class.register(run, at), claims);
            members.clone().map(moves).sum::<u32>()
        })
    }

    /// About how many instructions it adds to give `register` to an operand.
    fn moves_for(&self, demand: &Demand, register: PReg, claims: &Claims) -> u32 {
        let is_there = self.values[demand.vreg].register == Some(register);
        let in_the_way = match demand.access {
            Access::Read if is_there => return 0,
            Access::Tied(_) if is_there => return self.is_needed(demand.vreg).into(),
            Access::Write => self.occupied.without(claims.dying),
            _ => self.occupied,
        };
        let home = self.home(demand.vreg, self.out.position);
        let moves_itself = demand.is_use() || home.is_some_and(|home| home != register);
        u32::from(moves_itself)
            + u32::from(in_the_way.touches(register))
            + u32::from(!self.paid_for().touches(register))
    }
}
