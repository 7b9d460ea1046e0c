//! Text for GNU `as`: of a whole module, or of just the part that needs an assembler.

mod data;
mod debug;
mod function;
mod holes;
mod inline;
mod intel;
mod messages;
mod names;
mod printer;
mod run;
mod statements;

pub(super) use holes::{LONE_HOLE, Layout};
pub(super) use inline::{Assembled, PROBES, Probe, assemble_inline};

use super::companions::Companions;
use crate::{Error, Object, Section};
use printer::Printer;

pub(super) fn whole_module(object: &Object<'_>, companions: &Companions) -> Result<Vec<u8>, Error> {
    let mut printer = Printer::new(object, companions);
    if let Some(name) = &object.source_name {
        printer.string(".file", name);
    }
    printer.preamble();
    for placed in &object.functions {
        printer.function(placed)?;
    }
    for datum in object.data.iter().filter(|datum| !datum.is_prefix) {
        printer.datum(datum)?;
    }
    printer.other_definitions(true)?;
    printer.debug_sections()?;
    printer.unreachable_blocks();
    printer.undefined_symbols()?;
    for ident in &object.idents {
        printer.string(".ident", ident);
    }
    for extra in object.format.extra_sections.iter().filter(|extra| !extra.made_by_assembler) {
        let section = Section::new(extra.name.as_bytes(), extra.kind, extra.flags);
        printer.section_directive(&Section { entry_size: extra.entry_size, ..section }, None);
        printer.align(extra.alignment.into());
        printer.bytes(&extra.bytes);
    }
    let flags = if object.executable_stack { "x" } else { "" };
    writeln!(printer.text, "\t.section .note.GNU-stack,\"{flags}\",%progbits");
    Ok(printer.text.0)
}
