//! Arithmetic, comparisons and choices, lane by lane.

use ir::{BinaryOp, CastOp, Result};
use lower::abi::Extension;
use mir::{Cond, LowType, Operand};

use super::{
    Sve, Typed, cut, governing, is_bfloat, is_mask, is_packed, shape, unsupported, with_lane,
};
use crate::features::SVE2;
use crate::inst::Op;
use crate::inst::scalable::ALL;

impl Sve<'_, '_> {
    pub(super) fn binary(
        &mut self,
        operation: BinaryOp,
        ty: LowType,
        x: Operand,
        y: Operand,
    ) -> Result<Operand> {
        use BinaryOp::*;
        let bits = ty.bits;
        let op = match operation {
            FRem => return Err(unsupported("`frem`", ty)),
            _ if is_bfloat(ty) => {
                return Ok(
                    self.in_singles(ty, [x, y], |s, ty, [x, y]| s.b.binary(operation, ty, x, y))
                );
            }
            And | Mul if is_mask(ty) => return Ok(self.map([x, y], |s, [x, y]| s.both(x, y))),
            Or if is_mask(ty) => return Ok(self.map([x, y], |s, [x, y]| s.either(x, y))),
            Xor | Add | Sub if is_mask(ty) => {
                return Ok(self.map([x, y], |s, [x, y]| s.emit(Op::ZPEor, 8, &[ALL, x, y])));
            }
            // The only amount and the only divisor that are defined change nothing.
            SRem | URem if is_mask(ty) => return Ok(self.b.zero(ty)),
            _ if is_mask(ty) => return Ok(x),
            Shl | LShr | AShr => {
                return Ok(self.map([x, y], |s, [x, y]| s.shift(operation, bits, x, y)));
            }
            Mul => return Ok(self.map([x, y], |s, [x, y]| s.multiply(bits, x, y))),
            SDiv | UDiv => return Ok(self.divide(operation, ty, x, y)),
            SRem | URem => {
                let quotient = self.divide(if operation == SRem { SDiv } else { UDiv }, ty, x, y);
                let each =
                    |s: &mut Self, [x, q, y]: [Operand; 3]| s.emit(Op::ZMls, bits, &[ALL, x, q, y]);
                return Ok(self.map([x, quotient, y], each));
            }
            Add => Op::ZAdd,
            Sub => Op::ZSub,
            And => Op::ZAnd,
            Or => Op::ZOrr,
            Xor => Op::ZEor,
            FAdd if is_packed(ty) => Op::ZFadd,
            FSub if is_packed(ty) => Op::ZFsub,
            FMul if is_packed(ty) => Op::ZFmul,
            FAdd => return Ok(self.commuting(Op::ZFaddM, ty, x, y)),
            FMul => return Ok(self.commuting(Op::ZFmulM, ty, x, y)),
            FSub => return Ok(self.merging(Op::ZFsubM, ty, x, y)),
            FDiv => return Ok(self.merging(Op::ZFdivM, ty, x, y)),
        };
        Ok(self.plain(op, ty, x, y))
    }

    pub(super) fn plain(&mut self, op: Op, ty: LowType, x: Operand, y: Operand) -> Operand {
        self.map([x, y], |s, sources| s.emit(op, ty.bits, &sources))
    }

    pub(super) fn merging(&mut self, op: Op, ty: LowType, x: Operand, y: Operand) -> Operand {
        self.map([x, y], |s, [x, y]| s.emit(op, ty.bits, &[governing(ty), x, y]))
    }

    /// The same where either source may be the one that is overwritten.
    pub(super) fn commuting(&mut self, op: Op, ty: LowType, x: Operand, y: Operand) -> Operand {
        if is_bfloat(ty) {
            return self.in_singles(ty, [x, y], |s, ty, [x, y]| s.commuting(op, ty, x, y));
        }
        self.map([x, y], |s, [x, y]| {
            let [x, y] = if s.nearness(y) > s.nearness(x) { [y, x] } else { [x, y] };
            s.emit(op, ty.bits, &[governing(ty), x, y])
        })
    }

