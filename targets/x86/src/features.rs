//! The features and CPUs of x86.

use target::{Feature, FeatureRows, FeatureTable};

pub const X87: Feature = FEATURES.feature("x87");
pub const CMOV: Feature = FEATURES.feature("cmov");
pub const CX8: Feature = FEATURES.feature("cx8");
pub const CX16: Feature = FEATURES.feature("cx16");
pub const SSE: Feature = FEATURES.feature("sse");
pub const SSE2: Feature = FEATURES.feature("sse2");
pub const SSE3: Feature = FEATURES.feature("sse3");
pub const SSSE3: Feature = FEATURES.feature("ssse3");
pub const SSE41: Feature = FEATURES.feature("sse4.1");
pub const SSE42: Feature = FEATURES.feature("sse4.2");
pub const AVX: Feature = FEATURES.feature("avx");
pub const AVX2: Feature = FEATURES.feature("avx2");
pub const F16C: Feature = FEATURES.feature("f16c");
pub const FMA: Feature = FEATURES.feature("fma");
pub const AVX512: Feature = FEATURES.feature("avx512f");
pub const AVX512VL: Feature = FEATURES.feature("avx512vl");
pub const AVX512BW: Feature = FEATURES.feature("avx512bw");
pub const AVX512DQ: Feature = FEATURES.feature("avx512dq");
pub const AVX512CD: Feature = FEATURES.feature("avx512cd");
pub const AVX512VBMI: Feature = FEATURES.feature("avx512vbmi");
pub const AVX512VBMI2: Feature = FEATURES.feature("avx512vbmi2");
pub const AVX512IFMA: Feature = FEATURES.feature("avx512ifma");
pub const AVX512VNNI: Feature = FEATURES.feature("avx512vnni");
pub const AVX512BITALG: Feature = FEATURES.feature("avx512bitalg");
pub const AVX512VPOPCNTDQ: Feature = FEATURES.feature("avx512vpopcntdq");
pub const AVX512FP16: Feature = FEATURES.feature("avx512fp16");
pub const AVX512BF16: Feature = FEATURES.feature("avx512bf16");
pub const AVXVNNI: Feature = FEATURES.feature("avxvnni");
pub const AVXIFMA: Feature = FEATURES.feature("avxifma");
pub const AVXNECONVERT: Feature = FEATURES.feature("avxneconvert");
pub const VAES: Feature = FEATURES.feature("vaes");
pub const VPCLMULQDQ: Feature = FEATURES.feature("vpclmulqdq");
pub const PREFERS_128: Feature = FEATURES.feature("prefer-128-bit");
pub const PREFERS_256: Feature = FEATURES.feature("prefer-256-bit");
pub const POPCNT: Feature = FEATURES.feature("popcnt");
pub const LZCNT: Feature = FEATURES.feature("lzcnt");
pub const BMI: Feature = FEATURES.feature("bmi");
pub const BMI2: Feature = FEATURES.feature("bmi2");
pub const SOFT_FLOAT: Feature = FEATURES.feature("soft-float");
pub const RETPOLINE_CALLS: Feature = FEATURES.feature("retpoline-indirect-calls");
pub const RETPOLINE_JUMPS: Feature = FEATURES.feature("retpoline-indirect-branches");
pub const EXTERNAL_THUNK: Feature = FEATURES.feature("retpoline-external-thunk");
pub const SLS_JUMPS: Feature = FEATURES.feature("harden-sls-ijmp");
pub const SLS_RETURNS: Feature = FEATURES.feature("harden-sls-ret");
pub const MODE_32: Feature = FEATURES.feature("32bit-mode");
pub const MODE_64: Feature = FEATURES.feature("64bit-mode");

