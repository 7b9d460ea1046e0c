//! Integers wider than a word, as lists of words.
//!
//! The lowest word comes first, and the spare bits of the last may be anything, so only a right
//! shift or a comparison extends it. Where the target has no instruction for a pair, a carry is a
//! comparison: a sum has wrapped if it is below one of its terms.
//!
//! ```text
//! add i96 on 32 bits:   s0 = a0 + b0        c = s0 < a0
//!                       t = a1 + b1         s1 = t + c        c = (t < a1) | (s1 < t)
//!                       s2 = a2 + b2 + c
//! ```

use ir::Align;
use mir::generic::{Binary, PairBinary, PairCompare};
use mir::op::{self, ADD, AND, ASHR, LSHR, MUL, OR, SHL, SUB, XOR};
use mir::{Comparison, Cond, Goal, LowType, Opcode, Operand, SlotKind, Ty};

use crate::builder::Test;
use crate::legalize::integers::multiply;
use crate::{Builder, Memory, Values};

/// A product has a row for each word of a factor. One with more is a loop, since its code would
/// grow as the square of the width.
const MOST_UNROLLED_ROWS: usize = 16;

/// The words of an integer of `bits`, with the spare bits of the last extended.
pub(crate) fn extended_words(b: &mut Builder, signed: bool, bits: u32, value: Operand) -> Values {
    let word = b.widest();
    let mut words = b.spread(value);
    let last = words.len() - 1;
    words[last] = b.extend(signed, word, words[last], bits - last as u32 * word.bits());
    words
}

pub(crate) fn binary(
    builder: &mut Builder,
    opcode: Opcode,
    bits: u32,
    a: Operand,
    b: Operand,
) -> Operand {
    let word = builder.widest();
    let first = match opcode {
        LSHR | ASHR => extended_words(builder, opcode == ASHR, bits, a),
        _ => builder.spread(a),
    };
    let second = builder.spread(b);
    if let Some(name) = routine(builder, opcode, &first, &second) {
        let (pair, a) = (LowType::I64, builder.bundle(&first));
        let b = if opcode == MUL { (pair, b) } else { (LowType::I32, second[0]) };
        return builder.call_runtime(name, Some(pair), &[(pair, a), b]);
    }
    let words = match opcode {
        ADD | SUB => add_words(builder, opcode, &first, &second),
        MUL => multiply_words(builder, &first, &second),
        SHL | LSHR | ASHR => match builder.function.signed(second[0], Ty::S32) {
            Some(amount) => shift_words(builder, opcode, &first, amount as u32),
            None => shift_words_by(builder, opcode, &first, second[0]),
        },
        _ => first.iter().zip(&second).map(|(&a, &b)| builder.arith(opcode, word, a, b)).collect(),
    };
    builder.bundle(&words)
}

/// The routine for an operation on two words of 32 bits, if that is better than its long code.
fn routine(
    builder: &Builder,
    opcode: Opcode,
    a: &[Operand],
    b: &[Operand],
) -> Option<&'static str> {
    let is_small = || multiply::is_small(builder);
    match opcode {
        _ if a.len() != 2 || builder.widest() != Ty::S32 => None,
        MUL => (b[0] != Operand::ZERO && is_small()).then_some("__muldi3"),
        _ if b[0].is_constant() || builder.needs.goal != Goal::LeastSize && !is_small() => None,
        SHL => Some("__ashldi3"),
        LSHR => Some("__lshrdi3"),
        ASHR => Some("__ashrdi3"),
        _ => None,
    }
}

/// `ADD` or `SUB`, with carries.
fn add_words(builder: &mut Builder, opcode: Opcode, a: &[Operand], b: &[Operand]) -> Values {
    let word = builder.widest();
    let pair = if opcode == ADD { op::ADD_PAIR } else { op::SUB_PAIR };
    if let (&[a0, a1], &[b0, b1]) = (a, b)
        && builder.rules.is_legal(pair, word)
        && b0 != Operand::ZERO
        && !(a0.is_constant() && (b0.is_constant() || opcode == ADD && a0 == Operand::ZERO))
    {
        return Values::from_slice(&builder.define_pair(|low, high| PairBinary {
            opcode: pair,
            ty: word,
            low,
            high,
            a_low: a0,
            a_high: a1,
            b_low: b0,
            b_high: b1,
        }));
    }
    let mut carry = Operand::ZERO;
    let mut sum = Values::new();
    for (&a, &b) in a.iter().zip(b) {
        let (mut value, mut carry_out) = (a, Operand::ZERO);
        for term in [b, builder.zero_extend(word, carry, 1)] {
            let before = value;
            value = builder.arith(opcode, word, before, term);
            if term != Operand::ZERO && (opcode == SUB || before != Operand::ZERO) {
                let (x, y) = if opcode == ADD { (value, before) } else { (before, term) };
                let wrapped = builder.compare_words(Cond::Ult, word, x, y);
                carry_out = builder.arith(OR, Ty::S32, carry_out, wrapped);
            }
        }
        sum.push(value);
        carry = carry_out;
    }
    sum
}

