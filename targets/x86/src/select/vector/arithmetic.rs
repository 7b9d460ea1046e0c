//! Sums, products and counts on the integer lanes of vectors.

use mir::generic::{Binary, Dot, Unary, Widen};
use mir::{Inst, Operand, Ty, op};

use super::known::Traced;
use super::{Packed, bytes, longs, quads, repeated, shuffle_byte, words};
use crate::inst::{self as x, Size};
use crate::subtarget::SSE41;

/// For each number of four bits, how many are set.
const NIBBLE_COUNTS: u128 = 0x0403_0302_0302_0201_0302_0201_0201_0100;

impl Packed<'_, '_, '_> {
    pub(super) fn arithmetic(&mut self, inst: &Inst) -> Option<Operand> {
        if let Some(Unary { opcode, value, .. }) = inst.view() {
            let opcode = match opcode {
                op::ABS => x::PABS,
                op::LEADING_ZEROS => x::PLZCNT,
                op::COUNT_ONES if self.has(self.own(x::POPCOUNT)) => x::POPCOUNT,
                op::COUNT_ONES => return Some(self.count_ones(value)),
                _ => return None,
            };
            return Some(self.make(self.own(opcode), &[value]));
        }
        if let Some(Dot { a, b, addend, .. }) = inst.view() {
            return Some(self.make(longs(x::PDPBUSD), &[addend, a, b]));
        }
        let Binary { opcode, a, b, .. } = inst.view()?;
        let opcode = match opcode {
            op::MUL => return Some(self.multiply(a, b)),
            op::UMUL_HALVES => return Some(self.multiply_halves(x::PMULUDQ, a, b)),
            op::UMUL_HIGH if self.size() == Size::Long => return Some(self.multiply_high(a, b)),
            op::UMUL_HIGH => x::PMULHUW,
            op::SMUL_HIGH => x::PMULHW,
            op::SNARROW_SAT => return Some(self.pack(x::PACKSS, a, b)),
            op::SUNARROW_SAT => return Some(self.pack(x::PACKUS, a, b)),
            op::UAVERAGE_UP => x::PAVG,
            op::SUM_DISTANCES => x::PSADBW,
            op::SMUL_PAIRS => x::PMADDWD,
            op::ADD => x::PADD,
            op::SUB => x::PSUB,
            op::SMIN => x::PMINS,
            op::SMAX => x::PMAXS,
            op::UMIN => x::PMINU,
            op::UMAX => x::PMAXU,
            op::SADD_SAT => x::PADDS,
            op::UADD_SAT => x::PADDUS,
            op::SSUB_SAT => x::PSUBS,
            op::USUB_SAT => x::PSUBUS,
            _ => return None,
        };
        Some(self.make(self.own(opcode), &[a, b]))
    }

    /// Looks up both halves of each byte.
    fn count_ones(&mut self, value: Operand) -> Operand {
        let (high, table) =
            (self.step(words(x::PSRL).with(4), &[value]), self.repeating(NIBBLE_COUNTS));
        let [low, high] = [value, high].map(|half| {
            let index = self.keep(half, repeated(0xf, 8));
            self.step(bytes(x::PSHUFB), &[table, index])
        });
        self.make(bytes(x::PADD), &[low, high])
    }

    fn multiply(&mut self, a: Operand, b: Operand) -> Operand {
        match self.size() {
            Size::Quad => self.multiply_quads(a, b),
            Size::Long if let Some(product) = self.multiply_words(a, b) => product,
            Size::Long if !self.target.has(SSE41) => {
                let [even, odd] =
                    self.even_and_odd_products(a, b).map(|it| self.shuffled(it, [0, 2, 0, 0]));
                self.make(longs(x::PUNPCKL), &[even, odd])
            }
            _ => self.make(self.own(x::PMULL), &[a, b]),
        }
    }

    /// `pmaddwd` multiplies doublewords that fit in a word, once one has nothing in its upper word.
    fn multiply_words(&mut self, a: Operand, b: Operand) -> Option<Operand> {
        let (ty, op) = (self.ty, longs(x::PMADDWD));
        if [a, b].iter().any(|&it| self.signed_bits(it, ty) > 16)
            || ty.bits() == 512 && !self.has(op)
        {
            return None;
        }
        let widened = [a, b].map(|it| self.s.foldable::<Widen>(it, op::WIDEN_SIGN, ty));
        if let [Some(a), Some(b)] = widened {
            let [a, b] = [(a, op::WIDEN_ZERO), (b, op::WIDEN_MASK)]
                .map(|(it, opcode)| self.widen(Widen { opcode, ..it }));
            return Some(self.make(op, &[a, b]));
        }
        let is_positive = [a, b].iter().any(|&it| self.unsigned_bits(it, ty) < 16);
        let a = if is_positive { a } else { self.keep(a, repeated(0xffff, 32)) };
        Some(self.make(op, &[a, b]))
    }

    /// The odd doublewords, in the even places.
    fn odd_longs(&mut self, value: Operand) -> Operand {
        let Some(lanes) = self.constant_lanes(value, self.of_lanes(64)) else {
            return self.shuffled(value, [1, 1, 3, 3]);
        };
        let lanes: Vec<_> =
            lanes.flat_map(|lane| ((lane >> 32) * (1 + (1 << 32))).to_le_bytes()).collect();
        self.s.function.constants.vector(&lanes)
    }

    fn even_and_odd_products(&mut self, a: Operand, b: Operand) -> [Operand; 2] {
        let odd = [a, b].map(|value| self.odd_longs(value));
        [[a, b], odd].map(|pair| self.step(quads(x::PMULUDQ), &pair))
    }

    /// The upper halves of the products of doublewords.
    fn multiply_high(&mut self, a: Operand, b: Operand) -> Operand {
        let [even, odd] = self.even_and_odd_products(a, b);
        if self.target.has(SSE41) && self.ty.bits() < 512 {
            let even = self.shuffled(even, [1, 1, 3, 3]);
            return self.make(longs(x::BLENDPS).with(0xaa), &[even, odd]);
        }
        let highs = self.make(longs(x::SHUFP).with(shuffle_byte([1, 3, 1, 3])), &[even, odd]);
        self.shuffled(highs, [0, 2, 1, 3])
    }

    /// A value whose even doublewords are those of `value`.
    fn low_halves(&mut self, value: Operand) -> Operand {
        if self.s.has_one_use(value)
            && self.s.definition(value).is_some_and(|it| it.opcode == op::SHUFFLE)
            && let Traced::Byte(source, 4) = self.traced_byte(value, 0)
            && source.vreg().is_some()
            && (0..self.ty.bytes() as usize)
                .filter(|at| at % 8 < 4)
                .all(|at| self.traced_byte(value, at) == Traced::Byte(source, at + 4))
        {
            return self.odd_longs(source);
        }
        let shifted = |value, opcode| {
            let Binary { ty, a, b, .. } = self.s.defined_by(value, opcode)?;
            (ty == self.ty && self.s.signed(b, Ty::S32) == Some(32)).then_some(a)
        };
        let keeps_halves =
            |it: &Binary| self.uniform(it.b, self.ty).is_some_and(|it| it as u32 == u32::MAX);
        let masked = self.s.defined_by(value, op::AND).filter(keeps_halves).map(|it| it.a);
        masked.or_else(|| shifted(shifted(value, op::ASHR)?, op::SHL)).unwrap_or(value)
    }

    fn multiply_halves(&mut self, opcode: mir::Opcode, a: Operand, b: Operand) -> Operand {
        let halves = [a, b].map(|value| self.low_halves(value));
        match halves == [a, b] {
            true => self.make(quads(opcode), &halves),
            false => self.step(quads(opcode), &halves),
        }
    }

    fn multiply_quads(&mut self, a: Operand, b: Operand) -> Operand {
        let ty = self.ty;
        let is_short = [a, b].map(|value| self.unsigned_bits(value, ty) <= 32);
        if is_short == [true; 2] {
            return self.multiply_halves(x::PMULUDQ, a, b);
        } else if self.target.has(SSE41) && [a, b].iter().all(|&it| self.signed_bits(it, ty) <= 32)
        {
            return self.multiply_halves(x::PMULDQ, a, b);
        } else if self.has(quads(x::PMULL)) {
            return self.make(quads(x::PMULL), &[a, b]);
        }
        let mut cross = None;
        for (long, other) in
            [(a, b), (b, a)].into_iter().zip(is_short).filter(|it| !it.1).map(|it| it.0)
        {
            let high = self.odd_longs(long);
            let product = self.step(quads(x::PMULUDQ), &[high, other]);
            cross = Some(cross.map_or(product, |sum| self.step(quads(x::PADD), &[sum, product])));
        }
        let low = self.step(quads(x::PMULUDQ), &[a, b]);
        let high = self.step(quads(x::PSLL).with(32), &[cross.unwrap_or(Operand::ZERO)]);
        self.make(quads(x::PADD), &[low, high])
    }
}
