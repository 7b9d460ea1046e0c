//! Machine code, and an object described in no format's terms. Internal to Downhaul.
//!
//! A target describes itself with a [`Model`] and one [`InstructionSet`] for each way of encoding
//! that it has. A worker encodes one function at a time into its [`CodeBuffer`], and finishes it
//! into an owned [`Function`]. The module's symbols, data and functions then go into an [`Object`].
//! That is written as text, or laid out as an [`image`] for a format's writer or a loader.
//!
//! Invariants:
//! - Nothing here knows of IR or MIR, or asks which target or format it serves.
//! - Bytes are always encoded. Text is made only for a function begun with a listing, and behaves
//!   as the bytes do once assembled.
//! - A [`Function`] depends on no other function, so output is the same at any thread count.
//! - Cost is linear in the size of the code and of the module.

mod code;
mod endian;
mod error;
mod fixup;
pub mod image;
mod model;
pub mod object;
mod section;
pub mod source;
mod symbol;
pub mod text;
mod unwind;

pub use code::{
    Branch, BranchForm, BranchKind, CodeBuffer, Function, FunctionStart, InstructionSet, JumpEntry,
    Literal, Location, Patch, Point, Record, StackMaps, Statement, Word,
};
pub use endian::Endian;
pub use error::{Error, Origin, Remark};
pub use fixup::{
    DataFixup, DataFixups, Field, Fixup, FixupKind, Measure, Part, Shrinking, Target, ThreadOffset,
    Wanted, fits_bits, integer_directive,
};
pub use model::{Addends, Model, WriteField};
pub use object::{
    Binding, Compression, DataWriter, DebugSection, DebugValue, Declaration, GroupKind, Object,
    SymbolKind, Visibility,
};
pub use section::{
    Access, Contents, Conventions, GroupId, Implied, Naming, Section, SectionId, SectionKind,
    SectionRequest, Table,
};
pub use source::{Line, contains, lines};
pub use symbol::{Label, Symbol};
pub use text::Text;
pub use unwind::{
    Action, Cfi, Clause, DwarfUnwinding, EntryState, ExceptionTable, PointerEncoding, Pushed,
    UnwindStep, Unwinding,
};
