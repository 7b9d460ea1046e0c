//! Compiles LLVM IR, as text or bitcode, to an ELF object or to assembly, without LLVM.
//!
//! ```
//! use downhaul::{FileType, Options};
//!
//! let mut options = Options::default();
//! options.triple = Some("x86_64-linux-gnu".to_owned());
//! options.file_type = FileType::Assembly;
//! let output = downhaul::compile(b"define i32 @answer() { ret i32 42 }", &options)?;
//! assert!(String::from_utf8_lossy(&output.bytes).contains("answer:"));
//! # Ok::<(), downhaul::Error>(())
//! ```
//!
//! Compiling shares nothing between threads, never prints or exits, and can be done on many at
//! once. The same input and options always give the same bytes, or the same error. A bug that
//! panics is caught and returned as [`ErrorKind::Internal`], after the program's own panic hook has
//! seen it.
//!
//! Each of the Cargo features `x86`, `aarch64`, `amdgpu`, `arm`, `mips`, `riscv` and `wasm` adds those targets, `explain` adds
//! the function of that name, `jit` the module of that name, and `command` the programs. All are on
//! by default.

#![warn(missing_docs)]

pub mod abi;
mod error;
#[cfg(feature = "explain")]
mod explain;
mod functions;
#[cfg(has_jit)]
pub mod jit;
mod message;
mod optimize;
mod options;
mod pipeline;
mod session;
mod targets;
mod times;
mod workers;

use std::time::Duration;

pub use error::{Error, ErrorKind, Warning};
#[cfg(feature = "explain")]
pub use explain::explain;
pub use message::{Location, SourceLine};
pub use options::{
    CodeModel, Compression, FileType, FloatAbi, FpContract, FramePointer, ImplicitIt, OptLevel,
    Options, RelocationModel, Stage, ThreadModel,
};
pub use targets::architectures;

/// What [`compile`] makes.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Output {
    /// The object or assembly, or the machine IR under [`Options::stop_after`].
    pub bytes: Vec<u8>,
    /// What the name of a file of those bytes usually ends in: `o`, `obj` or `s`.
    pub extension: &'static str,
    /// Under [`Options::split_dwarf`], the `.dwo` file. It is empty if the module has no debug
    /// information.
    pub split_dwarf: Vec<u8>,
    /// Under [`Options::stack_usage`], a line for each function, as in GCC's `.su` files.
    pub stack_usage: String,
    /// What the user should know, in the order of the input.
    pub warnings: Vec<Warning>,
    /// Under [`Options::print_after_all`], each function's machine IR after each stage.
    pub trace: String,
    /// Under [`Options::time_passes`], each stage's time, summed over threads. The names may
    /// change in any release.
    pub times: Vec<(&'static str, Duration)>,
}

/// Compiles one module. Whether `input` is text or bitcode is told from its content.
///
/// # Errors
///
/// If the module is malformed, or it or the options ask for what Downhaul does not support.
pub fn compile(input: &[u8], options: &Options) -> Result<Output, Error> {
    let mut diagnostics = Vec::new();
    let outcome = Error::catch(|| pipeline::run(input, options, None, &mut diagnostics));
    let (output, warnings) = error::conclude(outcome, diagnostics, input)?;
    Ok(Output { warnings, ..output })
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/library.md")]
struct Manual;

#[cfg(all(doctest, has_jit))]
#[doc = include_str!("../../../docs/jit.md")]
struct JitManual;
