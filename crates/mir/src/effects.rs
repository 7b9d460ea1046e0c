//! What an instruction does besides defining its results.
//!
//! A pass may move, merge or delete an instruction only as far as these allow. A descriptor's
//! traits cover every use of its opcode, so they may say too much of one instruction, and never too
//! little. `add` on x86 writes memory by its traits, and only the target can tell that
//! `add %eax, %ecx` does not.
//!
//! A physical register among the operands, such as the stack pointer, is no effect. A pass has to
//! look for those itself.

use crate::{Descriptor, Inst, Traits, op};

impl Traits {
    pub const MEMORY: Self = Self::READS_MEMORY.union(Self::WRITES_MEMORY);
    pub const FLAGS: Self = Self::READS_FLAGS.union(Self::SETS_FLAGS).union(Self::CLOBBERS_FLAGS);

    /// The effects that these traits state or imply. Any access may be volatile or atomic, and so
    /// counts as an [`Self::EFFECT`].
    #[inline]
    pub fn effects(self) -> Self {
        let mut effects = self & (Self::MEMORY | Self::FLAGS | Self::EFFECT | Self::TRAPS);
        if self.intersects(Self::CALL | Self::EXIT) {
            effects |= Self::MEMORY | Self::CLOBBERS_FLAGS;
        }
        if effects.intersects(Self::MEMORY) {
            effects |= Self::EFFECT | Self::TRAPS;
        }
        if self.intersects(Self::TERMINATOR | Self::BRANCH) {
            effects |= Self::EFFECT;
        }
        effects
    }
}

impl Inst {
    /// Its effects, as far as they follow from its descriptor and from the generic opcodes.
    #[inline]
    pub fn effects(&self, descriptor: &Descriptor) -> Traits {
        let effects = descriptor.traits.effects();
        match self.opcode {
            op::SPILL | op::RELOAD => effects & Traits::MEMORY,
            op::LOAD | op::STORE if self.access().is_plain() => effects - Traits::EFFECT,
            _ => effects,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Access, Order, Ty};

    fn effects(opcode: crate::Opcode, access: Access) -> Traits {
        Inst::new(opcode, access.aux(Ty::S32), []).effects(op::descriptor(opcode))
    }

    #[test]
    fn only_a_plain_load_may_be_dropped() {
        let plain = Access::whole(Ty::S32);
        assert_eq!(effects(op::LOAD, plain), Traits::READS_MEMORY | Traits::TRAPS);
        for access in
            [Access { volatile: true, ..plain }, Access { order: Order::Relaxed, ..plain }]
        {
            assert!(effects(op::LOAD, access).contains(Traits::EFFECT));
        }
    }

    #[test]
    fn a_call_may_do_anything_and_a_sum_nothing() {
        let all = Traits::MEMORY | Traits::CLOBBERS_FLAGS | Traits::EFFECT | Traits::TRAPS;
        assert_eq!(effects(op::CALL, Access::default()), all);
        assert_eq!(effects(op::ADD, Access::default()), Traits::empty());
    }

    #[test]
    fn each_generic_access_reads_or_writes_memory() {
        for (index, descriptor) in (0..).zip(op::DESCRIPTORS) {
            let is_access = op::aux(crate::Opcode(index)) == op::Aux::Access;
            assert!(!is_access || descriptor.is(Traits::MEMORY), "{}", descriptor.name);
        }
    }
}
