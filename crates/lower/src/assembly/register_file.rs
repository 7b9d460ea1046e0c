//! What inline assembly and named registers need to know of the back end.

use mir::{Isa, RegSet};

#[derive(Clone, Copy)]
pub struct RegisterFile {
    pub isa: Isa,
    /// The registers that may be allocated if there is no frame pointer.
    pub sometimes: RegSet,
    /// Those that may be even with one.
    pub always: RegSet,
}
