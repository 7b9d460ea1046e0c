//! Sections, by what they hold and what may be done with it.
//!
//! The code generator says what it has to place, in a [`SectionRequest`]. The format's
//! [`Conventions`] answer with a [`Section`], which has the name that its linkers expect.

use std::borrow::Cow;

use crate::unwind::Unwinding;

/// From [`Object::section`](crate::Object::section).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SectionId(pub u32);

/// From [`Object::group`](crate::Object::group).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GroupId(pub u32);

/// What a linker or a loader must know of a section's bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SectionKind {
    Bytes,
    /// It takes no room in a file.
    Zeros,
    /// Strings with characters of this size. Equal ones may be merged.
    Strings(u32),
    /// Constants of this size. Equal ones may be merged.
    Constants(u32),
    /// Lists of functions to call. Early constructors run before those of any library.
    EarlyConstructors,
    Constructors,
    Destructors,
    /// Records for the loader and other tools.
    Note,
    /// DWARF's rules for unwinding.
    Frames,
    /// EHABI's index of functions.
    UnwindIndex,
    Debug,
    DebugStrings,
    LinkerOptions,
    /// The names of libraries to link.
    Libraries,
}

impl SectionKind {
    /// Whether a linker may move its pieces apart.
    #[inline]
    pub fn is_merged(self) -> bool {
        matches!(self, Self::Strings(_) | Self::Constants(_) | Self::DebugStrings | Self::Libraries)
    }
}

/// What a running program may do with a section.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    /// The linker leaves it out.
    Excluded,
    /// It stays in the file.
    Unloaded,
    Read,
    Write,
    Execute,
    /// Each thread has a copy to write.
    Thread,
}

/// Two descriptions that differ in any field are two sections, even with one name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Section<'a> {
    pub name: Cow<'a, [u8]>,
    pub kind: SectionKind,
    pub access: Access,
    /// It may lie more than 2 GiB from the code.
    pub is_large: bool,
    /// It is code that is never read as data.
    pub is_execute_only: bool,
    /// A linker keeps it, though nothing refers to it.
    pub is_retained: bool,
    pub group: Option<GroupId>,
    /// The global whose section this one is kept and ordered with.
    pub linked_to: Option<u32>,
    /// The global that alone is in it, if its name does not say so.
    pub owner: Option<u32>,
}

impl<'a> Section<'a> {
    pub fn new(name: impl Into<Cow<'a, [u8]>>, kind: SectionKind, access: Access) -> Self {
        let name = name.into();
        Self {
            name,
            kind,
            access,
            is_large: false,
            is_execute_only: false,
            is_retained: false,
            group: None,
            linked_to: None,
            owner: None,
        }
    }
}

/// What is to be placed, as far as its section cares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contents {
    Code,
    ReadOnly,
    /// Read-only once the loader has relocated it.
    RelocatedReadOnly,
    /// Strings that the linker may merge. One section holds those of one alignment.
    Strings {
        character_size: u32,
        align: u64,
    },
    /// Constants of this size that the linker may merge.
    Constants(u32),
    Data,
    Zeros,
    ThreadData,
    ThreadZeros,
    /// With their priority. Constructors that have none run last.
    Constructors(Option<u16>),
    Destructors(Option<u16>),
    Frames,
    LinkerOptions,
    Libraries,
    CommandLines,
}

/// Which of the sections for some contents is meant.
#[derive(Clone, Copy, Debug)]
pub enum Naming<'a, 'r> {
    /// The one for all that need no other.
    Shared,
    /// One for this symbol alone, which a linker can drop.
    Own { symbol: &'r [u8], is_private: bool },
    /// The one that the input names.
    Stated { name: &'a [u8], is_excluded: bool },
}

#[derive(Clone, Copy, Debug)]
pub struct SectionRequest<'a, 'r> {
    pub contents: Contents,
    pub naming: Naming<'a, 'r>,
    /// A word such as `hot`, by which a linker gathers sections.
    pub prefix: Option<&'r [u8]>,
    pub is_large: bool,
}

impl From<Contents> for SectionRequest<'_, '_> {
    fn from(contents: Contents) -> Self {
        Self { contents, naming: Naming::Shared, prefix: None, is_large: false }
    }
}

/// What a function adds to sections other than its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Table {
    Jumps,
    Exceptions,
    /// Its entries in the index of EHABI or of Windows.
    Index,
}

/// What the name of a section says of all that is in it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Implied {
    pub is_zeros: bool,
    pub is_thread_local: bool,
    pub is_large: bool,
}

/// How a format names its sections. Requests that mean one section of a file get equal answers.
pub trait Conventions: Sync {
    fn section<'a>(&self, request: SectionRequest<'a, '_>) -> Section<'a>;

    /// The section for a table of the functions in `code`.
    fn table(&self, code: &Section<'_>, table: Table, unwinding: &Unwinding) -> Section<'static>;

    fn implied_by(&self, name: &[u8]) -> Implied;
}
