//! The CPU, features and hardening of one function.

use basis::{CodeModel, Options};
use ir::{Error, Flag, FunctionAttributes, Module, Result};
use machine::Clearing;
use mir::RegSet;
use target::{Feature, FeatureSet, Features};

use crate::features::*;
use crate::regs::x;

#[derive(Clone, Copy, Debug)]
pub struct Subtarget {
    pub features: FeatureSet,
    pub is_macos: bool,
    /// It has floating-point and NEON registers.
    pub has_simd: bool,
    pub has_sve: bool,
    /// It has the atomic instructions of Armv8.1.
    pub has_lse: bool,
    /// An aligned `ldp` is indivisible.
    pub has_lse2: bool,
    pub strict_align: bool,
    /// A 64-bit multiply-add must not directly follow a memory access.
    pub has_erratum_835769: bool,
    /// Addresses take 64 bits, and are not reached from the program counter.
    pub large_addresses: bool,
    pub reserved: RegSet,
    pub protection: Protection,
    /// The distance between stack probes, if the function wants them.
    pub probe_bytes: Option<u32>,
    /// The no-ops of a patchable entry.
    pub entry_nops: u16,
    pub clearing: Option<Clearing>,
}

/// The system may change `x18` at any time, and `x29` must always lead to a frame record.
const RESERVED_ON_MACOS: RegSet = RegSet::of(&[x(18), x(29)]);

/// Which functions sign their return address.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Signing {
    #[default]
    None,
    /// Those that store it.
    NonLeaf,
    All,
}

/// What `-mbranch-protection` and `-fstack-clash-protection` ask for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Protection {
    pub signing: Signing,
    pub b_key: bool,
    /// Whatever an indirect branch may reach starts with `bti`.
    pub marks_targets: bool,
    probes: bool,
    probe_size: u64,
}

fn unsupported(what: &str, name: &str) -> Error {
    Error::new(format!("unsupported AArch64 {what} `{name}`"))
}

pub fn check_module(options: &Options, module: &Module) -> Result<()> {
    if matches!(options.code_model, CodeModel::Kernel | CodeModel::Medium) {
        let name = format!("{:?}", options.code_model).to_lowercase();
        return Err(unsupported("code model", &name).with_help("use tiny, small or large"));
    }
    if let Some(Flag::String(routine)) = module.flag("probe-stack") {
        asks_for_probes(routine)?;
    }
    match module.flag("stack-protector-guard") {
        Some(Flag::String(place)) if !["global", "sysreg"].contains(&&**place) => {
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
            probes: matches!(module.flag("probe-stack"), Some(Flag::String(how)) if !how.is_empty()),
            probe_size: module
                .flag("stack-probe-size")
                .map_or(4096, |_| module.int_flag("stack-probe-size")),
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
            probes: function.get("probe-stack").map_or(Ok(self.probes), asks_for_probes)?,
            probe_size: match function.get("stack-probe-size") {
                None => self.probe_size,
                Some(size) => size.parse().map_err(|_| unsupported("stack probe size", size))?,
            },
        })
    }

    /// The size is rounded down to one that a single `sub` can take from the stack pointer.
    fn probe_bytes(self) -> Option<u32> {
        self.probes.then_some(match self.probe_size {
            bytes @ ..4096 => bytes.max(16) as u32 & !15,
            bytes => bytes.min(0xff_f000) as u32 & !0xfff,
        })
    }
}

impl Subtarget {
    pub fn new(
        options: &Options,
        usual: Protection,
        function: &FunctionAttributes,
    ) -> Result<Self> {
        let chosen = Features::new(options, function);
        let platform = FEATURES.find("reserve-x18").filter(|_| options.triple.is_android());
        let features = chosen.resolve(&FEATURES, platform);
        if let Some(name) = FEATURES.refused(&features) {
            return Err(unsupported("feature", name));
        }
        if features.has(FP) && !features.has(NEON) {
            return Err(unsupported("feature", "-neon").with_help("turn `fp-armv8` off as well"));
        }
        if features.has(FP) && chosen.soft_float {
            let error = unsupported("function attribute", "use-soft-float");
            return Err(error.with_help("turn `fp-armv8` off"));
        }
        let is_macos = options.triple.is_macos();
        let protection = usual.of_function(function)?;
        Ok(Self {
            features,
            has_simd: features.has(NEON),
            has_sve: features.has(SVE) && features.has(NEON),
            has_lse: features.has(LSE),
            has_lse2: features.has(LSE2),
            strict_align: features.has(STRICT_ALIGN),
            has_erratum_835769: features.has(ERRATUM_835769),
            large_addresses: options.code_model == CodeModel::Large && !options.is_pic(),
            is_macos,
            reserved: reserved(features) | if is_macos { RESERVED_ON_MACOS } else { RegSet::EMPTY },
            protection,
            probe_bytes: protection.probe_bytes(),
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

    /// Refuses the intrinsic of this name if the function lacks a feature.
    pub fn require(&self, intrinsic: &str, feature: Feature) -> Result<()> {
        let missing = || asimd::missing_feature(intrinsic, FEATURES.name(feature));
        self.has(feature).then_some(()).ok_or_else(missing)
    }

    /// The same for anything else.
    pub fn require_for(&self, what: impl std::fmt::Display, feature: Feature) -> Result<()> {
        let name = FEATURES.name(feature);
        match self.has(feature) {
            true => Ok(()),
            false => Err(Error::new(format!("{what} needs the feature `{name}`"))
                .with_help(format!("add `+{name}` to the function's features"))),
        }
    }
}

fn reserved(features: FeatureSet) -> RegSet {
    let names = features.iter().map(|feature| FEATURES.name(feature));
    let numbers = names.filter_map(|name| name.strip_prefix("reserve-x")?.parse().ok());
    numbers.fold(RegSet::EMPTY, |reserved, number| reserved | x(number).units())
}

fn asks_for_probes(routine: &str) -> Result<bool> {
    match routine {
        "" | "inline-asm" => Ok(!routine.is_empty()),
        _ => Err(unsupported("stack probe routine", routine)),
    }
}
