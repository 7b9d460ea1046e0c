//! The C library. `cbindgen` makes `include/downhaul.h` of its public items and their comments, and
//! `cbindgen.toml` has what every function asks of its caller.
//!
//! Each function that can fail or that runs a module's code goes through [`messages::answer`], which
//! stops a panic. A type that C knows only by name is a box.

#![allow(clippy::missing_safety_doc, reason = "the header has each function's contract")]

#[cfg(all(
    target_os = "linux",
    target_env = "gnu",
    not(target_feature = "crt-static"),
    any(target_arch = "x86_64", target_arch = "aarch64")
))]
mod jit;
mod messages;
mod options;
mod pointers;

use std::ffi::{c_char, c_void};

use libc::size_t;
use messages::{DownhaulMessages, answer};
use options::DownhaulOptions;
use pointers::{boxed, bytes, free};

/// An object or assembly text.
pub struct DownhaulOutput(Vec<u8>);

/// Such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn downhaul_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Compiles one module of text or bitcode.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn downhaul_compile(
    input: *const c_void,
    size: size_t,
    options: *const DownhaulOptions,
    messages: *mut *mut DownhaulMessages,
) -> *mut DownhaulOutput {
    let compile = |said: &mut DownhaulMessages| {
        let (input, options) = unsafe { (bytes(input, size, said)?, options::or_default(options)) };
        let mut output = said.take(downhaul::compile(input, options), "<input>")?;
        said.warn(&output.warnings, "<input>");
        output.bytes.push(0);
        Some(DownhaulOutput(output.bytes))
    };
    boxed(unsafe { answer(messages, compile) })
}

/// They live as long as `output`, and a zero follows the last.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn downhaul_output_bytes(
    output: *const DownhaulOutput,
    size: *mut size_t,
) -> *const c_void {
    let bytes = unsafe { output.as_ref() }.map_or(&b"\0"[..], |output| &output.0);
    if let Some(size) = unsafe { size.as_mut() } {
        *size = bytes.len() - 1;
    }
    bytes.as_ptr().cast()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn downhaul_output_free(output: *mut DownhaulOutput) {
    unsafe { free(output) }
}
