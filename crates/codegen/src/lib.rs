//! The code generator that all targets share.

mod compiler;
mod features;
mod machine;
pub mod object;
mod options;
mod target;
mod triple;

pub use compiler::{Compiled, Compiler};
pub use features::{Feature, Features};
pub use machine::Machine;
pub use options::*;
pub use target::*;
pub use triple::*;
