//! LLVM's own options, which come through clang's `-mllvm` and rustc's `-C llvm-args`.

use downhaul::{ImplicitIt, Options};

/// How those start that cannot change the meaning of what Downhaul does.
const PASSED: &[&str] = &[
    // Choices among the algorithms of LLVM's back end, which clang's driver makes.
    "aarch64-enable-global-merge",
    "arm-global-merge",
    "enable-machine-outliner",
    "treat-scalable-fixed-error-as-warning",
    // Inline assembly carries its own dialect.
    "x86-asm-syntax=att",
    // Small data on MIPS is a liberty, which is not taken.
    "mgpopt",
    "mips-ssection-threshold=0",
];

/// The same for the options of the middle end, whose passes have run.
const MIDDLE_END: &str = "
    adce- aggressive-instcombine alloc-token- argpromotion asan- attributor- basic-aa- bonus-inst-
    callsite-splitting- capture-tracking- chr- constraint-elimination- coro- debug-info-correlate
    dfa- dfsan- disable-auto-upgrade-debug-info disable-icp disable-licm-promotion disable-loop-idiom
    disable-preinline disable-vector-combine disable-vp do-counter-promotion dse- earlycse-
    enable-constraint-elimination enable-dfa-jump-thread enable-epilogue-vectorization enable-gvn-
    enable-interleaved-mem-accesses enable-knowledge-retention enable-load-pre enable-loop-
    enable-loopinterchange enable-masked-interleaved-mem-accesses enable-matrix
    enable-merge-functions enable-ml-inliner enable-name-compression enable-newgvn
    enable-nontrivial-unswitch enable-npm- enable-partial-inlining enable-pre enable-unroll-and-jam
    enable-value-profiling epilogue-vectorization- extra-vectorizer-passes force-attribute
    force-remove-attribute force-vector- funcspec- gvn- hot-callsite- hot-cold-split hwasan- icp-
    import- indvars- inline- inlinecold- inlinehint- instcombine- instrprof- ir-outlin
    jump-threading- licm- loop-distribute- loop-flatten- loop-idiom- loop-interchange-
    loop-predication- loop-vectorize- matrix- memdep- memprof- memssa- msan- nsan- openmp-opt- pgo-
    phi-node-folding-threshold polly pragma-unroll- prefer-predicate-over-epilogue preinline-
    profile-correlate rotation- runtime-counter-relocation runtime-memory-check-threshold
    sample-profile- sanitizer-coverage- scalar-evolution- scev- simplifycfg- slp- sroa- static-func-
    tsan- two-entry-phi-node-folding-threshold unroll- unswitch- vector-combine- vectorize-
    vectorizer- vp-counters-per-site vp-static-alloc wholeprogramdevirt-";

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
        "mno-check-zero-division" => options.check_zero_division = false,
        "trap-unreachable" => options.trap_unreachable = true,
        "x86-asm-syntax=intel" => return options.file_type == downhaul::FileType::Object,
        other if let Some(place) = other.strip_prefix("arm-implicit-it=") => {
            options.implicit_it = super::named(ImplicitIt::NAMES, place);
            return options.implicit_it.is_some();
        }
        other => {
            let mut starts = PASSED.iter().copied().chain(MIDDLE_END.split_ascii_whitespace());
            return starts.any(|start| other.starts_with(start));
        }
    }
    true
}
