//! The symbol table, with the imports and types that it needs, and the relocations that name it.

use std::borrow::Cow;

use indexmap::IndexSet;
use ir::{Error, GlobalId, Module, Result};
use mc::object::{Definition, Lowered, Piece, PlacedFunction, Value};
use mc::{Binding, Object, Part, Symbol, SymbolKind, Target, Visibility};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::segments::{Place, Segments, linker_name};
use super::synthetic::Added;
use crate::abi::{Signatures, lacks_prototype};
use crate::fixups::{FUNCTION_TABLE, LONG_JUMP, OWN_EXCEPTION_TABLE, Wish, block_number};
use crate::regs::{Signature, ValType};
use crate::subtarget::Subtarget;

pub(super) const WEAK: u32 = 1;
pub(super) const LOCAL: u32 = 2;
pub(super) const HIDDEN: u32 = 4;
pub(super) const UNDEFINED: u32 = 0x10;
const EXPORTED: u32 = 0x20;
pub(super) const EXPLICIT_NAME: u32 = 0x40;
pub(super) const NO_STRIP: u32 = 0x80;
pub(super) const THREAD_LOCAL: u32 = 0x100;
pub(super) const ABSOLUTE: u32 = 0x200;

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum RelocationType {
    FunctionIndexLeb = 0,
    TableIndexSleb = 1,
    TableIndexI32 = 2,
    MemoryAddressSleb = 4,
    MemoryAddressI32 = 5,
    TypeIndexLeb = 6,
    GlobalIndexLeb = 7,
    FunctionOffsetI32 = 8,
    SectionOffsetI32 = 9,
    TagIndexLeb = 10,
    MemoryAddressRelativeSleb = 11,
    TableIndexRelativeSleb = 12,
    TableNumberLeb = 20,
    MemoryAddressThreadSleb = 21,
    MemoryAddressFromPlaceI32 = 23,
}
use RelocationType::*;

#[derive(Clone, Copy)]
pub(super) struct Relocation {
    pub ty: RelocationType,
    /// In its function, segment or section.
    pub offset: u32,
    /// That of a symbol, or of a type.
    pub index: u32,
    pub addend: i32,
}

/// What an integer of data holds.
#[derive(Clone, Copy)]
pub(super) enum Word {
    Number(i64),
    Relocated(Relocation),
}

#[derive(Clone, Copy)]
pub(super) enum What {
    /// `body` is an index into [`Object::functions`].
    Function {
        ty: u32,
        body: Option<u32>,
    },
    Data(Option<Place>),
    Global {
        is_mutable: bool,
    },
    /// An index into the debug sections.
    Section(usize),
    Tag {
        ty: u32,
    },
    Table,
}

pub(super) struct Entry<'a> {
    pub name: Cow<'a, [u8]>,
    pub flags: u32,
    pub what: What,
    /// The module and the name that it is imported by, and the name that it is exported by, where
    /// attributes give them.
    pub import: [Option<&'a str>; 2],
    pub export: Option<&'a str>,
    /// The symbol that it is an alias of, and the offset from that.
    pub alias: Option<(u32, i64)>,
    pub is_in_got: bool,
}

pub(super) struct Symbols<'a> {
    pub entries: Vec<Entry<'a>>,
    pub types: IndexSet<Signature, FxBuildHasher>,
    /// Those of each function.
    pub code: Vec<Vec<Relocation>>,
    /// One for each [`Piece::Value`], by the index of the piece.
    pub data: FxHashMap<usize, Word>,
    /// One for each value of each debug section.
    pub debug: Vec<Vec<(u8, Word)>>,
    pub assumes_one_thread: bool,
    pub added: &'a Added,
    /// By global, its symbol.
    pub of_global: Vec<u32>,
    cpu: &'a Subtarget,
    module: &'a Module<'a>,
    object: &'a Object<'a>,
    signatures: Signatures,
    /// Those that come from no global, by their names and for functions their types.
    by_name: FxHashMap<(&'a [u8], u32), u32>,
    /// The globals that are not private, once a runtime name has been looked up.
    public: FxHashMap<&'a [u8], u32>,
}

