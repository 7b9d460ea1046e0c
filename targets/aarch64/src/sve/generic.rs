//! The intrinsics that every target has, on scalable vectors.

use ir::{BinaryOp, CastOp, Result};
use lower::IntrinsicCall;
use lower::abi::Extension;
use mir::{Cond, LowType, Operand, Ty};

use super::{Sve, Typed, cut, exactly, is_bfloat, is_mask, unsupported};
use crate::inst::Op::{self, *};

#[derive(Clone, Copy)]
enum Way {
    /// One instruction for each piece, which takes a predicate unless it is `Plain`.
    Unary(Op),
    Commuting(Op),
    Plain(Op),
    Reduction([Op; 2]),
    /// Takes the type of the first result, and the arguments.
    Built(fn(&mut Sve, LowType, &[Typed]) -> Result<Operand>),
}

use Way::*;

/// Names with spaces between them, the [patterns](IntrinsicCall::has_types) of their types, and their code.
#[rustfmt::skip]
const TABLE: &[(&str, &str, Way)] = &[
    ("vscale", "n=", Built(|s, ty, _| {
        let scale = s.scale(1);
        Ok(s.b.resize(LowType::I64, ty, Extension::Zero, scale))
    })),
    ("ssa.copy arithmetic.fence", "V=V", Built(|_, _, it| Ok(it[0].1))),

    ("abs", "I=In", Unary(ZAbs)),
    ("ctlz", "I=In", Unary(ZClz)),
    ("ctpop", "I=I", Unary(ZCnt)),
    ("bitreverse", "I=I", Unary(ZRbit)),
    ("bswap", "I=I", Unary(ZRevb)),
    ("cttz", "I=In", Built(|s, ty, it| {
        let reversed = s.unary(ZRbit, integers(it[0])?);
        Ok(s.unary(ZClz, (ty, reversed)))
    })),
    ("smax", "I=II", Commuting(ZSmaxM)),
    ("smin", "I=II", Commuting(ZSminM)),
    ("umax", "I=II", Commuting(ZUmaxM)),
    ("umin", "I=II", Commuting(ZUminM)),
    ("sadd.sat", "I=II", Plain(ZSqadd)),
    ("uadd.sat", "I=II", Plain(ZUqadd)),
    ("ssub.sat", "I=II", Plain(ZSqsub)),
    ("usub.sat", "I=II", Plain(ZUqsub)),
    ("fshl", "I=III", Built(|s, _, it| s.funnel(true, it))),
    ("fshr", "I=III", Built(|s, _, it| s.funnel(false, it))),
    ("scmp", "J=II", Built(|s, ty, it| Ok(s.order(Cond::Sgt, ty, it)))),
    ("ucmp", "J=II", Built(|s, ty, it| Ok(s.order(Cond::Ugt, ty, it)))),
    ("sadd.with.overflow", "IB=II", Built(|s, _, it| s.checked(BinaryOp::Add, ZSqadd, it))),
    ("uadd.with.overflow", "IB=II", Built(|s, _, it| s.checked(BinaryOp::Add, ZUqadd, it))),
    ("ssub.with.overflow", "IB=II", Built(|s, _, it| s.checked(BinaryOp::Sub, ZSqsub, it))),
    ("usub.with.overflow", "IB=II", Built(|s, _, it| s.checked(BinaryOp::Sub, ZUqsub, it))),
    ("smul.with.overflow", "IB=II", Built(|s, _, it| s.checked_product(true, it))),
    ("umul.with.overflow", "IB=II", Built(|s, _, it| s.checked_product(false, it))),

    ("fabs", "F=F", Built(|s, ty, it| Ok(s.unary(ZFabs, (ty.with_int(ty.bits), it[0].1))))),
    ("sqrt", "F=F", Unary(ZFsqrt)),
    ("floor", "F=F", Unary(ZFrintm)),
    ("ceil", "F=F", Unary(ZFrintp)),
    ("trunc", "F=F", Unary(ZFrintz)),
    ("round", "F=F", Unary(ZFrinta)),
    ("roundeven", "F=F", Unary(ZFrintn)),
    ("rint", "F=F", Unary(ZFrintx)),
    ("nearbyint", "F=F", Unary(ZFrinti)),
    ("maxnum", "F=FF", Commuting(ZFmaxnmM)),
    ("minnum", "F=FF", Commuting(ZFminnmM)),
    ("maximum", "F=FF", Commuting(ZFmaxM)),
    ("minimum", "F=FF", Commuting(ZFminM)),
    ("maximumnum", "F=FF", Built(|s, _, it| Ok(s.quiet_extreme(ZFmaxnmM, it)))),
    ("minimumnum", "F=FF", Built(|s, _, it| Ok(s.quiet_extreme(ZFminnmM, it)))),
    ("canonicalize", "F=F", Built(|s, ty, it| Ok(s.commuting(ZFminnmM, ty, it[0].1, it[0].1)))),
    ("fma fmuladd", "F=FFF", Built(|s, ty, it| Ok(s.fused(ty, [it[0].1, it[1].1, it[2].1])))),
    ("copysign", "F=FF", Built(|s, _, it| Ok(s.copy_sign(it)))),
    ("ldexp", "F=FJ", Built(|s, _, it| s.scale_by_powers(it[0], it[1]))),
    ("is.fpclass", "B=Fn", Built(|s, _, it| s.classify(it[0], it[1].1))),
    ("fptosi.sat", "J=F", Built(|s, ty, it| s.saturate(true, it[0], ty))),
    ("fptoui.sat", "J=F", Built(|s, ty, it| s.saturate(false, it[0], ty))),
    ("lrint llrint", "J=F", Built(|s, ty, it| Ok(s.rounded(ZFrintx, it[0], ty)))),
    ("lround llround", "J=F", Built(|s, ty, it| Ok(s.rounded(ZFrinta, it[0], ty)))),

    ("vector.reduce.add", "L=I", Reduction([ZAddM, ZUaddv])),
    ("vector.reduce.and", "L=I", Reduction([ZAndM, ZAndv])),
    ("vector.reduce.or", "L=I", Reduction([ZOrrM, ZOrv])),
    ("vector.reduce.xor", "L=I", Reduction([ZEorM, ZEorv])),
    ("vector.reduce.smax", "L=I", Reduction([ZSmaxM, ZSmaxv])),
    ("vector.reduce.smin", "L=I", Reduction([ZSminM, ZSminv])),
    ("vector.reduce.umax", "L=I", Reduction([ZUmaxM, ZUmaxv])),
    ("vector.reduce.umin", "L=I", Reduction([ZUminM, ZUminv])),
    ("vector.reduce.fmax", "L=F", Reduction([ZFmaxnmM, ZFmaxnmv])),
    ("vector.reduce.fmin", "L=F", Reduction([ZFminnmM, ZFminnmv])),
    ("vector.reduce.fmaximum", "L=F", Reduction([ZFmaxM, ZFmaxv])),
    ("vector.reduce.fminimum", "L=F", Reduction([ZFminM, ZFminv])),
    ("vector.reduce.fadd", "L=LF", Built(|s, _, it| s.add_up(it[0].1, it[1]))),
    ("vector.partial.reduce.add vector.partial.reduce.fadd", "V=VW", Built(|s, _, it| s.accumulate(it[0], it[1]))),
    ("cttz.elts", "n=In", Built(|s, ty, it| Ok(s.leading_zeros(ty, it[0])))),
    ("vector.extract.last.active", "L=VBL", Built(|s, _, it| Ok(s.last_active(it)))),

    ("stepvector", "I=", Built(|s, ty, _| Ok(s.steps(integers((ty, Operand::NONE))?.0)))),
    ("get.active.lane.mask", "I=nn", Built(|s, ty, it| match is_mask(ty) && it[0].0.bits <= 64 {
        true => Ok(s.active_lanes(ty, it[0], it[1])),
        false => Err(unsupported("this `llvm.get.active.lane.mask`", ty)),
    })),
    ("vector.reverse", "V=V", Built(|s, _, it| Ok(s.reverse(it[0])))),
    ("vector.splice.left", "V=VVn", Built(|s, _, it| s.splice_by(it, false))),
    ("vector.splice.right", "V=VVn", Built(|s, _, it| s.splice_by(it, true))),
    ("vector.splice", "V=VVn", Built(|s, ty, it| {
        let first = s.b.function.signed(it[2].1, Ty::S32).ok_or_else(|| unsupported("a varying splice", ty))?;
        let count = s.b.function.int(first.abs());
        s.splice([it[0], it[1]], count, first < 0)
    })),
    ("vector.extract", "W=Vn", Built(|s, ty, it| s.subvector(ty, it[0], it[1].1))),
    ("vector.insert", "V=VWn", Built(|s, _, it| s.with_subvector(it[0], it[1], it[2].1))),
    ("vector.interleave2", "W=VV", Built(|s, ty, it| s.interleave(ty, it))),
    ("vector.interleave3", "W=VVV", Built(|s, ty, it| s.interleave(ty, it))),
    ("vector.interleave4", "W=VVVV", Built(|s, ty, it| s.interleave(ty, it))),
    ("vector.deinterleave2", "VV=W", Built(|s, ty, it| s.deinterleave(ty, 2, it[0]))),
    ("vector.deinterleave3", "VVV=W", Built(|s, ty, it| s.deinterleave(ty, 3, it[0]))),
    ("vector.deinterleave4", "VVVV=W", Built(|s, ty, it| s.deinterleave(ty, 4, it[0]))),
    ("vector.compress", "V=VBV", Built(|s, _, it| s.compress(it[0], it[1].1, it[2].1))),

    // Before LLVM 22 the alignment is an argument.
    ("masked.load", "V=pBV|V=pnBV", Built(|s, ty, it| {
        let loaded = s.load(ty, it[0].1, 0, Some(it[it.len() - 2].1))?;
        Ok(s.with_others(loaded, it))
    })),
    ("masked.gather", "V=PBV|V=PnBV", Built(|s, ty, it| {
        let loaded = s.gather(ty, it[0].1, it[it.len() - 2].1)?;
        Ok(s.with_others(loaded, it))
    })),
    ("masked.store", "=VpB|=VpnB", Built(|s, _, it| s.store(it[0], it[1].1, 0, Some(it[it.len() - 1].1)))),
    ("masked.scatter", "=VPB|=VPnB", Built(|s, _, it| s.scatter(it[0], it[1].1, it[it.len() - 1].1))),
];

