//! Intrinsics on integers.

use ir::BinaryOp::{self, AShr, Add, And, LShr, Shl, Sub, Xor};
use ir::CastOp;
use mir::{Cond, LowType, Operand, op};

use super::{Intrinsic, Site, build, each_lane, lanewise};
use crate::abi::Extension;
use crate::legalize::counting;
use crate::legalize::vectors::{lanewise, masks};
use crate::{Builder, Count};

pub(super) const TABLE: &[Intrinsic] = &[
    build("smin", "I=II", |b, site| extreme(b, site, Cond::Slt)),
    build("smax", "I=II", |b, site| extreme(b, site, Cond::Sgt)),
    build("umin", "I=II", |b, site| extreme(b, site, Cond::Ult)),
    build("umax", "I=II", |b, site| extreme(b, site, Cond::Ugt)),
    lanewise("abs", "I=In", |b, site| lanewise::absolute(b, site.ty(), site.arguments[0].1)),
    lanewise("ctlz", "I=In", |b, site| {
        b.count(Count::LeadingZeros, site.ty(), site.arguments[0].1)
    }),
    lanewise("cttz", "I=In", |b, site| {
        b.count(Count::TrailingZeros, site.ty(), site.arguments[0].1)
    }),
    lanewise("ctpop", "I=I", |b, site| b.count(Count::Ones, site.ty(), site.arguments[0].1)),
    lanewise("bswap", "I=I", |b, site| b.reverse(8, site.ty(), site.arguments[0].1)),
    lanewise("bitreverse", "I=I", |b, site| b.reverse(1, site.ty(), site.arguments[0].1)),
    lanewise("fshl", "I=III", |b, site| counting::funnel_shift(b, Shl, site.ty(), site.values())),
    lanewise("fshr", "I=III", |b, site| counting::funnel_shift(b, LShr, site.ty(), site.values())),
    lanewise("scmp", "J=II", |b, site| three_way(b, site, Cond::Slt)),
    lanewise("ucmp", "J=II", |b, site| three_way(b, site, Cond::Ult)),
    lanewise("sadd.with.overflow", "IB=II", |b, site| with_overflow(b, site, Add, true)),
    lanewise("uadd.with.overflow", "IB=II", |b, site| with_overflow(b, site, Add, false)),
    lanewise("ssub.with.overflow", "IB=II", |b, site| with_overflow(b, site, Sub, true)),
    lanewise("usub.with.overflow", "IB=II", |b, site| with_overflow(b, site, Sub, false)),
    each_lane("smul.with.overflow", "IB=II", |b, site| with_overflow(b, site, BinaryOp::Mul, true)),
    each_lane("umul.with.overflow", "IB=II", |b, site| {
        with_overflow(b, site, BinaryOp::Mul, false)
    }),
    lanewise("sadd.sat", "I=II", |b, site| saturating(b, site, Add, true)),
    lanewise("uadd.sat", "I=II", |b, site| saturating(b, site, Add, false)),
    lanewise("ssub.sat", "I=II", |b, site| saturating(b, site, Sub, true)),
    lanewise("usub.sat", "I=II", |b, site| saturating(b, site, Sub, false)),
    lanewise("sshl.sat", "I=II", |b, site| saturating(b, site, Shl, true)),
    lanewise("ushl.sat", "I=II", |b, site| saturating(b, site, Shl, false)),
    each_lane("clmul", "I=II", carry_less_product),
    lanewise("ptrmask", "I=IJ", |b, site| {
        let (mask_ty, mask) = site.arguments[1];
        let mask = b.cast(CastOp::ZExt, mask_ty, site.ty(), mask);
        b.binary(And, site.ty(), site.arguments[0].1, mask)
    }),
];

fn extreme(b: &mut Builder, site: &Site, cond: Cond) -> Operand {
    b.extreme(cond, site.ty(), site.arguments[0].1, site.arguments[1].1)
}

