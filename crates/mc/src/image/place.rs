//! Puts functions and data into their sections.

use super::{
    Difference, Image, ImageFixup, ImageSymbol, Meaning, Place, SectionIndex, Slot, SymbolIndex,
};
use crate::code::Function;
use crate::error::Error;
use crate::fixup::{Fixup, Part, Target};
use crate::model::Addends;
use crate::object::{Binding, Datum, Definition, Piece, PlacedFunction};
use crate::section::{Access, Table};
use crate::symbol::Symbol;

const DATA_MAPPING: &str = "$d";
/// Nothing runs the padding between functions, so more than this is zeros, which take no memory.
const MOST_NOPS: usize = 4096;

/// Where a part of a function starts.
#[derive(Clone, Copy, Default)]
pub(super) struct Start {
    pub section: SectionIndex,
    pub offset: u64,
    /// The same place in the section's own bytes, if the part was copied there.
    pub owned_offset: u32,
}

impl<'o> Image<'o> {
    pub fn place_functions(&mut self) -> Result<(), Error> {
        let object = self.object;
        let mut counts = vec![0; self.sections.len()];
        for placed in &object.functions {
            counts[placed.section.0 as usize] += placed.function.fixups.len();
        }
        for (section, count) in self.sections.iter_mut().zip(counts) {
            section.fixups.reserve_exact(count);
        }
        let mut encoded = object.functions.iter().filter(|placed| !placed.function.holds_assembly);
        encoded.try_for_each(|placed| self.place_function(placed))
    }

    fn place_function(&mut self, placed: &'o PlacedFunction) -> Result<(), Error> {
        let function = &placed.function;
        if let Some(prefix) = placed.prefix {
            if function.instruction_set.mapping_symbol.is_some() {
                let end = self.section(placed.section.0).contents.size();
                self.map(placed.section.0, end, DATA_MAPPING);
            }
            self.place_datum(&self.object.data[prefix])?;
        }
        let code = self.place_code(placed.section.0, function);
        let low_bit = u64::from(function.instruction_set.sets_low_bit);
        let size = function.code().len() as u64;
        self.define(placed.global, code.section, code.offset | low_bit, size);
        self.map_code(code, function);
        for &(block, offset, _) in function.block_addresses() {
            let symbol = self.block_address(placed.global, block);
            self.define(symbol, code.section, code.offset + u64::from(offset), 0);
        }
        let pointer_size = self.object.model.pointer_size.into();
        let jump_tables = self.place_table(placed, Part::JumpTables, Table::Jumps, pointer_size);
        let exceptions = self.place_table(placed, Part::Exceptions, Table::Exceptions, 4);
        let is_indexed = matches!(self.object.model.unwinding, crate::Unwinding::Windows);
        let index = is_indexed.then(|| self.place_table(placed, Part::Unwind, Table::Index, 4));
        let mut starts =
            [Some(code), jump_tables, exceptions, index.flatten()].map(Option::unwrap_or_default);
        // DWARF's rules have fixups only in code that may shrink. Those come last.
        let is_rule = |fixup: &&Fixup| function.may_shrink && fixup.part == Part::Unwind;
        let count =
            function.fixups.len() - function.fixups.iter().rev().take_while(is_rule).count();
        let (early, late) = function.fixups.split_at(count);
        for fixup in early {
            self.place_fixup(function, fixup, &starts)?;
        }
        starts[Part::Unwind as usize] = self.place_unwind(placed, code, exceptions)?;
        late.iter().try_for_each(|fixup| self.place_fixup(function, fixup, &starts))
    }

    /// If a linker may shorten a section's code, it must also be the one to align what follows.
    /// Appends the most padding that it could need, and gives the alignment that is left to make.
    fn pad_for_linker(&mut self, index: SectionIndex, alignment: u64) -> u64 {
        let shrinking = self.object.model.data.shrinking;
        let section = self.section(index);
        let Some(shrinking) = shrinking.filter(|shrinking| {
            alignment > shrinking.unit.into() && section.header.access == Access::Execute
        }) else {
            return alignment;
        };
        section.alignment = section.alignment.max(alignment);
        let (offset, bytes) =
            (section.align(shrinking.unit.into()), alignment - u64::from(shrinking.unit));
        let (kind, slot) = (Meaning::Known(shrinking.padding), Slot::default());
        section.fixups.push(ImageFixup { offset, addend: bytes as i64, kind, symbol: None, slot });
        section.contents.zeros(bytes);
        1
    }

