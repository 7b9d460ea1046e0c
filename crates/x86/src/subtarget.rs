//! CPUs, features, and the attributes that change how a function is compiled.

use codegen::{Arch, CodeModel, Feature, Features, Options, Os};
use ir::{Error, Flag, FunctionAttributes, FunctionFlags, Module, Result};
use mir::{PReg, Ty};

use crate::inst::Size;
use crate::regs::{R15, RSI};

macro_rules! features {
    ($($constant:ident $name:literal $(needs $needed:ident)?,)*) => {
        #[expect(non_camel_case_types, clippy::upper_case_acronyms, reason = "numbers constants")]
        enum Number { $($constant),* }
        $(pub const $constant: u64 = 1 << Number::$constant as u8;)*
        const FEATURES: &[Feature] =
            &[$(Feature { name: $name, bit: $constant, implies: 0 $(| $needed)? }),*];
    };
}

features! {
    X87 "x87",
    CMOV "cmov",
    CX8 "cx8",
    CX16 "cx16" needs CX8,
    SSE "sse",
    SSE2 "sse2" needs SSE,
    SSE3 "sse3" needs SSE2,
    SSSE3 "ssse3" needs SSE3,
    SSE41 "sse4.1" needs SSSE3,
    SSE42 "sse4.2" needs SSE41,
    AVX "avx" needs SSE42,
    AVX2 "avx2" needs AVX,
    FMA "fma" needs AVX,
    F16C "f16c" needs AVX,
    AVX512 "avx512f" needs AVX2,
    AVX512BW "avx512bw" needs AVX512,
    AVX512DQ "avx512dq" needs AVX512,
    AVX512VL "avx512vl" needs AVX512,
    AES "aes" needs SSE2,
    PCLMUL "pclmul" needs SSE2,
    SHA "sha" needs SSE2,
    POPCNT "popcnt",
    LZCNT "lzcnt",
    BMI "bmi",
    BMI2 "bmi2",
    SOFT_FLOAT "soft-float",
}

const P6: u64 = X87 | CX8 | CMOV;
const V1: u64 = P6 | SSE2;
const V2: u64 = V1 | CX16 | SSE42 | POPCNT;
const V3: u64 = V2 | AVX2 | FMA | F16C | LZCNT | BMI | BMI2;

/// Names, and the features that all of them have.
const CPUS: &[(&str, u64)] = &[
    ("i386 i486 winchip-c6 winchip2 c3", X87),
    ("generic i586 pentium pentium-mmx k6 k6-2 k6-3 geode", X87 | CX8),
    ("i686 pentiumpro pentium2 athlon athlon-tbird", P6),
    ("pentium3 pentium3m c3-2 athlon-4 athlon-xp athlon-mp", P6 | SSE),
    ("x86-64 pentium-m pentium4 pentium4m k8 opteron athlon64 athlon-fx", V1),
    ("yonah prescott", V1 | SSE3),
    ("nocona k8-sse3 opteron-sse3 athlon64-sse3", V1 | SSE3 | CX16),
    ("amdfam10 barcelona", V1 | SSE3 | CX16 | POPCNT | LZCNT),
    ("core2 bonnell atom", V1 | SSSE3 | CX16),
    ("btver1", V1 | SSSE3 | CX16 | POPCNT | LZCNT),
    ("penryn", V1 | SSE41 | CX16),
    ("x86-64-v2 nehalem corei7 westmere silvermont slm goldmont goldmont-plus tremont", V2),
    ("sandybridge corei7-avx ivybridge core-avx-i btver2 bdver1 bdver2 bdver3", V2 | AVX),
    (
        "x86-64-v3 haswell core-avx2 broadwell skylake alderlake raptorlake meteorlake gracemont \
         arrowlake arrowlake-s lunarlake pantherlake wildcatlake sierraforest grandridge \
         clearwaterforest bdver4 znver1 znver2 znver3",
        V3,
    ),
    (
        "x86-64-v4 knl knm skylake-avx512 skx cascadelake cooperlake cannonlake icelake-client \
         icelake-server rocketlake tigerlake sapphirerapids emeraldrapids graniterapids \
         graniterapids-d diamondrapids novalake znver4 znver5",
        V3 | AVX512,
    ),
];

/// The starts of the names of features that ask for hardening that is not implemented.
const REFUSED_FEATURES: [&str; 4] = ["retpoline", "lvi-", "seses", "harden-sls"];
const REFUSED_ATTRIBUTES: [&str; 2] = ["no_caller_saved_registers", "no_callee_saved_registers"];

/// Where the stack protector's value is.
#[derive(Clone, Copy, Debug)]
pub enum Guard {
    Global,
    /// At this offset in the thread's segment.
    Thread(i32),
}

/// What holds for every function of a module.
#[derive(Clone, Copy, Debug)]
pub struct Platform {
    pub is_64_bit: bool,
    /// Code holds no absolute address. Only the small code model is sure that one fits 32 bits.
    pub is_pic: bool,
    /// Indirect branches must land on `endbr`.
    pub tracks_branches: bool,
    pub has_shadow_stack: bool,
    pub guard: Guard,
}

