//! The names of sections, as `llc` chooses them. A linker joins those whose names agree up to a `$`,
//! in the order of the rest.

use std::borrow::Cow;

use mc::{
    Access, Contents, Conventions, Implied, Naming, Section, SectionKind, SectionRequest, Table,
    Unwinding,
};

use super::Flavor;

/// The section that holds flags for the linker.
pub(crate) const DIRECTIVES: &[u8] = b".drectve";

pub(crate) struct Names(Flavor);

pub(crate) static MINGW: Names = Names(Flavor::Mingw);
pub(crate) static MSVC: Names = Names(Flavor::Msvc);

impl Conventions for Names {
    fn section<'a>(&self, request: SectionRequest<'a, '_>) -> Section<'a> {
        let mut section: Section<'a> = self.shared(request.contents);
        match request.naming {
            Naming::Stated { name, is_excluded } => {
                section.name = name.into();
                section.access = if is_excluded { Access::Excluded } else { section.access };
            }
            // GNU ld tells comdats apart by the names of their sections.
            Naming::Own { symbol, .. } if self.0 == Flavor::Mingw => {
                section.name = [&section.name, &b"$"[..], symbol].concat().into();
            }
            Naming::Own { .. } | Naming::Shared => {}
        }
        section
    }

    fn table(&self, code: &Section<'_>, table: Table, _: &Unwinding) -> Section<'static> {
        let start: &[u8] = match table {
            Table::Jumps => b".rdata",
            Table::Exceptions => b".xdata",
            Table::Index => b".pdata",
        };
        let is_own = |rest: &&[u8]| rest.starts_with(b"$") && code.group.is_some();
        let rest = code.name.strip_prefix(b".text").filter(is_own).unwrap_or_default();
        Section::new([start, rest].concat(), SectionKind::Bytes, Access::Read)
    }

    fn implied_by(&self, name: &[u8]) -> Implied {
        let is_zeros = matches!(name.strip_prefix(b".bss"), Some([] | [b'$', ..]));
        Implied { is_zeros, ..Implied::default() }
    }
}

impl Names {
    fn shared(&self, contents: Contents) -> Section<'static> {
        use SectionKind::{Bytes, Zeros};
        let (name, kind, access): (&[u8], _, _) = match contents {
            Contents::Code => (b".text", Bytes, Access::Execute),
            Contents::Data => (b".data", Bytes, Access::Write),
            Contents::Zeros => (b".bss", Zeros, Access::Write),
            Contents::ThreadData | Contents::ThreadZeros => (b".tls$", Bytes, Access::Thread),
            Contents::Constructors(priority) => return self.list(("ctors", 'C', "U"), priority),
            Contents::Destructors(priority) => return self.list(("dtors", 'T', "X"), priority),
            Contents::LinkerOptions => (DIRECTIVES, Bytes, Access::Excluded),
            // The loader relocates read-only data too, and linkers merge only comdats.
            _ => (b".rdata", Bytes, Access::Read),
        };
        Section::new(name, kind, access)
    }

    /// A list of constructors or destructors, by its name for MinGW and its letters for Microsoft's
    /// runtime. That has its own entries under `C` and `L`, for the priorities 200 and 400.
    fn list(
        &self,
        (name, list, usual): (&str, char, &str),
        priority: Option<u16>,
    ) -> Section<'static> {
        let name = match (self.0, priority) {
            (Flavor::Mingw, None) => format!(".{name}"),
            (Flavor::Mingw, Some(priority)) => format!(".{name}.{:05}", u16::MAX - priority),
            (Flavor::Msvc, None) => format!(".CRT$X{list}{usual}"),
            (Flavor::Msvc, Some(200)) => format!(".CRT$X{list}C"),
            (Flavor::Msvc, Some(400)) => format!(".CRT$X{list}L"),
            (Flavor::Msvc, Some(priority @ ..200)) => format!(".CRT$X{list}A{priority:05}"),
            (Flavor::Msvc, Some(priority @ ..400)) => format!(".CRT$X{list}C{priority:05}"),
            (Flavor::Msvc, Some(priority)) => format!(".CRT$X{list}T{priority:05}"),
        };
        let access = if self.0 == Flavor::Mingw { Access::Write } else { Access::Read };
        Section::new(Cow::Owned(name.into_bytes()), SectionKind::Bytes, access)
    }
}
