//! Every instruction: its spelling, its ARM, 32-bit Thumb and 16-bit Thumb encodings, the roles of
//! its operands, and its format.
//!
//! An encoding has zeros where its operands go, and for ARM where its condition goes. A 32-bit
//! Thumb encoding has its first halfword on top. A zero stands for a form that does not exist.

use mir::{Descriptor, Role, Traits};

use super::Format::{self, *};
use super::{Encoding, ShiftKind};
use crate::regs;

const D: Role = Role::DEF;
const E: Role = Role::EARLY;
const U: Role = Role::USE;
const R: Role = Role::Raw;
const O: Role = Role::Other;
/// In the register of the first use.
const T: Role = Role::Reuse(1);
const D0: Role = Role::def_in(regs::core(0));
const D1: Role = Role::def_in(regs::core(1));
const U2: Role = Role::use_in(regs::core(2));
const U3: Role = Role::use_in(regs::core(3));

const fn row(
    name: &'static str,
    arm: u32,
    thumb: u32,
    narrow: u16,
    roles: &'static [Role],
    format: Format,
) -> Encoding {
    Encoding { name, format, arm, thumb, narrow, roles }
}

const fn pseudo(roles: &'static [Role]) -> Encoding {
    row("", 0, 0, 0, roles, Special)
}

impl Encoding {
    /// Flags never live between MIR instructions here, so the encoder may choose a 16-bit form that
    /// sets them, and may use one in any expansion or to reach a far offset.
    const fn descriptor(&self, name: &'static str) -> Descriptor {
        match self.format {
            Compare | Float | Convert(..) | Bitfield | Unary | MultiplyLong => {
                Descriptor::new(name, self.roles)
            }
            _ => Descriptor::new(name, self.roles).with(Traits::CLOBBERS_FLAGS),
        }
    }
}

