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
//! | `b`, `h`, `o` | A vector of that size in bytes or in halfwords, or half as many halfwords |
//! | `l`, `m`, `k` | A list that starts there: of 16 bytes, of the arrangement, or of the element |
//! | `z`, `W`, `y`, `u` | A scalable vector with the type's lanes, or twice, half or a quarter as wide |
//! | `Z`, `P` | A list of those that starts there, or a predicate for the type's lanes |
//! | `n` | Only the number |
//!
//! For a scalar type, `v` and `d` are scalars. `{a}` and `{l}` are those letters if the access is
//! ordered, and `{s}` is its size suffix. `{q}` is `2` if the type has 128 bits. In SVE, `{L}`
//! and `{M}` are the suffixes for a lane in a register and in memory, and `{I}` and `{J}` shift an index.
//!
//! A row may have [shapes](super::shapes) and a [pattern](crate::intrinsics::patterns) of types.
//! With names too, it is those intrinsics of `llvm.aarch64`.

mod extensions;
mod families;
mod neon;
mod sve;
mod sve2;
mod sve_families;

use mir::{Descriptor, MAX_OPERANDS, RegSet, Role};
use target::Feature;

use super::Field::{self, *};
use super::Row;
use super::Sizing::{self, *};
use super::shapes::*;
use crate::features::*;
use crate::regs::{PREDICATES, VECTORS, x};
use families::*;
use sve_families::*;

const fn row(bits: u32, sizing: Sizing, fields: &'static [Field], spelling: &'static str) -> Row {
    Row {
        bits,
        sizing,
        fields,
        spelling,
        mnemonic: "",
        shapes: 0,
        pattern: "",
        names: "",
        feature: None,
        pseudo_roles: &[],
        clobbers: RegSet::EMPTY,
    }
}

const fn pseudo(roles: &'static [Role]) -> Row {
    Row { pseudo_roles: roles, ..row(0, Fixed, &[], "") }
}

impl Row {
    const fn on(self, shapes: Shapes) -> Self {
        Self { shapes, ..self }
    }

    const fn taking(self, pattern: &'static str) -> Self {
        Self { pattern, ..self }
    }

    const fn typed(self, pattern: &'static str, shapes: Shapes) -> Self {
        self.taking(pattern).on(shapes)
    }

    const fn intrinsic(self, names: &'static str) -> Self {
        Self { names, ..self }
    }

    /// It belongs to an extension.
    const fn of(self, feature: Feature, names: &'static str) -> Self {
        Self { feature: Some(feature), names, ..self }
    }

    const fn clobbering(self, clobbers: RegSet) -> Self {
        Self { clobbers, ..self }
    }

    const fn descriptor(&self, name: &'static str) -> Descriptor {
        if self.spelling.is_empty() {
            return Descriptor::new(name, self.pseudo_roles).clobbering(self.clobbers);
        }
        let (mut roles, mut at) = ([O; MAX_OPERANDS], 0);
        while at < self.fields.len() {
            roles[at] = self.fields[at].role();
            at += 1;
        }
        Descriptor::new(name, &roles)
    }
}

/// A result, which is written.
const W: Role = Role::DEF;
const E: Role = Role::EARLY;
const U: Role = Role::USE;
const R: Role = Role::Raw;
const O: Role = Role::Other;

