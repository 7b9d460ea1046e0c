//! The tables that let an exception leave a function, or land in it.
//!
//! A target tells of its frame in [`UnwindStep`]s, and each scheme makes its own tables of those.

mod cfi;
mod ehabi;
mod lsda;
mod scheme;
mod step;
pub(crate) mod windows;

pub use cfi::Cfi;
pub(crate) use cfi::{CfiWriter, Rules};
pub(crate) use ehabi::{Ehabi, encode_ehabi};
pub use lsda::{Action, Clause, ExceptionTable};
pub(crate) use lsda::{LsdaWriter, Site};
pub use scheme::{DwarfUnwinding, PointerEncoding, Unwinding};
pub use step::{EntryState, Pushed, UnwindStep};

pub(crate) fn append_uleb(bytes: &mut Vec<u8>, value: u64) {
    leb128::write::unsigned(bytes, value).expect("writing to memory cannot fail");
}

pub(crate) fn append_sleb(bytes: &mut Vec<u8>, value: i64) {
    leb128::write::signed(bytes, value).expect("writing to memory cannot fail");
}
