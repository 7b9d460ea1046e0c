//! The instructions, by the names that the specification gives them.

use std::sync::LazyLock;

use mir::op::*;
use mir::{Opcode, Ty};

/// An opcode. The high four bits choose one of [`PREFIXES`], or none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Op(pub u16);

const PREFIXES: [u8; 3] = [0xfc, 0xfd, 0xfe];
const MISC: u16 = 0x1000;
const SIMD: u16 = 0x2000;
const ATOMIC: u16 = 0x3000;

/// The [`Op`] of a name, which does not compile if there is none.
macro_rules! op {
    ($first:ident $(. $rest:ident)*) => {
        const { $crate::inst::Op::named(concat!(stringify!($first) $(, ".", stringify!($rest))*)).unwrap() }
    };
}
pub(crate) use op;

macro_rules! runs {
    ($($code:expr => $($first:ident $(. $rest:ident)*)*;)*) => {
        &[$(($code, &[$(concat!(stringify!($first) $(, ".", stringify!($rest))*)),*])),*]
    };
}

/// Each run has consecutive opcodes.
static RUNS: &[(u16, &[&str])] = runs! {
    0x00 => unreachable nop block loop if else try catch throw rethrow throw_ref end br br_if
        br_table return call call_indirect return_call return_call_indirect;
    0x18 => delegate catch_all drop select;
    0x1f => try_table local.get local.set local.tee global.get global.set;
    0x28 => i32.load i64.load f32.load f64.load i32.load8_s i32.load8_u i32.load16_s i32.load16_u
        i64.load8_s i64.load8_u i64.load16_s i64.load16_u i64.load32_s i64.load32_u
        i32.store i64.store f32.store f64.store i32.store8 i32.store16 i64.store8 i64.store16
        i64.store32 memory.size memory.grow i32.const i64.const f32.const f64.const;
    0x45 => i32.eqz i32.eq i32.ne i32.lt_s i32.lt_u i32.gt_s i32.gt_u i32.le_s i32.le_u i32.ge_s
        i32.ge_u i64.eqz i64.eq i64.ne i64.lt_s i64.lt_u i64.gt_s i64.gt_u i64.le_s i64.le_u
        i64.ge_s i64.ge_u f32.eq f32.ne f32.lt f32.gt f32.le f32.ge f64.eq f64.ne f64.lt f64.gt
        f64.le f64.ge;
    0x67 => i32.clz i32.ctz i32.popcnt i32.add i32.sub i32.mul i32.div_s i32.div_u i32.rem_s
        i32.rem_u i32.and i32.or i32.xor i32.shl i32.shr_s i32.shr_u i32.rotl i32.rotr i64.clz
        i64.ctz i64.popcnt i64.add i64.sub i64.mul i64.div_s i64.div_u i64.rem_s i64.rem_u i64.and
        i64.or i64.xor i64.shl i64.shr_s i64.shr_u i64.rotl i64.rotr;
    0x8b => f32.abs f32.neg f32.ceil f32.floor f32.trunc f32.nearest f32.sqrt f32.add f32.sub
        f32.mul f32.div f32.min f32.max f32.copysign f64.abs f64.neg f64.ceil f64.floor f64.trunc
        f64.nearest f64.sqrt f64.add f64.sub f64.mul f64.div f64.min f64.max f64.copysign;
    0xa7 => i32.wrap_i64 i32.trunc_f32_s i32.trunc_f32_u i32.trunc_f64_s i32.trunc_f64_u
        i64.extend_i32_s i64.extend_i32_u i64.trunc_f32_s i64.trunc_f32_u i64.trunc_f64_s
        i64.trunc_f64_u f32.convert_i32_s f32.convert_i32_u f32.convert_i64_s f32.convert_i64_u
        f32.demote_f64 f64.convert_i32_s f64.convert_i32_u f64.convert_i64_s f64.convert_i64_u
        f64.promote_f32 i32.reinterpret_f32 i64.reinterpret_f64 f32.reinterpret_i32
        f64.reinterpret_i64 i32.extend8_s i32.extend16_s i64.extend8_s i64.extend16_s
        i64.extend32_s;

    MISC => i32.trunc_sat_f32_s i32.trunc_sat_f32_u i32.trunc_sat_f64_s i32.trunc_sat_f64_u
        i64.trunc_sat_f32_s i64.trunc_sat_f32_u i64.trunc_sat_f64_s i64.trunc_sat_f64_u;
    MISC + 0x0a => memory.copy memory.fill;

    SIMD => v128.load;
    SIMD + 0x0b => v128.store v128.const i8x16.shuffle i8x16.swizzle i8x16.splat i16x8.splat
        i32x4.splat i64x2.splat f32x4.splat f64x2.splat i8x16.extract_lane_s i8x16.extract_lane_u
        i8x16.replace_lane i16x8.extract_lane_s i16x8.extract_lane_u i16x8.replace_lane
        i32x4.extract_lane i32x4.replace_lane i64x2.extract_lane i64x2.replace_lane
        f32x4.extract_lane f32x4.replace_lane f64x2.extract_lane f64x2.replace_lane;
    SIMD + 0x23 => i8x16.eq i8x16.ne i8x16.lt_s i8x16.lt_u i8x16.gt_s i8x16.gt_u i8x16.le_s
        i8x16.le_u i8x16.ge_s i8x16.ge_u i16x8.eq i16x8.ne i16x8.lt_s i16x8.lt_u i16x8.gt_s
        i16x8.gt_u i16x8.le_s i16x8.le_u i16x8.ge_s i16x8.ge_u i32x4.eq i32x4.ne i32x4.lt_s
        i32x4.lt_u i32x4.gt_s i32x4.gt_u i32x4.le_s i32x4.le_u i32x4.ge_s i32x4.ge_u f32x4.eq
        f32x4.ne f32x4.lt f32x4.gt f32x4.le f32x4.ge f64x2.eq f64x2.ne f64x2.lt f64x2.gt f64x2.le
        f64x2.ge v128.not v128.and v128.andnot v128.or v128.xor v128.bitselect v128.any_true;
    SIMD + 0x5e => f32x4.demote_f64x2_zero f64x2.promote_low_f32x4 i8x16.abs i8x16.neg i8x16.popcnt
        i8x16.all_true i8x16.bitmask i8x16.narrow_i16x8_s i8x16.narrow_i16x8_u f32x4.ceil
        f32x4.floor f32x4.trunc f32x4.nearest i8x16.shl i8x16.shr_s i8x16.shr_u i8x16.add
        i8x16.add_sat_s i8x16.add_sat_u i8x16.sub i8x16.sub_sat_s i8x16.sub_sat_u f64x2.ceil
        f64x2.floor i8x16.min_s i8x16.min_u i8x16.max_s i8x16.max_u f64x2.trunc i8x16.avgr_u
        i16x8.extadd_pairwise_i8x16_s i16x8.extadd_pairwise_i8x16_u i32x4.extadd_pairwise_i16x8_s
        i32x4.extadd_pairwise_i16x8_u;
    SIMD + 0x80 => i16x8.abs i16x8.neg i16x8.q15mulr_sat_s i16x8.all_true i16x8.bitmask
        i16x8.narrow_i32x4_s i16x8.narrow_i32x4_u i16x8.extend_low_i8x16_s
        i16x8.extend_high_i8x16_s i16x8.extend_low_i8x16_u i16x8.extend_high_i8x16_u i16x8.shl
        i16x8.shr_s i16x8.shr_u i16x8.add i16x8.add_sat_s i16x8.add_sat_u i16x8.sub i16x8.sub_sat_s
        i16x8.sub_sat_u f64x2.nearest i16x8.mul i16x8.min_s i16x8.min_u i16x8.max_s i16x8.max_u;
    SIMD + 0x9b => i16x8.avgr_u;
    SIMD + 0xa0 => i32x4.abs;
    SIMD + 0xa3 => i32x4.all_true i32x4.bitmask;
    SIMD + 0xa7 => i32x4.extend_low_i16x8_s i32x4.extend_high_i16x8_s i32x4.extend_low_i16x8_u
        i32x4.extend_high_i16x8_u i32x4.shl i32x4.shr_s i32x4.shr_u i32x4.add;
    SIMD + 0xb1 => i32x4.sub;
    SIMD + 0xb5 => i32x4.mul i32x4.min_s i32x4.min_u i32x4.max_s i32x4.max_u i32x4.dot_i16x8_s;
    SIMD + 0xc0 => i64x2.abs;
    SIMD + 0xc3 => i64x2.all_true i64x2.bitmask;
    SIMD + 0xc7 => i64x2.extend_low_i32x4_s i64x2.extend_high_i32x4_s i64x2.extend_low_i32x4_u
        i64x2.extend_high_i32x4_u i64x2.shl i64x2.shr_s i64x2.shr_u i64x2.add;
    SIMD + 0xd1 => i64x2.sub;
    SIMD + 0xd5 => i64x2.mul i64x2.eq i64x2.ne i64x2.lt_s i64x2.gt_s i64x2.le_s i64x2.ge_s;
    SIMD + 0xe0 => f32x4.abs f32x4.neg;
    SIMD + 0xe3 => f32x4.sqrt f32x4.add f32x4.sub f32x4.mul f32x4.div f32x4.min f32x4.max
        f32x4.pmin f32x4.pmax f64x2.abs f64x2.neg;
    SIMD + 0xef => f64x2.sqrt f64x2.add f64x2.sub f64x2.mul f64x2.div f64x2.min f64x2.max
        f64x2.pmin f64x2.pmax i32x4.trunc_sat_f32x4_s i32x4.trunc_sat_f32x4_u f32x4.convert_i32x4_s
        f32x4.convert_i32x4_u i32x4.trunc_sat_f64x2_s_zero i32x4.trunc_sat_f64x2_u_zero
        f64x2.convert_low_i32x4_s f64x2.convert_low_i32x4_u;
    SIMD + 0x100 => i8x16.relaxed_swizzle i32x4.relaxed_trunc_f32x4_s i32x4.relaxed_trunc_f32x4_u
        i32x4.relaxed_trunc_f64x2_s_zero i32x4.relaxed_trunc_f64x2_u_zero f32x4.relaxed_madd
        f32x4.relaxed_nmadd f64x2.relaxed_madd f64x2.relaxed_nmadd i8x16.relaxed_laneselect
        i16x8.relaxed_laneselect i32x4.relaxed_laneselect i64x2.relaxed_laneselect
        f32x4.relaxed_min f32x4.relaxed_max f64x2.relaxed_min f64x2.relaxed_max
        i16x8.relaxed_q15mulr_s i16x8.relaxed_dot_i8x16_i7x16_s i32x4.relaxed_dot_i8x16_i7x16_add_s;

    ATOMIC => memory.atomic.notify memory.atomic.wait32 memory.atomic.wait64 atomic.fence;
    ATOMIC + 0x10 => i32.atomic.load i64.atomic.load i32.atomic.load8_u i32.atomic.load16_u;
    ATOMIC + 0x17 => i32.atomic.store i64.atomic.store i32.atomic.store8 i32.atomic.store16;
    ATOMIC + 0x1e => i32.atomic.rmw.add i64.atomic.rmw.add i32.atomic.rmw8.add_u
        i32.atomic.rmw16.add_u;
    ATOMIC + 0x2c => i32.atomic.rmw.and i64.atomic.rmw.and i32.atomic.rmw8.and_u
        i32.atomic.rmw16.and_u;
    ATOMIC + 0x33 => i32.atomic.rmw.or i64.atomic.rmw.or i32.atomic.rmw8.or_u i32.atomic.rmw16.or_u;
    ATOMIC + 0x3a => i32.atomic.rmw.xor i64.atomic.rmw.xor i32.atomic.rmw8.xor_u
        i32.atomic.rmw16.xor_u;
    ATOMIC + 0x41 => i32.atomic.rmw.xchg i64.atomic.rmw.xchg i32.atomic.rmw8.xchg_u
        i32.atomic.rmw16.xchg_u;
    ATOMIC + 0x48 => i32.atomic.rmw.cmpxchg i64.atomic.rmw.cmpxchg i32.atomic.rmw8.cmpxchg_u
        i32.atomic.rmw16.cmpxchg_u;
};