impl<'a> Symbols<'a> {
    pub fn new(
        cpu: &'a Subtarget,
        module: &'a Module<'a>,
        object: &'a Object<'a>,
        segments: &Segments,
        added: &'a Added,
    ) -> Result<Self> {
        let mut new = Self {
            entries: Vec::new(),
            types: IndexSet::default(),
            code: Vec::new(),
            data: FxHashMap::default(),
            debug: Vec::new(),
            assumes_one_thread: false,
            added,
            of_global: vec![NONE; object.globals.len()],
            cpu,
            module,
            object,
            signatures: Signatures::new(*cpu),
            by_name: FxHashMap::default(),
            public: FxHashMap::default(),
        };
        new.define(segments)?;
        for placed in &object.functions {
            let relocations =
                new.relocate(placed).map_err(|error| new.blame(placed.global, error))?;
            new.code.push(relocations);
        }
        for (number, segment) in (0..).zip(&segments.all) {
            for &(index, start) in &segment.data {
                let (datum, mut offset) = (&object.data[index], start);
                for at in datum.pieces.clone() {
                    if let Piece::Value(value) = &object.pieces[at] {
                        let word = new.word(value, number, offset);
                        let word =
                            word.map_err(|error| new.blame(datum.global.unwrap_or(NONE), error))?;
                        new.data.insert(at, word);
                    }
                    offset += size_of_piece(&object.pieces[at]) as u32;
                }
            }
        }
        new.relocate_debug()?;
        Ok(new)
    }

    fn blame(&self, global: u32, error: Error) -> Error {
        let is_own = (global as usize) < self.module.globals.len();
        if is_own { self.module.blame(GlobalId::from_u32(global), error) } else { error }
    }

    fn push(&mut self, name: Cow<'a, [u8]>, flags: u32, what: What) -> u32 {
        let (import, export, alias) = ([None; 2], None, None);
        self.entries.push(Entry { name, flags, what, import, export, alias, is_in_got: false });
        self.entries.len() as u32 - 1
    }

    fn push_global(&mut self, global: u32, mut flags: u32, what: What) -> u32 {
        let declaration = &self.object.globals[global as usize].declaration;
        flags |= match declaration.binding {
            Binding::Private | Binding::Local => LOCAL,
            Binding::Weak => WEAK,
            Binding::Global | Binding::Unique => 0,
        };
        flags |= HIDDEN * u32::from(declaration.visibility == Visibility::Hidden);
        let is_thread_local = declaration.kind == SymbolKind::ThreadLocal;
        flags |= THREAD_LOCAL * u32::from(is_thread_local && self.cpu.has_thread_storage());
        // Emscripten exports what is kept.
        flags |= EXPORTED * u32::from(flags & NO_STRIP != 0 && self.cpu.is_emscripten);
        let index = self.push(linker_name(self.object, global), flags, what);
        let own = self.module.globals.get(GlobalId::from_u32(global)).and_then(|it| it.function());
        if let Some(attributes) = own.map(|it| self.module.function_attributes(it.attributes)) {
            let entry = &mut self.entries[index as usize];
            if flags & UNDEFINED == 0 {
                entry.export = attributes.get("wasm-export-name");
                entry.flags |= EXPORTED * u32::from(entry.export.is_some());
            } else {
                entry.import =
                    ["wasm-import-module", "wasm-import-name"].map(|key| attributes.get(key));
                entry.flags |= EXPLICIT_NAME * u32::from(entry.import[1].is_some());
            }
        }
        if self.of_global[global as usize] == NONE {
            self.of_global[global as usize] = index;
        }
        index
    }

    fn type_index(&mut self, signature: Signature) -> u32 {
        self.types.insert_full(signature).0 as u32
    }

    fn declared_type(&mut self, global: u32) -> Result<u32> {
        let signature = match self.added.signatures.get(&global) {
            Some(known) => known,
            None => self.signatures.of(self.module, GlobalId::from_u32(global))?,
        };
        let known = self.types.get_index_of(signature);
        Ok(known.unwrap_or_else(|| self.types.insert_full(signature.clone()).0) as u32)
    }

