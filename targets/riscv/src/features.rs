//! The features and CPUs of RISC-V.

use target::{Feature, FeatureRows, FeatureTable};

pub const IS_32_BIT: Feature = FEATURES.feature("32bit");
pub const IS_64_BIT: Feature = FEATURES.feature("64bit");
pub const I: Feature = FEATURES.feature("i");
pub const E: Feature = FEATURES.feature("e");
pub const M: Feature = FEATURES.feature("m");
pub const ZMMUL: Feature = FEATURES.feature("zmmul");
pub const A: Feature = FEATURES.feature("a");
pub const ZAAMO: Feature = FEATURES.feature("zaamo");
pub const ZALRSC: Feature = FEATURES.feature("zalrsc");
pub const F: Feature = FEATURES.feature("f");
pub const D: Feature = FEATURES.feature("d");
pub const C: Feature = FEATURES.feature("c");
pub const ZCA: Feature = FEATURES.feature("zca");
pub const ZCF: Feature = FEATURES.feature("zcf");
pub const ZCD: Feature = FEATURES.feature("zcd");
pub const B: Feature = FEATURES.feature("b");
pub const ZBA: Feature = FEATURES.feature("zba");
pub const ZBB: Feature = FEATURES.feature("zbb");
pub const ZBS: Feature = FEATURES.feature("zbs");
pub const ZTSO: Feature = FEATURES.feature("ztso");
pub const RELAX: Feature = FEATURES.feature("relax");
pub const FORCED_ATOMICS: Feature = FEATURES.feature("forced-atomics");
pub const UNALIGNED: Feature = FEATURES.feature("unaligned-scalar-mem");

