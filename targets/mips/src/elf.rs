//! ELF objects for o32: the relocations, `e_flags`, `.MIPS.abiflags` and `.reginfo`.

use formats::elf::numbers::*;
use formats::elf::{Description, ExtraSection, Header, Relocations};
use formats::relocations;
use mc::{Endian, FixupKind};
use target::Feature;

use crate::features::{FEATURES, MSA};
use crate::fixups::*;
use crate::subtarget::{FloatMode, Subtarget};

const SHT_MIPS_ABIFLAGS: SectionType = SectionType(0x7000_002a);

/// The values of `Elf_MIPS_ABIFlags_v0`, from "MIPS O32 ABI: FR0 and FR1 Interlinking".
const AFL_REG_NONE: u8 = 0;
const AFL_REG_32: u8 = 1;
const AFL_REG_64: u8 = 2;
const AFL_REG_128: u8 = 3;
const AFL_FLAGS1_ODDSPREG: u64 = 1;
const FP_ABI_DOUBLE: u8 = 1;
const FP_ABI_SOFT: u8 = 3;
const FP_ABI_XX: u8 = 5;
const FP_ABI_64: u8 = 6;
const FP_ABI_64A: u8 = 7;

/// The extensions that `llc` marks, each with its `AFL_ASE_*` bit.
const EXTENSIONS: [(Feature, u64); 7] = [
    (FEATURES.feature("dsp"), 0x1),
    (FEATURES.feature("dspr2"), 0x2),
    (FEATURES.feature("mt"), 0x40),
    (FEATURES.feature("virt"), 0x100),
    (MSA, 0x200),
    (FEATURES.feature("crc"), 0x8000),
    (FEATURES.feature("ginv"), 0x2_0000),
];

const R_MIPS_PC32: RelocationType = RelocationType(248);

/// What `.reloc` calls [`CALL_HINT`], which no operator asks for.
pub const CALL_HINT_NAME: &str = "R_MIPS_JALR";

const RELOCATIONS: Relocations = relocations! {
    FixupKind::ABSOLUTE_4 => R_MIPS_32,
    FixupKind::ABSOLUTE_8 => R_MIPS_64,
    FixupKind::RELATIVE_4 => R_MIPS_PC32,
    FixupKind::FROM_GOT_4 => R_MIPS_GPREL32,
    FixupKind::MODULE_OFFSET_4 => R_MIPS_TLS_DTPREL32,
    REGION => R_MIPS_26,
    HI => R_MIPS_HI16,
    LO => R_MIPS_LO16,
    GOT => R_MIPS_GOT16,
    GOT_HI => R_MIPS_GOT_HI16,
    GOT_LO => R_MIPS_GOT_LO16,
    CALL => R_MIPS_CALL16,
    CALL_HI => R_MIPS_CALL_HI16,
    CALL_LO => R_MIPS_CALL_LO16,
    TLS_GD => R_MIPS_TLS_GD,
    TLS_LDM => R_MIPS_TLS_LDM,
    DTPREL_HI => R_MIPS_TLS_DTPREL_HI16,
    DTPREL_LO => R_MIPS_TLS_DTPREL_LO16,
    GOT_TPREL => R_MIPS_TLS_GOTTPREL,
    TPREL_HI => R_MIPS_TLS_TPREL_HI16,
    TPREL_LO => R_MIPS_TLS_TPREL_LO16,
    CALL_HINT => R_MIPS_JALR,
};

pub fn description(cpu: &Subtarget, endian: Endian) -> Description {
    Description {
        machine: EM_MIPS,
        flags: header_flags(cpu),
        abi_version: 0,
        relocations: RELOCATIONS,
        extra_sections: vec![register_info(cpu, endian), abi_flags(cpu, endian)],
    }
}

fn header_flags(cpu: &Subtarget) -> FileFlags {
    let optional = [
        (cpu.has_r2(), EF_MIPS_ARCH_32R2),
        (!cpu.has_r2(), EF_MIPS_ARCH_32),
        (cpu.pic, EF_MIPS_PIC),
        (cpu.abicalls, EF_MIPS_CPIC),
        (cpu.nan2008, EF_MIPS_NAN2008),
    ];
    let set = optional.iter().filter(|flag| flag.0);
    set.fold(EF_MIPS_ABI_O32 | EF_MIPS_NOREORDER, |flags, flag| flags | flag.1)
}

fn record(name: &'static str, kind: SectionType, alignment: u32, bytes: [u8; 24]) -> ExtraSection {
    ExtraSection {
        name,
        header: Header { kind, flags: SHF_ALLOC, entry_size: bytes.len() as u32 },
        alignment,
        bytes: bytes.into(),
        made_by_assembler: true,
    }
}

/// `Elf32_RegInfo`: the registers that the code may use, and the value of `$gp` that its
/// relocations assume, which is zero.
fn register_info(cpu: &Subtarget, endian: Endian) -> ExtraSection {
    const ALL_BUT_THE_KERNELS: u64 = 0xf3ff_ffff;
    let mut bytes = [0; 24];
    endian.write(&mut bytes[0..4], ALL_BUT_THE_KERNELS);
    endian.write(&mut bytes[8..12], if cpu.has_fpu() { u32::MAX.into() } else { 0 });
    record(".reginfo", SHT_MIPS_REGINFO, 4, bytes)
}

fn abi_flags(cpu: &Subtarget, endian: Endian) -> ExtraSection {
    let (float_size, float_abi) = match cpu.float {
        FloatMode::Soft => (AFL_REG_NONE, FP_ABI_SOFT),
        FloatMode::Fp32 => (AFL_REG_32, FP_ABI_DOUBLE),
        FloatMode::FpXx => (AFL_REG_32, FP_ABI_XX),
        FloatMode::Fp64 => (AFL_REG_64, if cpu.odd_singles { FP_ABI_64 } else { FP_ABI_64A }),
    };
    let float_size = if cpu.has_fpu() && cpu.features.has(MSA) { AFL_REG_128 } else { float_size };
    let (level, general_size) = (32, AFL_REG_32);
    let mut bytes = [0; 24];
    bytes[2..8].copy_from_slice(&[
        level,
        cpu.release,
        general_size,
        float_size,
        AFL_REG_NONE,
        float_abi,
    ]);
    let extensions = EXTENSIONS.iter().filter(|row| cpu.features.has(row.0));
    endian.write(&mut bytes[12..16], extensions.map(|row| row.1).sum());
    endian.write(&mut bytes[16..20], if cpu.odd_singles { AFL_FLAGS1_ODDSPREG } else { 0 });
    record(".MIPS.abiflags", SHT_MIPS_ABIFLAGS, 8, bytes)
}
