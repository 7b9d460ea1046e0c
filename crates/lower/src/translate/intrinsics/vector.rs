//! Intrinsics that combine the lanes of a vector.

use ir::BinaryOp;
use mir::generic::Reduce;
use mir::{Cond, LowType, Operand, Ty, op};

use super::{Intrinsic, Site, build};
use crate::legalize::floats::arithmetic;
use crate::{Builder, libm};

pub(super) const TABLE: &[Intrinsic] = &[
    build("vector.reduce.add", "L=I", |b, site| reduce_integers(b, site, op::ADD)),
    build("vector.reduce.mul", "L=I", |b, site| reduce_integers(b, site, op::MUL)),
    build("vector.reduce.and", "L=I", |b, site| reduce_integers(b, site, op::AND)),
    build("vector.reduce.or", "L=I", |b, site| reduce_integers(b, site, op::OR)),
    build("vector.reduce.xor", "L=I", |b, site| reduce_integers(b, site, op::XOR)),
    build("vector.reduce.smin", "L=I", |b, site| reduce_integers(b, site, op::SMIN)),
    build("vector.reduce.smax", "L=I", |b, site| reduce_integers(b, site, op::SMAX)),
    build("vector.reduce.umin", "L=I", |b, site| reduce_integers(b, site, op::UMIN)),
    build("vector.reduce.umax", "L=I", |b, site| reduce_integers(b, site, op::UMAX)),
    build("vector.reduce.fadd", "L=LF", |b, site| reduce_by(b, site, BinaryOp::FAdd)),
    build("vector.reduce.fmul", "L=LF", |b, site| reduce_by(b, site, BinaryOp::FMul)),
    build("vector.reduce.fmin", "L=F", |b, site| {
        reduce_extreme(b, site, op::FMIN, |b, ty, x, y| {
            b.float_function(libm!("fmin", op::FMIN), ty, [x, y])
        })
    }),
    build("vector.reduce.fmax", "L=F", |b, site| {
        reduce_extreme(b, site, op::FMAX, |b, ty, x, y| {
            b.float_function(libm!("fmax", op::FMAX), ty, [x, y])
        })
    }),
    build("vector.reduce.fminimum", "L=F", |b, site| {
        reduce_extreme(b, site, op::FMINIMUM, |b, ty, x, y| {
            arithmetic::extreme(b, Cond::FOlt, ty, x, y)
        })
    }),
    build("vector.reduce.fmaximum", "L=F", |b, site| {
        reduce_extreme(b, site, op::FMAXIMUM, |b, ty, x, y| {
            arithmetic::extreme(b, Cond::FOgt, ty, x, y)
        })
    }),
];

fn reduce_integers(b: &mut Builder, site: &Site, opcode: mir::Opcode) -> Operand {
    b.reduce_lanes(opcode, site.ty(), site.arguments[0].1)
}

/// Combines the lanes of all the arguments, in order.
fn reduce(
    b: &mut Builder,
    site: &Site,
    combine: impl Fn(&mut Builder, LowType, Operand, Operand) -> Operand,
) -> Operand {
    let lanes: Vec<_> = site.arguments.iter().flat_map(|&(ty, value)| b.lanes(ty, value)).collect();
    lanes[1..].iter().fold(lanes[0], |sum, &lane| combine(b, site.results[0], sum, lane))
}

/// An extreme of floats is the same in any order, so whole registers can go first.
fn reduce_extreme(
    b: &mut Builder,
    site: &Site,
    by: mir::Opcode,
    combine: impl Fn(&mut Builder, LowType, Operand, Operand) -> Operand,
) -> Operand {
    let (whole, value) = site.arguments[0];
    let suits = |&piece: &Ty| {
        whole.total_bits().is_multiple_of(piece.bits()) && b.rules.is_legal(op::REDUCE, piece)
    };
    let Some(ty) = b.piece_type(whole).filter(suits) else { return reduce(b, site, combine) };
    let pieces = b.spread(value);
    let vector =
        pieces[1..].iter().fold(pieces[0], |so_far, &next| combine(b, ty.into(), so_far, next));
    let reduced = b.define_by(ty, |result| Reduce { ty, result, vector, by, bytes: ty.bytes() });
    b.lane(ty.into(), reduced, 0)
}

fn reduce_by(b: &mut Builder, site: &Site, operation: BinaryOp) -> Operand {
    reduce(b, site, |b, ty, x, y| b.binary(operation, ty, x, y))
}
