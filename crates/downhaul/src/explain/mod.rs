//! One page that follows a function from its IR to its assembly.

mod graph;
mod page;
mod source;

use std::{mem, slice};

use codegen::{Compiled, Compiler, Source};
use ir::verify::Verifier;
use ir::{Bodies, Body, GlobalId, Module, Scope};

use crate::times::Times;
use crate::{Error, FileType, Options, abi, optimize, pipeline, targets};

/// Compiles one function of a module, and gives a self-contained HTML page that shows its IR, each
/// stage of machine IR, its assembly, its control-flow graph, its frame and its arguments. The page
/// is for people, and may change in any release.
///
/// ```
/// let module = b"define i32 @twice(i32 %n) { %sum = add i32 %n, %n\n ret i32 %sum }";
/// let page = downhaul::explain(module, "twice", &downhaul::Options::default())?;
/// assert!(page.contains("%sum = add i32 %n, %n"));
/// # Ok::<(), downhaul::Error>(())
/// ```
///
/// # Errors
///
/// If the module does not define the function, or as for [`compile`](crate::compile).
pub fn explain(input: &[u8], function: &str, options: &Options) -> Result<String, Error> {
    let layout = abi::of_function(input, function, options)?;
    Error::catch(|| write(input, function, options, &layout)).map_err(|error| error.locate(input))
}

fn write(
    input: &[u8],
    name: &str,
    choices: &Options,
    layout: &abi::Layout,
) -> Result<String, Error> {
    let choices = Options { file_type: FileType::Assembly, stop_after: None, ..choices.clone() };
    let (mut module, bodies) = pipeline::read(input, choices.optimize_ir).map_err(Error::new)?;
    let options = basis::Options { explain: true, ..choices.resolve(&module).map_err(Error::new)? };
    let mut target = targets::choose(&options, &module).map_err(Error::new)?;
    module.set_data_layout(target.data_layout());
    module.keeps_hints |= target.needs_hints();
    target.survey(&mut module, &*bodies).map_err(Error::new)?;
    let id = pipeline::function_named(&module, name).map_err(Error::new)?;
    let mut body = read_body(&module, &*bodies, id)?;
    let mut source = source::Source::new(input, Scope { module: &module, body: &body }, id);
    let mut before = None;
    if choices.optimize_ir {
        Verifier::default().verify_module(&module).map_err(Error::new)?;
        let (parts, target) = ((&mut module, &*bodies), (&*target, options.triple.arch));
        let optimized = optimize::run(
            parts,
            target,
            (&choices, Some(id)),
            &mut Times::new(false),
            &mut Vec::new(),
        )?;
        let written = mem::replace(&mut body, read_body(&module, &optimized, id)?);
        let printed = source::Source::printed(Scope { module: &module, body: &body }, id);
        before = Some((written, mem::replace(&mut source, printed)));
    }

    let (function, mut compiled) = (Source { id, body }, Compiled::default());
    (Compiler::new(&module, &*target, &options))
        .compile(slice::from_ref(&function), slice::from_mut(&mut compiled))
        .map_err(|error| Error::new(module.blame(id, error)))?;
    let page = page::Page {
        name: &String::from_utf8_lossy(&module.globals[id].name),
        level: options.opt_level,
        body: &function.body,
        source: &source,
        before: before.as_ref().map(|(body, source)| (body, source)),
        explanation: &compiled.explanation.unwrap_or_default(),
        layout,
    };
    Ok(page.to_string())
}

fn read_body(module: &Module, bodies: &dyn Bodies, id: GlobalId) -> Result<Body, Error> {
    let mut body = Body::default();
    let mut read = || {
        if module.globals[id].function().is_none_or(|function| function.size_estimate.is_none()) {
            return Err(ir::Error::new(
                "the module declares this function, but has no body for it",
            ));
        }
        bodies.reader(module).read(id, &mut body)?;
        Verifier::default().verify_body(module, id, &body)
    };
    read().map_err(|error| Error::new(module.blame(id, error)))?;
    // It never changes the code, and would fill the assembly with labels.
    body.debug.clear();
    Ok(body)
}
