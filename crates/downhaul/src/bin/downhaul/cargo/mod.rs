//! The parts that this program plays for `cargo downhaul`, which starts it through links.
//!
//! As a wrapper of rustc and rustdoc, it has them write bitcode wherever they would write an
//! object. It compiles the members of a library once, when the crate is built. As their linker, it
//! compiles what is left, and then runs the real one.

mod archive;
mod fallback;
mod fault;
mod generator;
mod invocation;
mod linker;
pub mod protocol;
mod rustc;
mod target;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use crate::Failure;

/// The folder, beside the wrappers, of the links that stand in for linkers.
const LINKERS: &str = "downhaul-linkers";

/// `None` unless the program was started through one of the links.
pub fn run(program: &Path, arguments: &[OsString]) -> Option<Result<ExitCode, Failure>> {
    let folder = program.parent()?;
    match program.file_name()?.to_str() {
        _ if folder.ends_with(LINKERS) => Some(linker::run(arguments)),
        Some(protocol::RUSTC_LINK) => Some(rustc::compile(folder, arguments)),
        Some(protocol::RUSTDOC_LINK) => Some(rustc::test_documentation(folder, arguments)),
        _ => None,
    }
}
