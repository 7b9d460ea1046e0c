//! Numbers an image's sections and symbols, and hands them to a [`File`].

use std::cell::LazyCell;
use std::io::Write;

use mc::image::{Image, ImageSection, ImageSymbol, Place, SymbolIndex};
use mc::{Binding, Error, GroupKind, SectionKind, SymbolKind, Text, Visibility};
use object::elf::{self, SymbolInfo};
use object::write::elf::{SectionHeader, Sym};

use super::compressed;
use super::description::Description;
use super::file::{Body, File, Strings};
use super::header::{Header, Natives};
use crate::labels::label_prefix;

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

fn is_written(symbol: &ImageSymbol<'_>) -> bool {
    symbol.needed
        || symbol.binding != Binding::Private
            && !matches!(symbol.place, Place::Undefined | Place::Renamed(_))
}

/// A section's own, and that of its relocations.
fn header_count(section: &ImageSection<'_>) -> u32 {
    1 + u32::from(!section.fixups.is_empty())
}

pub(super) struct Writer<'w, 'o> {
    pub description: &'w Description,
    pub image: &'w Image<'o>,
    pub natives: &'w Natives,
}

impl Writer<'_, '_> {
    pub fn write(&self, output: &mut dyn Write) -> Result<(), Error> {
        let numbering = self.number_sections();
        let SymbolTable { entries, names, first_global, indices, signatures } =
            self.number_symbols(&numbering);
        let mut file = File::new(self.description, self.image.object.model);
        self.add_groups(&mut file, &numbering, &signatures)?;
        for (at, section) in (0..).zip(&self.image.sections).filter(|it| it.1.needed) {
            let header = self.natives.header(self.image, at, self.description.machine);
            add_section(
                &mut file,
                (self.image.object, section),
                header,
                numbering.sections[at as usize],
                &numbering,
                &indices,
            )?;
        }
        add_symbols(&mut file, numbering.symbol_table, entries, names, first_global)?;
        if let Some(globals) = &self.image.object.significant {
            add_significant(&mut file, numbering.symbol_table, globals, &indices)?;
        }
        let os_abi =
            if self.uses_gnu_extensions() { elf::ELFOSABI_GNU } else { elf::ELFOSABI_NONE };
        file.write(os_abi, output)
    }

    /// A symbol without its name.
    fn entry(&self, index: SymbolIndex, numbering: &Numbering) -> Sym {
        let symbol = &self.image.symbols[index as usize];
        let binding = match symbol.binding {
            Binding::Private | Binding::Local => elf::STB_LOCAL,
            Binding::Global => elf::STB_GLOBAL,
            Binding::Weak => elf::STB_WEAK,
            Binding::Unique => elf::STB_GNU_UNIQUE,
        };
        let kind = match symbol.kind {
            SymbolKind::Unknown => elf::STT_NOTYPE,
            SymbolKind::Object => elf::STT_OBJECT,
            SymbolKind::Function => elf::STT_FUNC,
            SymbolKind::Section => elf::STT_SECTION,
            SymbolKind::ThreadLocal => elf::STT_TLS,
            SymbolKind::IndirectFunction => elf::STT_GNU_IFUNC,
        };
        let mut st_other = elf::SymbolOther::default().with_visibility(match symbol.visibility {
            Visibility::Default => elf::STV_DEFAULT,
            Visibility::Hidden => elf::STV_HIDDEN,
            Visibility::Protected => elf::STV_PROTECTED,
        });
        if self.image.object.variant_callees.contains(&index) {
            st_other |= elf::STO_AARCH64_VARIANT_PCS;
        }
        st_other |= self.natives.others.get(&index).copied().unwrap_or_default();
        let (section, st_shndx) = match symbol.place {
            Place::Section(index) => (Some(numbering.sections[index as usize]), elf::SHN_UNDEF),
            Place::Common => (None, elf::SHN_COMMON),
            Place::Absolute => (None, elf::SHN_ABS),
            Place::Undefined | Place::Alias { .. } | Place::Renamed(_) => (None, elf::SHN_UNDEF),
        };
        let st_info = SymbolInfo::new(binding, kind);
        Sym {
            section,
            st_name: 0,
            st_info,
            st_other,
            st_shndx,
            st_value: symbol.value,
            st_size: symbol.size,
        }
    }

    fn uses_gnu_extensions(&self) -> bool {
        let mut sections = self.image.sections.iter().filter(|section| section.needed);
        sections.any(|section| section.header.is_retained)
            || self
                .image
                .symbols
                .iter()
                .any(|it| it.kind == SymbolKind::IndirectFunction || it.binding == Binding::Unique)
    }

    fn number_sections(&self) -> Numbering {
        let mut has_members = vec![false; self.image.groups.len()];
        let needed = self.image.sections.iter().filter(|section| section.needed);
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
        let sections =
            self.image.sections.iter().map(|it| take(it.needed, header_count(it))).collect();
        Numbering { groups, sections, symbol_table: next }
    }

