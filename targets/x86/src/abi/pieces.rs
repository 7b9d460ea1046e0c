//! How LLVM cuts a scalar or vector into the types that x86 has registers for.

use ir::{Error, FloatKind, Result};
use lower::abi::{PassedLeaf, Shape};
use mir::{LowType, PReg, Ty};

use super::Assigner;
use crate::regs::upper_half;
use crate::subtarget::{AVX, AVX512, SSE, SSE2, X87};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece {
    Integer(Ty),
    /// A `float` or a `double`.
    Float(Ty),
    /// A `half` or a `bfloat`, in the low bits of an SSE register.
    Half,
    Extended,
    /// An `fp128` in an SSE register.
    Quad,
    Vector(Ty),
    /// A vector of 256 bits under AVX, which is two parts of this type.
    Wide(Ty),
}

impl Piece {
    pub fn ty(self) -> Ty {
        match self {
            Self::Integer(ty) | Self::Float(ty) | Self::Vector(ty) | Self::Wide(ty) => ty,
            Self::Half => Ty::F32,
            Self::Extended => Ty::F80,
            Self::Quad => Ty::V2S64,
        }
    }

    pub fn bytes(self) -> u32 {
        if let Self::Wide(_) = self { 32 } else { self.ty().bytes() }
    }

    pub fn put_in(self, leaf: &mut PassedLeaf, register: PReg) {
        leaf.in_register(self.ty(), register);
        if let Self::Wide(ty) = self {
            leaf.in_register(ty, upper_half(register));
        }
    }

    pub fn put_at(self, leaf: &mut PassedLeaf, offset: u32) {
        leaf.on_stack(self.ty(), offset);
        if let Self::Wide(ty) = self {
            leaf.on_stack(ty, offset.saturating_add(16));
        }
    }
}

impl Assigner<'_> {
    /// Sets the leaf's shape, and gives the kind and number of its pieces.
    pub(super) fn cut(&mut self, leaf: &mut PassedLeaf) -> Result<(Piece, u32)> {
        let ty = leaf.ty;
        if !ty.is_vector() {
            return self.cut_scalar(ty);
        }
        let (lanes, total) = (u32::from(ty.lanes), ty.total_bits());
        let has_lanes = matches!(ty.bits, 8 | 16 | 32 | 64);
        if lanes > 1 && self.target.has(SSE2) {
            let full = |lane: LowType| {
                lane.with_lanes((128 / lane.bits) as u16).exact().unwrap_or(Ty::V8S16)
            };
            let register = |lane| Piece::Vector(full(lane));
            if self.target.has(AVX) {
                self.needs_avx512 |= self.target.has(AVX512)
                    && (has_lanes && total > 256 || ty.bits == 1 && lanes > 16);
                if has_lanes && total > 128 && (total <= 256 || lanes.is_power_of_two()) {
                    return Ok((Piece::Wide(full(ty.lane())), total.div_ceil(256)));
                }
                if lanes.is_power_of_two()
                    && lanes <= 32
                    && (lanes == 32 || total > 128)
                    && total <= 256
                {
                    leaf.shape = Shape::Reshaped(ty.with_int(256 / lanes));
                    return Ok((Piece::Wide(full(LowType::int(256 / lanes))), 1));
                }
            }
            // An odd number of integers is padded only to the next power of two.
            let is_padded = total <= 128 && (total > 64 || ty.float.is_some());
            if has_lanes && (is_padded || lanes.is_power_of_two()) {
                return Ok((register(ty.lane()), total.div_ceil(128)));
            }
            if lanes.is_power_of_two() && lanes <= 16 && total <= 128 {
                let promoted = ty.with_int(128 / lanes);
                leaf.shape = Shape::Reshaped(promoted);
                return Ok((register(promoted.lane()), 1));
            }
        } else if lanes > 1 && ty.lane() == LowType::F32 && self.target.has(SSE) {
            return Err(unsupported(ty, "with SSE but no SSE2"));
        }
        leaf.shape = Shape::Lanes;
        let (piece, count) = self.cut_scalar(ty.lane())?;
        Ok((piece, count * lanes))
    }

    fn cut_scalar(&self, ty: LowType) -> Result<(Piece, u32)> {
        let (has_x87, has_sse2) = (self.target.has(X87), self.target.has(SSE2));
        let (is_64_bit, uses_sse) = (self.target.is_64_bit(), self.target.has_sse_registers());
        let piece = match ty.float {
            Some(FloatKind::Half | FloatKind::BFloat) if has_sse2 => Piece::Half,
            Some(FloatKind::Single) if has_x87 || has_sse2 => Piece::Float(Ty::F32),
            Some(FloatKind::Single) if uses_sse => {
                return Err(unsupported(ty, "with SSE but neither SSE2 nor the x87"));
            }
            Some(FloatKind::Double) if has_x87 || has_sse2 && is_64_bit => Piece::Float(Ty::F64),
            Some(FloatKind::X87) if has_x87 => Piece::Extended,
            Some(FloatKind::X87) if is_64_bit => return Err(unsupported(ty, "without the x87")),
            Some(FloatKind::Quad) if has_sse2 && is_64_bit => Piece::Quad,
            Some(FloatKind::Quad) if uses_sse && is_64_bit => {
                return Err(unsupported(ty, "with SSE but no SSE2"));
            }
            _ if ty.bits <= 32 => Piece::Integer(Ty::S32),
            _ => {
                let word = self.target.word;
                return Ok((Piece::Integer(word), ty.bits.div_ceil(word.bits())));
            }
        };
        Ok((piece, 1))
    }
}

fn unsupported(ty: LowType, how: &str) -> Error {
    Error::new(format!("passing a `{ty}` {how} is not supported"))
}
