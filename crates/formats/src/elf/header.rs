//! The types and flags of sections, to and from their kinds.

use mc::image::{Image, SectionIndex, SymbolIndex};
use mc::{Access, Section, SectionKind};
use object::elf::{self, Machine, SectionFlags, SectionType};
use rustc_hash::FxHashMap;

/// LLVM's "Extensions", under "ELF-Dependent".
const SHT_LLVM_LINKER_OPTIONS: SectionType = SectionType(0x6fff_4c01);
/// `SHF_X86_64_LARGE`.
pub(crate) const SHF_LARGE: SectionFlags = SectionFlags(0x1000_0000);

/// `SHF_ARM_PURECODE`.
const SHF_PURECODE: SectionFlags = SectionFlags(0x2000_0000);

/// What a section's header says of its contents. The flags for groups and link order are not here.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    pub kind: SectionType,
    pub flags: SectionFlags,
    pub entry_size: u32,
}

impl Header {
    pub(crate) fn of(section: &Section<'_>, machine: Machine) -> Self {
        let kind = match section.kind {
            SectionKind::Zeros => elf::SHT_NOBITS,
            SectionKind::EarlyConstructors => elf::SHT_PREINIT_ARRAY,
            SectionKind::Constructors => elf::SHT_INIT_ARRAY,
            SectionKind::Destructors => elf::SHT_FINI_ARRAY,
            SectionKind::Note => elf::SHT_NOTE,
            SectionKind::Frames if machine == elf::EM_X86_64 => elf::SHT_X86_64_UNWIND,
            SectionKind::UnwindIndex => elf::SHT_ARM_EXIDX,
            SectionKind::Debug | SectionKind::DebugStrings if machine == elf::EM_MIPS => {
                elf::SHT_MIPS_DWARF
            }
            SectionKind::LinkerOptions => SHT_LLVM_LINKER_OPTIONS,
            SectionKind::Libraries => elf::SHT_LLVM_DEPENDENT_LIBRARIES,
            _ => elf::SHT_PROGBITS,
        };
        let (none, strings) = (SectionFlags(0), elf::SHF_MERGE | elf::SHF_STRINGS);
        let (merging, entry_size) = match section.kind {
            SectionKind::Strings(size) => (strings, size),
            SectionKind::DebugStrings | SectionKind::Libraries => (strings, 1),
            SectionKind::Constants(size) => (elf::SHF_MERGE, size),
            _ => (none, 0),
        };
        let access = match section.access {
            Access::Excluded => elf::SHF_EXCLUDE,
            Access::Unloaded => none,
            Access::Read => elf::SHF_ALLOC,
            Access::Write => elf::SHF_ALLOC | elf::SHF_WRITE,
            Access::Execute => elf::SHF_ALLOC | elf::SHF_EXECINSTR,
            Access::Thread => elf::SHF_ALLOC | elf::SHF_WRITE | elf::SHF_TLS,
        };
        let large = if section.is_large { SHF_LARGE } else { none };
        let retained = if section.is_retained { elf::SHF_GNU_RETAIN } else { none };
        let pure = if section.is_execute_only { SHF_PURECODE } else { none };
        Self { kind, flags: merging | access | large | pure | retained, entry_size }
    }

    /// The nearest description in no format's terms.
    pub(crate) fn section(self, name: &[u8]) -> Section<'_> {
        let has = |flag| self.flags.contains(flag);
        let kind = match self.kind {
            elf::SHT_NOBITS => SectionKind::Zeros,
            _ if has(elf::SHF_MERGE) && has(elf::SHF_STRINGS) => {
                SectionKind::Strings(self.entry_size)
            }
            _ if has(elf::SHF_MERGE) => SectionKind::Constants(self.entry_size),
            elf::SHT_PREINIT_ARRAY => SectionKind::EarlyConstructors,
            elf::SHT_INIT_ARRAY => SectionKind::Constructors,
            elf::SHT_FINI_ARRAY => SectionKind::Destructors,
            elf::SHT_NOTE => SectionKind::Note,
            _ => SectionKind::Bytes,
        };
        let access = [
            (elf::SHF_EXCLUDE, Access::Excluded),
            (elf::SHF_TLS, Access::Thread),
            (elf::SHF_ALLOC | elf::SHF_EXECINSTR, Access::Execute),
            (elf::SHF_ALLOC | elf::SHF_WRITE, Access::Write),
            (elf::SHF_ALLOC, Access::Read),
        ];
        let access =
            access.into_iter().find(|row| has(row.0)).map_or(Access::Unloaded, |row| row.1);
        Section { is_retained: has(elf::SHF_GNU_RETAIN), ..Section::new(name, kind, access) }
    }
}

/// What only ELF can say of an image's sections and symbols, for those that came to it as ELF.
#[derive(Default)]
pub(crate) struct Natives {
    pub headers: FxHashMap<SectionIndex, Header>,
    /// `st_other`.
    pub others: FxHashMap<SymbolIndex, elf::SymbolOther>,
}

impl Natives {
    pub fn add_section<'o>(
        &mut self,
        image: &mut Image<'o>,
        name: &'o [u8],
        header: Header,
    ) -> SectionIndex {
        let index = image.add_section(header.section(name));
        self.headers.insert(index, header);
        index
    }

    pub fn header(&self, image: &Image<'_>, index: SectionIndex, machine: Machine) -> Header {
        let own = || Header::of(&image.sections[index as usize].header, machine);
        self.headers.get(&index).copied().unwrap_or_else(own)
    }
}
