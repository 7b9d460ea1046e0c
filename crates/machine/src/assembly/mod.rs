//! Inline assembly, once its operands have their registers.

mod spelling;
mod write;

pub use spelling::*;
