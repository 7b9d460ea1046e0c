//! Floating-point arithmetic: native, by runtime calls, or for 16-bit types by way of `float`.

use ir::BinaryOp::{self, And, FAdd, FMul};
use ir::FloatKind;
use mir::{Cond, LowType, Operand, Ty, op};

use super::{is_short, modes};
use crate::abi::{Answer, Extension};
use crate::legalize::floats::{self, FloatFunction, convert, encoding};
use crate::legalize::integers::{self, opcode_of};
use crate::{Builder, libm};

/// Works on 16-bit floats as `float`s, and rounds the result back.
fn promoted<const N: usize>(
    b: &mut Builder,
    kind: FloatKind,
    uses: [Operand; N],
    work: impl FnOnce(&mut Builder, [Operand; N]) -> Operand,
) -> Operand {
    let uses = uses.map(|value| convert::between_floats(b, kind, FloatKind::Single, value));
    let result = work(b, uses);
    convert::between_floats(b, FloatKind::Single, kind, result)
}

pub(crate) fn binary(
    builder: &mut Builder,
    operation: BinaryOp,
    kind: FloatKind,
    a: Operand,
    b: Operand,
) -> Operand {
    let ty = LowType::float(kind);
    let names = match operation {
        BinaryOp::FAdd => modes!("__add", "3"),
        BinaryOp::FSub => modes!("__sub", "3"),
        BinaryOp::FMul => modes!("__mul", "3"),
        BinaryOp::FDiv => modes!("__div", "3"),
        _ => return builder.float_function(libm!("fmod"), ty, [a, b]),
    };
    let opcode = opcode_of(operation).0;
    if let Some(register) = floats::register(builder, kind)
        && (!is_short(kind) || builder.rules.is_legal(opcode, register))
    {
        builder.define(opcode, register, [a, b])
    } else if is_short(kind) {
        promoted(builder, kind, [a, b], |builder, [a, b]| {
            binary(builder, operation, FloatKind::Single, a, b)
        })
    } else {
        let name = floats::mode_name(builder, names, kind);
        builder.call_runtime(name, Some(ty), &[(ty, a), (ty, b)])
    }
}

pub(crate) fn apply<const N: usize>(
    builder: &mut Builder,
    function: FloatFunction,
    ty: LowType,
    uses: [Operand; N],
) -> Operand {
    let kind = ty.float.unwrap_or(FloatKind::Double);
    if let Some(result) = function.opcode.and_then(|op| builder.try_native(op, ty, uses)) {
        result
    } else if ty.is_vector() {
        let vectors = uses.map(|value| (ty, value));
        builder.map_lanes(ty, vectors, |b, lanes| b.float_function(function, ty.lane(), lanes))
    } else if is_short(kind) {
        match uses[..] {
            [a, b, c] => fuse_short(builder, kind, [a, b, c]),
            _ => promoted(builder, kind, uses, |b, uses| {
                b.float_function(function, LowType::F32, uses)
            }),
        }
    } else {
        let name = floats::libm_name(builder, function, kind);
        builder.call_runtime(name, Some(ty), &uses.map(|value| (ty, value)))
    }
}

pub(crate) fn negate(b: &mut Builder, ty: LowType, value: Operand) -> Operand {
    b.try_native(op::FNEG, ty, [value]).unwrap_or_else(|| {
        let sign = b.single_bit(ty.with_int(ty.bits), ty.bits - 1);
        on_float_bits(b, BinaryOp::Xor, ty, value, sign)
    })
}

pub fn absolute(b: &mut Builder, ty: LowType, value: Operand) -> Operand {
    b.try_native(op::FABS, ty, [value]).unwrap_or_else(|| {
        let magnitude = b.low_bits(ty.with_int(ty.bits), ty.bits - 1);
        on_float_bits(b, BinaryOp::And, ty, value, magnitude)
    })
}

pub fn copy_sign(b: &mut Builder, ty: LowType, magnitude: Operand, sign: Operand) -> Operand {
    let int = ty.with_int(ty.bits);
    let (bits, mask) = (b.bitcast(ty, int, sign), b.single_bit(int, ty.bits - 1));
    let sign = b.binary(BinaryOp::And, int, bits, mask);
    let magnitude = absolute(b, ty, magnitude);
    on_float_bits(b, BinaryOp::Or, ty, magnitude, sign)
}

