//! Integer and floating-point literals.

use ir::{Constant, FloatKind, Result};

use crate::parser::Parser;

/// Every word of a wide constant is stored, so this bounds memory by the size of the input.
const MAX_LITERAL_BITS: u32 = 1 << 16;

impl Parser<'_, '_> {
    /// As in LLVM, a literal that does not fit is cut to `bits`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn integer(&mut self, bits: u32) -> Result<Constant> {
        let sign = usize::from(self.text.peek() == b'-');
        if let (Some(magnitude), len) = self.text.digits(sign)
            && bits <= 64
            && !matches!(self.text.peek_at(sign + len), b'.' | b'x')
        {
            self.text.advance(sign + len);
            let value = if sign == 1 { magnitude.wrapping_neg() } else { magnitude };
            return Ok(Constant::Bits(value & u64::MAX >> (64 - bits)));
        }
        self.long_integer(bits)
    }

    fn long_integer(&mut self, bits: u32) -> Result<Constant> {
        if bits > MAX_LITERAL_BITS {
            let message = format!("integer constants are limited to {MAX_LITERAL_BITS} bits");
            return Err(self.text.error(message));
        }
        let rest = self.text.rest();
        let (prefix, radix) = match rest {
            [b'u' | b's', b'0', b'x', ..] => (3, 16),
            [b'-', ..] => (1, 10),
            _ => (0, 10),
        };
        let words = &mut self.words;
        words.clear();
        words.resize(bits.div_ceil(64) as usize, 0);
        let (mut len, mut significant_bits) = (0, 0);
        for digit in rest[prefix..].iter().map_while(|&byte| char::from(byte).to_digit(radix)) {
            multiply_add(words, radix.into(), digit.into());
            significant_bits = match significant_bits {
                0 => (u32::BITS - digit.leading_zeros()) as usize,
                _ => significant_bits + 4,
            };
            len += 1;
        }
        if len == 0 || matches!(self.text.peek_at(prefix + len), b'.' | b'x') {
            return Err(self.text.expected("an integer"));
        }
        if rest[0] == b'-' {
            words.iter_mut().for_each(|word| *word = !*word);
            multiply_add(words, 1, 1);
        } else if rest[0] == b's' && significant_bits > 0 {
            // The highest bit that is set is the sign.
            for (index, word) in words.iter_mut().enumerate() {
                let kept = significant_bits.saturating_sub(index * 64);
                *word |= if kept < 64 { u64::MAX << kept } else { 0 };
            }
        }
        words[(bits as usize - 1) / 64] &= u64::MAX >> (bits.wrapping_neg() % 64);
        self.text.advance(prefix + len);
        Ok(match words[..] {
            [word] => Constant::Bits(word),
            _ => Constant::WideBits(self.body.constants.words.add(words.iter().copied())),
        })
    }

    pub fn float(&mut self, kind: FloatKind) -> Result<Constant> {
        let start = self.text;
        let invalid = |why: &str| start.error(format!("this constant {why} `{}`", kind.name()));
        let (written_as, bits) = self.float_literal()?;
        let bits = match (written_as, kind) {
            _ if written_as == kind => Some(bits),
            (FloatKind::Double, FloatKind::Single) => narrow(bits as u64, 8, 23),
            (FloatKind::Double, FloatKind::Half) => narrow(bits as u64, 5, 10),
            (FloatKind::Double, FloatKind::BFloat) => narrow(bits as u64, 8, 7),
            _ => return Err(invalid("is not written in the form of")),
        };
        let bits = bits.ok_or_else(|| {
            invalid("has no exact value in")
                .with_help("write the rounded value's bits as a `double` in hexadecimal")
        })?;
        Ok(match kind.bits() {
            ..=64 => Constant::Bits(bits as u64),
            _ => Constant::WideBits(
                self.body.constants.words.add([bits as u64, (bits >> 64) as u64]),
            ),
        })
    }

    /// The format that a literal is written in, and its bits in that format.
    fn float_literal(&mut self) -> Result<(FloatKind, u128)> {
        let start = self.text;
        let invalid = || start.expected("a floating-point constant such as `1.0`");
        if let [b'0', b'x', word @ ..] = start.word() {
            self.text.take_word();
            return hexadecimal_float(word).ok_or_else(invalid);
        }
        let in_number = |byte: &&u8| matches!(byte, b'0'..=b'9' | b'.' | b'e' | b'E' | b'+' | b'-');
        let literal = &start.rest()[..start.rest().iter().take_while(in_number).count()];
        let value = str::from_utf8(literal).ok().and_then(|text| text.parse::<f64>().ok());
        let value = value.filter(|_| literal.contains(&b'.')).ok_or_else(invalid)?;
        self.text.advance(literal.len());
        Ok((FloatKind::Double, value.to_bits().into()))
    }
}

fn multiply_add(words: &mut [u64], factor: u64, mut carry: u64) {
    for word in words {
        (*word, carry) = word.carrying_mul(factor, carry);
    }
}

/// What follows `0x`.
fn hexadecimal_float(word: &[u8]) -> Option<(FloatKind, u128)> {
    let value = |digits: &[u8], bits: u32| match digits {
        [] => Some(0),
        _ => u128::from_str_radix(str::from_utf8(digits).ok()?, 16).ok().filter(|v| v >> bits == 0),
    };
    Some(match word {
        [] | [b'H' | b'R' | b'K' | b'L'] => return None,
        [b'H', digits @ ..] => (FloatKind::Half, value(digits, 16)?),
        [b'R', digits @ ..] => (FloatKind::BFloat, value(digits, 16)?),
        [b'K', digits @ ..] => {
            let (exponent, significand) = digits.split_at(digits.len().min(4));
            (FloatKind::X87, value(exponent, 16)? << 64 | value(significand, 64)?)
        }
        // The low word is written first.
        [b'L', digits @ ..] => {
            let (low, high) = digits.split_at_checked(16).unwrap_or((&[], digits));
            (FloatKind::Quad, value(high, 64)? << 64 | value(low, 64)?)
        }
        digits => (FloatKind::Double, value(digits, 64)?),
    })
}

/// A double in a narrower format, if no bit is lost. A NaN keeps its payload and does not become
/// quiet, which a conversion by the processor or a float library would make it.
fn narrow(double: u64, exponent_bits: u32, fraction_bits: u32) -> Option<u128> {
    const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
    const ALL_ONES: i32 = 0x7ff;
    let fraction = double & ((1 << FRACTION_BITS) - 1);
    let exponent = (double >> FRACTION_BITS) as i32 & ALL_ONES;
    let all_ones = (1 << exponent_bits) - 1;
    let dropped = FRACTION_BITS - fraction_bits;
    let (exponent, fraction, dropped) = match exponent - ALL_ONES / 2 + all_ones / 2 {
        _ if exponent == ALL_ONES => (all_ones, fraction, dropped),
        _ if exponent == 0 && fraction == 0 => (0, 0, 0),
        subnormal @ ..=0 => {
            (0, fraction | 1 << FRACTION_BITS, dropped + 1 + subnormal.unsigned_abs())
        }
        normal if normal < all_ones => (normal, fraction, dropped),
        _ => return None,
    };
    let sign_and_exponent = (double >> 63) << exponent_bits | exponent as u64;
    (fraction.trailing_zeros() >= dropped)
        .then(|| (sign_and_exponent << fraction_bits | fraction >> dropped).into())
}
