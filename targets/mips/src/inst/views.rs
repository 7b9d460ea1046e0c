//! The [views](mir::View) of the instructions, but for those that only compute in registers.

use mir::{Access, Block, ListId, TableId, Ty};

use super::table::{Op, opcodes as o};

mir::views! {
    Immediate(
        o::Addiu | o::Slti | o::Sltiu | o::Andi | o::Ori | o::Xori | o::Sll | o::Srl | o::Sra
            | o::Rotr | o::Ext | o::Daddiu | o::Dsll | o::Dsrl | o::Dsra | o::Drotr | o::Dsll32
            | o::Dsrl32 | o::Dsra32 | o::Drotr32 | o::Dext | o::Dextm | o::Dextu
    ) [op: Op] { result, value, immediate: i32 }
    /// Its results are in HI and LO, or in the floating-point condition.
    SetFlags(
        o::Mult | o::Multu | o::Div | o::Divu | o::CUnS | o::CUnD | o::CEqS | o::CEqD | o::CUeqS
            | o::CUeqD | o::COltS | o::COltD | o::CUltS | o::CUltD | o::COleS | o::COleD | o::CUleS
            | o::CUleD | o::Dmult | o::Dmultu | o::Ddiv | o::Ddivu
    ) [op: Op] { a, b }
    /// The result is `moved` if the test holds, and is in the register of `kept`.
    MoveIf(o::Movz | o::Movn | o::MovzS | o::MovzD | o::MovnS | o::MovnD) [op: Op] {
        result, moved, tested, kept,
    }
    MoveOnFlag(o::Movf | o::Movt | o::MovfS | o::MovfD | o::MovtS | o::MovtD) [op: Op] {
        result, moved, kept,
    }
    TrapIfEqual(o::Teq) [] { a, b, code: i32 }
    Constant(o::Constant | o::SingleConstant) [op: Op] { result, bits: i32 }
    WideConstant(o::LongConstant | o::DoubleConstant) [op: Op] { result, low: i32, high: i32 }
    BuildDouble(o::BuildDouble) [] { result, low, high }
    UpperHalf(o::UpperHalf) [] { result, double }
    ThreadLocal(o::TlsEntry | o::TlsOffset) [op: Op] { result, variable }
    /// The base is a slot or a symbol.
    Address(o::Address) [] { result, base, offset: i32 }

    /// The base may be a slot or a symbol, and the offset may have any size.
    Memory(
        o::Lb | o::Lbu | o::Lh | o::Lhu | o::Lw | o::Lwc1 | o::Ldc1 | o::LoadUnaligned | o::Sb
            | o::Sh | o::Sw | o::Swc1 | o::Sdc1 | o::StoreUnaligned | o::Lwu | o::Ld | o::Sd
            | o::LoadLongUnaligned | o::StoreLongUnaligned
    ) [op: Op, access: Access] { value, base, offset: i32 }
    Prefetch(o::Pref) [] { address, for_writing: bool }
    /// The operation is the number of an [`Op`], or zero for a swap.
    Update(o::Atomic | o::AtomicSwap) [op: Op, ty: Ty, operation: u8] { old, address, value }
    Exchange(o::CompareExchange) [ty: Ty] { old, address, expected, new }

    Branch(o::Beq | o::Bne) [op: Op] { a, b, target: Block }
    SignBranch(o::Blez | o::Bgtz | o::Bltz | o::Bgez) [op: Op] { value, target: Block }
    FlagBranch(o::Bc1f | o::Bc1t) [op: Op] { target: Block }
    TableJump(o::JumpTable | o::JumpIndirect) [op: Op] { value, table: TableId }
    LoadCallee(o::LoadCallee) [] { callee }
    Call(o::Call | o::TailCall) [op: Op] { list: ListId, callee }
    Return(o::Return) [] { list: ListId }
}
