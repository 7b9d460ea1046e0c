//! A table of unique values that workers can still add to.

use std::hash::Hash;
use std::ops::Index;
use std::sync::{Mutex, OnceLock, PoisonError};

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

/// Gives equal keys one id and one entry.
///
/// Entries made while the module is read sit in a plain vector. The few that workers add later
/// take a lock to be made, and none to be read.
pub struct Interner<Id, Key, Entry = Key> {
    early: Vec<Entry>,
    early_ids: FxHashMap<Key, Id>,
    /// It is large, and slow to drop even if it is empty.
    late: OnceLock<Box<Late<Id, Key, Entry>>>,
}

struct Late<Id, Key, Entry> {
    entries: boxcar::Vec<Entry>,
    ids: Mutex<FxHashMap<Key, Id>>,
}

impl<Id, Key, Entry> Default for Interner<Id, Key, Entry> {
    fn default() -> Self {
        Self { early: Vec::new(), early_ids: FxHashMap::default(), late: OnceLock::new() }
    }
}

impl<Id: EntityRef, Key: Hash + Eq + Clone, Entry> Interner<Id, Key, Entry> {
    pub(crate) fn intern_with(&self, key: &Key, entry: impl FnOnce() -> Entry) -> Id {
        if let Some(&id) = self.early_ids.get(key) {
            return id;
        }
        let late = self
            .late
            .get_or_init(|| Box::new(Late { entries: boxcar::Vec::new(), ids: Mutex::default() }));
        let mut ids = late.ids.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&id) = ids.get(key) {
            return id;
        }
        let id = Id::new(self.early.len() + late.entries.push(entry()));
        ids.insert(key.clone(), id);
        id
    }

    /// Starts with entries that no table knows, so that a small module need not hash them. Whoever
    /// interns must find those first.
    pub(crate) fn starting_with(early: Vec<Entry>) -> Self {
        Self { early, ..Self::default() }
    }

    /// Moves every entry to where it is quickest to reach. Ids keep their meaning.
    pub fn settle(&mut self) {
        let Some(late) = self.late.take() else { return };
        let Late { entries, ids } = *late;
        self.early.extend(entries);
        let mut ids = ids.into_inner().unwrap_or_else(PoisonError::into_inner);
        if ids.len() > self.early_ids.len() {
            std::mem::swap(&mut ids, &mut self.early_ids);
        }
        self.early_ids.extend(ids);
    }

    pub(crate) fn settled_mut(&mut self) -> &mut [Entry] {
        self.settle();
        &mut self.early
    }
}

impl<Id: EntityRef, Key: Hash + Eq + Clone + Default> Interner<Id, Key> {
    /// The first id is that of the default.
    pub(crate) fn with_default() -> Self {
        Self::starting_with(vec![Key::default()])
    }

    pub fn intern(&self, key: &Key) -> Id {
        match self.early.first() == Some(key) {
            true => Id::new(0),
            false => self.intern_with(key, || key.clone()),
        }
    }
}

impl<Id: EntityRef, Key, Entry> Index<Id> for Interner<Id, Key, Entry> {
    type Output = Entry;

    #[inline]
    fn index(&self, id: Id) -> &Entry {
        match self.early.get(id.index()) {
            Some(entry) => entry,
            None => {
                &self.late.get().expect("the id is this table's").entries
                    [id.index() - self.early.len()]
            }
        }
    }
}
