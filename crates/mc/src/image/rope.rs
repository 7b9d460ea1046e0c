//! The bytes of a section, most of which stay where they are until they are written.

/// A run shorter than this costs less to copy than to keep track of.
const SHORTEST_RUN: usize = 64;

#[derive(Clone, Copy)]
pub enum Run<'o> {
    Borrowed(&'o [u8]),
    Zeros(u64),
}

#[derive(Default)]
pub struct Rope<'o> {
    /// Short runs, and every integer that a fixup may change.
    pub owned: Vec<u8>,
    /// The long runs, each with the offset in `owned` that it goes before.
    runs: Vec<(usize, Run<'o>)>,
    run_size: u64,
}

impl<'o> Rope<'o> {
    #[inline]
    pub fn size(&self) -> u64 {
        self.run_size.saturating_add(self.owned.len() as u64)
    }

    pub fn borrow(&mut self, bytes: &'o [u8]) {
        if bytes.len() < SHORTEST_RUN {
            self.owned.extend_from_slice(bytes);
        } else {
            self.runs.push((self.owned.len(), Run::Borrowed(bytes)));
            self.run_size = self.run_size.saturating_add(bytes.len() as u64);
        }
    }

    pub fn zeros(&mut self, count: u64) {
        if count < SHORTEST_RUN as u64 {
            self.owned.resize(self.owned.len() + count as usize, 0);
        } else {
            self.runs.push((self.owned.len(), Run::Zeros(count)));
            self.run_size = self.run_size.saturating_add(count);
        }
    }

    /// Puts `bytes`, and zeros up to `size`, before all else. No offset into `owned` changes.
    pub fn prepend(&mut self, bytes: &'o [u8], size: u64) {
        let runs = [Run::Borrowed(bytes), Run::Zeros(size - bytes.len() as u64)];
        self.runs.splice(..0, runs.map(|run| (0, run)));
        self.run_size = self.run_size.saturating_add(size);
    }

    /// Gives all the bytes to `take`, in order.
    #[inline]
    pub fn for_each(&self, mut take: impl FnMut(Run<'_>)) {
        let mut given = 0;
        for &(offset, run) in &self.runs {
            take(Run::Borrowed(&self.owned[given..offset]));
            take(run);
            given = offset;
        }
        take(Run::Borrowed(&self.owned[given..]));
    }
}
