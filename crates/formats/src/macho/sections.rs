//! Sections. Each is named as assembly specifies it: `SEGMENT,SECTION[,TYPE[,ATTRIBUTES]]`.

use mc::{
    Access, Contents, Conventions, Error, Implied, Naming, Section, SectionKind, SectionRequest,
    Table, Unwinding,
};
use object::macho::*;

const TEXT: &str = "__TEXT,__text,regular,pure_instructions";
const CONSTANT: &str = "__TEXT,__const";
const DATA: &str = "__DATA,__data";
const ZEROS: &str = "__DATA,__bss,zerofill";
const CONSTRUCTORS: &str = "__DATA,__mod_init_func,mod_init_funcs";
const DESTRUCTORS: &str = "__DATA,__mod_term_func,mod_term_funcs";
const STRINGS: &str = "__TEXT,__cstring,cstring_literals";
const FRAMES: &str = "__TEXT,__eh_frame,coalesced,no_toc+strip_static_syms+live_support";
const DESCRIPTORS: &str = "__DATA,__thread_vars,thread_local_variables";
/// These keep their types where the input gives only their names.
const KNOWN: [&str; 5] = [TEXT, ZEROS, CONSTRUCTORS, DESTRUCTORS, STRINGS];

const TYPES: [(&str, SectionType); 14] = [
    ("regular", S_REGULAR),
    ("zerofill", S_ZEROFILL),
    ("cstring_literals", S_CSTRING_LITERALS),
    ("4byte_literals", S_4BYTE_LITERALS),
    ("8byte_literals", S_8BYTE_LITERALS),
    ("16byte_literals", S_16BYTE_LITERALS),
    ("literal_pointers", S_LITERAL_POINTERS),
    ("mod_init_funcs", S_MOD_INIT_FUNC_POINTERS),
    ("mod_term_funcs", S_MOD_TERM_FUNC_POINTERS),
    ("coalesced", S_COALESCED),
    ("interposing", S_INTERPOSING),
    ("thread_local_regular", S_THREAD_LOCAL_REGULAR),
    ("thread_local_zerofill", S_THREAD_LOCAL_ZEROFILL),
    ("thread_local_variables", S_THREAD_LOCAL_VARIABLES),
];

const ATTRIBUTES: [(&str, SectionFlags); 8] = [
    ("none", SectionFlags(0)),
    ("pure_instructions", S_ATTR_PURE_INSTRUCTIONS),
    ("no_toc", S_ATTR_NO_TOC),
    ("strip_static_syms", S_ATTR_STRIP_STATIC_SYMS),
    ("no_dead_strip", S_ATTR_NO_DEAD_STRIP),
    ("live_support", S_ATTR_LIVE_SUPPORT),
    ("self_modifying_code", S_ATTR_SELF_MODIFYING_CODE),
    ("debug", S_ATTR_DEBUG),
];

pub(crate) struct Names;

fn named(name: &'static str, kind: SectionKind, access: Access) -> Section<'static> {
    Section::new(name.as_bytes(), kind, access)
}

/// The section of the three words by which `dyld` finds each thread-local variable.
pub(super) fn descriptors() -> Section<'static> {
    named(DESCRIPTORS, SectionKind::Bytes, Access::Thread)
}

impl Conventions for Names {
    fn section<'a>(&self, request: SectionRequest<'a, '_>) -> Section<'a> {
        let usual = shared(request.contents);
        match request.naming {
            // `dyld` knows one block of thread-local data, so LLVM ignores its stated sections too.
            Naming::Stated { name, .. } if usual.access != Access::Thread => {
                Section { name: name.into(), ..usual }
            }
            _ => usual,
        }
    }

    fn table(&self, _: &Section<'_>, table: Table, _: &Unwinding) -> Section<'static> {
        let name = if table == Table::Jumps { CONSTANT } else { "__TEXT,__gcc_except_tab" };
        named(name, SectionKind::Bytes, Access::Read)
    }

    fn implied_by(&self, name: &[u8]) -> Implied {
        let is_zeros = Specifier::parse(name).is_some_and(|it| it.is_zeros());
        Implied { is_zeros, ..Implied::default() }
    }
}

pub(super) fn shared(contents: Contents) -> Section<'static> {
    use Access::{Excluded, Execute, Read, Thread, Write};
    use SectionKind::{Bytes, Constants, Zeros};
    let (name, kind, access) = match contents {
        Contents::Code => (TEXT, Bytes, Execute),
        Contents::RelocatedReadOnly => ("__DATA,__const", Bytes, Write),
        Contents::Strings { character_size: 1, align: 1 } => {
            (STRINGS, SectionKind::Strings(1), Read)
        }
        Contents::Constants(4) => ("__TEXT,__literal4,4byte_literals", Constants(4), Read),
        Contents::Constants(8) => ("__TEXT,__literal8,8byte_literals", Constants(8), Read),
        Contents::Constants(16) => ("__TEXT,__literal16,16byte_literals", Constants(16), Read),
        Contents::ReadOnly | Contents::Strings { .. } | Contents::Constants(_) => {
            (CONSTANT, Bytes, Read)
        }
        Contents::Data => (DATA, Bytes, Write),
        Contents::Zeros => (ZEROS, Zeros, Write),
        Contents::ThreadData => ("__DATA,__thread_data,thread_local_regular", Bytes, Thread),
        Contents::ThreadZeros => ("__DATA,__thread_bss,thread_local_zerofill", Zeros, Thread),
        Contents::Constructors(_) => (CONSTRUCTORS, Bytes, Write),
        Contents::Destructors(_) => (DESTRUCTORS, Bytes, Write),
        Contents::Frames => (FRAMES, SectionKind::Frames, Read),
        Contents::CommandLines => ("__TEXT,__command_line", Bytes, Read),
        Contents::LinkerOptions => ("linker options", SectionKind::LinkerOptions, Excluded),
        Contents::Libraries => ("libraries", SectionKind::Libraries, Excluded),
    };
    named(name, kind, access)
}

