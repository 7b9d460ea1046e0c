//! Operations on vectors, and those of them that take more than one [instruction](Simd).

use asimd::{Choice, Recognise};
use ir::Result;
use machine::unselectable;
use mir::generic::{Binary, Blend, Compare, Reduce, Unary};
use mir::{ByteShuffle, Comparison, Cond, Inst, Operand, Shuffle, Ty, op};

use super::Select;
use super::fuse::upper_form;
use super::simd::{Simd, narrowing};
use crate::features::SHA3;
use crate::inst::Op;
use crate::inst::shapes::{integers, resized};

impl Select<'_, '_> {
    pub(super) fn vector(&mut self, inst: &Inst) -> Result<()> {
        let (ty, result) = (inst.ty(), inst.result());
        if let Some(simd) = self.as_simd(inst) {
            let simd = self.fuse(simd);
            self.emit_simd(result, simd);
            return Ok(());
        }
        match inst.opcode {
            op::SHL | op::LSHR | op::ASHR | op::LSHR_LANES | op::ASHR_LANES => {
                self.shift_lanes(inst.parts())
            }
            op::ROTATE_RIGHT | op::ROTATE_LANES => self.rotate_lanes(inst.parts()),
            op::UMUL_HALVES => self.multiply_halves(inst.parts()),
            op::UMUL_HIGH | op::SMUL_HIGH => self.multiply_high(inst.parts()),
            op::BLEND => {
                let Blend { mask, if_set, if_clear, .. } = inst.parts();
                self.emit_simd(result, self.blend(ty, Choice { mask, if_set, if_clear }));
            }
            op::REDUCE => self.reduce(inst.parts()),
            op::SHUFFLE if ty.bits() == 64 => {
                self.shuffle(result, ByteShuffle::<8>::of(self.s.function, inst));
            }
            op::SHUFFLE => self.shuffle(result, Shuffle::of(self.s.function, inst)),
            op::EXTRACT_HALF => self.extract_half(inst.parts()),
            op::CONCAT => self.concat(inst.parts()),
            op::EXTRACT_LANE => self.extract_lane(inst.parts()),
            op::INSERT_LANE => self.insert_lane(inst.parts()),
            op::LOW_LANE => self.low_lane(ty, result, inst.parts::<Unary>().value),
            op::SPLAT => self.splat(ty, result, inst.parts::<Unary>().value),
            op::LOAD_INTERLEAVED | op::STORE_INTERLEAVED => self.interleaved(inst.parts()),
            _ => {
                let halves = narrowing(inst).ok_or_else(|| unselectable(inst))?;
                let [low, high] = halves.map(|half| self.fuse(half));
                self.narrow_both(result, low, high);
            }
        }
        Ok(())
    }

    /// Joins the results of two instructions that narrow.
    fn narrow_both(&mut self, result: Operand, low: Simd, high: Simd) {
        let (ty, whole_lane) = (resized(high.ty, 128), Operand::small(high.ty.lane_bits() as i16));
        let wide = [low.sources[0], high.sources[0]];
        let joined = match [low, high].map(|half| (half.op, half.sources[1] == whole_lane)) {
            [(Op::VXtn, _), (Op::VXtn, _)] => Simd::new(Op::VUzp1, ty, wide),
            [(Op::VShrn, true), (Op::VShrn, true)] => Simd::new(Op::VUzp2, ty, wide),
            _ => {
                let start = self.s.vreg(ty);
                self.emit_simd(start, low);
                Simd { ty, ..high }.after(upper_form(high.op).expect("it narrows"), start)
            }
        };
        self.emit_simd(result, joined);
    }

    fn concat(&mut self, Binary { ty, result, a: low, b: high, .. }: Binary) {
        if high.is_none() {
            return self.copy_start(ty, result, low);
        }
        let narrowing = |this: &Self, half| {
            let simd =
                this.as_simd(&this.s.definition(half).filter(|_| this.s.has_one_use(half))?)?;
            upper_form(simd.op).filter(|_| simd.ty.is_vector()).map(|_| simd)
        };
        match [low, high].map(|half| narrowing(self, half).map(|simd| self.fuse(simd))) {
            [Some(first), Some(second)] if first.ty == second.ty => {
                self.narrow_both(result, first, second)
            }
            [_, Some(second)] => {
                let (ty, op) =
                    (resized(second.ty, 128), upper_form(second.op).expect("it narrows"));
                let start = self.s.vreg(ty);
                self.copy_start(ty, start, low);
                self.emit_simd(result, Simd { ty, ..second }.after(op, start));
            }
            _ => {
                let halves =
                    [low, high].map(|it| self.with_upper_half(it).map_or((it, 0), |it| (it, 8)));
                let pick = |at: usize| Some((at / 8 * 16 + at % 8) as u8 + halves[at / 8].1);
                let sources = halves.map(|half| half.0);
                self.shuffle(result, Shuffle { sources, picks: std::array::from_fn(pick) });
            }
        }
    }

