//! The [views](mir::View) of the instructions that are more than a result and its sources.
//!
//! The target of a branch is a block, until the encoder puts a [`distance`] there.

use mir::{Access, ListId, Operand, TableId, Ty};

use super::table::{Op, opcodes as o};
use super::{Condition, Modifier};

/// A target that lies so many bytes from the instruction.
pub const fn distance(bytes: i32) -> Operand {
    Operand::raw(bytes)
}

mir::views! {
    /// The immediate is an offset, a lane or an encoded constant.
    Immediate(
        o::AddImm | o::AddPages | o::SubImm | o::AndImm | o::OrrImm | o::EorImm | o::Offset
            | o::Address | o::DupLane | o::LaneToW | o::LaneToX | o::SignedLaneToW
            | o::SignedLaneToX | o::AddScaled
    ) [op: Op, aux: u16] { result, value, immediate: i32 }
    Modified(
        o::Add | o::Adds | o::Sub | o::Subs | o::And | o::Bic | o::Orr | o::Orn | o::Eor | o::Eon
            | o::AddExt | o::SubExt
    ) [op: Op, ty: Ty] { result, a, b, modifier: Modifier }
    /// Rotates right, and keeps what came from the bits up to `highest`.
    Bitfield(o::Sbfm | o::Ubfm) [op: Op, ty: Ty] { result, value, rotation: i32, highest: i32 }
    /// Takes a register's worth from two, starting at a bit or a byte.
    Extract(o::Extr | o::VExt) [op: Op, ty: Ty] { result, a, b, start: i32 }
    InsertInteger(o::InsInt) [ty: Ty] { result, vector, value, lane: u32 }
    InsertLane(o::InsLane) [ty: Ty] { result, vector, source, lane: u32, source_lane: u32 }

    Constant(o::Constant) [ty: Ty] { result, value }
    WideMove(o::Movz | o::Movn | o::Movk) [op: Op, ty: Ty] { result, bits: u32, halfword: u32 }
    /// The immediate is as [`crate::immediate`] encodes it, or is the value of every byte.
    MoveImmediate(o::FmovImm | o::VMoviMask | o::VMoviBytes | o::VFmovSingles | o::VFmovDoubles)
        [op: Op, ty: Ty] { result, immediate: i32 }
    /// The position is that of the byte in each lane.
    ShiftedByte(
        o::VMoviHalves | o::VMoviWords | o::VMoviOnes | o::VMvniHalves | o::VMvniWords | o::VMvniOnes
    ) [op: Op] { result, byte: u32, position: u32 }
    Relative(o::Adr | o::Adrp) [op: Op] { result, target }
    ThreadOffset(o::TlsDescriptor | o::TlsDescriptorZ | o::TlsOffset) [op: Op] { result, symbol }
    ThreadAddress(o::TlsLocal) [] { result, thread, symbol }

    Test(o::Tst | o::Fcmp) [op: Op, ty: Ty] { a, b }
    TestZero(o::FcmpZero) [ty: Ty] { value }
    TestImmediate(o::CmnImm | o::CmpImm | o::TstImm) [op: Op, ty: Ty] { value, immediate: i32 }
    TestModified(o::Cmp | o::CmpExt) [op: Op, ty: Ty] { a, b, modifier: Modifier }
    TestStackPointer(o::CmpSp) [] { value }
    /// Clears the flags unless the condition holds.
    TestIf(o::Ccmp) [ty: Ty] { a, b, condition: Condition }
    /// `csinc` and `csinv` change `if_false` first.
    Conditional(o::Csel | o::Csinc | o::Csinv | o::Fcsel) [op: Op, ty: Ty] {
        result, if_true, if_false, condition: Condition,
    }

    Memory(
        o::Load | o::Store | o::Ldr | o::Ldur | o::LdrPost | o::LdrPre | o::Str | o::Stur
            | o::StrPost | o::StrPre | o::LoadScaled | o::StoreScaled
    ) [op: Op, aux: u16] { value, base, offset: i32 }
    Indexed(o::LdrX | o::LdrW | o::StrX | o::StrW) [op: Op, aux: u16] {
        value, base, index, modifier: Modifier,
    }
    Pair(
        o::LoadTwo | o::StoreTwo | o::Ldp | o::LdpPost | o::LdpPre | o::Stp | o::StpPost | o::StpPre
    ) [op: Op, aux: u16] { first, second, base, offset: i32 }
    /// `second` may be absent. An early step comes before the access.
    Stepping(o::LoadStepping | o::StoreStepping) [op: Op, aux: u16] {
        first, second, base, step: i32, is_early: bool,
    }
    Ordered(o::Ldar | o::Stlr | o::Ldxr) [op: Op, aux: u16] { value, address }
    /// The status is zero if it stored.
    StoreExclusive(o::Stxr) [aux: u16] { status, value, address }
    LoadExclusivePair(o::Ldxp) [aux: u16] { low, high, address }
    StoreExclusivePair(o::Stxp) [aux: u16] { status, low, high, address }
    Update(
        o::Swp | o::Ldadd | o::Ldclr | o::Ldeor | o::Ldset | o::AtomicSwap | o::AtomicAdd
            | o::AtomicAnd | o::AtomicOr | o::AtomicXor
    ) [op: Op, aux: u16] { old, address, value }
    CompareAndSwap(o::Cas) [aux: u16] { old, expected, new, address }
    Exchange(o::CompareExchange) [aux: u16] { old, address, expected, new }
    PairExchange(o::CompareExchangePair) [aux: u16] { list: ListId }
    LoadLane(o::Ld1Lane) [ty: Ty] { result, vector, address, lane: u32 }
    StoreLane(o::St1Lane) [ty: Ty] { vector, address, lane: u32 }
    Prefetch(o::Prfm) [] { operation: u32, address, doublewords: u32 }

    Jump(o::B | o::Bl) [op: Op] { target }
    RegisterJump(o::Br | o::Blr) [op: Op] { address }
    FlagsBranch(o::BCond) [] { target, condition: Condition }
    ZeroBranch(o::Cbz | o::Cbnz) [op: Op, ty: Ty] { target, value }
    BitBranch(o::Tbz | o::Tbnz) [op: Op, ty: Ty] { target, value, bit: u32 }
    TableJump(o::JumpTable | o::Br) [op: Op] { value, table: TableId }
    /// `bytes` is what the callee pops, or the shift of a tail call's stack arguments.
    Call(o::Call | o::TailCall) [op: Op] { list: ListId, callee, bytes: i32 }
    Return(o::Return) [] { list: ListId, popped_bytes: u32 }
    Probe(o::ProbeTo) [ty: Ty] { bottom }
    System(o::Brk | o::Hint | o::Dmb | o::Dsb | o::Isb) [op: Op] { number: i32 }
}

impl Immediate {
    /// `result = op(value, immediate)`, in 64 bits.
    #[inline]
    pub fn wide(op: Op, result: Operand, value: Operand, immediate: i32) -> Self {
        Self { op, aux: Ty::S64.aux(), result, value, immediate }
    }
}

impl Pair {
    /// Whether one instruction can hold this offset.
    pub fn reaches(access: Access, offset: i32) -> bool {
        offset % access.bytes() as i32 == 0 && (-64..64).contains(&(offset >> access.log2_bytes))
    }
}