/// Refuses a mask.
fn integers(value: Typed) -> Result<Typed> {
    if is_mask(value.0) { Err(unsupported("this intrinsic", value.0)) } else { Ok(value) }
}

impl Sve<'_, '_> {
    pub(super) fn generic(&mut self, call: &IntrinsicCall) -> Result<Operand> {
        let name = call.stem().trim_start_matches("experimental.");
        let row = TABLE.iter().find(|row| row.0.split(' ').any(|own| own == name));
        let &(_, patterns, way) = row.ok_or_else(|| call.unsupported())?;
        let mut types = call.results.iter().chain(call.arguments.iter().map(|it| &it.0));
        let is_alike = ["vector.extract", "vector.insert"].contains(&name)
            || types.all(|ty| ty.scalable || !ty.is_vector());
        if !is_alike || !patterns.split('|').any(|it| call.has_types(it, LowType::I64)) {
            return Err(call.mistyped());
        }
        let (ty, arguments) =
            (call.results.first().copied().unwrap_or(LowType::I1), call.arguments);
        Ok(match way {
            Unary(ZRevb) if ty.bits == 8 => return Err(call.mistyped()),
            Unary(op) => self.unary(op, integers(arguments[0])?),
            Commuting(op) => self.commuting(op, ty, integers(arguments[0])?.1, arguments[1].1),
            Plain(op) => self.plain(op, ty, integers(arguments[0])?.1, arguments[1].1),
            Reduction(ops) => self.reduce(ops, arguments[0])?,
            Built(build) => build(self, ty, arguments)?,
        })
    }

