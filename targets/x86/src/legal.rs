//! What each CPU does directly.

use ir::FloatKind;
use lower::Rounding::*;
use lower::{RoundingField, Rules};
use mir::op::*;
use mir::types::*;
use mir::{Lane, Ty};

use crate::subtarget as cpu;
use crate::subtarget::Subtarget;

const INTEGERS: &[Ty] = &[S32, S64];
const FLOATS: &[Ty] = &[F32, F64, F80];
const SCALARS: &[Ty] = &[F32, F64];
/// Vectors of any width are named by those of 128 bits.
const FLOAT_LANES: &[Ty] = &[V4F32, V2F64];
const NARROW_LANES: &[Ty] = &[V16S8, V8S16];
const LONG_LANES: &[Ty] = &[V4S32, V2S64];

pub fn rules(target: &Subtarget) -> Rules {
    let (is_64_bit, word) = (target.is_64_bit(), &[target.word]);
    let (has_x87, has_sse2) = (target.has(cpu::X87), target.has(cpu::SSE2));
    let mut types = Vec::new();
    if has_x87 {
        types.extend(FLOATS);
    }
    if has_sse2 {
        types.extend(SCALARS);
        types.extend(Widths::of(target).all.iter().flat_map(|&bits| Ty::vectors(bits)));
    }
    if target.has(cpu::AVX512) {
        let counts = [2, 4, 8, 16, 32, 64]
            .into_iter()
            .filter(|&count| count <= 16 || target.has(cpu::AVX512BW));
        types.extend(counts.filter_map(|count| Ty::fixed(Lane::S1, count)));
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
    rules.widest_copy = if target.has(cpu::AVX2) { (target.preferred_bits / 8) as u8 } else { 16 };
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
    rules
        .on(&[FLOOR, CEIL, FTRUNC, FRINT, FNEARBY, FROUND_EVEN])
        .legal_if(target.has(cpu::SSE41), SCALARS);
    rules.on(&[FMA]).legal_if(target.has(cpu::FMA), SCALARS);
    rules.on(&[U32_TO_FLOAT, FLOAT_TO_U32]).legal_if(target.has(cpu::AVX512), SCALARS);
    rules.on(&[U64_TO_FLOAT, FLOAT_TO_U64]).legal_if(target.has(cpu::AVX512) && is_64_bit, SCALARS);
    if has_sse2 {
        vectors(target, &mut rules);
    }
    if target.has(cpu::AVX512) {
        with_masks(target, &mut rules);
    }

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

/// The widths of vector registers at which each kind of instruction exists.
struct Widths {
    all: &'static [u32],
    /// On doublewords and quadwords, and on bytes and words.
    long: &'static [u32],
    narrow: &'static [u32],
    /// With an EVEX prefix.
    evex: &'static [u32],
}

impl Widths {
    fn of(target: &Subtarget) -> Self {
        let all = &[128, 256, 512][..target.vector_bits.ilog2() as usize - 6];
        let long = if target.has(cpu::AVX2) { all } else { &all[..1] };
        let narrow = if target.has(cpu::AVX512BW) { long } else { below_512(long) };
        let evex = if target.has(cpu::AVX512VL) { all } else { &all[below_512(all).len()..] };
        Self { all, long, narrow, evex }
    }
}

fn below_512(widths: &[u32]) -> &[u32] {
    &widths[..widths.len().min(2)]
}

fn only_if(condition: bool, widths: &[u32]) -> &[u32] {
    if condition { widths } else { &[] }
}

fn vectors(target: &Subtarget, rules: &mut Rules) {
    let Widths { all, long, narrow, .. } = Widths::of(target);
    let (has_ssse3, has_sse41) = (target.has(cpu::SSSE3), target.has(cpu::SSE41));
    rules.on(&[AND, OR, XOR]).legal_at(all, &Ty::VECTORS);
    rules
        .on(&[SPLAT])
        .legal_at(all, &[V16S8, V8S16, V4S32, V4F32, V2F64])
        .legal_at(only_if(target.is_64_bit(), all), &[V2S64]);
    rules
        .on(&[SIGN_MASK])
        .legal(&Ty::VECTORS)
        .legal_at(below_512(all), &Ty::VECTORS[2..])
        .legal_at(below_512(narrow), &[V16S8]);
    rules
        .on(&[COMPARE])
        .legal_at(below_512(all), FLOAT_LANES)
        .legal_at(below_512(long), &Ty::VECTORS[..4]);
    rules.on(&[PACK_MASKS]).legal_at(below_512(long), &[V16S8, V8S16, V4S32]);

    rules.on(&[ADD, SUB, SHL, LSHR]).legal_at(narrow, NARROW_LANES).legal_at(long, LONG_LANES);
    rules.on(&[MUL, ASHR, ROTATE_RIGHT]).legal_at(narrow, &[V8S16]).legal_at(long, LONG_LANES);
    rules.on(&[SHL_LANES, LSHR_LANES, ASHR_LANES]).legal_at(long, LONG_LANES);
    rules.on(&[UMUL_HIGH]).legal_at(narrow, &[V8S16]).legal_at(long, &[V4S32]);
    rules.on(&[SMUL_HIGH]).legal_at(narrow, &[V8S16]);
    rules.on(&[UMUL_HALVES]).legal_at(long, &[V2S64]);
    rules
        .on(&[SADD_SAT, UADD_SAT, SSUB_SAT, USUB_SAT, UAVERAGE_UP, SNARROW_SAT])
        .legal_at(narrow, NARROW_LANES);
    rules.on(&[SUNARROW_SAT]).legal_at(narrow, if has_sse41 { NARROW_LANES } else { &[V16S8] });
    rules.on(&[SUM_DISTANCES]).legal_at(narrow, &[V2S64]);
    rules.on(&[SMUL_PAIRS]).legal_at(narrow, &[V4S32]);
    rules.on(&[USDOT]).legal_at(only_if(target.has(cpu::AVXVNNI), below_512(all)), &[V4S32]);
    rules.on(&[UMIN, UMAX]).legal_at(narrow, &[V16S8]);
    rules.on(&[SMIN, SMAX]).legal_at(narrow, &[V8S16]);
    if has_ssse3 {
        rules.on(&[ABS]).legal_at(narrow, NARROW_LANES).legal_at(long, &[V4S32]);
        rules.on(&[COUNT_ONES]).legal_at(narrow, &[V16S8]);
    }
    if has_sse41 {
        rules.on(&[SMIN, SMAX, UMIN, UMAX]).legal_at(narrow, NARROW_LANES).legal_at(long, &[V4S32]);
        rules.on(&[ZEXT_LANES, SEXT_LANES]).legal_at(narrow, &[V8S16]).legal_at(long, LONG_LANES);
        rules.on(&[FLOOR, CEIL, FTRUNC, FRINT, FNEARBY, FROUND_EVEN]).legal_at(all, FLOAT_LANES);
    }

    rules.on(&[FADD, FSUB, FMUL, FDIV, FSQRT, FNEG, FABS]).legal_at(all, FLOAT_LANES);
    rules.on(&[FLOAT_TO_S32, S32_TO_FLOAT]).legal_at(all, FLOAT_LANES);
    rules.on(&[FCONVERT]).legal_at(only_if(target.has(cpu::F16C), below_512(all)), &[V8S16]);
    rules.on(&[FMA]).legal_at(only_if(target.has(cpu::FMA), all), FLOAT_LANES);
    rules
        .on(&[MASKED_LOAD, MASKED_STORE])
        .legal_at(only_if(target.has(cpu::AVX), all), &Ty::VECTORS[2..]);
    rules.on(&[GATHER]).legal_at(only_if(target.has(cpu::AVX2), all), &Ty::VECTORS[2..]);
}

/// What AVX-512 adds.
fn with_masks(target: &Subtarget, rules: &mut Rules) {
    let evex = Widths::of(target).evex;
    let with = |feature| only_if(target.has(feature), evex);
    let (narrow, wider_lanes) = (with(cpu::AVX512BW), &Ty::VECTORS[2..]);
    rules
        .on(&[TO_MASK, MASKED_LOAD, MASKED_STORE])
        .legal_at(evex, wider_lanes)
        .legal_at(narrow, NARROW_LANES);
    rules
        .on(&[EXPAND_LOAD, COMPRESS_STORE])
        .legal_at(evex, wider_lanes)
        .legal_at(with(cpu::AVX512VBMI2), NARROW_LANES);
    rules.on(&[USDOT]).legal_at(with(cpu::AVX512VNNI), &[V4S32]);
    rules.on(&[SCATTER]).legal_at(evex, wider_lanes);
    rules.on(&[TRUNC_LANES]).legal_at(evex, LONG_LANES).legal_at(narrow, &[V8S16]);
    rules.on(&[SMIN, SMAX, UMIN, UMAX, ABS, ROTATE_LANES]).legal_at(evex, LONG_LANES);
    rules.on(&[SHL_LANES, LSHR_LANES, ASHR_LANES]).legal_at(narrow, &[V8S16]);
    rules.on(&[LEADING_ZEROS]).legal_at(with(cpu::AVX512CD), LONG_LANES);
    rules
        .on(&[COUNT_ONES])
        .legal_at(with(cpu::AVX512VPOPCNTDQ), LONG_LANES)
        .legal_at(with(cpu::AVX512BITALG), NARROW_LANES);
    rules.on(&[U32_TO_FLOAT, FLOAT_TO_U32]).legal_at(evex, &[V4F32]);
    rules
        .on(&[S64_TO_FLOAT, U64_TO_FLOAT, FLOAT_TO_S64, FLOAT_TO_U64])
        .legal_at(with(cpu::AVX512DQ), &[V2F64]);
}
