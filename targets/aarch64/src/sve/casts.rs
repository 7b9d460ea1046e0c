//! Changes of type. One between sizes is done in the cut of the wider.

use ir::{BinaryOp, CastOp, Result};
use mir::{Cond, LowType, Operand};

use super::{
    Sve, Typed, cut, data_type, exactly, is_bfloat, is_mask, is_packed, unsupported, with_lane,
};
use crate::features::BF16;
use crate::inst::Op::{self, *};
use crate::inst::scalable::ALL;

/// For unsigned and signed integers that fill their containers, in the order of [`conversion`].
const TO_FLOAT: [[Op; 6]; 2] = [
    [ZUcvtfHH, ZUcvtfHS, ZUcvtfHD, ZUcvtfSS, ZUcvtfSD, ZUcvtfDD],
    [ZScvtfHH, ZScvtfHS, ZScvtfHD, ZScvtfSS, ZScvtfSD, ZScvtfDD],
];
const TO_INTEGER: [[Op; 6]; 2] = [
    [ZFcvtzuHH, ZFcvtzuSH, ZFcvtzuDH, ZFcvtzuSS, ZFcvtzuDS, ZFcvtzuDD],
    [ZFcvtzsHH, ZFcvtzsSH, ZFcvtzsDH, ZFcvtzsSS, ZFcvtzsDS, ZFcvtzsDD],
];

fn conversion(table: &[[Op; 6]; 2], signed: bool, float: u32, container: u32) -> Op {
    table[usize::from(signed)][match (float, container) {
        (16, 16) => 0,
        (16, 32) => 1,
        (16, _) => 2,
        (32, 32) => 3,
        (32, _) => 4,
        _ => 5,
    }]
}

impl Sve<'_, '_> {
    pub(super) fn cast(&mut self, cast: CastOp, source: Typed, to: LowType) -> Result<Operand> {
        let (from, value) = source;
        let signed = matches!(cast, CastOp::SExt | CastOp::SiToFp | CastOp::FpToSi);
        let common = cut(from).min(cut(to));
        let pieces = match (from.float, to.float) {
            _ if cast == CastOp::Bitcast => return self.reinterpret(source, to),
            (None, None) if from.bits == to.bits => return Ok(value),
            (Some(_), _) if is_bfloat(from) => {
                let (single, pieces) = (with_lane(from, LowType::F32), cut(from).min(4));
                let spread = self.in_cut(source, pieces);
                let value =
                    self.map([spread], |s, [it]| s.emit(ZLsl, 32, &[it, Operand::small(16)]));
                return if to == single { Ok(value) } else { self.cast(cast, (single, value), to) };
            }
            (_, Some(_)) if is_bfloat(to) && from.lane() != LowType::F32 => {
                return Err(unsupported("a conversion to `bfloat`", from));
            }
            (None, Some(_)) if is_mask(from) => {
                let ints = to.with_int(to.bits);
                let value =
                    self.cast(if signed { CastOp::SExt } else { CastOp::ZExt }, source, ints)?;
                return self.cast(cast, (ints, value), to);
            }
            (None, None) if is_mask(from) => {
                let (masks, on) =
                    (self.in_cut(source, cut(to)), if signed { ALL } else { Operand::ONE });
                return Ok(self.map([masks], |s, [mask]| s.emit(ZCpyOrZero, to.bits, &[mask, on])));
            }
            _ if is_mask(to) => {
                let ints = from.with_int(from.bits);
                let value = if from == ints { value } else { self.cast(cast, source, ints)? };
                let bit = self.b.binary_by(BinaryOp::And, ints, value, 1);
                return Ok(self.b.compare_with(Cond::Ne, ints, bit, 0));
            }
            (None, None) if to.bits < from.bits => value,
            (None, None) => self.extended(source, common, signed),
            (None, Some(_)) => {
                let op = conversion(&TO_FLOAT, signed, to.bits, 128 / common);
                let ints = self.extended(source, common, signed);
                self.convert(op, ints, ALL)
            }
            (Some(_), None) => self.as_integers(source, common, signed),
            (Some(_), Some(_)) => {
                let op = match (to.bits, from.bits) {
                    _ if is_bfloat(to) => {
                        self.cpu.require_for("`fptrunc` to `bfloat`", BF16).map(|()| ZBfcvt)?
                    }
                    (16, 32) => ZFcvtHS,
                    (16, _) => ZFcvtHD,
                    (32, 16) => ZFcvtSH,
                    (32, _) => ZFcvtSD,
                    (_, 16) => ZFcvtDH,
                    _ => ZFcvtDS,
                };
                let (floats, fills) =
                    (self.in_cut(source, common), common * to.bits.max(from.bits) == 128);
                self.convert(op, floats, if fills { ALL } else { exactly(common) })
            }
        };
        Ok(self.settle(to, pieces, common))
    }

