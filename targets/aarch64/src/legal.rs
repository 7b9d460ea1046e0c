//! What AArch64 does directly.

use ir::FloatKind;
use lower::Rounding::*;
use lower::{RoundingField, Rules};
use mir::Ty;
use mir::op::*;
use mir::types::*;

use crate::subtarget::Subtarget;

const INTEGERS: &[Ty] = &[S32, S64];
const FLOATS: &[Ty] = &[F32, F64];
const INTEGER_VECTORS: &[Ty] = &[V16S8, V8S16, V4S32, V2S64];
const NARROW_LANES: &[Ty] = &[V16S8, V8S16, V4S32];
const FLOAT_VECTORS: &[Ty] = &[V4F32, V2F64];

pub fn rules(cpu: &Subtarget) -> Rules {
    let simd = [FLOATS, &Ty::VECTORS].concat();
    let mut rules = Rules::new(S64, if cpu.has_simd { &simd } else { &[] });
    rules.swift_error = true;
    rules.call_counter = Some(("_mcount", true));
    rules.upper_half = lower::UpperHalf::Zeros;
    rules.long_double = FloatKind::Quad;
    rules.va_list_bytes = crate::abi::variadic::LIST_BYTES;
    if cpu.is_macos {
        (rules.long_double, rules.va_list_bytes, rules.call_counter) = (FloatKind::Double, 8, None);
    }
    rules.rounding = RoundingField { shift: 22, modes: [ToNearest, Upward, Downward, TowardZero] };
    if cpu.strict_align {
        rules.min_align_of_pairs = 8;
        rules.min_align =
            std::array::from_fn(|code| Ty::from_aux(code as u16).bytes().min(16) as u8);
        rules.min_align_of_halves = 2;
    }

    rules.on(&[SDIV, UDIV, SREM, UREM, ROTATE_RIGHT]).legal(INTEGERS);
    rules.on(&[LEADING_ZEROS, TRAILING_ZEROS, BYTE_SWAP, BIT_REVERSE]).legal(INTEGERS);
    rules.on(&[COUNT_ONES]).legal_if(cpu.has_simd, INTEGERS).borrowing_floats().legal(&[V16S8]);
    rules.on(&[UMUL_HIGH, SMUL_HIGH, ADD_PAIR, SUB_PAIR, COMPARE_PAIR]).legal(&[S64]);

    rules.on(&[FENCE, PREFETCH, COMPARE_EXCHANGE_PAIR, LOAD_PAIR, STORE_PAIR]).legal(&[S64]);
    rules.on(&[ATOMIC_LOAD_PAIR]).legal_if(cpu.has_lse2, &[S64]);
    rules.on(&[COMPARE_EXCHANGE, ATOMIC_SWAP, ATOMIC_ADD]).legal(INTEGERS);
    rules.on(&[ATOMIC_AND, ATOMIC_OR, ATOMIC_XOR]).legal(INTEGERS);

    rules.on(&[FADD, FSUB, FMUL, FDIV]).legal(FLOAT_VECTORS);
    rules.on(&[FNEG, FABS, FSQRT, FMA, FMIN, FMAX]).legal(FLOATS).legal(FLOAT_VECTORS);
    rules.on(&[FLOOR, CEIL, FTRUNC, FROUND, FRINT]).legal(FLOATS).legal(FLOAT_VECTORS);
    rules.on(&[FLOAT_TO_S32, FLOAT_TO_U32, FLOAT_TO_S64, FLOAT_TO_U64]).legal(FLOATS);
    rules.on(&[S32_TO_FLOAT, U32_TO_FLOAT, S64_TO_FLOAT, U64_TO_FLOAT]).legal(FLOATS);
    rules.on(&[FLOAT_TO_BITS, BITS_TO_FLOAT]).legal(FLOATS);

    rules.on(&[ADD, SUB, AND, OR, XOR, SHL, LSHR, ASHR]).legal(INTEGER_VECTORS);
    rules.on(&[SHL_LANES, LSHR_LANES, ASHR_LANES, ABS]).legal(INTEGER_VECTORS);
    rules.on(&[SADD_SAT, UADD_SAT, SSUB_SAT, USUB_SAT]).legal(INTEGER_VECTORS);
    rules.on(&[MUL, SMIN, SMAX, UMIN, UMAX, LEADING_ZEROS, REDUCE]).legal(NARROW_LANES);
    rules.on(&[UMUL_HIGH]).legal(NARROW_LANES);
    rules.on(&[UMUL_HALVES]).legal(&[V2S64]);
    rules.on(&[BIT_REVERSE]).legal(&[V16S8]);
    rules.on(&[FLOAT_TO_S32, FLOAT_TO_U32, S32_TO_FLOAT, U32_TO_FLOAT]).legal(&[V4F32]);
    rules.on(&[FLOAT_TO_S64, FLOAT_TO_U64, S64_TO_FLOAT, U64_TO_FLOAT]).legal(&[V2F64]);
    rules.on(&[COMPARE, SPLAT]).legal(&Ty::VECTORS);
    rules
}
