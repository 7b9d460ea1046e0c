//! The features and CPUs of 32-bit Arm.

use target::{Feature, FeatureRows, FeatureTable};

pub const V4T: Feature = FEATURES.feature("v4t");
pub const V5T: Feature = FEATURES.feature("v5t");
pub const V5TE: Feature = FEATURES.feature("v5te");
pub const V6: Feature = FEATURES.feature("v6");
pub const V6K: Feature = FEATURES.feature("v6k");
pub const V6M: Feature = FEATURES.feature("v6m");
/// Armv8-M Baseline has these, and so does all of Thumb-2: `movw`, `movt`, `cbz` and `b.w`.
pub const BASELINE: Feature = FEATURES.feature("v8m");
pub const MAINLINE: Feature = FEATURES.feature("v8m.main");
pub const V8_1M: Feature = FEATURES.feature("v8.1m.main");
pub const V6T2: Feature = FEATURES.feature("v6t2");
pub const V7: Feature = FEATURES.feature("v7");
pub const V8: Feature = FEATURES.feature("v8");
pub const V8_1: Feature = FEATURES.feature("v8.1a");
pub const V8_3: Feature = FEATURES.feature("v8.3a");
pub const V9: Feature = FEATURES.feature("v9a");
pub const A_PROFILE: Feature = FEATURES.feature("aclass");
pub const R_PROFILE: Feature = FEATURES.feature("rclass");
pub const M_PROFILE: Feature = FEATURES.feature("mclass");
pub const THUMB: Feature = FEATURES.feature("thumb-mode");
pub const NO_ARM: Feature = FEATURES.feature("noarm");
pub const THUMB_DIVIDE: Feature = FEATURES.feature("hwdiv");
pub const ARM_DIVIDE: Feature = FEATURES.feature("hwdiv-arm");
pub const CRC: Feature = FEATURES.feature("crc");
pub const DSP: Feature = FEATURES.feature("dsp");
pub const BARRIERS: Feature = FEATURES.feature("db");
pub const ACQUIRE_RELEASE: Feature = FEATURES.feature("acquire-release");
pub const PACBTI: Feature = FEATURES.feature("pacbti");
pub const MVE: Feature = FEATURES.feature("mve");
pub const MVE_FLOAT: Feature = FEATURES.feature("mve.fp");
pub const MULTIPROCESSING: Feature = FEATURES.feature("mp");
pub const TRUSTZONE: Feature = FEATURES.feature("trustzone");
pub const VIRTUALIZATION: Feature = FEATURES.feature("virtualization");

pub const FP_REGISTERS: Feature = FEATURES.feature("fpregs");
pub const FP16: Feature = FEATURES.feature("fp16");
pub const FP64: Feature = FEATURES.feature("fp64");
pub const D32: Feature = FEATURES.feature("d32");
pub const VFP2_SINGLE: Feature = FEATURES.feature("vfp2sp");
pub const VFP3_SINGLE: Feature = FEATURES.feature("vfp3d16sp");
pub const VFP4_SINGLE: Feature = FEATURES.feature("vfp4d16sp");
pub const FP_V8_SINGLE: Feature = FEATURES.feature("fp-armv8d16sp");
pub const NEON: Feature = FEATURES.feature("neon");
pub const CRYPTO: Feature = FEATURES.feature("crypto");
pub const AES: Feature = FEATURES.feature("aes");
pub const SHA2: Feature = FEATURES.feature("sha2");
pub const DOTPROD: Feature = FEATURES.feature("dotprod");
pub const I8MM: Feature = FEATURES.feature("i8mm");
pub const FULL_FP16: Feature = FEATURES.feature("fullfp16");
pub const BF16: Feature = FEATURES.feature("bf16");
pub const SOFT_FLOAT: Feature = FEATURES.feature("soft-float");

