//! Floats in vector registers, alone or packed.

use machine::Selector;
use mir::generic::{Binary, Convert, MultiplyAdd, Unary};
use mir::{Inst, Opcode, Operand, Ty, op};

use super::{NONE, Op, Packed, longs, repeated};
use crate::inst::{self as x, Length, Mode, Size};
use crate::subtarget::AVX2;

/// The immediates of `roundss`. Bit 3 keeps the inexact exception quiet.
const TO_EVEN: u8 = 8;
const DOWN: u8 = 9;
const UP: u8 = 10;
const TOWARD_ZERO: u8 = 11;
const CURRENT_MODE: u8 = 4;
const QUIETLY: u8 = 12;

/// For each order of operands: plain, with the addend negated, with the product, and with both.
const FUSED_132: [Opcode; 4] = [x::FMADD132, x::FMSUB132, x::FNMADD132, x::FNMSUB132];
const FUSED_213: [Opcode; 4] = [x::FMADD213, x::FMSUB213, x::FNMADD213, x::FNMSUB213];
const FUSED_231: [Opcode; 4] = [x::FMADD231, x::FMSUB231, x::FNMADD231, x::FNMSUB231];

impl Packed<'_, '_, '_> {
    pub(in crate::select) fn constant(&mut self, result: Operand, value: Operand) {
        let (ty, mode) = (self.ty, Mode::moving(self.ty));
        let is_all = |bit: i128| match self.s.function.constant(value) {
            Some(bits) if ty.bits() < 128 => {
                (bits << (128 - ty.bits())) as i128 >> (128 - ty.bits()) == bit
            }
            _ => value == Operand::small(bit as i16),
        };
        if is_all(0) {
            self.emit_from(x::FILL, mode, result, Operand::ZERO.into());
        } else if is_all(-1) && (self.length() != Length::Y || self.target.has(AVX2)) {
            self.emit_from(x::FILL, mode, result, Operand::ALL_ONES.into());
        } else {
            let copy = self.in_module(value, NONE);
            let opcode = match copy.index.is_none() {
                true => x::FMOV_FIXED,
                false if ty.is_mask() => x::KMOV,
                false => x::FMOV,
            };
            self.emit_from(opcode, mode, result, copy);
        }
    }

    /// Sets the flags.
    pub(in crate::select) fn compare_scalars(&mut self, a: Operand, b: Operand) {
        self.complete(self.operation(self.own(x::UCOMI), NONE), &[a, b], true);
    }

    pub(super) fn float(&mut self, inst: &Inst) -> Option<Operand> {
        if let Some(Binary { opcode, a, b, .. }) = inst.view() {
            let opcode = match opcode {
                op::FADD => x::FADD,
                op::FMUL => x::FMUL,
                op::FSUB => x::FSUB,
                op::FDIV => x::FDIV,
                _ => return None,
            };
            Some(self.make(self.own(opcode), &[a, b]))
        } else if let Some(fused) = inst.view() {
            Some(self.multiply_add(fused))
        } else if let Some(Convert { ty, source, value, .. }) = inst.view() {
            Some(match (ty.is_vector(), ty.lane() == Ty::F64) {
                _ if source.0.lane().is_int() => self.make(longs(x::CVTPH2PS), &[value]),
                (true, true) => self.make(longs(x::CVTPS2PD), &[value]),
                (true, false) => self.at(source.0).make_as(ty, longs(x::CVTPD2PS), &[value]),
                (false, true) => self.at(source.0).make_as(ty, longs(x::CVT2SD), &[value; 2]),
                (false, false) => {
                    self.at(source.0).make_as(ty, Op::new(x::CVT2SS, Size::Quad), &[value; 2])
                }
            })
        } else {
            self.unary_float(inst.view()?)
        }
    }

    /// An instruction destroys one of its sources, so that had best be one that nothing else reads.
    fn multiply_add(&mut self, MultiplyAdd { a, b, addend, .. }: MultiplyAdd) -> Operand {
        let negated = |value| self.s.foldable::<Unary>(value, op::FNEG, self.ty).map(|it| it.value);
        let signs = 2 * usize::from(negated(a).is_some() != negated(b).is_some())
            + usize::from(negated(addend).is_some());
        let [a, b, addend] = [a, b, addend].map(|value| negated(value).unwrap_or(value));
        let (a, b) = if self.is_better_last(a, b) || a.is_constant() { (b, a) } else { (a, b) };
        let is_spare = |value: Operand| self.s.has_one_use(value);
        let is_sum_so_far = self.s.definition(addend).is_none_or(|inst| inst.opcode == op::FMA);
        let (opcodes, sources) =
            if self.is_in_memory(addend) && !self.is_in_memory(b) && is_spare(a) {
                (FUSED_213, [a, b, addend])
            } else if addend.vreg().is_some()
                && (is_spare(addend) || is_sum_so_far && !is_spare(a) && !is_spare(b))
            {
                (FUSED_231, [addend, a, b])
            } else if self.is_in_memory(b) {
                (FUSED_132, [a, addend, b])
            } else {
                (FUSED_213, [a, b, addend])
            };
        self.make(self.own(opcodes[signs]), &sources)
    }

    fn unary_float(&mut self, Unary { opcode, ty, value, .. }: Unary) -> Option<Operand> {
        let (is_single, bits) = (ty.lane() == Ty::F32, ty.lane_bits());
        let (int, signs) =
            (if is_single { Ty::S32 } else { Ty::S64 }, repeated(1 << (bits - 1), bits));
        Some(match opcode {
            op::FSQRT => self.on_each_float([x::FSQRT, x::FSQRT_LOW], 0, value),
            op::FLOOR => self.on_each_float([x::ROUND, x::ROUND_LOW], DOWN, value),
            op::CEIL => self.on_each_float([x::ROUND, x::ROUND_LOW], UP, value),
            op::FTRUNC => self.on_each_float([x::ROUND, x::ROUND_LOW], TOWARD_ZERO, value),
            op::FRINT => self.on_each_float([x::ROUND, x::ROUND_LOW], CURRENT_MODE, value),
            op::FNEARBY => self.on_each_float([x::ROUND, x::ROUND_LOW], QUIETLY, value),
            op::FROUND_EVEN => self.on_each_float([x::ROUND, x::ROUND_LOW], TO_EVEN, value),
            op::FNEG => self.on_sign(op::XOR, value, signs),
            op::FABS => self.on_sign(op::AND, value, !signs),
            op::FLOAT_TO_BITS => self.make_as(int, self.own(x::MOVD_OUT), &[value]),
            op::BITS_TO_FLOAT => {
                let value = self.register(value, int);
                self.make(self.own(x::MOVD_IN), &[value])
            }
            _ if !ty.is_vector() => self.convert_scalar(opcode, value)?,
            op::FLOAT_TO_S32 if !is_single => {
                let words = Ty::V4S32.with_bits((ty.bits() / 2).max(128));
                self.make_as(words, longs(x::CVTTPD2DQ), &[value])
            }
            _ => {
                let opcode = match opcode {
                    op::S32_TO_FLOAT if is_single => x::CVTDQ2PS,
                    op::S32_TO_FLOAT => x::CVTDQ2PD,
                    op::U32_TO_FLOAT => x::CVTUDQ2PS,
                    op::S64_TO_FLOAT => x::CVTQQ2PD,
                    op::U64_TO_FLOAT => x::CVTUQQ2PD,
                    op::FLOAT_TO_S32 => x::CVTTPS2DQ,
                    op::FLOAT_TO_U32 => x::CVTTPS2UDQ,
                    op::FLOAT_TO_S64 => x::CVTTPD2QQ,
                    op::FLOAT_TO_U64 => x::CVTTPD2UQQ,
                    _ => return None,
                };
                self.make(self.own(opcode), &[value])
            }
        })
    }

    /// A scalar takes its other lanes from its own register, and so waits for no other.
    fn on_each_float(
        &mut self,
        [packed, scalar]: [Opcode; 2],
        byte: u8,
        value: Operand,
    ) -> Operand {
        match self.ty.is_vector() {
            true => self.make(self.own(packed).with(byte), &[value]),
            false => self.make(self.own(scalar).with(byte), &[value; 2]),
        }
    }

    fn on_sign(&mut self, opcode: Opcode, value: Operand, bits: u128) -> Operand {
        let (ty, value) = (self.ty, self.reg(value));
        let whole = mir::Ty::V4F32.with_lane(ty.lane_kind()).with_bits(ty.bits().max(128));
        let mut packed = self.at(whole);
        let (op, constant) = (packed.logic(opcode), packed.repeating(bits));
        packed.make_as(ty, op, &[value, constant])
    }

    fn convert_scalar(&mut self, opcode: Opcode, value: Operand) -> Option<Operand> {
        let (int, own, is_to_float) = match opcode {
            op::S32_TO_FLOAT => (Ty::S32, x::CVTSI2, true),
            op::S64_TO_FLOAT => (Ty::S64, x::CVTSI642, true),
            op::U32_TO_FLOAT => (Ty::S32, x::CVTUSI2, true),
            op::U64_TO_FLOAT => (Ty::S64, x::CVTUSI642, true),
            op::FLOAT_TO_S32 => (Ty::S32, x::CVTT2SI, false),
            op::FLOAT_TO_S64 => (Ty::S64, x::CVTT2SI64, false),
            op::FLOAT_TO_U32 => (Ty::S32, x::CVTT2USI, false),
            op::FLOAT_TO_U64 => (Ty::S64, x::CVTT2USI64, false),
            _ => return None,
        };
        if !is_to_float {
            return Some(self.make_as(int, self.own(own), &[value]));
        }
        // It keeps the other lanes, and would wait for whatever wrote those.
        let value = self.register(value, int);
        Some(self.make(self.own(own), &[Operand::ZERO, value]))
    }
}
