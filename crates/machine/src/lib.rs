//! What the back ends of register machines share. They take generic MIR, and never see LLVM IR.
//!
//! 1. The target's [`Selector`] turns generic instructions into its own.
//! 2. The [`Allocator`] gives them registers.
//! 3. The target builds the [`Frame`], and the [`Linearizer`] lets blocks fall through.
//! 4. The target encodes the stream, through an [`Emitter`].
//!
//! Nothing here asks which target it serves: all it knows comes through [`Backend`].
//!
//! This crate is internal to Downhaul and has no stable interface.

mod allocate;
pub mod assembly;
mod backend;
mod classes;
mod clearing;
pub mod debug;
mod emit;
mod frame;
mod funclets;
mod handlers;
mod linearize;
mod select;
mod stack_maps;

pub use allocate::Allocator;
pub use backend::Backend;
pub use classes::pick_classes;
pub use clearing::Clearing;
pub use emit::{Emitter, StartedCall, label, relocated};
pub use frame::{Frame, FrameShape};
pub use handlers::Handlers;
pub use linearize::Linearizer;
pub use select::{Selection, SelectionBuffers, Selector, unselectable};
pub use stack_maps::describe_stack_maps;
