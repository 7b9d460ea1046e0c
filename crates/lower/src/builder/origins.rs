//! Where vectors came from, so that an operation that undoes another emits nothing.
//!
//! A change of width is emitted when it is asked for. If a later operation would rather have what it
//! started from, it finds that here, and what is left unused is never selected.

use mir::generic::Load;
use mir::{LowType, Opcode, Operand, Traits, Ty, op};
use rustc_hash::FxHashMap;

use super::Builder;

/// How many instructions may lie between a load and a repetition of a part of it.
const FARTHEST_RELOAD: usize = 96;

#[derive(Clone, Copy)]
pub(crate) enum Origin {
    /// A mask was a vector of this type, whose lanes are all ones or zeros.
    Lanes(LowType, Operand),
    /// Integers were narrower.
    Extension { signed: bool, from: LowType, value: Operand },
    /// Pointers are one base, plus signed indices times a stride.
    Elements { base: Operand, indices: (LowType, Operand), stride: i64 },
}

#[derive(Default)]
pub(crate) struct Origins {
    values: FxHashMap<(LowType, Operand), Origin>,
    /// The results of [`Builder::define_once`].
    results: FxHashMap<(Opcode, Ty, [Operand; 2]), Operand>,
}

impl Origins {
    pub(super) fn clear(&mut self) {
        self.values.clear();
        self.results.clear();
    }
}

impl Builder<'_> {
    pub(crate) fn origin_of(&self, ty: LowType, value: Operand) -> Option<Origin> {
        self.origins.values.get(&(ty, value)).copied()
    }

    /// A register of an earlier block may have uses that its new origin does not reach.
    pub(crate) fn note_origin(&mut self, ty: LowType, value: Operand, origin: Origin) {
        if self.is_in_this_block(value) || !self.members(value).is_empty() {
            self.origins.values.insert((ty, value), origin);
        }
    }

    /// What `define` gives, unless this block has had it run for the same key.
    pub(crate) fn define_once(
        &mut self,
        key: (Opcode, Ty, [Operand; 2]),
        define: impl FnOnce(&mut Self) -> Operand,
    ) -> Operand {
        let known = self.origins.results.get(&key).filter(|&&it| self.is_in_this_block(it));
        known.copied().unwrap_or_else(|| {
            let result = define(self);
            self.origins.results.insert(key, result);
            result
        })
    }

    /// The load that gave `register`, if the memory surely holds the same here.
    pub(crate) fn repeatable_load(&self, register: Operand) -> Option<Load> {
        let load: Load = self.defined_by(register, op::LOAD).filter(|_| self.optimises)?;
        let since = &self.function.insts[self.facts(register)?.def as usize..];
        let is_quiet = |inst: &mir::Inst| match inst.opcode {
            op::LOAD => inst.access().is_plain(),
            opcode => !op::descriptor(opcode).is(Traits::EFFECT),
        };
        (since.len() <= FARTHEST_RELOAD && since.iter().all(is_quiet)).then_some(load)
    }
}
