//! Fixed-width and variable-width (VBR) fields of a little-endian bit string.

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
    fn peek(&self) -> u64 {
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

    /// [`Cursor::vbr`] for the width of nearly all operands. Their lengths are too irregular for
    /// the branch predictor, so the first four chunks are joined without a branch.
    #[inline(always)]
    pub fn vbr6(&mut self) -> u64 {
        const MORE: u64 = 0b100000_100000_100000_100000;
        let word = self.peek();
        let stops = !word & MORE;
        if stops == 0 {
            let value;
            (value, self.position) = long_vbr(self.bytes, self.position, 6);
            return value;
        }
        self.position += u64::from(stops.trailing_zeros() + 1);
        let chunks = word & (stops ^ (stops - 1));
        let pairs = (chunks & 0x1f01f) | (chunks >> 1 & 0x3e03e0);
        (pairs & 0x3ff) | (pairs >> 2 & 0xffc00)
    }

    pub fn align_to_word(&mut self) {
        self.position = self.position.next_multiple_of(32);
    }
}

#[cold]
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
