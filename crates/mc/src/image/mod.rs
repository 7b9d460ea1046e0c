//! An object's sections and symbols, with offsets but without their final indices.
//!
//! Every writer and loader needs the same layout, so it is made once, in these steps:
//!
//! 1. [`Image::place_functions`] and [`Image::place_data`] append to sections, with jump tables,
//!    constants and unwind data. Long runs of bytes are borrowed, not copied.
//! 2. What an assembler made of inline assembly joins them, and may [shift](Image::shift) a section.
//! 3. [`Image::place_debug`] adds debug information.
//! 4. [`Image::resolve`] follows aliases and works out differences. Each fixup that is left then
//!    names a symbol that is `needed`.
//!
//! A fixup has both its offset in the section and a [`Slot`], which says where its integer is among
//! the bytes that the section owns. Shifting changes only the first. So if a function of 100 bytes
//! is borrowed and a relocated word follows, that word has the offset 100 and the slot 0.

mod around;
mod debug;
mod place;
mod resolve;
mod rope;
mod unwind;

pub use rope::{Rope, Run};

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use crate::code::InstructionSet;
use crate::error::Error;
use crate::fixup::FixupKind;
use crate::object::{
    Binding, Companions, Definition, Group, Object, SymbolKind, Value, Visibility,
};
use crate::section::Section;
use crate::symbol::Symbol;

/// An index into [`Image::symbols`]. A global's is its own number.
pub type SymbolIndex = u32;
/// An index into [`Image::sections`]. A [`SectionId`](crate::SectionId)'s is its own number.
pub type SectionIndex = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Undefined,
    Section(SectionIndex),
    /// The value is the alignment.
    Common,
    Absolute,
    /// The value is an offset from this symbol.
    Alias {
        target: SymbolIndex,
        takes_size: bool,
    },
    /// References go to this symbol, as assembly has asked. The value is an offset from it.
    Renamed(SymbolIndex),
}

pub struct ImageSymbol<'o> {
    pub name: &'o [u8],
    pub binding: Binding,
    pub kind: SymbolKind,
    pub visibility: Visibility,
    pub place: Place,
    pub value: u64,
    pub size: u64,
    /// Whether it is written even if it is private or undefined.
    pub needed: bool,
}

impl<'o> ImageSymbol<'o> {
    pub fn new(name: &'o [u8], binding: Binding, place: Place, value: u64) -> Self {
        Self {
            name,
            binding,
            kind: SymbolKind::Unknown,
            visibility: Visibility::Default,
            place,
            value,
            size: 0,
            needed: false,
        }
    }

    pub fn is_local(&self) -> bool {
        matches!(self.binding, Binding::Private | Binding::Local)
    }
}

/// An integer in a section's own bytes. Its size is zero if the addend is already in place.
/// Resolving refuses a section whose own bytes the offset cannot count.
#[derive(Clone, Copy, Default)]
pub struct Slot {
    pub owned_offset: u32,
    pub size: u8,
}

/// What a fixup of an image asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Known(FixupKind),
    /// A relocation that GNU `as` made and that has no kind here, by its number in the assembler's
    /// format. Only that format can hold it.
    Foreign(u32),
}

#[derive(Clone, Copy)]
pub struct ImageFixup {
    pub offset: u64,
    pub addend: i64,
    pub kind: Meaning,
    pub symbol: Option<SymbolIndex>,
    pub slot: Slot,
}

pub struct ImageSection<'o> {
    pub header: Section<'o>,
    /// The section that it is kept and ordered with.
    pub link: Option<SectionIndex>,
    pub alignment: u64,
    pub contents: Rope<'o>,
    pub fixups: Vec<ImageFixup>,
    /// Whether it is written.
    pub needed: bool,
    pub symbol: Option<SymbolIndex>,
    /// That of the last function, and the last mapping symbol.
    pub instruction_set: Option<&'static InstructionSet>,
    pub mapping: Option<SymbolIndex>,
}

