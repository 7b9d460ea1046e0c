//! Tests of the reader of IR text, and of the printer and the verifier, whose inputs are text.

mod accepted;
mod dominance;
mod limits;
mod mutation;
mod refused;
mod signatures;

use ir::verify::Verifier;
use ir::{Bodies, Body, DataLayout, Module, Result};

const TOUR: &str = include_str!("inputs/tour.ll");
const TYPED_POINTERS: &str = include_str!("inputs/typed_pointers.ll");

fn read(text: &[u8]) -> Result<(Module<'_>, Box<dyn Bodies + '_>)> {
    let (mut module, bodies) = downhaul_ir_text::read(text)?;
    module.set_data_layout(DataLayout::default());
    Ok((module, bodies))
}

fn verify(module: &Module, bodies: &dyn Bodies) -> Result<()> {
    let (mut verifier, mut reader) = (Verifier::default(), bodies.reader(module));
    let mut body = Body::default();
    verifier.verify_module(module)?;
    for (id, global) in &module.globals {
        if global.function().is_some_and(|function| function.size_estimate.is_some()) {
            reader.read(id, &mut body)?;
            verifier.verify_body(module, id, &body)?;
        }
    }
    Ok(())
}

/// Reads and verifies a whole module.
fn check(text: impl AsRef<[u8]>) -> Result<()> {
    let (module, bodies) = read(text.as_ref())?;
    verify(&module, &*bodies)
}

/// Reads, verifies and prints a whole module.
fn canonical(text: impl AsRef<[u8]>) -> Result<String> {
    let (module, bodies) = read(text.as_ref())?;
    verify(&module, &*bodies)?;
    ir::print::module_with_bodies(&module, &*bodies)
}
