//! What the passes of optimised code ask of a target. The defaults describe a plain RISC.

use std::ops::RangeInclusive;

use mir::{Access, Function, Inst, RegSet, Ty};

/// No answer can make code wrong, except where a method says that the target must then select
/// something more.
pub trait Tuning {
    /// The type of pointers.
    fn word(&self) -> Ty;

    /// Whether an access adds `scale` times a register to its base at no cost, and with `has_offset`
    /// a constant as well.
    fn indexes(&self, _ty: Ty, _access: Access, _scale: i64, _has_offset: bool) -> bool {
        false
    }

    /// The offsets that an access takes in one instruction.
    fn offsets(&self, _ty: Ty, _access: Access) -> RangeInclusive<i32> {
        i32::MIN..=i32::MAX
    }

    /// The registers that the target's short forms of instructions cannot name.
    fn long_registers(&self) -> RegSet {
        RegSet::EMPTY
    }

    /// Whether an access can add to its base register afterward, which [`Tuning::fuse`] must do.
    fn steps(&self, _ty: Ty, _access: Access) -> bool {
        false
    }

    /// How many pointers one loop may gain.
    fn spare_pointers(&self) -> usize {
        8
    }

    /// Whether two of these accesses, side by side from `offset` on, are better made as one. The target
    /// must then select [`op::LOAD_TWO`](mir::op::LOAD_TWO) and its store.
    fn pairs(&self, _ty: Ty, _access: Access, _offset: i32) -> bool {
        false
    }

    /// About how many instructions a [`CHEAP`](mir::Traits::CHEAP) one stands for. A load counts as two.
    fn repeat_cost(&self, _function: &Function, _inst: &Inst) -> u8 {
        1
    }

    /// What the prologue and an epilogue pay for one more register, in reloads.
    fn save_cost(&self) -> f32 {
        regalloc::Registers::USUAL_SAVE_COST
    }

    /// The registers that code may use before the prologue, if its convention lets it change them. With
    /// any, a function may return before its prologue. The return instruction must then do without an
    /// epilogue, and the prologue of a small frame must need none of these and nothing of the entry.
    fn frameless_registers(&self) -> RegSet {
        RegSet::EMPTY
    }

    /// Makes one of each two allocated instructions that the target can. Blocks still end in jumps.
    fn fuse(&self, _function: &mut Function) {}
}
