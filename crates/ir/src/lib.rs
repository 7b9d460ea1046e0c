//! LLVM IR in flat arrays: the module, its types and constants, and function bodies.
//!
//! A reader builds the [`Module`] once. Function bodies stay in the input until a worker asks a
//! [`BodyReader`] for one, so the module is shared and immutable while code is generated. The
//! only exception is interning: a body may mention a type or an attribute list for the first
//! time, so those ids can differ from run to run and must never decide the order of output.
//!
//! Readers guarantee that every id and list in what they return is in range.
//!
//! This crate is internal to Downhaul and has no stable interface.

mod alias_tags;
mod attributes;
mod bodies;
mod body;
mod constants;
pub mod debug;
mod funclets;
mod hints;
mod ids;
mod instructions;
mod interner;
mod item;
mod keywords;
mod layout;
mod list;
mod locate;
pub mod metadata;
mod module;
pub mod print;
mod scope;
mod spelling;
mod types;
pub mod verify;

pub use alias_tags::AliasTags;
pub use attributes::*;
pub use basis::error::*;
pub use basis::{Align, FloatKind};
pub use bodies::*;
pub use body::*;
pub use constants::*;
pub use funclets::{Funclets, Pad, PadId, PadKind};
pub use hints::*;
pub use ids::*;
pub use instructions::*;
pub use interner::Interner;
pub use keywords::{Bearer, Keyword, Promise};
pub use layout::*;
pub use list::{List, Pool};
pub use module::*;
pub use scope::Scope;
pub use types::*;
pub use verify::dominators::Dominators;
