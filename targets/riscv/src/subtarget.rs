//! What is fixed for a module, and the features of one function.

use basis::{Arch, CodeModel, Options, Os};
use ir::{Align, Error, Flag, FunctionAttributes, Module, Result};
use mir::{RegSet, Symbol, Ty};
use target::{Feature, FeatureSet, Features};

use crate::features::*;
use crate::regs::{FLOATS, GENERAL, SAVED_FLOATS, TEMPORARIES, UPPER, x};

/// One of the standard ABIs, but for its word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Abi {
    Soft,
    Single,
    Double,
    /// Soft, with the 16 registers of the E base.
    Embedded,
}

impl Abi {
    const ALL: [Self; 4] = [Self::Soft, Self::Single, Self::Double, Self::Embedded];

    pub fn name(self, word: Ty) -> String {
        let stem = if word == Ty::S64 { "lp64" } else { "ilp32" };
        format!("{stem}{}", ["", "f", "d", "e"][self as usize])
    }

    /// The size of the widest float that travels in a floating-point register.
    pub fn float_bytes(self) -> u32 {
        match self {
            Self::Single => 4,
            Self::Double => 8,
            Self::Soft | Self::Embedded => 0,
        }
    }

    fn needed_feature(self) -> Option<Feature> {
        [None, Some(F), Some(D), None][self as usize]
    }
}

/// What all the functions of a module share.
#[derive(Clone, Copy, Debug)]
pub struct Platform {
    pub word: Ty,
    pub abi: Abi,
    /// Those that the object says that it needs: the command line's, and any that all functions have.
    pub features: FeatureSet,
    /// Those that some function has.
    pub used: FeatureSet,
    pub pic: bool,
    /// Symbols lie within 2 GiB of address zero: static code of the `medlow` model.
    pub is_low: bool,
    pub is_linux: bool,
    /// Where the stack guard is from the thread pointer, unless it is a global.
    pub guard_offset: Option<i32>,
    probes: bool,
    probe_size: u64,
}

fn unsupported(what: &str, name: &str) -> Error {
    Error::new(format!("unsupported RISC-V {what} `{name}`"))
}

/// Adds what follows from several features together, which no row can say.
fn complete(mut set: FeatureSet, word: Ty) -> FeatureSet {
    let is_narrow = word == Ty::S32;
    let mut add = |feature, test: &dyn Fn(&FeatureSet) -> bool| {
        if test(&set) {
            FEATURES.toggle(&mut set, feature, true);
        }
    };
    add(ZCD, &|set| set.has(C) && set.has(D));
    add(ZCF, &|set| set.has(C) && set.has(F) && is_narrow);
    add(C, &|set| {
        set.has(ZCA) && set.has(D) == set.has(ZCD) && (!is_narrow || set.has(F) == set.has(ZCF))
    });
    add(A, &|set| set.has(ZAAMO) && set.has(ZALRSC));
    add(B, &|set| set.has(ZBA) && set.has(ZBB) && set.has(ZBS));
    set
}

fn resolve(options: &Options, function: &FunctionAttributes, word: Ty) -> FeatureSet {
    let mut set = Features::new(options, function).resolve(&FEATURES, []);
    // A `.dwo` file has no relocations, so distances in code must be final.
    if options.split_dwarf {
        FEATURES.toggle(&mut set, RELAX, false);
    }
    complete(set, word)
}

fn names_features(function: &FunctionAttributes) -> bool {
    ["target-cpu", "target-features"].iter().any(|key| function.get(key).is_some())
}

fn asks_for_probes(routine: &str) -> Result<bool> {
    match routine {
        "" | "inline-asm" => Ok(!routine.is_empty()),
        _ => Err(unsupported("stack probe", routine)),
    }
}

fn string_flag<'m>(module: &'m Module, name: &str) -> &'m str {
    if let Some(Flag::String(text)) = module.flag(name) { text } else { "" }
}

