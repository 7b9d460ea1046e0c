//! What lowering, selection and encoding agree on about SVE.
//!
//! A constant of a scalable type is the 64 bits that a vector repeats, or the 16 that a predicate does.
//!
//! The pattern of a row has a letter for the result, `=`, and one for each source.
//!
//! | Letter | Type |
//! |---|---|
//! | `V` | A vector with the instruction's own size of lane |
//! | `W`, `H`, `Q` | One whose lanes have twice, half or a quarter of that size |
//! | `h`, `s`, `d`, `y` | One with lanes of 16, 32 or 64 bits, or of `bfloat` |
//! | `P`, `B` | A predicate for the instruction's lanes, or any |
//! | `w`, `x`, `r` | An `i32`, an `i64` or one lane, in a general register |
//! | `L`, `U` | One lane or an `i64`, in a vector register |
//! | `c`, `i` | A constant that fits its field, or that is a lane of 128 bits |
//! | `e` | A constant number of lanes, which the field has in bytes |
//! | `<`, `>` | A constant by which lanes can shift that way |
//! | `t`, `T` | A turn of 90 or 270 degrees, or of any multiple of 90 |

use mir::{Function, Lane, Operand, Ty};

use super::shapes::integers;
use super::table::Op;

/// Types for any vector and any predicate.
pub const Z: Ty = Ty::V16S8.scalable();
pub const P: Ty = Z.with_lane(Lane::S1);

/// The predicate that is on for lanes of every size.
pub const ALL: Operand = Operand::ALL_ONES;
/// The patterns of `ptrue` and `cnt` for the first lane, and for all.
pub const FIRST_LANE: i16 = 1;
pub const EVERY_LANE: i16 = 31;

/// The type that marks a `ptest` whose governing predicate has its first lane on.
pub const FIRST_OF_ALL: Ty = Ty::V2S64;

/// The loads and stores of two, three and four interleaved vectors.
pub const STRUCTURES: [[Op; 2]; 3] =
    [[Op::ZLd2, Op::ZSt2], [Op::ZLd3, Op::ZSt3], [Op::ZLd4, Op::ZSt4]];

impl Op {
    /// Whether it is an instruction of SVE, or the pseudo-instruction that only stands for some.
    #[inline]
    pub fn is_scalable(self) -> bool {
        (Self::ZDup as usize..Self::Constant as usize).contains(&(self as usize))
            || self == Self::Weave
    }
}

/// The type of an instruction whose lanes have `bits`.
pub fn sized(bits: u32) -> Ty {
    integers(bits, 128)
}

/// The predicate that is on for each of so many lanes, and has no other bit set.
pub fn each_of(lanes: u32) -> i16 {
    (0xffff / ((1u32 << (16 / lanes)) - 1)) as i16
}

pub fn is_all_on(function: &Function, predicate: Operand, lanes: u32) -> bool {
    function.constant(predicate).is_some_and(|bits| bits as i16 & each_of(lanes) == each_of(lanes))
}

/// The 64 bits that have `lane` in each lane of `bits`.
pub fn repeat(lane: i64, bits: u32) -> i64 {
    let mask = u64::MAX >> (64 - bits);
    ((lane as u64 & mask) * (u64::MAX / mask)) as i64
}

/// The inverse, sign-extended.
pub fn repeated(word: i64, bits: u32) -> Option<i64> {
    let lane = word << (64 - bits) >> (64 - bits);
    (repeat(lane, bits) == word).then_some(lane)
}

/// The type of the register for an operand of this letter, or nothing for a constant.
pub fn register_type(letter: u8, ty: Ty) -> Option<Ty> {
    Some(match (letter, ty.lane_bits()) {
        (b'c' | b'i' | b'e' | b'<' | b'>' | b't' | b'T', _) => return None,
        (b'P' | b'B', _) => P,
        (b'x', _) | (b'r', 64) => Ty::S64,
        (b'w' | b'r', _) => Ty::S32,
        (b'U', _) | (b'L', 64) => Ty::F64,
        (b'L', _) => Ty::F32,
        _ => Z,
    })
}
