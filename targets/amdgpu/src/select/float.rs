//! Floating-point arithmetic, which only the vector unit has.

use mir::generic::{Binary, Convert, Custom, MultiplyAdd, Unary};
use mir::{Inst, Opcode, Operand, Ty, op};

use super::sources::pack;
use super::{GpuSelector, Source};
use crate::inst::{Alu, Bare, Modifiers, Op};
use crate::regs::Bank;
use crate::special::Special;

/// The instructions for `float` and for `double`.
fn instructions(opcode: Opcode) -> Option<[Op; 2]> {
    Some(match opcode {
        op::FADD => [Op::VAddF32, Op::VAddF64],
        op::FMUL => [Op::VMulF32, Op::VMulF64],
        op::FMIN => [Op::VMinF32, Op::VMinF64],
        op::FMAX => [Op::VMaxF32, Op::VMaxF64],
        op::FLOOR => [Op::VFloorF32, Op::VFloorF64],
        op::CEIL => [Op::VCeilF32, Op::VCeilF64],
        op::FTRUNC => [Op::VTruncF32, Op::VTruncF64],
        op::FRINT => [Op::VRndneF32, Op::VRndneF64],
        op::FLOAT_TO_S32 => [Op::VCvtI32F32, Op::VCvtI32F64],
        op::FLOAT_TO_U32 => [Op::VCvtU32F32, Op::VCvtU32F64],
        op::S32_TO_FLOAT => [Op::VCvtF32I32, Op::VCvtF64I32],
        op::U32_TO_FLOAT => [Op::VCvtF32U32, Op::VCvtF64U32],
        _ => return None,
    })
}

const FMA: [Op; 2] = [Op::VFmaF32, Op::VFmaF64];

/// An index into a pair of instructions.
fn precision(ty: Ty) -> usize {
    usize::from(ty == Ty::F64)
}

