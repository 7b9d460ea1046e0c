//! The features and CPUs of AArch64.

use target::{Feature, FeatureRows, FeatureTable};

pub const FP: Feature = FEATURES.feature("fp-armv8");
pub const NEON: Feature = FEATURES.feature("neon");
pub const LSE: Feature = FEATURES.feature("lse");
pub const LSE2: Feature = FEATURES.feature("lse2");
pub const AES: Feature = FEATURES.feature("aes");
pub const BF16: Feature = FEATURES.feature("bf16");
pub const CRC: Feature = FEATURES.feature("crc");
pub const DOTPROD: Feature = FEATURES.feature("dotprod");
pub const FAMINMAX: Feature = FEATURES.feature("faminmax");
pub const FP8: Feature = FEATURES.feature("fp8");
pub const FP16FML: Feature = FEATURES.feature("fp16fml");
pub const FPTOINT: Feature = FEATURES.feature("fptoint");
pub const FULLFP16: Feature = FEATURES.feature("fullfp16");
pub const GCS: Feature = FEATURES.feature("gcs");
pub const I8MM: Feature = FEATURES.feature("i8mm");
pub const JSCONV: Feature = FEATURES.feature("jsconv");
pub const LS64: Feature = FEATURES.feature("ls64");
pub const LUT: Feature = FEATURES.feature("lut");
pub const MOPS: Feature = FEATURES.feature("mops");
pub const MTE: Feature = FEATURES.feature("mte");
pub const RAND: Feature = FEATURES.feature("rand");
pub const RDM: Feature = FEATURES.feature("rdm");
pub const SHA2: Feature = FEATURES.feature("sha2");
pub const SHA3: Feature = FEATURES.feature("sha3");
pub const SM4: Feature = FEATURES.feature("sm4");
pub const SVE: Feature = FEATURES.feature("sve");
pub const SVE2: Feature = FEATURES.feature("sve2");
pub const SVE_BITPERM: Feature = FEATURES.feature("sve-bitperm");
pub const COMPLEX: Feature = FEATURES.feature("complxnum");
pub const STRICT_ALIGN: Feature = FEATURES.feature("strict-align");
pub const ERRATUM_835769: Feature = FEATURES.feature("fix-cortex-a53-835769");

