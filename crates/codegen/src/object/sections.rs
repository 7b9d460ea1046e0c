//! Which section a global goes to.

use basis::{ObjectFormat, Options};
use ir::{
    ComdatKind, Constant, Error, Global, GlobalId, GlobalKind, Linkage, Module, Result, Scope, Type,
};
use mc::{Contents, Conventions, GroupKind, Naming, SectionId, SectionRequest, Symbol};
use rustc_hash::FxHashSet;
use target::Target;

use super::image::{Image, may_need_plt};
use super::symbols::Names;

pub(super) struct Sections<'a, 'b> {
    module: &'a Module<'a>,
    options: &'b Options,
    names: &'b Names<'a>,
    /// The members of `llvm.used`, which the linker must not collect.
    retained: FxHashSet<GlobalId>,
    large_data_threshold: Option<u64>,
    is_execute_only: bool,
    conventions: &'static dyn Conventions,
    shared: Vec<(Contents, SectionId)>,
}

impl<'a, 'b> Sections<'a, 'b> {
    pub fn new(
        module: &'a Module,
        options: &'b Options,
        names: &'b Names<'a>,
        scope: Scope,
        target: &dyn Target,
    ) -> Self {
        let retained = used_globals(scope).collect();
        let (large_data_threshold, conventions) =
            (target.large_data_threshold(), target.format().conventions());
        Self {
            module,
            options,
            names,
            retained,
            large_data_threshold,
            is_execute_only: target.is_execute_only(),
            conventions,
            shared: Vec::new(),
        }
    }

    /// `None` for a common variable, which the linker places.
    pub fn classify(
        &self,
        variable: &Global,
        image: &Image,
        align: u64,
    ) -> Result<Option<Contents>> {
        let is_constant = matches!(variable.kind, GlobalKind::Variable { constant: true, .. });
        let section = variable.section.as_deref().unwrap_or_default();
        let implied = variable
            .section
            .as_deref()
            .map(|name| self.conventions.implied_by(name))
            .unwrap_or_default();
        let is_zero = image.is_zero();
        if !is_zero && (implied.is_zeros || variable.linkage == Linkage::Common) {
            return Err(Error::new("a common variable, or one in a `.bss` section, must be zero"));
        }
        let takes_no_room = is_zero && zeros_take_no_room(variable, self.conventions);
        Ok(Some(if variable.thread_local.is_some() || implied.is_thread_local {
            if takes_no_room { Contents::ThreadZeros } else { Contents::ThreadData }
        } else if variable.linkage == Linkage::Common {
            return Ok(None);
        } else if takes_no_room {
            Contents::Zeros
        } else if !is_constant {
            Contents::Data
        } else if self.options.is_pic() && image.addresses().any(|pair| self.needs_loader(pair)) {
            Contents::RelocatedReadOnly
        } else if variable.unnamed_addr && section.is_empty() && image.addresses().next().is_none()
        {
            self.mergeable(variable, image, align)
        } else {
            Contents::ReadOnly
        }))
    }

    fn needs_loader(&self, (symbol, base): (Symbol, Option<Symbol>)) -> bool {
        let is_local = |symbol| match symbol {
            Symbol::Global(index) => self.module.globals[GlobalId::from_u32(index)].dso_local,
            _ => true,
        };
        !((is_local(symbol) || may_need_plt(self.module, symbol)) && base.is_some_and(is_local))
    }

