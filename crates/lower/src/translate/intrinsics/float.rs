//! Intrinsics on floats.

use basis::FpContract;
use ir::{Align, BinaryOp, CastOp, FloatKind};
use mir::{Cond, LowType, Operand, SlotKind, Ty, op};

use super::{Intrinsic, Site, build, each_lane};
use crate::abi::Extension;
use crate::legalize::floats::{self, arithmetic, encoding};
use crate::legalize::vectors::masks;
use crate::{Builder, FloatFunction, Memory, Rounding, libm};

macro_rules! unary {
    ($name:literal $(, $opcode:expr)?) => {
        build($name, "F=F", |b, site| apply::<1>(b, site, libm!($name $(, $opcode)?)))
    };
}

const HALF: LowType = LowType::float(FloatKind::Half);

pub(super) const TABLE: &[Intrinsic] = &[
    build("fabs", "F=F", |b, site| arithmetic::absolute(b, site.ty(), site.arguments[0].1)),
    build("copysign", "F=FF", |b, site| {
        arithmetic::copy_sign(b, site.ty(), site.arguments[0].1, site.arguments[1].1)
    }),
    build("fma", "F=FFF", |b, site| apply::<3>(b, site, libm!("fma", op::FMA))),
    build("fmuladd", "F=FFF", multiply_add),
    build("minnum", "F=FF", |b, site| number_wins(b, site, libm!("fmin", op::FMIN), Cond::FOlt)),
    build("maxnum", "F=FF", |b, site| number_wins(b, site, libm!("fmax", op::FMAX), Cond::FOgt)),
    build("minimum", "F=FF", |b, site| extreme(b, site, Cond::FOlt)),
    build("maximum", "F=FF", |b, site| extreme(b, site, Cond::FOgt)),
    build("pow", "F=FF", |b, site| apply::<2>(b, site, libm!("pow"))),
    build("atan2", "F=FF", |b, site| apply::<2>(b, site, libm!("atan2"))),
    build("arithmetic.fence", "F=F", |_, site| site.arguments[0].1),
    each_lane("powi", "F=Fn", |b, site| {
        arithmetic::power(b, kind(site), site.arguments[0].1, site.arguments[1])
    }),
    each_lane("ldexp", "F=FJ", |b, site| {
        let name = |b: &mut Builder, kind| floats::libm_name(b, libm!("ldexp"), kind);
        arithmetic::with_int(b, name, kind(site), site.arguments[0].1, site.arguments[1])
    }),
    each_lane("minimumnum", "F=FF", |b, site| extreme_number(b, site, Cond::FOlt)),
    each_lane("maximumnum", "F=FF", |b, site| extreme_number(b, site, Cond::FOgt)),
    each_lane("is.fpclass", "B=Fn", is_class),
    build("fptosi.sat", "J=F", |b, site| {
        saturated_natively(b, site, true)
            .unwrap_or_else(|| site.build_each_lane(b, |b, site| saturating(b, site, true)))
    }),
    build("fptoui.sat", "J=F", |b, site| {
        saturated_natively(b, site, false)
            .unwrap_or_else(|| site.build_each_lane(b, |b, site| saturating(b, site, false)))
    }),
    each_lane("lround", "J=F", |b, site| rounded(b, site, libm!("lround"), libm!("llround"))),
    each_lane("llround", "J=F", |b, site| rounded(b, site, libm!("lround"), libm!("llround"))),
    each_lane("lrint", "J=F", |b, site| rounded(b, site, libm!("lrint"), libm!("llrint"))),
    each_lane("llrint", "J=F", |b, site| rounded(b, site, libm!("lrint"), libm!("llrint"))),
    each_lane("frexp", "FJ=F", |b, site| with_second_result(b, site, libm!("frexp"))),
    each_lane("modf", "FF=F", |b, site| with_second_result(b, site, libm!("modf"))),
    build("sincos", "FF=F", |b, site| {
        let results = [libm!("sin"), libm!("cos")].map(|function| apply::<1>(b, site, function));
        b.bundle(&results)
    }),
    build("canonicalize", "F=F", |b, site| {
        let one = encoding::power_of_two(b, kind(site), 0);
        let one = b.splat(site.ty(), one);
        b.binary(BinaryOp::FMul, site.ty(), site.arguments[0].1, one)
    }),
    build("convert.from.fp16", "F=n", |b, site| {
        let bits = b.resize(site.ty(), LowType::I16, Extension::Zero, site.arguments[0].1);
        let half = b.bitcast(LowType::I16, HALF, bits);
        b.cast(CastOp::FpExt, HALF, site.results[0], half)
    }),
    build("convert.to.fp16", "n=F", |b, site| {
        let half = b.cast(CastOp::FpTrunc, site.ty(), HALF, site.arguments[0].1);
        let bits = b.bitcast(HALF, LowType::I16, half);
        b.resize(LowType::I16, site.results[0], Extension::Zero, bits)
    }),
    build("get.rounding", "n=", rounding_mode),
    build("flt.rounds", "n=", rounding_mode),
    unary!("sqrt", op::FSQRT),
    unary!("floor", op::FLOOR),
    unary!("ceil", op::CEIL),
    unary!("trunc", op::FTRUNC),
    unary!("round", op::FROUND),
    unary!("rint", op::FRINT),
    unary!("nearbyint", op::FNEARBY),
    unary!("roundeven", op::FROUND_EVEN),
    unary!("sin"),
    unary!("cos"),
    unary!("tan"),
    unary!("asin"),
    unary!("acos"),
    unary!("atan"),
    unary!("sinh"),
    unary!("cosh"),
    unary!("tanh"),
    unary!("exp"),
    unary!("exp2"),
    unary!("exp10"),
    unary!("log"),
    unary!("log2"),
    unary!("log10"),
];