    /// How likely a value is to end here. A loop's variable does, and its result then needs no copy.
    fn nearness(&self, piece: Operand) -> u8 {
        if self.b.is_parameter(piece) { 2 } else { self.b.is_in_this_block(piece).into() }
    }

    pub(super) fn unary(&mut self, op: Op, (ty, value): Typed) -> Operand {
        if is_bfloat(ty) {
            return self.in_singles(ty, [value], |s, ty, [value]| s.unary(op, (ty, value)));
        }
        self.map([value], |s, [x]| s.emit(op, ty.bits, &[x, governing(ty), x]))
    }

    /// Does the work of `bfloat` lanes in `float` ones.
    fn in_singles<const N: usize>(
        &mut self,
        ty: LowType,
        values: [Operand; N],
        work: impl FnOnce(&mut Self, LowType, [Operand; N]) -> Operand,
    ) -> Operand {
        let wide = with_lane(ty, LowType::F32);
        let values = values.map(|value| self.b.cast(CastOp::FpExt, ty, wide, value));
        let result = work(self, wide, values);
        self.b.cast(CastOp::FpTrunc, wide, ty, result)
    }

    /// Changing a sign is the same for both kinds of 16 bits.
    pub(super) fn negate(&mut self, (ty, value): Typed) -> Operand {
        self.unary(Op::ZFneg, (ty.with_int(ty.bits), value))
    }

    /// `x * y + z`.
    pub(super) fn fused(&mut self, ty: LowType, values: [Operand; 3]) -> Operand {
        if is_bfloat(ty) {
            return self.in_singles(ty, values, Self::fused);
        }
        self.map(values, |s, [x, y, z]| {
            let [x, y] = if s.nearness(y) > s.nearness(x) { [y, x] } else { [x, y] };
            match s.nearness(z) == 0 && s.nearness(x) > 0 {
                true => s.emit(Op::ZFmad, ty.bits, &[governing(ty), x, y, z]),
                false => s.emit(Op::ZFmla, ty.bits, &[governing(ty), z, x, y]),
            }
        })
    }

    pub(super) fn both(&mut self, x: Operand, y: Operand) -> Operand {
        self.emit(Op::ZPAnd, 8, &[x, y, y])
    }

    pub(super) fn either(&mut self, x: Operand, y: Operand) -> Operand {
        self.emit(Op::ZPSel, 8, &[x, x, y])
    }

    pub(super) fn not(&mut self, x: Operand) -> Operand {
        self.emit(Op::ZPEor, 8, &[ALL, x, ALL])
    }

    fn shift(&mut self, operation: BinaryOp, bits: u32, x: Operand, y: Operand) -> Operand {
        let [by_constant, by_lanes] = match operation {
            BinaryOp::Shl => [Op::ZLsl, Op::ZLslM],
            BinaryOp::LShr => [Op::ZLsr, Op::ZLsrM],
            _ => [Op::ZAsr, Op::ZAsrM],
        };
        match self.uniform(y, bits).filter(|amount| (0..bits.into()).contains(amount)) {
            Some(0) => x,
            Some(amount) => self.emit(by_constant, bits, &[x, Operand::small(amount as i16)]),
            None => self.emit(by_lanes, bits, &[ALL, x, y]),
        }
    }

    /// The logarithm of the constant in each lane, if that is a power of two above one.
    fn power_of_two(&self, piece: Operand, bits: u32) -> Option<Operand> {
        let lane = self.uniform(piece, bits).filter(|&lane| lane > 1 && lane.count_ones() == 1)?;
        Some(Operand::small(lane.ilog2() as i16))
    }

    fn multiply(&mut self, bits: u32, x: Operand, y: Operand) -> Operand {
        match self.power_of_two(y, bits) {
            Some(amount) => self.emit(Op::ZLsl, bits, &[x, amount]),
            None if self.cpu.has(SVE2) => self.emit(Op::ZMul, bits, &[x, y]),
            None => self.emit(Op::ZMulM, bits, &[ALL, x, y]),
        }
    }

