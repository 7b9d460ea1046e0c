//! Every instruction: its mnemonic, its [`Form`] and its fixed bits.

use mir::{Descriptor, Role};

use crate::regs::{A0, A1, TEMPORARIES};
use Form::*;

/// The major opcodes (the unprivileged manual, "RV32/64G Instruction Set Listings").
const LOAD: u32 = 0x03;
const LOAD_FP: u32 = 0x07;
const MISC_MEM: u32 = 0x0f;
const OP_IMM: u32 = 0x13;
const AUIPC: u32 = 0x17;
const OP_IMM_32: u32 = 0x1b;
const STORE: u32 = 0x23;
const STORE_FP: u32 = 0x27;
const AMO: u32 = 0x2f;
const OP: u32 = 0x33;
const LUI: u32 = 0x37;
const OP_32: u32 = 0x3b;
const MADD: u32 = 0x43;
const MSUB: u32 = 0x47;
const NMSUB: u32 = 0x4b;
const NMADD: u32 = 0x4f;
const OP_FP: u32 = 0x53;
const BRANCH: u32 = 0x63;
const JALR: u32 = 0x67;
const JAL: u32 = 0x6f;
const SYSTEM: u32 = 0x73;

/// The rounding modes, in the place of `funct3`.
const EXACT: u32 = 0;
const TOWARD_ZERO: u32 = 1;
const DYNAMIC: u32 = 7;

const CSRRW: u32 = 1;
const CSRRS: u32 = 2;
const WRITES: u32 = 1;
const READS: u32 = 2;

const fn bits(opcode: u32, funct3: u32, funct7: u32) -> u32 {
    opcode | funct3 << 12 | funct7 << 25
}

const fn rs2(function: u32) -> u32 {
    function << 20
}

const fn system(funct3: u32, funct12: u32) -> u32 {
    bits(SYSTEM, funct3, 0) | funct12 << 20
}

const fn fence(before: u32, after: u32) -> u32 {
    MISC_MEM | before << 24 | after << 20
}

/// Which operands an instruction has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Bare,
    /// `rd`.
    Read,
    /// `rs1`.
    Write,
    /// So many registers.
    Two,
    Three,
    Four,
    /// Two registers, and the rounding mode `rtz`.
    Truncating,
    Immediate,
    Upper,
    Load,
    Store,
    /// `rd, (rs1)`, with an order.
    Reserve,
    /// `rd, rs2, (rs1)`, with an order.
    Atomic,
    Branch,
    Jump,
    /// `rd, offset(rs1)`.
    Indirect,
    Pseudo,
}

const D: Role = Role::DEF;
const E: Role = Role::EARLY;
const U: Role = Role::USE;
const R: Role = Role::Raw;
const O: Role = Role::Other;

#[derive(Clone, Copy, Debug)]
pub struct Row {
    pub mnemonic: &'static str,
    pub form: Form,
    pub bits: u32,
    roles: &'static [Role],
    /// It changes what a call does.
    calls: bool,
}

impl Row {
    const fn descriptor(&self, name: &'static str) -> Descriptor {
        let name = if matches!(self.form, Bare) { name } else { self.mnemonic };
        let descriptor = Descriptor::new(name, self.roles);
        if self.calls { descriptor.clobbering(TEMPORARIES) } else { descriptor }
    }
}

const fn row(mnemonic: &'static str, form: Form, bits: u32) -> Row {
    let roles: &[Role] = match form {
        Read => &[D],
        Write => &[U],
        Two | Truncating => &[D, U],
        Three => &[D, U, U],
        Four => &[D, U, U, U],
        Immediate | Load => &[D, U, R],
        Store => &[U, U, R],
        Atomic => &[D, U, U, R],
        Branch => &[U, U, O],
        // Only the encoder makes those of these that have operands.
        Bare | Upper | Reserve | Jump | Indirect | Pseudo => &[],
    };
    Row { mnemonic, form, bits, roles, calls: false }
}

