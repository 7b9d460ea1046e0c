//! The part of a module that needs an assembler: its own assembly, and the functions that hold any.
//!
//! What that text names of the rest of the module is defined in [holes](super::holes). Assembly may
//! also turn a name into another, with `.symver` or `.set`. A *probe* is a reference that shows
//! which.

use std::collections::BTreeSet;

use mc::image::Image;
use mc::object::{Definition, Piece};
use mc::source::{erase_architecture, name_in, pieces};
use mc::{Binding, Error, Object, Remark, Symbol, Text, integer_directive};
use rustc_hash::FxHashSet;

use super::holes::Holes;
use super::messages::Messages;
use super::run::run_assembler;
use crate::Format;
use crate::assembler::Architectures;
use crate::text::Printer;

/// The section that holds the address of each of [`Assembled::probes`].
pub(crate) const PROBES: &str = ".downhaul.probes";
/// Larger holes are joined only if nothing else assembles, as their zeros take time to write.
const LARGEST_CHEAP_HOLES: u64 = 4 << 20;

pub(crate) enum Probe {
    Global(u32),
    Runtime(Vec<u8>),
}

/// The assembler's object, and what is needed to merge it.
#[derive(Default)]
pub(crate) struct Assembled {
    pub elf: Vec<u8>,
    pub warnings: Vec<Remark>,
    /// What starts the label of a hole, before the number of its section.
    pub hole_prefix: String,
    pub probes: Vec<Probe>,
    /// The assembler writes no relative pointers in `.eh_frame`.
    pub has_absolute_frames: bool,
    /// The names that private globals and block addresses have in it.
    pub private_names: Vec<(Vec<u8>, Symbol)>,
}

/// Runs the assembler, if the module needs one.
///
/// Neither way to place holes suits every module. Apart, the distance from a label to a function
/// is not known. Joined, the user's flags for a section may clash with ours, and a branch may not
/// reach over a hole. So if the likelier way fails the other is tried.
pub(crate) fn assemble_inline(
    format: &Format,
    image: &Image<'_>,
) -> Result<Option<Assembled>, Error> {
    let object = image.object;
    if object.module_assembly.is_empty()
        && !object.functions.iter().any(|placed| placed.function.holds_assembly)
    {
        return Ok(None);
    }
    let mut tried = None;
    let outcome = attempt(format, image, &mut tried).or_else(|first| match first {
        Error::Refused(_) if tried.is_some() => {
            attempt(format, image, &mut tried).map_err(|_| first)
        }
        _ => Err(first),
    });
    outcome.map(Some)
}

/// `tried` is the way in which holes were placed last, if there were any.
fn attempt(
    format: &Format,
    image: &Image<'_>,
    tried: &mut Option<Holes>,
) -> Result<Assembled, Error> {
    let object = image.object;
    let mut printer = Printer::new(format, object, image.companions);
    printer.preamble();
    let mut functions = Vec::new();
    for placed in object.functions.iter().filter(|placed| placed.function.holds_assembly) {
        let start = printer.text.0.len();
        printer.function(placed)?;
        functions.push((start..printer.text.0.len(), placed.global));
    }
    let runtime_names = printer.find_mentions(image);
    let stand_ins = printer.stand_ins(image);
    let bytes = stand_ins.bytes(&printer, image);
    let holes = match *tried {
        Some(Holes::Apart) => Holes::Joined,
        None if bytes <= LARGEST_CHEAP_HOLES && relies_on_order(object) => Holes::Joined,
        _ => Holes::Apart,
    };
    *tried = (!stand_ins.is_empty()).then_some(holes);
    printer.holes(&stand_ins, image, holes)?;
    printer.other_definitions(false)?;
    printer.unreachable_blocks();
    let probes = printer.probes(runtime_names);
    printer.undefined_symbols()?;

    let assembler = &format.assembler;
    if assembler.architectures == Architectures::AllInObjects {
        erase_architecture(&mut printer.text.0);
    }
    if let crate::Container::Coff(_) = format.container {
        mc::source::respell_coff(&mut printer.text.0);
    }
    let run = run_assembler(assembler, &printer.text.0)?;
    let messages = Messages { text: &printer.text.0, spans: &printer.spans, functions: &functions };
    Ok(Assembled {
        warnings: messages.read(&run)?,
        elf: run.object,
        hole_prefix: printer.hole_prefix(),
        probes,
        has_absolute_frames: assembler.absolute_cfi_pointers,
        private_names: printer.private_names(),
    })
}

/// Module assembly expects to come first in its section, and the distance between two globals is
/// known only within one.
fn relies_on_order(object: &Object<'_>) -> bool {
    let is_distance = |piece: &Piece| matches!(piece, Piece::Value(value) if matches!(value.base, Some(Symbol::Global(_))));
    !object.module_assembly.is_empty() || object.pieces.iter().any(is_distance)
}

impl Printer<'_> {
    /// Marks the globals whose names are words of the user's text, and returns the runtime names
    /// that are. One too many does no harm.
    fn find_mentions(&mut self, image: &Image<'_>) -> BTreeSet<Vec<u8>> {
        let (mut runtime, mut private) = (BTreeSet::new(), FxHashSet::default());
        let texts = self.spans.iter().map(|span| &self.text.0[span.range.clone()]);
        for word in texts.flat_map(pieces).map(name_in) {
            if let Some(&global) = self.names.public.get(word) {
                self.named[global as usize] = true;
            } else if let Some(name) = word.strip_prefix(b".L") {
                private.insert(name);
            } else if image.is_runtime_name(word) {
                runtime.insert(word.to_vec());
            }
        }
        for (named, global) in self.named.iter_mut().zip(&self.object.globals) {
            *named |= global.declaration.binding == Binding::Private
                && private.contains(&*global.declaration.name);
        }
        runtime
    }

    fn probes(&mut self, runtime_names: BTreeSet<Vec<u8>>) -> Vec<Probe> {
        let directive = integer_directive(self.object.model.pointer_size);
        writeln!(self.text, "\t.section {PROBES},\"aw\",%progbits");
        let mut probes = Vec::new();
        for (index, global) in self.object.globals.iter().enumerate() {
            let is_public = matches!(global.declaration.binding, Binding::Global | Binding::Weak);
            let is_number = matches!(global.definition, Definition::Absolute(_));
            if self.named[index] && is_public && !is_number {
                probes.push(Probe::Global(index as u32));
                write!(self.text, "\t{directive} ");
                self.global(index as u32);
                self.text.push("\n");
            }
        }
        for name in runtime_names {
            writeln!(self.text, "\t{directive} {}", name.escape_ascii());
            probes.push(Probe::Runtime(name));
        }
        probes
    }

    fn private_names(&self) -> Vec<(Vec<u8>, Symbol)> {
        let mut names = Vec::new();
        for (index, global) in self.object.globals.iter().enumerate() {
            if global.declaration.binding == Binding::Private
                && (self.named[index] || self.defined[index])
            {
                let mut name = Text::default();
                self.names.push_operand(&mut name, index as u32);
                names.push((name.0, Symbol::Global(index as u32)));
            }
        }
        names.extend(self.blocks.keys().map(|&(function, block)| {
            let name = self.names.block_address(function, block);
            (name.into_bytes(), Symbol::BlockAddress { function, block })
        }));
        names
    }
}
