//! Objects are checked by linking and running them, in both output formats.

mod agreement;
mod data;
mod exceptions;
mod inline_assembly;
mod layout;
mod machines;
mod toolchain;
