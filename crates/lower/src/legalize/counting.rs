//! Counting and rearranging the bits of a scalar integer, or of the lanes of a packed vector.

use ir::BinaryOp::{self, Add, And, LShr, Mul, Or, Shl, Sub, URem, Xor};
use mir::{Cond, Goal, LowType, Operand, Ty, op};

use crate::abi::Extension;
use crate::legalize::Count;
use crate::legalize::integers::multiply;
use crate::legalize::vectors::lanewise;
use crate::{Builder, Form};

/// Runs of `width` ones between runs of as many zeros, with ones lowest.
fn alternating(width: u32) -> i64 {
    (u64::MAX / ((1 << width) + 1)) as i64
}

/// The smallest type that fills its registers and holds `ty`.
fn padded(b: &Builder, ty: LowType) -> LowType {
    LowType::int(ty.bits.next_multiple_of(if ty.bits <= 32 { 32 } else { b.widest().bits() }))
}

pub(crate) fn count(b: &mut Builder, what: Count, ty: LowType, value: Operand) -> Operand {
    if ty.is_vector() {
        return count_in_register(b, what, ty, value);
    }
    let full = padded(b, ty);
    let spare = i64::from(full.bits - ty.bits);
    let mut value = b.resize(ty, full, Extension::Zero, value);
    if what == Count::TrailingZeros && spare > 0 {
        let stop = b.single_bit(full, ty.bits);
        value = b.binary(Or, full, value, stop);
    }
    let (counted, mut count) = match b.form(full) {
        Form::Register(_) => (full, count_in_register(b, what, full, value)),
        _ => (LowType::from(b.widest()), count_in_words(b, what, value)),
    };
    if what == Count::LeadingZeros {
        count = b.binary_by(Sub, counted, count, spare);
    }
    b.resize(counted, ty, Extension::Zero, count)
}

fn count_in_words(b: &mut Builder, what: Count, value: Operand) -> Operand {
    let word = LowType::from(b.widest());
    let mut words = b.spread(value);
    if what == Count::TrailingZeros {
        words.reverse();
    }
    let first = count_in_register(b, what, word, words[0]);
    words[1..].iter().fold(first, |beyond, &value| {
        let here = count_in_register(b, what, word, value);
        if what == Count::Ones {
            return b.binary(Add, word, beyond, here);
        }
        let through = b.binary_by(Add, word, beyond, word.bits.into());
        let empty = b.compare_with(Cond::Eq, word, value, 0);
        b.select(word, empty, through, here)
    })
}

fn count_in_register(b: &mut Builder, what: Count, ty: LowType, mut value: Operand) -> Operand {
    let opcode = [op::LEADING_ZEROS, op::TRAILING_ZEROS, op::COUNT_ONES][what as usize];
    if let Some(count) = b.try_native(opcode, ty, [value]) {
        return b.known_zero_from(count, 7);
    } else if what == Count::Ones
        && ty.is_vector()
        && let Some(count) = lanewise::count_ones_in_lanes(b, ty, value)
    {
        return count;
    }
    let combine_shifted = |b: &mut Builder, operation: BinaryOp, value, by: i64| {
        let shifted = b.binary_by(LShr, ty, value, by);
        b.binary(operation, ty, value, shifted)
    };
    let is_called = ty == LowType::I32 && (b.needs.goal > Goal::Speed || multiply::is_small(b));
    match what {
        Count::LeadingZeros if is_called && b.widest() == Ty::S32 => {
            let (count, width) =
                (b.call_runtime("__clzsi2", Some(ty), &[(ty, value)]), b.int(ty, 32));
            let is_zero = b.compare_with(Cond::Eq, ty, value, 0);
            b.select(ty, is_zero, width, count)
        }
        Count::LeadingZeros => {
            for power in 0..ty.bits.ilog2() {
                value = combine_shifted(b, Or, value, 1 << power);
            }
            let above = b.binary_by(Xor, ty, value, -1);
            count_in_register(b, Count::Ones, ty, above)
        }
        Count::TrailingZeros => {
            let (less, inverse) = (b.binary_by(Sub, ty, value, 1), b.binary_by(Xor, ty, value, -1));
            let below = b.binary(And, ty, less, inverse);
            let Some(above) = b.try_native(op::LEADING_ZEROS, ty, [below]) else {
                return count_in_register(b, Count::Ones, ty, below);
            };
            let width = b.int(ty, ty.bits.into());
            b.binary(Sub, ty, width, above)
        }
        Count::Ones => {
            let halved = b.binary_by(LShr, ty, value, 1);
            let odd = b.binary_by(And, ty, halved, alternating(1));
            let pairs = b.binary(Sub, ty, value, odd);
            let [low, high] = alternate_runs(b, ty, pairs, 2);
            value = b.binary(Add, ty, low, high);
            let bytes = combine_shifted(b, Add, value, 4);
            let bytes = b.binary_by(And, ty, bytes, alternating(4));
            let sums = b.binary_by(Mul, ty, bytes, 0x0101_0101_0101_0101);
            b.binary_by(LShr, ty, sums, (ty.bits - 8).into())
        }
    }
}

