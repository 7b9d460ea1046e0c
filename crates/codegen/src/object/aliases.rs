//! Aliases and ifuncs: symbols that are defined as a place in another global.

use std::collections::BTreeMap;

use ir::{Error, Global, GlobalId, GlobalKind, Linkage, Module, Result, Scope, Type};
use mc::{Symbol, SymbolKind};

use super::fold::{Folded, Folder};
use super::numbers::Numbers;
use super::{Builder, is_emitted};

/// Where an alias or ifunc leads, through any other aliases.
#[derive(Clone, Copy)]
pub(super) struct Aliasee {
    /// `None` for a plain number.
    pub base: Option<GlobalId>,
    offset: i64,
}

pub(super) type Aliasees = BTreeMap<GlobalId, Aliasee>;

impl Aliasee {
    pub fn kind(self, module: &Module, alias: &Global) -> SymbolKind {
        match self.base.map(|base| &module.globals[base].kind) {
            Some(GlobalKind::IFunc(_)) => SymbolKind::IndirectFunction,
            Some(GlobalKind::Function(_)) => SymbolKind::Function,
            _ if matches!(module.types[alias.value_type], Type::Function { .. }) => {
                SymbolKind::Function
            }
            Some(_) => SymbolKind::Object,
            None => SymbolKind::Unknown,
        }
    }
}

pub(super) fn resolve(folder: &mut Folder) -> Result<Aliasees> {
    let module = folder.scope.module;
    let mut aliasees = Aliasees::new();
    for (id, global) in &module.globals {
        if matches!(global.kind, GlobalKind::Alias(_) | GlobalKind::IFunc(_)) && is_emitted(global)
        {
            follow(folder, id, &mut aliasees).map_err(|error| module.blame(id, error))?;
        }
    }
    Ok(aliasees)
}

pub(super) fn numbers(module: &Module) -> Numbers {
    let aliasees = resolve(&mut Folder::new(Scope::of_module(module)));
    // A fault is reported when the object is described.
    numbers_among(&aliasees.unwrap_or_default())
}

pub(super) fn numbers_among(aliasees: &Aliasees) -> Numbers {
    let found = aliasees.iter().filter(|(_, aliasee)| aliasee.base.is_none());
    found.map(|(&id, aliasee)| (id, aliasee.offset)).collect()
}

/// Resolves `start` and every alias on the way, so that a long chain is walked once.
fn follow(folder: &mut Folder, start: GlobalId, aliasees: &mut Aliasees) -> Result<()> {
    let globals = &folder.scope.module.globals;
    let mut chain = Vec::new();
    let mut at = start;
    let mut end = loop {
        let value = match globals[at].kind {
            GlobalKind::Alias(_) if aliasees.contains_key(&at) => break aliasees[&at],
            GlobalKind::Alias(value) => value,
            GlobalKind::IFunc(resolver) if chain.is_empty() => resolver,
            _ if is_emitted(&globals[at]) && globals[at].linkage != Linkage::Common => {
                break Aliasee { base: Some(at), offset: 0 };
            }
            _ => return Err(Error::new("an alias or ifunc must point to a definition")),
        };
        if chain.len() > globals.len() {
            return Err(Error::new("aliases form a cycle"));
        }
        let Folded { plus, minus, number } = folder.fold(value, 0)?;
        chain.push((at, number as i64));
        match (plus, minus) {
            (Some(Symbol::Global(next)), None) => at = GlobalId::from_u32(next),
            (None, None) => break Aliasee { base: None, offset: 0 },
            _ => return Err(Error::new("an alias must be a global plus a number")),
        }
    };
    for (alias, offset) in chain.into_iter().rev() {
        end.offset = end.offset.wrapping_add(offset);
        aliasees.insert(alias, end);
    }
    Ok(())
}

impl Builder<'_, '_> {
    pub(super) fn define_aliases(&mut self, aliasees: &Aliasees) {
        let Module { globals, types, .. } = self.module;
        for (&id, aliasee) in aliasees.iter().filter(|&(&id, _)| is_emitted(&globals[id])) {
            let Some(base) = aliasee.base else {
                let mask = u64::MAX >> (64 - types.data_layout().pointer_bits());
                self.object.define_absolute(id.as_u32(), aliasee.offset as u64 & mask);
                continue;
            };
            // Aliases often name the parts of a private variable, each with a size of its own.
            let size = types.layout(globals[id].value_type).size;
            let size = (globals[base].linkage == Linkage::Private && size > 0).then_some(size);
            self.object.define_alias(
                id.as_u32(),
                Symbol::Global(base.as_u32()),
                aliasee.offset,
                size,
            );
        }
    }
}
