//! CPUs, features, and the attributes that change how a function is compiled.

use basis::{Arch, CodeModel, Options, Os};
use ir::{Align, Error, Flag, FunctionAttributes, Module, Result};
use machine::Clearing;
use mir::{PReg, RegSet, Ty};
use target::{Feature, FeatureSet, Features};

use crate::regs::{EXTENDED, HIGH_XMMS, MASKS, R15, RSI, XMMS};
use crate::size::{Length, Size};
use crate::toolchain::Windows;

pub use crate::features::*;

/// The two that have a base of their own. Each is its prefix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Segment {
    Fs = 0x64,
    Gs = 0x65,
}

impl Segment {
    pub fn of_thread(is_64_bit: bool) -> Self {
        if is_64_bit { Self::Fs } else { Self::Gs }
    }
}

/// Where the stack protector's value is.
#[derive(Clone, Copy, Debug)]
pub enum Guard {
    Global,
    /// In the variable of Microsoft's runtime.
    Cookie,
    /// At this offset in a segment.
    At(Segment, i32),
    /// At the offset that a symbol stands for.
    Named(Segment, &'static str),
}

impl Guard {
    fn new(options: &Options, module: &Module, is_64_bit: bool) -> Result<Self> {
        /// What Linux calls its variable for each CPU.
        const SYMBOLS: [&str; 2] = ["__stack_chk_guard", "__ref_stack_chk_guard"];
        let text = |name| match module.flag(name) {
            Some(Flag::String(text)) => Some(&**text),
            _ => None,
        };
        let segment = match text("stack-protector-guard-reg") {
            Some("fs") => Segment::Fs,
            Some("gs") => Segment::Gs,
            Some(other) => return Err(Error::new(format!("x86 has no stack guard in `{other}`"))),
            None if options.code_model == CodeModel::Kernel => Segment::Gs,
            None => Segment::of_thread(is_64_bit),
        };
        if options.triple.environment == basis::Environment::Msvc {
            return Ok(Self::Cookie);
        }
        let place = text("stack-protector-guard");
        if place.map_or(options.triple.os != Os::Linux, |place| place == "global") {
            return Ok(Self::Global);
        }
        match (text("stack-protector-guard-symbol"), module.flag("stack-protector-guard-offset")) {
            (Some(name), _) => match SYMBOLS.into_iter().find(|known| *known == name) {
                Some(name) => Ok(Self::Named(segment, name)),
                None => Err(Error::new(format!("a stack guard named `{name}` is not supported"))
                    .with_help(format!("call it `{}`", SYMBOLS[0]))),
            },
            (None, Some(&Flag::Int(offset))) => Ok(Self::At(segment, offset as i32)),
            (None, _) => Ok(Self::At(segment, if is_64_bit { 0x28 } else { 0x14 })),
        }
    }
}

/// What holds for every function of a module.
#[derive(Clone, Copy, Debug)]
pub struct Platform {
    pub is_64_bit: bool,
    pub windows: Option<Windows>,
    /// Code holds no absolute address. Only the small and kernel code models are sure that one
    /// fits 32 bits.
    pub is_pic: bool,
    /// Those 32 bits are a negative number.
    pub is_kernel: bool,
    pub is_android: bool,
    pub is_macos: bool,
    /// A call of a retpoline's thunk is as long as what a kernel may patch it into.
    pub pads_thunk_calls: bool,
    pub relaxes_relocations: bool,
    /// Indirect branches must land on `endbr`.
    pub tracks_branches: bool,
    pub has_shadow_stack: bool,
    pub guard: Guard,
    /// What the stack is aligned to at every call.
    pub stack_align: Align,
    /// What `-mregparm` says, for the runtime routines of i686.
    pub register_words: u32,
}

impl Platform {
    pub fn new(options: &Options, module: &Module) -> Result<Self> {
        let is_64_bit = options.triple.arch == Arch::X86_64;
        let guard = Guard::new(options, module, is_64_bit)?;
        let is_kernel = options.code_model == CodeModel::Kernel;
        // Sixteen bytes on i686 is an amendment of Linux's to the System V ABI.
        let usual_align = if is_64_bit || options.triple.os == Os::Linux { 16 } else { 4 };
        let least_align = if is_64_bit { 8 } else { 4 };
        let stack_align = Some(module.int_flag("override-stack-alignment"))
            .filter(|bytes| bytes.is_power_of_two() && (least_align..=4096).contains(bytes));
        let register_words = module.int_flag("NumRegisterParameters").min(3) as u32;
        Ok(Self {
            is_64_bit,
            windows: Windows::of(options, module)?,
            is_pic: options.is_pic()
                || options.triple.os == Os::Windows
                || options.code_model != CodeModel::Small && !is_kernel,
            is_kernel,
            is_android: options.triple.is_android(),
            is_macos: options.triple.is_macos(),
            pads_thunk_calls: module.int_flag("indirect_branch_cs_prefix") != 0,
            relaxes_relocations: options.relax_relocations,
            tracks_branches: module.int_flag("cf-protection-branch") != 0,
            has_shadow_stack: module.int_flag("cf-protection-return") != 0,
            guard,
            stack_align: Align::covering(stack_align.unwrap_or(usual_align)),
            register_words: if is_64_bit { 0 } else { register_words },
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
    pub features: FeatureSet,
    /// The width of the widest vector register in use, and of the widest that is worth a copy's while.
    pub vector_bits: u32,
    pub preferred_bits: u32,
    pub may_realign: bool,
    pub calls_fentry: bool,
    /// The no-ops of a patchable entry.
    pub entry_nops: u16,
    pub clearing: Option<Clearing>,
}

impl Subtarget {
    pub fn new(
        platform: Platform,
        options: &Options,
        function: &FunctionAttributes,
    ) -> Result<Self> {
        let chosen = Features::new(options, function);
        let features = features(platform, chosen)?;
        let [vector_bits, preferred_bits] = vector_widths(&features, chosen.cpu, function);
        let word = if platform.is_64_bit { Ty::S64 } else { Ty::S32 };
        let probe_interval = probe_interval(platform, function)?;
        Ok(Self {
            platform,
            word,
            word_size: Size::of(word),
            probe_interval,
            features,
            vector_bits,
            preferred_bits,
            may_realign: function.get("no-realign-stack").is_none(),
            calls_fentry: function.get("fentry-call") == Some("true"),
            entry_nops: function
                .get("patchable-function-entry")
                .map_or(0, |it| it.parse().unwrap_or(0)),
            clearing: Clearing::parse(function.get("zero-call-used-regs"))?,
        })
    }

    #[inline]
    pub fn has(&self, feature: Feature) -> bool {
        self.features.has(feature)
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

    /// Whether values are kept or passed in `xmm` registers.
    pub fn has_sse_registers(&self) -> bool {
        self.has(if self.is_64_bit() { SSE } else { SSE2 })
    }

    /// Whether an instruction of this length can have an EVEX encoding.
    #[inline]
    pub fn has_evex(&self, length: Length) -> bool {
        self.has(if matches!(length, Length::X | Length::Y) { AVX512VL } else { AVX512 })
    }

    /// Whether it has all 32 vector registers. Without `avx512vl` nothing narrow could reach the upper 16.
    #[inline]
    pub fn has_high_vectors(&self) -> bool {
        self.has(AVX512VL) && self.is_64_bit()
    }

    /// The vector and mask registers that values may take.
    pub fn vector_registers(&self) -> RegSet {
        let kinds = [
            (self.has_sse_registers(), XMMS),
            (self.has_high_vectors(), HIGH_XMMS),
            (self.has(AVX512), MASKS),
        ];
        let all =
            kinds.into_iter().filter(|kind| kind.0).fold(RegSet::EMPTY, |all, kind| all | kind.1);
        if self.is_64_bit() { all } else { all.without(EXTENDED) }
    }

    /// Whether floats are computed on the x87, and yet passed in `xmm` registers.
    #[inline]
    pub fn passes_cells_in_sse(&self) -> bool {
        !self.has(SSE2) && self.has_sse_registers() && self.has(X87)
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

fn features(platform: Platform, chosen: Features) -> Result<FeatureSet> {
    if platform.is_64_bit && FEATURES.cpu(chosen.cpu).is_none() {
        let help = "name a level such as x86-64-v2, and add features with -mattr";
        return Err(Error::new(format!("unknown x86 CPU `{}`", chosen.cpu)).with_help(help));
    }
    let (of_triple, other_mode): (&[_], _) = match platform.is_64_bit {
        true => (&[MODE_64, X87, CX8, SSE2], MODE_32),
        false => (&[MODE_32], MODE_64),
    };
    let mut features = chosen.resolve(&FEATURES, of_triple.iter().copied());
    if let Some(name) = FEATURES.refused(&features) {
        return Err(Error::new(format!("`{name}` is not supported on x86")));
    }
    if features.has(other_mode) {
        let message = format!("the feature `{}` contradicts the triple", FEATURES.name(other_mode));
        return Err(Error::new(message));
    }
    if platform.is_64_bit || features.has(SSE) {
        FEATURES.toggle(&mut features, CMOV, true);
    }
    if features.has(SOFT_FLOAT) {
        FEATURES.toggle(&mut features, X87, false);
        FEATURES.toggle(&mut features, SSE, false);
    }
    Ok(features)
}

/// [`Subtarget::vector_bits`] and [`Subtarget::preferred_bits`]. As in LLVM, `zmm` registers are left
/// alone where narrower ones are preferred, unless the function's source has a vector that needs one.
fn vector_widths(features: &FeatureSet, cpu: &str, function: &FunctionAttributes) -> [u32; 2] {
    let number = |name| function.get(name).and_then(|text| text.parse::<u32>().ok());
    let tuned = FEATURES.cpu(function.get("tune-cpu").unwrap_or(cpu)).unwrap_or_default();
    // These are Intel's cores with AVX-512, which slow down for it. AMD's have SSE4a.
    let slows_down = tuned.has(AVX512VL) && !FEATURES.has(&tuned, "sse4a") && cpu != "novalake";
    let preferred = number("prefer-vector-width").filter(|&bits| bits != 0).unwrap_or(match () {
        _ if features.has(PREFERS_128) => 128,
        _ if features.has(PREFERS_256) || slows_down => 256,
        _ => 512,
    });
    let needs_512 = preferred >= 512
        || !features.has(AVX512VL)
        || number("min-legal-vector-width").is_none_or(|bits| bits > 256);
    let widest = match (features.has(AVX512) && needs_512, features.has(AVX)) {
        (true, _) => 512,
        (_, true) => 256,
        _ => 128,
    };
    [widest, 1 << preferred.clamp(128, widest).ilog2()]
}

fn probe_interval(platform: Platform, function: &FunctionAttributes) -> Result<Option<u32>> {
    let always = platform.windows.is_some() && function.get("no-stack-arg-probe").is_none();
    match function.get("probe-stack") {
        None | Some("") if !always => Ok(None),
        // All that these routines do is to touch each page.
        None
        | Some("" | "inline-asm" | "__zig_probe_stack" | "__rust_probestack" | "__probestack") => {
            let chosen = function.get("stack-probe-size").and_then(|text| text.parse().ok());
            Ok(Some(chosen.unwrap_or(4096u32).clamp(16, 1 << 30) & !15))
        }
        Some(name) => Err(Error::new(format!("probing the stack with `{name}` is not supported"))
            .with_help("use \"probe-stack\"=\"inline-asm\"")),
    }
}
