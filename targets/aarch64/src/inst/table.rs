//! Every instruction: its fixed bits, how its type changes them, its operands, and its spelling.
//!
//! In a spelling, `{2}` is operand 2 as its field writes it, and a letter before the digit makes it
//! a register:
//!
//! | Letter | Register |
//! |---|---|
//! | `w`, `x` | General, of that width |
//! | `r`, `f` | General or floating-point, as wide as the type or its lanes |
//! | `t` | The one that a memory access moves |
//! | `v`, `e` | A vector with the type's arrangement, or with just its element size |
//! | `d`, `p`, `g` | With lanes twice as wide: a whole vector, one of the same size, or one lane |
//! | `l` | A list of one vector of bytes |
//! | `n` | Only the number |
//!
//! `{a}` and `{l}` are those letters if the access is ordered, and `{s}` is its size suffix. `{q}`
//! is `2` unless the instruction is [`SHORT`](super::SHORT).
//!
//! After a comma a row may name the sizes of lane that it takes. With a name and a
//! [pattern](crate::select::neon) too, it is that intrinsic of `llvm.aarch64`.

use mir::{Descriptor, Inst, MAX_OPERANDS, Opcode, RegSet, Role, Traits};

use super::{Field, Row, Sizing};
use crate::regs::x;

macro_rules! instructions {
    (
        machine { $($name:ident $bits:literal $sizing:ident [$($field:ident)*] $spelling:literal $($traits:ident)*
            $(, $lanes:literal $($intrinsic:literal $pattern:literal)?)?;)* }
        pseudo { $($(#[$doc:meta])* $pseudo:ident [$($role:expr),*] $($pseudo_traits:ident)* $(, $clobbers:expr)?;)* }
    ) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Op { $($name,)* $($(#[$doc])* $pseudo,)* }

        static OPS: &[Op] = &[$(Op::$name,)* $(Op::$pseudo,)*];

        static ROWS: &[Row] = &[$(Row {
            bits: $bits,
            sizing: Sizing::$sizing,
            fields: &[$(Field::$field),*],
            spelling: $spelling,
            lanes: concat!("" $(, $lanes)?),
            intrinsic: (concat!("" $($(, $intrinsic)?)?), concat!("" $($(, $pattern)?)?)),
        }),*];

        pub static DESCRIPTORS: &[Descriptor] = mir::descriptors!(&[
            $(Descriptor::new(stringify!($name), &[$(Field::$field.role()),*])
                $(.with(Traits::$traits))*,)*
            $(Descriptor::new(stringify!($pseudo), &[$($role),*])
                $(.with(Traits::$pseudo_traits))* $(.clobbering($clobbers))?,)*
        ]);
    };
}

const D: Role = Role::DEF;
const E: Role = Role::EARLY;
const U: Role = Role::USE;
const R: Role = Role::Raw;
const O: Role = Role::Other;

instructions! {
    machine {
        AddImm 0x1100_0000 Sf [Rd Rn Imm12] "add {r0}, {r1}, {2}";
        AddPages 0x1140_0000 Sf [Rd Rn Imm12] "add {r0}, {r1}, {2}";
        SubImm 0x5100_0000 Sf [Rd Rn Imm12] "sub {r0}, {r1}, {2}";
        CmnImm 0x3100_001f Sf [Rn Imm12] "cmn {r0}, {1}";
        CmpImm 0x7100_001f Sf [Rn Imm12] "cmp {r0}, {1}";
        AndImm 0x1200_0000 Sf [Rd Rn Bitmask] "and {r0}, {r1}, {2}";
        OrrImm 0x3200_0000 Sf [Rd Rn Bitmask] "orr {r0}, {r1}, {2}";
        EorImm 0x5200_0000 Sf [Rd Rn Bitmask] "eor {r0}, {r1}, {2}";
        TstImm 0x7200_001f Sf [Rn Bitmask] "tst {r0}, {1}";
        Movn 0x1280_0000 Sf [Rd Imm16 Halfword] "movn {r0}, {1}{2}";
        Movz 0x5280_0000 Sf [Rd Imm16 Halfword] "movz {r0}, {1}{2}";
        Movk 0x7280_0000 Sf [Rd Imm16 Halfword] "movk {r0}, {1}{2}";
        Adr 0x1000_0000 Fixed [Rd Near] "adr {x0}, {1}";
        Adrp 0x9000_0000 Fixed [Rd Near] "adrp {x0}, {1}";

        Mov 0x2a00_03e0 Sf [Rd Rm] "mov {r0}, {r1}";
        Add 0x0b00_0000 Sf [Rd Rn Rm Shift] "add {r0}, {r1}, {r2}{3}";
        Adds 0x2b00_0000 Sf [Rd Rn Rm Shift] "adds {r0}, {r1}, {r2}{3}";
        Sub 0x4b00_0000 Sf [Rd Rn Rm Shift] "sub {r0}, {r1}, {r2}{3}";
        Subs 0x6b00_0000 Sf [Rd Rn Rm Shift] "subs {r0}, {r1}, {r2}{3}";
        Cmp 0x6b00_001f Sf [Rn Rm Shift] "cmp {r0}, {r1}{2}";
        And 0x0a00_0000 Sf [Rd Rn Rm Shift] "and {r0}, {r1}, {r2}{3}";
        Bic 0x0a20_0000 Sf [Rd Rn Rm Shift] "bic {r0}, {r1}, {r2}{3}";
        Orr 0x2a00_0000 Sf [Rd Rn Rm Shift] "orr {r0}, {r1}, {r2}{3}";
        Orn 0x2a20_0000 Sf [Rd Rn Rm Shift] "orn {r0}, {r1}, {r2}{3}";
        Eor 0x4a00_0000 Sf [Rd Rn Rm Shift] "eor {r0}, {r1}, {r2}{3}";
        Eon 0x4a20_0000 Sf [Rd Rn Rm Shift] "eon {r0}, {r1}, {r2}{3}";
        Tst 0x6a00_001f Sf [Rn Rm] "tst {r0}, {r1}";
        AddExt 0x0b20_0000 Sf [Rd Rn Rm Extend] "add {r0}, {r1}, {w2}, {3}";
        SubExt 0x4b20_0000 Sf [Rd Rn Rm Extend] "sub {r0}, {r1}, {w2}, {3}";
        CmpExt 0x6b20_001f Sf [Rn Rm Extend] "cmp {r0}, {w1}, {2}";
        AddToSp 0x8b20_6000 Fixed [Rd Rn Rm] "add {x0}, {x1}, {x2}, uxtx";
        CmpSp 0xeb20_63ff Fixed [Rm] "cmp sp, {x0}";
        Adc 0x1a00_0000 Sf [Rd Rn Rm] "adc {r0}, {r1}, {r2}";
        Sbc 0x5a00_0000 Sf [Rd Rn Rm] "sbc {r0}, {r1}, {r2}";
        Sbcs 0x7a00_0000 Sf [Rd Rn Rm] "sbcs {r0}, {r1}, {r2}";

        Madd 0x1b00_0000 Sf [Rd Rn Rm Ra] "madd {r0}, {r1}, {r2}, {r3}";
        Msub 0x1b00_8000 Sf [Rd Rn Rm Ra] "msub {r0}, {r1}, {r2}, {r3}";
        Smaddl 0x9b20_0000 Fixed [Rd Rn Rm Ra] "smaddl {x0}, {w1}, {w2}, {x3}";
        Umaddl 0x9ba0_0000 Fixed [Rd Rn Rm Ra] "umaddl {x0}, {w1}, {w2}, {x3}";
        Mul 0x1b00_7c00 Sf [Rd Rn Rm] "mul {r0}, {r1}, {r2}";
        Smulh 0x9b40_7c00 Fixed [Rd Rn Rm] "smulh {x0}, {x1}, {x2}";
        Umulh 0x9bc0_7c00 Fixed [Rd Rn Rm] "umulh {x0}, {x1}, {x2}";
        Udiv 0x1ac0_0800 Sf [Rd Rn Rm] "udiv {r0}, {r1}, {r2}";
        Sdiv 0x1ac0_0c00 Sf [Rd Rn Rm] "sdiv {r0}, {r1}, {r2}";
        Lsl 0x1ac0_2000 Sf [Rd Rn Rm] "lsl {r0}, {r1}, {r2}";
        Lsr 0x1ac0_2400 Sf [Rd Rn Rm] "lsr {r0}, {r1}, {r2}";
        Asr 0x1ac0_2800 Sf [Rd Rn Rm] "asr {r0}, {r1}, {r2}";
        Ror 0x1ac0_2c00 Sf [Rd Rn Rm] "ror {r0}, {r1}, {r2}";
        Sbfm 0x1300_0000 SfN [Rd Rn Immr Imms] "sbfm {r0}, {r1}, {2}, {3}";
        Ubfm 0x5300_0000 SfN [Rd Rn Immr Imms] "ubfm {r0}, {r1}, {2}, {3}";
        Extr 0x1380_0000 SfN [Rd Rn Rm Imms] "extr {r0}, {r1}, {r2}, {3}";
        Rbit 0x5ac0_0000 Sf [Rd Rn] "rbit {r0}, {r1}";
        RevW 0x5ac0_0800 Fixed [Rd Rn] "rev {w0}, {w1}";
        RevX 0xdac0_0c00 Fixed [Rd Rn] "rev {x0}, {x1}";
        Clz 0x5ac0_1000 Sf [Rd Rn] "clz {r0}, {r1}";
        Csel 0x1a80_0000 Sf [Rd Rn Rm Cond] "csel {r0}, {r1}, {r2}, {3}";
        Csinc 0x1a80_0400 Sf [Rd Rn Rm Cond] "csinc {r0}, {r1}, {r2}, {3}";
        Csinv 0x5a80_0000 Sf [Rd Rn Rm Cond] "csinv {r0}, {r1}, {r2}, {3}";
        Ccmp 0x7a40_0000 Sf [Rn Rm Cond] "ccmp {r0}, {r1}, #0, {2}";

        B 0x1400_0000 Fixed [Far] "b {0}";
        Bl 0x9400_0000 Fixed [Far] "bl {0}";
        Br 0xd61f_0000 Fixed [Rn Table] "br {x0}" TERMINATOR;
        Blr 0xd63f_0000 Fixed [Rn] "blr {x0}";
        Ret 0xd65f_03c0 Fixed [] "ret";
        BCond 0x5400_0000 Fixed [Near BranchCond] "b.{1} {0}" BRANCH;
        Cbz 0x3400_0000 Sf [Near Rt] "cbz {r1}, {0}" BRANCH;
        Cbnz 0x3500_0000 Sf [Near Rt] "cbnz {r1}, {0}" BRANCH;
        Tbz 0x3600_0000 Fixed [Nearest Rt Bit] "tbz {r1}, {2}, {0}" BRANCH;
        Tbnz 0x3700_0000 Fixed [Nearest Rt Bit] "tbnz {r1}, {2}, {0}" BRANCH;

        Brk 0xd420_0000 Fixed [Imm16] "brk {0}";
        Hint 0xd503_201f Fixed [Imm16] "hint {0}";
        DmbIsh 0xd503_3bbf Fixed [] "dmb ish";
        Dmb 0xd503_30bf Fixed [CRm] "dmb {0}";
        Dsb 0xd503_309f Fixed [CRm] "dsb {0}";
        Isb 0xd503_30df Fixed [CRm] "isb {0}";
        ThreadPointer 0xd53b_d040 Fixed [Rd] "mrs {x0}, tpidr_el0";
        VirtualCount 0xd53b_e040 Fixed [Rd] "mrs {x0}, cntvct_el0";
        FloatControl 0xd53b_4400 Fixed [Rd] "mrs {x0}, fpcr";
        Prfm 0xf980_0000 Fixed [Prefetch Rn] "prfm {0}, [{x1}]";

        Ldr 0x3900_0000 Load [Rd Rn Scaled12] "ldr{s} {t0}, [{x1}{2}]";
        Ldur 0x3800_0000 Load [Rd Rn Imm9] "ldur{s} {t0}, [{x1}, {2}]";
        LdrPost 0x3800_0400 Load [Rd Rn Imm9] "ldr{s} {t0}, [{x1}], {2}";
        LdrX 0x3820_6800 Load [Rd Rn Rm Scale] "ldr{s} {t0}, [{x1}, {x2}{3}]";
        LdrW 0x3820_0800 Load [Rd Rn Rm Widen] "ldr{s} {t0}, [{x1}, {w2}, {3}]";
        Str 0x3900_0000 Store [Rt Rn Scaled12] "str{s} {t0}, [{x1}{2}]";
        Stur 0x3800_0000 Store [Rt Rn Imm9] "stur{s} {t0}, [{x1}, {2}]";
        StrPre 0x3800_0c00 Store [Rt Rn Imm9] "str{s} {t0}, [{x1}, {2}]!";
        StrX 0x3820_6800 Store [Rt Rn Rm Scale] "str{s} {t0}, [{x1}, {x2}{3}]";
        StrW 0x3820_0800 Store [Rt Rn Rm Widen] "str{s} {t0}, [{x1}, {w2}, {3}]";
        Ldp 0x2940_0000 Pair [Rd Rd2 Rn Scaled7] "ldp {t0}, {t1}, [{x2}, {3}]";
        LdpPost 0x28c0_0000 Pair [Rd Rd2 Rn Scaled7] "ldp {t0}, {t1}, [{x2}], {3}";
        Stp 0x2900_0000 Pair [Rt Ra Rn Scaled7] "stp {t0}, {t1}, [{x2}, {3}]";
        StpPre 0x2980_0000 Pair [Rt Ra Rn Scaled7] "stp {t0}, {t1}, [{x2}, {3}]!";

        Ldar 0x08df_7c00 Exclusive [Rd Rn] "ldar{s} {t0}, [{x1}]";
        Stlr 0x089f_7c00 Exclusive [Rt Rn] "stlr{s} {t0}, [{x1}]";
        Ldxr 0x085f_7c00 Exclusive [Rd Rn] "ld{a}xr{s} {t0}, [{x1}]";
        Stxr 0x0800_7c00 Exclusive [Status Rt Rn] "st{l}xr{s} {w0}, {t1}, [{x2}]";
        Ldxp 0x087f_0000 Exclusive [Rd Rd2 Rn] "ld{a}xp {x0}, {x1}, [{x2}]";
        Stxp 0x0820_0000 Exclusive [Status Rt Ra Rn] "st{l}xp {w0}, {x1}, {x2}, [{x3}]";
        Cas 0x08a0_7c00 Cas [Compared Tied Rt Rn] "cas{a}{l}{s} {t0}, {t2}, [{x3}]";
        Swp 0x3820_8000 Update [Rd Rn Rm] "swp{a}{l}{s} {t2}, {t0}, [{x1}]";
        Ldadd 0x3820_0000 Update [Rd Rn Rm] "ldadd{a}{l}{s} {t2}, {t0}, [{x1}]";
        Ldclr 0x3820_1000 Update [Rd Rn Rm] "ldclr{a}{l}{s} {t2}, {t0}, [{x1}]";
        Ldeor 0x3820_2000 Update [Rd Rn Rm] "ldeor{a}{l}{s} {t2}, {t0}, [{x1}]";
        Ldset 0x3820_3000 Update [Rd Rn Rm] "ldset{a}{l}{s} {t2}, {t0}, [{x1}]";

        Fmov 0x1e20_4000 Float [Rd Rn] "fmov {f0}, {f1}";
        FmovImm 0x1e20_1000 Float [Rd Float8] "fmov {f0}, {1}";
        FmovToBits 0x1e26_0000 SfN [Rd Rn] "fmov {r0}, {f1}";
        FmovFromBits 0x1e27_0000 SfN [Rd Rn] "fmov {f0}, {r1}";
        Fabs 0x1e20_c000 Float [Rd Rn] "fabs {f0}, {f1}";
        Fneg 0x1e21_4000 Float [Rd Rn] "fneg {f0}, {f1}";
        Fsqrt 0x1e21_c000 Float [Rd Rn] "fsqrt {f0}, {f1}";
        Frintp 0x1e24_c000 Float [Rd Rn] "frintp {f0}, {f1}";
        Frintm 0x1e25_4000 Float [Rd Rn] "frintm {f0}, {f1}";
        Frintz 0x1e25_c000 Float [Rd Rn] "frintz {f0}, {f1}";
        Frinta 0x1e26_4000 Float [Rd Rn] "frinta {f0}, {f1}";
        Frintx 0x1e27_4000 Float [Rd Rn] "frintx {f0}, {f1}";
        Fmul 0x1e20_0800 Float [Rd Rn Rm] "fmul {f0}, {f1}, {f2}";
        Fdiv 0x1e20_1800 Float [Rd Rn Rm] "fdiv {f0}, {f1}, {f2}";
        Fadd 0x1e20_2800 Float [Rd Rn Rm] "fadd {f0}, {f1}, {f2}";
        Fsub 0x1e20_3800 Float [Rd Rn Rm] "fsub {f0}, {f1}, {f2}";
        Fmaxnm 0x1e20_6800 Float [Rd Rn Rm] "fmaxnm {f0}, {f1}, {f2}";
        Fminnm 0x1e20_7800 Float [Rd Rn Rm] "fminnm {f0}, {f1}, {f2}";
        Fmadd 0x1f00_0000 Float [Rd Rn Rm Ra] "fmadd {f0}, {f1}, {f2}, {f3}";
        Fcmp 0x1e20_2000 Float [Rn Rm] "fcmp {f0}, {f1}";
        FcmpZero 0x1e20_2008 Float [Rn] "fcmp {f0}, #0.0";
        Fcsel 0x1e20_0c00 Float [Rd Rn Rm Cond] "fcsel {f0}, {f1}, {f2}, {3}";
        FcvtToDouble 0x1e22_c000 Fixed [Rd Rn] "fcvt d{n0}, s{n1}";
        FcvtToSingle 0x1e62_4000 Fixed [Rd Rn] "fcvt s{n0}, d{n1}";
        FcvtzsW 0x1e38_0000 Float [Rd Rn] "fcvtzs {w0}, {f1}";
        FcvtzuW 0x1e39_0000 Float [Rd Rn] "fcvtzu {w0}, {f1}";
        FcvtzsX 0x9e38_0000 Float [Rd Rn] "fcvtzs {x0}, {f1}";
        FcvtzuX 0x9e39_0000 Float [Rd Rn] "fcvtzu {x0}, {f1}";
        ScvtfW 0x1e22_0000 Float [Rd Rn] "scvtf {f0}, {w1}";
        UcvtfW 0x1e23_0000 Float [Rd Rn] "ucvtf {f0}, {w1}";
        ScvtfX 0x9e22_0000 Float [Rd Rn] "scvtf {f0}, {x1}";
        UcvtfX 0x9e23_0000 Float [Rd Rn] "ucvtf {f0}, {x1}";

        VMoviBytes 0x4f00_e400 Fixed [Rd Byte] "movi v{n0}.16b, {1}";
        VMoviMask 0x6f00_e400 Fixed [Rd ByteMask] "movi v{n0}.2d, {1}";
        VMoviHalves 0x4f00_8400 Fixed [Rd Byte ByteShift] "movi v{n0}.8h, {1}, {2}";
        VMoviWords 0x4f00_0400 Fixed [Rd Byte ByteShift] "movi v{n0}.4s, {1}, {2}";
        VMvniHalves 0x6f00_8400 Fixed [Rd Byte ByteShift] "mvni v{n0}.8h, {1}, {2}";
        VMvniWords 0x6f00_0400 Fixed [Rd Byte ByteShift] "mvni v{n0}.4s, {1}, {2}";
        VBic 0x4e60_1c00 Fixed [Rd Rn Rm] "bic v{n0}.16b, v{n1}.16b, v{n2}.16b";
        VAnd 0x4e20_1c00 Fixed [Rd Rn Rm] "and v{n0}.16b, v{n1}.16b, v{n2}.16b";
        VOrr 0x4ea0_1c00 Fixed [Rd Rn Rm] "orr v{n0}.16b, v{n1}.16b, v{n2}.16b";
        VEor 0x6e20_1c00 Fixed [Rd Rn Rm] "eor v{n0}.16b, v{n1}.16b, v{n2}.16b";
        VBsl 0x6e60_1c00 Fixed [Updated Tied Rn Rm] "bsl v{n0}.16b, v{n2}.16b, v{n3}.16b";
        VNot 0x6e20_5800 Fixed [Rd Rn] "mvn v{n0}.16b, v{n1}.16b";
        VCnt 0x4e20_5800 Fixed [Rd Rn] "cnt v{n0}.16b, v{n1}.16b";
        VSumBytes 0x0e31_b800 Fixed [Rd Rn] "addv b{n0}, v{n1}.8b";
        VAdd 0x4e20_8400 Lanes [Rd Rn Rm] "add {v0}, {v1}, {v2}";
        VSub 0x6e20_8400 Lanes [Rd Rn Rm] "sub {v0}, {v1}, {v2}";
        VMul 0x4e20_9c00 Lanes [Rd Rn Rm] "mul {v0}, {v1}, {v2}";
        VSmax 0x4e20_6400 Lanes [Rd Rn Rm] "smax {v0}, {v1}, {v2}", "bhs" "neon.smax" "V=VV";
        VSmin 0x4e20_6c00 Lanes [Rd Rn Rm] "smin {v0}, {v1}, {v2}", "bhs" "neon.smin" "V=VV";
        VUmax 0x6e20_6400 Lanes [Rd Rn Rm] "umax {v0}, {v1}, {v2}", "bhs" "neon.umax" "V=VV";
        VUmin 0x6e20_6c00 Lanes [Rd Rn Rm] "umin {v0}, {v1}, {v2}", "bhs" "neon.umin" "V=VV";
        VCmeq 0x6e20_8c00 Lanes [Rd Rn Rm] "cmeq {v0}, {v1}, {v2}";
        VCmgt 0x4e20_3400 Lanes [Rd Rn Rm] "cmgt {v0}, {v1}, {v2}";
        VCmge 0x4e20_3c00 Lanes [Rd Rn Rm] "cmge {v0}, {v1}, {v2}";
        VCmhi 0x6e20_3400 Lanes [Rd Rn Rm] "cmhi {v0}, {v1}, {v2}";
        VCmhs 0x6e20_3c00 Lanes [Rd Rn Rm] "cmhs {v0}, {v1}, {v2}";
        VCmtst 0x4e20_8c00 Lanes [Rd Rn Rm] "cmtst {v0}, {v1}, {v2}";
        VCmeqZero 0x4e20_9800 Lanes [Rd Rn] "cmeq {v0}, {v1}, #0";
        VCmltZero 0x4e20_a800 Lanes [Rd Rn] "cmlt {v0}, {v1}, #0";
        VMla 0x4e20_9400 Lanes [Updated Tied Rn Rm] "mla {v0}, {v2}, {v3}";
        VMls 0x6e20_9400 Lanes [Updated Tied Rn Rm] "mls {v0}, {v2}, {v3}";
        VNeg 0x6e20_b800 Lanes [Rd Rn] "neg {v0}, {v1}";
        VClz 0x6e20_4800 Lanes [Rd Rn] "clz {v0}, {v1}";
        VRbit 0x6e60_5800 Fixed [Rd Rn] "rbit {v0}, {v1}", "b";
        VShl 0x4f00_5400 Fixed [Rd Rn Left] "shl {v0}, {v1}, {2}";
        VSshr 0x4f00_0400 Fixed [Rd Rn Right] "sshr {v0}, {v1}, {2}";
        VUshr 0x6f00_0400 Fixed [Rd Rn Right] "ushr {v0}, {v1}, {2}";
        VFabs 0x4ea0_f800 Float [Rd Rn] "fabs {v0}, {v1}";
        VFneg 0x6ea0_f800 Float [Rd Rn] "fneg {v0}, {v1}";
        VFsqrt 0x6ea1_f800 Float [Rd Rn] "fsqrt {v0}, {v1}";
        VFrintp 0x4ea1_8800 Float [Rd Rn] "frintp {v0}, {v1}";
        VFrintm 0x4e21_9800 Float [Rd Rn] "frintm {v0}, {v1}";
        VFrintz 0x4ea1_9800 Float [Rd Rn] "frintz {v0}, {v1}";
        VFrinta 0x6e21_8800 Float [Rd Rn] "frinta {v0}, {v1}";
        VFrintx 0x6e21_9800 Float [Rd Rn] "frintx {v0}, {v1}";
        VFadd 0x4e20_d400 Float [Rd Rn Rm] "fadd {v0}, {v1}, {v2}";
        VFsub 0x4ea0_d400 Float [Rd Rn Rm] "fsub {v0}, {v1}, {v2}";
        VFmul 0x6e20_dc00 Float [Rd Rn Rm] "fmul {v0}, {v1}, {v2}";
        VFdiv 0x6e20_fc00 Float [Rd Rn Rm] "fdiv {v0}, {v1}, {v2}";
        VFmaxnm 0x4e20_c400 Float [Rd Rn Rm] "fmaxnm {v0}, {v1}, {v2}", "sd" "neon.fmaxnm" "V=VV";
        VFminnm 0x4ea0_c400 Float [Rd Rn Rm] "fminnm {v0}, {v1}, {v2}", "sd" "neon.fminnm" "V=VV";
        VFmla 0x4e20_cc00 Float [Updated Tied Rn Rm] "fmla {v0}, {v2}, {v3}";
        VFcmeq 0x4e20_e400 Float [Rd Rn Rm] "fcmeq {v0}, {v1}, {v2}";
        VFcmge 0x6e20_e400 Float [Rd Rn Rm] "fcmge {v0}, {v1}, {v2}";
        VFcmgt 0x6ea0_e400 Float [Rd Rn Rm] "fcmgt {v0}, {v1}, {v2}";
        VScvtf 0x4e21_d800 Float [Rd Rn] "scvtf {v0}, {v1}";
        VUcvtf 0x6e21_d800 Float [Rd Rn] "ucvtf {v0}, {v1}";
        VFcvtl 0x0e61_7800 Fixed [Rd Rn] "fcvtl v{n0}.2d, v{n1}.2s";
        VFcvtn 0x0e61_6800 Fixed [Rd Rn] "fcvtn v{n0}.2s, v{n1}.2d";
        VSshll 0x4f00_a400 Fixed [Rd Rn Left] "sshll{q} {d0}, {v1}, {2}", "bhs";
        VUshll 0x6f00_a400 Fixed [Rd Rn Left] "ushll{q} {d0}, {v1}, {2}", "bhs";
        VSaddw 0x4e20_1000 Lanes [Rd Rn Rm] "saddw{q} {d0}, {d1}, {v2}";
        VUaddw 0x6e20_1000 Lanes [Rd Rn Rm] "uaddw{q} {d0}, {d1}, {v2}";
        VSaddl 0x4e20_0000 Lanes [Rd Rn Rm] "saddl{q} {d0}, {v1}, {v2}";
        VUaddl 0x6e20_0000 Lanes [Rd Rn Rm] "uaddl{q} {d0}, {v1}, {v2}";
        VSsubl 0x4e20_2000 Lanes [Rd Rn Rm] "ssubl{q} {d0}, {v1}, {v2}";
        VUsubl 0x6e20_2000 Lanes [Rd Rn Rm] "usubl{q} {d0}, {v1}, {v2}";
        VSmlal 0x4e20_8000 Lanes [Updated Tied Rn Rm] "smlal{q} {d0}, {v2}, {v3}";
        VUmlal 0x6e20_8000 Lanes [Updated Tied Rn Rm] "umlal{q} {d0}, {v2}, {v3}";
        VZip1 0x4e00_3800 Lanes [Rd Rn Rm] "zip1 {v0}, {v1}, {v2}", "bhsd";
        VZip2 0x4e00_7800 Lanes [Rd Rn Rm] "zip2 {v0}, {v1}, {v2}", "bhsd";
        VUzp1 0x4e00_1800 Lanes [Rd Rn Rm] "uzp1 {v0}, {v1}, {v2}", "bhsd";
        VUzp2 0x4e00_5800 Lanes [Rd Rn Rm] "uzp2 {v0}, {v1}, {v2}", "bhsd";
        VTrn1 0x4e00_2800 Lanes [Rd Rn Rm] "trn1 {v0}, {v1}, {v2}", "bhsd";
        VTrn2 0x4e00_6800 Lanes [Rd Rn Rm] "trn2 {v0}, {v1}, {v2}", "bhsd";
        VRev16 0x4e20_1800 Lanes [Rd Rn] "rev16 {v0}, {v1}", "b";
        VRev32 0x6e20_0800 Lanes [Rd Rn] "rev32 {v0}, {v1}", "bh";
        VRev64 0x4e20_0800 Lanes [Rd Rn] "rev64 {v0}, {v1}";
        VExt 0x6e00_0000 Fixed [Rd Rn Rm SourceLane] "ext {v0}, {v1}, {v2}, #{3}", "b";
        DupInt 0x4e00_0c00 Element [Rd Rn] "dup {v0}, {r1}";
        DupLane 0x4e00_0400 Element [Rd Rn Lane] "dup {v0}, {e1}[{2}]";
        InsInt 0x4e00_1c00 Element [Updated Tied Rn Lane] "ins {e0}[{3}], {r2}";
        InsLane 0x6e00_0400 Element [Updated Tied Rn Lane SourceLane] "ins {e0}[{3}], {e2}[{4}]";
        LaneToW 0x0e00_3c00 Element [Rd Rn Lane] "umov {w0}, {e1}[{2}]";
        LaneToX 0x4e00_3c00 Element [Rd Rn Lane] "umov {x0}, {e1}[{2}]";
        LaneToFloat 0x5e00_0400 Element [Rd Rn Lane] "dup {f0}, {e1}[{2}]";

        VSqadd 0x4e20_0c00 Lanes [Rd Rn Rm] "sqadd {v0}, {v1}, {v2}", "bhsd" "neon.sqadd" "V=VV";
        VUqadd 0x6e20_0c00 Lanes [Rd Rn Rm] "uqadd {v0}, {v1}, {v2}", "bhsd" "neon.uqadd" "V=VV";
        VSqsub 0x4e20_2c00 Lanes [Rd Rn Rm] "sqsub {v0}, {v1}, {v2}", "bhsd" "neon.sqsub" "V=VV";
        VUqsub 0x6e20_2c00 Lanes [Rd Rn Rm] "uqsub {v0}, {v1}, {v2}", "bhsd" "neon.uqsub" "V=VV";
        VSshl 0x4e20_4400 Lanes [Rd Rn Rm] "sshl {v0}, {v1}, {v2}", "bhsd" "neon.sshl" "V=VV";
        VUshl 0x6e20_4400 Lanes [Rd Rn Rm] "ushl {v0}, {v1}, {v2}", "bhsd" "neon.ushl" "V=VV";
        VSrshl 0x4e20_5400 Lanes [Rd Rn Rm] "srshl {v0}, {v1}, {v2}", "bhsd" "neon.srshl" "V=VV";
        VUrshl 0x6e20_5400 Lanes [Rd Rn Rm] "urshl {v0}, {v1}, {v2}", "bhsd" "neon.urshl" "V=VV";
        VSqshl 0x4e20_4c00 Lanes [Rd Rn Rm] "sqshl {v0}, {v1}, {v2}", "bhsd" "neon.sqshl" "V=VV";
        VUqshl 0x6e20_4c00 Lanes [Rd Rn Rm] "uqshl {v0}, {v1}, {v2}", "bhsd" "neon.uqshl" "V=VV";
        VSqrshl 0x4e20_5c00 Lanes [Rd Rn Rm] "sqrshl {v0}, {v1}, {v2}", "bhsd" "neon.sqrshl" "V=VV";
        VUqrshl 0x6e20_5c00 Lanes [Rd Rn Rm] "uqrshl {v0}, {v1}, {v2}", "bhsd" "neon.uqrshl" "V=VV";
        VAddp 0x4e20_bc00 Lanes [Rd Rn Rm] "addp {v0}, {v1}, {v2}", "bhsd" "neon.addp" "V=VV";
        VShadd 0x4e20_0400 Lanes [Rd Rn Rm] "shadd {v0}, {v1}, {v2}", "bhs" "neon.shadd" "V=VV";
        VUhadd 0x6e20_0400 Lanes [Rd Rn Rm] "uhadd {v0}, {v1}, {v2}", "bhs" "neon.uhadd" "V=VV";
        VSrhadd 0x4e20_1400 Lanes [Rd Rn Rm] "srhadd {v0}, {v1}, {v2}", "bhs" "neon.srhadd" "V=VV";
        VUrhadd 0x6e20_1400 Lanes [Rd Rn Rm] "urhadd {v0}, {v1}, {v2}", "bhs" "neon.urhadd" "V=VV";
        VShsub 0x4e20_2400 Lanes [Rd Rn Rm] "shsub {v0}, {v1}, {v2}", "bhs" "neon.shsub" "V=VV";
        VUhsub 0x6e20_2400 Lanes [Rd Rn Rm] "uhsub {v0}, {v1}, {v2}", "bhs" "neon.uhsub" "V=VV";
        VSabd 0x4e20_7400 Lanes [Rd Rn Rm] "sabd {v0}, {v1}, {v2}", "bhs" "neon.sabd" "V=VV";
        VUabd 0x6e20_7400 Lanes [Rd Rn Rm] "uabd {v0}, {v1}, {v2}", "bhs" "neon.uabd" "V=VV";
        VSmaxp 0x4e20_a400 Lanes [Rd Rn Rm] "smaxp {v0}, {v1}, {v2}", "bhs" "neon.smaxp" "V=VV";
        VUmaxp 0x6e20_a400 Lanes [Rd Rn Rm] "umaxp {v0}, {v1}, {v2}", "bhs" "neon.umaxp" "V=VV";
        VSminp 0x4e20_ac00 Lanes [Rd Rn Rm] "sminp {v0}, {v1}, {v2}", "bhs" "neon.sminp" "V=VV";
        VUminp 0x6e20_ac00 Lanes [Rd Rn Rm] "uminp {v0}, {v1}, {v2}", "bhs" "neon.uminp" "V=VV";
        VSqdmulh 0x4e20_b400 Lanes [Rd Rn Rm] "sqdmulh {v0}, {v1}, {v2}",
            "hs" "neon.sqdmulh" "V=VV";
        VSqrdmulh 0x6e20_b400 Lanes [Rd Rn Rm] "sqrdmulh {v0}, {v1}, {v2}",
            "hs" "neon.sqrdmulh" "V=VV";
        VPmul 0x6e20_9c00 Lanes [Rd Rn Rm] "pmul {v0}, {v1}, {v2}", "b" "neon.pmul" "V=VV";
        VAbs 0x4e20_b800 Lanes [Rd Rn] "abs {v0}, {v1}", "bhsd" "neon.abs" "V=V";
        VSqabs 0x4e20_7800 Lanes [Rd Rn] "sqabs {v0}, {v1}", "bhsd" "neon.sqabs" "V=V";
        VSqneg 0x6e20_7800 Lanes [Rd Rn] "sqneg {v0}, {v1}", "bhsd" "neon.sqneg" "V=V";
        VSuqadd 0x4e20_3800 Lanes [Updated Tied Rn] "suqadd {v0}, {v2}",
            "bhsd" "neon.suqadd" "V=VV";
        VUsqadd 0x6e20_3800 Lanes [Updated Tied Rn] "usqadd {v0}, {v2}",
            "bhsd" "neon.usqadd" "V=VV";
        VCls 0x4e20_4800 Lanes [Rd Rn] "cls {v0}, {v1}", "bhs" "neon.cls" "V=V";
        VSli 0x6f00_5400 Fixed [Updated Tied Rn Left] "sli {v0}, {v2}, {3}",
            "bhsd" "neon.vsli" "V=VVl";
        VSri 0x6f00_4400 Fixed [Updated Tied Rn Right] "sri {v0}, {v2}, {3}",
            "bhsd" "neon.vsri" "V=VVr";
        VSaddlp 0x4e20_2800 Lanes [Rd Rn] "saddlp {p0}, {v1}", "bhs" "neon.saddlp" "P=V";
        VUaddlp 0x6e20_2800 Lanes [Rd Rn] "uaddlp {p0}, {v1}", "bhs" "neon.uaddlp" "P=V";
        VAddv 0x4e31_b800 Lanes [Rd Rn] "addv {f0}, {v1}", "bhs";
        VUmaxv 0x6e30_a800 Lanes [Rd Rn] "umaxv {f0}, {v1}", "bhs";
        VUminv 0x6e31_a800 Lanes [Rd Rn] "uminv {f0}, {v1}", "bhs";
        VSmaxv 0x4e30_a800 Lanes [Rd Rn] "smaxv {f0}, {v1}", "bhs";
        VSminv 0x4e31_a800 Lanes [Rd Rn] "sminv {f0}, {v1}", "bhs";
        VUaddlv 0x6e30_3800 Lanes [Rd Rn] "uaddlv {g0}, {v1}", "bhs" "neon.uaddlv" "U=A";
        VSaddlv 0x4e30_3800 Lanes [Rd Rn] "saddlv {g0}, {v1}", "bhs" "neon.saddlv" "S=A";
        VSmull 0x4e20_c000 Lanes [Rd Rn Rm] "smull{q} {d0}, {v1}, {v2}", "bhs" "neon.smull" "D=HH";
        VUmull 0x6e20_c000 Lanes [Rd Rn Rm] "umull{q} {d0}, {v1}, {v2}", "bhs" "neon.umull" "D=HH";
        VSqdmull 0x4e20_d000 Lanes [Rd Rn Rm] "sqdmull{q} {d0}, {v1}, {v2}",
            "hs" "neon.sqdmull" "D=HH";
        VPmull 0x4e20_e000 Lanes [Rd Rn Rm] "pmull{q} {d0}, {v1}, {v2}", "b" "neon.pmull" "D=HH";
        VSqxtn 0x4e21_4800 Lanes [Rd Rn] "sqxtn{q} {v0}, {d1}", "bhs" "neon.sqxtn" "H=D";
        VUqxtn 0x6e21_4800 Lanes [Rd Rn] "uqxtn{q} {v0}, {d1}", "bhs" "neon.uqxtn" "H=D";
        VSqxtun 0x6e21_2800 Lanes [Rd Rn] "sqxtun{q} {v0}, {d1}", "bhs" "neon.sqxtun" "H=D";
        VRaddhn 0x6e20_4000 Lanes [Rd Rn Rm] "raddhn{q} {v0}, {d1}, {d2}",
            "bhs" "neon.raddhn" "H=DD";
        VRsubhn 0x6e20_6000 Lanes [Rd Rn Rm] "rsubhn{q} {v0}, {d1}, {d2}",
            "bhs" "neon.rsubhn" "H=DD";
        VRshrn 0x4f00_8c00 Fixed [Rd Rn Right] "rshrn{q} {v0}, {d1}, {2}",
            "bhs" "neon.rshrn" "H=Dr";
        VSqshrn 0x4f00_9400 Fixed [Rd Rn Right] "sqshrn{q} {v0}, {d1}, {2}",
            "bhs" "neon.sqshrn" "H=Dr";
        VUqshrn 0x6f00_9400 Fixed [Rd Rn Right] "uqshrn{q} {v0}, {d1}, {2}",
            "bhs" "neon.uqshrn" "H=Dr";
        VSqrshrn 0x4f00_9c00 Fixed [Rd Rn Right] "sqrshrn{q} {v0}, {d1}, {2}",
            "bhs" "neon.sqrshrn" "H=Dr";
        VUqrshrn 0x6f00_9c00 Fixed [Rd Rn Right] "uqrshrn{q} {v0}, {d1}, {2}",
            "bhs" "neon.uqrshrn" "H=Dr";
        VSqshrun 0x6f00_8400 Fixed [Rd Rn Right] "sqshrun{q} {v0}, {d1}, {2}",
            "bhs" "neon.sqshrun" "H=Dr";
        VSqrshrun 0x6f00_8c00 Fixed [Rd Rn Right] "sqrshrun{q} {v0}, {d1}, {2}",
            "bhs" "neon.sqrshrun" "H=Dr";
        VTbl 0x4e00_0000 Fixed [Rd Rn Rm] "tbl {v0}, {l1}, {v2}", "b" "neon.tbl1" "V=QV";
        VTbx 0x4e00_1000 Fixed [Updated Tied Rn Rm] "tbx {v0}, {l2}, {v3}", "b" "neon.tbx1" "V=VQV";
        VFmax 0x4e20_f400 Float [Rd Rn Rm] "fmax {v0}, {v1}, {v2}", "sd" "neon.fmax" "V=VV";
        VFmin 0x4ea0_f400 Float [Rd Rn Rm] "fmin {v0}, {v1}, {v2}", "sd" "neon.fmin" "V=VV";
        VFabd 0x6ea0_d400 Float [Rd Rn Rm] "fabd {v0}, {v1}, {v2}", "sd" "neon.fabd" "V=VV";
        VFaddp 0x6e20_d400 Float [Rd Rn Rm] "faddp {v0}, {v1}, {v2}", "sd" "neon.faddp" "V=VV";
        VFmaxp 0x6e20_f400 Float [Rd Rn Rm] "fmaxp {v0}, {v1}, {v2}", "sd" "neon.fmaxp" "V=VV";
        VFminp 0x6ea0_f400 Float [Rd Rn Rm] "fminp {v0}, {v1}, {v2}", "sd" "neon.fminp" "V=VV";
        VFrecps 0x4e20_fc00 Float [Rd Rn Rm] "frecps {v0}, {v1}, {v2}", "sd" "neon.frecps" "V=VV";
        VFrsqrts 0x4ea0_fc00 Float [Rd Rn Rm] "frsqrts {v0}, {v1}, {v2}",
            "sd" "neon.frsqrts" "V=VV";
        VFmaxnmp 0x6e20_c400 Float [Rd Rn Rm] "fmaxnmp {v0}, {v1}, {v2}", "sd" "neon.fmaxnmp" "V=VV";
        VFminnmp 0x6ea0_c400 Float [Rd Rn Rm] "fminnmp {v0}, {v1}, {v2}", "sd" "neon.fminnmp" "V=VV";
        VFmulx 0x4e20_dc00 Float [Rd Rn Rm] "fmulx {v0}, {v1}, {v2}", "sd" "neon.fmulx" "V=VV";
        VFacge 0x6e20_ec00 Float [Rd Rn Rm] "facge {v0}, {v1}, {v2}", "sd" "neon.facge" "V=VV";
        VFacgt 0x6ea0_ec00 Float [Rd Rn Rm] "facgt {v0}, {v1}, {v2}", "sd" "neon.facgt" "V=VV";
        VUrecpe 0x4ea1_c800 Fixed [Rd Rn] "urecpe {v0}, {v1}", "s" "neon.urecpe" "V=V";
        VUrsqrte 0x6ea1_c800 Fixed [Rd Rn] "ursqrte {v0}, {v1}", "s" "neon.ursqrte" "V=V";
        VFrecpe 0x4ea1_d800 Float [Rd Rn] "frecpe {v0}, {v1}", "sd" "neon.frecpe" "V=V";
        VFrsqrte 0x6ea1_d800 Float [Rd Rn] "frsqrte {v0}, {v1}", "sd" "neon.frsqrte" "V=V";
        VFcvtzs 0x4ea1_b800 Float [Rd Rn] "fcvtzs {v0}, {v1}", "sd" "neon.fcvtzs" "V=V";
        VFcvtzu 0x6ea1_b800 Float [Rd Rn] "fcvtzu {v0}, {v1}", "sd" "neon.fcvtzu" "V=V";
        VFcvtns 0x4e21_a800 Float [Rd Rn] "fcvtns {v0}, {v1}", "sd" "neon.fcvtns" "V=V";
        VFcvtnu 0x6e21_a800 Float [Rd Rn] "fcvtnu {v0}, {v1}", "sd" "neon.fcvtnu" "V=V";
        VFcvtas 0x4e21_c800 Float [Rd Rn] "fcvtas {v0}, {v1}", "sd" "neon.fcvtas" "V=V";
        VFcvtau 0x6e21_c800 Float [Rd Rn] "fcvtau {v0}, {v1}", "sd" "neon.fcvtau" "V=V";
        VFcvtms 0x4e21_b800 Float [Rd Rn] "fcvtms {v0}, {v1}", "sd" "neon.fcvtms" "V=V";
        VFcvtmu 0x6e21_b800 Float [Rd Rn] "fcvtmu {v0}, {v1}", "sd" "neon.fcvtmu" "V=V";
        VFcvtps 0x4ea1_a800 Float [Rd Rn] "fcvtps {v0}, {v1}", "sd" "neon.fcvtps" "V=V";
        VFcvtpu 0x6ea1_a800 Float [Rd Rn] "fcvtpu {v0}, {v1}", "sd" "neon.fcvtpu" "V=V";
        VAese 0x4e28_4800 Fixed [Updated Tied Rn] "aese {v0}, {v2}", "b" "crypto.aese" "Q=QQ";
        VAesd 0x4e28_5800 Fixed [Updated Tied Rn] "aesd {v0}, {v2}", "b" "crypto.aesd" "Q=QQ";
        VAesmc 0x4e28_6800 Fixed [Rd Rn] "aesmc {v0}, {v1}", "b" "crypto.aesmc" "Q=Q";
        VAesimc 0x4e28_7800 Fixed [Rd Rn] "aesimc {v0}, {v1}", "b" "crypto.aesimc" "Q=Q";
        VSha256h 0x5e00_4000 Fixed [Updated Tied Rn Rm] "sha256h q{n0}, q{n2}, {v3}",
            "s" "crypto.sha256h" "Q=QQQ";
        VSha256h2 0x5e00_5000 Fixed [Updated Tied Rn Rm] "sha256h2 q{n0}, q{n2}, {v3}",
            "s" "crypto.sha256h2" "Q=QQQ";
        VSha256su0 0x5e28_2800 Fixed [Updated Tied Rn] "sha256su0 {v0}, {v2}",
            "s" "crypto.sha256su0" "Q=QQ";
        VSha256su1 0x5e00_6000 Fixed [Updated Tied Rn Rm] "sha256su1 {v0}, {v2}, {v3}",
            "s" "crypto.sha256su1" "Q=QQQ";
        VPmull64 0x0ee0_e000 Fixed [Rd Rn Rm] "pmull v{n0}.1q, v{n1}.1d, v{n2}.1d",
            "b" "neon.pmull64" "Q=ee";
        Crc32b 0x1ac0_4000 Fixed [Rd Rn Rm] "crc32b {w0}, {w1}, {w2}", "" "crc32b" "w=ww";
        Crc32h 0x1ac0_4400 Fixed [Rd Rn Rm] "crc32h {w0}, {w1}, {w2}", "" "crc32h" "w=ww";
        Crc32w 0x1ac0_4800 Fixed [Rd Rn Rm] "crc32w {w0}, {w1}, {w2}", "" "crc32w" "w=ww";
        Crc32x 0x9ac0_4c00 Fixed [Rd Rn Rm] "crc32x {w0}, {w1}, {x2}", "" "crc32x" "w=wx";
        Crc32cb 0x1ac0_5000 Fixed [Rd Rn Rm] "crc32cb {w0}, {w1}, {w2}", "" "crc32cb" "w=ww";
        Crc32ch 0x1ac0_5400 Fixed [Rd Rn Rm] "crc32ch {w0}, {w1}, {w2}", "" "crc32ch" "w=ww";
        Crc32cw 0x1ac0_5800 Fixed [Rd Rn Rm] "crc32cw {w0}, {w1}, {w2}", "" "crc32cw" "w=ww";
        Crc32cx 0x9ac0_5c00 Fixed [Rd Rn Rm] "crc32cx {w0}, {w1}, {x2}", "" "crc32cx" "w=wx";
    }

    pseudo {
        /// `result, constant`, of any type.
        Constant [D, O] CHEAP;
        /// `result, slot or symbol, offset`.
        Address [D, O, R] CHEAP;
        /// `result, register, offset`: adds any offset. Either may be the stack pointer.
        Offset [D, U, R];
        /// `value, base, offset`. The base is a register, a slot, or a symbol that is local and
        /// aligned for the access.
        Load [D, U, R];
        Store [U, U, R];
        /// The operands of the generic instructions. The callee is a register or a symbol.
        Call [O, U, R] LIST CALL;
        TailCall [O, U, R] LIST TERMINATOR EXIT;
        Return [O, R] LIST TERMINATOR EXIT;
        JumpTable [U, O] TERMINATOR;
        ReturnAddress [D];
        /// `address`: moves the stack pointer down to there, touching each page on the way.
        ProbeTo [U];
        /// `result, symbol`: a thread-local variable's offset, from its descriptor.
        TlsDescriptor [Role::def_in(x(0)), O], RegSet::of(&[x(1)]);
        /// `result, symbol`: the same from the GOT.
        TlsOffset [D, O];
        /// `result, thread pointer, symbol`: the address of one of the executable's own.
        TlsLocal [D, U, O];
        /// Loops of exclusive accesses, with the operands of the generic instructions.
        CompareExchange [E, U, U, U];
        CompareExchangePair [O] LIST;
        AtomicSwap [E, U, U];
        AtomicAdd [E, U, U];
        AtomicAnd [E, U, U];
        AtomicOr [E, U, U];
        AtomicXor [E, U, U];
    }
}

impl Op {
    #[inline]
    pub const fn opcode(self) -> Opcode {
        Opcode::target(self as u16)
    }

    #[inline]
    pub fn of(inst: &Inst) -> Option<Self> {
        Self::numbered(inst.opcode.target_index()?)
    }

    /// The inverse of `op as usize`.
    #[inline]
    pub fn numbered(index: usize) -> Option<Self> {
        OPS.get(index).copied()
    }

    /// A pseudo-instruction has none.
    #[inline]
    pub fn row(self) -> Option<&'static Row> {
        ROWS.get(self as usize)
    }

    #[inline]
    pub fn inst<const N: usize>(self, aux: u16, operands: [mir::Operand; N]) -> Inst {
        const { assert!(N <= MAX_OPERANDS) };
        Inst::new(self.opcode(), aux, operands)
    }
}
