//! Instructions that also do the work of those that make their sources. Each step takes a [`Simd`]
//! and gives the same or a better one, and emits nothing.

use asimd::{Choice, Recognise};
use mir::{Operand, Ty};

use super::{Select, Simd, half};
use crate::inst::neon::{Op, Operation, register_bits};

/// The instruction that does `outer` on another operand and the result of `inner`.
fn accumulating(outer: Operation, inner: Op) -> Option<Op> {
    use Op::*;
    Some(match (outer.op, inner) {
        (Add, Mul) => Mla,
        (Add, Mull) => Mlal,
        (Add, Abd) => Aba,
        (Add, Abdl) => Abal,
        (Add, Paddl) => Padal,
        (Add, Shr) => Sra,
        (Add, Rshr) => Rsra,
        (Sub, Mul) => Mls,
        (Sub, Mull) => Mlsl,
        (Qadd, Qdmull) if !outer.is_unsigned => Qdmlal,
        (Qsub, Qdmull) if !outer.is_unsigned => Qdmlsl,
        (Fadd, Fmul) => Fmla,
        (Fsub, Fmul) => Fmls,
        _ => return None,
    })
}

impl Select<'_> {
    pub(super) fn fuse(&self, simd: Simd) -> Simd {
        let (ty, [a, b, c, _]) = (simd.ty(), simd.values());
        let fused = match simd.op() {
            Op::Sub if a == Operand::ZERO && ty.lane_bits() < 64 => {
                Some(Simd::new(Op::Neg, ty, [b]))
            }
            Op::Add | Op::Sub | Op::Qadd | Op::Qsub | Op::Fadd | Op::Fsub => self.accumulated(simd),
            op @ (Op::And | Op::Orr | Op::Eor) => {
                self.bitwise(op, ty, a, b).or_else(|| self.bitwise(op, ty, b, a))
            }
            Op::Bsl => Some(self.blend(ty, Choice { mask: a, if_set: b, if_clear: c })),
            Op::Movl => self.distance_widened(simd),
            Op::Shl => self.maker(a, ty.lane_bits()).and_then(|inner| {
                let amount = simd.operation.number.into();
                let fits = inner.op() == Op::Movl && (1..inner.ty().lane_bits()).contains(&amount);
                fits.then(|| inner.doing(Op::Shll).numbered(amount))
            }),
            Op::Shrn | Op::Movn | Op::Qmovn | Op::Qmovun => self.narrowed(simd),
            Op::Fma => [(b, c), (c, b)].into_iter().find_map(|(factor, other)| {
                let negation = self.maker(factor, 32).filter(|it| it.op() == Op::Fneg)?;
                Some(Simd::new(Op::Fms, ty, [a, negation.values()[0], other]))
            }),
            _ => None,
        };
        let simd = fused.unwrap_or(simd);
        self.by_lane(simd).unwrap_or(simd)
    }

    fn accumulated(&self, simd: Simd) -> Option<Simd> {
        let ([a, b, ..], bits) = (simd.values(), simd.ty().lane_bits());
        let commutes = matches!(simd.op(), Op::Add | Op::Qadd | Op::Fadd);
        let mut orders = [(a, b), (b, a)].into_iter().take(1 + usize::from(commutes));
        let into_other = orders.clone().find_map(|(other, value)| {
            let inner = self.sole_maker(value, bits)?;
            let inner = self.distance_widened(inner).unwrap_or(inner);
            Some(inner.after(accumulating(simd.operation, inner.op())?, other))
        });
        into_other.or_else(|| {
            let wide = match simd.op() {
                Op::Add => Op::Addw,
                Op::Sub => Op::Subw,
                _ => return None,
            };
            orders.find_map(|(other, value)| {
                Some(self.maker(value, bits).filter(|it| it.op() == Op::Movl)?.after(wide, other))
            })
        })
    }

    fn distance_widened(&self, simd: Simd) -> Option<Simd> {
        (simd.op() == Op::Movl && simd.operation.is_unsigned).then_some(())?;
        let source = self.origin(simd.sources[0]);
        let inner = self.maker(source.value, simd.ty().lane_bits())?;
        let [a, b, ..] = inner.values().map(|value| half(value, source.is_upper));
        (inner.op() == Op::Abd)
            .then(|| Simd::new(Op::Abdl, simd.ty(), [a, b]).unsigned(inner.operation.is_unsigned))
    }

    /// A shift or a sum, before the lanes are narrowed.
    fn narrowed(&self, simd: Simd) -> Option<Simd> {
        use Op::*;
        let Operation { op, ty, is_unsigned, number, .. } = simd.operation;
        let (bits, amount) = (ty.lane_bits(), u32::from(number));
        let inner = self.sole_maker(simd.values()[0], 2 * bits)?;
        let [a, b, ..] = inner.values();
        let shifting = match (op, inner.op()) {
            (Shrn, Add) if self.s.uniform(b, inner.ty()) == Some(1 << (amount - 1)) => {
                return Some(Simd::new(Rshrn, ty, [a]).numbered(amount));
            }
            (Shrn, Add | Sub) if amount == bits && self.accumulated(inner).is_none() => {
                return Some(Simd::new(if inner.op() == Add { Addhn } else { Subhn }, ty, [a, b]));
            }
            (Movn, Shr) => Shrn,
            (Movn, Rshr) => Rshrn,
            _ if inner.operation.is_unsigned != is_unsigned => return None,
            (Qmovn, Shr) => Qshrn,
            (Qmovn, Rshr) => Qrshrn,
            (Qmovun, Shr) => Qshrun,
            (Qmovun, Rshr) => Qrshrun,
            _ => return None,
        };
        let amount = Some(u32::from(inner.operation.number)).filter(|&it| it <= bits)?;
        Some(Simd::new(shifting, ty, [a]).unsigned(is_unsigned).numbered(amount))
    }

    /// An operation on `other` and `value` that also makes `value`.
    fn bitwise(&self, op: Op, ty: Ty, other: Operand, value: Operand) -> Option<Simd> {
        let inverting = |op| Some(Simd::new(op, ty, [other, self.s.complement_of(value, ty)?]));
        match op {
            Op::And => inverting(Op::Bic),
            Op::Orr => inverting(Op::Orn)
                .or_else(|| self.shift_inserted(ty.lane_bits(), other, value))
                .or_else(|| Some(self.blend(ty, self.s.masked_choice(ty, other, value)?))),
            _ if self.s.is_all_ones(value, ty) => Some(Simd::new(Op::Mvn, ty, [other])),
            _ => Some(self.blend(ty, self.s.exclusive_choice(other, value)?)),
        }
    }

    /// A shift to the right into bits that one to the left has cleared, as in a rotation.
    fn shift_inserted(&self, bits: u32, left: Operand, right: Operand) -> Option<Simd> {
        let right = self.sole_maker(right, bits)?;
        let [down, up] = [right, self.maker(left, bits)?].map(|it| it.operation);
        let are_apart = u32::from(down.number + up.number) >= bits;
        (down.op == Op::Shr && down.is_unsigned && up.op == Op::Shl && are_apart)
            .then(|| right.after(Op::Sri, left))
    }

    pub(super) fn blend(&self, ty: Ty, choice: Choice) -> Simd {
        if choice.if_set == Operand::ZERO {
            return Simd::new(Op::Bic, ty, [choice.if_clear, choice.mask]);
        }
        let (overwritten, sources) = self.s.arrange(choice);
        Simd::new([Op::Bsl, Op::Bif, Op::Bit][overwritten as usize], ty, sources)
    }

    /// The form whose last factor is one lane, if either factor repeats one.
    fn by_lane(&self, Simd { operation, mut sources }: Simd) -> Option<Simd> {
        let (row, bits) = (operation.row(), operation.ty.lane_bits());
        (row.by_lane_bits.is_some() && bits > 8).then_some(())?;
        let last = row.registers().len() - 1;
        let is_half = register_bits(row.registers()[last], operation.ty) == 64;
        let (at, repeat) = [last, last - 1].into_iter().find_map(|at| {
            let source = if is_half { self.origin(sources[at]) } else { sources[at] };
            Some((at, self.maker(source.value, bits).filter(|it| it.op() == Op::DupLane)?))
        })?;
        sources.swap(at, last);
        sources[last] = repeat.sources[0];
        let number = repeat.operation.number;
        Some(Simd { operation: Operation { number, is_by_lane: true, ..operation }, sources })
    }
}