impl<'o> ImageSection<'o> {
    fn new(header: Section<'o>) -> Self {
        Self {
            header,
            link: None,
            alignment: 1,
            contents: Rope::default(),
            fixups: Vec::new(),
            needed: false,
            symbol: None,
            instruction_set: None,
            mapping: None,
        }
    }

    /// Marks the section as needed, and returns the padding that `alignment` takes.
    pub fn padding_for(&mut self, alignment: u64) -> u64 {
        self.needed = true;
        self.alignment = self.alignment.max(alignment);
        self.contents.size().wrapping_neg() & (alignment - 1)
    }

    /// Pads with zeros, and returns the offset of what comes next.
    pub fn align(&mut self, alignment: u64) -> u64 {
        let padding = self.padding_for(alignment);
        self.contents.zeros(padding);
        self.contents.size()
    }

    /// Appends a zero integer, and returns its offset and its slot.
    pub fn append_slot(&mut self, size: u8) -> (u64, Slot) {
        let offset = self.contents.size();
        let slot = Slot { owned_offset: self.contents.owned.len() as u32, size };
        self.contents.zeros(size.into());
        (offset, slot)
    }

    /// Appends a relocated integer.
    pub fn append_address(&mut self, kind: FixupKind, symbol: SymbolIndex, addend: i64) {
        let (offset, slot) = self.append_slot(kind.data_size());
        let (kind, symbol) = (Meaning::Known(kind), Some(symbol));
        self.fixups.push(ImageFixup { offset, addend, kind, symbol, slot });
    }
}

/// A difference of symbols in data.
pub struct Difference {
    pub section: SectionIndex,
    pub offset: u64,
    pub slot: Slot,
    pub value: Value,
}

pub struct Image<'o> {
    pub object: &'o Object<'o>,
    pub companions: &'o Companions,
    pub sections: Vec<ImageSection<'o>>,
    pub symbols: Vec<ImageSymbol<'o>>,
    pub groups: Cow<'o, [Group<'o>]>,
    /// The symbols that a runtime call, a group or assembly can name.
    pub by_name: FxHashMap<&'o [u8], SymbolIndex>,
    pub block_addresses: FxHashMap<(u32, u32), SymbolIndex>,
    pub labels: FxHashMap<(SectionIndex, u64), SymbolIndex>,
    pub constants: FxHashMap<(&'o [u8], u32), SymbolIndex>,
    pub differences: Vec<Difference>,
    pub eh_frame: Option<SectionIndex>,
    /// The offset of the CIE for each personality, and choice of the B key.
    pub cies: FxHashMap<(Option<Symbol>, bool), u64>,
    pub executable_stack: bool,
}

impl<'o> Image<'o> {
    pub fn new(object: &'o Object<'o>, companions: &'o Companions) -> Self {
        let sections = object.sections.iter().map(|section| {
            ImageSection::new(Section { name: Cow::Borrowed(&section.name), ..*section })
        });
        let mut image = Self {
            object,
            companions,
            sections: sections.collect(),
            symbols: Vec::with_capacity(2 * object.globals.len()),
            groups: Cow::Borrowed(&object.groups),
            by_name: FxHashMap::default(),
            block_addresses: FxHashMap::default(),
            labels: FxHashMap::default(),
            constants: FxHashMap::default(),
            differences: Vec::new(),
            eh_frame: None,
            cies: FxHashMap::default(),
            executable_stack: object.executable_stack,
        };
        image.by_name.reserve(object.functions.len());
        for global in &object.globals {
            let declaration = &global.declaration;
            let (place, value, size) = match global.definition {
                Definition::Common { size, alignment } => (Place::Common, alignment.max(1), size),
                Definition::Absolute(value) => (Place::Absolute, value, 0),
                _ => (Place::Undefined, 0, 0),
            };
            let mut symbol = ImageSymbol::new(&declaration.name, declaration.binding, place, value);
            symbol.size = size;
            symbol.kind = match global.definition {
                Definition::Undefined if declaration.kind != SymbolKind::ThreadLocal => {
                    SymbolKind::Unknown
                }
                _ => declaration.kind,
            };
            symbol.visibility = declaration.visibility;
            let index = image.add_symbol(symbol);
            if declaration.binding != Binding::Private {
                image.by_name.insert(&declaration.name, index);
            }
        }
        image
    }

