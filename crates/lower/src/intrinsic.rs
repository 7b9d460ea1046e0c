//! A call of an intrinsic, as a target sees it.

use ir::Error;
use mir::{LowType, Operand};

pub struct IntrinsicCall<'a> {
    pub name: &'a str,
    pub results: &'a [LowType],
    /// The type of an `elementtype` attribute comes last, with no value.
    pub arguments: &'a [(LowType, Operand)],
}

impl IntrinsicCall<'_> {
    /// The name without those of overloaded types.
    pub fn stem(&self) -> &str {
        stem(self.name)
    }

    pub fn mistyped(&self) -> Error {
        Error::new(format!("`llvm.{}` cannot have these arguments and results here", self.name))
    }

    pub fn unsupported(&self) -> Error {
        Error::new(format!("the intrinsic `llvm.{}` is not supported on this target", self.name))
    }
}

/// Whether a piece of a name starts with a mangled type, such as `i32`, `v4f32` or `p0`.
fn is_type_name(piece: &str) -> bool {
    let rest = piece.trim_start_matches(|letter: char| letter.is_ascii_lowercase());
    let is_numbered = ["i", "f", "bf", "v", "p", "a"].contains(&&piece[..piece.len() - rest.len()]);
    is_numbered && rest.starts_with(|digit: char| digit.is_ascii_digit())
        || piece.starts_with("sl_")
        || piece.starts_with("s_")
}

/// An intrinsic's name without those of its overloaded types.
pub(crate) fn stem(name: &str) -> &str {
    // The name of a struct in a type, as in `p0s_struct.node`, can have dots of its own.
    let mut dots = name.match_indices('.').map(|(at, _)| at);
    &name[..dots.find(|&at| is_type_name(&name[at + 1..])).unwrap_or(name.len())]
}
