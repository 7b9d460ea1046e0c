//! The names of sections, as `llc` chooses them, and what linkers read into a name.

use std::borrow::Cow;

use mc::{
    Access, Contents, Conventions, Implied, Naming, Section, SectionKind, SectionRequest, Table,
    Unwinding,
};

pub(crate) const EH_FRAME: &[u8] = b".eh_frame";
pub(crate) const STACK_NOTE: &[u8] = b".note.GNU-stack";

/// Sections for tools, which are not loaded.
const NOT_LOADED: [&[u8]; 6] = [
    b".llvmbc",
    b".llvmcmd",
    b"__llvm_covmap",
    b"__llvm_covfun",
    b"__llvm_covdata",
    b"__llvm_covnames",
];

const ARRAYS: [(&str, SectionKind); 3] = [
    (".init_array", SectionKind::Constructors),
    (".fini_array", SectionKind::Destructors),
    (".preinit_array", SectionKind::EarlyConstructors),
];

pub(crate) struct Names;

impl Conventions for Names {
    fn section<'a>(&self, request: SectionRequest<'a, '_>) -> Section<'a> {
        let mut section = Section { is_large: request.is_large, ..shared(request.contents) };
        let ending: [&[u8]; 2] = match request.naming {
            Naming::Stated { name, is_excluded } => return stated(name, is_excluded, section),
            // The last dot keeps `.text.hot.` apart from the section of a function called `hot`.
            Naming::Shared => [if request.prefix.is_some() { b"." } else { b"" }, b""],
            Naming::Own { symbol, is_private } => [if is_private { b"..L" } else { b"." }, symbol],
        };
        if request.is_large || !ending[0].is_empty() {
            let start: &[u8] = if request.is_large { b".l" } else { b"." };
            let (dot, prefix): (&[u8], &[u8]) = request.prefix.map_or((b"", b""), |it| (b".", it));
            section.name =
                [start, &section.name[1..], dot, prefix, ending[0], ending[1]].concat().into();
        }
        section
    }

    fn table(&self, code: &Section<'_>, table: Table, unwinding: &Unwinding) -> Section<'static> {
        let name = &*code.name;
        let after_text =
            name.strip_prefix(b".text").filter(|rest| rest.starts_with(b".")).unwrap_or_default();
        let unless_text = if name == b".text" { &[] } else { name };
        let (prefix, suffix, kind) = match (table, unwinding) {
            (Table::Jumps, _) => (".rodata", after_text, SectionKind::Bytes),
            (Table::Exceptions, Unwinding::Dwarf(_) | Unwinding::Windows) => {
                (".gcc_except_table", after_text, SectionKind::Bytes)
            }
            (Table::Exceptions, Unwinding::Ehabi) => {
                (".ARM.extab", unless_text, SectionKind::Bytes)
            }
            (Table::Index, _) => (".ARM.exidx", unless_text, SectionKind::UnwindIndex),
        };
        Section {
            owner: code.owner,
            ..Section::new([prefix.as_bytes(), suffix].concat(), kind, Access::Read)
        }
    }

    fn implied_by(&self, name: &[u8]) -> Implied {
        let is_among = |families: &[&str]| families.iter().any(|family| in_family(name, family));
        Implied {
            is_zeros: is_among(&[".bss", ".lbss", ".sbss", ".tbss"]),
            is_thread_local: is_among(&[".tdata", ".tbss"]),
            is_large: is_among(&[".lbss", ".ldata", ".lrodata"]),
        }
    }
}

/// The section of all such contents that need none of their own.
fn shared(contents: Contents) -> Section<'static> {
    use SectionKind::{Bytes, Zeros};
    let plain = |name: &'static str| Cow::Borrowed(name.as_bytes());
    let made = |name: String| Cow::Owned(name.into_bytes());
    let ranked = |name, priority: Option<u16>| {
        priority.map_or(plain(name), |it| made(format!("{name}.{it}")))
    };
    let (name, kind, access) = match contents {
        Contents::Code => (plain(".text"), Bytes, Access::Execute),
        Contents::ReadOnly => (plain(".rodata"), Bytes, Access::Read),
        Contents::RelocatedReadOnly => (plain(".data.rel.ro"), Bytes, Access::Write),
        Contents::Strings { character_size: size, align } => {
            (made(format!(".rodata.str{size}.{align}")), SectionKind::Strings(size), Access::Read)
        }
        Contents::Constants(size) => {
            (made(format!(".rodata.cst{size}")), SectionKind::Constants(size), Access::Read)
        }
        Contents::Data => (plain(".data"), Bytes, Access::Write),
        Contents::Zeros => (plain(".bss"), Zeros, Access::Write),
        Contents::ThreadData => (plain(".tdata"), Bytes, Access::Thread),
        Contents::ThreadZeros => (plain(".tbss"), Zeros, Access::Thread),
        Contents::Constructors(priority) => {
            (ranked(".init_array", priority), SectionKind::Constructors, Access::Write)
        }
        Contents::Destructors(priority) => {
            (ranked(".fini_array", priority), SectionKind::Destructors, Access::Write)
        }
        Contents::Frames => (EH_FRAME.into(), SectionKind::Frames, Access::Read),
        Contents::LinkerOptions => {
            (plain(".linker-options"), SectionKind::LinkerOptions, Access::Excluded)
        }
        Contents::Libraries => (plain(".deplibs"), SectionKind::Libraries, Access::Unloaded),
        Contents::CommandLines => {
            (plain(".GCC.command.line"), SectionKind::Strings(1), Access::Unloaded)
        }
    };
    Section::new(name, kind, access)
}

/// The section that a global names. Some names imply a kind.
fn stated<'a>(name: &'a [u8], is_excluded: bool, usual: Section<'a>) -> Section<'a> {
    let section = match ARRAYS.into_iter().find(|array| in_family(name, array.0)) {
        Some((_, kind)) => Section::new(name, kind, Access::Write),
        None if name.starts_with(b".note") => {
            Section { name: name.into(), kind: SectionKind::Note, ..usual }
        }
        None if NOT_LOADED.contains(&name) => Section::new(name, usual.kind, Access::Unloaded),
        None => Section { name: name.into(), ..usual },
    };
    if is_excluded { Section::new(name, section.kind, Access::Excluded) } else { section }
}

/// Whether `name` is `family`, or `family.` and anything.
fn in_family(name: &[u8], family: &str) -> bool {
    matches!(name.strip_prefix(family.as_bytes()), Some([] | [b'.', ..]))
}
