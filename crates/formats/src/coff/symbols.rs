//! The symbol table: each section's symbol, directly followed by that of the comdat which it leads,
//! and then the others.

use mc::image::{Image, ImageSymbol, Place, SymbolIndex};
use mc::{Binding, Error, GroupKind, SymbolKind};
use object::endian::{LittleEndian as LE, U16, U32};
use object::pe::{self, SymbolSection, SymbolType};

use super::file::{Name, Records, Strings, Symbol, in_32_bits};
use super::{Flavor, Membership, keyless};

/// Microsoft's linker aligns a common symbol by its size, but to no more than this.
const MOST_COMMON_ALIGNMENT: u64 = 32;

pub(super) struct SymbolTable<'i, 'o> {
    image: &'i Image<'o>,
    flavor: Flavor,
    /// The final number of each section, from one on.
    numbers: &'i [u32],
    pub records: Records,
    pub strings: Strings,
    /// The final index of each of the image's symbols.
    pub indices: Vec<Option<u32>>,
    /// What tells this object's defaults of weak symbols from those of others.
    mark: Option<&'o [u8]>,
}

fn is_written(symbol: &ImageSymbol<'_>) -> bool {
    symbol.needed
        || symbol.binding != Binding::Private
            && !matches!(symbol.place, Place::Undefined | Place::Renamed(_))
}

impl<'i, 'o> SymbolTable<'i, 'o> {
    pub fn new(image: &'i Image<'o>, flavor: Flavor, numbers: &'i [u32], sections: usize) -> Self {
        let (records, indices) = (Records::new(sections), vec![None; image.symbols.len()]);
        Self { image, flavor, numbers, records, strings: Strings::new(), indices, mark: None }
    }

    /// Adds the symbols that belong to a section, and gives its name. `checksum` is of its bytes.
    pub fn add_section(
        &mut self,
        index: u32,
        checksum: impl FnOnce() -> u32,
    ) -> Result<Name, Error> {
        let section = &self.image.sections[index as usize];
        let (mut selection, mut leader, mut key) = (pe::ComdatSelection(0), 0, None);
        if let Some(group) = section.header.group.map(|id| &self.image.groups[id.0 as usize]) {
            let symbol = self.image.by_name.get(&*group.name).copied();
            let Some(Place::Section(home)) = symbol.map(|it| self.image.symbols[it as usize].place)
            else {
                return Err(keyless(group));
            };
            match self.flavor.membership(&section.header.name, group, home == index) {
                Membership::Leader => (selection, key) = (selection_of(group.kind), symbol),
                Membership::Namesake => selection = pe::IMAGE_COMDAT_SELECT_ANY,
                Membership::Associated => {
                    (selection, leader) =
                        (pe::IMAGE_COMDAT_SELECT_ASSOCIATIVE, self.numbers[home as usize]);
                }
            }
        }
        let is_compared = selection == pe::IMAGE_COMDAT_SELECT_EXACT_MATCH;
        let definition = pe::ImageAuxSymbolSection {
            length: U32::new(LE, in_32_bits(section.contents.size())?),
            number_of_relocations: U16::new(
                LE,
                section.fixups.len().try_into().unwrap_or(u16::MAX),
            ),
            number_of_linenumbers: U16::new(LE, 0),
            check_sum: U32::new(LE, if is_compared { checksum() } else { 0 }),
            number: U16::new(LE, leader as u16),
            selection,
            reserved: 0,
            high_number: U16::new(LE, (leader >> 16) as u16),
        };
        let name = self.strings.add(&section.header.name);
        let number = SymbolSection(self.numbers[index as usize] as i32);
        let (ty, class) = (SymbolType(0), pe::IMAGE_SYM_CLASS_STATIC);
        let own = self
            .records
            .add_with(Symbol { name, value: 0, section: number, ty, class }, &definition);
        section.symbol.into_iter().for_each(|symbol| self.indices[symbol as usize] = Some(own));
        key.map_or(Ok(()), |key| self.add(key))?;
        Ok(name)
    }

    pub fn add_the_rest(&mut self) -> Result<(), Error> {
        for (index, symbol) in (0..).zip(&self.image.symbols) {
            // The assembler of inline assembly names ELF's table whenever it sees a GOT entry.
            let is_stray = symbol.name == b"_GLOBAL_OFFSET_TABLE_";
            if self.indices[index as usize].is_none() && is_written(symbol) && !is_stray {
                self.add(index)?;
            }
        }
        Ok(())
    }