    fn define(&mut self, segments: &Segments) -> Result<()> {
        let object = self.object;
        let kept =
            |id: mc::SectionId| NO_STRIP * u32::from(object.sections[id.0 as usize].is_retained);
        for (body, placed) in (0..).zip(&object.functions) {
            let what = What::Function { ty: self.declared_type(placed.global)?, body: Some(body) };
            self.push_global(placed.global, kept(placed.section), what);
        }
        for datum in &object.data {
            if let Some(global) = datum.global {
                self.push_global(
                    global,
                    kept(datum.section),
                    What::Data(segments.places[global as usize]),
                );
            }
        }
        (0..object.globals.len() as u32).try_for_each(|global| {
            match object.globals[global as usize].definition {
                Definition::Alias { .. } | Definition::Absolute(_) => self.global(global).map(drop),
                _ => Ok(()),
            }
        })
    }

    fn global(&mut self, global: u32) -> Result<u32> {
        let known = self.of_global[global as usize];
        if known != NONE {
            return Ok(known);
        }
        let is_function = || self.module.globals[GlobalId::from_u32(global)].function().is_some();
        Ok(match self.object.globals[global as usize].definition {
            Definition::Alias { target: Symbol::Global(base), offset, size } => {
                let base = self.global(base)?;
                let what = match self.entries[base as usize].what {
                    What::Data(Some(place)) => {
                        let left = place.size.saturating_sub(offset as u32);
                        let size = size.map_or(left, |size| left.min(size as u32));
                        What::Data(Some(Place {
                            offset: place.offset.wrapping_add(offset as u32),
                            size,
                            ..place
                        }))
                    }
                    what if offset == 0 => what,
                    _ => return Err(self.blame(global, inside_function())),
                };
                let index = self.push_global(global, 0, what);
                self.entries[index as usize].alias = Some((base, offset));
                index
            }
            Definition::Absolute(value) => {
                let place = Place { segment: 0, offset: value as u32, size: 0 };
                self.push_global(global, ABSOLUTE, What::Data(Some(place)))
            }
            _ if is_function() => {
                let ty = match lacks_prototype(self.module, GlobalId::from_u32(global)) {
                    true => self.uncalled_type(global)?,
                    false => self.declared_type(global)?,
                };
                self.push_global(global, UNDEFINED, What::Function { ty, body: None })
            }
            _ => self.push_global(global, UNDEFINED, What::Data(None)),
        })
    }

    /// The type of a function without a prototype, if it is never called.
    fn uncalled_type(&mut self, global: u32) -> Result<u32> {
        let own = self.signatures.of(self.module, GlobalId::from_u32(global))?;
        let signature = Signature::new(&[], &own.results);
        Ok(self.type_index(signature))
    }

    pub fn function(&mut self, symbol: Symbol) -> Result<u32> {
        let index = self.address(symbol)?;
        match self.entries[index as usize].what {
            What::Function { .. } => Ok(index),
            _ => Err(Error::new(format!("{} is not a function", self.object.describe(symbol)))),
        }
    }

    /// The module's own global that a runtime name means.
    fn own_global(&mut self, name: &str) -> Option<u32> {
        if self.public.is_empty() {
            let all = self.object.globals.iter().map(|global| &global.declaration).zip(0..);
            let public = all.filter(|(declaration, _)| declaration.binding != Binding::Private);
            self.public.extend(public.map(|(declaration, index)| (&*declaration.name, index)));
        }
        self.public.get(name.as_bytes()).copied()
    }

    fn named(&mut self, name: &'a str, key: u32, flags: u32, what: What) -> u32 {
        if let Some(&known) = self.by_name.get(&(name.as_bytes(), key)) {
            return known;
        }
        let index = self.push(name.as_bytes().into(), flags, what);
        self.by_name.insert((name.as_bytes(), key), index);
        index
    }

    /// A function or data whose address is taken.
    fn address(&mut self, symbol: Symbol) -> Result<u32> {
        match symbol {
            Symbol::Global(global) => self.global(global),
            Symbol::Runtime(LONG_JUMP) => {
                self.callee(symbol, Signature::new(&[ValType::I32; 2], &[]))
            }
            Symbol::Runtime(name) if let Some(global) = self.own_global(name) => {
                self.global(global)
            }
            Symbol::Runtime(name) => Ok(self.named(name, NONE, UNDEFINED, What::Data(None))),
            _ => Err(Error::new("this use of a block's address is not supported")),
        }
    }

