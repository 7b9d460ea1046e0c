//! Lays an image out as a file: the headers, each section's bytes and relocations, and the symbols.

use std::io::Write;

use mc::image::{Image, ImageFixup, ImageSection, Meaning, Place, Rope, Run};
use mc::{Contents, Error, Measure, SectionKind, fits_bits};
use object::endian::{LittleEndian as LE, U16, U32};
use object::pe::{self, RelocationType, SectionFlags};
use object::pod::bytes_of;

use super::file::{Name, in_32_bits};
use super::symbols::SymbolTable;
use super::{DIRECTIVES, Description, Flavor, flags_of};

const MOST_ALIGNMENT: u64 = 8192;

pub(crate) fn write(
    description: &Description,
    mut image: Image<'_>,
    output: &mut dyn Write,
) -> Result<(), Error> {
    image.resolve(|_| true)?;
    gather_directives(description.flavor, &mut image);
    let written = || (0..).zip(&image.sections).filter(|it| it.1.needed);
    let (mut numbers, mut count) = (vec![0; image.sections.len()], 0);
    for (index, _) in written() {
        count += 1;
        numbers[index as usize] = count;
    }
    let mut symbols = SymbolTable::new(&image, description.flavor, &numbers, count as usize);
    let names = written().map(|(at, it)| symbols.add_section(at, || checksum(&it.contents)));
    let names = names.collect::<Result<Vec<_>, _>>()?;
    symbols.add_the_rest()?;

    let SymbolTable { records, strings, indices, .. } = symbols;
    let start = records.header(description.machine, 0, 0).len()
        + count as usize * size_of::<pe::ImageSectionHeader>();
    let size = written().map(|it| size_in_file(it.1)).fold(0, u64::saturating_add);
    let end = in_32_bits(size.saturating_add(start as u64))?;
    let mut file = File {
        description,
        image: &image,
        indices: &indices,
        headers: records.header(description.machine, count, end),
        start,
        bodies: Vec::with_capacity(size as usize),
    };
    written().zip(names).try_for_each(|((_, section), name)| file.add(section, name))?;
    let parts = [file.headers, file.bodies, records.bytes, strings.finish()?];
    Ok(parts.iter().try_for_each(|part| output.write_all(part))?)
}

fn append(bytes: &mut Vec<u8>, contents: &Rope<'_>) {
    contents.for_each(|run| match run {
        Run::Borrowed(run) => bytes.extend_from_slice(run),
        Run::Zeros(count) => bytes.resize(bytes.len() + count as usize, 0),
    });
}

/// CRC-32 without its inversions, as Microsoft's tools have it.
fn checksum(contents: &Rope<'_>) -> u32 {
    let (mut bytes, mut hasher) = (Vec::new(), crc32fast::Hasher::new_with_initial(!0));
    append(&mut bytes, contents);
    hasher.update(&bytes);
    !hasher.finalize()
}

/// A linker reads only one section of directives. MinGW's takes the alignment of commons from it.
fn gather_directives(flavor: Flavor, image: &mut Image<'_>) {
    let mut text = Vec::new();
    for section in image.sections.iter_mut().filter(|it| *it.header.name == *DIRECTIVES) {
        append(&mut text, &section.contents);
        section.needed = false;
    }
    let commons = image.symbols.iter().filter(|it| it.place == Place::Common && it.value > 1);
    for common in commons.filter(|_| flavor == Flavor::Mingw) {
        let alignment = format!("\",{}", common.value.ilog2());
        text.extend([b" -aligncomm:\"", common.name, alignment.as_bytes()].concat());
    }
    let index = image.add_section(image.object.conventions.section(Contents::LinkerOptions.into()));
    let section = image.section(index);
    (section.needed, section.contents.owned) = (!text.is_empty(), text);
    for symbol in &mut image.symbols {
        if matches!(symbol.place, Place::Section(at) if !image.sections[at as usize].needed) {
            (symbol.place, symbol.value) = (Place::Section(index), 0);
        }
    }
}

/// Past what the header can count, a first relocation holds the count.
fn has_many_relocations(section: &ImageSection<'_>) -> bool {
    section.fixups.len() >= u16::MAX.into()
}

fn size_in_file(section: &ImageSection<'_>) -> u64 {
    let relocations = section.fixups.len() + usize::from(has_many_relocations(section));
    let bytes = if section.header.kind == SectionKind::Zeros { 0 } else { section.contents.size() };
    bytes.saturating_add((relocations * size_of::<pe::ImageRelocation>()) as u64)
}