    /// What clears the upper half of each lane need not be done.
    fn multiply_halves(&mut self, Binary { ty, result, a, b, .. }: Binary) {
        let words = integers(32, 64);
        let factors = [a, b].map(|value| match self.maker(value, 64) {
            Some(Simd { op: Op::VUshll, ty, sources: [narrow, Operand::ZERO, ..] })
                if ty == words =>
            {
                narrow
            }
            Some(Simd { op: Op::VAnd, sources: [whole, mask, ..], .. })
                if self.s.uniform(mask, ty) == Some(u32::MAX.into()) =>
            {
                self.define_simd(Simd::new(Op::VXtn, words, [whole]))
            }
            _ if let Some(bits) = self.s.vector_bits(value, ty) => {
                self.s.function.bits(bits | bits >> 32)
            }
            _ => {
                let low_words = self.fuse(Simd::new(Op::VXtn, words, [value]));
                self.define_simd(low_words)
            }
        });
        self.emit_simd(result, Simd::new(Op::VUmull, words, factors));
    }

    fn multiply_high(&mut self, Binary { opcode, ty, result, a, b }: Binary) {
        let op = if opcode == op::UMUL_HIGH { Op::VUmull } else { Op::VSmull };
        let factors = [a, b].map(|value| self.vector_register(value, ty));
        let low = self.define_simd(Simd::new(op, resized(ty, 64), factors));
        let high_parts = match ty.bits() {
            64 => Simd::new(Op::VShrn, ty, [low, Operand::small(ty.lane_bits() as i16)]),
            _ => Simd::new(Op::VUzp2, ty, [low, self.define_simd(Simd::new(op, ty, factors))]),
        };
        self.emit_simd(result, high_parts);
    }

    fn reduce(&mut self, Reduce { ty, result, vector, by, bytes }: Reduce) {
        let of_floats = |across, of_two| if ty.lanes() == 2 { of_two } else { across };
        let op = match by {
            op::FMIN => of_floats(Op::VFminnmv, Op::FminnmPair),
            op::FMAX => of_floats(Op::VFmaxnmv, Op::FmaxnmPair),
            op::FMINIMUM => of_floats(Op::VFminv, Op::FminPair),
            op::FMAXIMUM => of_floats(Op::VFmaxv, Op::FmaxPair),
            op::SMIN => Op::VSminv,
            op::SMAX => Op::VSmaxv,
            op::UMIN => Op::VUminv,
            op::UMAX => Op::VUmaxv,
            _ => Op::VAddv,
        };
        self.emit_simd(result, Simd::new(op, resized(ty, 8 * bytes), [vector]));
    }

    /// A shift by a register goes left, or right if the low byte of the amount is negative.
    fn shift_lanes(&mut self, Binary { opcode, ty, result, a: vector, b: amount }: Binary) {
        let bytes = integers(8, ty.bits());
        let amounts = match opcode {
            op::SHL | op::LSHR | op::ASHR => self.define(Op::DupInt, bytes, [amount]),
            _ => amount,
        };
        let amounts = match self.s.vector_bits(amounts, ty) {
            _ if opcode == op::SHL => amounts,
            Some(bits) => {
                self.s.function.bits(u128::from_le_bytes(bits.to_le_bytes().map(u8::wrapping_neg)))
            }
            None => self.define_simd(Simd::new(Op::VNeg, bytes, [amounts])),
        };
        let op = if matches!(opcode, op::ASHR | op::ASHR_LANES) { Op::VSshl } else { Op::VUshl };
        self.emit_simd(result, Simd::new(op, ty, [vector, amounts]));
    }

