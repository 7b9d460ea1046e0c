//! Arithmetic, comparisons and changes of width on vectors.

use ir::Result;
use machine::{Selector, unselectable};
use mir::generic::{Binary, Blend, Compare, ExtractLane, Unary, Widen};
use mir::{Comparison, Cond, Inst, Opcode, Operand, Shuffle, Ty, op};

use super::float::repeated;
use super::{NONE, Select, Source};
use crate::inst as x;
use crate::inst::Size;
use crate::subtarget::{AVX2, SSE41, SSE42};

/// The type of temporaries. All vectors spill alike.
pub(super) const ANY: Ty = Ty::V4S32;

/// For each width of lane, the instructions that interleave the low halves and the high ones.
pub(super) const INTERLEAVINGS: [[Opcode; 2]; 4] = [
    [x::PUNPCKLBW, x::PUNPCKHBW],
    [x::PUNPCKLWD, x::PUNPCKHWD],
    [x::UNPCKLPS, x::UNPCKHPS],
    [x::MOVLHPS, x::PUNPCKHQDQ],
];

/// The immediate of `pshufd` that takes these lanes.
pub(super) const fn shuffle_byte([a, b, c, d]: [u8; 4]) -> u8 {
    a | b << 2 | c << 4 | d << 6
}

/// Picks from the choices for bytes, words, doublewords and quadwords. The rules keep the index in
/// range.
pub(super) fn by_width<T: Copy>(ty: Ty, choices: &[T]) -> T {
    choices[(16 / ty.lanes()).ilog2() as usize]
}

/// The instructions for each width that do a generic operation on two vectors.
fn binary(opcode: Opcode) -> Option<&'static [Opcode]> {
    Some(match opcode {
        op::AND => &[x::ANDPS; 4],
        op::OR => &[x::ORPS; 4],
        op::XOR => &[x::XORPS; 4],
        op::ADD => &[x::PADDB, x::PADDW, x::PADDD, x::PADDQ],
        op::SUB => &[x::PSUBB, x::PSUBW, x::PSUBD, x::PSUBQ],
        op::SMIN => &[x::PMINSB, x::PMINSW, x::PMINSD],
        op::SMAX => &[x::PMAXSB, x::PMAXSW, x::PMAXSD],
        op::UMIN => &[x::PMINUB, x::PMINUW, x::PMINUD],
        op::UMAX => &[x::PMAXUB, x::PMAXUW, x::PMAXUD],
        op::SADD_SAT => &[x::PADDSB, x::PADDSW],
        op::UADD_SAT => &[x::PADDUSB, x::PADDUSW],
        op::SSUB_SAT => &[x::PSUBSB, x::PSUBSW],
        op::USUB_SAT => &[x::PSUBUSB, x::PSUBUSW],
        op::UMUL_HIGH => &[x::PMULHUW; 2],
        op::UMUL_HALVES => &[x::PMULUDQ; 4],
        op::PACK_MASKS => &[x::PACKSSWB, x::PACKSSDW, x::PACKSSDW],
        _ => return None,
    })
}

impl Select<'_, '_> {
    pub(super) fn vector(&mut self, inst: &Inst) -> Result<()> {
        let (ty, result) = (inst.ty(), inst.result());
        let value = match inst.opcode {
            op::BLEND => {
                let Blend { mask, if_set, if_clear, .. } = inst.parts();
                self.blend(mask, if_set, if_clear)
            }
            op::COMPARE if inst.cond().is_float() => self.compare_float_lanes(inst.parts()),
            op::COMPARE => self.compare_lanes(inst.parts()),
            op::WIDEN_ZERO | op::WIDEN_SIGN | op::WIDEN_MASK => self.widen(inst.parts()),
            op::SHUFFLE => self.shuffle(Shuffle::of(self.s.function, inst)),
            op::INSERT_LANE => self.insert(inst.parts()),
            op::SPLAT => self.splat(ty, inst.parts::<Unary>().value),
            op::ABS => {
                let opcode = by_width(ty, &[x::PABSB, x::PABSW, x::PABSD]);
                self.packed_with(opcode, NONE, inst.parts::<Unary>().value)
            }
            _ => return self.vector_into_result(inst).ok_or_else(|| unselectable(inst)),
        };
        self.s.define_as_last(result, value, ty);
        Ok(())
    }