/// A loop that shifts and adds without carries, until the second factor has no bits left.
fn carry_less_product(b: &mut Builder, site: &Site) -> Operand {
    let (ty, [x, y]) = (site.ty(), site.values());
    let zero = b.zero(ty);
    let [product, ..] = b.repeat([(ty, zero), (ty, x), (ty, y)], |b, [sum, x, y]| {
        let is_odd = b.cast(CastOp::Trunc, ty, LowType::I1, y);
        let term = b.select(ty, is_odd, x, zero);
        let next =
            [b.binary(Xor, ty, sum, term), b.binary_by(Shl, ty, x, 1), b.binary_by(LShr, ty, y, 1)];
        (next, b.compare_with(Cond::Ne, ty, next[2], 0))
    });
    product
}

fn three_way(b: &mut Builder, site: &Site, less: Cond) -> Operand {
    let [x, y] = site.values();
    let [above, below] = [less.swapped(), less].map(|cond| {
        let holds = b.compare(cond, site.ty(), x, y);
        b.cast(CastOp::ZExt, site.ty().with_int(1), site.results[0], holds)
    });
    b.binary(Sub, site.results[0], above, below)
}

/// The wrapped result, and whether it overflowed.
fn checked(b: &mut Builder, site: &Site, operation: BinaryOp, signed: bool) -> [Operand; 2] {
    let (ty, [x, y]) = (site.ty(), site.values());
    if operation == BinaryOp::Mul {
        return b.multiply_checked(signed, ty, x, y);
    }
    let result = b.binary(operation, ty, x, y);
    let overflowed = match (operation, signed) {
        (Shl, _) => {
            let back = b.binary(if signed { AShr } else { LShr }, ty, result, y);
            b.compare(Cond::Ne, ty, back, x)
        }
        (Add, false) => b.compare(Cond::Ult, ty, result, x),
        (_, false) => b.compare(Cond::Ult, ty, x, y),
        // The result has left the sign of `x`, though `y` could only move it away from zero.
        _ => {
            let changed = b.binary(Xor, ty, result, x);
            let against = b.binary(Xor, ty, if operation == Add { result } else { x }, y);
            let both = b.binary(And, ty, changed, against);
            b.compare_with(Cond::Slt, ty, both, 0)
        }
    };
    [result, overflowed]
}

fn with_overflow(b: &mut Builder, site: &Site, operation: BinaryOp, signed: bool) -> Operand {
    let results = checked(b, site, operation, signed);
    b.bundle(&results)
}

fn saturating(b: &mut Builder, site: &Site, operation: BinaryOp, signed: bool) -> Operand {
    let ty = site.ty();
    let native = match (operation, signed) {
        (Add, true) => Some(op::SADD_SAT),
        (Add, false) => Some(op::UADD_SAT),
        (Sub, true) => Some(op::SSUB_SAT),
        (Sub, false) => Some(op::USUB_SAT),
        _ => None,
    };
    if let Some(result) = native.and_then(|opcode| b.try_native(opcode, ty, site.values::<2>())) {
        return result;
    }
    if signed && native.is_some() && !ty.is_vector() && ty.bits < 32 {
        let (wide, largest) = (LowType::I32, (1 << (ty.bits - 1)) - 1);
        let [x, y] = site.values().map(|value| b.resize(ty, wide, Extension::Sign, value));
        let bounds = [(Cond::Slt, largest), (Cond::Sgt, !largest)];
        let clamped = bounds.into_iter().fold(b.binary(operation, wide, x, y), |sum, bound| {
            let limit = b.int(wide, bound.1);
            b.extreme(bound.0, wide, sum, limit)
        });
        return b.resize(wide, ty, Extension::Any, clamped);
    }
    let limit = if signed {
        let sign = b.binary_by(AShr, ty, site.arguments[0].1, (ty.bits - 1).into());
        let largest = b.low_bits(ty, ty.bits - 1);
        b.binary(Xor, ty, sign, largest)
    } else {
        b.int(ty, if operation == Sub { 0 } else { -1 })
    };
    let [result, overflowed] = checked(b, site, operation, signed);
    masks::select_lanes(b, ty, overflowed, limit, result)
}
