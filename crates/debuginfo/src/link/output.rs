//! The sections, and the filling of holes as bytes are copied into them.

use std::ops::Range;

use gimli::constants::*;
use ir::debug::Nodes;
use ir::{Error, Module, Result};
use mc::{DebugSection, DebugValue, Point};
use rustc_hash::FxHashMap;

use super::Member;
use super::files::Files;
use crate::Encoding;
use crate::batch::Batch;
use crate::function::Function;
use crate::section::{MOVED, NAMES, Section};
use crate::stream::{Fill, INDEX_SIZE, Item, Link, Stream, append_integer, append_string};

/// Lengths from here on mean 64-bit DWARF.
const LARGEST_SECTION: usize = 0xffff_fff0;

/// Of `.debug_addr` and of `.debug_str_offsets`.
pub const TABLE_HEADER_SIZE: u32 = 8;

/// The function or unit whose bytes are copied, and where its own lists have gone.
pub struct Owner<'a> {
    global: u32,
    pub batch: &'a Batch,
    pub first_entry: u32,
    strings: u32,
    ranges: u32,
    locations: u32,
}

impl<'a> Owner<'a> {
    pub fn of(global: u32, batch: &'a Batch, first_entry: u32) -> Self {
        Self { global, batch, first_entry, strings: 0, ranges: 0, locations: 0 }
    }
}

pub struct Output<'a> {
    pub encoding: Encoding,
    nodes: Nodes<'a>,
    sections: [DebugSection; NAMES.len()],
    /// For each of the module's strings, one more than its offset once it is written.
    strings: Vec<u32>,
    pub files: Files<'a>,
    /// The references that have been copied, each with its offset in `.debug_info`.
    pub references: Vec<(u32, Link)>,
    /// For split DWARF, the index of each string by its offset.
    string_indices: FxHashMap<u32, u32>,
    /// The start of each function, and its index in `.debug_addr`.
    starts: FxHashMap<u32, (Point, u32)>,
}

impl<'a> Output<'a> {
    pub fn new(module: &'a Module, encoding: Encoding) -> Self {
        let nodes = Nodes { module: &module.debug.nodes, function: &module.debug.nodes };
        let mut sections = NAMES.map(|names| DebugSection {
            name: names[usize::from(encoding.version >= 5)],
            ..DebugSection::default()
        });
        sections[Section::Strings as usize].holds_strings = true;
        let (strings, files) = (vec![0; nodes.module.len() + 1], Files::new(nodes, encoding));
        let (references, string_indices, starts) = Default::default();
        Self { encoding, nodes, sections, strings, files, references, string_indices, starts }
    }

    #[inline]
    pub fn bytes(&mut self, section: Section) -> &mut Vec<u8> {
        &mut self.sections[section as usize].bytes
    }

    #[inline]
    pub fn len(&self, section: Section) -> u32 {
        self.sections[section as usize].bytes.len() as u32
    }

    pub fn reserve(&mut self, section: Section, bytes: usize, values: usize) {
        self.sections[section as usize].bytes.reserve(bytes);
        self.sections[section as usize].values.reserve(values);
    }

    pub fn integer(&mut self, section: Section, size: u8, value: u64) {
        let encoding = self.encoding;
        append_integer(self.bytes(section), encoding, size, value);
    }

    fn value(&mut self, section: Section, size: u8, value: DebugValue) {
        let offset = self.len(section);
        self.sections[section as usize].values.push((offset, value));
        self.integer(section, size, 0);
    }

    #[inline]
    fn is_moved(&self, section: Section) -> bool {
        self.encoding.is_split && MOVED.iter().any(|moved| moved.0 == section)
    }

    /// The section of the units that a linker sees, and that of their ranges.
    pub fn linked(&self) -> (Section, Section) {
        match self.encoding.is_split {
            true => (Section::Skeleton, Section::SkeletonRanges),
            false => (Section::Info, Section::Ranges),
        }
    }

    /// Where the next entry of `.debug_addr` or `.debug_str_offsets` goes, after the header.
    fn start_table(&mut self, section: Section, entry_size: u8) -> u32 {
        if self.len(section) == 0 {
            self.open_length(section);
            self.integer(section, 2, 5);
            self.bytes(section).extend([entry_size, 0]);
        }
        self.len(section) - TABLE_HEADER_SIZE
    }

    fn address_index(&mut self, value: DebugValue) -> u32 {
        if let DebugValue::Code { function, point } = value
            && let Some(&(_, index)) = self.starts.get(&function).filter(|it| it.0 == point)
        {
            return index;
        }
        let size = self.encoding.address_size;
        let index = self.start_table(Section::Addresses, size) / u32::from(size);
        self.value(Section::Addresses, size, value);
        index
    }

