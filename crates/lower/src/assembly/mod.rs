//! Inline assembly. Constraints and templates are read here for all targets, and a target's
//! [`Dialect`] gives only its constraint letters and register names. The result is a
//! [`Statement`](mir::assembly::Statement).

pub(crate) mod constraints;
pub(crate) mod crowding;
mod dialect;
pub(crate) mod operands;
pub(crate) mod plan;
mod register_file;
mod snippet;
pub(crate) mod template;

pub use dialect::*;
pub use register_file::RegisterFile;
pub use snippet::{FloatControl, Purpose, Snippet};