impl Op {
    pub fn is_atomic(self) -> bool {
        self.0 >= ATOMIC
    }

    pub const fn named(name: &str) -> Option<Self> {
        let (name, mut run) = (name.as_bytes(), 0);
        while run < RUNS.len() {
            let ((first, names), mut index) = (RUNS[run], 0);
            while index < names.len() {
                let (other, mut at) = (names[index].as_bytes(), name.len());
                while other.len() == name.len() && at > 0 && other[at - 1] == name[at - 1] {
                    at -= 1;
                }
                if at == 0 {
                    return Some(Self(first + index as u16));
                }
                index += 1;
            }
            run += 1;
        }
        None
    }

    pub fn name(self) -> &'static str {
        let (first, names) = RUNS[RUNS.partition_point(|run| run.0 <= self.0) - 1];
        names[usize::from(self.0 - first)]
    }

    /// The one that stands so many places further in its run.
    pub const fn after(self, places: u16) -> Self {
        Self(self.0 + places)
    }

    /// Its prefix, and the number that follows that.
    #[inline]
    pub fn prefixed(self) -> Option<(u8, u16)> {
        Some((PREFIXES[usize::from(self.0 >> 12).checked_sub(1)?], self.0 & 0xfff))
    }
}

/// The types that instructions are named after.
pub const SHAPES: [(Ty, &str); 10] = [
    (Ty::S32, "i32"),
    (Ty::S64, "i64"),
    (Ty::F32, "f32"),
    (Ty::F64, "f64"),
    (Ty::V16S8, "i8x16"),
    (Ty::V8S16, "i16x8"),
    (Ty::V4S32, "i32x4"),
    (Ty::V2S64, "i64x2"),
    (Ty::V4F32, "f32x4"),
    (Ty::V2F64, "f64x2"),
];

