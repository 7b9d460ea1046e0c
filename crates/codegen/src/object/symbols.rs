//! Each global's name, binding, type and visibility.

use std::borrow::Cow;

use basis::ObjectFormat;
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
    /// For COFF, the global that each comdat is named after.
    keys: Option<FxHashMap<&'a [u8], GlobalId>>,
    /// What comes before each name that is not verbatim.
    prefix: &'static [u8],
}

impl<'a> Names<'a> {
    pub fn new(module: &'a Module, format: ObjectFormat) -> Self {
        let unnamed = module.globals.iter().filter(|(_, global)| global.name.is_empty());
        let keys = (format == ObjectFormat::Coff).then(|| {
            let members = module.globals.iter().filter(|(_, global)| {
                global.comdat.is_some() || matches!(global.kind, GlobalKind::Alias(_))
            });
            members.map(|(id, global)| (&*global.name, id)).collect()
        });
        let prefix: &[u8] = if format == ObjectFormat::MachO { b"_" } else { b"" };
        Self { module, unnamed: unnamed.map(|(id, _)| id).collect(), keys, prefix }
    }

    /// The name without the prefix of a private symbol.
    pub fn get(&self, id: GlobalId) -> Cow<'a, [u8]> {
        let name = &self.module.globals[id].name;
        if name.is_empty() {
            let number = self.unnamed.partition_point(|&earlier| earlier <= id);
            return [self.prefix, format!("__unnamed_{number}").as_bytes()].concat().into();
        }
        match name.strip_prefix(VERBATIM) {
            Some(verbatim) => verbatim.into(),
            None if self.keys.is_some() => decorated(self.module, &self.module.globals[id]),
            None if !self.prefix.is_empty() => [self.prefix, name].concat().into(),
            None => Cow::Borrowed(name),
        }
    }

    /// In COFF, a comdat has the name of its global's symbol.
    pub fn of_comdat(&self, comdat: &'a ir::Comdat) -> Cow<'a, [u8]> {
        let key = self.keys.as_ref().and_then(|keys| keys.get(&*comdat.name));
        key.map_or(Cow::Borrowed(&comdat.name), |&key| self.get(key))
    }

    pub fn is_private(&self, id: GlobalId) -> bool {
        let global = &self.module.globals[id];
        let is_key = || global.comdat.is_some_and(|it| self.module.comdats[it].name == global.name);
        global.linkage == Linkage::Private
            && !global.name.starts_with(VERBATIM)
            && !(self.keys.is_some() && is_key())
    }

    /// Maps each declaration to the definition that has the same symbol, which can only happen
    /// when one of the two names is verbatim.
    fn twins(&self) -> Result<FxHashMap<GlobalId, GlobalId>> {
        let globals = &self.module.globals;
        let verbatim = globals.iter().filter_map(|(id, it)| {
            Some((it.name.strip_prefix(VERBATIM)?.strip_prefix(self.prefix)?, id))
        });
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
            if let Some(function) = global.function()
                && (function.convention == ir::Convention::AARCH64_SVE
                    || self.module.types.layout(global.value_type).scales)
            {
                self.object.variant_callees.insert(id.as_u32());
            }
            if let Some(definition) = twins.get(&id) {
                self.object.define_alias(id.as_u32(), Symbol::Global(definition.as_u32()), 0, None);
            }
        }
        Ok(())
    }
}

/// A `vectorcall` function that C++ has not named ends in the size of its parameters.
fn decorated<'a>(module: &ir::Module, global: &'a ir::Global) -> Cow<'a, [u8]> {
    let function = global.function().filter(|it| it.convention == ir::Convention::X86_VECTORCALL);
    let (Some(function), ir::Type::Function { params, variadic, .. }, false) =
        (function, &module.types[global.value_type], global.name.starts_with(b"?"))
    else {
        return Cow::Borrowed(&global.name);
    };
    let sizes = params.iter().enumerate().filter_map(|(index, &ty)| {
        let attributes = module.attributes[function.attributes].param(index);
        let pointee =
            attributes.pointee.filter(|_| attributes.flags.contains(ir::ParamFlags::BY_VAL));
        let size = module.types.layout(pointee.unwrap_or(ty)).size;
        (!attributes.flags.contains(ir::ParamFlags::STRUCT_RET)).then(|| size.div_ceil(8))
    });
    match *variadic && sizes.clone().next().is_some() {
        true => Cow::Borrowed(&global.name),
        false => {
            let suffix = format!("@@{}", sizes.fold(0, u64::saturating_add).saturating_mul(8));
            [&global.name, suffix.as_bytes()].concat().into()
        }
    }
}