struct File<'f, 'o> {
    description: &'f Description,
    image: &'f Image<'o>,
    indices: &'f [Option<u32>],
    headers: Vec<u8>,
    /// The offset of `bodies`, which follow the headers.
    start: usize,
    bodies: Vec<u8>,
}

impl File<'_, '_> {
    fn add(&mut self, section: &ImageSection<'_>, name: Name) -> Result<(), Error> {
        if section.alignment > MOST_ALIGNMENT {
            return Err(Error::Unsupported(format!(
                "section `{}` is aligned to more than COFF's limit of 8 KiB",
                section.header.name.escape_ascii()
            )));
        }
        let alignment = pe::IMAGE_SCN_ALIGN_1BYTES.0 * (1 + section.alignment.ilog2());
        let mut flags = flags_of(&section.header) | SectionFlags(alignment);
        if section.header.group.is_some() {
            flags |= pe::IMAGE_SCN_LNK_COMDAT;
        }
        let bytes = self.bodies.len();
        if section.header.kind != SectionKind::Zeros {
            append(&mut self.bodies, &section.contents);
        }
        let relocations = self.bodies.len();
        if has_many_relocations(section) {
            flags |= pe::IMAGE_SCN_LNK_NRELOC_OVFL;
            self.relocation(section.fixups.len() as u32 + 1, 0, RelocationType(0));
        }
        section.fixups.iter().try_for_each(|fixup| self.fixup(bytes, fixup))?;
        let pointer =
            |from, to| U32::new(LE, if from == to { 0 } else { (self.start + from) as u32 });
        let header = pe::ImageSectionHeader {
            name: name.in_section(),
            virtual_size: U32::new(LE, 0),
            virtual_address: U32::new(LE, 0),
            size_of_raw_data: U32::new(LE, section.contents.size() as u32),
            pointer_to_raw_data: pointer(bytes, relocations),
            pointer_to_relocations: pointer(relocations, self.bodies.len()),
            pointer_to_linenumbers: U32::new(LE, 0),
            number_of_relocations: U16::new(
                LE,
                section.fixups.len().try_into().unwrap_or(u16::MAX),
            ),
            number_of_linenumbers: U16::new(LE, 0),
            characteristics: U32::new(LE, flags),
        };
        self.headers.extend_from_slice(bytes_of(&header));
        Ok(())
    }

    /// The addend goes into the field. A distance is measured from the end of that.
    #[inline]
    fn fixup(&mut self, section: usize, fixup: &ImageFixup) -> Result<(), Error> {
        let (Meaning::Known(kind), Some(symbol)) = (fixup.kind, fixup.symbol) else {
            return Err(self.refuse(fixup));
        };
        let found = (self.description.relocation)(kind).zip(self.indices[symbol as usize]);
        let ((relocation, size), index) = found.ok_or_else(|| self.refuse(fixup))?;
        let end = if kind.measure == Measure::FromPlace { size.into() } else { 0 };
        let is_number = kind == mc::FixupKind::SECTION_NUMBER;
        let addend = if is_number { 0 } else { fixup.addend.wrapping_add(end) };
        if size < 8 && !fits_bits(addend, 8 * u32::from(size) + 1) {
            return Err(self.refuse(fixup));
        }
        let field = &mut self.bodies[section + fixup.offset as usize..];
        match size {
            4 => field[..4].copy_from_slice(&(addend as u32).to_le_bytes()),
            _ => field[..size.into()].copy_from_slice(&addend.to_le_bytes()[..size.into()]),
        }
        self.relocation(fixup.offset as u32, index, relocation);
        Ok(())
    }

    #[inline]
    fn relocation(&mut self, offset: u32, symbol: u32, kind: RelocationType) {
        self.bodies.extend_from_slice(bytes_of(&pe::ImageRelocation {
            virtual_address: U32::new(LE, offset),
            symbol_table_index: U32::new(LE, symbol),
            typ: U16::new(LE, kind),
        }));
    }

    #[cold]
    fn refuse(&self, fixup: &ImageFixup) -> Error {
        let name = fixup.symbol.map_or(&[][..], |index| self.image.symbols[index as usize].name);
        Error::Unsupported(format!(
            "COFF has no relocation for this way of referring to `{}`",
            name.escape_ascii()
        ))
    }
}
