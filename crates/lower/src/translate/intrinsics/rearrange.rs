//! Intrinsics that cut vectors up, join them, and pick lanes by a mask.

use ir::{Align, BinaryOp, Error};
use mir::{Cond, LowType, Operand, SlotKind, Ty};

use super::{Intrinsic, Site, build};
use crate::abi::Extension;
use crate::legalize::vectors::shuffle;
use crate::{Builder, Memory, Values};

pub(super) const TABLE: &[Intrinsic] = &[
    build("vector.reverse", "V=V", |b, site| {
        let mask: Vec<_> = (0..site.ty().lanes.into()).rev().map(Some).collect();
        shuffle::shuffle(b, site.ty(), [site.arguments[0].1; 2], &mask)
    }),
    build("vector.extract", "W=Vn", |b, site| {
        let (ty, count) = (site.ty(), site.results[0].lanes);
        let first = position(b, site, 0..=i64::from(ty.lanes) - i64::from(count));
        run_of_lanes(b, ty, [site.arguments[0].1; 2], first as u32, count)
    }),
    build("vector.insert", "V=VWn", insert),
    build("vector.splice", "V=VVn", |b, site| {
        let lanes = i64::from(site.ty().lanes);
        let first = position(b, site, -lanes..=lanes - 1);
        splice(b, site, first.rem_euclid(lanes))
    }),
    build("vector.splice.left", "V=VVn", |b, site| {
        let first = position(b, site, 0..=site.ty().lanes.into());
        splice(b, site, first)
    }),
    build("vector.splice.right", "V=VVn", |b, site| {
        let kept = position(b, site, 0..=site.ty().lanes.into());
        splice(b, site, i64::from(site.ty().lanes) - kept)
    }),
    build("vector.interleave2", "W=VV", interleave),
    build("vector.interleave3", "W=VVV", interleave),
    build("vector.interleave4", "W=VVVV", interleave),
    build("vector.interleave5", "W=VVVVV", interleave),
    build("vector.interleave6", "W=VVVVVV", interleave),
    build("vector.interleave7", "W=VVVVVVV", interleave),
    build("vector.interleave8", "W=VVVVVVVV", interleave),
    build("vector.deinterleave2", "VV=W", deinterleave),
    build("vector.deinterleave3", "VVV=W", deinterleave),
    build("vector.deinterleave4", "VVVV=W", deinterleave),
    build("vector.deinterleave5", "VVVVV=W", deinterleave),
    build("vector.deinterleave6", "VVVVVV=W", deinterleave),
    build("vector.deinterleave7", "VVVVVVV=W", deinterleave),
    build("vector.deinterleave8", "VVVVVVVV=W", deinterleave),
    build("vector.partial.reduce.add", "I=IW", |b, site| fold_in(b, site, BinaryOp::Add)),
    build("vector.partial.reduce.fadd", "F=FW", |b, site| fold_in(b, site, BinaryOp::FAdd)),
    build("vector.compress", "V=VBV", compress),
    build("vector.extract.last.active", "L=VBL", |b, site| {
        let (ty, [vector, mask, none]) = (site.ty(), site.values());
        let lanes = b.lanes(ty.with_int(1), mask).into_iter().zip(b.lanes(ty, vector));
        lanes.fold(none, |earlier, (is_on, lane)| b.select(ty.lane(), is_on, lane, earlier))
    }),
    build("experimental.cttz.elts", "n=In", |b, site| {
        let (ty, count) = (site.ty(), site.results[0]);
        let (lanes, none) = (b.lanes(ty, site.arguments[0].1), b.int(count, ty.lanes.into()));
        lanes.into_iter().enumerate().rfold(none, |later, (at, lane)| {
            let (is_set, at) =
                (b.compare_with(Cond::Ne, ty.lane(), lane, 0), b.int(count, at as i64));
            b.select(count, is_set, at, later)
        })
    }),
    build("stepvector", "I=", |b, site| steps(b, site.results[0])),
    build("experimental.stepvector", "I=", |b, site| steps(b, site.results[0])),
    build("get.active.lane.mask", "I=nn", active_lanes),
];

/// The last argument, which is a constant in `range`.
fn position(b: &mut Builder, site: &Site, range: std::ops::RangeInclusive<i64>) -> i64 {
    let lowest_word = b.spread(site.arguments[site.arguments.len() - 1].1)[0];
    let constant = b.function.signed(lowest_word, Ty::S32);
    constant.filter(|constant| range.contains(constant)).unwrap_or_else(|| {
        b.fail(Error::new("a position in a vector must be a constant, and in range"));
        0
    })
}

fn run_of_lanes(
    b: &mut Builder,
    ty: LowType,
    from: [Operand; 2],
    first: u32,
    count: u16,
) -> Operand {
    let mask: Vec<_> = (first..).take(count.into()).map(Some).collect();
    shuffle::shuffle(b, ty, from, &mask)
}