/// IEEE 754's `minimum` for `FOlt` and `maximum` for `FOgt`: a NaN wins, and -0 is below +0.
pub fn extreme(builder: &mut Builder, cond: Cond, ty: LowType, a: Operand, b: Operand) -> Operand {
    let opcode = if cond == Cond::FOlt { op::FMINIMUM } else { op::FMAXIMUM };
    if let Some(result) = builder.try_native(opcode, ty, [a, b]) {
        return result;
    }
    let (lane, int) = (ty.lane(), LowType::int(ty.bits));
    builder.map_lanes(ty, [(ty, a), (ty, b)], |builder, [a, b]| {
        let merge = if cond == Cond::FOlt { BinaryOp::Or } else { BinaryOp::And };
        let bits = builder.bitcast(lane, int, b);
        let tied = on_float_bits(builder, merge, lane, a, bits);
        let mut terms = [a, b];
        if builder.is_strict {
            let (unordered, zero) = (builder.compare(Cond::FUno, lane, a, b), builder.zero(lane));
            terms = terms.map(|term| builder.select(lane, unordered, term, zero));
        }
        let nan = builder.binary(BinaryOp::FAdd, lane, terms[0], terms[1]);
        let cases = [(cond, a), (Cond::FOeq, tied), (Cond::FUno, nan)];
        cases.into_iter().fold(b, |otherwise, (cond, value)| {
            let applies = builder.compare(cond, lane, a, b);
            builder.select(lane, applies, value, otherwise)
        })
    })
}

fn on_float_bits(
    b: &mut Builder,
    operation: BinaryOp,
    ty: LowType,
    value: Operand,
    mask: Operand,
) -> Operand {
    let int = ty.with_int(ty.bits);
    let bits = b.bitcast(ty, int, value);
    let bits = b.binary(operation, int, bits, mask);
    b.bitcast(int, ty, bits)
}

pub(crate) fn compare(
    builder: &mut Builder,
    cond: Cond,
    kind: FloatKind,
    a: Operand,
    b: Operand,
) -> Operand {
    let is_native =
        |b: &Builder| floats::register(b, kind).is_some_and(|it| b.rules.is_legal(op::COMPARE, it));
    if is_short(kind) && !is_native(builder) {
        let [a, b] =
            [a, b].map(|value| convert::between_floats(builder, kind, FloatKind::Single, value));
        return compare(builder, cond, FloatKind::Single, a, b);
    } else if matches!(cond, Cond::FOne | Cond::FUeq) {
        let [less, greater] =
            [Cond::FOlt, Cond::FOgt].map(|cond| compare(builder, cond, kind, a, b));
        let differ = builder.arith(op::OR, Ty::S32, less, greater);
        return builder.arith_constant(op::XOR, Ty::S32, differ, (cond == Cond::FUeq).into());
    } else if let Some(register) = floats::register(builder, kind) {
        return builder.compare_words(cond, register, a, b);
    }
    // Each routine answers so that its own relation to zero fails for a NaN.
    let (names, relation) = match cond {
        Cond::FOeq | Cond::FUne => (modes!("__eq", "2"), Cond::Eq),
        Cond::FOlt | Cond::FUge => (modes!("__lt", "2"), Cond::Slt),
        Cond::FOgt | Cond::FUle => (modes!("__gt", "2"), Cond::Sgt),
        Cond::FOle | Cond::FUgt => (modes!("__le", "2"), Cond::Sle),
        Cond::FOge | Cond::FUlt => (modes!("__ge", "2"), Cond::Sge),
        _ => (modes!("__unord", "2"), Cond::Eq),
    };
    let (ty, name) = (LowType::float(kind), floats::mode_name(builder, names, kind));
    let is_boolean = builder.layouts.abi.routine(name).answer == Answer::Boolean;
    let relation = if is_boolean { Cond::Ne } else { relation };
    let ordered = [Cond::FOeq, Cond::FOlt, Cond::FOgt, Cond::FOle, Cond::FOge, Cond::FOrd];
    let relation = if ordered.contains(&cond) { relation } else { relation.inverse() };
    let answer = builder.call_runtime(name, Some(LowType::I32), &[(ty, a), (ty, b)]);
    builder.compare_words(relation, Ty::S32, answer, Operand::ZERO)
}

