//! CPUs and features.

use codegen::{Arch, ArmVersion, CodeModel, Environment, Feature, Features, Options};
use cranelift_entity::EntitySet;
use ir::{Error, Flag, FunctionAttributes, Module, Result};
use mir::PReg;

use crate::regs;

macro_rules! features {
    ($($constant:ident [$($name:literal)*] $($implied:ident)*;)*) => {
        #[expect(non_camel_case_types, clippy::upper_case_acronyms, reason = "numbers constants")]
        enum Number { $($constant),* }
        $(pub const $constant: u64 = 1 << Number::$constant as u32;)*

        /// The spellings of each feature, its bit, and the bits that it implies.
        static SPELLINGS: &[(&[&str], u64, u64)] =
            &[$((&[$($name),*], $constant, 0 $(| $implied)*)),*];
    };
}

features! {
    V4T ["v4t" "armv4t"];
    V5T ["v5t" "armv5t"] V4T;
    V5TE ["v5te" "armv5te" "armv5tej"] V5T;
    V6 ["v6" "armv6" "armv6j"] V5TE;
    V6K ["v6k" "armv6k" "armv6kz"] V6;
    V6T2 ["v6t2" "armv6t2"] V6K;
    V7 ["v7" "armv7-a"] V6T2;
    V7R ["armv7-r"] V7 THUMB_DIVIDE;
    V7VE ["armv7ve" "virtualization"] V7 THUMB_DIVIDE ARM_DIVIDE;
    V8 [
        "v8" "armv8-a" "armv8-r" "armv8.1-a" "armv8.2-a" "armv8.3-a" "armv8.4-a" "armv8.5-a"
        "armv8.6-a" "armv8.7-a" "armv8.8-a" "armv8.9-a" "armv9-a" "armv9.1-a" "armv9.2-a"
        "armv9.3-a" "armv9.4-a" "armv9.5-a" "armv9.6-a" "armv9.7-a"
    ] V7 THUMB_DIVIDE ARM_DIVIDE;
    THUMB ["thumb-mode"];
    THUMB_DIVIDE ["hwdiv"];
    ARM_DIVIDE ["hwdiv-arm"];
    CRC ["crc"];
    MULTIPROCESSING ["mp"];
    TRUSTZONE ["trustzone"];

    FP_REGISTERS ["fpregs"];
    FP64 ["fp64"] FP_REGISTERS;
    D32 ["d32"];
    VFP2_SINGLE ["vfp2sp"] FP_REGISTERS;
    VFP2 ["vfp2"] VFP2_SINGLE FP64;
    VFP3_SINGLE ["vfp3d16sp"] VFP2_SINGLE;
    VFP3_D16 ["vfp3d16"] VFP3_SINGLE VFP2;
    VFP3 ["vfp3"] VFP3_D16 D32;
    VFP4_SINGLE ["vfp4d16sp"] VFP3_SINGLE;
    VFP4_D16 ["vfp4d16"] VFP4_SINGLE VFP3_D16;
    VFP4 ["vfp4"] VFP4_D16 VFP3;
    FP_V8_D16 ["fp-armv8d16"] VFP4_D16;
    FP_V8 ["fp-armv8"] FP_V8_D16 VFP4;
    NEON ["neon"] VFP3;
    CRYPTO ["crypto" "aes" "sha2"] NEON;
    FULL_FP16 ["fullfp16" "fp16fml"] VFP4_SINGLE;
    BF16 ["bf16"] NEON;
    SOFT_FLOAT ["soft-float"];

    STRICT_ALIGN ["strict-align"];
    LONG_CALLS ["long-calls"];
    NO_MOVT ["no-movt"];
    AAPCS_FRAME_CHAIN ["aapcs-frame-chain"];
    RESERVE_R9 ["reserve-r9"];
    READ_TPIDRURW ["read-tp-tpidrurw"];
    READ_TPIDRURO ["read-tp-tpidruro" "read-tp-hard"];
    READ_TPIDRPRW ["read-tp-tpidrprw"];
}

