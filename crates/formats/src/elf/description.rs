//! What a target says about its ELF objects.

use mc::image::Meaning;
use mc::{DataFixups, FixupKind};
use object::elf::{self, FileFlags, Machine, RelocationType};

use super::header::Header;

/// The class and the byte order follow from the model, and so does the choice of REL or RELA.
#[derive(Clone, Debug, Default)]
pub struct Description {
    /// `e_machine`.
    pub machine: Machine,
    /// `e_flags`.
    pub flags: FileFlags,
    /// `EI_ABIVERSION`.
    pub abi_version: u8,
    pub relocations: Relocations,
    pub extra_sections: Vec<ExtraSection>,
}

/// The relocation for each kind of fixup. [`relocations!`](crate::relocations) makes one.
///
/// MIPS64 gives up to three types at once, one in each of the low bytes.
#[derive(Clone, Copy, Debug)]
pub struct Relocations {
    pub of: fn(FixupKind) -> Option<RelocationType>,
    pub rows: &'static [(FixupKind, RelocationType)],
}

impl Default for Relocations {
    fn default() -> Self {
        Self { of: |_| None, rows: &[] }
    }
}

/// Makes [`Relocations`](crate::elf::Relocations) from rows of `KIND => R_TYPE`.
#[macro_export]
macro_rules! relocations {
    ($($kind:path => $relocation:expr,)*) => {
        $crate::elf::Relocations {
            of: |kind| match kind {
                $($kind => Some($relocation),)*
                _ => None,
            },
            rows: &[$(($kind, $relocation),)*],
        }
    };
}

impl Relocations {
    /// The plain fixups of data that have a row.
    pub fn data_fixups(self) -> DataFixups {
        DataFixups::among(|kind| (self.of)(kind).is_some())
    }

    #[inline]
    pub(crate) fn type_of(self, meaning: Meaning) -> Option<RelocationType> {
        match meaning {
            Meaning::Known(kind) => (self.of)(kind),
            Meaning::Foreign(number) => Some(RelocationType(number)),
        }
    }

    /// That of the first row for this type.
    pub(crate) fn meaning_of(self, relocation: RelocationType) -> Meaning {
        let row = self.rows.iter().find(|row| row.1 == relocation);
        row.map_or(Meaning::Foreign(relocation.0), |row| Meaning::Known(row.0))
    }
}

/// A section that describes the object, such as `.ARM.attributes`.
#[derive(Clone, Debug)]
pub struct ExtraSection {
    pub name: &'static str,
    pub header: Header,
    pub alignment: u32,
    pub bytes: Vec<u8>,
    /// Whether GNU `as` makes this section from the preamble, so that text leaves it out.
    pub made_by_assembler: bool,
}

impl ExtraSection {
    /// The note that tells a linker which protections a little-endian object is fit for, if any.
    pub fn property_note(property: u32, bits: u32, pointer_size: u8) -> Option<Self> {
        let alignment = u32::from(pointer_size);
        let size = 12u32.next_multiple_of(alignment);
        let header = [4, size, elf::NT_GNU_PROPERTY_TYPE_0.0, u32::from_le_bytes(*b"GNU\0")];
        let words =
            header.into_iter().chain([property, 4, bits, 0].into_iter().take(size as usize / 4));
        (bits != 0).then(|| Self {
            name: ".note.gnu.property",
            header: Header { kind: elf::SHT_NOTE, flags: elf::SHF_ALLOC, entry_size: 0 },
            alignment,
            bytes: words.flat_map(u32::to_le_bytes).collect(),
            made_by_assembler: false,
        })
    }
}