fn splice(b: &mut Builder, site: &Site, first: i64) -> Operand {
    run_of_lanes(b, site.ty(), site.values(), first as u32, site.ty().lanes)
}

fn insert(b: &mut Builder, site: &Site) -> Operand {
    let (ty, (part_ty, part)) = (site.ty(), site.arguments[1]);
    let (lanes, count) = (u32::from(ty.lanes), u32::from(part_ty.lanes));
    let first = position(b, site, 0..=i64::from(lanes) - i64::from(count)) as u32;
    let within = |at: u32| at.checked_sub(first).filter(|&at| at < count);
    let placed =
        shuffle::shuffle(b, part_ty, [part; 2], &(0..lanes).map(within).collect::<Vec<_>>());
    let mask: Vec<_> = (0..lanes).map(|at| Some(within(at).map_or(at, |_| lanes + at))).collect();
    shuffle::shuffle(b, ty, [site.arguments[0].1, placed], &mask)
}

/// Whether `whole` has as many lanes as `count` of `part`. It is an error if not.
fn divides(b: &mut Builder, whole: LowType, part: LowType, count: usize) -> bool {
    let is_exact = usize::from(whole.lanes) == usize::from(part.lanes) * count;
    if !is_exact {
        b.fail(Error::new(format!("`{whole}` is not {count} times `{part}`")));
    }
    is_exact
}

fn interleave(b: &mut Builder, site: &Site) -> Operand {
    let vectors: Values = site.arguments.iter().map(|argument| argument.1).collect();
    match divides(b, site.results[0], site.ty(), vectors.len()) {
        true => shuffle::interleave(b, site.ty(), &vectors),
        false => Operand::NONE,
    }
}

fn deinterleave(b: &mut Builder, site: &Site) -> Operand {
    if !divides(b, site.ty(), site.results[0], site.results.len()) {
        return Operand::NONE;
    }
    let vectors =
        shuffle::deinterleave(b, site.ty(), site.arguments[0].1, site.results.len() as u32);
    b.bundle(&vectors)
}

/// Adds each run of lanes of the longer vector to the shorter.
fn fold_in(b: &mut Builder, site: &Site, operation: BinaryOp) -> Operand {
    let (ty, (long_ty, long)) = (site.ty(), site.arguments[1]);
    let count = long_ty.lanes.checked_div(ty.lanes).unwrap_or(1);
    if !divides(b, long_ty, ty, count.into()) {
        return Operand::NONE;
    }
    (0..count).fold(site.arguments[0].1, |sum, run| {
        let run = run_of_lanes(b, long_ty, [long; 2], (run * ty.lanes).into(), ty.lanes);
        b.binary(operation, ty, sum, run)
    })
}

/// The lanes that are on are stored in turn over a copy of the last argument.
fn compress(b: &mut Builder, site: &Site) -> Operand {
    let (ty, word, [vector, mask, others]) = (site.ty(), b.word(), site.values());
    let (stride, memory) = (ty.lane().store_bytes(), Memory::aligned(Align::ONE));
    let slot = b.slot(stride * u32::from(ty.lanes), Align::ONE, SlotKind::Local);
    let offsets = (0..ty.lanes.into()).map(|at: i64| at * i64::from(stride));
    for (offset, lane) in offsets.clone().zip(b.lanes(ty, others)) {
        b.store(ty.lane(), lane, slot, offset, memory);
    }
    let lanes = b.lanes(ty.with_int(1), mask).into_iter().zip(b.lanes(ty, vector));
    lanes.fold(slot, |next, (is_on, lane)| {
        b.value_if(word, is_on, next, |b| {
            b.store(ty.lane(), lane, next, 0, memory);
            b.offset(next, stride.into())
        })
    });
    let lanes: Values = offsets.map(|offset| b.load(ty.lane(), slot, offset, memory)).collect();
    b.vector(ty, &lanes)
}

fn steps(b: &mut Builder, ty: LowType) -> Operand {
    let lanes: Values = (0..ty.lanes.max(1)).map(|at| b.int(ty.lane(), at.into())).collect();
    b.vector(ty, &lanes)
}

/// Whether the base plus each lane's index is below the limit, without overflow.
fn active_lanes(b: &mut Builder, site: &Site) -> Operand {
    let (result, int) = (site.results[0], LowType::int(site.ty().bits.max(32)));
    let [base, limit] = [0, 1].map(|at| site.arguments[at]);
    let [base, limit] = [base, limit].map(|(ty, value)| b.resize(ty, int, Extension::Zero, value));
    let base = b.extreme(Cond::Ult, int, base, limit);
    let (left, lanes) = (b.binary(BinaryOp::Sub, int, limit, base), int.with_lanes(result.lanes));
    let (indices, left) = (steps(b, lanes), b.splat(lanes, left));
    let active = b.compare(Cond::Ult, lanes, indices, left);
    b.cast(ir::CastOp::ZExt, result.with_int(1), result, active)
}
