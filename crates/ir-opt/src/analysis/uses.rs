//! Use counts.

use cranelift_entity::EntityRef;

use crate::graph::Value;

/// How many uses each value had at the latest sweep. Later rewrites keep this roughly right.
#[derive(Default)]
pub struct Uses {
    pub counts: Vec<u32>,
    /// How many slots were in use.
    pub slots: usize,
    /// How many nodes there were, without remarks.
    pub nodes: usize,
}

impl Uses {
    /// A value that is newer than the sweep counts as used once.
    #[inline]
    pub fn of(&self, value: Value) -> u32 {
        self.counts.get(value.index()).copied().unwrap_or(1)
    }

    #[inline]
    pub fn is_single(&self, value: Value) -> bool {
        self.of(value) <= 1
    }

    /// Notes that `old` is being replaced with `new`.
    #[inline]
    pub fn transfer(&mut self, old: Value, new: Value) {
        let moved = self.of(old);
        self.counts.resize(self.counts.len().max(new.index() + 1), 1);
        self.counts[new.index()] = self.counts[new.index()].saturating_add(moved.saturating_sub(1));
    }

    /// Notes that `value` has one more use.
    #[inline]
    pub fn add(&mut self, value: Value) {
        self.counts.resize(self.counts.len().max(value.index() + 1), 1);
        self.counts[value.index()] += 1;
    }
}