    /// A function that is called with a type of the call's own. Imports that differ in type stay
    /// apart, and the linker makes a call with the wrong one trap.
    fn callee(&mut self, symbol: Symbol, signature: Signature) -> Result<u32> {
        let ty = self.type_index(signature);
        let what = What::Function { ty, body: None };
        let global = match symbol {
            Symbol::Runtime(name) => match self.own_global(name) {
                Some(global) => global,
                None => return Ok(self.named(name, ty, UNDEFINED, what)),
            },
            Symbol::Global(global) => global,
            _ => return self.address(symbol),
        };
        let key = (&*self.object.globals[global as usize].declaration.name, ty);
        match self.entries.get(self.of_global[global as usize] as usize) {
            Some(Entry { what: What::Function { ty: own, .. }, .. }) if *own == ty => {
                Ok(self.of_global[global as usize])
            }
            Some(entry) if entry.flags & UNDEFINED == 0 => Err(Error::new(format!(
                "{} is defined with another type than the code generator calls it with, {}",
                self.object.describe(symbol),
                self.types[ty as usize]
            ))),
            _ if let Some(&known) = self.by_name.get(&key) => Ok(known),
            _ => {
                // A prototype keeps the first place, for the calls that follow it.
                if !lacks_prototype(self.module, GlobalId::from_u32(global))
                    && self.of_global[global as usize] == NONE
                {
                    self.global(global)?;
                    return self.callee(symbol, self.types[ty as usize].clone());
                }
                let index = self.push_global(global, UNDEFINED, what);
                self.by_name.insert(key, index);
                Ok(index)
            }
        }
    }

    fn relocate(&mut self, placed: &PlacedFunction) -> Result<Vec<Relocation>> {
        let function = &placed.function;
        let signature = |index: u32| {
            let rare = function.rare.as_ref().expect("a function with constants has them");
            Signature::from_bytes(
                &rare.constant_bytes[rare.constants[index as usize].bytes.clone()],
            )
        };
        let mut relocations = Vec::with_capacity(function.fixups.len());
        for fixup in function.fixups.iter().filter(|fixup| fixup.part == Part::Code) {
            let (Some(wish), Target::Symbol(mut symbol)) = (Wish::of(fixup.kind), fixup.target)
            else {
                self.assumes_one_thread = true;
                continue;
            };
            if symbol == Symbol::Runtime(OWN_EXCEPTION_TABLE) {
                symbol = Symbol::Global(self.added.exception_tables[&placed.global]);
            }
            let (ty, index) = match (wish, symbol) {
                (Wish::Callee, _) if fixup.addend == 0 => {
                    (FunctionIndexLeb, self.function(symbol)?)
                }
                (Wish::Callee, _) => {
                    (FunctionIndexLeb, self.callee(symbol, signature(fixup.addend as u32 - 1))?)
                }
                (Wish::Type, Symbol::Constant(index)) => {
                    (TypeIndexLeb, self.type_index(signature(index)))
                }
                (Wish::Global, Symbol::Runtime(name)) => {
                    let is_mutable = matches!(name, "__stack_pointer" | "__tls_base");
                    (GlobalIndexLeb, self.named(name, NONE, UNDEFINED, What::Global { is_mutable }))
                }
                (Wish::Tag, Symbol::Runtime(name)) => {
                    let ty = self.type_index(Signature::new(&[ValType::I32], &[]));
                    (TagIndexLeb, self.named(name, NONE, UNDEFINED, What::Tag { ty }))
                }
                (Wish::Table, _) => (TableNumberLeb, self.table()),
                _ => self.address_in_code(wish, symbol, fixup.addend)?,
            };
            let addend = if wish == Wish::Callee { 0 } else { fixup.addend as i32 };
            relocations.push(Relocation { ty, offset: fixup.offset, index, addend });
        }
        Ok(relocations)
    }

    fn table(&mut self) -> u32 {
        self.named(FUNCTION_TABLE, NONE, UNDEFINED | NO_STRIP, What::Table)
    }

