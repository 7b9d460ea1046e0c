//! Every instruction: its mnemonic, its [`Form`] and its fixed bits.
//!
//! HI, LO and the floating-point condition are what [`mir::Traits`] calls flags.

use mir::{Descriptor, Role};

use super::form::*;
use crate::regs::{RA, T9};

/// The major opcodes that have minor ones (MIPS64 volume II, appendix A).
const fn major(opcode: u32) -> u32 {
    opcode << 26
}

const fn special(function: u32) -> u32 {
    major(0x00) | function
}

const fn regimm(rt: u32) -> u32 {
    major(0x01) | (rt * RT)
}

const fn cop1(rs: u32) -> u32 {
    major(0x11) | (rs * RS)
}

const fn single(function: u32) -> u32 {
    cop1(0x10) | function
}

const fn double(function: u32) -> u32 {
    cop1(0x11) | function
}

const fn fixed_point(function: u32) -> u32 {
    cop1(0x14) | function
}

const fn long_fixed_point(function: u32) -> u32 {
    cop1(0x15) | function
}

const fn special2(function: u32) -> u32 {
    major(0x1c) | function
}

const fn special3(function: u32) -> u32 {
    major(0x1f) | function
}

/// The bit that makes `bc1f` and `movf` test for true.
const ON_TRUE: u32 = RT;

#[derive(Clone, Copy, Debug)]
pub struct Row {
    pub mnemonic: &'static str,
    pub form: Form,
    pub bits: u32,
}

impl Row {
    const fn descriptor(&self, _: &str) -> Descriptor {
        Descriptor::new(self.mnemonic, self.form.roles)
    }
}

const fn row(mnemonic: &'static str, form: Form, bits: u32) -> Row {
    Row { mnemonic, form, bits }
}

const fn pseudo(mnemonic: &'static str, roles: &'static [Role]) -> Row {
    row(mnemonic, Form::new(roles, "", &[]), 0)
}

