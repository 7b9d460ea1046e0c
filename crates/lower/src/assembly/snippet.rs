//! Rare operations that a target spells as inline assembly, and so needs no instructions for.

use mir::LowType;

/// A statement in the syntax of LLVM's IR. It has side effects.
pub struct Snippet {
    pub template: String,
    pub constraints: String,
}

impl Snippet {
    pub fn new(template: impl Into<String>, constraints: impl Into<String>) -> Self {
        Self { template: template.into(), constraints: constraints.into() }
    }
}

/// What a snippet is wanted for. It may leave out inputs at the end.
#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    /// The result is a system register. Its name has only letters, digits, `_` and `:`.
    Read { register: &'a str, ty: LowType },
    /// The input goes there. It comes with its value, if that is known.
    Write { register: &'a str, ty: LowType, constant: Option<u128> },
    /// Calls the profiling routine of this name, which has a convention of its own. The inputs are
    /// the function's return address and the routine's address.
    CountCall(&'a str),
    /// The inputs are the arguments, each of which comes with its value if that is known.
    Intrinsic { name: &'a str, arguments: &'a [(LowType, Option<u128>)] },
}

/// A register that holds a rounding mode. The input of each snippet is the address of 32 bits.
pub struct FloatControl {
    pub save: Snippet,
    pub load: Snippet,
    /// Where the [field](crate::RoundingField) is in this register.
    pub shift: u8,
}

impl FloatControl {
    pub fn new(save: &str, load: &str, shift: u8) -> Self {
        let [save, load] = [save, load].map(|template| Snippet::new(template, "r,~{memory}"));
        Self { save, load, shift }
    }
}
