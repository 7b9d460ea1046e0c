//! ELF objects: "ELF for the Arm Architecture".

use formats::elf::numbers::*;
use formats::elf::{Description, ExtraSection, Header, Relocations};
use formats::relocations;
use mc::FixupKind;

use crate::fixups::*;

const R_ARM_THM_ALU_ABS_G0_NC: RelocationType = RelocationType(132);
const R_ARM_THM_ALU_ABS_G1_NC: RelocationType = RelocationType(133);
const R_ARM_THM_ALU_ABS_G2_NC: RelocationType = RelocationType(134);
const R_ARM_THM_ALU_ABS_G3: RelocationType = RelocationType(135);

const RELOCATIONS: Relocations = relocations! {
    FixupKind::DEPENDENCY => R_ARM_NONE,
    FixupKind::ABSOLUTE_1 => R_ARM_ABS8,
    FixupKind::ABSOLUTE_2 => R_ARM_ABS16,
    FixupKind::ABSOLUTE_4 => R_ARM_ABS32,
    FixupKind::RELATIVE_4 => R_ARM_REL32,
    FixupKind::RELATIVE_31 => R_ARM_PREL31,
    FixupKind::MODULE_OFFSET_4 => R_ARM_TLS_LDO32,
    FixupKind::TYPE_INFO_4 => R_ARM_TARGET2,
    CALL => R_ARM_CALL,
    JUMP => R_ARM_JUMP24,
    THUMB_CALL => R_ARM_THM_PC22,
    THUMB_JUMP => R_ARM_THM_JUMP24,
    LOW_HALF => R_ARM_MOVW_ABS_NC,
    HIGH_HALF => R_ARM_MOVT_ABS,
    THUMB_LOW_HALF => R_ARM_THM_MOVW_ABS_NC,
    THUMB_HIGH_HALF => R_ARM_THM_MOVT_ABS,
    BYTE_0 => R_ARM_THM_ALU_ABS_G0_NC,
    BYTE_1 => R_ARM_THM_ALU_ABS_G1_NC,
    BYTE_2 => R_ARM_THM_ALU_ABS_G2_NC,
    BYTE_3 => R_ARM_THM_ALU_ABS_G3,
    GOT_ENTRY => R_ARM_GOT_PREL,
    VARIABLE_ENTRY => R_ARM_TLS_GD32,
    OFFSET_ENTRY => R_ARM_TLS_IE32,
    THREAD_OFFSET => R_ARM_TLS_LE32,
    CONSTRUCTOR => R_ARM_TARGET1,
};

/// `attributes` are the bytes of the build attributes.
pub fn description(attributes: Vec<u8>) -> Description {
    Description {
        machine: EM_ARM,
        flags: EF_ARM_EABI_VER5,
        abi_version: 0,
        relocations: RELOCATIONS,
        extra_sections: vec![ExtraSection {
            name: ".ARM.attributes",
            header: Header { kind: SHT_ARM_ATTRIBUTES, flags: SectionFlags(0), entry_size: 0 },
            alignment: 1,
            bytes: attributes,
            made_by_assembler: true,
        }],
    }
}
