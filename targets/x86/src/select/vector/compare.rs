//! Comparisons of vectors, which give lanes or a mask register.

use mir::generic::{Binary, Compare};
use mir::{Cond, Lane, Operand, op};

use super::{Packed, longs, repeated};
use crate::inst::{self as x, Size};
use crate::subtarget::{AVX, SSE41, SSE42};

use Cond::*;

/// By the immediate of `cmpps`, where SSE has only the first eight. Those that are absent are constant.
const FLOAT_TESTS: [Option<Cond>; 15] = [
    Some(FOeq),
    Some(FOlt),
    Some(FOle),
    Some(FUno),
    Some(FUne),
    Some(FUge),
    Some(FUgt),
    Some(FOrd),
    Some(FUeq),
    Some(FUlt),
    Some(FUle),
    None,
    Some(FOne),
    Some(FOge),
    Some(FOgt),
];

impl Packed<'_, '_, '_> {
    /// Works on the type of what is compared.
    pub(super) fn compare(&mut self, Compare { ty, test, a, b, .. }: Compare) -> Operand {
        match ty.is_mask() {
            true => self.compare_to_mask(test.cond, a, b),
            false => self.compare_to_lanes(test.cond, a, b),
        }
    }

    /// The immediate for a test of floats, and its operands.
    fn float_test(&self, cond: Cond, a: Operand, b: Operand) -> (u8, [Operand; 2]) {
        let tests = &FLOAT_TESTS[..if self.target.has(AVX) { FLOAT_TESTS.len() } else { 8 }];
        let number = |cond| tests.iter().position(|&it| it == Some(cond)).map(|at| at as u8);
        let swapped = || number(cond.swapped()).map(|number| (number, [b, a]));
        number(cond)
            .map(|number| (number, [a, b]))
            .or_else(swapped)
            .expect("the builder splits `one` and `ueq`")
    }

    pub(super) fn compare_to_mask(&mut self, cond: Cond, a: Operand, b: Operand) -> Operand {
        let mask = self.ty.with_lane(Lane::S1);
        if cond.is_float() {
            let (number, sources) = self.float_test(cond, a, b);
            return self.make_as(mask, self.own(x::FCMP_MASK).with(number), &sources);
        } else if cond.is_equality() && b == Operand::ZERO {
            let both = self.s.defined_by::<Binary>(a, op::AND).filter(|_| self.s.has_one_use(a));
            let opcode = if cond == Eq { x::PTESTNM } else { x::PTESTM };
            return self.make_as(mask, self.own(opcode), &both.map_or([a; 2], |it| [it.a, it.b]));
        }
        let (cond, sources) =
            if self.is_better_last(a, b) { (cond.swapped(), [b, a]) } else { (cond, [a, b]) };
        let number = match cond {
            Eq => 0,
            Slt | Ult => 1,
            Sle | Ule => 2,
            Ne => 4,
            Sge | Uge => 5,
            _ => 6,
        };
        let opcode = if cond.is_signed() { x::PCMP } else { x::PCMPU };
        self.make_as(mask, self.own(opcode).with(number), &sources)
    }

    /// There are only `==` and a signed `>`. Flipping the top bits makes an order unsigned.
    pub(super) fn compare_to_lanes(
        &mut self,
        cond: Cond,
        mut a: Operand,
        mut b: Operand,
    ) -> Operand {
        let (size, bits) = (self.size(), self.ty.lane_bits());
        if cond.is_float() {
            let (number, sources) = self.float_test(cond, a, b);
            return self.make(self.own(x::FCMP).with(number), &sources);
        }
        let in_halves =
            size == Size::Quad && !self.target.has(if cond.is_equality() { SSE41 } else { SSE42 });
        let has_extremes = size == Size::Byte || size < Size::Quad && self.target.has(SSE41);
        if in_halves && cond == Slt && b == Operand::ZERO {
            let tops = self.shuffled(a, [1, 1, 3, 3]);
            return self.step(longs(x::PSRA).with(31), &[tops]);
        } else if matches!(cond, Uge | Ule) && has_extremes {
            let extreme =
                self.step(self.own(if cond == Uge { x::PMAXU } else { x::PMINU }), &[a, b]);
            return self.step(self.own(x::PCMPEQ), &[extreme, a]);
        } else if matches!(cond, Ult | Uge | Slt | Sge) {
            (a, b) = (b, a);
        }
        let top = if cond.is_signed() { 0 } else { 1 << (bits - 1) };
        let flips = repeated(top | u64::from(in_halves) << 31, bits);
        if !cond.is_equality() && flips != 0 {
            [a, b] = [a, b].map(|value| self.flip(value, flips));
        }
        let mask = match in_halves {
            true => self.compare_halves(cond.is_equality(), a, b),
            false => {
                self.make(self.own(if cond.is_equality() { x::PCMPEQ } else { x::PCMPGT }), &[a, b])
            }
        };
        match cond {
            Ne | Uge | Ule | Sge | Sle => {
                self.step(self.logic(op::XOR), &[mask, Operand::ALL_ONES])
            }
            _ => mask,
        }
    }

    fn flip(&mut self, value: Operand, flips: u128) -> Operand {
        let Some(mut bytes) = self.s.function.constants.bytes(value, self.ty.bytes() as usize)
        else {
            return self.with_constant(self.logic(op::XOR), value, flips);
        };
        bytes
            .iter_mut()
            .zip(flips.to_le_bytes().into_iter().cycle())
            .for_each(|(byte, flip)| *byte ^= flip);
        self.s.function.constants.vector(&bytes)
    }

    /// `==` or `>` of quadwords, from those of their doublewords.
    fn compare_halves(&mut self, is_equality: bool, a: Operand, b: Operand) -> Operand {
        let (pair, and) = ([a, b].map(|value| self.reg(value)), self.logic(op::AND));
        if is_equality {
            let equal = self.step(longs(x::PCMPEQ), &pair);
            let other = self.shuffled(equal, [1, 0, 3, 2]);
            return self.step(and, &[equal, other]);
        }
        let [greater, equal] = [x::PCMPGT, x::PCMPEQ].map(|opcode| self.step(longs(opcode), &pair));
        let low_is_greater = self.shuffled(greater, [0, 0, 2, 2]);
        let by_low = self.step(and, &[equal, low_is_greater]);
        let in_high = self.step(self.logic(op::OR), &[by_low, greater]);
        self.shuffled(in_high, [1, 1, 3, 3])
    }
}
