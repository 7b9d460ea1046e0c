//! Text for GNU `as`, with the directives of ELF or of [`coff`].

mod coff;
mod data;
mod debug;
mod function;
mod intel;
mod names;
mod printer;
mod reserved;
mod statements;

pub(crate) use printer::{Printer, Span};

use mc::object::Companions;
use mc::{Error, Object};

use crate::Format;

pub(crate) fn whole_module(
    format: &Format,
    object: &Object<'_>,
    companions: &Companions,
) -> Result<Vec<u8>, Error> {
    let mut printer = Printer::new(format, object, companions);
    if let Some(flavor) = format.coff_flavor() {
        printer.coff = Some(printer::Coff::new(flavor, object));
        (printer.names.quotes_operands, printer.names.has_intel_syntax) = (true, false);
        printer.check_coff()?;
    }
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
    if printer.coff.is_some() {
        return Ok(printer.text.0);
    }
    for ident in &object.idents {
        printer.string(".ident", ident);
    }
    for extra in format.elf.extra_sections.iter().filter(|extra| !extra.made_by_assembler) {
        printer.directive(&extra.header.section(extra.name.as_bytes()), extra.header, None);
        printer.align(extra.alignment.into());
        printer.bytes(&extra.bytes);
    }
    let flags = if object.executable_stack { "x" } else { "" };
    writeln!(printer.text, "\t.section .note.GNU-stack,\"{flags}\",%progbits");
    Ok(printer.text.0)
}
