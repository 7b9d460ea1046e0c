//! What rustc makes of enums, trait objects, wide integers and unwinding.

use std::fmt::Display;
use std::sync::atomic::{AtomicU32, Ordering};

pub enum Token {
    Number(u128),
    Word(String),
    End,
}

static CALLS: AtomicU32 = AtomicU32::new(0);

#[unsafe(no_mangle)]
pub fn describe(token: Token, suffix: &dyn Display) -> Option<String> {
    CALLS.compare_exchange(0, 1, Ordering::AcqRel, Ordering::Acquire).ok()?;
    match token {
        Token::Number(number) => Some(format!("{}{suffix}", number.checked_mul(1 << 70)?)),
        Token::Word(word) => Some(word),
        Token::End => None,
    }
}

#[unsafe(no_mangle)]
pub fn scale(values: &mut [f32], factors: &[f32]) {
    values.iter_mut().zip(factors).for_each(|(value, factor)| *value *= factor);
}
