//! What is needed to put bytes from an assembler around those that are placed already.

use rustc_hash::FxHashMap;

use super::{Image, Place, SectionIndex};
use crate::object::SymbolKind;
use crate::section::SectionId;
use crate::symbol::Symbol;

impl Image<'_> {
    /// The size and alignment of a section.
    pub fn extent(&self, section: SectionId) -> (u64, u64) {
        let section = &self.sections[section.0 as usize];
        (section.contents.size(), section.alignment)
    }

    /// The section and value of a global or a block address, if it has them yet.
    pub fn place(&self, symbol: Symbol) -> Option<(SectionId, u64)> {
        let index = match symbol {
            Symbol::Global(index) => index,
            Symbol::BlockAddress { function, block } => {
                *self.block_addresses.get(&(function, block))?
            }
            _ => return None,
        };
        let symbol = &self.symbols[index as usize];
        let Place::Section(section) = symbol.place else { return None };
        Some((SectionId(section), symbol.value))
    }

    /// Whether the code refers to this name, though the module does not declare it.
    pub fn is_runtime_name(&self, name: &[u8]) -> bool {
        self.by_name.get(name).is_some_and(|&index| index as usize >= self.object.globals.len())
    }

    /// Moves every offset into each section of `shifts`, whose start has gained so many bytes.
    pub fn shift(&mut self, shifts: &FxHashMap<SectionIndex, u64>) {
        if shifts.is_empty() {
            return;
        }
        let of = |section| shifts.get(&section).copied().unwrap_or(0);
        let at = |place| if let Place::Section(section) = place { of(section) } else { 0 };
        for symbol in self.symbols.iter_mut().filter(|symbol| symbol.kind != SymbolKind::Section) {
            symbol.value += at(symbol.place);
        }
        for (index, section) in (0..).zip(&mut self.sections) {
            let own = of(index);
            for fixup in &mut section.fixups {
                fixup.offset += own;
                let symbol = fixup.symbol.map(|index| &self.symbols[index as usize]);
                if let Some(symbol) = symbol.filter(|symbol| symbol.kind == SymbolKind::Section) {
                    fixup.addend += at(symbol.place) as i64;
                }
            }
        }
        self.differences.iter_mut().for_each(|it| it.offset += of(it.section));
    }
}
