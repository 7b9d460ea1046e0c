//! What each subtarget does directly.

use lower::Rounding::*;
use lower::{RoundingField, Rules};
use mir::op::*;
use mir::types::*;
use mir::{Opcode, Ty};

use crate::subtarget::*;

/// What clang asks for under `-pg -meabi gnu`.
pub const CALL_COUNTER: &str = "llvm.arm.gnu.eabi.mcount";

const WIDTHS: &[u32] = &[64, 128];

pub fn rules(cpu: Subtarget) -> Rules {
    const FLOATS: &[Ty] = &[F32, F64];
    let floats = if cpu.has(FP64) { FLOATS } else { &[F32] };
    let vectors = WIDTHS.iter().filter(|_| cpu.has_vectors()).flat_map(|&bits| Ty::vectors(bits));
    let types: Vec<_> = floats.iter().copied().filter(|_| cpu.has_vfp()).chain(vectors).collect();
    let mut rules = Rules::new(S32, &types);
    // A handler saves no vector register.
    if cpu.handler_offset.is_some() {
        rules.widest_copy = 0;
    }
    rules.min_align[F32.index()] = 4;
    rules.min_align[F64.index()] = 4;
    rules.ends_cleanups = true;
    rules.swift_error = true;
    rules.call_counter = Some((CALL_COUNTER, true));
    rules.rounding = RoundingField { shift: 22, modes: [ToNearest, Upward, Downward, TowardZero] };
    rules.min_align_of_pairs = if cpu.has(V7) || cpu.allows_unaligned() { 4 } else { 8 };
    rules.min_atomic_bytes = if cpu.has_exclusives() { 1 } else { 4 };
    rules.max_sync_bytes = match () {
        () if cpu.is_on_linux || cpu.has(V6) && !cpu.has(M_PROFILE) => 8,
        () if cpu.has(ATOMICS_32) => 4,
        () => 0,
    };
    rules.may_drop_atomics = true;
    if !cpu.allows_unaligned() {
        rules.min_align[S32.index()] = 4;
        rules.min_align_of_halves = 2;
    }

    let is_wide = !cpu.is_thumb1();
    rules.on(&[ADD_PAIR, SUB_PAIR, COMPARE_PAIR, ROTATE_RIGHT]).legal(&[S32]);
    rules.on(&[UMUL_WIDE, UMUL_HIGH, SMUL_HIGH]).legal_if(is_wide, &[S32]);
    rules.on(&[SDIV, UDIV, SREM, UREM]).legal_if(cpu.has_divide(), &[S32]);
    rules.on(&[LEADING_ZEROS]).legal_if(is_wide && cpu.has(V5T), &[S32]);
    rules.on(&[PREFETCH]).legal_if(is_wide && cpu.has(V5TE), &[S32]);
    rules.on(&[BYTE_SWAP]).legal_if(cpu.has(V6), &[S32]);
    rules.on(&[BIT_REVERSE, TRAILING_ZEROS]).legal_if(cpu.has(V6T2), &[S32]);

    let has_word_exclusives = cpu.has_exclusives() || cpu.has(V6) && !cpu.is_thumb();
    rules.on(&[FENCE]).legal_if(has_word_exclusives || cpu.has_barriers(), &[S32]);
    rules.on(&[COMPARE_EXCHANGE, ATOMIC_SWAP]).legal_if(has_word_exclusives, &[S32]);
    rules
        .on(&[ATOMIC_ADD, ATOMIC_AND, ATOMIC_OR, ATOMIC_XOR])
        .legal_if(has_word_exclusives, &[S32]);
    rules
        .on(&[COMPARE_EXCHANGE_PAIR, ATOMIC_LOAD_PAIR])
        .legal_if(cpu.has_exclusive_pairs(), &[S32]);
    rules.on(&[LOAD_PAIR, STORE_PAIR]).legal_if(is_wide && cpu.has(V5TE), &[S32]);

    rules.on(&[FNEG, FABS, FSQRT]).legal(FLOATS);
    rules.on(&[FMA]).legal_if(cpu.has(VFP4_SINGLE), FLOATS);
    rules.on(&[FLOAT_TO_S32, FLOAT_TO_U32, S32_TO_FLOAT, U32_TO_FLOAT]).legal(FLOATS);
    rules.on(&[FLOAT_TO_BITS, BITS_TO_FLOAT]).legal(&[F32]);
    rules.on(&[FLOAT_TO_BITS_PAIR, BITS_PAIR_TO_FLOAT]).legal(&[F64]);
    if cpu.has_vectors() {
        vector_rules(cpu, &mut rules);
    }
    rules
}

