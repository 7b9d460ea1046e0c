//! Operations on vectors, and those of them that take more than one instruction.

use asimd::{Recognise, integers, resized};
use mir::generic::{Binary, Convert, ExtractHalf, Reduce, Unary};
use mir::{Inst, Operand, Ty, op};

use super::{Select, Simd, Source, half};
use crate::inst::VCVT;
use crate::inst::neon::Op;
use crate::regs::DOUBLE_VECTOR;

impl Select<'_> {
    /// Says whether it knows the operation.
    pub(super) fn vector(&mut self, inst: &Inst) -> bool {
        let (ty, result) = (inst.ty(), inst.result());
        match inst.opcode {
            op::LOAD => self.load_vector(inst.parts()),
            op::LOAD_INTERLEAVED | op::STORE_INTERLEAVED => self.interleaved(inst.parts()),
            op::SPLAT | op::LOW_LANE if self.load_repeated(inst.parts()) => {}
            _ if let Some(simd) = self.as_simd(inst) => self.emit_simd(result, self.fuse(simd)),
            _ if let Some(halves) = self.narrowing(inst) => {
                self.emit_halves(result, halves.map(|it| self.fuse(it)));
            }
            _ if let Some(shuffle) = self.shuffle_in(inst) => self.shuffle(result, &shuffle),
            op::EXTRACT_HALF => {
                let ExtractHalf { vector, is_upper, .. } = inst.parts();
                let Some(shuffle) = self.sole_shuffle(vector, is_upper) else { return false };
                self.shuffle(result, &shuffle);
            }
            op::CONCAT => self.concat(inst.parts()),
            op::INSERT_LANE => self.insert_lane(inst.parts()),
            op::LOW_LANE => self.emit_simd(result, Simd::moving(inst.parts::<Unary>().value)),
            op::SPLAT => self.emit_halves(result, [Simd::moving(inst.parts::<Unary>().value); 2]),
            op::COMPARE => self.compare_lanes(inst.parts()),
            op::SHL | op::LSHR | op::ASHR | op::LSHR_LANES | op::ASHR_LANES => {
                self.shift_lanes(inst.parts());
            }
            op::ROTATE_RIGHT => self.rotate_lanes(inst.parts()),
            op::UMUL_HALVES => self.multiply_halves(inst.parts()),
            op::UMUL_HIGH | op::SMUL_HIGH => self.multiply_high(inst.parts()),
            op::REDUCE => self.reduce(inst.parts()),
            op::FCONVERT if ty == Ty::V2F64 => self.extend_singles(inst.parts()),
            op::FCONVERT => self.round_doubles(inst.parts()),
            _ => return false,
        }
        true
    }

    fn shift_lanes(&mut self, Binary { opcode, ty, result, a: vector, b: mut amounts }: Binary) {
        let bytes = integers(8, ty.bits());
        if matches!(opcode, op::SHL | op::LSHR | op::ASHR) {
            amounts = self.define_simd(Simd::new(Op::DupCore, bytes, [amounts]));
        }
        if let Some(known) = self.s.function.constant(amounts) {
            amounts = self.s.function.constants.vector(&known.to_le_bytes().map(u8::wrapping_neg));
        } else if opcode != op::SHL {
            amounts = self.define_simd(Simd::new(Op::Neg, bytes, [amounts]));
        }
        let is_unsigned = matches!(opcode, op::LSHR | op::LSHR_LANES);
        self.emit_simd(result, Simd::new(Op::ShlBy, ty, [vector, amounts]).unsigned(is_unsigned));
    }

    fn rotate_lanes(&mut self, Binary { ty, result, a: vector, b: amount, .. }: Binary) {
        let (bits, amount) = (ty.lane_bits(), self.word(amount).expect("it is a constant"));
        let last = if bits > 8 && 2 * amount == bits {
            let op = [Op::Rev16, Op::Rev32, Op::Rev64][amount as usize / 16];
            Simd::new(op, integers(amount, ty.bits()), [vector])
        } else {
            let left = self.define_simd(Simd::new(Op::Shl, ty, [vector]).numbered(bits - amount));
            Simd::new(Op::Sri, ty, [left, vector]).numbered(amount)
        };
        self.emit_simd(result, last);
    }

    /// The lower half of each lane of 64 bits. What clears the upper one need not be done.
    fn low_words(&mut self, value: Operand) -> Source {
        if let Some(known) = self.s.function.constant(value) {
            return self.s.function.int((known | known >> 32) as i64).into();
        }
        let clears = |mask| self.s.uniform(mask, Ty::V2S64) == Some(u32::MAX.into());
        let whole = match self.maker(value, 64) {
            Some(inner) if inner.op() == Op::Movl => return inner.sources[0],
            Some(inner) if inner.op() == Op::And && clears(inner.values()[1]) => inner.values()[0],
            _ => value,
        };
        self.define_simd(self.fuse(Simd::new(Op::Movn, DOUBLE_VECTOR, [whole]))).into()
    }

    fn multiply_halves(&mut self, Binary { result, a, b, .. }: Binary) {
        let factors = [a, b].map(|value| self.low_words(value));
        self.emit_simd(result, Simd::new(Op::Mull, DOUBLE_VECTOR, factors).unsigned(true));
    }

    fn multiply_high(&mut self, Binary { opcode, ty, result, a, b }: Binary) {
        let narrow = resized(ty, 64);
        let mut high_parts = |is_upper| {
            let product = Simd::new(Op::Mull, narrow, [a, b].map(|value| half(value, is_upper)));
            let product = self.define_simd(product.unsigned(opcode == op::UMUL_HIGH));
            Simd::new(Op::Shrn, narrow, [product]).numbered(ty.lane_bits())
        };
        match (high_parts(false), (ty != narrow).then(|| high_parts(true))) {
            (low, Some(high)) => self.emit_halves(result, [low, high]),
            (low, None) => self.emit_simd(result, low),
        }
    }

    /// No instruction goes across a register, so each step combines neighbours.
    fn reduce(&mut self, Reduce { ty, result, vector, by, bytes }: Reduce) {
        let op = match by {
            op::SMIN | op::UMIN => Op::Pmin,
            op::SMAX | op::UMAX => Op::Pmax,
            _ => Op::Padd,
        };
        let step = |sources: [Source; 2]| {
            Simd::new(op, resized(ty, 64), sources).unsigned(matches!(by, op::UMIN | op::UMAX))
        };
        let mut last = step([vector.into(), half(vector, bytes == 16)]);
        for _ in 1..(8 * bytes / ty.lane_bits()).ilog2() {
            last = step([self.define_simd(last).into(); 2]);
        }
        self.emit_simd(result, last);
    }

    /// Only VFP has doubles.
    fn extend_singles(&mut self, Convert { result, value, .. }: Convert) {
        let halves = [0, 1].map(|lane| {
            let [single, double] = [Ty::F32, Ty::F64].map(|ty| self.s.vreg(ty));
            self.emit_simd(single, Simd::new(Op::GetLane, DOUBLE_VECTOR, [value]).numbered(lane));
            self.emit(VCVT, double, [single]);
            Simd::moving(double)
        });
        self.emit_halves(result, halves);
    }

    fn round_doubles(&mut self, Convert { result, value, .. }: Convert) {
        let [first, second] = [false, true].map(|is_upper| {
            let double = self.define_simd(Simd::moving(half(value, is_upper)));
            let single = self.s.vreg(Ty::F32);
            self.emit(VCVT, single, [double]);
            single
        });
        let start = self.define_simd(Simd::new(Op::DupLane, DOUBLE_VECTOR, [first]));
        self.emit_simd(result, Simd::new(Op::SetLane, DOUBLE_VECTOR, [start, second]).numbered(1));
    }
}
