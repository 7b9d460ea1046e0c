//! The fixed permutations, as patterns for [`ByteShuffle::fit`](mir::ByteShuffle::fit).

/// Each deals the lanes of two registers out to two others.
#[derive(Clone, Copy)]
pub enum Permutation {
    Zip,
    Unzip,
    Transpose,
}

impl Permutation {
    /// The lane of the operands that goes to `lane` of the first result, or for 1 of the second.
    /// Each register has `count`.
    pub fn source(self, result: u8, lane: u8, count: u8) -> u8 {
        match self {
            Self::Zip => (result * count + lane) / 2 + lane % 2 * count,
            Self::Unzip => 2 * lane + result,
            Self::Transpose => lane / 2 * 2 + result + lane % 2 * count,
        }
    }
}
