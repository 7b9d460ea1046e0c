//! The code generator that all targets share.
//!
//! A worker's [`Compiler`] takes a batch of functions through these stages:
//!
//! 1. `translate` walks the IR and asks the [`Builder`] for each operation. The builder lowers
//!    calls by the layouts of [`abi`], and emits only what the target's [`Rules`] call legal.
//! 2. The target's [`Selector`] turns generic instructions into its own.
//! 3. The `regalloc` crate gives them registers.
//! 4. The target builds the [`Frame`], and `linearize` lets blocks fall through.
//! 5. The target encodes the stream, through an [`Emitter`].
//!
//! [`object`] then joins the functions with the module's data. Nothing here asks which target it
//! serves: all it knows comes through [`Machine`] and [`Target`].
//!
//! This crate is internal to Downhaul and has no stable interface.

pub mod abi;
pub mod assembly;
mod builder;
mod compiler;
mod debug;
mod emit;
pub mod explain;
mod features;
mod frame;
mod linearize;
mod low_type;
mod machine;
pub mod object;
mod options;
pub mod requests;
mod rules;
mod select;
pub mod structures;
mod subtarget;
mod target;
mod trace;
mod translate;
mod triple;

pub use builder::{Builder, Count, FloatFunction, Form, Memory, Values};
pub use compiler::{Compiled, Compiler, Source};
pub use emit::{Emitter, label, relocated};
pub use features::{
    Feature, FeatureRows, FeatureSet, FeatureTable, Features, Support, unknown_features,
};
pub use frame::{Base, Frame, FrameShape};
pub use low_type::{Leaf, LowType, flatten};
pub use machine::Machine;
pub use options::*;
pub use rules::{Rounding, RoundingField, Rule, Rules};
pub use select::{Selection, Selector};
pub use target::*;
pub use triple::*;
