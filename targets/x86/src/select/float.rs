//! Floats in SSE registers, alone or packed.

use machine::Selector;
use mir::generic::{Binary, Convert, MultiplyAdd, Unary};
use mir::{Inst, Opcode, Operand, Ty, op};

use super::{NONE, Select, Source};
use crate::inst as x;
use crate::inst::{Size, views as own};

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
            0 => self.emit_from(x::FILL, size, result, Operand::ZERO.into()),
            -1 => self.emit_from(x::FILL, size, result, Operand::ALL_ONES.into()),
            _ => {
                let copy = self.in_module(value, NONE);
                let opcode = if copy.index.is_none() { x::FMOV_FIXED } else { x::FMOV };
                self.emit_from(opcode, size, result, copy);
            }
        }
    }

    /// `result = value op mask`, on all 128 bits.
    pub(super) fn masked(&mut self, opcode: Opcode, result: Operand, value: Operand, mask: u128) {
        let mask = self.s.function.bits(mask);
        let mask = self.in_module(mask, NONE);
        self.emit(opcode, Size::Packed, result, value, mask);
    }

    /// Selects `inst` if it is a floating-point operation, and says whether it was.
    pub(super) fn float(&mut self, inst: &Inst) -> bool {
        if let Some(Binary { opcode, ty, result, a, b }) = inst.view() {
            match opcode {
                op::FADD => self.commutative(x::FADD, ty, result, a, b),
                op::FMUL => self.commutative(x::FMUL, ty, result, a, b),
                op::FSUB => self.binary(x::FSUB, ty, result, a, b),
                op::FDIV => self.binary(x::FDIV, ty, result, a, b),
                _ => return false,
            }
        } else if let Some(MultiplyAdd { ty, result, a, b, addend }) = inst.view() {
            let opcode = by_format(ty, [x::FMADDSS, x::FMADDSD, x::FMADDPS, x::FMADDPD]);
            let [first, vvvv, rm] = [a, b, addend].map(|value| self.register(value, ty));
            let size = Size::of(ty);
            self.s.emit(own::Vex { opcode, size, result, first, vvvv, rm, index: NONE });
        } else if let Some(Convert { ty, source, result, value }) = inst.view() {
            match ty {
                Ty::V2F64 => self.convert_halves(x::CVTPS2PD, result, value),
                Ty::V4F32 => self.convert_halves(x::CVTPD2PS, result, value),
                Ty::F32 => self.unary(x::CVTSD2SS, source.0, result, value),
                _ => self.unary(x::CVTSS2SD, source.0, result, value),
            }
        } else {
            return inst.view().is_some_and(|unary| self.unary_float(unary));
        }
        true
    }

    fn unary_float(&mut self, Unary { opcode, ty, result, value: a }: Unary) -> bool {
        let is_single = ty.lane() == Ty::F32;
        let int = if is_single { Ty::S32 } else { Ty::S64 };
        match opcode {
            op::FSQRT => self.unary(x::FSQRT, ty, result, a),
            op::FNEG | op::FABS => {
                let (value, signs) =
                    (self.register(a, ty), repeated(1 << (int.bits() - 1), int.bits()));
                match opcode {
                    op::FNEG => self.masked(x::XORPS, result, value, signs),
                    _ => self.masked(x::ANDPS, result, value, !signs),
                }
            }
            op::FLOOR => self.round(ty, result, a, DOWN),
            op::CEIL => self.round(ty, result, a, UP),
            op::FTRUNC => self.round(ty, result, a, TOWARD_ZERO),
            op::FRINT => self.round(ty, result, a, CURRENT_MODE),
            op::S32_TO_FLOAT if ty == Ty::V2F64 => self.convert_halves(x::CVTDQ2PD, result, a),
            op::FLOAT_TO_S32 if ty == Ty::V2F64 => self.convert_halves(x::CVTTPD2DQ, result, a),
            op::S32_TO_FLOAT if ty.is_vector() => self.unary(x::CVTDQ2PS, ty, result, a),
            op::FLOAT_TO_S32 if ty.is_vector() => self.unary(x::CVTTPS2DQ, ty, result, a),
            op::S32_TO_FLOAT | op::S64_TO_FLOAT => {
                let from = if opcode == op::S32_TO_FLOAT { Ty::S32 } else { Ty::S64 };
                self.unary(if is_single { x::CVTSI2SS } else { x::CVTSI2SD }, from, result, a);
            }
            op::FLOAT_TO_S32 | op::FLOAT_TO_S64 => {
                let size = if opcode == op::FLOAT_TO_S32 { Size::Long } else { Size::Quad };
                let (opcode, value) =
                    (if is_single { x::CVTTSS2SI } else { x::CVTTSD2SI }, self.register(a, ty));
                self.emit_from(opcode, size, result, value.into());
            }
            op::FLOAT_TO_BITS => {
                let value = self.register(a, ty);
                self.leave_sse(int, result, value);
            }
            op::BITS_TO_FLOAT => self.enter_sse(int, result, a),
            _ => return false,
        }
        true
    }

    fn convert_halves(&mut self, opcode: Opcode, result: Operand, vector: Operand) {
        let vector = self.register(vector, Ty::V2F64);
        self.emit_from(opcode, Size::Packed, result, vector.into());
    }

    fn round(&mut self, ty: Ty, result: Operand, value: Operand, direction: u8) {
        let opcode = by_format(ty, [x::ROUNDSS, x::ROUNDSD, x::ROUNDPS, x::ROUNDPD]);
        let value = self.register(value, ty);
        self.emit_from(opcode, Size::Implied, result, Source::with_byte(value, direction));
    }

    /// Moves an integer to the low lane.
    pub(super) fn enter_sse(&mut self, int: Ty, result: Operand, value: Operand) {
        let (opcode, value) =
            (if int == Ty::S32 { x::MOVD_IN } else { x::MOVQ_IN }, self.register(value, int));
        self.emit_from(opcode, Size::of(int), result, value.into());
    }

    pub(super) fn leave_sse(&mut self, int: Ty, result: Operand, register: Operand) {
        let opcode = if int == Ty::S32 { x::MOVD_OUT } else { x::MOVQ_OUT };
        self.emit_from(opcode, Size::of(int), result, register.into());
    }
}
