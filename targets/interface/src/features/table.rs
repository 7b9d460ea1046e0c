//! A target's features and CPUs, as LLVM names them.
//!
//! A target writes its table as text, in [`FeatureRows`]. The text is read while Downhaul is
//! built, into a hash table of names that each have all that they imply, however indirectly. So
//! nothing is done at start-up, and a misspelt or repeated name does not compile.
//!
//! A row is a list of names, then perhaps a colon and the features that each of them implies, and
//! then a semicolon. A CPU may also start from another one, written with `@`:
//!
//! ```text
//! sse popcnt; sse2: sse; sse3 aes: sse2;
//! pentium4: sse2; yonah prescott: @pentium4 sse3;
//! ```

use super::{Feature, FeatureSet};

/// What Downhaul does about a feature.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Support {
    /// It bears on the code or the object, as in `llc`.
    Honoured,
    /// It only adds instructions, which inline assembly may use.
    Extension,
    /// It only says which code is faster. What it implies of other tuning is left out.
    Tuning,
    /// A function that has it is an error.
    Refused,
}

/// The rows of each kind of [`Support`], and those of the CPUs.
#[derive(Clone, Copy)]
pub struct FeatureRows {
    pub honoured: &'static str,
    pub extensions: &'static str,
    pub tuning: &'static str,
    pub refused: &'static str,
    pub cpus: &'static str,
}

const SUPPORTS: [Support; 4] =
    [Support::Honoured, Support::Extension, Support::Tuning, Support::Refused];
const CPUS: usize = SUPPORTS.len();
const MAX_NAMES: usize = FeatureSet::CAPACITY + 64;
const SLOTS: usize = 2 * MAX_NAMES;

/// A word of one of the texts.
#[derive(Clone, Copy)]
struct Word {
    text: u8,
    len: u8,
    start: u16,
}

pub struct FeatureTable {
    texts: [&'static str; CPUS + 1],
    /// Where the names of each text end in `names`.
    ends: [u16; CPUS + 1],
    /// Open addressing. A slot has zero, or one more than an index of `names`.
    slots: [u16; SLOTS],
    names: [Word; MAX_NAMES],
    /// A feature's set includes the feature.
    implied: [FeatureSet; MAX_NAMES],
}

impl FeatureTable {
    pub const fn new(rows: FeatureRows) -> Self {
        let mut table = Self {
            texts: [rows.honoured, rows.extensions, rows.tuning, rows.refused, rows.cpus],
            ends: [0; CPUS + 1],
            slots: [0; SLOTS],
            names: [Word { text: 0, len: 0, start: 0 }; MAX_NAMES],
            implied: [FeatureSet::EMPTY; MAX_NAMES],
        };
        // For each name that is not yet worked out, the colon or semicolon that ends its list.
        let mut pending = [None; MAX_NAMES];
        let (mut text, mut count) = (0, 0);
        while text <= CPUS {
            let mut word = table.after(Word { text: text as u8, len: 0, start: 0 });
            while word.len > 0 {
                let mut first = count;
                while !matches!(table.bytes(word), b":" | b";") {
                    table.insert(word, count);
                    (word, count) = (table.after(word), count + 1);
                }
                while first < count {
                    pending[first] = Some(word);
                    first += 1;
                }
                while !matches!(table.bytes(word), b";") {
                    assert!(word.len > 0, "a row lacks its semicolon");
                    word = table.after(word);
                }
                word = table.after(word);
            }
            table.ends[text] = count as u16;
            text += 1;
        }
        while count > 0 {
            count -= 1;
            table.close(count, &mut pending);
        }
        table
    }

    const fn insert(&mut self, name: Word, index: usize) {
        assert!(name.len > 0, "a row lacks its semicolon");
        let slot = self.slot(self.bytes(name), name.text as usize == CPUS);
        assert!(self.slots[slot] == 0, "a name has two rows");
        self.slots[slot] = index as u16 + 1;
        self.names[index] = name;
    }

    /// Works out all that a name implies, after doing so for what it implies directly.
    const fn close(&mut self, index: usize, pending: &mut [Option<Word>; MAX_NAMES]) {
        let Some(mut word) = pending[index].take() else { return };
        if (word.text as usize) < CPUS {
            self.implied[index].insert(Feature(index as u16));
        }
        while !matches!(self.bytes(word), b";") {
            word = self.after(word);
            let needed = match self.bytes(word) {
                b";" => return,
                [b'@', cpu @ ..] => self.index(cpu, true),
                feature => self.index(feature, false),
            };
            let needed = needed.expect("a row implies a name that has none");
            self.close(needed, pending);
            let brought = self.implied[needed];
            self.implied[index].extend(&brought);
        }
    }

