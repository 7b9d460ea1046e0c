//! Floats in SSE registers, alone or packed.

use ir::Result;
use mir::{Inst, Opcode, Operand, Ty, op};

use super::{NONE, Select, Source};
use crate::inst::{self as x, Size};

/// The immediates of `roundss`. Bit 3 keeps the inexact exception quiet.
const DOWN: u8 = 9;
const UP: u8 = 10;
const TOWARD_ZERO: u8 = 11;
const CURRENT_MODE: u8 = 4;

/// `bits` in every lane of this width.
pub fn repeated(bits: u64, width: u32) -> u128 {
    u128::MAX / (u128::MAX >> (128 - width)) * u128::from(bits)
}

/// Picks from the instructions for `ss`, `sd`, `ps` and `pd`.
fn by_format<T: Copy>(ty: Ty, choices: [T; 4]) -> T {
    choices[2 * usize::from(ty.is_vector()) + usize::from(ty.lane() == Ty::F64)]
}

impl Select<'_, '_> {
    pub(super) fn sse_constant(&mut self, result: Operand, ty: Ty, bits: u128, value: Operand) {
        let size = Size::of(ty).min(Size::Packed);
        match (bits << (128 - ty.bits())) as i128 {
            0 => self.emit(x::FILL, size, result, NONE, Operand::ZERO.into()),
            -1 => self.emit(x::FILL, size, result, NONE, Operand::ALL_ONES.into()),
            _ => {
                let copy = self.in_module(value, NONE);
                let opcode = if copy.index.is_none() { x::FMOV_FIXED } else { x::FMOV };
                self.emit(opcode, size, result, NONE, copy);
            }
        }
    }

    /// `result = value op mask`, on all 128 bits.
    pub(super) fn masked(&mut self, opcode: Opcode, result: Operand, value: Operand, mask: u128) {
        let mask = self.s.function.bits(mask);
        let mask = self.in_module(mask, NONE);
        self.emit(opcode, Size::Packed, result, value, mask);
    }

    pub(super) fn sse(&mut self, inst: &Inst) -> Result<()> {
        let ([result, a, b, c, ..], ty) = (inst.operands, inst.ty());
        let is_single = ty.lane() == Ty::F32;
        let int = if is_single { Ty::S32 } else { Ty::S64 };
        match inst.opcode {
            op::FADD => self.commutative(x::FADD, ty, result, a, b),
            op::FMUL => self.commutative(x::FMUL, ty, result, a, b),
            op::FSUB => self.binary(x::FSUB, ty, result, a, b),
            op::FDIV => self.binary(x::FDIV, ty, result, a, b),
            op::FSQRT => self.unary(x::FSQRT, ty, result, a),
            op::FNEG | op::FABS => {
                let (value, signs) = (self.reg(a, ty), repeated(1 << (int.bits() - 1), int.bits()));
                match inst.opcode {
                    op::FNEG => self.masked(x::XORPS, result, value, signs),
                    _ => self.masked(x::ANDPS, result, value, !signs),
                }
            }
            op::FMA => {
                let opcode = by_format(ty, [x::FMADDSS, x::FMADDSD, x::FMADDPS, x::FMADDPD]);
                let [a, b, c] = [a, b, c].map(|value| self.reg(value, ty));
                self.s.emit(opcode, Size::of(ty) as u16, [result, a, b, c]);
            }
            op::FLOOR => self.round(ty, result, a, DOWN),
            op::CEIL => self.round(ty, result, a, UP),
            op::FTRUNC => self.round(ty, result, a, TOWARD_ZERO),
            op::FRINT => self.round(ty, result, a, CURRENT_MODE),
            op::FCONVERT | op::S32_TO_FLOAT if ty == Ty::V2F64 => {
                let opcode = if inst.opcode == op::FCONVERT { x::CVTPS2PD } else { x::CVTDQ2PD };
                self.convert_halves(opcode, result, a);
            }
            op::FCONVERT if ty == Ty::V4F32 => self.convert_halves(x::CVTPD2PS, result, a),
            op::FLOAT_TO_S32 if ty == Ty::V2F64 => self.convert_halves(x::CVTTPD2DQ, result, a),
            op::FCONVERT => {
                let opcode = if is_single { x::CVTSD2SS } else { x::CVTSS2SD };
                self.unary(opcode, inst.source_ty(), result, a);
            }
            op::S32_TO_FLOAT if ty.is_vector() => self.unary(x::CVTDQ2PS, ty, result, a),
            op::FLOAT_TO_S32 if ty.is_vector() => self.unary(x::CVTTPS2DQ, ty, result, a),
            op::S32_TO_FLOAT | op::S64_TO_FLOAT => {
                let from = if inst.opcode == op::S32_TO_FLOAT { Ty::S32 } else { Ty::S64 };
                self.unary(if is_single { x::CVTSI2SS } else { x::CVTSI2SD }, from, result, a);
            }
            op::FLOAT_TO_S32 | op::FLOAT_TO_S64 => {
                let size = if inst.opcode == op::FLOAT_TO_S32 { Size::Long } else { Size::Quad };
                let (opcode, value) =
                    (if is_single { x::CVTTSS2SI } else { x::CVTTSD2SI }, self.reg(a, ty));
                self.emit(opcode, size, result, NONE, value.into());
            }
            op::FLOAT_TO_BITS => {
                let value = self.reg(a, ty);
                self.leave_sse(int, result, value);
            }
            op::BITS_TO_FLOAT => self.enter_sse(int, result, a),
            _ => return self.vector(inst),
        }
        Ok(())
    }

    fn convert_halves(&mut self, opcode: Opcode, result: Operand, vector: Operand) {
        let vector = self.reg(vector, Ty::V2F64);
        self.emit(opcode, Size::Packed, result, NONE, vector.into());
    }

    fn round(&mut self, ty: Ty, result: Operand, value: Operand, direction: u8) {
        let opcode = by_format(ty, [x::ROUNDSS, x::ROUNDSD, x::ROUNDPS, x::ROUNDPD]);
        let value = self.reg(value, ty);
        self.emit(opcode, Size::Implied, result, NONE, Source::with_byte(value, direction));
    }

    /// Moves an integer to the low lane.
    pub(super) fn enter_sse(&mut self, int: Ty, result: Operand, value: Operand) {
        let (opcode, value) =
            (if int == Ty::S32 { x::MOVD_IN } else { x::MOVQ_IN }, self.reg(value, int));
        self.emit(opcode, Size::of(int), result, NONE, value.into());
    }

    pub(super) fn leave_sse(&mut self, int: Ty, result: Operand, register: Operand) {
        let opcode = if int == Ty::S32 { x::MOVD_OUT } else { x::MOVQ_OUT };
        self.emit(opcode, Size::of(int), result, NONE, register.into());
    }
}
