//! ELF objects for o32 and n64: the relocations, `e_flags`, `.MIPS.abiflags`, and `.reginfo` or
//! `.MIPS.options`.

use formats::elf::numbers::*;
use formats::elf::{Description, ExtraSection, Header, Relocations};
use formats::relocations;
use mc::{Endian, FixupKind};
use target::Feature;

use crate::features::{FEATURES, MSA, OCTEON, OCTEON_PLUS};
use crate::fixups::*;
use crate::subtarget::{FloatMode, Subtarget};

const SHT_MIPS_ABIFLAGS: SectionType = SectionType(0x7000_002a);

/// The values of `Elf_MIPS_ABIFlags_v0`, from "MIPS O32 ABI: FR0 and FR1 Interlinking".
const AFL_REG_NONE: u8 = 0;
const AFL_REG_32: u8 = 1;
const AFL_REG_64: u8 = 2;
const AFL_REG_128: u8 = 3;
const AFL_EXT_OCTEONP: u64 = 3;
const AFL_EXT_OCTEON: u64 = 5;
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

const EF_MIPS_MACH_OCTEON: FileFlags = FileFlags(0x008b_0000);
const ODK_REGINFO: u8 = 1;
const R_MIPS_PC32: RelocationType = RelocationType(248);

/// What `.reloc` calls [`CALL_HINT`], which no operator asks for.
pub const CALL_HINT_NAME: &str = "R_MIPS_JALR";

/// An n64 relocation has up to three types. Each takes the result of the one before as its addend,
/// and the last fills the field ("64-bit ELF Object File Specification", section 2.9).
const fn composed([first, second, third]: [RelocationType; 3]) -> RelocationType {
    RelocationType(first.0 | second.0 << 8 | third.0 << 16)
}

/// Those of both ABIs, and then `$own`.
macro_rules! relocations_with {
    ($($own:tt)*) => { relocations! {
        FixupKind::ABSOLUTE_4 => R_MIPS_32,
        FixupKind::ABSOLUTE_8 => R_MIPS_64,
        FixupKind::RELATIVE_4 => R_MIPS_PC32,
        REGION => R_MIPS_26,
        HI => R_MIPS_HI16,
        LO => R_MIPS_LO16,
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
        $($own)*
    } };
}

const O32_RELOCATIONS: Relocations = relocations_with! {
    FixupKind::FROM_GOT_4 => R_MIPS_GPREL32,
    FixupKind::MODULE_OFFSET_4 => R_MIPS_TLS_DTPREL32,
    GOT => R_MIPS_GOT16,
};

const N64_RELOCATIONS: Relocations = relocations_with! {
    FROM_GOT_8 => composed([R_MIPS_GPREL32, R_MIPS_64, R_MIPS_NONE]),
    FixupKind::MODULE_OFFSET_8 => R_MIPS_TLS_DTPREL64,
    HIGHER => R_MIPS_HIGHER,
    HIGHEST => R_MIPS_HIGHEST,
    TO_GP_HI => composed([R_MIPS_GPREL16, R_MIPS_SUB, R_MIPS_HI16]),
    TO_GP_LO => composed([R_MIPS_GPREL16, R_MIPS_SUB, R_MIPS_LO16]),
    GOT_PAGE => R_MIPS_GOT_PAGE,
    GOT_OFFSET => R_MIPS_GOT_OFST,
    GOT_DISPLACEMENT => R_MIPS_GOT_DISP,
};

pub fn description(cpu: &Subtarget, endian: Endian) -> Description {
    Description {
        machine: EM_MIPS,
        flags: header_flags(cpu),
        abi_version: 0,
        relocations: if cpu.is_64_bit() { N64_RELOCATIONS } else { O32_RELOCATIONS },
        extra_sections: vec![register_info(cpu, endian), abi_flags(cpu, endian)],
    }
}

