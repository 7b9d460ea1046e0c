//! Each global's name, binding, type and visibility.

use std::borrow::Cow;

use ir::{Error, GlobalId, GlobalKind, Linkage, Module, Result};
use mc::{Binding, Declaration, Symbol, SymbolKind, Visibility};
use rustc_hash::FxHashMap;

use super::aliases::Aliasees;
use super::{Builder, is_emitted};

/// A name that starts with this byte gets no prefix, not even the one of a private symbol.
const VERBATIM: &[u8] = b"\x01";

pub(super) struct Names<'a> {
    module: &'a Module<'a>,
    /// The globals that have no name, in order.
    unnamed: Vec<GlobalId>,
}

impl<'a> Names<'a> {
    pub fn new(module: &'a Module) -> Self {
        let unnamed = module.globals.iter().filter(|(_, global)| global.name.is_empty());
        Self { module, unnamed: unnamed.map(|(id, _)| id).collect() }
    }

    /// The name without the prefix of a private symbol.
    pub fn get(&self, id: GlobalId) -> Cow<'a, [u8]> {
        let name = &self.module.globals[id].name;
        if name.is_empty() {
            let number = self.unnamed.partition_point(|&earlier| earlier <= id);
            return format!("__unnamed_{number}").into_bytes().into();
        }
        name.strip_prefix(VERBATIM).unwrap_or(name).into()
    }

    pub fn is_private(&self, id: GlobalId) -> bool {
        let global = &self.module.globals[id];
        global.linkage == Linkage::Private && !global.name.starts_with(VERBATIM)
    }

    /// Maps each declaration to the definition that has the same symbol, which can only happen
    /// when one of the two names is verbatim.
    fn twins(&self) -> Result<FxHashMap<GlobalId, GlobalId>> {
        let globals = &self.module.globals;
        let verbatim =
            globals.iter().filter_map(|(id, it)| Some((it.name.strip_prefix(VERBATIM)?, id)));
        let verbatim: FxHashMap<_, _> = verbatim.collect();
        let mut twins = FxHashMap::default();
        for (id, global) in globals.iter().filter(|&(id, _)| !self.is_private(id)) {
            let Some(&twin) = verbatim.get(&*global.name) else { continue };
            match (global.is_defined(), globals[twin].is_defined()) {
                (true, true) => {
                    return Err(self.module.blame(id, Error::new("the symbol is defined twice")));
                }
                (true, false) => twins.insert(twin, id),
                (false, true) => twins.insert(id, twin),
                (false, false) => None,
            };
        }
        Ok(twins)
    }
}

impl Builder<'_, '_> {
    /// Code reaches a `dso_local` definition directly. In a shared library a linker refuses that
    /// for a symbol that another module could replace, so the code names a private alias instead.
    pub(super) fn bind_locally(&mut self, aliasees: &Aliasees) {
        for (id, global) in &self.module.globals {
            let holder = || aliasees.get(&id).map_or(Some(id), |it| it.base);
            // If a linker drops a comdat, its private symbols go with it.
            let may_be_dropped =
                |comdat| self.module.comdats[comdat].kind != ir::ComdatKind::NoDeduplicate;
            if global.dso_local
                && global.linkage == Linkage::External
                && global.visibility == ir::Visibility::Default
                && global.thread_local.is_none()
                && is_emitted(global)
                && !matches!(global.kind, GlobalKind::IFunc(_))
                && holder()
                    .is_some_and(|it| !self.module.globals[it].comdat.is_some_and(may_be_dropped))
            {
                self.object.bind_locally(id.as_u32());
            }
        }
    }

    pub(super) fn declare_symbols(&mut self, aliasees: &Aliasees) -> Result<()> {
        let twins = self.names.twins()?;
        for (id, global) in &self.module.globals {
            let binding = match global.linkage {
                _ if self.names.is_private(id) || twins.contains_key(&id) => Binding::Private,
                Linkage::Private | Linkage::Internal => Binding::Local,
                Linkage::ExternalWeak | Linkage::LinkOnce | Linkage::Weak => Binding::Weak,
                _ => Binding::Global,
            };
            let kind = match global.kind {
                _ if global.thread_local.is_some() => SymbolKind::ThreadLocal,
                _ if !global.is_defined() => SymbolKind::Unknown,
                GlobalKind::IFunc(_) => SymbolKind::IndirectFunction,
                GlobalKind::Alias(_) => aliasees[&id].kind(self.module, global),
                GlobalKind::Function(_) => SymbolKind::Function,
                GlobalKind::Variable { .. } => SymbolKind::Object,
            };
            let visibility = match global.visibility {
                ir::Visibility::Default => Visibility::Default,
                ir::Visibility::Hidden => Visibility::Hidden,
                ir::Visibility::Protected => Visibility::Protected,
            };
            self.object.declare(Declaration {
                name: self.names.get(id),
                binding,
                kind,
                visibility,
            });
            if let Some(definition) = twins.get(&id) {
                self.object.define_alias(id.as_u32(), Symbol::Global(definition.as_u32()), 0, None);
            }
        }
        Ok(())
    }
}
