//! Vectors of any length.
//!
//! On a target with vector registers, a vector of two or more lanes that such a register can have
//! is *packed*. It lies in the narrowest register that holds it, or else in as many of the widest as it
//! needs. Each of those is a *piece*, and the lanes that the last has to spare may be anything. Any
//! other vector is a bundle of its lanes.
//!
//! So the registers of a vector depend on its size alone, and a change of its lanes' type is free. A
//! register may be wider than some operation can be, as with integers under AVX. That operation is
//! then done on each [half](halves) in turn.

pub mod bytes;
pub(crate) mod casts;
pub mod halves;
pub(crate) mod lanes;
pub mod lanewise;
pub(crate) mod mask_registers;
pub mod masked;
pub mod masks;
pub(crate) mod registers;
pub mod shuffle;
pub mod structures;
pub(crate) mod widths;