    /// Fills a hole in a section that has no relocations.
    fn fill_moved(&mut self, section: Section, at: u32, value: DebugValue) -> Result<()> {
        match value {
            DebugValue::Offset { section: target, offset } if target == Section::Strings as u8 => {
                let unused = self.start_table(Section::StringOffsets, 0) / 4;
                let index = *self.string_indices.entry(offset).or_insert(unused);
                if index == unused {
                    self.integer(Section::StringOffsets, 4, offset.into());
                }
                self.patch(section, at, 4, index);
            }
            DebugValue::Offset { offset, .. } => self.patch(section, at, 4, offset),
            _ => {
                let index = self.address_index(value);
                if index >> (7 * INDEX_SIZE) != 0 {
                    return Err(too_large());
                }
                self.patch_padded(section, at, INDEX_SIZE, index);
            }
        }
        Ok(())
    }

    /// Writes a LEB128 of `size` bytes.
    fn patch_padded(&mut self, section: Section, offset: u32, size: u8, value: u32) {
        for (index, byte) in (0..size).zip(&mut self.bytes(section)[offset as usize..]) {
            *byte = (value >> (7 * index)) as u8 & 0x7f | u8::from(index + 1 < size) << 7;
        }
    }

    pub fn offset(&mut self, section: Section, target: Section, offset: u32) {
        if self.is_moved(section) {
            return self.integer(section, 4, offset.into());
        }
        self.value(section, 4, DebugValue::Offset { section: target as u8, offset });
    }

    fn address(&mut self, section: Section, function: u32, point: Point) {
        self.value(section, self.encoding.address_size, DebugValue::Code { function, point });
    }

    /// Starts what begins with its own length, and gives the offset for [`Self::close_length`].
    pub fn open_length(&mut self, section: Section) -> u32 {
        self.integer(section, 4, 0);
        self.len(section) - 4
    }

    pub fn close_length(&mut self, section: Section, start: u32) {
        self.patch(section, start, 4, self.len(section).wrapping_sub(start + 4));
    }

    #[inline]
    pub fn patch(&mut self, section: Section, offset: u32, size: usize, value: u32) {
        let endian = self.encoding.endian;
        endian.write(&mut self.bytes(section)[offset as usize..][..size], value.into());
    }

    /// In DWARF 5 all lists of a section follow one header.
    fn start_lists(&mut self, section: Section) -> u32 {
        if self.len(section) == 0 && self.encoding.version >= 5 {
            self.open_length(section);
            self.integer(section, 2, 5);
            self.integer(section, 1, self.encoding.address_size.into());
            // There are no segments, and no table of offsets.
            self.integer(section, 5, 0);
        }
        self.len(section)
    }

    /// Writes the list of a unit's code, if it has any, and gives its offset.
    pub fn unit_ranges(&mut self, members: &[Member]) -> Option<u32> {
        members.iter().find_map(|member| member.1.bounds)?;
        let section = self.linked().1;
        let start = self.start_lists(section);
        for (global, (from, to)) in members.iter().filter_map(|it| Some((it.0, it.1.bounds?))) {
            let code = (self.encoding.version >= 5).then_some(DW_RLE_start_end.0);
            self.bytes(section).extend(code);
            self.address(section, global, from);
            self.address(section, global, to);
        }
        let mut end = Stream::default();
        end.end_list(self.encoding);
        self.bytes(section).extend(end.bytes);
        Some(start)
    }

    /// A unit's set in `.debug_aranges` (DWARF 5, section 6.1.2).
    pub fn aranges(&mut self, unit: u32, members: &[Member]) {
        let (section, size) = (Section::Aranges, self.encoding.address_size);
        let start = self.open_length(section);
        self.integer(section, 2, 2);
        self.offset(section, self.linked().0, unit);
        self.integer(section, 1, size.into());
        // There are no segments, and the pairs are aligned.
        self.integer(section, 5, 0);
        for (function, (from, to)) in members.iter().filter_map(|it| Some((it.0, it.1.bounds?))) {
            self.address(section, function, from);
            match to.since(from) {
                Some(length) => self.integer(section, size, length.into()),
                None => {
                    self.value(section, size, DebugValue::Distance { function, from, to, size })
                }
            }
        }
        (0..2).for_each(|_| self.integer(section, size, 0));
        self.close_length(section, start);
    }

    pub fn line_table(&mut self, members: &[Member]) -> Result<()> {
        // The header lists every file that the program names.
        for (_, function) in members {
            for &(_, fill) in &function.tables.lines.holes {
                if let Fill::LineFile(item) = fill {
                    self.files.number(&function.batch, item)?;
                }
            }
        }
        let (start, header) = (self.open_length(Section::Line), self.files.header());
        self.bytes(Section::Line).extend(header);
        for &(global, function) in members {
            let owner = Owner::of(global, &function.batch, 0);
            self.copy_all(Section::Line, &owner, &function.tables.lines)?;
        }
        self.close_length(Section::Line, start);
        Ok(())
    }

