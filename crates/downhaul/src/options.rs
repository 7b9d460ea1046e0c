//! The choices that a caller has, and how they combine with what the module says.

use std::num::NonZeroUsize;

use basis::{Arch, Triple};
use ir::{Flag, Module};

/// Defines a public choice, with the names that the command line has for its values. The internal
/// type of the same name stays free to change.
macro_rules! choice {
    (
        $(#[$attribute:meta])*
        $choice:ident { $($(#[$value_attribute:meta])* $value:ident = $name:literal,)* }
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum $choice {
            $($(#[$value_attribute])* $value,)*
        }

        impl $choice {
            /// Each value, with its name on the command line.
            pub const NAMES: &[(&str, Self)] = &[$(($name, Self::$value)),*];
        }
    };
    (internal $(#[$attribute:meta])*
        $choice:ident { $($(#[$value_attribute:meta])* $value:ident = $name:literal,)* }
    ) => {
        choice! { $(#[$attribute])* $choice { $($(#[$value_attribute])* $value = $name,)* } }

        impl $choice {
            fn internal(self) -> basis::$choice {
                match self {
                    $(Self::$value => basis::$choice::$value,)*
                }
            }
        }
    };
}

choice! {
    /// What to write.
    FileType {
        /// An ELF relocatable object.
        Object = "obj",
        /// Text for the GNU assembler.
        Assembly = "asm",
    }
}

choice! { internal
    /// Where the code may be loaded.
    RelocationModel {
        /// At an address that the linker chooses.
        Static = "static",
        /// Anywhere, in a shared library or a position-independent executable.
        Pic = "pic",
    }
}

choice! { internal
    /// How far apart code and data may lie. Each target has only some of these.
    CodeModel {
        /// Within 1 MiB.
        Tiny = "tiny",
        /// Within 2 GiB on x86-64, and 4 GiB on AArch64. It is RISC-V's `medlow`.
        Small = "small",
        /// In the top 2 GiB of the address space.
        Kernel = "kernel",
        /// Code as in the small model, and large data anywhere. It is RISC-V's `medany`.
        Medium = "medium",
        /// Anywhere.
        Large = "large",
    }
}

choice! { internal
    /// How floats are passed, on a target that has two ways.
    FloatAbi {
        /// In integer registers.
        Soft = "soft",
        /// In floating-point registers.
        Hard = "hard",
    }
}

choice! { internal
    /// Which functions keep a frame pointer that they do not need.
    FramePointer {
        /// None.
        None = "none",
        /// None, but the register is used for nothing else.
        Reserved = "reserved",
        /// Those that make calls.
        NonLeaf = "non-leaf",
        /// All.
        All = "all",
    }
}

choice! { internal
    /// Which multiplications and additions may be fused into one operation, which rounds once.
    FpContract {
        /// None. Only `llvm.fma` rounds once.
        Off = "off",
        /// Those of `llvm.fmuladd`.
        On = "on",
        /// Any. Downhaul fuses no more than with `On`.
        Fast = "fast",
    }
}

choice! { internal
    /// Whether the program may have threads.
    ThreadModel {
        /// It may.
        Posix = "posix",
        /// It has one. On ARM, as in LLVM, atomic operations then become plain ones.
        Single = "single",
    }
}

choice! { internal
    /// How much compile time to spend on faster code.
    OptLevel {
        /// The quickest compile.
        O0 = "0",
        /// As `-O1`.
        O1 = "1",
        /// As `-O2`.
        O2 = "2",
        /// As `-O3`.
        O3 = "3",
    }
}

choice! { internal
    /// How the sections of debug information are compressed.
    Compression {
        /// What every linker and debugger reads.
        Zlib = "zlib",
        /// Quicker to read, by binutils 2.40 or LLVM 16 and later.
        Zstd = "zstd",
    }
}

choice! {
    /// Where ARM's inline assembly may leave out the `it` before a conditional instruction.
    ImplicitIt {
        /// In both instruction sets.
        Always = "always",
        /// In neither.
        Never = "never",
        /// In A32.
        Arm = "arm",
        /// In Thumb.
        Thumb = "thumb",
    }
}

choice! {
    /// A point in the pipeline at which the code can be printed. The form of machine IR is for
    /// people, and may change in any release.
    Stage {
        /// LLVM IR without debug information, as the IR optimiser leaves it. This turns that on.
        OptimizeIr = "optimize-ir",
        /// Generic instructions, as translated from the IR.
        IrTranslator = "irtranslator",
        /// Only operations and types that the target has.
        Legalizer = "legalizer",
        /// Above `-O0`, with values numbered and sunk, loops reduced and accesses paired.
        Improve = "improve",
        /// Each value has a register bank.
        RegBankSelect = "regbankselect",
        /// The target's instructions, on virtual registers.
        InstructionSelect = "instruction-select",
        /// Physical registers.
        RegAlloc = "regalloc",
        /// With the frame laid out.
        PrologEpilog = "prologepilog",
    }
}

/// How to compile a module. The default is a position-independent object for the module's own
/// target, without optimisation.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// A target triple. Without one, the module's is used, or else the host's.
    pub triple: Option<String>,
    /// Replaces the triple's architecture, as `-march` does.
    pub arch: Option<String>,
    /// The CPU of functions that have no `"target-cpu"`. Empty means the target's oldest.
    pub cpu: String,
    /// A list such as `+avx2,-bmi`, applied after each function's `"target-features"`.
    pub features: String,
    /// Such a list for the module itself, and for functions that have no `"target-features"`.
    pub default_features: String,
    /// On RISC-V, MIPS and WebAssembly, an ABI such as `lp64d`. Empty means the module's, or else
    /// that of the triple and the features.
    pub abi: String,
    /// What to write.
    pub file_type: FileType,
    /// Where the code may be loaded.
    pub relocation_model: RelocationModel,
    /// Without one, the module's is used, or else the small model.
    pub code_model: Option<CodeModel>,
    /// Without one, the triple decides.
    pub float_abi: Option<FloatAbi>,
    /// For functions that have no `"frame-pointer"` attribute.
    pub frame_pointer: FramePointer,
    /// Which multiplications and additions may be fused.
    pub fp_contract: FpContract,
    /// Whether the program may have threads.
    pub thread_model: ThreadModel,
    /// WebAssembly's exceptions use `try` and `delegate`, and not `try_table` and `exnref`.
    pub wasm_legacy_exceptions: bool,
    /// On WebAssembly, `setjmp` and `longjmp` become exceptions.
    pub wasm_long_jumps: bool,
    /// On WebAssembly, a function may have several results: LLVM's ABI `experimental-mv`.
    pub wasm_multiple_results: bool,
    /// How much compile time to spend on faster code.
    pub opt_level: OptLevel,
    /// Optimises the IR itself first, as LLVM's middle end does. It is for IR that nothing has
    /// optimised yet.
    pub optimize_ir: bool,
    /// Lets the IR optimiser take a function with a name from the C library to be that function.
    pub simplify_library_calls: bool,
    /// Stops the IR optimiser after this many rewrites, to find one that is wrong. A warning names
    /// the last.
    pub optimize_ir_limit: Option<u64>,
    /// Gives each function a section of its own.
    pub function_sections: bool,
    /// Gives each variable a section of its own.
    pub data_sections: bool,
    /// Puts a global's name into that of its own section. Without it, an object is smaller.
    pub unique_section_names: bool,
    /// Adds `.llvm_addrsig` to an ELF object, with which a linker can safely fold equal sections.
    pub address_significance: bool,
    /// Reaches thread-local variables through `__emutls_get_address`. Without a choice, the triple
    /// decides.
    pub emulated_tls: Option<bool>,
    /// On x86, reaches a library's thread-local variables through descriptors, as AArch64 does.
    pub tls_descriptors: bool,
    /// In an ELF object for x86, lets a linker rewrite the loads from the GOT. It is on by default.
    pub relax_relocations: bool,
    /// Without one, only A32 may leave out `it`.
    pub implicit_it: Option<ImplicitIt>,
    /// Moves most debug information to [`Output::split_dwarf`](crate::Output::split_dwarf). The
    /// object says that a debugger finds that in the file of this name.
    pub split_dwarf: Option<String>,
    /// Compresses the debug information of an ELF object.
    pub debug_compression: Option<Compression>,
    /// Fills [`Output::stack_usage`](crate::Output::stack_usage).
    pub stack_usage: bool,
    /// Makes `unreachable` trap.
    pub trap_unreachable: bool,
    /// On MIPS, whose division does not trap by itself, tests each divisor for zero.
    pub check_zero_division: bool,
    /// Adds `.debug_aranges` to the debug information, as rustc does.
    pub debug_aranges: bool,
    /// Checks the IR first. Without the check, wrong IR gives wrong code, an error or a crash.
    pub verify: bool,
    /// The most threads to use, or one for each processor. The output does not depend on it.
    pub threads: Option<NonZeroUsize>,
    /// Checks machine IR after each stage.
    pub verify_mir: bool,
    /// Makes the output the machine IR after this stage.
    pub stop_after: Option<Stage>,
    /// Fills [`Output::trace`](crate::Output::trace).
    pub print_after_all: bool,
    /// Fills [`Output::times`](crate::Output::times).
    pub time_passes: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            triple: None,
            arch: None,
            cpu: String::new(),
            features: String::new(),
            default_features: String::new(),
            abi: String::new(),
            file_type: FileType::Object,
            relocation_model: RelocationModel::Pic,
            code_model: None,
            float_abi: None,
            frame_pointer: FramePointer::None,
            fp_contract: FpContract::On,
            thread_model: ThreadModel::Posix,
            wasm_legacy_exceptions: true,
            wasm_long_jumps: false,
            wasm_multiple_results: false,
            opt_level: OptLevel::O0,
            optimize_ir: false,
            simplify_library_calls: true,
            optimize_ir_limit: None,
            function_sections: false,
            data_sections: false,
            unique_section_names: true,
            address_significance: false,
            emulated_tls: None,
            tls_descriptors: false,
            relax_relocations: true,
            implicit_it: None,
            split_dwarf: None,
            debug_compression: None,
            stack_usage: false,
            trap_unreachable: false,
            check_zero_division: true,
            debug_aranges: false,
            verify: true,
            threads: None,
            verify_mir: false,
            stop_after: None,
            print_after_all: false,
            time_passes: false,
        }
    }
}

impl Stage {
    /// The code generator's stage of the same name.
    fn internal(self) -> Option<basis::Stage> {
        let name = Self::NAMES.iter().find(|entry| entry.1 == self)?.0;
        basis::Stage::ALL.into_iter().find(|stage| stage.name() == name)
    }
}

impl Options {
    pub(crate) fn optimizes_ir(&self) -> bool {
        self.optimize_ir || self.stop_after == Some(Stage::OptimizeIr)
    }

    /// Fills in what the caller left to the module.
    pub(crate) fn resolve(&self, module: &Module) -> ir::Result<basis::Options> {
        let mut options = basis::Options::new(self.resolve_triple(module)?);
        options.cpu = if self.cpu == "native" { host_cpu() } else { &self.cpu }.to_owned();
        options.features = self.features.clone();
        options.default_features = self.default_features.clone();
        options.abi = self.abi.clone();
        if !self.abi.is_empty()
            && !matches!(options.triple.arch, Arch::RiscV { .. } | Arch::Mips { .. } | Arch::Wasm32)
        {
            let error = ir::Error::new(format!(
                "only RISC-V, MIPS and WebAssembly take `-target-abi={}`",
                self.abi
            ));
            return Err(error.with_help("the triple and `-float-abi` choose the ABI"));
        }
        options.relocation_model = match self.relocation_model.internal() {
            // All its code is position-independent, and finds every thread's variable in one way.
            _ if options.triple.is_macos() || options.triple.arch == Arch::AmdGpu => {
                basis::RelocationModel::Pic
            }
            basis::RelocationModel::Pic if module.int_flag("PIE Level") != 0 => {
                basis::RelocationModel::Pie
            }
            model => model,
        };
        let code_model = self.code_model.or_else(|| code_model_of(module));
        options.code_model = code_model.unwrap_or(CodeModel::Small).internal();
        if options.triple.is_macos() && options.code_model != basis::CodeModel::Small {
            return Err(ir::Error::new("only the small code model is supported on macOS"));
        }
        options.float_abi = self.float_abi.map(FloatAbi::internal);
        options.frame_pointer = self.frame_pointer.internal();
        options.fp_contract = self.fp_contract.internal();
        options.thread_model = self.thread_model.internal();
        options.wasm.exception_references = !self.wasm_legacy_exceptions;
        options.wasm.long_jumps = self.wasm_long_jumps;
        options.wasm.multiple_results = self.wasm_multiple_results;
        options.opt_level = self.opt_level.internal();
        options.function_sections = self.function_sections;
        options.data_sections = self.data_sections;
        options.unique_section_names = self.unique_section_names;
        options.address_significance = self.address_significance;
        options.tls_descriptors = self.tls_descriptors;
        options.relax_relocations = self.relax_relocations;
        let implicit_it = ImplicitIt::NAMES.iter().find(|it| Some(it.1) == self.implicit_it);
        options.implicit_it = implicit_it.map(|entry| entry.0);
        options.split_dwarf = self.split_dwarf.is_some() && module.debug.is_present();
        if options.split_dwarf && self.file_type == FileType::Assembly {
            return Err(ir::Error::new("split DWARF in assembly output is not supported"));
        }
        options.debug_compression = self.debug_compression.map(Compression::internal);
        options.stack_usage = self.stack_usage;
        options.trap_unreachable = self.trap_unreachable;
        options.check_zero_division = self.check_zero_division;
        options.assembly = self.file_type == FileType::Assembly;
        options.verify_mir = self.verify_mir;
        options.stop_after = self.stop_after.and_then(Stage::internal);
        options.print_after_all = self.print_after_all;
        options.time_passes = self.time_passes;
        Ok(options)
    }

    fn resolve_triple(&self, module: &Module) -> ir::Result<Triple> {
        // llvmlite writes this for a module that has no target.
        let is_given =
            |triple: &&String| !["", "unknown-unknown-unknown"].contains(&triple.as_str());
        let named = [&self.triple, &module.triple].into_iter().flatten().find(is_given);
        let triple = match named {
            Some(triple) => Triple::parse(triple)?,
            None => Triple::parse(&format!("{}-{HOST_SYSTEM}", std::env::consts::ARCH))?,
        };
        match &self.arch {
            Some(arch) => triple.with_arch(arch),
            None => Ok(triple),
        }
    }
}

const HOST_SYSTEM: &str = cfg_select! {
    target_os = "macos" => "apple-darwin",
    target_env = "msvc" => "pc-windows-msvc",
    windows => "pc-windows-gnu",
    _ => "unknown-linux-gnu",
};

/// The flag's numbers are in the order of [`CodeModel::NAMES`].
fn code_model_of(module: &Module) -> Option<CodeModel> {
    let &Flag::Int(number) = module.flag("Code Model")? else { return None };
    CodeModel::NAMES.get(usize::try_from(number).ok()?).map(|entry| entry.1)
}

/// The highest level of the x86-64 psABI that the host reaches.
#[cfg(target_arch = "x86_64")]
fn host_cpu() -> &'static str {
    macro_rules! has {
        ($($feature:tt),*) => { $(std::is_x86_feature_detected!($feature))&&* };
    }
    if !has!("cmpxchg16b", "popcnt", "ssse3", "sse4.1", "sse4.2") {
        "x86-64"
    } else if !has!("avx2", "bmi1", "bmi2", "f16c", "fma", "lzcnt", "movbe") {
        "x86-64-v2"
    } else if !has!("avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl") {
        "x86-64-v3"
    } else {
        "x86-64-v4"
    }
}

#[cfg(not(target_arch = "x86_64"))]
fn host_cpu() -> &'static str {
    "generic"
}
