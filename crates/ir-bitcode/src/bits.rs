//! Fixed-width and variable-width (VBR) fields of a little-endian bit string.

use std::num::NonZeroU32;

/// A position in the input. Bits past the end read as zero, so no single read can fail: callers
/// compare the position with their limit once for each record.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub bytes: &'a [u8],
    pub position: u64,
}

impl Cursor<'_> {
    /// The position after a malformed number. It is past every limit, and far from overflow.
    const INVALID: u64 = 1 << 62;

    /// At least the next 57 bits.
    #[inline(always)]
    pub fn peek(&self) -> u64 {
        let start = (self.position / 8) as usize;
        let word = match self.bytes.get(start..start.wrapping_add(8)).and_then(<[u8]>::first_chunk)
        {
            Some(word) => u64::from_le_bytes(*word),
            None => last_word(self.bytes, start),
        };
        word >> (self.position % 8)
    }

    /// Reads at most 32 bits.
    #[inline(always)]
    pub fn fixed(&mut self, width: u32) -> u64 {
        let value = self.peek() & ((1 << width) - 1);
        self.position += u64::from(width);
        value
    }

    /// Reads chunks of 2 to 32 bits, in which the top bit says that another chunk follows.
    #[inline(always)]
    pub fn vbr(&mut self, width: u32) -> u64 {
        let word = self.peek();
        let more = 1 << (width - 1);
        if word & more == 0 {
            self.position += u64::from(width);
            return word & (more - 1);
        }
        let value;
        (value, self.position) = long_vbr(self.bytes, self.position, width);
        value
    }

    /// [`Cursor::vbr`] for the width of nearly all operands.
    #[inline(always)]
    pub fn vbr6(&mut self) -> u64 {
        let value;
        (value, self.position) = match short_vbr6(self.peek() as u32) {
            Some((value, width)) => (value.into(), self.position + u64::from(width)),
            None => long_vbr(self.bytes, self.position, 6),
        };
        value
    }

    pub fn align_to_word(&mut self) {
        self.position = self.position.next_multiple_of(32);
    }
}

/// A stretch of the input that holds any [`Window::FIELDS`] fields of up to 32 bits. Its size is
/// fixed, so reading from it needs no bounds check.
pub struct Window<'a> {
    bytes: &'a [u8; Window::BYTES + 8],
    /// The position of `bytes` in the input, and the position in `bytes`.
    start: u64,
    offset: u32,
}

impl<'a> Window<'a> {
    pub const FIELDS: usize = 32;
    const BYTES: usize = Self::FIELDS * 4;

    /// `None` near the end of the input.
    #[inline(always)]
    pub fn at(cursor: Cursor<'a>) -> Option<Self> {
        let bytes = cursor.bytes.get((cursor.position / 8) as usize..)?.first_chunk()?;
        Some(Self { bytes, start: cursor.position & !7, offset: cursor.position as u32 & 7 })
    }

    #[inline(always)]
    pub fn position(&self) -> u64 {
        self.start + u64::from(self.offset)
    }

    /// The next 32 bits, of which the first `width` are consumed.
    #[inline(always)]
    pub fn take(&mut self, width: u32) -> u32 {
        let start = self.offset as usize / 8 % Self::BYTES;
        let word = u64::from_le_bytes(std::array::from_fn(|index| self.bytes[start + index]));
        let bits = word >> (self.offset % 8);
        self.offset += width;
        bits as u32
    }

    /// `None` for a number of more than four chunks.
    #[inline(always)]
    pub fn vbr6(&mut self) -> Option<u64> {
        let (value, width) = short_vbr6(self.take(0))?;
        self.offset += width;
        Some(value.into())
    }
}

/// The value and width of up to four 6-bit chunks. Past the first, their count is too irregular for
/// the branch predictor, so they are joined without a branch.
#[inline(always)]
fn short_vbr6(word: u32) -> Option<(u32, u32)> {
    const MORE: u32 = 1 << 5 | 1 << 11 | 1 << 17 | 1 << 23;
    if word & 1 << 5 == 0 {
        return Some((word & 0x1f, 6));
    }
    let stops = NonZeroU32::new(!word & MORE)?;
    let chunks = word & (stops.get() ^ (stops.get() - 1));
    let pairs = (chunks & 0x1f01f) | (chunks >> 1 & 0x3e03e0);
    Some(((pairs & 0x3ff) | (pairs >> 2 & 0xffc00), stops.trailing_zeros() + 1))
}

#[cold]
#[inline(never)]
fn last_word(bytes: &[u8], start: usize) -> u64 {
    let rest = bytes.get(start..).unwrap_or_default();
    rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}

/// The value, and the position after it. The cursor is not passed by address, so that callers can
/// keep it in registers.
#[inline(never)]
fn long_vbr(bytes: &[u8], position: u64, width: u32) -> (u64, u64) {
    let mut cursor = Cursor { bytes, position };
    let more = 1 << (width - 1);
    let (mut value, mut shift) = (0, 0);
    while shift < 64 {
        let chunk = cursor.fixed(width);
        value |= (chunk & (more - 1)) << shift;
        if chunk & more == 0 {
            return (value, cursor.position);
        }
        shift += width - 1;
    }
    (0, Cursor::INVALID)
}

/// Decodes a number whose lowest bit is its sign. "Minus zero" is the most negative number.
#[inline]
pub fn signed(encoded: u64) -> u64 {
    match encoded {
        1 => 1 << 63,
        _ if encoded & 1 == 0 => encoded >> 1,
        _ => (encoded >> 1).wrapping_neg(),
    }
}
