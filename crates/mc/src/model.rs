//! What a target says about its code and data, whatever the format that holds them.

use crate::endian::Endian;
use crate::fixup::{DataFixups, Field, FixupKind, Measure, fits_bits};
use crate::unwind::{EntryState, Unwinding};

/// The facts that are fixed for one module.
#[derive(Clone, Copy, Debug)]
pub struct Model {
    /// The bytes in an address.
    pub pointer_size: u8,
    pub endian: Endian,
    /// Gives a [`Field::Instruction`] its final value.
    pub write_field: WriteField,
    pub addends: Addends,
    pub data: DataFixups,
    /// Whether code can name a local alias in a symbol's place. On MIPS it cannot, as a fixup for
    /// the GOT means something else for a local symbol. It reaches every symbol that way.
    pub has_local_aliases: bool,
    pub entry: EntryState,
    pub unwinding: Unwinding,
}

/// Writes `value` into the field of an instruction, and says whether it fits. `code` starts at the
/// fixup's offset.
pub type WriteField = fn(kind: FixupKind, code: &mut [u8], value: i64, endian: Endian) -> bool;

/// Where the format keeps the addends of fixups.
#[derive(Clone, Copy, Debug)]
pub enum Addends {
    /// Beside the symbol.
    Explicit,
    /// In the field.
    ///
    /// An instruction's fixup always names a symbol at the very place it means, never a section
    /// plus an offset, so the addend is just the one that the target gave.
    InPlace {
        write: WriteField,
        /// Pairs of kinds `(high, low)` that hold the halves of one addend. Each `high` fixup is
        /// put directly before a `low` one with the same symbol and addend, if there is one.
        pairs: &'static [(FixupKind, FixupKind)],
    },
}

impl Model {
    /// Does a linker's work for the field that `bytes` starts with, and says whether the value
    /// fits. `target` is what the kind wants, plus the addend. `base` is the address that its
    /// [`Measure`] names, before any rounding.
    pub fn apply(&self, kind: FixupKind, bytes: &mut [u8], target: u64, base: u64) -> bool {
        const PAGE: u64 = !0 << 12;
        const REGION: u64 = !0 << 28;
        let value = match kind.measure {
            Measure::Absolute => target,
            Measure::FromPage => (target & PAGE).wrapping_sub(base & PAGE),
            Measure::FromRegion => target.wrapping_sub(base & REGION),
            _ => target.wrapping_sub(base),
        };
        // Short addresses wrap around, so they reach everything.
        let signed = if self.pointer_size == 4 { (value as i32).into() } else { value as i64 };
        let (endian, size) = (self.endian, usize::from(kind.data_size()));
        let (stored, fits) = match kind.field {
            Field::None => return true,
            Field::Instruction(_) => return (self.write_field)(kind, bytes, signed, endian),
            Field::Data(_) => {
                let bits = 8 * size as u32;
                let is_unsigned = kind.measure == Measure::Absolute && value >> (bits - 1) == 1;
                (value, is_unsigned || fits_bits(signed, bits))
            }
            Field::Data31 => {
                let kept = endian.read(&bytes[..size]) & 1 << 31;
                (kept | value & 0x7fff_ffff, fits_bits(signed, 31))
            }
            Field::Added(_) => (endian.read(&bytes[..size]).wrapping_add(value), true),
            Field::Subtracted(_) => (endian.read(&bytes[..size]).wrapping_sub(value), true),
        };
        endian.write(&mut bytes[..size], stored);
        fits
    }
}
