//! Symbols, and the groups of sections that they name.

use std::borrow::Cow;

use crate::symbol::Symbol;

/// Who can refer to a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    /// Local, and left out of the symbol table where fixups allow.
    Private,
    Local,
    Global,
    Weak,
    /// One in the whole process. Only assembly asks for it.
    Unique,
}

/// Each says more than those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SymbolKind {
    Unknown,
    Object,
    Function,
    /// It stands for the start of a section. Only an image has these.
    Section,
    ThreadLocal,
    /// An ifunc, defined as an alias of its resolver.
    IndirectFunction,
}

/// Whether other modules of a process see a symbol, and can replace it.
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

/// What a linker does with groups of the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GroupKind {
    /// Keeps one.
    Comdat,
    /// Keeps all.
    NoDeduplicate,
    /// Only COFF has these three. It keeps one, of those that must be equal, of the largest, or of
    /// those that must have one size.
    ExactMatch,
    Largest,
    SameSize,
}

#[derive(Clone, Copy, Debug)]
pub enum Definition {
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

pub struct Global<'a> {
    pub declaration: Declaration<'a>,
    pub definition: Definition,
}

#[derive(Clone)]
pub struct Group<'a> {
    pub name: Cow<'a, [u8]>,
    pub kind: GroupKind,
}
