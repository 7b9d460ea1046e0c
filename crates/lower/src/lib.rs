//! Lowers LLVM IR to generic MIR that one target can select.
//!
//! A [`Lowerer`] walks a function once, and asks the [`Builder`] for each operation on any type. The
//! builder hands it to one of the legalisers in [`legalize`], which emit only what the target's
//! [`Rules`] allow. Calls move their values by the layouts of [`abi`].
//!
//! Nothing here asks which target it serves: all it knows comes through [`Lowering`].
//!
//! This crate is internal to Downhaul and has no stable interface.

pub mod abi;
pub mod assembly;
mod builder;
pub mod calls;
mod emulated_tls;
mod hooks;
mod intrinsic;
mod leaves;
pub mod legalize;
mod lowering;
mod operations;
pub mod requests;
mod rules;
mod subtarget;
mod translate;

pub use builder::{Builder, Form, InlineRoutines, Memory, Scalable, ScalableUnit, Values};
pub use emulated_tls::emulate_thread_locals;
pub use intrinsic::IntrinsicCall;
pub use leaves::{Leaf, SEGMENT_SPACES, flatten, ir_type, leaf_type};
pub use legalize::Count;
pub use legalize::floats::FloatFunction;
pub use lowering::{Lowering, Patching, Spaces};
pub use rules::{Rounding, RoundingField, Rule, Rules, UpperHalf};
pub use subtarget::Subtarget;
pub use translate::{
    Linking, Lowered, Lowerer, LoweringBuffers, Placement, Product, RETHROW, THROW,
    WASM_PERSONALITY, prepare_shadow_stack,
};
