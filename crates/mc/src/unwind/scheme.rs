//! Which tables an unwinder reads, and how they hold pointers.

use gimli::constants::*;

use crate::fixup::DataFixup;

#[derive(Clone, Copy, Debug)]
pub enum Unwinding {
    /// DWARF's rules for each function, and an LSDA apart from them.
    Dwarf(DwarfUnwinding),
    /// Arm's index of functions, and a table for what does not fit the index.
    Ehabi,
    /// An index of functions, and a record for each, which a handler's data follows.
    Windows,
}

/// What goes into a CIE, and how exception tables hold pointers.
#[derive(Clone, Copy, Debug)]
pub struct DwarfUnwinding {
    pub code_alignment: u8,
    pub data_alignment: i8,
    /// For an FDE's function.
    pub code: PointerEncoding,
    pub personality: PointerEncoding,
    pub lsda: PointerEncoding,
    /// For the entries of an LSDA's type table.
    pub types: PointerEncoding,
}

impl DwarfUnwinding {
    /// With the pointers that position-independent code needs.
    pub const fn relative(code_alignment: u8, data_alignment: i8) -> Self {
        let (direct, shared) =
            (PointerEncoding::RELATIVE_4, PointerEncoding::RELATIVE_4.indirect());
        Self {
            code_alignment,
            data_alignment,
            code: direct,
            personality: shared,
            lsda: direct,
            types: shared,
        }
    }
}

/// A `DW_EH_PE_*` byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PointerEncoding(pub u8);

impl PointerEncoding {
    pub const ABSOLUTE: Self = Self(DW_EH_PE_absptr.0);
    pub const ABSOLUTE_4: Self = Self(DW_EH_PE_udata4.0);
    pub const RELATIVE: Self = Self(DW_EH_PE_pcrel.0);
    pub const RELATIVE_4: Self = Self(DW_EH_PE_pcrel.0 | DW_EH_PE_sdata4.0);

    /// The same encoding of the address of a word that holds the pointer.
    pub const fn indirect(self) -> Self {
        Self(self.0 | DW_EH_PE_indirect.0)
    }

    /// A plain address, which is indirect if this is.
    pub fn absolute(self) -> Self {
        if self.is_indirect() { Self::ABSOLUTE.indirect() } else { Self::ABSOLUTE }
    }

    pub(crate) fn is_indirect(self) -> bool {
        DwEhPe(self.0).is_indirect()
    }

    #[inline]
    pub(crate) fn fixup(self, pointer_size: u8) -> DataFixup {
        let encoding = DwEhPe(self.0);
        let size = match encoding.format() {
            format if format == DW_EH_PE_absptr => pointer_size,
            format if format == DW_EH_PE_udata8 || format == DW_EH_PE_sdata8 => 8,
            _ => 4,
        };
        match encoding.application() == DW_EH_PE_pcrel {
            true => DataFixup::relative(size),
            false => DataFixup::absolute(size),
        }
    }
}
