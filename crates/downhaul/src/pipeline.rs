//! The way from bytes to bytes: read, choose the target, compile each function, write.

use std::mem;

use codegen::object;
use debuginfo::Encoding;
use ir::verify::Verifier;
use ir::{Diagnostic, GlobalId, Module};

use crate::functions::{self, Context};
use crate::session::{Adjust, Session};
use crate::times::Times;
use crate::{Error, Options, Output, Stage, optimize};

pub(crate) fn read(
    input: &[u8],
    keeps_hints: bool,
) -> ir::Result<(Module<'_>, Box<dyn ir::Bodies + '_>)> {
    match ir_bitcode::is_bitcode(input) {
        true => ir_bitcode::read_keeping(input, keeps_hints),
        false => ir_text::read_keeping(input, keeps_hints),
    }
}

/// The function that the user named, with or without its `@`.
pub(crate) fn function_named(module: &Module, name: &str) -> ir::Result<GlobalId> {
    let functions = || module.globals.iter().filter(|(_, global)| global.function().is_some());
    let bare = name.strip_prefix('@').unwrap_or(name);
    let found = [name, bare]
        .into_iter()
        .find_map(|name| functions().find(|it| *it.1.name == *name.as_bytes()));
    found.map(|(id, _)| id).ok_or_else(|| {
        let error = ir::Error::new(format!("the module has no function `@{bare}`"));
        let mut names = functions().map(|(_, global)| String::from_utf8_lossy(&global.name));
        match names.find(|known| known.contains(bare)) {
            Some(near) => error.with_help(format!("it has `@{near}`")),
            None => error,
        }
    })
}

/// Takes the object in place of a file.
pub(crate) trait Loader {
    /// Changes the options to give code that it can load. Every loader does so in the same way.
    fn adjust(&self, options: &mut basis::Options) -> ir::Result<()>;
    /// The same for the module.
    fn prepare(&self, module: &mut Module);
    fn load(&mut self, image: &mut mc::image::Image) -> Result<(), mc::Error>;
}

