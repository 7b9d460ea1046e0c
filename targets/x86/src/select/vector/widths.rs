//! Changes of the width of lanes, and of registers.

use mir::generic::{Binary, ExtractHalf, ResizeLanes, Widen};
use mir::{Inst, Opcode, Operand, Ty, op};

use super::{Op, Packed, bytes, longs, quads, shuffle_byte, words};
use crate::inst::{self as x, Length, Size};
use crate::subtarget::SSE41;

/// The instruction that takes a `half` from the upper half of a register.
pub(super) fn extraction(half: Ty) -> Op {
    if half.bits() == 128 { longs(x::EXTRACT128) } else { quads(x::EXTRACT256) }.with(1)
}

pub(super) fn truncation(ResizeLanes { ty, bits, .. }: ResizeLanes) -> Op {
    Op::new(
        [x::PMOV2, x::PMOV4, x::PMOV8][(ty.lane_bits() / bits).ilog2() as usize - 1],
        Size::of(ty),
    )
}

impl Packed<'_, '_, '_> {
    fn extension(&self, is_signed: bool, bits: u32) -> Op {
        let rows = if is_signed {
            [x::PMOVSX2, x::PMOVSX4, x::PMOVSX8]
        } else {
            [x::PMOVZX2, x::PMOVZX4, x::PMOVZX8]
        };
        self.own(rows[(self.ty.lane_bits() / bits).ilog2() as usize - 1])
    }

    pub(super) fn extend(
        &mut self,
        ResizeLanes { opcode, vector, bits, .. }: ResizeLanes,
    ) -> Operand {
        self.make(self.extension(opcode == op::SEXT_LANES, bits), &[vector])
    }

    pub(super) fn truncate(
        &mut self,
        it @ ResizeLanes { ty, vector, bits, .. }: ResizeLanes,
    ) -> Operand {
        self.make_as(Ty::V16S8.with_bits((ty.lanes() * bits).max(128)), truncation(it), &[vector])
    }

    /// The lanes of both, in order, and saturated to half their width. An instruction packs each 128
    /// bits by themselves.
    pub(super) fn pack(&mut self, opcode: Opcode, low: Operand, high: Operand) -> Operand {
        let sources = [low, if high.is_none() { low } else { high }];
        let packed = self.make(Op::new(opcode, self.size().min(Size::Word)), &sources);
        match self.length() {
            Length::Y => self.make(quads(x::PERMQ).with(shuffle_byte([0, 2, 1, 3])), &[packed]),
            Length::Z => {
                let order = [0u64, 2, 4, 6, 1, 3, 5, 7].map(u64::to_le_bytes);
                let order = self.s.function.constants.vector(order.as_flattened());
                self.make(quads(x::PERM), &[order, packed])
            }
            _ => packed,
        }
    }

    pub(super) fn widen(
        &mut self,
        Widen { opcode, ty, mut vector, is_upper, .. }: Widen,
    ) -> Operand {
        let (is_signed, narrow) = (opcode == op::WIDEN_SIGN, Size::of_bits(ty.lane_bits() / 2));
        let interleave = |is_upper| if is_upper { x::PUNPCKH } else { x::PUNPCKL };
        if self.target.has(SSE41) && opcode != op::WIDEN_MASK && (!is_upper || is_signed) {
            let low = if is_upper { self.shuffled(vector, [2, 3, 2, 3]) } else { vector };
            return self.make(self.extension(is_signed, ty.lane_bits() / 2), &[low]);
        }
        // Bytes that become doublewords need only the last shift.
        let inner = self.s.foldable(vector, op::WIDEN_SIGN, Ty::V8S16);
        let inner = inner.filter(|_| is_signed && ty == Ty::V4S32);
        if let Some(Widen { vector: narrowest, is_upper, .. }) = inner {
            vector = self.step(bytes(interleave(is_upper)), &[narrowest; 2]);
        }
        let above = match opcode {
            op::WIDEN_ZERO => Operand::ZERO,
            op::WIDEN_SIGN if ty == Ty::V2S64 => self.step(longs(x::PSRA).with(31), &[vector]),
            _ => vector,
        };
        let wide = self.step(Op::new(interleave(is_upper), narrow), &[vector, above]);
        match ty {
            Ty::V8S16 if is_signed => self.step(words(x::PSRA).with(8), &[wide]),
            Ty::V4S32 if is_signed => {
                self.step(longs(x::PSRA).with(if inner.is_some() { 24 } else { 16 }), &[wide])
            }
            _ => wide,
        }
    }

    pub(super) fn half(&mut self, ExtractHalf { vector, is_upper, .. }: ExtractHalf) -> Operand {
        if is_upper { self.upper_half_of(vector) } else { self.reg(vector) }
    }

    /// Works on the type of the half.
    pub(super) fn upper_half_of(&mut self, vector: Operand) -> Operand {
        let ty = self.ty;
        self.at(ty.with_bits(2 * ty.bits())).make_as(ty, extraction(ty), &[vector])
    }

    /// The register that has these halves.
    pub(super) fn join(&mut self, low: Operand, high: Operand) -> Operand {
        let insertion =
            if self.length() == Length::Y { longs(x::INSERT128) } else { quads(x::INSERT256) };
        let half = self.ty.half();
        let [low, high] =
            [low, high].map(|it| if it.is_constant() { self.at(half).reg(it) } else { it });
        self.make(insertion.with(1), &[low, high])
    }

    /// Any instruction clears all above its own length.
    fn with_zeros_above(&mut self, part: Ty, low: Operand) -> Operand {
        let (ty, is_whole) = (self.ty, |inst: &Inst| inst.ty().bits() == part.bits());
        let maker = self.s.definition(low).filter(|inst| is_whole(inst) && self.s.has_one_use(low));
        match maker.and_then(|inst| inst.view()) {
            Some(Binary { opcode: op::CONCAT, a, b: Operand::ZERO, .. }) => {
                self.with_zeros_above(part.half(), a)
            }
            Some(Binary { opcode: op::SMUL_PAIRS, a, b, .. }) => {
                self.at(part).make_as(ty, longs(x::PMADDWD), &[a, b])
            }
            Some(Binary { opcode: op::SUM_DISTANCES, a, b, .. }) => {
                self.at(part).make_as(ty, quads(x::PSADBW), &[a, b])
            }
            _ => self.at(part).make_as(ty, longs(x::MOVAPS), &[low]),
        }
    }

    pub(super) fn concat(&mut self, Binary { ty, a: low, b: high, .. }: Binary) -> Operand {
        if high == Operand::ZERO {
            return self.with_zeros_above(ty.half(), low);
        }
        let whole_of = |half| {
            self.s
                .defined_by::<ExtractHalf>(half, op::EXTRACT_HALF)
                .filter(|it| it.is_upper)
                .map(|it| it.vector)
        };
        let (uppers, half) = ([low, high].map(whole_of), ty.half());
        if uppers == [None; 2] {
            return self.join(low, high);
        }
        let sources =
            [0, 1].map(|at| uppers[at].unwrap_or_else(|| self.at(half).reg([low, high][at])));
        let [from_low, from_high] = uppers.map(|whole| u8::from(whole.is_some()));
        let op = match self.length() {
            Length::Y if from_low == 0 => longs(x::BLENDPS).with(0xf0),
            Length::Y => longs(x::PERM2F128).with(from_low | (2 + from_high) << 4),
            _ => quads(x::SHUFF64X2).with(shuffle_byte([
                2 * from_low,
                2 * from_low + 1,
                2 * from_high,
                2 * from_high + 1,
            ])),
        };
        self.step(op, &sources)
    }
}
