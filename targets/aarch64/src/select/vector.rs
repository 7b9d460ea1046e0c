//! Integer arithmetic, comparisons, lanes and changes of width on vectors.

use ir::Result;
use machine::{Selector, unselectable};
use mir::generic::{Binary, Blend, Compare, ExtractLane, InsertLane, Load, Reduce, Unary, Widen};
use mir::{Comparison, Cond, Inst, Opcode, Operand, Shuffle, Ty, op};

use super::Select;
use crate::inst::{Op, SHORT, is_wide, views as own};

const NONE: Operand = Operand::NONE;

/// An instruction, its `aux` and its sources.
type Fused = (Op, u16, [Operand; 3]);

/// The `aux` of an instruction that reads the same half as this generic one widens.
fn narrow_half(widening: &Widen) -> u16 {
    let narrow = Ty::VECTORS[widening.ty.lane_bits().ilog2() as usize - 4];
    narrow.aux() | if widening.is_upper { 0 } else { SHORT }
}

fn binary(opcode: Opcode) -> Option<Op> {
    Some(match opcode {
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

impl Select<'_, '_> {
    pub(super) fn vector(&mut self, inst: &Inst) -> Result<()> {
        let (ty, aux, result) = (inst.ty(), inst.ty().aux(), inst.result());
        match inst.opcode {
            op::SHL | op::LSHR | op::ASHR | op::LSHR_LANES | op::ASHR_LANES => {
                self.shift_lanes(inst.parts())
            }
            op::ADD | op::SUB | op::MUL | op::UMUL_HALVES | op::AND
                if self.fuse_lanes(inst.parts()) => {}
            op::UMUL_HALVES | op::UMUL_HIGH => self.multiply_wide(inst.parts()),
            op::BLEND => match inst.parts() {
                Blend { mask, if_set: Operand::ZERO, if_clear, .. } => {
                    let [mask, value] = [mask, if_clear].map(|value| self.register(value, ty));
                    self.emit(Op::VBic, aux, result, [value, mask]);
                }
                Blend { mask, if_set, if_clear, .. } => {
                    self.plain(Op::VBsl, ty, result, [mask, if_set, if_clear])
                }
            },
            op::WIDEN_ZERO | op::WIDEN_SIGN | op::WIDEN_MASK => {
                let widen @ Widen { opcode, vector, .. } = inst.parts();
                let op = if opcode == op::WIDEN_ZERO { Op::VUshll } else { Op::VSshll };
                self.emit_immediate(op, narrow_half(&widen), result, vector, 0);
            }
            op::REDUCE => self.reduce(inst.parts()),
            op::SHUFFLE => self.shuffle(result, Shuffle::of(self.s.function, inst)),
            op::EXTRACT_LANE => {
                let ExtractLane { vector, lane, .. } = inst.parts();
                let op = match ty.lane() {
                    Ty::S32 => Op::LaneToW,
                    Ty::S64 => Op::LaneToX,
                    _ => Op::LaneToFloat,
                };
                let vector = self.register(vector, ty);
                self.emit_immediate(op, aux, result, vector, lane as i32);
            }
            op::INSERT_LANE => {
                let InsertLane { vector, value, lane, .. } = inst.parts();
                let (vector, value) = (self.register(vector, ty), self.register(value, ty.lane()));
                match ty.lane().is_int() {
                    true => self.s.emit(own::InsertInteger { ty, result, vector, value, lane }),
                    false => self.s.emit(own::InsertLane {
                        ty,
                        result,
                        vector,
                        source: value,
                        lane,
                        source_lane: 0,
                    }),
                }
            }
            opcode if let Some(op) = binary(opcode) => {
                let Binary { a, b, .. } = inst.parts();
                self.plain(op, ty, result, [a, b]);
            }
            _ => {
                return inst
                    .view()
                    .and_then(|it| self.unary_lanes(it))
                    .ok_or_else(|| unselectable(inst));
            }
        }
        Ok(())
    }

    fn unary_lanes(&mut self, Unary { opcode, ty, result, value }: Unary) -> Option<()> {
        match opcode {
            op::LOW_LANE => self.enter_vector(ty, result, value),
            op::SPLAT => {
                let lane = self.register(value, ty.lane());
                match ty.lane().is_int() {
                    true => self.emit(Op::DupInt, ty.aux(), result, [lane]),
                    false => self.emit_immediate(Op::DupLane, ty.aux(), result, lane, 0),
                }
            }
            op::ABS => self.plain(Op::VAbs, ty, result, [value]),
            op::LEADING_ZEROS => self.plain(Op::VClz, ty, result, [value]),
            op::BIT_REVERSE => self.plain(Op::VRbit, ty, result, [value]),
            op::COUNT_ONES => self.plain(Op::VCnt, ty, result, [value]),
            _ => return None,
        }
        Some(())
    }

    fn multiply_wide(&mut self, Binary { opcode, ty, result, a, b }: Binary) {
        if opcode == op::UMUL_HALVES {
            let halves = [a, b].map(|value| {
                let value = self.register(value, ty);
                self.define(Op::VUzp1, Ty::V4S32, [value, value])
            });
            return self.emit(Op::VUmull, Ty::V4S32.aux() | SHORT, result, halves);
        }
        let factors = [a, b].map(|value| self.register(value, ty));
        let products = [SHORT, 0].map(|half| {
            let products = self.s.vreg(ty);
            self.emit(Op::VUmull, ty.aux() | half, products, factors);
            products
        });
        self.emit(Op::VUzp2, ty.aux(), result, products);
    }

    fn reduce(&mut self, Reduce { ty, result, vector, by, bytes }: Reduce) {
        let op = match by {
            op::SMIN => Op::VSminv,
            op::SMAX => Op::VSmaxv,
            op::UMIN => Op::VUminv,
            op::UMAX => Op::VUmaxv,
            _ => Op::VAddv,
        };
        let vector = self.register(vector, ty);
        self.emit(op, ty.aux() | if bytes == 8 { SHORT } else { 0 }, result, [vector]);
    }

    /// A shift by a register goes left, or right if the amount is negative.
    fn shift_lanes(&mut self, Binary { opcode, ty, result, a: vector, b: amount }: Binary) {
        let (by_constant, by_lanes) = match opcode {
            op::SHL => (Op::VShl, Op::VUshl),
            op::LSHR | op::LSHR_LANES => (Op::VUshr, Op::VUshl),
            _ => (Op::VSshr, Op::VSshl),
        };
        let vector = self.register(vector, ty);
        let mut amounts = match (opcode, self.s.signed(amount, Ty::S32)) {
            (op::LSHR_LANES | op::ASHR_LANES, _) if amount.is_constant() => {
                let bytes = self.s.function.constant(amount).unwrap_or(0).to_le_bytes();
                let negated =
                    self.s.function.bits(u128::from_le_bytes(bytes.map(u8::wrapping_neg)));
                let amounts = self.register(negated, ty);
                return self.emit(by_lanes, ty.aux(), result, [vector, amounts]);
            }
            (op::LSHR_LANES | op::ASHR_LANES, _) => self.register(amount, ty),
            (_, Some(by)) => {
                return self.emit_immediate(by_constant, ty.aux(), result, vector, by as i32);
            }
            // Only the low byte of each amount counts.
            (_, None) => self.define(Op::DupInt, Ty::V16S8, [amount]),
        };
        if opcode != op::SHL {
            amounts = self.define(Op::VNeg, Ty::V16S8, [amounts]);
        }
        self.emit(by_lanes, ty.aux(), result, [vector, amounts]);
    }

    /// Selects an operation together with one that makes an operand, if an instruction does both.
    fn fuse_lanes(&mut self, Binary { opcode, ty, result, a, b }: Binary) -> bool {
        let fused = self.on_halves(opcode, ty, [a, b]).or_else(|| {
            let orders = [(a, b), (b, a)].into_iter().take(if opcode == op::SUB { 1 } else { 2 });
            orders.filter_map(|(other, value)| self.with_operand(opcode, ty, other, value)).next()
        });
        let Some((op, aux, uses)) = fused else { return false };
        let [x, y, z] =
            uses.map(|value| if value.is_none() { value } else { self.register(value, ty) });
        self.emit(op, aux, result, [x, y, z]);
        true
    }

    fn widening(&self, value: Operand, ty: Ty) -> Option<Widen> {
        self.s
            .definition(value)?
            .view::<Widen>()
            .filter(|it| it.opcode != op::WIDEN_MASK && it.ty == ty)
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
        let are_alike = (a.opcode, a.is_upper) == (b.opcode, b.is_upper);
        are_alike.then_some((op, narrow_half(&a), [a.vector, b.vector, NONE]))
    }

    /// The instruction that does `opcode` on `other` and `value`, and also makes `value`.
    fn with_operand(
        &self,
        opcode: Opcode,
        ty: Ty,
        other: Operand,
        value: Operand,
    ) -> Option<Fused> {
        let factors = self.s.foldable(value, op::MUL, ty).map(|Binary { a, b, .. }| [a, b]);
        Some(match (opcode, factors) {
            (op::ADD, Some([x, y])) => match self.on_halves(op::MUL, ty, [x, y]) {
                Some((Op::VUmull, aux, [x, y, _])) => (Op::VUmlal, aux, [other, x, y]),
                Some((_, aux, [x, y, _])) => (Op::VSmlal, aux, [other, x, y]),
                None => (Op::VMla, ty.aux(), [other, x, y]),
            },
            (op::SUB, Some([x, y])) => (Op::VMls, ty.aux(), [other, x, y]),
            (op::SUB, _) if other == Operand::ZERO => (Op::VNeg, ty.aux(), [value, NONE, NONE]),
            (op::AND, _) => (Op::VBic, ty.aux(), [other, self.s.complemented(value)?, NONE]),
            (op::ADD, _) => {
                let wide = self.widening(value, ty)?;
                let op = if wide.opcode == op::WIDEN_SIGN { Op::VSaddw } else { Op::VUaddw };
                (op, narrow_half(&wide), [other, wide.vector, NONE])
            }
            _ => return None,
        })
    }

    fn enter_vector(&mut self, ty: Ty, result: Operand, value: Operand) {
        let float = if is_wide(ty) { Ty::F64 } else { Ty::F32 };
        match self.s.foldable_load(value).filter(|load| load.access.bytes() == float.bytes()) {
            Some(load) => self.load(Load { ty: float, result, ..load }),
            None => {
                let op = if ty.lane().is_int() { Op::FmovFromBits } else { Op::Fmov };
                let value = self.register(value, ty.lane());
                self.emit(op, float.aux(), result, [value]);
            }
        }
    }

    pub(super) fn compare_lanes(&mut self, Compare { test, result, a, b, .. }: Compare) {
        let Comparison { cond, ty } = test;
        let both = self.s.foldable(a, op::AND, ty).map_or([a, a], |Binary { a, b, .. }| [a, b]);
        let (op, uses) = match (cond, b) {
            (Cond::Eq, Operand::ZERO) => (Op::VCmeqZero, [a, NONE]),
            (Cond::Slt, Operand::ZERO) => (Op::VCmltZero, [a, NONE]),
            (Cond::Ne, Operand::ZERO) => (Op::VCmtst, both),
            _ => {
                let [a, b] = [a, b].map(|value| self.register(value, ty));
                return self.lane_mask(result, cond, ty, a, b);
            }
        };
        let [a, b] =
            uses.map(|value| if value.is_none() { value } else { self.register(value, ty) });
        self.emit(op, ty.aux(), result, [a, b]);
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
                return self.emit(Op::VOrr, ty.aux(), result, [above, below]);
            }
            _ => {
                let inverse = self.s.vreg(ty);
                self.lane_mask(inverse, cond.inverse(), ty, a, b);
                return self.emit(Op::VNot, ty.aux(), result, [inverse]);
            }
        };
        self.emit(op, ty.aux(), result, [a, b]);
    }
}
