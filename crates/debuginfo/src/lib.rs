//! Turns debug metadata into DWARF 2 to 5, or into CodeView.
//!
//! A worker's [`FunctionWriter`] is told where the code of each IR instruction lies, and makes a
//! [`Function`]: its line program, and the entries for its scopes, its variables and the types that
//! only it uses. These are final bytes, but for *holes* where a value depends on the rest of the
//! module. [`link`] then describes the module's own nodes that anything asked for, arranges all
//! entries into a tree for each compile unit, and copies the bytes out while it fills the holes.
//!
//! Invariants:
//! - Nothing here can change the code: it sees a function only after that is encoded.
//! - A [`Function`] depends on no other, so output is the same at any thread count.
//! - A variable's location is right or absent.
//! - Metadata is not verified. A node of the wrong kind is left out, a cycle of scopes is an error,
//!   and nothing recurses on the input.
//!
//! This crate is internal to Downhaul and has no stable interface.

#![expect(non_upper_case_globals, reason = "constants have their names from the DWARF standard")]

mod batch;
mod codeview;
mod describe;
mod expression;
mod function;
mod link;
mod section;
mod stream;

pub use function::{
    Call, Followed, Formula, FormulaId, Function, FunctionWriter, Operator, Passed, Place, Stay,
    Step, Trace,
};
pub use link::link;

use gimli::constants::*;
use ir::{Error, Module, Result};

/// How a module's debug information is encoded.
#[derive(Clone, Copy, Debug)]
pub struct Encoding {
    version: u16,
    address_size: u8,
    endian: mc::Endian,
    /// Whether it can say where thread-local variables are.
    has_thread_offsets: bool,
    /// A module that asks for CodeView, in COFF, gets DWARF only if it asks for that too.
    has_codeview: bool,
    has_dwarf: bool,
    /// Most of it goes into a file of its own, which can have no relocations.
    is_split: bool,
}

impl Encoding {
    /// `None` if the module has no debug information.
    pub fn of(module: &Module, model: &mc::Model, is_split: bool) -> Option<Self> {
        let has_codeview = module.int_flag("CodeView") != 0 && model.data.from_section.is_some();
        module.debug.is_present().then(|| Self {
            version: match module.int_flag("Dwarf Version") {
                0 => 4,
                asked => asked.clamp(2, 5) as u16,
            },
            address_size: model.pointer_size,
            endian: model.endian,
            has_thread_offsets: model.data.thread_offset.is_some(),
            has_codeview,
            has_dwarf: !has_codeview || module.flag("Dwarf Version").is_some(),
            is_split,
        })
    }

    /// CodeView has no way to name it.
    pub fn has_cfa(self) -> bool {
        !self.has_codeview
    }

    /// `form`, or what stood for it before version 4 added it. The bytes are the same.
    fn since_4(self, form: DwForm, earlier: DwForm) -> DwForm {
        if self.version >= 4 { form } else { earlier }
    }

    /// The form of an offset into another section.
    fn offset_form(self) -> DwForm {
        self.since_4(DW_FORM_sec_offset, DW_FORM_data4)
    }

    fn linkage_name(self) -> DwAt {
        if self.version >= 4 { DW_AT_linkage_name } else { DW_AT_MIPS_linkage_name }
    }

    fn address_bits(self) -> u32 {
        8 * u32::from(self.address_size)
    }
}

fn cycle<T>() -> Result<T> {
    Err(Error::new("a scope in the debug information lies inside itself"))
}
