//! COFF objects, by Microsoft's "PE Format".
//!
//! COFF has no groups. A comdat is one section, the *leader*, which holds the symbol that it is
//! named after. The other sections of a group are *associated* with that one.

mod file;
mod names;
mod symbols;
mod writer;

use mc::{Access, FixupKind, GroupKind, Section, SectionKind, object::Group};
pub(crate) use names::{DIRECTIVES, MINGW, MSVC};
/// The numbers of the specification: machines and relocation types.
pub use object::pe as numbers;
use object::pe::{self, Machine, RelocationType, SectionFlags};
pub(crate) use writer::write;

/// The tools that an object is meant for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flavor {
    Mingw,
    Msvc,
}

#[derive(Clone, Copy, Debug)]
pub struct Description {
    pub machine: Machine,
    pub flavor: Flavor,
    /// The relocation for a kind of fixup, and the bytes of its field.
    pub relocation: fn(FixupKind) -> Option<(RelocationType, u8)>,
}

/// How a linker decides whether to keep a section of a group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Membership {
    Leader,
    /// It keeps one of each name. GNU ld keeps every associated section, so unwind data that is to
    /// go with `.text$f` is called `.pdata$f` and `.xdata$f`, as GCC's is.
    Namesake,
    Associated,
}

impl Flavor {
    pub(crate) fn membership(self, name: &[u8], group: &Group<'_>, leads: bool) -> Membership {
        let function = name.strip_prefix(b".pdata$").or(name.strip_prefix(b".xdata$"));
        match self {
            _ if leads => Membership::Leader,
            Self::Mingw
                if function == Some(&group.name) && group.kind != GroupKind::NoDeduplicate =>
            {
                Membership::Namesake
            }
            _ => Membership::Associated,
        }
    }
}

/// All but the flags for alignment and comdats.
fn flags_of(section: &Section<'_>) -> SectionFlags {
    let contents = match section.kind {
        SectionKind::Zeros => pe::IMAGE_SCN_CNT_UNINITIALIZED_DATA,
        _ => pe::IMAGE_SCN_CNT_INITIALIZED_DATA,
    };
    let readable = contents | pe::IMAGE_SCN_MEM_READ;
    match section.access {
        _ if *section.name == *DIRECTIVES => pe::IMAGE_SCN_LNK_INFO | pe::IMAGE_SCN_LNK_REMOVE,
        Access::Excluded => pe::IMAGE_SCN_LNK_REMOVE | pe::IMAGE_SCN_MEM_DISCARDABLE,
        Access::Unloaded => readable | pe::IMAGE_SCN_MEM_DISCARDABLE,
        Access::Read => readable,
        Access::Write | Access::Thread => readable | pe::IMAGE_SCN_MEM_WRITE,
        Access::Execute => {
            pe::IMAGE_SCN_CNT_CODE | pe::IMAGE_SCN_MEM_EXECUTE | pe::IMAGE_SCN_MEM_READ
        }
    }
}

pub(crate) fn keyless(group: &Group<'_>) -> mc::Error {
    let name = group.name.escape_ascii();
    mc::Error::Unsupported(format!(
        "COFF needs a definition of `{name}` for the comdat of that name"
    ))
}
