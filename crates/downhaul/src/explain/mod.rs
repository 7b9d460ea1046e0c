//! One page that follows a function from its IR to its assembly.

mod graph;
mod page;
mod source;

use std::slice;

use codegen::{Compiled, Compiler, Source};
use ir::verify::Verifier;
use ir::{Body, Scope};

use crate::{Error, FileType, Options, abi, pipeline, targets};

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
    Error::catch(|| write(input, function, options, &layout).map_err(Error::new))
        .map_err(|error| error.locate(input))
}

fn write(input: &[u8], name: &str, choices: &Options, layout: &abi::Layout) -> ir::Result<String> {
    let (mut module, bodies) = pipeline::read(input)?;
    let choices = Options { file_type: FileType::Assembly, stop_after: None, ..choices.clone() };
    let options = basis::Options { explain: true, ..choices.resolve(&module)? };
    let target = targets::choose(&options, &module)?;
    module.set_data_layout(target.data_layout());
    let id = pipeline::function_named(&module, name)?;
    let global = &module.globals[id];

    let mut function = Source { id, body: Body::default() };
    let mut compiled = Compiled::default();
    let mut compile = || {
        if global.function().is_none_or(|function| function.size_estimate.is_none()) {
            return Err(ir::Error::new(
                "the module declares this function, but has no body for it",
            ));
        }
        bodies.reader(&module).read(id, &mut function.body)?;
        Verifier::default().verify_body(&module, id, &function.body)?;
        // It never changes the code, and would fill the assembly with labels.
        function.body.debug.clear();
        Compiler::new(&module, &*target, &options)
            .compile(slice::from_ref(&function), slice::from_mut(&mut compiled))
    };
    compile().map_err(|error| module.blame(id, error))?;
    let body = &function.body;
    let page = page::Page {
        name: &String::from_utf8_lossy(&global.name),
        level: options.opt_level,
        body,
        source: &source::Source::new(input, Scope { module: &module, body }, id),
        explanation: &compiled.explanation.unwrap_or_default(),
        layout,
    };
    Ok(page.to_string())
}
