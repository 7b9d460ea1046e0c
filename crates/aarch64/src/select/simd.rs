//! What works on the floating-point and NEON registers.

use ir::Result;
use mir::{Cond, Inst, Opcode, Operand, Ty, op};

use super::{Select, cannot_select};
use crate::inst::{Op, is_wide};

/// The scalar and vector forms of a float operation with one source.
fn unary(opcode: Opcode) -> Option<[Op; 2]> {
    Some(match opcode {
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

fn binary(opcode: Opcode, is_vector: bool) -> Option<Op> {
    let either = |scalar, vector| if is_vector { vector } else { scalar };
    Some(match opcode {
        op::FADD => either(Op::Fadd, Op::VFadd),
        op::FSUB => either(Op::Fsub, Op::VFsub),
        op::FMUL => either(Op::Fmul, Op::VFmul),
        op::FDIV => either(Op::Fdiv, Op::VFdiv),
        op::FMIN => either(Op::Fminnm, Op::VFminnm),
        op::FMAX => either(Op::Fmaxnm, Op::VFmaxnm),
        op::ADD => Op::VAdd,
        op::SUB => Op::VSub,
        op::MUL => Op::VMul,
        op::AND => Op::VAnd,
        op::OR => Op::VOrr,
        op::XOR => Op::VEor,
        op::SMIN => Op::VSmin,
        op::SMAX => Op::VSmax,
        op::UMIN => Op::VUmin,
        op::UMAX => Op::VUmax,
        _ => return None,
    })
}

/// An instruction with one source, and the type of that source.
fn conversion(inst: &Inst) -> Option<(Op, Ty)> {
    let ty = inst.ty();
    Some(match inst.opcode {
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
        op::SPLAT if ty.lane().is_int() => (Op::DupInt, ty.lane()),
        op::SPLAT => (Op::DupFloat, ty.lane()),
        op::COUNT_ONES => (Op::VCnt, ty),
        op::EXTRACT_LANE => match ty.lane() {
            Ty::S32 => (Op::LaneToW, ty),
            Ty::S64 => (Op::LaneToX, ty),
            _ => (Op::LaneToFloat, ty),
        },
        opcode => (unary(opcode)?[usize::from(ty.is_vector())], ty),
    })
}

impl Select<'_, '_> {
    pub(super) fn simd(&mut self, inst: &Inst) -> Result<()> {
        let ([result, a, b, c, ..], ty) = (inst.operands, inst.ty());
        match inst.opcode {
            op::FMA if ty.is_float() => self.plain::<3>(Op::Fmadd, inst, ty),
            op::FMA => {
                let [a, b, c] = [a, b, c].map(|value| self.reg(value, ty));
                self.emit(Op::VFmla, inst.aux, [result, c, a, b]);
            }
            op::SHL => self.shift_lanes(Op::VShl, inst),
            op::LSHR => self.shift_lanes(Op::VUshr, inst),
            op::ASHR => self.shift_lanes(Op::VSshr, inst),
            op::INSERT_LANE => {
                let op = if ty.lane().is_int() { Op::InsInt } else { Op::InsFloat };
                let (vector, lane) = (self.reg(a, ty), self.reg(b, ty.lane()));
                self.emit(op, inst.aux, [result, vector, lane, c]);
            }
            opcode => match binary(opcode, ty.is_vector()) {
                Some(op) => self.plain::<2>(op, inst, ty),
                None => {
                    let (op, source) = conversion(inst).ok_or_else(|| cannot_select(inst))?;
                    self.plain::<1>(op, inst, source);
                }
            },
        }
        Ok(())
    }

    fn shift_lanes(&mut self, op: Op, inst: &Inst) {
        let [result, vector, amount, ..] = inst.operands;
        let amount = self.s.signed(amount, Ty::S32).unwrap_or_default();
        let vector = self.reg(vector, inst.ty());
        self.emit(op, inst.aux, [result, vector, Operand::raw(amount as i32)]);
    }

    pub(super) fn compare_lanes(&mut self, inst: &Inst) {
        let ([result, a, b, ..], ty) = (inst.operands, inst.source_ty());
        let [a, b] = [a, b].map(|value| self.reg(value, ty));
        self.lane_mask(result, inst.cond(), ty, a, b);
    }

    /// NEON tests for equal, greater and at least. The rest swap, combine or invert those.
    fn lane_mask(&mut self, result: Operand, cond: Cond, ty: Ty, a: Operand, b: Operand) {
        let op = match cond {
            Cond::Eq => Op::VCmeq,
            Cond::Ugt => Op::VCmhi,
            Cond::Uge => Op::VCmhs,
            Cond::Sgt => Op::VCmgt,
            Cond::Sge => Op::VCmge,
            Cond::FOeq => Op::VFcmeq,
            Cond::FOgt => Op::VFcmgt,
            Cond::FOge => Op::VFcmge,
            Cond::Ult | Cond::Ule | Cond::Slt | Cond::Sle | Cond::FOlt | Cond::FOle => {
                return self.lane_mask(result, cond.swapped(), ty, b, a);
            }
            Cond::FOne | Cond::FOrd => {
                let upper = if cond == Cond::FOrd { Op::VFcmge } else { Op::VFcmgt };
                let (above, below) =
                    (self.define(upper, ty, [a, b]), self.define(Op::VFcmgt, ty, [b, a]));
                return self.emit(Op::VOrr, ty as u16, [result, above, below]);
            }
            _ => {
                let inverse = self.s.vreg(ty);
                self.lane_mask(inverse, cond.inverse(), ty, a, b);
                return self.emit(Op::VNot, ty as u16, [result, inverse]);
            }
        };
        self.emit(op, ty as u16, [result, a, b]);
    }
}
