//! What AArch64 does directly.

use ir::FloatKind;
use lower::Rounding::*;
use lower::{RoundingField, Rules};
use mir::op::*;
use mir::types::*;
use mir::{Opcode, Ty};

use crate::features;
use crate::inst::scalable::Z;
use crate::subtarget::Subtarget;

const INTEGERS: &[Ty] = &[S32, S64];
const FLOATS: &[Ty] = &[F32, F64];
const SHORT_FLOATS: &[Ty] = &[F16, BF16];
const WIDTHS: &[u32] = &[64, 128];
const INTEGER_VECTORS: &[Ty] = &[V16S8, V8S16, V4S32, V2S64];
const NARROW_LANES: &[Ty] = &[V16S8, V8S16, V4S32];
const WIDE_LANES: &[Ty] = &[V8S16, V4S32, V2S64];

pub fn rules(cpu: &Subtarget) -> Rules {
    let full = [&Ty::VECTORS[..], &[V8F16, V8BF16]].concat();
    let vectors: Vec<_> =
        full.iter().flat_map(|ty| [Some(*ty), ty.resized(64)]).flatten().collect();
    let scalable: &[Ty] = if cpu.has_sve { &[Z] } else { &[] };
    let simd = [FLOATS, SHORT_FLOATS, &vectors, scalable].concat();
    let mut rules = Rules::new(S64, if cpu.has_simd { &simd } else { &[] });
    rules.conversions_saturate = true;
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
    rules.on(&[COUNT_ONES]).legal_if(cpu.has_simd, INTEGERS).borrowing_floats();
    rules.on(&[UMUL_HIGH, SMUL_HIGH, ADD_PAIR, SUB_PAIR, COMPARE_PAIR]).legal(&[S64]);

    rules.on(&[FENCE, PREFETCH, COMPARE_EXCHANGE_PAIR, LOAD_PAIR, STORE_PAIR]).legal(&[S64]);
    rules.on(&[ATOMIC_LOAD_PAIR]).legal_if(cpu.has_lse2, &[S64]);
    rules.on(&[COMPARE_EXCHANGE, ATOMIC_SWAP, ATOMIC_ADD]).legal(INTEGERS);
    rules.on(&[ATOMIC_AND, ATOMIC_OR, ATOMIC_XOR]).legal(INTEGERS);

    rules.on(&[SPLAT, LOAD_INTERLEAVED]).legal(&vectors);
    float_rules(cpu, &mut rules);
    vector_rules(cpu, &mut rules);
    rules
}

fn float_rules(cpu: &Subtarget, rules: &mut Rules) {
    let halves = usize::from(cpu.has(features::FULLFP16));
    let (scalars, vectors) = (&[F32, F64, F16][..2 + halves], &[V4F32, V2F64, V8F16][..2 + halves]);
    for opcodes in [
        &[FADD, FSUB, FMUL, FDIV, COMPARE, FNEG, FABS, FSQRT, FMA, FMIN, FMAX, FMINIMUM, FMAXIMUM]
            [..],
        &[FLOOR, CEIL, FTRUNC, FROUND, FROUND_EVEN, FRINT, FNEARBY],
    ] {
        rules.on(opcodes).legal(scalars).legal_at(WIDTHS, vectors);
    }
    rules.on(&[REDUCE]).legal_at(WIDTHS, vectors);
    let by_words = [FLOAT_TO_S32, FLOAT_TO_U32, S32_TO_FLOAT, U32_TO_FLOAT];
    rules.on(&by_words).legal(scalars).legal_at(WIDTHS, &[V4F32, V8F16][..1 + halves]);
    rules
        .on(&[FLOAT_TO_S64, FLOAT_TO_U64, S64_TO_FLOAT, U64_TO_FLOAT])
        .legal(scalars)
        .legal(&[V2F64]);
    rules.on(&[FLOAT_TO_BITS, BITS_TO_FLOAT]).legal(FLOATS).legal(SHORT_FLOATS);
    rules.on(&[FCONVERT]).legal(&[F16, F64]).legal_at(WIDTHS, &[V8F16]);
    if cpu.has(features::BF16) {
        rules.on(&[FCONVERT]).legal(&[BF16]).legal_at(WIDTHS, &[V8BF16]);
    }
}

fn vector_rules(cpu: &Subtarget, rules: &mut Rules) {
    let mut allow =
        |opcodes: &[Opcode], types: &[Ty]| _ = rules.on(opcodes).legal_at(WIDTHS, types);
    allow(&[ADD, SUB, AND, OR, XOR, SHL, LSHR, ASHR, ROTATE_RIGHT, COMPARE, ABS], INTEGER_VECTORS);
    allow(&[SHL_LANES, LSHR_LANES, ASHR_LANES, ROTATE_LANES], INTEGER_VECTORS);
    allow(&[SADD_SAT, UADD_SAT, SSUB_SAT, USUB_SAT], INTEGER_VECTORS);
    allow(
        &[MUL, UMUL_HIGH, SMUL_HIGH, SMIN, SMAX, UMIN, UMAX, LEADING_ZEROS, REDUCE],
        NARROW_LANES,
    );
    allow(&[BIT_REVERSE, COUNT_ONES], &[V16S8]);
    allow(&[UMUL_HALVES], &[V2S64]);

    allow(
        &[UAVERAGE_UP, SAVERAGE_UP, UAVERAGE_DOWN, SAVERAGE_DOWN, UDISTANCE, SDISTANCE],
        NARROW_LANES,
    );
    allow(&[SNARROW_SAT, UNARROW_SAT, SUNARROW_SAT, NARROW_SHIFT], NARROW_LANES);
    allow(&[UADD_LONG, SADD_LONG, USUB_LONG, SSUB_LONG, UMUL_LONG, SMUL_LONG], WIDE_LANES);
    allow(&[UADD_PAIRS, SADD_PAIRS], WIDE_LANES);
    if cpu.has(features::DOTPROD) {
        allow(&[UDOT, SDOT], &[V4S32]);
    }
    if cpu.has(features::I8MM) {
        allow(&[USDOT], &[V4S32]);
    }
}
