//! The operands of one record, and the errors that decoding them gives.

use std::fmt::Display;

use ir::{Align, Error, Result};

#[cold]
#[inline(never)]
pub fn malformed(what: impl Display) -> Error {
    Error::new(format!("malformed bitcode: {what}"))
}

/// Valid IR that the data model cannot hold.
#[cold]
#[inline(never)]
pub fn unsupported(what: impl Display) -> Error {
    Error::new(format!("{what} is not supported"))
}

/// A number to which no known release of LLVM gives a meaning.
#[cold]
#[inline(never)]
pub fn unknown(what: &str, number: impl Into<u64>) -> Error {
    Error::new(format!("unknown {what} {} in bitcode", number.into()))
}

/// The operands that have not been taken yet.
pub struct Record<'r>(&'r [u64]);

impl<'r> Record<'r> {
    #[inline]
    pub fn new(operands: &'r [u64]) -> Self {
        Self(operands)
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline(always)]
    pub fn next(&mut self) -> Result<u64> {
        self.0.split_off_first().copied().ok_or_else(too_short)
    }

    /// The next operand, saturated so that a huge one is out of range of any table.
    #[inline(always)]
    pub fn index(&mut self) -> Result<usize> {
        Ok(self.next()?.try_into().unwrap_or(usize::MAX))
    }

    /// An operand that writers leave out when it is zero, or that older ones lack.
    #[inline]
    pub fn optional(&mut self) -> u64 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    #[inline(always)]
    pub fn take<const N: usize>(&mut self) -> Result<[u64; N]> {
        let (taken, rest) = self.0.split_first_chunk().ok_or_else(too_short)?;
        self.0 = rest;
        Ok(*taken)
    }

    pub fn slice(&mut self, length: usize) -> Result<&'r [u64]> {
        self.0.split_off(..length).ok_or_else(too_short)
    }

    #[inline]
    pub fn rest(&mut self) -> &'r [u64] {
        std::mem::take(&mut self.0)
    }

    /// A string after its length.
    pub fn counted_text(&mut self) -> Result<Vec<u8>> {
        let length = self.index()?;
        Ok(self.slice(length)?.iter().map(|&byte| byte as u8).collect())
    }

    /// A string before a zero.
    pub fn terminated_text(&mut self) -> Result<Vec<u8>> {
        let length = self.0.iter().position(|&byte| byte == 0).ok_or_else(too_short)?;
        Ok(self.slice(length + 1)?[..length].iter().map(|&byte| byte as u8).collect())
    }

    /// Passes over the two bounds of a range of integers of `bits` bits.
    pub fn skip_range(&mut self, bits: u64) -> Result<()> {
        let words = if bits <= 64 {
            2
        } else {
            let counts = self.next()?;
            (counts & 0xffff_ffff) + (counts >> 32)
        };
        self.slice(words.try_into().unwrap_or(usize::MAX)).map(drop)
    }
}

#[cold]
fn too_short() -> Error {
    malformed("a record has too few operands")
}

/// Zero is no alignment, and any other number is one more than the logarithm.
#[inline]
pub fn alignment(encoded: u64) -> Result<Option<Align>> {
    let decode =
        |log2| Align::from_log2(log2).ok_or_else(|| malformed("an alignment is too large"));
    encoded.checked_sub(1).map(decode).transpose()
}

/// Bounds the memory of the few things that a short record can ask for in any amount, such as the
/// zero words of a wide integer or the copies of a section's name.
pub struct Allowance(u64);

impl Allowance {
    pub fn for_input(bits: u64) -> Self {
        Self((32 << 20) + bits * 4)
    }

    pub fn spend(&mut self, bytes: usize, what: &str) -> Result<()> {
        let refusal = || Error::new(format!("{what} need memory out of proportion to the input"));
        self.0 = self.0.checked_sub(bytes as u64).ok_or_else(refusal)?;
        Ok(())
    }
}
