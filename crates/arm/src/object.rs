//! The object format, and the build attributes of the Addenda to the ABI for the Arm Architecture.

use std::fmt::Write;

use codegen::Feature;
use ir::Module;
use mc::elf::*;
use mc::{
    Addends, Assembler, Class, DataRelocation, DataRelocations, Endian, ExtraSection, Format,
    SectionFlags, Unwinding,
};

use crate::subtarget::*;

#[derive(Clone, Copy)]
enum Tag {
    File = 1,
    CpuArch = 6,
    CpuArchProfile = 7,
    ArmIsaUse = 8,
    ThumbIsaUse = 9,
    FpArch = 10,
    AdvancedSimdArch = 12,
    R9Use = 14,
    RwData = 15,
    RoData = 16,
    GotUse = 17,
    WcharSize = 18,
    FpDenormal = 20,
    FpNumberModel = 23,
    AlignNeeded = 24,
    AlignPreserved = 25,
    EnumSize = 26,
    HardFpUse = 27,
    VfpArgs = 28,
    UnalignedAccess = 34,
    FpHalfExtension = 36,
    Fp16Format = 38,
    MultiprocessingUse = 42,
    DivUse = 44,
    VirtualizationUse = 68,
}

/// From the newest: the features, the operand of `.arch`, and the value of `Tag_CPU_arch`.
const ARCHITECTURES: [(&[Feature], &str, u8); 14] = [
    (&[V9], "armv9-a", 22),
    (&[V8, R_PROFILE], "armv8-r", 15),
    (&[V8_1], "armv8.1-a", 14),
    (&[V8], "armv8-a", 14),
    (&[V7, R_PROFILE], "armv7-r", 10),
    (&[V7], "armv7-a", 10),
    (&[V6T2], "armv6t2", 8),
    (&[V6K, TRUSTZONE], "armv6kz", 7),
    (&[V6K], "armv6k", 9),
    (&[V6], "armv6", 6),
    (&[V5TE], "armv5te", 4),
    (&[V5T], "armv5t", 3),
    (&[V4T], "armv4t", 2),
    (&[], "armv4", 1),
];

/// From the largest: the features, the operand of `.fpu`, and the values of `Tag_FP_arch` and
/// `Tag_Advanced_SIMD_arch`.
const FPUS: [(&[Feature], &str, u8, u8); 19] = [
    (&[NEON, FP_V8_SINGLE, CRYPTO], "crypto-neon-fp-armv8", 7, 3),
    (&[NEON, FP_V8_SINGLE], "neon-fp-armv8", 7, 3),
    (&[NEON, VFP4_SINGLE], "neon-vfpv4", 5, 2),
    (&[NEON, FP16], "neon-fp16", 3, 1),
    (&[NEON], "neon", 3, 1),
    (&[FP_V8_SINGLE, D32], "fp-armv8", 7, 0),
    (&[FP_V8_SINGLE, FP64], "fpv5-d16", 8, 0),
    (&[FP_V8_SINGLE], "fpv5-sp-d16", 8, 0),
    (&[VFP4_SINGLE, D32], "vfpv4", 5, 0),
    (&[VFP4_SINGLE, FP64], "vfpv4-d16", 6, 0),
    (&[VFP4_SINGLE], "fpv4-sp-d16", 6, 0),
    (&[VFP3_SINGLE, D32, FP16], "vfpv3-fp16", 3, 0),
    (&[VFP3_SINGLE, D32], "vfpv3", 3, 0),
    (&[VFP3_SINGLE, FP64, FP16], "vfpv3-d16-fp16", 4, 0),
    (&[VFP3_SINGLE, FP64], "vfpv3-d16", 4, 0),
    (&[VFP3_SINGLE, FP16], "vfpv3xd-fp16", 4, 0),
    (&[VFP3_SINGLE], "vfpv3xd", 4, 0),
    (&[VFP2_SINGLE], "vfpv2", 2, 0),
    (&[], "softvfp", 0, 0),
];

pub fn format(cpu: Subtarget, module: &Module) -> Format {
    let endian = if cpu.big_endian { Endian::Big } else { Endian::Little };
    let (preamble, attributes) = attributes(cpu, module);
    let programs = ["arm-linux-gnueabihf-as", "arm-linux-gnueabi-as", "arm-none-eabi-as"];
    let native = cfg!(target_arch = "arm").then_some("as");
    Format {
        class: Class::Elf32,
        endian,
        machine: EM_ARM,
        flags: EF_ARM_EABI_VER5,
        abi_version: 0,
        addends: Addends::InPlace { write: crate::encode::write_addend, pairs: &[] },
        data: DataRelocations {
            absolute: [Some(R_ARM_ABS8), Some(R_ARM_ABS16), Some(R_ARM_ABS32), None],
            relative: [None, None, Some(R_ARM_REL32), None],
            plt_relative: None,
            constructor: Some(DataRelocation {
                kind: R_ARM_TARGET1,
                size: 4,
                spelling: ".long {}(target1)",
            }),
        },
        unwinding: Unwinding::Ehabi,
        preamble,
        assembler: Assembler {
            absolute_cfi_pointers: false,
            programs: programs.into_iter().chain(native).map(str::to_owned).collect(),
            arguments: vec![if cpu.big_endian { "-EB" } else { "-EL" }.to_owned()],
        },
        extra_sections: vec![ExtraSection {
            name: ".ARM.attributes",
            kind: SHT_ARM_ATTRIBUTES,
            flags: SectionFlags::empty(),
            alignment: 1,
            entry_size: 0,
            bytes: section(&attributes, endian),
            made_by_assembler: true,
        }],
    }
}

