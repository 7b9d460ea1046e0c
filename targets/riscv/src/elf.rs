//! ELF objects: the relocations and `e_flags`. All of them are known to GNU ld 2.40.

use formats::elf::numbers::*;
use formats::elf::{Description, ExtraSection, Header, Relocations};
use formats::relocations;
use mc::FixupKind;

use crate::attributes;
use crate::features::{ZCA, ZTSO};
use crate::fixups::*;
use crate::subtarget::{Abi, Platform};

const ADD_1: FixupKind = FixupKind::pair(1)[0];
const ADD_2: FixupKind = FixupKind::pair(2)[0];
const ADD_4: FixupKind = FixupKind::pair(4)[0];
const ADD_8: FixupKind = FixupKind::pair(8)[0];
const SUB_1: FixupKind = FixupKind::pair(1)[1];
const SUB_2: FixupKind = FixupKind::pair(2)[1];
const SUB_4: FixupKind = FixupKind::pair(4)[1];
const SUB_8: FixupKind = FixupKind::pair(8)[1];

const RELOCATIONS: Relocations = relocations! {
    FixupKind::ABSOLUTE_4 => R_RISCV_32,
    FixupKind::ABSOLUTE_8 => R_RISCV_64,
    FixupKind::RELATIVE_4 => R_RISCV_32_PCREL,
    ADD_1 => R_RISCV_ADD8,
    ADD_2 => R_RISCV_ADD16,
    ADD_4 => R_RISCV_ADD32,
    ADD_8 => R_RISCV_ADD64,
    SUB_1 => R_RISCV_SUB8,
    SUB_2 => R_RISCV_SUB16,
    SUB_4 => R_RISCV_SUB32,
    SUB_8 => R_RISCV_SUB64,
    HI => R_RISCV_HI20,
    LO => R_RISCV_LO12_I,
    STORED_LO => R_RISCV_LO12_S,
    PCREL_HI => R_RISCV_PCREL_HI20,
    PCREL_LO => R_RISCV_PCREL_LO12_I,
    STORED_PCREL_LO => R_RISCV_PCREL_LO12_S,
    GOT_HI => R_RISCV_GOT_HI20,
    TLS_GD_HI => R_RISCV_TLS_GD_HI20,
    TLS_IE_HI => R_RISCV_TLS_GOT_HI20,
    TPREL_HI => R_RISCV_TPREL_HI20,
    TPREL_LO => R_RISCV_TPREL_LO12_I,
    TPREL_ADD => R_RISCV_TPREL_ADD,
    CALL => R_RISCV_CALL_PLT,
    BRANCH => R_RISCV_BRANCH,
    JUMP => R_RISCV_JAL,
    SHORT_BRANCH => R_RISCV_RVC_BRANCH,
    SHORT_JUMP => R_RISCV_RVC_JUMP,
    RELAX => R_RISCV_RELAX,
    ALIGN => R_RISCV_ALIGN,
};

pub fn description(platform: &Platform) -> Description {
    let abi = match platform.abi {
        Abi::Soft => EF_RISCV_FLOAT_ABI_SOFT,
        Abi::Single => EF_RISCV_FLOAT_ABI_SINGLE,
        Abi::Double => EF_RISCV_FLOAT_ABI_DOUBLE,
        Abi::Embedded => EF_RISCV_RVE,
    };
    let optional = [(ZCA, EF_RISCV_RVC), (ZTSO, EF_RISCV_TSO)];
    let set = optional.into_iter().filter(|row| platform.features.has(row.0));
    Description {
        machine: EM_RISCV,
        flags: set.fold(abi, |flags, row| flags | row.1),
        abi_version: 0,
        relocations: RELOCATIONS,
        extra_sections: vec![ExtraSection {
            name: ".riscv.attributes",
            header: Header { kind: SHT_RISCV_ATTRIBUTES, flags: SectionFlags(0), entry_size: 0 },
            alignment: 1,
            bytes: attributes::section(platform),
            made_by_assembler: true,
        }],
    }
}
