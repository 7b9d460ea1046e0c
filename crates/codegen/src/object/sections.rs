//! Which section a global goes to.

use std::borrow::Cow;

use basis::Options;
use ir::{Constant, Error, Global, GlobalId, GlobalKind, Linkage, Module, Result, Scope, Type};
use mc::{GroupKind, Section, SectionFlags as Flags, SectionId, Symbol, elf};
use rustc_hash::FxHashSet;

use super::image::{Image, may_need_plt};
use super::symbols::Names;

/// Sections for tools, which are not loaded.
const NOT_LOADED: [&[u8]; 6] = [
    b".llvmbc",
    b".llvmcmd",
    b"__llvm_covmap",
    b"__llvm_covfun",
    b"__llvm_covdata",
    b"__llvm_covnames",
];

/// What a global holds, as far as its section cares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Contents {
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
    Common,
}

impl Contents {
    pub fn takes_no_room(self) -> bool {
        matches!(self, Self::Zeros | Self::ThreadZeros | Self::Common)
    }

    pub fn aligned_to(self, align: u64) -> Self {
        match self {
            Self::Strings { character_size, .. } => Self::Strings { character_size, align },
            // Merging would lose the padding between entries.
            Self::Constants(size) if align > size.into() => Self::ReadOnly,
            _ => self,
        }
    }

    /// The section of all such globals that need none of their own.
    fn section(self) -> Section<'static> {
        let (read, write) = (Flags::ALLOC, Flags::ALLOC | Flags::WRITE);
        let kind = if self.takes_no_room() { elf::SHT_NOBITS } else { elf::SHT_PROGBITS };
        let plain = |name: &'static str, flags| Section::new(name.as_bytes(), kind, flags);
        let merged = |name: String, flags, entry_size| Section {
            entry_size,
            ..Section::new(name.into_bytes(), kind, read | Flags::MERGE | flags)
        };
        match self {
            Self::Code => plain(".text", read | Flags::EXECUTE),
            Self::ReadOnly => plain(".rodata", read),
            Self::RelocatedReadOnly => plain(".data.rel.ro", write),
            Self::Strings { character_size: size, align } => {
                merged(format!(".rodata.str{size}.{align}"), Flags::STRINGS, size)
            }
            Self::Constants(size) => merged(format!(".rodata.cst{size}"), Flags::empty(), size),
            Self::Data => plain(".data", write),
            Self::Zeros | Self::Common => plain(".bss", write),
            Self::ThreadData => plain(".tdata", write | Flags::TLS),
            Self::ThreadZeros => plain(".tbss", write | Flags::TLS),
        }
    }
}

pub(super) struct Sections<'a, 'b> {
    module: &'a Module<'a>,
    options: &'b Options,
    names: &'b Names<'a>,
    /// The members of `llvm.used`, which the linker must not collect.
    retained: FxHashSet<GlobalId>,
    large_data_threshold: Option<u64>,
    shared: Vec<(Contents, SectionId)>,
}

impl<'a, 'b> Sections<'a, 'b> {
    pub fn new(
        module: &'a Module,
        options: &'b Options,
        names: &'b Names<'a>,
        scope: Scope,
        large_data_threshold: Option<u64>,
    ) -> Self {
        let mut retained = FxHashSet::default();
        if let Some(used) = module.globals.values().find(|global| *global.name == *b"llvm.used")
            && let GlobalKind::Variable { initializer: Some(list), .. } = used.kind
            && let Some(Constant::Aggregate(list)) = scope.constant(list).map(|list| list.constant)
        {
            retained
                .extend(module.constants.values[list].iter().filter_map(|&it| scope.global(it)));
        }
        Self { module, options, names, retained, large_data_threshold, shared: Vec::new() }
    }

    pub fn classify(&self, variable: &Global, image: &Image) -> Result<Contents> {
        let is_constant = matches!(variable.kind, GlobalKind::Variable { constant: true, .. });
        let section = variable.section.as_deref().unwrap_or_default();
        let is_in = |family| in_family(section, family);
        let is_zero = image.is_zero();
        if !is_zero && (holds_only_zeros(section) || variable.linkage == Linkage::Common) {
            return Err(Error::new("a common variable, or one in a `.bss` section, must be zero"));
        }
        let takes_no_room = is_zero && zeros_take_no_room(variable);
        Ok(if variable.thread_local.is_some() || is_in(".tdata") || is_in(".tbss") {
            if takes_no_room { Contents::ThreadZeros } else { Contents::ThreadData }
        } else if variable.linkage == Linkage::Common {
            Contents::Common
        } else if takes_no_room {
            Contents::Zeros
        } else if !is_constant {
            Contents::Data
        } else if self.options.is_pic() && image.addresses().any(|pair| self.needs_loader(pair)) {
            Contents::RelocatedReadOnly
        } else if variable.unnamed_addr && section.is_empty() && image.addresses().next().is_none()
        {
            self.mergeable(variable, image)
        } else {
            Contents::ReadOnly
        })
    }

    fn needs_loader(&self, (symbol, base): (Symbol, Option<Symbol>)) -> bool {
        let is_local = |symbol| match symbol {
            Symbol::Global(index) => self.module.globals[GlobalId::from_u32(index)].dso_local,
            _ => true,
        };
        !((is_local(symbol) || may_need_plt(self.module, symbol)) && base.is_some_and(is_local))
    }

