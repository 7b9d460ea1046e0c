//! ELF objects for the HSA runtime.

use formats::elf::numbers::*;
use formats::elf::{Description, Relocations};
use formats::relocations;
use mc::FixupKind;

use crate::fixups::*;
use crate::subtarget::Chip;

const RELOCATIONS: Relocations = relocations! {
    FixupKind::ABSOLUTE_8 => RelocationType(3),
    FixupKind::RELATIVE_4 => RelocationType(4),
    FixupKind::RELATIVE_8 => RelocationType(5),
    FixupKind::ABSOLUTE_4 => RelocationType(6),
    GOT_LOW => RelocationType(8),
    GOT_HIGH => RelocationType(9),
    RELATIVE_LOW => RelocationType(10),
    RELATIVE_HIGH => RelocationType(11),
};

/// The index of `EI_OSABI`, and `ELFOSABI_AMDGPU_HSA`.
pub const OS_ABI: (usize, u8) = (7, 64);

/// `version` is that of the code object.
pub fn description(chip: Chip, version: u8) -> Description {
    Description {
        machine: EM_AMDGPU,
        flags: FileFlags(chip.number),
        abi_version: version - 2,
        relocations: RELOCATIONS,
        extra_sections: Vec::new(),
    }
}
