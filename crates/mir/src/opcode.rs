//! The number of an operation.

/// One of the generic opcodes in [`op`](crate::op), or a target's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Opcode(pub(crate) u16);

impl Opcode {
    /// Generic opcodes are numbered below this.
    pub const FIRST_TARGET: usize = 192;

    pub const fn target(index: u16) -> Self {
        Self(Self::FIRST_TARGET as u16 + index)
    }

    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    #[inline]
    pub const fn target_index(self) -> Option<usize> {
        self.index().checked_sub(Self::FIRST_TARGET)
    }
}
