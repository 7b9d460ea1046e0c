//! Combining the lanes of a vector, wholly or in part.

use ir::{BinaryOp, Result};
use lower::Values;
use mir::{Cond, LowType, Operand, Ty};

use super::{Sve, Typed, cut, exactly, is_bfloat, is_mask, is_packed, unsupported};
use crate::features::SVE2;
use crate::inst::Condition;
use crate::inst::Op::{self, *};
use crate::inst::scalable::ALL;

/// Whether integers were extended by their sign, and the pieces that they were.
type Narrow = (bool, Values);

impl Sve<'_, '_> {
    /// An `i1` that says whether a condition holds after `ptest`.
    pub(super) fn test(
        &mut self,
        condition: Condition,
        governing: Operand,
        mask: Operand,
    ) -> Operand {
        let sources = [governing, mask, Operand::small(condition as i16)];
        let result = self.emit_as(Ty::S32, ZPtest, 8, 0, &sources);
        self.b.known_zero_from(result, 1)
    }

    /// Merges the pieces by the instruction `between`, and then goes `across` the one that is left.
    pub(super) fn reduce(
        &mut self,
        [between, across]: [Op; 2],
        source @ (ty, value): Typed,
    ) -> Result<Operand> {
        if is_mask(ty) {
            return Ok(self.reduce_mask(across, source));
        } else if is_bfloat(ty) {
            return Err(unsupported("a reduction", ty));
        }
        let (pieces, piece_ty) = (self.b.spread(value), ty.with_lanes(cut(ty) as u16));
        let last =
            pieces[1..].iter().fold(pieces[0], |x, &y| self.merging(between, piece_ty, x, y));
        let mask = if is_packed(ty) { ALL } else { exactly(cut(ty)) };
        Ok(self.emit_scalar(ty.lane(), across, ty.bits, &[mask, last]))
    }

    fn reduce_mask(&mut self, across: Op, (ty, value): Typed) -> Operand {
        let (pieces, lanes) = (self.b.spread(value), exactly(cut(ty)));
        let last = pieces[1..].iter().fold(pieces[0], |x, &y| match across {
            ZOrv | ZUmaxv | ZSminv => self.either(x, y),
            ZAndv | ZUminv | ZSmaxv => self.both(x, y),
            _ => self.emit(ZPEor, 8, &[ALL, x, y]),
        });
        match across {
            ZOrv | ZUmaxv | ZSminv => self.test(Condition::Ne, lanes, last),
            ZAndv | ZUminv | ZSmaxv => {
                let off = self.not(last);
                self.test(Condition::Eq, lanes, off)
            }
            _ => self.emit_scalar(LowType::I1, ZCntp, 128 / cut(ty), &[last, last]),
        }
    }

    /// Adds floats in order.
    pub(super) fn add_up(&mut self, start: Operand, (ty, value): Typed) -> Result<Operand> {
        if is_bfloat(ty) {
            return Err(unsupported("a reduction", ty));
        }
        let pieces = self.b.spread(value);
        let each = |sum, piece| {
            self.emit_scalar(ty.lane(), ZFadda, ty.bits, &[exactly(cut(ty)), sum, piece])
        };
        Ok(pieces.into_iter().fold(start, each))
    }

    /// How many lanes come before the first that is not zero.
    pub(super) fn leading_zeros(&mut self, result: LowType, (ty, value): Typed) -> Operand {
        let mask = if is_mask(ty) { value } else { self.b.compare_with(Cond::Ne, ty, value, 0) };
        let (own, word) = (cut(ty.with_int(1)), LowType::I64);
        let count = self.b.spread(mask).into_iter().rev().fold(None, |later, piece| {
            let before = self.emit(ZBrkb, 8, &[exactly(own), piece]);
            let count = self.emit(ZCntp, 128 / own, &[before, before]);
            let Some(later) = later else { return Some(count) };
            let ends_here = self.test(Condition::Ne, exactly(own), piece);
            let sum = self.b.binary(BinaryOp::Add, word, count, later);
            Some(self.b.select(word, ends_here, count, sum))
        });
        self.b.resize(word, result, lower::abi::Extension::Zero, count.unwrap_or(Operand::ZERO))
    }

