//! The sections and symbols that functions need beside their code. All writers use the same ones.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::Object;
use super::data::Piece;
use super::symbols::{Binding, Declaration, GroupKind, SymbolKind, Visibility};
use crate::error::Error;
use crate::fixup::{Part, Target};
use crate::section::{Contents, Naming, Section, SectionId, SectionKind, SectionRequest, Table};
use crate::symbol::Symbol;
use crate::text::Token;
use crate::unwind::Unwinding;

/// The sizes of constants that a linker merges.
const MERGED_SIZES: [u32; 4] = [4, 8, 16, 32];

pub struct Companions {
    /// For each section of code, where its functions' tables go.
    tables: FxHashMap<(SectionId, Table), SectionId>,
    /// If any function has constants, the sections for those of the merged sizes, and for others.
    constants: Option<([SectionId; 4], SectionId)>,
    /// The globals that hold the addresses of personalities, and of types and other symbols.
    personalities: FxHashMap<Symbol, u32>,
    types: FxHashMap<Symbol, u32>,
}

impl Companions {
    pub fn table(&self, code: SectionId, table: Table) -> SectionId {
        self.tables[&(code, table)]
    }

    /// EHABI's index for a section, if that has functions.
    pub fn index(&self, code: SectionId) -> Option<SectionId> {
        self.tables.get(&(code, Table::Index)).copied()
    }

    /// The section for a constant, and the constant's alignment there.
    pub fn constant(&self, size: usize, alignment: u32) -> (SectionId, u32) {
        let (merged, others) = self.constants.expect("some function has constants");
        match MERGED_SIZES.iter().position(|&merged| merged as usize == size && alignment <= merged)
        {
            Some(index) => (merged[index], MERGED_SIZES[index]),
            None => (others, alignment.max(1)),
        }
    }

    /// What a CIE points to for `personality`.
    pub fn personality(&self, personality: Symbol) -> Symbol {
        self.personalities.get(&personality).map_or(personality, |&word| Symbol::Global(word))
    }

    /// The word that points to a type's `description`.
    pub fn indirect(&self, description: Symbol) -> Symbol {
        Symbol::Global(self.types[&description])
    }

    /// The same word, for a description in a listing.
    pub fn indirect_named(&self, description: Token<'_>) -> u32 {
        if let Token::Global(index) = description {
            return self.types[&Symbol::Global(index)];
        }
        let found = self.types.iter().find(|(symbol, _)| {
            matches!(symbol, Symbol::Runtime(name) if description == Token::Runtime(name))
        });
        *found.expect("every type in a listing has a fixup, and so a word").1
    }
}

impl<'a> Object<'a> {
    /// Checks what no format can hold, and adds what the functions need.
    pub fn add_companions(&mut self) -> Result<Companions, Error> {
        self.check_names()?;
        self.check_zero_sections()?;
        let has_constants = (self.functions.iter().flat_map(|placed| &placed.function.rare))
            .any(|rare| !rare.constants.is_empty());
        let mut companions = Companions {
            tables: FxHashMap::default(),
            constants: has_constants.then(|| {
                let merged =
                    MERGED_SIZES.map(|size| self.shared_section(Contents::Constants(size)));
                (merged, self.shared_section(Contents::ReadOnly))
            }),
            personalities: FxHashMap::default(),
            types: FxHashMap::default(),
        };
        let (functions, mut pointers) = (std::mem::take(&mut self.functions), FxHashMap::default());
        for placed in &functions {
            let function = &placed.function;
            for (table, needed) in [
                (Table::Jumps, !function.part(Part::JumpTables).is_empty()),
                (Table::Exceptions, !function.part(Part::Exceptions).is_empty()),
                (Table::Index, !matches!(self.model.unwinding, Unwinding::Dwarf(_))),
            ] {
                if needed {
                    let entry = companions.tables.entry((placed.section, table));
                    entry.or_insert_with(|| {
                        self.table_section(placed.section, table, placed.global)
                    });
                }
            }
            if !self.model.data.has_got {
                for symbol in function.fixups.iter().filter_map(|fixup| fixup.target.indirect()) {
                    self.add_pointer(symbol, &mut companions.types, &mut pointers)?;
                }
            } else if let Some(personality) = function.personality() {
                self.add_personality_word(personality, &mut companions.personalities)?;
                for fixup in &function.fixups {
                    self.add_type_word(fixup.target, &mut companions.types)?;
                }
            }
        }
        self.functions = functions;
        Ok(companions)
    }

    fn check_names(&self) -> Result<(), Error> {
        let symbols = self.globals.iter().map(|global| &global.declaration.name);
        let sections = self.sections.iter().map(|section| &section.name);
        let groups = self.groups.iter().map(|group| &group.name);
        let mut names = symbols.chain(sections).chain(groups).chain(&self.source_name);
        match names.find(|name| name.contains(&0)) {
            Some(name) => Err(Error::Unsupported(format!(
                "the name `{}` holds a NUL, which an object file does not allow",
                name.escape_ascii()
            ))),
            None => Ok(()),
        }
    }