fn kind(site: &Site) -> FloatKind {
    site.ty().float.unwrap_or(FloatKind::Double)
}

fn apply<const N: usize>(b: &mut Builder, site: &Site, function: FloatFunction) -> Operand {
    b.float_function(function, site.ty(), site.values::<N>())
}

fn extreme(b: &mut Builder, site: &Site, cond: Cond) -> Operand {
    arithmetic::extreme(b, cond, site.ty(), site.arguments[0].1, site.arguments[1].1)
}

/// `minnum` and `maxnum`. Floats of 16 bits stay out of libm, since on MIPS the quiet bit that they
/// carry into a `float` marks a signalling NaN.
fn number_wins(b: &mut Builder, site: &Site, function: FloatFunction, cond: Cond) -> Operand {
    let (ty, [x, y]) = (site.ty(), site.values());
    if let Some(result) = function.opcode.and_then(|opcode| b.try_native(opcode, ty, [x, y])) {
        return result;
    } else if ty.bits != 16 && !b.is_packed_data(ty) {
        return apply::<2>(b, site, function);
    }
    let [is_better, other_is_nan] =
        [(cond, x), (Cond::FUno, y)].map(|(cond, value)| b.compare(cond, ty, value, y));
    let takes_first = b.binary(BinaryOp::Or, ty.with_int(1), is_better, other_is_nan);
    masks::select_lanes(b, ty, takes_first, x, y)
}

/// Fused where that is one instruction, as `llc` does.
fn multiply_add(b: &mut Builder, site: &Site) -> Operand {
    let (ty, [x, y, z]) = (site.ty(), site.values());
    let is_native = ty.lane().register().is_some_and(|lane| b.rules.is_legal(op::FMA, lane));
    if is_native && b.options.fp_contract != FpContract::Off {
        return apply::<3>(b, site, libm!("fma", op::FMA));
    }
    let product = b.binary(BinaryOp::FMul, ty, x, y);
    b.binary(BinaryOp::FAdd, ty, product, z)
}

/// Like [`extreme`], but a number wins over a NaN.
fn extreme_number(b: &mut Builder, site: &Site, cond: Cond) -> Operand {
    let (ty, [x, y]) = (site.ty(), site.values());
    let [x, y] = [(x, y), (y, x)].map(|(value, other)| {
        let is_nan = b.compare(Cond::FUno, ty, value, value);
        b.select(ty, is_nan, other, value)
    });
    arithmetic::extreme(b, cond, ty, x, y)
}

