//! Which globals the object needs.

use cranelift_entity::SecondaryMap;
use ir::{Body, ComdatId, Constant, GlobalId, GlobalKind, Linkage, Module, Scope, ValueKind};
use rustc_hash::FxHashMap;

use crate::program::Reference;

/// The globals that the object needs.
pub struct Needs {
    pub is_needed: SecondaryMap<GlobalId, bool>,
    /// Whether anything but the bodies may reach it.
    pub is_exposed: SecondaryMap<GlobalId, bool>,
}

impl Needs {
    /// `references` gives those of each function that has a body.
    pub fn find<'a>(
        module: &Module,
        also: Option<GlobalId>,
        references: impl Fn(GlobalId) -> &'a [Reference],
    ) -> Self {
        let mut members: FxHashMap<ComdatId, Vec<GlobalId>> = FxHashMap::default();
        let (mut is_needed, mut is_exposed) = (SecondaryMap::<_, bool>::new(), SecondaryMap::new());
        let mut pending = Vec::new();
        for (id, global) in &module.globals {
            global
                .comdat
                .into_iter()
                .for_each(|comdat| members.entry(comdat).or_default().push(id));
            let is_optional =
                matches!(global.linkage, Linkage::Internal | Linkage::Private | Linkage::LinkOnce);
            let is_placed = global.section.is_some() && global.function().is_none()
                || global.associated.is_some()
                || global.dll_storage == ir::DllStorage::Export;
            if global.is_defined() && (!is_optional || is_placed || also == Some(id)) {
                is_exposed[id] = true;
                pending.push(id);
            }
        }
        let (scope, mut constants) = (Scope { module, body: &Body::default() }, Vec::new());
        let mut is_seen = vec![false; module.constants.entries.len()];
        while let Some(id) = pending.pop() {
            if std::mem::replace(&mut is_needed[id], true) {
                continue;
            }
            let global = &module.globals[id];
            pending.extend(
                global.comdat.and_then(|comdat| members.remove(&comdat)).into_iter().flatten(),
            );
            pending.extend(
                global.associated.into_iter().chain(references(id).iter().map(|it| it.global)),
            );
            match &global.kind {
                GlobalKind::Variable { initializer, .. } => constants.extend(*initializer),
                GlobalKind::Function(it) => {
                    constants.extend([it.personality, it.prefix, it.prologue].into_iter().flatten())
                }
                GlobalKind::Alias(value) | GlobalKind::IFunc(value) => constants.push(*value),
            }
            while let Some(value) = constants.pop() {
                let (ValueKind::ModuleConstant(index), Some(found)) =
                    (value.kind(), scope.constant(value))
                else {
                    continue;
                };
                match found.constant {
                    _ if std::mem::replace(&mut is_seen[index as usize], true) => {}
                    Constant::Global(other) | Constant::BlockAddress { function: other, .. } => {
                        is_exposed[other] = true;
                        pending.push(other);
                    }
                    _ => found.for_each_operand(|operand| constants.push(operand)),
                }
            }
        }
        Self { is_needed, is_exposed }
    }

    pub fn among(&self, ids: &[GlobalId]) -> Vec<GlobalId> {
        ids.iter().copied().filter(|&id| self.is_needed[id]).collect()
    }
}