/// The directives that describe the module, and the tags and values that they stand for.
fn attributes(cpu: Subtarget, module: &Module) -> (String, Vec<u8>) {
    let has_all = |features: &[Feature]| features.iter().all(|&feature| cpu.has(feature));
    let architecture = ARCHITECTURES.into_iter().find(|row| has_all(row.0));
    let (_, arch_name, arch) = architecture.expect("the last row needs nothing");
    let fpu = FPUS.into_iter().find(|row| has_all(row.0));
    let (_, fpu_name, fp_arch, simd_arch) = fpu.expect("the last row needs nothing");
    let simd_arch =
        if cpu.has(NEON) && cpu.has(V8) { 3 + u8::from(cpu.has(V8_1)) } else { simd_arch };
    let mut preamble = format!("\t.syntax unified\n\t.arch {arch_name}\n\t.fpu {fpu_name}\n");
    let adds_divide = cpu.has(ARM_DIVIDE) && !cpu.has(V8);
    if cpu.has(V7) && (adds_divide || cpu.has(THUMB_DIVIDE) && !cpu.has(V8) && !cpu.has(R_PROFILE))
    {
        preamble.push_str("\t.arch_extension idiv\n");
    }
    let extensions = [(CRC, V8, "crc"), (MULTIPROCESSING, V7, "mp"), (TRUSTZONE, V7, "sec")];
    for (.., name) in extensions.into_iter().filter(|row| cpu.has(row.0) && cpu.has(row.1)) {
        preamble.push_str(&format!("\t.arch_extension {name}\n"));
    }
    if cpu.is_thumb() && !module.assembly.is_empty() {
        preamble.push_str("\t.thumb\n");
    }
    let profile = [(R_PROFILE, b'R'), (A_PROFILE, b'A')].into_iter().find(|row| cpu.has(row.0));
    let enum_size = match module.int_flag("min_enum_size") {
        0 => 0,
        1 => 1,
        _ => 2,
    };
    let values = [
        (Tag::CpuArch, arch),
        (Tag::CpuArchProfile, profile.map_or(0, |row| row.1)),
        (Tag::ArmIsaUse, 1),
        (Tag::ThumbIsaUse, u8::from(cpu.has(V4T)) + u8::from(cpu.has(V6T2))),
        (Tag::FpArch, fp_arch),
        (Tag::AdvancedSimdArch, simd_arch),
        (Tag::R9Use, if cpu.has(RESERVE_R9) { 3 } else { 0 }),
        (Tag::RwData, cpu.pic.into()),
        (Tag::RoData, cpu.pic.into()),
        (Tag::GotUse, 1 + u8::from(cpu.pic)),
        (Tag::WcharSize, module.int_flag("wchar_size").min(4) as u8),
        (Tag::FpDenormal, 1),
        (Tag::FpNumberModel, 3),
        (Tag::AlignNeeded, 1),
        (Tag::AlignPreserved, 1),
        (Tag::EnumSize, enum_size),
        (Tag::HardFpUse, (cpu.has(VFP2_SINGLE) && !cpu.has(FP64)).into()),
        (Tag::VfpArgs, cpu.hard_float_abi.into()),
        (Tag::UnalignedAccess, cpu.allows_unaligned().into()),
        (Tag::FpHalfExtension, cpu.has(FP16).into()),
        (Tag::Fp16Format, 1),
        (Tag::MultiprocessingUse, cpu.has(MULTIPROCESSING).into()),
        (Tag::DivUse, 2 * u8::from(adds_divide)),
        (
            Tag::VirtualizationUse,
            u8::from(cpu.has(TRUSTZONE)) + 2 * u8::from(cpu.has(VIRTUALIZATION)),
        ),
    ];
    // Zero is every tag's default. Each number is below 128, so it is its own ULEB128.
    let mut bytes = Vec::new();
    for (tag, value) in values.into_iter().filter(|entry| entry.1 != 0) {
        bytes.extend([tag as u8, value]);
        if tag as u8 >= Tag::R9Use as u8 {
            writeln!(preamble, "\t.eabi_attribute {}, {value}", tag as u8)
                .expect("writing to a string cannot fail");
        }
    }
    (preamble, bytes)
}

/// A section with one vendor's attributes, which apply to the whole file.
fn section(attributes: &[u8], endian: Endian) -> Vec<u8> {
    const VENDOR: &[u8] = b"aeabi\0";
    let length = |bytes: usize| {
        let mut field = [0; 4];
        endian.write(&mut field, bytes as u64);
        field
    };
    let file = [&[Tag::File as u8][..], &length(5 + attributes.len()), attributes].concat();
    [&b"A"[..], &length(4 + VENDOR.len() + file.len()), VENDOR, &file].concat()
}
