//! Floats in VFP registers.

use machine::Selector;
use mir::generic::{Binary, Convert, FromPair, MultiplyAdd, ToPair, Unary};
use mir::{Inst, Ty, op};

use super::Select;
use crate::inst::{views as own, *};

impl Select<'_> {
    /// Selects `inst` if it is a floating-point operation, and says whether it was.
    pub(super) fn float(&mut self, inst: &Inst) -> bool {
        if let Some(Binary { opcode, ty, result, a, b }) = inst.view() {
            let opcode = match opcode {
                op::FADD => VADD,
                op::FSUB => VSUB,
                op::FMUL => VMUL,
                op::FDIV => VDIV,
                _ => return false,
            };
            self.plain(opcode, ty, result, [a, b]);
        } else if let Some(Unary { opcode, ty, result, value }) = inst.view() {
            match opcode {
                op::FNEG => self.plain(VNEG, ty, result, [value]),
                op::FABS => self.plain(VABS, ty, result, [value]),
                op::FSQRT => self.plain(VSQRT, ty, result, [value]),
                op::FLOAT_TO_S32 => self.chain([VTOS, VMOVRS], [ty, Ty::F32], result, value),
                op::FLOAT_TO_U32 => self.chain([VTOU, VMOVRS], [ty, Ty::F32], result, value),
                op::S32_TO_FLOAT => self.chain([VMOVSR, VFROMS], [Ty::S32, Ty::F32], result, value),
                op::U32_TO_FLOAT => self.chain([VMOVSR, VFROMU], [Ty::S32, Ty::F32], result, value),
                op::FLOAT_TO_BITS => self.plain(VMOVRS, Ty::F32, result, [value]),
                op::BITS_TO_FLOAT => self.plain(VMOVSR, Ty::S32, result, [value]),
                _ => return false,
            }
        } else if let Some(MultiplyAdd { ty, result, a, b, addend }) = inst.view() {
            self.plain(VFMA, ty, result, [addend, a, b]);
        } else if let Some(Convert { source, result, value, .. }) = inst.view() {
            self.plain(VCVT, source.0, result, [value]);
        } else if let Some(FromPair { opcode: op::BITS_PAIR_TO_FLOAT, result, low, high, .. }) =
            inst.view()
        {
            self.plain(VMOVDRR, Ty::S32, result, [low, high]);
        } else if let Some(ToPair { opcode: op::FLOAT_TO_BITS_PAIR, low, high, value, .. }) =
            inst.view()
        {
            let value = self.register(value, Ty::F64);
            self.s.emit(own::FromDouble { low, high, value });
        } else if inst.opcode == op::FLOAT_CONTROL {
            self.emit(FPSCR, inst.result(), []);
        } else {
            return false;
        }
        true
    }
}
