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
//! A row may name the sizes of lane that it takes. With a name and a
//! [pattern](crate::intrinsics::neon) too, it is that intrinsic of `llvm.aarch64`.

use mir::{Descriptor, MAX_OPERANDS, RegSet, Role};

use super::Field::{self, *};
use super::Row;
use super::Sizing::{self, *};
use crate::regs::x;

const fn row(bits: u32, sizing: Sizing, fields: &'static [Field], spelling: &'static str) -> Row {
    Row {
        bits,
        sizing,
        fields,
        spelling,
        lanes: "",
        intrinsic: ("", ""),
        pseudo_roles: &[],
        clobbers: RegSet::EMPTY,
    }
}

const fn pseudo(roles: &'static [Role]) -> Row {
    Row { pseudo_roles: roles, ..row(0, Fixed, &[], "") }
}

impl Row {
    const fn lanes(self, lanes: &'static str) -> Self {
        Self { lanes, ..self }
    }

    const fn intrinsic(self, name: &'static str, pattern: &'static str) -> Self {
        Self { intrinsic: (name, pattern), ..self }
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

const D: Role = Role::DEF;
const E: Role = Role::EARLY;
const U: Role = Role::USE;
const R: Role = Role::Raw;
const O: Role = Role::Other;

mir::instructions! {
    Row();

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

    Brk row(0xd420_0000, Fixed, &[Imm16], "brk {0}"), EFFECT;
    Hint row(0xd503_201f, Fixed, &[Imm16], "hint {0}"), EFFECT;
    DmbIsh row(0xd503_3bbf, Fixed, &[], "dmb ish"), MEMORY;
    Dmb row(0xd503_30bf, Fixed, &[CRm], "dmb {0}"), MEMORY;
    Dsb row(0xd503_309f, Fixed, &[CRm], "dsb {0}"), MEMORY;
    Isb row(0xd503_30df, Fixed, &[CRm], "isb {0}"), MEMORY;
    ThreadPointer row(0xd53b_d040, Fixed, &[Rd], "mrs {x0}, tpidr_el0");
    VirtualCount row(0xd53b_e040, Fixed, &[Rd], "mrs {x0}, cntvct_el0"), EFFECT;
    FloatControl row(0xd53b_4400, Fixed, &[Rd], "mrs {x0}, fpcr"), EFFECT;
    Prfm row(0xf980_0000, Fixed, &[Prefetch, Rn], "prfm {0}, [{x1}]"), EFFECT;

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
    Ldxr row(0x085f_7c00, Exclusive, &[Rd, Rn], "ld{a}xr{s} {t0}, [{x1}]"), READS_MEMORY;
    Stxr row(0x0800_7c00, Exclusive, &[Status, Rt, Rn], "st{l}xr{s} {w0}, {t1}, [{x2}]"),
        WRITES_MEMORY;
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
    Fabs row(0x1e20_c000, Float, &[Rd, Rn], "fabs {f0}, {f1}");
    Fneg row(0x1e21_4000, Float, &[Rd, Rn], "fneg {f0}, {f1}");
    Fsqrt row(0x1e21_c000, Float, &[Rd, Rn], "fsqrt {f0}, {f1}");
    Frintp row(0x1e24_c000, Float, &[Rd, Rn], "frintp {f0}, {f1}");
    Frintm row(0x1e25_4000, Float, &[Rd, Rn], "frintm {f0}, {f1}");
    Frintz row(0x1e25_c000, Float, &[Rd, Rn], "frintz {f0}, {f1}");
    Frinta row(0x1e26_4000, Float, &[Rd, Rn], "frinta {f0}, {f1}");
    Frintx row(0x1e27_4000, Float, &[Rd, Rn], "frintx {f0}, {f1}");
    Fmul row(0x1e20_0800, Float, &[Rd, Rn, Rm], "fmul {f0}, {f1}, {f2}");
    Fdiv row(0x1e20_1800, Float, &[Rd, Rn, Rm], "fdiv {f0}, {f1}, {f2}");
    Fadd row(0x1e20_2800, Float, &[Rd, Rn, Rm], "fadd {f0}, {f1}, {f2}");
    Fsub row(0x1e20_3800, Float, &[Rd, Rn, Rm], "fsub {f0}, {f1}, {f2}");
    Fmaxnm row(0x1e20_6800, Float, &[Rd, Rn, Rm], "fmaxnm {f0}, {f1}, {f2}");
    Fminnm row(0x1e20_7800, Float, &[Rd, Rn, Rm], "fminnm {f0}, {f1}, {f2}");
    Fmadd row(0x1f00_0000, Float, &[Rd, Rn, Rm, Ra], "fmadd {f0}, {f1}, {f2}, {f3}");
    Fcmp row(0x1e20_2000, Float, &[Rn, Rm], "fcmp {f0}, {f1}"), SETS_FLAGS;
    FcmpZero row(0x1e20_2008, Float, &[Rn], "fcmp {f0}, #0.0"), SETS_FLAGS;
    Fcsel row(0x1e20_0c00, Float, &[Rd, Rn, Rm, Cond], "fcsel {f0}, {f1}, {f2}, {3}"), READS_FLAGS;
    FcvtToDouble row(0x1e22_c000, Fixed, &[Rd, Rn], "fcvt d{n0}, s{n1}");
    FcvtToSingle row(0x1e62_4000, Fixed, &[Rd, Rn], "fcvt s{n0}, d{n1}");
    FcvtzsW row(0x1e38_0000, Float, &[Rd, Rn], "fcvtzs {w0}, {f1}");
    FcvtzuW row(0x1e39_0000, Float, &[Rd, Rn], "fcvtzu {w0}, {f1}");
    FcvtzsX row(0x9e38_0000, Float, &[Rd, Rn], "fcvtzs {x0}, {f1}");
    FcvtzuX row(0x9e39_0000, Float, &[Rd, Rn], "fcvtzu {x0}, {f1}");
    ScvtfW row(0x1e22_0000, Float, &[Rd, Rn], "scvtf {f0}, {w1}");
    UcvtfW row(0x1e23_0000, Float, &[Rd, Rn], "ucvtf {f0}, {w1}");
    ScvtfX row(0x9e22_0000, Float, &[Rd, Rn], "scvtf {f0}, {x1}");
    UcvtfX row(0x9e23_0000, Float, &[Rd, Rn], "ucvtf {f0}, {x1}");

    VMoviBytes row(0x4f00_e400, Fixed, &[Rd, Byte], "movi v{n0}.16b, {1}");
    VMoviMask row(0x6f00_e400, Fixed, &[Rd, ByteMask], "movi v{n0}.2d, {1}");
    VMoviHalves row(0x4f00_8400, Fixed, &[Rd, Byte, ByteShift], "movi v{n0}.8h, {1}, {2}");
    VMoviWords row(0x4f00_0400, Fixed, &[Rd, Byte, ByteShift], "movi v{n0}.4s, {1}, {2}");
    VMvniHalves row(0x6f00_8400, Fixed, &[Rd, Byte, ByteShift], "mvni v{n0}.8h, {1}, {2}");
    VMvniWords row(0x6f00_0400, Fixed, &[Rd, Byte, ByteShift], "mvni v{n0}.4s, {1}, {2}");
    VBic row(0x4e60_1c00, Fixed, &[Rd, Rn, Rm], "bic v{n0}.16b, v{n1}.16b, v{n2}.16b");
    VAnd row(0x4e20_1c00, Fixed, &[Rd, Rn, Rm], "and v{n0}.16b, v{n1}.16b, v{n2}.16b");
    VOrr row(0x4ea0_1c00, Fixed, &[Rd, Rn, Rm], "orr v{n0}.16b, v{n1}.16b, v{n2}.16b");
    VEor row(0x6e20_1c00, Fixed, &[Rd, Rn, Rm], "eor v{n0}.16b, v{n1}.16b, v{n2}.16b");
    VBsl row(0x6e60_1c00, Fixed, &[Updated, Tied, Rn, Rm], "bsl v{n0}.16b, v{n2}.16b, v{n3}.16b");
    VNot row(0x6e20_5800, Fixed, &[Rd, Rn], "mvn v{n0}.16b, v{n1}.16b");
    VCnt row(0x4e20_5800, Fixed, &[Rd, Rn], "cnt v{n0}.16b, v{n1}.16b");
    VSumBytes row(0x0e31_b800, Fixed, &[Rd, Rn], "addv b{n0}, v{n1}.8b");
    VAdd row(0x4e20_8400, Lanes, &[Rd, Rn, Rm], "add {v0}, {v1}, {v2}");
    VSub row(0x6e20_8400, Lanes, &[Rd, Rn, Rm], "sub {v0}, {v1}, {v2}");
    VMul row(0x4e20_9c00, Lanes, &[Rd, Rn, Rm], "mul {v0}, {v1}, {v2}");
    VSmax row(0x4e20_6400, Lanes, &[Rd, Rn, Rm], "smax {v0}, {v1}, {v2}")
        .lanes("bhs").intrinsic("neon.smax", "V=VV");
    VSmin row(0x4e20_6c00, Lanes, &[Rd, Rn, Rm], "smin {v0}, {v1}, {v2}")
        .lanes("bhs").intrinsic("neon.smin", "V=VV");
    VUmax row(0x6e20_6400, Lanes, &[Rd, Rn, Rm], "umax {v0}, {v1}, {v2}")
        .lanes("bhs").intrinsic("neon.umax", "V=VV");
    VUmin row(0x6e20_6c00, Lanes, &[Rd, Rn, Rm], "umin {v0}, {v1}, {v2}")
        .lanes("bhs").intrinsic("neon.umin", "V=VV");
    VCmeq row(0x6e20_8c00, Lanes, &[Rd, Rn, Rm], "cmeq {v0}, {v1}, {v2}");
    VCmgt row(0x4e20_3400, Lanes, &[Rd, Rn, Rm], "cmgt {v0}, {v1}, {v2}");
    VCmge row(0x4e20_3c00, Lanes, &[Rd, Rn, Rm], "cmge {v0}, {v1}, {v2}");
    VCmhi row(0x6e20_3400, Lanes, &[Rd, Rn, Rm], "cmhi {v0}, {v1}, {v2}");
    VCmhs row(0x6e20_3c00, Lanes, &[Rd, Rn, Rm], "cmhs {v0}, {v1}, {v2}");
    VCmtst row(0x4e20_8c00, Lanes, &[Rd, Rn, Rm], "cmtst {v0}, {v1}, {v2}");
    VCmeqZero row(0x4e20_9800, Lanes, &[Rd, Rn], "cmeq {v0}, {v1}, #0");
    VCmltZero row(0x4e20_a800, Lanes, &[Rd, Rn], "cmlt {v0}, {v1}, #0");
    VMla row(0x4e20_9400, Lanes, &[Updated, Tied, Rn, Rm], "mla {v0}, {v2}, {v3}");
    VMls row(0x6e20_9400, Lanes, &[Updated, Tied, Rn, Rm], "mls {v0}, {v2}, {v3}");
    VNeg row(0x6e20_b800, Lanes, &[Rd, Rn], "neg {v0}, {v1}");
    VClz row(0x6e20_4800, Lanes, &[Rd, Rn], "clz {v0}, {v1}");
    VRbit row(0x6e60_5800, Fixed, &[Rd, Rn], "rbit {v0}, {v1}").lanes("b");
    VShl row(0x4f00_5400, Fixed, &[Rd, Rn, Left], "shl {v0}, {v1}, {2}");
    VSshr row(0x4f00_0400, Fixed, &[Rd, Rn, Right], "sshr {v0}, {v1}, {2}");
    VUshr row(0x6f00_0400, Fixed, &[Rd, Rn, Right], "ushr {v0}, {v1}, {2}");
    VFabs row(0x4ea0_f800, Float, &[Rd, Rn], "fabs {v0}, {v1}");
    VFneg row(0x6ea0_f800, Float, &[Rd, Rn], "fneg {v0}, {v1}");
    VFsqrt row(0x6ea1_f800, Float, &[Rd, Rn], "fsqrt {v0}, {v1}");
    VFrintp row(0x4ea1_8800, Float, &[Rd, Rn], "frintp {v0}, {v1}");
    VFrintm row(0x4e21_9800, Float, &[Rd, Rn], "frintm {v0}, {v1}");
    VFrintz row(0x4ea1_9800, Float, &[Rd, Rn], "frintz {v0}, {v1}");
    VFrinta row(0x6e21_8800, Float, &[Rd, Rn], "frinta {v0}, {v1}");
    VFrintx row(0x6e21_9800, Float, &[Rd, Rn], "frintx {v0}, {v1}");
    VFadd row(0x4e20_d400, Float, &[Rd, Rn, Rm], "fadd {v0}, {v1}, {v2}");
    VFsub row(0x4ea0_d400, Float, &[Rd, Rn, Rm], "fsub {v0}, {v1}, {v2}");
    VFmul row(0x6e20_dc00, Float, &[Rd, Rn, Rm], "fmul {v0}, {v1}, {v2}");
    VFdiv row(0x6e20_fc00, Float, &[Rd, Rn, Rm], "fdiv {v0}, {v1}, {v2}");
    VFmaxnm row(0x4e20_c400, Float, &[Rd, Rn, Rm], "fmaxnm {v0}, {v1}, {v2}")
        .lanes("sd").intrinsic("neon.fmaxnm", "V=VV");
    VFminnm row(0x4ea0_c400, Float, &[Rd, Rn, Rm], "fminnm {v0}, {v1}, {v2}")
        .lanes("sd").intrinsic("neon.fminnm", "V=VV");
    VFmla row(0x4e20_cc00, Float, &[Updated, Tied, Rn, Rm], "fmla {v0}, {v2}, {v3}");
    VFcmeq row(0x4e20_e400, Float, &[Rd, Rn, Rm], "fcmeq {v0}, {v1}, {v2}");
    VFcmge row(0x6e20_e400, Float, &[Rd, Rn, Rm], "fcmge {v0}, {v1}, {v2}");
    VFcmgt row(0x6ea0_e400, Float, &[Rd, Rn, Rm], "fcmgt {v0}, {v1}, {v2}");
    VScvtf row(0x4e21_d800, Float, &[Rd, Rn], "scvtf {v0}, {v1}");
    VUcvtf row(0x6e21_d800, Float, &[Rd, Rn], "ucvtf {v0}, {v1}");
    VFcvtl row(0x0e61_7800, Fixed, &[Rd, Rn], "fcvtl v{n0}.2d, v{n1}.2s");
    VFcvtn row(0x0e61_6800, Fixed, &[Rd, Rn], "fcvtn v{n0}.2s, v{n1}.2d");
    VSshll row(0x4f00_a400, Fixed, &[Rd, Rn, Left], "sshll{q} {d0}, {v1}, {2}").lanes("bhs");
    VUshll row(0x6f00_a400, Fixed, &[Rd, Rn, Left], "ushll{q} {d0}, {v1}, {2}").lanes("bhs");
    VSaddw row(0x4e20_1000, Lanes, &[Rd, Rn, Rm], "saddw{q} {d0}, {d1}, {v2}");
    VUaddw row(0x6e20_1000, Lanes, &[Rd, Rn, Rm], "uaddw{q} {d0}, {d1}, {v2}");
    VSaddl row(0x4e20_0000, Lanes, &[Rd, Rn, Rm], "saddl{q} {d0}, {v1}, {v2}");
    VUaddl row(0x6e20_0000, Lanes, &[Rd, Rn, Rm], "uaddl{q} {d0}, {v1}, {v2}");
    VSsubl row(0x4e20_2000, Lanes, &[Rd, Rn, Rm], "ssubl{q} {d0}, {v1}, {v2}");
    VUsubl row(0x6e20_2000, Lanes, &[Rd, Rn, Rm], "usubl{q} {d0}, {v1}, {v2}");
    VSmlal row(0x4e20_8000, Lanes, &[Updated, Tied, Rn, Rm], "smlal{q} {d0}, {v2}, {v3}");
    VUmlal row(0x6e20_8000, Lanes, &[Updated, Tied, Rn, Rm], "umlal{q} {d0}, {v2}, {v3}");
    VZip1 row(0x4e00_3800, Lanes, &[Rd, Rn, Rm], "zip1 {v0}, {v1}, {v2}").lanes("bhsd");
    VZip2 row(0x4e00_7800, Lanes, &[Rd, Rn, Rm], "zip2 {v0}, {v1}, {v2}").lanes("bhsd");
    VUzp1 row(0x4e00_1800, Lanes, &[Rd, Rn, Rm], "uzp1 {v0}, {v1}, {v2}").lanes("bhsd");
    VUzp2 row(0x4e00_5800, Lanes, &[Rd, Rn, Rm], "uzp2 {v0}, {v1}, {v2}").lanes("bhsd");
    VTrn1 row(0x4e00_2800, Lanes, &[Rd, Rn, Rm], "trn1 {v0}, {v1}, {v2}").lanes("bhsd");
    VTrn2 row(0x4e00_6800, Lanes, &[Rd, Rn, Rm], "trn2 {v0}, {v1}, {v2}").lanes("bhsd");
    VRev16 row(0x4e20_1800, Lanes, &[Rd, Rn], "rev16 {v0}, {v1}").lanes("b");
    VRev32 row(0x6e20_0800, Lanes, &[Rd, Rn], "rev32 {v0}, {v1}").lanes("bh");
    VRev64 row(0x4e20_0800, Lanes, &[Rd, Rn], "rev64 {v0}, {v1}");
    VExt row(0x6e00_0000, Fixed, &[Rd, Rn, Rm, SourceLane], "ext {v0}, {v1}, {v2}, #{3}")
        .lanes("b");
    DupInt row(0x4e00_0c00, Element, &[Rd, Rn], "dup {v0}, {r1}");
    DupLane row(0x4e00_0400, Element, &[Rd, Rn, Lane], "dup {v0}, {e1}[{2}]");
    InsInt row(0x4e00_1c00, Element, &[Updated, Tied, Rn, Lane], "ins {e0}[{3}], {r2}");
    InsLane
        row(0x6e00_0400, Element, &[Updated, Tied, Rn, Lane, SourceLane], "ins {e0}[{3}], {e2}[{4}]");
    LaneToW row(0x0e00_3c00, Element, &[Rd, Rn, Lane], "umov {w0}, {e1}[{2}]");
    LaneToX row(0x4e00_3c00, Element, &[Rd, Rn, Lane], "umov {x0}, {e1}[{2}]");
    LaneToFloat row(0x5e00_0400, Element, &[Rd, Rn, Lane], "dup {f0}, {e1}[{2}]");

    VSqadd row(0x4e20_0c00, Lanes, &[Rd, Rn, Rm], "sqadd {v0}, {v1}, {v2}")
        .lanes("bhsd").intrinsic("neon.sqadd", "V=VV");
    VUqadd row(0x6e20_0c00, Lanes, &[Rd, Rn, Rm], "uqadd {v0}, {v1}, {v2}")
        .lanes("bhsd").intrinsic("neon.uqadd", "V=VV");
    VSqsub row(0x4e20_2c00, Lanes, &[Rd, Rn, Rm], "sqsub {v0}, {v1}, {v2}")
        .lanes("bhsd").intrinsic("neon.sqsub", "V=VV");
    VUqsub row(0x6e20_2c00, Lanes, &[Rd, Rn, Rm], "uqsub {v0}, {v1}, {v2}")
        .lanes("bhsd").intrinsic("neon.uqsub", "V=VV");
    VSshl row(0x4e20_4400, Lanes, &[Rd, Rn, Rm], "sshl {v0}, {v1}, {v2}")
        .lanes("bhsd").intrinsic("neon.sshl", "V=VV");
    VUshl row(0x6e20_4400, Lanes, &[Rd, Rn, Rm], "ushl {v0}, {v1}, {v2}")
        .lanes("bhsd").intrinsic("neon.ushl", "V=VV");
    VSrshl row(0x4e20_5400, Lanes, &[Rd, Rn, Rm], "srshl {v0}, {v1}, {v2}")
        .lanes("bhsd").intrinsic("neon.srshl", "V=VV");
    VUrshl row(0x6e20_5400, Lanes, &[Rd, Rn, Rm], "urshl {v0}, {v1}, {v2}")
        .lanes("bhsd").intrinsic("neon.urshl", "V=VV");
    VSqshl row(0x4e20_4c00, Lanes, &[Rd, Rn, Rm], "sqshl {v0}, {v1}, {v2}")
        .lanes("bhsd").intrinsic("neon.sqshl", "V=VV");
    VUqshl row(0x6e20_4c00, Lanes, &[Rd, Rn, Rm], "uqshl {v0}, {v1}, {v2}")
        .lanes("bhsd").intrinsic("neon.uqshl", "V=VV");
    VSqrshl row(0x4e20_5c00, Lanes, &[Rd, Rn, Rm], "sqrshl {v0}, {v1}, {v2}")
        .lanes("bhsd").intrinsic("neon.sqrshl", "V=VV");
    VUqrshl row(0x6e20_5c00, Lanes, &[Rd, Rn, Rm], "uqrshl {v0}, {v1}, {v2}")
        .lanes("bhsd").intrinsic("neon.uqrshl", "V=VV");
    VAddp row(0x4e20_bc00, Lanes, &[Rd, Rn, Rm], "addp {v0}, {v1}, {v2}")
        .lanes("bhsd").intrinsic("neon.addp", "V=VV");
    VShadd row(0x4e20_0400, Lanes, &[Rd, Rn, Rm], "shadd {v0}, {v1}, {v2}")
        .lanes("bhs").intrinsic("neon.shadd", "V=VV");
    VUhadd row(0x6e20_0400, Lanes, &[Rd, Rn, Rm], "uhadd {v0}, {v1}, {v2}")
        .lanes("bhs").intrinsic("neon.uhadd", "V=VV");
    VSrhadd row(0x4e20_1400, Lanes, &[Rd, Rn, Rm], "srhadd {v0}, {v1}, {v2}")
        .lanes("bhs").intrinsic("neon.srhadd", "V=VV");
    VUrhadd row(0x6e20_1400, Lanes, &[Rd, Rn, Rm], "urhadd {v0}, {v1}, {v2}")
        .lanes("bhs").intrinsic("neon.urhadd", "V=VV");
    VShsub row(0x4e20_2400, Lanes, &[Rd, Rn, Rm], "shsub {v0}, {v1}, {v2}")
        .lanes("bhs").intrinsic("neon.shsub", "V=VV");
    VUhsub row(0x6e20_2400, Lanes, &[Rd, Rn, Rm], "uhsub {v0}, {v1}, {v2}")
        .lanes("bhs").intrinsic("neon.uhsub", "V=VV");
    VSabd row(0x4e20_7400, Lanes, &[Rd, Rn, Rm], "sabd {v0}, {v1}, {v2}")
        .lanes("bhs").intrinsic("neon.sabd", "V=VV");
    VUabd row(0x6e20_7400, Lanes, &[Rd, Rn, Rm], "uabd {v0}, {v1}, {v2}")
        .lanes("bhs").intrinsic("neon.uabd", "V=VV");
    VSmaxp row(0x4e20_a400, Lanes, &[Rd, Rn, Rm], "smaxp {v0}, {v1}, {v2}")
        .lanes("bhs").intrinsic("neon.smaxp", "V=VV");
    VUmaxp row(0x6e20_a400, Lanes, &[Rd, Rn, Rm], "umaxp {v0}, {v1}, {v2}")
        .lanes("bhs").intrinsic("neon.umaxp", "V=VV");
    VSminp row(0x4e20_ac00, Lanes, &[Rd, Rn, Rm], "sminp {v0}, {v1}, {v2}")
        .lanes("bhs").intrinsic("neon.sminp", "V=VV");
    VUminp row(0x6e20_ac00, Lanes, &[Rd, Rn, Rm], "uminp {v0}, {v1}, {v2}")
        .lanes("bhs").intrinsic("neon.uminp", "V=VV");
    VSqdmulh row(0x4e20_b400, Lanes, &[Rd, Rn, Rm], "sqdmulh {v0}, {v1}, {v2}")
        .lanes("hs").intrinsic("neon.sqdmulh", "V=VV");
    VSqrdmulh row(0x6e20_b400, Lanes, &[Rd, Rn, Rm], "sqrdmulh {v0}, {v1}, {v2}")
        .lanes("hs").intrinsic("neon.sqrdmulh", "V=VV");
    VPmul row(0x6e20_9c00, Lanes, &[Rd, Rn, Rm], "pmul {v0}, {v1}, {v2}")
        .lanes("b").intrinsic("neon.pmul", "V=VV");
    VAbs row(0x4e20_b800, Lanes, &[Rd, Rn], "abs {v0}, {v1}")
        .lanes("bhsd").intrinsic("neon.abs", "V=V");
    VSqabs row(0x4e20_7800, Lanes, &[Rd, Rn], "sqabs {v0}, {v1}")
        .lanes("bhsd").intrinsic("neon.sqabs", "V=V");
    VSqneg row(0x6e20_7800, Lanes, &[Rd, Rn], "sqneg {v0}, {v1}")
        .lanes("bhsd").intrinsic("neon.sqneg", "V=V");
    VSuqadd row(0x4e20_3800, Lanes, &[Updated, Tied, Rn], "suqadd {v0}, {v2}")
        .lanes("bhsd").intrinsic("neon.suqadd", "V=VV");
    VUsqadd row(0x6e20_3800, Lanes, &[Updated, Tied, Rn], "usqadd {v0}, {v2}")
        .lanes("bhsd").intrinsic("neon.usqadd", "V=VV");
    VCls row(0x4e20_4800, Lanes, &[Rd, Rn], "cls {v0}, {v1}")
        .lanes("bhs").intrinsic("neon.cls", "V=V");
    VSli row(0x6f00_5400, Fixed, &[Updated, Tied, Rn, Left], "sli {v0}, {v2}, {3}")
        .lanes("bhsd").intrinsic("neon.vsli", "V=VVl");
    VSri row(0x6f00_4400, Fixed, &[Updated, Tied, Rn, Right], "sri {v0}, {v2}, {3}")
        .lanes("bhsd").intrinsic("neon.vsri", "V=VVr");
    VSaddlp row(0x4e20_2800, Lanes, &[Rd, Rn], "saddlp {p0}, {v1}")
        .lanes("bhs").intrinsic("neon.saddlp", "P=V");
    VUaddlp row(0x6e20_2800, Lanes, &[Rd, Rn], "uaddlp {p0}, {v1}")
        .lanes("bhs").intrinsic("neon.uaddlp", "P=V");
    VAddv row(0x4e31_b800, Lanes, &[Rd, Rn], "addv {f0}, {v1}").lanes("bhs");
    VUmaxv row(0x6e30_a800, Lanes, &[Rd, Rn], "umaxv {f0}, {v1}").lanes("bhs");
    VUminv row(0x6e31_a800, Lanes, &[Rd, Rn], "uminv {f0}, {v1}").lanes("bhs");
    VSmaxv row(0x4e30_a800, Lanes, &[Rd, Rn], "smaxv {f0}, {v1}").lanes("bhs");
    VSminv row(0x4e31_a800, Lanes, &[Rd, Rn], "sminv {f0}, {v1}").lanes("bhs");
    VUaddlv row(0x6e30_3800, Lanes, &[Rd, Rn], "uaddlv {g0}, {v1}")
        .lanes("bhs").intrinsic("neon.uaddlv", "U=A");
    VSaddlv row(0x4e30_3800, Lanes, &[Rd, Rn], "saddlv {g0}, {v1}")
        .lanes("bhs").intrinsic("neon.saddlv", "S=A");
    VSmull row(0x4e20_c000, Lanes, &[Rd, Rn, Rm], "smull{q} {d0}, {v1}, {v2}")
        .lanes("bhs").intrinsic("neon.smull", "D=HH");
    VUmull row(0x6e20_c000, Lanes, &[Rd, Rn, Rm], "umull{q} {d0}, {v1}, {v2}")
        .lanes("bhs").intrinsic("neon.umull", "D=HH");
    VSqdmull row(0x4e20_d000, Lanes, &[Rd, Rn, Rm], "sqdmull{q} {d0}, {v1}, {v2}")
        .lanes("hs").intrinsic("neon.sqdmull", "D=HH");
    VPmull row(0x4e20_e000, Lanes, &[Rd, Rn, Rm], "pmull{q} {d0}, {v1}, {v2}")
        .lanes("b").intrinsic("neon.pmull", "D=HH");
    VSqxtn row(0x4e21_4800, Lanes, &[Rd, Rn], "sqxtn{q} {v0}, {d1}")
        .lanes("bhs").intrinsic("neon.sqxtn", "H=D");
    VUqxtn row(0x6e21_4800, Lanes, &[Rd, Rn], "uqxtn{q} {v0}, {d1}")
        .lanes("bhs").intrinsic("neon.uqxtn", "H=D");
    VSqxtun row(0x6e21_2800, Lanes, &[Rd, Rn], "sqxtun{q} {v0}, {d1}")
        .lanes("bhs").intrinsic("neon.sqxtun", "H=D");
    VRaddhn row(0x6e20_4000, Lanes, &[Rd, Rn, Rm], "raddhn{q} {v0}, {d1}, {d2}")
        .lanes("bhs").intrinsic("neon.raddhn", "H=DD");
    VRsubhn row(0x6e20_6000, Lanes, &[Rd, Rn, Rm], "rsubhn{q} {v0}, {d1}, {d2}")
        .lanes("bhs").intrinsic("neon.rsubhn", "H=DD");
    VRshrn row(0x4f00_8c00, Fixed, &[Rd, Rn, Right], "rshrn{q} {v0}, {d1}, {2}")
        .lanes("bhs").intrinsic("neon.rshrn", "H=Dr");
    VSqshrn row(0x4f00_9400, Fixed, &[Rd, Rn, Right], "sqshrn{q} {v0}, {d1}, {2}")
        .lanes("bhs").intrinsic("neon.sqshrn", "H=Dr");
    VUqshrn row(0x6f00_9400, Fixed, &[Rd, Rn, Right], "uqshrn{q} {v0}, {d1}, {2}")
        .lanes("bhs").intrinsic("neon.uqshrn", "H=Dr");
    VSqrshrn row(0x4f00_9c00, Fixed, &[Rd, Rn, Right], "sqrshrn{q} {v0}, {d1}, {2}")
        .lanes("bhs").intrinsic("neon.sqrshrn", "H=Dr");
    VUqrshrn row(0x6f00_9c00, Fixed, &[Rd, Rn, Right], "uqrshrn{q} {v0}, {d1}, {2}")
        .lanes("bhs").intrinsic("neon.uqrshrn", "H=Dr");
    VSqshrun row(0x6f00_8400, Fixed, &[Rd, Rn, Right], "sqshrun{q} {v0}, {d1}, {2}")
        .lanes("bhs").intrinsic("neon.sqshrun", "H=Dr");
    VSqrshrun row(0x6f00_8c00, Fixed, &[Rd, Rn, Right], "sqrshrun{q} {v0}, {d1}, {2}")
        .lanes("bhs").intrinsic("neon.sqrshrun", "H=Dr");
    VTbl row(0x4e00_0000, Fixed, &[Rd, Rn, Rm], "tbl {v0}, {l1}, {v2}")
        .lanes("b").intrinsic("neon.tbl1", "V=QV");
    VTbx row(0x4e00_1000, Fixed, &[Updated, Tied, Rn, Rm], "tbx {v0}, {l2}, {v3}")
        .lanes("b").intrinsic("neon.tbx1", "V=VQV");
    VFmax row(0x4e20_f400, Float, &[Rd, Rn, Rm], "fmax {v0}, {v1}, {v2}")
        .lanes("sd").intrinsic("neon.fmax", "V=VV");
    VFmin row(0x4ea0_f400, Float, &[Rd, Rn, Rm], "fmin {v0}, {v1}, {v2}")
        .lanes("sd").intrinsic("neon.fmin", "V=VV");
    VFabd row(0x6ea0_d400, Float, &[Rd, Rn, Rm], "fabd {v0}, {v1}, {v2}")
        .lanes("sd").intrinsic("neon.fabd", "V=VV");
    VFaddp row(0x6e20_d400, Float, &[Rd, Rn, Rm], "faddp {v0}, {v1}, {v2}")
        .lanes("sd").intrinsic("neon.faddp", "V=VV");
    VFmaxp row(0x6e20_f400, Float, &[Rd, Rn, Rm], "fmaxp {v0}, {v1}, {v2}")
        .lanes("sd").intrinsic("neon.fmaxp", "V=VV");
    VFminp row(0x6ea0_f400, Float, &[Rd, Rn, Rm], "fminp {v0}, {v1}, {v2}")
        .lanes("sd").intrinsic("neon.fminp", "V=VV");
    VFrecps row(0x4e20_fc00, Float, &[Rd, Rn, Rm], "frecps {v0}, {v1}, {v2}")
        .lanes("sd").intrinsic("neon.frecps", "V=VV");
    VFrsqrts row(0x4ea0_fc00, Float, &[Rd, Rn, Rm], "frsqrts {v0}, {v1}, {v2}")
        .lanes("sd").intrinsic("neon.frsqrts", "V=VV");
    VFmaxnmp row(0x6e20_c400, Float, &[Rd, Rn, Rm], "fmaxnmp {v0}, {v1}, {v2}")
        .lanes("sd").intrinsic("neon.fmaxnmp", "V=VV");
    VFminnmp row(0x6ea0_c400, Float, &[Rd, Rn, Rm], "fminnmp {v0}, {v1}, {v2}")
        .lanes("sd").intrinsic("neon.fminnmp", "V=VV");
    VFmulx row(0x4e20_dc00, Float, &[Rd, Rn, Rm], "fmulx {v0}, {v1}, {v2}")
        .lanes("sd").intrinsic("neon.fmulx", "V=VV");
    VFacge row(0x6e20_ec00, Float, &[Rd, Rn, Rm], "facge {v0}, {v1}, {v2}")
        .lanes("sd").intrinsic("neon.facge", "V=VV");
    VFacgt row(0x6ea0_ec00, Float, &[Rd, Rn, Rm], "facgt {v0}, {v1}, {v2}")
        .lanes("sd").intrinsic("neon.facgt", "V=VV");
    VUrecpe row(0x4ea1_c800, Fixed, &[Rd, Rn], "urecpe {v0}, {v1}")
        .lanes("s").intrinsic("neon.urecpe", "V=V");
    VUrsqrte row(0x6ea1_c800, Fixed, &[Rd, Rn], "ursqrte {v0}, {v1}")
        .lanes("s").intrinsic("neon.ursqrte", "V=V");
    VFrecpe row(0x4ea1_d800, Float, &[Rd, Rn], "frecpe {v0}, {v1}")
        .lanes("sd").intrinsic("neon.frecpe", "V=V");
    VFrsqrte row(0x6ea1_d800, Float, &[Rd, Rn], "frsqrte {v0}, {v1}")
        .lanes("sd").intrinsic("neon.frsqrte", "V=V");
    VFcvtzs row(0x4ea1_b800, Float, &[Rd, Rn], "fcvtzs {v0}, {v1}")
        .lanes("sd").intrinsic("neon.fcvtzs", "V=V");
    VFcvtzu row(0x6ea1_b800, Float, &[Rd, Rn], "fcvtzu {v0}, {v1}")
        .lanes("sd").intrinsic("neon.fcvtzu", "V=V");
    VFcvtns row(0x4e21_a800, Float, &[Rd, Rn], "fcvtns {v0}, {v1}")
        .lanes("sd").intrinsic("neon.fcvtns", "V=V");
    VFcvtnu row(0x6e21_a800, Float, &[Rd, Rn], "fcvtnu {v0}, {v1}")
        .lanes("sd").intrinsic("neon.fcvtnu", "V=V");
    VFcvtas row(0x4e21_c800, Float, &[Rd, Rn], "fcvtas {v0}, {v1}")
        .lanes("sd").intrinsic("neon.fcvtas", "V=V");
    VFcvtau row(0x6e21_c800, Float, &[Rd, Rn], "fcvtau {v0}, {v1}")
        .lanes("sd").intrinsic("neon.fcvtau", "V=V");
    VFcvtms row(0x4e21_b800, Float, &[Rd, Rn], "fcvtms {v0}, {v1}")
        .lanes("sd").intrinsic("neon.fcvtms", "V=V");
    VFcvtmu row(0x6e21_b800, Float, &[Rd, Rn], "fcvtmu {v0}, {v1}")
        .lanes("sd").intrinsic("neon.fcvtmu", "V=V");
    VFcvtps row(0x4ea1_a800, Float, &[Rd, Rn], "fcvtps {v0}, {v1}")
        .lanes("sd").intrinsic("neon.fcvtps", "V=V");
    VFcvtpu row(0x6ea1_a800, Float, &[Rd, Rn], "fcvtpu {v0}, {v1}")
        .lanes("sd").intrinsic("neon.fcvtpu", "V=V");
    VAese row(0x4e28_4800, Fixed, &[Updated, Tied, Rn], "aese {v0}, {v2}")
        .lanes("b").intrinsic("crypto.aese", "Q=QQ");
    VAesd row(0x4e28_5800, Fixed, &[Updated, Tied, Rn], "aesd {v0}, {v2}")
        .lanes("b").intrinsic("crypto.aesd", "Q=QQ");
    VAesmc row(0x4e28_6800, Fixed, &[Rd, Rn], "aesmc {v0}, {v1}")
        .lanes("b").intrinsic("crypto.aesmc", "Q=Q");
    VAesimc row(0x4e28_7800, Fixed, &[Rd, Rn], "aesimc {v0}, {v1}")
        .lanes("b").intrinsic("crypto.aesimc", "Q=Q");
    VSha256h row(0x5e00_4000, Fixed, &[Updated, Tied, Rn, Rm], "sha256h q{n0}, q{n2}, {v3}")
        .lanes("s").intrinsic("crypto.sha256h", "Q=QQQ");
    VSha256h2 row(0x5e00_5000, Fixed, &[Updated, Tied, Rn, Rm], "sha256h2 q{n0}, q{n2}, {v3}")
        .lanes("s").intrinsic("crypto.sha256h2", "Q=QQQ");
    VSha256su0 row(0x5e28_2800, Fixed, &[Updated, Tied, Rn], "sha256su0 {v0}, {v2}")
        .lanes("s").intrinsic("crypto.sha256su0", "Q=QQ");
    VSha256su1 row(0x5e00_6000, Fixed, &[Updated, Tied, Rn, Rm], "sha256su1 {v0}, {v2}, {v3}")
        .lanes("s").intrinsic("crypto.sha256su1", "Q=QQQ");
    VPmull64 row(0x0ee0_e000, Fixed, &[Rd, Rn, Rm], "pmull v{n0}.1q, v{n1}.1d, v{n2}.1d")
        .lanes("b").intrinsic("neon.pmull64", "Q=ee");
    Crc32b row(0x1ac0_4000, Fixed, &[Rd, Rn, Rm], "crc32b {w0}, {w1}, {w2}")
        .intrinsic("crc32b", "w=ww");
    Crc32h row(0x1ac0_4400, Fixed, &[Rd, Rn, Rm], "crc32h {w0}, {w1}, {w2}")
        .intrinsic("crc32h", "w=ww");
    Crc32w row(0x1ac0_4800, Fixed, &[Rd, Rn, Rm], "crc32w {w0}, {w1}, {w2}")
        .intrinsic("crc32w", "w=ww");
    Crc32x row(0x9ac0_4c00, Fixed, &[Rd, Rn, Rm], "crc32x {w0}, {w1}, {x2}")
        .intrinsic("crc32x", "w=wx");
    Crc32cb row(0x1ac0_5000, Fixed, &[Rd, Rn, Rm], "crc32cb {w0}, {w1}, {w2}")
        .intrinsic("crc32cb", "w=ww");
    Crc32ch row(0x1ac0_5400, Fixed, &[Rd, Rn, Rm], "crc32ch {w0}, {w1}, {w2}")
        .intrinsic("crc32ch", "w=ww");
    Crc32cw row(0x1ac0_5800, Fixed, &[Rd, Rn, Rm], "crc32cw {w0}, {w1}, {w2}")
        .intrinsic("crc32cw", "w=ww");
    Crc32cx row(0x9ac0_5c00, Fixed, &[Rd, Rn, Rm], "crc32cx {w0}, {w1}, {x2}")
        .intrinsic("crc32cx", "w=wx");

    /// `result, constant`, of any type.
    Constant pseudo(&[D, O]), CHEAP;
    /// `result, slot or symbol, offset`.
    Address pseudo(&[D, O, R]), CHEAP;
    /// `result, register, offset`: adds any offset. Either may be the stack pointer.
    Offset pseudo(&[D, U, R]);
    /// `value, base, offset`. The base is a register, a slot, or a symbol that is local and
    /// aligned for the access.
    Load pseudo(&[D, U, R]), READS_MEMORY;
    Store pseudo(&[U, U, R]), WRITES_MEMORY;
    /// `first, second, base, offset`. The base is a register or a slot.
    LoadTwo pseudo(&[D, D, U, R]), READS_MEMORY;
    StoreTwo pseudo(&[U, U, U, R]), WRITES_MEMORY;
    /// An access of one or two registers that adds to its base. They are made after allocation.
    LoadStepping pseudo(&[D, D, D, R, R]), READS_MEMORY;
    StoreStepping pseudo(&[U, U, D, R, R]), WRITES_MEMORY;
    /// The operands of the generic instructions. The callee is a register or a symbol.
    Call pseudo(&[O, U, R]), LIST, CALL;
    TailCall pseudo(&[O, U, R]), LIST, TERMINATOR, EXIT;
    Return pseudo(&[O, R]), LIST, TERMINATOR, EXIT;
    JumpTable pseudo(&[U, O]), TERMINATOR;
    ReturnAddress pseudo(&[D]);
    /// `address`: moves the stack pointer down to there, touching each page on the way.
    ProbeTo pseudo(&[U]), MEMORY, CLOBBERS_FLAGS;
    /// `result, symbol`: a thread-local variable's offset, from its descriptor.
    TlsDescriptor pseudo(&[Role::def_in(x(0)), O]).clobbering(RegSet::of(&[x(1)])), CLOBBERS_FLAGS;
    /// `result, symbol`: the same from the GOT.
    TlsOffset pseudo(&[D, O]);
    /// `result, thread pointer, symbol`: the address of one of the executable's own.
    TlsLocal pseudo(&[D, U, O]);
    /// Loops of exclusive accesses, with the operands of the generic instructions.
    CompareExchange pseudo(&[E, U, U, U]), MEMORY, CLOBBERS_FLAGS;
    CompareExchangePair pseudo(&[O]), LIST, MEMORY, CLOBBERS_FLAGS;
    AtomicSwap pseudo(&[E, U, U]), MEMORY;
    AtomicAdd pseudo(&[E, U, U]), MEMORY;
    AtomicAnd pseudo(&[E, U, U]), MEMORY;
    AtomicOr pseudo(&[E, U, U]), MEMORY;
    AtomicXor pseudo(&[E, U, U]), MEMORY;
}
