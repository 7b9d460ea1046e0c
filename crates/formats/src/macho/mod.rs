//! Mach-O objects and Apple's assembly, by `<mach-o/loader.h>` and `<mach-o/reloc.h>`.
//!
//! Mach-O has neither groups nor a section for each function. A linker cuts every section at its
//! symbols, into *atoms* that it keeps, drops and moves one by one. So whatever is referred to
//! must start with a symbol, and no symbol may stand inside a function:
//!
//! ```text
//! the image has                          the file has
//! a block at __text + 0x48               _f + 8
//! a jump table with no name              an atom `ltmp3`, which no linked file shows
//! `block - table`                        SUBTRACTOR ltmp3, UNSIGNED _f, and 8 in the field
//! ```

mod atoms;
mod prepare;
mod relocations;
mod sections;
mod spelling;
mod symbols;
mod text;
mod writer;

use mc::{DataFixup, DataFixups, DwarfUnwinding, FixupKind, Model, PointerEncoding};
use mc::{ThreadOffset, Unwinding};
/// The numbers of Apple's headers: CPUs and relocation types.
pub use object::macho as numbers;
use object::macho::{CpuSubtypeId, CpuType, RelocationType};

pub(crate) use prepare::prepare;
pub(crate) use sections::Names;
pub(crate) use spelling::for_gnu_as;
pub(crate) use text::write as write_text;
pub(crate) use writer::write;

/// The first release of macOS whose objects state a build version.
const FIRST_BUILD_VERSION: [u8; 3] = [10, 14, 0];

#[derive(Clone, Copy, Debug)]
pub struct Description {
    /// The oldest macOS that is to run the code.
    pub version: [u8; 3],
    pub machine: &'static Machine,
}

/// What a target says about its Mach-O objects.
#[derive(Debug)]
pub struct Machine {
    pub cpu: (CpuType, CpuSubtypeId),
    /// An address, and what comes before it to take another away.
    pub unsigned: RelocationType,
    pub subtractor: RelocationType,
    /// For the distance from a word of data to a symbol's entry in the GOT.
    pub to_got: Relocation,
    /// For an instruction's fixup, given its addend and the two bytes before its field.
    pub instruction: fn(FixupKind, i64, [u8; 2]) -> Option<Relocation>,
    pub modifiers: &'static [Modifier],
    /// Whether `;` starts a comment in Apple's assembly, and `%%` parts two instructions.
    pub comments_with_semicolon: bool,
}

/// One of 4 bytes.
#[derive(Clone, Copy, Debug)]
pub struct Relocation {
    pub kind: RelocationType,
    pub is_relative: bool,
    pub addend: Addend,
}

#[derive(Clone, Copy, Debug)]
pub enum Addend {
    None,
    InField(i32),
    /// A relocation of this type comes first, and has the addend in place of a symbol.
    Before(RelocationType, i32),
}

/// How the two assemblers ask for one relocation: `:lo12:name` is `name@PAGEOFF`.
#[derive(Debug)]
pub struct Modifier {
    /// The one instruction that it is for, or nothing.
    pub mnemonic: &'static str,
    /// What GNU `as` has before and after the symbol.
    pub gnu: [&'static str; 2],
    pub apple: &'static str,
}

/// Turns a target's model for ELF into that for Mach-O.
pub fn adapt(model: &mut Model) {
    // A debugger is given a thread-local variable's descriptor.
    let thread_offset = Some(ThreadOffset { fixup: DataFixup::absolute(8), addend: 0 });
    let plain = DataFixups::among(|kind| {
        [FixupKind::ABSOLUTE_8, FixupKind::ABSOLUTE_4, FixupKind::RELATIVE_8, FixupKind::RELATIVE_4]
            .contains(&kind)
    });
    model.data = DataFixups { thread_offset, ..plain };
    model.has_local_aliases = false;
    if let Unwinding::Dwarf(dwarf) = &mut model.unwinding {
        let (near, far) = (PointerEncoding::RELATIVE_4, PointerEncoding::RELATIVE);
        // The writers send the pointer to a personality through the GOT, so it needs no word.
        let (personality, types) = (near, near.indirect());
        *dwarf = DwarfUnwinding { code: far, lsda: far, personality, types, ..*dwarf };
    }
}

/// GNU `as` settles the distances within a section, so its atoms could not be moved apart.
fn has_subsections(object: &mc::Object<'_>) -> bool {
    object.module_assembly.is_empty()
        && !object.functions.iter().any(|placed| placed.function.holds_assembly)
}

/// The words of each option for the linker. Each is a datum of its own, with a NUL after each word.
fn linker_options<'o>(object: &'o mc::Object<'_>) -> impl Iterator<Item = Vec<u8>> + 'o {
    let is_option = |datum: &&mc::object::Datum| {
        object.sections[datum.section.0 as usize].kind == mc::SectionKind::LinkerOptions
    };
    object.data.iter().filter(is_option).map(|datum| {
        let bytes = object.pieces[datum.pieces.clone()].iter().flat_map(|piece| match piece {
            mc::object::Piece::Bytes(range) => &object.data_bytes[range.clone()],
            _ => &[],
        });
        bytes.copied().collect()
    })
}
