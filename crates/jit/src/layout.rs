//! Where each part of an image goes in its region.
//!
//! ```text
//! bytes that become executable:  instructions | records | constants | frames
//! bytes that stay writable:      targets of ifuncs | variables | commons | thread-local image
//! ```

use std::alloc::Layout as Allocation;
use std::ops::Range;
use std::sync::Arc;

use basis::{Error, Result};
use mc::image::{Image, ImageSection, ImageSymbol, Place};
use mc::{Access, SectionKind};

use crate::memory::{Extent, Pool, Region, Sharing};
use crate::stubs::RECORD_BYTES;
use crate::symbols::Location;
use crate::threads::Block;

/// The zero length that ends a section of frames.
const TERMINATOR_BYTES: usize = 4;

/// In the order of their addresses.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Area {
    Instructions,
    Constants,
    Frames,
    Variables,
    ThreadData,
    ThreadZeros,
    /// What code reaches from any distance.
    Large,
}

fn area(section: &ImageSection) -> Option<Area> {
    Some(match section.header.access {
        _ if !section.needed => return None,
        Access::Excluded | Access::Unloaded => return None,
        _ if section.header.kind == SectionKind::Frames => Area::Frames,
        Access::Execute => Area::Instructions,
        Access::Read | Access::Write if section.header.is_large => Area::Large,
        Access::Read => Area::Constants,
        Access::Write => Area::Variables,
        Access::Thread if section.header.kind == SectionKind::Zeros => Area::ThreadZeros,
        Access::Thread => Area::ThreadData,
    })
}

pub fn is_loaded(section: &ImageSection) -> bool {
    area(section).is_some()
}

pub struct Layout {
    pub region: Region,
    pub block: Option<Box<Block>>,
    /// The address of each section, or zero if it is not loaded. That of a thread-local one is where
    /// its initial bytes are.
    pub sections: Vec<usize>,
    /// The index and the address of each common symbol, in order.
    commons: Vec<(usize, usize)>,
    thread_image: usize,
    pub instructions: Range<usize>,
    pub constants: Range<usize>,
    pub variables: Range<usize>,
    /// The first of the records, and of the words that ifuncs jump through.
    pub records: usize,
    pub targets: usize,
}

impl Layout {
    pub fn new(
        image: &Image,
        records: usize,
        ifuncs: usize,
        pool: &Arc<Pool>,
        sharing: Sharing,
    ) -> Result<Self> {
        let loaded = image.sections.iter().enumerate();
        let mut order: Vec<_> = loaded.filter_map(|(at, it)| Some((area(it)?, at))).collect();
        // Sections of one name lie together, between that name's `__start_` and `__stop_`.
        order.sort_unstable_by_key(|&(area, at)| (area, &image.sections[at].header.name, at));
        let mut sections = vec![0; image.sections.len()];
        let mut fill = |extent: &mut Extent, wanted: Area| {
            for &(_, at) in order.iter().filter(|it| it.0 == wanted) {
                let ImageSection { contents, alignment, .. } = &image.sections[at];
                let end = if wanted == Area::Frames { TERMINATOR_BYTES } else { 0 };
                sections[at] = extent.reserve(contents.size() as usize + end, *alignment as usize);
            }
            extent.size
        };

        let [mut code, mut data, mut thread] = [Extent::EMPTY; 3];
        let instruction_bytes = fill(&mut code, Area::Instructions);
        let records = code.reserve(records * RECORD_BYTES, RECORD_BYTES);
        let constants = code.size..fill(&mut code, Area::Constants);
        fill(&mut code, Area::Frames);
        let targets = data.reserve(ifuncs * size_of::<usize>(), align_of::<usize>());
        fill(&mut data, Area::Variables);
        let commons = image.symbols.iter().enumerate().filter(|it| it.1.place == Place::Common);
        let mut commons: Vec<_> =
            commons.map(|(at, it)| (at, data.reserve(it.size as _, it.value as _))).collect();
        let initial_bytes = fill(&mut thread, Area::ThreadData);
        fill(&mut thread, Area::ThreadZeros);
        let thread_image = data.reserve(initial_bytes, 1);
        fill(&mut data, Area::Large);

        let region = Region::new(pool, code, data, sharing)?;
        let thread_image = region.data + thread_image;
        commons.iter_mut().for_each(|common| common.1 += region.data);
        let mut has_block = false;
        for &(area, at) in &order {
            has_block |= matches!(area, Area::ThreadData | Area::ThreadZeros);
            sections[at] = sections[at].wrapping_add(match area {
                Area::Instructions | Area::Constants | Area::Frames => region.code,
                Area::Variables | Area::Large => region.data,
                Area::ThreadData | Area::ThreadZeros => thread_image,
            });
        }
        let allocation = Allocation::from_size_align(thread.size.max(1), thread.alignment)
            .map_err(|_| Error::new("the thread-local variables are too large"))?;
        Ok(Self {
            block: has_block.then(|| Block::new((thread_image, initial_bytes), allocation)),
            sections,
            commons,
            thread_image,
            instructions: region.code..region.code + instruction_bytes,
            constants: region.code + constants.start..region.code + constants.end,
            variables: region.data..region.data + data.size,
            records: region.code + records,
            targets: region.data + targets,
            region,
        })
    }

    /// Where the image itself defines a symbol. An ifunc is at its resolver.
    #[inline]
    pub fn locate(&self, image: &Image, index: usize) -> Option<Location> {
        let ImageSymbol { place, value, .. } = image.symbols[index];
        let address = match place {
            Place::Section(section) => {
                let address = self.sections[section as usize].wrapping_add(value as usize);
                if let Some(block) = &self.block
                    && image.sections[section as usize].header.access == Access::Thread
                {
                    let offset = address.wrapping_sub(self.thread_image);
                    return Some(Location::Thread(block.variable(offset)));
                }
                address
            }
            Place::Absolute => value as usize,
            Place::Common => self.commons[self.commons.partition_point(|it| it.0 < index)].1,
            Place::Undefined | Place::Alias { .. } | Place::Renamed(_) => return None,
        };
        Some(Location::Address(address))
    }

    /// The addresses that the loaded sections of this name cover.
    pub fn span(&self, image: &Image, name: &[u8]) -> Option<Range<usize>> {
        let sections = image.sections.iter().zip(&self.sections);
        let named = sections.filter(|it| *it.0.header.name == *name && is_loaded(it.0));
        let spans = named.map(|(section, &start)| start..start + section.contents.size() as usize);
        spans.reduce(|all, one| all.start.min(one.start)..all.end.max(one.end))
    }
}