const fn pseudo(mnemonic: &'static str, roles: &'static [Role]) -> Row {
    Row { roles, ..row(mnemonic, Pseudo, 0) }
}

mir::instructions! {
    Row();

    Add row("add", Three, bits(OP, 0, 0x00)), COMMUTES;
    Sub row("sub", Three, bits(OP, 0, 0x20));
    Sll row("sll", Three, bits(OP, 1, 0x00));
    Slt row("slt", Three, bits(OP, 2, 0x00));
    Sltu row("sltu", Three, bits(OP, 3, 0x00));
    Xor row("xor", Three, bits(OP, 4, 0x00)), COMMUTES;
    Srl row("srl", Three, bits(OP, 5, 0x00));
    Sra row("sra", Three, bits(OP, 5, 0x20));
    Or row("or", Three, bits(OP, 6, 0x00)), COMMUTES;
    And row("and", Three, bits(OP, 7, 0x00)), COMMUTES;
    Addw row("addw", Three, bits(OP_32, 0, 0x00)), COMMUTES;
    Subw row("subw", Three, bits(OP_32, 0, 0x20));
    Sllw row("sllw", Three, bits(OP_32, 1, 0x00));
    Srlw row("srlw", Three, bits(OP_32, 5, 0x00));
    Sraw row("sraw", Three, bits(OP_32, 5, 0x20));
    Addi row("addi", Immediate, bits(OP_IMM, 0, 0x00));
    Slti row("slti", Immediate, bits(OP_IMM, 2, 0x00));
    Sltiu row("sltiu", Immediate, bits(OP_IMM, 3, 0x00));
    Xori row("xori", Immediate, bits(OP_IMM, 4, 0x00));
    Ori row("ori", Immediate, bits(OP_IMM, 6, 0x00));
    Andi row("andi", Immediate, bits(OP_IMM, 7, 0x00));
    Slli row("slli", Immediate, bits(OP_IMM, 1, 0x00));
    Srli row("srli", Immediate, bits(OP_IMM, 5, 0x00));
    Srai row("srai", Immediate, bits(OP_IMM, 5, 0x20));
    Addiw row("addiw", Immediate, bits(OP_IMM_32, 0, 0x00));
    Slliw row("slliw", Immediate, bits(OP_IMM_32, 1, 0x00));
    Srliw row("srliw", Immediate, bits(OP_IMM_32, 5, 0x00));
    Sraiw row("sraiw", Immediate, bits(OP_IMM_32, 5, 0x20));
    Lui row("lui", Upper, LUI);
    Auipc row("auipc", Upper, AUIPC);

    Mul row("mul", Three, bits(OP, 0, 0x01)), COMMUTES;
    Mulh row("mulh", Three, bits(OP, 1, 0x01)), COMMUTES;
    Mulhu row("mulhu", Three, bits(OP, 3, 0x01)), COMMUTES;
    Div row("div", Three, bits(OP, 4, 0x01));
    Divu row("divu", Three, bits(OP, 5, 0x01));
    Rem row("rem", Three, bits(OP, 6, 0x01));
    Remu row("remu", Three, bits(OP, 7, 0x01));
    Mulw row("mulw", Three, bits(OP_32, 0, 0x01)), COMMUTES;
    Divw row("divw", Three, bits(OP_32, 4, 0x01));
    Divuw row("divuw", Three, bits(OP_32, 5, 0x01));
    Remw row("remw", Three, bits(OP_32, 6, 0x01));
    Remuw row("remuw", Three, bits(OP_32, 7, 0x01));

    Sh1add row("sh1add", Three, bits(OP, 2, 0x10));
    Sh2add row("sh2add", Three, bits(OP, 4, 0x10));
    Sh3add row("sh3add", Three, bits(OP, 6, 0x10));
    AddUw row("add.uw", Three, bits(OP_32, 0, 0x04));
    Sh1addUw row("sh1add.uw", Three, bits(OP_32, 2, 0x10));
    Sh2addUw row("sh2add.uw", Three, bits(OP_32, 4, 0x10));
    Sh3addUw row("sh3add.uw", Three, bits(OP_32, 6, 0x10));
    SlliUw row("slli.uw", Immediate, bits(OP_IMM_32, 1, 0x04));
    Andn row("andn", Three, bits(OP, 7, 0x20));
    Orn row("orn", Three, bits(OP, 6, 0x20));
    Xnor row("xnor", Three, bits(OP, 4, 0x20));
    Min row("min", Three, bits(OP, 4, 0x05));
    Minu row("minu", Three, bits(OP, 5, 0x05));
    Max row("max", Three, bits(OP, 6, 0x05));
    Maxu row("maxu", Three, bits(OP, 7, 0x05));
    Ror row("ror", Three, bits(OP, 5, 0x30));
    Rol row("rol", Three, bits(OP, 1, 0x30));
    Rorw row("rorw", Three, bits(OP_32, 5, 0x30));
    Rolw row("rolw", Three, bits(OP_32, 1, 0x30));
    Rori row("rori", Immediate, bits(OP_IMM, 5, 0x30));
    Roriw row("roriw", Immediate, bits(OP_IMM_32, 5, 0x30));
    Clz row("clz", Two, bits(OP_IMM, 1, 0x30));
    Clzw row("clzw", Two, bits(OP_IMM_32, 1, 0x30));
    Ctz row("ctz", Two, bits(OP_IMM, 1, 0x30) | rs2(1));
    Ctzw row("ctzw", Two, bits(OP_IMM_32, 1, 0x30) | rs2(1));
    Cpop row("cpop", Two, bits(OP_IMM, 1, 0x30) | rs2(2));
    Cpopw row("cpopw", Two, bits(OP_IMM_32, 1, 0x30) | rs2(2));
    SextB row("sext.b", Two, bits(OP_IMM, 1, 0x30) | rs2(4));
    SextH row("sext.h", Two, bits(OP_IMM, 1, 0x30) | rs2(5));
    OrcB row("orc.b", Two, bits(OP_IMM, 5, 0x14) | rs2(7));
    /// These two have other bits on RV64.
    ZextH32 row("zext.h", Two, bits(OP, 4, 0x04));
    ZextH64 row("zext.h", Two, bits(OP_32, 4, 0x04));
    Rev32 row("rev8", Two, bits(OP_IMM, 5, 0x34) | rs2(24));
    Rev64 row("rev8", Two, bits(OP_IMM, 5, 0x35) | rs2(24));
    Bclr row("bclr", Three, bits(OP, 1, 0x24));
    Bclri row("bclri", Immediate, bits(OP_IMM, 1, 0x24));
    Bext row("bext", Three, bits(OP, 5, 0x24));
    Bexti row("bexti", Immediate, bits(OP_IMM, 5, 0x24));
    Binv row("binv", Three, bits(OP, 1, 0x34));
    Binvi row("binvi", Immediate, bits(OP_IMM, 1, 0x34));
    Bset row("bset", Three, bits(OP, 1, 0x14));
    Bseti row("bseti", Immediate, bits(OP_IMM, 1, 0x14));

    Lb row("lb", Load, bits(LOAD, 0, 0)), READS_MEMORY;
    Lh row("lh", Load, bits(LOAD, 1, 0)), READS_MEMORY;
    Lw row("lw", Load, bits(LOAD, 2, 0)), READS_MEMORY;
    Ld row("ld", Load, bits(LOAD, 3, 0)), READS_MEMORY;
    Lbu row("lbu", Load, bits(LOAD, 4, 0)), READS_MEMORY;
    Lhu row("lhu", Load, bits(LOAD, 5, 0)), READS_MEMORY;
    Lwu row("lwu", Load, bits(LOAD, 6, 0)), READS_MEMORY;
    Sb row("sb", Store, bits(STORE, 0, 0)), WRITES_MEMORY;
    Sh row("sh", Store, bits(STORE, 1, 0)), WRITES_MEMORY;
    Sw row("sw", Store, bits(STORE, 2, 0)), WRITES_MEMORY;
    Sd row("sd", Store, bits(STORE, 3, 0)), WRITES_MEMORY;
    Flw row("flw", Load, bits(LOAD_FP, 2, 0)), READS_MEMORY;
    Fld row("fld", Load, bits(LOAD_FP, 3, 0)), READS_MEMORY;
    Fsw row("fsw", Store, bits(STORE_FP, 2, 0)), WRITES_MEMORY;
    Fsd row("fsd", Store, bits(STORE_FP, 3, 0)), WRITES_MEMORY;
    LrW row("lr.w", Reserve, bits(AMO, 2, 0x08)), MEMORY;
    LrD row("lr.d", Reserve, bits(AMO, 3, 0x08)), MEMORY;
    ScW row("sc.w", Atomic, bits(AMO, 2, 0x0c)), MEMORY;
    ScD row("sc.d", Atomic, bits(AMO, 3, 0x0c)), MEMORY;
    AmoswapW row("amoswap.w", Atomic, bits(AMO, 2, 0x04)), MEMORY;
    AmoswapD row("amoswap.d", Atomic, bits(AMO, 3, 0x04)), MEMORY;
    AmoaddW row("amoadd.w", Atomic, bits(AMO, 2, 0x00)), MEMORY;
    AmoaddD row("amoadd.d", Atomic, bits(AMO, 3, 0x00)), MEMORY;
    AmoxorW row("amoxor.w", Atomic, bits(AMO, 2, 0x10)), MEMORY;
    AmoxorD row("amoxor.d", Atomic, bits(AMO, 3, 0x10)), MEMORY;
    AmoandW row("amoand.w", Atomic, bits(AMO, 2, 0x30)), MEMORY;
    AmoandD row("amoand.d", Atomic, bits(AMO, 3, 0x30)), MEMORY;
    AmoorW row("amoor.w", Atomic, bits(AMO, 2, 0x20)), MEMORY;
    AmoorD row("amoor.d", Atomic, bits(AMO, 3, 0x20)), MEMORY;
    Fence row("fence rw, rw", Bare, fence(READS | WRITES, READS | WRITES)), MEMORY;
    FenceAcquire row("fence r, rw", Bare, fence(READS, READS | WRITES)), MEMORY;
    FenceRelease row("fence rw, w", Bare, fence(READS | WRITES, WRITES)), MEMORY;
    /// An assembler knows `pause` by name only with its extension, but every CPU takes it.
    Pause row(".insn i MISC_MEM, 0, zero, zero, 16", Bare, fence(WRITES, 0)), EFFECT;

    FaddS row("fadd.s", Three, bits(OP_FP, DYNAMIC, 0x00)), COMMUTES;
    FaddD row("fadd.d", Three, bits(OP_FP, DYNAMIC, 0x01)), COMMUTES;
    FsubS row("fsub.s", Three, bits(OP_FP, DYNAMIC, 0x04));
    FsubD row("fsub.d", Three, bits(OP_FP, DYNAMIC, 0x05));
    FmulS row("fmul.s", Three, bits(OP_FP, DYNAMIC, 0x08)), COMMUTES;
    FmulD row("fmul.d", Three, bits(OP_FP, DYNAMIC, 0x09)), COMMUTES;
    FdivS row("fdiv.s", Three, bits(OP_FP, DYNAMIC, 0x0c));
    FdivD row("fdiv.d", Three, bits(OP_FP, DYNAMIC, 0x0d));
    FsgnjS row("fsgnj.s", Three, bits(OP_FP, 0, 0x10));
    FsgnjD row("fsgnj.d", Three, bits(OP_FP, 0, 0x11));
    FsgnjnS row("fsgnjn.s", Three, bits(OP_FP, 1, 0x10));
    FsgnjnD row("fsgnjn.d", Three, bits(OP_FP, 1, 0x11));
    FsgnjxS row("fsgnjx.s", Three, bits(OP_FP, 2, 0x10));
    FsgnjxD row("fsgnjx.d", Three, bits(OP_FP, 2, 0x11));
    FminS row("fmin.s", Three, bits(OP_FP, 0, 0x14));
    FminD row("fmin.d", Three, bits(OP_FP, 0, 0x15));
    FmaxS row("fmax.s", Three, bits(OP_FP, 1, 0x14));
    FmaxD row("fmax.d", Three, bits(OP_FP, 1, 0x15));
    FleS row("fle.s", Three, bits(OP_FP, 0, 0x50));
    FleD row("fle.d", Three, bits(OP_FP, 0, 0x51));
    FltS row("flt.s", Three, bits(OP_FP, 1, 0x50));
    FltD row("flt.d", Three, bits(OP_FP, 1, 0x51));
    FeqS row("feq.s", Three, bits(OP_FP, 2, 0x50));
    FeqD row("feq.d", Three, bits(OP_FP, 2, 0x51));
    FmaddS row("fmadd.s", Four, bits(MADD, DYNAMIC, 0));
    FmaddD row("fmadd.d", Four, bits(MADD, DYNAMIC, 1));
    FmsubS row("fmsub.s", Four, bits(MSUB, DYNAMIC, 0));
    FmsubD row("fmsub.d", Four, bits(MSUB, DYNAMIC, 1));
    FnmsubS row("fnmsub.s", Four, bits(NMSUB, DYNAMIC, 0));
    FnmsubD row("fnmsub.d", Four, bits(NMSUB, DYNAMIC, 1));
    FnmaddS row("fnmadd.s", Four, bits(NMADD, DYNAMIC, 0));
    FnmaddD row("fnmadd.d", Four, bits(NMADD, DYNAMIC, 1));
    FsqrtS row("fsqrt.s", Two, bits(OP_FP, DYNAMIC, 0x2c));
    FsqrtD row("fsqrt.d", Two, bits(OP_FP, DYNAMIC, 0x2d));
    FcvtSD row("fcvt.s.d", Two, bits(OP_FP, DYNAMIC, 0x20) | rs2(1));
    FcvtDS row("fcvt.d.s", Two, bits(OP_FP, EXACT, 0x21));
    FcvtWS row("fcvt.w.s", Truncating, bits(OP_FP, TOWARD_ZERO, 0x60));
    FcvtWD row("fcvt.w.d", Truncating, bits(OP_FP, TOWARD_ZERO, 0x61));
    FcvtWuS row("fcvt.wu.s", Truncating, bits(OP_FP, TOWARD_ZERO, 0x60) | rs2(1));
    FcvtWuD row("fcvt.wu.d", Truncating, bits(OP_FP, TOWARD_ZERO, 0x61) | rs2(1));
    FcvtLS row("fcvt.l.s", Truncating, bits(OP_FP, TOWARD_ZERO, 0x60) | rs2(2));
    FcvtLD row("fcvt.l.d", Truncating, bits(OP_FP, TOWARD_ZERO, 0x61) | rs2(2));
    FcvtLuS row("fcvt.lu.s", Truncating, bits(OP_FP, TOWARD_ZERO, 0x60) | rs2(3));
    FcvtLuD row("fcvt.lu.d", Truncating, bits(OP_FP, TOWARD_ZERO, 0x61) | rs2(3));
    FcvtSW row("fcvt.s.w", Two, bits(OP_FP, DYNAMIC, 0x68));
    FcvtDW row("fcvt.d.w", Two, bits(OP_FP, EXACT, 0x69));
    FcvtSWu row("fcvt.s.wu", Two, bits(OP_FP, DYNAMIC, 0x68) | rs2(1));
    FcvtDWu row("fcvt.d.wu", Two, bits(OP_FP, EXACT, 0x69) | rs2(1));
    FcvtSL row("fcvt.s.l", Two, bits(OP_FP, DYNAMIC, 0x68) | rs2(2));
    FcvtDL row("fcvt.d.l", Two, bits(OP_FP, DYNAMIC, 0x69) | rs2(2));
    FcvtSLu row("fcvt.s.lu", Two, bits(OP_FP, DYNAMIC, 0x68) | rs2(3));
    FcvtDLu row("fcvt.d.lu", Two, bits(OP_FP, DYNAMIC, 0x69) | rs2(3));
    FmvXW row("fmv.x.w", Two, bits(OP_FP, 0, 0x70));
    FmvXD row("fmv.x.d", Two, bits(OP_FP, 0, 0x71));
    FmvWX row("fmv.w.x", Two, bits(OP_FP, 0, 0x78));
    FmvDX row("fmv.d.x", Two, bits(OP_FP, 0, 0x79));

    Frrm row("frrm", Read, system(CSRRS, 0x002)), EFFECT;
    Rdcycle row("rdcycle", Read, system(CSRRS, 0xc00)), EFFECT;
    Rdtime row("rdtime", Read, system(CSRRS, 0xc01)), EFFECT;
    Rdcycleh row("rdcycleh", Read, system(CSRRS, 0xc80)), EFFECT;
    Rdtimeh row("rdtimeh", Read, system(CSRRS, 0xc81)), EFFECT;
    Fsrm row("fsrm", Write, system(CSRRW, 0x002)), EFFECT;
    Unimp row("unimp", Bare, system(CSRRW, 0xc00)), EFFECT;
    Ebreak row("ebreak", Bare, system(0, 0x001)), EFFECT;
    Sret row("sret", Bare, system(0, 0x102)), EFFECT;
    Mret row("mret", Bare, system(0, 0x302)), EFFECT;

    Beq row("beq", Branch, bits(BRANCH, 0, 0)), BRANCH;
    Bne row("bne", Branch, bits(BRANCH, 1, 0)), BRANCH;
    Blt row("blt", Branch, bits(BRANCH, 4, 0)), BRANCH;
    Bge row("bge", Branch, bits(BRANCH, 5, 0)), BRANCH;
    Bltu row("bltu", Branch, bits(BRANCH, 6, 0)), BRANCH;
    Bgeu row("bgeu", Branch, bits(BRANCH, 7, 0)), BRANCH;
    J row("j", Jump, JAL), EFFECT;
    Jalr row("jalr", Indirect, JALR), EFFECT;

    Constant pseudo("li", &[D, R, R]), CHEAP;
    SingleConstant pseudo("fli.s", &[D, R, R]), CHEAP;
    DoubleConstant pseudo("fli.d", &[D, R, R]), CHEAP;
    Address pseudo("la", &[D, O, R]), CHEAP;
    ThreadPointer pseudo("thread_pointer", &[D]);
    /// For the dynamic models, the argument of `__tls_get_addr`. For the others, the address.
    ThreadLocal pseudo("la.tls", &[D, O]);
    /// The return address that the prologue saved.
    ReturnAddress pseudo("return_address", &[D]);
    Select pseudo("select", &[Role::Reuse(4), U, U, U, U, R]);
    /// Calls libgcc's routine for the product of two words.
    Multiply Row { calls: true, ..pseudo("multiply", &[Role::def_in(A0), Role::use_in(A0), Role::use_in(A1)]) };
    /// A loop of `lr` and `sc`.
    ExchangeW pseudo("compare_exchange.w", &[E, U, U, U, R]), MEMORY;
    ExchangeD pseudo("compare_exchange.d", &[E, U, U, U, R]), MEMORY;
    /// Moves the stack pointer down to the register's value, and touches each page on the way.
    Probe pseudo("probe", &[U]), EFFECT, MEMORY;
    JumpTable pseudo("jump_table", &[Role::Reuse(1), U, O]), TERMINATOR;
    JumpIndirect pseudo("jump_indirect", &[U, O]), TERMINATOR;
    Call pseudo("call", &[O, U, R]), LIST, CALL;
    TailCall pseudo("tail", &[O, U, R]), LIST, TERMINATOR, EXIT;
    Return pseudo("return", &[O, R]), LIST, TERMINATOR, EXIT;
}
