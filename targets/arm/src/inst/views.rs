//! The [views](mir::View) of the instructions.

use mir::{Block, ListId, Opcode, TableId, Ty};

use super::neon::{Operation, Portion, Uppers};
use super::table::Op;
use super::table::opcodes::*;
use super::{Format, Shift, Test, format, structure_shape};

/// Whether `lr` holds the `nest` argument of a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HasNest(pub bool);

/// Whether an access is plain and aligned, so that it may become part of a larger one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Joinable(pub bool);

/// The instruction that a pseudo-instruction stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Real(pub Opcode);

/// Whether the result that is wanted of a permutation is its second.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IsSecond(pub bool);

mir::head_parts! {
    IsSecond: |inst| Self(inst.aux != 0), |is_second| inst.aux = is_second.0.into();
    Joinable: |inst| Self(inst.aux != 0), |joinable| inst.aux = joinable.0.into();
    Real: |inst| Self(Opcode::target(inst.aux)), |real| inst.aux = (real.0.index() - Opcode::FIRST_TARGET) as u16;
    Shift: |inst| Self::of(inst), |shift| inst.aux |= shift.aux();
    Test: |inst| Self::of(inst), |test| inst.aux |= test.aux();
    HasNest: |inst| Self(inst.aux != 0), |nest| inst.aux = nest.0.into();
}

fn is_unary(opcode: Opcode) -> bool {
    matches!(format(opcode), Format::Move | Format::Unary | Format::Convert(..))
        || matches!(opcode, VMOVSR | VMOVRS | TLS_OPERAND)
}

fn is_binary(opcode: Opcode) -> bool {
    matches!(format(opcode), Format::Shift(_) | Format::Float | Format::Media)
}

fn is_multiply(opcode: Opcode) -> bool {
    format(opcode) == Format::Multiply
}

fn is_long(opcode: Opcode) -> bool {
    format(opcode) == Format::MultiplyLong
}

fn is_data(opcode: Opcode) -> bool {
    format(opcode) == Format::Data
}

fn is_access(opcode: Opcode) -> bool {
    matches!(format(opcode), Format::Memory(_) | Format::FloatMemory)
}

fn is_simd(opcode: Opcode) -> bool {
    (SIMD.index()..=LONG_LOOK_UP_INTO.index()).contains(&opcode.index())
}

fn is_interleaved(opcode: Opcode) -> bool {
    structure_shape(opcode).is_some()
}