impl Platform {
    pub fn new(options: &Options, module: &Module) -> Result<Self> {
        let is_64_bit = options.triple.arch == Arch::X86_64;
        let text = |name| match module.flag(name) {
            Some(Flag::String(text)) => Some(&**text),
            _ => None,
        };
        let (segment, offset) = if is_64_bit { ("fs", 0x28) } else { ("gs", 0x14) };
        if text("stack-protector-guard-reg").is_some_and(|chosen| chosen != segment)
            || text("stack-protector-guard-symbol").is_some()
        {
            let message = format!("a stack guard must be global or at an offset in %{segment}");
            return Err(Error::new(message));
        }
        let guard = match (text("stack-protector-guard"), options.triple.os) {
            (Some("global"), _) | (None, Os::None) => Guard::Global,
            _ => Guard::Thread(match module.flag("stack-protector-guard-offset") {
                Some(&Flag::Int(chosen)) => chosen as i32,
                _ => offset,
            }),
        };
        Ok(Self {
            is_64_bit,
            is_pic: options.is_pic() || options.code_model != CodeModel::Small,
            tracks_branches: module.int_flag("cf-protection-branch") != 0,
            has_shadow_stack: module.int_flag("cf-protection-return") != 0,
            guard,
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Subtarget {
    pub platform: Platform,
    /// The type of pointers, and their operand size.
    pub word: Ty,
    pub word_size: Size,
    /// The stack is touched at least once in this many bytes as it grows.
    pub probe_interval: Option<u32>,
    features: u64,
}

impl Subtarget {
    pub fn new(
        platform: Platform,
        options: &Options,
        function: &FunctionAttributes,
    ) -> Result<Self> {
        let chosen = Features::new(options, function);
        let cpu = if chosen.cpu.is_empty() { "generic" } else { chosen.cpu };
        let Some(&(_, of_cpu)) = CPUS.iter().find(|row| row.0.split(' ').any(|name| name == cpu))
        else {
            let help = "name a level such as x86-64-v2, and add features with -mattr";
            return Err(Error::new(format!("unknown x86 CPU `{cpu}`")).with_help(help));
        };
        let mut features =
            chosen.resolve(FEATURES, of_cpu | if platform.is_64_bit { V1 } else { 0 });
        if features & SOFT_FLOAT != 0 {
            features &= CMOV | CX8 | CX16 | POPCNT | LZCNT | BMI | BMI2;
        }
        if !platform.is_64_bit && features & SSE != 0 {
            features |= CMOV;
        }
        refuse_hardening(chosen, function)?;
        let word = if platform.is_64_bit { Ty::S64 } else { Ty::S32 };
        let probe_interval = probe_interval(function)?;
        Ok(Self { platform, word, word_size: Size::of(word), probe_interval, features })
    }

    #[inline]
    pub fn has(&self, feature: u64) -> bool {
        self.features & feature != 0
    }

    #[inline]
    pub fn is_64_bit(&self) -> bool {
        self.platform.is_64_bit
    }

    #[inline]
    pub fn word_bytes(&self) -> u32 {
        self.word.bytes()
    }

    /// Whether values of this type live in x87 cells.
    #[inline]
    pub fn is_x87(&self, ty: Ty) -> bool {
        ty == Ty::F80 || ty.is_float() && !self.has(SSE2)
    }

    /// Whether addresses are offsets from a register that points to the GOT.
    #[inline]
    pub fn needs_got_register(&self) -> bool {
        self.platform.is_pic && !self.is_64_bit()
    }

    /// Not `rbx`, which `cmpxchg16b` and i686's PLT need.
    pub fn base_pointer(&self) -> PReg {
        if self.is_64_bit() { R15 } else { RSI }
    }
}

fn refuse_hardening(features: Features, function: &FunctionAttributes) -> Result<()> {
    let is_refused = |name: &str| REFUSED_FEATURES.iter().any(|start| name.starts_with(start));
    let mut names = features.toggles().map(|toggle| toggle.0);
    let refused = names
        .find(|name| is_refused(name) && features.get(name) == Some(true))
        .or(REFUSED_ATTRIBUTES.into_iter().find(|name| function.get(name).is_some()))
        .or(function
            .flags
            .contains(FunctionFlags::RETURN_THUNK_EXTERN)
            .then_some("fn_ret_thunk_extern"));
    refused.map_or(Ok(()), |name| Err(Error::new(format!("`{name}` is not supported on x86"))))
}

fn probe_interval(function: &FunctionAttributes) -> Result<Option<u32>> {
    match function.get("probe-stack") {
        None | Some("") => Ok(None),
        Some("inline-asm") => {
            let chosen = function.get("stack-probe-size").and_then(|text| text.parse().ok());
            Ok(Some(chosen.unwrap_or(4096u32).clamp(16, 1 << 30) & !15))
        }
        Some(name) => Err(Error::new(format!("probing the stack with `{name}` is not supported"))
            .with_help("use \"probe-stack\"=\"inline-asm\"")),
    }
}
