//! The optimiser of LLVM IR: bodies in, bodies out.
//!
//! `driver` takes a module through three phases on the caller's workers, and `pipeline` lists
//! the passes that a function gets in each. `docs/ir-optimizer.md` describes the whole.
//!
//! This crate is internal to Downhaul and has no stable interface.

mod analysis;
mod convert;
mod driver;
mod duplicate;
mod fold;
mod graph;
mod infer;
mod inline;
mod intrinsics;
mod loops;
mod pipeline;
mod program;
mod promote;
mod rules;
mod simplify;
mod sink;
mod ssa;
mod stores;
mod sweep;
mod tail_calls;
mod tidy;
mod unit;
mod walk;

pub use driver::{Optimized, Order, Settings, Workers, optimize};
pub use program::{CpuHas, Target};
