//! Merges the object that GNU `as` made of inline and module assembly.
//!
//! No offset or addend in its sections changes. One that has a hole joins ours, whose contents move
//! to the hole. The rest stay apart, as ELF lets several have one name. Only `.eh_frame` is appended
//! to ours, because GNU ld expects one. Its symbols join ours by name, and it has the last word on
//! each that it defines.
//!
//! For a module with an encoded `f` and an assembled `g` that calls it, both in `.text`:
//!
//! ```text
//! ours              the assembler's              merged
//! 0: f, 32 bytes    0: g, 16 bytes               0: g
//!                   16: f, a hole of 32 zeros    16: f, and its fixups move by 16
//! ```

use std::mem;
use std::ops::Range;

use mc::image::{Image, ImageFixup, ImageSymbol, Meaning, Place, SectionIndex, Slot, SymbolIndex};
use mc::object::Group;
use mc::{
    Binding, Error, FixupKind, GroupId, GroupKind, Section, SectionId, SymbolKind, Unwinding,
    Visibility,
};
use object::elf::RelocationType;
use object::read::elf::{FileHeader, Rel, Rela, SectionHeader, SectionTable, Sym, SymbolTable};
use object::{Endianness, elf};
use rustc_hash::{FxHashMap, FxHashSet};

use super::assemble::{Assembled, PROBES, Probe};
use super::frames;
use super::holes::LONE_HOLE;
use crate::elf::{Description, EH_FRAME, Header, Natives, STACK_NOTE};

/// What becomes of a section of the assembler's object.
#[derive(Clone, Copy)]
enum Fate<'o> {
    Dropped,
    Kept { section: SectionIndex, offset: u64 },
    Probes(&'o [u8]),
}

#[derive(Clone)]
struct Hole {
    section: SectionIndex,
    /// Where it lies in the assembler's section.
    range: Range<u64>,
}

struct Importer<'i, 'o, Elf: FileHeader> {
    description: &'i Description,
    image: &'i mut Image<'o>,
    natives: &'i mut Natives,
    /// Its relocations have their parts in another order.
    is_mips64el: bool,
    assembled: &'o Assembled,
    endian: Endianness,
    headers: SectionTable<'o, Elf>,
    /// By the index of the assembler's section.
    holes: FxHashMap<usize, Hole>,
    fates: Vec<Fate<'o>>,
    /// Our index for each of its symbols.
    symbols: Vec<Option<SymbolIndex>>,
    /// Those that it defines.
    kept: FxHashSet<SymbolIndex>,
    /// Our `.eh_frame`, if the assembler's pointers in it have been [made relative](frames).
    converted_frames: Option<(SectionIndex, frames::Conversion)>,
}

pub(crate) fn merge<'o>(
    description: &Description,
    assembled: &'o Assembled,
    image: &mut Image<'o>,
    natives: &mut Natives,
) -> Result<(), Error> {
    match image.object.model.pointer_size {
        4 => import::<elf::FileHeader32<Endianness>>(description, assembled, image, natives),
        _ => import::<elf::FileHeader64<Endianness>>(description, assembled, image, natives),
    }
}

fn without_group(flags: elf::SectionFlags) -> elf::SectionFlags {
    elf::SectionFlags(flags.0 & !elf::SHF_GROUP.0)
}

fn symbol_kind(kind: elf::SymbolType) -> SymbolKind {
    match kind {
        elf::STT_OBJECT | elf::STT_COMMON => SymbolKind::Object,
        elf::STT_FUNC => SymbolKind::Function,
        elf::STT_TLS => SymbolKind::ThreadLocal,
        elf::STT_GNU_IFUNC => SymbolKind::IndirectFunction,
        _ => SymbolKind::Unknown,
    }
}

fn unreadable(error: object::Error) -> Error {
    Error::Assembler(format!("the assembler's output is not an object for the target: {error}"))
}

