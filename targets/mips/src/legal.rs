//! What MIPS32 does directly.

use lower::Rounding::*;
use lower::{RoundingField, Rules};
use mir::op::*;
use mir::types::{F32, F64, S32};

use crate::subtarget::Subtarget;

pub fn rules(cpu: &Subtarget) -> Rules {
    let floats = [F32, F64];
    let mut rules = Rules::new(S32, if cpu.has_fpu() { &floats } else { &[] });

    // A word at any alignment takes `lwl` and `lwr`. Nothing else may be misaligned.
    rules.min_align[F32.index()] = 4;
    rules.min_align[F64.index()] = 8;
    rules.min_align_of_halves = 2;
    rules.chains_frames = false;
    rules.min_atomic_bytes = 4;
    rules.max_inline_moves = 8;
    rules.call_counter = Some(("_mcount", true));
    rules.rounding = RoundingField { shift: 0, modes: [ToNearest, TowardZero, Upward, Downward] };

    rules.on(&[SDIV, UDIV, SREM, UREM, UMUL_HIGH, SMUL_HIGH, UMUL_WIDE]).legal(&[S32]);
    rules.on(&[LEADING_ZEROS, FENCE, PREFETCH]).legal(&[S32]);
    rules.on(&[ROTATE_RIGHT, BYTE_SWAP]).legal_if(cpu.has_r2(), &[S32]);
    rules.on(&[COMPARE_EXCHANGE, ATOMIC_SWAP, ATOMIC_ADD]).legal(&[S32]);
    rules.on(&[ATOMIC_AND, ATOMIC_OR, ATOMIC_XOR]).legal(&[S32]);

    rules.on(&[FSQRT, FLOAT_TO_S32, S32_TO_FLOAT]).legal(&floats);
    rules.on(&[FNEG, FABS]).legal_if(cpu.abs2008, &floats);
    rules.on(&[FLOAT_TO_BITS, BITS_TO_FLOAT]).legal(&[F32]);
    rules.on(&[FLOAT_TO_BITS_PAIR, BITS_PAIR_TO_FLOAT]).legal_if(cpu.moves_upper_halves(), &[F64]);
    rules
}
