//! What Advanced SIMD, or NEON, has in common on 32-bit Arm and on AArch64. The two differ in their
//! registers and encodings, but make the same constants, permutations and choices.
//!
//! This crate is internal to Downhaul and has no stable interface.

pub mod immediates;
pub mod permutations;
mod recognise;

use mir::{Lane, Ty};

pub use recognise::{Choice, Overwritten, Recognise};

/// The type with integer lanes of `lane_bits` that has `bits` in all.
pub fn integers(lane_bits: u32, bits: u32) -> Ty {
    let lane = [Lane::S8, Lane::S16, Lane::S32, Lane::S64][lane_bits.ilog2() as usize - 3];
    Ty::fixed(lane, bits / lane_bits).expect("both are powers of two")
}

/// The same lanes as `ty` has, in a register of `bits`.
pub fn resized(ty: Ty, bits: u32) -> Ty {
    Ty::fixed(ty.lane_kind(), bits / ty.lane_bits()).expect("both are powers of two")
}

pub fn log2_lane_bytes(ty: Ty) -> u32 {
    (ty.lane_bits() / 8).ilog2()
}

/// For the intrinsic of this name, without its `llvm.`.
pub fn missing_feature(intrinsic: &str, feature: &str) -> basis::Error {
    basis::Error::new(format!("`llvm.{intrinsic}` needs the feature `{feature}`"))
        .with_help(format!("add `+{feature}` to the function's features"))
}