/// Each CPU's features, and the names that have them.
static CPUS: &[(u64, &str)] = &[
    (0, "generic arm8 arm810 strongarm strongarm110 strongarm1100 strongarm1110"),
    (V4T, "arm7tdmi arm7tdmi-s arm710t arm720t arm9 arm9tdmi arm920 arm920t arm922t arm940t"),
    (V4T, "ep9312"),
    (V5T, "arm10tdmi arm1020t"),
    (V5TE, "arm9e arm926ej-s arm946e-s arm966e-s arm968e-s arm10e arm1020e arm1022e"),
    (V5TE, "xscale iwmmxt"),
    (V6, "arm1136j-s"),
    (V6 | VFP2, "arm1136jf-s"),
    (V6K, "arm1176jz-s mpcorenovfp"),
    (V6K | VFP2, "arm1176jzf-s mpcore"),
    (V6T2, "arm1156t2-s"),
    (V6T2 | VFP2, "arm1156t2f-s"),
    (V7 | VFP3, "cortex-a8 cortex-a9"),
    (V7 | VFP4, "cortex-a5"),
    (V7VE | VFP4, "cortex-a7 cortex-a12 cortex-a15 cortex-a17 krait swift"),
    (V7R, "cortex-r4"),
    (V7R | VFP3_D16, "cortex-r4f"),
    (V7R | VFP3_D16 | ARM_DIVIDE, "cortex-r5 cortex-r7 cortex-r8"),
    (V8_WITH_NEON, "cortex-a32 cortex-a35 cortex-a53 cortex-a55 cortex-a57 cortex-a72 cortex-a73"),
    (V8_WITH_NEON, "cortex-a75 cortex-a76 cortex-a76ae cortex-a77 cortex-a78 cortex-a78ae"),
    (V8_WITH_NEON, "cortex-a78c cortex-a510 cortex-a710 cortex-x1 cortex-x1c cortex-r52"),
    (V8_WITH_NEON, "cortex-r52plus neoverse-n1 neoverse-n2 neoverse-v1 cyclone kryo"),
    (V8_WITH_NEON, "exynos-m3 exynos-m4 exynos-m5"),
];

const V8_WITH_NEON: u64 = V8 | FP_V8 | NEON;

/// What would change the code, and is not implemented.
const REFUSED_FEATURES: [&str; 6] =
    ["execute-only", "harden-sls-blr", "harden-sls-retbr", "mclass", "mve", "8msecext"];
const REFUSED_ATTRIBUTES: [&str; 5] = [
    "interrupt",
    "probe-stack",
    "sign-return-address",
    "branch-target-enforcement",
    "cmse_nonsecure_entry",
];

#[derive(Clone, Copy, Debug)]
pub struct Subtarget {
    features: u64,
    pub big_endian: bool,
    pub pic: bool,
    /// The C convention uses VFP registers, if there are any.
    pub hard_float_abi: bool,
    /// The environment is `eabi` or `eabihf`, not that of a Linux C library.
    pub bare_eabi: bool,
}

impl Subtarget {
    pub fn new(options: &Options, function: &FunctionAttributes) -> Result<Self> {
        let subtarget = Self::resolve(options, function)?;
        let features = Features::new(options, function);
        if let Some(name) = REFUSED_FEATURES.iter().find(|name| features.get(name) == Some(true)) {
            return Err(Error::new(format!("the feature `+{name}` is not supported on ARM")));
        }
        let is_on =
            |name: &&&str| function.get(name).is_some_and(|on| on != "none" && on != "false");
        if let Some(name) = REFUSED_ATTRIBUTES.iter().find(is_on) {
            return Err(Error::new(format!("the attribute \"{name}\" is not supported on ARM")));
        }
        if subtarget.is_thumb() && !subtarget.has(V6T2) {
            return Err(Error::new("this CPU has only Thumb-1, which is not supported")
                .with_help("compile for ARM mode (`-marm`), or for ARMv6T2 or later"));
        }
        if subtarget.has_vfp() && !subtarget.has(FP64) {
            return Err(Error::new("an FPU without double precision is not supported")
                .with_help("add `-mattr=+fp64` or `-mattr=+soft-float`"));
        }
        Ok(subtarget)
    }

