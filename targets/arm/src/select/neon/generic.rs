//! The generic operations that are one instruction.

use asimd::{integers, resized};
use mir::generic::{
    Binary, Blend, Custom, Dot, ExtractHalf, ExtractLane, Long, MultiplyAdd, NarrowShift, Unary,
    Widen,
};
use mir::{Inst, Opcode, Operand, Ty, op};

use super::{Select, Simd, Source, half};
use crate::inst::neon::{Op, Operation};

/// The instruction for an operation, and whether its lanes are unsigned.
fn instruction(opcode: Opcode) -> Option<(Op, bool)> {
    let op = match opcode {
        op::ADD => Op::Add,
        op::SUB => Op::Sub,
        op::MUL => Op::Mul,
        op::AND => Op::And,
        op::OR => Op::Orr,
        op::XOR => Op::Eor,
        op::BLEND => Op::Bsl,
        op::SHL => Op::Shl,
        op::SHL_LANES => Op::ShlBy,
        op::ABS => Op::Abs,
        op::LEADING_ZEROS => Op::Clz,
        op::COUNT_ONES => Op::Cnt,
        op::NARROW_SHIFT => Op::Shrn,
        op::SUNARROW_SAT => Op::Qmovun,
        op::USDOT => Op::Usdot,
        op::FADD => Op::Fadd,
        op::FSUB => Op::Fsub,
        op::FMUL => Op::Fmul,
        op::FMA => Op::Fma,
        op::FNEG => Op::Fneg,
        op::FABS => Op::Fabs,
        op::FMIN => Op::Fminnm,
        op::FMAX => Op::Fmaxnm,
        op::FMINIMUM => Op::Fmin,
        op::FMAXIMUM => Op::Fmax,
        op::FLOOR => Op::Rintm,
        op::CEIL => Op::Rintp,
        op::FTRUNC => Op::Rintz,
        op::FROUND => Op::Rinta,
        op::FROUND_EVEN => Op::Rintn,
        op::FRINT => Op::Rintx,
        op::WIDEN_MASK => Op::Movl,
        _ => {
            let row = WITH_SIGNS.iter().find(|row| [row.1, row.2].contains(&opcode))?;
            return Some((row.0, opcode == row.2));
        }
    };
    Some((op, false))
}

/// Each instruction, and what it does on signed and on unsigned lanes.
const WITH_SIGNS: [(Op, Opcode, Opcode); 17] = [
    (Op::Shr, op::ASHR, op::LSHR),
    (Op::Movl, op::WIDEN_SIGN, op::WIDEN_ZERO),
    (Op::Min, op::SMIN, op::UMIN),
    (Op::Max, op::SMAX, op::UMAX),
    (Op::Qadd, op::SADD_SAT, op::UADD_SAT),
    (Op::Qsub, op::SSUB_SAT, op::USUB_SAT),
    (Op::Rhadd, op::SAVERAGE_UP, op::UAVERAGE_UP),
    (Op::Hadd, op::SAVERAGE_DOWN, op::UAVERAGE_DOWN),
    (Op::Abd, op::SDISTANCE, op::UDISTANCE),
    (Op::Addl, op::SADD_LONG, op::UADD_LONG),
    (Op::Subl, op::SSUB_LONG, op::USUB_LONG),
    (Op::Mull, op::SMUL_LONG, op::UMUL_LONG),
    (Op::Paddl, op::SADD_PAIRS, op::UADD_PAIRS),
    (Op::Dot, op::SDOT, op::UDOT),
    (Op::Qmovn, op::SNARROW_SAT, op::UNARROW_SAT),
    (Op::ToInteger, op::FLOAT_TO_S32, op::FLOAT_TO_U32),
    (Op::FromInteger, op::S32_TO_FLOAT, op::U32_TO_FLOAT),
];

