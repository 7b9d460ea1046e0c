//! What the back ends of register machines share. They take generic MIR, and never see LLVM IR.
//!
//! 1. In optimised code, the [`Improver`] shapes generic instructions to the target's [`Tuning`].
//! 2. The target's [`Selector`] turns them into its own.
//! 3. The [`Allocator`] gives them registers.
//! 4. The target builds the [`Frame`], and the [`Linearizer`] lets blocks fall through.
//! 5. The target encodes the stream, through an [`Emitter`].
//!
//! Nothing here asks which target it serves: all it knows comes through [`Backend`].
//!
//! This crate is internal to Downhaul and has no stable interface.

mod allocate;
pub mod assembly;
mod backend;
mod classes;
mod clearing;
mod constants;
pub mod debug;
mod emit;
mod frame;
mod funclets;
pub mod fusion;
mod handlers;
mod improve;
mod linearize;
mod select;
mod stack_maps;
mod tuning;

pub use allocate::Allocator;
pub use backend::Backend;
pub use classes::pick_classes;
pub use clearing::Clearing;
pub use emit::{Emitter, StartedCall, label, relocated};
pub use frame::{Frame, FrameShape, ScalableArea, ScaledAddress};
pub use handlers::Handlers;
pub use improve::{Improver, Subject};
pub use linearize::Linearizer;
pub use select::{Selection, SelectionBuffers, Selector, unselectable};
pub use stack_maps::describe_stack_maps;
pub use tuning::Tuning;
