//! Sets of the shapes in which an instruction of NEON takes a register.
//!
//! A shape is a size of lane, and whether the lane stands alone or fills 64 or 128 bits. The manual
//! calls the last two an arrangement.

pub use asimd::{integers, log2_lane_bytes, resized};
use mir::Ty;

pub type Shapes = u16;

/// Vectors of bytes, halfwords, words and doublewords.
pub const B: Shapes = 0x110;
pub const H: Shapes = 0x220;
pub const S: Shapes = 0x440;
pub const D: Shapes = 0x800;
/// One such lane.
pub const H1: Shapes = 2;
pub const S1: Shapes = 4;
pub const D1: Shapes = 8;

pub const HS: Shapes = H | S;
pub const SD: Shapes = S | D;
pub const BHS: Shapes = B | HS;
pub const HSD: Shapes = HS | D;
pub const BHSD: Shapes = B | HSD;
pub const HSD1: Shapes = H1 | S1 | D1;

/// Of 64 bits, and of 128.
pub const SHORT: Shapes = 0x070;
pub const FULL: Shapes = 0xf00;

pub fn shape_of(ty: Ty) -> Shapes {
    match ty.bits() {
        _ if !ty.is_vector() => 1 << log2_lane_bytes(ty),
        bits @ (64 | 128) => 1 << (bits / 16 + log2_lane_bytes(ty)),
        _ => 0,
    }
}
