//! Lays an image out as a file: the commands, the one segment, the relocations and the symbols.

use std::io::Write;

use mc::image::{Image, Run, SectionIndex};
use mc::{Access, Error};
use object::Endianness;
use object::macho::{self, RelocationInfo, Version};
use object::write::macho::{
    BuildVersionCommand, DysymtabCommand, Encoder, MachHeader, SectionHeader, SegmentCommand,
    SymtabCommand,
};

use super::atoms::{Atoms, pair_differences};
use super::relocations::Relocator;
use super::sections::{Specifier, specify};
use super::symbols::{Home, SymbolTable};
use super::{Description, FIRST_BUILD_VERSION, has_subsections, linker_options};

/// A symbol has a byte for its section.
const MOST_SECTIONS: usize = 255;
/// A relocation has 31 bits for its place.
const MOST_BYTES: u64 = 1 << 31;

/// A section of the file, which joins all those of the image that have its name.
struct Joined {
    specifier: Specifier,
    members: Vec<SectionIndex>,
    alignment: u64,
    address: u64,
    size: u64,
    relocations: Vec<RelocationInfo>,
}

pub(crate) fn write(
    description: &Description,
    mut image: Image<'_>,
    output: &mut dyn Write,
) -> Result<(), Error> {
    pair_differences(&mut image)?;
    image.resolve(|_| false)?;
    let mut sections = join(&image)?;
    let homes = assign_addresses(&image, &mut sections);
    let has_atoms = |home: &Home| {
        home.number > 0 && !sections[usize::from(home.number) - 1].specifier.is_debug()
    };
    let atoms = Atoms::find(&mut image, &homes.iter().map(has_atoms).collect::<Vec<_>>());
    let symbols = SymbolTable::new(&image, &atoms, &homes)?;

    let in_file = sections.iter_mut().filter(|it| !it.specifier.is_zeros()).collect::<Vec<_>>();
    let size = in_file.last().map_or(0, |last| last.address + last.size);
    let mut segment = Vec::with_capacity(within_limit(size)? as usize);
    for joined in in_file {
        for &section in &joined.members {
            let address = homes[section as usize].address;
            segment.resize(address as usize, 0);
            image.sections[section as usize].contents.for_each(|run| match run {
                Run::Borrowed(bytes) => segment.extend_from_slice(bytes),
                Run::Zeros(count) => segment.resize(segment.len() + count as usize, 0),
            });
            Relocator {
                machine: description.machine,
                image: &image,
                atoms: &atoms,
                homes: &homes,
                indices: &symbols.indices,
                section,
                bytes: &mut segment[address as usize..],
                start: (address - joined.address) as u32,
                is_debug: joined.specifier.is_debug(),
                relocations: &mut joined.relocations,
            }
            .run()?;
        }
    }
    segment.resize(segment.len().next_multiple_of(8), 0);

    let encoder = Encoder::new(Endianness::Little, true);
    let file = File { description, image: &image, encoder, sections: &sections, symbols: &symbols };
    let (start, tables) = (file.commands(0, 0).len() as u64, file.tables());
    within_limit(start + (segment.len() + tables.len() + symbols.names.len()) as u64)?;
    let parts = [&file.commands(start, segment.len() as u64), &segment, &tables, &symbols.names];
    Ok(parts.iter().try_for_each(|part| output.write_all(part))?)
}

fn within_limit(bytes: u64) -> Result<u64, Error> {
    let too_large = || Error::Unsupported("a Mach-O object cannot be larger than 2 GiB".into());
    Some(bytes).filter(|&bytes| bytes < MOST_BYTES).ok_or_else(too_large)
}

/// Those that take no room in the file come last.
fn join(image: &Image<'_>) -> Result<Vec<Joined>, Error> {
    let mut all: Vec<Joined> = Vec::new();
    for (index, section) in (0..).zip(&image.sections).filter(|it| it.1.needed) {
        let Some((name, mut specifier)) = specify(&section.header)? else { continue };
        if section.header.access == Access::Execute {
            specifier.attributes |= macho::S_ATTR_SOME_INSTRUCTIONS;
        }
        let is_namesake = |it: &Joined| {
            (it.specifier.segment, it.specifier.section) == (specifier.segment, specifier.section)
        };
        let at = all.iter().position(is_namesake).unwrap_or_else(|| {
            let (members, relocations) = Default::default();
            all.push(Joined { specifier, members, alignment: 1, address: 0, size: 0, relocations });
            all.len() - 1
        });
        let refuse = |why| Error::Unsupported(format!("section `{}` {why}", name.escape_ascii()));
        if at >= MOST_SECTIONS {
            return Err(refuse("is past Mach-O's limit of 255"));
        } else if all[at].specifier.kind != specifier.kind {
            return Err(refuse("has two types"));
        }
        all[at].specifier.attributes |= specifier.attributes;
        all[at].alignment = all[at].alignment.max(section.alignment);
        all[at].members.push(index);
    }
    all.sort_by_key(|it| (it.specifier.is_zeros(), it.specifier.is_debug()));
    Ok(all)
}

