//! ELF objects, by the two psABIs.

use formats::elf::numbers::*;
use formats::elf::{Description, ExtraSection, Relocations};
use formats::relocations;
use mc::FixupKind;

use crate::fixups::*;
use crate::subtarget::Platform;

const X86_64: Relocations = relocations! {
    FixupKind::ABSOLUTE_1 => R_X86_64_8,
    FixupKind::ABSOLUTE_2 => R_X86_64_16,
    FixupKind::ABSOLUTE_4 => R_X86_64_32,
    FixupKind::ABSOLUTE_8 => R_X86_64_64,
    FixupKind::RELATIVE_1 => R_X86_64_PC8,
    FixupKind::RELATIVE_2 => R_X86_64_PC16,
    FixupKind::RELATIVE_4 => R_X86_64_PC32,
    FixupKind::RELATIVE_8 => R_X86_64_PC64,
    FixupKind::CALLEE_4 => R_X86_64_PLT32,
    FixupKind::MODULE_OFFSET_8 => R_X86_64_DTPOFF64,
    DISPLACEMENT => R_X86_64_32S,
    IMMEDIATE => R_X86_64_32,
    WIDE_IMMEDIATE => R_X86_64_64,
    RELATIVE => R_X86_64_PC32,
    CALLEE => R_X86_64_PLT32,
    GOT_LOAD => R_X86_64_GOTPCRELX,
    REX_GOT_LOAD => R_X86_64_REX_GOTPCRELX,
    THREAD_OFFSET => R_X86_64_TPOFF32,
    MODULE_OFFSET => R_X86_64_DTPOFF32,
    OFFSET_ENTRY => R_X86_64_GOTTPOFF,
    VARIABLE_ENTRY => R_X86_64_TLSGD,
    MODULE_ENTRY => R_X86_64_TLSLD,
    DESCRIPTOR => R_X86_64_GOTPC32_TLSDESC,
    DESCRIPTOR_CALL => R_X86_64_TLSDESC_CALL,
};

const I386: Relocations = relocations! {
    FixupKind::ABSOLUTE_1 => R_386_8,
    FixupKind::ABSOLUTE_2 => R_386_16,
    FixupKind::ABSOLUTE_4 => R_386_32,
    FixupKind::RELATIVE_1 => R_386_PC8,
    FixupKind::RELATIVE_2 => R_386_PC16,
    FixupKind::RELATIVE_4 => R_386_PC32,
    FixupKind::CALLEE_4 => R_386_PLT32,
    FixupKind::FROM_GOT_4 => R_386_GOTOFF,
    FixupKind::MODULE_OFFSET_4 => R_386_TLS_LDO_32,
    DISPLACEMENT => R_386_32,
    RELATIVE => R_386_PC32,
    CALLEE => R_386_PLT32,
    THREAD_OFFSET => R_386_TLS_LE,
    MODULE_OFFSET => R_386_TLS_LDO_32,
    GOT => R_386_GOTPC,
    FROM_GOT => R_386_GOTOFF,
    LOAD_IN_GOT => R_386_GOT32X,
    OFFSET_IN_GOT => R_386_TLS_GOTIE,
    OFFSET_AT => R_386_TLS_IE,
    VARIABLE_IN_GOT => R_386_TLS_GD,
    MODULE_IN_GOT => R_386_TLS_LDM,
    DESCRIPTOR_IN_GOT => R_386_TLS_GOTDESC,
    DESCRIPTOR_CALL => R_386_TLS_DESC_CALL,
};

/// The same, but a linker must leave each load from the GOT as it is.
const UNRELAXED_X86_64: Relocations = Relocations {
    of: |kind| match kind {
        GOT_LOAD | REX_GOT_LOAD => Some(R_X86_64_GOTPCREL),
        _ => (X86_64.of)(kind),
    },
    ..X86_64
};

const UNRELAXED_I386: Relocations = Relocations {
    of: |kind| if kind == LOAD_IN_GOT { Some(R_386_GOT32) } else { (I386.of)(kind) },
    ..I386
};

pub fn description(platform: &Platform) -> Description {
    let (machine, relocations, word) = match (platform.is_64_bit, platform.relaxes_relocations) {
        (true, true) => (EM_X86_64, X86_64, 8),
        (true, false) => (EM_X86_64, UNRELAXED_X86_64, 8),
        (false, true) => (EM_386, I386, 4),
        (false, false) => (EM_386, UNRELAXED_I386, 4),
    };
    // The parts of control-flow enforcement that the object is fit for.
    let bits = (u32::from(platform.tracks_branches) * GNU_PROPERTY_X86_FEATURE_1_IBT)
        | (u32::from(platform.has_shadow_stack) * GNU_PROPERTY_X86_FEATURE_1_SHSTK);
    let note = ExtraSection::property_note(GNU_PROPERTY_X86_FEATURE_1_AND.0, bits, word);
    Description {
        machine,
        flags: FileFlags(0),
        abi_version: 0,
        relocations,
        extra_sections: note.into_iter().collect(),
    }
}