/// The specifier of any section of an image, or `None` if Mach-O has no place for it. Debug
/// information, and what GNU `as` makes, have ELF's names.
pub(super) fn specify(section: &Section<'_>) -> Result<Option<(Vec<u8>, Specifier)>, Error> {
    let name = match (&*section.name, section.access, section.kind) {
        (_, Access::Excluded, _) => return Ok(None),
        ([b'.', rest @ ..], ..) if rest.starts_with(b"debug_") => {
            [b"__DWARF,__", &rest[..rest.len().min(14)], b",regular,debug"].concat()
        }
        (b".text", ..) => TEXT.into(),
        (b".data", ..) => DATA.into(),
        (b".bss", ..) => ZEROS.into(),
        ([b'.', ..], Access::Unloaded, _) => return Ok(None),
        (name, ..) => name.to_vec(),
    };
    match Specifier::parse(&name) {
        Some(specifier) => Ok(Some((name, specifier))),
        None => Err(Error::Unsupported(format!(
            "`{}` is no section of Mach-O, which has `SEGMENT,SECTION[,TYPE[,ATTRIBUTES]]` with \
             names of up to 16 letters, digits and underscores",
            name.escape_ascii()
        ))),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Specifier {
    pub segment: [u8; 16],
    pub section: [u8; 16],
    pub kind: SectionType,
    pub attributes: SectionFlags,
}

fn padded(name: &str) -> Option<[u8; 16]> {
    let mut bytes = [0; 16];
    let is_word = !name.is_empty() && name.bytes().all(mc::source::is_word_byte);
    bytes.get_mut(..name.len()).filter(|_| is_word)?.copy_from_slice(name.as_bytes());
    Some(bytes)
}

fn find<T: Copy>(table: &[(&str, T)], name: &str) -> Option<T> {
    table.iter().find(|row| row.0 == name.trim_matches(' ')).map(|row| row.1)
}

impl Specifier {
    fn parse(text: &[u8]) -> Option<Self> {
        let words: Vec<_> = str::from_utf8(text).ok()?.split(',').collect();
        let (kind, attributes) = match words[..] {
            [segment, section] => {
                let start = format!("{},{},", segment.trim(), section.trim());
                match KNOWN.iter().find(|known| known.starts_with(&start)) {
                    Some(known) => return Self::parse(known.as_bytes()),
                    None => ("regular", "none"),
                }
            }
            [_, _, kind] => (kind, "none"),
            [_, _, kind, attributes] => (kind, attributes),
            _ => return None,
        };
        let add = |all: SectionFlags, name| Some(all | find(&ATTRIBUTES, name)?);
        Some(Self {
            segment: padded(words[0].trim_matches(' '))?,
            section: padded(words[1].trim_matches(' '))?,
            kind: find(&TYPES, kind)?,
            attributes: attributes.split('+').try_fold(SectionFlags(0), add)?,
        })
    }

    pub fn is_zeros(&self) -> bool {
        self.kind == S_ZEROFILL || self.kind == S_THREAD_LOCAL_ZEROFILL
    }

    pub fn is_debug(&self) -> bool {
        self.attributes.contains(S_ATTR_DEBUG)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_specifier_may_have_spaces_and_a_known_name_keeps_its_type() {
        let parsed = Specifier::parse(b"__DATA, __list, regular, no_dead_strip+no_toc").unwrap();
        assert_eq!(parsed.attributes, S_ATTR_NO_DEAD_STRIP | S_ATTR_NO_TOC);
        let parsed = Specifier::parse(b"__DATA,__mod_init_func").unwrap();
        assert_eq!(parsed.kind, S_MOD_INIT_FUNC_POINTERS);
    }

    #[test]
    fn what_is_no_specifier_is_refused() {
        for name in [".rodata", "a,seventeen_letters", "a,b,odd", "a,b,regular,odd", "a,b\n.x"] {
            assert_eq!(Specifier::parse(name.as_bytes()), None, "{name}");
        }
    }
}