    /// The arguments end in a mask, and the lanes for where that is off.
    fn with_others(&mut self, loaded: Operand, arguments: &[Typed]) -> Operand {
        let [.., (_, mask), (ty, others)] = *arguments else { return loaded };
        let is_zero = self.b.spread(others).iter().all(|&piece| piece == Operand::ZERO);
        if is_zero { loaded } else { self.choose(ty, mask, loaded, others) }
    }

    fn splice_by(&mut self, arguments: &[Typed], from_end: bool) -> Result<Operand> {
        let count = self.word(arguments[2]);
        self.splice([arguments[0], arguments[1]], count, from_end)
    }

    fn last_active(&mut self, arguments: &[Typed]) -> Operand {
        let (ty, vector) = self.as_data(arguments[0]);
        let masks = self.mask_for(ty, arguments[1].1);
        let clean = self.map([masks], |s, [mask]| s.both(exactly(cut(ty)), mask));
        self.last_on((ty, vector), &self.b.spread(clean), arguments[2].1)
    }

    /// A shift by the whole width gives zero here, so an amount of zero needs no care.
    fn funnel(&mut self, is_left: bool, arguments: &[Typed]) -> Result<Operand> {
        let ((ty, high), bits) = (integers(arguments[0])?, arguments[0].0.bits);
        Ok(self.map([high, arguments[1].1, arguments[2].1], |s, [high, low, amount]| {
            let piece = ty.with_lanes(cut(ty) as u16);
            let (amount, rest) = match s.uniform(amount, bits).map(|it| it & i64::from(bits - 1)) {
                Some(amount) => {
                    (s.constant(amount, bits), s.constant(i64::from(bits) - amount, bits))
                }
                None => {
                    let amount = s.b.binary_by(BinaryOp::And, piece, amount, (bits - 1).into());
                    let width = s.constant(bits.into(), bits);
                    (amount, s.b.binary(BinaryOp::Sub, piece, width, amount))
                }
            };
            let (up, down) = if is_left { (amount, rest) } else { (rest, amount) };
            let high = s.b.binary(BinaryOp::Shl, piece, high, up);
            let low = s.b.binary(BinaryOp::LShr, piece, low, down);
            s.b.binary(BinaryOp::Or, piece, high, low)
        }))
    }

