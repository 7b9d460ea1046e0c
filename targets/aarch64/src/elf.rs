//! ELF objects: "ELF for the Arm 64-bit Architecture" and its System V supplement.

use formats::elf::numbers::*;
use formats::elf::{Description, ExtraSection, Relocations};
use formats::relocations;
use ir::Module;
use mc::FixupKind;

use crate::fixups::*;

/// The module flag that sets each bit of `GNU_PROPERTY_AARCH64_FEATURE_1_AND`, lowest first.
const PROPERTY_FLAGS: [&str; 3] =
    ["branch-target-enforcement", "sign-return-address", "guarded-control-stack"];

const RELOCATIONS: Relocations = relocations! {
    FixupKind::ABSOLUTE_2 => R_AARCH64_ABS16,
    FixupKind::ABSOLUTE_4 => R_AARCH64_ABS32,
    FixupKind::ABSOLUTE_8 => R_AARCH64_ABS64,
    FixupKind::RELATIVE_2 => R_AARCH64_PREL16,
    FixupKind::RELATIVE_4 => R_AARCH64_PREL32,
    FixupKind::RELATIVE_8 => R_AARCH64_PREL64,
    FixupKind::CALLEE_4 => R_AARCH64_PLT32,
    CALL => R_AARCH64_CALL26,
    JUMP => R_AARCH64_JUMP26,
    PAGE => R_AARCH64_ADR_PREL_PG_HI21,
    IN_PAGE => R_AARCH64_ADD_ABS_LO12_NC,
    ACCESS_8 => R_AARCH64_LDST8_ABS_LO12_NC,
    ACCESS_16 => R_AARCH64_LDST16_ABS_LO12_NC,
    ACCESS_32 => R_AARCH64_LDST32_ABS_LO12_NC,
    ACCESS_64 => R_AARCH64_LDST64_ABS_LO12_NC,
    ACCESS_128 => R_AARCH64_LDST128_ABS_LO12_NC,
    HALFWORD_0 => R_AARCH64_MOVW_UABS_G0_NC,
    HALFWORD_1 => R_AARCH64_MOVW_UABS_G1_NC,
    HALFWORD_2 => R_AARCH64_MOVW_UABS_G2_NC,
    HALFWORD_3 => R_AARCH64_MOVW_UABS_G3,
    GOT_PAGE => R_AARCH64_ADR_GOT_PAGE,
    GOT_LOAD => R_AARCH64_LD64_GOT_LO12_NC,
    OFFSET_PAGE => R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21,
    OFFSET_LOAD => R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC,
    DESCRIPTOR_PAGE => R_AARCH64_TLSDESC_ADR_PAGE21,
    DESCRIPTOR_LOAD => R_AARCH64_TLSDESC_LD64_LO12,
    DESCRIPTOR_ADD => R_AARCH64_TLSDESC_ADD_LO12,
    DESCRIPTOR_CALL => R_AARCH64_TLSDESC_CALL,
    THREAD_HIGH => R_AARCH64_TLSLE_ADD_TPREL_HI12,
    THREAD_LOW => R_AARCH64_TLSLE_ADD_TPREL_LO12_NC,
};

pub fn description(module: &Module) -> Description {
    // A linker turns a protection on only if every object has its bit.
    let bit = |(index, flag)| u32::from(module.int_flag(flag) != 0) << index;
    let bits = PROPERTY_FLAGS.into_iter().enumerate().map(bit).sum();
    let note = ExtraSection::property_note(GNU_PROPERTY_AARCH64_FEATURE_1_AND.0, bits, 8);
    Description {
        machine: EM_AARCH64,
        flags: FileFlags(0),
        abi_version: 0,
        relocations: RELOCATIONS,
        extra_sections: note.into_iter().collect(),
    }
}