    pub fn add_symbol(&mut self, symbol: ImageSymbol<'o>) -> SymbolIndex {
        self.symbols.push(symbol);
        self.symbols.len() as u32 - 1
    }

    /// Adds a private symbol that has no name.
    pub fn add_label(&mut self, place: Place, offset: u64) -> SymbolIndex {
        self.add_symbol(ImageSymbol::new(b"", Binding::Private, place, offset))
    }

    /// The one label at a place. A linker pairs the halves of an address by their symbol.
    pub fn label_at(&mut self, section: SectionIndex, offset: u64) -> SymbolIndex {
        if let Some(&label) = self.labels.get(&(section, offset)) {
            return label;
        }
        let label = self.add_label(Place::Section(section), offset);
        self.labels.insert((section, offset), label);
        label
    }

    pub fn add_section(&mut self, header: Section<'o>) -> SectionIndex {
        self.sections.push(ImageSection::new(header));
        self.sections.len() as u32 - 1
    }

    #[inline]
    pub fn section(&mut self, index: SectionIndex) -> &mut ImageSection<'o> {
        &mut self.sections[index as usize]
    }

    pub fn define(&mut self, index: SymbolIndex, section: SectionIndex, value: u64, size: u64) {
        let symbol = &mut self.symbols[index as usize];
        (symbol.place, symbol.value, symbol.size) = (Place::Section(section), value, size);
    }

    /// The symbol that stands for a section.
    pub fn section_symbol(&mut self, section: SectionIndex) -> SymbolIndex {
        if let Some(symbol) = self.section(section).symbol {
            return symbol;
        }
        let symbol = self.add_label(Place::Section(section), 0);
        self.symbols[symbol as usize].kind = SymbolKind::Section;
        *self.section(section).symbol.insert(symbol)
    }

    /// The symbol that assembly has put in the place of this one, or else itself.
    pub fn renamed(&self, index: SymbolIndex) -> SymbolIndex {
        match self.symbols[index as usize] {
            ImageSymbol { place: Place::Renamed(other), value: 0, .. } => other,
            _ => index,
        }
    }

    /// The module's symbol of this name, or else an undefined one.
    pub fn named(&mut self, name: &'o [u8]) -> SymbolIndex {
        *self.by_name.entry(name).or_insert_with(|| {
            self.symbols.push(ImageSymbol::new(name, Binding::Global, Place::Undefined, 0));
            self.symbols.len() as u32 - 1
        })
    }

    /// The index of a symbol that means the same in the whole module.
    #[inline]
    pub fn symbol(&mut self, symbol: Symbol) -> Result<SymbolIndex, Error> {
        match symbol {
            Symbol::Global(index) => Ok(index),
            Symbol::Runtime(name) => Ok(self.named(name.as_bytes())),
            Symbol::BlockAddress { function, block } => Ok(self.block_address(function, block)),
            _ => Err(Error::Internal(format!("{symbol:?} is used outside its function"))),
        }
    }

    /// A block's symbol, which means the start of its function until it is defined.
    pub fn block_address(&mut self, function: u32, block: u32) -> SymbolIndex {
        if let Some(&symbol) = self.block_addresses.get(&(function, block)) {
            return symbol;
        }
        let symbol = self.add_label(Place::Alias { target: function, takes_size: false }, 0);
        self.block_addresses.insert((function, block), symbol);
        symbol
    }
}
