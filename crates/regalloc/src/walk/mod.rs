//! The forward walk, which gives each operand a register.
//!
//! It keeps the value that each unit holds. A use finds its value there or loads it, and a result
//! takes a free register. If none is free it *evicts* the value whose next use is furthest away,
//! which is Belady's rule. Its *horizon* is where paths next meet: it keeps nothing for later uses
//! unless a plan says so. With two registers:
//!
//! ```text
//! %a = input        r0 = input
//! %b = input        r1 = input
//! %c = input        spill r0, slot2;  r0 = input      %a is needed last
//! %d = mix %b, %c   r0 = mix r1, r0
//! output %a         r0 = reload slot2;  output r0
//! ```
//!
//! # Invariants
//!
//! - A live value is in at most one register. If it is in none, or its register is not *dirty*,
//!   then its slot holds it or its definition can be repeated.
//! - A value leaves its register after the last use that the current block can reach in its tree.
//! - Between instructions values are only in allocatable registers of their class, and a
//!   [`Keeping::Stored`] one is never dirty. The results of a branch are *unsettled* in these ways
//!   until its successors.

mod constrained;
mod edges;
mod plain;
mod planned;

use mir::{Descriptor, Function, Inst, Isa, PReg, RegSet, Role, Slot, Traits, UnitMask, VReg, op};

use crate::classes::{Choices, Classes};
use crate::emit::{Emitter, SlotPool, Source};
use crate::moves::Moves;
use crate::operands::LEFT;
use crate::plan::Plan;
use crate::polish::Opening;
use crate::polish::stores::{Ledger, Site};
use crate::values::{Keeping, Values};
use mir::flow::{Flow, NEVER};

/// What the walk only reads.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub isa: &'a Isa,
    pub classes: &'a Classes,
    pub input: &'a [Inst],
    pub flow: &'a Flow,
    pub plan: Option<&'a Plan>,
}

impl Job<'_> {
    /// Other rounds leave the parameters and arguments in place, for the banks that follow.
    fn is_last_round(&self) -> bool {
        self.classes.bank == 0
    }
}

#[derive(Default)]
pub struct Buffers {
    pool: SlotPool,
    moves: Moves,
    demands: Vec<constrained::Demand>,
    entries: edges::Entries,
    /// These two mean something only when there is a plan.
    pub ledger: Ledger,
    /// By block.
    pub openings: Vec<Opening>,
}

/// No register is left for an operand.
struct Exhausted;

/// `PLANNED` says whether the job has a plan, so that a walk without one pays nothing for plans.
struct Walk<'a, const PLANNED: bool> {
    job: Job<'a>,
    /// Held meanwhile, which saves an indirection on each access.
    values: Values,
    out: Emitter<'a>,
    moves: &'a mut Moves,
    demands: &'a mut Vec<constrained::Demand>,
    entries: &'a mut edges::Entries,
    ledger: &'a mut Ledger,
    openings: &'a mut Vec<Opening>,
    /// The value in each occupied unit.
    holders: [VReg; 64],
    /// The value that the current instruction reads from each register that it has claimed, by the
    /// register's first unit.
    readers: [VReg; 64],
    /// Those first units.
    read_firsts: UnitMask,
    occupied: UnitMask,
    /// The occupied units whose value is nowhere else.
    dirty: UnitMask,
    unsettled: UnitMask,
    node: usize,
    /// What the plan thinks that an instruction costs here.
    weight: f32,
    /// Uses from this position on are no reason to keep a value in a register.
    horizon: u32,
}

/// Appends the allocated form of the job's input to `function`, and gives the units it writes.
pub fn run<const PLANNED: bool>(
    job: Job,
    function: &mut Function,
    values: &mut Values,
    buffers: &mut Buffers,
) -> Result<RegSet, String> {
    let Buffers { pool, moves, demands, entries, ledger, openings } = buffers;
    ledger.chances.clear();
    openings.clear();
    openings.resize(job.plan.map_or(0, |_| function.blocks.len()), Opening::default());
    moves.clear();
    entries.reset(job.flow.nodes.len());
    let mut walk = Walk::<PLANNED> {
        job,
        values: std::mem::take(values),
        out: Emitter::new(function, job.isa, job.input, pool),
        moves,
        demands,
        entries,
        ledger,
        openings,
        holders: [VReg::from_u32(0); 64],
        readers: [VReg::from_u32(0); 64],
        read_firsts: UnitMask::EMPTY,
        occupied: UnitMask::EMPTY,
        dirty: UnitMask::EMPTY,
        unsettled: UnitMask::EMPTY,
        node: 0,
        weight: 0.0,
        horizon: 0,
    };
    walk.out.written = job.plan.map_or(UnitMask::EMPTY, |plan| plan.used);
    if (0..job.flow.nodes.len()).try_for_each(|node| walk.block(node)).is_err() {
        return Err(match job.input[walk.out.position as usize].opcode {
            op::INLINE_ASM => "inline assembly requires more registers than available".to_owned(),
            opcode => format!("no registers satisfy `{}`", job.isa.descriptor(opcode).name),
        });
    }
    let written = walk.out.destroyed | RegSet::in_bank(job.classes.bank, walk.out.written);
    *values = walk.values;
    if job.is_last_round() {
        function.blocks.values_mut().for_each(|block| block.param_count = 0);
    }
    Ok(written)
}

