//! How a reader hands out the bodies of functions.

use crate::{Body, GlobalId, Module, Result};

/// The function bodies of a module, still in the form that the input has.
pub trait Bodies: Sync {
    /// A reader with buffers of its own, for one worker.
    fn reader<'r>(&'r self, module: &'r Module<'r>) -> Box<dyn BodyReader + 'r>;
}

pub trait BodyReader {
    /// Replaces `body` with that of `function`, which the module defines.
    fn read(&mut self, function: GlobalId, body: &mut Body) -> Result<()>;
}
