//! What lowering needs to know of the object before there is one.

use std::cell::OnceCell;

use ir::{GlobalId, GlobalKind, Linkage, Module, Scope};
use lower::{Linking, Placement};
use mc::Conventions;
use target::Target;

use super::aliases::numbers;
use super::numbers::{Numbers, is_replaceable};
use super::sections::is_large;

pub(crate) struct Placements<'a> {
    module: &'a Module<'a>,
    large_data_threshold: Option<u64>,
    conventions: &'static dyn Conventions,
    coff: Option<formats::coff::Flavor>,
    /// As on macOS, no other library can replace what is not weak.
    binds_definitions: bool,
    /// Found when a function first names an alias that may be one.
    numbers: OnceCell<Numbers>,
}

impl<'a> Placements<'a> {
    pub fn new(module: &'a Module<'a>, target: &dyn Target) -> Self {
        let large_data_threshold = target.large_data_threshold();
        Self {
            module,
            large_data_threshold,
            conventions: target.format().conventions(),
            coff: target.format().coff_flavor(),
            binds_definitions: matches!(target.format().container, formats::Container::MachO(_)),
            numbers: OnceCell::new(),
        }
    }

    #[inline(never)]
    fn number(&self, alias: GlobalId, aliasee: ir::Value) -> Option<i64> {
        let module = self.module;
        let is_alias = |id| matches!(module.globals[id].kind, GlobalKind::Alias(_));
        let scope = Scope::of_module(module);
        if scope.global(aliasee).is_some_and(|id| !is_alias(id)) {
            return None;
        }
        self.numbers.get_or_init(|| numbers(module)).get(&alias).copied()
    }
}

impl Linking for Placements<'_> {
    fn placement(&self, id: GlobalId) -> Placement {
        let global = &self.module.globals[id];
        let number = match global.kind {
            GlobalKind::Alias(aliasee) => self.number(id, aliasee),
            _ => None,
        };
        match number {
            Some(_) if is_replaceable(global) => Placement::ReplaceableNumber,
            Some(number) => Placement::Number(number),
            None if let Some(flavor) = self.coff => super::windows::placement(global, flavor),
            None if self.binds_definitions
                && global.linkage == Linkage::External
                && global.is_defined() =>
            {
                Placement::InImage
            }
            None if is_large(self.module, global, self.large_data_threshold, self.conventions) => {
                Placement::Far
            }
            None => Placement::Near,
        }
    }
}
