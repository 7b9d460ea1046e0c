//! Statements that need more general registers than the allocator has.
//!
//! The allocator never hands out a target's scratch registers, and may have to keep those of the
//! frame. A crowded statement borrows them. Their values are *staged*: they wait in a frame slot, a
//! word each, and steps around the text move them in and out. No other register is needed for that.

use mir::assembly::Staged;
use mir::{PReg, Place, RegSet, Role};

/// An operand that may have any general register, and its items.
#[derive(Clone, Copy)]
struct Demand {
    read: Option<usize>,
    written: Option<usize>,
    /// It has its register both as the text starts and as it ends.
    lasts: bool,
    /// The spare register that it only carries a value to or from.
    serves: Option<PReg>,
}

pub(crate) struct Crowd<'a> {
    /// The role of each item that is a general register.
    pub roles: &'a [Option<Role>],
    /// The items that are carriers, each with its register.
    pub carriers: &'a [(usize, PReg)],
    /// What the allocator is sure to have, less the statement's clobbers.
    pub free: RegSet,
    /// What can be borrowed, the best first.
    pub spare: &'a [PReg],
    pub clobbers: RegSet,
}

impl Crowd<'_> {
    /// Stages as few items as leave the allocator enough, or all that it can.
    pub fn thin(&self) -> Vec<Staged> {
        let (mut demands, [read, written]) = self.demands();
        let shortage = |demands: &[Demand]| {
            let lack = |taken: RegSet, counts: fn(&&Demand) -> bool| {
                let room = self.free.without(taken).count() as usize;
                demands.iter().filter(counts).count().saturating_sub(room)
            };
            lack(read, |it| it.read.is_some() || it.lasts)
                + lack(written, |it| it.written.is_some())
                + lack(read | written, |it| it.lasts)
        };
        // A carrier comes first, as it takes no further register.
        demands.sort_by_key(|demand| (demand.serves.is_some(), demand.lasts));
        let (mut staged, mut taken) = (Vec::new(), [self.clobbers; 2]);
        for index in (0..demands.len()).rev() {
            let (before, demand) = (shortage(&demands), demands.remove(index));
            let sides = [demand.read, demand.written].map(|item| item.is_some() || demand.lasts);
            let is_free = |it: &PReg| (0..2).all(|side| !(sides[side] && taken[side].touches(*it)));
            let register = demand.serves.or(self.spare.iter().copied().find(is_free));
            let Some(register) = register.filter(|_| shortage(&demands) < before) else {
                demands.insert(index, demand);
                continue;
            };
            (0..2).filter(|&side| sides[side]).for_each(|side| taken[side] |= register.units());
            for (item, is_output) in [(demand.read, false), (demand.written, true)] {
                staged.extend(item.map(|item| Staged { item, register, is_output }));
            }
        }
        staged
    }

    /// Also gives the fixed registers that are read, and those that are written.
    fn demands(&self) -> (Vec<Demand>, [RegSet; 2]) {
        let (mut demands, mut fixed) = (Vec::<Demand>::new(), [RegSet::EMPTY; 2]);
        for (item, role) in self.roles.iter().enumerate() {
            let carried =
                self.carriers.iter().find(|it| it.0 == item && self.spare.contains(&it.1));
            let (serves, here) = (carried.map(|it| it.1), Some(item));
            let mut add =
                |read, written, lasts| demands.push(Demand { read, written, lasts, serves });
            match *role {
                Some(Role::Use(Place::Fixed(register))) => fixed[0] |= register.units(),
                Some(Role::Def(Place::Fixed(register))) => fixed[1] |= register.units(),
                Some(Role::Use(_)) => add(here, None, false),
                Some(Role::Def(_)) => add(None, here, false),
                Some(Role::EarlyDef(_)) => add(None, here, true),
                Some(Role::Reuse(read)) => {
                    let tied = demands.iter_mut().find(|it| it.read == Some(read.into()));
                    tied.into_iter().for_each(|it| (it.written, it.lasts) = (here, true));
                }
                _ => {}
            }
        }
        (demands, fixed)
    }
}