/// The place of a legal type in [`SHAPES`].
#[inline]
pub fn shape(ty: Ty) -> usize {
    const PLACES: [u8; Ty::COUNT] = {
        let (mut places, mut at) = ([0; Ty::COUNT], 0);
        while at < SHAPES.len() {
            places[SHAPES[at].0.index()] = at as u8;
            at += 1;
        }
        places
    };
    PLACES[ty.index()].into()
}

/// The generic opcodes that are one instruction, by what follows the type in its name. A pair has
/// the opcode for integers, then that for floats.
fn generic_opcodes(name: &str) -> Option<[Opcode; 2]> {
    let same = |opcode| [opcode; 2];
    Some(match name {
        "add" => [ADD, FADD],
        "sub" => [SUB, FSUB],
        "mul" => [MUL, FMUL],
        "abs" => [ABS, FABS],
        "div" => same(FDIV),
        "div_s" => same(SDIV),
        "div_u" => same(UDIV),
        "rem_s" => same(SREM),
        "rem_u" => same(UREM),
        "and" => same(AND),
        "or" => same(OR),
        "xor" => same(XOR),
        "shl" => same(SHL),
        "shr_s" => same(ASHR),
        "shr_u" => same(LSHR),
        "rotr" => same(ROTATE_RIGHT),
        "clz" => same(LEADING_ZEROS),
        "ctz" => same(TRAILING_ZEROS),
        "popcnt" => same(COUNT_ONES),
        "min_s" => same(SMIN),
        "min_u" => same(UMIN),
        "max_s" => same(SMAX),
        "max_u" => same(UMAX),
        "add_sat_s" => same(SADD_SAT),
        "add_sat_u" => same(UADD_SAT),
        "sub_sat_s" => same(SSUB_SAT),
        "sub_sat_u" => same(USUB_SAT),
        "neg" => same(FNEG),
        "sqrt" => same(FSQRT),
        "ceil" => same(CEIL),
        "floor" => same(FLOOR),
        "trunc" => same(FTRUNC),
        "nearest" => same(FRINT),
        "splat" => same(SPLAT),
        "bitmask" => same(SIGN_MASK),
        "extract_lane" | "extract_lane_u" => same(EXTRACT_LANE),
        "replace_lane" => same(INSERT_LANE),
        "convert_i32_s" | "convert_i32x4_s" | "convert_low_i32x4_s" => same(S32_TO_FLOAT),
        "convert_i32_u" | "convert_i32x4_u" | "convert_low_i32x4_u" => same(U32_TO_FLOAT),
        "convert_i64_s" => same(S64_TO_FLOAT),
        "convert_i64_u" => same(U64_TO_FLOAT),
        "reinterpret_i32" | "reinterpret_i64" => same(BITS_TO_FLOAT),
        "demote_f64" | "promote_f32" | "demote_f64x2_zero" | "promote_low_f32x4" => same(FCONVERT),
        "eq" => same(COMPARE),
        _ => return None,
    })
}

/// By generic opcode and [`shape`], the instruction that does it. That of `COMPARE` is the first of
/// the type's comparisons.
pub type Natives = [[Option<Op>; SHAPES.len()]; Opcode::FIRST_TARGET];

pub static NATIVES: LazyLock<Natives> = LazyLock::new(|| {
    let mut natives = [[None; SHAPES.len()]; Opcode::FIRST_TARGET];
    for (name, code) in RUNS.iter().flat_map(|run| run.1.iter().zip(run.0..)) {
        let Some((prefix, rest)) = name.split_once('.') else { continue };
        let Some(opcodes) = generic_opcodes(rest) else { continue };
        let is_float = prefix.starts_with('f');
        for (at, &(ty, own)) in SHAPES.iter().enumerate() {
            // An integer's `neg` is not `FNEG`.
            if (prefix == own || prefix == "v128" && ty.is_vector()) && (is_float || rest != "neg")
            {
                natives[opcodes[usize::from(is_float)].index()][at] = Some(Op(code));
            }
        }
    }
    natives
});