fn import<'o, Elf: FileHeader<Endian = Endianness>>(
    description: &Description,
    assembled: &'o Assembled,
    image: &mut Image<'o>,
    natives: &mut Natives,
) -> Result<(), Error> {
    let header = Elf::parse(&*assembled.elf).map_err(unreadable)?;
    let endian = header.endian().map_err(unreadable)?;
    if header.e_machine(endian) != description.machine {
        return Err(Error::Assembler("the assembler makes objects for another target".into()));
    }
    let headers = header.sections(endian, &*assembled.elf).map_err(unreadable)?;
    let table = headers.symbols(endian, &*assembled.elf, elf::SHT_SYMTAB).map_err(unreadable)?;
    let mut importer = Importer {
        description,
        image,
        natives,
        is_mips64el: header.is_mips64el(endian),
        assembled,
        endian,
        headers,
        holes: FxHashMap::default(),
        fates: Vec::new(),
        symbols: Vec::new(),
        kept: FxHashSet::default(),
        converted_frames: None,
    };
    for (name, symbol) in &assembled.private_names {
        let index = importer.image.symbol(*symbol)?;
        importer.image.by_name.insert(name, index);
    }
    importer.import_all(&table).map_err(unreadable)
}

impl<'o, Elf: FileHeader<Endian = Endianness>> Importer<'_, 'o, Elf> {
    fn import_all(&mut self, table: &SymbolTable<'o, Elf>) -> object::Result<()> {
        self.find_holes(table)?;
        for (index, header) in self.headers.enumerate() {
            let fate = match self.holes.get(&index.0).cloned() {
                Some(hole) => self.fill(hole, header)?,
                None => self.import_section(header)?,
            };
            self.fates.push(fate);
        }
        let moved = self.holes.values().filter(|hole| hole.range.start > 0);
        let shifts: FxHashMap<_, _> = moved.map(|hole| (hole.section, hole.range.start)).collect();
        self.image.shift(&shifts);
        let later = shifts.keys().map(|&it| (it, mem::take(&mut self.image.section(it).fixups)));
        let later: Vec<_> = later.collect();

        for (index, symbol) in table.enumerate() {
            let section = table.symbol_section(self.endian, symbol, index)?;
            let name = table.symbol_name(self.endian, symbol)?;
            let imported = self.import_symbol(name, symbol, section.map(|index| index.0));
            self.symbols.push(imported);
        }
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
        for (section, relocations) in later {
            self.image.section(section).fixups.extend(relocations);
        }
        Ok(())
    }

    fn find_holes(&mut self, table: &SymbolTable<'o, Elf>) -> object::Result<()> {
        let (endian, image) = (self.endian, &*self.image);
        let hole = |section: SectionIndex, start: u64| Hole {
            section,
            range: start..start.saturating_add(image.sections[section as usize].contents.size()),
        };
        for (index, symbol) in table.enumerate() {
            let name = table.symbol_name(endian, symbol)?;
            if let Some(number) = name.strip_prefix(self.assembled.hole_prefix.as_bytes())
                && let Ok(section) = String::from_utf8_lossy(number).parse::<SectionIndex>()
                && (section as usize) < image.object.sections.len()
                && let Some(at) = table.symbol_section(endian, symbol, index)?
            {
                self.holes.insert(at.0, hole(section, symbol.st_value(endian).into()));
            }
        }
        // A linker expects one `.ARM.exidx` for each section of code, in the order of that code.
        for (index, header) in self.headers.enumerate() {
            if header.sh_type(endian) == elf::SHT_ARM_EXIDX
                && let Some(code) = self.holes.get(&header.link(endian).0)
                && let Some(ours) = image.companions.index(SectionId(code.section))
            {
                self.holes.insert(index.0, hole(ours.0, header.sh_size(endian).into()));
            }
        }
        Ok(())
    }

    /// Gives our section what the assembler's has around its hole.
    fn fill(&mut self, hole: Hole, header: &'o Elf::SectionHeader) -> object::Result<Fate<'o>> {
        let (endian, Range { start, end }) = (self.endian, hole.range);
        let bytes = header.data(endian, &*self.assembled.elf)?;
        let mut ours = self.natives.header(self.image, hole.section, self.description.machine);
        let section = self.image.section(hole.section);
        if !self.headers.section_name(endian, header)?.starts_with(LONE_HOLE.as_bytes()) {
            section.contents.prepend(bytes.get(..start as usize).unwrap_or_default(), start);
            section.contents.borrow(bytes.get(end as usize..).unwrap_or_default());
            let size: u64 = header.sh_size(endian).into();
            section.contents.zeros(size.saturating_sub(section.contents.size()));
            section.align(1);
            section.alignment = section.alignment.max(header.sh_addralign(endian).into());
            ours.flags |= without_group(header.sh_flags(endian));
            if ours.kind == elf::SHT_NOBITS {
                ours.kind = header.sh_type(endian);
            }
            let Section { kind, access, is_retained, .. } = ours.section(b"");
            section.header = Section { kind, access, is_retained, ..section.header.clone() };
            self.natives.headers.insert(hole.section, ours);
        }
        Ok(Fate::Kept { section: hole.section, offset: 0 })
    }

    fn fate(&self, section: usize) -> Fate<'o> {
        self.fates.get(section).copied().unwrap_or(Fate::Dropped)
    }

    fn import_section(&mut self, header: &'o Elf::SectionHeader) -> object::Result<Fate<'o>> {
        let endian = self.endian;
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
        let bytes = header.data(endian, &*self.assembled.elf)?;
        if name == PROBES.as_bytes() {
            return Ok(Fate::Probes(bytes));
        }
        if name == STACK_NOTE {
            self.image.executable_stack |= flags.contains(elf::SHF_EXECINSTR);
            return Ok(Fate::Dropped);
        }
        if self.description.extra_sections.iter().any(|extra| extra.name.as_bytes() == name) {
            return Ok(Fate::Dropped);
        }
        if let (EH_FRAME, Unwinding::Dwarf(_)) = (name, self.image.object.model.unwinding) {
            let section = self.image.eh_frame();
            let model = self.image.object.model;
            let contents = &mut self.image.section(section).contents;
            let (offset, start) = (contents.size(), contents.owned.len());
            contents.owned.extend_from_slice(bytes);
            let added = &mut contents.owned[start..];
            if self.assembled.has_absolute_frames {
                self.converted_frames = frames::make_relative(added, model).map(|it| (section, it));
            }
            return Ok(Fate::Kept { section, offset });
        }
        let flags = without_group(flags);
        let entry_size = u32::try_from(header.sh_entsize(endian).into()).unwrap_or(0);
        let index = self.natives.add_section(self.image, name, Header { kind, flags, entry_size });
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
        section: Option<usize>,
    ) -> Option<SymbolIndex> {
        let (kind, is_local) = (symbol.st_type(), symbol.is_local());
        let is_mapping = is_local && kind != elf::STT_FUNC && matches!(name, [b'$', _]);
        let mut value = symbol.st_value(self.endian).into();
        // The zeros of a hole look like data, but our own mapping symbols know better.
        if let Some(hole) = section.filter(|_| is_mapping).and_then(|it| self.holes.get(&it))
            && hole.range.contains(&value)
            && self.image.sections[hole.section as usize].mapping.is_some()
        {
            return None;
        }
        let place = match (section.map(|it| self.fate(it)), symbol.st_shndx(self.endian)) {
            (Some(Fate::Dropped | Fate::Probes(_)), _) => return None,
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
        *self.natives.others.entry(index).or_default() |= symbol.st_other();
        ours.visibility = match (ours.visibility, symbol.st_visibility()) {
            (Visibility::Default, elf::STV_HIDDEN) => Visibility::Hidden,
            (Visibility::Default, elf::STV_PROTECTED) => Visibility::Protected,
            (own, _) => own,
        };
        let kind = symbol_kind(kind);
        match symbol.st_bind() {
            elf::STB_WEAK => ours.binding = Binding::Weak,
            elf::STB_GNU_UNIQUE => ours.binding = Binding::Unique,
            elf::STB_LOCAL if !ours.is_local() => ours.binding = Binding::Local,
            elf::STB_LOCAL => {}
            _ if place != Place::Undefined && ours.is_local() => ours.binding = Binding::Global,
            _ => {}
        }
        if place == Place::Undefined {
            // Assembly may name a symbol only to have the linker bring it in.
            ours.needed |= known.is_none();
            ours.kind = ours.kind.max(kind);
        } else {
            self.kept.insert(index);
            (ours.place, ours.value, ours.kind) = (place, value, kind);
            ours.size = symbol.st_size(self.endian).into();
        }
        Some(index)
    }

    fn import_relocations(&mut self, header: &'o Elf::SectionHeader) -> object::Result<()> {
        let (endian, elf) = (self.endian, &*self.assembled.elf);
        let fate = self.fate(header.info_link(endian).0);
        for entry in header.rel(endian, elf)?.map_or(&[][..], |(entries, _)| entries) {
            let (offset, kind) =
                self.moved(fate, entry.r_offset(endian).into(), entry.r_type(endian));
            // A kind would promise an addend, and this one is somewhere in the bytes.
            self.import_relocation(fate, offset, Meaning::Foreign(kind.0), entry.r_sym(endian), 0);
        }
        for entry in header.rela(endian, elf)?.map_or(&[][..], |(entries, _)| entries) {
            let kind = entry.r_type(endian, self.is_mips64el);
            let (offset, kind) = self.moved(fate, entry.r_offset(endian).into(), kind);
            let kind = self.description.relocations.meaning_of(kind);
            let symbol = entry.r_sym(endian, self.is_mips64el);
            self.import_relocation(fate, offset, kind, symbol, entry.r_addend(endian).into());
        }
        Ok(())
    }

    /// The offset and the type of a relocation, which change only in converted frames.
    fn moved(&self, fate: Fate, offset: u64, kind: RelocationType) -> (u64, RelocationType) {
        match (fate, &self.converted_frames) {
            (Fate::Kept { section, .. }, Some((frames, conversion))) if section == *frames => {
                let (offset, is_pointer) = conversion.find(offset);
                let relative = (self.description.relocations.of)(FixupKind::RELATIVE_4);
                (offset, relative.filter(|_| is_pointer).unwrap_or(kind))
            }
            _ => (offset, kind),
        }
    }

    fn import_relocation(
        &mut self,
        fate: Fate<'o>,
        offset: u64,
        kind: Meaning,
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
                let (offset, slot) = (start + offset, Slot::default());
                let relocation = ImageFixup { offset, addend, kind, symbol, slot };
                image.section(section).fixups.push(relocation);
            }
            (Fate::Probes(bytes), Some(answer)) => {
                let model = image.object.model;
                let size = usize::from(model.pointer_size);
                let asked = match self.assembled.probes.get(offset as usize / size) {
                    Some(Probe::Global(global)) => *global,
                    Some(Probe::Runtime(name)) => image.named(name),
                    None => return,
                };
                let kind = image.symbols[asked as usize].kind;
                // A name that the assembler has kept means what it says.
                if asked != answer && !self.kept.contains(&asked) {
                    let in_place = bytes.get(offset as usize..).and_then(|rest| rest.get(..size));
                    let in_place = model.endian.read(in_place.unwrap_or_default());
                    let symbol = &mut image.symbols[asked as usize];
                    (symbol.place, symbol.value) =
                        (Place::Renamed(answer), addend as u64 | in_place);
                    if kind == SymbolKind::ThreadLocal {
                        image.symbols[answer as usize].kind = kind;
                    }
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
