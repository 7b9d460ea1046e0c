//! Shifts and rotations of the lanes of vectors.

use mir::generic::Binary;
use mir::{Inst, Opcode, Operand, Shuffle, Ty, op};

use super::{Op, Packed, bytes, longs, quads, repeated, shuffle_byte, words};
use crate::inst::{self as x, Length, Size};
use crate::subtarget::{AVX2, AVX512BW, SSE41, SSSE3};

/// The rows that shift by an immediate, by one count in a register, and by a count for each lane.
fn rows(opcode: Opcode) -> [Opcode; 3] {
    match opcode {
        op::SHL => [x::PSLL, x::PSLL_BY, x::PSLLV],
        op::LSHR => [x::PSRL, x::PSRL_BY, x::PSRLV],
        _ => [x::PSRA, x::PSRA_BY, x::PSRAV],
    }
}

impl Packed<'_, '_, '_> {
    pub(super) fn shift(&mut self, inst: &Inst) -> Option<Operand> {
        let Binary { opcode, a: value, b: amount, .. } = inst.view()?;
        let known = self.s.signed(amount, Ty::S32).map(|amount| amount as u8);
        Some(match (opcode, known) {
            (op::SHL | op::LSHR | op::ASHR, Some(amount)) => self.shift_by(opcode, value, amount),
            (op::SHL | op::LSHR | op::ASHR, None) => {
                let count = self.at(Ty::V4S32).low_lane(amount);
                self.extending_sign(opcode, value, |this, opcode, value| {
                    this.step(this.own(rows(opcode)[1]), &[value, count])
                })
            }
            (op::SHL_LANES, _) => self.shift_each(op::SHL, value, amount),
            (op::LSHR_LANES, _) => self.shift_each(op::LSHR, value, amount),
            (op::ASHR_LANES, _) => self.extending_sign(op::ASHR, value, |this, opcode, value| {
                this.shift_each(opcode, value, amount)
            }),
            (op::ROTATE_RIGHT, Some(amount)) => self.rotate(value, amount),
            (op::ROTATE_LANES, _) => self.make(self.own(x::PRORV), &[value, amount]),
            _ => return None,
        })
    }

    fn lacks_arithmetic_shift(&self) -> bool {
        self.size() == Size::Quad && !self.has(quads(x::PSRA))
    }

    /// Only AVX-512 shifts the signs of quadwords. Elsewhere, flipping the sign where it has come to
    /// lie, and taking it away, extends it.
    fn extending_sign(
        &mut self,
        opcode: Opcode,
        value: Operand,
        shift: impl Fn(&mut Self, Opcode, Operand) -> Operand,
    ) -> Operand {
        if opcode != op::ASHR || !self.lacks_arithmetic_shift() {
            return shift(self, opcode, value);
        }
        let top = self.repeating(repeated(1 << 63, 64));
        let [shifted, sign] = [value, top].map(|value| shift(self, op::LSHR, value));
        let flipped = self.step(self.logic(op::XOR), &[shifted, sign]);
        self.step(quads(x::PSUB), &[flipped, sign])
    }

    /// Bytes shift as words, and then lose the bits that came from their neighbours.
    fn shift_by(&mut self, opcode: Opcode, value: Operand, amount: u8) -> Operand {
        if opcode == op::SHL && amount == 1 {
            return self.step(self.own(x::PADD), &[value; 2]);
        } else if opcode == op::ASHR && self.lacks_arithmetic_shift() {
            return self.shift_signed_quads(value, amount);
        }
        let shifted =
            self.step(Op::new(rows(opcode)[0], self.size().max(Size::Word)).with(amount), &[value]);
        if self.size() > Size::Byte {
            return shifted;
        }
        let kept = if opcode == op::SHL { u8::MAX << amount } else { u8::MAX >> amount };
        self.keep(shifted, repeated(kept.into(), 8))
    }

    /// The upper doublewords shift with their signs, and the lower ones take what comes from above.
    fn shift_signed_quads(&mut self, value: Operand, amount: u8) -> Operand {
        let high = self.step(longs(x::PSRA).with(amount.min(31)), &[value]);
        let low = match amount {
            63 => return self.shuffled(high, [1, 1, 3, 3]),
            ..=32 => self.step(quads(x::PSRL).with(amount), &[value]),
            _ => {
                let shifted = self.step(longs(x::PSRA).with(amount - 32), &[value]);
                self.shuffled(shifted, [1, 1, 3, 3])
            }
        };
        if self.target.has(SSE41) {
            return self.step(longs(x::BLENDPS).with(0xaa), &[low, high]);
        }
        let halves = self.step(longs(x::SHUFP).with(shuffle_byte([0, 2, 1, 3])), &[low, high]);
        self.shuffled(halves, [0, 2, 1, 3])
    }

    /// Without AVX2, the whole vector is shifted by the amount of each lane in turn.
    fn shift_each(&mut self, opcode: Opcode, value: Operand, amounts: Operand) -> Operand {
        let [_, by_count, by_lane] = rows(opcode).map(|row| self.own(row));
        if self.target.has(AVX2) {
            return self.step(by_lane, &[value, amounts]);
        }
        let (is_wide, [value, amounts]) =
            (self.size() == Size::Quad, [value, amounts].map(|it| self.reg(it)));
        let halves = [(amounts, x::PUNPCKL), (self.shuffled(amounts, [2, 3, 2, 3]), x::PUNPCKH)];
        let [low, high] = halves.map(|(counts, interleave)| {
            if is_wide {
                return self.step(by_count, &[value, counts]);
            }
            // The upper word of an amount that is in range is zero.
            let [even, odd] = [[0, 1, 1, 1], [2, 3, 3, 3]].map(|picks| {
                let count = self.step(words(x::PSHUFLW).with(shuffle_byte(picks)), &[counts]);
                self.step(by_count, &[value, count])
            });
            self.step(quads(interleave), &[even, odd])
        });
        let picks = if is_wide { [0, 1, 2, 3] } else { [0, 3, 0, 3] };
        self.step(longs(x::SHUFP).with(shuffle_byte(picks)), &[low, high])
    }

    /// A rotation by whole bytes is a shuffle.
    fn rotate(&mut self, value: Operand, amount: u8) -> Operand {
        let (bits, op) = (self.ty.lane_bits() as u8, self.own(x::PROR).with(amount));
        let moves_bytes =
            self.target.has(if self.length() == Length::Z { AVX512BW } else { SSSE3 });
        let unit = if moves_bytes { 8 } else { 16 };
        if bits >= 32 && self.has(op) {
            return self.step(op, &[value]);
        } else if amount.is_multiple_of(unit) {
            let width = bits / 8;
            let pick = |at: usize| Some(at as u8 / width * width + (at as u8 + amount / 8) % width);
            let (value, picks) = (self.reg(value), std::array::from_fn(pick));
            return match amount.is_multiple_of(32) || !moves_bytes {
                true => self.shuffle(Shuffle { sources: [value; 2], picks }),
                false => self.with_constant(
                    bytes(x::PSHUFB),
                    value,
                    Shuffle { sources: [value; 2], picks }.bits(),
                ),
            };
        }
        let [right, left] = [(op::LSHR, amount), (op::SHL, bits - amount)]
            .map(|(opcode, by)| self.shift_by(opcode, value, by));
        self.step(self.logic(op::OR), &[right, left])
    }
}
