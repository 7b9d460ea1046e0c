//! Settles what waits until every symbol has its place: aliases, differences and addends.

use super::image::{Difference, Field, Image, ImageRelocation, ImageSymbol, Place, SymbolIndex};
use crate::{Addends, Binding, Class, Endian, Error, SectionFlags, Unwinding};
use object::elf;
use std::mem;

/// EHABI's tables hold offsets into code in 31 bits, with a sign.
const LARGEST_PREL31: u64 = 1 << 30;

impl Image<'_> {
    pub fn resolve(&mut self) -> Result<(), Error> {
        self.check_sizes()?;
        self.resolve_aliases()?;
        for difference in mem::take(&mut self.differences) {
            self.resolve_difference(difference)?;
        }
        for index in 0..self.sections.len() {
            let mut relocations = mem::take(&mut self.sections[index].relocations);
            for relocation in &mut relocations {
                self.resolve_relocation(relocation)?;
                if matches!(self.object.format.addends, Addends::InPlace { .. }) {
                    let owned = &mut self.sections[index].contents.owned;
                    fill(owned, relocation.field, relocation.addend, self.object.format.endian);
                }
            }
            let section = &mut self.sections[index];
            section.relocations = relocations;
            if let (None, Some(global)) = (section.link, section.header.linked_to)
                && let Place::Section(linked) = self.symbols[global as usize].place
            {
                section.link = Some(linked);
            }
        }
        Ok(())
    }

    fn check_sizes(&self) -> Result<(), Error> {
        let largest = match self.object.format.class {
            Class::Elf32 => u32::MAX.into(),
            Class::Elf64 => 1 << 62,
        };
        let is_ehabi = matches!(self.object.format.unwinding, Unwinding::Ehabi);
        let mut in_file = 0u64;
        for section in &self.sections {
            let size = section.contents.size();
            if section.header.kind != elf::SHT_NOBITS {
                in_file = in_file.saturating_add(size);
            }
            if size.max(in_file).max(section.alignment) > largest
                || section.contents.owned.len() > u32::MAX as usize
                || is_ehabi && section.instruction_set.is_some() && size > LARGEST_PREL31
            {
                let name = section.header.name.escape_ascii();
                return Err(Error::Unsupported(format!(
                    "section `{name}` is too large for the target"
                )));
            }
        }
        let is_too_large = |it: &&ImageSymbol| it.place == Place::Common && it.value > largest;
        match self.symbols[..self.object.globals.len()].iter().find(is_too_large) {
            Some(symbol) => Err(Error::Unsupported(format!(
                "the alignment of `{}` is too large for the target",
                symbol.name.escape_ascii()
            ))),
            None => Ok(()),
        }
    }

    fn resolve_aliases(&mut self) -> Result<(), Error> {
        let mut chain = Vec::new();
        for first in 0..self.symbols.len() {
            let mut index = first;
            while let Place::Alias { target, takes_size } = self.symbols[index].place {
                // A cycle comes back to a symbol that now looks undefined.
                self.symbols[index].place = Place::Undefined;
                let target = self.renamed(target) as usize;
                chain.push((index, target, takes_size));
                index = target;
            }
            while let Some((alias, target, takes_size)) = chain.pop() {
                let target = &self.symbols[target];
                let (place, value, size, kind) =
                    (target.place, target.value, target.size, target.kind);
                if !matches!(place, Place::Section(_) | Place::Absolute) {
                    return Err(Error::Unsupported(format!(
                        "an alias or a block address refers to `{}`, which has no place in this module",
                        target.name.escape_ascii()
                    )));
                }
                let alias = &mut self.symbols[alias];
                (alias.place, alias.value) = (place, value.wrapping_add(alias.value));
                if takes_size {
                    alias.size = size;
                }
                if alias.kind == elf::STT_NOTYPE || kind == elf::STT_GNU_IFUNC {
                    alias.kind = kind;
                }
            }
        }
        Ok(())
    }

    fn resolve_difference(&mut self, difference: Difference) -> Result<(), Error> {
        let Difference { section, offset, field, value } = difference;
        let base_symbol = value.base.expect("a difference has a base");
        let (index, base) = (self.symbol(value.symbol)?, self.symbol(base_symbol)?);
        let (index, base) = (self.renamed(index), self.renamed(base));
        let (symbol, base) = (&self.symbols[index as usize], &self.symbols[base as usize]);
        let relocation = value.relocation.filter(|_| base.place == Place::Section(section));
        let is_fixed = symbol.place == base.place
            && matches!(base.place, Place::Section(_) | Place::Absolute)
            && (symbol.is_local() || relocation.is_none());
        let object = self.object;
        let refuse = |reason: &str| {
            let (symbol, base) = (object.describe(value.symbol), object.describe(base_symbol));
            Err(Error::Unsupported(format!("the distance from {base} to {symbol} {reason}")))
        };
        if is_fixed {
            let distance =
                (symbol.value.wrapping_sub(base.value) as i64).wrapping_add(value.addend);
            if field.size < 8 && !(-1..=0).contains(&(distance >> (8 * field.size))) {
                return refuse("does not fit its integer");
            }
            fill(&mut self.section(section).contents.owned, field, distance, object.format.endian);
        } else if let Some(relocation) = relocation {
            let addend = value.addend.wrapping_add(offset.wrapping_sub(base.value) as i64);
            let (kind, symbol) = (relocation.kind, Some(index));
            let relocation = ImageRelocation { offset, addend, kind, symbol, field };
            self.section(section).relocations.push(relocation);
        } else {
            return refuse("is not known before linking, and the target has no relocation for it");
        }
        Ok(())
    }

    #[inline]
    fn resolve_relocation(&mut self, relocation: &mut ImageRelocation) -> Result<(), Error> {
        let Some(mut index) = relocation.symbol else { return Ok(()) };
        let symbol = &self.symbols[index as usize];
        match symbol.place {
            Place::Renamed(other) if symbol.value == 0 => index = other,
            Place::Renamed(_) => {
                return Err(Error::Unsupported(format!(
                    "assembly defines `{}` as an undefined symbol plus a number",
                    symbol.name.escape_ascii()
                )));
            }
            Place::Undefined if symbol.is_local() => {
                let name = symbol.name.escape_ascii();
                return Err(Error::Unsupported(format!("local symbol `{name}` is never defined")));
            }
            Place::Section(section) if self.can_use_section(relocation, index, section) => {
                relocation.addend = relocation.addend.wrapping_add(symbol.value as i64);
                index = self.section_symbol(section);
            }
            _ => {}
        }
        self.symbols[index as usize].needed = true;
        relocation.symbol = Some(index);
        Ok(())
    }

    /// Whether a relocation can name a private symbol's section and offset, so that the symbol
    /// need not be written. A linker needs the symbol itself to find a merged piece, a GOT entry or
    /// a function's instruction set.
    #[inline]
    fn can_use_section(
        &self,
        relocation: &ImageRelocation,
        index: SymbolIndex,
        section: u32,
    ) -> bool {
        let (symbol, format) = (&self.symbols[index as usize], self.object.format);
        let kind = Some(relocation.kind);
        symbol.binding == Binding::Private
            && matches!(symbol.kind, elf::STT_NOTYPE | elf::STT_OBJECT)
            && !self.sections[section as usize].header.flags.contains(SectionFlags::MERGE)
            && (relocation.field.size > 0 || matches!(format.addends, Addends::Explicit))
            && (format.data.absolute.contains(&kind) || format.data.relative.contains(&kind))
    }
}

#[inline]
fn fill(owned: &mut [u8], field: Field, value: i64, endian: Endian) {
    if field.size > 0 {
        endian.write(&mut owned[field.owned_offset as usize..][..field.size.into()], value as u64);
    }
}