    /// One with the features of every function that the module defines. Build attributes and the
    /// assembler's directives describe it.
    pub fn covering(options: &Options, module: &Module) -> Result<Self> {
        if options.code_model != CodeModel::Small && options.code_model != CodeModel::Large {
            let name = format!("{:?}", options.code_model).to_lowercase();
            return Err(Error::new(format!("the code model `{name}` is not supported on ARM")));
        }
        if let Some(Flag::String(place)) = module.flag("stack-protector-guard")
            && &**place != "global"
        {
            let message = format!("the stack protector guard `{place}` is not supported on ARM");
            return Err(Error::new(message));
        }
        let mut module_wide = Self::resolve(options, &FunctionAttributes::default())?;
        let (mut seen, mut last, mut union) = (EntitySet::new(), None, None);
        let definitions = module.globals.values().filter(|global| global.is_defined());
        for function in definitions.filter_map(|global| global.function()) {
            let id = module.attributes[function.attributes].function;
            let attributes = &module.function_attributes[id];
            if !seen.insert(id) {
                continue;
            }
            let features = Some(Features::new(options, attributes));
            // An unknown CPU is reported with the function that names it.
            if std::mem::replace(&mut last, features) != features
                && let Ok(subtarget) = Self::resolve(options, attributes)
            {
                *union.get_or_insert(0) |= subtarget.features;
            }
        }
        // The module's own assembly is in the triple's instruction set.
        let mode = module_wide.features & THUMB;
        module_wide.features = union.map_or(module_wide.features, |union| union & !THUMB | mode);
        Ok(module_wide)
    }

    fn resolve(options: &Options, function: &FunctionAttributes) -> Result<Self> {
        let Arch::Arm { version, thumb, big_endian } = options.triple.arch else {
            return Err(Error::new(format!("`{}` is not an ARM target", options.triple)));
        };
        let architecture = match version {
            ArmVersion::V4 => 0,
            ArmVersion::V4T => V4T,
            ArmVersion::V5T => V5T,
            ArmVersion::V5TE => V5TE,
            ArmVersion::V6 => V6,
            ArmVersion::V6K => V6K,
            ArmVersion::V6T2 => V6T2,
            ArmVersion::V7 => V7 | VFP3,
            ArmVersion::V8 => V8_WITH_NEON,
        };
        let features = Features::new(options, function);
        let rows = SPELLINGS.iter().flat_map(|&(names, bit, implies)| {
            names.iter().map(move |&name| Feature { name, bit, implies })
        });
        let start = architecture | cpu_features(features.cpu)? | if thumb { THUMB } else { 0 };
        Ok(Self {
            features: features.resolve(&rows.collect::<Vec<_>>(), start),
            big_endian,
            pic: options.is_pic(),
            hard_float_abi: options.hard_float_abi(),
            bare_eabi: options.triple.environment == Environment::Plain,
        })
    }

    /// Whether it has any of these features.
    #[inline]
    pub fn has(self, features: u64) -> bool {
        self.features & features != 0
    }

    #[inline]
    pub fn is_thumb(self) -> bool {
        self.has(THUMB)
    }

    /// Whether floats are computed in VFP registers.
    pub fn has_vfp(self) -> bool {
        self.has(VFP2_SINGLE) && !self.has(SOFT_FLOAT)
    }

    pub fn has_divide(self) -> bool {
        self.has(if self.is_thumb() { THUMB_DIVIDE } else { ARM_DIVIDE })
    }

    pub fn uses_movt(self) -> bool {
        self.has(V6T2) && !self.has(NO_MOVT)
    }

    pub fn allows_unaligned(self) -> bool {
        self.has(V6) && !self.has(STRICT_ALIGN)
    }

    /// Whether it has exclusive loads and stores of every size.
    pub fn has_exclusives(self) -> bool {
        self.has(V7) || self.has(V6K) && !self.has(V6T2)
    }

    /// The last operand of the `mrc` that reads the thread pointer, unless a routine does.
    pub fn thread_register(self) -> Option<u8> {
        let registers = [(READ_TPIDRURW, 2), (READ_TPIDRURO, 3), (READ_TPIDRPRW, 4)];
        registers.iter().find(|register| self.has(register.0)).map(|register| register.1)
    }

    pub fn frame_pointer(self) -> PReg {
        match self.is_thumb() && !self.has(AAPCS_FRAME_CHAIN) {
            true => regs::THUMB_FRAME_POINTER,
            false => regs::ARM_FRAME_POINTER,
        }
    }
}

fn cpu_features(cpu: &str) -> Result<u64> {
    let known = CPUS.iter().find(|row| cpu.is_empty() || row.1.split(' ').any(|name| name == cpu));
    known.map(|row| row.0).ok_or_else(|| {
        let message = match cpu {
            "cortex-m0" | "cortex-m0plus" | "cortex-m1" | "cortex-m23" | "sc000" => {
                format!("the CPU `{cpu}` has only Thumb-1, which is not supported")
            }
            _ => format!("the CPU `{cpu}` is not supported on ARM"),
        };
        Error::new(message).with_help("Downhaul knows the classic, Cortex-A and Cortex-R CPUs")
    })
}
