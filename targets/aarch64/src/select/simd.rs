//! What works on the floating-point and NEON registers.

use ir::Result;
use mir::{Cond, Inst, Opcode, Operand, Shuffle, Ty, op};

use super::{NOTHING, Select, cannot_select};
use crate::inst::{Op, SHORT, is_wide};

const NONE: Operand = Operand::NONE;

/// An instruction, its `aux` and its sources.
type Fused = (Op, u16, [Operand; 3]);

/// The `aux` of an instruction that reads the same half as this generic one widens.
fn narrow_half(widening: &Inst) -> u16 {
    let narrow = Ty::VECTORS[widening.ty().lane_bits().ilog2() as usize - 4];
    narrow.aux() | if widening.operands[2] == NOTHING { SHORT } else { 0 }
}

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
        op::SADD_SAT => Op::VSqadd,
        op::UADD_SAT => Op::VUqadd,
        op::SSUB_SAT => Op::VSqsub,
        op::USUB_SAT => Op::VUqsub,
        op::SHL_LANES => Op::VUshl,
        op::PACK_MASKS => Op::VUzp1,
        _ => return None,
    })
}

/// An instruction with one source, and the type of that source.
fn conversion(inst: &Inst) -> Option<(Op, Ty)> {
    let ty = inst.ty();
    Some(match inst.opcode {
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
        op::SPLAT if ty.lane().is_int() => (Op::DupInt, ty.lane()),
        op::ABS => (Op::VAbs, ty),
        op::LEADING_ZEROS => (Op::VClz, ty),
        op::BIT_REVERSE => (Op::VRbit, ty),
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
            op::SHL | op::LSHR | op::ASHR | op::LSHR_LANES | op::ASHR_LANES => {
                self.shift_lanes(inst)
            }
            op::ADD | op::SUB | op::MUL | op::UMUL_HALVES | op::AND if self.fuse_lanes(inst) => {}
            op::UMUL_HALVES => {
                let [a, b] = [a, b].map(|value| {
                    let value = self.reg(value, ty);
                    self.define(Op::VUzp1, Ty::V4S32, [value, value])
                });
                self.emit(Op::VUmull, Ty::V4S32.aux() | SHORT, [result, a, b]);
            }
            op::UMUL_HIGH => {
                let [a, b] = [a, b].map(|value| self.reg(value, ty));
                let [low, high] = [SHORT, 0].map(|half| {
                    let products = self.s.vreg(ty);
                    self.emit(Op::VUmull, inst.aux | half, [products, a, b]);
                    products
                });
                self.emit(Op::VUzp2, inst.aux, [result, low, high]);
            }
            op::BLEND if b == Operand::ZERO => {
                let [mask, value] = [a, c].map(|value| self.reg(value, ty));
                self.emit(Op::VBic, inst.aux, [result, value, mask]);
            }
            op::BLEND => self.plain::<3>(Op::VBsl, inst, ty),
            op::WIDEN_ZERO | op::WIDEN_SIGN | op::WIDEN_MASK => {
                let op = if inst.opcode == op::WIDEN_ZERO { Op::VUshll } else { Op::VSshll };
                self.emit(op, narrow_half(inst), [result, a, NOTHING]);
            }
            op::REDUCE => {
                let rows = [op::SMIN, op::SMAX, op::UMIN, op::UMAX].into_iter();
                let mut rows = rows.zip([Op::VSminv, Op::VSmaxv, Op::VUminv, Op::VUmaxv]);
                let row = rows.find(|row| row.0.index() as i32 == b.as_raw());
                let (aux, a) =
                    (inst.aux | if c.as_raw() == 8 { SHORT } else { 0 }, self.reg(a, ty));
                self.emit(row.map_or(Op::VAddv, |row| row.1), aux, [result, a]);
            }
            op::SHUFFLE => self.shuffle(result, Shuffle::of(self.s.function, inst)),
            op::LOW_LANE => self.enter_vector(ty, result, a),
            op::SPLAT if ty.lane().is_float() => {
                let lane = self.reg(a, ty.lane());
                self.emit(Op::DupLane, inst.aux, [result, lane, NOTHING]);
            }
            op::INSERT_LANE => {
                let (vector, lane) = (self.reg(a, ty), self.reg(b, ty.lane()));
                match ty.lane().is_int() {
                    true => self.emit(Op::InsInt, inst.aux, [result, vector, lane, c]),
                    false => self.emit(Op::InsLane, inst.aux, [result, vector, lane, c, NOTHING]),
                }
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

    /// A shift by a register goes left, or right if the amount is negative.
    fn shift_lanes(&mut self, inst: &Inst) {
        let ([result, vector, amount, ..], ty) = (inst.operands, inst.ty());
        let (by_constant, by_lanes) = match inst.opcode {
            op::SHL => (Op::VShl, Op::VUshl),
            op::LSHR | op::LSHR_LANES => (Op::VUshr, Op::VUshl),
            _ => (Op::VSshr, Op::VSshl),
        };
        let vector = self.reg(vector, ty);
        let mut amounts = match (inst.opcode, self.s.signed(amount, Ty::S32)) {
            (op::LSHR_LANES | op::ASHR_LANES, _) if amount.is_constant() => {
                let bytes = self.s.function.constant(amount).unwrap_or(0).to_le_bytes();
                let negated =
                    self.s.function.bits(u128::from_le_bytes(bytes.map(u8::wrapping_neg)));
                let amounts = self.reg(negated, ty);
                return self.emit(by_lanes, inst.aux, [result, vector, amounts]);
            }
            (op::LSHR_LANES | op::ASHR_LANES, _) => self.reg(amount, ty),
            (_, Some(by)) => {
                return self.emit(by_constant, inst.aux, [result, vector, Operand::raw(by as i32)]);
            }
            // Only the low byte of each amount counts.
            (_, None) => self.define(Op::DupInt, Ty::V16S8, [amount]),
        };
        if inst.opcode != op::SHL {
            amounts = self.define(Op::VNeg, Ty::V16S8, [amounts]);
        }
        self.emit(by_lanes, inst.aux, [result, vector, amounts]);
    }

    /// Selects an operation together with one that makes an operand, if an instruction does both.
    fn fuse_lanes(&mut self, inst: &Inst) -> bool {
        let ([result, a, b, ..], ty) = (inst.operands, inst.ty());
        let fused = self.on_halves(inst.opcode, ty, [a, b]).or_else(|| {
            let orders =
                [(a, b), (b, a)].into_iter().take(if inst.opcode == op::SUB { 1 } else { 2 });
            orders.filter_map(|(other, value)| self.with_operand(inst, other, value)).next()
        });
        let Some((op, aux, uses)) = fused else { return false };
        let [x, y, z] = uses.map(|value| if value.is_none() { value } else { self.reg(value, ty) });
        self.emit(op, aux, [result, x, y, z]);
        true
    }

    fn widening(&self, value: Operand, ty: Ty) -> Option<Inst> {
        let kinds = [op::WIDEN_ZERO, op::WIDEN_SIGN];
        self.s.definition(value).filter(|inst| kinds.contains(&inst.opcode) && inst.ty() == ty)
    }

    /// The instruction that widens the same half of two vectors alike, and works on those.
    fn on_halves(&self, opcode: Opcode, ty: Ty, [a, b]: [Operand; 2]) -> Option<Fused> {
        let choices = match opcode {
            op::ADD => [Op::VUaddl, Op::VSaddl],
            op::SUB => [Op::VUsubl, Op::VSsubl],
            op::MUL | op::UMUL_HALVES => [Op::VUmull, Op::VSmull],
            _ => return None,
        };
        let (a, b) = (self.widening(a, ty)?, self.widening(b, ty)?);
        let op = choices[usize::from(a.opcode == op::WIDEN_SIGN)];
        ((a.opcode, a.operands[2]) == (b.opcode, b.operands[2])).then_some((
            op,
            narrow_half(&a),
            [a.operands[1], b.operands[1], NONE],
        ))
    }

    /// The instruction that does `inst` on `other` and `value`, and also makes `value`.
    fn with_operand(&self, inst: &Inst, other: Operand, value: Operand) -> Option<Fused> {
        let ty = inst.ty();
        let factors =
            self.s.foldable(value, op::MUL, ty).map(|it| [it.operands[1], it.operands[2]]);
        Some(match (inst.opcode, factors) {
            (op::ADD, Some([x, y])) => match self.on_halves(op::MUL, ty, [x, y]) {
                Some((Op::VUmull, aux, [x, y, _])) => (Op::VUmlal, aux, [other, x, y]),
                Some((_, aux, [x, y, _])) => (Op::VSmlal, aux, [other, x, y]),
                None => (Op::VMla, inst.aux, [other, x, y]),
            },
            (op::SUB, Some([x, y])) => (Op::VMls, inst.aux, [other, x, y]),
            (op::SUB, _) if other == Operand::ZERO => (Op::VNeg, inst.aux, [value, NONE, NONE]),
            (op::AND, _) => {
                let xor = self.s.definition(value).filter(|it| it.opcode == op::XOR)?;
                let inverted = (xor.operands[2] == Operand::ALL_ONES).then_some(xor.operands[1])?;
                (Op::VBic, inst.aux, [other, inverted, NONE])
            }
            (op::ADD, _) => {
                let wide = self.widening(value, ty)?;
                let op = if wide.opcode == op::WIDEN_SIGN { Op::VSaddw } else { Op::VUaddw };
                (op, narrow_half(&wide), [other, wide.operands[1], NONE])
            }
            _ => return None,
        })
    }

    fn enter_vector(&mut self, ty: Ty, result: Operand, value: Operand) {
        let float = if is_wide(ty) { Ty::F64 } else { Ty::F32 };
        match self.s.foldable_load(value).filter(|load| load.access().bytes() == float.bytes()) {
            Some(mut load) => {
                (load.aux, load.operands[0]) = (load.access().aux(float), result);
                self.access(&load);
            }
            None => {
                let op = if ty.lane().is_int() { Op::FmovFromBits } else { Op::Fmov };
                let value = self.reg(value, ty.lane());
                self.emit(op, float.aux(), [result, value]);
            }
        }
    }

    /// A register whose low lane is `value`, which is a float in a register.
    pub(super) fn in_low_lane(&self, value: Operand) -> Operand {
        match self.s.definition(value) {
            Some(Inst { opcode: op::EXTRACT_LANE, operands: [_, vector, NOTHING, ..], .. })
                if self.s.has_one_use(value) =>
            {
                vector
            }
            _ => value,
        }
    }

    pub(super) fn compare_lanes(&mut self, inst: &Inst) {
        let ([result, a, b, ..], ty) = (inst.operands, inst.source_ty());
        let both =
            self.s.foldable(a, op::AND, ty).map_or([a, a], |it| [it.operands[1], it.operands[2]]);
        let (op, uses) = match (inst.cond(), b) {
            (Cond::Eq, Operand::ZERO) => (Op::VCmeqZero, [a, NONE]),
            (Cond::Slt, Operand::ZERO) => (Op::VCmltZero, [a, NONE]),
            (Cond::Ne, Operand::ZERO) => (Op::VCmtst, both),
            _ => {
                let [a, b] = [a, b].map(|value| self.reg(value, ty));
                return self.lane_mask(result, inst.cond(), ty, a, b);
            }
        };
        let [a, b] = uses.map(|value| if value.is_none() { value } else { self.reg(value, ty) });
        self.emit(op, ty.aux(), [result, a, b]);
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
            Cond::FOrd => {
                let (above, below) =
                    (self.define(Op::VFcmge, ty, [a, b]), self.define(Op::VFcmgt, ty, [b, a]));
                return self.emit(Op::VOrr, ty.aux(), [result, above, below]);
            }
            _ => {
                let inverse = self.s.vreg(ty);
                self.lane_mask(inverse, cond.inverse(), ty, a, b);
                return self.emit(Op::VNot, ty.aux(), [result, inverse]);
            }
        };
        self.emit(op, ty.aux(), [result, a, b]);
    }
}