    fn order(&mut self, greater: Cond, result: LowType, arguments: &[Typed]) -> Operand {
        let ((ty, x), (_, y)) = (arguments[0], arguments[1]);
        let [above, below] = [greater, greater.swapped()].map(|cond| {
            let holds = self.compare(cond, ty, x, y);
            self.b.cast(CastOp::ZExt, ty.with_int(1), result, holds)
        });
        self.b.binary(BinaryOp::Sub, result, above, below)
    }

    /// It overflows where saturating makes a difference.
    fn checked(
        &mut self,
        operation: BinaryOp,
        saturating: Op,
        arguments: &[Typed],
    ) -> Result<Operand> {
        let ((ty, x), (_, y)) = (integers(arguments[0])?, arguments[1]);
        let (wrapped, clamped) =
            (self.binary(operation, ty, x, y)?, self.plain(saturating, ty, x, y));
        let overflows = self.compare(Cond::Ne, ty, wrapped, clamped);
        Ok(self.b.bundle(&[wrapped, overflows]))
    }

    fn checked_product(&mut self, signed: bool, arguments: &[Typed]) -> Result<Operand> {
        let ((ty, x), (_, y)) = (integers(arguments[0])?, arguments[1]);
        let (low, high) =
            (self.binary(BinaryOp::Mul, ty, x, y)?, self.high_product(signed, ty, x, y));
        let expected = match signed {
            true => self.b.binary_by(BinaryOp::AShr, ty, low, (ty.bits - 1).into()),
            false => self.b.zero(ty),
        };
        let overflows = self.compare(Cond::Ne, ty, high, expected);
        Ok(self.b.bundle(&[low, overflows]))
    }

    /// A signalling NaN must lose too, so each side is made quiet first.
    fn quiet_extreme(&mut self, op: Op, arguments: &[Typed]) -> Operand {
        let [x, y] = [arguments[0], arguments[1]].map(|(ty, it)| self.commuting(op, ty, it, it));
        self.commuting(op, arguments[0].0, x, y)
    }

    fn copy_sign(&mut self, arguments: &[Typed]) -> Operand {
        let ty = arguments[0].0.with_int(arguments[0].0.bits);
        let size = self.unary(ZFabs, (ty, arguments[0].1));
        let sign = self.b.binary_by(BinaryOp::And, ty, arguments[1].1, -1 << (ty.bits - 1));
        self.b.binary(BinaryOp::Or, ty, size, sign)
    }

    fn rounded(&mut self, op: Op, source: Typed, to: LowType) -> Operand {
        let whole = self.unary(op, source);
        self.b.cast(CastOp::FpToSi, source.0, to, whole)
    }

    fn scale_by_powers(&mut self, (ty, value): Typed, (own, mut powers): Typed) -> Result<Operand> {
        if is_bfloat(ty) {
            return Err(unsupported("`llvm.ldexp`", ty));
        } else if own.bits > ty.bits {
            for (op, bound) in [(ZSminM, i16::MAX), (ZSmaxM, i16::MIN)] {
                let bound = self.b.int(own, bound.into());
                powers = self.merging(op, own, powers, bound);
            }
        }
        let powers = self.cast(CastOp::SExt, (own, powers), ty.with_int(ty.bits))?;
        Ok(self.merging(ZFscaleM, ty, value, powers))
    }

    /// Each class is a range of the bits, with or without the sign.
    fn classify(&mut self, (float, value): Typed, classes: Operand) -> Result<Operand> {
        let classes = self.number(classes).ok_or_else(|| unsupported("a varying class", float))?;
        let (ty, sign) = (float.with_int(float.bits), 1u64 << (float.bits - 1));
        let normal: u64 = match float.bits {
            16 if is_bfloat(float) => 1 << 7,
            16 => 1 << 10,
            32 => 1 << 23,
            _ => 1 << 52,
        };
        let (infinite, size) = (sign - normal, self.unary(ZFabs, (ty, value)));
        let quiet = infinite + normal / 2;
        let finite = [(0, 1), (1, normal), (normal, infinite), (infinite, infinite + 1)];
        let nans = [(infinite + 1, quiet), (quiet, sign)].map(|range| (size, 0, range));
        let negative = finite.into_iter().rev().map(|range| (value, sign, range));
        let all = nans.into_iter().chain(negative).chain(finite.map(|range| (value, 0, range)));
        let mut found = self.b.zero(ty.with_int(1));
        for (_, (bits, sign, (low, end))) in all.enumerate().filter(|it| classes >> it.0 & 1 != 0) {
            let above = self.b.binary_by(BinaryOp::Sub, ty, bits, (sign + low) as i64);
            let is_within = self.b.compare_with(Cond::Ult, ty, above, (end - low) as i64);
            found = self.b.binary(BinaryOp::Or, ty.with_int(1), found, is_within);
        }
        Ok(found)
    }
}
