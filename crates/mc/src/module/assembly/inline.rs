//! The part of a module that needs an assembler: its own assembly, and the functions that hold any.
//!
//! That text may name symbols that the rest of the module defines, and what GNU `as` does with a
//! name depends on whether it is defined, and local. So each gets a *stand-in*, an empty definition
//! in a section of its own, which the merge replaces with the real symbol. Assembly may also turn
//! an undefined name into another, with `.symver`. A *probe* is a reference that shows which.

use super::names::is_identifier_byte;
use super::printer::Printer;
use super::run::run_assembler;
use crate::format::integer_directive;
use crate::module::companions::Companions;
use crate::module::description::Definition;
use crate::{Binding, Error, Object, Symbol, SymbolKind, Text};

/// The name of a stand-in's section, before its index in [`Assembled::stand_ins`].
pub(in crate::module) const STAND_IN: &str = ".downhaul.stand_in.";
/// The section that holds the address of each of [`Assembled::probes`].
pub(in crate::module) const PROBES: &str = ".downhaul.probes";

/// The assembler's object, and what is needed to merge it.
#[derive(Default)]
pub(in crate::module) struct Assembled {
    pub elf: Vec<u8>,
    pub stand_ins: Vec<Symbol>,
    pub probes: Vec<u32>,
    /// The names that private globals and block addresses have in it.
    pub private_names: Vec<(Vec<u8>, Symbol)>,
}

/// Runs the assembler, if the module needs one.
pub(in crate::module) fn assemble_inline(
    object: &Object<'_>,
    companions: &Companions,
) -> Result<Option<Assembled>, Error> {
    let mut functions =
        object.functions.iter().filter(|each| each.function.holds_assembly).peekable();
    if object.module_assembly.is_empty() && functions.peek().is_none() {
        return Ok(None);
    }
    let mut printer = Printer::new(object, companions);
    printer.preamble();
    let mut starts = Vec::new();
    for placed in functions {
        starts.push((printer.text.0.len(), placed.global));
        printer.function(placed)?;
    }
    let mut assembled = Assembled::default();
    printer.find_mentions();
    printer.stand_ins(&mut assembled)?;
    printer.probes(&mut assembled);
    printer.undefined_symbols()?;
    printer.list_private_names(&mut assembled);
    let describe = |offset: usize| match starts.partition_point(|&(start, _)| start <= offset) {
        0 => "the module's assembly".to_owned(),
        after => {
            format!("inline assembly in {}", object.describe(Symbol::Global(starts[after - 1].1)))
        }
    };
    assembled.elf = run_assembler(&object.format.assembler, &printer.text.0, describe)?;
    Ok(Some(assembled))
}

impl Printer<'_> {
    /// Marks the globals whose names are words of the text. One too many does no harm.
    fn find_mentions(&mut self) {
        for word in self.text.0.split(|&byte| !is_identifier_byte(byte)) {
            // In AT&T syntax, `$` comes before an immediate.
            let word = word.strip_prefix(b"$").unwrap_or(word);
            if let Some(&global) = self.names.public.get(word) {
                self.named[global as usize] = true;
            }
        }
    }

    fn stand_ins(&mut self, assembled: &mut Assembled) -> Result<(), Error> {
        let mut begin = |text: &mut Text, symbol: Symbol, flags: &str| {
            let index = assembled.stand_ins.len();
            writeln!(text, "\t.section {STAND_IN}{index},\"{flags}\",%progbits");
            assembled.stand_ins.push(symbol);
        };
        for (index, global) in self.object.globals.iter().enumerate() {
            let has_place =
                matches!(global.definition, Definition::Placed | Definition::Alias { .. });
            if has_place && self.named[index] && !self.defined[index] {
                let flags = match global.declaration.kind {
                    SymbolKind::ThreadLocal => "awT",
                    SymbolKind::Function | SymbolKind::IndirectFunction => "ax",
                    SymbolKind::Object | SymbolKind::Unknown => "aw",
                };
                let index = index as u32;
                begin(&mut self.text, Symbol::Global(index), flags);
                self.begin_definition(index)?;
                self.with_label("", index, ":\n");
                self.end_definition(index);
            }
        }
        for (&(function, block), _) in self.blocks.iter().filter(|(_, defined)| !**defined) {
            begin(&mut self.text, Symbol::BlockAddress { function, block }, "ax");
            writeln!(self.text, "{}:", self.names.block_address(function, block));
        }
        Ok(())
    }

    fn probes(&mut self, assembled: &mut Assembled) {
        let directive = integer_directive(self.object.format.class.pointer_size());
        writeln!(self.text, "\t.section {PROBES},\"aw\",%progbits");
        for (index, global) in self.object.globals.iter().enumerate() {
            if self.named[index]
                && matches!(global.definition, Definition::Undefined)
                && global.declaration.kind != SymbolKind::ThreadLocal
            {
                assembled.probes.push(index as u32);
                write!(self.text, "\t{directive} ");
                self.global(index as u32);
                self.text.push("\n");
            }
        }
    }

    fn list_private_names(&self, assembled: &mut Assembled) {
        for (index, global) in self.object.globals.iter().enumerate() {
            if global.declaration.binding == Binding::Private
                && (self.named[index] || self.defined[index])
            {
                let mut name = Text::default();
                self.names.push_operand(&mut name, index as u32);
                assembled.private_names.push((name.0, Symbol::Global(index as u32)));
            }
        }
        assembled.private_names.extend(self.blocks.keys().map(|&(function, block)| {
            let name = self.names.block_address(function, block);
            (name.into_bytes(), Symbol::BlockAddress { function, block })
        }));
    }
}
