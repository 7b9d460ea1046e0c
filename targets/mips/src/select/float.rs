//! Floats in the registers of the FPU.

use machine::Selector;
use mir::generic::{Binary, Convert, FromPair, ToPair, Unary};
use mir::{Inst, Operand, Ty, op};

use super::{Select, by_width};
use crate::inst::Op;

impl Select<'_> {
    /// Selects `inst` if it is a floating-point operation, and says whether it was.
    pub(super) fn float(&mut self, inst: &Inst) -> bool {
        if let Some(Binary { opcode, ty, result, a, b }) = inst.view() {
            let op = match opcode {
                op::FADD => by_width(ty, Op::AddS, Op::AddD),
                op::FSUB => by_width(ty, Op::SubS, Op::SubD),
                op::FMUL => by_width(ty, Op::MulS, Op::MulD),
                op::FDIV => by_width(ty, Op::DivS, Op::DivD),
                _ => return false,
            };
            let sources = [a, b].map(|value| self.register(value, ty));
            self.emit(op, result, sources);
        } else if let Some(unary) = inst.view() {
            return self.unary_float(unary);
        } else if let Some(Convert { ty, source, result, value }) = inst.view() {
            self.unary(by_width(ty, Op::CvtSD, Op::CvtDS), result, value, source.0);
        } else if let Some(ToPair { opcode: op::FLOAT_TO_BITS_PAIR, ty, low, high, value }) =
            inst.view()
        {
            let value = self.register(value, ty);
            self.emit_halves([(Op::Mfc1, low), (Op::UpperHalf, high)], value);
        } else if let Some(FromPair { opcode: op::BITS_PAIR_TO_FLOAT, result, low, high, .. }) =
            inst.view()
        {
            let sources = [low, high].map(|half| self.gpr(half, Ty::S32));
            self.emit(Op::BuildDouble, result, sources);
        } else if inst.opcode == op::FLOAT_CONTROL {
            self.emit(Op::Cfc1, inst.result(), []);
        } else {
            return false;
        }
        true
    }

    fn move_to_float(&mut self, ty: Ty, result: Operand, bits: Operand) {
        let bits = self.low_bits(bits, if ty == Ty::F32 { Ty::S32 } else { Ty::S64 });
        self.emit(by_width(ty, Op::Mtc1, Op::Dmtc1), result, [bits]);
    }

    fn unary_float(&mut self, Unary { opcode, ty, result, value }: Unary) -> bool {
        match opcode {
            op::FSQRT => self.unary(by_width(ty, Op::SqrtS, Op::SqrtD), result, value, ty),
            op::FABS => self.unary(by_width(ty, Op::AbsS, Op::AbsD), result, value, ty),
            op::FNEG => self.unary(by_width(ty, Op::NegS, Op::NegD), result, value, ty),
            op::FLOAT_TO_S32 => {
                let word = self.s.vreg(Ty::F32);
                self.unary(by_width(ty, Op::TruncS, Op::TruncD), word, value, ty);
                self.emit(Op::Mfc1, result, [word]);
            }
            op::FLOAT_TO_S64 => {
                let long = self.s.vreg(Ty::F64);
                self.unary(by_width(ty, Op::TruncLS, Op::TruncLD), long, value, ty);
                self.emit(Op::Dmfc1, result, [long]);
            }
            op::S32_TO_FLOAT => {
                let word = self.s.vreg(Ty::F32);
                self.move_to_float(Ty::F32, word, value);
                self.emit(by_width(ty, Op::CvtSW, Op::CvtDW), result, [word]);
            }
            op::S64_TO_FLOAT => {
                let long = self.s.vreg(Ty::F64);
                self.move_to_float(Ty::F64, long, value);
                self.emit(by_width(ty, Op::CvtSL, Op::CvtDL), result, [long]);
            }
            op::FLOAT_TO_BITS => self.unary(by_width(ty, Op::Mfc1, Op::Dmfc1), result, value, ty),
            op::BITS_TO_FLOAT => self.move_to_float(ty, result, value),
            _ => return false,
        }
        true
    }
}