/// The even and the odd runs of `width` bits, both in the even places.
fn alternate_runs(b: &mut Builder, ty: LowType, value: Operand, width: u32) -> [Operand; 2] {
    let shifted = b.binary_by(LShr, ty, value, width.into());
    [value, shifted].map(|runs| b.binary_by(And, ty, runs, alternating(width)))
}

pub(crate) fn reverse(b: &mut Builder, unit: u32, ty: LowType, value: Operand) -> Operand {
    if ty.is_vector() {
        return reverse_register(b, unit, ty, value);
    }
    let full = padded(b, ty);
    let value = b.resize(ty, full, Extension::Any, value);
    let reversed = match b.form(full) {
        Form::Words(count) => b.collect(count, |b, index| {
            reverse_register(b, unit, LowType::from(b.widest()), b.member(value, count - 1 - index))
        }),
        _ => reverse_register(b, unit, full, value),
    };
    let aligned = b.binary_by(LShr, full, reversed, (full.bits - ty.bits).into());
    b.resize(full, ty, Extension::Any, aligned)
}

fn reverse_register(b: &mut Builder, unit: u32, ty: LowType, value: Operand) -> Operand {
    let opcode = if unit == 8 { op::BYTE_SWAP } else { op::BIT_REVERSE };
    if let Some(reversed) = b.try_native(opcode, ty, [value]) {
        return reversed;
    } else if unit == 8 && ty.is_vector() {
        return lanewise::reverse_bytes_in_lanes(b, ty, value);
    }
    let (value, end) = match unit {
        8 => (value, ty.bits),
        _ => (reverse_register(b, 8, ty, value), 8),
    };
    (unit.ilog2()..end.ilog2()).fold(value, |value, power| {
        let [low, high] = alternate_runs(b, ty, value, 1 << power);
        let raised = b.binary_by(Shl, ty, low, 1 << power);
        b.binary(Or, ty, raised, high)
    })
}

/// Shifts `high` joined to `low` by `amount` modulo the width, and gives the half that
/// `direction`, which is `Shl` or `LShr`, points to.
pub fn funnel_shift(
    b: &mut Builder,
    direction: BinaryOp,
    ty: LowType,
    operands: [Operand; 3],
) -> Operand {
    let [high, low, amount] = operands;
    let (near, far, across) = if direction == Shl { (high, low, LShr) } else { (low, high, Shl) };
    if ty.bits == 1 {
        return near;
    } else if high == low && ty.is_vector() {
        let right = if direction == Shl { b.negate(ty, amount) } else { amount };
        if let Some(rotated) = lanewise::rotate_lanes(b, ty, high, right) {
            return rotated;
        }
    } else if high == low && ty.exact().is_some_and(|ty| b.rules.is_legal(op::ROTATE_RIGHT, ty)) {
        let right = if direction == Shl { b.negate(ty, amount) } else { amount };
        let right = match right.is_constant() {
            true => b.binary_by(And, ty, right, (ty.bits - 1).into()),
            false => right,
        };
        if right == Operand::ZERO {
            return near;
        } else if let Some(rotated) = b.try_native(op::ROTATE_RIGHT, ty, [high, right]) {
            return rotated;
        }
    }
    let amount = match ty.bits.is_power_of_two() {
        true => b.binary_by(And, ty, amount, (ty.bits - 1).into()),
        false => b.binary_by(URem, ty, amount, ty.bits.into()),
    };
    let last = b.int(ty, (ty.bits - 1).into());
    let rest = b.binary(Sub, ty, last, amount);
    let near = b.binary(direction, ty, near, amount);
    // In two steps, since `amount` may be zero.
    let far = b.binary(across, ty, far, rest);
    let far = b.binary_by(across, ty, far, 1);
    b.binary(Or, ty, near, far)
}