    pub(super) fn high_product(
        &mut self,
        signed: bool,
        ty: LowType,
        x: Operand,
        y: Operand,
    ) -> Operand {
        match self.cpu.has(SVE2) {
            true => self.plain(if signed { Op::ZSmulh } else { Op::ZUmulh }, ty, x, y),
            false => self.commuting(if signed { Op::ZSmulhM } else { Op::ZUmulhM }, ty, x, y),
        }
    }

    fn divide(&mut self, operation: BinaryOp, ty: LowType, x: Operand, y: Operand) -> Operand {
        let (signed, divisors) = (operation == BinaryOp::SDiv, self.b.spread(y));
        let first = Some(divisors[0]).filter(|first| divisors.iter().all(|it| it == first));
        if let Some(amount) = first.and_then(|it| self.power_of_two(it, ty.bits)) {
            return self.map([x], |s, [x]| match signed {
                true => s.emit(Op::ZAsrd, ty.bits, &[ALL, x, amount]),
                false => s.emit(Op::ZLsr, ty.bits, &[x, amount]),
            });
        } else if let Some(divisor @ 3..) = first.and_then(|it| self.uniform(it, ty.bits)) {
            return self.divide_by(signed, ty, x, divisor as u64);
        } else if ty.bits >= 32 {
            return self.merging(if signed { Op::ZSdivM } else { Op::ZUdivM }, ty, x, y);
        }
        let (wide, cast) = (ty.with_int(32), if signed { CastOp::SExt } else { CastOp::ZExt });
        let [x, y] = [x, y].map(|value| self.b.cast(cast, ty, wide, value));
        let quotient = self.divide(operation, wide, x, y);
        self.b.cast(CastOp::Trunc, wide, ty, quotient)
    }

    /// Granlund and Montgomery, "Division by invariant integers using multiplication", figures 4.1 and 5.1.
    fn divide_by(&mut self, signed: bool, ty: LowType, x: Operand, divisor: u64) -> Operand {
        use BinaryOp::{AShr, Add, LShr, Sub};
        let log = divisor.ilog2();
        let factor = (1u128 << (ty.bits + log + u32::from(!signed))) / u128::from(divisor) + 1;
        let factor = self.b.int(ty, factor as i64);
        let high = self.high_product(signed, ty, x, factor);
        let b = &mut *self.b;
        if signed {
            let sum = b.binary(Add, ty, high, x);
            let (floor, sign) = (
                b.binary_by(AShr, ty, sum, log.into()),
                b.binary_by(LShr, ty, x, (ty.bits - 1).into()),
            );
            return b.binary(Add, ty, floor, sign);
        }
        let rest = b.binary(Sub, ty, x, high);
        let half = b.binary_by(LShr, ty, rest, 1);
        let sum = b.binary(Add, ty, high, half);
        b.binary_by(LShr, ty, sum, log.into())
    }

    pub(super) fn compare(&mut self, cond: Cond, ty: LowType, x: Operand, y: Operand) -> Operand {
        if is_mask(ty) || is_bfloat(ty) {
            let (cast, wide) = match is_mask(ty) {
                true => (CastOp::SExt, ty.with_int(128 / cut(ty))),
                false => (CastOp::FpExt, with_lane(ty, LowType::F32)),
            };
            let [x, y] = [x, y].map(|value| self.b.cast(cast, ty, wide, value));
            return self.compare(cond, wide, x, y);
        }
        let masks = self.map([x, y], |s, [x, y]| s.compare_piece(cond, ty, x, y));
        self.settle(ty.with_int(1), masks, cut(ty))
    }