    fn vector_into_result(&mut self, inst: &Inst) -> Option<()> {
        let (ty, result) = (inst.ty(), inst.result());
        match inst.opcode {
            op::LOW_LANE => self.enter_vector(ty, result, inst.parts::<Unary>().value),
            op::SIGN_MASK => self.sign_mask(ty, result, inst.parts::<Unary>().value),
            op::EXTRACT_LANE => {
                let ExtractLane { vector, lane, .. } = inst.parts();
                self.extract(ty, result, vector, lane as u8);
            }
            opcode => {
                let parts @ Binary { a, b, .. } = inst.view()?;
                if let Some(value) = self.in_steps(parts) {
                    self.s.define_as_last(result, value, ty);
                } else if let op::SUB | op::SSUB_SAT | op::USUB_SAT | op::PACK_MASKS = opcode {
                    self.binary(by_width(ty, binary(opcode)?), ty, result, a, b);
                } else {
                    self.commutative(by_width(ty, binary(opcode)?), ty, result, a, b);
                }
            }
        }
        Some(())
    }

    /// The result of an operation that is more than a row of [`binary`].
    fn in_steps(&mut self, Binary { opcode, ty, a, b, .. }: Binary) -> Option<Operand> {
        Some(match opcode {
            op::AND if let Some([a, b]) = self.as_and_not(a, b) => {
                self.packed_with(x::ANDNPS, a, b)
            }
            op::UMUL_HIGH if ty == Ty::V4S32 => self.multiply_high(a, b),
            op::MUL => self.multiply_lanes(ty, a, b),
            op::SHL | op::LSHR | op::ASHR => self.shift_alike(opcode, ty, a, b),
            op::SHL_LANES => self.shift_each(op::SHL, ty, a, b),
            op::LSHR_LANES => self.shift_each(op::LSHR, ty, a, b),
            op::ASHR_LANES => self.shift_each(op::ASHR, ty, a, b),
            _ => return None,
        })
    }

    /// An instruction on two registers.
    pub(super) fn packed(&mut self, opcode: Opcode, a: Operand, b: Operand) -> Operand {
        self.define(opcode, ANY, a, b.into())
    }

    /// The same on any operands, of which the first may be absent.
    fn packed_with(&mut self, opcode: Opcode, a: Operand, b: Operand) -> Operand {
        let a = if a.is_none() { a } else { self.register(a, ANY) };
        let b = self.reg_or_memory(b, ANY);
        self.define(opcode, ANY, a, b)
    }

    pub(super) fn with_constant(&mut self, opcode: Opcode, value: Operand, bits: u128) -> Operand {
        let result = self.s.vreg(ANY);
        self.masked(opcode, result, value, bits);
        result
    }

    pub(super) fn shuffled(&mut self, vector: Operand, lanes: [u8; 4]) -> Operand {
        self.define(x::PSHUFD, ANY, NONE, Source::with_byte(vector, shuffle_byte(lanes)))
    }

    pub(super) fn shifted(&mut self, opcode: Opcode, vector: Operand, amount: u8) -> Operand {
        self.define(opcode, ANY, vector, Source::with_byte(NONE, amount))
    }

    /// `a & b` as `!first & second`.
    fn as_and_not(&self, a: Operand, b: Operand) -> Option<[Operand; 2]> {
        [(a, b), (b, a)]
            .into_iter()
            .find_map(|(inverted, other)| Some([self.s.complemented(inverted)?, other]))
    }

    fn blend(&mut self, mask: Operand, if_set: Operand, if_clear: Operand) -> Operand {
        if let Some(Compare { test, a, b, .. }) = self.s.defined_by(mask, op::COMPARE) {
            // `minps` and `maxps` give their second operand unless the first is strictly better.
            let cond = match (if_set, if_clear) {
                chosen if chosen == (a, b) => test.cond,
                chosen if chosen == (b, a) => test.cond.swapped(),
                _ => Cond::Eq,
            };
            if let Cond::FOlt | Cond::FOgt = cond {
                let (ty, opcode) = (test.ty, if cond == Cond::FOlt { x::FMIN } else { x::FMAX });
                let [a, b] = [if_set, if_clear].map(|value| self.register(value, ty));
                return self.define(opcode, ty, a, b.into());
            }
        }
        let mask = self.register(mask, ANY);
        if if_set == Operand::ZERO {
            return self.packed_with(x::ANDNPS, mask, if_clear);
        }
        let set = match if_set.is_constant() {
            true => self.packed_with(x::ANDPS, mask, if_set),
            false => self.packed(x::ANDPS, if_set, mask),
        };
        let clear = self.packed_with(x::ANDNPS, mask, if_clear);
        self.packed(x::ORPS, set, clear)
    }

