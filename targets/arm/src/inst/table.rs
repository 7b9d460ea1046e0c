//! Every instruction: its spelling, its ARM, 32-bit Thumb and 16-bit Thumb encodings, the roles of
//! its operands, and its format.
//!
//! An encoding has zeros where its operands go, and for ARM where its condition goes. A 32-bit
//! Thumb encoding has its first halfword on top. A zero stands for a form that does not exist.

use mir::Role::{self, Reuse};
use mir::{Descriptor, Place, Traits};

use super::Format::{self, *};
use super::{Encoding, ShiftKind};
use crate::regs;

const D: Role = Role::DEF;
const E: Role = Role::EARLY;
const U: Role = Role::USE;
const R: Role = Role::Raw;
const O: Role = Role::Other;
/// In the register of the first use.
const T: Role = Reuse(1);
const D0: Role = Role::def_in(regs::core(0));
const D1: Role = Role::def_in(regs::core(1));
const U2: Role = Role::use_in(regs::core(2));
const U3: Role = Role::use_in(regs::core(3));
/// `low, high, rn, rm`, and the pair that is added to.
const ACCUMULATING: &[Role] = &[Reuse(4), Reuse(5), U, U, U, U];

/// The roles of an instruction of NEON whose second source has a lane that multiplies the first.
const fn by_lane(is_quad: bool, is_halfword: bool, keeps: bool) -> [Role; 6] {
    let factor = Role::Use(Place::Within(regs::factor_class(is_quad, is_halfword)));
    if keeps { [Reuse(4), U, factor, O, U, R] } else { [D, U, factor, O, O, R] }
}

/// The two `q` registers of a long table.
const LOW: Role = Role::Use(Place::InRun(regs::run_class(true, 2), 0));
const HIGH: Role = Role::Use(Place::InRun(regs::run_class(true, 2), 1));

/// `members, address, stepped`, with the members as definitions or as uses.
const fn structures(is_load: bool, is_quad: bool, count: u8) -> [Role; 6] {
    let (mut roles, mut at) = ([O, O, O, O, U, D], 0);
    while at < count {
        let place = Place::InRun(regs::run_class(is_quad, count), at);
        roles[at as usize] = if is_load { Role::Def(place) } else { Role::Use(place) };
        at += 1;
    }
    roles
}

const fn row(
    name: &'static str,
    arm: u32,
    thumb: u32,
    narrow: u16,
    roles: &'static [Role],
    format: Format,
) -> Encoding {
    Encoding { name, format, arm, thumb, narrow, roles, thumb1_roles: roles }
}

const fn pseudo(roles: &'static [Role]) -> Encoding {
    row("", 0, 0, 0, roles, Special)
}

/// One of the DSP extension's sums and differences of packed bytes or halves. The numbers are ARM's
/// fields `op1` and `op2`.
const fn parallel(name: &'static str, kind: u32, operation: usize) -> Encoding {
    let arm = 0x0600_0f10 | kind << 20 | (operation as u32) << 5;
    let thumb = 0xfa80_f000 | [1, 2, 6, 5, 0, 0, 0, 4][operation] << 20 | (kind - 1) << 4;
    row(name, arm, thumb, 0, &[D, U, U], Media)
}

impl Encoding {
    const fn in_thumb1(self, thumb1_roles: &'static [Role]) -> Self {
        Self { thumb1_roles, ..self }
    }

    /// Its 16-bit form writes the register of its first operand.
    const fn in_place(self) -> Self {
        self.in_thumb1(&[T, U, U])
    }

    /// Flags never live between MIR instructions here, so the encoder may choose a 16-bit form that
    /// sets them, and may use one in any expansion or to reach a far offset.
    const fn descriptor(&self, name: &'static str, is_thumb1: bool) -> Descriptor {
        let descriptor =
            Descriptor::new(name, if is_thumb1 { self.thumb1_roles } else { self.roles });
        match self.format {
            Compare | Float | Convert(..) | Bitfield | Unary | MultiplyLong => descriptor,
            // No operand is shifted there.
            _ if is_thumb1 && matches!(self.name.as_bytes(), b"and" | b"eor" | b"orr" | b"mul") => {
                descriptor.with(Traits::CLOBBERS_FLAGS).with(Traits::COMMUTES)
            }
            _ => descriptor.with(Traits::CLOBBERS_FLAGS),
        }
    }
}

