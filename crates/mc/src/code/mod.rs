//! One function's code, from the first instruction to a finished [`Function`].
//!
//! Instructions of a known size go straight into an array of bytes. A branch or an alignment takes
//! no room there: it is a *fragment*, sized when the function is finished. So a [`Position`] is an
//! offset into the array and the count of fragments before it, and its final offset is one
//! addition. A listing is a second array, of text, which fragments are spliced into in the same way.

mod buffer;
mod finish;
mod function;
mod inline;
mod islands;
mod points;
mod relax;
mod tables;

pub use buffer::{CodeBuffer, FunctionStart, InstructionSet, Patch};
pub use function::Function;
pub(crate) use function::{Part, Relocation, Target};
pub use inline::{Origin, Statement};
pub use islands::Literal;
pub use points::Point;
pub use relax::{Branch, BranchForm, BranchKind};
pub use tables::JumpEntry;

/// A place in code whose fragments have no size yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Position {
    offset: u32,
    fragments: u32,
}

impl Position {
    const UNBOUND: Self = Self { offset: u32::MAX, fragments: 0 };

    /// The final offset, given the total size of each count of leading fragments.
    #[inline]
    fn resolve(self, growth: &[u32]) -> u32 {
        self.offset.wrapping_add(growth[self.fragments as usize])
    }
}