    fn widen(&mut self, Widen { opcode, ty, mut vector, is_upper, .. }: Widen) -> Operand {
        let (is_signed, half) = (opcode == op::WIDEN_SIGN, usize::from(is_upper));
        // These are chosen by the width of the result, which is never a byte.
        let narrow = by_width(ty, &[0, 0, 1, 2]);
        let has_extensions = self.target.has(SSE41) && opcode != op::WIDEN_MASK;
        if has_extensions && (half == 0 || is_signed) {
            let opcodes = match is_signed {
                true => [x::PMOVSXBW, x::PMOVSXWD, x::PMOVSXDQ],
                false => [x::PMOVZXBW, x::PMOVZXWD, x::PMOVZXDQ],
            };
            let low = if half == 0 { vector } else { self.shuffled(vector, [2, 3, 2, 3]) };
            return self.packed(opcodes[narrow], NONE, low);
        }
        // Bytes that become doublewords need only the last shift.
        let inner = self.s.foldable(vector, op::WIDEN_SIGN, Ty::V8S16);
        let inner = inner.filter(|_| is_signed && ty == Ty::V4S32);
        if let Some(Widen { vector: bytes, is_upper, .. }) = inner {
            vector = self.packed(INTERLEAVINGS[0][usize::from(is_upper)], bytes, bytes);
        }
        let above = match opcode {
            op::WIDEN_ZERO => self.register(Operand::ZERO, ty),
            op::WIDEN_SIGN if ty == Ty::V2S64 => self.shifted(x::PSRAD, vector, 31),
            _ => vector,
        };
        let wide = self.packed(INTERLEAVINGS[narrow][half], vector, above);
        match ty {
            Ty::V8S16 if is_signed => self.shifted(x::PSRAW, wide, 8),
            Ty::V4S32 if is_signed => {
                self.shifted(x::PSRAD, wide, if inner.is_some() { 24 } else { 16 })
            }
            _ => wide,
        }
    }

    /// Whether each lane of `value`, read as a `ty`, is known to be below two to the `bits`.
    pub(super) fn is_below(&self, value: Operand, ty: Ty, bits: u32) -> bool {
        let width = ty.lane_bits();
        let is_small = |it| {
            let excess = !repeated((1 << bits) - 1, width);
            self.s.function.constant(it).is_some_and(|lanes| lanes & excess == 0)
        };
        is_small(value)
            || self.s.definition(value).is_some_and(|inst| match inst.opcode {
                op::AND => is_small(inst.parts::<Binary>().b),
                _ if inst.ty() != ty => false,
                op::UMIN => is_small(inst.parts::<Binary>().b),
                op::LSHR => {
                    self.s.signed(inst.parts::<Binary>().b, Ty::S32) >= Some((width - bits).into())
                }
                op::WIDEN_ZERO if width == 32 && bits < 16 => {
                    self.is_below(inst.parts::<Widen>().vector, Ty::V8S16, bits)
                }
                op::WIDEN_ZERO => width / 2 <= bits,
                _ => false,
            })
    }

    /// `pmaddwd` multiplies signed words, and adds each pair. So it multiplies doublewords that fit
    /// in a word, once one of them has nothing in its upper word.
    fn multiply_words(&mut self, a: Operand, b: Operand) -> Option<Operand> {
        let is_positive = |value| self.is_below(value, Ty::V4S32, 15);
        let is_extended = |value| {
            self.s
                .definition(value)
                .is_some_and(|it| (it.opcode, it.ty()) == (op::WIDEN_SIGN, Ty::V4S32))
        };
        if ![a, b].into_iter().all(|value| is_positive(value) || is_extended(value)) {
            return None;
        }
        let a = match is_positive(a) || is_positive(b) {
            true => a,
            false => self.with_constant(x::ANDPS, a, repeated(0xffff, 32)),
        };
        Some(self.packed_with(x::PMADDWD, a, b))
    }

    /// The upper halves of the products of doublewords.
    fn multiply_high(&mut self, a: Operand, b: Operand) -> Operand {
        let [a, b] = [a, b].map(|value| self.register(value, ANY));
        let [a_odd, b_odd] = [a, b].map(|vector| self.shuffled(vector, [1, 1, 3, 3]));
        let [even, odd] = [(a, b), (a_odd, b_odd)].map(|(a, b)| self.packed(x::PMULUDQ, a, b));
        let highs =
            self.define(x::SHUFPS, ANY, even, Source::with_byte(odd, shuffle_byte([1, 3, 1, 3])));
        self.shuffled(highs, [0, 2, 1, 3])
    }

