//! Numbers an image's sections and symbols, and hands them to a [`File`].

use super::file::{Body, File, Strings};
use super::image::{Image, ImageSection, ImageSymbol, Place};
use crate::{Binding, Error, GroupKind, SectionFlags, Text};
use object::elf::{self, SymbolInfo};
use object::write::elf::{SectionHeader, Sym};
use std::cell::LazyCell;
use std::io::Write;

const NULL_SYMBOL: Sym = Sym {
    section: None,
    st_name: 0,
    st_info: SymbolInfo(0),
    st_other: elf::SymbolOther(0),
    st_shndx: elf::SHN_UNDEF,
    st_value: 0,
    st_size: 0,
};

/// The final indices of sections. What is not written has zero.
///
/// Groups come first, as the specification asks. A section's relocations directly follow it.
struct Numbering {
    groups: Vec<u32>,
    sections: Vec<u32>,
    /// It follows all of those.
    symbol_table: u32,
}

/// Local symbols come before the others, as the specification asks.
struct SymbolTable {
    entries: Vec<Sym>,
    names: Strings,
    first_global: u32,
    /// The final index of each of the image's symbols, or zero.
    indices: Vec<u32>,
    /// The same for the symbol that names each group.
    signatures: Vec<u32>,
}

impl SymbolTable {
    fn add(&mut self, prefix: &[u8], name: &[u8], symbol: Sym) -> u32 {
        self.entries.push(Sym { st_name: self.names.add(prefix, name), ..symbol });
        self.entries.len() as u32 - 1
    }
}

impl ImageSymbol<'_> {
    fn is_written(&self) -> bool {
        self.needed
            || self.binding != Binding::Private
                && !matches!(self.place, Place::Undefined | Place::Renamed(_))
    }

    /// Without its name.
    fn entry(&self, numbering: &Numbering) -> Sym {
        let binding = match self.binding {
            Binding::Private | Binding::Local => elf::STB_LOCAL,
            Binding::Global => elf::STB_GLOBAL,
            Binding::Weak => elf::STB_WEAK,
            Binding::Unique => elf::STB_GNU_UNIQUE,
        };
        let (section, st_shndx) = match self.place {
            Place::Section(index) => (Some(numbering.sections[index as usize]), elf::SHN_UNDEF),
            Place::Common => (None, elf::SHN_COMMON),
            Place::Absolute => (None, elf::SHN_ABS),
            Place::Undefined | Place::Alias { .. } | Place::Renamed(_) => (None, elf::SHN_UNDEF),
        };
        Sym {
            section,
            st_name: 0,
            st_info: SymbolInfo::new(binding, self.kind),
            st_other: self.other,
            st_shndx,
            st_value: self.value,
            st_size: self.size,
        }
    }
}

impl ImageSection<'_> {
    /// Its own, and that of its relocations.
    fn header_count(&self) -> u32 {
        1 + u32::from(!self.relocations.is_empty())
    }
}

impl Image<'_> {
    pub fn write(&self, output: &mut dyn Write) -> Result<(), Error> {
        let numbering = self.number_sections();
        let SymbolTable { entries, names, first_global, indices, signatures } =
            self.number_symbols(&numbering);
        let mut file = File::new(self.object.format);
        self.add_groups(&mut file, &numbering, &signatures)?;
        for (section, index) in self.written_sections(&numbering) {
            add_section(&mut file, section, index, &numbering, &indices)?;
        }
        add_symbols(&mut file, numbering.symbol_table, entries, names, first_global)?;
        let os_abi =
            if self.uses_gnu_extensions() { elf::ELFOSABI_GNU } else { elf::ELFOSABI_NONE };
        file.write(os_abi, output)
    }

    fn uses_gnu_extensions(&self) -> bool {
        let mut sections = self.sections.iter().filter(|section| section.needed);
        sections.any(|section| section.header.flags.contains(SectionFlags::RETAIN))
            || self
                .symbols
                .iter()
                .any(|it| it.kind == elf::STT_GNU_IFUNC || it.binding == Binding::Unique)
    }

    fn number_sections(&self) -> Numbering {
        let mut has_members = vec![false; self.groups.len()];
        let needed = self.sections.iter().filter(|section| section.needed);
        for group in needed.filter_map(|section| section.header.group) {
            has_members[group.0 as usize] = true;
        }
        let mut next = 1;
        let mut take = |is_written: bool, count: u32| {
            if !is_written {
                return 0;
            }
            next += count;
            next - count
        };
        let groups = has_members.into_iter().map(|has_members| take(has_members, 1)).collect();
        let sections = self.sections.iter().map(|it| take(it.needed, it.header_count())).collect();
        Numbering { groups, sections, symbol_table: next }
    }

    /// Each with its final index.
    fn written_sections<'s>(
        &'s self,
        numbering: &'s Numbering,
    ) -> impl Iterator<Item = (&'s ImageSection<'s>, u32)> {
        self.sections.iter().zip(numbering.sections.iter().copied()).filter(|it| it.0.needed)
    }

    fn number_symbols(&self, numbering: &Numbering) -> SymbolTable {
        let mut table = SymbolTable {
            entries: Vec::with_capacity(self.symbols.len()),
            names: Strings::new(),
            first_global: 0,
            indices: vec![0; self.symbols.len()],
            signatures: vec![0; self.groups.len()],
        };
        table.add(b"", b"", NULL_SYMBOL);
        if let Some(name) = &self.object.source_name {
            let st_info = SymbolInfo::new(elf::STB_LOCAL, elf::STT_FILE);
            table.add(b"", name, Sym { st_info, st_shndx: elf::SHN_ABS, ..NULL_SYMBOL });
        }
        let mut namesakes = Vec::new();
        for (at, (group, &index)) in self.groups.iter().zip(&numbering.groups).enumerate() {
            match self.by_name.get(&*group.name).map(|&symbol| symbol as usize) {
                _ if index == 0 => {}
                Some(symbol) if self.symbols[symbol].is_written() => namesakes.push((at, symbol)),
                _ => {
                    let symbol = Sym { section: Some(index), ..NULL_SYMBOL };
                    table.signatures[at] = table.add(b"", &group.name, symbol);
                }
            }
        }
        let label_prefix = LazyCell::new(|| self.object.label_prefix());
        let (mut numbered, mut number) = (0u32, Text::default());
        for is_local in [true, false] {
            table.first_global = table.entries.len() as u32;
            for (at, symbol) in self.symbols.iter().enumerate() {
                if symbol.is_local() == is_local && symbol.is_written() {
                    let entry = symbol.entry(numbering);
                    let is_label =
                        symbol.binding == Binding::Private && symbol.kind != elf::STT_SECTION;
                    // Some loaders find even local symbols by their names, so no two share one.
                    table.indices[at] = if !is_label {
                        table.add(b"", symbol.name, entry)
                    } else if symbol.name.is_empty() || label_prefix.1 {
                        number.0.clear();
                        write!(number, "{numbered}");
                        numbered += 1;
                        table.add(label_prefix.0.as_bytes(), &number.0, entry)
                    } else {
                        table.add(b".L", symbol.name, entry)
                    };
                }
            }
        }
        for (group, symbol) in namesakes {
            table.signatures[group] = table.indices[symbol];
        }
        table
    }

    fn add_groups(
        &self,
        file: &mut File<'_>,
        numbering: &Numbering,
        signatures: &[u32],
    ) -> Result<(), Error> {
        let flags = |kind| if kind == GroupKind::Comdat { elf::GRP_COMDAT.0 } else { 0 };
        let mut words: Vec<_> = self.groups.iter().map(|group| vec![flags(group.kind)]).collect();
        for (section, index) in self.written_sections(numbering) {
            if let Some(group) = section.header.group {
                words[group.0 as usize].extend(index..index + section.header_count());
            }
        }
        let mut name = None;
        for (words, &sh_info) in words.into_iter().zip(signatures).filter(|it| it.0.len() > 1) {
            let header = SectionHeader {
                sh_name: *name.get_or_insert_with(|| file.section_names.add(b"", b".group")),
                sh_link: numbering.symbol_table,
                sh_info,
                ..file.encoder.comdat_section_header()
            };
            file.add(header, Body::Words(words))?;
        }
        Ok(())
    }
}

