//! Fills the assembler's holes: our bytes go between those that it put before and after each.

use super::image::{Image, Place, SectionIndex};
use crate::module::assembly::Layout;
use crate::{SectionId, Symbol};
use object::elf::STT_SECTION;
use rustc_hash::FxHashMap;

impl Layout for Image<'_> {
    fn extent(&self, section: SectionId) -> (u64, u64) {
        let section = &self.sections[section.0 as usize];
        (section.contents.size(), section.alignment)
    }

    fn place(&self, symbol: Symbol) -> Option<(SectionId, u64)> {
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

    fn size(&self, global: u32) -> u64 {
        self.symbols[global as usize].size
    }

    fn is_runtime_name(&self, name: &[u8]) -> bool {
        self.by_name.get(name).is_some_and(|&index| index as usize >= self.object.globals.len())
    }
}

impl Image<'_> {
    /// Moves every offset into each section of `shifts`, whose start has gained so many bytes.
    pub fn shift(&mut self, shifts: &FxHashMap<SectionIndex, u64>) {
        if shifts.is_empty() {
            return;
        }
        let of = |section| shifts.get(&section).copied().unwrap_or(0);
        let at = |place| if let Place::Section(section) = place { of(section) } else { 0 };
        for symbol in self.symbols.iter_mut().filter(|symbol| symbol.kind != STT_SECTION) {
            symbol.value += at(symbol.place);
        }
        for (index, section) in (0..).zip(&mut self.sections) {
            let own = of(index);
            for relocation in &mut section.relocations {
                relocation.offset += own;
                let symbol = relocation.symbol.map(|index| &self.symbols[index as usize]);
                if let Some(symbol) = symbol.filter(|symbol| symbol.kind == STT_SECTION) {
                    relocation.addend += at(symbol.place) as i64;
                }
            }
        }
        self.differences.iter_mut().for_each(|it| it.offset += of(it.section));
    }
}
