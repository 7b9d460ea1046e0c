//! Inline and module assembly: has GNU `as` assemble them, and joins what it makes to an image.

mod assemble;
mod frames;
mod holes;
mod merge;
mod messages;
mod run;

pub(crate) use assemble::assemble_inline;
pub(crate) use merge::merge;
