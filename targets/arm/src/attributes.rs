//! The build attributes of the Addenda to the ABI for the Arm Architecture.
//!
//! As in `llc`, the triple and the command line say which CPU an object needs. A function's own
//! features do not, since it may be called only after a test, and a linker takes the attributes as
//! leave to use newer instructions everywhere.

use basis::Options;
use ir::{FunctionAttributes, Module};
use mc::Endian;
use target::{Feature, Features};

use crate::subtarget::*;

#[derive(Clone, Copy)]
enum Tag {
    File = 1,
    CpuName = 5,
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
    FpExceptions = 21,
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
    DspExtension = 46,
    MveArch = 48,
    PacExtension = 50,
    BtiExtension = 52,
    VirtualizationUse = 68,
}

/// From the newest: the features, the operand of `.arch`, and the value of `Tag_CPU_arch`.
const ARCHITECTURES: [(&[Feature], &str, u8); 20] = [
    (&[M_PROFILE, V8_1M], "armv8.1-m.main", 21),
    (&[M_PROFILE, MAINLINE], "armv8-m.main", 17),
    (&[M_PROFILE, V7, DSP], "armv7e-m", 13),
    (&[M_PROFILE, V7], "armv7-m", 10),
    (&[M_PROFILE, BASELINE], "armv8-m.base", 16),
    (&[M_PROFILE], "armv6s-m", 12),
    (&[V9], "armv9-a", 22),
    (&[V8, R_PROFILE], "armv8-r", 15),
    (&[V8_1], "armv8.1-a", 14),
    (&[V8], "armv8-a", 14),
    (&[V7, R_PROFILE], "armv7-r", 10),
    (&[V7], "armv7-a", 10),
    (&[V6T2], "armv6t2", 8),
    (&[V6K, TRUSTZONE], "armv6kz", 6),
    (&[V6K], "armv6k", 6),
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

fn has_all(cpu: &Subtarget, features: &[Feature]) -> bool {
    features.iter().all(|&feature| cpu.has(feature))
}

/// The operand of `.arch`, and the value of `Tag_CPU_arch`.
pub fn architecture(cpu: &Subtarget) -> (&'static str, u8) {
    let row = ARCHITECTURES.iter().find(|row| has_all(cpu, row.0));
    row.map(|row| (row.1, row.2)).expect("the last row needs nothing")
}

/// The operand of `.fpu`, and the values of `Tag_FP_arch` and `Tag_Advanced_SIMD_arch`.
pub fn fpu(cpu: &Subtarget) -> (&'static str, u8, u8) {
    let row = FPUS.iter().find(|row| has_all(cpu, row.0));
    row.map(|row| (row.1, row.2, row.3)).expect("the last row needs nothing")
}

pub struct Attributes {
    cpu_name: Option<String>,
    /// In the order of the tags. Each number is below 128, so it is its own ULEB128.
    values: Vec<(Tag, u8)>,
}

impl Attributes {
    /// `usual` is the subtarget of the command line, and `covering` what an assembler is told of.
    pub fn new(
        options: &Options,
        usual: &Subtarget,
        covering: &Subtarget,
        module: &Module,
    ) -> Self {
        // Zero is every tag's default, unless an assembler concludes otherwise.
        let of_cpu = of_cpu(usual).into_iter().zip(of_cpu(covering));
        let of_cpu = of_cpu.filter(|(own, other)| own.1 != 0 || other.1 != 0).map(|pair| pair.0);
        let of_abi = of_abi(usual, module).into_iter().filter(|entry| entry.1 != 0);
        let mut values: Vec<_> = of_cpu.chain(of_abi).collect();
        values.sort_unstable_by_key(|entry| entry.0 as u8);
        let is_generic =
            Features::new(options, &FunctionAttributes::default()).is_generic(&FEATURES);
        Self { cpu_name: (!is_generic).then(|| options.cpu.clone()), values }
    }

    pub fn directives(&self) -> String {
        let name = self.cpu_name.iter().map(|name| (Tag::CpuName, format!("\"{name}\"")));
        let values = name.chain(self.values.iter().map(|&(tag, value)| (tag, value.to_string())));
        values.map(|(tag, value)| format!("\t.eabi_attribute {}, {value}\n", tag as u8)).collect()
    }

    /// A section with one vendor's attributes, which apply to the whole file.
    pub fn section(&self, endian: Endian) -> Vec<u8> {
        const VENDOR: &[u8] = b"aeabi\0";
        let mut attributes = Vec::new();
        if let Some(name) = &self.cpu_name {
            attributes = [&[Tag::CpuName as u8], name.as_bytes(), &[0]].concat();
        }
        let values = self.values.iter().filter(|entry| entry.1 != 0);
        attributes.extend(values.flat_map(|&(tag, value)| [tag as u8, value]));
        let length = |bytes: usize| {
            let mut field = [0; 4];
            endian.write(&mut field, bytes as u64);
            field
        };
        let file = [&[Tag::File as u8][..], &length(5 + attributes.len()), &attributes].concat();
        [&b"A"[..], &length(4 + VENDOR.len() + file.len()), VENDOR, &file].concat()
    }
}

fn of_cpu(cpu: &Subtarget) -> [(Tag, u8); 16] {
    let has = |feature| u8::from(cpu.has(feature));
    let profile = [(A_PROFILE, b'A'), (R_PROFILE, b'R'), (M_PROFILE, b'M')];
    let profile = profile.into_iter().find(|row| cpu.has(row.0));
    let is_v8m = cpu.has(MAINLINE) || cpu.has(BASELINE) && !cpu.has(V6T2);
    let (_, fp_arch, simd_arch) = fpu(cpu);
    [
        (Tag::CpuArch, architecture(cpu).1),
        (Tag::CpuArchProfile, profile.map_or(0, |row| row.1)),
        (Tag::ArmIsaUse, 1 - has(NO_ARM)),
        (Tag::ThumbIsaUse, if is_v8m { 3 } else { has(V4T) + has(V6T2) }),
        (Tag::FpArch, fp_arch),
        (Tag::AdvancedSimdArch, if has_all(cpu, &[NEON, V8]) { 3 + has(V8_1) } else { simd_arch }),
        (Tag::HardFpUse, has(VFP2_SINGLE) & !has(FP64)),
        (Tag::UnalignedAccess, 1 - has(STRICT_ALIGN)),
        (Tag::FpHalfExtension, has(FP16)),
        (Tag::MultiprocessingUse, has(MULTIPROCESSING)),
        (Tag::DivUse, 2 * (has(ARM_DIVIDE) & !has(V8))),
        (Tag::DspExtension, has(DSP) & u8::from(is_v8m)),
        (Tag::MveArch, has(MVE) + has(MVE_FLOAT)),
        (Tag::PacExtension, 2 * has(PACBTI)),
        (Tag::BtiExtension, 2 * has(PACBTI)),
        (Tag::VirtualizationUse, has(TRUSTZONE) + 2 * has(VIRTUALIZATION)),
    ]
}

fn of_abi(cpu: &Subtarget, module: &Module) -> [(Tag, u8); 13] {
    let enum_size = match module.int_flag("min_enum_size") {
        0 => 0,
        1 => 1,
        _ => 2,
    };
    let [denormal, exceptions, number_model] = float_model(module);
    [
        (Tag::R9Use, if cpu.has(RESERVE_R9) { 3 } else { 0 }),
        (Tag::RwData, cpu.pic.into()),
        (Tag::RoData, cpu.pic.into()),
        (Tag::GotUse, 1 + u8::from(cpu.pic)),
        (Tag::WcharSize, module.int_flag("wchar_size").min(4) as u8),
        (Tag::FpDenormal, denormal),
        (Tag::FpExceptions, exceptions),
        (Tag::FpNumberModel, number_model),
        (Tag::AlignNeeded, 1),
        (Tag::AlignPreserved, 1),
        (Tag::EnumSize, enum_size),
        (Tag::VfpArgs, cpu.hard_float_abi.into()),
        (Tag::Fp16Format, 1),
    ]
}

/// What the code needs of denormals, exceptions, and infinities and NaNs. A module flag says so, or
/// else it is all of IEEE 754, but for what every function gives up.
fn float_model(module: &Module) -> [u8; 3] {
    let functions: Vec<_> = defined_attributes(module).collect();
    let all = |name, values: &[&str]| {
        let has = |it: &&FunctionAttributes| it.get(name).is_some_and(|it| values.contains(&it));
        !functions.is_empty() && functions.iter().all(has)
    };
    let denormal = match () {
        () if all("denormal-fp-math", &["preserve-sign", "preserve-sign,preserve-sign"]) => 2,
        () if all("denormal-fp-math", &["positive-zero", "positive-zero,positive-zero"]) => 0,
        () => 1,
    };
    [
        ("arm-eabi-fp-denormal", denormal),
        ("arm-eabi-fp-exceptions", (!all("no-trapping-math", &["true"])).into()),
        ("arm-eabi-fp-number-model", 3),
    ]
    .map(|(flag, value)| module.flag(flag).map_or(value, |_| module.int_flag(flag).min(3) as u8))
}

/// The directives that allow what compiled code may use, and that build attributes can describe.
pub fn selection(cpu: Subtarget) -> String {
    let (arch, fpu) = (architecture(&cpu).0, fpu(&cpu).0);
    let mut lines = format!("\t.syntax unified\n\t.arch {arch}\n\t.fpu {fpu}\n");
    if cpu.has(MAINLINE) && cpu.has(DSP) {
        // GNU `as` lacks the newer CPUs, and LLVM's assembler has no names for these extensions.
        lines += "\t.ifdef .gasversion.\n";
        for (feature, name) in
            [(DSP, "dsp"), (MVE, "mve"), (MVE_FLOAT, "mve.fp"), (PACBTI, "pacbti")]
        {
            lines.extend(cpu.has(feature).then(|| format!("\t.arch_extension {name}\n")));
        }
        let name = if cpu.has(V8_1M) { "cortex-m85" } else { "cortex-m33" };
        lines += &format!("\t.else\n\t.cpu {name}\n\t.fpu {fpu}\n\t.endif\n");
    }
    let is_v7 = cpu.has(V7) && !cpu.has(V8) && !cpu.has(M_PROFILE);
    let adds_divide = cpu.has(ARM_DIVIDE) || cpu.has(THUMB_DIVIDE) && !cpu.has(R_PROFILE);
    for (is_on, name) in [
        (is_v7 && adds_divide, "idiv"),
        (cpu.has(V8) && cpu.has(CRC), "crc"),
        (cpu.has(V7) && cpu.has(MULTIPROCESSING), "mp"),
        (cpu.has(V7) && cpu.has(TRUSTZONE), "sec"),
        (is_v7 && cpu.has(VIRTUALIZATION) && !cpu.has(R_PROFILE), "virt"),
    ] {
        lines.extend(is_on.then(|| format!("\t.arch_extension {name}\n")));
    }
    lines
}
