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
//! | `n` | Only the number |
//!
//! `{a}` and `{l}` are those letters if the access is ordered, and `{s}` is its size suffix.

use mir::{Descriptor, Inst, MAX_OPERANDS, Opcode, RegSet, Role, Traits};

use super::{Field, Row, Sizing};
use crate::regs::x;

macro_rules! instructions {
    (
        machine { $($name:ident $bits:literal $sizing:ident [$($field:ident)*] $spelling:literal $($traits:ident)*;)* }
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
        }),*];

        pub static DESCRIPTORS: &[Descriptor] = &[
            $(Descriptor::new(stringify!($name), &[$(Field::$field.role()),*])
                $(.with(Traits::$traits))*,)*
            $(Descriptor::new(stringify!($pseudo), &[$($role),*])
                $(.with(Traits::$pseudo_traits))* $(.clobbering($clobbers))?,)*
        ];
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
        VSmax 0x4e20_6400 Lanes [Rd Rn Rm] "smax {v0}, {v1}, {v2}";
        VSmin 0x4e20_6c00 Lanes [Rd Rn Rm] "smin {v0}, {v1}, {v2}";
        VUmax 0x6e20_6400 Lanes [Rd Rn Rm] "umax {v0}, {v1}, {v2}";
        VUmin 0x6e20_6c00 Lanes [Rd Rn Rm] "umin {v0}, {v1}, {v2}";
        VCmeq 0x6e20_8c00 Lanes [Rd Rn Rm] "cmeq {v0}, {v1}, {v2}";
        VCmgt 0x4e20_3400 Lanes [Rd Rn Rm] "cmgt {v0}, {v1}, {v2}";
        VCmge 0x4e20_3c00 Lanes [Rd Rn Rm] "cmge {v0}, {v1}, {v2}";
        VCmhi 0x6e20_3400 Lanes [Rd Rn Rm] "cmhi {v0}, {v1}, {v2}";
        VCmhs 0x6e20_3c00 Lanes [Rd Rn Rm] "cmhs {v0}, {v1}, {v2}";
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
        VFmaxnm 0x4e20_c400 Float [Rd Rn Rm] "fmaxnm {v0}, {v1}, {v2}";
        VFminnm 0x4ea0_c400 Float [Rd Rn Rm] "fminnm {v0}, {v1}, {v2}";
        VFmla 0x4e20_cc00 Float [Updated Tied Rn Rm] "fmla {v0}, {v2}, {v3}";
        VFcmeq 0x4e20_e400 Float [Rd Rn Rm] "fcmeq {v0}, {v1}, {v2}";
        VFcmge 0x6e20_e400 Float [Rd Rn Rm] "fcmge {v0}, {v1}, {v2}";
        VFcmgt 0x6ea0_e400 Float [Rd Rn Rm] "fcmgt {v0}, {v1}, {v2}";
        DupInt 0x4e00_0c00 Element [Rd Rn] "dup {v0}, {r1}";
        DupFloat 0x4e00_0400 Element [Rd Rn] "dup {v0}, {e1}[0]";
        InsInt 0x4e00_1c00 Element [Updated Tied Rn Lane] "ins {e0}[{3}], {r2}";
        InsFloat 0x6e00_0400 Element [Updated Tied Rn Lane] "ins {e0}[{3}], {e2}[0]";
        LaneToW 0x0e00_3c00 Element [Rd Rn Lane] "umov {w0}, {e1}[{2}]";
        LaneToX 0x4e00_3c00 Element [Rd Rn Lane] "umov {x0}, {e1}[{2}]";
        LaneToFloat 0x5e00_0400 Element [Rd Rn Lane] "dup {f0}, {e1}[{2}]";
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
