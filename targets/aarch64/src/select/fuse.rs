//! Instructions of NEON that also do the work of those that make their sources.
//!
//! Each step takes a [`Simd`] and gives the same or a better one, and emits nothing. They build on
//! each other:
//!
//! ```text
//! add   x, (smull (upper half of a), (dup b[3]))
//! smlal x, (upper half of a), (dup b[3])          accumulating
//! smlal x, (upper half of a), b[3]                by lane
//! smlal2 x, a, b[3]                               on upper halves
//! ```

use asimd::{Choice, Recognise};
use mir::{Operand, Ty, op};

use super::Select;
use super::simd::Simd;
use crate::features::SHA3;
use crate::inst::Op;
use crate::inst::shapes::{resized, shape_of};

/// The instruction that does `outer` on another operand and the result of `inner`.
fn accumulating(outer: Op, inner: Op) -> Option<Op> {
    use Op::*;
    Some(match (outer, inner) {
        (VAdd, VMul) => VMla,
        (VAdd, VSmull) => VSmlal,
        (VAdd, VUmull) => VUmlal,
        (VAdd, VSabd) => VSaba,
        (VAdd, VUabd) => VUaba,
        (VAdd, VSabdl) => VSabal,
        (VAdd, VUabdl) => VUabal,
        (VAdd, VSaddlp) => VSadalp,
        (VAdd, VUaddlp) => VUadalp,
        (VAdd, VSshr) => VSsra,
        (VAdd, VUshr) => VUsra,
        (VAdd, VSrshr) => VSrsra,
        (VAdd, VUrshr) => VUrsra,
        (VSub, VMul) => VMls,
        (VSub, VSmull) => VSmlsl,
        (VSub, VUmull) => VUmlsl,
        (VSqadd, VSqdmull) => VSqdmlal,
        (VSqsub, VSqdmull) => VSqdmlsl,
        _ => return None,
    })
}

/// The forms whose last factor is one lane: for words or wider, and for halfwords.
fn lane_forms(op: Op) -> Option<[Op; 2]> {
    use Op::*;
    Some(match op {
        VMul => [VMulLane, VMulLaneH],
        VMla => [VMlaLane, VMlaLaneH],
        VMls => [VMlsLane, VMlsLaneH],
        VSqdmulh => [VSqdmulhLane, VSqdmulhLaneH],
        VSqrdmulh => [VSqrdmulhLane, VSqrdmulhLaneH],
        VSqrdmlah => [VSqrdmlahLane, VSqrdmlahLaneH],
        VSqrdmlsh => [VSqrdmlshLane, VSqrdmlshLaneH],
        VSmull => [VSmullLane, VSmullLaneH],
        VUmull => [VUmullLane, VUmullLaneH],
        VSqdmull => [VSqdmullLane, VSqdmullLaneH],
        VSmlal => [VSmlalLane, VSmlalLaneH],
        VUmlal => [VUmlalLane, VUmlalLaneH],
        VSmlsl => [VSmlslLane, VSmlslLaneH],
        VUmlsl => [VUmlslLane, VUmlslLaneH],
        VSqdmlal => [VSqdmlalLane, VSqdmlalLaneH],
        VSqdmlsl => [VSqdmlslLane, VSqdmlslLaneH],
        VFmul => [VFmulLane, VFmulLaneH],
        VFmulx => [VFmulxLane, VFmulxLaneH],
        VFmla => [VFmlaLane, VFmlaLaneH],
        VFmls => [VFmlsLane, VFmlsLaneH],
        VSdot => [VSdotLane; 2],
        VUdot => [VUdotLane; 2],
        VUsdot => [VUsdotLane; 2],
        VBfdot => [VBfdotLane; 2],
        _ => return None,
    })
}

/// The form of an instruction that narrows which fills the upper half of its result.
pub(super) fn upper_form(op: Op) -> Option<Op> {
    use Op::*;
    Some(match op {
        VXtn => VXtn2,
        VSqxtn => VSqxtn2,
        VUqxtn => VUqxtn2,
        VSqxtun => VSqxtun2,
        VAddhn => VAddhn2,
        VRaddhn => VRaddhn2,
        VSubhn => VSubhn2,
        VRsubhn => VRsubhn2,
        VShrn => VShrn2,
        VRshrn => VRshrn2,
        VSqshrn => VSqshrn2,
        VUqshrn => VUqshrn2,
        VSqrshrn => VSqrshrn2,
        VUqrshrn => VUqrshrn2,
        VSqshrun => VSqshrun2,
        VSqrshrun => VSqrshrun2,
        VFcvtn => VFcvtn2,
        VFcvtxn => VFcvtxn2,
        VBfcvtn => VBfcvtn2,
        _ => return None,
    })
}