impl<'a, const PLANNED: bool> Walk<'a, PLANNED> {
    #[inline]
    fn plan(&self) -> Option<&'a Plan> {
        self.job.plan.filter(|_| PLANNED)
    }

    fn block(&mut self, index: usize) -> Result<(), Exhausted> {
        let node = &self.job.flow.nodes[index];
        self.enter(index);
        for position in node.start + 1..node.exit {
            self.settle()?;
            self.instruction(position)?;
        }
        self.settle()?;
        self.leave(index)
    }

    #[inline(always)]
    fn instruction(&mut self, position: u32) -> Result<(), Exhausted> {
        self.out.position = position;
        let inst = &self.job.input[position as usize];
        let descriptor = self.job.isa.descriptor(inst.opcode);
        let has_home = || {
            let result = inst.operands.get(descriptor.defs.trailing_zeros() as usize);
            let home = result.and_then(|result| self.home(result.vreg()?, position));
            home.is_some() && !descriptor.is(Traits::CHEAP)
        };
        let is_plain =
            descriptor.unconstrained && descriptor.defs & descriptor.defs.wrapping_sub(1) == 0;
        if is_plain && !(PLANNED && has_home()) {
            self.plain(inst, descriptor)
        } else {
            self.constrained(inst, descriptor)
        }
    }

    /// Whether a use of the value may lie ahead, before paths meet.
    #[inline]
    fn is_needed(&self, vreg: VReg) -> bool {
        let value = &self.values[vreg];
        value.next_use < self.horizon
            || value.keeping == Keeping::Tracked
                && self.plan().is_some_and(|plan| plan.outlives(vreg, self.node))
    }

    /// Passes a use, which the scan found to be followed by one at `after`.
    #[inline]
    fn advance(&mut self, vreg: VReg, after: u32) {
        // A second use in one instruction is followed by the first.
        let value = &mut self.values[vreg];
        value.next_use = value.next_use.max(after);
    }

    #[inline]
    fn occupy(&mut self, vreg: VReg, register: PReg) {
        self.values[vreg].register = Some(register);
        self.occupied |= register.mask();
        let first = register.index();
        self.holders[first] = vreg;
        if register.width() > 1 {
            self.holders[first..first + usize::from(register.width())].fill(vreg);
        }
    }

    #[inline]
    fn release(&mut self, vreg: VReg) {
        if let Some(register) = self.values[vreg].register.take() {
            self.occupied &= !register.mask();
            self.dirty &= self.occupied;
        }
    }

    /// Notes that `register` has just received the only copy of a value.
    #[inline]
    fn define(&mut self, vreg: VReg, register: PReg) {
        self.note(Site::Definition, vreg, register);
        self.receive(vreg, register);
    }

    #[inline(always)]
    fn receive(&mut self, vreg: VReg, register: PReg) {
        self.out.written |= register.mask();
        let is_stored = self.values[vreg].keeping == Keeping::Stored;
        if is_stored || self.is_needed(vreg) {
            self.occupy(vreg, register);
            self.dirty |= register.mask();
            let is_away = self.home(vreg, self.out.position).is_some_and(|home| home != register);
            if is_stored || is_away || self.is_stray(vreg, register) {
                self.unsettled |= register.mask();
            }
        }
    }

    /// Whether an instruction has left a value in a register that is reserved or not of its class.
    #[inline]
    fn is_stray(&self, vreg: VReg, register: PReg) -> bool {
        !self.job.classes[self.values[vreg].class].contains(register)
    }

    /// Notes that an instruction writes a register that it names itself.
    fn write_reserved(&mut self, register: PReg) {
        self.out.destroyed.insert(register);
        self.out.written |= self.out.destroyed.bank(self.job.classes.bank);
    }

    /// The value in the lowest occupied unit of `units`, and its register.
    #[inline]
    fn first_in(&self, units: UnitMask) -> Option<(VReg, PReg)> {
        let vreg = self.holders[usize::from((units & self.occupied).iter().next()?)];
        Some((vreg, self.values[vreg].register?))
    }

    /// The same, after which `units` no longer has that register.
    #[inline]
    fn take_first(&self, units: &mut UnitMask) -> Option<(VReg, PReg)> {
        let (vreg, register) = self.first_in(*units)?;
        *units &= !register.mask();
        Some((vreg, register))
    }

    #[inline]
    fn settle(&mut self) -> Result<(), Exhausted> {
        if self.unsettled.is_empty() { Ok(()) } else { self.settle_results() }
    }

    fn settle_results(&mut self) -> Result<(), Exhausted> {
        let mut units = std::mem::take(&mut self.unsettled);
        if PLANNED {
            self.send_home(units);
        }
        let mut strays = UnitMask::EMPTY;
        while let Some((vreg, register)) = self.take_first(&mut units) {
            if self.values[vreg].keeping == Keeping::Stored {
                self.save(vreg, register);
            }
            if !self.is_needed(vreg) {
                self.release(vreg);
            } else if self.is_stray(vreg, register) {
                strays |= register.mask();
            }
        }
        while let Some((vreg, from)) = self.take_first(&mut strays) {
            let value = self.values[vreg];
            let to = self.acquire(self.job.classes[value.class], vreg)?;
            self.out.load(value.ty, to, Source::Register(from));
            let is_dirty = self.dirty.touches(from);
            self.release(vreg);
            self.occupy(vreg, to);
            if is_dirty {
                self.dirty |= to.mask();
            }
        }
        Ok(())
    }

    fn slot(&mut self, vreg: VReg) -> Slot {
        let value = &self.values[vreg];
        let (owner, start, end) = match self.plan() {
            None => (vreg, self.out.position, value.end),
            Some(plan) if value.keeping == Keeping::Tracked => plan.slot_owner(vreg),
            Some(_) => (vreg, value.definition, value.end),
        };
        let value = &mut self.values[owner];
        if value.slot == NEVER {
            value.slot = self.out.slot_between(value.ty, start, end).as_u32();
        }
        Slot::from_u32(value.slot)
    }

    #[inline]
    fn source(&mut self, vreg: VReg) -> Source {
        let value = &self.values[vreg];
        match value.register {
            Some(register) => Source::Register(register),
            None if value.is_repeated() => Source::Repeat(value.definition),
            None => Source::Slot(self.slot(vreg)),
        }
    }

    /// Makes sure that the value in `register` can be had without it.
    fn save(&mut self, vreg: VReg, register: PReg) {
        if self.dirty.touches(register) && !(PLANNED && self.values[vreg].is_repeated()) {
            let slot = self.slot(vreg);
            self.note(Site::Eviction, vreg, register);
            self.out.spill(self.values[vreg].ty, register, slot);
            self.dirty &= !register.mask();
        }
    }

    fn evict(&mut self, units: UnitMask) {
        while let Some((vreg, register)) = self.first_in(units) {
            self.save(vreg, register);
            self.release(vreg);
        }
    }

    /// The units whose use adds nothing to the prologue.
    #[inline]
    fn paid_for(&self) -> UnitMask {
        !self.job.classes.callee_saved | self.out.written
    }

    /// The best member of `free`.
    #[inline]
    fn pick(&self, free: Choices, vreg: VReg) -> Option<PReg> {
        if let Some(plan) = self.plan() {
            return self.pick_around_plan(plan, free, vreg);
        }
        let (hint, caller_saved) = (self.values[vreg].hint, !self.job.classes.callee_saved);
        free.preferring(hint).preferring(self.paid_for()).preferring(caller_saved).first()
    }

    /// The member of `choices` whose values are the last to be needed again.
    fn victim(&self, choices: Choices) -> Option<PReg> {
        let slack = |unit: u8| {
            let vreg = self.holders[usize::from(unit)];
            let value = &self.values[vreg];
            if self.home(vreg, self.out.position) == value.register {
                return 1;
            }
            let distance = u64::from(value.next_use.saturating_sub(self.out.position));
            // A value that needs no store is the cheaper to lose.
            if self.dirty.touches(PReg::new(unit)) { distance } else { distance * 2 }
        };
        choices.iter().max_by_key(|register| {
            (register.mask() & self.occupied).iter().map(slack).min().unwrap_or(u64::MAX)
        })
    }

    /// An empty member of `choices`.
    #[inline]
    fn acquire(&mut self, choices: Choices, vreg: VReg) -> Result<PReg, Exhausted> {
        match self.pick(choices.outside(self.occupied), vreg) {
            Some(register) => Ok(register),
            None => self.vacate(choices),
        }
    }

    #[cold]
    fn vacate(&mut self, choices: Choices) -> Result<PReg, Exhausted> {
        let register = self.victim(choices).ok_or(Exhausted)?;
        self.evict(register.mask());
        Ok(register)
    }

    /// Whether to exchange the two uses, because the result would rather replace the second.
    #[inline]
    fn commutes(&self, inst: &Inst, descriptor: &Descriptor) -> bool {
        let [first, second, third, ..] = descriptor.roles;
        if !descriptor.is(Traits::COMMUTES) || first != Role::Reuse(LEFT as u8) || second != third {
            return false;
        }
        let [result, left, right, ..] = inst.operands;
        let (Some(result), Some(left), Some(right)) = (result.vreg(), left.vreg(), right.vreg())
        else {
            return false;
        };
        let home = self.home(result, self.out.position);
        let wanted = home.map_or(self.values[result].hint, PReg::mask);
        let merit = |vreg: VReg| match self.values[vreg].register {
            _ if self.is_needed(vreg) => 0,
            Some(register) if wanted.touches(register) => 3,
            // It can be loaded straight into the home.
            None if home.is_some() => 2,
            _ => 1,
        };
        merit(right) > merit(left)
    }
}