    fn mergeable(&self, variable: &Global, image: &Image, align: u64) -> Contents {
        let types = &self.module.types;
        if let Type::Array { element, .. } = types[variable.value_type]
            && let Type::Int(bits @ (8 | 16 | 32)) = types[element]
            && image.is_string(bits as usize / 8)
        {
            return Contents::Strings { character_size: bits / 8, align };
        }
        match image.size() {
            // Merging would lose the padding between entries.
            size @ (4 | 8 | 16 | 32) if align <= size => Contents::Constants(size as u32),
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
        let is_large = is_large(self.module, global, self.large_data_threshold, self.conventions);
        let is_execute_only = self.is_execute_only && contents == Contents::Code;
        if is_shared && !is_large && !is_execute_only && global.section_prefix.is_none() {
            return self.shared(object, contents);
        }

        let symbol = self.names.get(id);
        let naming = match stated {
            Some(name) => Naming::Stated { name, is_excluded: global.is_excluded },
            None if is_shared || !self.options.unique_section_names => Naming::Shared,
            None => Naming::Own { symbol: &symbol, is_private: self.names.is_private(id) },
        };
        let prefix = global.section_prefix.as_deref();
        let mut section =
            self.conventions.section(SectionRequest { contents, naming, prefix, is_large });
        (section.is_retained, section.is_execute_only) = (is_retained, is_execute_only);
        let is_unnamed = matches!(naming, Naming::Shared) && !is_shared;
        section.owner = is_unnamed.then_some(id.as_u32());
        section.linked_to = global.associated.map(GlobalId::as_u32);
        // COFF's linkers drop only comdats, and those need a symbol that is neither weak nor private.
        let is_droppable = self.options.triple.object_format() == ObjectFormat::Coff
            && is_apart
            && stated.is_none()
            && matches!(global.linkage, Linkage::External | Linkage::Internal);
        section.group = match global.comdat.map(|comdat| &self.module.comdats[comdat]) {
            Some(comdat) => {
                Some(object.group(self.names.of_comdat(comdat), group_kind(comdat.kind)))
            }
            None => is_droppable.then(|| object.group(symbol, GroupKind::NoDeduplicate)),
        };
        object.section(section)
    }

    fn shared(&mut self, object: &mut mc::Object<'a>, contents: Contents) -> SectionId {
        if let Some(known) = self.shared.iter().find(|known| known.0 == contents) {
            return known.1;
        }
        let section = object.shared_section(contents);
        self.shared.push((contents, section));
        section
    }
}

/// The members of `llvm.used`.
pub(super) fn used_globals(scope: Scope) -> impl Iterator<Item = GlobalId> {
    let used = scope.module.globals.values().find(|global| *global.name == *b"llvm.used");
    let list = used.and_then(|used| match used.kind {
        GlobalKind::Variable { initializer, .. } => scope.constant(initializer?),
        _ => None,
    });
    let members = match list.map(|list| list.constant) {
        Some(Constant::Aggregate(list)) => &scope.module.constants.values[list],
        _ => &[],
    };
    members.iter().filter_map(move |&member| scope.global(member))
}

fn group_kind(kind: ComdatKind) -> GroupKind {
    match kind {
        ComdatKind::Any => GroupKind::Comdat,
        ComdatKind::NoDeduplicate => GroupKind::NoDeduplicate,
        ComdatKind::ExactMatch => GroupKind::ExactMatch,
        ComdatKind::Largest => GroupKind::Largest,
        ComdatKind::SameSize => GroupKind::SameSize,
    }
}

/// Whether the file would have no bytes for this variable, were it all zeros.
pub(super) fn zeros_take_no_room(variable: &Global, conventions: &dyn Conventions) -> bool {
    match variable.section.as_deref().unwrap_or_default() {
        [] => matches!(variable.kind, GlobalKind::Variable { constant: false, .. }),
        section => conventions.implied_by(section).is_zeros,
    }
}

/// Whether a global may lie more than 2 GiB from the code: x86-64 psABI, "Architectural
/// Constraints". Code then takes its address from the GOT.
#[inline]
pub(super) fn is_large(
    module: &Module,
    global: &Global,
    threshold: Option<u64>,
    conventions: &dyn Conventions,
) -> bool {
    let Some(threshold) = threshold.filter(|_| global.thread_local.is_none()) else { return false };
    match (&global.kind, global.is_large, global.section.as_deref()) {
        (GlobalKind::Function(_) | GlobalKind::IFunc(_), ..) => false,
        (_, Some(stated), _) => stated,
        (_, _, Some(name)) => conventions.implied_by(name).is_large,
        _ if threshold == u64::MAX => false,
        (GlobalKind::Alias(_), ..) => true,
        // An array of unknown length has the size zero.
        _ => !(1..=threshold).contains(&module.types.layout(global.value_type).size),
    }
}
