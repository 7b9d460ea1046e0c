//! What a function's landing pads handle. Types and personalities are the indices of globals.

use crate::Block;

/// Names types by their ids.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Clause {
    Catch(u32),
    /// Takes any exception that has none of these types.
    Filter(Vec<u32>),
}

#[derive(Clone, Debug)]
pub struct Handler {
    pub pad: Block,
    /// They are tried in order.
    pub clauses: Vec<Clause>,
    /// The pad is also entered when no clause matches.
    pub cleanup: bool,
}

#[derive(Debug, Default)]
pub struct Exceptions {
    /// A function has one only if it has handlers.
    pub personality: Option<u32>,
    /// A type's *id* is one more than its index here, and is the selector that a pad receives when
    /// it catches the type. `None` matches all.
    pub types: Vec<Option<u32>>,
    pub handlers: Vec<Handler>,
}

impl Exceptions {
    pub fn clear(&mut self) {
        self.personality = None;
        self.types.clear();
        self.handlers.clear();
    }
}
