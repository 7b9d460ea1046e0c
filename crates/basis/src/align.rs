//! Alignments.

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