fn header_flags(cpu: &Subtarget) -> FileFlags {
    let architecture = match (cpu.is_64_bit(), cpu.has_r2()) {
        (false, false) => EF_MIPS_ARCH_32,
        (false, true) => EF_MIPS_ARCH_32R2,
        (true, false) => EF_MIPS_ARCH_64,
        (true, true) => EF_MIPS_ARCH_64R2,
    };
    let optional = [
        (!cpu.is_64_bit(), EF_MIPS_ABI_O32),
        (cpu.features.has(OCTEON), EF_MIPS_MACH_OCTEON),
        (cpu.pic, EF_MIPS_PIC),
        (cpu.abicalls, EF_MIPS_CPIC),
        (cpu.nan2008, EF_MIPS_NAN2008),
    ];
    let set = optional.iter().filter(|flag| flag.0);
    set.fold(architecture | EF_MIPS_NOREORDER, |flags, flag| flags | flag.1)
}

fn record(name: &'static str, kind: SectionType, alignment: u32, bytes: &[u8]) -> ExtraSection {
    ExtraSection {
        name,
        header: Header { kind, flags: SHF_ALLOC, entry_size: bytes.len() as u32 },
        alignment,
        bytes: bytes.into(),
        made_by_assembler: true,
    }
}

/// `Elf32_RegInfo`, or an option that holds an `Elf64_RegInfo`: the registers that the code may
/// use, and the value of `$gp` that its relocations assume, which is zero.
fn register_info(cpu: &Subtarget, endian: Endian) -> ExtraSection {
    const ALL_BUT_THE_KERNELS: u64 = 0xf3ff_ffff;
    let (general, floats) = if cpu.is_64_bit() { (8, 20) } else { (0, 8) };
    let mut bytes = [0; 40];
    endian.write(&mut bytes[general..][..4], ALL_BUT_THE_KERNELS);
    endian.write(&mut bytes[floats..][..4], if cpu.has_fpu() { u32::MAX.into() } else { 0 });
    if !cpu.is_64_bit() {
        return record(".reginfo", SHT_MIPS_REGINFO, 4, &bytes[..24]);
    }
    [bytes[0], bytes[1]] = [ODK_REGINFO, bytes.len() as u8];
    let mut options = record(".MIPS.options", SHT_MIPS_OPTIONS, 8, &bytes);
    options.header.flags |= SHF_MIPS_NOSTRIP;
    options.header.entry_size = 1;
    options
}

fn abi_flags(cpu: &Subtarget, endian: Endian) -> ExtraSection {
    let (float_size, float_abi) = match cpu.float {
        FloatMode::Soft => (AFL_REG_NONE, FP_ABI_SOFT),
        FloatMode::Fp32 => (AFL_REG_32, FP_ABI_DOUBLE),
        FloatMode::FpXx => (AFL_REG_32, FP_ABI_XX),
        FloatMode::Fp64 if cpu.is_64_bit() => (AFL_REG_64, FP_ABI_DOUBLE),
        FloatMode::Fp64 => (AFL_REG_64, if cpu.odd_singles { FP_ABI_64 } else { FP_ABI_64A }),
    };
    let float_size = if cpu.has_fpu() && cpu.features.has(MSA) { AFL_REG_128 } else { float_size };
    let (level, general_size) = if cpu.is_64_bit() { (64, AFL_REG_64) } else { (32, AFL_REG_32) };
    let mut bytes = [0; 24];
    bytes[2..8].copy_from_slice(&[
        level,
        cpu.release,
        general_size,
        float_size,
        AFL_REG_NONE,
        float_abi,
    ]);
    let vendors = [(OCTEON_PLUS, AFL_EXT_OCTEONP), (OCTEON, AFL_EXT_OCTEON)];
    let vendor = vendors.iter().find(|row| cpu.features.has(row.0));
    endian.write(&mut bytes[8..12], vendor.map_or(0, |row| row.1));
    let extensions = EXTENSIONS.iter().filter(|row| cpu.features.has(row.0));
    endian.write(&mut bytes[12..16], extensions.map(|row| row.1).sum());
    endian.write(&mut bytes[16..20], if cpu.odd_singles { AFL_FLAGS1_ODDSPREG } else { 0 });
    record(".MIPS.abiflags", SHT_MIPS_ABIFLAGS, 8, &bytes)
}