/// NEON takes a denormal `float` as zero and rounds to the nearest, whatever the mode. As in `llc`, it
/// computes vectors of them all the same. It has no division, and nothing for doubles.
fn vector_rules(cpu: Subtarget, rules: &mut Rules) {
    const INTEGERS: &[Ty] = &[V16S8, V8S16, V4S32, V2S64];
    let (narrow, wide) = (&INTEGERS[..3], &INTEGERS[1..]);
    rules.conversions_saturate = true;
    for ty in WIDTHS.iter().filter(|_| !cpu.allows_unaligned()).flat_map(|&it| Ty::vectors(it)) {
        rules.min_align[ty.index()] = (ty.lane_bits() / 8) as u8;
    }
    let mut allow =
        |opcodes: &[Opcode], types: &[Ty]| _ = rules.on(opcodes).legal_at(WIDTHS, types);
    allow(&[SPLAT], &Ty::VECTORS);
    allow(&[LOAD_INTERLEAVED], &[V16S8, V8S16, V4S32, V4F32]);
    allow(&[ADD, SUB, AND, OR, XOR, SHL, LSHR, ASHR, ROTATE_RIGHT, COMPARE], INTEGERS);
    allow(&[SHL_LANES, LSHR_LANES, ASHR_LANES], INTEGERS);
    allow(&[SADD_SAT, UADD_SAT, SSUB_SAT, USUB_SAT], INTEGERS);
    allow(&[MUL, UMUL_HIGH, SMUL_HIGH, ABS, LEADING_ZEROS], narrow);
    allow(&[SMIN, SMAX, UMIN, UMAX, REDUCE, UDISTANCE, SDISTANCE], narrow);
    allow(&[UAVERAGE_UP, SAVERAGE_UP, UAVERAGE_DOWN, SAVERAGE_DOWN], narrow);
    allow(&[SNARROW_SAT, UNARROW_SAT, SUNARROW_SAT, NARROW_SHIFT], narrow);
    allow(&[UADD_LONG, SADD_LONG, USUB_LONG, SSUB_LONG, UMUL_LONG, SMUL_LONG], wide);
    allow(&[UADD_PAIRS, SADD_PAIRS], wide);
    allow(&[COUNT_ONES], &[V16S8]);
    allow(&[UMUL_HALVES], &[V2S64]);
    if cpu.has(DOTPROD) {
        allow(&[UDOT, SDOT], &[V4S32]);
    }
    if cpu.has(I8MM) {
        allow(&[USDOT], &[V4S32]);
    }
    allow(&[FADD, FSUB, FMUL, COMPARE, FNEG, FABS, FMINIMUM, FMAXIMUM], &[V4F32]);
    allow(&[FLOAT_TO_S32, FLOAT_TO_U32, S32_TO_FLOAT, U32_TO_FLOAT], &[V4F32]);
    if cpu.has(VFP4_SINGLE) {
        allow(&[FMA], &[V4F32]);
    }
    if cpu.has(V8) {
        allow(&[FMIN, FMAX, FLOOR, CEIL, FTRUNC, FROUND, FROUND_EVEN, FRINT], &[V4F32]);
    }
}
