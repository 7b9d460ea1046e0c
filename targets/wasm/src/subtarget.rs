//! What a module's features and options come to.

use basis::{Options, Os};
use ir::{Error, Flag, FunctionAttributes, Module, Result};
use rustc_hash::FxHashSet;
use target::{Feature, FeatureSet, Features};

use crate::features::*;
use crate::step::Reach;

#[derive(Clone, Copy)]
pub struct Subtarget {
    pub features: FeatureSet,
    pub is_pic: bool,
    pub is_emscripten: bool,
    /// A function may have several results.
    pub returns_many: bool,
    pub has_legacy_exceptions: bool,
    /// `setjmp` and `longjmp` become exceptions.
    pub lowers_long_jumps: bool,
}

impl Subtarget {
    /// An engine takes a module whole or not at all. So, as in `llc`, each function gets the
    /// features that any has.
    pub fn new(options: &Options, module: &Module) -> Result<Self> {
        let mut seen = FxHashSet::default();
        let own = module.globals.values().filter_map(|global| global.function());
        let own = own.map(|function| module.attributes[function.attributes].function);
        let own = own.filter(|&id| seen.insert(id)).map(|id| &module.function_attributes[id]);
        let own = own.filter(|it| it.get("target-cpu").or(it.get("target-features")).is_some());
        let resolve = |attributes| Features::new(options, attributes).resolve(&FEATURES, []);
        let none = FunctionAttributes::default();
        let union = own.map(resolve).reduce(|mut all, more| {
            more.iter().for_each(|feature| FEATURES.toggle(&mut all, feature, true));
            all
        });
        let mut features = union.unwrap_or_else(|| resolve(&none));
        for (wider, implied) in [
            (GC, REFERENCE_TYPES),
            (REFERENCE_TYPES, CALL_INDIRECT_OVERLONG),
            (BULK_MEMORY, BULK_MEMORY_OPT),
            (RELAXED_SIMD, SIMD128),
        ] {
            if features.has(wider) {
                FEATURES.toggle(&mut features, implied, true);
            }
        }
        let abi = match module.flag("target-abi") {
            Some(Flag::String(abi)) if options.abi.is_empty() => &**abi,
            _ => &options.abi,
        };
        let returns_many = match abi {
            "experimental-mv" => true,
            "" | "mvp" => options.wasm.multiple_results,
            _ => {
                return Err(Error::new(format!("unsupported WebAssembly ABI `{abi}`"))
                    .with_help("use mvp or experimental-mv"));
            }
        };
        if options.wasm.long_jumps {
            FEATURES.toggle(&mut features, EXCEPTION_HANDLING, true);
        }
        Ok(Self {
            features,
            is_pic: options.is_pic(),
            is_emscripten: options.triple.os == Os::Emscripten,
            returns_many: returns_many && features.has(MULTIVALUE),
            has_legacy_exceptions: !options.wasm.exception_references,
            lowers_long_jumps: options.wasm.long_jumps,
        })
    }

    #[inline]
    pub fn has(&self, feature: Feature) -> bool {
        self.features.has(feature)
    }

    /// Without it, a thread-local variable is an ordinary one.
    pub fn has_thread_storage(&self) -> bool {
        self.has(ATOMICS) && self.has(BULK_MEMORY)
    }

    /// Only Emscripten has thread-local variables in other modules.
    pub fn reach(&self, is_local: bool, is_function: bool, is_thread_local: bool) -> Reach {
        match (is_thread_local && self.has_thread_storage(), self.is_pic) {
            (true, true) if self.is_emscripten && !is_local => Reach::ThreadGot,
            (true, _) => Reach::FromThread,
            (_, false) => Reach::Absolute,
            _ if !is_local => Reach::Got,
            _ if is_function => Reach::FromTable,
            _ => Reach::FromMemory,
        }
    }

    pub fn require(&self, feature: Feature, user: &str) -> Result<()> {
        let name = FEATURES.name(feature);
        match self.has(feature) {
            true => Ok(()),
            false => Err(Error::new(format!("{user} needs the feature `{name}`"))
                .with_help(format!("add -mattr=+{name}"))),
        }
    }
}
