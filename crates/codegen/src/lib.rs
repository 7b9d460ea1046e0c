//! The stages of code generation, and the data of a module.
//!
//! A worker's [`Compiler`] takes each function, as a `Unit`, through the table in `stages.rs`.
//! [`object`] then joins the functions with the module's data. Nothing here asks which target it
//! serves: all it knows comes through [`target::Target`].
//!
//! This crate is internal to Downhaul and has no stable interface.

mod compiler;
mod debug;
pub mod explain;
pub mod object;
mod stages;
mod subtargets;
mod trace;
mod unit;

pub use compiler::{Compiled, Compiler, Workshop};
pub use unit::Source;