/// `FLT_ROUNDS`. The routines that stand in for an FPU round to the nearest.
fn rounding_mode(b: &mut Builder, site: &Site) -> Operand {
    let (ty, field) = (LowType::I32, b.rules.rounding);
    if !b.rules.has_type(Ty::F32) {
        return b.int(site.results[0], Rounding::ToNearest as i64);
    }
    let control = b.define(op::FLOAT_CONTROL, Ty::S32, []);
    let index = b.binary_by(BinaryOp::LShr, ty, control, field.shift.into());
    let index = b.binary_by(BinaryOp::And, ty, index, 3);
    let position = b.binary_by(BinaryOp::Shl, ty, index, 1);
    let table = b.int(ty, field.modes.iter().rev().fold(0, |all, &mode| all << 2 | mode as i64));
    let mode = b.binary(BinaryOp::LShr, ty, table, position);
    let mode = b.binary_by(BinaryOp::And, ty, mode, 3);
    b.resize(ty, site.results[0], Extension::Zero, mode)
}

/// The first argument as a type that libm has.
fn at_least_single(b: &mut Builder, site: &Site) -> (FloatKind, Operand) {
    let kind = if site.ty().bits == 16 { FloatKind::Single } else { kind(site) };
    (kind, b.cast(CastOp::FpExt, site.ty(), LowType::float(kind), site.arguments[0].1))
}

fn rounded(b: &mut Builder, site: &Site, long: FloatFunction, long_long: FloatFunction) -> Operand {
    let (kind, value) = at_least_single(b, site);
    let int = if b.rules.has_short_long { LowType::I32 } else { b.word() };
    let (function, int) =
        if site.results[0].bits <= int.bits { (long, int) } else { (long_long, LowType::I64) };
    let name = floats::libm_name(b, function, kind);
    let result = b.call_runtime(name, Some(int), &[(LowType::float(kind), value)]);
    b.resize(int, site.results[0], Extension::Sign, result)
}

/// A function of libm that stores a second result, which is an `int` or a float.
fn with_second_result(b: &mut Builder, site: &Site, function: FloatFunction) -> Operand {
    let (mut kind, mut value) = at_least_single(b, site);
    if b.rules.has_sparse_libm && kind == FloatKind::Single && site.results[1].is_int() {
        value = b.cast(CastOp::FpExt, LowType::float(kind), LowType::F64, value);
        kind = FloatKind::Double;
    }
    let (ty, name) = (LowType::float(kind), floats::libm_name(b, function, kind));
    let (second, cast) =
        if site.results[1].is_int() { (LowType::I32, CastOp::SExt) } else { (ty, CastOp::FpTrunc) };
    let align = Align::covering(second.store_bytes().into()).min(b.rules.stack_align);
    let slot = b.slot(second.store_bytes().next_power_of_two(), align, SlotKind::Local);
    let first = b.call_runtime(name, Some(ty), &[(ty, value), (b.word(), slot)]);
    let stored = b.load(second, slot, 0, Memory::aligned(align));
    let results = [
        b.cast(CastOp::FpTrunc, ty, site.ty(), first),
        b.cast(cast, second, site.results[1], stored),
    ];
    b.bundle(&results)
}

