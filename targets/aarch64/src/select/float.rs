//! Scalar floats, and conversions to and from them.

use machine::Selector;
use mir::generic::{Binary, Convert, MultiplyAdd, Unary};
use mir::{Inst, Operand, Ty, op};

use super::Select;
use super::simd::float_forms;
use crate::inst::{Op, is_wide};

/// The instruction for a conversion, its type, and the type of its source.
fn conversion(inst: &Inst) -> Option<(Op, Ty, Ty)> {
    let ty = inst.ty();
    let from = |op| (op, inst.source_ty(), inst.source_ty());
    Some(match inst.opcode {
        op::FCONVERT => match ty {
            Ty::F64 => from(Op::FcvtToDouble),
            Ty::F32 => from(Op::FcvtToSingle),
            Ty::F16 => from(Op::FcvtToHalf),
            _ => from(Op::Bfcvt),
        },
        op::FLOAT_TO_S32 => (Op::FcvtzsW, ty, ty),
        op::FLOAT_TO_U32 => (Op::FcvtzuW, ty, ty),
        op::FLOAT_TO_S64 => (Op::FcvtzsX, ty, ty),
        op::FLOAT_TO_U64 => (Op::FcvtzuX, ty, ty),
        op::S32_TO_FLOAT => (Op::ScvtfW, ty, Ty::S32),
        op::U32_TO_FLOAT => (Op::UcvtfW, ty, Ty::S32),
        op::S64_TO_FLOAT => (Op::ScvtfX, ty, Ty::S64),
        op::U64_TO_FLOAT => (Op::UcvtfX, ty, Ty::S64),
        op::FLOAT_TO_BITS => (Op::FmovToBits, if is_wide(ty) { Ty::F64 } else { Ty::F32 }, ty),
        _ => return None,
    })
}

impl Select<'_, '_> {
    /// Selects `inst` if it is an operation on a scalar float, and says whether it was.
    pub(super) fn float(&mut self, inst: &Inst) -> bool {
        let (ty, result) = (inst.ty(), inst.result());
        if let Some([op, _]) = float_forms(inst.opcode) {
            match inst.view() {
                Some(Binary { a, b, .. }) => self.plain(op, ty, result, [a, b]),
                None => self.float_unary(op, inst.parts()),
            }
        } else if let Some((op, ty, source)) = conversion(inst) {
            let value = match inst.view() {
                Some(Convert { value, .. }) => value,
                None => inst.parts::<Unary>().value,
            };
            let value = self.register(value, source);
            self.emit(op, ty.aux(), result, [value]);
        } else if let Some(MultiplyAdd { a, b, addend, .. }) = inst.view() {
            let [a, b, addend] = [a, b, addend].map(|value| self.without_negation(value, ty));
            let forms = [[Op::Fmadd, Op::Fnmsub], [Op::Fmsub, Op::Fnmadd]];
            let op = forms[usize::from(a.1 != b.1)][usize::from(addend.1)];
            self.plain(op, ty, result, [a.0, b.0, addend.0]);
        } else if inst.opcode == op::BITS_TO_FLOAT {
            self.low_lane(ty, result, inst.parts::<Unary>().value);
        } else {
            return false;
        }
        true
    }

    /// What `value` is the negation of, or else itself, and which of the two.
    fn without_negation(&self, value: Operand, ty: Ty) -> (Operand, bool) {
        let negation = self.s.foldable::<Unary>(value, op::FNEG, ty);
        negation.map_or((value, false), |negation| (negation.value, true))
    }

    fn float_unary(&mut self, op: Op, Unary { ty, result, value, .. }: Unary) {
        let (inner, fused) = match op {
            Op::Fabs => (op::FSUB, Op::VFabd),
            Op::Fneg => (op::FMUL, Op::Fnmul),
            _ => return self.plain(op, ty, result, [value]),
        };
        match self.s.foldable(value, inner, ty) {
            Some(Binary { a, b, .. }) => self.plain(fused, ty, result, [a, b]),
            None => self.plain(op, ty, result, [value]),
        }
    }
}