neon::with_rows! { {
    AddImm row(0x1100_0000, Sf, &[Rd, Rn, Imm12], "add {r0}, {r1}, {2}");
    AddPages row(0x1140_0000, Sf, &[Rd, Rn, Imm12], "add {r0}, {r1}, {2}");
    SubImm row(0x5100_0000, Sf, &[Rd, Rn, Imm12], "sub {r0}, {r1}, {2}");
    CmnImm row(0x3100_001f, Sf, &[Rn, Imm12], "cmn {r0}, {1}"), SETS_FLAGS;
    CmpImm row(0x7100_001f, Sf, &[Rn, Imm12], "cmp {r0}, {1}"), SETS_FLAGS;
    AndImm row(0x1200_0000, Sf, &[Rd, Rn, Bitmask], "and {r0}, {r1}, {2}");
    OrrImm row(0x3200_0000, Sf, &[Rd, Rn, Bitmask], "orr {r0}, {r1}, {2}");
    EorImm row(0x5200_0000, Sf, &[Rd, Rn, Bitmask], "eor {r0}, {r1}, {2}");
    TstImm row(0x7200_001f, Sf, &[Rn, Bitmask], "tst {r0}, {1}"), SETS_FLAGS;
    Movn row(0x1280_0000, Sf, &[Rd, Imm16, Halfword], "movn {r0}, {1}{2}");
    Movz row(0x5280_0000, Sf, &[Rd, Imm16, Halfword], "movz {r0}, {1}{2}");
    Movk row(0x7280_0000, Sf, &[Rd, Imm16, Halfword], "movk {r0}, {1}{2}");
    Adr row(0x1000_0000, Fixed, &[Rd, Near], "adr {x0}, {1}");
    Adrp row(0x9000_0000, Fixed, &[Rd, Near], "adrp {x0}, {1}");

    Mov row(0x2a00_03e0, Sf, &[Rd, Rm], "mov {r0}, {r1}");
    Add row(0x0b00_0000, Sf, &[Rd, Rn, Rm, Shift], "add {r0}, {r1}, {r2}{3}");
    Adds row(0x2b00_0000, Sf, &[Rd, Rn, Rm, Shift], "adds {r0}, {r1}, {r2}{3}"), SETS_FLAGS;
    Sub row(0x4b00_0000, Sf, &[Rd, Rn, Rm, Shift], "sub {r0}, {r1}, {r2}{3}");
    Subs row(0x6b00_0000, Sf, &[Rd, Rn, Rm, Shift], "subs {r0}, {r1}, {r2}{3}"), SETS_FLAGS;
    Cmp row(0x6b00_001f, Sf, &[Rn, Rm, Shift], "cmp {r0}, {r1}{2}"), SETS_FLAGS;
    And row(0x0a00_0000, Sf, &[Rd, Rn, Rm, Shift], "and {r0}, {r1}, {r2}{3}");
    Bic row(0x0a20_0000, Sf, &[Rd, Rn, Rm, Shift], "bic {r0}, {r1}, {r2}{3}");
    Orr row(0x2a00_0000, Sf, &[Rd, Rn, Rm, Shift], "orr {r0}, {r1}, {r2}{3}");
    Orn row(0x2a20_0000, Sf, &[Rd, Rn, Rm, Shift], "orn {r0}, {r1}, {r2}{3}");
    Eor row(0x4a00_0000, Sf, &[Rd, Rn, Rm, Shift], "eor {r0}, {r1}, {r2}{3}");
    Eon row(0x4a20_0000, Sf, &[Rd, Rn, Rm, Shift], "eon {r0}, {r1}, {r2}{3}");
    Tst row(0x6a00_001f, Sf, &[Rn, Rm], "tst {r0}, {r1}"), SETS_FLAGS;
    AddExt row(0x0b20_0000, Sf, &[Rd, Rn, Rm, Extend], "add {r0}, {r1}, {w2}, {3}");
    SubExt row(0x4b20_0000, Sf, &[Rd, Rn, Rm, Extend], "sub {r0}, {r1}, {w2}, {3}");
    CmpExt row(0x6b20_001f, Sf, &[Rn, Rm, Extend], "cmp {r0}, {w1}, {2}"), SETS_FLAGS;
    AddToSp row(0x8b20_6000, Fixed, &[Rd, Rn, Rm], "add {x0}, {x1}, {x2}, uxtx");
    CmpSp row(0xeb20_63ff, Fixed, &[Rm], "cmp sp, {x0}"), SETS_FLAGS;
    Adc row(0x1a00_0000, Sf, &[Rd, Rn, Rm], "adc {r0}, {r1}, {r2}"), READS_FLAGS;
    Sbc row(0x5a00_0000, Sf, &[Rd, Rn, Rm], "sbc {r0}, {r1}, {r2}"), READS_FLAGS;
    Sbcs row(0x7a00_0000, Sf, &[Rd, Rn, Rm], "sbcs {r0}, {r1}, {r2}"), SETS_FLAGS, READS_FLAGS;

    Madd row(0x1b00_0000, Sf, &[Rd, Rn, Rm, Ra], "madd {r0}, {r1}, {r2}, {r3}");
    Msub row(0x1b00_8000, Sf, &[Rd, Rn, Rm, Ra], "msub {r0}, {r1}, {r2}, {r3}");
    Smaddl row(0x9b20_0000, Fixed, &[Rd, Rn, Rm, Ra], "smaddl {x0}, {w1}, {w2}, {x3}");
    Umaddl row(0x9ba0_0000, Fixed, &[Rd, Rn, Rm, Ra], "umaddl {x0}, {w1}, {w2}, {x3}");
    Mul row(0x1b00_7c00, Sf, &[Rd, Rn, Rm], "mul {r0}, {r1}, {r2}");
    Smulh row(0x9b40_7c00, Fixed, &[Rd, Rn, Rm], "smulh {x0}, {x1}, {x2}");
    Umulh row(0x9bc0_7c00, Fixed, &[Rd, Rn, Rm], "umulh {x0}, {x1}, {x2}");
    Udiv row(0x1ac0_0800, Sf, &[Rd, Rn, Rm], "udiv {r0}, {r1}, {r2}");
    Sdiv row(0x1ac0_0c00, Sf, &[Rd, Rn, Rm], "sdiv {r0}, {r1}, {r2}");
    Lsl row(0x1ac0_2000, Sf, &[Rd, Rn, Rm], "lsl {r0}, {r1}, {r2}");
    Lsr row(0x1ac0_2400, Sf, &[Rd, Rn, Rm], "lsr {r0}, {r1}, {r2}");
    Asr row(0x1ac0_2800, Sf, &[Rd, Rn, Rm], "asr {r0}, {r1}, {r2}");
    Ror row(0x1ac0_2c00, Sf, &[Rd, Rn, Rm], "ror {r0}, {r1}, {r2}");
    Sbfm row(0x1300_0000, SfN, &[Rd, Rn, Immr, Imms], "sbfm {r0}, {r1}, {2}, {3}");
    Ubfm row(0x5300_0000, SfN, &[Rd, Rn, Immr, Imms], "ubfm {r0}, {r1}, {2}, {3}");
    Extr row(0x1380_0000, SfN, &[Rd, Rn, Rm, Imms], "extr {r0}, {r1}, {r2}, {3}");
    Rbit row(0x5ac0_0000, Sf, &[Rd, Rn], "rbit {r0}, {r1}");
    RevW row(0x5ac0_0800, Fixed, &[Rd, Rn], "rev {w0}, {w1}");
    RevX row(0xdac0_0c00, Fixed, &[Rd, Rn], "rev {x0}, {x1}");
    Clz row(0x5ac0_1000, Sf, &[Rd, Rn], "clz {r0}, {r1}");
    Csel row(0x1a80_0000, Sf, &[Rd, Rn, Rm, Cond], "csel {r0}, {r1}, {r2}, {3}"), READS_FLAGS;
    Csinc row(0x1a80_0400, Sf, &[Rd, Rn, Rm, Cond], "csinc {r0}, {r1}, {r2}, {3}"), READS_FLAGS;
    Csinv row(0x5a80_0000, Sf, &[Rd, Rn, Rm, Cond], "csinv {r0}, {r1}, {r2}, {3}"), READS_FLAGS;
    Ccmp row(0x7a40_0000, Sf, &[Rn, Rm, Cond], "ccmp {r0}, {r1}, #0, {2}"), SETS_FLAGS, READS_FLAGS;

    B row(0x1400_0000, Fixed, &[Far], "b {0}"), EFFECT;
    Bl row(0x9400_0000, Fixed, &[Far], "bl {0}"), EFFECT;
    Br row(0xd61f_0000, Fixed, &[Rn, Table], "br {x0}"), TERMINATOR;
    Blr row(0xd63f_0000, Fixed, &[Rn], "blr {x0}"), EFFECT;
    Ret row(0xd65f_03c0, Fixed, &[], "ret"), EFFECT;
    BCond row(0x5400_0000, Fixed, &[Near, BranchCond], "b.{1} {0}"), BRANCH, READS_FLAGS;
    Cbz row(0x3400_0000, Sf, &[Near, Rt], "cbz {r1}, {0}"), BRANCH;
    Cbnz row(0x3500_0000, Sf, &[Near, Rt], "cbnz {r1}, {0}"), BRANCH;
    Tbz row(0x3600_0000, Fixed, &[Nearest, Rt, Bit], "tbz {r1}, {2}, {0}"), BRANCH;
    Tbnz row(0x3700_0000, Fixed, &[Nearest, Rt, Bit], "tbnz {r1}, {2}, {0}"), BRANCH;

    Brk row(0xd420_0000, Fixed, &[Imm16], "brk {0}").taking("=c").intrinsic("break"), EFFECT;
    Hint row(0xd503_201f, Fixed, &[At(5, 7)], "hint #{0}").taking("=c").intrinsic("hint"), EFFECT;
    DmbIsh row(0xd503_3bbf, Fixed, &[], "dmb ish"), MEMORY;
    Dmb row(0xd503_30bf, Fixed, &[At(8, 4)], "dmb #{0}").taking("=c").intrinsic("dmb"), MEMORY;
    Dsb row(0xd503_309f, Fixed, &[At(8, 4)], "dsb #{0}").taking("=c").intrinsic("dsb"), MEMORY;
    Isb row(0xd503_30df, Fixed, &[At(8, 4)], "isb #{0}").taking("=c").intrinsic("isb"), MEMORY;
    ThreadPointer row(0xd53b_d040, Fixed, &[Rd], "mrs {x0}, tpidr_el0").taking("x=");
    VirtualCount row(0xd53b_e040, Fixed, &[Rd], "mrs {x0}, cntvct_el0").taking("x="), EFFECT;
    FloatControl row(0xd53b_4400, Fixed, &[Rd], "mrs {x0}, fpcr").taking("x=").intrinsic("get.fpcr"),
        EFFECT;
    Prfm row(0xf980_0000, Fixed, &[At(0, 5), Rn, At(10, 12)], "prfm #{0}, [{x1}, #8*{2}]")
        .taking("=cxc"), EFFECT;

    Ldr row(0x3900_0000, Load, &[Rd, Rn, Scaled12], "ldr{s} {t0}, [{x1}{2}]"), READS_MEMORY;
    Ldur row(0x3800_0000, Load, &[Rd, Rn, Imm9], "ldur{s} {t0}, [{x1}, {2}]"), READS_MEMORY;
    LdrPost row(0x3800_0400, Load, &[Rd, Rn, Imm9], "ldr{s} {t0}, [{x1}], {2}"), READS_MEMORY;
    LdrPre row(0x3800_0c00, Load, &[Rd, Rn, Imm9], "ldr{s} {t0}, [{x1}, {2}]!"), READS_MEMORY;
    LdrX row(0x3820_6800, Load, &[Rd, Rn, Rm, Scale], "ldr{s} {t0}, [{x1}, {x2}{3}]"), READS_MEMORY;
    LdrW row(0x3820_0800, Load, &[Rd, Rn, Rm, Widen], "ldr{s} {t0}, [{x1}, {w2}, {3}]"),
        READS_MEMORY;
    Str row(0x3900_0000, Store, &[Rt, Rn, Scaled12], "str{s} {t0}, [{x1}{2}]"), WRITES_MEMORY;
    Stur row(0x3800_0000, Store, &[Rt, Rn, Imm9], "stur{s} {t0}, [{x1}, {2}]"), WRITES_MEMORY;
    StrPre row(0x3800_0c00, Store, &[Rt, Rn, Imm9], "str{s} {t0}, [{x1}, {2}]!"), WRITES_MEMORY;
    StrPost row(0x3800_0400, Store, &[Rt, Rn, Imm9], "str{s} {t0}, [{x1}], {2}"), WRITES_MEMORY;
    StrX row(0x3820_6800, Store, &[Rt, Rn, Rm, Scale], "str{s} {t0}, [{x1}, {x2}{3}]"),
        WRITES_MEMORY;
    StrW row(0x3820_0800, Store, &[Rt, Rn, Rm, Widen], "str{s} {t0}, [{x1}, {w2}, {3}]"),
        WRITES_MEMORY;
    Ldp row(0x2940_0000, Pair, &[Rd, Rd2, Rn, Scaled7], "ldp {t0}, {t1}, [{x2}, {3}]"),
        READS_MEMORY;
    LdpPost row(0x28c0_0000, Pair, &[Rd, Rd2, Rn, Scaled7], "ldp {t0}, {t1}, [{x2}], {3}"),
        READS_MEMORY;
    LdpPre row(0x29c0_0000, Pair, &[Rd, Rd2, Rn, Scaled7], "ldp {t0}, {t1}, [{x2}, {3}]!"),
        READS_MEMORY;
    StpPost row(0x2880_0000, Pair, &[Rt, Ra, Rn, Scaled7], "stp {t0}, {t1}, [{x2}], {3}"),
        WRITES_MEMORY;
    Stp row(0x2900_0000, Pair, &[Rt, Ra, Rn, Scaled7], "stp {t0}, {t1}, [{x2}, {3}]"),
        WRITES_MEMORY;
    StpPre row(0x2980_0000, Pair, &[Rt, Ra, Rn, Scaled7], "stp {t0}, {t1}, [{x2}, {3}]!"),
        WRITES_MEMORY;

    Ldar row(0x08df_7c00, Exclusive, &[Rd, Rn], "ldar{s} {t0}, [{x1}]"), READS_MEMORY;
    Stlr row(0x089f_7c00, Exclusive, &[Rt, Rn], "stlr{s} {t0}, [{x1}]"), WRITES_MEMORY;
    Ldxr row(0x085f_7c00, Exclusive, &[Rd, Rn], "ld{a}xr{s} {t0}, [{x1}]").taking("x=x"),
        READS_MEMORY;
    Stxr row(0x0800_7c00, Exclusive, &[Status, Rt, Rn], "st{l}xr{s} {w0}, {t1}, [{x2}]")
        .taking("w=xx"), WRITES_MEMORY;
    Ldxp row(0x087f_0000, Exclusive, &[Rd, Rd2, Rn], "ld{a}xp {x0}, {x1}, [{x2}]"), READS_MEMORY;
    Stxp row(0x0820_0000, Exclusive, &[Status, Rt, Ra, Rn], "st{l}xp {w0}, {x1}, {x2}, [{x3}]"),
        WRITES_MEMORY;
    Cas row(0x08a0_7c00, Cas, &[Compared, Tied, Rt, Rn], "cas{a}{l}{s} {t0}, {t2}, [{x3}]"), MEMORY;
    Swp row(0x3820_8000, Update, &[Rd, Rn, Rm], "swp{a}{l}{s} {t2}, {t0}, [{x1}]"), MEMORY;
    Ldadd row(0x3820_0000, Update, &[Rd, Rn, Rm], "ldadd{a}{l}{s} {t2}, {t0}, [{x1}]"), MEMORY;
    Ldclr row(0x3820_1000, Update, &[Rd, Rn, Rm], "ldclr{a}{l}{s} {t2}, {t0}, [{x1}]"), MEMORY;
    Ldeor row(0x3820_2000, Update, &[Rd, Rn, Rm], "ldeor{a}{l}{s} {t2}, {t0}, [{x1}]"), MEMORY;
    Ldset row(0x3820_3000, Update, &[Rd, Rn, Rm], "ldset{a}{l}{s} {t2}, {t0}, [{x1}]"), MEMORY;

    Fmov row(0x1e20_4000, Float, &[Rd, Rn], "fmov {f0}, {f1}");
    FmovImm row(0x1e20_1000, Float, &[Rd, Float8], "fmov {f0}, {1}");
    FmovToBits row(0x1e26_0000, SfN, &[Rd, Rn], "fmov {r0}, {f1}");
    FmovFromBits row(0x1e27_0000, SfN, &[Rd, Rn], "fmov {f0}, {r1}");
    Fabs float_scalar(0x1e20_c000, "fabs");
    Fneg float_scalar(0x1e21_4000, "fneg");
    Fsqrt float_scalar(0x1e21_c000, "fsqrt");
    Frintn float_scalar(0x1e24_4000, "frintn").intrinsic("neon.frintn");
    Frintp float_scalar(0x1e24_c000, "frintp");
    Frintm float_scalar(0x1e25_4000, "frintm");
    Frintz float_scalar(0x1e25_c000, "frintz");
    Frinta float_scalar(0x1e26_4000, "frinta");
    Frintx float_scalar(0x1e27_4000, "frintx");
    Frinti float_scalar(0x1e27_c000, "frinti");
    Fmul float_scalars(0x1e20_0800, "fmul");
    Fnmul float_scalars(0x1e20_8800, "fnmul");
    Fdiv float_scalars(0x1e20_1800, "fdiv");
    Fadd float_scalars(0x1e20_2800, "fadd");
    Fsub float_scalars(0x1e20_3800, "fsub");
    Fmax float_scalars(0x1e20_4800, "fmax").intrinsic("neon.fmax");
    Fmin float_scalars(0x1e20_5800, "fmin").intrinsic("neon.fmin");
    Fmaxnm float_scalars(0x1e20_6800, "fmaxnm").intrinsic("neon.fmaxnm");
    Fminnm float_scalars(0x1e20_7800, "fminnm").intrinsic("neon.fminnm");
    Fmadd float_fused(0x1f00_0000, "fmadd");
    Fmsub float_fused(0x1f00_8000, "fmsub");
    Fnmadd float_fused(0x1f20_0000, "fnmadd");
    Fnmsub float_fused(0x1f20_8000, "fnmsub");
    Fcmp row(0x1e20_2000, Float, &[Rn, Rm], "fcmp {f0}, {f1}"), SETS_FLAGS;
    FcmpZero row(0x1e20_2008, Float, &[Rn], "fcmp {f0}, #0.0"), SETS_FLAGS;
    Fcsel row(0x1e20_0c00, Float, &[Rd, Rn, Rm, Cond], "fcsel {f0}, {f1}, {f2}, {3}"), READS_FLAGS;
    FcvtToHalf float_scalar(0x1e23_c000, "fcvt").spelled(" h{n0}, {f1}").sized(Convert).on(S1 | D1);
    FcvtToSingle float_scalar(0x1e22_4000, "fcvt").spelled(" s{n0}, {f1}").sized(Convert).on(H1 | D1);
    FcvtToDouble float_scalar(0x1e22_c000, "fcvt").spelled(" d{n0}, {f1}").sized(Convert).on(H1 | S1);
    FcvtzsW float_to_w(0x1e38_0000, "fcvtzs").intrinsic("neon.fcvtzs");
    FcvtzsX float_to_x(0x9e38_0000, "fcvtzs").intrinsic("neon.fcvtzs");
    FcvtzuW float_to_w(0x1e39_0000, "fcvtzu").intrinsic("neon.fcvtzu");
    FcvtzuX float_to_x(0x9e39_0000, "fcvtzu").intrinsic("neon.fcvtzu");
    FcvtnsW float_to_w(0x1e20_0000, "fcvtns").intrinsic("neon.fcvtns");
    FcvtnsX float_to_x(0x9e20_0000, "fcvtns").intrinsic("neon.fcvtns");
    FcvtnuW float_to_w(0x1e21_0000, "fcvtnu").intrinsic("neon.fcvtnu");
    FcvtnuX float_to_x(0x9e21_0000, "fcvtnu").intrinsic("neon.fcvtnu");
    FcvtasW float_to_w(0x1e24_0000, "fcvtas").intrinsic("neon.fcvtas");
    FcvtasX float_to_x(0x9e24_0000, "fcvtas").intrinsic("neon.fcvtas");
    FcvtauW float_to_w(0x1e25_0000, "fcvtau").intrinsic("neon.fcvtau");
    FcvtauX float_to_x(0x9e25_0000, "fcvtau").intrinsic("neon.fcvtau");
    FcvtpsW float_to_w(0x1e28_0000, "fcvtps").intrinsic("neon.fcvtps");
    FcvtpsX float_to_x(0x9e28_0000, "fcvtps").intrinsic("neon.fcvtps");
    FcvtpuW float_to_w(0x1e29_0000, "fcvtpu").intrinsic("neon.fcvtpu");
    FcvtpuX float_to_x(0x9e29_0000, "fcvtpu").intrinsic("neon.fcvtpu");
    FcvtmsW float_to_w(0x1e30_0000, "fcvtms").intrinsic("neon.fcvtms");
    FcvtmsX float_to_x(0x9e30_0000, "fcvtms").intrinsic("neon.fcvtms");
    FcvtmuW float_to_w(0x1e31_0000, "fcvtmu").intrinsic("neon.fcvtmu");
    FcvtmuX float_to_x(0x9e31_0000, "fcvtmu").intrinsic("neon.fcvtmu");
    ScvtfW row(0x1e22_0000, Float, &[Rd, Rn], "scvtf {f0}, {w1}").typed("V=w", HSD1);
    UcvtfW row(0x1e23_0000, Float, &[Rd, Rn], "ucvtf {f0}, {w1}").typed("V=w", HSD1);
    ScvtfX row(0x9e22_0000, Float, &[Rd, Rn], "scvtf {f0}, {x1}").typed("V=x", HSD1);
    UcvtfX row(0x9e23_0000, Float, &[Rd, Rn], "ucvtf {f0}, {x1}").typed("V=x", HSD1);

} {
    /// `result, constant`, of any type.
    Constant pseudo(&[W, O]), CHEAP;
    /// `result, slot or symbol, offset`.
    Address pseudo(&[W, O, R]), CHEAP;
    /// `result, register, offset`: adds any offset. Either may be the stack pointer.
    Offset pseudo(&[W, U, R]);
    /// `value, base, offset`. The base is a register, a slot, or a symbol that is local and
    /// aligned for the access.
    Load pseudo(&[W, U, R]), READS_MEMORY;
    Store pseudo(&[U, U, R]), WRITES_MEMORY;
    /// `first, second, base, offset`. The base is a register or a slot.
    LoadTwo pseudo(&[W, W, U, R]), READS_MEMORY;
    StoreTwo pseudo(&[U, U, U, R]), WRITES_MEMORY;
    /// An access of one or two registers that adds to its base. They are made after allocation.
    LoadStepping pseudo(&[W, W, W, R, R]), READS_MEMORY;
    StoreStepping pseudo(&[U, U, W, R, R]), WRITES_MEMORY;
    /// `value, base, offset`, for a whole scalable vector or predicate. The base is a register or a slot,
    /// and the offset is multiplied by `vscale`.
    LoadScaled pseudo(&[W, U, R]), READS_MEMORY;
    StoreScaled pseudo(&[U, U, R]), WRITES_MEMORY;
    /// `result, register, offset`: adds an even offset times `vscale`.
    AddScaled pseudo(&[W, U, R]);
    /// One piece of the interleaving of two to four scalable vectors. Only the selector sees it.
    Weave pseudo(&[]);
    /// The operands of the generic instructions. The callee is a register or a symbol.
    Call pseudo(&[O, U, R]), LIST, CALL;
    TailCall pseudo(&[O, U, R]), LIST, TERMINATOR, EXIT;
    Return pseudo(&[O, R]), LIST, TERMINATOR, EXIT;
    JumpTable pseudo(&[U, O]), TERMINATOR;
    ReturnAddress pseudo(&[W]);
    /// `address`: moves the stack pointer down to there, touching each page on the way.
    ProbeTo pseudo(&[U]), MEMORY, CLOBBERS_FLAGS;
    /// `result, symbol`: a thread-local variable's offset, from its descriptor.
    TlsDescriptor pseudo(&[Role::def_in(x(0)), O]).clobbering(RegSet::of(&[x(1)])), CLOBBERS_FLAGS;
    /// The same among scalable values, which the resolver does not keep.
    TlsDescriptorZ pseudo(&[Role::def_in(x(0)), O])
        .clobbering(RegSet::of(&[x(1)]).union(VECTORS).union(PREDICATES)), CLOBBERS_FLAGS;
    /// `result, symbol`: the same from the GOT.
    TlsOffset pseudo(&[W, O]);
    /// `result, thread pointer, symbol`: the address of one of the executable's own.
    TlsLocal pseudo(&[W, U, O]);
    /// Loops of exclusive accesses, with the operands of the generic instructions.
    CompareExchange pseudo(&[E, U, U, U]), MEMORY, CLOBBERS_FLAGS;
    CompareExchangePair pseudo(&[O]), LIST, MEMORY, CLOBBERS_FLAGS;
    AtomicSwap pseudo(&[E, U, U]), MEMORY;
    AtomicAdd pseudo(&[E, U, U]), MEMORY;
    AtomicAnd pseudo(&[E, U, U]), MEMORY;
    AtomicOr pseudo(&[E, U, U]), MEMORY;
    AtomicXor pseudo(&[E, U, U]), MEMORY;
} }