/// Each class is a range of magnitudes. Its bits in the mask are for the negative and the positive.
fn is_class(b: &mut Builder, site: &Site) -> Operand {
    let (kind, int, flag) = (kind(site), LowType::int(site.ty().bits), LowType::I1);
    let mask = b.function.constant(site.arguments[1].1).unwrap_or(0);
    let [magnitude, negative] = encoding::split_float(b, kind, int, site.arguments[0].1);
    let positive = b.binary_by(BinaryOp::Xor, flag, negative, 1);
    let fraction = encoding::precision(kind) - 1;
    let (infinity, quiet_bit) =
        (encoding::infinite_magnitude(b, kind, int), b.single_bit(int, fraction - 1));
    let bounds = [
        b.zero(int),
        b.int(int, 1),
        b.single_bit(int, fraction),
        infinity,
        b.binary_by(BinaryOp::Add, int, infinity, 1),
        b.binary(BinaryOp::Or, int, infinity, quiet_bit),
        b.single_bit(int, int.bits - 1),
    ];
    let classes = [(5, 6), (4, 7), (3, 8), (2, 9), (0, 0), (1, 1)];
    let wanted = classes.map(|(below, above)| (mask >> below & 1 == 1, mask >> above & 1 == 1));
    let (mut result, mut first) = (Operand::ZERO, 0);
    for run in wanted.chunk_by(PartialEq::eq) {
        let (low, high) = (bounds[first], bounds[first + run.len()]);
        first += run.len();
        let sign = match run[0] {
            (false, false) => continue,
            (true, true) => Operand::ONE,
            (true, false) => negative,
            (false, true) => positive,
        };
        let [offset, span] =
            [magnitude, high].map(|value| b.binary(BinaryOp::Sub, int, value, low));
        let within = b.compare(Cond::Ult, int, offset, span);
        let matches = b.select(flag, sign, within, Operand::ZERO);
        result = b.binary(BinaryOp::Or, flag, result, matches);
    }
    result
}

/// Converts to the integer that an instruction makes, and clamps that if the result is narrower.
fn saturated_natively(b: &mut Builder, site: &Site, signed: bool) -> Option<Operand> {
    let (ty, result) = (site.ty(), site.results[0]);
    let int =
        ty.with_int(if ty.is_vector() { ty.bits } else { result.bits.next_power_of_two().max(32) });
    let opcodes = if int.bits == 64 {
        [op::FLOAT_TO_U64, op::FLOAT_TO_S64]
    } else {
        [op::FLOAT_TO_U32, op::FLOAT_TO_S32]
    };
    let register =
        if ty.is_vector() { b.piece_type(ty)? } else { floats::register(b, kind(site))? };
    let is_native =
        b.rules.conversions_saturate && b.rules.is_legal(opcodes[usize::from(signed)], register);
    (is_native && (result.bits..=64).contains(&int.bits)).then_some(())?;
    let mut value =
        b.cast(if signed { CastOp::FpToSi } else { CastOp::FpToUi }, ty, int, site.arguments[0].1);
    if result.bits < int.bits {
        let largest = b.low_bits(int, result.bits - u32::from(signed));
        value = b.extreme(if signed { Cond::Slt } else { Cond::Ult }, int, value, largest);
        if signed {
            let least = b.int(int, -1 << (result.bits - 1));
            value = b.extreme(Cond::Sgt, int, value, least);
        }
    }
    Some(b.cast(CastOp::Trunc, int, result, value))
}

/// What the plain conversion gives out of range is harmless, and is replaced.
fn saturating(b: &mut Builder, site: &Site, signed: bool) -> Operand {
    if let Some(result) = saturated_natively(b, site, signed) {
        return result;
    }
    let ((kind, value), int) = (at_least_single(b, site), site.results[0]);
    let (ty, value_bits) = (LowType::float(kind), int.bits - u32::from(signed));
    let converted = b.cast(if signed { CastOp::FpToSi } else { CastOp::FpToUi }, ty, int, value);
    let (largest, limit) =
        (b.low_bits(int, value_bits), encoding::power_of_two(b, kind, value_bits as i32));
    let (smallest, floor) = match signed {
        true => (b.single_bit(int, value_bits), b.float_negate(ty, limit)),
        false => (b.zero(int), b.zero(ty)),
    };
    let cases = [
        (Cond::FOge, limit, largest),
        (Cond::FOle, floor, smallest),
        (Cond::FUno, value, b.zero(int)),
    ];
    cases.into_iter().fold(converted, |otherwise, (cond, bound, result)| {
        let applies = b.compare(cond, ty, value, bound);
        b.select(int, applies, result, otherwise)
    })
}
