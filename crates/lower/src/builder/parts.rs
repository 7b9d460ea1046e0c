//! Cutting a leaf into the parts that its convention gives it, and joining them again.

use ir::{BinaryOp, CastOp};
use mir::{LowType, Operand, Ty};

use super::{Builder, Values};
use crate::abi::{Extension, Part, PassedLeaf, Shape};

impl Builder<'_> {
    /// Whether the registers of a value of `ty` are just these parts.
    #[inline]
    fn is_made_of(&self, ty: LowType, parts: &[Part]) -> bool {
        if let [part] = parts
            && ty.exact() == Some(part.ty)
        {
            return true;
        }
        self.is_packed_data(ty)
            && parts.iter().all(|part| part.ty.is_vector())
            && parts.len() as u32 == ty.total_bits().div_ceil(128)
    }

    /// Whether `shape` is a packed `ty` with wider integers as lanes.
    fn only_widens(&self, ty: LowType, shape: LowType) -> bool {
        ty.float.is_none() && shape == ty.with_int(shape.bits) && self.packing(ty).is_some()
    }

    /// Whether a packed vector has the size of the one float register that it travels in.
    fn is_in_float(&self, ty: LowType, parts: &[Part]) -> bool {
        matches!(parts, [part] if part.ty.bits() == ty.total_bits()) && self.is_packed_data(ty)
    }

    /// Appends a value for each part of `leaf`, which travels by value.
    #[inline]
    pub(super) fn split_leaf(&mut self, leaf: &PassedLeaf, value: Operand, out: &mut Values) {
        let ty = leaf.ty;
        match leaf.shape {
            _ if leaf.left_justified => self.split_justified(leaf, value, out),
            Shape::Lanes => {
                let share = leaf.parts.len() / usize::from(ty.lanes);
                for (lane, parts) in self.lanes(ty, value).into_iter().zip(leaf.parts.chunks(share))
                {
                    self.split_bits(ty.lane(), leaf.extension, lane, parts, out);
                }
            }
            Shape::Reshaped(shape) if self.only_widens(ty, shape) => {
                let is_signed = leaf.extension == Extension::Sign
                    || leaf.extension == Extension::Any && ty.bits == 1;
                let cast = if is_signed { CastOp::SExt } else { CastOp::ZExt };
                let widened = self.cast(cast, ty, shape, value);
                self.split_bits(shape, Extension::Any, widened, &leaf.parts, out);
            }
            Shape::Reshaped(shape) => {
                let lanes = self.lanes(ty, value).into_iter();
                let mut lanes: Values =
                    lanes.map(|lane| self.refit(ty, shape, leaf.extension, lane)).collect();
                lanes.resize(shape.lanes.max(1).into(), self.zero(shape.lane()));
                let reshaped = self.vector(shape, &lanes);
                self.split_bits(shape, Extension::Any, reshaped, &leaf.parts, out);
            }
            _ => self.split_bits(ty, leaf.extension, value, &leaf.parts, out),
        }
    }

    fn split_justified(&mut self, leaf: &PassedLeaf, value: Operand, out: &mut Values) {
        let (ty, word) = (leaf.ty, LowType::I32);
        let lanes =
            if ty.is_vector() { self.lanes(ty, value) } else { Values::from_slice(&[value]) };
        for (lane, part) in lanes.into_iter().zip(&leaf.parts) {
            let bits = self.refit(ty, word, Extension::Any, lane);
            let raised = self.binary_by(BinaryOp::Shl, word, bits, (word.bits - ty.bits).into());
            out.push(self.bitcast(word, part.ty.into(), raised));
        }
    }

    fn join_justified(&mut self, leaf: &PassedLeaf, values: &[Operand]) -> Operand {
        let (ty, word) = (leaf.ty, LowType::I32);
        let lanes = leaf.parts.iter().zip(values).map(|(part, &value)| {
            let raised = self.bitcast(part.ty.into(), word, value);
            let bits = self.binary_by(BinaryOp::LShr, word, raised, (word.bits - ty.bits).into());
            self.refit(word, ty, Extension::Any, bits)
        });
        let lanes: Values = lanes.collect();
        if ty.is_vector() { self.vector(ty, &lanes) } else { lanes[0] }
    }

    /// The bits of a lane of `from` as a lane of `to`.
    fn refit(
        &mut self,
        from: LowType,
        to: LowType,
        extension: Extension,
        lane: Operand,
    ) -> Operand {
        if from.lane() == to.lane() {
            return lane;
        }
        let bits = self.bitcast(from.lane(), LowType::int(from.bits), lane);
        let bits = self.resize(LowType::int(from.bits), LowType::int(to.bits), extension, bits);
        self.bitcast(LowType::int(to.bits), to.lane(), bits)
    }

    #[inline]
    pub(super) fn split_bits(
        &mut self,
        ty: LowType,
        extension: Extension,
        value: Operand,
        parts: &[Part],
        out: &mut Values,
    ) {
        if self.is_made_of(ty, parts) {
            return match self.members(value) {
                [] => out.push(value),
                pieces => out.extend_from_slice(pieces),
            };
        } else if self.is_in_float(ty, parts) {
            return out.push(self.bitcast(ty, parts[0].ty.into(), value));
        }
        let (int, total) =
            (LowType::int(ty.total_bits()), parts.iter().map(|part| part.ty.bits()).sum());
        let bits = self.bitcast(ty, int, value);
        let bits = self.resize(int, LowType::int(total), extension, bits);
        let mut done = 0;
        for part in parts {
            let width = part.ty.bits();
            let position = if self.big_endian { total - done - width } else { done };
            let field = self.field(total, bits, position, width);
            out.push(self.bitcast(LowType::int(width), part.ty.into(), field));
            done += width;
        }
    }

    /// The value of `leaf`, which travels by value, from that of each part.
    #[inline]
    pub(super) fn join_leaf(&mut self, leaf: &PassedLeaf, values: &[Operand]) -> Operand {
        let ty = leaf.ty;
        let lanes: Values = match leaf.shape {
            _ if leaf.left_justified => return self.join_justified(leaf, values),
            Shape::Lanes => {
                let share = values.len() / usize::from(ty.lanes);
                let shares = leaf.parts.chunks(share).zip(values.chunks(share));
                shares.map(|(parts, values)| self.join_bits(ty.lane(), parts, values)).collect()
            }
            Shape::Reshaped(shape) if self.only_widens(ty, shape) => {
                let widened = self.join_bits(shape, &leaf.parts, values);
                return self.cast(CastOp::Trunc, shape, ty, widened);
            }
            Shape::Reshaped(shape) => {
                let reshaped = self.join_bits(shape, &leaf.parts, values);
                let lanes = self.lanes(shape, reshaped).into_iter().take(ty.lanes.max(1).into());
                lanes.map(|lane| self.refit(shape, ty, Extension::Any, lane)).collect()
            }
            _ => {
                if leaf.trusted
                    && ty.is_int()
                    && matches!(leaf.parts[..], [Part { ty: Ty::S32, .. }])
                {
                    match leaf.extension {
                        Extension::Zero => _ = self.known_zero_from(values[0], ty.bits),
                        Extension::Sign => _ = self.known_sign_from(values[0], ty.bits),
                        Extension::Any => {}
                    }
                }
                return self.join_bits(ty, &leaf.parts, values);
            }
        };
        self.vector(ty, &lanes)
    }

    #[inline]
    pub(super) fn join_bits(&mut self, ty: LowType, parts: &[Part], values: &[Operand]) -> Operand {
        if self.is_made_of(ty, parts) {
            return if let [single] = values { *single } else { self.bundle(values) };
        } else if self.is_in_float(ty, parts) {
            return self.bitcast(parts[0].ty.into(), ty, values[0]);
        }
        let fields = parts.iter().zip(values).map(|(part, &value)| {
            (part.ty.bits(), self.bitcast(part.ty.into(), LowType::int(part.ty.bits()), value))
        });
        let mut fields: smallvec::SmallVec<[_; 4]> = fields.collect();
        if self.big_endian {
            fields.reverse();
        }
        let (int, total) =
            (LowType::int(ty.total_bits()), fields.iter().map(|field| field.0).sum());
        let bits = self.concatenate(&fields);
        let bits = self.resize(LowType::int(total), int, Extension::Any, bits);
        self.bitcast(int, ty, bits)
    }
}