/// Each stage adds to `diagnostics` what does not stop it.
pub(crate) fn run(
    input: &[u8],
    choices: &Options,
    loader: Option<&mut dyn Loader>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Output, Error> {
    let mut times = Times::new(choices.time_passes);
    let read = || read(input, choices.optimizes_ir());
    let (mut module, bodies) = times.measure("read", read).map_err(Error::new)?;
    loader.iter().for_each(|loader| loader.prepare(&mut module));
    let mut session = {
        let adjust = loader.as_ref().map(|it| |options: &mut basis::Options| it.adjust(options));
        Session::open(choices, &module, adjust.as_ref().map(|it| it as Adjust))
            .map_err(Error::new)?
    };
    let output =
        compile((&mut module, bodies), choices, &mut session, loader, &mut times, diagnostics)?;
    session.keep();
    Ok(output)
}

fn compile<'a>(
    (module, mut bodies): (&mut Module<'a>, Box<dyn ir::Bodies + 'a>),
    choices: &Options,
    Session { options, target, memory, .. }: &mut Session,
    loader: Option<&mut dyn Loader>,
    times: &mut Times,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Output, Error> {
    let options = &*options;
    lower::requests::check_module(module, &options.triple).map_err(Error::new)?;
    if !target.format().is_elf() {
        refuse_elf_options(options, module).map_err(Error::new)?;
    }
    module.set_data_layout(target.data_layout());
    module.keeps_only_flags = target.needs_flags() && !module.keeps_hints;
    module.keeps_hints |= target.needs_hints() || target.needs_flags();
    if choices.verify {
        let verify = || Verifier::default().verify_module(module);
        times.measure("verify", verify).map_err(Error::new)?;
    }
    if choices.optimizes_ir() {
        let target = (&**target, options.triple.arch);
        bodies = Box::new(optimize::run(
            (&mut *module, &*bodies),
            target,
            (choices, None),
            times,
            diagnostics,
        )?);
    }
    if choices.stop_after == Some(Stage::OptimizeIr) {
        module.triple = Some(options.triple.to_string());
        let text = ir::print::module_with_bodies(module, &*bodies).map_err(Error::new)?;
        let (bytes, times) = (text.into_bytes(), mem::take(&mut times.stages));
        return Ok(Output { bytes, extension: "s", times, ..Output::default() });
    }

    if choices.emulated_tls.unwrap_or(options.triple.emulates_tls()) {
        lower::emulate_thread_locals(module).map_err(Error::new)?;
    }

    lower::prepare_shadow_stack(module);
    target.survey(module, &*bodies).map_err(Error::new)?;
    let (functions, sizes) = defined_functions(module);
    let unknown = target::unknown_features(target.features(), options, module, &functions);
    let warning = |text| Diagnostic::warning("unknown-target-feature", ir::Error::new(text));
    diagnostics.extend(unknown.into_iter().map(warning));
    let context = Context {
        module,
        bodies: &*bodies,
        target: &**target,
        options,
        verify: choices.verify,
        functions: &functions,
    };
    let mut products = functions::compile_all(&context, &sizes, choices.threads, memory, times)?;
    drop(bodies);
    for (&id, product) in functions.iter().zip(&mut products) {
        diagnostics.append(&mut product.diagnostics);
        if let Some(prefix) = product.heading.section_prefix.take() {
            module.globals[id].section_prefix = Some(prefix.into_vec().into());
        }
    }

    let extension = match choices.file_type {
        crate::FileType::Object if options.stop_after.is_none() => {
            if options.triple.os == basis::Os::Windows { "obj" } else { "o" }
        }
        _ => "s",
    };
    let mut output = Output { extension, ..Output::default() };
    output.trace.extend(products.iter().map(|product| &*product.trace));
    output.stack_usage.extend(products.iter().map(|product| &*product.stack_usage));
    if options.stop_after.is_some() {
        output.bytes.extend(products.iter().flat_map(|product| product.mir.bytes()));
    } else {
        let mut described = Vec::new();
        let code = functions.into_iter().zip(products).filter_map(|(id, product)| {
            described.extend(product.debug.map(|debug| (id, *debug)));
            Some((id, product.function?, product.heading.signature))
        });
        let object = times.measure("data", || object::describe(module, &**target, options, code));
        let mut object = object.map_err(Error::new)?;
        if let Some(encoding) = Encoding::of(module, &target.format().model, options.split_dwarf) {
            let extras =
                (choices.debug_aranges, choices.split_dwarf.as_deref().unwrap_or_default());
            let link = || debuginfo::link(module, encoding, &described, extras, &mut object);
            let moved = times.measure("link debug", link).map_err(Error::new)?;
            if options.split_dwarf {
                let (format, bytes) = (target.format(), &mut output.split_dwarf);
                let mut other = format.object();
                other.set_debug_sections(moved);
                let write = || {
                    object::report(
                        module,
                        object::write(format, other, options, bytes),
                        diagnostics,
                    )
                };
                times.measure("write", write).map_err(Error::new)?;
            }
        }
        let format = target.format();
        let write = || {
            if let Some(writer) = target.writer() {
                return writer
                    .write(module, object, options.assembly)
                    .map(|bytes| output.bytes = bytes);
            }
            let written = match loader {
                Some(loader) => format.lay_out(object, |image| loader.load(image)),
                None => object::write(format, object, options, &mut output.bytes),
            };
            object::report(module, written, diagnostics)
        };
        times.measure("write", write).map_err(Error::new)?;
    }
    output.times = mem::take(&mut times.stages);
    Ok(output)
}

fn refuse_elf_options(options: &basis::Options, module: &Module) -> ir::Result<()> {
    let asked = [
        (options.split_dwarf, "split DWARF"),
        (options.debug_compression.is_some() && module.debug.is_present(), "compressed DWARF"),
        (!options.unique_section_names, "sharing the names of sections"),
    ];
    let refuse = |(_, what)| Err(ir::Error::new(format!("{what} is not supported outside ELF")));
    asked.into_iter().find(|it| it.0).map_or(Ok(()), refuse)
}

/// The functions that the object holds, and about how many instructions each has.
fn defined_functions(module: &Module) -> (Vec<GlobalId>, Vec<u32>) {
    let emitted = module.globals.iter().filter(|(_, global)| object::is_emitted(global));
    emitted.filter_map(|(id, global)| Some((id, global.function()?.size_estimate?))).unzip()
}
