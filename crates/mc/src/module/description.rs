//! The description of an object, which the module level fills in.

use super::data::{Datum, Piece};
use super::debug::Debug;
use crate::{Format, Function, Symbol};
use object::elf;
use rustc_hash::FxHashMap;
use std::borrow::Cow;

/// Who can refer to a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    /// Local, and left out of the symbol table where relocations allow. Its name gets `.L` before it.
    Private,
    Local,
    Global,
    Weak,
    /// One in the whole process. Only assembly asks for it.
    Unique,
}

/// `STT_*`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    Unknown,
    Function,
    Object,
    ThreadLocal,
    /// An ifunc, defined as an alias of its resolver.
    IndirectFunction,
}

/// `STV_*`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    Default,
    Hidden,
    Protected,
}

/// A symbol. One that is never defined is written only if something refers to it.
#[derive(Clone, Debug)]
pub struct Declaration<'a> {
    /// As the linker sees it. Only a private symbol may have none.
    pub name: Cow<'a, [u8]>,
    pub binding: Binding,
    pub kind: SymbolKind,
    pub visibility: Visibility,
}

bitflags::bitflags! {
    /// `SHF_*`. Those for groups and link order follow from [`Section`]'s other fields.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct SectionFlags: u64 {
        const WRITE = elf::SHF_WRITE.0;
        const ALLOC = elf::SHF_ALLOC.0;
        const EXECUTE = elf::SHF_EXECINSTR.0;
        const MERGE = elf::SHF_MERGE.0;
        const STRINGS = elf::SHF_STRINGS.0;
        const TLS = elf::SHF_TLS.0;
        const RETAIN = elf::SHF_GNU_RETAIN.0;
        const EXCLUDE = elf::SHF_EXCLUDE.0;
        /// `SHF_X86_64_LARGE`.
        const LARGE = 0x1000_0000;
        const _ = !0;
    }
}

/// From [`Object::section`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SectionId(pub(crate) u32);

/// From [`Object::group`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GroupId(pub(crate) u32);

/// What a linker does with groups of the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GroupKind {
    /// Keeps one.
    Comdat,
    /// Keeps all.
    NoDeduplicate,
}

/// A section. Two descriptions that differ in any field are two sections, even with one name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Section<'a> {
    pub name: Cow<'a, [u8]>,
    /// `sh_type`.
    pub kind: elf::SectionType,
    pub flags: SectionFlags,
    /// The size of what is merged, under [`SectionFlags::MERGE`].
    pub entry_size: u32,
    pub group: Option<GroupId>,
    /// The global whose section this one is kept and ordered with: `SHF_LINK_ORDER`.
    pub linked_to: Option<u32>,
    /// Tells apart sections that are otherwise the same.
    pub unique: u32,
}

impl<'a> Section<'a> {
    /// A section with no entry size, group or link.
    pub fn new(
        name: impl Into<Cow<'a, [u8]>>,
        kind: elf::SectionType,
        flags: SectionFlags,
    ) -> Self {
        let name = name.into();
        Self { name, kind, flags, entry_size: 0, group: None, linked_to: None, unique: 0 }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Definition {
    Undefined,
    /// A function or data, in a section.
    Placed,
    Alias {
        target: Symbol,
        offset: i64,
        size: Option<u64>,
    },
    Common {
        size: u64,
        alignment: u64,
    },
    Absolute(u64),
}

pub(super) struct Global<'a> {
    pub declaration: Declaration<'a>,
    pub definition: Definition,
}

#[derive(Clone)]
pub(super) struct Group<'a> {
    pub name: Cow<'a, [u8]>,
    pub kind: GroupKind,
}

pub(super) struct PlacedFunction {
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
/// tables, constants and unwinding, and the note for a stack that is not executable, are made here.
pub struct Object<'a> {
    pub(super) format: &'a Format,
    pub(super) globals: Vec<Global<'a>>,
    /// For each global, the one that code names in its place. Most modules leave it empty.
    local_aliases: Vec<u32>,
    pub(super) sections: Vec<Section<'a>>,
    section_ids: FxHashMap<Section<'a>, SectionId>,
    pub(super) groups: Vec<Group<'a>>,
    pub(super) group_ids: FxHashMap<Cow<'a, [u8]>, GroupId>,
    pub(super) functions: Vec<PlacedFunction>,
    pub(super) data: Vec<Datum>,
    pub(super) pieces: Vec<Piece>,
    pub(super) data_bytes: Vec<u8>,
    pub(super) source_name: Option<Cow<'a, [u8]>>,
    pub(super) idents: Vec<Cow<'a, [u8]>>,
    pub(super) module_assembly: Vec<u8>,
    pub(super) executable_stack: bool,
    pub(super) debug: Debug,
}

impl<'a> Object<'a> {
    pub fn new(format: &'a Format) -> Self {
        Self {
            format,
            globals: Vec::new(),
            local_aliases: Vec::new(),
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
            debug: Debug::default(),
        }
    }

    pub fn format(&self) -> &'a Format {
        self.format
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
    pub(super) fn local_alias(&self, global: u32) -> u32 {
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

    /// Names the source file, for the `STT_FILE` symbol.
    pub fn set_source_name(&mut self, name: impl Into<Cow<'a, [u8]>>) {
        self.source_name = Some(name.into());
    }

    /// Adds a string to `.comment`.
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

    /// What starts every name that is made up here, and no other. Also says whether `.L` and a
    /// private name could be the name of another symbol.
    pub(super) fn label_prefix(&self) -> (String, bool) {
        let (mut longest_run, mut private_names_clash) = (0, false);
        for Global { declaration: Declaration { name, binding, .. }, .. } in &self.globals {
            let after_prefix = if *binding == Binding::Private {
                Some(&**name)
            } else {
                private_names_clash |= name.starts_with(b".L");
                name.strip_prefix(b".L")
            };
            let run = after_prefix.into_iter().flatten().take_while(|&&byte| byte == b'D').count();
            longest_run = longest_run.max(run);
        }
        (format!(".L{}", "D".repeat(longest_run + 1)), private_names_clash)
    }

    /// A symbol as a message names it.
    pub(super) fn describe(&self, symbol: Symbol) -> String {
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
