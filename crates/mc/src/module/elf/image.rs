//! An object's sections and symbols, with offsets but without their final indices.

use super::contents::Contents;
use crate::module::companions::Companions;
use crate::module::data::Value;
use crate::module::description::{Definition, Group};
use crate::{Binding, Error, InstructionSet, Object, Section, Symbol, SymbolKind, Visibility};
use object::elf;
use rustc_hash::FxHashMap;
use std::borrow::Cow;

/// An index into [`Image::symbols`]. A global's is its own number.
pub(super) type SymbolIndex = u32;
/// An index into [`Image::sections`]. A [`SectionId`](crate::SectionId)'s is its own number.
pub(super) type SectionIndex = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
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

pub(super) struct ImageSymbol<'o> {
    pub name: &'o [u8],
    pub binding: Binding,
    pub kind: elf::SymbolType,
    pub other: elf::SymbolOther,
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
            kind: elf::STT_NOTYPE,
            other: elf::SymbolOther::default(),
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
pub(super) struct Field {
    pub owned_offset: u32,
    pub size: u8,
}

#[derive(Clone, Copy)]
pub(super) struct ImageRelocation {
    pub offset: u64,
    pub addend: i64,
    pub kind: elf::RelocationType,
    pub symbol: Option<SymbolIndex>,
    pub field: Field,
}

pub(super) struct ImageSection<'o> {
    pub header: Section<'o>,
    /// `sh_link`, for a section that GNU `as` made.
    pub link: Option<SectionIndex>,
    pub alignment: u64,
    pub contents: Contents<'o>,
    pub relocations: Vec<ImageRelocation>,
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
            contents: Contents::default(),
            relocations: Vec::new(),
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

    /// Appends a zero integer, and returns its offset and its field.
    pub fn append_field(&mut self, size: u8) -> (u64, Field) {
        let offset = self.contents.size();
        let field = Field { owned_offset: self.contents.owned.len() as u32, size };
        self.contents.zeros(size.into());
        (offset, field)
    }

    /// Appends a relocated integer.
    pub fn append_address(
        &mut self,
        kind: elf::RelocationType,
        size: u8,
        symbol: SymbolIndex,
        addend: i64,
    ) {
        let (offset, field) = self.append_field(size);
        self.relocations.push(ImageRelocation {
            offset,
            addend,
            kind,
            symbol: Some(symbol),
            field,
        });
    }
}

/// A difference of symbols in data.
pub(super) struct Difference {
    pub section: SectionIndex,
    pub offset: u64,
    pub field: Field,
    pub value: Value,
}

pub(super) struct Image<'o> {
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
            symbol.kind = match (declaration.kind, global.definition) {
                (SymbolKind::ThreadLocal, _) => elf::STT_TLS,
                (SymbolKind::Unknown, _) | (_, Definition::Undefined) => elf::STT_NOTYPE,
                (SymbolKind::Function, _) => elf::STT_FUNC,
                (SymbolKind::Object, _) => elf::STT_OBJECT,
                (SymbolKind::IndirectFunction, _) => elf::STT_GNU_IFUNC,
            };
            symbol.other = symbol.other.with_visibility(match declaration.visibility {
                Visibility::Default => elf::STV_DEFAULT,
                Visibility::Hidden => elf::STV_HIDDEN,
                Visibility::Protected => elf::STV_PROTECTED,
            });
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

    /// The `STT_SECTION` symbol of a section.
    pub fn section_symbol(&mut self, section: SectionIndex) -> SymbolIndex {
        if let Some(symbol) = self.section(section).symbol {
            return symbol;
        }
        let symbol = self.add_label(Place::Section(section), 0);
        self.symbols[symbol as usize].kind = elf::STT_SECTION;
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
