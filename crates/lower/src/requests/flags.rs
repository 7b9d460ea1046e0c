//! The entries of `!llvm.module.flags`.

use super::{Places, Request, Targets, honoured, inert, refused};

const CODE: Places = Places::CODE;
const OBJECT: Places = Places::OBJECT;
const X86: Targets = Targets::X86;
const AARCH64: Targets = Targets::AARCH64;
const ARM: Targets = Targets::ARM;
const RISCV: Targets = Targets::RISCV;

pub static MODULE_FLAGS: &[Request] = &[
    // Addresses. Each symbol says for itself whether it is local.
    honoured("PIE Level"),
    honoured("Code Model"),
    honoured("Large Data Threshold"),
    honoured("RtLibUseGOT"),
    inert("PIC Level"),
    inert("SemanticInterposition"),
    inert("direct-access-external-data"),
    // Conventions.
    honoured("NumRegisterParameters").on(X86),
    honoured("override-stack-alignment"),
    honoured("target-abi"),
    honoured("min_enum_size").on(ARM),
    honoured("wchar_size").on(ARM),
    // The features of functions say the same.
    inert("riscv-isa"),
    inert("SmallDataLimit"),
    inert("MaxTLSAlign"),
    inert("SkipRaxSetup"),
    // For functions that passes over IR make. Every function has attributes of its own.
    inert("frame-pointer"),
    inert("function_return_thunk_extern"),
    inert("uwtable"),
    // Debug information.
    honoured("CodeView"),
    honoured("Debug Info Version"),
    honoured("Dwarf Version"),
    honoured("DWARF64"),
    inert("debug-info-assignment-tracking"),
    // Hardening.
    honoured("cf-protection-branch").on(X86),
    honoured("cf-protection-return").on(X86),
    refused("cf-protection-branch", OBJECT, "-fcf-protection").on(RISCV),
    refused("cf-protection-return", OBJECT, "-fcf-protection").on(RISCV),
    honoured("indirect_branch_cs_prefix").on(X86),
    honoured("stack-protector-guard"),
    honoured("stack-protector-guard-offset"),
    honoured("stack-protector-guard-reg"),
    honoured("stack-protector-guard-symbol"),
    honoured("probe-stack").on(AARCH64.union(RISCV)),
    honoured("stack-probe-size").on(AARCH64.union(RISCV)),
    honoured("branch-target-enforcement").on(AARCH64),
    honoured("guarded-control-stack").on(AARCH64),
    honoured("sign-return-address").on(AARCH64),
    honoured("sign-return-address-all").on(AARCH64),
    honoured("sign-return-address-with-bkey").on(AARCH64),
    refused("branch-target-enforcement", CODE, "-mbranch-protection").on(ARM),
    refused("sign-return-address", CODE, "-mbranch-protection").on(ARM),
    refused("branch-protection-pauth-lr", OBJECT, "-mbranch-protection=pac-ret+pc").on(AARCH64),
    refused("aarch64-elf-pauthabi-platform", OBJECT, "-mabi=pauthtest").on(AARCH64),
    refused("ptrauth-elf-got", OBJECT, "-fptrauth-elf-got").on(AARCH64),
    refused("ptrauth-sign-personality", OBJECT, "-fptrauth-calls").on(AARCH64),
    refused("kcfi", CODE, "-fsanitize=kcfi"),
    // These only adjust what is refused, here or as an attribute or a feature.
    inert("aarch64-elf-pauthabi-version"),
    inert("kcfi-arity"),
    inert("kcfi-hash"),
    inert("kcfi-offset"),
    inert("tag-stack-memory-buildattr"),
    // Objective-C and Swift. Without the section, LLVM writes the others nowhere.
    refused("Objective-C Image Info Section", OBJECT, "-fobjc-runtime=macosx"),
    inert("Objective-C Class Properties"),
    inert("Objective-C GC Only"),
    inert("Objective-C Garbage Collection"),
    inert("Objective-C Image Info Version"),
    inert("Objective-C Is Simulated"),
    inert("Objective-C Version"),
    inert("Swift ABI Version"),
    inert("Swift Major Version"),
    inert("Swift Minor Version"),
    // For passes over IR, and advice for a linker's choice of order.
    inert("CFI Canonical Jump Tables"),
    inert("CG Profile"),
    inert("CSProfileSummary"),
    inert("Cross-DSO CFI"),
    inert("EnableSplitLTOUnit"),
    inert("LTOPostLink"),
    inert("MemProfProfileFilename"),
    inert("ProfileSummary"),
    inert("ThinLTO"),
    inert("UnifiedLTO"),
    inert("Virtual Function Elim"),
    inert("cfi-normalize-integers"),
    inert("nosanitize_address"),
    inert("nosanitize_hwaddress"),
    inert("openmp"),
    inert("openmp-device"),
    // For Windows and Apple's systems.
    inert("CodeViewGHash"),
    inert("SDK Version"),
    honoured("cfguard"),
    honoured("eh-asynch"),
    honoured("ehcontguard"),
    honoured("import-call-optimization"),
    honoured("ms-hotpatch"),
    inert("ms-kernel"),
    inert("ptrauth.abi-version"),
    honoured("winx64-eh-unwindv2"),
];
