//! One function's code, from the first instruction to a finished [`Function`].
//!
//! An encoder goes over a function once, but the size of a branch depends on code that comes later.
//! Moving bytes each time one grows would take quadratic time, so what has no size yet is kept apart.
//!
//! Instructions of a known size go straight into an array of bytes. A branch or an alignment takes
//! no room there: it is a *fragment*, sized when the function is finished. A [`Position`] is an
//! offset into the array and the count of fragments before it. *Growth* is the total size of the
//! first so many fragments, so a final offset is one addition. A listing is a second array, of text,
//! which fragments are spliced into in the same way.
//!
//! Until [`CodeBuffer::finish`], nothing is ever moved, and all that names a place holds a position:
//! labels, unwind steps, *patches* (a distance to a label, which is filled in here) and fixups
//! (which are left to a linker).
//!
//! ```text
//! code            bytes    fragments    position of L
//! test eax, eax   85 c0
//! je L                     one, at 2
//! inc eax         ff c0
//! L: ret          c3                    (4, 1)
//! ```
//!
//! The branch gets 2 bytes, so the growth is `[0, 2]`, and `L` is at 4 + 2.

mod buffer;
mod finish;
mod function;
mod inline;
mod islands;
mod patches;
mod points;
mod regions;
mod relax;
mod shrinking;
mod stack_maps;
mod tables;
mod unwind;

use crate::endian::Endian;
use crate::model::Model;
use crate::symbol::Label;
use crate::text::Text;
use crate::unwind::{Cfi, Rules, UnwindStep};
use buffer::PendingFixup;
use finish::Scratch;
use inline::Boundary;
use islands::Pool;
use patches::LabelUse;
use relax::Fragment;
use tables::Tables;
use unwind::CallSite;

pub use function::Function;
pub use inline::Statement;
pub use islands::Literal;
pub use patches::Patch;
pub use points::Point;
pub use regions::Word;
pub use relax::{Branch, BranchForm, BranchKind};
pub use stack_maps::{Location, Record, StackMaps};
pub use tables::JumpEntry;

/// One way of encoding instructions. ARM and Thumb are two.
#[derive(Debug)]
pub struct InstructionSet {
    /// Fills padding of any length with instructions that do nothing.
    pub fill_with_nops: fn(padding: &mut [u8], endian: Endian),
    /// The size of the shortest instruction, which is also the alignment of all of them.
    pub shortest_instruction: u32,
    /// The most bytes that GNU `as` makes of one instruction, macros such as `li` included.
    pub longest_instruction: u32,
    /// `$a`, `$t` or `$x`, if code is told from data (`$d`) by mapping symbols.
    pub mapping_symbol: Option<&'static str>,
    /// Whether the address of a function has its low bit set, as in Thumb.
    pub sets_low_bit: bool,
    /// Lines written before a function's name, such as `"\t.thumb\n\t.thumb_func\n"`.
    pub directives: &'static str,
    /// The unconditional branch, with its operand, that jumps over an island of literals. Only a
    /// target that calls [`CodeBuffer::literal`] needs it.
    pub island_jump: Option<(&'static BranchKind, u64)>,
}

/// What [`CodeBuffer::begin`] needs to know.
#[derive(Clone, Copy, Debug)]
pub struct FunctionStart {
    pub instruction_set: &'static InstructionSet,
    /// The labels `0..blocks` exist from the start. One that nothing refers to may stay unbound.
    pub blocks: u32,
    /// In bytes. Alignment inside the function raises it.
    pub alignment: u32,
    /// Whether to keep text: for assembly output, and for a function that holds inline assembly.
    pub listing: bool,
    /// Whether the function gets unwind tables. If not, only a debugger hears of its steps, and
    /// under EHABI it is marked `.cantunwind`.
    pub unwinds: bool,
}

/// The code of the function being encoded. A worker keeps one, and reuses its memory.
///
/// Fixups and patches are given *before* the instruction that they apply to, with the offset of
/// their field in it:
///
/// ```text
/// code.fixup(1, CALL, callee, -4);
/// code.instruction(&[0xe8, 0, 0, 0, 0], |text| write!(text, "call {callee}@PLT"));
/// ```
pub struct CodeBuffer {
    model: Model,
    start: FunctionStart,

    bytes: Vec<u8>,
    text: Text,
    fragments: Vec<Fragment>,
    /// The most bytes that the fragments so far can take.
    most_growth: u32,
    labels: Vec<Position>,
    label_uses: Vec<LabelUse>,
    fixups: Vec<PendingFixup>,
    /// The start of each [run](shrinking) but the first.
    runs: Vec<Label>,
    /// Where data starts and code resumes, by turns.
    data_edges: Vec<Position>,
    pool: Pool,
    tables: Tables,
    block_addresses: Vec<(u32, Label)>,
    origins: Vec<(Position, u32)>,
    unwind_steps: Vec<(Position, UnwindStep)>,
    rules: Rules,
    /// The rules for `.debug_frame`, if they are wanted.
    debug_rules: Vec<(Label, Cfi)>,
    keeps_debug_rules: bool,
    /// Whether GNU `as` gets those rules instead.
    lists_debug_rules: bool,

    call_sites: Vec<CallSite>,
    /// Only Windows has these two.
    regions: Vec<regions::Region>,
    shared_words: Vec<Word>,
    signs_with_b_key: bool,
    holds_assembly: bool,
    statements: Vec<Boundary>,
    scratch: Scratch,
}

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