/// Whether the second of two words is only the sign of the first.
fn ends_in_sign(builder: &Builder, words: &[Operand]) -> bool {
    let word = builder.widest();
    match [words[0], words[1]].map(|it| builder.function.signed(it, word)) {
        [Some(low), Some(high)] => low >> 63 == high,
        _ => builder.defined_by(words[1], ASHR).is_some_and(|Binary { ty, a, b, .. }| {
            (ty, a, b) == (word, words[0], Operand::small(word.bits() as i16 - 1))
        }),
    }
}

fn multiply_words(builder: &mut Builder, a: &[Operand], b: &[Operand]) -> Values {
    let (word, count) = (builder.widest(), a.len());
    if count == 2
        && builder.rules.is_legal(op::SMUL_HIGH, word)
        && [a, b].into_iter().all(|words| ends_in_sign(builder, words))
    {
        let low = builder.arith(MUL, word, a[0], b[0]);
        return Values::from_slice(&[low, multiply::high(builder, true, word, a[0], b[0])]);
    }
    let rows = b.iter().filter(|&&factor| factor != Operand::ZERO).count();
    if rows > MOST_UNROLLED_ROWS {
        return multiply_in_memory(builder, a, b);
    }
    let mut product = Values::from_elem(Operand::ZERO, count);
    for (row, &factor) in b.iter().enumerate().filter(|(_, factor)| **factor != Operand::ZERO) {
        // Products at even columns do not overlap each other, nor do those at odd ones.
        for first in 0..2.min(count - row) {
            let mut terms = Values::new();
            for column in (first..count - row).step_by(2) {
                match row + column + 1 == count {
                    true => terms.push(builder.arith(MUL, word, a[column], factor)),
                    false => terms.extend(multiply::wide(builder, a[column], factor)),
                }
            }
            let sum = add_words(builder, ADD, &product[row + first..], &terms);
            product[row + first..].copy_from_slice(&sum);
        }
    }
    product
}

/// A slot that holds `words`, lowest first.
fn words_in_slot(b: &mut Builder, words: &[Operand]) -> Operand {
    let step = b.widest().bytes();
    let slot = b.slot(step * words.len() as u32, word_memory(b).align, SlotKind::Local);
    (0..).zip(words).for_each(|(at, &word)| store_word(b, word, slot, i64::from(at * step)));
    slot
}

fn word_memory(b: &Builder) -> Memory {
    Memory::aligned(Align::covering(b.widest().bytes().into()))
}

fn load_word(b: &mut Builder, base: Operand, offset: i64) -> Operand {
    b.load(b.widest().into(), base, offset, word_memory(b))
}

fn store_word(b: &mut Builder, value: Operand, base: Operand, offset: i64) {
    b.store(b.widest().into(), value, base, offset, word_memory(b));
}

fn multiply_in_memory(builder: &mut Builder, a: &[Operand], b: &[Operand]) -> Values {
    let (word, ty, step) = (builder.widest(), builder.word(), i64::from(builder.widest().bytes()));
    let (count, zeros) = (a.len() as i64, Values::from_elem(Operand::ZERO, a.len()));
    let [a, b, product] = [a, b, &zeros].map(|words| words_in_slot(builder, words));
    let end = builder.offset(product, count * step);
    builder.repeat([(ty, b), (ty, product)], |it, [row, first]| {
        let factor = load_word(it, row, 0);
        it.repeat([(ty, a), (ty, first), (word.into(), Operand::ZERO)], |it, [from, to, carry]| {
            let [term, old] = [from, to].map(|address| load_word(it, address, 0));
            let mut sum = Values::from_slice(&multiply::wide(it, term, factor));
            for addend in [old, carry] {
                sum = add_words(it, ADD, &sum, &[addend, Operand::ZERO]);
            }
            store_word(it, sum[0], to, 0);
            let [from, to] = [from, to].map(|address| it.offset(address, step));
            ([from, to, sum[1]], it.compare(Cond::Ne, ty, to, end))
        });
        let [row, first] = [row, first].map(|address| it.offset(address, step));
        ([row, first], it.compare(Cond::Ne, ty, first, end))
    });
    (0..count).map(|at| load_word(builder, product, at * step)).collect()
}

/// What a right shift brings in from beyond the last word.
fn fill(b: &mut Builder, opcode: Opcode, words: &[Operand]) -> Operand {
    let word = b.widest();
    match opcode {
        ASHR => b.shift(ASHR, word, words[words.len() - 1], word.bits() - 1),
        _ => Operand::ZERO,
    }
}