/// Without `f`, floats are in general registers already, so `zfinx` and its kin only add
/// instructions. The second row of tuning has the names that only LLVM 14 to 21 had.
pub static FEATURES: FeatureTable = FeatureTable::new(FeatureRows {
    honoured: "
        32bit 64bit e zmmul zaamo zalrsc zca zba zbb zbs ztso relax forced-atomics
        unaligned-scalar-mem reserve-x3 reserve-x4 reserve-x5 reserve-x7 reserve-x8 reserve-x9
        reserve-x18 reserve-x19 reserve-x20 reserve-x21 reserve-x22 reserve-x23 reserve-x24
        reserve-x25 reserve-x26 reserve-x27 reserve-x28 reserve-x29 reserve-x30 reserve-x31; m:
        zmmul; a: zaamo zalrsc; f: zicsr; d: f; c: zca; zcf: f zca; zcd: d zca; b: zba zbb zbs;",
    extensions: "
        experimental-rvm23u32: 32bit b i m zce zcmop zicbop zicond zihintntl zihintpause zimop;
        experimental-smpmpmt experimental-svukte experimental-xrivosvisni experimental-xrivosvizip
        experimental-xsfmclic experimental-xsfsclic experimental-zibi h i sdext sdtrig
        shcounterenw shgatpa shlcofideleg shtvala shvsatpa shvstvala shvstvecd smaia smcdeleg
        smcntrpmf smcsrind smepmp smmpm smnpm smrnmi smstateen ssaia ssccfg ssccptr sscofpmf
        sscounterenw sscsrind ssnpm sspm ssqosid ssstateen ssstrict sstc sstvala sstvecd ssu64xl
        supm svade svadu svbare svinval svnapot svpbmt svvptc xandesperf xcvalu xcvbi xcvbitmanip
        xcvelw xcvmac xcvmem xcvsimd xmipscbop xmipscmov xmipsexectl xmipslsp xqcia xqcicli xqcics
        xqcicsr xqciio xqcilsm xqcisls xsfcease xsfvfbfexp16e xsifivecdiscarddlone
        xsifivecflushdlone xtheadba xtheadbb xtheadbs xtheadcmo xtheadcondmov xtheadfmemidx
        xtheadmac xtheadmemidx xtheadmempair xtheadsync xventanacondops za128rs za64rs zalasr
        zama16b zawrs zbc zbkb zbkc zbkx zic64b zicbom zicbop zicboz ziccamoa ziccamoc ziccif
        zicclsm ziccrse zicond zicsr zifencei zihintntl zihintpause zilsd zimop zknd zkne zknh zkr
        zksed zksh zkt zvkt zvl32b; q: d; rva20s64: 64bit a c d i m ssccptr sstvala sstvecd svade
        svbare za128rs ziccamoa ziccif zicclsm ziccrse zicntr zifencei; rva20u64: 64bit a c d i m
        za128rs ziccamoa ziccif zicclsm ziccrse zicntr; rva22s64: 64bit a b c d i m ssccptr
        sscounterenw sstvala sstvecd svade svbare svinval svpbmt za64rs zfhmin zic64b zicbom
        zicbop zicboz ziccamoa ziccif zicclsm ziccrse zicntr zifencei zihintpause zihpm zkt;
        rva22u64: 64bit a b c d i m za64rs zfhmin zic64b zicbom zicbop zicboz ziccamoa ziccif
        zicclsm ziccrse zicntr zihintpause zihpm zkt; rvb23s64: 64bit a b c d i m ssccptr sscofpmf
        sscounterenw sstc sstvala sstvecd ssu64xl svade svbare svinval svnapot svpbmt za64rs zawrs
        zcb zcmop zfa zic64b zicbom zicbop zicboz ziccamoa ziccif zicclsm ziccrse zicntr zicond
        zifencei zihintntl zihintpause zihpm zimop zkt; rvb23u64: 64bit a b c d i m za64rs zawrs
        zcb zcmop zfa zic64b zicbom zicbop zicboz ziccamoa ziccif zicclsm ziccrse zicntr zicond
        zihintntl zihintpause zihpm zimop zkt; rvi20u32: 32bit i; rvi20u64: 64bit i; sha: h
        shcounterenw shgatpa shtvala shvsatpa shvstvala shvstvecd ssstateen; smctr ssctr:
        sscsrind; smdbltrp ssdbltrp zfinx zicntr zihpm: zicsr; xandesbfhcvt xandesvpackfph zfa
        zfbfmin zfhmin: f; xqccmp xqciac xqcibi xqcibm xqcicm xqciint xqcilb xqcili xqcilia xqcilo
        xqcisim xqcisync xwchc zcb zcmop zcmp: zca; xqci: xqcia xqciac xqcibi xqcibm xqcicli
        xqcicm xqcics xqcicsr xqciint xqciio xqcilb xqcili xqcilia xqcilo xqcilsm xqcisim xqcisls
        xqcisync; zabha zacas: zaamo; zce: zcb zcmp zcmt; zclsd: zca zilsd; zcmt: zca zicsr; zdinx
        zhinxmin: zfinx; zfh: zfhmin; zhinx: zhinxmin; zk: zkn zkr zkt; zkn: zbkb zbkc zbkx zknd
        zkne zknh; zks: zbkb zbkc zbkx zksed zksh; zvl1024b: zvl512b; zvl128b: zvl64b; zvl16384b:
        zvl8192b; zvl2048b: zvl1024b; zvl256b: zvl128b; zvl32768b: zvl16384b; zvl4096b: zvl2048b;
        zvl512b: zvl256b; zvl64b: zvl32b; zvl65536b: zvl32768b; zvl8192b: zvl4096b;",
    tuning: "
        add-load-fusion addi-load-fusion andes45 auipc-addi-fusion auipc-load-fusion bfext-fusion
        conditional-cmv-fusion disable-latency-sched-heuristic disable-misched-load-clustering
        disable-misched-store-clustering disable-postmisched-load-clustering
        disable-postmisched-store-clustering dlen-factor-2 enable-vsetvli-sched-heuristic
        exact-asm experimental ld-add-fusion log-vrgather lui-addi-fusion lui-load-fusion
        mips-p8700 no-default-unroll no-sink-splat-operands no-trailing-seq-cst-fence
        optimized-nf2-segment-load-store optimized-nf3-segment-load-store
        optimized-nf4-segment-load-store optimized-nf5-segment-load-store
        optimized-nf6-segment-load-store optimized-nf7-segment-load-store
        optimized-nf8-segment-load-store optimized-zero-stride-load permissive-zalrsc
        predictable-select-expensive prefer-vsetvli-over-read-vlenb prefer-w-inst save-restore
        shifted-zextw-fusion short-forward-branch-ialu short-forward-branch-iload
        short-forward-branch-iminmax short-forward-branch-imul shxadd-load-fusion sifive7
        single-element-vec-fp64 unaligned-vector-mem use-postra-scheduler ventana-veyron
        vl-dependent-latency vxrm-pipeline-flush zexth-fusion zextw-fusion zilsd-4byte-align;
        experimental-sdext experimental-sdtrig experimental-smctr experimental-smmpm
        experimental-smnpm experimental-ssctr experimental-ssnpm experimental-sspm
        experimental-ssqosid experimental-supm experimental-xqccmp experimental-xqci
        experimental-xqcia experimental-xqciac experimental-xqcibi experimental-xqcibm
        experimental-xqcicli experimental-xqcicm experimental-xqcics experimental-xqcicsr
        experimental-xqciint experimental-xqciio experimental-xqcilb experimental-xqcili
        experimental-xqcilia experimental-xqcilo experimental-xqcilsm experimental-xqcisim
        experimental-xqcisls experimental-xqcisync experimental-zacas experimental-zalasr
        fast-unaligned-access no-rvc-hints seq-cst-trailing-fence short-forward-branch-opt;",
    refused: "
        v: zve64d zvl128b; zve64d: d zve64f; zve64f: zve32f zve64x; zve32f: f zve32x; zve64x:
        zve32x zvl64b; zve32x: zicsr zvl32b; experimental-p reserve-x1 reserve-x10 reserve-x11
        reserve-x12 reserve-x13 reserve-x14 reserve-x15 reserve-x16 reserve-x17 reserve-x2
        reserve-x6 tagged-globals; experimental-zicfilp: zicsr; experimental-zicfiss: zicsr zimop;
        experimental-zvbc32e experimental-zvqdotq xandesvdot xandesvsinth xandesvsintload
        xsfmmbase xsfvcp zvkb zvkg zvkned zvknha zvksed zvksh: zve32x; experimental-zvfbfa:
        zfbfmin zve32f; experimental-zvfofp8min xandesvbfhcvt xsfvfexp32e xsfvfexpa
        xsfvfnrclipxfqf xsmtvdot zvfbfmin zvfhmin: zve32f; experimental-zvkgs: zvkg; rva23s64:
        64bit a b c i m sha ssccptr sscofpmf sscounterenw ssnpm sstc sstvala sstvecd ssu64xl supm
        svade svbare svinval svnapot svpbmt v za64rs zawrs zcb zcmop zfa zfhmin zic64b zicbom
        zicbop zicboz ziccamoa ziccif zicclsm ziccrse zicntr zicond zifencei zihintntl zihintpause
        zihpm zimop zkt zvbb zvfhmin zvkt; rva23u64: 64bit a b c i m supm v za64rs zawrs zcb zcmop
        zfa zfhmin zic64b zicbom zicbop zicboz ziccamoa ziccif zicclsm ziccrse zicntr zicond
        zihintntl zihintpause zihpm zimop zkt zvbb zvfhmin zvkt; xsfmm128t: xsfmmbase zvl512b;
        xsfmm16t: xsfmmbase zvl64b; xsfmm32a16f xsfmm32a32f xsfmm32a8f: xsfmmbase zve32f;
        xsfmm32a8i: xsfmmbase; xsfmm32t: xsfmmbase zvl128b; xsfmm64a64f: xsfmmbase zve64d;
        xsfmm64t: xsfmmbase zvl256b; xsfvfexp16e: zvfh; xsfvfexpa64e: xsfvfexpa zve64d;
        xsfvfwmaccqqq: zvfbfmin zvl128b; xsfvqmaccdod: zve32x zvl128b; xsfvqmaccqoq: zve32x
        zvl256b; xtheadvdot: v; zvbb: zvkb; zvbc zvknhb: zve64x; zvfbfwma: zfbfmin zvfbfmin; zvfh:
        zfhmin zvfhmin; zvkn: zvkb zvkned zvknhb zvkt; zvknc: zvbc zvkn; zvkng: zvkg zvkn; zvks:
        zvkb zvksed zvksh zvkt; zvksc: zvbc zvks; zvksg: zvkg zvks;",
    cpus: "
        andes-45-series generic generic-ooo rocket sifive-7-series; andes-a25 andes-a45 andes-n45:
        32bit a c d i m xandesperf zifencei; andes-ax25 andes-ax45 andes-nx45: 64bit a c d i m
        xandesperf zifencei; andes-ax45mpv: 64bit a c i m v xandesperf zifencei; generic-rv32:
        32bit i; generic-rv64: 64bit i; mips-p8700: 64bit a c d i m xmipscbop xmipscmov
        xmipsexectl xmipslsp zba zbb zifencei; rocket-rv32: 32bit i zicsr zifencei; rocket-rv64:
        64bit i zicsr zifencei; rp2350-hazard3: 32bit a c i m zba zbb zbkb zbs zcb zcmp zicsr
        zifencei; sifive-e20 syntacore-scr1-max syntacore-scr3-rv32: 32bit c i m zicsr zifencei;
        sifive-e21 sifive-e31: 32bit a c i m zicsr zifencei; sifive-e24 sifive-e34 sifive-e76:
        32bit a c f i m zifencei; sifive-p450: 64bit a b c d i m unaligned-scalar-mem za64rs
        zfhmin zic64b zicbom zicbop zicboz ziccamoa ziccif zicclsm ziccrse zifencei zihintntl
        zihintpause zihpm zkt; sifive-p470: 64bit a b c i m unaligned-scalar-mem v
        xsifivecdiscarddlone xsifivecflushdlone za64rs zfhmin zic64b zicbom zicbop zicboz ziccamoa
        ziccif zicclsm ziccrse zifencei zihintntl zihintpause zihpm zkt zvbb zvknc zvkng zvksc
        zvksg; sifive-p550: 64bit a c d i m zba zbb zifencei; sifive-p670: 64bit a b c i m
        unaligned-scalar-mem v za64rs zfhmin zic64b zicbom zicbop zicboz ziccamoa ziccif zicclsm
        ziccrse zifencei zihintntl zihintpause zihpm zkt zvbb zvknc zvkng zvksc zvksg;
        sifive-p870: 64bit a b c i m supm unaligned-scalar-mem v za64rs zama16b zawrs zcb zcmop
        zfa zfh zic64b zicbom zicbop zicboz ziccamoa ziccif zicclsm ziccrse zicntr zicond zifencei
        zihintntl zihintpause zihpm zimop zkr zkt zvbb zvfbfwma zvfh zvknc zvkng zvksc zvksg;
        sifive-s21 sifive-s51 syntacore-scr3-rv64: 64bit a c i m zicsr zifencei; sifive-s54
        sifive-u54 sifive-u74 syntacore-scr4-rv64 syntacore-scr5-rv64: 64bit a c d i m zifencei;
        sifive-s76: 64bit a c d i m zifencei zihintpause; sifive-x280: 64bit a c i m v zba zbb zfh
        zifencei zvfh zvl512b; sifive-x390: 64bit a b c experimental-zicfilp experimental-zicfiss
        i m v xsifivecdiscarddlone xsifivecflushdlone za64rs zawrs zcb zcmop zfa zfh zic64b zicbom
        zicbop zicboz ziccamoa ziccif ziccrse zicntr zicond zifencei zihintntl zihintpause zihpm
        zkr zkt zvbb zvfbfwma zvfh zvkt zvl1024b; spacemit-x60: 64bit a b c i m ssccptr sscofpmf
        sscounterenw sstc sstvala sstvecd svade svbare svinval svnapot svpbmt unaligned-scalar-mem
        v xsmtvdot za64rs zbc zbkc zfh zic64b zicbom zicbop zicboz ziccamoa ziccif zicclsm ziccrse
        zicntr zicond zifencei zihintpause zihpm zkt zvfh zvkt zvl256b; syntacore-scr1-base: 32bit
        c i zicsr zifencei; syntacore-scr4-rv32: 32bit c d i m zifencei; syntacore-scr5-rv32:
        32bit a c d i m zifencei; syntacore-scr7: 64bit a c i m v zba zbb zbc zbs zifencei zkn;
        tt-ascalon-d8: 64bit a b c i m sha smaia ssaia ssccptr sscofpmf sscounterenw ssnpm
        ssstrict sstc sstvala sstvecd ssu64xl supm svade svbare svinval svnapot svpbmt
        unaligned-scalar-mem v za64rs zawrs zcb zcmop zfa zfh zic64b zicbom zicbop zicboz ziccamoa
        ziccif zicclsm ziccrse zicntr zicond zifencei zihintntl zihintpause zihpm zimop zkt zvbb
        zvbc zvfbfwma zvfh zvkng zvl256b; veyron-v1: 64bit a c d i m xventanacondops zba zbb zbc
        zbs zicbom zicbop zicboz zicntr zifencei zihintpause zihpm; xiangshan-kunminghu: 64bit a b
        c i m sha smaia smcsrind smdbltrp smmpm smnpm smrnmi smstateen ssaia ssccptr sscofpmf
        sscounterenw sscsrind ssdbltrp ssnpm sspm ssstrict sstc sstvala sstvecd ssu64xl supm svade
        svbare svinval svnapot svpbmt v za64rs zacas zawrs zbc zcb zcmop zfa zfh zic64b zicbom
        zicbop zicboz ziccamoa ziccif zicclsm ziccrse zicntr zicond zifencei zihintntl zihintpause
        zihpm zimop zkn zks zkt zvbb zvfh zvkt; xiangshan-nanhu: 64bit a c d i m svinval zba zbb
        zbc zbs zicbom zicboz zifencei zkn zksed zksh;",
});
