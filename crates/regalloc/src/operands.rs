//! Questions about the operands of one instruction. A *mask* has a bit for each operand.

use mir::generic::Move;
use mir::{Descriptor, Inst, Traits, UnitMask, VReg, positions};

/// The uses that [`Traits::COMMUTES`] lets change places.
pub const LEFT: usize = 1;
pub const RIGHT: usize = 2;

/// Whether the walk may drop an instruction, and repeat it wherever its result is needed.
#[inline]
pub fn is_repeatable(descriptor: &Descriptor) -> bool {
    descriptor.is(Traits::CHEAP) && descriptor.unconstrained
}

/// Whether it copies a register to itself.
#[inline]
pub fn is_idle_copy(inst: &Inst) -> bool {
    inst.view().is_some_and(|Move { result, value, .. }| result == value)
}

/// The index and name of each operand in `mask`, all of which are virtual registers.
#[inline]
pub fn vregs_at(inst: &Inst, mask: u8) -> impl Iterator<Item = (usize, VReg)> {
    positions(mask).filter_map(|index| Some((index, inst.operands[index].vreg()?)))
}

/// The units of `bank` that the physical registers in `mask` have.
#[inline]
pub fn units_at(inst: &Inst, mask: u8, bank: u8) -> UnitMask {
    let registers = positions(mask).filter_map(|index| inst.operands[index].preg());
    let own = registers.filter(|register| register.bank() == bank);
    own.fold(UnitMask::EMPTY, |set, register| set | register.mask())
}

/// The same, unless one of those operands belongs to another bank.
#[inline]
pub fn only_units_at(inst: &Inst, mask: u8, bank: u8) -> Option<UnitMask> {
    positions(mask).try_fold(UnitMask::EMPTY, |set, index| match inst.operands[index].preg() {
        Some(register) => (register.bank() == bank).then(|| set | register.mask()),
        None => inst.operands[index].parked().is_none().then_some(set),
    })
}
