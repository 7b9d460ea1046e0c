//! Sizes and alignments. As in `llc`, the target decides them, whatever the module says.

use crate::{Align, FloatKind};

/// The parts of an LLVM data layout in which ELF targets differ. Alignments are in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DataLayout {
    pub big_endian: bool,
    pub pointer_bytes: u8,
    /// The same for each of the first address spaces. Zero stands for `pointer_bytes`.
    pub space_bytes: [u8; 10],
    pub i64_align: u8,
    /// Also the alignment of every wider integer.
    pub i128_align: u8,
    pub f64_align: u8,
    pub f80_align: u8,
    pub f128_align: u8,
    /// A 128-bit vector's alignment. Other vectors are aligned to their size.
    pub v128_align: u8,
}

impl Default for DataLayout {
    /// What a module has until its target is known.
    fn default() -> Self {
        Self {
            big_endian: false,
            pointer_bytes: 8,
            space_bytes: [0; 10],
            i64_align: 8,
            i128_align: 16,
            f64_align: 8,
            f80_align: 16,
            f128_align: 16,
            v128_align: 16,
        }
    }
}

impl DataLayout {
    pub fn pointer_bits(&self) -> u32 {
        u32::from(self.pointer_bytes) * 8
    }

    pub fn pointer_bits_in(&self, address_space: u32) -> u32 {
        match self.space_bytes.get(address_space as usize) {
            None | Some(0) => self.pointer_bits(),
            Some(&bytes) => u32::from(bytes) * 8,
        }
    }

    /// Whether some pointers have a width of their own.
    pub fn has_spaces(&self) -> bool {
        self.space_bytes != [0; 10]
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
            FloatKind::Quad => self.f128_align.into(),
            _ => (kind.bits() / 8).into(),
        })
    }

    pub fn vector_align(&self, bits: u64) -> Align {
        Align::covering(if bits == 128 { self.v128_align.into() } else { bits.div_ceil(8) })
    }
}