    /// The pieces with lanes half as wide that these are the extension of.
    fn narrower(&self, bits: u32, pieces: &[Operand]) -> Option<Narrow> {
        let signed = self.maker(pieces[0])?.0 == ZSunpklo;
        let ops = if signed { [ZSunpklo, ZSunpkhi] } else { [ZUunpklo, ZUunpkhi] };
        let source = |pair: &[Operand]| {
            let [low, high] =
                [0, 1].map(|at| Some(self.sources_of(ops[at], bits, *pair.get(at)?)?[0]));
            low.filter(|_| low == high)
        };
        Some((signed, pieces.chunks(2).map(source).collect::<Option<_>>()?))
    }

    /// The same for lanes that are `times` narrower, which is two or four.
    fn narrowed(&self, bits: u32, times: u32, pieces: &[Operand]) -> Option<Narrow> {
        let (signed, half) = self.narrower(bits, pieces)?;
        if times == 2 {
            return Some((signed, half));
        }
        self.narrower(bits / 2, &half).filter(|quarter| quarter.0 == signed)
    }

    /// The two factors of each piece, if all are products.
    fn factors(&self, bits: u32, pieces: &[Operand]) -> Option<[Values; 2]> {
        let each = pieces.iter().map(|&piece| match self.maker(piece)? {
            (ZMul, own, [x, y, ..]) | (ZMulM, own, [ALL, x, y, _]) if own == bits => Some((x, y)),
            _ => None,
        });
        let (xs, ys) = each.collect::<Option<(Values, Values)>>()?;
        Some([xs, ys])
    }

    /// Adds terms that are narrow lanes, or products of those, without widening them first.
    fn add_narrow(
        &mut self,
        bits: u32,
        times: u32,
        sum: Operand,
        terms: &[Operand],
    ) -> Option<Operand> {
        let ((signed, xs), ys) = match self.factors(bits, terms) {
            Some([xs, ys]) => {
                let (xs, ys) = (self.narrowed(bits, times, &xs)?, self.narrowed(bits, times, &ys)?);
                (xs.0 == ys.0).then_some((xs, ys.1))?
            }
            None => {
                let xs = self.narrowed(bits, times, terms)?;
                let ones = Values::from_elem(self.constant(1, bits / times), xs.1.len());
                (xs, ones)
            }
        };
        let ops: &[Op] = match (times, signed) {
            (4, true) => &[ZSdot],
            (4, false) => &[ZUdot],
            (_, true) => &[ZSmlalb, ZSmlalt],
            (_, false) => &[ZUmlalb, ZUmlalt],
        };
        let steps = xs.into_iter().zip(ys).flat_map(|(x, y)| ops.iter().map(move |&op| (op, x, y)));
        Some(steps.fold(sum, |sum, (op, x, y)| self.emit(op, bits, &[sum, x, y])))
    }

    /// Adds each lane of `terms` to any lane of `sums`.
    pub(super) fn accumulate(&mut self, (ty, sums): Typed, terms: Typed) -> Result<Operand> {
        if !terms.0.lanes.is_multiple_of(ty.lanes) {
            return Err(unsupported(&format!("a partial reduction of `{}`", terms.0), ty));
        }
        let (mut sums, terms) = (self.b.spread(sums), self.in_cut(terms, cut(ty)));
        let terms = self.b.spread(terms);
        let allows = [(4, ty.bits >= 32), (2, ty.bits >= 16 && self.cpu.has(SVE2))];
        let mut ways =
            allows.into_iter().filter(|way| way.1 && ty.float.is_none() && is_packed(ty));
        if let Some(sum) = ways.find_map(|way| self.add_narrow(ty.bits, way.0, sums[0], &terms)) {
            sums[0] = sum;
            return Ok(self.b.pack(&sums));
        }
        let add = if ty.float.is_some() { BinaryOp::FAdd } else { BinaryOp::Add };
        for (at, term) in (0..sums.len()).cycle().zip(terms) {
            sums[at] = self.b.binary(add, ty.with_lanes(cut(ty) as u16), sums[at], term);
        }
        Ok(self.b.pack(&sums))
    }
}
