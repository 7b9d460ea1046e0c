//! Vectors of any length.
//!
//! On a target with vector registers, a vector of two or more lanes that such a register can have
//! is *packed*: it takes as many registers as it needs, and the lanes that the last has to spare
//! may be anything. Any other vector is a bundle of its lanes.

pub(crate) mod casts;
pub(crate) mod lanes;
pub mod lanewise;
pub mod masks;
pub(crate) mod registers;
pub mod shuffle;
pub mod structures;
