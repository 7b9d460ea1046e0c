//! LLVM's own options, which come through clang's `-mllvm` and rustc's `-C llvm-args`.

use downhaul::Options;

/// How those start that cannot change the meaning of what Downhaul does.
const PASSED: &[&str] = &[
    // Choices among the algorithms of LLVM's back end, which clang's driver makes.
    "aarch64-enable-global-merge",
    "arm-global-merge",
    "enable-machine-outliner",
    "treat-scalable-fixed-error-as-warning",
    // Inline assembly carries its own dialect.
    "x86-asm-syntax=att",
    // These steer passes on the IR, which have run.
    "asan-",
    "import-instr-limit",
    "inline-threshold",
    "inlinehint-threshold",
    "instrprof-",
    "msan-",
    "pgo-warn-",
    "runtime-counter-relocation",
    "sanitizer-coverage-",
    "tsan-",
    "unroll-",
];

/// Whether the option is honoured or passed.
pub fn apply(options: &mut Options, option: &str) -> bool {
    match option.trim_start_matches('-') {
        "generate-arange-section" => options.debug_aranges = true,
        "wasm-enable-eh" => {}
        "wasm-enable-sjlj" => options.wasm_long_jumps = true,
        "wasm-use-legacy-eh" | "wasm-use-legacy-eh=true" | "wasm-use-legacy-eh=1" => {
            options.wasm_legacy_exceptions = true
        }
        "wasm-use-legacy-eh=false" | "wasm-use-legacy-eh=0" => {
            options.wasm_legacy_exceptions = false
        }
        "trap-unreachable" => options.trap_unreachable = true,
        "x86-asm-syntax=intel" => return options.file_type == downhaul::FileType::Object,
        other => return PASSED.iter().any(|start| other.starts_with(start)),
    }
    true
}