impl Platform {
    pub fn new(options: &Options, module: &Module) -> Result<Self> {
        let is_64_bit = options.triple.arch == Arch::RiscV { is_64_bit: true };
        let word = if is_64_bit { Ty::S64 } else { Ty::S32 };
        if !matches!(options.code_model, CodeModel::Small | CodeModel::Medium) {
            let name = format!("{:?}", options.code_model).to_lowercase();
            let help = "use `small`, which is medlow, or `medium`, which is medany";
            return Err(unsupported("code model", &name).with_help(help));
        }
        let (mut features, mut used) = Self::survey(options, module, word);
        let abi = Self::choose_abi(options, module, word, &features)?;
        if let Some(needed) = abi.needed_feature() {
            FEATURES.toggle(&mut features, needed, true);
        }
        features = complete(features, word);
        used = used | features;
        let guard =
            ["", "-reg"].map(|end| string_flag(module, &format!("stack-protector-guard{end}")));
        Ok(Self {
            word,
            abi,
            features,
            used,
            pic: options.is_pic(),
            is_low: !options.is_pic() && options.code_model == CodeModel::Small,
            is_linux: options.triple.os == Os::Linux,
            guard_offset: match guard {
                ["tls", "" | "tp"] => Some(module.int_flag("stack-protector-guard-offset") as i32),
                ["" | "global", _] if options.triple.is_android() => Some(-0x18),
                ["" | "global", _] => None,
                ["tls", other] | [other, _] => {
                    return Err(unsupported("stack protector guard", other));
                }
            },
            probes: asks_for_probes(string_flag(module, "probe-stack"))?,
            probe_size: module
                .flag("stack-probe-size")
                .map_or(4096, |_| module.int_flag("stack-probe-size")),
        })
    }

    /// The features that the command line or every function has, and those that any has.
    fn survey(options: &Options, module: &Module, word: Ty) -> (FeatureSet, FeatureSet) {
        let functions = module.globals.values().filter_map(|global| global.function());
        let mut ids: Vec<_> =
            functions.map(|it| module.attributes[it.attributes].function).collect();
        ids.sort_unstable_by_key(|id| id.as_u32());
        ids.dedup();
        let all = ids.into_iter().map(|id| &module.function_attributes[id]);
        let mut named: Vec<_> = all.filter(|function| names_features(function)).collect();
        named.dedup_by_key(|function| Features::new(options, function));
        let sets: Vec<_> = named.iter().map(|function| resolve(options, function, word)).collect();
        let used = sets.iter().fold(FeatureSet::EMPTY, |all, &set| all | set);
        let mut common = resolve(options, &FunctionAttributes::default(), word);
        for feature in used.iter().filter(|&it| sets.iter().all(|set| set.has(it))) {
            FEATURES.toggle(&mut common, feature, true);
        }
        (common, used)
    }

    /// As in `llc`, the features of the command line decide if nothing names an ABI.
    fn choose_abi(options: &Options, module: &Module, word: Ty, set: &FeatureSet) -> Result<Abi> {
        let name = match (&*options.abi, string_flag(module, "target-abi")) {
            ("", "") => {
                let own = resolve(options, &FunctionAttributes::default(), word);
                let rows = [
                    (set.has(E), Abi::Embedded),
                    (own.has(D), Abi::Double),
                    (own.has(F), Abi::Single),
                ];
                return Ok(rows.into_iter().find(|row| row.0).map_or(Abi::Soft, |row| row.1));
            }
            (name, "") | ("", name) => name,
            (name, stated) if name == stated => name,
            (name, stated) => {
                let message =
                    format!("`-target-abi` is `{name}`, but the module is for `{stated}`");
                return Err(Error::new(message));
            }
        };
        Abi::ALL.into_iter().find(|abi| abi.name(word) == name).ok_or_else(|| {
            let names = Abi::ALL.map(|abi| abi.name(word)).join(", ");
            unsupported("ABI", name).with_help(format!("this target has {names}"))
        })
    }

    #[inline]
    pub fn is_64_bit(&self) -> bool {
        self.word == Ty::S64
    }

    pub fn stack_align(&self) -> Align {
        Align::covering(if self.abi == Abi::Embedded { self.word.bytes().into() } else { 16 })
    }

    /// Whether code can name a symbol's address itself, and need not load it from the GOT. A missing
    /// weak symbol is zero, which may be far from the code.
    #[inline]
    pub fn is_direct(&self, symbol: &Symbol) -> bool {
        self.is_low
            || (symbol.dso_local || !self.pic) && !symbol.undefined_weak && !symbol.is_number
    }
}

/// The mode to which an interrupt handler returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interrupt {
    Machine,
    Supervisor,
}

