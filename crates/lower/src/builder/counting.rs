//! Counting and rearranging the bits of a scalar integer, or of the lanes of a packed vector.

use ir::BinaryOp::{self, Add, And, LShr, Mul, Or, Shl, Sub, URem, Xor};
use mir::{Cond, LowType, Operand, op};

use super::{Builder, Form};
use crate::abi::Extension;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Count {
    LeadingZeros,
    TrailingZeros,
    Ones,
}

/// Runs of `width` ones between runs of as many zeros, with ones lowest.
fn alternating(width: u32) -> i64 {
    (u64::MAX / ((1 << width) + 1)) as i64
}

impl Builder<'_> {
    /// The smallest type that fills its registers and holds `ty`.
    fn padded(&self, ty: LowType) -> LowType {
        LowType::int(ty.bits.next_multiple_of(if ty.bits <= 32 { 32 } else { self.word().bits }))
    }

    /// The count, as a `ty`. Zero has as many leading and trailing zeros as it has bits.
    pub fn count(&mut self, what: Count, ty: LowType, value: Operand) -> Operand {
        if self.is_abstract {
            return self.describe(["ctlz", "cttz", "ctpop"][what as usize], Some(ty), &[value]);
        } else if ty.is_vector() {
            return self.count_in_register(what, ty, value);
        }
        let full = self.padded(ty);
        let spare = i64::from(full.bits - ty.bits);
        let mut value = self.resize(ty, full, Extension::Zero, value);
        if what == Count::TrailingZeros && spare > 0 {
            let stop = self.single_bit(full, ty.bits);
            value = self.binary(Or, full, value, stop);
        }
        let (counted, mut count) = match self.form(full) {
            Form::Register(_) => (full, self.count_in_register(what, full, value)),
            _ => (self.word(), self.count_in_words(what, value)),
        };
        if what == Count::LeadingZeros {
            count = self.binary_by(Sub, counted, count, spare);
        }
        self.resize(counted, ty, Extension::Zero, count)
    }

    fn count_in_words(&mut self, what: Count, value: Operand) -> Operand {
        let word = self.word();
        let mut words = self.spread(value);
        if what == Count::TrailingZeros {
            words.reverse();
        }
        let first = self.count_in_register(what, word, words[0]);
        words[1..].iter().fold(first, |beyond, &value| {
            let here = self.count_in_register(what, word, value);
            if what == Count::Ones {
                return self.binary(Add, word, beyond, here);
            }
            let through = self.binary_by(Add, word, beyond, word.bits.into());
            let empty = self.compare_with(Cond::Eq, word, value, 0);
            self.select(word, empty, through, here)
        })
    }

    fn count_in_register(&mut self, what: Count, ty: LowType, mut value: Operand) -> Operand {
        let opcode = [op::LEADING_ZEROS, op::TRAILING_ZEROS, op::COUNT_ONES][what as usize];
        if let Some(count) = self.try_native(opcode, ty, [value]) {
            return self.known_zero_from(count, 7);
        } else if what == Count::Ones
            && ty.is_vector()
            && let Some(count) = self.count_ones_in_lanes(ty, value)
        {
            return count;
        }
        let combine_shifted = |b: &mut Self, operation: BinaryOp, value, by: i64| {
            let shifted = b.binary_by(LShr, ty, value, by);
            b.binary(operation, ty, value, shifted)
        };
        match what {
            Count::LeadingZeros => {
                for power in 0..ty.bits.ilog2() {
                    value = combine_shifted(self, Or, value, 1 << power);
                }
                let above = self.binary_by(Xor, ty, value, -1);
                self.count_in_register(Count::Ones, ty, above)
            }
            Count::TrailingZeros => {
                let (less, inverse) =
                    (self.binary_by(Sub, ty, value, 1), self.binary_by(Xor, ty, value, -1));
                let below = self.binary(And, ty, less, inverse);
                let Some(above) = self.try_native(op::LEADING_ZEROS, ty, [below]) else {
                    return self.count_in_register(Count::Ones, ty, below);
                };
                let width = self.int(ty, ty.bits.into());
                self.binary(Sub, ty, width, above)
            }
            Count::Ones => {
                for width in [1, 2] {
                    let [low, high] = self.alternate_runs(ty, value, width);
                    value = self.binary(Add, ty, low, high);
                }
                let bytes = combine_shifted(self, Add, value, 4);
                let bytes = self.binary_by(And, ty, bytes, alternating(4));
                let sums = self.binary_by(Mul, ty, bytes, 0x0101_0101_0101_0101);
                self.binary_by(LShr, ty, sums, (ty.bits - 8).into())
            }
        }
    }

    /// The even and the odd runs of `width` bits, both in the even places.
    fn alternate_runs(&mut self, ty: LowType, value: Operand, width: u32) -> [Operand; 2] {
        let shifted = self.binary_by(LShr, ty, value, width.into());
        [value, shifted].map(|runs| self.binary_by(And, ty, runs, alternating(width)))
    }

    /// Reverses the order of the bytes if `unit` is 8, and of the bits if it is 1.
    pub fn reverse(&mut self, unit: u32, ty: LowType, value: Operand) -> Operand {
        if self.is_abstract {
            return self.describe(
                if unit == 8 { "bswap" } else { "bitreverse" },
                Some(ty),
                &[value],
            );
        } else if ty.is_vector() {
            return self.reverse_register(unit, ty, value);
        }
        let full = self.padded(ty);
        let value = self.resize(ty, full, Extension::Any, value);
        let reversed = match self.form(full) {
            Form::Words(count) => self.collect(count, |b, index| {
                b.reverse_register(unit, b.word(), b.member(value, count - 1 - index))
            }),
            _ => self.reverse_register(unit, full, value),
        };
        let aligned = self.binary_by(LShr, full, reversed, (full.bits - ty.bits).into());
        self.resize(full, ty, Extension::Any, aligned)
    }

    fn reverse_register(&mut self, unit: u32, ty: LowType, value: Operand) -> Operand {
        let opcode = if unit == 8 { op::BYTE_SWAP } else { op::BIT_REVERSE };
        if let Some(reversed) = self.try_native(opcode, ty, [value]) {
            return reversed;
        } else if unit == 8 && ty.is_vector() {
            return self.reverse_bytes_in_lanes(ty, value);
        }
        let (value, end) = match unit {
            8 => (value, ty.bits),
            _ => (self.reverse_register(8, ty, value), 8),
        };
        (unit.ilog2()..end.ilog2()).fold(value, |value, power| {
            let [low, high] = self.alternate_runs(ty, value, 1 << power);
            let raised = self.binary_by(Shl, ty, low, 1 << power);
            self.binary(Or, ty, raised, high)
        })
    }

    /// Shifts `high` joined to `low` by `amount` modulo the width, and gives the half that
    /// `direction`, which is `Shl` or `LShr`, points to.
    pub fn funnel_shift(
        &mut self,
        direction: BinaryOp,
        ty: LowType,
        operands: [Operand; 3],
    ) -> Operand {
        let [high, low, amount] = operands;
        let (near, far, across) =
            if direction == Shl { (high, low, LShr) } else { (low, high, Shl) };
        if ty.bits == 1 {
            return near;
        } else if high == low
            && ty.exact().is_some_and(|ty| self.rules.is_legal(op::ROTATE_RIGHT, ty))
        {
            let right = if direction == Shl { self.negate(ty, amount) } else { amount };
            let right = match right.is_constant() {
                true => self.binary_by(And, ty, right, (ty.bits - 1).into()),
                false => right,
            };
            if right == Operand::ZERO {
                return near;
            } else if let Some(rotated) = self.try_native(op::ROTATE_RIGHT, ty, [high, right]) {
                return rotated;
            }
        }
        let amount = match ty.bits.is_power_of_two() {
            true => self.binary_by(And, ty, amount, (ty.bits - 1).into()),
            false => self.binary_by(URem, ty, amount, ty.bits.into()),
        };
        let last = self.int(ty, (ty.bits - 1).into());
        let rest = self.binary(Sub, ty, last, amount);
        let near = self.binary(direction, ty, near, amount);
        // In two steps, since `amount` may be zero.
        let far = self.binary(across, ty, far, rest);
        let far = self.binary_by(across, ty, far, 1);
        self.binary(Or, ty, near, far)
    }
}
