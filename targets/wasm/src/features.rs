//! The features and CPUs of WebAssembly.

use target::{Feature, FeatureRows, FeatureTable};

pub const ATOMICS: Feature = FEATURES.feature("atomics");
pub const BULK_MEMORY: Feature = FEATURES.feature("bulk-memory");
pub const BULK_MEMORY_OPT: Feature = FEATURES.feature("bulk-memory-opt");
pub const CALL_INDIRECT_OVERLONG: Feature = FEATURES.feature("call-indirect-overlong");
pub const EXCEPTION_HANDLING: Feature = FEATURES.feature("exception-handling");
pub const GC: Feature = FEATURES.feature("gc");
pub const MULTIVALUE: Feature = FEATURES.feature("multivalue");
pub const NONTRAPPING_FPTOINT: Feature = FEATURES.feature("nontrapping-fptoint");
pub const REFERENCE_TYPES: Feature = FEATURES.feature("reference-types");
pub const RELAXED_SIMD: Feature = FEATURES.feature("relaxed-simd");
pub const SIGN_EXT: Feature = FEATURES.feature("sign-ext");
pub const SIMD128: Feature = FEATURES.feature("simd128");
pub const TAIL_CALL: Feature = FEATURES.feature("tail-call");
pub const FP16: Feature = FEATURES.feature("fp16");

pub static FEATURES: FeatureTable = FeatureTable::new(FeatureRows {
    honoured: "
        atomics bulk-memory bulk-memory-opt call-indirect-overlong exception-handling multivalue
        nontrapping-fptoint reference-types relaxed-simd sign-ext simd128 tail-call;",
    extensions: "extended-const fp16 gc multimemory mutable-globals wide-arithmetic;",
    tuning: "",
    refused: "",
    cpus: "
        mvp;
        generic: bulk-memory bulk-memory-opt call-indirect-overlong multivalue mutable-globals
            nontrapping-fptoint reference-types sign-ext;
        lime1: bulk-memory-opt call-indirect-overlong extended-const multivalue mutable-globals
            nontrapping-fptoint sign-ext;
        bleeding-edge: @generic atomics exception-handling extended-const fp16 gc multimemory
            relaxed-simd simd128 tail-call;",
});
