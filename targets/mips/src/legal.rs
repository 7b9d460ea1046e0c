//! What MIPS does directly.

use ir::FloatKind;
use lower::Rounding::*;
use lower::{RoundingField, Rules, UpperHalf};
use mir::op::*;
use mir::types::{F32, F64, S32};

use crate::subtarget::Subtarget;

pub fn rules(cpu: &Subtarget) -> Rules {
    let (integers, floats) = ([S32, cpu.word], [F32, F64]);
    let mut rules = Rules::new(cpu.word, if cpu.has_fpu() { &floats } else { &[] });

    // An integer of 4 or 8 bytes at any alignment takes two accesses, as `lwl` and `lwr` are.
    // Nothing else may be misaligned.
    rules.min_align[F32.index()] = 4;
    rules.min_align[F64.index()] = 8;
    rules.min_align_of_halves = 2;
    rules.chains_frames = false;
    rules.min_atomic_bytes = 4;
    rules.max_inline_moves = 8;
    rules.call_counter = Some(("_mcount", true));
    rules.rounding = RoundingField { shift: 0, modes: [ToNearest, TowardZero, Upward, Downward] };

    rules.on(&[SDIV, UDIV, SREM, UREM, UMUL_HIGH, SMUL_HIGH, UMUL_WIDE]).legal(&integers);
    rules.on(&[LEADING_ZEROS, FENCE, PREFETCH]).legal(&integers);
    rules.on(&[ROTATE_RIGHT, BYTE_SWAP]).legal_if(cpu.has_r2(), &integers);
    rules.on(&[COMPARE_EXCHANGE, ATOMIC_SWAP, ATOMIC_ADD]).legal(&integers);
    rules.on(&[ATOMIC_AND, ATOMIC_OR, ATOMIC_XOR]).legal(&integers);

    rules.on(&[FSQRT, FLOAT_TO_S32, S32_TO_FLOAT]).legal(&floats);
    rules.on(&[FNEG, FABS]).legal_if(cpu.abs2008, &floats);
    rules.on(&[FLOAT_TO_BITS, BITS_TO_FLOAT]).legal(&[F32]);
    if cpu.is_64_bit() {
        (rules.upper_half, rules.long_double) = (UpperHalf::Sign, FloatKind::Quad);
        rules.on(&[FLOAT_TO_S64, S64_TO_FLOAT, FLOAT_TO_BITS, BITS_TO_FLOAT]).legal(&floats);
    } else if cpu.moves_upper_halves() {
        rules.on(&[FLOAT_TO_BITS_PAIR, BITS_PAIR_TO_FLOAT]).legal(&[F64]);
    }
    rules
}
