//! Drops copies, reloads and constants whose register already holds the value.
//!
//! The walk knows one register for each value, so it forgets the one that a copy leaves behind.

use mir::{Function, Inst, Isa, Operand, PReg, RegSet, Ty, op};

use crate::operands::{is_repeatable, units_at};

const REMEMBERED: usize = 8;

/// A register holds the same as something else.
#[derive(Clone, Copy)]
struct Fact {
    register: PReg,
    twin: Twin,
    /// Writing any of these ends it.
    units: RegSet,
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
    allocatable: RegSet,
    current: Vec<Fact>,
    /// The facts at the end of each block so far, and where those of each end.
    saved: Vec<Fact>,
    ends: Vec<usize>,
}

impl Facts {
    pub fn reset(&mut self, allocatable: RegSet) {
        self.allocatable = allocatable;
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
        let [first, second, ..] = inst.operands;
        let twin = match inst.opcode {
            op::COPY | op::RELOAD | op::SPILL => Some(Twin::Location(second, inst.ty())),
            _ => (is_repeatable(descriptor) && descriptor.defs == 1)
                .then_some(Twin::Constant(position)),
        };
        let Some((register, twin)) = first.preg().zip(twin) else {
            if !self.current.is_empty() {
                self.forget(written(function, isa, &inst));
            }
            return Some(inst);
        };
        let is_same = |other: Twin| match other {
            Twin::Constant(other) => {
                let other = &insts[other];
                (other.opcode, other.aux) == (inst.opcode, inst.aux)
                    && other.operands[1..] == inst.operands[1..]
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
        let involved = units_at(&inst, descriptor.uses | descriptor.defs);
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
                (inst.opcode, inst.operands[1]) = (op::COPY, fact.register.into());
            }
            self.forget(register.units());
        }
        if !is_reserved {
            if self.current.len() == REMEMBERED {
                self.current.remove(0);
            }
            self.current.push(Fact { register, twin, units: involved });
        }
        Some(inst)
    }

    fn forget(&mut self, written: RegSet) {
        self.current.retain(|fact| (fact.units & written).is_empty());
    }
}

fn written(function: &Function, isa: &Isa, inst: &Inst) -> RegSet {
    let descriptor = isa.descriptor(inst.opcode);
    let mut set = units_at(inst, descriptor.defs) | descriptor.clobbers;
    if let Some(list) = function.list_of(isa, inst) {
        let results = function.items(list).iter().filter(|item| item.1.is_def());
        set =
            results.filter_map(|item| item.0.preg()).fold(set, |set, result| set | result.units());
        set |= function.lists[list].clobbers;
    }
    set
}
