//! Sizes and alignments. As in `llc`, the target decides them, whatever the module says.

use crate::FloatKind;

/// A power of two, in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Align(u8);

impl Align {
    pub const ONE: Self = Self(0);

    /// LLVM's largest alignment is 2³².
    pub fn from_log2(log2: u64) -> Option<Self> {
        (log2 <= 32).then_some(Self(log2 as u8))
    }

    pub fn from_bytes(bytes: u64) -> Option<Self> {
        Self::from_log2(bytes.trailing_zeros().into()).filter(|_| bytes.is_power_of_two())
    }

    /// The smallest alignment that is at least `bytes`.
    pub const fn covering(bytes: u64) -> Self {
        Self(bytes.next_power_of_two().trailing_zeros() as u8)
    }

    pub const fn log2(self) -> u8 {
        self.0
    }

    pub const fn bytes(self) -> u64 {
        1 << self.0
    }

    /// Rounds `size` up, or gives the largest multiple when that overflows.
    pub fn round_up(self, size: u64) -> u64 {
        size.saturating_add(self.bytes() - 1) & !(self.bytes() - 1)
    }

    /// What is known of an address that lies `offset` bytes past one with this alignment.
    pub fn at_offset(self, offset: u64) -> Self {
        Self(self.0.min(offset.trailing_zeros() as u8))
    }
}

/// The parts of an LLVM data layout in which ELF targets differ. Alignments are in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DataLayout {
    pub big_endian: bool,
    pub pointer_bytes: u8,
    pub i64_align: u8,
    /// Also the alignment of every wider integer.
    pub i128_align: u8,
    pub f64_align: u8,
    pub f80_align: u8,
    /// A 128-bit vector's alignment. Other vectors are aligned to their size.
    pub v128_align: u8,
}

impl Default for DataLayout {
    /// What a module has until its target is known.
    fn default() -> Self {
        Self {
            big_endian: false,
            pointer_bytes: 8,
            i64_align: 8,
            i128_align: 16,
            f64_align: 8,
            f80_align: 16,
            v128_align: 16,
        }
    }
}

impl DataLayout {
    pub fn pointer_bits(&self) -> u32 {
        u32::from(self.pointer_bytes) * 8
    }

    pub fn int_align(&self, bits: u32) -> Align {
        Align::covering(match bits {
            0..=32 => bits.div_ceil(8).into(),
            33..=64 => self.i64_align.into(),
            _ => self.i128_align.into(),
        })
    }

    pub fn float_align(&self, kind: FloatKind) -> Align {
        Align::covering(match kind {
            FloatKind::Double => self.f64_align.into(),
            FloatKind::X87 => self.f80_align.into(),
            _ => (kind.bits() / 8).into(),
        })
    }

    pub fn vector_align(&self, bits: u64) -> Align {
        Align::covering(if bits == 128 { self.v128_align.into() } else { bits.div_ceil(8) })
    }
}
