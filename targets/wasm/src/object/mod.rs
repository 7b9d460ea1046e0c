//! Relocatable objects, as "Linking" in the tool conventions has them, and their assembly text.
//!
//! A linker must know the type of each function, and what is imported and exported under which
//! name. So unlike other writers, this one reads the IR module beside the [`mc::Object`].

mod binary;
mod segments;
mod symbols;
mod synthetic;
mod text;

use std::collections::BTreeMap;

use formats::Format;
use ir::{Error, Module, Result};
use mc::{
    Addends, DataFixups, Endian, EntryState, FixupKind, Model, Object, SectionKind, Unwinding,
};
use target::Writer;
use wasm_encoder::Encode;

use crate::features::FEATURES;
use crate::subtarget::Subtarget;
use segments::Segments;
use symbols::Symbols;

pub fn format() -> Format {
    let none = gimli::Register(0);
    Format::wasm(Model {
        pointer_size: 4,
        endian: Endian::Little,
        write_field: |_, _, _, _| false,
        addends: Addends::Explicit,
        data: DataFixups::among(|kind| {
            [FixupKind::ABSOLUTE_4, FixupKind::RELATIVE_4].contains(&kind)
        }),
        has_local_aliases: false,
        entry: EntryState { stack_pointer: none, return_address: none, depth: 0 },
        unwinding: Unwinding::Dwarf(mc::DwarfUnwinding::relative(1, -4)),
    })
}

/// All that both forms of output say.
struct Contents<'a> {
    object: &'a Object<'a>,
    segments: &'a Segments,
    symbols: Symbols<'a>,
    /// Each constructor's priority and symbol.
    constructors: Vec<(u32, u32)>,
    /// The names and bytes of sections for tools.
    notes: Vec<(String, Vec<u8>)>,
}

impl Writer for Subtarget {
    fn write<'a>(&self, module: &Module, mut object: Object<'a>, is_text: bool) -> Result<Vec<u8>> {
        refuse_what_has_no_place(module, &object)?;
        let added = synthetic::add(self, module, &mut object, is_text)?;
        let segments = Segments::new(self, module, &object)?;
        let mut symbols = Symbols::new(self, module, &object, &segments, &added)?;
        let constructors = added.constructors.iter().map(|&(priority, function)| {
            Ok((priority, symbols.function(mc::Symbol::Global(function))?))
        });
        let constructors = constructors.collect::<Result<_>>()?;
        let has_thread_locals = module.globals.values().any(|global| global.thread_local.is_some());
        let assumes_one_thread =
            symbols.assumes_one_thread || has_thread_locals && !self.has_thread_storage();
        let notes = [
            ("producers", producers(&object)),
            ("target_features", self.marks(assumes_one_thread)),
        ];
        let notes = notes.into_iter().filter(|note| note.1.len() > 1);
        let notes = notes.map(|(name, bytes)| (name.to_owned(), bytes));
        let notes = custom_sections(module).into_iter().chain(notes).collect();
        let contents =
            Contents { object: &object, segments: &segments, symbols, constructors, notes };
        if is_text { text::write(&contents) } else { binary::write(&contents) }
    }
}

fn refuse_what_has_no_place(module: &Module, object: &Object) -> Result<()> {
    let refuse = |what: &str| Error::new(format!("WebAssembly objects cannot hold {what}"));
    for (id, global) in module.globals.iter().filter(|(_, global)| global.is_defined()) {
        let what = match &global.kind {
            ir::GlobalKind::IFunc(_) => "an ifunc",
            ir::GlobalKind::Function(it) if it.prefix.or(it.prologue).is_some() => {
                "data among code"
            }
            _ if global.linkage == ir::Linkage::Common => "a common variable",
            _ => continue,
        };
        return Err(module.blame(id, refuse(what)));
    }
    if !object.module_assembly.is_empty() {
        return Err(refuse("module assembly"));
    }
    object.data.iter().try_for_each(|datum| match object.sections[datum.section.0 as usize].kind {
        _ if datum.is_prefix => Err(refuse("data among code")),
        SectionKind::LinkerOptions | SectionKind::Libraries => {
            Err(refuse("options for the linker"))
        }
        _ => Ok(()),
    })
}

/// What the module puts in each section that it names. This is what Rust's `link_section` becomes.
fn custom_sections(module: &Module) -> BTreeMap<String, Vec<u8>> {
    let mut sections = BTreeMap::<_, Vec<u8>>::new();
    for [name, bytes] in &module.custom_sections {
        sections.entry(String::from_utf8_lossy(name).into_owned()).or_default().extend(&**bytes);
    }
    sections
}

/// "ProducersSection" in the tool conventions. A tool may be named only once.
fn producers(object: &Object) -> Vec<u8> {
    let idents: Vec<_> = object.idents.iter().map(|ident| String::from_utf8_lossy(ident)).collect();
    let tools = idents.iter().map(|ident| ident.split_once("version").unwrap_or((ident, "")));
    let tools: BTreeMap<_, _> = tools.map(|(name, rest)| (name.trim(), rest.trim())).collect();
    let mut bytes = vec![(!tools.is_empty()).into()];
    if !tools.is_empty() {
        "processed-by".encode(&mut bytes);
        tools.len().encode(&mut bytes);
        tools.into_iter().flat_map(<[_; 2]>::from).for_each(|text| text.encode(&mut bytes));
    }
    bytes
}

impl Subtarget {
    /// The features that the object uses, and the one that it may not be linked with.
    fn marks(&self, assumes_one_thread: bool) -> Vec<u8> {
        let mut marks: Vec<_> = self.features.iter().map(|it| (b'+', FEATURES.name(it))).collect();
        marks.sort_unstable();
        marks.extend(assumes_one_thread.then_some((b'-', "shared-mem")));
        let mut bytes = vec![marks.len() as u8];
        for (sign, name) in marks {
            bytes.push(sign);
            name.encode(&mut bytes);
        }
        bytes
    }
}
