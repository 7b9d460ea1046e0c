//! Questions about the operands of one instruction. A *mask* has a bit for each operand.

use mir::{Descriptor, Inst, RegSet, Traits, VReg, positions};

/// Whether the walk may drop an instruction, and repeat it wherever its result is needed.
#[inline]
pub fn is_repeatable(descriptor: &Descriptor) -> bool {
    descriptor.is(Traits::CHEAP) && descriptor.unconstrained
}

/// The index and name of each operand in `mask`, all of which are virtual registers.
#[inline]
pub fn vregs_at(inst: &Inst, mask: u8) -> impl Iterator<Item = (usize, VReg)> {
    positions(mask).filter_map(|index| Some((index, inst.operands[index].vreg()?)))
}

/// The units of the physical registers in `mask`.
#[inline]
pub fn units_at(inst: &Inst, mask: u8) -> RegSet {
    let registers = positions(mask).filter_map(|index| inst.operands[index].preg());
    registers.fold(RegSet::EMPTY, |set, register| set | register.units())
}
