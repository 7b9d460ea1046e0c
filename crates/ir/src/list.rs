//! Variable-length operand lists, kept in one array for each owner.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut, Range};

/// A run of items in a [`Pool`].
#[derive(Debug, PartialEq, Eq)]
pub struct List<T> {
    start: u32,
    len: u32,
    item: PhantomData<T>,
}

impl<T> Clone for List<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for List<T> {}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self { start: 0, len: 0, item: PhantomData }
    }
}

impl<T> List<T> {
    pub fn len(self) -> usize {
        self.len as usize
    }

    pub fn is_empty(self) -> bool {
        self.len == 0
    }

    /// Some of its items, if it has them all.
    pub fn part(self, range: Range<usize>) -> Option<Self> {
        let (start, len) = (self.start.wrapping_add(range.start as u32), range.len() as u32);
        (range.end <= self.len()).then_some(Self { start, len, ..self })
    }
}

#[derive(Clone, Debug)]
pub struct Pool<T>(Vec<T>);

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Pool<T> {
    pub fn add(&mut self, items: impl IntoIterator<Item = T>) -> List<T> {
        let start = self.mark();
        self.0.extend(items);
        self.since(start)
    }

    /// Starts a list that is built with [`Pool::push`] and closed with [`Pool::since`].
    pub fn mark(&self) -> u32 {
        self.0.len() as u32
    }

    pub fn push(&mut self, item: T) {
        self.0.push(item);
    }

    pub fn since(&self, start: u32) -> List<T> {
        List { start, len: self.mark() - start, item: PhantomData }
    }

    /// The items of every list.
    pub fn items_mut(&mut self) -> &mut [T] {
        &mut self.0
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }
}

impl<T> Index<List<T>> for Pool<T> {
    type Output = [T];

    fn index(&self, list: List<T>) -> &[T] {
        &self.0[list.start as usize..][..list.len()]
    }
}

impl<T> IndexMut<List<T>> for Pool<T> {
    fn index_mut(&mut self, list: List<T>) -> &mut [T] {
        &mut self.0[list.start as usize..][..list.len()]
    }
}
