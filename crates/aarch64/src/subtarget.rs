//! The CPU, features and hardening of one function.

use codegen::{CodeModel, Feature, Features, Options};
use ir::{Error, Flag, FunctionAttributes, Module, Result};
use mir::RegSet;

use crate::regs::x;

#[derive(Clone, Copy, Debug)]
pub struct Subtarget {
    /// It has floating-point and NEON registers.
    pub has_simd: bool,
    /// It has the atomic instructions of Armv8.1.
    pub has_lse: bool,
    pub strict_align: bool,
    /// A 64-bit multiply-add must not directly follow a memory access.
    pub has_erratum_835769: bool,
    /// Addresses take 64 bits, and are not reached from the program counter.
    pub large_addresses: bool,
    pub reserved: RegSet,
    pub protection: Protection,
    /// The distance between stack probes, if the function wants them.
    pub probe_bytes: Option<u32>,
}

/// Which functions sign their return address.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Signing {
    #[default]
    None,
    /// Those that store it.
    NonLeaf,
    All,
}

/// What `-mbranch-protection` asks for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Protection {
    pub signing: Signing,
    pub b_key: bool,
    /// Whatever an indirect branch may reach starts with `bti`.
    pub marks_targets: bool,
}

const FP: u64 = 1;
const NEON: u64 = 1 << 1;
const LSE: u64 = 1 << 2;
const STRICT_ALIGN: u64 = 1 << 3;
const ERRATUM_835769: u64 = 1 << 4;
/// Any architecture from Armv8.1 on.
const LATER: u64 = 1 << 5;

const fn feature(name: &'static str, bit: u64, implies: u64) -> Feature {
    Feature { name, bit, implies }
}

const FEATURES: [Feature; 6] = [
    feature("fp-armv8", FP, 0),
    feature("neon", NEON, FP),
    feature("lse", LSE, 0),
    feature("strict-align", STRICT_ALIGN, 0),
    feature("fix-cortex-a53-835769", ERRATUM_835769, 0),
    feature("v8.1a", LATER, LSE),
];

/// The CPUs that implement only Armv8.0.
const FIRST_CPUS: &str = "generic cortex-a34 cortex-a35 cortex-a53 cortex-a57 cortex-a72 \
    cortex-a73 apple-a7 apple-a8 apple-a9 apple-a10 cyclone exynos-m3 falkor kryo thunderx \
    thunderxt81 thunderxt83 thunderxt88";
/// How the names of the others start.
const LATER_CPUS: &str = "a64fx ampere1 apple- c1- carmel cobalt- cortex-a cortex-r82 cortex-x \
    exynos-m fujitsu- gb10 grace neoverse- olympus oryon- saphira thunderx2 thunderx3 tsv110";

/// How the names start of features that change the ABI or the hardening of code. Those that only
/// add instructions, such as `sve`, are accepted and not used.
const REFUSED_FEATURES: [&str; 7] = [
    "call-saved-x",
    "harden-sls-blr",
    "harden-sls-retbr",
    "reserve-lr",
    "soft-float",
    "tagged-globals",
    "tpidr",
];

/// The same for function attributes: SME state, and pointer authentication beyond returns.
const REFUSED_ATTRIBUTES: [&str; 3] = ["aarch64", "ptrauth-", "branch-protection-pauth-lr"];

const REFUSED_MODULE_FLAGS: [&str; 4] = [
    "aarch64-elf-pauthabi-platform",
    "branch-protection-pauth-lr",
    "ptrauth-elf-got",
    "ptrauth-sign-personality",
];

fn unsupported(what: &str, name: &str) -> Error {
    Error::new(format!("unsupported AArch64 {what} `{name}`"))
}

pub fn check_module(options: &Options, module: &Module) -> Result<()> {
    if matches!(options.code_model, CodeModel::Kernel | CodeModel::Medium) {
        let name = format!("{:?}", options.code_model).to_lowercase();
        return Err(unsupported("code model", &name).with_help("use tiny, small or large"));
    }
    if let Some(name) = REFUSED_MODULE_FLAGS.iter().find(|name| module.int_flag(name) != 0) {
        return Err(unsupported("module flag", name));
    }
    match module.flag("stack-protector-guard") {
        Some(Flag::String(place)) if &**place != "global" => {
            Err(unsupported("stack protector guard", place))
        }
        _ => Ok(()),
    }
}