/// Adds the section that is to have `index`, and its relocations.
fn add_section<'f>(
    file: &mut File<'f>,
    section: &'f ImageSection<'f>,
    index: u32,
    numbering: &Numbering,
    symbol_indices: &'f [u32],
) -> Result<(), Error> {
    let ImageSection { header, relocations, .. } = section;
    let prefix: &[u8] = match file.is_rela {
        _ if relocations.is_empty() => b"",
        true => b".rela",
        false => b".rel",
    };
    let name = file.section_names.add(prefix, &header.name);
    let sh_link = section.link.map_or(0, |link| numbering.sections[link as usize]);
    let flag = |is_set, flag| if is_set { flag } else { elf::SectionFlags(0) };
    let in_group = flag(header.group.is_some(), elf::SHF_GROUP);
    let ordered = flag(sh_link != 0, elf::SHF_LINK_ORDER);
    let own = SectionHeader {
        sh_name: name.wrapping_add(prefix.len() as u32),
        sh_type: header.kind,
        sh_flags: elf::SectionFlags(header.flags.bits()) | in_group | ordered,
        sh_link,
        sh_addralign: section.alignment,
        sh_entsize: header.entry_size.into(),
        ..SectionHeader::default()
    };
    file.add(own, Body::Contents(&section.contents))?;
    if relocations.is_empty() {
        return Ok(());
    }
    let header = SectionHeader {
        sh_name: name,
        sh_flags: elf::SHF_INFO_LINK | in_group,
        sh_link: numbering.symbol_table,
        sh_info: index,
        ..file.encoder.relocation_section_header(file.is_rela)
    };
    file.add(header, Body::Relocations(relocations, symbol_indices))
}

/// Adds the symbol table, which is to have `index`, and the tables that it needs.
fn add_symbols(
    file: &mut File<'_>,
    index: u32,
    entries: Vec<Sym>,
    names: Strings,
    first_global: u32,
) -> Result<(), Error> {
    let encoder = file.encoder;
    let mut add = |name: &[u8], header, body| {
        let sh_name = file.section_names.add(b"", name);
        file.add(SectionHeader { sh_name, ..header }, body)
    };
    // A symbol has 16 bits for its section. A larger index goes in a parallel table.
    let large_index = |symbol: &Sym| symbol.section.filter(|&it| it >= elf::SHN_LORESERVE.into());
    let large_indices = (entries.iter().any(|symbol| large_index(symbol).is_some()))
        .then(|| entries.iter().map(|symbol| large_index(symbol).unwrap_or(0)).collect());
    let names_index = index + 1 + u32::from(large_indices.is_some());
    let header = encoder.symtab_section_header(names_index, first_global);
    add(b".symtab", header, Body::Symbols(entries))?;
    if let Some(words) = large_indices {
        add(b".symtab_shndx", encoder.symtab_shndx_section_header(index), Body::Words(words))?;
    }
    add(b".strtab", encoder.strtab_section_header(), Body::Strings(names))
}