impl Select<'_, '_> {
    pub(super) fn fuse(&mut self, simd: Simd) -> Simd {
        let (ty, [a, b, c, _]) = (simd.ty, simd.sources);
        let fused = match simd.op {
            _ if !ty.is_vector() => return self.on_upper_lanes(simd).unwrap_or(simd),
            Op::VSub if a == Operand::ZERO => Some(Simd::new(Op::VNeg, ty, [b])),
            Op::VAdd | Op::VSub | Op::VSqadd | Op::VSqsub => self.accumulated(simd),
            Op::VAnd | Op::VOrr | Op::VEor => {
                self.bitwise(simd.op, ty, a, b).or_else(|| self.bitwise(simd.op, ty, b, a))
            }
            Op::VSshll | Op::VUshll => Some(self.distance_widened(simd)),
            Op::VShl => self.shift_widened(simd),
            Op::VShrn | Op::VXtn | Op::VSqxtn | Op::VUqxtn | Op::VSqxtun => self.narrowed(simd),
            Op::VFabs => self.sole_maker(a, ty.lane_bits()).and_then(|difference| {
                (difference.op == Op::VFsub).then_some(Simd { op: Op::VFabd, ..difference })
            }),
            Op::VFmla => [(b, c), (c, b)].into_iter().find_map(|(factor, other)| {
                let negation =
                    self.maker(factor, ty.lane_bits()).filter(|it| it.op == Op::VFneg)?;
                Some(Simd::new(Op::VFmls, ty, [a, negation.sources[0], other]))
            }),
            _ => None,
        };
        let simd = fused.unwrap_or(simd);
        let simd = self.by_lane(simd).unwrap_or(simd);
        self.on_upper_halves(simd).unwrap_or(simd)
    }

    fn accumulated(&self, Simd { op, ty, sources: [a, b, ..] }: Simd) -> Option<Simd> {
        let orders = [(a, b), (b, a)].into_iter();
        let mut orders = orders.take(if matches!(op, Op::VAdd | Op::VSqadd) { 2 } else { 1 });
        let with_sole = orders.clone().find_map(|(other, value)| {
            let inner = self.distance_widened(self.sole_maker(value, ty.lane_bits())?);
            Some(inner.after(accumulating(op, inner.op)?, other))
        });
        with_sole.or_else(|| {
            orders.find_map(|(other, value)| {
                let inner = self.maker(value, ty.lane_bits())?;
                let wide = match (op, inner.op) {
                    _ if inner.sources[1] != Operand::ZERO => return None,
                    (Op::VAdd, Op::VSshll) => Op::VSaddw,
                    (Op::VAdd, Op::VUshll) => Op::VUaddw,
                    (Op::VSub, Op::VSshll) => Op::VSsubw,
                    (Op::VSub, Op::VUshll) => Op::VUsubw,
                    _ => return None,
                };
                Some(Simd::new(wide, inner.ty, [other, inner.sources[0]]))
            })
        })
    }

    fn distance_widened(&self, simd: Simd) -> Simd {
        let is_widening = simd.op == Op::VUshll && simd.sources[1] == Operand::ZERO;
        match self.maker(simd.sources[0], simd.ty.lane_bits()).filter(|_| is_widening) {
            Some(Simd { op: Op::VSabd, sources, .. }) => Simd { op: Op::VSabdl, sources, ..simd },
            Some(Simd { op: Op::VUabd, sources, .. }) => Simd { op: Op::VUabdl, sources, ..simd },
            _ => simd,
        }
    }

    fn shift_widened(&self, Simd { ty, sources: [value, amount, ..], .. }: Simd) -> Option<Simd> {
        let inner = self.maker(value, ty.lane_bits())?;
        let is_widening =
            matches!(inner.op, Op::VSshll | Op::VUshll) && inner.sources[1] == Operand::ZERO;
        (is_widening && self.s.signed(amount, Ty::S32)? < inner.ty.lane_bits().into())
            .then(|| Simd::new(inner.op, inner.ty, [inner.sources[0], amount]))
    }

    /// A shift or a sum, before the lanes are narrowed.
    fn narrowed(&self, Simd { op, ty, sources: [value, amount, ..] }: Simd) -> Option<Simd> {
        use Op::*;
        let (bits, amount) = (ty.lane_bits(), self.s.signed(amount, Ty::S32));
        let inner = self.sole_maker(value, 2 * bits)?;
        let [a, b, ..] = inner.sources;
        let shifting = match (op, inner.op) {
            (VShrn, VAdd) if self.s.uniform(b, inner.ty) == Some(1 << (amount? - 1)) => {
                return Some(Simd::new(VRshrn, ty, [a, Operand::small(amount? as i16)]));
            }
            (VShrn, VAdd | VSub) if amount? == bits.into() && self.accumulated(inner).is_none() => {
                return Some(Simd::new(if inner.op == VAdd { VAddhn } else { VSubhn }, ty, [a, b]));
            }
            (VXtn, VSshr | VUshr) => VShrn,
            (VXtn, VSrshr | VUrshr) => VRshrn,
            (VSqxtn, VSshr) => VSqshrn,
            (VSqxtn, VSrshr) => VSqrshrn,
            (VUqxtn, VUshr) => VUqshrn,
            (VUqxtn, VUrshr) => VUqrshrn,
            (VSqxtun, VSshr) => VSqshrun,
            (VSqxtun, VSrshr) => VSqrshrun,
            _ => return None,
        };
        (self.s.signed(b, Ty::S32)? <= bits.into()).then(|| Simd::new(shifting, ty, [a, b]))
    }

