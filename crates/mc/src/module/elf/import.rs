//! Merges the object that GNU `as` made of inline and module assembly.
//!
//! Its sections stay whole and apart, as ELF lets several have one name, so no offset or addend in
//! them changes. Only `.eh_frame` is appended to ours, because GNU ld expects one. Its symbols join
//! ours by name, and whatever lies in a stand-in's section moves to the symbol it stands for.

use super::image::{Field, Image, ImageRelocation, ImageSymbol, Place, SectionIndex, SymbolIndex};
use super::place::STACK_NOTE;
use super::unwind::EH_FRAME;
use crate::module::assembly::{Assembled, PROBES, STAND_IN};
use crate::module::description::Group;
use crate::{Binding, Class, Error, GroupId, GroupKind, Section, SectionFlags, Unwinding};
use object::read::elf::{FileHeader, Rel, Rela, SectionHeader, SectionTable, Sym, SymbolTable};
use object::{Endianness, elf};
use rustc_hash::FxHashMap;

/// What becomes of a section of the assembler's object.
#[derive(Clone, Copy)]
enum Fate {
    Dropped,
    Kept { section: SectionIndex, offset: u64 },
    StandsFor(SymbolIndex),
    Probes,
}

struct Importer<'i, 'o, Elf: FileHeader> {
    image: &'i mut Image<'o>,
    assembled: &'o Assembled,
    endian: Endianness,
    headers: SectionTable<'o, Elf>,
    fates: Vec<Fate>,
    /// Our index for each of its symbols.
    symbols: Vec<Option<SymbolIndex>>,
    /// The value of each stand-in, which is not zero for a Thumb function.
    stand_in_values: FxHashMap<SymbolIndex, u64>,
}

impl<'o> Image<'o> {
    pub fn import(&mut self, assembled: &'o Assembled) -> Result<(), Error> {
        match self.object.format.class {
            Class::Elf32 => import::<elf::FileHeader32<Endianness>>(self, assembled),
            Class::Elf64 => import::<elf::FileHeader64<Endianness>>(self, assembled),
        }
    }
}

fn unreadable(error: object::Error) -> Error {
    Error::Assembler(format!("the assembler's output is not an object for the target: {error}"))
}

fn import<'o, Elf: FileHeader<Endian = Endianness>>(
    image: &mut Image<'o>,
    assembled: &'o Assembled,
) -> Result<(), Error> {
    let header = Elf::parse(&*assembled.elf).map_err(unreadable)?;
    let endian = header.endian().map_err(unreadable)?;
    if header.e_machine(endian) != image.object.format.machine {
        return Err(Error::Assembler("the assembler makes objects for another target".into()));
    }
    let headers = header.sections(endian, &*assembled.elf).map_err(unreadable)?;
    let table = headers.symbols(endian, &*assembled.elf, elf::SHT_SYMTAB).map_err(unreadable)?;
    let mut importer = Importer {
        image,
        assembled,
        endian,
        headers,
        fates: Vec::new(),
        symbols: Vec::new(),
        stand_in_values: FxHashMap::default(),
    };
    let stand_ins = assembled.stand_ins.iter().map(|&symbol| importer.image.symbol(symbol));
    let stand_ins = stand_ins.collect::<Result<Vec<_>, _>>()?;
    for (name, symbol) in &assembled.private_names {
        let index = importer.image.symbol(*symbol)?;
        importer.image.by_name.insert(name, index);
    }
    importer.import_all(&stand_ins, &table).map_err(unreadable)
}

