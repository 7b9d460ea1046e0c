//! Integers as bytes.

/// The byte order of data and of instruction words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Endian {
    Little,
    Big,
}

impl Endian {
    /// Reads an unsigned integer that fills `field`, of at most 8 bytes.
    #[inline]
    pub fn read(self, field: &[u8]) -> u64 {
        let append = |value: u64, byte: &u8| value << 8 | u64::from(*byte);
        match self {
            Self::Little => field.iter().rev().fold(0, append),
            Self::Big => field.iter().fold(0, append),
        }
    }

    /// Fills `field`, of at most 8 bytes, with the low bytes of `value`.
    #[inline]
    pub fn write(self, field: &mut [u8], value: u64) {
        match self {
            Self::Little => field.copy_from_slice(&value.to_le_bytes()[..field.len()]),
            Self::Big => field.copy_from_slice(&value.to_be_bytes()[8 - field.len()..]),
        }
    }

    /// Replaces the bits of `field` that `mask` selects with those of `value`.
    #[inline]
    pub fn insert(self, field: &mut [u8], mask: u64, value: u64) {
        self.write(field, self.read(field) & !mask | value & mask);
    }

    #[inline]
    pub fn append(self, bytes: &mut Vec<u8>, size: u8, value: u64) {
        let size = usize::from(size);
        match self {
            Self::Little => bytes.extend_from_slice(&value.to_le_bytes()[..size]),
            Self::Big => bytes.extend_from_slice(&value.to_be_bytes()[8 - size..]),
        }
    }
}
