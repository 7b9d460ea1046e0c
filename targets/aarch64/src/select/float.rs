//! Floats, alone or packed, and conversions to and from them.

use machine::Selector;
use mir::generic::{Binary, Convert, MultiplyAdd, Unary};
use mir::{Inst, Opcode, Ty, op};

use super::Select;
use crate::inst::{Op, is_wide};

/// The scalar and vector forms of an operation whose sources have its own type.
fn forms(opcode: Opcode) -> Option<[Op; 2]> {
    Some(match opcode {
        op::FADD => [Op::Fadd, Op::VFadd],
        op::FSUB => [Op::Fsub, Op::VFsub],
        op::FMUL => [Op::Fmul, Op::VFmul],
        op::FDIV => [Op::Fdiv, Op::VFdiv],
        op::FMIN => [Op::Fminnm, Op::VFminnm],
        op::FMAX => [Op::Fmaxnm, Op::VFmaxnm],
        op::FNEG => [Op::Fneg, Op::VFneg],
        op::FABS => [Op::Fabs, Op::VFabs],
        op::FSQRT => [Op::Fsqrt, Op::VFsqrt],
        op::FLOOR => [Op::Frintm, Op::VFrintm],
        op::CEIL => [Op::Frintp, Op::VFrintp],
        op::FTRUNC => [Op::Frintz, Op::VFrintz],
        op::FROUND => [Op::Frinta, Op::VFrinta],
        op::FRINT => [Op::Frintx, Op::VFrintx],
        _ => return None,
    })
}

/// The instruction for a conversion, and the type of its source.
fn conversion(opcode: Opcode, ty: Ty) -> Option<(Op, Ty)> {
    Some(match opcode {
        op::FCONVERT if ty == Ty::V2F64 => (Op::VFcvtl, ty),
        op::FCONVERT if ty == Ty::V4F32 => (Op::VFcvtn, ty),
        op::FLOAT_TO_S32 | op::FLOAT_TO_S64 if ty.is_vector() => (Op::VFcvtzs, ty),
        op::FLOAT_TO_U32 | op::FLOAT_TO_U64 if ty.is_vector() => (Op::VFcvtzu, ty),
        op::S32_TO_FLOAT | op::S64_TO_FLOAT if ty.is_vector() => (Op::VScvtf, ty),
        op::U32_TO_FLOAT | op::U64_TO_FLOAT if ty.is_vector() => (Op::VUcvtf, ty),
        op::FCONVERT if ty == Ty::F64 => (Op::FcvtToDouble, Ty::F32),
        op::FCONVERT => (Op::FcvtToSingle, Ty::F64),
        op::FLOAT_TO_S32 => (Op::FcvtzsW, ty),
        op::FLOAT_TO_U32 => (Op::FcvtzuW, ty),
        op::FLOAT_TO_S64 => (Op::FcvtzsX, ty),
        op::FLOAT_TO_U64 => (Op::FcvtzuX, ty),
        op::S32_TO_FLOAT => (Op::ScvtfW, Ty::S32),
        op::U32_TO_FLOAT => (Op::UcvtfW, Ty::S32),
        op::S64_TO_FLOAT => (Op::ScvtfX, Ty::S64),
        op::U64_TO_FLOAT => (Op::UcvtfX, Ty::S64),
        op::FLOAT_TO_BITS => (Op::FmovToBits, ty),
        op::BITS_TO_FLOAT => (Op::FmovFromBits, if is_wide(ty) { Ty::S64 } else { Ty::S32 }),
        _ => return None,
    })
}

impl Select<'_, '_> {
    /// Selects `inst` if it is a floating-point operation, and says whether it was.
    pub(super) fn float(&mut self, inst: &Inst) -> bool {
        let (ty, result) = (inst.ty(), inst.result());
        if let Some(op) = forms(inst.opcode).map(|forms| forms[usize::from(ty.is_vector())]) {
            match inst.view() {
                Some(Binary { a, b, .. }) => self.plain(op, ty, result, [a, b]),
                None => self.plain(op, ty, result, [inst.parts::<Unary>().value]),
            }
        } else if let Some((op, source)) = conversion(inst.opcode, ty) {
            let value = match inst.view() {
                Some(Convert { value, .. }) => value,
                None => inst.parts::<Unary>().value,
            };
            let value = self.register(value, source);
            self.emit(op, ty.aux(), result, [value]);
        } else if let Some(MultiplyAdd { a, b, addend, .. }) = inst.view() {
            let [a, b, addend] = [a, b, addend].map(|value| self.register(value, ty));
            match ty.is_vector() {
                true => self.emit(Op::VFmla, ty.aux(), result, [addend, a, b]),
                false => self.emit(Op::Fmadd, ty.aux(), result, [a, b, addend]),
            }
        } else {
            return false;
        }
        true
    }
}
