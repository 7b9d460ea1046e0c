//! What is known of an access to memory.

use ir::Align;
use mir::{Access, Order};

use super::Builder;

/// What is known of an access, which starts at its base plus its offset.
#[derive(Clone, Copy, Debug)]
pub struct Memory {
    pub align: Align,
    pub volatile: bool,
    pub order: Order,
}

impl Memory {
    pub const fn aligned(align: Align) -> Self {
        Self { align, volatile: false, order: Order::Plain }
    }

    /// The same for what lies `offset` bytes further.
    pub fn at(self, offset: u64) -> Self {
        Self { align: self.align.at_offset(offset), ..self }
    }

    /// The same for an access that is made just once, but need not be atomic.
    pub(crate) fn unshared(self) -> Self {
        Self { volatile: true, order: Order::Plain, ..self }
    }

    #[inline]
    pub(crate) fn access(self, bytes: u32) -> Access {
        let Self { align, volatile, order } = self;
        let log2_bytes = bytes.next_power_of_two().trailing_zeros() as u8;
        Access {
            log2_bytes,
            is_aligned: align.log2() >= log2_bytes,
            order,
            volatile,
            signed: false,
        }
    }
}

impl Builder<'_> {
    pub(crate) fn word_memory(&self) -> Memory {
        Memory::aligned(Align::covering(self.rules.word.bytes().into()))
    }
}
