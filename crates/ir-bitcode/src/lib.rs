//! Reads the bitcode of LLVM 14 to 22.
//!
//! [`read`] decodes what all functions share: types, attributes, globals and their constants. It
//! passes over function bodies by their length, and workers decode them on demand. Symbol tables and
//! summaries are never decoded, and metadata only if the module has debug information.
//!
//! Malformed input gives an error with a bit offset. It never panics, and memory stays in
//! proportion to the input. Every id and list in the result is in range, and no constant or type
//! nests past its limit. Whether operands have the right types is for the verifier to say.
//!
//! This crate is internal to Downhaul and has no stable interface.

mod abbreviation;
mod attributes;
mod bits;
mod constants;
mod container;
mod debug;
mod function;
mod globals;
mod metadata;
mod metadata_records;
mod module;
mod operators;
mod record;
mod stream;
mod tables;
mod types;

pub use container::is_bitcode;

/// Reads a module, but for its function bodies.
pub fn read<'a>(bytes: &'a [u8]) -> ir::Result<(ir::Module<'a>, Box<dyn ir::Bodies + 'a>)> {
    read_keeping(bytes, false)
}

/// The same, and with [hints](ir::Module::keeps_hints) if it `keeps_hints`.
pub fn read_keeping<'a>(
    bytes: &'a [u8],
    keeps_hints: bool,
) -> ir::Result<(ir::Module<'a>, Box<dyn ir::Bodies + 'a>)> {
    let container = container::Container::open(bytes)?;
    let (module, tables) =
        module::read(&container, keeps_hints).map_err(|error| container.producer.explain(error))?;
    Ok((module, Box::new(tables)))
}
