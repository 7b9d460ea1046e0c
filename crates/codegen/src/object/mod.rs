//! Turns a module and its compiled functions into the description of an object: symbols,
//! sections and data.
//!
//! Symbol numbers are the indices of the IR's globals. Everything is added in module order, and
//! sections and alignments are those that `llc` chooses.

mod aliases;
mod fold;
mod image;
mod linking;
mod notes;
mod numbers;
mod patchable;
mod sections;
mod size;
mod structors;
mod symbols;
mod windows;

use std::borrow::Cow;

use basis::{Options, RelocationModel};
use formats::Container;
use ir::{Diagnostic, Error, Global, GlobalId, GlobalKind, Linkage, Module, Result, Scope};
use mc::Contents;
use target::{PreferredAlignment, Target};

use fold::Folder;
use image::Image;
use sections::Sections;
use symbols::Names;

pub(crate) use linking::Placements;

const IDENT: &str = concat!("Downhaul ", env!("CARGO_PKG_VERSION"));
const MAX_FUNCTION_ALIGNMENT: u64 = 1 << 28;
const MAX_PROLOGUE_BYTES: u64 = 1 << 20;

/// Whether the object holds this global. LLVM's own variables, such as `llvm.used`, describe the
/// module instead.
pub fn is_emitted(global: &Global) -> bool {
    global.is_defined()
        && global.linkage != Linkage::Appending
        && global.section.as_deref() != Some(b"llvm.metadata")
}

/// Describes the object of `module`. `functions` has the code and any signature of each function
/// that [is emitted](is_emitted), in module order.
pub fn describe<'a>(
    module: &'a Module<'a>,
    target: &'a dyn Target,
    options: &Options,
    functions: impl IntoIterator<Item = (GlobalId, mc::Function, Option<[u32; 2]>)>,
) -> Result<mc::Object<'a>> {
    let format = target.format();
    let scope = Scope::of_module(module);
    size::check(scope, target.preferred_alignment(), format.conventions())?;
    let names = Names::new(module, options.triple.object_format());
    let mut builder = Builder {
        module,
        object: format.object(),
        names: &names,
        sections: Sections::new(module, options, &names, scope, target),
        preferred: target.preferred_alignment(),
        runs_lists_backward: format.coff_flavor() == Some(formats::coff::Flavor::Mingw),
        folder: Folder::new(scope),
        image: Image::default(),
    };
    let aliasees = aliases::resolve(&mut builder.folder)?;
    builder.folder.know_numbers(aliases::numbers_among(&aliasees));
    builder.declare_symbols(&aliasees)?;
    if options.relocation_model == RelocationModel::Pic && format.model.has_local_aliases {
        builder.bind_locally(&aliasees);
    }
    for (id, code, signature) in functions {
        let global = &module.globals[id];
        let section = builder.sections.choose(&mut builder.object, id, Contents::Code);
        builder.object.define_function(id.as_u32(), section, code);
        builder.define_prefix(global, signature).map_err(|error| module.blame(id, error))?;
        builder.define_patch_site(id, section).map_err(|error| module.blame(id, error))?;
    }
    for (id, global) in &module.globals {
        builder.define_variable(id, global).map_err(|error| module.blame(id, error))?;
    }
    builder.define_aliases(&aliasees);

    let mut object = builder.object;
    if let Some(path) = &module.source_filename {
        object.set_source_name(path.rsplit(|&byte| byte == b'/').next().unwrap_or_default());
    }
    module.idents.iter().for_each(|ident| object.add_ident(Cow::Borrowed(&**ident)));
    if !module.idents.is_empty() && matches!(format.container, Container::Elf | Container::Wasm) {
        object.add_ident(Cow::Borrowed(IDENT.as_bytes()));
    }
    match format.coff_flavor() {
        Some(flavor) => windows::add_directives(scope, flavor, &mut object)?,
        None if options.triple.is_macos() => notes::define_for_macos(module, &mut object)?,
        None => notes::define(module, &mut object)?,
    }
    // LLVM's assembler refuses to make the section writable.
    let access =
        if options.is_pic() && !options.assembly { mc::Access::Write } else { mc::Access::Read };
    object.add_stack_maps(access).map_err(|error| Error::new(error.to_string()))?;
    object.significant = options.address_significance.then(|| notes::significant(module));
    object.add_module_assembly(&module.assembly);
    if module.globals.values().any(|global| global.name.starts_with(b"llvm.init.trampoline")) {
        object.require_executable_stack();
    }
    Ok(object)
}

/// The warnings of the assembler, or why there is no object.
pub type Written = std::result::Result<Vec<mc::Remark>, mc::Error>;

