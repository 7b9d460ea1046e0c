//! Features as bits.

use std::ops::BitOr;

const WORDS: usize = 7;

/// One of a target's features, by its place in the target's [`FeatureTable`](super::FeatureTable).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Feature(pub(super) u16);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FeatureSet([u64; WORDS]);

impl FeatureSet {
    pub const EMPTY: Self = Self([0; WORDS]);
    pub(super) const CAPACITY: usize = 64 * WORDS;

    #[inline]
    pub const fn has(&self, feature: Feature) -> bool {
        self.0[feature.0 as usize / 64] >> (feature.0 % 64) & 1 != 0
    }

    pub fn iter(self) -> impl Iterator<Item = Feature> {
        (0..Self::CAPACITY as u16).map(Feature).filter(move |&feature| self.has(feature))
    }

    pub(super) const fn insert(&mut self, feature: Feature) {
        self.0[feature.0 as usize / 64] |= 1 << (feature.0 % 64);
    }

    pub(super) fn remove(&mut self, feature: Feature) {
        self.0[feature.0 as usize / 64] &= !(1 << (feature.0 % 64));
    }

    pub(super) const fn extend(&mut self, other: &Self) {
        let mut word = 0;
        while word < WORDS {
            self.0[word] |= other.0[word];
            word += 1;
        }
    }
}

impl BitOr for FeatureSet {
    type Output = Self;

    fn bitor(mut self, other: Self) -> Self {
        self.extend(&other);
        self
    }
}
