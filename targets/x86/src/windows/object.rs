//! COFF objects, and the ELF in which their inline assembly comes back from the assembler.

use formats::coff::numbers::*;
use formats::elf::numbers::*;
use formats::elf::{self, Relocations};
use formats::{Container, Format, coff, relocations};
use mc::{DataFixup, DataFixups, FixupKind, Model, Unwinding};

use crate::fixups::*;
use crate::toolchain::Windows;

fn relocation(kind: FixupKind) -> Option<(coff::numbers::RelocationType, u8)> {
    Some(match kind {
        FixupKind::ABSOLUTE_8 | WIDE_IMMEDIATE => (IMAGE_REL_AMD64_ADDR64, 8),
        FixupKind::ABSOLUTE_4 | DISPLACEMENT | IMMEDIATE => (IMAGE_REL_AMD64_ADDR32, 4),
        FixupKind::RELATIVE_4
        | FixupKind::CALLEE_4
        | RELATIVE
        | CALLEE
        | POINTER_LOAD
        | REX_POINTER_LOAD => (IMAGE_REL_AMD64_REL32, 4),
        FixupKind::SECTION_NUMBER => (IMAGE_REL_AMD64_SECTION, 2),
        FixupKind::FROM_IMAGE_4 => (IMAGE_REL_AMD64_ADDR32NB, 4),
        FixupKind::FROM_SECTION_4 | MODULE_OFFSET => (IMAGE_REL_AMD64_SECREL, 4),
        _ => return None,
    })
}

/// ELF has no address that is measured from the image, so another relocation stands in for it.
const IMPORTED: Relocations = relocations! {
    FixupKind::ABSOLUTE_4 => R_X86_64_32,
    FixupKind::ABSOLUTE_8 => R_X86_64_64,
    FixupKind::RELATIVE_4 => R_X86_64_PC32,
    FixupKind::CALLEE_4 => R_X86_64_PLT32,
    FixupKind::FROM_IMAGE_4 => R_X86_64_GOT32,
    DISPLACEMENT => R_X86_64_32S,
    MODULE_OFFSET => R_X86_64_DTPOFF32,
};
const IMPORTED_FROM_IMAGE: &str = ".long 0; .reloc .-4, R_X86_64_GOT32, {}";

/// `usual` is the format of Linux.
pub fn format(Windows { flavor, lists_coff }: Windows, usual: Format) -> Format {
    let spelling = if lists_coff { ".rva {}" } else { IMPORTED_FROM_IMAGE };
    let model = Model {
        data: DataFixups {
            from_image: Some(DataFixup { kind: FixupKind::FROM_IMAGE_4, spelling }),
            from_section: Some(DataFixup {
                kind: FixupKind::FROM_SECTION_4,
                spelling: ".secrel32 {}",
            }),
            has_got: false,
            ..DataFixups::among(|kind| relocation(kind).is_some())
        },
        has_local_aliases: false,
        unwinding: Unwinding::Windows,
        ..usual.model
    };
    let description = coff::Description { machine: IMAGE_FILE_MACHINE_AMD64, flavor, relocation };
    let elf = elf::Description { relocations: IMPORTED, extra_sections: Vec::new(), ..usual.elf };
    Format { model, container: Container::Coff(description), elf, ..usual }
}