    /// `pmuludq` multiplies the even doublewords into quadwords.
    fn multiply_lanes(&mut self, ty: Ty, a: Operand, b: Operand) -> Operand {
        if ty == Ty::V8S16 {
            return self.packed_with(x::PMULLW, a, b);
        } else if ty == Ty::V4S32
            && let Some(product) = self.multiply_words(a, b)
        {
            return product;
        } else if ty == Ty::V4S32 && self.target.has(SSE41) {
            return self.packed_with(x::PMULLD, a, b);
        }
        let (a, b) = (self.register(a, ty), self.register(b, ty));
        let [a_odd, b_odd] = [a, b].map(|vector| self.shuffled(vector, [1, 1, 3, 3]));
        if ty == Ty::V4S32 {
            let [even, odd] = [(a, b), (a_odd, b_odd)].map(|(a, b)| {
                let products = self.packed(x::PMULUDQ, a, b);
                self.shuffled(products, [0, 2, 0, 0])
            });
            return self.packed(x::UNPCKLPS, even, odd);
        }
        let pairs = [(a_odd, b), (b_odd, a), (a, b)];
        let [first, second, low] = pairs.map(|(a, b)| self.packed(x::PMULUDQ, a, b));
        let cross = self.packed(x::PADDQ, first, second);
        let high = self.shifted(x::PSLLQ, cross, 32);
        self.packed(x::PADDQ, low, high)
    }

    /// Bytes shift as words, and then lose the bits that came from their neighbours.
    fn shift_alike(&mut self, opcode: Opcode, ty: Ty, value: Operand, amount: Operand) -> Operand {
        let value = self.register(value, ty);
        let Some(amount) = self.s.signed(amount, Ty::S32).map(|amount| amount as u8) else {
            let count = self.low_lane(Ty::V4S32, amount);
            return self.shift_by_count(opcode, ty, value, count);
        };
        let choices: &[Opcode] = match opcode {
            op::SHL => &[x::PSLLW, x::PSLLW, x::PSLLD, x::PSLLQ],
            op::LSHR => &[x::PSRLW, x::PSRLW, x::PSRLD, x::PSRLQ],
            _ => &[x::PSRAW, x::PSRAW, x::PSRAD],
        };
        let shifted = self.shifted(by_width(ty, choices), value, amount);
        if ty != Ty::V16S8 {
            return shifted;
        }
        let kept = if opcode == op::SHL { u8::MAX << amount } else { u8::MAX >> amount };
        self.with_constant(x::ANDPS, shifted, repeated(kept.into(), 8))
    }

    /// Shifts every lane by the low 64 bits of `count`.
    fn shift_by_count(
        &mut self,
        opcode: Opcode,
        ty: Ty,
        value: Operand,
        count: Operand,
    ) -> Operand {
        let choices: &[Opcode] = match opcode {
            op::SHL => &[x::PSLLW_BY, x::PSLLW_BY, x::PSLLD_BY, x::PSLLQ_BY],
            op::LSHR => &[x::PSRLW_BY, x::PSRLW_BY, x::PSRLD_BY, x::PSRLQ_BY],
            _ => &[x::PSRAW_BY, x::PSRAW_BY, x::PSRAD_BY],
        };
        self.packed(by_width(ty, choices), value, count)
    }

    /// Without AVX2, the whole vector is shifted by the amount of each lane in turn.
    fn shift_each(&mut self, opcode: Opcode, ty: Ty, value: Operand, amounts: Operand) -> Operand {
        let [value, amounts] = [value, amounts].map(|vector| self.register(vector, ty));
        if self.target.has(AVX2) {
            let (result, is_wide) = (self.s.vreg(ty), ty == Ty::V2S64);
            let opcode = match opcode {
                op::SHL => [x::VPSLLVD, x::VPSLLVQ][usize::from(is_wide)],
                op::LSHR => [x::VPSRLVD, x::VPSRLVQ][usize::from(is_wide)],
                _ => x::VPSRAVD,
            };
            let size = if is_wide { Size::PackedDouble } else { Size::Packed };
            self.emit_vex(opcode, size, result, value, amounts);
            return result;
        }
        let halves = [amounts, self.shuffled(amounts, [2, 3, 2, 3])];
        let [low, high] = halves.map(|counts| {
            if ty == Ty::V2S64 {
                return self.shift_by_count(opcode, ty, value, counts);
            }
            // The upper word of an amount that is in range is zero.
            let [even, odd] = [[0, 1, 1, 1], [2, 3, 3, 3]].map(|words| {
                let picks = Source::with_byte(counts, shuffle_byte(words));
                let count = self.define(x::PSHUFLW, ANY, NONE, picks);
                self.shift_by_count(opcode, ty, value, count)
            });
            self.packed(INTERLEAVINGS[3][usize::from(counts != amounts)], even, odd)
        });
        let picks = if ty == Ty::V2S64 { [0, 1, 2, 3] } else { [0, 3, 0, 3] };
        self.define(x::SHUFPS, ANY, low, Source::with_byte(high, shuffle_byte(picks)))
    }

