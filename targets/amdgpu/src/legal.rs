//! What the instructions do directly.

use ir::Align;
use lower::Rules;
use mir::op::*;
use mir::types::*;

pub fn rules() -> Rules {
    let mut rules = Rules::new(S64, &[F32, F64]);
    rules.stack_align = Align::covering(16);
    rules.min_atomic_bytes = 4;
    rules.max_inline_moves = 32;
    rules.chains_frames = false;
    // A flat access finds its space before it adds its offset.
    rules.offsets_wrap = false;
    rules.has_spaces = true;
    rules.has_lane_masks = true;
    rules.has_half_routines = true;

    rules.on(&[UMUL_HIGH, SMUL_HIGH, SMIN, SMAX, UMIN, UMAX, ROTATE_RIGHT]).legal(&[S32]);
    rules.on(&[LEADING_ZEROS, TRAILING_ZEROS, COUNT_ONES, BYTE_SWAP, BIT_REVERSE]).legal(&[S32]);
    rules.on(&[FENCE, COMPARE_EXCHANGE]).legal(&[S32, S64]);
    rules.on(&[FNEG, FABS, FMA, FMIN, FMAX, FLOOR, CEIL, FTRUNC, FRINT]).legal(&[F32, F64]);
    rules.on(&[FLOAT_TO_S32, FLOAT_TO_U32, S32_TO_FLOAT, U32_TO_FLOAT]).legal(&[F32, F64]);
    rules.on(&[FLOAT_TO_BITS, BITS_TO_FLOAT]).legal(&[F32, F64]);
    rules
}
