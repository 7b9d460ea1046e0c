//! Numbers an image's sections and symbols, and streams the file out.

use super::image::{Image, ImageSection, ImageSymbol, Place};
use crate::{Addends, Binding, Class, Endian, Error, GroupKind, SectionFlags};
use object::write::elf::{FileHeader, Rel, SectionHeader, SectionIndex, Sym, Writer};
use object::write::{StreamingBuffer, StringId};
use object::{Endianness, elf};
use std::io::Write;

/// A relocatable object is never mapped, so its sections need no more alignment in the file.
const LARGEST_FILE_ALIGNMENT: u64 = 64;

/// Where a section, its relocations or a group is in the file.
#[derive(Clone, Copy)]
struct Slot {
    index: SectionIndex,
    name: StringId,
    offset: usize,
}

#[derive(Clone, Copy)]
struct SectionSlots {
    contents: Slot,
    relocations: Option<Slot>,
}

struct GroupSlots {
    slot: Slot,
    /// Whether it is a comdat, and the indices of its sections.
    words: Vec<u32>,
    signature: u32,
}

/// The final index, name and file offset of everything that is written.
#[derive(Default)]
struct Plan {
    groups: Vec<Option<GroupSlots>>,
    sections: Vec<Option<SectionSlots>>,
    symbols: Vec<Sym>,
    /// The final index of each of the image's symbols, or zero.
    symbol_indices: Vec<u32>,
    first_global: u32,
}

/// The names that are not in the image, each a prefix and a name that is.
struct Prefixed(Vec<u8>);

impl Prefixed {
    fn new<'n>(prefix: &[u8], names: impl Iterator<Item = &'n [u8]>) -> Self {
        let mut bytes = Vec::new();
        for name in names {
            [prefix, name, b"\0"].iter().for_each(|part| bytes.extend_from_slice(part));
        }
        Self(bytes)
    }

    fn names(&self) -> impl Iterator<Item = &[u8]> {
        self.0.split(|&byte| byte == 0)
    }
}

impl ImageSymbol<'_> {
    fn is_written(&self) -> bool {
        self.needed
            || self.binding != Binding::Private
                && !matches!(self.place, Place::Undefined | Place::Renamed(_))
    }

    fn takes_private_prefix(&self) -> bool {
        self.needed && self.binding == Binding::Private && self.kind != elf::STT_SECTION
    }
}

impl ImageSection<'_> {
    fn file_alignment(&self) -> usize {
        self.alignment.min(LARGEST_FILE_ALIGNMENT) as usize
    }

    fn has_bytes(&self) -> bool {
        self.header.kind != elf::SHT_NOBITS
    }
}

