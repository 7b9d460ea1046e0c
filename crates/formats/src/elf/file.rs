//! The file itself: its header, each section's bytes in turn, and the table of sections.

use std::io::Write;

use mc::image::{ImageFixup, Rope, Run};
use mc::{Addends, Endian, Error, Model};
use object::write::elf::{Encoder, FileHeader, FileHeaderLayout, Rel, SectionHeader, Sym};
use object::write::{CountingBuffer, StreamingBuffer, WritableBuffer, WritableBufferExt};
use object::{Endianness, elf};

use super::description::Description;

/// A relocatable object is never mapped, so its sections need no more alignment in the file.
const LARGEST_ALIGNMENT: u64 = 64;
/// A 32-bit relocation has 24 bits for its symbol.
const MOST_SYMBOLS_32: usize = 1 << 24;

/// A string table. Searching it for repeats would take a tenth of the time of a C++ module, so it
/// has only the one kind that is common: a relocation section's name ends with that of its target.
pub(crate) struct Strings(Vec<u8>);

impl Strings {
    pub fn new() -> Self {
        Self(vec![0])
    }

    /// The offset of `prefix`, which `name` follows.
    pub fn add(&mut self, prefix: &[u8], name: &[u8]) -> u32 {
        if prefix.is_empty() && name.is_empty() {
            return 0;
        }
        let offset = self.0.len() as u32;
        [prefix, name, b"\0"].iter().for_each(|part| self.0.extend_from_slice(part));
        offset
    }
}

pub(crate) enum Body<'f> {
    Rope(&'f Rope<'f>),
    /// With the final index of each of the image's symbols.
    Relocations(&'f [ImageFixup], &'f [u32]),
    Bytes(Vec<u8>),
    Words(Vec<u32>),
    Symbols(Vec<Sym>),
    Strings(Strings),
}

/// Sections are numbered from one, in the order in which they are added.
pub(crate) struct File<'f> {
    description: &'f Description,
    is_32_bit: bool,
    pub encoder: Encoder<Endianness>,
    pub is_rela: bool,
    pub section_names: Strings,
    sections: Vec<(SectionHeader, Body<'f>)>,
    size: u64,
}

impl<'f> File<'f> {
    pub fn new(description: &'f Description, model: &Model) -> Self {
        let endian = if model.endian == Endian::Big { Endianness::Big } else { Endianness::Little };
        let encoder = Encoder::new(endian, model.pointer_size == 8, description.machine);
        Self {
            description,
            is_32_bit: model.pointer_size == 4,
            encoder,
            is_rela: matches!(model.addends, Addends::Explicit),
            section_names: Strings::new(),
            sections: Vec::new(),
            size: encoder.file_header_size(),
        }
    }

    /// Fills in the header's offset and size.
    pub fn add(&mut self, header: SectionHeader, body: Body<'f>) -> Result<(), Error> {
        let sh_size = match &body {
            Body::Rope(contents) => contents.size(),
            Body::Relocations(list, _) => list.len() as u64 * self.encoder.rel_size(self.is_rela),
            Body::Bytes(bytes) => bytes.len() as u64,
            Body::Words(words) => words.len() as u64 * 4,
            Body::Symbols(symbols) if self.is_32_bit && symbols.len() > MOST_SYMBOLS_32 => {
                let message = format!("a 32-bit object cannot have over {MOST_SYMBOLS_32} symbols");
                return Err(Error::Unsupported(message));
            }
            Body::Symbols(symbols) => symbols.len() as u64 * self.encoder.sym_size(),
            Body::Strings(Strings(bytes)) => match u32::try_from(bytes.len()) {
                Ok(len) => len.into(),
                Err(_) => return Err(Error::Unsupported("names take more than 4 GiB".into())),
            },
        };
        let sh_offset = self.size.next_multiple_of(header.sh_addralign.clamp(1, LARGEST_ALIGNMENT));
        self.size = sh_offset + if header.sh_type == elf::SHT_NOBITS { 0 } else { sh_size };
        self.sections.push((SectionHeader { sh_offset, sh_size, ..header }, body));
        Ok(())
    }

    /// Adds the table of section names, and streams the file out.
    pub fn write(mut self, os_abi: elf::OsAbi, output: &mut dyn Write) -> Result<(), Error> {
        let (description, encoder) = (self.description, self.encoder);
        let sh_name = self.section_names.add(b"", b".shstrtab");
        let names = Body::Strings(std::mem::replace(&mut self.section_names, Strings::new()));
        self.add(SectionHeader { sh_name, ..encoder.strtab_section_header() }, names)?;
        let header = FileHeader {
            os_abi,
            abi_version: description.abi_version,
            e_type: elf::ET_REL,
            e_machine: description.machine,
            e_entry: 0,
            e_flags: description.flags,
        };
        let layout = FileHeaderLayout {
            e_shoff: self.size.next_multiple_of(encoder.address_size()),
            section_num: self.sections.len() as u32 + 1,
            shstrtab_index: self.sections.len() as u32,
            ..FileHeaderLayout::default()
        };

        let headers = u64::from(layout.section_num) * encoder.section_header_size();
        if self.is_32_bit && layout.e_shoff + headers > u32::MAX.into() {
            return Err(Error::Unsupported("a 32-bit object cannot be larger than 4 GiB".into()));
        }

        let mut buffer = CountingBuffer::new(StreamingBuffer::new(output));
        let started = encoder.file_header(&mut buffer, &header, &layout);
        started.map_err(|error| Error::Internal(error.to_string()))?;
        for (header, body) in self.sections.iter().filter(|it| it.0.sh_type != elf::SHT_NOBITS) {
            buffer.resize(header.sh_offset);
            self.write_body(&mut buffer, body)?;
        }
        buffer.resize(layout.e_shoff);
        encoder.null_section_header(&mut buffer, &layout);
        self.sections.iter().for_each(|(header, _)| encoder.section_header(&mut buffer, header));
        Ok(buffer.into_inner().result()?)
    }

    fn write_body(&self, buffer: &mut impl WritableBuffer, body: &Body<'_>) -> Result<(), Error> {
        let encoder = self.encoder;
        match body {
            Body::Rope(contents) => contents.for_each(|run| match run {
                Run::Borrowed(bytes) => buffer.write_bytes(bytes),
                Run::Zeros(count) => buffer.write_zeros(count),
            }),
            Body::Relocations(list, symbol_indices) => {
                for relocation in *list {
                    let Some(r_type) = self.description.relocations.type_of(relocation.kind) else {
                        return Err(Error::Internal(format!(
                            "ELF has no relocation for {:?}",
                            relocation.kind
                        )));
                    };
                    let entry = Rel {
                        r_offset: relocation.offset,
                        r_sym: relocation.symbol.map_or(0, |index| symbol_indices[index as usize]),
                        r_type,
                        r_addend: relocation.addend,
                    };
                    encoder.relocation(buffer, self.is_rela, &entry);
                }
            }
            Body::Words(words) => {
                words.iter().for_each(|&it| buffer.write_u32(encoder.endian(), it))
            }
            Body::Symbols(symbols) => symbols.iter().for_each(|it| _ = encoder.symbol(buffer, it)),
            Body::Bytes(bytes) | Body::Strings(Strings(bytes)) => buffer.write_bytes(bytes),
        }
        Ok(())
    }
}
