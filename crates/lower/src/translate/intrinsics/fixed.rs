//! Fixed-point arithmetic, in integers of twice the width. Results round down, as `llc`'s do.

use ir::BinaryOp::{AShr, LShr, Mul, SDiv, Shl, Sub, UDiv, Xor};
use mir::{Cond, LowType, Operand, Ty};

use super::{Intrinsic, Site, each_lane};
use crate::Builder;
use crate::abi::Extension::{self, Any, Sign, Zero};

pub(super) const TABLE: &[Intrinsic] = &[
    each_lane("smul.fix", "I=IIn", |b, site| wrapped(b, site, Sign, product)),
    each_lane("umul.fix", "I=IIn", |b, site| wrapped(b, site, Zero, product)),
    each_lane("sdiv.fix", "I=IIn", |b, site| wrapped(b, site, Sign, quotient)),
    each_lane("udiv.fix", "I=IIn", |b, site| wrapped(b, site, Zero, quotient)),
    each_lane("smul.fix.sat", "I=IIn", |b, site| saturated(b, site, Sign, product)),
    each_lane("umul.fix.sat", "I=IIn", |b, site| saturated(b, site, Zero, product)),
    each_lane("sdiv.fix.sat", "I=IIn", |b, site| saturated(b, site, Sign, quotient)),
    each_lane("udiv.fix.sat", "I=IIn", |b, site| saturated(b, site, Zero, quotient)),
];

/// Takes the wide type, whether it is signed, the operands and the scale.
type Operation = fn(&mut Builder, LowType, bool, [Operand; 2], i64) -> Operand;

fn product(
    b: &mut Builder,
    ty: LowType,
    signed: bool,
    [x, y]: [Operand; 2],
    scale: i64,
) -> Operand {
    let product = b.binary(Mul, ty, x, y);
    b.binary_by(if signed { AShr } else { LShr }, ty, product, scale)
}

fn quotient(
    b: &mut Builder,
    ty: LowType,
    signed: bool,
    [x, y]: [Operand; 2],
    scale: i64,
) -> Operand {
    let x = b.binary_by(Shl, ty, x, scale);
    let quotient = b.binary(if signed { SDiv } else { UDiv }, ty, x, y);
    if !signed {
        return quotient;
    }
    let (whole, signs) = (b.binary(Mul, ty, quotient, y), b.binary(Xor, ty, x, y));
    let (is_inexact, is_negative) =
        (b.compare(Cond::Ne, ty, whole, x), b.compare_with(Cond::Slt, ty, signs, 0));
    let was_raised = b.select(LowType::I1, is_inexact, is_negative, Operand::ZERO);
    let excess = b.resize(LowType::I1, ty, Zero, was_raised);
    b.binary(Sub, ty, quotient, excess)
}

fn exact(
    b: &mut Builder,
    site: &Site,
    extension: Extension,
    work: Operation,
) -> (LowType, Operand) {
    let (ty, wide) = (site.ty(), LowType::int(2 * site.ty().bits));
    let scale = b.function.signed(site.arguments[2].1, Ty::S32);
    let scale = scale.filter(|scale| (0..=ty.bits.into()).contains(scale)).unwrap_or_else(|| {
        b.fail(ir::Error::new("a fixed-point scale must be a constant no larger than the width"));
        0
    });
    let operands = site.values().map(|value| b.resize(ty, wide, extension, value));
    (wide, work(b, wide, extension == Sign, operands, scale))
}

fn wrapped(b: &mut Builder, site: &Site, extension: Extension, work: Operation) -> Operand {
    let (wide, result) = exact(b, site, extension, work);
    b.resize(wide, site.ty(), Any, result)
}

fn saturated(b: &mut Builder, site: &Site, extension: Extension, work: Operation) -> Operand {
    let ((wide, result), signed) = (exact(b, site, extension, work), extension == Sign);
    let largest = b.low_bits(wide, site.ty().bits - u32::from(signed));
    let mut result = b.extreme(if signed { Cond::Slt } else { Cond::Ult }, wide, result, largest);
    if signed {
        let smallest = b.binary_by(Xor, wide, largest, -1);
        result = b.extreme(Cond::Sgt, wide, result, smallest);
    }
    b.resize(wide, site.ty(), Any, result)
}
