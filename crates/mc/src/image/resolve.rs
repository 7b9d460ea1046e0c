//! Settles what waits until every symbol has its place: aliases, differences and addends.

use std::mem;

use super::{Difference, Image, ImageFixup, ImageSymbol, Meaning, Place, Slot, SymbolIndex};
use crate::endian::Endian;
use crate::error::Error;
use crate::fixup::FixupKind;
use crate::model::Addends;
use crate::object::{Binding, SymbolKind};
use crate::section::{Access, SectionKind};
use crate::unwind::Unwinding;

/// EHABI's tables hold offsets into code in 31 bits, with a sign.
const LARGEST_PREL31: u64 = 1 << 30;

impl Image<'_> {
    /// `is_plain` says whether the format can give a fixup a section and an offset, in place of a
    /// private symbol.
    pub fn resolve(&mut self, is_plain: impl Fn(Meaning) -> bool) -> Result<(), Error> {
        self.check_sizes()?;
        self.resolve_aliases()?;
        for difference in mem::take(&mut self.differences) {
            self.resolve_difference(difference)?;
        }
        for index in 0..self.sections.len() {
            let mut fixups = mem::take(&mut self.sections[index].fixups);
            for fixup in &mut fixups {
                self.resolve_fixup(fixup, &is_plain)?;
                if matches!(self.object.model.addends, Addends::InPlace { .. }) {
                    let owned = &mut self.sections[index].contents.owned;
                    fill(owned, fixup.slot, fixup.addend, self.object.model.endian);
                }
            }
            let section = &mut self.sections[index];
            section.fixups = fixups;
            if let (None, Some(global)) = (section.link, section.header.linked_to)
                && let Place::Section(linked) = self.symbols[global as usize].place
            {
                section.link = Some(linked);
            }
        }
        Ok(())
    }

    fn check_sizes(&self) -> Result<(), Error> {
        let largest = if self.object.model.pointer_size == 4 { u32::MAX.into() } else { 1 << 62 };
        let is_ehabi = matches!(self.object.model.unwinding, Unwinding::Ehabi);
        let mut in_file = 0u64;
        for section in &self.sections {
            let size = section.contents.size();
            if section.header.kind != SectionKind::Zeros {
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
                if alias.kind == SymbolKind::Unknown || kind == SymbolKind::IndirectFunction {
                    alias.kind = kind;
                }
            }
        }
        Ok(())
    }

    fn resolve_difference(&mut self, difference: Difference) -> Result<(), Error> {
        let Difference { section, offset, slot, value } = difference;
        let base_symbol = value.base.expect("a difference has a base");
        let (index, base) = (self.symbol(value.symbol)?, self.symbol(base_symbol)?);
        let (index, base) = (self.renamed(index), self.renamed(base));
        let (symbol, start, base) =
            (&self.symbols[index as usize], base, &self.symbols[base as usize]);
        let has_pairs = self.object.model.data.has_pairs;
        let may_shrink = has_pairs
            && matches!(base.place, Place::Section(at) if self.sections[at as usize].header.access == Access::Execute);
        let fixup = value.fixup.filter(|_| base.place == Place::Section(section) && !may_shrink);
        let is_fixed = !may_shrink
            && symbol.place == base.place
            && matches!(base.place, Place::Section(_) | Place::Absolute)
            && (symbol.is_local() || fixup.is_none());
        let object = self.object;
        let refuse = |reason: &str| {
            let (symbol, base) = (object.describe(value.symbol), object.describe(base_symbol));
            Err(Error::Unsupported(format!("the distance from {base} to {symbol} {reason}")))
        };
        if is_fixed {
            let distance =
                (symbol.value.wrapping_sub(base.value) as i64).wrapping_add(value.addend);
            if slot.size < 8 && !(-1..=0).contains(&(distance >> (8 * slot.size))) {
                return refuse("does not fit its integer");
            }
            fill(&mut self.section(section).contents.owned, slot, distance, object.model.endian);
        } else if let Some(fixup) = fixup {
            let addend = value.addend.wrapping_add(offset.wrapping_sub(base.value) as i64);
            let (kind, symbol) = (Meaning::Known(fixup.kind), Some(index));
            let fixup = ImageFixup { offset, addend, kind, symbol, slot };
            self.section(section).fixups.push(fixup);
        } else if has_pairs {
            for (kind, (symbol, addend)) in
                FixupKind::pair(slot.size).into_iter().zip([(index, value.addend), (start, 0)])
            {
                let (kind, symbol) = (Meaning::Known(kind), Some(symbol));
                self.section(section).fixups.push(ImageFixup {
                    offset,
                    addend,
                    kind,
                    symbol,
                    slot,
                });
            }
        } else {
            return refuse("is not known before linking, and the target has no relocation for it");
        }
        Ok(())
    }

    #[inline]
    fn resolve_fixup(
        &mut self,
        fixup: &mut ImageFixup,
        is_plain: impl Fn(Meaning) -> bool,
    ) -> Result<(), Error> {
        let Some(mut index) = fixup.symbol else { return Ok(()) };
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
            Place::Section(section)
                if self.can_use_section(fixup, index, section) && is_plain(fixup.kind) =>
            {
                fixup.addend = fixup.addend.wrapping_add(symbol.value as i64);
                index = self.section_symbol(section);
            }
            _ => {}
        }
        self.symbols[index as usize].needed = true;
        fixup.symbol = Some(index);
        Ok(())
    }

    /// Whether a fixup can name a private symbol's section and offset, so that the symbol
    /// need not be written. A linker needs the symbol itself to find a merged piece, a GOT entry, a
    /// function's instruction set, or a place in code that it has shortened.
    #[inline]
    fn can_use_section(&self, fixup: &ImageFixup, index: SymbolIndex, section: u32) -> bool {
        let (symbol, model) = (&self.symbols[index as usize], self.object.model);
        let header = &self.sections[section as usize].header;
        symbol.binding == Binding::Private
            && matches!(symbol.kind, SymbolKind::Unknown | SymbolKind::Object)
            && !header.kind.is_merged()
            && !(model.data.has_pairs && header.access == Access::Execute)
            && (fixup.slot.size > 0 || matches!(model.addends, Addends::Explicit))
    }
}

#[inline]
fn fill(owned: &mut [u8], slot: Slot, value: i64, endian: Endian) {
    if slot.size > 0 {
        endian.write(&mut owned[slot.owned_offset as usize..][..slot.size.into()], value as u64);
    }
}
