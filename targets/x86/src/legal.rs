//! What each CPU does directly.

use ir::FloatKind;
use lower::Rounding::*;
use lower::{RoundingField, Rules};
use mir::Ty;
use mir::op::*;
use mir::types::*;

use crate::subtarget as cpu;
use crate::subtarget::Subtarget;

const INTEGERS: &[Ty] = &[S32, S64];
const FLOATS: &[Ty] = &[F32, F64, F80];
const SSE_FLOATS: &[Ty] = &[F32, F64, V4F32, V2F64];
const INTEGER_VECTORS: &[Ty] = &[V16S8, V8S16, V4S32, V2S64];
const FLOAT_VECTORS: &[Ty] = &[V4F32, V2F64];

pub fn rules(target: &Subtarget) -> Rules {
    let (is_64_bit, word) = (target.is_64_bit(), &[target.word]);
    let (has_x87, has_sse2) = (target.has(cpu::X87), target.has(cpu::SSE2));
    let mut types = Vec::new();
    if has_x87 {
        types.extend(FLOATS);
    }
    if has_sse2 {
        types.extend([F32, F64].into_iter().chain(Ty::VECTORS));
    }
    let mut rules = Rules::new(target.word, &types);
    rules.stack_align = target.platform.stack_align;
    rules.long_double = match (target.platform.is_android, is_64_bit) {
        (false, _) => FloatKind::X87,
        (true, true) => FloatKind::Quad,
        (true, false) => FloatKind::Double,
    };
    rules.va_list_bytes = if is_64_bit { 24 } else { 4 };
    rules.pushes_return_address = true;
    // A retpoline is slower than a search, and objtool cannot tell its table from a tail call.
    rules.has_jump_tables = !target.has(crate::features::RETPOLINE_JUMPS);
    rules.swift_error = is_64_bit;
    rules.call_counter = Some(("mcount", false));
    if is_64_bit {
        rules.upper_half = lower::UpperHalf::Zeros;
    }
    rules.in_alloca = !is_64_bit;
    rules.max_inline_moves = 6;
    if let Some(windows) = &target.platform.windows {
        (rules.has_funclets, rules.always_unwinds, rules.chains_frames) = (true, true, false);
        (rules.va_list_bytes, rules.call_counter) = (8, Some(("_mcount", false)));
        (rules.has_short_long, rules.has_sparse_libm) =
            (true, windows.flavor == formats::coff::Flavor::Msvc);
    }
    if let cpu::Guard::Cookie = target.platform.guard {
        rules.guard_checker = Some("__security_check_cookie");
    }
    rules.rounding = RoundingField { shift: 10, modes: [ToNearest, Downward, Upward, TowardZero] };

    rules.on(&[SDIV, UDIV, SREM, UREM, UMUL_HIGH, SMUL_HIGH, UMUL_WIDE]).legal(INTEGERS);
    rules.on(&[ADD_PAIR, SUB_PAIR, COMPARE_PAIR]).legal(word);
    rules.on(&[ROTATE_RIGHT, LEADING_ZEROS, TRAILING_ZEROS, BYTE_SWAP]).legal(INTEGERS);
    rules.on(&[COUNT_ONES]).legal_if(target.has(cpu::POPCNT), INTEGERS);

    rules.on(&[FNEG, FABS, FSQRT, FLOAT_TO_S32, S32_TO_FLOAT]).legal(FLOATS);
    rules.on(&[FLOAT_TO_S64, S64_TO_FLOAT]).legal_if(is_64_bit, FLOATS);
    rules.on(&[FLOAT_TO_S64_PAIR, S64_PAIR_TO_FLOAT]).legal_if(!is_64_bit && has_x87, FLOATS);
    rules
        .on(&[FLOAT_TO_BITS, BITS_TO_FLOAT])
        .legal_if(has_sse2, &[F32])
        .legal_if(has_sse2 && is_64_bit, &[F64]);
    rules.on(&[FLOOR, CEIL, FTRUNC, FRINT]).legal_if(target.has(cpu::SSE41), SSE_FLOATS);
    rules.on(&[FMA]).legal_if(target.has(cpu::FMA), SSE_FLOATS);

    let has_sse41 = target.has(cpu::SSE41);
    rules.on(&[AND, OR, XOR, SIGN_MASK]).legal(&Ty::VECTORS);
    rules.on(&[SPLAT]).legal(&[V16S8, V8S16, V4S32, V4F32, V2F64]).legal_if(is_64_bit, &[V2S64]);
    rules.on(&[ADD, SUB, COMPARE]).legal(INTEGER_VECTORS);
    rules.on(&[MUL]).legal(&[V8S16, V4S32, V2S64]);
    rules.on(&[SHL, LSHR]).legal(INTEGER_VECTORS);
    rules.on(&[ASHR]).legal(&[V8S16, V4S32]);
    rules.on(&[SHL_LANES, LSHR_LANES]).legal(&[V4S32, V2S64]);
    rules.on(&[ASHR_LANES]).legal(&[V4S32]);
    rules.on(&[UMUL_HIGH]).legal(&[V8S16, V4S32]);
    rules.on(&[UMUL_HALVES]).legal(&[V2S64]);
    rules.on(&[SADD_SAT, UADD_SAT, SSUB_SAT, USUB_SAT]).legal(&[V16S8, V8S16]);
    rules.on(&[ABS]).legal_if(target.has(cpu::SSSE3), &[V16S8, V8S16, V4S32]);
    rules.on(&[UMIN, UMAX]).legal(&[V16S8]).legal_if(has_sse41, &[V8S16, V4S32]);
    rules.on(&[SMIN, SMAX]).legal(&[V8S16]).legal_if(has_sse41, &[V16S8, V4S32]);
    rules.on(&[FADD, FSUB, FMUL, FDIV, FSQRT, FNEG, FABS, COMPARE]).legal(FLOAT_VECTORS);
    rules.on(&[FLOAT_TO_S32, S32_TO_FLOAT]).legal(FLOAT_VECTORS);

    rules.on(&[FENCE]).legal(word);
    rules.on(&[PREFETCH]).legal_if(target.has(cpu::SSE), word);
    rules.on(&[COMPARE_EXCHANGE, ATOMIC_SWAP, ATOMIC_ADD]).legal(INTEGERS);
    let has_pairs = target.has(if is_64_bit { cpu::CX16 } else { cpu::CX8 });
    rules.on(&[COMPARE_EXCHANGE_PAIR]).legal_if(has_pairs, word);
    // Intel's manual, volume 3, "Guaranteed Atomic Operations".
    let reads_pairs =
        if is_64_bit { has_sse2 && target.has(cpu::AVX) } else { has_x87 || has_sse2 };
    rules.on(&[ATOMIC_LOAD_PAIR]).legal_if(reads_pairs, word).borrowing_floats();
    rules
}