    fn address_in_code(
        &mut self,
        wish: Wish,
        symbol: Symbol,
        addend: i64,
    ) -> Result<(RelocationType, u32)> {
        let index = self.address(symbol)?;
        let entry = &mut self.entries[index as usize];
        entry.is_in_got |= wish == Wish::Got;
        if symbol == Symbol::Runtime("__wasm_lpad_context") && self.cpu.has_thread_storage() {
            entry.flags |= THREAD_LOCAL;
        }
        let is_function = matches!(entry.what, What::Function { .. });
        let ty = match (wish, is_function) {
            (Wish::Got, _) => GlobalIndexLeb,
            (Wish::Address, true) if addend == 0 => TableIndexSleb,
            (Wish::FromTable, true) => TableIndexRelativeSleb,
            (Wish::Address, false) => MemoryAddressSleb,
            (Wish::FromMemory, false) => MemoryAddressRelativeSleb,
            (Wish::FromThread, false) => MemoryAddressThreadSleb,
            _ => return Err(inside_function()),
        };
        if is_function {
            self.keep_table();
        }
        Ok((ty, index))
    }

    /// A linker that numbers tables must be told that there is this one.
    fn keep_table(&mut self) {
        if self.numbers_tables() {
            self.table();
        }
    }

    pub fn numbers_tables(&self) -> bool {
        self.cpu.has(crate::features::CALL_INDIRECT_OVERLONG)
    }

    fn word(&mut self, value: &Value, segment: u32, offset: u32) -> Result<Word> {
        let &Value { size, symbol, base, mut addend, .. } = value;
        let number = |symbol| match symbol {
            Symbol::BlockAddress { block, .. } => Some(i64::from(block_number(block))),
            _ => None,
        };
        if let Some((own, base)) = number(symbol).zip(base.map_or(Some(0), number)) {
            return Ok(Word::Number(own - base + addend));
        }
        let (index, base) =
            (self.address(symbol)?, base.map(|base| self.address(base)).transpose()?);
        let what = |index: u32| self.entries[index as usize].what;
        let ty = match (what(index), base.map(what)) {
            (What::Data(Some(own)), Some(What::Data(Some(base))))
                if own.segment == base.segment =>
            {
                return Ok(Word::Number(i64::from(own.offset) - i64::from(base.offset) + addend));
            }
            (What::Data(_), Some(What::Data(Some(base))))
                if base.segment == segment && size == 4 =>
            {
                addend += i64::from(offset) - i64::from(base.offset);
                MemoryAddressFromPlaceI32
            }
            (_, Some(_)) => {
                return Err(Error::new(
                    "WebAssembly objects cannot hold this distance between symbols",
                ));
            }
            (What::Data(_), None) => MemoryAddressI32,
            _ if addend != 0 => return Err(inside_function()),
            _ => TableIndexI32,
        };
        if ty == TableIndexI32 {
            self.keep_table();
        }
        Ok(Word::Relocated(Relocation { ty, offset, index, addend: addend as i32 }))
    }

    fn relocate_debug(&mut self) -> Result<()> {
        let debug = &self.object.debug;
        for section in &debug.sections {
            let mut words = Vec::with_capacity(section.values.len());
            for &(offset, value) in &section.values {
                let relocated = |ty, index, addend| {
                    (4, Word::Relocated(Relocation { ty, offset, index, addend }))
                };
                let lowered = debug.lower(self.object.model, value);
                words.push(match lowered.map_err(|error| Error::new(error.to_string()))? {
                    Lowered::Offset { section, offset, .. } => {
                        let index = self.named(
                            debug.sections[section].name,
                            NONE,
                            LOCAL,
                            What::Section(section),
                        );
                        relocated(SectionOffsetI32, index, offset as i32)
                    }
                    Lowered::Value(Value { size, base: Some(_), addend, .. }) => {
                        (size, Word::Number(addend))
                    }
                    Lowered::Value(Value {
                        symbol: Symbol::BlockAddress { function, .. },
                        addend,
                        ..
                    }) => relocated(FunctionOffsetI32, self.global(function)?, addend as i32),
                    Lowered::Value(value) => (4, self.word(&value, NONE, offset)?),
                });
            }
            self.debug.push(words);
        }
        Ok(())
    }
}

fn inside_function() -> Error {
    Error::new("WebAssembly has no addresses inside a function")
}

pub(super) fn size_of_piece(piece: &Piece) -> usize {
    match piece {
        Piece::Bytes(range) => range.len(),
        Piece::Zeros(count) => *count as usize,
        Piece::Value(value) => value.size.into(),
    }
}
