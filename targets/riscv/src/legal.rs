//! What RISC-V does directly.

use ir::FloatKind;
use lower::{Rules, UpperHalf};
use mir::op::*;
use mir::types::{F32, F64, S32, S64};

use crate::features::*;
use crate::subtarget::Subtarget;

pub fn rules(cpu: &Subtarget) -> Rules {
    let word = cpu.platform.word;
    let (integers, floats) = ([S32, word], [F32, F64]);
    let mut rules = Rules::new(word, &floats[..usize::from(cpu.has(F)) + usize::from(cpu.has(D))]);
    rules.stack_align = cpu.platform.stack_align();
    rules.long_double = FloatKind::Quad;
    rules.frame_record_offset = -2 * word.bytes() as i8;
    rules.call_counter = Some(("_mcount", true));
    rules.max_inline_moves = 8;
    rules.min_atomic_bytes = 4;
    // Without a multiplier, a reciprocal would take several calls in place of one.
    rules.divides_cheaply = !cpu.has(ZMMUL);
    if word == S64 {
        rules.upper_half = UpperHalf::Sign;
    }
    if cpu.has(FORCED_ATOMICS) {
        rules.max_sync_bytes = word.bytes() as u8;
    }
    if !cpu.has(UNALIGNED) {
        rules.min_align_of_halves = 2;
        for ty in [S32, S64, F32, F64] {
            rules.min_align[ty.index()] = ty.bytes() as u8;
        }
    }

    rules.on(&[SDIV, UDIV, SREM, UREM]).legal_if(cpu.has(M), &integers);
    rules.on(&[UMUL_HIGH]).legal_if(cpu.has(ZMMUL), &integers);
    rules.on(&[SMUL_HIGH]).legal_if(cpu.has(ZMMUL), &[word]);
    let counts_zeros = cpu.has(ZBB) || cpu.counts_by_exponent;
    rules.on(&[LEADING_ZEROS, TRAILING_ZEROS]).legal_if(counts_zeros, &integers);
    rules.on(&[COUNT_ONES]).legal_if(cpu.has(ZBB), &integers);
    rules.on(&[ROTATE_RIGHT, BYTE_SWAP, SMIN, SMAX, UMIN, UMAX]).legal_if(cpu.has(ZBB), &integers);

    rules.on(&[FENCE]).legal(&[word]);
    rules.on(&[COMPARE_EXCHANGE]).legal_if(cpu.has(ZALRSC), &integers);
    rules.on(&[ATOMIC_SWAP, ATOMIC_ADD, ATOMIC_AND]).legal_if(cpu.has(A), &integers);
    rules.on(&[ATOMIC_OR, ATOMIC_XOR]).legal_if(cpu.has(A), &integers);

    rules.on(&[FNEG, FABS, FSQRT, FMA, FMIN, FMAX]).legal(&floats);
    rules.on(&[FLOAT_TO_S32, FLOAT_TO_U32, S32_TO_FLOAT, U32_TO_FLOAT]).legal(&floats);
    rules
        .on(&[FLOAT_TO_S64, FLOAT_TO_U64, S64_TO_FLOAT, U64_TO_FLOAT])
        .legal_if(word == S64, &floats);
    rules.on(&[FLOAT_TO_BITS, BITS_TO_FLOAT]).legal(&[F32]).legal_if(word == S64, &[F64]);
    rules
}