fn assign_addresses(image: &Image<'_>, sections: &mut [Joined]) -> Vec<Home> {
    let (mut homes, mut end) = (vec![Home::default(); image.sections.len()], 0u64);
    // Sizes are below 2^62 each. A sum that saturates is refused, here or by a linker.
    let align = |at: u64, alignment| at.checked_next_multiple_of(alignment).unwrap_or(at);
    for (number, joined) in (1..=u8::MAX).zip(sections) {
        joined.address = align(end, joined.alignment);
        end = joined.address;
        for &member in &joined.members {
            let section = &image.sections[member as usize];
            let address = align(end, section.alignment);
            homes[member as usize] = Home { number, address };
            end = address.saturating_add(section.contents.size());
        }
        joined.size = end - joined.address;
    }
    homes
}

struct File<'f, 'o> {
    description: &'f Description,
    image: &'f Image<'o>,
    encoder: Encoder<Endianness>,
    sections: &'f [Joined],
    symbols: &'f SymbolTable,
}

impl File<'_, '_> {
    /// The header and the commands, for a segment of `size` bytes at the offset `start`.
    fn commands(&self, start: u64, size: u64) -> Vec<u8> {
        let mut commands = Vec::new();
        let symbols = self.segment(&mut commands, start, size);
        self.version(&mut commands);
        self.symbol_tables(&mut commands, symbols);
        let mut count = 4;
        for words in linker_options(self.image.object) {
            let number = words.iter().filter(|&&byte| byte == 0).count() as u32;
            let mut data = [&number.to_le_bytes()[..], &words].concat();
            data.resize(data.len().next_multiple_of(8), 0);
            self.encoder.load_command(&mut commands, macho::LC_LINKER_OPTION, &data);
            count += 1;
        }
        let (cputype, subtype) = self.description.machine.cpu;
        let header = MachHeader {
            cputype,
            cpusubtype: subtype.into(),
            filetype: macho::MH_OBJECT,
            ncmds: count,
            sizeofcmds: commands.len() as u32,
            flags: match has_subsections(self.image.object) {
                true => macho::MH_SUBSECTIONS_VIA_SYMBOLS,
                false => macho::FileFlags(0),
            },
        };
        let mut bytes = Vec::new();
        self.encoder.mach_header(&mut bytes, &header);
        [bytes, commands].concat()
    }

    /// Gives the offset that follows the relocations.
    fn segment(&self, commands: &mut Vec<u8>, start: u64, size: u64) -> u64 {
        let all = macho::VM_PROT_READ | macho::VM_PROT_WRITE | macho::VM_PROT_EXECUTE;
        let segment = SegmentCommand {
            segname: [0; 16],
            vmaddr: 0,
            vmsize: self.sections.last().map_or(0, |last| last.address + last.size).max(size),
            fileoff: start,
            filesize: size,
            maxprot: all,
            initprot: all,
            nsects: self.sections.len() as u32,
            flags: macho::SegmentFlags(0),
        };
        self.encoder.segment_command(commands, &segment);
        let mut next = start + size;
        for Joined { specifier, alignment, address, size, relocations, .. } in self.sections {
            let header = SectionHeader {
                sectname: specifier.section,
                segname: specifier.segment,
                addr: *address,
                size: *size,
                offset: if specifier.is_zeros() { 0 } else { (start + address) as u32 },
                align: alignment.ilog2(),
                reloff: if relocations.is_empty() { 0 } else { next as u32 },
                nreloc: relocations.len() as u32,
                flags: specifier.attributes.with_type(specifier.kind),
                reserved1: 0,
                reserved2: 0,
                reserved3: 0,
            };
            self.encoder.section_header(commands, &header);
            next += relocations.len() as u64 * self.encoder.relocation_size();
        }
        next
    }

    fn version(&self, commands: &mut Vec<u8>) {
        let version @ [major, minor, patch] = self.description.version;
        let minos = Version(u32::from_be_bytes([0, major, minor, patch]));
        if version < FIRST_BUILD_VERSION {
            let data = u64::from(minos.0).to_le_bytes();
            return self.encoder.load_command(commands, macho::LC_VERSION_MIN_MACOSX, &data);
        }
        let (platform, sdk) = (macho::PLATFORM_MACOS, Version(0));
        let command = BuildVersionCommand { platform, minos, sdk, ntools: 0 };
        self.encoder.build_version_command(commands, &command);
    }

    fn symbol_tables(&self, commands: &mut Vec<u8>, offset: u64) {
        let SymbolTable { entries, names, counts: [local, defined, undefined], .. } = self.symbols;
        let table = SymtabCommand {
            symoff: offset as u32,
            nsyms: entries.len() as u32,
            stroff: (offset + entries.len() as u64 * self.encoder.nlist_size()) as u32,
            strsize: names.len() as u32,
        };
        self.encoder.symtab_command(commands, &table);
        let kinds = DysymtabCommand {
            nlocalsym: *local,
            iextdefsym: *local,
            nextdefsym: *defined,
            iundefsym: local + defined,
            nundefsym: *undefined,
            ..DysymtabCommand::default()
        };
        self.encoder.dysymtab_command(commands, &kinds);
    }

    /// The relocations and the symbols.
    fn tables(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        let relocations = self.sections.iter().flat_map(|section| &section.relocations);
        relocations.for_each(|relocation| self.encoder.relocation(&mut bytes, relocation));
        self.symbols.entries.iter().for_each(|entry| self.encoder.nlist(&mut bytes, entry));
        bytes
    }
}
