//! Questions about the operands of one instruction. A *mask* has a bit for each operand.

use mir::{Descriptor, Inst, RegSet, Traits, VReg, positions};

/// Whether the walk may drop an instruction, and repeat it wherever its result is needed.
#[inline]
pub fn is_repeatable(descriptor: &Descriptor) -> bool {
    descriptor.is(Traits::CHEAP) && descriptor.unconstrained
}

/// The operands that look like virtual registers, which raw ones also can.
///
/// Testing all at once takes no branch, and which of them are registers is hard to predict.
#[inline]
pub fn virtual_operands(inst: &Inst) -> u8 {
    let bits =
        (0..).zip(inst.operands).map(|(at, operand)| u8::from(operand.vreg().is_some()) << at);
    bits.fold(0, |mask, bit| mask | bit)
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
