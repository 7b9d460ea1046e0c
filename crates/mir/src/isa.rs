//! All that shared passes know of a target's instructions and registers.

use crate::{ClassId, Descriptor, Inst, Opcode, PReg, RegClass, Ty, op};

/// The table for [`Isa::descriptors`], from a constant slice whose entry `n` describes
/// [`Opcode::target`]`(n)`. The generic opcodes are in it too, so that looking up takes no branch.
#[macro_export]
macro_rules! descriptors {
    ($own:expr) => {{
        const OWN: &[$crate::Descriptor] = $own;
        &const { $crate::after_generic::<{ $crate::Opcode::FIRST_TARGET + OWN.len() }>(OWN) }
    }};
}

/// The work of [`descriptors!`].
pub const fn after_generic<const N: usize>(own: &[Descriptor]) -> [Descriptor; N] {
    let mut all = [Descriptor::new("", &[]); N];
    all.split_at_mut(op::DESCRIPTORS.len()).0.copy_from_slice(op::DESCRIPTORS);
    all.split_at_mut(Opcode::FIRST_TARGET).1.copy_from_slice(own);
    all
}

/// A target's instructions and registers.
#[derive(Clone, Copy)]
pub struct Isa {
    /// By opcode, as [`descriptors!`](crate::descriptors) makes them.
    pub descriptors: &'static [Descriptor],
    pub classes: &'static [RegClass],
    /// The usual class of each legal type, indexed by [`Ty::index`].
    pub class_of: &'static [ClassId; Ty::COUNT],
    pub register_name: fn(PReg) -> String,
    /// What a target instruction's `aux` says, to print after its name.
    pub suffix: fn(&Inst) -> String,
}

impl Isa {
    #[inline]
    pub fn descriptor(&self, opcode: Opcode) -> &'static Descriptor {
        &self.descriptors[opcode.index()]
    }

    #[inline]
    pub fn class(&self, ty: Ty) -> &'static RegClass {
        &self.classes[self.class_of[ty.index()].index()]
    }
}
