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

    /// Whether it fits a pattern, which has a letter for each leaf of the result,
    /// `=`, and one for each argument that is not metadata:
    ///
    /// - `I`, `F`: an integer or a float, or a vector of them. `T`: any type. `V`: any vector.
    ///   All of these in one pattern are the same type.
    /// - `L`: that type's lane. `B`: `i1` in as many lanes. `J`, `G`: any integer or float in as
    ///   many lanes. `P`: a pointer in as many lanes. `W`: a vector of any number of such lanes.
    /// - `p`: a pointer. `b`: `i8`. `n`: any scalar integer. `?`: anything.
    /// - `*`: the arguments are neither checked nor translated.
    pub fn has_types(&self, pattern: &str, pointer: LowType) -> bool {
        let (results, arguments) = pattern.split_once('=').unwrap_or(("", pattern));
        if results.len() != self.results.len()
            || arguments != "*" && arguments.len() != self.arguments.len()
        {
            return false;
        }
        let types =
            self.results.iter().copied().chain(self.arguments.iter().map(|argument| argument.0));
        let letters = || results.bytes().chain(arguments.bytes()).zip(types.clone());
        let main = letters()
            .find(|(letter, _)| b"IFTV".contains(letter))
            .map_or(LowType::I1, |found| found.1);
        letters().all(|(letter, ty)| match letter {
            b'I' => ty == main && ty.float.is_none(),
            b'F' => ty == main && ty.float.is_some(),
            b'T' => ty == main,
            b'V' => ty == main && ty.is_vector(),
            b'W' => ty.lane() == main.lane() && ty.is_vector(),
            b'L' => ty == main.lane(),
            b'B' => ty == main.with_int(1),
            b'J' => ty == main.with_int(ty.bits),
            b'P' => ty == main.with_int(pointer.bits),
            b'G' => ty.lanes == main.lanes && ty.float.is_some(),
            b'p' => ty == pointer,
            b'b' => ty == LowType::I8,
            b'n' => ty.is_int(),
            _ => true,
        })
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
    let is_numbered =
        ["i", "f", "bf", "v", "nxv", "p", "a"].contains(&&piece[..piece.len() - rest.len()]);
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