    fn convert(&mut self, op: Op, value: Operand, governing: Operand) -> Operand {
        self.map([value], |s, [piece]| s.emit(op, 8, &[piece, governing, piece]))
    }

    /// Floats as integers that fill the containers of a cut, and saturate there.
    fn as_integers(&mut self, source: Typed, cut: u32, signed: bool) -> Operand {
        let floats = self.in_cut(source, cut);
        self.convert(conversion(&TO_INTEGER, signed, source.0.bits, 128 / cut), floats, ALL)
    }

    pub(super) fn saturate(&mut self, signed: bool, source: Typed, to: LowType) -> Result<Operand> {
        if is_bfloat(source.0) || is_mask(to) {
            return Err(unsupported("this saturating conversion", source.0));
        }
        let common = cut(source.0).min(cut(to));
        let (wide, mut value) =
            (to.with_int(128 / common), self.as_integers(source, common, signed));
        if to.bits < wide.bits {
            let most = (1 << (to.bits - u32::from(signed))) - 1;
            let upper = (if signed { ZSminM } else { ZUminM }, most);
            for (op, bound) in [upper].into_iter().chain(signed.then_some((ZSmaxM, !most))) {
                let bound = self.b.int(wide, bound);
                value = self.merging(op, wide, value, bound);
            }
        }
        Ok(self.settle(to, value, common))
    }

    /// Integers that fill the containers of a cut which is no finer than their own.
    fn extended(&mut self, (ty, value): Typed, to: u32, signed: bool) -> Operand {
        let op = match (ty.bits, signed) {
            (8, false) => ZUxtb,
            (8, true) => ZSxtb,
            (16, false) => ZUxth,
            (16, true) => ZSxth,
            (_, false) => ZUxtw,
            (_, true) => ZSxtw,
        };
        let filled = self.map([value], |s, [piece]| {
            match is_packed(ty) || s.extend_load(ty, piece, signed) {
                true => piece,
                false => s.emit(op, 128 / cut(ty), &[piece, ALL, piece]),
            }
        });
        self.recut(false, filled, [cut(ty), to], signed)
    }

    fn reinterpret(&mut self, source @ (from, value): Typed, to: LowType) -> Result<Operand> {
        if from.lanes == to.lanes || is_packed(from) && is_packed(to) {
            return Ok(value);
        }
        let slot = self.b.scalable_slot(from.store_bytes());
        self.store(source, slot, 0, None)?;
        self.load(to, slot, 0, None)
    }

    /// A mask as integers, which more instructions can move. Anything else stays as it is.
    pub(super) fn as_data(&mut self, (ty, value): Typed) -> Typed {
        let data = data_type(ty);
        (data, if is_mask(ty) { self.b.cast(CastOp::ZExt, ty, data, value) } else { value })
    }

    /// The inverse, for a value that is to be a `ty`.
    pub(super) fn as_before(&mut self, ty: LowType, (data, value): Typed) -> Operand {
        if is_mask(ty) { self.b.compare_with(Cond::Ne, data, value, 0) } else { value }
    }
}
