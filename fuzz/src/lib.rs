//! What the targets share.

pub mod words;

use ir::verify::Verifier;
use ir::{Bodies, Body, DataLayout, Module};

/// Decodes and verifies every body, also those after one that is refused.
pub fn verify((mut module, bodies): (Module, Box<dyn Bodies + '_>)) {
    module.set_data_layout(DataLayout::default());
    let mut verifier = Verifier::default();
    if verifier.verify_module(&module).is_err() {
        return;
    }
    let (mut reader, mut body) = (bodies.reader(&module), Body::default());
    for (id, global) in &module.globals {
        let is_defined = global.function().is_some_and(|function| function.size_estimate.is_some());
        if is_defined && reader.read(id, &mut body).is_ok() {
            _ = verifier.verify_body(&module, id, &body);
        }
    }
}
