//! What a target says about its objects.

use crate::Cfi;
use object::elf::{FileFlags, Machine, RelocationType, SectionType};

/// The facts about a target's ELF objects and assembly text, fixed for one module.
#[derive(Clone, Debug)]
pub struct Format {
    pub class: Class,
    pub endian: Endian,
    /// `e_machine`.
    pub machine: Machine,
    /// `e_flags`.
    pub flags: FileFlags,
    /// `EI_ABIVERSION`.
    pub abi_version: u8,
    pub addends: Addends,
    pub data: DataRelocations,
    /// Whether code can name a local alias in a symbol's place. On MIPS it cannot, as a relocation
    /// for the GOT means something else for a local symbol. It reaches every symbol that way.
    pub has_local_aliases: bool,
    pub unwinding: Unwinding,
    /// The directives that open an assembly file, such as `.syntax unified`, each on its own line.
    pub preamble: String,
    pub assembler: Assembler,
    pub extra_sections: Vec<ExtraSection>,
}

/// The size of addresses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Elf32,
    Elf64,
}

impl Class {
    /// The bytes in an address.
    pub fn pointer_size(self) -> u8 {
        match self {
            Self::Elf32 => 4,
            Self::Elf64 => 8,
        }
    }
}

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
    pub(crate) fn append(self, bytes: &mut Vec<u8>, size: u8, value: u64) {
        let size = usize::from(size);
        match self {
            Self::Little => bytes.extend_from_slice(&value.to_le_bytes()[..size]),
            Self::Big => bytes.extend_from_slice(&value.to_be_bytes()[8 - size..]),
        }
    }
}

/// Writes `addend` into the instruction that a relocation of type `kind` applies to, and says
/// whether it fits. `code` starts at the relocation's offset. It is not called for data.
pub type WriteAddend =
    fn(kind: RelocationType, code: &mut [u8], addend: i64, endian: Endian) -> bool;

/// Where relocations keep their addends.
#[derive(Clone, Copy, Debug)]
pub enum Addends {
    /// RELA: in the relocation.
    Explicit,
    /// REL: in the bytes that are relocated.
    ///
    /// An instruction's relocation always names a symbol at the very place it means, never a
    /// section plus an offset, so the addend is just the one that the target gave.
    InPlace {
        write: WriteAddend,
        /// Pairs of types `(high, low)` that hold the halves of one addend. Each `high` relocation
        /// is put directly before a `low` one with the same symbol and addend, if there is one.
        pairs: &'static [(RelocationType, RelocationType)],
    },
}

/// A relocation of a whole integer in data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DataRelocation {
    /// The ELF type.
    pub kind: RelocationType,
    /// The bytes in the integer.
    pub size: u8,
    /// The directive, with `{}` for the symbol: `.4byte {}@GOTOFF`, `.gpword {}`. The addend is
    /// written after it. On ARM, only `.word` takes a suffix such as `(GOT_PREL)`.
    pub spelling: &'static str,
}

/// The ELF types of the relocations that data needs.
#[derive(Clone, Copy, Debug, Default)]
pub struct DataRelocations {
    /// `symbol + addend` in 1, 2, 4 and 8 bytes.
    pub absolute: [Option<RelocationType>; 4],
    /// `symbol + addend - place` in 1, 2, 4 and 8 bytes.
    pub relative: [Option<RelocationType>; 4],
    /// `PLT entry + addend - place`, spelled without the place: `.4byte {}@PLT`.
    pub plt_relative: Option<DataRelocation>,
    /// For entries of `.init_array` and `.fini_array`, if they are not plain addresses.
    pub constructor: Option<DataRelocation>,
}

impl DataRelocations {
    /// The relocation for an address in `size` bytes.
    pub fn absolute(&self, size: u8) -> Option<DataRelocation> {
        let spellings = [".byte {}", ".2byte {}", ".4byte {}", ".8byte {}"];
        Self::of_size(&self.absolute, &spellings, size)
    }

    /// The relocation for a distance from the place itself in `size` bytes.
    pub fn relative(&self, size: u8) -> Option<DataRelocation> {
        let spellings = [".byte {}-.", ".2byte {}-.", ".4byte {}-.", ".8byte {}-."];
        Self::of_size(&self.relative, &spellings, size)
    }