mir::instructions! {
    Encoding();

    AND row("and", 0x0000_0000, 0xe000_0000, 0x4000, &[D, U, U], Data);
    EOR row("eor", 0x0020_0000, 0xe080_0000, 0x4040, &[D, U, U], Data);
    SUB row("sub", 0x0040_0000, 0xe1a0_0000, 0x1a00, &[D, U, U], Data);
    RSB row("rsb", 0x0060_0000, 0xe1c0_0000, 0, &[D, U, U], Data);
    ADD row("add", 0x0080_0000, 0xe100_0000, 0x1800, &[D, U, U], Data);
    ADC row("adc", 0x00a0_0000, 0xe140_0000, 0x4140, &[D, U, U], Data), READS_FLAGS;
    SBC row("sbc", 0x00c0_0000, 0xe160_0000, 0x4180, &[D, U, U], Data), READS_FLAGS;
    ORR row("orr", 0x0180_0000, 0xe040_0000, 0x4300, &[D, U, U], Data);
    BIC row("bic", 0x01c0_0000, 0xe020_0000, 0x4380, &[D, U, U], Data);
    MOV row("mov", 0x01a0_0000, 0xe04f_0000, 0x4600, &[D, U], Move);
    MVN row("mvn", 0x01e0_0000, 0xe06f_0000, 0x43c0, &[D, U], Move);
    TST row("tst", 0x0110_0000, 0xe010_0f00, 0x4200, &[U, U], Compare), SETS_FLAGS;
    CMP row("cmp", 0x0150_0000, 0xe1b0_0f00, 0x4280, &[U, U], Compare), SETS_FLAGS;
    CMN row("cmn", 0x0170_0000, 0xe110_0f00, 0x42c0, &[U, U], Compare), SETS_FLAGS;
    MOVW row("movw", 0x0300_0000, 0xf240_0000, 0, &[], Special);
    MOVT row("movt", 0x0340_0000, 0xf2c0_0000, 0, &[], Special);
    ADDW row("addw", 0, 0xf200_0000, 0, &[], Special);
    SUBW row("subw", 0, 0xf2a0_0000, 0, &[], Special);

    LSL row("lsl", 0x01a0_0000, 0xfa00_f000, 0x4080, &[D, U, U], Shift(ShiftKind::Left));
    LSR row("lsr", 0x01a0_0020, 0xfa20_f000, 0x40c0, &[D, U, U], Shift(ShiftKind::Right));
    ASR row("asr", 0x01a0_0040, 0xfa40_f000, 0x4100, &[D, U, U], Shift(ShiftKind::Arithmetic));
    ROR row("ror", 0x01a0_0060, 0xfa60_f000, 0x41c0, &[D, U, U], Shift(ShiftKind::Rotate));

    MUL row("mul", 0x0000_0090, 0xfb00_f000, 0x4340, &[D, U, U], Multiply);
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
    /// `registers`: a mask.
    PUSH row("push", 0x092d_0000, 0xe92d_0000, 0xb400, &[R], Special), WRITES_MEMORY;
    POP row("pop", 0x08bd_0000, 0xe8bd_0000, 0xbc00, &[R], Special), READS_MEMORY;
    PUSH1 row("str", 0x052d_0004, 0xf84d_0d04, 0, &[], Special), WRITES_MEMORY;
    POP1 row("ldr", 0x049d_0004, 0xf85d_0b04, 0, &[], Special), READS_MEMORY;
    PLD row("pld", 0xf5d0_f000, 0xf890_f000, 0, &[U], Special), EFFECT;

    LDREXB row("ldrexb", 0x01d0_0f9f, 0xe8d0_0f4f, 0, &[], Special), READS_MEMORY;
    LDREXH row("ldrexh", 0x01f0_0f9f, 0xe8d0_0f5f, 0, &[], Special), READS_MEMORY;
    LDREX row("ldrex", 0x0190_0f9f, 0xe850_0f00, 0, &[], Special), READS_MEMORY;
    LDREXD row("ldrexd", 0x01b0_0f9f, 0xe8d0_007f, 0, &[D0, D1, U], Special), READS_MEMORY;
    STREXB row("strexb", 0x01c0_0f90, 0xe8c0_0f40, 0, &[], Special), WRITES_MEMORY;
    STREXH row("strexh", 0x01e0_0f90, 0xe8c0_0f50, 0, &[], Special), WRITES_MEMORY;
    STREX row("strex", 0x0180_0f90, 0xe840_0000, 0, &[], Special), WRITES_MEMORY;
    STREXD row("strexd", 0x01a0_0f90, 0xe8c0_0070, 0, &[], Special), WRITES_MEMORY;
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

    B row("b", 0x0a00_0000, 0xf000_9000, 0xe000, &[], Special), EFFECT;
    BCC row("b", 0, 0xf000_8000, 0xd000, &[], Special), READS_FLAGS, EFFECT;
    CBZ row("cbz", 0, 0, 0xb100, &[], Special), EFFECT;
    CBNZ row("cbnz", 0, 0, 0xb900, &[], Special), EFFECT;
    BL row("bl", 0x0b00_0000, 0xf000_d000, 0, &[], Special), EFFECT;
    BX row("bx", 0x012f_ff10, 0, 0x4700, &[], Special), EFFECT;
    BLX row("blx", 0x012f_ff30, 0, 0x4780, &[], Special), EFFECT;
    IT row("it", 0, 0, 0xbf00, &[], Special), READS_FLAGS, EFFECT;
    NOP row("nop", 0x01a0_0000, 0, 0xbf00, &[], Special);
    BKPT row("bkpt #0", 0x0120_0070, 0, 0xbe00, &[], Special), EFFECT;
    /// Linux's breakpoint for CPUs without `bkpt`.
    BKPT_V4 row("udf #16", 0x07f0_01f0, 0, 0, &[], Special), EFFECT;
    UDF row("udf #254", 0x07f0_0ffe, 0, 0xdefe, &[], Special), EFFECT;

    // Thumb has these as ARM has them, with the condition "always".
    VLDR row("vldr", 0x0d10_0a00, 0, 0, &[D, U, U, R], FloatMemory), READS_MEMORY;
    VSTR row("vstr", 0x0d00_0a00, 0, 0, &[U, U, U, R], FloatMemory), WRITES_MEMORY;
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
    SYMBOL_ADDRESS pseudo(&[D, O, R]);
    /// `rd, symbol`: the argument of `__tls_get_addr`, or the offset from the thread pointer.
    TLS_OPERAND pseudo(&[D, O]);
    /// `rd, rn, constant`, of any size.
    ADD_CONSTANT pseudo(&[D, U, R]);
    /// `rd, rn, count`: clears that many low bits.
    ALIGN_DOWN pseudo(&[D, U, R]);
    /// `low, high, pair, pair`.
    ADD_PAIR pseudo(&[E, D, U, U, U, U]);
    SUB_PAIR pseudo(&[E, D, U, U, U, U]);

    /// `a, b, block`. These five have a [`Test`](super::Test) in `aux`.
    BRANCH pseudo(&[U, U, O]), BRANCH;
    BRANCH_PAIR pseudo(&[U, U, U, U, O]), BRANCH;
    /// `rd, a, b`.
    SET pseudo(&[D, U, U]);
    SET_PAIR pseudo(&[D, U, U, U, U]);
    /// `rd, a, b, if_true, if_false`.
    SELECT pseudo(&[D, U, U, U, U]);
    /// `index, table`.
    JUMP_TABLE pseudo(&[U, O]), TERMINATOR;
    /// `address, table`.
    INDIRECT_JUMP pseudo(&[U, O]), TERMINATOR;
    /// `list, callee, bytes that it pops`. `aux` is 1 if `lr` holds the `nest` argument.
    CALL pseudo(&[O, U, R]), LIST, CALL;
    /// `list, callee`, with the same `aux`.
    TAIL_CALL pseudo(&[O, U, R]), LIST, TERMINATOR, EXIT;
    /// `list, bytes to pop`.
    RETURN pseudo(&[O, R]), LIST, TERMINATOR, EXIT;
    /// `list, registers`: pops them and `pc`.
    POP_RETURN pseudo(&[O, R]), LIST, TERMINATOR, EXIT;

    /// `bytes`: makes room in a prologue.
    GROW_STACK pseudo(&[R]), EFFECT;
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
}