/// Word `index` of `words` moved by `distance` whole words.
fn moved(opcode: Opcode, words: &[Operand], index: usize, distance: usize) -> Option<Operand> {
    let source = if opcode == SHL { index.checked_sub(distance)? } else { index + distance };
    words.get(source).copied()
}

fn shift_words(b: &mut Builder, opcode: Opcode, words: &[Operand], amount: u32) -> Values {
    let word = b.widest();
    let (distance, rest) = ((amount / word.bits()) as usize, amount % word.bits());
    let (along, across) = if opcode == SHL { (SHL, LSHR) } else { (LSHR, SHL) };
    let fill = fill(b, opcode, words);
    let shifted = (0..words.len()).map(|index| {
        let moved = |distance| moved(opcode, words, index, distance);
        match (moved(distance), moved(distance + 1)) {
            (None, _) => fill,
            (Some(near), None) => b.shift(opcode, word, near, rest),
            (Some(near), Some(far)) => {
                let near = b.shift(along, word, near, rest);
                let far = b.shift(across, word, far, word.bits() - rest);
                b.arith(OR, word, near, far)
            }
        }
    });
    shifted.collect()
}

/// Shifts within a word first, then by each power of two of whole words in the amount.
fn shift_words_by(
    builder: &mut Builder,
    opcode: Opcode,
    words: &[Operand],
    amount: Operand,
) -> Values {
    let word = builder.widest();
    let (along, across) = if opcode == SHL { (SHL, LSHR) } else { (LSHR, SHL) };
    let last_bit = i64::from(word.bits() - 1);
    let rest = builder.arith_constant(AND, Ty::S32, amount, last_bit);
    let complement = builder.arith_constant(XOR, Ty::S32, rest, last_bit);
    let fill = fill(builder, opcode, words);
    let shifted = (0..words.len()).map(|index| match moved(opcode, words, index, 1) {
        None => builder.shift_by(opcode, word, words[index], rest),
        Some(far) => {
            let near = builder.shift_by(along, word, words[index], rest);
            // In two steps, since `rest` may be zero.
            let far = builder.shift(across, word, far, 1);
            let far = builder.shift_by(across, word, far, complement);
            builder.arith(OR, word, near, far)
        }
    });
    let mut words: Values = shifted.collect();
    let count = words.len();
    for distance in (0..).map(|power| 1 << power).take_while(|&distance| distance < count) {
        let bit = builder.arith_constant(AND, Ty::S32, amount, distance as i64 * (last_bit + 1));
        let test = Test { cond: Cond::Ne, ty: Ty::S32, a: bit, b: Operand::ZERO };
        let stage = (0..count).map(|index| {
            let moved = moved(opcode, &words, index, distance).unwrap_or(fill);
            builder.choose(word, test, moved, words[index])
        });
        words = stage.collect();
    }
    words
}

pub(crate) fn compare(
    builder: &mut Builder,
    cond: Cond,
    bits: u32,
    a: Operand,
    b: Operand,
) -> Operand {
    let word = builder.widest();
    let [a, b] = [a, b].map(|value| extended_words(builder, cond.is_signed(), bits, value));
    if cond.is_equality() {
        let difference = a.iter().zip(&b).fold(Operand::ZERO, |any, (&a, &b)| {
            let difference = builder.arith(XOR, word, a, b);
            builder.arith(OR, word, any, difference)
        });
        return builder.compare_words(cond, word, difference, Operand::ZERO);
    }
    let is_less_or_not = matches!(cond, Cond::Ult | Cond::Uge | Cond::Slt | Cond::Sge);
    let last = a.len() - 1;
    let bound = if is_less_or_not { Operand::ZERO } else { Operand::ALL_ONES };
    if b[..last].iter().all(|&low| low == bound) {
        return builder.compare_words(cond, word, a[last], b[last]);
    } else if last == 1 && builder.rules.is_legal(op::COMPARE_PAIR, word) {
        let (cond, a, b) = if is_less_or_not { (cond, a, b) } else { (cond.swapped(), b, a) };
        let (test, [a_low, a_high, b_low, b_high]) =
            (Comparison { cond, ty: word }, [a[0], a[1], b[0], b[1]]);
        let result = builder.define_by(Ty::S32, |result| PairCompare {
            test,
            result,
            a_low,
            a_high,
            b_low,
            b_high,
        });
        return builder.known_zero_from(result, 1);
    }
    let unsigned = match cond {
        Cond::Slt => Cond::Ult,
        Cond::Sle => Cond::Ule,
        Cond::Sgt => Cond::Ugt,
        Cond::Sge => Cond::Uge,
        other => other,
    };
    let lowest = builder.compare_words(unsigned, word, a[0], b[0]);
    (1..=last).fold(lowest, |below, index| {
        let (a, b) = (a[index], b[index]);
        let here = builder.compare_words(if index == last { cond } else { unsigned }, word, a, b);
        builder.choose(Ty::S32, Test { cond: Cond::Eq, ty: word, a, b }, below, here)
    })
}
