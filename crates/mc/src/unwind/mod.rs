//! The tables that let an exception leave a function, or land in it.

mod cfi;
mod ehabi;
mod lsda;

pub use cfi::Cfi;
pub(crate) use cfi::encode_cfi;
pub use ehabi::Ehabi;
pub(crate) use ehabi::encode_ehabi;
pub use lsda::{Action, Clause, ExceptionTable};
pub(crate) use lsda::{LsdaWriter, Site};

pub(crate) fn append_uleb(bytes: &mut Vec<u8>, value: u64) {
    leb128::write::unsigned(bytes, value).expect("writing to memory cannot fail");
}

pub(crate) fn append_sleb(bytes: &mut Vec<u8>, value: i64) {
    leb128::write::signed(bytes, value).expect("writing to memory cannot fail");
}