impl<'o, Elf: FileHeader<Endian = Endianness>> Importer<'_, 'o, Elf> {
    fn import_all(
        &mut self,
        stand_ins: &[SymbolIndex],
        table: &SymbolTable<'o, Elf>,
    ) -> object::Result<()> {
        for header in self.headers.iter() {
            let fate = self.import_section(header, stand_ins)?;
            self.fates.push(fate);
        }
        for (index, symbol) in table.enumerate() {
            let section = table.symbol_section(self.endian, symbol, index)?;
            let name = table.symbol_name(self.endian, symbol)?;
            let imported =
                self.import_symbol(name, symbol, section.map(|index| self.fate(index.0)));
            self.symbols.push(imported);
        }
        self.measure_aliases(table);
        for (index, header) in self.headers.enumerate() {
            self.import_relocations(header)?;
            self.import_group(header, table)?;
            if header.sh_flags(self.endian).contains(elf::SHF_LINK_ORDER)
                && let Fate::Kept { section, .. } = self.fate(index.0)
                && let Fate::Kept { section: link, .. } = self.fate(header.link(self.endian).0)
            {
                self.image.section(section).link = Some(link);
            }
        }
        Ok(())
    }

    /// Makes the value of each alias of a stand-in an offset from that stand-in.
    fn measure_aliases(&mut self, table: &SymbolTable<'o, Elf>) {
        for (symbol, &index) in table.iter().zip(&self.symbols) {
            let Some(index) = index.filter(|_| symbol.st_type() != elf::STT_SECTION) else {
                continue;
            };
            let ours = &mut self.image.symbols[index as usize];
            if let Place::Alias { target, takes_size } = &mut ours.place
                && !self.stand_in_values.contains_key(&index)
                && let Some(base) = self.stand_in_values.get(target)
            {
                ours.value = ours.value.wrapping_sub(*base);
                *takes_size = ours.value == 0 && ours.size == 0;
            }
        }
    }

    fn fate(&self, section: usize) -> Fate {
        self.fates.get(section).copied().unwrap_or(Fate::Dropped)
    }

    fn import_section(
        &mut self,
        header: &'o Elf::SectionHeader,
        stand_ins: &[SymbolIndex],
    ) -> object::Result<Fate> {
        let (endian, format) = (self.endian, self.image.object.format);
        let (name, kind) = (self.headers.section_name(endian, header)?, header.sh_type(endian));
        let flags = header.sh_flags(endian);
        if let elf::SHT_NULL
        | elf::SHT_SYMTAB
        | elf::SHT_SYMTAB_SHNDX
        | elf::SHT_STRTAB
        | elf::SHT_REL
        | elf::SHT_RELA
        | elf::SHT_GROUP = kind
        {
            return Ok(Fate::Dropped);
        }
        let number =
            name.strip_prefix(STAND_IN.as_bytes()).and_then(|rest| str::from_utf8(rest).ok());
        if let Some(&symbol) =
            number.and_then(|number| stand_ins.get(number.parse::<usize>().ok()?))
        {
            return Ok(Fate::StandsFor(symbol));
        }
        if name == PROBES.as_bytes() {
            return Ok(Fate::Probes);
        }
        if name == STACK_NOTE {
            self.image.executable_stack |= flags.contains(elf::SHF_EXECINSTR);
            return Ok(Fate::Dropped);
        }
        if format.extra_sections.iter().any(|extra| extra.name.as_bytes() == name) {
            return Ok(Fate::Dropped);
        }
        let bytes = header.data(endian, &*self.assembled.elf)?;
        if let (EH_FRAME, Unwinding::Dwarf(dwarf)) = (name, &format.unwinding) {
            let section = self.image.eh_frame(dwarf);
            let contents = &mut self.image.section(section).contents;
            let offset = contents.size();
            contents.owned.extend_from_slice(bytes);
            return Ok(Fate::Kept { section, offset });
        }
        let flags = SectionFlags::from_bits_retain(flags.0 & !elf::SHF_GROUP.0);
        let entry_size = header.sh_entsize(endian).into() as u32;
        let index =
            self.image.add_section(Section { entry_size, ..Section::new(name, kind, flags) });
        let section = self.image.section(index);
        let size = header.sh_size(endian).into();
        section.alignment = header.sh_addralign(endian).into().max(1);
        section.needed = size > 0;
        section.contents.borrow(bytes);
        section.contents.zeros(size - bytes.len() as u64);
        Ok(Fate::Kept { section: index, offset: 0 })
    }

    fn import_symbol(
        &mut self,
        name: &'o [u8],
        symbol: &Elf::Sym,
        fate: Option<Fate>,
    ) -> Option<SymbolIndex> {
        let (kind, is_local) = (symbol.st_type(), symbol.is_local());
        let is_mapping = is_local && kind != elf::STT_FUNC && matches!(name, [b'$', _]);
        let mut value = symbol.st_value(self.endian).into();
        let place = match (fate, symbol.st_shndx(self.endian)) {
            (Some(Fate::Dropped | Fate::Probes), _) => return None,
            (Some(Fate::StandsFor(target)), _) if kind == elf::STT_SECTION => return Some(target),
            (Some(Fate::StandsFor(_)), _) if is_mapping => return None,
            (Some(Fate::StandsFor(target)), _) => Place::Alias { target, takes_size: true },
            (Some(Fate::Kept { section, offset }), _) => {
                if kind == elf::STT_SECTION && offset == 0 {
                    return Some(self.image.section_symbol(section));
                }
                self.image.section(section).needed = true;
                value += offset;
                Place::Section(section)
            }
            (None, _) if kind == elf::STT_FILE || name.is_empty() => return None,
            (None, elf::SHN_ABS) => Place::Absolute,
            (None, elf::SHN_UNDEF) => Place::Undefined,
            (None, _) => Place::Common,
        };
        if kind == elf::STT_SECTION {
            return Some(self.image.add_label(place, value));
        }
        let known = self.image.by_name.get(name).copied();
        let index = match (known, name.strip_prefix(b".L")) {
            (Some(index), _) if !is_mapping => index,
            (_, Some(rest)) if is_local => {
                self.image.add_symbol(ImageSymbol::new(rest, Binding::Private, place, value))
            }
            _ if is_local => {
                self.image.add_symbol(ImageSymbol::new(name, Binding::Local, place, value))
            }
            _ => self.image.named(name),
        };
        let ours = &mut self.image.symbols[index as usize];
        ours.other |= symbol.st_other();
        match symbol.st_bind() {
            elf::STB_WEAK => ours.binding = Binding::Weak,
            elf::STB_LOCAL if !ours.is_local() => ours.binding = Binding::Local,
            elf::STB_LOCAL => {}
            _ if place != Place::Undefined && ours.is_local() => ours.binding = Binding::Global,
            _ => {}
        }
        if place == Place::Undefined {
            // Assembly may name a symbol only to have the linker bring it in.
            ours.needed |= known.is_none();
            ours.kind = ours.kind.max(kind);
        } else if matches!(place, Place::Alias { target, .. } if target == index) {
            self.stand_in_values.insert(index, value);
        } else {
            (ours.place, ours.value, ours.kind) = (place, value, kind);
            ours.size = symbol.st_size(self.endian).into();
        }
        Some(index)
    }

    fn import_relocations(&mut self, header: &'o Elf::SectionHeader) -> object::Result<()> {
        let (endian, elf) = (self.endian, &*self.assembled.elf);
        let fate = self.fate(header.info_link(endian).0);
        for entry in header.rel(endian, elf)?.map_or(&[][..], |(entries, _)| entries) {
            let offset = entry.r_offset(endian).into();
            self.import_relocation(fate, offset, entry.r_type(endian), entry.r_sym(endian), 0);
        }
        for entry in header.rela(endian, elf)?.map_or(&[][..], |(entries, _)| entries) {
            let (offset, addend) = (entry.r_offset(endian).into(), entry.r_addend(endian).into());
            let (kind, symbol) = (entry.r_type(endian, false), entry.r_sym(endian, false));
            self.import_relocation(fate, offset, kind, symbol, addend);
        }
        Ok(())
    }

    fn import_relocation(
        &mut self,
        fate: Fate,
        offset: u64,
        kind: elf::RelocationType,
        symbol: u32,
        addend: i64,
    ) {
        let symbol = self.symbols.get(symbol as usize).copied().flatten();
        let image = &mut *self.image;
        match (fate, symbol) {
            (Fate::Kept { section, offset: start }, _) => {
                if let Some(Place::Section(target)) =
                    symbol.map(|at| image.symbols[at as usize].place)
                {
                    image.section(target).needed = true;
                }
                let (offset, field) = (start + offset, Field::default());
                let relocation = ImageRelocation { offset, addend, kind, symbol, field };
                image.section(section).relocations.push(relocation);
            }
            (Fate::Probes, Some(answer)) => {
                let probe = offset / u64::from(image.object.format.class.pointer_size());
                let asked = self.assembled.probes[probe as usize];
                let place = &mut image.symbols[asked as usize].place;
                if asked != answer && *place == Place::Undefined {
                    *place = Place::Renamed(answer);
                }
            }
            _ => {}
        }
    }

    fn import_group(
        &mut self,
        header: &'o Elf::SectionHeader,
        table: &SymbolTable<'o, Elf>,
    ) -> object::Result<()> {
        let endian = self.endian;
        let Some((flags, members)) = header.group(endian, &*self.assembled.elf)? else {
            return Ok(());
        };
        let index = object::SymbolIndex(header.sh_info(endian) as usize);
        let signature = table.symbol(index)?;
        let name = match table.symbol_section(endian, signature, index)? {
            Some(section) if signature.st_type() == elf::STT_SECTION => {
                self.headers.section_name(endian, self.headers.section(section)?)?
            }
            _ => table.symbol_name(endian, signature)?,
        };
        let known = &self.image.object.group_ids;
        let group = known.get(name).copied().unwrap_or_else(|| {
            let is_comdat = flags.contains(elf::GRP_COMDAT);
            let kind = if is_comdat { GroupKind::Comdat } else { GroupKind::NoDeduplicate };
            self.image.groups.to_mut().push(Group { name: name.into(), kind });
            GroupId(self.image.groups.len() as u32 - 1)
        });
        for member in members {
            if let Fate::Kept { section, .. } = self.fate(member.get(endian) as usize) {
                self.image.section(section).header.group = Some(group);
            }
        }
        Ok(())
    }
}