    /// The next name or mark. It is empty at the end of the text.
    const fn after(&self, word: Word) -> Word {
        let text = self.texts[word.text as usize].as_bytes();
        let mut start = word.start as usize + word.len as usize;
        while start < text.len() && matches!(text[start], b' ' | b'\n' | b'\r') {
            start += 1;
        }
        let mut end = start;
        while end < text.len() && !matches!(text[end], b' ' | b'\n' | b'\r' | b':' | b';') {
            end += 1;
        }
        let len = if end == start && end < text.len() { 1 } else { end - start };
        Word { text: word.text, len: len as u8, start: start as u16 }
    }

    const fn spelling(&self, word: Word) -> &'static str {
        let (_, rest) = self.texts[word.text as usize].split_at(word.start as usize);
        rest.split_at(word.len as usize).0
    }

    const fn bytes(&self, word: Word) -> &'static [u8] {
        self.spelling(word).as_bytes()
    }

    /// The slot that has this name, or the free one that would.
    const fn slot(&self, name: &[u8], is_cpu: bool) -> usize {
        const FNV_PRIME: u32 = 0x0100_0193;
        let (mut hash, mut at) = (is_cpu as u32, 0);
        while at < name.len() {
            hash = (hash ^ name[at] as u32).wrapping_mul(FNV_PRIME);
            at += 1;
        }
        let mut slot = hash as usize % SLOTS;
        while self.slots[slot] != 0 {
            let word = self.names[self.slots[slot] as usize - 1];
            if word.len as usize == name.len()
                && (word.text as usize == CPUS) == is_cpu
                && are_equal(self.bytes(word), name)
            {
                break;
            }
            slot = (slot + 1) % SLOTS;
        }
        slot
    }

    const fn index(&self, name: &[u8], is_cpu: bool) -> Option<usize> {
        (self.slots[self.slot(name, is_cpu)] as usize).checked_sub(1)
    }

    pub const fn find(&self, name: &str) -> Option<Feature> {
        match self.index(name.as_bytes(), false) {
            Some(index) => Some(Feature(index as u16)),
            None => None,
        }
    }

    /// For constants, where a name that has no row does not compile.
    pub const fn feature(&self, name: &str) -> Feature {
        self.find(name).expect("the feature has no row")
    }

    pub fn cpu(&self, name: &str) -> Option<FeatureSet> {
        self.index(name.as_bytes(), true).map(|index| self.implied[index])
    }

    pub fn name(&self, feature: Feature) -> &'static str {
        self.spelling(self.names[usize::from(feature.0)])
    }

    pub fn support(&self, feature: Feature) -> Support {
        SUPPORTS[usize::from(self.names[usize::from(feature.0)].text)]
    }

    /// Whether the set has a feature of this name.
    pub fn has(&self, set: &FeatureSet, name: &str) -> bool {
        self.find(name).is_some_and(|feature| set.has(feature))
    }

    /// Turns a feature on with all that it implies, or off with all that implies it.
    pub fn toggle(&self, set: &mut FeatureSet, feature: Feature, on: bool) {
        if on {
            set.extend(&self.implied[usize::from(feature.0)]);
        } else if set.has(feature) {
            for other in (0..self.ends[CPUS - 1]).map(Feature) {
                if set.has(other) && self.implied[usize::from(other.0)].has(feature) {
                    set.remove(other);
                }
            }
        }
    }

    /// The first of the set's features that is refused, in the order of the rows.
    pub fn refused(&self, set: &FeatureSet) -> Option<&'static str> {
        let refused = Support::Refused as usize;
        let mut features = (self.ends[refused - 1]..self.ends[refused]).map(Feature);
        features.find(|&feature| set.has(feature)).map(|feature| self.name(feature))
    }
}

/// `==`, which a constant cannot use, for slices of one length.
const fn are_equal(a: &[u8], b: &[u8]) -> bool {
    let mut at = 0;
    while at < a.len() && a[at] == b[at] {
        at += 1;
    }
    at == a.len()
}