pub const STRICT_ALIGN: Feature = FEATURES.feature("strict-align");
pub const LONG_CALLS: Feature = FEATURES.feature("long-calls");
pub const EXECUTE_ONLY: Feature = FEATURES.feature("execute-only");
pub const ATOMICS_32: Feature = FEATURES.feature("atomics-32");
pub const NO_MOVT: Feature = FEATURES.feature("no-movt");
pub const AAPCS_FRAME_CHAIN: Feature = FEATURES.feature("aapcs-frame-chain");
pub const RESERVE_R9: Feature = FEATURES.feature("reserve-r9");
pub const READ_TPIDRURW: Feature = FEATURES.feature("read-tp-tpidrurw");
pub const READ_TPIDRURO: Feature = FEATURES.feature("read-tp-tpidruro");
pub const READ_TPIDRPRW: Feature = FEATURES.feature("read-tp-tpidrprw");

/// `vN` is a set of instructions, and `armvN` an architecture with what it has by default. The
/// last paragraph of `honoured`, `tuning` and `refused` has names that LLVM 22's `llc` lacks, and
/// a front end writes.
pub static FEATURES: FeatureTable = FeatureTable::new(FeatureRows {
    honoured: "
        v4t; v5t: v4t; v5te: v5t; v6: v5te; v6k: v6; v6t2: v6k v8m thumb2; v7: v6t2 v7clrex;
        v8: v7 acquire-release perfmon; v8.1a: v8; v9a: v8.5a;
        v6m: v6; v8m: v6m; v8m.main: v7; v8.1m.main: v8m.main;
        aclass rclass mclass thumb-mode noarm hwdiv hwdiv-arm mp trustzone;
        virtualization: hwdiv hwdiv-arm;

        armv4; armv4t: v4t; armv5t: v5t; armv5te armv5tej: v5te; xscale iwmmxt iwmmxt2: armv5te;
        armv6: v6 dsp; armv6j: armv6; armv6k: v6k; armv6kz: v6k trustzone; armv6t2: v6t2 dsp;
        armv7-a: v7 aclass db dsp perfmon vfp3; armv7k armv7s: armv7-a;
        armv7ve: v7 aclass db dsp mp neon perfmon trustzone virtualization;
        armv7-r: v7 rclass db dsp hwdiv perfmon;
        armv8-r: v8 rclass crc db dfb dsp fp-armv8d16sp mp virtualization;
        armv8-a: v8 aclass crc crypto db dsp fp-armv8 mp trustzone virtualization;
        armv8.1-a: v8.1a aclass crc crypto db dsp fp-armv8 mp trustzone virtualization;
        armv8.2-a: v8.2a aclass crc crypto db dsp fp-armv8 mp ras trustzone virtualization;
        armv8.3-a: v8.3a aclass crc crypto db dsp fp-armv8 mp ras trustzone virtualization;
        armv8.4-a: v8.4a aclass crc crypto db dsp fp-armv8 mp ras trustzone virtualization;
        armv8.5-a: v8.5a aclass crc crypto db dsp fp-armv8 mp ras trustzone virtualization;
        armv8.6-a: v8.6a aclass crc crypto db dsp fp-armv8 mp ras trustzone virtualization;
        armv8.7-a: v8.7a aclass crc crypto db dsp fp-armv8 mp ras trustzone virtualization;
        armv8.8-a: v8.8a aclass crc crypto db dsp fp-armv8 mp ras trustzone virtualization;
        armv8.9-a: v8.9a aclass crc crypto db dsp fp-armv8 mp ras trustzone virtualization;
        armv9-a: v9a aclass crc db dsp fp-armv8 mp ras trustzone virtualization;
        armv9.1-a: v9.1a aclass crc db dsp fp-armv8 mp ras trustzone virtualization;
        armv9.2-a: v9.2a aclass crc db dsp fp-armv8 mp ras trustzone virtualization;
        armv9.3-a: v9.3a aclass crc crypto db dsp fp-armv8 mp ras trustzone virtualization;
        armv9.4-a: v9.4a aclass crc db dsp fp-armv8 mp ras trustzone virtualization;
        armv9.5-a: v9.5a aclass crc db dsp fp-armv8 mp ras trustzone virtualization;
        armv9.6-a: v9.6a aclass crc db dsp fp-armv8 mp ras trustzone virtualization;
        armv9.7-a: v9.7a aclass crc db dsp fp-armv8 mp ras trustzone virtualization;
        armv6-m armv6s-m: v6m mclass noarm thumb-mode db strict-align;
        armv7-m: v7 mclass noarm thumb-mode db hwdiv;
        armv7e-m: v7 mclass noarm thumb-mode db dsp hwdiv;
        armv8-m.base: v8m mclass noarm thumb-mode 8msecext acquire-release db hwdiv strict-align
            v7clrex;
        armv8-m.main: v8m.main mclass noarm thumb-mode 8msecext acquire-release db hwdiv;
        armv8.1-m.main: v8.1m.main mclass noarm thumb-mode 8msecext acquire-release db hwdiv lob
            ras;

        soft-float fpregs d32 fp16; fpregs16 fpregs64: fpregs; fp64: fpregs64;
        vfp2sp: fpregs; vfp2: vfp2sp fp64;
        vfp3d16sp: vfp2sp; vfp3sp: vfp3d16sp d32; vfp3d16: vfp3d16sp vfp2; vfp3: vfp3d16 vfp3sp;
        vfp4d16sp: vfp3d16sp fp16; vfp4sp: vfp4d16sp vfp3sp; vfp4d16: vfp4d16sp vfp3d16;
        vfp4: vfp4d16 vfp4sp vfp3;
        fp-armv8d16sp: vfp4d16sp; fp-armv8sp: fp-armv8d16sp vfp4sp;
        fp-armv8d16: fp-armv8d16sp vfp4d16; fp-armv8: fp-armv8d16 fp-armv8sp vfp4;
        neon: vfp3; bf16: neon; fullfp16: fp-armv8d16sp fpregs16;

        strict-align long-calls no-movt aapcs-frame-chain reserve-r9 atomics-32 read-tp-tpidrurw
        read-tp-tpidruro read-tp-tpidrprw execute-only;

        read-tp-hard: read-tp-tpidruro; aapcs-frame-chain-leaf: aapcs-frame-chain;",
    extensions: "
        mve: v8.1m.main dsp fpregs16 fpregs64; mve.fp: mve fullfp16; 8msecext;
        v8.2a: v8.1a; v8.3a: v8.2a; v8.4a: v8.3a dotprod; v8.5a: v8.4a sb; v8.6a: v8.5a bf16 i8mm;
        v8.7a: v8.6a; v8.8a: v8.7a; v8.9a: v8.8a clrbhb;
        v9.1a: v9a v8.6a; v9.2a: v9.1a v8.7a; v9.3a: v9.2a v8.8a; v9.4a: v9.3a v8.9a; v9.5a: v9.4a;
        v9.6a: v9.5a; v9.7a: v9.6a;
        acquire-release clrbhb crc db dfb dsp lob pacbti perfmon ras sb thumb2 v7clrex;
        aes dotprod i8mm sha2: neon; crypto: aes sha2; fp16fml: fullfp16;
        exynos: crc crypto hwdiv hwdiv-arm;
        cde: v8m.main; cdecp0 cdecp1 cdecp2 cdecp3 cdecp4 cdecp5 cdecp6 cdecp7: cde;",
    tuning: "
        a5 a7 a8 a9 a12 a15 a17 a32 a35 a53 a55 a57 a72 a73 a75 a76 a77 a78c cortex-a78
        cortex-a78ae cortex-a510 cortex-a710 cortex-x1 cortex-x1c krait kryo m3 m7 m55 m85
        neoverse-v1 r4 r5 r7 r52 r52plus swift

        32bit avoid-movs-shop avoid-muls avoid-partial-cpsr big-endian-instructions branch-align-64
        cheap-predicable-cpsr disable-postra-scheduler dont-widen-vmovs expand-fp-mlx
        fix-cmse-cve-2021-35465 fix-cortex-a57-aes-1742098 fpao fuse-aes fuse-literals
        harden-sls-nocomdat loop-align muxed-units mve1beat mve2beat mve4beat neon-fpmovs neonfp
        no-branch-predictor no-bti-at-return-twice no-neg-immediates nonpipelined-vfp prefer-ishst
        prefer-vmovsr prof-unpr ret-addr-stack slow-fp-brcc slow-load-D-subreg slow-odd-reg
        slow-vdup32 slow-vgetlni32 slowfpvfmx slowfpvmlx splat-vfp-neon use-mipipeliner use-misched
        vldn-align vmlx-forwarding vmlx-hazards wide-stride-vfp zcz

        soft-float-abi;",
    refused: "
        harden-sls-blr harden-sls-retbr;

        armv2 armv2a armv3 armv3m nacl-trap;",
    cpus: "
        generic;
        arm8 arm810 strongarm strongarm110 strongarm1100 strongarm1110: armv4;
        arm7tdmi arm7tdmi-s arm710t arm720t arm9 arm9tdmi arm920 arm920t arm922t arm940t
            ep9312: armv4t;
        arm10tdmi arm1020t: armv5t;
        arm9e arm926ej-s arm946e-s arm966e-s arm968e-s arm10e arm1020e arm1022e xscale
            iwmmxt: armv5te;
        arm1136j-s: armv6; arm1136jf-s: armv6 vfp2; mpcorenovfp: armv6k; mpcore: armv6k vfp2;
        arm1176jz-s: armv6kz; arm1176jzf-s: armv6kz vfp2;
        arm1156t2-s: armv6t2; arm1156t2f-s: armv6t2 vfp2;

        cortex-a8: armv7-a trustzone;
        cortex-a9: @cortex-a8 fp16 mp;
        cortex-a5: @cortex-a9 vfp4;
        cortex-a7 cortex-a12 cortex-a15 cortex-a17: @cortex-a5 virtualization;
        krait: armv7-a hwdiv hwdiv-arm vfp4;
        swift: @krait mp;
        cortex-a32 cortex-a35 cortex-a53 cortex-a57 cortex-a72 cortex-a73 cyclone kryo: armv8-a;
        cortex-a55 cortex-a75 neoverse-n1: armv8.2-a dotprod;
        cortex-a76 cortex-a76ae cortex-a77 cortex-a78 cortex-a78ae cortex-a78c cortex-x1
            cortex-x1c: @cortex-a55 fullfp16;
        cortex-a510 cortex-a710 neoverse-n2: armv9-a bf16 fp16fml i8mm;
        neoverse-v1: armv8.4-a bf16 fullfp16 i8mm;
        exynos-m3: armv8-a exynos; exynos-m4 exynos-m5: @cortex-a76 exynos;

        cortex-r4: armv7-r; cortex-r4f: armv7-r vfp3d16; cortex-r5: @cortex-r4f hwdiv-arm;
        cortex-r7 cortex-r8: @cortex-r5 fp16 mp; cortex-r52 cortex-r52plus: armv8-r fp-armv8 neon;

        cortex-m0 cortex-m0plus cortex-m1 sc000: armv6-m; cortex-m23: armv8-m.base no-movt;
        cortex-m3 sc300: armv7-m; cortex-m4: armv7e-m vfp4d16sp; cortex-m7: armv7e-m fp-armv8d16;
        cortex-m33 cortex-m35p star-mc1: armv8-m.main dsp fp-armv8d16sp;
        cortex-m55: armv8.1-m.main fp-armv8d16 mve.fp;
        cortex-m52 cortex-m85 star-mc3: @cortex-m55 pacbti;",
});
