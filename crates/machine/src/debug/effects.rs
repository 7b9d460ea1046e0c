//! What a final instruction does to registers and spill slots.

use mir::generic::{Move, Spill};
use mir::{
    Function, Inst, Isa, Operand, PReg, RegSet, Role, Slot, SlotKind, Traits, op, positions,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Location {
    Register(PReg),
    /// With the bytes that were stored there.
    Slot(Slot, u8),
}

/// From where to where an instruction copies a value.
#[inline]
pub fn transfer(inst: &Inst) -> Option<(Location, Location)> {
    let in_register = |operand: Operand| operand.preg().map(Location::Register);
    if let Some(Move { result, value, .. }) = inst.view() {
        return in_register(value).zip(in_register(result));
    }
    let Spill { opcode, ty, register, slot } = inst.view()?;
    let (register, slot) = (in_register(register)?, Location::Slot(slot, ty.bytes() as u8));
    Some(if opcode == op::SPILL { (register, slot) } else { (slot, register) })
}

/// The spill slots that an instruction writes.
pub fn written_slots(function: &Function, isa: &Isa, inst: &Inst) -> impl Iterator<Item = Slot> {
    let operands = inst.operands.into_iter().zip(isa.descriptor(inst.opcode).roles);
    let written = operands.filter(|(_, role)| inst.opcode == op::SPILL || role.is_def());
    let slots = written.filter_map(|(operand, _)| operand.slot());
    slots.filter(|&slot| function.slots[slot].kind == SlotKind::Spill)
}

/// The registers that an instruction may write before it ends, and those that it writes as it ends.
#[inline]
pub fn written(function: &Function, isa: &Isa, position: usize) -> (RegSet, RegSet) {
    let inst = &function.insts[position];
    let descriptor = isa.descriptor(inst.opcode);
    if inst.opcode == op::LANDING_PAD {
        return (!RegSet::EMPTY, RegSet::EMPTY);
    }
    // An epilogue does not declare the registers that it restores.
    if transfer(inst).is_none() && is_in_exit(function, isa, position) {
        return (RegSet::EMPTY, !RegSet::EMPTY);
    }
    let (mut early, mut late) = (descriptor.clobbers, RegSet::EMPTY);
    for index in positions(descriptor.defs) {
        match (inst.operands[index].preg(), descriptor.roles[index]) {
            (Some(register), Role::EarlyDef(_)) => early.insert(register),
            (Some(register), _) => late.insert(register),
            (None, _) => {}
        }
    }
    if let Some(list) = function.list_of(isa, inst) {
        early |= function.lists[list].clobbers;
        let results = function.items(list).iter().filter(|item| item.1.is_def());
        results.filter_map(|item| item.0.preg()).for_each(|register| early.insert(register));
    }
    (early, late)
}

/// Whether a way out of the function follows, and has the same origin. An epilogue is short, so a
/// long run of one origin is searched only in part.
#[inline]
fn is_in_exit(function: &Function, isa: &Isa, position: usize) -> bool {
    const LONGEST_EPILOGUE: usize = 96;
    let origin = function.insts[position].origin;
    let same = function.insts[position..].iter().take_while(|inst| inst.origin == origin);
    same.take(LONGEST_EPILOGUE).any(|inst| isa.descriptor(inst.opcode).is(Traits::EXIT))
}