/// Appends the object to `output`, as bytes or as text.
pub fn write(
    format: &formats::Format,
    mut object: mc::Object,
    options: &Options,
    output: &mut Vec<u8>,
) -> Written {
    object.debug.compression = options.debug_compression.map(|it| match it {
        basis::Compression::Zlib => mc::Compression::Zlib,
        basis::Compression::Zstd => mc::Compression::Zstd,
    });
    match options.assembly {
        true => format.write_assembly(object, output).map(|()| Vec::new()),
        false => format.write_object(object, output),
    }
}

/// Finds the places in `module` that writing or loading its object has spoken of.
pub fn report(module: &Module, written: Written, diagnostics: &mut Vec<Diagnostic>) -> Result<()> {
    let located = |mc::Remark { message, function, origin }| {
        let place = origin.as_ref().and_then(|origin| origin.downcast_ref::<Error>());
        let mut error = place.cloned().unwrap_or_else(|| Error::new(""));
        error.0.message = message;
        function.into_iter().fold(error, |error, id| module.blame(GlobalId::from_u32(id), error))
    };
    let warnings = written.map_err(|error| match error {
        mc::Error::Refused(remark) => located(remark),
        other => Error::new(other.to_string()),
    })?;
    diagnostics
        .extend(warnings.into_iter().map(|it| Diagnostic::warning("inline-asm", located(it))));
    Ok(())
}

/// The alignment that a function states, in bytes.
pub(crate) fn function_alignment(module: &Module, function: GlobalId) -> Result<u32> {
    match module.globals[function].align.unwrap_or_default().bytes() {
        bytes @ ..=MAX_FUNCTION_ALIGNMENT => Ok(bytes as u32),
        _ => Err(Error::new("a function cannot be aligned to more than 256 MiB")),
    }
}

/// The bytes that a function runs before its own code. Most have none.
pub(crate) fn prologue_data(module: &Module, function: GlobalId) -> Result<Vec<u8>> {
    let Some(value) = module.globals[function].function().and_then(|it| it.prologue) else {
        return Ok(Vec::new());
    };
    let scope = Scope::of_module(module);
    let size = module.types.layout(scope.type_of(value)).size;
    if size > MAX_PROLOGUE_BYTES {
        return Err(Error::new("the prologue data is larger than 1 MiB"));
    }
    let mut image = Image::default();
    image.fill(&mut Folder::new(scope), value, size)?;
    image.flatten().ok_or_else(|| Error::new("unsupported address in prologue data"))
}

struct Builder<'a, 'b> {
    module: &'a Module<'a>,
    object: mc::Object<'a>,
    names: &'b Names<'a>,
    sections: Sections<'a, 'b>,
    preferred: PreferredAlignment,
    /// The runtime takes constructors from the last on, and destructors from the first.
    runs_lists_backward: bool,
    folder: Folder<'b>,
    image: Image,
}

impl Builder<'_, '_> {
    fn define_prefix(&mut self, global: &Global, signature: Option<[u32; 2]>) -> Result<()> {
        let value = match (global.function().and_then(|it| it.prefix), signature) {
            (None, None) => return Ok(()),
            (Some(value), None) => value,
            (None, Some(words)) => {
                let mut data = self.object.define_prefix(4);
                words.into_iter().for_each(|word| data.integer(4, word.into()));
                return Ok(());
            }
            _ => return Err(Error::new("`!func_sanitize` with prefix data is not supported")),
        };
        let scope = Scope::of_module(self.module);
        let layout = self.module.types.layout(scope.type_of(value));
        self.image.fill(&mut self.folder, value, layout.size)?;
        self.image.write(self.module, self.object.define_prefix(layout.align.bytes()))
    }

    fn define_variable(&mut self, id: GlobalId, global: &Global) -> Result<()> {
        let GlobalKind::Variable { initializer: Some(value), .. } = global.kind else {
            return Ok(());
        };
        if global.linkage == Linkage::Appending
            && global.section.as_deref() != Some(b"llvm.metadata")
        {
            return self.define_special(global, value);
        }
        if !is_emitted(global) {
            return Ok(());
        }

        let types = &self.module.types;
        let size = types.layout(global.value_type).size;
        let align = self.preferred.of_variable(types, global).bytes();
        self.image.fill(&mut self.folder, value, size)?;

        let Some(contents) = self.sections.classify(global, &self.image, align)? else {
            self.object.define_common(id.as_u32(), size.max(1), align);
            return Ok(());
        };
        let section = self.sections.choose(&mut self.object, id, contents);
        let data = self.object.define_data(Some(id.as_u32()), section, align);
        self.image.write(self.module, data)
    }
}