    fn mergeable(&self, variable: &Global, image: &Image) -> Contents {
        let types = &self.module.types;
        if let Type::Array { element, .. } = types[variable.value_type]
            && let Type::Int(bits @ (8 | 16 | 32)) = types[element]
            && image.is_string(bits as usize / 8)
        {
            return Contents::Strings { character_size: bits / 8, align: 1 };
        }
        match image.size() {
            size @ (4 | 8 | 16 | 32) => Contents::Constants(size as u32),
            _ => Contents::ReadOnly,
        }
    }

    pub fn choose(
        &mut self,
        object: &mut mc::Object<'a>,
        id: GlobalId,
        contents: Contents,
    ) -> SectionId {
        let global = &self.module.globals[id];
        let stated = global.section.as_deref().filter(|name| !name.is_empty());
        let is_retained = self.retained.contains(&id);
        let is_apart = match contents {
            Contents::Code => self.options.function_sections,
            Contents::Strings { .. } | Contents::Constants(_) => false,
            _ => self.options.data_sections,
        };
        let is_tied = global.comdat.is_some() || global.associated.is_some();
        let is_shared = stated.is_none() && !is_tied && !is_retained && !is_apart;
        let is_large = is_large(self.module, global, self.large_data_threshold);
        if is_shared && !is_large && global.section_prefix.is_none() {
            return self.shared(object, contents);
        }

        let mut section = contents.section();
        if is_large {
            section.name = [b".l", &section.name[1..]].concat().into();
            section.flags |= Flags::LARGE;
        }
        if let Some(prefix) = &global.section_prefix {
            // The last dot keeps `.text.hot.` apart from the section of a function called `hot`.
            let end: &[u8] = if is_shared { b"." } else { b"" };
            section.name = [&section.name, &b"."[..], prefix, end].concat().into();
        }
        match stated {
            Some(name) => section = named_section(name, section),
            None if is_shared => {}
            None => {
                let prefix: &[u8] = if self.names.is_private(id) { b"..L" } else { b"." };
                section.name = [&section.name, prefix, &self.names.get(id)].concat().into();
            }
        }
        if global.is_excluded && stated.is_some() {
            section.flags = Flags::EXCLUDE;
        }
        section.flags.set(Flags::RETAIN, is_retained);
        section.linked_to = global.associated.map(GlobalId::as_u32);
        section.group = global.comdat.map(|comdat| {
            let comdat = &self.module.comdats[comdat];
            let kind =
                if comdat.deduplicate { GroupKind::Comdat } else { GroupKind::NoDeduplicate };
            object.group(&*comdat.name, kind)
        });
        object.section(section)
    }

    fn shared(&mut self, object: &mut mc::Object<'a>, contents: Contents) -> SectionId {
        if let Some(known) = self.shared.iter().find(|known| known.0 == contents) {
            return known.1;
        }
        let section = object.section(contents.section());
        self.shared.push((contents, section));
        section
    }
}

fn holds_only_zeros(section: &[u8]) -> bool {
    [".bss", ".lbss", ".sbss", ".tbss"].into_iter().any(|family| in_family(section, family))
}

/// Whether the file would have no bytes for this variable, were it all zeros.
pub(super) fn zeros_take_no_room(variable: &Global) -> bool {
    match variable.section.as_deref().unwrap_or_default() {
        [] => matches!(variable.kind, GlobalKind::Variable { constant: false, .. }),
        section => holds_only_zeros(section),
    }
}

/// Whether a global may lie more than 2 GiB from the code: x86-64 psABI, "Architectural
/// Constraints". Code then takes its address from the GOT.
#[inline]
pub(super) fn is_large(module: &Module, global: &Global, threshold: Option<u64>) -> bool {
    let Some(threshold) = threshold.filter(|_| global.thread_local.is_none()) else { return false };
    let is_far = |name| [".lbss", ".ldata", ".lrodata"].iter().any(|it| in_family(name, it));
    match (&global.kind, global.is_large, global.section.as_deref()) {
        (GlobalKind::Function(_) | GlobalKind::IFunc(_), ..) => false,
        (_, Some(stated), _) => stated,
        (_, _, Some(name)) => is_far(name),
        _ if threshold == u64::MAX => false,
        (GlobalKind::Alias(_), ..) => true,
        // An array of unknown length has the size zero.
        _ => !(1..=threshold).contains(&module.types.layout(global.value_type).size),
    }
}

/// The section that a global names. Some names imply a type.
fn named_section<'a>(name: &'a [u8], usual: Section<'a>) -> Section<'a> {
    let arrays = [
        (".init_array", elf::SHT_INIT_ARRAY),
        (".fini_array", elf::SHT_FINI_ARRAY),
        (".preinit_array", elf::SHT_PREINIT_ARRAY),
    ];
    let (kind, flags) = match arrays.into_iter().find(|array| in_family(name, array.0)) {
        Some((_, kind)) => (kind, Flags::ALLOC | Flags::WRITE),
        None if name.starts_with(b".note") => (elf::SHT_NOTE, usual.flags),
        None if NOT_LOADED.contains(&name) => (usual.kind, Flags::empty()),
        None => (usual.kind, usual.flags),
    };
    Section::new(Cow::Borrowed(name), kind, flags)
}

/// Whether `name` is `family`, or `family.` and anything.
fn in_family(name: &[u8], family: &str) -> bool {
    matches!(name.strip_prefix(family.as_bytes()), Some([] | [b'.', ..]))
}