    fn check_zero_sections(&self) -> Result<(), Error> {
        let has_no_bytes =
            |section: SectionId| self.sections[section.0 as usize].kind == SectionKind::Zeros;
        let is_zero = |piece: &Piece| match piece {
            Piece::Bytes(range) => self.data_bytes[range.clone()].iter().all(|&byte| byte == 0),
            Piece::Zeros(_) => true,
            Piece::Value(_) => false,
        };
        let data = self.data.iter().filter(|datum| {
            has_no_bytes(datum.section) && !self.pieces[datum.pieces.clone()].iter().all(is_zero)
        });
        let functions = self.functions.iter().filter(|placed| has_no_bytes(placed.section));
        let mut misplaced = (data.map(|datum| (datum.global, datum.section)))
            .chain(functions.map(|placed| (Some(placed.global), placed.section)));
        let Some((global, section)) = misplaced.next() else { return Ok(()) };
        Err(Error::Unsupported(format!(
            "{} is not all zeros, but its section `{}` holds only zeros",
            global.map_or("data".into(), |global| self.describe(Symbol::Global(global))),
            self.sections[section.0 as usize].name.escape_ascii()
        )))
    }

    /// A section for the tables of `code`, which a linker drops together with it.
    fn table_section(&mut self, code: SectionId, table: Table, function: u32) -> SectionId {
        let code = &self.sections[code.0 as usize];
        let section = self.conventions.table(code, table, &self.model.unwinding);
        let linked_to = (section.kind == SectionKind::UnwindIndex).then_some(function);
        self.section(Section { group: code.group, linked_to, ..section })
    }

    /// Adds `DW.ref.personality` if CIEs point through it. All objects share one, so that the
    /// linker can merge their CIEs.
    fn add_personality_word(
        &mut self,
        personality: Symbol,
        words: &mut FxHashMap<Symbol, u32>,
    ) -> Result<(), Error> {
        let Unwinding::Dwarf(dwarf) = self.model.unwinding else { return Ok(()) };
        if !dwarf.personality.is_indirect() || words.contains_key(&personality) {
            return Ok(());
        }
        let shared_name = |symbol: Symbol| match symbol {
            Symbol::Runtime(name) => Some(name.as_bytes()),
            Symbol::Global(index) => {
                let Declaration { name, binding, .. } = &self.globals[index as usize].declaration;
                matches!(binding, Binding::Global | Binding::Weak).then_some(&**name)
            }
            _ => None,
        };
        let word = match shared_name(personality) {
            None => self.add_private_word(personality)?,
            Some(name) => {
                match words.iter().find(|(known, _)| shared_name(**known) == Some(name)) {
                    Some((_, &word)) => word,
                    None => {
                        let name = [b"DW.ref.", name].concat();
                        self.add_shared_word(name, Contents::Data, personality)?
                    }
                }
            }
        };
        words.insert(personality, word);
        Ok(())
    }

    /// Windows's stand-in for an entry of the GOT: that of the import table, or else a word which all
    /// objects share, and which MinGW's runtime fills if the symbol turns out to be in a DLL.
    fn add_pointer(
        &mut self,
        symbol: Symbol,
        words: &mut FxHashMap<Symbol, u32>,
        by_name: &mut FxHashMap<Vec<u8>, u32>,
    ) -> Result<(), Error> {
        let (name, is_imported) = match symbol {
            _ if words.contains_key(&symbol) => return Ok(()),
            Symbol::Global(index) => {
                (&*self.globals[index as usize].declaration.name, self.imports.contains(&index))
            }
            Symbol::Runtime(name) => (name.as_bytes(), false),
            _ => return Ok(()),
        };
        let name = [if is_imported { &b"__imp_"[..] } else { b".refptr." }, name].concat();
        let word = match by_name.get(&name) {
            Some(&word) => word,
            None if is_imported => self.declare(Declaration {
                name: name.clone().into(),
                binding: Binding::Global,
                kind: SymbolKind::Unknown,
                visibility: Visibility::Default,
            }),
            None => self.add_shared_word(name.clone(), Contents::RelocatedReadOnly, symbol)?,
        };
        by_name.insert(name, word);
        words.insert(symbol, word);
        Ok(())
    }

    fn add_type_word(
        &mut self,
        target: Target,
        words: &mut FxHashMap<Symbol, u32>,
    ) -> Result<(), Error> {
        if let Some(description) = target.indirect()
            && !words.contains_key(&description)
        {
            words.insert(description, self.add_private_word(description)?);
        }
        Ok(())
    }

    fn add_private_word(&mut self, target: Symbol) -> Result<u32, Error> {
        let section = self.conventions.section(Contents::RelocatedReadOnly.into());
        self.add_word(Cow::Borrowed(b""), Binding::Private, Visibility::Default, section, target)
    }

    fn add_shared_word(
        &mut self,
        name: Vec<u8>,
        contents: Contents,
        target: Symbol,
    ) -> Result<u32, Error> {
        let naming = Naming::Own { symbol: &name, is_private: false };
        let mut section = self.conventions.section(SectionRequest { naming, ..contents.into() });
        section.group = Some(self.group(name.clone(), GroupKind::Comdat));
        self.add_word(name.into(), Binding::Weak, Visibility::Hidden, section, target)
    }

    fn add_word(
        &mut self,
        name: Cow<'a, [u8]>,
        binding: Binding,
        visibility: Visibility,
        section: Section<'a>,
        target: Symbol,
    ) -> Result<u32, Error> {
        let word =
            self.declare(Declaration { name, binding, kind: SymbolKind::Object, visibility });
        let (section, size) = (self.section(section), self.model.pointer_size);
        self.define_data(Some(word), section, size.into()).address(size, target, 0)?;
        Ok(word)
    }
}
