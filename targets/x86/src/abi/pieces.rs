//! How LLVM cuts a scalar or vector into the types that x86 has registers for.

use ir::{Error, FloatKind, Result};
use lower::abi::{PassedLeaf, Shape};
use mir::{LowType, PReg, Ty};

use super::Assigner;
use crate::subtarget::{AVX512BW, SSE, SSE2, X87};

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
}

impl Piece {
    pub fn ty(self) -> Ty {
        match self {
            Self::Integer(ty) | Self::Float(ty) | Self::Vector(ty) => ty,
            Self::Half => Ty::F32,
            Self::Extended => Ty::F80,
            Self::Quad => Ty::V2S64,
        }
    }

    pub fn bytes(self) -> u32 {
        self.ty().bytes()
    }

    pub fn put_in(self, leaf: &mut PassedLeaf, register: PReg) {
        leaf.in_register(self.ty(), register);
    }

    pub fn put_at(self, leaf: &mut PassedLeaf, offset: u32) {
        leaf.on_stack(self.ty(), offset);
    }
}

impl Assigner<'_> {
    /// Sets the leaf's shape, and gives the kind and number of its pieces.
    pub(super) fn cut(&self, leaf: &mut PassedLeaf) -> Result<(Piece, u32)> {
        let ty = leaf.ty;
        if !ty.is_vector() {
            return self.cut_scalar(ty);
        }
        let (lanes, total) = (u32::from(ty.lanes), ty.total_bits());
        let has_lanes = matches!(ty.bits, 8 | 16 | 32 | 64);
        if lanes > 1 && self.target.has(SSE2) {
            let widest = self.target.vector_bits;
            let registers = |ty: LowType| {
                let bits = ty.total_bits().next_power_of_two().clamp(128, widest);
                let shape = ty
                    .with_lanes((128 / ty.bits) as u16)
                    .exact()
                    .filter(|it| Ty::VECTORS.contains(it));
                (
                    Piece::Vector(shape.unwrap_or(Ty::V8S16).with_bits(bits)),
                    ty.total_bits().div_ceil(bits),
                )
            };
            // An odd number of integers is padded only to the next power of two.
            let is_padded = total <= widest && (total > 64 || ty.float.is_some());
            if has_lanes && (is_padded || lanes.is_power_of_two()) {
                return Ok(registers(ty));
            }
            // Other lanes grow to fill one register. A mask of 64 lanes may take two.
            let bits = (ty.bits.next_power_of_two().max(8) * lanes).max(128);
            let fits = if lanes == 64 && ty.bits == 1 {
                self.target.has(AVX512BW)
            } else {
                bits <= widest
            };
            if lanes.is_power_of_two() && ty.bits < 64 && fits {
                let promoted = ty.with_int(bits / lanes);
                leaf.shape = Shape::Reshaped(promoted);
                return Ok(registers(promoted));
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