    /// A symbol and an addend for an offset into a function's code.
    pub(super) fn in_code(&mut self, section: SectionIndex, offset: u64) -> (SymbolIndex, u64) {
        match self.object.model.data.has_pairs {
            true => (self.label_at(section, offset), 0),
            false => (self.section_symbol(section), offset),
        }
    }

    fn place_code(&mut self, index: SectionIndex, function: &'o Function) -> Start {
        let (model, alignment) =
            (self.object.model, self.pad_for_linker(index, function.alignment.into()));
        let section = self.section(index);
        let mut padding = section.padding_for(alignment) as usize;
        if padding > MOST_NOPS {
            section.contents.zeros(std::mem::take(&mut padding) as u64);
        }
        let owned = &mut section.contents.owned;
        let end = owned.len();
        owned.resize(end + padding, 0);
        if let Some(before) = section.instruction_set.replace(function.instruction_set) {
            (before.fill_with_nops)(&mut owned[end..], model.endian);
        }
        let owned_offset = owned.len() as u32;
        let start = Start { section: index, offset: section.contents.size(), owned_offset };
        let is_data = |each: &Fixup| each.part == Part::Code && each.kind.data_size() > 0;
        if matches!(model.addends, Addends::InPlace { .. }) && function.fixups.iter().any(is_data) {
            section.contents.owned.extend_from_slice(function.code());
        } else {
            section.contents.borrow(function.code());
        }
        start
    }

    fn place_table(
        &mut self,
        placed: &PlacedFunction,
        part: Part,
        table: Table,
        alignment: u64,
    ) -> Option<Start> {
        let bytes = Some(placed.function.part(part)).filter(|bytes| !bytes.is_empty())?;
        let index = self.companions.table(placed.section, table).0;
        let section = self.section(index);
        let offset = section.align(alignment);
        let owned_offset = section.contents.owned.len() as u32;
        section.contents.owned.extend_from_slice(bytes);
        Some(Start { section: index, offset, owned_offset })
    }

    fn map_code(&mut self, code: Start, function: &Function) {
        let Some(instructions) = function.instruction_set.mapping_symbol else { return };
        self.map(code.section, code.offset, instructions);
        let edges = function.rare.iter().flat_map(|rare| &rare.data_edges);
        for (&edge, name) in edges.zip([DATA_MAPPING, instructions].into_iter().cycle()) {
            if (edge as usize) < function.code().len() {
                self.map(code.section, code.offset + u64::from(edge), name);
            }
        }
    }

    /// Says with a mapping symbol what a section holds from `offset` on.
    fn map(&mut self, section: SectionIndex, offset: u64, name: &'static str) {
        let name = name.as_bytes();
        match self.section(section).mapping.map(|last| &mut self.symbols[last as usize]) {
            Some(last) if last.name == name || last.value == offset => last.name = name,
            _ => {
                let symbol =
                    ImageSymbol::new(name, Binding::Local, Place::Section(section), offset);
                self.section(section).mapping = Some(self.add_symbol(symbol));
            }
        }
    }

