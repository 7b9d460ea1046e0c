//! What a name stands for.

use std::sync::Arc;

use crate::threads::Variable;

pub type Name = Arc<[u8]>;

#[derive(Clone, Copy)]
pub enum Location {
    Address(usize),
    Thread(Variable),
}

/// Of the definitions that are linked together, the first of the strongest wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// Also any definition in a comdat.
    Weak,
    /// With its size.
    Common(u64),
    Strong,
}

#[derive(Clone, Copy)]
pub struct Definition {
    pub location: Location,
    pub strength: Strength,
    pub size: u64,
}

/// A name as a message shows it.
pub fn quoted(name: &[u8]) -> String {
    format!("`{}`", String::from_utf8_lossy(name))
}