    fn rotate_lanes(&mut self, Binary { opcode, ty, result, a: vector, b: amounts }: Binary) {
        let (bits, small) = (ty.lane_bits(), |amount: u32| Operand::small(amount as i16));
        let last = match self
            .s
            .signed(amounts, Ty::S32)
            .filter(|_| opcode == op::ROTATE_RIGHT)
            .map(|it| it as u32)
        {
            Some(amount) if ty == Ty::V2S64 && self.cpu.has(SHA3) => {
                let sum = self.sole_maker(vector, 64).filter(|it| it.op == Op::VEor);
                let [a, b, ..] =
                    sum.map_or([vector, Operand::ZERO, vector, vector], |it| it.sources);
                Simd::new(Op::VXar, ty, [a, b, small(amount)])
            }
            Some(amount) if amount % 8 == 0 => {
                let (within, by) = (bits as usize / 8 - 1, amount as usize / 8);
                let pick = |at: usize| {
                    (at < ty.bytes() as usize).then(|| (at & !within | (at + by) & within) as u8)
                };
                return self.shuffle(
                    result,
                    Shuffle { sources: [vector; 2], picks: std::array::from_fn(pick) },
                );
            }
            Some(amount) => {
                let vector = self.vector_register(vector, ty);
                let left =
                    self.define_simd(Simd::new(Op::VShl, ty, [vector, small(bits - amount)]));
                Simd::new(Op::VSri, ty, [left, vector, small(amount)])
            }
            None => {
                let bytes = integers(8, ty.bits());
                let [mask, width] = [bits - 1, bits]
                    .map(|byte| self.s.function.bits(u128::MAX / 255 * u128::from(byte)));
                let right = self.define_simd(Simd::new(Op::VAnd, bytes, [amounts, mask]));
                let parts = [
                    Simd::new(Op::VNeg, bytes, [right]),
                    Simd::new(Op::VSub, bytes, [width, right]),
                ];
                let parts = parts.map(|amounts| {
                    let amounts = self.define_simd(amounts);
                    self.define_simd(Simd::new(Op::VUshl, ty, [vector, amounts]))
                });
                Simd::new(Op::VOrr, ty, parts)
            }
        };
        self.emit_simd(result, last);
    }

    pub(super) fn compare_lanes(&mut self, Compare { test, result, a, b, .. }: Compare) {
        let last = self.lane_mask(test, a, b);
        self.emit_simd(result, last);
    }

    /// NEON tests for equal, greater and at least. The rest swap, combine or invert those.
    fn lane_mask(&mut self, Comparison { cond, ty }: Comparison, a: Operand, b: Operand) -> Simd {
        let with_zero = match (cond, self.s.uniform(b, ty).map(|lane| (lane, lane.count_ones()))) {
            (Cond::Ne, Some((0, _))) => {
                let and = self.s.defined_by::<Binary>(a, op::AND).filter(|_| self.s.has_one_use(a));
                return Simd::new(Op::VCmtst, ty, and.map_or([a, a], |and| [and.a, and.b]));
            }
            (Cond::Sgt, Some((_, ones))) if ones == ty.lane_bits() => Some(Op::VCmgeZero),
            (Cond::Slt, Some((1, _))) => Some(Op::VCmleZero),
            (_, Some((0, _))) => against_zero(cond),
            _ => None,
        };
        let op = match cond {
            _ if let Some(op) = with_zero => return Simd::new(op, ty, [a]),
            Cond::Eq => Op::VCmeq,
            Cond::Ugt => Op::VCmhi,
            Cond::Uge => Op::VCmhs,
            Cond::Sgt => Op::VCmgt,
            Cond::Sge => Op::VCmge,
            Cond::FOeq => Op::VFcmeq,
            Cond::FOgt => Op::VFcmgt,
            Cond::FOge => Op::VFcmge,
            Cond::Ult | Cond::Ule | Cond::Slt | Cond::Sle | Cond::FOlt | Cond::FOle => {
                return self.lane_mask(Comparison { cond: cond.swapped(), ty }, b, a);
            }
            Cond::FOrd => {
                let sides = [Simd::new(Op::VFcmge, ty, [a, b]), Simd::new(Op::VFcmgt, ty, [b, a])];
                return Simd::new(Op::VOrr, ty, sides.map(|side| self.define_simd(side)));
            }
            _ => {
                let inverse = self.lane_mask(Comparison { cond: cond.inverse(), ty }, a, b);
                return Simd::new(Op::VNot, ty, [self.define_simd(inverse)]);
            }
        };
        Simd::new(op, ty, [a, b])
    }
}

fn against_zero(cond: Cond) -> Option<Op> {
    Some(match cond {
        Cond::Eq => Op::VCmeqZero,
        Cond::Sgt => Op::VCmgtZero,
        Cond::Sge => Op::VCmgeZero,
        Cond::Slt => Op::VCmltZero,
        Cond::Sle => Op::VCmleZero,
        Cond::FOeq => Op::VFcmeqZero,
        Cond::FOgt => Op::VFcmgtZero,
        Cond::FOge => Op::VFcmgeZero,
        Cond::FOlt => Op::VFcmltZero,
        Cond::FOle => Op::VFcmleZero,
        _ => return None,
    })
}