#[derive(Clone, Copy, Debug)]
pub struct Subtarget {
    pub platform: Platform,
    pub features: FeatureSet,
    /// Those that the CPU has and that may be allocated.
    pub registers: RegSet,
    pub interrupt: Option<Interrupt>,
    /// The distance between stack probes, if the function wants them. It is half of what may be left
    /// untouched, so that a fixed frame and a dynamic alloca can each leave as much.
    pub probe_step: Option<u32>,
    /// The no-ops of a patchable entry.
    pub entry_nops: u16,
    /// Zeros are counted by the exponent of a double. Off Linux, the FPU may not have been turned on.
    pub counts_by_exponent: bool,
}

impl Subtarget {
    pub fn new(
        options: &Options,
        platform: Platform,
        function: &FunctionAttributes,
    ) -> Result<Self> {
        let features = match names_features(function) {
            true => resolve(options, function, platform.word),
            false => platform.features,
        };
        check(&platform, &features)?;
        let names = features.iter().map(|feature| FEATURES.name(feature));
        let reserved = names.filter_map(|name| name.strip_prefix("reserve-x")?.parse().ok());
        let general = if features.has(E) { GENERAL.without(UPPER) } else { GENERAL };
        let general = reserved.fold(general, |set, number| set.without(x(number).units()));
        let probe_size = match function.get("stack-probe-size") {
            Some(size) => size.parse().map_err(|_| unsupported("stack probe size", size))?,
            None => platform.probe_size,
        };
        let probes = function.get("probe-stack").map_or(Ok(platform.probes), asks_for_probes)?;
        Ok(Self {
            platform,
            features,
            registers: if features.has(F) { general | FLOATS } else { general },
            interrupt: match function.get("interrupt") {
                None => None,
                Some("" | "machine") => Some(Interrupt::Machine),
                Some("supervisor") => Some(Interrupt::Supervisor),
                Some(other) => return Err(unsupported("kind of interrupt handler", other)),
            },
            probe_step: probes.then_some((probe_size / 2).clamp(16, 2048) as u32 & !15),
            entry_nops: function
                .get("patchable-function-entry")
                .map_or(0, |it| it.parse().unwrap_or(0)),
            counts_by_exponent: platform.is_linux
                && platform.is_64_bit()
                && features.has(D)
                && !features.has(ZBB)
                && !function.flags.contains(ir::FunctionFlags::NO_IMPLICIT_FLOAT),
        })
    }

    #[inline]
    pub fn has(&self, feature: Feature) -> bool {
        self.features.has(feature)
    }

    /// Whether a callee keeps only the low half of a double in a saved register.
    pub fn halves_saved_doubles(&self) -> bool {
        self.platform.abi == Abi::Single && self.has(D)
    }

    /// What a call by the C convention may change.
    pub fn clobbers(&self) -> RegSet {
        match self.platform.abi {
            Abi::Single | Abi::Double => TEMPORARIES,
            Abi::Soft => TEMPORARIES | SAVED_FLOATS,
            Abi::Embedded => TEMPORARIES | SAVED_FLOATS | UPPER,
        }
    }
}

fn check(platform: &Platform, features: &FeatureSet) -> Result<()> {
    if let Some(name) = FEATURES.refused(features) {
        let error = unsupported("feature", name);
        return Err(match FEATURES.has(features, "zve32x") {
            true => {
                error.with_help("Downhaul lacks the vector extension: leave it out of `-march`")
            }
            false => error,
        });
    }
    let other_width = if platform.is_64_bit() { IS_32_BIT } else { IS_64_BIT };
    let abi = platform.abi.name(platform.word);
    let message = match platform.abi.needed_feature() {
        _ if features.has(other_width) => {
            format!("the CPU is `{}`, but the triple is not", FEATURES.name(other_width))
        }
        Some(needed) if !features.has(needed) => {
            format!("the ABI `{abi}` needs the feature `{}`", FEATURES.name(needed))
        }
        _ if features.has(E) && platform.abi != Abi::Embedded => {
            format!("the ABI `{abi}` needs the registers that the feature `e` takes away")
        }
        _ if features.has(D) && platform.abi == Abi::Embedded && !platform.is_64_bit() => {
            format!("the ABI `{abi}` cannot be used with the feature `d`")
        }
        _ => return Ok(()),
    };
    Err(Error::new(message))
}