impl Select<'_> {
    /// For each register that an operation narrows, the instruction that makes 64 bits of it.
    pub(super) fn narrowing(&self, inst: &Inst) -> Option<[Simd; 2]> {
        let (registers, amount) = match inst.opcode {
            op::NARROW_SHIFT => {
                inst.view().map(|NarrowShift { low, high, amount, .. }| ([low, high], amount))?
            }
            op::SNARROW_SAT | op::UNARROW_SAT | op::SUNARROW_SAT => {
                inst.view().map(|Binary { a, b, .. }| ([a, b], 0))?
            }
            _ => return None,
        };
        let ((op, is_unsigned), ty) = (instruction(inst.opcode)?, resized(inst.ty(), 64));
        Some(registers.map(|it| Simd::new(op, ty, [it]).unsigned(is_unsigned).numbered(amount)))
    }

    /// The one instruction that makes all that matters of a generic one's result.
    pub(super) fn as_simd(&self, inst: &Inst) -> Option<Simd> {
        let ty = Some(inst.ty()).filter(|ty| ty.is_vector())?;
        match inst.opcode {
            op::TARGET_PURE => {
                let Custom { a, b, c, d, number, .. } = inst.parts();
                let sources = [a, b, c, d].map(Source::from);
                Some(Simd { operation: Operation::unpacked(number), sources })
            }
            op::SHUFFLE | op::PACK_MASKS => self.rearrangement(&self.shuffle_in(inst)?),
            op::EXTRACT_HALF => {
                let ExtractHalf { vector, is_upper, .. } = inst.parts();
                match self.sole_shuffle(vector, is_upper) {
                    Some(shuffle) => self.rearrangement(&shuffle),
                    None => Some(Simd::moving(half(vector, is_upper))),
                }
            }
            op::EXTRACT_LANE => {
                let ExtractLane { vector, lane, .. } = inst.parts();
                Some(match ty.lane_bits() {
                    64 => Simd::moving(half(vector, lane == 1)),
                    bits => Simd::new(Op::GetLane, ty, [vector]).numbered(lane).unsigned(bits < 32),
                })
            }
            op::SPLAT | op::LOW_LANE if ty.lane_bits() < 64 => {
                Some(self.duplicate(ty, inst.parts::<Unary>().value))
            }
            _ if let Some([low, high]) = self.narrowing(inst) => {
                high.sources[0].value.is_none().then_some(low)
            }
            opcode => {
                let (op, is_unsigned) = instruction(opcode)?;
                Some(self.arithmetic(op, ty, inst)?.unsigned(is_unsigned))
            }
        }
    }

    fn arithmetic(&self, op: Op, ty: Ty, inst: &Inst) -> Option<Simd> {
        let narrow = |bits| integers(ty.lane_bits() / 2, bits);
        let into = |sources: [Operand; 3]| Simd::new(op, ty, sources);
        Some(if let Some(Binary { a, b, .. }) = inst.view() {
            match op {
                Op::Shl | Op::Shr => Simd::new(op, ty, [a]).numbered(self.word(b)?),
                _ => Simd::new(op, ty, [a, b]),
            }
        } else if let Some(Unary { value, .. }) = inst.view() {
            Simd::new(op, if op == Op::Paddl { narrow(ty.bits()) } else { ty }, [value])
        } else if let Some(Widen { vector, is_upper, .. }) = inst.view() {
            Simd::new(op, narrow(64), [half(vector, is_upper)])
        } else if let Some(Long { a, b, is_upper, .. }) = inst.view() {
            Simd::new(op, narrow(64), [a, b].map(|value| half(value, is_upper)))
        } else if let Some(Blend { mask, if_set, if_clear, .. }) = inst.view() {
            into([mask, if_set, if_clear])
        } else if let Some(Dot { a, b, addend, .. }) = inst.view() {
            into([addend, a, b])
        } else {
            inst.view().map(|MultiplyAdd { a, b, addend, .. }| into([addend, a, b]))?
        })
    }

    /// The instruction in this block that makes `value`, if its lanes have `bits`.
    pub(super) fn maker(&self, value: Operand, bits: u32) -> Option<Simd> {
        let simd = self.as_simd(&self.s.definition(value)?)?;
        let doubles = b"WP".contains(&simd.operation.row().result());
        (simd.ty().lane_bits() << u32::from(doubles) == bits).then_some(simd)
    }

    /// The same, if nothing else reads `value`.
    pub(super) fn sole_maker(&self, value: Operand, bits: u32) -> Option<Simd> {
        self.maker(value, bits).filter(|_| self.s.has_one_use(value))
    }
}