    /// An operation on `other` and `value` that also makes `value`.
    fn bitwise(&self, op: Op, ty: Ty, other: Operand, value: Operand) -> Option<Simd> {
        let new = |op, sources: [Operand; 2]| Simd::new(op, ty, sources);
        match op {
            Op::VAnd => Some(new(Op::VBic, [other, self.s.complement_of(value, ty)?])),
            Op::VOrr => (self.s.complement_of(value, ty).map(|it| new(Op::VOrn, [other, it])))
                .or_else(|| self.shift_inserted(ty, other, value))
                .or_else(|| Some(self.blend(ty, self.s.masked_choice(ty, other, value)?))),
            _ if self.s.is_all_ones(value, ty) => Some(Simd::new(Op::VNot, ty, [other])),
            _ => self.exclusive(ty, other, value),
        }
    }

    /// A shift to the right into bits that `left` has clear, as in a rotation.
    fn shift_inserted(&self, ty: Ty, left: Operand, right: Operand) -> Option<Simd> {
        let bits = ty.lane_bits();
        let ushr = self.sole_maker(right, bits).filter(|it| it.op == Op::VUshr)?;
        let Simd { op, sources: [_, by, ..], .. } = self.maker(left, bits)?;
        let clear = match op {
            Op::VShl => self.s.signed(by, Ty::S32)?,
            Op::VMul | Op::VAnd => self.s.uniform(by, ty)?.trailing_zeros().into(),
            _ => return None,
        };
        (clear + self.s.signed(ushr.sources[1], Ty::S32)? >= bits.into())
            .then(|| ushr.after(Op::VSri, left))
    }

    fn exclusive(&self, ty: Ty, other: Operand, value: Operand) -> Option<Simd> {
        let has_three = ty.bits() == 128 && self.cpu.has(SHA3);
        if let Some([(a, b), _]) = self.s.operands_of_sole(value, op::XOR).filter(|_| has_three) {
            return Some(Simd::new(Op::VEor3, ty, [other, a, b]));
        }
        if let Some(choice) = self.s.exclusive_choice(other, value) {
            return Some(self.blend(ty, choice));
        }
        let both = self.s.operands_of_sole(value, op::AND).filter(|_| has_three)?;
        both.into_iter().find_map(|(mask, rest)| {
            Some(Simd::new(Op::VBcax, ty, [other, mask, self.s.complement_of(rest, ty)?]))
        })
    }

    pub(super) fn blend(&self, ty: Ty, choice: Choice) -> Simd {
        if choice.if_set == Operand::ZERO {
            return Simd::new(Op::VBic, ty, [choice.if_clear, choice.mask]);
        }
        let (overwritten, sources) = self.s.arrange(choice);
        Simd::new([Op::VBsl, Op::VBif, Op::VBit][overwritten as usize], ty, sources)
    }

    fn by_lane(&self, simd @ Simd { ty, mut sources, .. }: Simd) -> Option<Simd> {
        let op = lane_forms(simd.op)?[usize::from(ty.lane_bits() == 16)];
        (op.row()?.shapes & shape_of(ty) != 0).then_some(())?;
        let last = simd.row().sources().len() - 1;
        let repeated = |value| self.repeated_lane(value, ty.lane_bits());
        if repeated(sources[last]).is_none() && simd.op != Op::VUsdot {
            sources.swap(last - 1, last);
        }
        let (vector, lane) = repeated(sources[last])?;
        (sources[last], sources[last + 1]) = (vector, Operand::small(lane as i16));
        Some(Simd { op, ty, sources })
    }

    /// The `2` form of an instruction that widens, if its narrow sources are upper halves.
    fn on_upper_halves(&mut self, simd @ Simd { ty, mut sources, .. }: Simd) -> Option<Simd> {
        let letters = simd.row().sources();
        let narrow = || (0..letters.len()).filter(|&at| letters[at] == b'H' && ty.bits() == 64);
        narrow().find(|&at| !sources[at].is_constant())?;
        for at in narrow() {
            sources[at] = match self.s.vector_bits(sources[at], ty) {
                Some(bits) => self.s.function.bits(bits << 64 | bits),
                None => self.with_upper_half(sources[at])?,
            };
        }
        Some(Simd { ty: resized(ty, 128), sources, ..simd })
    }

    fn on_upper_lanes(&self, Simd { op, sources: [a, b, ..], .. }: Simd) -> Option<Simd> {
        let upper = |value| self.lane_holding(value, 64).filter(|it| it.1 == 1).map(|it| it.0);
        (op == Op::VPmull64).then_some(())?;
        Some(Simd::new(Op::VPmull64Upper, Ty::V2S64, [upper(a)?, upper(b)?]))
    }
}
