//! The routines of libgcc and the C library, as a target has them.

/// A runtime routine, as a target has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Routine {
    pub name: &'static str,
    pub convention: ir::Convention,
    pub answer: Answer,
    /// See [`Signature::register_words`](super::Signature::register_words).
    pub register_words: u32,
}

/// How a routine's result differs from that of the one it stands in for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Same,
    /// It returns two values of the wanted type, as a struct would, and the second is wanted.
    Second,
    /// A comparison gives one if its relation holds and zero if not, instead of a sign.
    Boolean,
}

impl Routine {
    pub const fn plain(name: &'static str) -> Self {
        Self { name, convention: ir::Convention::C, answer: Answer::Same, register_words: 0 }
    }
}
