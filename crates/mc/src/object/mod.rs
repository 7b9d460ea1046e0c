//! The description of an object, which the module level fills in.

mod companions;
mod data;
mod debug;
mod stack_maps;
mod symbols;

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::code::Function;
use crate::model::Model;
use crate::section::{Contents, Conventions, GroupId, Section, SectionId};
use crate::symbol::Symbol;

pub use companions::Companions;
pub use data::{DataWriter, Datum, Piece, Value};
pub use debug::{Compression, DebugInfo, DebugSection, DebugValue, Lowered};
pub use symbols::{
    Binding, Declaration, Definition, Global, Group, GroupKind, SymbolKind, Visibility,
};

pub struct PlacedFunction {
    pub global: u32,
    pub section: SectionId,
    pub function: Function,
    /// An index into [`Object::data`].
    pub prefix: Option<usize>,
}

/// Everything in one object file.
///
/// Declare the IR's globals first and in order, so that their numbers are their indices. Within a
/// section, functions come in the order they are defined, and then data does. Sections for jump
/// tables, constants and unwinding are made here. The fields are for writers to read.
pub struct Object<'a> {
    pub model: &'a Model,
    pub conventions: &'a dyn Conventions,
    pub globals: Vec<Global<'a>>,
    /// For each global, the one that code names in its place. Most modules leave it empty.
    local_aliases: Vec<u32>,
    /// The globals that come from a DLL.
    pub imports: FxHashSet<u32>,
    /// The functions whose callers keep more in registers than a lazy binder would preserve.
    pub variant_callees: FxHashSet<u32>,
    pub sections: Vec<Section<'a>>,
    section_ids: FxHashMap<Section<'a>, SectionId>,
    pub groups: Vec<Group<'a>>,
    pub group_ids: FxHashMap<Cow<'a, [u8]>, GroupId>,
    pub functions: Vec<PlacedFunction>,
    pub data: Vec<Datum>,
    pub pieces: Vec<Piece>,
    pub data_bytes: Vec<u8>,
    pub source_name: Option<Cow<'a, [u8]>>,
    pub idents: Vec<Cow<'a, [u8]>>,
    pub module_assembly: Vec<u8>,
    pub executable_stack: bool,
    /// The globals whose addresses a program may compare, if the object is to list them.
    pub significant: Option<Vec<u32>>,
    pub debug: DebugInfo,
}

impl<'a> Object<'a> {
    pub fn new(model: &'a Model, conventions: &'a dyn Conventions) -> Self {
        Self {
            model,
            conventions,
            globals: Vec::new(),
            local_aliases: Vec::new(),
            imports: FxHashSet::default(),
            variant_callees: FxHashSet::default(),
            sections: Vec::new(),
            section_ids: FxHashMap::default(),
            groups: Vec::new(),
            group_ids: FxHashMap::default(),
            functions: Vec::new(),
            data: Vec::new(),
            pieces: Vec::new(),
            data_bytes: Vec::new(),
            source_name: None,
            idents: Vec::new(),
            module_assembly: Vec::new(),
            executable_stack: false,
            significant: None,
            debug: DebugInfo::default(),
        }
    }

    /// Adds a symbol, and returns its number for [`Symbol::Global`]. Numbers count from zero.
    pub fn declare(&mut self, declaration: Declaration<'a>) -> u32 {
        self.globals.push(Global { declaration, definition: Definition::Undefined });
        self.globals.len() as u32 - 1
    }

    /// Finds or adds a section. One that stays empty is not written.
    pub fn section(&mut self, section: Section<'a>) -> SectionId {
        *self.section_ids.entry(section).or_insert_with_key(|section| {
            self.sections.push(section.clone());
            SectionId(self.sections.len() as u32 - 1)
        })
    }

    /// The section for all `contents` that need none of their own.
    pub fn shared_section(&mut self, contents: Contents) -> SectionId {
        self.section(self.conventions.section(contents.into()))
    }

    /// Finds or adds the group whose signature is `name`.
    pub fn group(&mut self, name: impl Into<Cow<'a, [u8]>>, kind: GroupKind) -> GroupId {
        *self.group_ids.entry(name.into()).or_insert_with_key(|name| {
            self.groups.push(Group { name: name.clone(), kind });
            GroupId(self.groups.len() as u32 - 1)
        })
    }

    /// Defines `global` as a function. Its tables go into sections that are named after `section`,
    /// and are in the same group.
    pub fn define_function(&mut self, global: u32, section: SectionId, function: Function) {
        self.globals[global as usize].definition = Definition::Placed;
        self.functions.push(PlacedFunction { global, section, function, prefix: None });
    }

    /// Defines `global` as `target + offset`. Without a `size`, it has that of its target.
    pub fn define_alias(&mut self, global: u32, target: Symbol, offset: i64, size: Option<u64>) {
        self.globals[global as usize].definition = Definition::Alias { target, offset, size };
    }

    /// Makes code and distances refer to `global` through a private alias, which a linker does not
    /// let another module's definition replace. Call this before any data is defined.
    pub fn bind_locally(&mut self, global: u32) {
        let Declaration { name, kind, .. } = &self.globals[global as usize].declaration;
        let alias = self.declare(Declaration {
            name: [name, &b"$local"[..]].concat().into(),
            binding: Binding::Private,
            kind: *kind,
            visibility: Visibility::Default,
        });
        self.define_alias(alias, Symbol::Global(global), 0, None);
        self.local_aliases.extend(self.local_aliases.len() as u32..=global);
        self.local_aliases[global as usize] = alias;
    }

    /// What [`bind_locally`](Self::bind_locally) has put in the place of `global`.
    #[inline]
    pub fn local_alias(&self, global: u32) -> u32 {
        self.local_aliases.get(global as usize).copied().unwrap_or(global)
    }

    /// Defines `global` as zeros that the linker places.
    pub fn define_common(&mut self, global: u32, size: u64, alignment: u64) {
        self.globals[global as usize].definition = Definition::Common { size, alignment };
    }

    /// Defines `global` as a number.
    pub fn define_absolute(&mut self, global: u32, value: u64) {
        self.globals[global as usize].definition = Definition::Absolute(value);
    }

    /// Names the source file.
    pub fn set_source_name(&mut self, name: impl Into<Cow<'a, [u8]>>) {
        self.source_name = Some(name.into());
    }

    /// Names a tool that made the module.
    pub fn add_ident(&mut self, ident: impl Into<Cow<'a, [u8]>>) {
        self.idents.push(ident.into());
    }

    /// Adds `module asm`.
    pub fn add_module_assembly(&mut self, assembly: &[u8]) {
        if !assembly.trim_ascii().is_empty() {
            self.module_assembly.extend(crate::source::for_gnu_as(assembly));
            self.module_assembly.push(b'\n');
        }
    }

    /// Asks the linker for an executable stack, which trampolines need.
    pub fn require_executable_stack(&mut self) {
        self.executable_stack = true;
    }

    /// A symbol as a message names it.
    pub fn describe(&self, symbol: Symbol) -> String {
        match symbol {
            Symbol::Global(index) => match &*self.globals[index as usize].declaration.name {
                [] => format!("unnamed global {index}"),
                name => format!("`{}`", name.escape_ascii()),
            },
            Symbol::Runtime(name) => format!("`{name}`"),
            Symbol::BlockAddress { function, .. } => {
                format!("a block of {}", self.describe(Symbol::Global(function)))
            }
            Symbol::Label(_) | Symbol::Constant(_) | Symbol::JumpTable(_) => format!("{symbol:?}"),
        }
    }
}