/// The last paragraph of each kind has names that only earlier versions of LLVM have.
pub static FEATURES: FeatureTable = FeatureTable::new(FeatureRows {
    honoured: "
        fp-armv8 lse strict-align fix-cortex-a53-835769; neon: fp-armv8;
        thunderx3t110: strict-align;
        reserve-x9 reserve-x10 reserve-x11 reserve-x12 reserve-x13 reserve-x14 reserve-x15
        reserve-x18 reserve-x20 reserve-x21 reserve-x22 reserve-x23 reserve-x24 reserve-x25
        reserve-x26 reserve-x27 reserve-x28;",
    extensions: "
        v8a: el2vmsa el3;
        v8.1a: v8a crc lor lse pan rdm vh;
        v8.2a: v8.1a ccpp pan-rwv ras uaops;
        v8.3a: v8.2a complxnum jsconv pauth rcpc;
        v8.4a: v8.3a am dit dotprod flagm lse2 mpam nv rcpc-immo sel2 tlb-rmi tracev8.4;
        v8.5a: v8.4a altnzcv bti ccdp fptoint predres sb specrestrict;
        v8.6a: v8.5a amvs bf16 ecv fgt i8mm;
        v8.7a: v8.6a hcx wfxt xs;
        v8.8a: v8.7a hbc mops nmi;
        v8.9a: v8.8a chk clrbhb cssc prfm-slc-target rasv2 specres2;
        v9a: v8.5a; v9.1a: v9a v8.6a; v9.2a: v9.1a v8.7a; v9.3a: v9.2a v8.8a; v9.4a: v9.3a v8.9a;
        v9.5a: v9.4a cpa; v9.6a: v9.5a cmpbr lsui occmo; v9.7a: v9.6a f16f32dot fprcvt sve2p3;
        v8r: CONTEXTIDREL2 ccpp crc dit flagm lse pan-rwv pauth ras rcpc-immo sel2 specrestrict
            tlb-rmi tracev8.4 uaops;
        oryon-1: v8.6a aes fp16fml perfmon sha3 sm4 spe;

        CONTEXTIDREL2 all am brbe bti btie ccidx ccpp chk clrbhb cmh cmpbr cpa crc cssc dit ecv
        el2vmsa el3 fgt flagm fpac gcie hbc hcx lor ls64 lscp lse2 lsui mops mpam mpamv2 mte nmi nv
        occmo pan pauth pauth-lr pcdphint perfmon poe2 pops predres prfm-slc-target rand ras rcpc
        rme sb sel2 spe spe-eef specrestrict ssbs tev the tlb-rmi tlbid tlbiw tracev8.4 trbe uaops
        wfxt xs;
        altnzcv: flagm; amvs: am; ccdp: ccpp; ete: trbe; ite: ete; gcs: chk; lse128: lse;
        d128: lse128; mec: rme; mops-go: mops mte; mtetc: mte; pan-rwv: pan; rasv2: ras;
        rcpc-immo: rcpc; rcpc3: rcpc-immo; specres2: predres; vh: CONTEXTIDREL2;

        fprcvt fptoint fullfp16 jsconv lsfe: fp-armv8;
        aes bf16 complxnum dotprod faminmax fp8 i8mm lut rdm sha2 sm4: neon;
        crypto: aes sha2; sha3: sha2; fp16fml f16f32dot f16f32mm f16mm: fullfp16 neon;
        fp8dot2 fp8dot4 fp8fma f8f16mm f8f32mm: fp8;

        sve: fullfp16; sve2 f32mm f64mm sve-b16mm sve-f16f32mm: sve;
        sve2p1: sve2; sve2p2: sve2p1; sve2p3: sve2p2;
        sve-aes2 sve-b16b16 sve-bfscale sve-bitperm; sve-aes: aes; sve-sha3: sha3; sve-sm4: sm4;
        sve2-aes: sve2 sve-aes; sve2-bitperm: sve2 sve-bitperm; sve2-sha3: sve2 sve-sha3;
        sve2-sm4: sve2 sve-sm4;
        sme: bf16 fullfp16; sme2 sme-f64f64 sme-i16i64: sme; sme-fa64: sme sve2;
        sme2p1 sme-f16f16 sme-lutv2 sme-mop4 sme-tmop ssve-fexpa: sme2;
        sme2p2: sme2p1; sme2p3: sme2p2; sme-b16b16: sme2 sve-b16b16; ssve-aes: sme2 sve-aes;
        ssve-bitperm: sme2 sve-bitperm;
        sme-f8f16 sme-f8f32 ssve-fp8dot2 ssve-fp8dot4 ssve-fp8fma: sme2 fp8;

        apple-a7-sysreg b16b16 streaming-sve tme; sme-f64: sme-f64f64; sme-i64: sme-i16i64;",
    tuning: "
        a35 a53 a55 a57 a64fx a65 a72 a73 a75 a76 a77 a78 a78ae a78c a320 a510 a520 a520ae a710
        a715 a720 a720ae ampere1 ampere1a ampere1b ampere1c apple-a7 apple-a10 apple-a11 apple-a12
        apple-a13 apple-a14 apple-a15 apple-a16 apple-a17 apple-m4 apple-m5 c1-nano c1-premium
        c1-pro c1-ultra carmel cortex-a725 cortex-r82 cortex-r82ae cortex-x1 cortex-x2 cortex-x3
        cortex-x4 cortex-x925 exynosm3 exynosm4 falkor fujitsu-monaka kryo neoverse512tvb
        neoversee1 neoversen1 neoversen2 neoversen3 neoversev1 neoversev2 neoversev3 neoversev3AE
        olympus saphira thunderx thunderx2t99 thunderxt81 thunderxt83 thunderxt88 tsv110

        addr-lsl-slow-14 aggressive-fma aggressive-interleaving alternate-sextload-cvt-f32-pattern
        alu-lsl-fast arith-bcc-fusion arith-cbz-fusion ascend-store-address avoid-ldapur
        balance-fp-ops cmp-bcc-fusion disable-fast-inc-vl disable-latency-sched-heuristic
        disable-ldp disable-maximize-scalable-bandwidth disable-stp
        disable-unpredicated-ld-st-lower enable-select-opt exynos-cheap-as-move fmv
        force-32bit-jump-tables fuse-address fuse-addsub-2reg-const1 fuse-adrp-add fuse-aes
        fuse-arith-logic fuse-crypto-eor fuse-csel fuse-cset fuse-literals harden-sls-nocomdat
        ldp-aligned-only max-interleave-factor-4 no-bti-at-return-twice no-neg-immediates
        no-sve-fp-ld1r no-zcz-fpr64 outline-atomics predictable-select-expensive
        slow-misaligned-128store slow-paired-128 slow-strqro-store store-pair-suppress
        stp-aligned-only use-experimental-zeroing-pseudos use-fixed-over-scalable-if-equal-cost
        use-postra-scheduler use-reciprocal-square-root use-wzr-to-vec-move zcm-fpr32 zcm-fpr64
        zcm-fpr128 zcm-gpr32 zcm-gpr64 zcz-fp-workaround zcz-fpr128 zcz-gpr32 zcz-gpr64

        addr-lsl-fast custom-cheap-as-move lsl-fast no-zcz-fp use-scalar-inc-vl zcm zcz zcz-gp;",
    refused: "
        call-saved-x8 call-saved-x9 call-saved-x10 call-saved-x11 call-saved-x12 call-saved-x13
        call-saved-x14 call-saved-x15 call-saved-x18 reserve-x1 reserve-x2 reserve-x3 reserve-x4
        reserve-x5 reserve-x6 reserve-x7 reserve-lr-for-ra execute-only harden-sls-blr
        harden-sls-retbr tagged-globals tpidr-el1 tpidr-el2 tpidr-el3 tpidrro-el0

        reserve-x30;",
    cpus: "
        generic: ete neon;
        cortex-a34 cortex-a35 cortex-a53 cortex-a57 cortex-a72 cortex-a73 exynos-m3 kryo thunderx
            thunderxt81 thunderxt83 thunderxt88: v8a aes crc perfmon sha2;
        cortex-a55 cortex-a75: @exynos-m4 rcpc;
        cortex-a65 cortex-a65ae cortex-a76 cortex-a76ae cortex-a77 neoverse-e1: @cortex-a55 ssbs;
        cortex-a78 cortex-a78ae cortex-x1 neoverse-n1: @cortex-a76 spe;
        cortex-a78c: @cortex-a78 flagm pauth;
        cortex-x1c: @cortex-a78c lse2 rcpc-immo;
        cortex-a320: v9.2a ccidx ete fp16fml mte perfmon ssbs sve-bitperm sve2;
        cortex-a510 cortex-a710 cortex-x2 neoverse-n2 cobalt-100: v9a bf16 ccidx ete fp16fml fpac
            i8mm mte perfmon ssbs sve-bitperm sve2;
        cortex-a520 cortex-a520ae: @cortex-a510 v9.2a;
        cortex-a715 cortex-x3: @cortex-a710 spe;
        cortex-a720 cortex-a720ae cortex-a725 cortex-x4 cortex-x925: @cortex-a715 v9.2a spe-eef;
        c1-nano: @cortex-a510 v9.3a chk clrbhb rcpc3 sme2 specres2;
        c1-pro c1-premium c1-ultra: @c1-nano spe spe-eef;
        cortex-r82 cortex-r82ae: v8r ccdp complxnum dotprod fp16fml fpac jsconv perfmon predres rdm
            sb ssbs;
        neoverse-n3: @cortex-a720 rand;
        neoverse-v1: @saphira bf16 ccdp fp16fml i8mm rand sha3 sm4 ssbs sve;
        neoverse-512tvb: @neoverse-v1 fpac;
        neoverse-v2: @cortex-a715 rand;
        neoverse-v3 neoverse-v3ae: @neoverse-n3 brbe ls64 rme;

        apple-a7 apple-a8 apple-a9 cyclone: v8a aes perfmon sha2;
        apple-a10: @falkor lor pan vh;
        apple-a11: @carmel perfmon;
        apple-a12 apple-s4 apple-s5: @apple-a11 v8.3a;
        apple-a13 apple-s6 apple-s7 apple-s8: @apple-a12 v8.4a fp16fml sha3;
        apple-a14 apple-m1: @apple-a13 altnzcv ccdp fptoint predres sb specrestrict ssbs;
        apple-a15 apple-m2: @apple-a14 v8.6a fpac;
        apple-a16 apple-a17 apple-m3 apple-s9 apple-s10: @apple-a15 hcx;
        apple-m4 apple-a18: @apple-a13 v8.7a fpac sme-f64f64 sme-i16i64 sme2;
        apple-m5 apple-a19 apple-latest: @apple-m4 cssc hbc mte sme-b16b16 sme-f16f16 sme2p1
            specres2;

        a64fx: @apple-a11 complxnum sve;
        ampere1: @cortex-a65 v8.6a ccidx rand sha3;
        ampere1a: @ampere1 mte sm4;
        ampere1b: @ampere1a v8.7a cssc;
        ampere1c: @ampere1b v9.2a faminmax fp16fml fp8fma lut sve-aes sve-b16b16 sve-sha3 sve-sm4
            sve2;
        carmel: v8.2a aes fullfp16 sha2;
        exynos-m4 exynos-m5: @carmel dotprod perfmon;
        falkor: @kryo rdm;
        fujitsu-monaka: @ampere1 v9.3a clrbhb ete faminmax fp16fml fp8dot2 fp8dot4 fp8fma fpac ls64
            lut mec specres2 sve-aes sve-bitperm sve-sha3 sve-sm4 sve2;
        grace: @cortex-a715 sve-aes sve-sha3 sve-sm4;
        gb10: @grace v9.2a spe-eef;
        olympus: @neoverse-v3 @grace chk faminmax fp8dot2 fp8dot4 fp8fma lut mec;
        oryon-1: @saphira v8.6a rand sha3 sm4 ssbs;
        saphira: @thunderx3t110 v8.4a spe;
        thunderx2t99: v8.1a aes sha2;
        thunderx3t110: @thunderx v8.3a ccidx;
        tsv110: @exynos-m4 complxnum fp16fml jsconv spe;",
});