mir::instructions! {
    Encoding(is_thumb1: bool);

    AND row("and", 0x0000_0000, 0xe000_0000, 0x4000, &[D, U, U], Data).in_place();
    EOR row("eor", 0x0020_0000, 0xe080_0000, 0x4040, &[D, U, U], Data).in_place();
    SUB row("sub", 0x0040_0000, 0xe1a0_0000, 0x1a00, &[D, U, U], Data);
    RSB row("rsb", 0x0060_0000, 0xe1c0_0000, 0, &[D, U, U], Data);
    ADD row("add", 0x0080_0000, 0xe100_0000, 0x1800, &[D, U, U], Data);
    ADC row("adc", 0x00a0_0000, 0xe140_0000, 0x4140, &[D, U, U], Data), READS_FLAGS;
    SBC row("sbc", 0x00c0_0000, 0xe160_0000, 0x4180, &[D, U, U], Data), READS_FLAGS;
    ORR row("orr", 0x0180_0000, 0xe040_0000, 0x4300, &[D, U, U], Data).in_place();
    BIC row("bic", 0x01c0_0000, 0xe020_0000, 0x4380, &[D, U, U], Data).in_place();
    MOV row("mov", 0x01a0_0000, 0xe04f_0000, 0x4600, &[D, U], Move);
    MVN row("mvn", 0x01e0_0000, 0xe06f_0000, 0x43c0, &[D, U], Move);
    TST row("tst", 0x0110_0000, 0xe010_0f00, 0x4200, &[U, U], Compare), SETS_FLAGS;
    CMP row("cmp", 0x0150_0000, 0xe1b0_0f00, 0x4280, &[U, U], Compare), SETS_FLAGS;
    CMN row("cmn", 0x0170_0000, 0xe110_0f00, 0x42c0, &[U, U], Compare), SETS_FLAGS;
    MOVW row("movw", 0x0300_0000, 0xf240_0000, 0, &[], Special);
    MOVT row("movt", 0x0340_0000, 0xf2c0_0000, 0, &[], Special);
    ADDW row("addw", 0, 0xf200_0000, 0, &[], Special);
    SUBW row("subw", 0, 0xf2a0_0000, 0, &[], Special);

    /// These three shift by a constant, and are forms of `mov`.
    LSL row("lsl", 0, 0, 0, &[D, U, U], Shift(ShiftKind::Left));
    LSR row("lsr", 0, 0, 0, &[D, U, U], Shift(ShiftKind::Right));
    ASR row("asr", 0, 0, 0, &[D, U, U], Shift(ShiftKind::Arithmetic));
    ROR row("ror", 0x01a0_0060, 0xfa60_f000, 0x41c0, &[D, U, U], Shift(ShiftKind::Rotate))
        .in_place();
    /// These three shift by a register.
    LSL_BY row("lsl", 0x01a0_0000, 0xfa00_f000, 0x4080, &[D, U, U], Shift(ShiftKind::Left))
        .in_place();
    LSR_BY row("lsr", 0x01a0_0020, 0xfa20_f000, 0x40c0, &[D, U, U], Shift(ShiftKind::Right))
        .in_place();
    ASR_BY row("asr", 0x01a0_0040, 0xfa40_f000, 0x4100, &[D, U, U], Shift(ShiftKind::Arithmetic))
        .in_place();

    MUL row("mul", 0x0000_0090, 0xfb00_f000, 0x4340, &[D, U, U], Multiply).in_place();
    MLA row("mla", 0x0020_0090, 0xfb00_0000, 0, &[D, U, U, U], Multiply);
    MLS row("mls", 0x0060_0090, 0xfb00_0010, 0, &[D, U, U, U], Multiply);
    SDIV row("sdiv", 0x0710_f010, 0xfb90_f0f0, 0, &[D, U, U], Multiply), TRAPS;
    UDIV row("udiv", 0x0730_f010, 0xfbb0_f0f0, 0, &[D, U, U], Multiply), TRAPS;
    UMULL row("umull", 0x0080_0090, 0xfba0_0000, 0, &[D, D, U, U], MultiplyLong);
    SMULL row("smull", 0x00c0_0090, 0xfb80_0000, 0, &[D, D, U, U], MultiplyLong);

    CLZ row("clz", 0x016f_0f10, 0xfab0_f080, 0, &[D, U], Unary);
    RBIT row("rbit", 0x06ff_0f30, 0xfa90_f0a0, 0, &[D, U], Unary);
    REV row("rev", 0x06bf_0f30, 0xfa90_f080, 0xba00, &[D, U], Unary);
    SXTB row("sxtb", 0x06af_0070, 0xfa4f_f080, 0xb240, &[D, U], Unary);
    SXTH row("sxth", 0x06bf_0070, 0xfa0f_f080, 0xb200, &[D, U], Unary);
    UXTB row("uxtb", 0x06ef_0070, 0xfa5f_f080, 0xb2c0, &[D, U], Unary);
    UXTH row("uxth", 0x06ff_0070, 0xfa1f_f080, 0xb280, &[D, U], Unary);
    UBFX row("ubfx", 0x07e0_0050, 0xf3c0_0000, 0, &[D, U, R, R], Bitfield);
    SBFX row("sbfx", 0x07a0_0050, 0xf340_0000, 0, &[D, U, R, R], Bitfield);

    LDR row("ldr", 0x0510_0000, 0xf850_0000, 0x5800, &[D, U, U, R], Memory(0x6800)), READS_MEMORY;
    LDRB row("ldrb", 0x0550_0000, 0xf810_0000, 0x5c00, &[D, U, U, R], Memory(0x7800)), READS_MEMORY;
    LDRH row("ldrh", 0x0110_00b0, 0xf830_0000, 0x5a00, &[D, U, U, R], Memory(0x8800)), READS_MEMORY;
    LDRSB row("ldrsb", 0x0110_00d0, 0xf910_0000, 0x5600, &[D, U, U, R], Memory(0)), READS_MEMORY;
    LDRSH row("ldrsh", 0x0110_00f0, 0xf930_0000, 0x5e00, &[D, U, U, R], Memory(0)), READS_MEMORY;
    STR row("str", 0x0500_0000, 0xf840_0000, 0x5000, &[U, U, U, R], Memory(0x6000)), WRITES_MEMORY;
    STRB row("strb", 0x0540_0000, 0xf800_0000, 0x5400, &[U, U, U, R], Memory(0x7000)),
        WRITES_MEMORY;
    STRH row("strh", 0x0100_00b0, 0xf820_0000, 0x5200, &[U, U, U, R], Memory(0x8000)),
        WRITES_MEMORY;
    /// `first, second, address`, in the order of memory. ARM needs an even register and the next.
    LDRD row("ldrd", 0x01c0_00d0, 0xe9d0_0000, 0, &[D0, D1, U], Special), READS_MEMORY;
    STRD row("strd", 0x01c0_00f0, 0xe9c0_0000, 0, &[U2, U3, U], Special), WRITES_MEMORY;
    /// `registers, padding`: two masks.
    PUSH row("push", 0x092d_0000, 0xe92d_0000, 0xb400, &[R, R], Special), WRITES_MEMORY;
    POP row("pop", 0x08bd_0000, 0xe8bd_0000, 0xbc00, &[R, R], Special), READS_MEMORY;
    LDM row("ldm", 0x0890_0000, 0xe890_0000, 0xc800, &[], Special), READS_MEMORY;
    STM row("stm", 0x0880_0000, 0xe880_0000, 0xc000, &[], Special), WRITES_MEMORY;
    PUSH1 row("str", 0x052d_0004, 0xf84d_0d04, 0, &[], Special), WRITES_MEMORY;
    POP1 row("ldr", 0x049d_0004, 0xf85d_0b04, 0, &[], Special), READS_MEMORY;
    PLD row("pld", 0xf5d0_f000, 0xf890_f000, 0, &[U], Special), EFFECT;

    LDREXB row("ldrexb", 0x01d0_0f9f, 0xe8d0_0f4f, 0, &[D, U], Exclusive), READS_MEMORY;
    LDREXH row("ldrexh", 0x01f0_0f9f, 0xe8d0_0f5f, 0, &[D, U], Exclusive), READS_MEMORY;
    LDREX row("ldrex", 0x0190_0f9f, 0xe850_0f00, 0, &[D, U], Exclusive), READS_MEMORY;
    LDREXD row("ldrexd", 0x01b0_0f9f, 0xe8d0_007f, 0, &[D0, D1, U], Exclusive), READS_MEMORY;
    LDAEXB row("ldaexb", 0x01d0_0e9f, 0xe8d0_0fcf, 0, &[D, U], Exclusive), READS_MEMORY;
    LDAEXH row("ldaexh", 0x01f0_0e9f, 0xe8d0_0fdf, 0, &[D, U], Exclusive), READS_MEMORY;
    LDAEX row("ldaex", 0x0190_0e9f, 0xe8d0_0fef, 0, &[D, U], Exclusive), READS_MEMORY;
    LDAEXD row("ldaexd", 0x01b0_0e9f, 0xe8d0_00ff, 0, &[D0, D1, U], Exclusive), READS_MEMORY;
    STREXB row("strexb", 0x01c0_0f90, 0xe8c0_0f40, 0, &[E, U, U], Exclusive), WRITES_MEMORY;
    STREXH row("strexh", 0x01e0_0f90, 0xe8c0_0f50, 0, &[E, U, U], Exclusive), WRITES_MEMORY;
    STREX row("strex", 0x0180_0f90, 0xe840_0000, 0, &[E, U, U], Exclusive), WRITES_MEMORY;
    STREXD row("strexd", 0x01a0_0f90, 0xe8c0_0070, 0, &[E, U2, U3, U], Exclusive), WRITES_MEMORY;
    STLEXB row("stlexb", 0x01c0_0e90, 0xe8c0_0fc0, 0, &[E, U, U], Exclusive), WRITES_MEMORY;
    STLEXH row("stlexh", 0x01e0_0e90, 0xe8c0_0fd0, 0, &[E, U, U], Exclusive), WRITES_MEMORY;
    STLEX row("stlex", 0x0180_0e90, 0xe8c0_0fe0, 0, &[E, U, U], Exclusive), WRITES_MEMORY;
    STLEXD row("stlexd", 0x01a0_0e90, 0xe8c0_00f0, 0, &[E, U2, U3, U], Exclusive), WRITES_MEMORY;
    CLREX row("clrex", 0xf57f_f01f, 0xf3bf_8f2f, 0, &[], Special), EFFECT;
    /// `option`: which accesses it orders.
    DMB row("dmb", 0xf57f_f050, 0xf3bf_8f50, 0, &[R], Special), MEMORY;
    DSB row("dsb", 0xf57f_f040, 0xf3bf_8f40, 0, &[R], Special), MEMORY;
    ISB row("isb", 0xf57f_f060, 0xf3bf_8f60, 0, &[R], Special), MEMORY;
    /// `number`: an index into [`HINTS`](super::HINTS).
    HINT row("hint", 0x0320_f000, 0, 0xbf00, &[R], Special), EFFECT;
    /// The barrier of ARMv6, which wants a zero in `ip`.
    DMB_V6 row("mcr p15, #0, r12, c7, c10, #5", 0x0e07_cfba, 0, 0, &[], Special), MEMORY;
    /// `rd, number`: reads one of the thread registers.
    MRC row("mrc", 0x0e1d_0f10, 0xee1d_0f10, 0, &[D, R], Special);
    /// `first, second, fields`: those of the coprocessor, its operation and its register.
    MRRC row("mrrc", 0x0c50_0000, 0xec50_0000, 0, &[D, D, R], Special), EFFECT;
    MRRC2 row("mrrc2", 0xfc50_0000, 0xfc50_0000, 0, &[D, D, R], Special), EFFECT;

    B row("b", 0x0a00_0000, 0xf000_9000, 0xe000, &[], Special), EFFECT;
    BCC row("b", 0, 0xf000_8000, 0xd000, &[], Special), READS_FLAGS, EFFECT;
    CBZ row("cbz", 0, 0, 0xb100, &[], Special), EFFECT;
    CBNZ row("cbnz", 0, 0, 0xb900, &[], Special), EFFECT;
    TBB row("tbb", 0, 0xe8df_f000, 0, &[], Special), EFFECT;
    TBH row("tbh", 0, 0xe8df_f010, 0, &[], Special), EFFECT;
    /// Returns from an exception.
    SUBS_PC row("subs pc, lr,", 0x025e_f000, 0xf3de_8f00, 0, &[], Special), EFFECT;
    BL row("bl", 0x0b00_0000, 0xf000_d000, 0, &[], Special), EFFECT;
    BX row("bx", 0x012f_ff10, 0, 0x4700, &[], Special), EFFECT;
    BLX row("blx", 0x012f_ff30, 0, 0x4780, &[], Special), EFFECT;
    IT row("it", 0, 0, 0xbf00, &[], Special), READS_FLAGS, EFFECT;
    NOP row("nop", 0x01a0_0000, 0, 0xbf00, &[], Special);
    /// What does nothing in Thumb-1.
    NOP_V4 row("mov r8, r8", 0, 0, 0x46c0, &[], Special);
    BKPT row("bkpt #0", 0x0120_0070, 0, 0xbe00, &[], Special), EFFECT;
    /// Linux's breakpoint for CPUs without `bkpt`.
    BKPT_V4 row("udf #16", 0x07f0_01f0, 0, 0, &[], Special), EFFECT;
    BKPT_V4T row("udf #1", 0, 0, 0xde01, &[], Special), EFFECT;
    UDF row("udf #254", 0x07f0_0ffe, 0, 0xdefe, &[], Special), EFFECT;

    // Each of these is the intrinsic of its name. `sel` reads what the ones with an effect leave.
    SADD16 parallel("sadd16", 1, 0), EFFECT;
    SASX parallel("sasx", 1, 1), EFFECT;
    SSAX parallel("ssax", 1, 2), EFFECT;
    SSUB16 parallel("ssub16", 1, 3), EFFECT;
    SADD8 parallel("sadd8", 1, 4), EFFECT;
    SSUB8 parallel("ssub8", 1, 7), EFFECT;
    QADD16 parallel("qadd16", 2, 0);
    QASX parallel("qasx", 2, 1);
    QSAX parallel("qsax", 2, 2);
    QSUB16 parallel("qsub16", 2, 3);
    QADD8 parallel("qadd8", 2, 4);
    QSUB8 parallel("qsub8", 2, 7);
    SHADD16 parallel("shadd16", 3, 0);
    SHASX parallel("shasx", 3, 1);
    SHSAX parallel("shsax", 3, 2);
    SHSUB16 parallel("shsub16", 3, 3);
    SHADD8 parallel("shadd8", 3, 4);
    SHSUB8 parallel("shsub8", 3, 7);
    UADD16 parallel("uadd16", 5, 0), EFFECT;
    UASX parallel("uasx", 5, 1), EFFECT;
    USAX parallel("usax", 5, 2), EFFECT;
    USUB16 parallel("usub16", 5, 3), EFFECT;
    UADD8 parallel("uadd8", 5, 4), EFFECT;
    USUB8 parallel("usub8", 5, 7), EFFECT;
    UQADD16 parallel("uqadd16", 6, 0);
    UQASX parallel("uqasx", 6, 1);
    UQSAX parallel("uqsax", 6, 2);
    UQSUB16 parallel("uqsub16", 6, 3);
    UQADD8 parallel("uqadd8", 6, 4);
    UQSUB8 parallel("uqsub8", 6, 7);
    UHADD16 parallel("uhadd16", 7, 0);
    UHASX parallel("uhasx", 7, 1);
    UHSAX parallel("uhsax", 7, 2);
    UHSUB16 parallel("uhsub16", 7, 3);
    UHADD8 parallel("uhadd8", 7, 4);
    UHSUB8 parallel("uhsub8", 7, 7);
    SEL row("sel", 0x0680_0fb0, 0xfaa0_f080, 0, &[D, U, U], Media), EFFECT;
    SXTAB16 row("sxtab16", 0x0680_0070, 0xfa20_f080, 0, &[D, U, U], Media);
    UXTAB16 row("uxtab16", 0x06c0_0070, 0xfa30_f080, 0, &[D, U, U], Media);
    SXTB16 row("sxtb16", 0x068f_0070, 0xfa2f_f080, 0, &[D, U], Unary);
    UXTB16 row("uxtb16", 0x06cf_0070, 0xfa3f_f080, 0, &[D, U], Unary);
    SSAT16 row("ssat16", 0x06a0_0f30, 0xf320_0000, 0, &[D, U, R], Saturate(1));
    USAT16 row("usat16", 0x06e0_0f30, 0xf3a0_0000, 0, &[D, U, R], Saturate(0));
    USAD8 row("usad8", 0x0780_f010, 0xfb70_f000, 0, &[D, U, U], Multiply);
    USADA8 row("usada8", 0x0780_0010, 0xfb70_0000, 0, &[D, U, U, U], Multiply);
    SMUAD row("smuad", 0x0700_f010, 0xfb20_f000, 0, &[D, U, U], Multiply);
    SMUSD row("smusd", 0x0700_f050, 0xfb40_f000, 0, &[D, U, U], Multiply);
    SMLAD row("smlad", 0x0700_0010, 0xfb20_0000, 0, &[D, U, U, U], Multiply);
    SMLSD row("smlsd", 0x0700_0050, 0xfb40_0000, 0, &[D, U, U, U], Multiply);
    SMLALD row("smlald", 0x0740_0010, 0xfbc0_00c0, 0, ACCUMULATING, MultiplyLong);
    SMLSLD row("smlsld", 0x0740_0050, 0xfbd0_00c0, 0, ACCUMULATING, MultiplyLong);
    SMUADX row("smuadx", 0x0700_f030, 0xfb20_f010, 0, &[D, U, U], Multiply);
    SMUSDX row("smusdx", 0x0700_f070, 0xfb40_f010, 0, &[D, U, U], Multiply);
    SMLADX row("smladx", 0x0700_0030, 0xfb20_0010, 0, &[D, U, U, U], Multiply);
    SMLSDX row("smlsdx", 0x0700_0070, 0xfb40_0010, 0, &[D, U, U, U], Multiply);
    SMLALDX row("smlaldx", 0x0740_0030, 0xfbc0_00d0, 0, ACCUMULATING, MultiplyLong);
    SMLSLDX row("smlsldx", 0x0740_0070, 0xfbd0_00d0, 0, ACCUMULATING, MultiplyLong);
    // ARMv5TE has the DSP extension from here on.
    QADD row("qadd", 0x0100_0050, 0xfa80_f080, 0, &[D, U, U], Media);
    QSUB row("qsub", 0x0120_0050, 0xfa80_f0a0, 0, &[D, U, U], Media);
    SMULBB row("smulbb", 0x0160_0080, 0xfb10_f000, 0, &[D, U, U], Multiply);
    SMLABB row("smlabb", 0x0100_0080, 0xfb10_0000, 0, &[D, U, U, U], Multiply);
    SMULBT row("smulbt", 0x0160_00c0, 0xfb10_f010, 0, &[D, U, U], Multiply);
    SMLABT row("smlabt", 0x0100_00c0, 0xfb10_0010, 0, &[D, U, U, U], Multiply);
    SMULTB row("smultb", 0x0160_00a0, 0xfb10_f020, 0, &[D, U, U], Multiply);
    SMLATB row("smlatb", 0x0100_00a0, 0xfb10_0020, 0, &[D, U, U, U], Multiply);
    SMULTT row("smultt", 0x0160_00e0, 0xfb10_f030, 0, &[D, U, U], Multiply);
    SMLATT row("smlatt", 0x0100_00e0, 0xfb10_0030, 0, &[D, U, U, U], Multiply);
    SMULWB row("smulwb", 0x0120_00a0, 0xfb30_f000, 0, &[D, U, U], Multiply);
    SMLAWB row("smlawb", 0x0120_0080, 0xfb30_0000, 0, &[D, U, U, U], Multiply);
    SMULWT row("smulwt", 0x0120_00e0, 0xfb30_f010, 0, &[D, U, U], Multiply);
    SMLAWT row("smlawt", 0x0120_00c0, 0xfb30_0010, 0, &[D, U, U, U], Multiply);
    // These are not part of it.
    SSAT row("ssat", 0x06a0_0010, 0xf300_0000, 0, &[D, U, R], Saturate(1));
    USAT row("usat", 0x06e0_0010, 0xf380_0000, 0, &[D, U, R], Saturate(0));
    CRC32B row("crc32b", 0x0100_0040, 0xfac0_f080, 0, &[D, U, U], Media);
    CRC32H row("crc32h", 0x0120_0040, 0xfac0_f090, 0, &[D, U, U], Media);
    CRC32W row("crc32w", 0x0140_0040, 0xfac0_f0a0, 0, &[D, U, U], Media);
    CRC32CB row("crc32cb", 0x0100_0240, 0xfad0_f080, 0, &[D, U, U], Media);
    CRC32CH row("crc32ch", 0x0120_0240, 0xfad0_f090, 0, &[D, U, U], Media);
    CRC32CW row("crc32cw", 0x0140_0240, 0xfad0_f0a0, 0, &[D, U, U], Media);

    // Thumb has these as ARM has them, with the condition "always".
    VLDR row("vldr", 0x0d10_0a00, 0, 0, &[D, U, U, R], FloatMemory), READS_MEMORY;
    VSTR row("vstr", 0x0d00_0a00, 0, 0, &[U, U, U, R], FloatMemory), WRITES_MEMORY;
    /// These two move one register, and step their base.
    VLDM row("vldmia", 0x0cb0_0a00, 0, 0, &[], Special), READS_MEMORY;
    VSTM row("vstmia", 0x0ca0_0a00, 0, 0, &[], Special), WRITES_MEMORY;
    /// `first, count`: a run of doubles.
    VPUSH row("vpush", 0x0d2d_0b00, 0, 0, &[R, R], Special), WRITES_MEMORY;
    VPOP row("vpop", 0x0cbd_0b00, 0, 0, &[R, R], Special), READS_MEMORY;
    VADD row("vadd", 0x0e30_0a00, 0, 0, &[D, U, U], Float);
    VSUB row("vsub", 0x0e30_0a40, 0, 0, &[D, U, U], Float);
    VMUL row("vmul", 0x0e20_0a00, 0, 0, &[D, U, U], Float);
    VDIV row("vdiv", 0x0e80_0a00, 0, 0, &[D, U, U], Float);
    /// `vd, addend, vn, vm`.
    VFMA row("vfma", 0x0ea0_0a00, 0, 0, &[T, U, U, U], Special);
    VMOV row("vmov", 0x0eb0_0a40, 0, 0, &[D, U], Float);
    VABS row("vabs", 0x0eb0_0ac0, 0, 0, &[D, U], Float);
    VNEG row("vneg", 0x0eb1_0a40, 0, 0, &[D, U], Float);
    VSQRT row("vsqrt", 0x0eb1_0ac0, 0, 0, &[D, U], Float);
    VCMP row("vcmp", 0x0eb4_0a40, 0, 0, &[U, U], Float), EFFECT;
    VCMPZ row("vcmp", 0x0eb5_0a40, 0, 0, &[], Special), EFFECT;
    VMOVI row("vmov", 0x0eb0_0a00, 0, 0, &[], Special);
    VMRS row("vmrs APSR_nzcv, fpscr", 0x0ef1_fa10, 0xeef1_fa10, 0, &[], Special),
        SETS_FLAGS, EFFECT;
    FPSCR row("vmrs", 0x0ef1_0a10, 0xeef1_0a10, 0, &[D], Special), EFFECT;
    VCVT row("vcvt", 0x0eb7_0ac0, 0, 0, &[D, U], Convert(None, None));
    VTOS row("vcvt", 0x0ebd_0ac0, 0, 0, &[D, U], Convert(Some("s32"), None));
    VTOU row("vcvt", 0x0ebc_0ac0, 0, 0, &[D, U], Convert(Some("u32"), None));
    VFROMS row("vcvt", 0x0eb8_0ac0, 0, 0, &[D, U], Convert(None, Some("s32")));
    VFROMU row("vcvt", 0x0eb8_0a40, 0, 0, &[D, U], Convert(None, Some("u32")));
    /// From a core register to a single, and back.
    VMOVSR row("vmov", 0x0e00_0a10, 0, 0, &[D, U], Special);
    VMOVRS row("vmov", 0x0e10_0a10, 0, 0, &[D, U], Special);
    /// From a pair of core registers to a double, and back.
    VMOVDRR row("vmov", 0x0c40_0b10, 0, 0, &[D, U, U], Special);
    VMOVRRD row("vmov", 0x0c50_0b10, 0, 0, &[D, D, U], Special);

    /// `rd, constant`, of the type in `aux`.
    CONSTANT pseudo(&[D, O]), CHEAP;
    /// `rd, slot, offset`.
    SLOT_ADDRESS pseudo(&[D, O, R]), CHEAP;
    /// `rd, symbol, offset`. A symbol that is reached through the GOT has no offset.
    SYMBOL_ADDRESS pseudo(&[D, O, R]), CHEAP;
    /// `rd, symbol`: the argument of `__tls_get_addr`, or the offset from the thread pointer.
    TLS_OPERAND pseudo(&[D, O]);
    /// `rd, rn, constant`, of any size.
    ADD_CONSTANT pseudo(&[D, U, R]);
    ADD_IN_PLACE pseudo(&[T, U, R]);
    /// `rd, rn, rm`, for the opcode in `aux`. These three ask for the registers of a 16-bit form of
    /// Thumb-2, and [`fusion`](crate::fusion) makes them ordinary instructions again.
    TIED pseudo(&[T, U, U]);
    TIED_COMMUTING pseudo(&[T, U, U]), COMMUTES;
    TIED_SELECT pseudo(&[Reuse(4), U, U, U, U]);
    /// `rd, slot, offset`: loads a stack argument that nothing changes.
    ARGUMENT pseudo(&[D, O, R]), CHEAP;
    /// `rt, base, base, step, offset`, for the opcode in `aux`. The offset is the step or zero.
    LOAD_STEPPING pseudo(&[D, U, D, R, R]), READS_MEMORY;
    STORE_STEPPING pseudo(&[U, U, D, R, R]), WRITES_MEMORY;
    /// `rd, rn, count`: clears that many low bits.
    ALIGN_DOWN pseudo(&[D, U, R]);
    /// `low, high, pair, pair`.
    ADD_PAIR pseudo(&[E, D, U, U, U, U]).in_thumb1(&[Reuse(2), Reuse(3), U, U, U, U]);
    SUB_PAIR pseudo(&[E, D, U, U, U, U]).in_thumb1(&[Reuse(2), Reuse(3), U, U, U, U]);

    /// `a, b, block`. These five have a [`Test`](super::Test) in `aux`.
    BRANCH pseudo(&[U, U, O]), BRANCH;
    BRANCH_PAIR pseudo(&[U, U, U, U, O]).in_thumb1(&[U, U, U, U, O, T]), BRANCH;
    /// `rd, a, b`.
    SET pseudo(&[D, U, U]).in_thumb1(&[E, U, U]);
    SET_PAIR pseudo(&[D, U, U, U, U]).in_thumb1(&[Reuse(2), U, U, U, U]);
    /// `rd, a, b, if_true, if_false`.
    SELECT pseudo(&[D, U, U, U, U]).in_thumb1(&[Reuse(4), U, U, U, U]);
    /// `index, table`.
    JUMP_TABLE pseudo(&[U, O]).in_thumb1(&[U, O, Reuse(0)]), TERMINATOR;
    /// `address, table`.
    INDIRECT_JUMP pseudo(&[U, O]), TERMINATOR;
    /// `list, callee, bytes that it pops`. `aux` is 1 if `lr` holds the `nest` argument.
    CALL pseudo(&[O, U, R]), LIST, CALL;
    /// `list, callee`, with the same `aux`.
    TAIL_CALL pseudo(&[O, U, R]), LIST, TERMINATOR, EXIT;
    /// `list, bytes to pop, address`.
    RETURN pseudo(&[O, R, O]), LIST, TERMINATOR, EXIT;
    /// `list, registers`: pops them and `pc`.
    POP_RETURN pseudo(&[O, R]), LIST, TERMINATOR, EXIT;

    /// `bytes, scratch`: makes room in a prologue, or gives it back.
    GROW_STACK pseudo(&[R, O]), EFFECT;
    SHRINK_STACK pseudo(&[R, O]), EFFECT;
    /// `offset`, from the stack pointer.
    SET_FRAME_POINTER pseudo(&[R]), EFFECT;
    /// `rd, bytes, alignment`.
    ALLOCA pseudo(&[D, U, R]), EFFECT;

    /// `old, address, value`. These have the log of their size in `aux`.
    ATOMIC_SWAP pseudo(&[E, U, U]), MEMORY;
    /// `old, scratch, address, value, operation`, which is an opcode.
    ATOMIC_UPDATE pseudo(&[E, E, U, U, R]), MEMORY;
    /// `old, address, expected, new`.
    COMPARE_EXCHANGE pseudo(&[E, U, U, U]), MEMORY;
    /// `list`, in the registers of [`ExchangePair`](super::ExchangePair).
    COMPARE_EXCHANGE_PAIR pseudo(&[O]), LIST, MEMORY;

    /// `result, three sources, kept, operation`: one of [NEON's](super::neon), by where its registers
    /// must lie. The result of an `_INTO` starts as `kept`.
    SIMD pseudo(&[D, U, U, O, O, R]);
    SIMD_INTO pseudo(&[Reuse(4), U, U, O, U, R]);
    BY_D16 pseudo(&by_lane(false, false, false));
    BY_D16_INTO pseudo(&by_lane(false, false, true));
    BY_Q8 pseudo(&by_lane(true, false, false));
    BY_Q8_INTO pseudo(&by_lane(true, false, true));
    BY_D8 pseudo(&by_lane(false, true, false));
    BY_D8_INTO pseudo(&by_lane(false, true, true));
    BY_Q4 pseudo(&by_lane(true, true, false));
    BY_Q4_INTO pseudo(&by_lane(true, true, true));
    LONG_LOOK_UP pseudo(&[D, LOW, HIGH, U, O, R]);
    LONG_LOOK_UP_INTO pseudo(&[Reuse(4), LOW, HIGH, U, U, R]);
    /// `first, second, a, b, operation`.
    PERMUTATION pseudo(&[Reuse(2), Reuse(3), U, U, R]);
    /// `value, base, offset, stepped, kept`. Only fusion gives these and the next a `stepped`.
    VECTOR_LOAD pseudo(&[D, U, R, D]), READS_MEMORY;
    LANE_LOAD pseudo(&[Reuse(4), U, R, D, U]), READS_MEMORY;
    VECTOR_STORE pseudo(&[U, U, R, D]), WRITES_MEMORY;
    VLD2 pseudo(&structures(true, false, 2)), READS_MEMORY;
    VLD3 pseudo(&structures(true, false, 3)), READS_MEMORY;
    VLD4 pseudo(&structures(true, false, 4)), READS_MEMORY;
    VLD2Q pseudo(&structures(true, true, 2)), READS_MEMORY;
    VLD3Q pseudo(&structures(true, true, 3)), READS_MEMORY;
    VLD4Q pseudo(&structures(true, true, 4)), READS_MEMORY;
    VST2 pseudo(&structures(false, false, 2)), WRITES_MEMORY;
    VST3 pseudo(&structures(false, false, 3)), WRITES_MEMORY;
    VST4 pseudo(&structures(false, false, 4)), WRITES_MEMORY;
    VST2Q pseudo(&structures(false, true, 2)), WRITES_MEMORY;
    VST3Q pseudo(&structures(false, true, 3)), WRITES_MEMORY;
    VST4Q pseudo(&structures(false, true, 4)), WRITES_MEMORY;
}
