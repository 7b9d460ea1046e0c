//! What the shared code asks of a target.

/// One subtarget: an instruction set with the features of a function.
pub trait Target {}
