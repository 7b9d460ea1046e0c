//! Reads LLVM IR text, as LLVM 14 to 22 write it.
//!
//! Reading takes three steps:
//!
//! 1. `outline` skims the file. It notes where each entity starts and gives every global its id,
//!    so that no later step meets an unknown name. It passes over brackets without parsing them.
//! 2. `globals` parses variables and function headers into the [`Module`].
//! 3. `body` parses one function on the worker that asks for it.
//!
//! Named types are parsed when first used. Metadata is parsed only for module flags,
//! `!llvm.ident`, the strings that intrinsics take, and debug information if there is any.
//!
//! The reader checks syntax, names, and that each use of a value states the value's own type.
//! The rest is left to [`ir::verify`]. Every error has a byte position, and recursion is bounded
//! by [`ir::Types::MAX_DEPTH`] and [`ir::Constants::MAX_DEPTH`]. The larger helpers are not forced
//! in line in a debug build, where their frames would add up to more than a thread's stack.
//!
//! This crate is internal to Downhaul and has no stable interface.

mod attributes;
mod body;
mod buffers;
mod calls;
mod constants;
mod cursor;
mod debug;
mod foreign;
mod funclets;
mod globals;
mod hints;
mod instructions;
mod locals;
mod metadata;
mod names;
mod numbers;
mod outline;
mod parser;
mod scan;
mod signature;
mod types;

use ir::{Bodies, BodyReader, Module, Result};

use outline::Outline;
use parser::Parser;
pub use signature::{Signature, read_signature};

/// Reads everything but the function bodies, which stay in `bytes` until they are asked for.
pub fn read<'a>(bytes: &'a [u8]) -> Result<(Module<'a>, Box<dyn Bodies + 'a>)> {
    read_keeping(bytes, false)
}

/// The same, and with [hints](Module::keeps_hints) if it `keeps_hints`.
pub fn read_keeping<'a>(
    bytes: &'a [u8],
    keeps_hints: bool,
) -> Result<(Module<'a>, Box<dyn Bodies + 'a>)> {
    let (mut outline, entities) = outline::skim(bytes)?;
    let module = globals::read_module(&mut outline, entities, keeps_hints)?;
    Ok((module, Box::new(outline)))
}

impl Bodies for Outline<'_> {
    fn reader<'r>(&'r self, module: &'r Module<'r>) -> Box<dyn BodyReader + 'r> {
        Box::new(Parser::new(self, module))
    }
}
