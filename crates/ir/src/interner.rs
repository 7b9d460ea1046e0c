//! A table of unique values that workers can still add to.

use std::hash::Hash;
use std::marker::PhantomData;
use std::ops::Index;
use std::sync::{Mutex, PoisonError};

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

/// Gives equal keys one id and one entry.
///
/// Entries made while the module is read sit in a plain vector. The few that workers add later
/// take a lock to be made, and none to be read.
pub struct Interner<Id, Key, Entry = Key> {
    early: Vec<Entry>,
    early_ids: FxHashMap<Key, Id>,
    late: boxcar::Vec<Entry>,
    late_ids: Mutex<FxHashMap<Key, Id>>,
    id: PhantomData<Id>,
}

impl<Id, Key, Entry> Default for Interner<Id, Key, Entry> {
    fn default() -> Self {
        Self {
            early: Vec::new(),
            early_ids: FxHashMap::default(),
            late: boxcar::Vec::new(),
            late_ids: Mutex::default(),
            id: PhantomData,
        }
    }
}

impl<Id: EntityRef, Key: Hash + Eq + Clone, Entry> Interner<Id, Key, Entry> {
    pub fn intern_with(&self, key: &Key, entry: impl FnOnce() -> Entry) -> Id {
        if let Some(&id) = self.early_ids.get(key) {
            return id;
        }
        let mut ids = self.late_ids.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&id) = ids.get(key) {
            return id;
        }
        let id = Id::new(self.early.len() + self.late.push(entry()));
        ids.insert(key.clone(), id);
        id
    }

    /// Adds one of the entries that every module starts with. No other may have been made yet.
    pub(crate) fn predefine(&mut self, key: Key, entry: Entry) {
        self.early_ids.insert(key, Id::new(self.early.len()));
        self.early.push(entry);
    }

    pub(crate) fn reserve(&mut self, count: usize) {
        self.early.reserve(count);
        self.early_ids.reserve(count);
    }

    /// Moves every entry to where it is quickest to reach. Ids keep their meaning.
    pub fn settle(&mut self) {
        if self.late.is_empty() {
            return;
        }
        self.early.extend(std::mem::take(&mut self.late));
        let ids = self.late_ids.get_mut().unwrap_or_else(PoisonError::into_inner);
        self.early_ids.extend(ids.drain());
    }

    pub(crate) fn settled_mut(&mut self) -> &mut [Entry] {
        self.settle();
        &mut self.early
    }
}

impl<Id: EntityRef, Key: Hash + Eq + Clone> Interner<Id, Key> {
    pub fn intern(&self, key: &Key) -> Id {
        self.intern_with(key, || key.clone())
    }
}

impl<Id: EntityRef, Key, Entry> Index<Id> for Interner<Id, Key, Entry> {
    type Output = Entry;

    #[inline]
    fn index(&self, id: Id) -> &Entry {
        match self.early.get(id.index()) {
            Some(entry) => entry,
            None => &self.late[id.index() - self.early.len()],
        }
    }
}