impl GpuSelector<'_> {
    pub(super) fn float(&mut self, inst: &Inst) -> Option<()> {
        let (result, at) = (inst.result(), precision(inst.ty()));
        if let Some(binary @ Binary { opcode, a, b, .. }) = inst.view() {
            match opcode {
                op::FADD | op::FSUB => self.float_sum(binary),
                op::FDIV => self.divide(binary),
                _ => self.compute(instructions(opcode)?[at], result, [a, b]),
            }
        } else if let Some(MultiplyAdd { a, b, addend, .. }) = inst.view() {
            self.compute(FMA[at], result, [a, b, addend]);
        } else if let Some(Convert { value, .. }) = inst.view() {
            self.compute([Op::VCvtF32F64, Op::VCvtF64F32][at], result, [value]);
        } else {
            match inst.view()? {
                unary @ Unary { opcode: op::FNEG | op::FABS, .. } => self.change_sign(unary),
                Unary { opcode, value, .. } => {
                    self.compute(instructions(opcode)?[at], result, [value])
                }
            }
        }
        Some(())
    }

    fn change_sign(&mut self, Unary { opcode, ty, result, value }: Unary) {
        let (sign, unit) =
            (-1i64 << (ty.bits() - 1), usize::from(self.bank(result) == Bank::Vector));
        let (mask, ops) = match opcode {
            op::FNEG => (sign, [Op::SXor, Op::VXor, Op::XorPair]),
            _ => (!sign, [Op::SAnd, Op::VAnd, Op::AndPair]),
        };
        let mask = self.s.function.int(mask);
        if ty == Ty::F64 {
            self.on_pairs(ops[2], result, [value, mask])
        } else {
            self.compute(ops[unit], result, [value, mask])
        }
    }

    fn float_source(&mut self, ty: Ty, operand: Operand, is_negated: bool) -> Source {
        let letter = b"fd"[precision(ty)];
        let source = self.source(letter, operand);
        match self.s.signed(source.operand, ty) {
            _ if !is_negated => source,
            Some(bits) => {
                let negated = self.s.function.int(bits ^ -1 << (ty.bits() - 1));
                self.source(letter, negated)
            }
            None => Source { modifiers: source.modifiers ^ Modifiers::NEGATED, ..source },
        }
    }

    fn float_sum(&mut self, Binary { opcode, ty, result, a, b }: Binary) {
        let terms = [(a, false), (b, opcode == op::FSUB)];
        for [(product, is_negated), addend] in [terms, [terms[1], terms[0]]] {
            if self.fuses
                && let Some(Binary { a, b, .. }) = self.s.foldable(product, op::FMUL, ty)
            {
                let sources = [(a, is_negated), (b, false), addend]
                    .map(|it| self.float_source(ty, it.0, it.1));
                return self.fitted(FMA[precision(ty)], result, sources);
            }
        }
        if opcode == op::FSUB && ty == Ty::F32 {
            return self.compute(Op::VSubF32, result, [a, b]);
        }
        let sources = terms.map(|it| self.float_source(ty, it.0, it.1));
        self.fitted([Op::VAddF32, Op::VAddF64][precision(ty)], result, sources);
    }

    /// Scales both sides out of harm's way, refines a reciprocal and the quotient, and scales back.
    fn divide(&mut self, Binary { ty, result, a, b, .. }: Binary) {
        let (at, is_wide) = (precision(ty), ty == Ty::F64);
        // The scaling tells the two sides apart by their registers.
        let [dividend, divisor] = [a, b].map(|it| {
            let bank = if self.bank(it) == Bank::Scalar { Bank::Scalar } else { Bank::Vector };
            Source::from(if is_wide { self.wide_in(bank, it) } else { self.word_in(bank, it) })
        });
        let [below, above] = [(divisor, Modifiers::empty()), (dividend, Modifiers::SETS_VCC)].map(
            |(side, modifiers)| {
                let (op, (_, [a, b, c])) =
                    ([Op::VDivScaleF32, Op::VDivScaleF64][at], pack([side, divisor, dividend]));
                let result = self.result_for(op);
                self.s.emit(Alu { op, modifiers, result, a, b, c });
                Source::from(result)
            },
        );
        let less = Source { modifiers: Modifiers::NEGATED, ..below };
        let one = Source::from(self.s.function.int(if is_wide {
            1f64.to_bits() as i64
        } else {
            1f32.to_bits().into()
        }));
        let mut inverse =
            self.made([Op::VRcpF32, Op::VRcpF64][at], Bank::Vector, is_wide, [below]).into();
        // The steps need subnormal numbers.
        let [singles, others] = self.gpu.cpu.subnormals;
        let set_mode = |it: &mut Self, mode: u32| {
            if !is_wide && singles != 3 {
                it.s.emit(Bare { op: Op::DenormMode, number: others << 2 | mode });
            }
        };
        set_mode(self, 3);
        let fma = |it: &mut Self, sources: [Source; 3]| {
            Source::from(it.made(FMA[at], Bank::Vector, is_wide, sources))
        };
        for _ in 0..=at {
            let error = fma(self, [less, inverse, one]);
            inverse = fma(self, [error, inverse, inverse]);
        }
        let mut quotient = self
            .made([Op::VMulF32, Op::VMulF64][at], Bank::Vector, is_wide, [above, inverse])
            .into();
        if !is_wide {
            let error = fma(self, [less, quotient, above]);
            quotient = fma(self, [error, inverse, quotient]);
        }
        let error = fma(self, [less, quotient, above]);
        set_mode(self, singles);
        let scaled = self.made(
            [Op::VDivFmasF32, Op::VDivFmasF64][at],
            Bank::Vector,
            is_wide,
            [error, inverse, quotient],
        );
        self.emit(
            [Op::VDivFixupF32, Op::VDivFixupF64][at],
            result,
            [scaled.into(), divisor, dividend],
        );
    }

    /// One instruction that lowering has named.
    pub(super) fn machine(&mut self, op: Op, Custom { result, a, b, c, .. }: Custom) {
        match op.row().types {
            _ if op == Op::VCvtF16F32
                && let Some((op, halves)) = self.on_halves(a) =>
            {
                self.compute(op, result, halves)
            }
            [b's', ..] => {
                self.define_in(Bank::Mask, result, |it, result| it.compute(op, result, [a, b]))
            }
            [_, _] => self.compute(op, result, [a]),
            [_, _, _] => self.compute(op, result, [a, b]),
            _ => self.compute(op, result, [a, b, c]),
        }
    }

    /// The operation on halves that a `float` stands for. Rounding to that first changes nothing.
    fn on_halves(&self, single: Operand) -> Option<(Op, [Operand; 2])> {
        let Binary { opcode, a, b, .. } = self.s.sole_definition(single, Ty::F32)?.view()?;
        let ops = [(op::FADD, Op::VAddF16), (op::FSUB, Op::VSubF16), (op::FMUL, Op::VMulF16)];
        let half = |it| {
            self.special_of(it)
                .filter(|it| it.0 == Special::Machine(Op::VCvtF32F16))
                .map(|it| it.1.a)
        };
        Some((ops.into_iter().find(|it| it.0 == opcode)?.1, [half(a)?, half(b)?]))
    }
}