    /// Each with its final index.
    fn written_sections<'s>(
        &'s self,
        numbering: &'s Numbering,
    ) -> impl Iterator<Item = (&'s ImageSection<'s>, u32)> {
        self.image.sections.iter().zip(numbering.sections.iter().copied()).filter(|it| it.0.needed)
    }

    fn number_symbols(&self, numbering: &Numbering) -> SymbolTable {
        let mut table = SymbolTable {
            entries: Vec::with_capacity(self.image.symbols.len()),
            names: Strings::new(),
            first_global: 0,
            indices: vec![0; self.image.symbols.len()],
            signatures: vec![0; self.image.groups.len()],
        };
        table.add(b"", b"", NULL_SYMBOL);
        if let Some(name) = &self.image.object.source_name {
            let st_info = SymbolInfo::new(elf::STB_LOCAL, elf::STT_FILE);
            table.add(b"", name, Sym { st_info, st_shndx: elf::SHN_ABS, ..NULL_SYMBOL });
        }
        let mut namesakes = Vec::new();
        for (at, (group, &index)) in self.image.groups.iter().zip(&numbering.groups).enumerate() {
            match self.image.by_name.get(&*group.name).map(|&symbol| symbol as usize) {
                _ if index == 0 => {}
                Some(symbol) if is_written(&self.image.symbols[symbol]) => {
                    namesakes.push((at, symbol))
                }
                _ => {
                    let symbol = Sym { section: Some(index), ..NULL_SYMBOL };
                    table.signatures[at] = table.add(b"", &group.name, symbol);
                }
            }
        }
        let labels = LazyCell::new(|| label_prefix(self.image.object));
        let (mut numbered, mut number) = (0u32, Text::default());
        for is_local in [true, false] {
            table.first_global = table.entries.len() as u32;
            for (at, symbol) in self.image.symbols.iter().enumerate() {
                if symbol.is_local() == is_local && is_written(symbol) {
                    let entry = self.entry(at as u32, numbering);
                    let is_label =
                        symbol.binding == Binding::Private && symbol.kind != SymbolKind::Section;
                    // Some loaders find even local symbols by their names, so no two share one.
                    table.indices[at] = if !is_label {
                        table.add(b"", symbol.name, entry)
                    } else if symbol.name.is_empty() && self.image.object.model.data.has_pairs {
                        // Assemblers call these so, and disassemblers pass over them.
                        table.add(b"", b".L0 ", entry)
                    } else if symbol.name.is_empty() || labels.1 {
                        number.0.clear();
                        write!(number, "{numbered}");
                        numbered += 1;
                        table.add(labels.0.as_bytes(), &number.0, entry)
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
        let mut words: Vec<_> =
            self.image.groups.iter().map(|group| vec![flags(group.kind)]).collect();
        for (section, index) in self.written_sections(numbering) {
            if let Some(group) = section.header.group {
                words[group.0 as usize].extend(index..index + header_count(section));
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
    (object, section): (&mc::Object<'_>, &'f ImageSection<'f>),
    native: Header,
    index: u32,
    numbering: &Numbering,
    symbol_indices: &'f [u32],
) -> Result<(), Error> {
    let ImageSection { header, fixups: relocations, .. } = section;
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
    let mut own = SectionHeader {
        sh_name: name.wrapping_add(prefix.len() as u32),
        sh_type: native.kind,
        sh_flags: native.flags | in_group | ordered,
        sh_link,
        sh_addralign: section.alignment,
        sh_entsize: native.entry_size.into(),
        ..SectionHeader::default()
    };
    let mut body = Body::Rope(&section.contents);
    if let Some(compression) = object.debug.compression
        && matches!(header.kind, SectionKind::Debug | SectionKind::DebugStrings)
        && let Some(bytes) =
            compressed::contents(&section.contents, section.alignment, compression, object.model)?
    {
        (body, own.sh_addralign) = (Body::Bytes(bytes), object.model.pointer_size.into());
        own.sh_flags |= elf::SHF_COMPRESSED;
    }
    file.add(own, body)?;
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

/// Adds LLVM's list of the symbols whose addresses matter.
fn add_significant(
    file: &mut File<'_>,
    symbol_table: u32,
    globals: &[u32],
    indices: &[u32],
) -> Result<(), Error> {
    const SHT_LLVM_ADDRSIG: elf::SectionType = elf::SectionType(0x6fff_4c03);
    let mut bytes = Vec::new();
    for index in globals.iter().map(|&global| indices[global as usize]).filter(|&it| it != 0) {
        leb128::write::unsigned(&mut bytes, index.into())?;
    }
    let header = SectionHeader {
        sh_name: file.section_names.add(b"", b".llvm_addrsig"),
        sh_type: SHT_LLVM_ADDRSIG,
        sh_flags: elf::SHF_EXCLUDE,
        sh_link: symbol_table,
        sh_addralign: 1,
        ..SectionHeader::default()
    };
    file.add(header, Body::Bytes(bytes))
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