mir::views! {
    Unary(if is_unary) [opcode: Opcode] { result, value }
    /// A shift, or an operation on floats. One of those that reads only `a` has no `b`.
    Binary(if is_binary) [opcode: Opcode] { result, a, b }
    /// `b` is a constant, or a register that is shifted first.
    Data(if is_data) [opcode: Opcode, shift: Shift] { result, a, b }
    /// Not all have an addend.
    Multiply(if is_multiply) [opcode: Opcode] { result, a, b, addend }
    Tied(TIED | TIED_COMMUTING) [opcode: Opcode, real: Real] { result, a, b }
    FusedMultiply(VFMA) [] { result, addend, a, b }
    MultiplyLong(if is_long) [opcode: Opcode] { low, high, a, b, addend_low, addend_high }
    Saturate(SSAT | USAT | SSAT16 | USAT16) [opcode: Opcode] { result, value, bits: u32 }
    Bitfield(UBFX | SBFX) [opcode: Opcode] { result, value, lowest: u32, width: u32 }
    Pair(ADD_PAIR | SUB_PAIR) [opcode: Opcode] { low, high, a_low, a_high, b_low, b_high }
    ToDouble(VMOVDRR) [] { result, low, high }
    FromDouble(VMOVRRD) [] { low, high, value }
    Constant(CONSTANT) [ty: Ty] { result, value }
    /// The number is an offset from the base, or how many of its low bits to clear.
    WithNumber(SLOT_ADDRESS | SYMBOL_ADDRESS | ADD_CONSTANT | ADD_IN_PLACE | ALIGN_DOWN)
    [opcode: Opcode] {
        result, base, number: i32,
    }

    /// With an index the number shifts it, and otherwise it is an offset.
    Memory(if is_access) [opcode: Opcode, joinable: Joinable] { value, base, index, number: i32 }
    Argument(ARGUMENT) [] { result, area, offset: i32 }
    Stepping(LOAD_STEPPING | STORE_STEPPING) [opcode: Opcode, real: Real] {
        value, base, stepped, step: i32, offset: i32,
    }
    /// The words are in the order of memory.
    Doubleword(LDRD | STRD | LDREXD | LDAEXD) [opcode: Opcode] { first, second, address }
    Swap(ATOMIC_SWAP) [log2_bytes: u16] { old, address, value }
    Update(ATOMIC_UPDATE) [log2_bytes: u16] { old, scratch, address, value, operation: Op }
    Exchange(COMPARE_EXCHANGE) [log2_bytes: u16] { old, address, expected, new }
    PairExchange(COMPARE_EXCHANGE_PAIR) [] { list: ListId }
    Preload(PLD) [] { address }
    System(DMB | DSB | ISB | HINT) [opcode: Opcode] { option: i32 }
    CoprocessorPair(MRRC | MRRC2) [opcode: Opcode] { first, second, fields: u32 }
    ThreadRegister(MRC) [] { result, number: i32 }

    Branch(BRANCH) [test: Test, shift: Shift] { a, b, target: Block }
    /// Thumb-1 overwrites `a_high`, and has the scratch to say so.
    PairBranch(BRANCH_PAIR) [test: Test] { a_low, a_high, b_low, b_high, target: Block, scratch }
    Set(SET) [test: Test, shift: Shift] { result, a, b }
    PairSet(SET_PAIR) [test: Test] { result, a_low, a_high, b_low, b_high }
    Select(SELECT | TIED_SELECT) [opcode: Opcode, test: Test, shift: Shift] { result, a, b, if_true, if_false }
    /// The same goes for the index into a table.
    TableJump(JUMP_TABLE | INDIRECT_JUMP) [opcode: Opcode] { value, table: TableId, scratch }
    /// `bytes` is what the callee pops, or the shift of a tail call's stack arguments.
    Call(CALL | TAIL_CALL) [opcode: Opcode, nest: HasNest] { list: ListId, callee, bytes: i32 }
    Return(RETURN) [] { list: ListId, popped_bytes: u32, address }
    Alloca(ALLOCA) [] { result, bytes, alignment: u32 }

    /// The masks have a bit for each register. Those of the padding only make room.
    CoreList(PUSH | POP) [opcode: Opcode] { mask: u32, padding: u32 }
    DoubleList(VPUSH | VPOP) [opcode: Opcode] { first: u32, count: u32 }
    /// Pops the registers of the mask, and `pc`.
    PopReturn(POP_RETURN) [] { list: ListId, mask: u32 }
    /// Thumb-1 has a scratch register for a large number.
    MoveStack(GROW_STACK | SHRINK_STACK) [opcode: Opcode] { bytes: u32, scratch }
    /// The offset is from the stack pointer.
    SetFramePointer(SET_FRAME_POINTER) [] { offset: i32 }

    Simd(if is_simd) [opcode: Opcode, uppers: Uppers] { result, a, b, c, kept, operation: Operation }
    Permutation(PERMUTATION) [is_second: IsSecond] { first, second, a, b, operation: Operation }
    /// With the type of a float, it is a `vldmia` or a `vstmia`.
    VectorAccess(VECTOR_LOAD | LANE_LOAD | VECTOR_STORE) [opcode: Opcode, ty: Ty, portion: Portion] {
        value, base, offset: i32, stepped, kept,
    }
    Structures(if is_interleaved) [opcode: Opcode, ty: Ty] {
        first, second, third, fourth, address, stepped,
    }
}
