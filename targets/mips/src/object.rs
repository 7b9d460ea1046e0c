//! What marks an object as o32: `e_flags`, `.MIPS.abiflags`, `.reginfo` and the relocations.

use mc::elf::*;
use mc::{
    Addends, Architectures, Assembler, Cfi, Class, DataRelocation, DataRelocations, DwarfUnwinding,
    Endian, ExtraSection, Format, PointerEncoding, SectionFlags, Unwinding,
};
use target::Feature;

use crate::features::{FEATURES, MSA};
use crate::inline_asm::extensions;
use crate::regs::{RA, SP};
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

pub const ADDRESS: DataRelocation =
    DataRelocation { kind: R_MIPS_32, size: 4, spelling: ".4byte {}" };
pub const FROM_GP: DataRelocation =
    DataRelocation { kind: R_MIPS_GPREL32, size: 4, spelling: ".gpword {}" };
const R_MIPS_PC32: RelocationType = RelocationType(248);

const AT_ENTRY: [Cfi; 1] = [Cfi::DefCfa { register: SP.unit() as u16, offset: 0 }];

pub fn format(cpu: &Subtarget) -> Format {
    let endian = if cpu.big_endian { Endian::Big } else { Endian::Little };
    Format {
        class: Class::Elf32,
        endian,
        machine: EM_MIPS,
        flags: header_flags(cpu),
        abi_version: 0,
        addends: Addends::InPlace {
            write: write_addend,
            pairs: &[(R_MIPS_HI16, R_MIPS_LO16), (R_MIPS_GOT16, R_MIPS_LO16)],
        },
        data: DataRelocations {
            absolute: [None, None, Some(R_MIPS_32), Some(R_MIPS_64)],
            relative: [None, None, Some(R_MIPS_PC32), None],
            ..DataRelocations::default()
        },
        has_local_aliases: false,
        unwinding: Unwinding::Dwarf(DwarfUnwinding {
            section_type: SHT_PROGBITS,
            code_alignment: 1,
            data_alignment: -4,
            return_address: RA.unit(),
            initial: &AT_ENTRY,
            code: PointerEncoding::RELATIVE_4,
            personality: PointerEncoding::RELATIVE_4.indirect(),
            lsda: PointerEncoding::RELATIVE_4,
            types: PointerEncoding::RELATIVE_4.indirect(),
        }),
        preamble: preamble(cpu),
        assembler: assembler(cpu),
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

fn write_addend(kind: RelocationType, code: &mut [u8], addend: i64, endian: Endian) -> bool {
    let (mask, value) = match kind {
        R_MIPS_JALR => return addend == 0,
        R_MIPS_26 => (0x03ff_ffff, addend >> 2),
        // The low half is signed, so the high half rounds to the nearest.
        R_MIPS_HI16 | R_MIPS_GOT16 => (0xffff, (addend + 0x8000) >> 16),
        _ => (0xffff, addend),
    };
    endian.insert(&mut code[..4], mask, value as u64);
    true
}

fn record(name: &'static str, kind: SectionType, alignment: u32, bytes: [u8; 24]) -> ExtraSection {
    ExtraSection {
        name,
        kind,
        flags: SectionFlags::ALLOC,
        alignment,
        entry_size: bytes.len() as u32,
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

pub fn architecture(cpu: &Subtarget) -> &'static str {
    match cpu.release {
        1 => "mips32",
        2 => "mips32r2",
        3 => "mips32r3",
        _ => "mips32r5",
    }
}

/// What `.module` and `.set` say of the floating-point unit.
pub fn float_options(cpu: &Subtarget) -> &'static [&'static str] {
    match (cpu.float, cpu.odd_singles) {
        (FloatMode::Soft, _) => &["softfloat"],
        (FloatMode::Fp32, true) => &["hardfloat", "fp=32", "oddspreg"],
        (FloatMode::Fp32, false) => &["hardfloat", "fp=32", "nooddspreg"],
        (FloatMode::FpXx, true) => &["hardfloat", "fp=xx", "oddspreg"],
        (FloatMode::FpXx, false) => &["hardfloat", "fp=xx", "nooddspreg"],
        (FloatMode::Fp64, true) => &["hardfloat", "fp=64", "oddspreg"],
        (FloatMode::Fp64, false) => &["hardfloat", "fp=64", "nooddspreg"],
    }
}

fn preamble(cpu: &Subtarget) -> String {
    let calls = match (cpu.abicalls, cpu.pic) {
        (true, true) => "\t.abicalls\n",
        (true, false) => "\t.abicalls\n\t.option pic0\n",
        (false, _) => "",
    };
    let nan = if cpu.nan2008 { "2008" } else { "legacy" };
    let options = float_options(cpu).iter().map(|option| format!("\t.module {option}\n"));
    format!("{calls}\t.nan {nan}\n{}{}", options.collect::<String>(), extensions(cpu))
}

fn assembler(cpu: &Subtarget) -> Assembler {
    let (endian, programs) = match cpu.big_endian {
        true => ("EB", ["mips-linux-gnu-as", "mipsel-linux-gnu-as"]),
        false => ("EL", ["mipsel-linux-gnu-as", "mips-linux-gnu-as"]),
    };
    let native = cfg!(target_arch = "mips").then_some("as");
    // `-O1` fills a delay slot with a `nop`, and never moves an instruction into it.
    let flags = [endian, "mabi=32", architecture(cpu), "O1", "mno-fix-loongson3-llsc"];
    Assembler {
        absolute_cfi_pointers: true,
        programs: programs.into_iter().chain(native).map(str::to_owned).collect(),
        arguments: flags.map(|flag| format!("-{flag}")).into(),
        state: "\t.set mips0\n\t.set nomips16\n\t.set nomicromips\n".to_owned(),
        architectures: Architectures::Obeyed,
    }
}