impl Image<'_> {
    pub fn write(&self, output: &mut dyn Write) -> Result<(), Error> {
        let format = self.object.format;
        let relocated = self.sections.iter().filter(|section| !section.relocations.is_empty());
        let prefix: &[u8] = if self.is_rela() { b".rela" } else { b".rel" };
        let relocation_names =
            Prefixed::new(prefix, relocated.map(|section| &*section.header.name));
        let private = self.symbols.iter().filter(|symbol| symbol.takes_private_prefix());
        let private_names = Prefixed::new(b".L", private.map(|symbol| symbol.name));

        let endian =
            if format.endian == Endian::Big { Endianness::Big } else { Endianness::Little };
        let mut buffer = StreamingBuffer::new(output);
        let mut writer = Writer::new(endian, format.class == Class::Elf64, &mut buffer);
        let mut plan = Plan::default();
        self.number_sections(&mut writer, &mut plan, &relocation_names);
        self.number_symbols(&mut writer, &mut plan, &private_names);
        self.reserve(&mut writer, &mut plan);
        let header = FileHeader {
            os_abi: if self.uses_gnu_extensions() { elf::ELFOSABI_GNU } else { elf::ELFOSABI_NONE },
            abi_version: format.abi_version,
            e_type: elf::ET_REL,
            e_machine: format.machine,
            e_entry: 0,
            e_flags: format.flags,
        };
        writer.write_file_header(&header).map_err(|error| Error::Internal(error.to_string()))?;
        self.write_contents(&mut writer, &plan);
        self.write_headers(&mut writer, &plan);
        Ok(buffer.result()?)
    }

    fn is_rela(&self) -> bool {
        matches!(self.object.format.addends, Addends::Explicit)
    }

    fn uses_gnu_extensions(&self) -> bool {
        let mut sections = self.sections.iter().filter(|section| section.needed);
        sections.any(|section| section.header.flags.contains(SectionFlags::RETAIN))
            || self.symbols.iter().any(|symbol| symbol.kind == elf::STT_GNU_IFUNC)
    }

    /// Groups come before their sections, as the specification asks.
    fn number_sections<'w>(
        &'w self,
        writer: &mut Writer<'w>,
        plan: &mut Plan,
        names: &'w Prefixed,
    ) {
        let mut slot = |name: &'w [u8]| Slot {
            index: writer.reserve_section_index(),
            name: writer.add_section_name(name),
            offset: 0,
        };
        let mut has_members = vec![false; self.groups.len()];
        for section in self.sections.iter().filter(|section| section.needed) {
            if let Some(group) = section.header.group {
                has_members[group.0 as usize] = true;
            }
        }
        plan.groups.extend(self.groups.iter().zip(has_members).map(|(group, has_members)| {
            let flags = if group.kind == GroupKind::Comdat { elf::GRP_COMDAT } else { 0 };
            has_members.then(|| GroupSlots {
                slot: slot(b".group"),
                words: vec![flags],
                signature: 0,
            })
        }));
        let mut names = names.names();
        plan.sections.extend(self.sections.iter().map(|section| {
            let contents = section.needed.then(|| slot(&section.header.name))?;
            let name = if section.relocations.is_empty() { None } else { names.next() };
            let relocations = name.map(&mut slot);
            if let Some(group) =
                section.header.group.and_then(|id| plan.groups[id.0 as usize].as_mut())
            {
                group.words.push(contents.index.0);
                group.words.extend(relocations.map(|slot| slot.index.0));
            }
            Some(SectionSlots { contents, relocations })
        }));
    }

    /// Local symbols come before the others, as the specification asks.
    fn number_symbols<'w>(&'w self, writer: &mut Writer<'w>, plan: &mut Plan, names: &'w Prefixed) {
        writer.reserve_null_symbol_index();
        let Plan { groups, sections, symbols, symbol_indices, first_global } = plan;
        symbols.reserve(self.symbols.len());
        symbol_indices.resize(self.symbols.len(), 0);
        let mut add = |name: &'w [u8], symbol: Sym| {
            let name = (!name.is_empty()).then(|| writer.add_string(name));
            symbols.push(Sym { name, ..symbol });
            writer.reserve_symbol_index(symbol.section).0
        };
        let local = |st_info, section, st_shndx| Sym {
            name: None,
            section,
            st_info,
            st_other: 0,
            st_shndx,
            st_value: 0,
            st_size: 0,
        };
        let mut last_local = 0;
        if let Some(name) = &self.object.source_name {
            last_local = add(name, local(elf::STT_FILE, None, elf::SHN_ABS));
        }
        let signature = |name: &[u8]| {
            let index = self.by_name.get(name).map(|&index| index as usize);
            index.filter(|&index| self.symbols[index].is_written())
        };
        let mut signatures = Vec::new();
        for (group, slots) in self.groups.iter().zip(groups) {
            let Some(slots) = slots else { continue };
            match signature(&group.name) {
                Some(symbol) => signatures.push((slots, symbol)),
                None => {
                    last_local =
                        add(&group.name, local(elf::STT_NOTYPE, Some(slots.slot.index), 0));
                    slots.signature = last_local;
                }
            }
        }
        let written = self.symbols.iter().enumerate().filter(|(_, symbol)| symbol.is_written());
        let mut names = names.names();
        for (index, symbol) in written.clone().filter(|(_, symbol)| symbol.is_local()) {
            let private = if symbol.takes_private_prefix() { names.next() } else { None };
            last_local = add(private.unwrap_or(symbol.name), entry(symbol, sections));
            symbol_indices[index] = last_local;
        }
        *first_global = last_local + 1;
        for (index, symbol) in written.filter(|(_, symbol)| !symbol.is_local()) {
            symbol_indices[index] = add(symbol.name, entry(symbol, sections));
        }
        for (slots, symbol) in signatures {
            slots.signature = symbol_indices[symbol];
        }
    }

    fn reserve(&self, writer: &mut Writer<'_>, plan: &mut Plan) {
        writer.reserve_symtab_section_index();
        if writer.symtab_shndx_needed() {
            writer.reserve_symtab_shndx_section_index();
        }
        writer.reserve_strtab_section_index();
        writer.reserve_shstrtab_section_index();

        writer.reserve_file_header();
        for group in plan.groups.iter_mut().flatten() {
            group.slot.offset = writer.reserve(4 * group.words.len(), 4);
        }
        for (section, slots) in self.sections.iter().zip(&mut plan.sections) {
            let Some(SectionSlots { contents, relocations }) = slots else { continue };
            let size = if section.has_bytes() { section.contents.size() as usize } else { 0 };
            contents.offset = writer.reserve(size, section.file_alignment());
            if let Some(slot) = relocations {
                slot.offset = writer.reserve_relocations(section.relocations.len(), self.is_rela());
            }
        }
        writer.reserve_symtab();
        writer.reserve_symtab_shndx();
        writer.reserve_strtab();
        writer.reserve_shstrtab();
        writer.reserve_section_headers();
    }

    fn write_contents(&self, writer: &mut Writer<'_>, plan: &Plan) {
        for group in plan.groups.iter().flatten() {
            writer.pad_until(group.slot.offset);
            group.words.iter().for_each(|&word| writer.write_comdat_entry(SectionIndex(word)));
        }
        let is_rela = self.is_rela();
        for (section, slots) in self.sections.iter().zip(&plan.sections) {
            let Some(SectionSlots { contents, relocations }) = slots else { continue };
            writer.pad_until(contents.offset);
            if section.has_bytes() {
                section.contents.write(writer);
            }
            let Some(slot) = relocations else { continue };
            writer.pad_until(slot.offset);
            for relocation in &section.relocations {
                let entry = Rel {
                    r_offset: relocation.offset,
                    r_sym: relocation.symbol.map_or(0, |index| plan.symbol_indices[index as usize]),
                    r_type: relocation.kind,
                    r_addend: relocation.addend,
                };
                writer.write_relocation(is_rela, &entry);
            }
        }
        writer.write_null_symbol();
        plan.symbols.iter().for_each(|symbol| writer.write_symbol(symbol));
        writer.write_symtab_shndx();
        writer.write_strtab();
        writer.write_shstrtab();
    }

    fn write_headers(&self, writer: &mut Writer<'_>, plan: &Plan) {
        let symbol_table = writer.symtab_index();
        writer.write_null_section_header();
        for GroupSlots { slot, words, signature } in plan.groups.iter().flatten() {
            let signature = object::write::elf::SymbolIndex(*signature);
            let members = words.len() - 1;
            writer.write_comdat_section_header(
                slot.name,
                symbol_table,
                signature,
                slot.offset,
                members,
            );
        }
        let word = u64::from(self.object.format.class.pointer_size());
        let entry_size = word * if self.is_rela() { 3 } else { 2 };
        for (section, slots) in self.sections.iter().zip(&plan.sections) {
            let Some(SectionSlots { contents, relocations }) = slots else { continue };
            let header = &section.header;
            let link = section.link.and_then(|link| plan.sections[link as usize]);
            let in_group = if header.group.is_some() { elf::SHF_GROUP } else { 0 };
            let ordered = if link.is_some() { elf::SHF_LINK_ORDER } else { 0 };
            writer.write_section_header(&SectionHeader {
                name: Some(contents.name),
                sh_type: header.kind,
                sh_flags: (header.flags.bits() | in_group | ordered).into(),
                sh_addr: 0,
                sh_offset: contents.offset as u64,
                sh_size: section.contents.size(),
                sh_link: link.map_or(0, |link| link.contents.index.0),
                sh_info: 0,
                sh_addralign: section.alignment,
                sh_entsize: header.entry_size.into(),
            });
            let Some(slot) = relocations else { continue };
            writer.write_section_header(&SectionHeader {
                name: Some(slot.name),
                sh_type: if self.is_rela() { elf::SHT_RELA } else { elf::SHT_REL },
                sh_flags: (elf::SHF_INFO_LINK | in_group).into(),
                sh_addr: 0,
                sh_offset: slot.offset as u64,
                sh_size: section.relocations.len() as u64 * entry_size,
                sh_link: symbol_table.0,
                sh_info: contents.index.0,
                sh_addralign: word,
                sh_entsize: entry_size,
            });
        }
        writer.write_symtab_section_header(plan.first_global);
        writer.write_symtab_shndx_section_header();
        writer.write_strtab_section_header();
        writer.write_shstrtab_section_header();
    }
}

/// A symbol's entry, without its name.
fn entry(symbol: &ImageSymbol<'_>, sections: &[Option<SectionSlots>]) -> Sym {
    let binding = match symbol.binding {
        Binding::Private | Binding::Local => elf::STB_LOCAL,
        Binding::Global => elf::STB_GLOBAL,
        Binding::Weak => elf::STB_WEAK,
    };
    let (section, st_shndx) = match symbol.place {
        Place::Section(index) => (sections[index as usize].map(|slots| slots.contents.index), 0),
        Place::Common => (None, elf::SHN_COMMON),
        Place::Absolute => (None, elf::SHN_ABS),
        Place::Undefined | Place::Alias { .. } | Place::Renamed(_) => (None, elf::SHN_UNDEF),
    };
    Sym {
        name: None,
        section,
        st_info: binding << 4 | symbol.kind,
        st_other: symbol.other,
        st_shndx,
        st_value: symbol.value,
        st_size: symbol.size,
    }
}
