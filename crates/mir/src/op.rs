//! The generic opcodes, which are the contract between the legaliser and a target's selector.
//!
//! Results come first. Any use may be a constant, a slot or a symbol as well as a register. If
//! just one operand of an integer comparison or a commutative operation is constant, it is the
//! second. A pair is its low word, then its high word.
//!
//! Every target selects the opcodes under "Required" for its legal types. It sees those under
//! "Optional" only in the types for which its rules call them legal.

use crate::{Descriptor, Opcode, Role, Traits};

/// What an opcode keeps in `aux`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aux {
    Nothing,
    /// [`Inst::ty`](crate::Inst::ty).
    Type,
    /// The type, and [`Inst::source_ty`](crate::Inst::source_ty).
    Types,
    /// Both types, and [`Inst::cond`](crate::Inst::cond).
    Cond,
    /// The type, and [`Inst::access`](crate::Inst::access).
    Access,
    /// An index into [`UnwindKind::ALL`](crate::UnwindKind::ALL).
    Unwind,
}

const D: Role = Role::DEF;
const U: Role = Role::USE;
const R: Role = Role::Raw;
const O: Role = Role::Other;

macro_rules! generic_opcodes {
    ($($(#[$doc:meta])* $name:ident $aux:ident [$($role:ident)*] $($traits:ident)*;)*) => {
        #[expect(non_camel_case_types, clippy::upper_case_acronyms, reason = "numbers constants")]
        enum Number { $($name),* }

        $($(#[$doc])* pub const $name: Opcode = Opcode(Number::$name as u16);)*

        pub(crate) static DESCRIPTORS: &[Descriptor] = &[$(
            Descriptor::new(stringify!($name), &[$($role),*])$(.with(Traits::$traits))*
        ),*];
        static AUX: &[Aux] = &[$(Aux::$aux),*];
        const _: () = assert!([$(Number::$name),*].len() <= Opcode::FIRST_TARGET);
    };
}

generic_opcodes! {
    // These pass through selection, and the target's encoder sees them.

    /// `block`: starts it.
    LABEL Nothing [O] EFFECT;
    /// `arguments, block`. The first is a list of uses, or nothing. It is gone after allocation.
    JUMP Nothing [O O] TERMINATOR EFFECT;
    /// `result, register`. It must leave the flags alone. The two are in one class unless the target
    /// made it or chose their classes, and may overlap if they are runs that are not aligned.
    COPY Type [D U];
    /// `register, slot`: stores it, leaving the flags alone. Only allocators make these.
    SPILL Type [U O] EFFECT WRITES_MEMORY;
    /// `register, slot`: loads it, leaving the flags alone. Only allocators make these.
    RELOAD Type [D O] READS_MEMORY;
    /// `register, offset`: a fact for the unwinder.
    UNWIND Unwind [R R] EFFECT;
    /// Control never gets here. It has no bytes.
    UNREACHABLE Nothing [] TERMINATOR EFFECT;
    /// `list`: keeps loads from moving, and the uses in its list alive. It has no bytes.
    BARRIER Nothing [O] LIST EFFECT MEMORY;
    /// `list, statement, targets`: an index into the function's inline assembly. With a table of
    /// targets it acts like a conditional branch.
    INLINE_ASM Nothing [O R O] LIST EFFECT MEMORY CLOBBERS_FLAGS;

    // The selector must emit these too, and may add what has to follow them. They have no bytes.

    /// `list`: defines the registers in which arguments arrive. It follows the first label.
    ENTRY Nothing [O] LIST EFFECT;
    /// `list`: defines the exception pointer and selector. It follows a landing pad's label.
    LANDING_PAD Nothing [O] LIST EFFECT;

    // Required.

    /// `list, callee, bytes`: `bytes` of stack arguments are popped by the callee.
    CALL Nothing [O U R] LIST CALL EFFECT;
    /// `list, callee, bytes`: leaves the function by jumping to another, whose stack arguments
    /// start `bytes` above this one's.
    TAIL_CALL Nothing [O U R] LIST TERMINATOR EXIT EFFECT;
    /// `list, bytes`: pops `bytes` of stack arguments.
    RETURN Nothing [O R] LIST TERMINATOR EXIT EFFECT;
    /// `a, b, block`: goes there if the condition holds.
    BRANCH Cond [U U O] BRANCH EFFECT;
    /// `index, table`. The index is a whole word, and is in range.
    JUMP_TABLE Nothing [U O] TERMINATOR EFFECT;
    /// `address, table`. The table only lists the blocks that may be reached.
    INDIRECT_JUMP Nothing [U O] TERMINATOR EFFECT;
    /// `kind`: raises a signal and never continues. A sanitizer's check has a constant byte, which
    /// the instruction holds if it can, and any other trap has nothing.
    TRAP Nothing [O] EFFECT;
    /// A debugger's breakpoint.
    BREAKPOINT Nothing [] EFFECT;

    /// `result, base, offset`.
    LOAD Access [D U R] READS_MEMORY;
    /// `value, base, offset`.
    STORE Access [U U R] EFFECT WRITES_MEMORY;

    ADD Type [D U U];
    SUB Type [D U U];
    MUL Type [D U U];
    AND Type [D U U];
    OR Type [D U U];
    XOR Type [D U U];
    /// `result, value, amount`. A constant amount is above zero and below the width. Any other is
    /// an `S32`, and if it is out of range the result may be anything. Vectors shift each lane by
    /// the same amount, which for bytes is a constant.
    SHL Type [D U U];
    LSHR Type [D U U];
    ASHR Type [D U U];
    /// `result, value, bits`: extends the low 8, 16 or 32 bits. Only a target that keeps an `S32`
    /// sign-extended sees a `SEXT` of 32 bits in `S32`, which truncates an `S64`.
    ZEXT Type [D U R];
    SEXT Type [D U R];
    /// `result, a, b`: an `S32` that is 1 if the condition holds, else 0. On vectors it is
    /// optional, and gives lanes of all ones or zeros.
    COMPARE Cond [D U U];
    /// `result, a, b, if_true, if_false`: compares two scalars to choose a value of any type.
    SELECT Cond [D U U U U];

    /// `result, bytes, alignment`: moves the stack pointer down by `bytes`, a multiple of the
    /// stack's alignment, and further if `alignment` needs it. The result is the new space, which
    /// lies above the area for outgoing arguments.
    DYNAMIC_ALLOCA Type [D U R] EFFECT MEMORY;
    /// `result`: the stack pointer.
    STACK_SAVE Type [D] EFFECT;
    STACK_RESTORE Type [U] EFFECT;
    /// `result`: the frame pointer.
    FRAME_ADDRESS Type [D];
    /// `result`: where this function returns to.
    RETURN_ADDRESS Type [D];

    // Required where the types are legal. On floats of 16 bits, these five and `COMPARE` are optional.
    // Their `FCONVERT` is looked up under that type. It goes to and from `F32`, and for a scalar `F16`
    // also `F64` if it is legal there. A `BF16` is only ever made.

    FADD Type [D U U];
    FSUB Type [D U U];
    FMUL Type [D U U];
    FDIV Type [D U U];
    /// `result, value`: from one float type to another. A vector of floats is the narrowest that
    /// has a lane for each double, and any further lanes are neither read nor made.
    FCONVERT Types [D U];
    /// `result, vector, lane`. A narrow lane is zero-extended. This and the next two are never
    /// wider than 128 bits.
    EXTRACT_LANE Type [D U R];
    /// `result, vector, value, lane`.
    INSERT_LANE Type [D U U R];
    /// `result, value`: a vector with this first lane, of 32 or 64 bits, and anything in the rest.
    LOW_LANE Type [D U];
    /// `result, a, b, picks`: see [`Shuffle`](crate::Shuffle). Only `b` may be a constant, and then
    /// its bytes stay in their places.
    SHUFFLE Type [D U U O];
    /// `result, mask, if_set, if_clear`, bit by bit. Shared code gives only masks of whole lanes.
    BLEND Type [D U U U];
    /// `result, vector, half`: extends the lanes of the lower half, or for 1 the upper. The result
    /// has 128 bits. The vector may have only 64, which are then the lower half.
    WIDEN_ZERO Type [D U R];
    WIDEN_SIGN Type [D U R];
    /// Like `WIDEN_SIGN`, where each lane that matters is all ones or zeros.
    WIDEN_MASK Type [D U R];
    /// `result, a, b`: the inverse of `WIDEN_MASK`, from both halves. Optional above 128 bits.
    PACK_MASKS Type [D U U];
    /// `result, vector, half`: the lower half of a vector or mask register, or for 1 the upper. No
    /// other instruction reads a register as one of another width.
    EXTRACT_HALF Type [D U R];
    /// `result, low, high`: the inverse. If `high` is nothing, the upper half may be anything.
    CONCAT Type [D U U];

    // Required where there are mask registers. Those also have `COMPARE` of the vectors for which
    // `TO_MASK` is legal, `SELECT`, `AND`, `OR` and `XOR`. A constant has a bit for each lane.

    /// `result, mask`: an integer with a bit for each lane, and anything above. The type is the mask's.
    MASK_TO_BITS Type [D U];
    BITS_TO_MASK Type [D U];
    /// `result, vector`, whose lanes are all ones or zeros. The type is the vector's. It must be legal
    /// for the widest vector of `S32`, and where it is legal, so are the next two.
    TO_MASK Type [D U];
    FROM_MASK Type [D U];
    /// `result, mask, if_set, if_clear`: like `BLEND`, by a mask register.
    SELECT_LANES Type [D U U U];

    // Optional.

    SDIV Type [D U U] TRAPS;
    UDIV Type [D U U] TRAPS;
    SREM Type [D U U] TRAPS;
    UREM Type [D U U] TRAPS;
    /// The upper half of the double-width product.
    UMUL_HIGH Type [D U U];
    SMUL_HIGH Type [D U U];
    /// `low, high, a, b`: the double-width product.
    UMUL_WIDE Type [D D U U];
    /// `result pair, pair, pair`.
    ADD_PAIR Type [D D U U U U];
    SUB_PAIR Type [D D U U U U];
    /// `result, pair, pair`: like `COMPARE`, for `Ult`, `Uge`, `Slt` and `Sge` only.
    COMPARE_PAIR Cond [D U U U U];
    /// `result, value, amount`. The amount is taken modulo the width. For a vector it is a constant,
    /// above zero and below the width.
    ROTATE_RIGHT Type [D U U];
    /// Zero gives the width.
    LEADING_ZEROS Type [D U];
    TRAILING_ZEROS Type [D U];
    COUNT_ONES Type [D U];
    BYTE_SWAP Type [D U];
    BIT_REVERSE Type [D U];
    SMIN Type [D U U];
    SMAX Type [D U U];
    UMIN Type [D U U];
    UMAX Type [D U U];

    /// Flips the sign bit, even of a NaN. Required for `F80`.
    FNEG Type [D U];
    /// Clears the sign bit, even of a NaN. Required for `F80`.
    FABS Type [D U];
    FSQRT Type [D U];
    /// `result, a, b, c`: `a * b + c`, rounded once.
    FMA Type [D U U U];
    FLOOR Type [D U];
    CEIL Type [D U];
    FTRUNC Type [D U];
    /// To the nearest integer, halves away from zero.
    FROUND Type [D U];
    /// To an integer, in the current rounding mode.
    FRINT Type [D U];
    /// The same, without the inexact exception.
    FNEARBY Type [D U];
    /// To the nearest integer, halves to the even one.
    FROUND_EVEN Type [D U];
    /// `minnum`: a quiet NaN loses to a number.
    FMIN Type [D U U];
    FMAX Type [D U U];
    /// `minimum`: a NaN wins, and -0 is below +0.
    FMINIMUM Type [D U U];
    FMAXIMUM Type [D U U];
    /// The type is the float's. With doubles, lanes of 32 bits lie as the floats of `FCONVERT` do,
    /// in both directions. With a vector of `F16`, the integers have 16 bits. Rounds toward zero; a value out of range may give
    /// anything.
    FLOAT_TO_S32 Type [D U];
    FLOAT_TO_U32 Type [D U];
    FLOAT_TO_S64 Type [D U];
    FLOAT_TO_U64 Type [D U];
    /// The type is the float's.
    S32_TO_FLOAT Type [D U];
    U32_TO_FLOAT Type [D U];
    S64_TO_FLOAT Type [D U];
    U64_TO_FLOAT Type [D U];
    /// `result pair, value`, on a 32-bit target. The type is the float's.
    FLOAT_TO_S64_PAIR Type [D D U];
    /// `result, pair`, on a 32-bit target. The type is the float's.
    S64_PAIR_TO_FLOAT Type [D U U];
    /// The same bits in an integer register. The type is the float's. Where this and the next three
    /// are not legal, the bits go through memory.
    FLOAT_TO_BITS Type [D U];
    BITS_TO_FLOAT Type [D U];
    /// `result pair, value`, for `F64` on a 32-bit target.
    FLOAT_TO_BITS_PAIR Type [D D U];
    /// `result, pair`.
    BITS_PAIR_TO_FLOAT Type [D U U];

    /// `result, value`: the value in every lane.
    SPLAT Type [D U];
    /// `result, vector`: an `S32` with the top bit of each lane, lane 0 lowest.
    SIGN_MASK Type [D U];
    /// `result, vector, amounts`: shifts each lane by its own amount.
    SHL_LANES Type [D U U];
    LSHR_LANES Type [D U U];
    ASHR_LANES Type [D U U];
    /// To the right, modulo the width.
    ROTATE_LANES Type [D U U];
    /// `result, vector, bits`: extends the first lanes of `bits`, which lie in the narrowest register
    /// that holds them.
    ZEXT_LANES Type [D U R];
    SEXT_LANES Type [D U R];
    /// `result, vector, bits`: the inverse. The type is the vector's.
    TRUNC_LANES Type [D U R];
    /// `result, base, mask, others`: touches only the lanes that are on. The mask lies in a mask register
    /// if `TO_MASK` is legal for the type, and is otherwise a vector of it.
    MASKED_LOAD Type [D U U U] READS_MEMORY;
    /// `value, base, mask`.
    MASKED_STORE Type [U U U] EFFECT WRITES_MEMORY;
    /// The same, where the lanes that are on follow each other in memory.
    EXPAND_LOAD Type [D U U U] READS_MEMORY;
    COMPRESS_STORE Type [U U U] EFFECT WRITES_MEMORY;
    /// `result, base, indices, mask, others, indexing`: the same, where each lane has an
    /// [index](crate::Indexing). These two, and their `TO_MASK`, are looked up under a type that is
    /// as wide as the indices if those are wider.
    GATHER Type [D U U U U R] READS_MEMORY;
    /// `value, base, indices, mask, indexing`. Of two lanes at one address, the later wins.
    SCATTER Type [U U U U R] EFFECT WRITES_MEMORY;
    /// The products of 64-bit lanes whose upper halves are zero.
    UMUL_HALVES Type [D U U];
    /// These five are for vectors only.
    ABS Type [D U];
    SADD_SAT Type [D U U];
    UADD_SAT Type [D U U];
    SSUB_SAT Type [D U U];
    USUB_SAT Type [D U U];
    /// `result, vector, opcode, bytes`: combines the lanes in the first 8 or 16 bytes, which are at
    /// least four unless they are floats, into the first lane. The opcode is the index of an extreme,
    /// or for integers of `ADD`.
    REDUCE Type [D U R R];

    // Optional idioms on vectors. The type is the result's, unless nothing has a result.

    /// Half of the exact sum, rounded up or down.
    UAVERAGE_UP Type [D U U];
    SAVERAGE_UP Type [D U U];
    UAVERAGE_DOWN Type [D U U];
    SAVERAGE_DOWN Type [D U U];
    /// The magnitude of the exact difference.
    UDISTANCE Type [D U U];
    SDISTANCE Type [D U U];
    /// `result, a, b, half`: works on the two as `WIDEN_ZERO` or `WIDEN_SIGN` would give them.
    UADD_LONG Type [D U U R];
    SADD_LONG Type [D U U R];
    USUB_LONG Type [D U U R];
    SSUB_LONG Type [D U U R];
    UMUL_LONG Type [D U U R];
    SMUL_LONG Type [D U U R];
    /// `result, vector`: each lane is the sum of the two narrower ones that lay in its place.
    UADD_PAIRS Type [D U];
    SADD_PAIRS Type [D U];
    /// The same of the products of signed lanes of 16 bits.
    SMUL_PAIRS Type [D U U];
    /// Each lane of 64 bits is the sum of the `UDISTANCE` of the bytes in its place.
    SUM_DISTANCES Type [D U U];
    /// `result, a, b, addend`: each lane of 32 bits gains the products of the bytes in its place.
    UDOT Type [D U U U];
    SDOT Type [D U U U];
    /// The bytes of `a` are unsigned, and those of `b` signed.
    USDOT Type [D U U U];
    /// `result, low, high`: saturates the lanes of both, in order, to half their width. Each source
    /// is as wide as the result, or has 128 bits if that has 64. `high` may be nothing.
    SNARROW_SAT Type [D U U];
    UNARROW_SAT Type [D U U];
    /// From signed lanes to unsigned ones.
    SUNARROW_SAT Type [D U U];
    /// `result, low, high, amount`: the same, but shifts right and truncates. The amount is from one
    /// to the width of the result's lanes.
    NARROW_SHIFT Type [D U U R];
    /// `four results, address`: takes an array of structures apart, a vector for each member. The last
    /// two may be nothing. The address is a multiple of the size of a lane, if alignment matters.
    LOAD_INTERLEAVED Type [D D D D U] READS_MEMORY;
    /// `four values, address`: the inverse. It is legal where the load is.
    STORE_INTERLEAVED Type [U U U U U] EFFECT WRITES_MEMORY;

    /// `result`: the register that holds the rounding mode.
    FLOAT_CONTROL Type [D] EFFECT;

    /// `first, second, base, offset`: two plain accesses side by side, each of which has the type. Only a
    /// target whose tuning asks for pairs sees these two.
    LOAD_TWO Access [D D U R] EFFECT READS_MEMORY;
    STORE_TWO Access [U U U R] EFFECT WRITES_MEMORY;
    /// `result pair, address`: a volatile access of two words by one instruction.
    LOAD_PAIR Access [D D U] EFFECT READS_MEMORY;
    /// `pair, address`.
    STORE_PAIR Access [U U U] EFFECT WRITES_MEMORY;
    /// Like `LOAD_PAIR`, but indivisible. It writes nothing, so the memory may be read-only.
    ATOMIC_LOAD_PAIR Access [D D U] EFFECT READS_MEMORY;
    /// Orders memory between threads, as strongly as the access's order says.
    FENCE Access [] EFFECT MEMORY;
    /// `old, address, expected, new`. It never fails spuriously. A narrow `expected` is
    /// zero-extended, and so must `old` be.
    COMPARE_EXCHANGE Access [D U U U] EFFECT MEMORY;
    /// `list`: the old pair, the address, the expected pair and the new pair, in any place. The
    /// selector gives them the places that it needs.
    COMPARE_EXCHANGE_PAIR Access [O] LIST EFFECT MEMORY;
    /// `old, address, value`. The upper bits of a narrow `old` may be anything.
    ATOMIC_SWAP Access [D U U] EFFECT MEMORY;
    ATOMIC_ADD Access [D U U] EFFECT MEMORY;
    ATOMIC_AND Access [D U U] EFFECT MEMORY;
    ATOMIC_OR Access [D U U] EFFECT MEMORY;
    ATOMIC_XOR Access [D U U] EFFECT MEMORY;
    /// `address, for_writing, locality`.
    PREFETCH Type [U R R] EFFECT;

    // Made only by a target's own lowering hooks.

    /// `result, symbol`: the address of a thread-local variable.
    TLS_ADDRESS Type [D O];
    /// `result, a, b, c, number, d`: an operation that the target numbers itself.
    TARGET_PURE Type [D U U U R U];
    TARGET_EFFECT Type [D U U U R U] EFFECT MEMORY;
    /// `four results, address, mask`: an access that the target describes itself. The later results may
    /// be nothing.
    TARGET_LOAD Type [D D D D U U] READS_MEMORY;
    /// `four values, address, mask`.
    TARGET_STORE Type [U U U U U U] EFFECT WRITES_MEMORY;

    /// `list, name`: an operation on types that need not be legal, named by a symbol. The builder
    /// makes these in place of legal code, to show what the translator asked of it.
    ABSTRACT Nothing [O O] LIST EFFECT MEMORY;
}

#[inline]
pub fn descriptor(opcode: Opcode) -> &'static Descriptor {
    &DESCRIPTORS[opcode.index()]
}

pub fn aux(opcode: Opcode) -> Aux {
    AUX[opcode.index()]
}

/// Whether a generic opcode may remain after selection.
#[inline]
pub fn outlives_selection(opcode: Opcode) -> bool {
    opcode.index() <= LANDING_PAD.index()
}
