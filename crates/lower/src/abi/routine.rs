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
    /// Apple's C library keeps GNU's extensions under reserved names.
    pub fn on_macos(name: &'static str) -> Self {
        Self::plain(match name {
            "exp10" => "__exp10",
            "exp10f" => "__exp10f",
            _ => name,
        })
    }

    pub const fn plain(name: &'static str) -> Self {
        Self { name, convention: ir::Convention::C, answer: Answer::Same, register_words: 0 }
    }
}