/// A function of libm that takes a float and an `int`, such as `ldexp`. A wider integer
/// becomes the nearest `int`.
pub fn with_int(
    b: &mut Builder,
    name: impl FnOnce(&mut Builder, FloatKind) -> &'static str,
    kind: FloatKind,
    value: Operand,
    (int_ty, mut int): (LowType, Operand),
) -> Operand {
    if int_ty.bits > 32 {
        for (cond, bound) in [(Cond::Slt, i32::MAX), (Cond::Sgt, i32::MIN)] {
            let bound = b.int(int_ty, bound.into());
            int = b.extreme(cond, int_ty, int, bound);
        }
    }
    let int = b.resize(int_ty, LowType::I32, Extension::Sign, int);
    let call = |b: &mut Builder, kind, value| {
        let (ty, name) = (LowType::float(kind), name(b, kind));
        b.call_runtime(name, Some(ty), &[(ty, value), (LowType::I32, int)])
    };
    let call = |b: &mut Builder, kind, value| {
        if kind != FloatKind::Single || !b.rules.has_sparse_libm {
            return call(b, kind, value);
        }
        let wide = convert::between_floats(b, kind, FloatKind::Double, value);
        let result = call(b, FloatKind::Double, wide);
        convert::between_floats(b, FloatKind::Double, kind, result)
    };
    match is_short(kind) {
        true => promoted(b, kind, [value], |b, [value]| call(b, FloatKind::Single, value)),
        false => call(b, kind, value),
    }
}

/// A scalar raised to an integer power.
pub fn power(
    b: &mut Builder,
    kind: FloatKind,
    value: Operand,
    power: (LowType, Operand),
) -> Operand {
    let (ty, int) = (LowType::float(kind), power.0);
    if int.bits <= 32 && !b.rules.has_sparse_libm {
        let name = |b: &mut Builder, kind| floats::mode_name(b, modes!("__powi", "2"), kind);
        return with_int(b, name, kind, value, power);
    }
    // No routine takes this integer, so square and multiply here.
    let ((count, is_negative), one) =
        (integers::magnitude(b, int, power.1), encoding::power_of_two(b, kind, 0));
    let start = [(ty, one), (ty, value), (int, count)];
    let [product, ..] = b.repeat(start, |b, [product, square, count]| {
        let is_odd = b.resize(int, LowType::I1, Extension::Any, count);
        let factor = b.select(ty, is_odd, square, one);
        let [product, square] =
            [(product, factor), (square, square)].map(|(x, y)| b.binary(BinaryOp::FMul, ty, x, y));
        let count = b.binary_by(BinaryOp::LShr, int, count, 1);
        ([product, square, count], b.compare_with(Cond::Ne, int, count, 0))
    });
    let inverse = b.binary(BinaryOp::FDiv, ty, one, product);
    b.select(ty, is_negative, inverse, product)
}

/// `a * b + c` on floats of 16 bits, rounded just once.
///
/// The product is exact in a `double`. An addend that is too small to show in the
/// sum may still break a tie, so it is raised until it shows.
pub(crate) fn fuse_short(builder: &mut Builder, kind: FloatKind, uses: [Operand; 3]) -> Operand {
    let (wide, ty, flag) = (FloatKind::Double, LowType::F64, LowType::I1);
    let [a, b, c] = uses.map(|value| convert::between_floats(builder, kind, wide, value));
    let product = builder.binary(FMul, ty, a, b);
    let [scale, infinity] =
        [-30, i32::MAX].map(|exponent| encoding::power_of_two(builder, wide, exponent));
    let [size, addend_size] = [product, c].map(|value| absolute(builder, ty, value));
    let least = builder.binary(FMul, ty, size, scale);
    let rising = [builder.zero(ty), addend_size, least, infinity];
    let is_lost = rising.windows(2).fold(Operand::ONE, |so_far, pair| {
        let is_less = builder.compare(Cond::FOlt, ty, pair[0], pair[1]);
        builder.binary(And, flag, so_far, is_less)
    });
    let raised = copy_sign(builder, ty, least, c);
    let addend = builder.select(ty, is_lost, raised, c);
    let sum = builder.binary(FAdd, ty, product, addend);
    convert::between_floats(builder, wide, kind, sum)
}
