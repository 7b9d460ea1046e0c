//! What every stage speaks of: errors, the user's options, triples, alignments, float formats
//! and dominators.
//!
//! This crate is internal to Downhaul and has no stable interface.

mod align;
pub mod dominators;
pub mod error;
mod float;
mod literal;
mod options;
mod triple;

pub use align::Align;
pub use error::{Error, Result};
pub use float::FloatKind;
pub use literal::assembly_number;
pub use options::*;
pub use triple::*;