    #[inline]
    fn place_fixup(
        &mut self,
        function: &'o Function,
        fixup: &Fixup,
        starts: &[Start; 4],
    ) -> Result<(), Error> {
        let Fixup { offset, kind, part, mut addend, target } = *fixup;
        let data_size = kind.data_size();
        let mut within = |image: &mut Self, part: Part, offset: u32| {
            let start = starts[part as usize];
            let offset = start.offset + u64::from(offset);
            // An instruction's field may be too small for the offset, so it gets a symbol.
            if data_size == 0 || part == Part::Code && image.object.model.data.has_pairs {
                return image.label_at(start.section, offset);
            }
            addend += offset as i64;
            image.section_symbol(start.section)
        };
        let symbol = match target {
            Target::None => None,
            Target::Symbol(Symbol::Constant(index)) => Some(self.constant(function, index)),
            Target::Symbol(Symbol::Global(global)) if part == Part::Code => {
                Some(self.object.local_alias(global))
            }
            Target::Symbol(symbol) => Some(self.symbol(symbol)?),
            Target::Code(offset) => Some(within(self, Part::Code, offset)),
            Target::JumpTables(offset) => Some(within(self, Part::JumpTables, offset)),
            Target::Exceptions(offset) => Some(within(self, Part::Exceptions, offset)),
            Target::IndirectGlobal(_) | Target::IndirectRuntime(_) => {
                let word = target.indirect().map(|symbol| self.companions.indirect(symbol));
                word.map(|word| self.symbol(word)).transpose()?
            }
        };
        let start = starts[part as usize];
        let slot = Slot { owned_offset: start.owned_offset.wrapping_add(offset), size: data_size };
        let offset = start.offset + u64::from(offset);
        let placed = ImageFixup { offset, addend, kind: Meaning::Known(kind), symbol, slot };
        self.section(start.section).fixups.push(placed);
        Ok(())
    }

    fn constant(&mut self, function: &'o Function, index: u32) -> SymbolIndex {
        let rare = function.rare.as_ref().expect("a function keeps the constants that it names");
        let constant = &rare.constants[index as usize];
        let bytes = &rare.constant_bytes[constant.bytes.clone()];
        let (section, alignment) = self.companions.constant(bytes.len(), constant.alignment);
        if let Some(&symbol) = self.constants.get(&(bytes, alignment)) {
            return symbol;
        }
        let offset = self.section(section.0).align(alignment.into());
        self.section(section.0).contents.borrow(bytes);
        let symbol = self.add_label(Place::Section(section.0), offset);
        self.constants.insert((bytes, alignment), symbol);
        symbol
    }

    pub fn place_data(&mut self) -> Result<(), Error> {
        let object = self.object;
        for datum in object.data.iter().filter(|datum| !datum.is_prefix) {
            self.place_datum(datum)?;
        }
        for (index, global) in object.globals.iter().enumerate() {
            if let Definition::Alias { target, offset, size } = global.definition {
                let place =
                    Place::Alias { target: self.symbol(target)?, takes_size: size.is_none() };
                let alias = &mut self.symbols[index];
                (alias.place, alias.value, alias.size) = (place, offset as u64, size.unwrap_or(0));
            }
        }
        Ok(())
    }

    fn place_datum(&mut self, datum: &Datum) -> Result<(), Error> {
        let index = datum.section.0;
        let alignment = self.pad_for_linker(index, datum.alignment);
        let offset = self.section(index).align(alignment);
        if self.section(index).mapping.is_some() {
            self.map(index, offset, DATA_MAPPING);
        }
        self.section(index).contents.zeros(datum.leading_zeros());
        if let Some(global) = datum.global {
            self.define(global, index, offset, datum.size);
        }
        for piece in &self.object.pieces[datum.pieces.clone()] {
            self.place_piece(index, piece)?;
        }
        Ok(())
    }

    #[inline]
    fn place_piece(&mut self, section: SectionIndex, piece: &Piece) -> Result<(), Error> {
        let object = self.object;
        match *piece {
            Piece::Bytes(ref range) => {
                self.section(section).contents.borrow(&object.data_bytes[range.clone()]);
            }
            Piece::Zeros(count) => self.section(section).contents.zeros(count),
            Piece::Value(value) => match (value.base, value.fixup) {
                (None, Some(fixup)) => {
                    let symbol = self.symbol(value.symbol)?;
                    let section = self.section(section);
                    section.append_address(fixup.kind, symbol, value.addend);
                }
                _ => {
                    let (offset, slot) = self.section(section).append_slot(value.size);
                    self.differences.push(Difference { section, offset, slot, value });
                }
            },
        }
        Ok(())
    }
}