/// The last line of `extensions` and of `tuning` has names that only earlier versions of LLVM have.
pub static FEATURES: FeatureTable = FeatureTable::new(FeatureRows {
    honoured: "
        32bit-mode 64bit-mode soft-float x87 cmov cx8 popcnt lzcnt bmi bmi2 sse; cx16: cx8;
        sse2: sse; sse3: sse2; ssse3: sse3; sse4.1: ssse3; sse4.2: sse4.1; avx: sse4.2;
        avx2 fma: avx; avx512f: avx2 f16c fma;
        retpoline-indirect-calls retpoline-indirect-branches harden-sls-ijmp harden-sls-ret;
        retpoline: retpoline-indirect-branches retpoline-indirect-calls;
        retpoline-external-thunk: retpoline-indirect-calls;",
    extensions: "
        64bit adx ccmp cf cldemote clflushopt clwb clzero cmpccxadd crc32 egpr enqcmd evex512
        fsgsbase fxsr hreset inline-asm-use-gpr32 invpcid lwp mmx movbe movdir64b movdiri movrs
        mwaitx ndd nf nopl pconfig pku ppx prefetchi prfchw ptwrite push2pop2 raoint rdpid rdpru
        rdrnd rdseed rtm sahf serialize sgx shstk tbm tsxldtrk uintr usermsr waitpkg wbnoinvd zu;
        xsave; xsavec xsaveopt xsaves: xsave;
        aes gfni kl pclmul sha: sse2; widekl: kl; sse4a: sse3; fma4: avx sse4a; xop: fma4;
        f16c sm3: avx; vpclmulqdq: avx pclmul; vaes: aes avx2;
        avxifma avxneconvert avxvnni avxvnniint8 avxvnniint16 sha512 sm4: avx2;
        avx512bw avx512cd avx512dq avx512ifma avx512vl avx512vnni avx512vp2intersect
            avx512vpopcntdq: avx512f;
        avx512bf16 avx512bitalg avx512fp16 avx512vbmi avx512vbmi2: avx512bw;
        avx10.1: avx512bf16 avx512bitalg avx512cd avx512dq avx512fp16 avx512ifma avx512vbmi
            avx512vbmi2 avx512vl avx512vnni avx512vpopcntdq;
        avx10.1-512 avx10.1-256 avx10.2: avx10.1; avx10.2-512 avx10.2-256: avx10.2;
        amx-tile;
        amx-avx512 amx-bf16 amx-complex amx-fp8 amx-fp16 amx-int8 amx-movrs amx-tf32: amx-tile;
        3dnow 3dnowa: mmx; avx512er avx512pf: avx512f; amx-transpose: amx-tile; prefetchwt1;",
    tuning: "
        allow-light-256-bit branch-hint branchfusion ermsb false-deps-getmant
        false-deps-lzcnt-tzcnt false-deps-mulc false-deps-mullq false-deps-perm false-deps-popcnt
        false-deps-range fast-7bytenop fast-11bytenop fast-15bytenop fast-bextr fast-dpwssd
        fast-gather fast-hops fast-imm16 fast-lzcnt fast-movbe fast-scalar-fsqrt
        fast-scalar-shift-masks fast-shld-rotate fast-variable-crosslane-shuffle
        fast-variable-perlane-shuffle fast-vector-fsqrt fast-vector-shift-masks
        faster-shift-than-shuffle fsrm idivl-to-divb idivq-to-divl lea-sp lea-uses-ag macrofusion
        no-bypass-delay no-bypass-delay-blend no-bypass-delay-mov no-bypass-delay-shuffle
        pad-short-functions prefer-128-bit prefer-256-bit prefer-legacy-setcc
        prefer-mask-registers prefer-movmsk-over-vtest prefer-no-gather prefer-no-scatter
        sbb-dep-breaking slow-3ops-lea slow-incdec slow-lea slow-pmaddwd slow-pmulld slow-pmullq
        slow-shld slow-two-mem-ops slow-unaligned-mem-16 slow-unaligned-mem-32 sse-unaligned-mem
        tuning-fast-imm-vector-shift use-glm-div-sqrt-costs use-slm-arith-costs vzeroupper
        use-aa;",
    refused: "seses: lvi-cfi; lvi-cfi lvi-load-hardening tagged-globals 16bit-mode x32;",
    cpus: "
        generic: x87 cx8 64bit;
        x86-64: @pentium4 64bit;
        x86-64-v2 nehalem corei7 core_i7_sse4_2: @core2 crc32 popcnt sse4.2;
        x86-64-v3: @x86-64-v2 avx2 bmi bmi2 f16c fma lzcnt movbe xsave;
        x86-64-v4: @x86-64-v3 avx512bw avx512cd avx512dq avx512vl;

        i386 i486: x87; lakemont: cx8; i586 pentium: x87 cx8; i686: @i586 cmov;
        winchip-c6: x87 mmx; winchip2 c3: @winchip-c6 prfchw; c3-2: @i686 fxsr mmx sse;
        pentium-mmx pentium_mmx k6: @i586 mmx;
        pentiumpro pentium_pro: @i686 nopl;
        pentium2 pentium_ii: @pentiumpro fxsr mmx;
        pentium3 pentium3m pentium_iii pentium_iii_no_xmm_regs: @pentium2 sse;
        pentium4 pentium4m pentium_4 pentium-m pentium_m: @pentium2 sse2;
        prescott yonah pentium_4_sse3: @pentium2 sse3;
        nocona: @prescott 64bit cx16;
        core2 core_2_duo_ssse3: @nocona sahf ssse3;
        penryn core_2_duo_sse4_1: @core2 sse4.1;
        westmere core_aes_pclmulqdq: @nehalem pclmul;
        sandybridge corei7-avx core_2nd_gen_avx: @westmere avx xsaveopt;
        ivybridge core-avx-i core_3rd_gen_avx: @sandybridge f16c fsgsbase rdrnd;
        haswell core-avx2 core_4th_gen_avx core_4th_gen_avx_tsx: @ivybridge @x86-64-v3 invpcid;
        broadwell core_5th_gen_avx core_5th_gen_avx_tsx: @haswell adx prfchw rdseed;
        skylake: @broadwell aes clflushopt xsavec xsaves;
        skylake-avx512 skylake_avx512 skx: @skylake @x86-64-v4 clwb pku;
        cascadelake: @skx avx512vnni;
        cooperlake: @cascadelake avx512bf16;
        cannonlake: @skylake @x86-64-v4 avx512ifma avx512vbmi pku sha;
        icelake-client icelake_client rocketlake: @cannonlake avx512bitalg avx512vbmi2 avx512vnni
            avx512vpopcntdq gfni rdpid vaes vpclmulqdq;
        icelake-server icelake_server: @icelake-client clwb pconfig wbnoinvd;
        tigerlake: @icelake-client avx512vp2intersect clwb movdir64b movdiri shstk;
        sapphirerapids emeraldrapids: @icelake-server amx-bf16 amx-int8 avx512bf16 avx512fp16
            avxvnni cldemote enqcmd movdir64b movdiri ptwrite serialize shstk tsxldtrk uintr
            waitpkg;
        graniterapids: @sapphirerapids amx-fp16 prefetchi;
        graniterapids-d graniterapids_d: @graniterapids amx-complex;
        diamondrapids: @graniterapids-d amx-avx512 amx-fp8 amx-movrs amx-tf32 avx10.2 avxifma
            avxneconvert avxvnniint8 avxvnniint16 ccmp cmpccxadd egpr movrs ndd nf ppx push2pop2
            sha512 sm3 sm4 zu;

        bonnell atom: @core2 movbe;
        silvermont slm atom_sse4_2: @westmere movbe prfchw rdrnd;
        goldmont atom_sse4_2_movbe: @silvermont aes clflushopt fsgsbase rdseed sha xsavec xsaveopt
            xsaves;
        goldmont-plus goldmont_plus: @goldmont ptwrite rdpid;
        tremont: @goldmont-plus clwb gfni;
        alderlake raptorlake meteorlake gracemont: @tremont @broadwell avxvnni hreset movdir64b
            movdiri pconfig pku serialize shstk vaes vpclmulqdq waitpkg widekl;
        arrowlake: @alderlake avxifma avxneconvert avxvnniint8 cmpccxadd enqcmd uintr;
        sierraforest grandridge: @arrowlake cldemote;
        pantherlake wildcatlake: @tremont @broadwell avxifma avxneconvert avxvnni avxvnniint8
            avxvnniint16 cmpccxadd enqcmd hreset movdir64b movdiri pconfig pku serialize sha512
            shstk sm3 sm4 uintr vaes vpclmulqdq waitpkg;
        arrowlake-s arrowlake_s lunarlake: @pantherlake widekl;
        clearwaterforest: @pantherlake cldemote prefetchi usermsr;
        novalake: @pantherlake avx10.2 ccmp egpr movrs ndd nf ppx prefetchi push2pop2 zu;
        knl mic_avx512: @silvermont adx aes avx512cd bmi bmi2 fsgsbase lzcnt rdseed xsaveopt;
        knm: @knl avx512vpopcntdq;

        k6-2 k6-3 geode: @k6 prfchw;
        athlon athlon-tbird: @k6-2 cmov nopl;
        athlon-4 athlon-mp athlon-xp: @athlon fxsr sse;
        k8 opteron athlon64 athlon-fx: @x86-64 prfchw;
        k8-sse3 opteron-sse3 athlon64-sse3: @k8 cx16 sse3;
        amdfam10 barcelona: @pentiumpro 64bit cx16 fxsr lzcnt popcnt prfchw sahf sse4a;
        btver1: @amdfam10 mmx ssse3;
        btver2: @btver1 aes bmi crc32 f16c movbe pclmul xsaveopt;
        bdver1: @btver1 aes crc32 lwp pclmul xop xsave;
        bdver2: @bdver1 bmi f16c fma tbm;
        bdver3: @bdver2 fsgsbase xsaveopt;
        bdver4: @bdver3 avx2 bmi2 movbe mwaitx rdrnd;
        znver1: @goldmont @x86-64-v3 adx clzero mwaitx sse4a;
        znver2: @znver1 clwb rdpid rdpru wbnoinvd;
        znver3: @znver2 invpcid pku vaes vpclmulqdq;
        znver4: @znver3 @icelake-client avx512bf16 shstk;
        znver5: @znver4 avx512vp2intersect avxvnni movdir64b movdiri prefetchi;",
});
