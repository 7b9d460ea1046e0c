//! What the user chose, after the driver has filled in what the module's flags say.

use crate::Triple;

#[derive(Clone, Debug)]
pub struct Options {
    pub triple: Triple,
    /// `-mcpu`, or empty. Read it through `target::Features`.
    pub cpu: String,
    /// `-mattr`, as `+a,-b`. Read it through `target::Features`.
    pub features: String,
    /// Stands in for a missing `"target-features"`.
    pub default_features: String,
    /// RISC-V's `-target-abi`, or empty.
    pub abi: String,
    pub relocation_model: RelocationModel,
    pub code_model: CodeModel,
    /// `None` leaves it to the triple: see [`Options::hard_float_abi`].
    pub float_abi: Option<FloatAbi>,
    /// For functions that have no `"frame-pointer"`.
    pub frame_pointer: FramePointer,
    pub fp_contract: FpContract,
    pub thread_model: ThreadModel,
    pub wasm: WasmOptions,
    pub opt_level: OptLevel,
    pub function_sections: bool,
    pub data_sections: bool,
    /// A section for one global has that global's name in its own.
    pub unique_section_names: bool,
    /// The object lists the symbols whose addresses matter.
    pub address_significance: bool,
    /// x86 reaches a library's thread-local variables through descriptors.
    pub tls_descriptors: bool,
    /// On x86, a linker may rewrite a load from the GOT.
    pub relax_relocations: bool,
    /// The value of GNU `as`'s `-mimplicit-it`.
    pub implicit_it: Option<&'static str>,
    pub split_dwarf: bool,
    pub debug_compression: Option<Compression>,
    /// Each function reports the size of its frame.
    pub stack_usage: bool,
    /// `unreachable` becomes a trap instead of nothing.
    pub trap_unreachable: bool,
    /// On MIPS, a division by zero traps.
    pub check_zero_division: bool,
    /// The output is assembly text, so each function needs its listing.
    pub assembly: bool,
    pub verify_mir: bool,
    /// The output is the MIR after this stage.
    pub stop_after: Option<Stage>,
    pub print_after_all: bool,
    /// Each function gets an explanation. The output is then not usable.
    pub explain: bool,
    pub time_passes: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RelocationModel {
    #[default]
    Static,
    Pic,
    /// Position-independent, and known to end up in an executable.
    Pie,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CodeModel {
    Tiny,
    #[default]
    Small,
    Kernel,
    Medium,
    Large,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct WasmOptions {
    /// Exceptions use `try_table` and `exnref`, not the legacy instructions.
    pub exception_references: bool,
    /// `setjmp` and `longjmp` become exceptions.
    pub long_jumps: bool,
    /// The ABI is `experimental-mv`.
    pub multiple_results: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compression {
    Zlib,
    Zstd,
}

/// Whether floats are passed in integer or in floating-point registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatAbi {
    Soft,
    Hard,
}

/// Which functions keep a frame pointer that they do not need.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FramePointer {
    #[default]
    None,
    /// None do, but the register is never allocated.
    Reserved,
    NonLeaf,
    All,
}

/// Which multiplications and additions may be fused, and so round once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FpContract {
    Off,
    /// Those of `llvm.fmuladd`.
    #[default]
    On,
    Fast,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ThreadModel {
    #[default]
    Posix,
    /// Nothing runs beside the program, so atomic operations are plain ones.
    Single,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum OptLevel {
    #[default]
    O0,
    O1,
    O2,
    O3,
}

/// The points of the pipeline at which MIR can be printed, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    IrTranslator,
    Legalizer,
    Improve,
    RegBankSelect,
    InstructionSelect,
    RegAlloc,
    PrologEpilog,
}

impl Stage {
    pub const ALL: [Self; 7] = [
        Self::IrTranslator,
        Self::Legalizer,
        Self::Improve,
        Self::RegBankSelect,
        Self::InstructionSelect,
        Self::RegAlloc,
        Self::PrologEpilog,
    ];

    /// The name that `-stop-after` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::IrTranslator => "irtranslator",
            Self::Legalizer => "legalizer",
            Self::Improve => "improve",
            Self::RegBankSelect => "regbankselect",
            Self::InstructionSelect => "instruction-select",
            Self::RegAlloc => "regalloc",
            Self::PrologEpilog => "prologepilog",
        }
    }
}

impl Options {
    /// Static, unoptimised code in an object.
    pub fn new(triple: Triple) -> Self {
        Self {
            triple,
            cpu: String::new(),
            features: String::new(),
            default_features: String::new(),
            abi: String::new(),
            relocation_model: RelocationModel::default(),
            code_model: CodeModel::default(),
            float_abi: None,
            frame_pointer: FramePointer::default(),
            fp_contract: FpContract::default(),
            thread_model: ThreadModel::default(),
            wasm: WasmOptions::default(),
            opt_level: OptLevel::default(),
            function_sections: false,
            data_sections: false,
            unique_section_names: true,
            address_significance: false,
            tls_descriptors: false,
            relax_relocations: true,
            implicit_it: None,
            split_dwarf: false,
            debug_compression: None,
            stack_usage: false,
            trap_unreachable: false,
            check_zero_division: true,
            assembly: false,
            verify_mir: false,
            stop_after: None,
            print_after_all: false,
            explain: false,
            time_passes: false,
        }
    }

    /// Whether the code is position-independent, in a library or an executable.
    pub fn is_pic(&self) -> bool {
        self.relocation_model != RelocationModel::Static
    }

    /// On a target with two float ABIs, whether the C convention uses floating-point registers.
    pub fn hard_float_abi(&self) -> bool {
        self.float_abi.map_or(self.triple.hard_float, |abi| abi == FloatAbi::Hard)
    }
}
