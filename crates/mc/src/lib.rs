//! Machine code, ELF objects and assembly text. Internal to Downhaul.
//!
//! A target describes itself with a [`Format`] and one [`InstructionSet`] for each way of encoding
//! that it has. A worker encodes one function at a time into its [`CodeBuffer`], and finishes it
//! into an owned [`Function`]. The module's symbols, data and functions then go into an
//! [`Object`], which is written as ELF or as text for GNU `as`.
//!
//! Invariants:
//! - Nothing here knows of IR or MIR, or asks which target it serves.
//! - Bytes are always encoded. Text is made only for a function begun with a listing, and behaves
//!   as the bytes do once assembled.
//! - A [`Function`] depends on no other function, so output is the same at any thread count.
//! - Cost is linear in the size of the code and of the module.

mod code;
mod error;
mod format;
mod module;
mod source;
mod symbol;
mod text;
mod unwind;

pub use code::{
    Branch, BranchForm, BranchKind, CodeBuffer, Function, FunctionStart, InstructionSet, JumpEntry,
    Literal, Origin, Patch, Point, Statement,
};
pub use error::{Error, Remark};
pub use format::{
    Addends, Architectures, Assembler, Class, DataRelocation, DataRelocations, DwarfUnwinding,
    Endian, ExtraSection, Format, PointerEncoding, Unwinding, WriteAddend,
};
pub use module::{
    Binding, DataWriter, DebugSection, DebugValue, Declaration, GroupId, GroupKind, Object,
    Section, SectionFlags, SectionId, SymbolKind, ThreadOffset, Visibility,
};
/// The numbers of the ELF specification: machines, flags, section and relocation types.
pub use object::elf;
pub use source::{Line, contains, lines};
pub use symbol::{Label, Symbol};
pub use text::Text;
pub use unwind::{Action, Cfi, Clause, Ehabi, ExceptionTable};
