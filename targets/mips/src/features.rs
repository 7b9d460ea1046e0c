//! The features and CPUs of MIPS.

use target::{Feature, FeatureRows, FeatureTable};

pub const R1: Feature = FEATURES.feature("mips32");
pub const R2: Feature = FEATURES.feature("mips32r2");
pub const R3: Feature = FEATURES.feature("mips32r3");
pub const R5: Feature = FEATURES.feature("mips32r5");
pub const MIPS64: Feature = FEATURES.feature("mips64");
pub const GP64: Feature = FEATURES.feature("gp64");
pub const OCTEON: Feature = FEATURES.feature("cnmips");
pub const OCTEON_PLUS: Feature = FEATURES.feature("cnmipsp");
pub const SYM32: Feature = FEATURES.feature("sym32");
pub const FP64: Feature = FEATURES.feature("fp64");
pub const FPXX: Feature = FEATURES.feature("fpxx");
pub const NO_ODD_SINGLES: Feature = FEATURES.feature("nooddspreg");
pub const SOFT_FLOAT: Feature = FEATURES.feature("soft-float");
pub const NAN2008: Feature = FEATURES.feature("nan2008");
pub const ABS2008: Feature = FEATURES.feature("abs2008");
pub const NO_ABICALLS: Feature = FEATURES.feature("noabicalls");
pub const XGOT: Feature = FEATURES.feature("xgot");
pub const LONG_CALLS: Feature = FEATURES.feature("long-calls");
pub const MSA: Feature = FEATURES.feature("msa");

/// `nomadd4`, `strict-align` and `use-compact-branches` bear only on instructions that are not used.
pub static FEATURES: FeatureTable = FeatureTable::new(FeatureRows {
    honoured: "
        mips32: mips2 mips3_32 mips4_32; mips32r2: mips32 mips3_32r2 mips4_32r2 mips5_32r2;
        mips32r3: mips32r2; mips32r5: mips32r3; p5600: mips32r5;
        mips64: mips5 mips32; mips64r2: mips64 mips32r2; mips64r3: mips64r2 mips32r3;
        mips64r5: mips64r3 mips32r5;
        gp64 fp64 fpxx nooddspreg soft-float nan2008 abs2008 noabicalls sym32 xgot long-calls;",
    extensions: "
        mips1 mips3_32 mips3_32r2 mips4_32 mips4_32r2 mips5_32r2; mips2: mips1;
        mips3: mips2 mips3_32 mips3_32r2 fp64 gp64; mips4: mips3 mips4_32 mips4_32r2;
        mips5: mips4 mips5_32r2; cnmips: mips64r2; cnmipsp: cnmips;
        crc dsp eva ginv mips3d msa mt vfpu virt; dspr2: dsp; dspr3: dspr2;",
    tuning: "nomadd4 strict-align use-compact-branches use-tcc-in-div;",
    refused: "
        i6400 i6500: mips64r6 msa; mips64r6: mips64r5 mips32r6;
        mips32r6: mips32r5 abs2008 fp64 nan2008;
        ptr64 mips16 micromips single-float use-indirect-jump-hazard;",
    cpus: "
        generic mips32: mips32; mips32r2: mips32r2; mips32r3: mips32r3; mips32r5: mips32r5;
        p5600: p5600; mips32r6: mips32r6;
        mips1: mips1; mips2: mips2; mips3: mips3; mips4: mips4; mips5: mips5;
        mips64: mips64; mips64r2: mips64r2; mips64r3: mips64r3; mips64r5: mips64r5;
        mips64r6: mips64r6; octeon: cnmips; octeon+: cnmipsp; i6400: i6400; i6500: i6500;",
});
