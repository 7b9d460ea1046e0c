//! Drops copies, reloads and constants whose register already holds the value.
//!
//! The walk knows one register for each value, so it forgets the one that a copy leaves behind.
//!
//! This keeps a few *facts*, each that a register has a *twin*: another register, a slot or a constant.
//! A write to either ends the fact. A block inherits the facts of its only predecessor, and a root has
//! none. In `r3 = copy r0;  r0 = copy r3;  call r0`, the first copy makes the second needless.

use mir::generic::{Move, Spill};
use mir::{Function, Inst, Isa, Operand, PReg, Ty, UnitMask, op};

use crate::operands::{is_repeatable, only_units_at, units_at};

const REMEMBERED: usize = 8;

/// A register holds the same as something else.
#[derive(Clone, Copy)]
struct Fact {
    register: PReg,
    twin: Twin,
    /// Writing any of these ends it.
    units: UnitMask,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Twin {
    /// A register or a slot, as this type.
    Location(Operand, Ty),
    /// The result of the instruction at this position.
    Constant(usize),
}

#[derive(Default)]
pub struct Facts {
    bank: u8,
    allocatable: UnitMask,
    current: Vec<Fact>,
    /// The facts at the end of each block so far, and where those of each end.
    saved: Vec<Fact>,
    ends: Vec<usize>,
}

impl Facts {
    pub fn reset(&mut self, bank: u8, allocatable: UnitMask) {
        (self.bank, self.allocatable) = (bank, allocatable);
        self.saved.clear();
        self.ends.clear();
    }

    pub fn enter(&mut self, parent: Option<usize>) {
        self.current.clear();
        if let Some(parent) = parent {
            let start = parent.checked_sub(1).map_or(0, |previous| self.ends[previous]);
            self.current.extend(&self.saved[start..self.ends[parent]]);
        }
    }

    pub fn leave(&mut self) {
        self.saved.extend(&self.current);
        self.ends.push(self.saved.len());
    }

    /// What to emit for the instruction at `position`.
    #[inline]
    pub fn simplify(
        &mut self,
        function: &Function,
        isa: &Isa,
        insts: &[Inst],
        position: usize,
    ) -> Option<Inst> {
        let mut inst = insts[position];
        let descriptor = isa.descriptor(inst.opcode);
        let transfer = match (inst.view(), inst.view()) {
            (Some(Move { result, value, .. }), _) => Some((result, value)),
            (_, Some(Spill { register, slot, .. })) => Some((register, slot.into())),
            _ => None,
        };
        let (first, second) = transfer.unwrap_or((inst.result(), Operand::NONE));
        let twin = match transfer {
            Some(_) => Some(Twin::Location(second, inst.ty())),
            None => (is_repeatable(descriptor) && descriptor.defs == 1)
                .then_some(Twin::Constant(position)),
        };
        let (Some(twin), Some(register)) = (twin, first.preg()) else {
            return self.pass(function, isa, inst);
        };
        let Some(involved) = only_units_at(&inst, descriptor.uses | descriptor.defs, self.bank)
        else {
            return self.pass(function, isa, inst);
        };
        let is_same = |other: Twin| match other {
            Twin::Constant(other) => {
                let other = &insts[other];
                let ([_, theirs @ ..], [_, own @ ..]) = (&other.operands, &inst.operands);
                (other.opcode, other.aux) == (inst.opcode, inst.aux) && theirs == own
            }
            Twin::Location(..) => other == twin,
        };
        let is_known = self.current.iter().any(|fact| {
            fact.register == register && is_same(fact.twin)
                || inst.opcode == op::COPY
                    && second == fact.register.into()
                    && fact.twin == Twin::Location(first, inst.ty())
        });
        // A reserved register can change without a word, and its copies are the selector's.
        let is_reserved = !involved.without(self.allocatable).is_empty();
        if is_known && !is_reserved {
            return None;
        }
        if inst.opcode == op::SPILL {
            self.current
                .retain(|fact| !matches!(fact.twin, Twin::Location(slot, _) if slot == second));
        } else {
            if inst.opcode == op::RELOAD
                && let Some(fact) = self.current.iter().find(|fact| fact.twin == twin)
                && fact.register != register
            {
                inst.replace(Move { ty: inst.ty(), result: first, value: fact.register.into() });
            }
            self.forget(register.mask());
        }
        // A copy between runs that overlap destroys its source.
        let overlaps = second.preg().is_some_and(|source| register.mask().touches(source));
        if !is_reserved && !overlaps {
            if self.current.len() == REMEMBERED {
                self.current.remove(0);
            }
            self.current.push(Fact { register, twin, units: involved });
        }
        Some(inst)
    }

    /// For an instruction that teaches nothing.
    #[inline]
    fn pass(&mut self, function: &Function, isa: &Isa, inst: Inst) -> Option<Inst> {
        if !self.current.is_empty() {
            self.forget(written(function, isa, &inst, self.bank));
        }
        Some(inst)
    }

    fn forget(&mut self, written: UnitMask) {
        self.current.retain(|fact| (fact.units & written).is_empty());
    }
}

fn written(function: &Function, isa: &Isa, inst: &Inst, bank: u8) -> UnitMask {
    let descriptor = isa.descriptor(inst.opcode);
    let mut set = units_at(inst, descriptor.defs, bank) | descriptor.clobbers.bank(bank);
    if let Some(list) = function.list_of(isa, inst) {
        let results = function.items(list).iter().filter(|item| item.1.is_def());
        let own = results.filter_map(|item| item.0.preg()).filter(|it| it.bank() == bank);
        set = own.fold(set, |set, result| set | result.mask());
        set |= function.lists[list].clobbers.bank(bank);
    }
    set
}
