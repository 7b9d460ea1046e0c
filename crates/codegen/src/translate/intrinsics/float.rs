//! Intrinsics on floats.

use ir::{BinaryOp, FloatKind};
use mir::{Cond, Operand, op};

use super::{Intrinsic, Site, build, each_lane};
use crate::{Builder, FloatFunction, libm};

macro_rules! unary {
    ($name:literal $(, $opcode:expr)?) => {
        build($name, "F=F", |b, site| apply::<1>(b, site, libm!($name $(, $opcode)?)))
    };
}

pub(super) const TABLE: &[Intrinsic] = &[
    build("fabs", "F=F", |b, site| b.float_abs(site.ty(), site.arguments[0].1)),
    build("copysign", "F=FF", |b, site| {
        b.copy_sign(site.ty(), site.arguments[0].1, site.arguments[1].1)
    }),
    build("fma", "F=FFF", |b, site| apply::<3>(b, site, libm!("fma", op::FMA))),
    build("fmuladd", "F=FFF", multiply_add),
    build("minnum", "F=FF", |b, site| apply::<2>(b, site, libm!("fmin", op::FMIN))),
    build("maxnum", "F=FF", |b, site| apply::<2>(b, site, libm!("fmax", op::FMAX))),
    build("minimum", "F=FF", |b, site| extreme(b, site, Cond::FOlt)),
    build("maximum", "F=FF", |b, site| extreme(b, site, Cond::FOgt)),
    build("pow", "F=FF", |b, site| apply::<2>(b, site, libm!("pow"))),
    build("atan2", "F=FF", |b, site| apply::<2>(b, site, libm!("atan2"))),
    build("arithmetic.fence", "F=F", |_, site| site.arguments[0].1),
    each_lane("powi", "F=Fn", |b, site| {
        b.float_power(kind(site), site.arguments[0].1, site.arguments[1])
    }),
    each_lane("ldexp", "F=FJ", |b, site| {
        let name = |b: &mut Builder, kind| b.libm_name(libm!("ldexp"), kind);
        b.float_with_int(name, kind(site), site.arguments[0].1, site.arguments[1])
    }),
    unary!("sqrt", op::FSQRT),
    unary!("floor", op::FLOOR),
    unary!("ceil", op::CEIL),
    unary!("trunc", op::FTRUNC),
    unary!("round", op::FROUND),
    unary!("rint", op::FRINT),
    unary!("nearbyint"),
    unary!("roundeven"),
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
    b.float_extreme(cond, site.ty(), site.arguments[0].1, site.arguments[1].1)
}

/// Fused where that is one instruction, as `llc` does.
fn multiply_add(b: &mut Builder, site: &Site) -> Operand {
    let (ty, [x, y, z]) = (site.ty(), site.values());
    if ty.lane().exact().is_some_and(|lane| b.rules.is_legal(op::FMA, lane)) {
        return apply::<3>(b, site, libm!("fma", op::FMA));
    }
    let product = b.binary(BinaryOp::FMul, ty, x, y);
    b.binary(BinaryOp::FAdd, ty, product, z)
}
