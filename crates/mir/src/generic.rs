//! The [views](crate::View) of the generic instructions. [`op`](crate::op) says what each does.

use crate::op::*;
use crate::{
    Access, Block, Comparison, Indexing, ListId, Opcode, Slot, SourceTy, TableId, Ty, UnwindKind,
    views,
};

views! {
    Label(LABEL) [] { block: Block }
    Jump(JUMP) [] { arguments: Option<ListId>, target: Block }
    Branch(BRANCH) [test: Comparison] { a, b, target: Block }
    /// Goes by an index into the table, or to an address that the table only lists.
    TableJump(JUMP_TABLE | INDIRECT_JUMP) [opcode: Opcode] { value, table: TableId }
    /// Has no operands.
    Bare(UNREACHABLE | BREAKPOINT) [opcode: Opcode] {}
    Trap(TRAP) [] { kind }
    /// Has nothing but its list.
    Listed(BARRIER | ENTRY | LANDING_PAD) [opcode: Opcode] { list: ListId }
    Call(CALL) [] { list: ListId, callee, popped_bytes: u32 }
    TailCall(TAIL_CALL) [] { list: ListId, callee, shift: i32 }
    Return(RETURN) [] { list: ListId, popped_bytes: u32 }
    InlineAsm(INLINE_ASM) [] { list: ListId, statement: u32, targets: Option<TableId> }
    /// The register is a DWARF number.
    Unwind(UNWIND) [step: UnwindKind] { register: u32, offset: i32 }
    Recorded(ABSTRACT) [] { list: ListId, name }

    Move(COPY) [ty: Ty] { result, value }
    Spill(SPILL | RELOAD) [opcode: Opcode, ty: Ty] { register, slot: Slot }

    /// Has a result and reads nothing.
    Nullary(STACK_SAVE | FRAME_ADDRESS | RETURN_ADDRESS | FLOAT_CONTROL) [opcode: Opcode, ty: Ty] {
        result,
    }
    Unary(
        LOW_LANE | SPLAT | SIGN_MASK | ABS | LEADING_ZEROS | TRAILING_ZEROS | COUNT_ONES | BYTE_SWAP
            | BIT_REVERSE | FNEG | FABS | FSQRT | FLOOR | CEIL | FTRUNC | FROUND | FRINT
            | FLOAT_TO_S32 | FLOAT_TO_U32 | FLOAT_TO_S64 | FLOAT_TO_U64 | S32_TO_FLOAT
            | U32_TO_FLOAT | S64_TO_FLOAT | U64_TO_FLOAT | FLOAT_TO_BITS | BITS_TO_FLOAT
            | TLS_ADDRESS | MASK_TO_BITS | BITS_TO_MASK | TO_MASK | FROM_MASK | FNEARBY | FROUND_EVEN
            | UADD_PAIRS | SADD_PAIRS
    ) [opcode: Opcode, ty: Ty] { result, value }
    Binary(
        ADD | SUB | MUL | AND | OR | XOR | SHL | LSHR | ASHR | FADD | FSUB | FMUL | FDIV | SDIV
            | UDIV | SREM | UREM | UMUL_HIGH | SMUL_HIGH | ROTATE_RIGHT | SMIN | SMAX | UMIN | UMAX
            | FMIN | FMAX | PACK_MASKS | SHL_LANES | LSHR_LANES | ASHR_LANES | UMUL_HALVES
            | SADD_SAT | UADD_SAT | SSUB_SAT | USUB_SAT | CONCAT | ROTATE_LANES | FMINIMUM | FMAXIMUM
            | UAVERAGE_UP | SAVERAGE_UP | UAVERAGE_DOWN | SAVERAGE_DOWN | UDISTANCE | SDISTANCE
            | SMUL_PAIRS | SUM_DISTANCES | SNARROW_SAT | UNARROW_SAT | SUNARROW_SAT
    ) [opcode: Opcode, ty: Ty] { result, a, b }
    MultiplyAdd(FMA) [ty: Ty] { result, a, b, addend }
    Extend(ZEXT | SEXT) [opcode: Opcode, ty: Ty] { result, value, bits: u32 }
    Convert(FCONVERT) [ty: Ty, source: SourceTy] { result, value }
    Compare(COMPARE) [ty: Ty, test: Comparison] { result, a, b }
    Select(SELECT) [ty: Ty, test: Comparison] { result, a, b, if_true, if_false }

    WideMultiply(UMUL_WIDE) [ty: Ty] { low, high, a, b }
    PairBinary(ADD_PAIR | SUB_PAIR) [opcode: Opcode, ty: Ty] {
        low, high, a_low, a_high, b_low, b_high,
    }
    PairCompare(COMPARE_PAIR) [test: Comparison] { result, a_low, a_high, b_low, b_high }
    ToPair(FLOAT_TO_S64_PAIR | FLOAT_TO_BITS_PAIR) [opcode: Opcode, ty: Ty] { low, high, value }
    FromPair(S64_PAIR_TO_FLOAT | BITS_PAIR_TO_FLOAT) [opcode: Opcode, ty: Ty] { result, low, high }

    ExtractLane(EXTRACT_LANE) [ty: Ty] { result, vector, lane: u32 }
    InsertLane(INSERT_LANE) [ty: Ty] { result, vector, value, lane: u32 }
    /// [`Shuffle::of`](crate::Shuffle::of) reads the picks.
    Permute(SHUFFLE) [ty: Ty] { result, a, b, picks }
    Blend(BLEND) [ty: Ty] { result, mask, if_set, if_clear }
    SelectLanes(SELECT_LANES) [ty: Ty] { result, mask, if_set, if_clear }
    ExtractHalf(EXTRACT_HALF) [ty: Ty] { result, vector, is_upper: bool }
    ResizeLanes(ZEXT_LANES | SEXT_LANES | TRUNC_LANES) [opcode: Opcode, ty: Ty] {
        result, vector, bits: u32,
    }
    MaskedLoad(MASKED_LOAD | EXPAND_LOAD) [opcode: Opcode, ty: Ty] { result, base, mask, others }
    MaskedStore(MASKED_STORE | COMPRESS_STORE) [opcode: Opcode, ty: Ty] { value, base, mask }
    Gather(GATHER) [ty: Ty] { result, base, indices, mask, others, indexing: Indexing }
    Scatter(SCATTER) [ty: Ty] { value, base, indices, mask, indexing: Indexing }
    Widen(WIDEN_ZERO | WIDEN_SIGN | WIDEN_MASK) [opcode: Opcode, ty: Ty] {
        result, vector, is_upper: bool,
    }
    Reduce(REDUCE) [ty: Ty] { result, vector, by: Opcode, bytes: u32 }
    Long(UADD_LONG | SADD_LONG | USUB_LONG | SSUB_LONG | UMUL_LONG | SMUL_LONG)
        [opcode: Opcode, ty: Ty] { result, a, b, is_upper: bool }
    Dot(UDOT | SDOT | USDOT) [opcode: Opcode, ty: Ty] { result, a, b, addend }
    NarrowShift(NARROW_SHIFT) [ty: Ty] { result, low, high, amount: u32 }
    Interleaved(LOAD_INTERLEAVED | STORE_INTERLEAVED) [opcode: Opcode, ty: Ty] {
        first, second, third, fourth, address,
    }

    Load(LOAD) [ty: Ty, access: Access] { result, base, offset: i32 }
    Store(STORE) [ty: Ty, access: Access] { value, base, offset: i32 }
    Two(LOAD_TWO | STORE_TWO) [opcode: Opcode, ty: Ty, access: Access] {
        first, second, base, offset: i32,
    }
    PairAccess(LOAD_PAIR | STORE_PAIR | ATOMIC_LOAD_PAIR) [opcode: Opcode, ty: Ty, access: Access] {
        low, high, address,
    }
    Fence(FENCE) [ty: Ty, access: Access] {}
    CompareExchange(COMPARE_EXCHANGE) [ty: Ty, access: Access] { old, address, expected, new }
    PairExchange(COMPARE_EXCHANGE_PAIR) [ty: Ty, access: Access] { list: ListId }
    Update(ATOMIC_SWAP | ATOMIC_ADD | ATOMIC_AND | ATOMIC_OR | ATOMIC_XOR)
        [opcode: Opcode, ty: Ty, access: Access] { old, address, value }
    Prefetch(PREFETCH) [ty: Ty] { address, for_writing: bool, locality: u32 }
    DynamicAlloca(DYNAMIC_ALLOCA) [ty: Ty] { result, bytes, alignment: u32 }
    StackRestore(STACK_RESTORE) [ty: Ty] { value }

    CustomAccess(TARGET_LOAD | TARGET_STORE) [opcode: Opcode, ty: Ty, detail: u8] {
        first, second, third, fourth, address, mask,
    }
    Custom(TARGET_PURE | TARGET_EFFECT) [opcode: Opcode, ty: Ty, detail: u8] {
        result, a, b, c, number: i32, d,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Cond, Inst, Lane, Operand, Order, Shape, View, misfit, op};

    #[test]
    fn each_opcode_has_one_view_whose_parts_have_its_roles() {
        for (index, descriptor) in (0..).zip(op::DESCRIPTORS) {
            let fitting = SHAPES.iter().filter(|shape| shape.0(Opcode(index)));
            assert_eq!(fitting.count(), 1, "{}", descriptor.name);
        }
        assert_eq!(misfit(SHAPES, op::DESCRIPTORS), None);
        let wrong: Shape = (Load::fits, Binary::RAW);
        assert_eq!(misfit(&[wrong], op::DESCRIPTORS), Some("LOAD"));
    }

    #[test]
    fn parts_come_back_as_they_went_in() {
        let (result, a, b) = (Operand::ZERO, Operand::ONE, Operand::ALL_ONES);
        let wide = Ty::fixed(Lane::F32, 16).unwrap();
        for ty in [Ty::S32, wide, Ty::V2F64.scalable()] {
            let access = Access {
                log2_bytes: 6,
                is_aligned: true,
                order: Order::Sequential,
                volatile: false,
                signed: true,
            };
            let load = Load { ty, access, result, base: a, offset: -8 };
            assert_eq!(Inst::from(load).view(), Some(load));
            assert_eq!(Inst::from(load).view::<Store>(), None);

            let test = Comparison { cond: Cond::FUno, ty: Ty::F80 };
            let select = Select { ty, test, result, a, b, if_true: b, if_false: a };
            assert_eq!(Inst::from(select).view(), Some(select));
        }
        let test = Comparison { cond: Cond::FOlt, ty: wide };
        let compare = Compare { ty: wide.with_lane(Lane::S1), test, result, a, b };
        assert_eq!(Inst::from(compare).view(), Some(compare));
    }
}