    fn compare_float_lanes(&mut self, Compare { test, a, b, .. }: Compare) -> Operand {
        use Cond::*;
        /// By the immediate of `cmpps`.
        const PREDICATES: [Cond; 8] = [FOeq, FOlt, FOle, FUno, FUne, FUge, FUgt, FOrd];
        let Comparison { cond, ty } = test;
        let (a, b, cond) =
            if PREDICATES.contains(&cond) { (a, b, cond) } else { (b, a, cond.swapped()) };
        let predicate = PREDICATES.iter().position(|&known| known == cond);
        let predicate = predicate.expect("the builder splits `one` and `ueq`") as u8;
        let (a, b) = (self.register(a, ty), self.register(b, ty));
        self.define(x::FCMP, ty, a, Source::with_byte(b, predicate))
    }

    /// There are only `==` and a signed `>`. Flipping the top bits makes an order unsigned.
    fn compare_lanes(&mut self, Compare { test, mut a, mut b, .. }: Compare) -> Operand {
        use Cond::*;
        let Comparison { cond, ty } = test;
        let is_inverted = matches!(cond, Ne | Uge | Ule | Sge | Sle);
        let in_halves =
            ty == Ty::V2S64 && !self.target.has(if cond.is_equality() { SSE41 } else { SSE42 });
        if in_halves && cond == Slt && b == Operand::ZERO {
            let a = self.register(a, ty);
            let tops = self.shuffled(a, [1, 1, 3, 3]);
            return self.shifted(x::PSRAD, tops, 31);
        }
        if matches!(cond, Ult | Uge | Slt | Sge) {
            (a, b) = (b, a);
        }
        let top = if cond.is_signed() { 0 } else { 1 << (ty.lane_bits() - 1) };
        let flips = repeated(top | u64::from(in_halves) << 31, ty.lane_bits());
        if !cond.is_equality() && flips != 0 {
            [a, b] = [a, b].map(|value| match self.s.function.constant(value) {
                Some(bits) => self.s.function.bits(bits ^ flips),
                None => self.with_constant(x::XORPS, value, flips),
            });
        }
        let choices = match cond.is_equality() {
            true => [x::PCMPEQB, x::PCMPEQW, x::PCMPEQD, x::PCMPEQQ],
            false => [x::PCMPGTB, x::PCMPGTW, x::PCMPGTD, x::PCMPGTQ],
        };
        let mask = match in_halves {
            true => self.compare_halves(cond.is_equality(), a, b),
            false => self.packed_with(by_width(ty, &choices), a, b),
        };
        if !is_inverted {
            return mask;
        }
        let ones = self.register(Operand::ALL_ONES, ty);
        self.packed(x::XORPS, mask, ones)
    }

    /// `==` or `>` of quadwords, from those of their doublewords.
    fn compare_halves(&mut self, is_equality: bool, a: Operand, b: Operand) -> Operand {
        let [a, b] = [a, b].map(|value| self.register(value, ANY));
        if is_equality {
            let equal = self.packed(x::PCMPEQD, a, b);
            let other = self.shuffled(equal, [1, 0, 3, 2]);
            return self.packed(x::ANDPS, equal, other);
        }
        let [greater, equal] = [x::PCMPGTD, x::PCMPEQD].map(|opcode| self.packed(opcode, a, b));
        let low_is_greater = self.shuffled(greater, [0, 0, 2, 2]);
        let by_low = self.packed(x::ANDPS, equal, low_is_greater);
        let in_high = self.packed(x::ORPS, by_low, greater);
        self.shuffled(in_high, [1, 1, 3, 3])
    }
}