impl Protection {
    /// A flag of 1 speaks for every function. Clang writes 2, and gives each its own attributes.
    pub fn of_module(module: &Module) -> Self {
        let asks = |flag| module.int_flag(flag) == 1;
        Self {
            signing: match (asks("sign-return-address"), asks("sign-return-address-all")) {
                (false, _) => Signing::None,
                (true, false) => Signing::NonLeaf,
                (true, true) => Signing::All,
            },
            b_key: asks("sign-return-address-with-bkey"),
            marks_targets: asks("branch-target-enforcement"),
        }
    }

    fn of_function(self, function: &FunctionAttributes) -> Result<Self> {
        Ok(Self {
            signing: match function.get("sign-return-address") {
                None => self.signing,
                Some("none") => Signing::None,
                Some("non-leaf") => Signing::NonLeaf,
                Some("all") => Signing::All,
                Some(other) => return Err(unsupported("scope of return-address signing", other)),
            },
            b_key: match function.get("sign-return-address-key") {
                None => self.b_key,
                Some("a_key") => false,
                Some("b_key") => true,
                Some(other) => return Err(unsupported("key for return-address signing", other)),
            },
            marks_targets: function
                .get("branch-target-enforcement")
                .map_or(self.marks_targets, |value| value != "false"),
        })
    }
}

impl Subtarget {
    pub fn new(
        options: &Options,
        usual: Protection,
        function: &FunctionAttributes,
    ) -> Result<Self> {
        let features = Features::new(options, function);
        let enabled = || features.toggles().filter(|toggle| features.get(toggle.0) == Some(true));
        let starts = |name: &str, prefixes: &[&str]| prefixes.iter().any(|it| name.starts_with(it));
        if let Some((name, _)) = enabled().find(|(name, _)| starts(name, &REFUSED_FEATURES)) {
            return Err(unsupported("feature", name));
        }
        if let Some((name, _)) =
            function.strings.iter().find(|it| starts(&it.0, &REFUSED_ATTRIBUTES))
        {
            return Err(unsupported("function attribute", name));
        }
        let is_later = |name: &str| starts(name, &["v8.", "v9"]);
        let architecture = if enabled().any(|(name, _)| is_later(name)) { LATER } else { 0 };
        let bits = features.resolve(&FEATURES, cpu_bits(features.cpu)? | architecture);
        if bits & (FP | NEON) == FP {
            return Err(unsupported("feature", "-neon").with_help("turn `fp-armv8` off as well"));
        }
        let mut reserved = RegSet::EMPTY;
        for (name, _) in enabled() {
            match name.strip_prefix("reserve-x").map(str::parse) {
                Some(Ok(number @ (9..=15 | 18 | 20..=28))) => reserved |= x(number).units(),
                Some(_) => return Err(unsupported("feature", name)),
                None => {}
            }
        }
        Ok(Self {
            has_simd: bits & NEON != 0,
            has_lse: bits & LSE != 0,
            strict_align: bits & STRICT_ALIGN != 0,
            has_erratum_835769: bits & ERRATUM_835769 != 0,
            large_addresses: options.code_model == CodeModel::Large && !options.is_pic(),
            reserved,
            protection: usual.of_function(function)?,
            probe_bytes: probe_bytes(function)?,
        })
    }
}

fn cpu_bits(cpu: &str) -> Result<u64> {
    if cpu.is_empty() || FIRST_CPUS.split_whitespace().any(|name| name == cpu) {
        Ok(NEON)
    } else if LATER_CPUS.split_whitespace().any(|family| cpu.starts_with(family)) {
        Ok(NEON | LATER)
    } else {
        Err(unsupported("CPU", cpu).with_help("use -mcpu=generic, and name features with -mattr"))
    }
}

/// The size is rounded down to one that a single `sub` can take from the stack pointer.
fn probe_bytes(function: &FunctionAttributes) -> Result<Option<u32>> {
    match function.get("probe-stack") {
        None => return Ok(None),
        Some("inline-asm") => {}
        Some(routine) => return Err(unsupported("stack probe routine", routine)),
    }
    let size = function.get("stack-probe-size").unwrap_or("4096");
    match size.parse::<u32>() {
        Ok(bytes @ ..4096) => Ok(Some(bytes.max(16) & !15)),
        Ok(bytes) => Ok(Some(bytes.min(0xff_f000) & !0xfff)),
        Err(_) => Err(unsupported("stack probe size", size)),
    }
}