    /// Writes the strings and lists that a function's entries refer to.
    pub fn add_lists<'f>(
        &mut self,
        global: u32,
        function: &'f Function,
        first_entry: u32,
    ) -> Result<Owner<'f>> {
        let mut owner = Owner::of(global, &function.batch, first_entry);
        if let Some((point, _)) = function.bounds.filter(|_| self.encoding.is_split) {
            let index = self.address_index(DebugValue::Code { function: global, point });
            self.starts.insert(global, (point, index));
        }
        owner.strings = self.len(Section::Strings);
        self.bytes(Section::Strings).extend_from_slice(&function.batch.strings);
        if function.tables.ranges.len() > 0 {
            owner.ranges = self.start_lists(Section::Ranges);
            self.copy_all(Section::Ranges, &owner, &function.tables.ranges)?;
        }
        if function.tables.locations.len() > 0 {
            owner.locations = self.start_lists(Section::Locations);
            self.copy_all(Section::Locations, &owner, &function.tables.locations)?;
        }
        Ok(owner)
    }

    #[inline]
    fn string(&mut self, owner: &Owner, item: Item) -> u32 {
        match item {
            Item::Own(offset) => owner.strings + offset,
            Item::Shared(id) => {
                if self.strings[id.0 as usize] == 0 {
                    self.strings[id.0 as usize] = self.len(Section::Strings) + 1;
                    let text = self.nodes.string(id);
                    append_string(self.bytes(Section::Strings), text);
                }
                self.strings[id.0 as usize] - 1
            }
        }
    }

    pub fn copy_all(&mut self, section: Section, owner: &Owner, stream: &Stream) -> Result<()> {
        self.copy(section, owner, stream, 0..stream.bytes.len(), 0..stream.holes.len())
    }

    /// Appends some of a stream's bytes, and fills their holes but for references.
    #[inline]
    pub fn copy(
        &mut self,
        section: Section,
        owner: &Owner,
        stream: &Stream,
        bytes: Range<usize>,
        holes: Range<usize>,
    ) -> Result<()> {
        let (shift, function) = (self.len(section).wrapping_sub(bytes.start as u32), owner.global);
        self.bytes(section).extend_from_slice(&stream.bytes[bytes]);
        let into = |section: Section, offset| DebugValue::Offset { section: section as u8, offset };
        for &(offset, fill) in &stream.holes[holes] {
            let offset = offset.wrapping_add(shift);
            let value = match fill {
                Fill::Reference(link) => {
                    self.references.push((offset, owner.renumber(link)));
                    continue;
                }
                Fill::File(item) => {
                    let number = self.files.number(owner.batch, item)?;
                    self.patch(section, offset, 2, number);
                    continue;
                }
                Fill::LineFile(item) => {
                    let number = self.files.number(owner.batch, item)?;
                    self.patch_padded(section, offset, 3, number);
                    continue;
                }
                Fill::String(item) => into(Section::Strings, self.string(owner, item)),
                Fill::Ranges(start) => into(Section::Ranges, owner.ranges + start),
                Fill::Locations(start) => into(Section::Locations, owner.locations + start),
                Fill::Section(target, start) => into(target, start),
                Fill::Address(point) => DebugValue::Code { function, point },
                Fill::Distance { index, size } => {
                    let (from, to) = stream.distances[index as usize];
                    DebugValue::Distance { function, from, to, size }
                }
                Fill::Global(global) => DebugValue::Global(global.as_u32()),
                Fill::ThreadLocal(global) => DebugValue::ThreadLocal(global.as_u32()),
            };
            match self.is_moved(section) {
                true => self.fill_moved(section, offset, value)?,
                false => self.sections[section as usize].values.push((offset, value)),
            }
        }
        if self.sections[section as usize].bytes.len() > LARGEST_SECTION {
            return Err(too_large());
        }
        Ok(())
    }

    /// The sections of the object, and those of the other file.
    pub fn finish(mut self) -> Result<(Vec<DebugSection>, Vec<DebugSection>)> {
        use Section::*;
        if self.len(Skeleton) > 0 {
            self.start_table(Addresses, self.encoding.address_size);
        }
        for section in [Ranges, Locations, StringOffsets, Addresses, SkeletonRanges] {
            if self.len(section) > 0 && self.encoding.version >= 5 {
                self.close_length(section, 0);
            }
        }
        if self.sections.iter().any(|section| section.bytes.len() > LARGEST_SECTION) {
            return Err(too_large());
        }
        let moved = MOVED.into_iter().filter(|_| self.encoding.is_split).map(|(section, name)| {
            DebugSection { name, ..std::mem::take(&mut self.sections[section as usize]) }
        });
        let moved = moved.collect();
        Ok((self.sections.into(), moved))
    }
}

impl Owner<'_> {
    /// A function numbers its entries from zero, and a unit all of them together.
    #[inline]
    pub fn renumber(&self, link: Link) -> Link {
        match link {
            Link::Entry(entry) if self.global != UNIT => Link::Entry(self.first_entry + entry),
            _ => link,
        }
    }
}

/// Stands for the global of a unit's own entries.
pub const UNIT: u32 = u32::MAX;

fn too_large() -> Error {
    Error::new("a section of debug information is larger than the limit of 4 GiB")
}