mir::instructions! {
    Row();

    Addu row("addu", THREE, special(0x21));
    Subu row("subu", THREE, special(0x23));
    And row("and", THREE, special(0x24));
    Or row("or", THREE, special(0x25));
    Xor row("xor", THREE, special(0x26));
    Nor row("nor", THREE, special(0x27));
    Slt row("slt", THREE, special(0x2a));
    Sltu row("sltu", THREE, special(0x2b));
    Mul row("mul", THREE.writing(HI_LO), special2(0x02)), CLOBBERS_FLAGS;
    Addiu row("addiu", IMMEDIATE, major(0x09));
    Slti row("slti", IMMEDIATE, major(0x0a));
    Sltiu row("sltiu", IMMEDIATE, major(0x0b));
    Andi row("andi", IMMEDIATE, major(0x0c));
    Ori row("ori", IMMEDIATE, major(0x0d));
    Xori row("xori", IMMEDIATE, major(0x0e));
    Lui row("lui", UPPER, major(0x0f));
    Sll row("sll", SHIFT, special(0x00));
    Srl row("srl", SHIFT, special(0x02));
    Sra row("sra", SHIFT, special(0x03));
    Rotr row("rotr", SHIFT, special(0x02) | RS);
    Sllv row("sllv", SHIFT_BY, special(0x04));
    Srlv row("srlv", SHIFT_BY, special(0x06));
    Srav row("srav", SHIFT_BY, special(0x07));
    Rotrv row("rotrv", SHIFT_BY, special(0x06) | SA);
    Wsbh row("wsbh", UNARY, special3(0x20) | (0x02 * SA));
    Seb row("seb", UNARY, special3(0x20) | (0x10 * SA));
    Seh row("seh", UNARY, special3(0x20) | (0x18 * SA));
    Clz row("clz", COUNT, special2(0x20));
    /// The immediate is `position | (size - 1) << 5`.
    Ext row("ext", EXTRACT, special3(0x00));
    Mult row("mult", MULTIPLY, special(0x18)), SETS_FLAGS;
    Multu row("multu", MULTIPLY, special(0x19)), SETS_FLAGS;
    Div row("div", DIVIDE, special(0x1a)), SETS_FLAGS;
    Divu row("divu", DIVIDE, special(0x1b)), SETS_FLAGS;
    Mfhi row("mfhi", FROM_HI_LO, special(0x10)), READS_FLAGS;
    Mflo row("mflo", FROM_HI_LO, special(0x12)), READS_FLAGS;
    Mtlo row("mtlo", TO_HI_LO, special(0x13)), SETS_FLAGS;
    Movz row("movz", MOVE_IF, special(0x0a));
    Movn row("movn", MOVE_IF, special(0x0b));
    Movf row("movf", MOVE_IF_FLAG, special(0x01)), READS_FLAGS;
    Movt row("movt", MOVE_IF_FLAG, special(0x01) | ON_TRUE), READS_FLAGS;

    Daddu row("daddu", THREE, special(0x2d));
    Dsubu row("dsubu", THREE, special(0x2f));
    Daddiu row("daddiu", IMMEDIATE, major(0x19));
    Dsll row("dsll", SHIFT, special(0x38));
    Dsrl row("dsrl", SHIFT, special(0x3a));
    Dsra row("dsra", SHIFT, special(0x3b));
    Drotr row("drotr", SHIFT, special(0x3a) | RS);
    Dsll32 row("dsll32", SHIFT, special(0x3c));
    Dsrl32 row("dsrl32", SHIFT, special(0x3e));
    Dsra32 row("dsra32", SHIFT, special(0x3f));
    Drotr32 row("drotr32", SHIFT, special(0x3e) | RS);
    Dsllv row("dsllv", SHIFT_BY, special(0x14));
    Dsrlv row("dsrlv", SHIFT_BY, special(0x16));
    Dsrav row("dsrav", SHIFT_BY, special(0x17));
    Drotrv row("drotrv", SHIFT_BY, special(0x16) | SA);
    Dsbh row("dsbh", UNARY, special3(0x24) | (0x02 * SA));
    Dshd row("dshd", UNARY, special3(0x24) | (0x05 * SA));
    Dclz row("dclz", COUNT, special2(0x24));
    /// The next two add 32 to the size, and to the position.
    Dext row("dext", EXTRACT, special3(0x03));
    Dextm row("dextm", EXTRACT_LONG, special3(0x01));
    Dextu row("dextu", EXTRACT_UPPER, special3(0x02));
    Dmult row("dmult", MULTIPLY, special(0x1c)), SETS_FLAGS;
    Dmultu row("dmultu", MULTIPLY, special(0x1d)), SETS_FLAGS;
    Ddiv row("ddiv", DIVIDE, special(0x1e)), SETS_FLAGS;
    Ddivu row("ddivu", DIVIDE, special(0x1f)), SETS_FLAGS;

    Nop row("nop", BARE, special(0x00));
    Break row("break", BARE, special(0x0d)), EFFECT;
    Sync row("sync", BARE, special(0x0f)), MEMORY;
    Teq row("teq", TRAP_IF, special(0x34)), EFFECT;
    /// Linux emulates this where the CPU lacks it, and is quickest at that with `$v1`.
    Rdhwr row("rdhwr", THREAD_POINTER, special3(0x3b) | (29 * RD));
    Pref row("pref", PREFETCH, major(0x33)), EFFECT;

    Lb row("lb", LOAD, major(0x20)), READS_MEMORY;
    Lh row("lh", LOAD, major(0x21)), READS_MEMORY;
    Lwl row("lwl", LOAD, major(0x22)), READS_MEMORY;
    Lw row("lw", LOAD, major(0x23)), READS_MEMORY;
    Lbu row("lbu", LOAD, major(0x24)), READS_MEMORY;
    Lhu row("lhu", LOAD, major(0x25)), READS_MEMORY;
    Lwr row("lwr", LOAD, major(0x26)), READS_MEMORY;
    Sb row("sb", STORE, major(0x28)), WRITES_MEMORY;
    Sh row("sh", STORE, major(0x29)), WRITES_MEMORY;
    Swl row("swl", STORE, major(0x2a)), WRITES_MEMORY;
    Sw row("sw", STORE, major(0x2b)), WRITES_MEMORY;
    Swr row("swr", STORE, major(0x2e)), WRITES_MEMORY;
    Ll row("ll", LOAD, major(0x30)), READS_MEMORY;
    Sc row("sc", LOAD, major(0x38)), WRITES_MEMORY;
    Lwu row("lwu", LOAD, major(0x27)), READS_MEMORY;
    Ld row("ld", LOAD, major(0x37)), READS_MEMORY;
    Ldl row("ldl", LOAD, major(0x1a)), READS_MEMORY;
    Ldr row("ldr", LOAD, major(0x1b)), READS_MEMORY;
    Sd row("sd", STORE, major(0x3f)), WRITES_MEMORY;
    Sdl row("sdl", STORE, major(0x2c)), WRITES_MEMORY;
    Sdr row("sdr", STORE, major(0x2d)), WRITES_MEMORY;
    Lld row("lld", LOAD, major(0x34)), READS_MEMORY;
    Scd row("scd", LOAD, major(0x3c)), WRITES_MEMORY;
    Lwc1 row("lwc1", LOAD_FLOAT, major(0x31)), READS_MEMORY;
    Ldc1 row("ldc1", LOAD_FLOAT, major(0x35)), READS_MEMORY;
    Swc1 row("swc1", STORE_FLOAT, major(0x39)), WRITES_MEMORY;
    Sdc1 row("sdc1", STORE_FLOAT, major(0x3d)), WRITES_MEMORY;

    Mfc1 row("mfc1", FROM_FLOAT, cop1(0x00));
    Cfc1 row("cfc1", FROM_CONTROL, cop1(0x02) | (31 * FS)), EFFECT;
    Mfhc1 row("mfhc1", FROM_FLOAT, cop1(0x03));
    Mtc1 row("mtc1", TO_FLOAT, cop1(0x04));
    Mthc1 row("mthc1", TO_FLOAT, cop1(0x07));
    Dmfc1 row("dmfc1", FROM_FLOAT, cop1(0x01));
    Dmtc1 row("dmtc1", TO_FLOAT, cop1(0x05));
    AddS row("add.s", FLOAT_THREE, single(0x00));
    AddD row("add.d", FLOAT_THREE, double(0x00));
    SubS row("sub.s", FLOAT_THREE, single(0x01));
    SubD row("sub.d", FLOAT_THREE, double(0x01));
    MulS row("mul.s", FLOAT_THREE, single(0x02));
    MulD row("mul.d", FLOAT_THREE, double(0x02));
    DivS row("div.s", FLOAT_THREE, single(0x03));
    DivD row("div.d", FLOAT_THREE, double(0x03));
    SqrtS row("sqrt.s", FLOAT_UNARY, single(0x04));
    SqrtD row("sqrt.d", FLOAT_UNARY, double(0x04));
    AbsS row("abs.s", FLOAT_UNARY, single(0x05));
    AbsD row("abs.d", FLOAT_UNARY, double(0x05));
    MovS row("mov.s", FLOAT_UNARY, single(0x06));
    MovD row("mov.d", FLOAT_UNARY, double(0x06));
    NegS row("neg.s", FLOAT_UNARY, single(0x07));
    NegD row("neg.d", FLOAT_UNARY, double(0x07));
    TruncS row("trunc.w.s", FLOAT_UNARY, single(0x0d));
    TruncD row("trunc.w.d", FLOAT_UNARY, double(0x0d));
    CvtSW row("cvt.s.w", FLOAT_UNARY, fixed_point(0x20));
    CvtDW row("cvt.d.w", FLOAT_UNARY, fixed_point(0x21));
    TruncLS row("trunc.l.s", FLOAT_UNARY, single(0x09));
    TruncLD row("trunc.l.d", FLOAT_UNARY, double(0x09));
    CvtSL row("cvt.s.l", FLOAT_UNARY, long_fixed_point(0x20));
    CvtDL row("cvt.d.l", FLOAT_UNARY, long_fixed_point(0x21));
    CvtSD row("cvt.s.d", FLOAT_UNARY, double(0x20));
    CvtDS row("cvt.d.s", FLOAT_UNARY, single(0x21));
    MovfS row("movf.s", FLOAT_MOVE_IF_FLAG, single(0x11)), READS_FLAGS;
    MovfD row("movf.d", FLOAT_MOVE_IF_FLAG, double(0x11)), READS_FLAGS;
    MovtS row("movt.s", FLOAT_MOVE_IF_FLAG, single(0x11) | ON_TRUE), READS_FLAGS;
    MovtD row("movt.d", FLOAT_MOVE_IF_FLAG, double(0x11) | ON_TRUE), READS_FLAGS;
    MovzS row("movz.s", FLOAT_MOVE_IF, single(0x12));
    MovzD row("movz.d", FLOAT_MOVE_IF, double(0x12));
    MovnS row("movn.s", FLOAT_MOVE_IF, single(0x13));
    MovnD row("movn.d", FLOAT_MOVE_IF, double(0x13));
    CUnS row("c.un.s", FLOAT_COMPARE, single(0x31)), SETS_FLAGS;
    CUnD row("c.un.d", FLOAT_COMPARE, double(0x31)), SETS_FLAGS;
    CEqS row("c.eq.s", FLOAT_COMPARE, single(0x32)), SETS_FLAGS;
    CEqD row("c.eq.d", FLOAT_COMPARE, double(0x32)), SETS_FLAGS;
    CUeqS row("c.ueq.s", FLOAT_COMPARE, single(0x33)), SETS_FLAGS;
    CUeqD row("c.ueq.d", FLOAT_COMPARE, double(0x33)), SETS_FLAGS;
    COltS row("c.olt.s", FLOAT_COMPARE, single(0x34)), SETS_FLAGS;
    COltD row("c.olt.d", FLOAT_COMPARE, double(0x34)), SETS_FLAGS;
    CUltS row("c.ult.s", FLOAT_COMPARE, single(0x35)), SETS_FLAGS;
    CUltD row("c.ult.d", FLOAT_COMPARE, double(0x35)), SETS_FLAGS;
    COleS row("c.ole.s", FLOAT_COMPARE, single(0x36)), SETS_FLAGS;
    COleD row("c.ole.d", FLOAT_COMPARE, double(0x36)), SETS_FLAGS;
    CUleS row("c.ule.s", FLOAT_COMPARE, single(0x37)), SETS_FLAGS;
    CUleD row("c.ule.d", FLOAT_COMPARE, double(0x37)), SETS_FLAGS;

    Beq row("beq", BRANCH_TWO, major(0x04)), BRANCH;
    Bne row("bne", BRANCH_TWO, major(0x05)), BRANCH;
    Blez row("blez", BRANCH_ONE, major(0x06)), BRANCH;
    Bgtz row("bgtz", BRANCH_ONE, major(0x07)), BRANCH;
    Bltz row("bltz", BRANCH_ONE, regimm(0x00)), BRANCH;
    Bgez row("bgez", BRANCH_ONE, regimm(0x01)), BRANCH;
    Bc1f row("bc1f", BRANCH_FLAG, cop1(0x08)), BRANCH, READS_FLAGS;
    Bc1t row("bc1t", BRANCH_FLAG, cop1(0x08) | ON_TRUE), BRANCH, READS_FLAGS;
    B row("b", BRANCH_ALWAYS, major(0x04)), EFFECT;
    Bal row("bal", BRANCH_ALWAYS.writing(RA.mask()), regimm(0x11)), EFFECT;
    J row("j", JUMP, major(0x02)), EFFECT;
    Jal row("jal", JUMP.writing(RA.mask()), major(0x03)), EFFECT;
    Jr row("jr", JUMP_REGISTER, special(0x08)), EFFECT;
    Jalr row("jalr", JUMP_REGISTER.writing(RA.mask()), special(0x09) | (RA.unit() as u32 * RD)),
        EFFECT;

    /// `result, value`: any 32 bits, with their sign above them.
    Constant pseudo("li", &[D, R]), CHEAP;
    /// `result, low, high`: any 64 bits.
    LongConstant pseudo("dli", &[D, R, R]), CHEAP;
    /// `result, bits`.
    SingleConstant pseudo("li.s", &[D, R]), CHEAP;
    /// `result, low, high`.
    DoubleConstant pseudo("li.d", &[D, R, R]), CHEAP;
    /// `result, slot or symbol, offset`.
    Address pseudo("la", &[D, O, R]), CHEAP;
    /// `result, symbol`: for the dynamic TLS models, the argument of `__tls_get_addr`. For the
    /// others, the variable's offset from the thread pointer.
    TlsEntry pseudo("tls_entry", &[D, O]);
    /// `result, symbol`: a local-dynamic variable's offset in its module's block.
    TlsOffset pseudo("tls_offset", &[D, O]);
    /// `result, base, offset`, at any alignment.
    LoadUnaligned pseudo("ulw", &[E, U, R]), READS_MEMORY;
    StoreUnaligned pseudo("usw", &[U, U, R]), WRITES_MEMORY;
    LoadLongUnaligned pseudo("uld", &[E, U, R]), READS_MEMORY;
    StoreLongUnaligned pseudo("usd", &[U, U, R]), WRITES_MEMORY;
    /// `result, low, high`.
    BuildDouble pseudo("build.d", &[D, U, U]);
    /// `result, double`.
    UpperHalf pseudo("upper.d", &[D, U]);
    /// `old, address, value`: an `ll`/`sc` loop.
    Atomic pseudo("atomic", &[E, U, U]), MEMORY;
    AtomicSwap pseudo("atomic_swap", &[E, U, U]), MEMORY;
    /// `old, address, expected, new`.
    CompareExchange pseudo("compare_exchange", &[E, U, U, U]), MEMORY;
    /// `result`: the return address that the prologue saved.
    ReturnAddress pseudo("return_address", &[D]);
    /// Finds the GOT. It is in the prologue, while `$t9` holds the function's address.
    SetGp pseudo("set_gp", &[]), EFFECT;
    /// `symbol`: puts a callee's address in `$t9`, before a tail call takes the frame down.
    LoadCallee pseudo("load_callee", &[O]), EFFECT;
    /// The next instruction, which is one word, runs in the delay slot of the branch after it.
    Delay pseudo("delay", &[]), EFFECT;
    /// `offset, table`. The offset is in bytes.
    JumpTable pseudo("jump_table", &[U, O]), TERMINATOR;
    /// `address, table`.
    JumpIndirect pseudo("jump_indirect", &[U, O]), TERMINATOR;
    /// `list, callee`, which is a symbol or is in `$t9`.
    Call pseudo("call", &[O, Role::use_in(T9)]), LIST, CALL;
    TailCall pseudo("tail_call", &[O, Role::use_in(T9)]), LIST, TERMINATOR, EXIT;
    Return pseudo("return", &[O]), LIST, TERMINATOR, EXIT;
}
