//! The legalisers. Each builds an operation that the target lacks out of simpler ones.
//!
//! A legaliser asks the builder for those simpler operations, which may need legalising in their
//! turn. So a division of `<3 x i200>` becomes three of `i200`, each of those a loop of shifts and
//! subtractions of `i256`, and each of those a few instructions on words.

pub(crate) mod atomics;
pub(crate) mod bitcast;
pub(crate) mod choices;
pub mod counting;
pub mod floats;
pub mod integers;
pub mod memory;
pub(crate) mod switch;
pub mod vectors;

/// Which bits of an integer to count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Count {
    LeadingZeros,
    TrailingZeros,
    Ones,
}