    fn compare_piece(&mut self, cond: Cond, ty: LowType, x: Operand, y: Operand) -> Operand {
        use Cond::*;
        let small =
            self.uniform(y, ty.bits).filter(|it| (-16..16).contains(it) && !cond.is_float());
        let (op, y) = match (cond, small.map(|it| Operand::small(it as i16))) {
            (Eq, Some(small)) => (Op::ZCmpeqImm, small),
            (Ne, Some(small)) => (Op::ZCmpneImm, small),
            (Sge, Some(small)) => (Op::ZCmpgeImm, small),
            (Sgt, Some(small)) => (Op::ZCmpgtImm, small),
            (Sle, Some(small)) => (Op::ZCmpleImm, small),
            (Slt, Some(small)) => (Op::ZCmpltImm, small),
            (Eq, _) => (Op::ZCmpeq, y),
            (Ne, _) => (Op::ZCmpne, y),
            (Sge, _) => (Op::ZCmpge, y),
            (Sgt, _) => (Op::ZCmpgt, y),
            (Uge, _) => (Op::ZCmphs, y),
            (Ugt, _) => (Op::ZCmphi, y),
            (FOeq, _) => (Op::ZFcmeq, y),
            (FUne, _) => (Op::ZFcmne, y),
            (FOge, _) => (Op::ZFcmge, y),
            (FOgt, _) => (Op::ZFcmgt, y),
            (FUno, _) => (Op::ZFcmuo, y),
            (Sle | Slt | Ule | Ult | FOle | FOlt, _) => {
                return self.compare_piece(cond.swapped(), ty, y, x);
            }
            (FOne, _) => {
                let [less, more] = [FOlt, FOgt].map(|cond| self.compare_piece(cond, ty, x, y));
                return self.either(less, more);
            }
            (FOrd | FUeq | FUge | FUgt | FUle | FUlt, _) => {
                let inverse = self.compare_piece(cond.inverse(), ty, x, y);
                return self.not(inverse);
            }
        };
        self.emit(op, ty.bits, &[governing(ty), x, y])
    }

    pub(super) fn choose(
        &mut self,
        ty: LowType,
        mask: Operand,
        yes: Operand,
        no: Operand,
    ) -> Operand {
        let (op, masks) = (if is_mask(ty) { Op::ZPSel } else { Op::ZSel }, self.mask_for(ty, mask));
        self.map([masks, yes, no], |s, sources| match sources {
            [mask, yes, Operand::ZERO] if is_mask(ty) => s.both(mask, yes),
            [mask, ALL, no] if is_mask(ty) => s.either(mask, no),
            _ => s.emit(op, ty.bits.max(8), &sources),
        })
    }

    pub(super) fn splat(&mut self, ty: LowType, lane: Operand) -> Operand {
        let piece = match self.number(lane) {
            Some(bit) if is_mask(ty) => Operand::small(-(bit as i16 & 1)),
            Some(constant) => self.constant(constant, ty.bits),
            None if is_mask(ty) => {
                let limit = self.b.resize(LowType::I1, LowType::I64, Extension::Sign, lane);
                self.emit(Op::ZWhilelo, 8, &[Operand::ZERO, limit])
            }
            None if ty.float.is_some() => self.emit(Op::ZDupScalar, ty.bits, &[lane]),
            None => self.emit(Op::ZDup, ty.bits, &[lane]),
        };
        self.b.pack(&vec![piece; shape(ty).1 as usize])
    }

    /// The `lane` that a piece is known to repeat.
    pub(super) fn splatted(&mut self, lane: LowType, piece: Operand) -> Option<Operand> {
        if let Some(constant) = self.uniform(piece, lane.bits) {
            return Some(self.b.constant(lane, &[constant as u64]));
        }
        let op = if lane.float.is_some() { Op::ZDupScalar } else { Op::ZDup };
        let [scalar, ..] = self.sources_of(op, lane.bits, piece)?;
        let has_type = |vreg| Some(self.b.function.vregs[vreg]) == lane.register();
        (lane.float.is_none() || scalar.vreg().is_some_and(has_type)).then_some(scalar)
    }
}