    fn of_size(
        kinds: &[Option<RelocationType>; 4],
        spellings: &[&'static str; 4],
        size: u8,
    ) -> Option<DataRelocation> {
        let index = [1, 2, 4, 8].iter().position(|&known| known == size)?;
        Some(DataRelocation { kind: kinds[index]?, size, spelling: spellings[index] })
    }
}

/// The directive for an integer of 1, 2, 4 or 8 bytes. These never align, unlike `.word`.
pub(crate) fn integer_directive(size: u8) -> &'static str {
    match size {
        1 => ".byte",
        2 => ".2byte",
        4 => ".4byte",
        _ => ".8byte",
    }
}

/// The tables that an unwinder reads.
#[derive(Clone, Copy, Debug)]
pub enum Unwinding {
    /// `.eh_frame` and `.gcc_except_table`.
    Dwarf(DwarfUnwinding),
    /// `.ARM.exidx` and `.ARM.extab`.
    Ehabi,
}

/// What goes into a CIE, and how exception tables hold pointers.
#[derive(Clone, Copy, Debug)]
pub struct DwarfUnwinding {
    /// The type of `.eh_frame`: `SHT_PROGBITS` or `SHT_X86_64_UNWIND`.
    pub section_type: SectionType,
    pub code_alignment: u8,
    pub data_alignment: i8,
    pub return_address: u8,
    /// The rules at a function's entry. They must be those that GNU `as` assumes.
    pub initial: &'static [Cfi],
    /// For an FDE's function.
    pub code: PointerEncoding,
    pub personality: PointerEncoding,
    pub lsda: PointerEncoding,
    /// For the entries of an LSDA's type table.
    pub types: PointerEncoding,
}

/// A `DW_EH_PE_*` byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PointerEncoding(pub u8);

impl PointerEncoding {
    /// `absptr`.
    pub const ABSOLUTE: Self = Self(0x00);
    /// `udata4`.
    pub const ABSOLUTE_4: Self = Self(0x03);
    /// `pcrel | sdata4`.
    pub const RELATIVE_4: Self = Self(0x1b);
    /// `pcrel | sdata8`.
    pub const RELATIVE_8: Self = Self(0x1c);

    /// The same encoding of the address of a word that holds the pointer.
    pub const fn indirect(self) -> Self {
        Self(self.0 | 0x80)
    }

    /// A plain address, which is indirect if this is.
    pub(crate) fn absolute(self) -> Self {
        if self.is_indirect() { Self::ABSOLUTE.indirect() } else { Self::ABSOLUTE }
    }

    pub(crate) fn is_indirect(self) -> bool {
        self.0 & 0x80 != 0
    }

    pub(crate) fn relocation(
        self,
        class: Class,
        data: &DataRelocations,
    ) -> Result<DataRelocation, crate::Error> {
        let size = match self.0 & 0x07 {
            0 => class.pointer_size(),
            width => 1 << (width - 1),
        };
        let relocation = if self.0 & 0x10 != 0 { data.relative(size) } else { data.absolute(size) };
        relocation.ok_or_else(|| {
            crate::Error::Internal(format!("no relocation for pointer encoding {:#x}", self.0))
        })
    }
}

/// How to run the target's GNU `as`, which only inline and module assembly need.
#[derive(Clone, Debug, Default)]
pub struct Assembler {
    /// Commands to try in order, such as `mips-linux-gnu-as`. The first that exists is used.
    pub programs: Vec<String>,
    /// Arguments that select the target, such as `--32` or `-EB`.
    pub arguments: Vec<String>,
    /// Its `.cfi_personality` and `.cfi_lsda` take only absolute pointers, whatever objects use.
    pub absolute_cfi_pointers: bool,
    /// Lines that bring the module's architecture and syntax back, after its own assembly and
    /// after each function that holds any.
    pub state: String,
    pub architectures: Architectures,
}

/// What becomes of `.arch`, `.arch_extension` and `.cpu`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Architectures {
    #[default]
    Obeyed,
    /// [`Assembler::arguments`] allow every instruction, and no directive could go back to that. So
    /// the directives stay only in assembly output.
    AllInObjects,
    /// The assembler always allows every instruction, until it is told otherwise.
    Ignored,
}

/// A section that describes the object, such as `.ARM.attributes` or `.note.gnu.property`.
#[derive(Clone, Debug)]
pub struct ExtraSection {
    pub name: &'static str,
    /// `sh_type`.
    pub kind: SectionType,
    pub flags: crate::SectionFlags,
    pub alignment: u32,
    pub entry_size: u32,
    pub bytes: Vec<u8>,
    /// Whether GNU `as` makes this section from the preamble, so that text leaves it out.
    pub made_by_assembler: bool,
}
