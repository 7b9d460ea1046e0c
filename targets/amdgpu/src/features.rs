//! The features and CPUs of RDNA 3. Those that only other generations have are left unknown.

use target::{Feature, FeatureRows, FeatureTable};

pub const CU_MODE: Feature = FEATURES.feature("cumode");

pub static FEATURES: FeatureTable = FeatureTable::new(FeatureRows {
    honoured: "cumode wavefrontsize32;",
    extensions: "
        16-bit-insts atomic-fadd-rtn-insts atomic-fmin-fmax-global-f32 ci-insts cube-insts
        cvt-norm-insts cvt-pknorm-vop2-insts dl-insts dot5-insts dot7-insts dot8-insts dot9-insts
        dot10-insts dot12-insts dpp gfx8-insts gfx9-insts gfx10-insts gfx10-3-insts gfx11-insts gws
        image-insts lerp-inst qsad-insts sad-insts;",
    tuning: "load-store-opt promote-alloca real-true16 unaligned-access-mode;",
    refused: "precise-memory sramecc tgsplit wavefrontsize16 wavefrontsize64 xnack;",
    cpus: "generic gfx1100 gfx1101 gfx1102 gfx1103: wavefrontsize32;",
});
