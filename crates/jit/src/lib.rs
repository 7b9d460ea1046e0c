//! Loads the objects that `mc` describes into this process. Internal to Downhaul.
//!
//! An object goes through two steps:
//!
//! 1. [`Linker::place`] copies its image into its region, and applies each fixup whose symbol
//!    no other object can supply. It takes no lock but the allocator's.
//! 2. [`Linker::link`] binds the names of one or more such objects, makes their code executable,
//!    tells the unwinder of it, publishes their definitions and runs their constructors. Like
//!    `dlopen`, it holds one lock throughout, which its own thread may take again.
//!
//! Objects that were linked together are one *resident*. It holds on to each resident whose
//! definitions it uses, so [`Linker::unlink`] leaves no address dangling in loaded code. Those are
//! always older, so they form no circle.
//!
//! A loader works on raw memory and calls the C library, so much of this crate is `unsafe`.

#![cfg(all(
    target_os = "linux",
    target_env = "gnu",
    any(target_arch = "x86_64", target_arch = "aarch64")
))]

mod debugger;
mod fixups;
mod layout;
mod link;
mod memory;
mod packed;
mod place;
mod process;
mod profiler;
mod resident;
mod stubs;
mod symbols;
mod threads;
mod unwinder;

pub use link::{Linked, Linker, Resolver, Tools};
pub use memory::Sharing;
pub use place::Unlinked;
pub use process::load_library;
