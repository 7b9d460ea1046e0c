//! Objects are checked by linking and running them, in both output formats.

mod agreement;
mod data;
mod exceptions;
mod inline_assembly;
mod loading;
mod machines;
mod toolchain;