    fn is_in_comdat(&self, symbol: &ImageSymbol<'_>) -> bool {
        matches!(symbol.place, Place::Section(at) if self.image.sections[at as usize].header.group.is_some())
    }

    fn add(&mut self, index: SymbolIndex) -> Result<(), Error> {
        let symbol = &self.image.symbols[index as usize];
        let refuse = |what: &str| {
            Error::Unsupported(format!(
                "COFF has no {what}, such as `{}`",
                symbol.name.escape_ascii()
            ))
        };
        let is_weak = symbol.binding == Binding::Weak && !self.is_in_comdat(symbol);
        let (section, value) = match symbol.place {
            _ if symbol.kind == SymbolKind::IndirectFunction => return Err(refuse("ifuncs")),
            Place::Section(at) => (SymbolSection(self.numbers[at as usize] as i32), symbol.value),
            Place::Absolute => (pe::IMAGE_SYM_ABSOLUTE, symbol.value),
            Place::Common if self.flavor == Flavor::Mingw => (pe::IMAGE_SYM_UNDEFINED, symbol.size),
            Place::Common if symbol.value > MOST_COMMON_ALIGNMENT => {
                return Err(refuse("common symbols that are aligned to more than 32 bytes"));
            }
            Place::Common => (pe::IMAGE_SYM_UNDEFINED, symbol.size.max(symbol.value)),
            _ if is_weak => (pe::IMAGE_SYM_ABSOLUTE, 0),
            _ => (pe::IMAGE_SYM_UNDEFINED, 0),
        };
        let entry = Symbol {
            name: self.strings.add(if symbol.name.is_empty() { b".L" } else { symbol.name }),
            value: value.try_into().map_err(|_| refuse("symbols of more than 32 bits"))?,
            section,
            ty: match symbol.kind {
                SymbolKind::Function => pe::IMAGE_SYM_DTYPE_FUNCTION.into(),
                _ => SymbolType(0),
            },
            class: if symbol.is_local() {
                pe::IMAGE_SYM_CLASS_STATIC
            } else {
                pe::IMAGE_SYM_CLASS_EXTERNAL
            },
        };
        self.indices[index as usize] =
            Some(if is_weak { self.add_weak(symbol.name, entry) } else { self.records.add(entry) });
        Ok(())
    }

    /// A weak external is undefined, and names the symbol to use if it stays so.
    fn add_weak(&mut self, name: &[u8], entry: Symbol) -> u32 {
        let mark = self.mark.unwrap_or_else(|| {
            let defined =
                self.image.symbols.iter().filter(|it| matches!(it.place, Place::Section(_)));
            let public = defined.filter(|it| {
                it.binding == Binding::Global || !it.is_local() && self.is_in_comdat(it)
            });
            public.min_by_key(|it| self.is_in_comdat(it)).map_or(b"", |it| it.name)
        });
        self.mark = Some(mark);
        let default = self.strings.add(&[b".weak.", name, b".default.", mark].concat());
        let link = pe::ImageAuxSymbolWeak {
            weak_default_sym_index: U32::new(LE, self.records.count + 2),
            weak_search_type: U32::new(LE, pe::IMAGE_WEAK_EXTERN_SEARCH_ALIAS),
        };
        let (section, class) = (pe::IMAGE_SYM_UNDEFINED, pe::IMAGE_SYM_CLASS_WEAK_EXTERNAL);
        let weak = Symbol { value: 0, section, ty: SymbolType(0), class, ..entry };
        let index = self.records.add_with(weak, &link);
        self.records.add(Symbol { name: default, ..entry });
        index
    }
}

fn selection_of(kind: GroupKind) -> pe::ComdatSelection {
    match kind {
        GroupKind::Comdat => pe::IMAGE_COMDAT_SELECT_ANY,
        GroupKind::NoDeduplicate => pe::IMAGE_COMDAT_SELECT_NODUPLICATES,
        GroupKind::ExactMatch => pe::IMAGE_COMDAT_SELECT_EXACT_MATCH,
        GroupKind::Largest => pe::IMAGE_COMDAT_SELECT_LARGEST,
        GroupKind::SameSize => pe::IMAGE_COMDAT_SELECT_SAME_SIZE,
    }
}
