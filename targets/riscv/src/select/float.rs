//! Floats in the registers of the F and D extensions.

use machine::Selector;
use mir::generic::{Binary, Convert, MultiplyAdd, Unary};
use mir::{Inst, Operand, Ty, op};

use super::Select;
use crate::inst::Op;

impl Select<'_, '_> {
    /// Selects `inst` if it is a floating-point operation, and says whether it was.
    pub(super) fn float(&mut self, inst: &Inst) -> bool {
        if let Some(Binary { opcode, ty, result, a, b }) = inst.view() {
            let op = match opcode {
                op::FADD => Op::FaddS,
                op::FSUB => Op::FsubS,
                op::FMUL => Op::FmulS,
                op::FDIV => Op::FdivS,
                op::FMIN => Op::FminS,
                op::FMAX => Op::FmaxS,
                _ => return false,
            };
            let sources = [a, b].map(|value| self.register(value, ty));
            self.emit(op.sized(ty), result, sources);
        } else if let Some(unary) = inst.view() {
            return self.unary_float(unary);
        } else if let Some(MultiplyAdd { ty, result, a, b, addend }) = inst.view() {
            let [(a, negates_a), (b, negates_b), (addend, subtracts)] =
                [a, b, addend].map(|value| self.without_negation(value, ty));
            let op = match (negates_a != negates_b, subtracts) {
                (false, false) => Op::FmaddS,
                (false, true) => Op::FmsubS,
                (true, false) => Op::FnmsubS,
                (true, true) => Op::FnmaddS,
            };
            self.emit(op.sized(ty), result, [a, b, addend]);
        } else if let Some(Convert { ty, source, result, value }) = inst.view() {
            let value = self.register(value, source.0);
            self.emit(Op::FcvtSD.sized(ty), result, [value]);
        } else {
            return false;
        }
        true
    }

    /// A register, and whether the value is its negation.
    fn without_negation(&mut self, value: Operand, ty: Ty) -> (Operand, bool) {
        let negated = self.s.defined_by::<Unary>(value, op::FNEG).map(|negation| negation.value);
        (self.register(negated.unwrap_or(value), ty), negated.is_some())
    }

    fn unary_float(&mut self, Unary { opcode, ty, result, value }: Unary) -> bool {
        let (op, source) = match opcode {
            op::FSQRT => (Op::FsqrtS, ty),
            op::FABS => (Op::FsgnjxS, ty),
            op::FNEG => (Op::FsgnjnS, ty),
            op::FLOAT_TO_S32 => (Op::FcvtWS, ty),
            op::FLOAT_TO_U32 => (Op::FcvtWuS, ty),
            op::FLOAT_TO_S64 => (Op::FcvtLS, ty),
            op::FLOAT_TO_U64 => (Op::FcvtLuS, ty),
            op::FLOAT_TO_BITS => (Op::FmvXW, ty),
            op::S32_TO_FLOAT => (Op::FcvtSW, Ty::S32),
            op::U32_TO_FLOAT => (Op::FcvtSWu, Ty::S32),
            op::S64_TO_FLOAT => (Op::FcvtSL, Ty::S64),
            op::U64_TO_FLOAT => (Op::FcvtSLu, Ty::S64),
            op::BITS_TO_FLOAT => (Op::FmvWX, self.word),
            _ => return false,
        };
        let value = self.register(value, source);
        match opcode {
            op::FABS | op::FNEG => self.emit(op.sized(ty), result, [value, value]),
            _ => self.emit(op.sized(ty), result, [value]),
        }
        true
    }
}
