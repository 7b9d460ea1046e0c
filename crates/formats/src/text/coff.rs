//! The directives in which COFF's assembly differs from ELF's.
//!
//! Text for MinGW is for GNU `as` and LLVM's assembler alike. The first cannot name a comdat's symbol
//! or associate sections, so a comdat is a `.linkonce` section, and its associates are plain. Text for
//! MSVC is for LLVM's assembler.

use mc::object::{Definition, Group};
use mc::{
    Access, Binding, Error, GroupKind, Object, Section, SectionId, SectionKind, Symbol, SymbolKind,
};
use rustc_hash::FxHashSet;

use super::names::push_quoted;
use super::printer::{Coff, Printer};
use crate::coff::{DIRECTIVES, Flavor, Membership, keyless};

impl Coff {
    pub fn new(flavor: Flavor, object: &Object<'_>) -> Self {
        let mut homes = vec![None; object.globals.len()];
        let functions = object.functions.iter().map(|it| (it.global, it.section));
        let data = object.data.iter().filter_map(|it| Some((it.global?, it.section)));
        functions.chain(data).for_each(|(global, home)| homes[global as usize] = Some(home));
        for (index, global) in object.globals.iter().enumerate() {
            if let Definition::Alias { target: Symbol::Global(target), .. } = global.definition {
                homes[index] = homes[target as usize];
            }
        }
        Self { flavor, homes, linked_once: FxHashSet::default() }
    }
}

fn selection(kind: GroupKind) -> &'static str {
    match kind {
        GroupKind::Comdat => "discard",
        GroupKind::NoDeduplicate => "one_only",
        GroupKind::ExactMatch => "same_contents",
        GroupKind::Largest => "largest",
        GroupKind::SameSize => "same_size",
    }
}

impl Printer<'_> {
    fn home_of(&self, global: u32) -> Option<SectionId> {
        self.coff.as_ref()?.homes[global as usize]
    }

    fn leader_of(&self, group: &Group<'_>) -> Option<SectionId> {
        self.home_of(*self.names.public.get(&*group.name)?)
    }

    /// Refuses what the directives could not say.
    pub fn check_coff(&self) -> Result<(), Error> {
        let object = self.object;
        let declarations = object.globals.iter().map(|global| &global.declaration);
        for (index, declaration) in (0..).zip(declarations) {
            let name = || object.describe(Symbol::Global(index));
            if declaration.kind == SymbolKind::IndirectFunction {
                return Err(Error::Unsupported(format!("COFF has no ifuncs, such as {}", name())));
            } else if declaration.binding != Binding::Private
                && declaration.name.iter().any(|byte| b"\n\"\\".contains(byte))
            {
                return Err(Error::Unsupported(format!(
                    "COFF's assemblers cannot spell {}",
                    name()
                )));
            }
        }
        let used = object
            .functions
            .iter()
            .map(|it| it.section)
            .chain(object.data.iter().map(|it| it.section));
        let groups = used.filter_map(|section| object.sections[section.0 as usize].group);
        let mut groups = groups.map(|group| &object.groups[group.0 as usize]);
        groups
            .find(|group| self.leader_of(group).is_none())
            .map_or(Ok(()), |group| Err(keyless(group)))
    }

    /// A section of debug information has no `id`.
    pub fn coff_section(&mut self, section: &Section<'_>, id: Option<SectionId>) {
        let flags = match (section.access, section.kind) {
            _ if *section.name == *DIRECTIVES => "yni",
            (Access::Excluded, _) => "ynD",
            (Access::Unloaded, _) if !section.name.starts_with(b".debug") => "drD",
            (Access::Execute, _) => "xr",
            (_, SectionKind::Zeros) => "bw",
            (Access::Read | Access::Unloaded, _) => "dr",
            (Access::Write | Access::Thread, _) => "dw",
        };
        self.text.push("\t.section ");
        push_quoted(&mut self.text, &section.name);
        write!(self.text, ",\"{flags}\"");
        if let Some(group) = section.group {
            self.comdat(&section.name, &self.object.groups[group.0 as usize], id);
        }
        self.text.push("\n");
        self.section = None;
    }

    fn comdat(&mut self, name: &[u8], group: &Group<'_>, id: Option<SectionId>) {
        let leads = id.is_some() && self.leader_of(group) == id;
        let Some(coff) = &mut self.coff else { return };
        let is_own = name.strip_suffix(&*group.name).is_some_and(|rest| rest.ends_with(b"$"));
        let kind = match (coff.flavor, coff.flavor.membership(name, group, leads)) {
            (Flavor::Mingw, Membership::Associated) => return,
            (Flavor::Mingw, _) if group.kind == GroupKind::NoDeduplicate => return,
            (Flavor::Mingw, membership) if is_own => {
                let kind =
                    if membership == Membership::Leader { group.kind } else { GroupKind::Comdat };
                if id.is_some_and(|id| coff.linked_once.insert(id)) {
                    write!(self.text, "\n\t.linkonce {}", selection(kind));
                }
                return;
            }
            (_, Membership::Associated) => "associative",
            _ => selection(group.kind),
        };
        write!(self.text, ",{kind},");
        push_quoted(&mut self.text, &group.name);
    }

    /// A comdat does the work of weak linkage.
    pub fn coff_linkage(&mut self, global: u32) {
        let home = self.home_of(global).map(|home| &self.object.sections[home.0 as usize]);
        let directive = match self.object.globals[global as usize].declaration.binding {
            Binding::Private | Binding::Local => return,
            Binding::Weak if home.is_none_or(|home| home.group.is_none()) => "\t.weak ",
            _ => "\t.globl ",
        };
        self.with_label(directive, global, "\n");
    }

    /// Says that a global is a function, if it is one.
    pub fn coff_type(&mut self, global: u32) {
        let declaration = &self.object.globals[global as usize].declaration;
        let class = match declaration.binding {
            _ if declaration.kind != SymbolKind::Function => return,
            Binding::Private => return,
            Binding::Local => object::pe::IMAGE_SYM_CLASS_STATIC.0,
            _ => object::pe::IMAGE_SYM_CLASS_EXTERNAL.0,
        };
        self.with_label("\t.def ", global, format_args!("; .scl {class}; .type 32; .endef\n"));
    }
}
