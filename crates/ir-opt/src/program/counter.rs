//! Counts rewrites, and stops them at a limit, so that a miscompile can be bisected.

use std::sync::{Mutex, PoisonError};

use ir::GlobalId;

/// Without a limit it does nothing. With one, there is one worker.
pub struct Counter {
    limit: Option<u64>,
    /// How many have been made, and the latest.
    made: Mutex<(u64, Option<(&'static str, GlobalId)>)>,
}

impl Counter {
    pub fn new(limit: Option<u64>) -> Self {
        Self { limit, made: Mutex::default() }
    }

    pub fn made(&self) -> (u64, Option<(&'static str, GlobalId)>) {
        *self.made.lock().unwrap_or_else(PoisonError::into_inner)
    }

    #[inline]
    pub fn has_room(&self) -> bool {
        self.limit.is_none_or(|limit| self.made().0 < limit)
    }

    #[inline]
    pub fn count(&self, rewrite: &'static str, function: GlobalId) {
        if self.limit.is_some() && self.has_room() {
            let mut made = self.made.lock().unwrap_or_else(PoisonError::into_inner);
            *made = (made.0 + 1, Some((rewrite, function)));
        }
    }
}
