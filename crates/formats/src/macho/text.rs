//! Text for Apple's assembler, which is LLVM's.
//!
//! A label that starts with `L` is the assembler's own. One that starts with `l` also starts an
//! atom, so constants and tables have those.

use mc::object::{Companions, Datum, Definition, Lowered, Piece, PlacedFunction, Value};
use mc::text::{Sum, Token, tokens};
use mc::{
    Binding, Error, Object, Part, PointerEncoding, Section, SectionId, Symbol, Table, Text,
    Visibility, integer_directive,
};
use rustc_hash::FxHashMap;

use super::sections::specify;
use super::spelling::for_apple;
use super::{Description, FIRST_BUILD_VERSION, has_subsections, linker_options};

const BYTES_PER_LINE: usize = 64;

struct Printer<'o> {
    description: &'o Description,
    object: &'o Object<'o>,
    companions: &'o Companions,
    text: Text,
    section: Option<SectionId>,
    /// The label of each block whose address is taken, by its function.
    blocks: FxHashMap<(u32, u32), u32>,
    /// For each global, whether the text names it.
    is_named: Vec<bool>,
}

/// `state` brings the assembler's architecture and syntax back after the user's text.
pub(crate) fn write(
    description: &Description,
    object: &Object<'_>,
    companions: &Companions,
    state: &str,
) -> Result<Vec<u8>, Error> {
    check_names(object)?;
    let blocks = object.functions.iter().flat_map(|placed| {
        placed.function.block_addresses().iter().map(|it| ((placed.global, it.0), it.2))
    });
    let mut printer = Printer {
        description,
        object,
        companions,
        text: Text::default(),
        section: None,
        blocks: blocks.collect(),
        is_named: vec![false; object.globals.len()],
    };
    printer.preamble(state);
    object.functions.iter().try_for_each(|placed| printer.function(placed, state))?;
    object.data.iter().filter(|it| !it.is_prefix).try_for_each(|datum| printer.datum(datum))?;
    printer.debug_sections()?;
    printer.other_symbols();
    printer.text.push(if has_subsections(object) { "\t.subsections_via_symbols\n" } else { "" });
    Ok(printer.text.0)
}

fn check_names(object: &Object<'_>) -> Result<(), Error> {
    let is_odd = |global: &mc::object::Global<'_>| {
        let name = &global.declaration.name;
        global.declaration.binding != Binding::Private
            && name.iter().any(|byte| b"\n\"\\".contains(byte))
    };
    object.globals.iter().position(is_odd).map_or(Ok(()), |index| {
        let name = object.describe(Symbol::Global(index as u32));
        Err(Error::Unsupported(format!("Apple's assembler cannot spell {name}")))
    })
}

impl Printer<'_> {
    fn preamble(&mut self, state: &str) {
        let version @ [major, minor, patch] = self.description.version;
        let directive = match version < FIRST_BUILD_VERSION {
            true => ".macosx_version_min",
            false => ".build_version macos,",
        };
        writeln!(self.text, "\t{directive} {major}, {minor}, {patch}");
        for words in linker_options(self.object) {
            let mut separator = "\t.linker_option ";
            for word in words.split_inclusive(|&byte| byte == 0) {
                self.text.push(std::mem::replace(&mut separator, ", "));
                crate::labels::push_string(&mut self.text, &word[..word.len() - 1]);
            }
            self.text.push("\n");
        }
        if !self.object.module_assembly.is_empty() {
            self.text.0.extend_from_slice(&self.object.module_assembly);
            self.text.push(state);
        }
    }

    fn global(&mut self, global: u32) {
        self.is_named[global as usize] = true;
        let declaration = &self.object.globals[global as usize].declaration;
        let name = &*declaration.name;
        let is_word = name.iter().all(|&byte| byte.is_ascii() && mc::source::is_word_byte(byte));
        let (before, after) = match (declaration.binding, name) {
            (Binding::Private, [b'_', ..]) if is_word => ("l", ""),
            (Binding::Private, _) => return write!(self.text, "ltmp.G{global}"),
            (_, [b'_', ..]) if is_word => ("", ""),
            _ => ("\"", "\""),
        };
        self.text.0.extend([before.as_bytes(), name, after.as_bytes()].concat());
    }

    /// Appends a listing of the function whose global is `function`, with its symbols spelled out.
    fn listing(&mut self, listing: &[u8], function: u32) {
        let mut is_indirect = false;
        for token in tokens(listing) {
            match token {
                _ if is_indirect => self.global(self.companions.indirect_named(token)),
                Token::Plain(bytes) => self.text.0.extend_from_slice(bytes),
                Token::Global(index) => self.global(index),
                Token::Runtime(name) => write!(self.text, "_{name}"),
                Token::BlockAddress { function, block } => {
                    match self.blocks.get(&(function, block)) {
                        Some(label) => write!(self.text, "Ltmp.{function}.L{label}"),
                        None => self.global(function),
                    }
                }
                Token::InFunction(name) => {
                    let start = if name.starts_with('L') { 'L' } else { 'l' };
                    write!(self.text, "{start}tmp.{function}.{name}");
                }
                _ => {}
            }
            is_indirect = token == Token::Indirect;
        }
    }

    /// Appends a line, in which a [`Symbol`] may stand.
    fn line(&mut self, function: u32, line: std::fmt::Arguments<'_>) {
        self.listing(format!("{line}\n").as_bytes(), function);
    }

    /// Says whether Mach-O has a place for the section.
    fn start(&mut self, section: &Section<'_>) -> Result<bool, Error> {
        let Some((name, _)) = specify(section)? else { return Ok(false) };
        self.text.0.extend([b"\t.section ", &*name, b"\n"].concat());
        self.section = None;
        Ok(true)
    }

    fn switch_to(&mut self, id: SectionId, alignment: u64) -> Result<bool, Error> {
        if self.section != Some(id) && !self.start(&self.object.sections[id.0 as usize])? {
            return Ok(false);
        }
        self.section = Some(id);
        if alignment > 1 {
            writeln!(self.text, "\t.p2align {}", alignment.ilog2());
        }
        Ok(true)
    }

    fn linkage(&mut self, global: u32, is_retained: bool) {
        let declaration = &self.object.globals[global as usize].declaration;
        let is_public = !matches!(declaration.binding, Binding::Private | Binding::Local);
        let directives = [
            (is_public, ".globl"),
            (is_public && declaration.visibility == Visibility::Hidden, ".private_extern"),
            (declaration.binding == Binding::Weak, ".weak_definition"),
            (is_retained, ".no_dead_strip"),
        ];
        for (_, directive) in directives.into_iter().filter(|row| row.0) {
            self.line(0, format_args!("\t{directive} {}", Symbol::Global(global)));
        }
    }

    fn define(&mut self, global: u32, section: SectionId) {
        self.linkage(global, self.object.sections[section.0 as usize].is_retained);
        self.line(0, format_args!("{}:", Symbol::Global(global)));
    }

    fn function(&mut self, placed: &PlacedFunction, state: &str) -> Result<(), Error> {
        let PlacedFunction { global, section, ref function, prefix } = *placed;
        let (Some(rare), Some(listing)) = (&function.rare, function.text()) else {
            return Err(Error::Internal("a function was encoded without a listing".into()));
        };
        for (index, constant) in (0..).zip(&rare.constants) {
            let bytes = &rare.constant_bytes[constant.bytes.clone()];
            let (section, alignment) = self.companions.constant(bytes.len(), constant.alignment);
            self.switch_to(section, alignment.into())?;
            self.line(global, format_args!("{}:", Symbol::Constant(index)));
            self.bytes(bytes);
        }
        if let Some(prefix) = prefix {
            self.datum(&self.object.data[prefix])?;
            self.line(0, format_args!("\t.alt_entry {}", Symbol::Global(global)));
        }
        self.switch_to(section, function.alignment.into())?;
        self.define(global, section);

        let has_rules = function.unwinds || listing.has_debug_rules;
        // The no-op keeps the assembler from guessing a compact encoding for the frame.
        self.text.push(if has_rules { "\t.cfi_startproc\n\t.cfi_escape 0\n" } else { "" });
        if let Some(personality) = function.personality() {
            let (through_got, far) =
                (PointerEncoding::RELATIVE_4.indirect(), PointerEncoding::RELATIVE);
            self.line(0, format_args!("\t.cfi_personality {}, {personality}", through_got.0));
            writeln!(self.text, "\t.cfi_lsda {}, ltmp.{global}.lsda", far.0);
        }
        let mut code = Vec::with_capacity(listing.code.len());
        for line in listing.code.split_inclusive(|&byte| byte == b'\n') {
            for_apple(self.description.machine, line, &mut code);
        }
        self.listing(&code, global);
        self.text.push(if has_rules { "\t.cfi_endproc\n" } else { "" });
        if function.holds_assembly {
            self.section = None;
            self.text.push(state);
        }

        if function.personality().is_some() {
            self.switch_to(self.companions.table(section, Table::Exceptions), 4)?;
            writeln!(self.text, "ltmp.{global}.lsda:");
            self.listing(&listing.lsda, global);
        }
        if !function.part(Part::JumpTables).is_empty() {
            self.switch_to(self.companions.table(section, Table::Jumps), 1)?;
            self.listing(&listing.jump_tables, global);
        }
        Ok(())
    }

    fn datum(&mut self, datum: &Datum) -> Result<(), Error> {
        if !self.switch_to(datum.section, datum.alignment)? {
            return Ok(());
        }
        datum.global.into_iter().for_each(|global| self.define(global, datum.section));
        let leading = Some(Piece::Zeros(datum.leading_zeros())).filter(|_| datum.is_prefix);
        for piece in leading.iter().chain(&self.object.pieces[datum.pieces.clone()]) {
            match piece {
                Piece::Bytes(range) => self.bytes(&self.object.data_bytes[range.clone()]),
                Piece::Zeros(count) => writeln!(self.text, "\t.space {count}"),
                Piece::Value(value) => self.value(value),
            }
        }
        Ok(())
    }

    fn bytes(&mut self, bytes: &[u8]) {
        for line in bytes.chunks(BYTES_PER_LINE) {
            self.text.push("\t.ascii ");
            crate::labels::push_string(&mut self.text, line);
            self.text.push("\n");
        }
    }

    fn value(&mut self, &Value { size, symbol, base, addend, .. }: &Value) {
        let directive = integer_directive(size);
        match base {
            Some(base) => {
                self.line(0, format_args!("\t{directive} {symbol}-{}", Sum(base, addend)))
            }
            None => self.line(0, format_args!("\t{directive} {}", Sum(symbol, addend))),
        }
    }

    fn debug_sections(&mut self) -> Result<(), Error> {
        let (debug, model) = (&self.object.debug, self.object.model);
        for section in debug.sections.iter().filter(|section| !section.bytes.is_empty()) {
            self.start(&section.header())?;
            let mut done = 0;
            for &(at, value) in &section.values {
                self.bytes(&section.bytes[done..at as usize]);
                let size = match debug.lower(model, value)? {
                    Lowered::Offset { offset, .. } => {
                        writeln!(self.text, "\t.long {offset}");
                        4
                    }
                    Lowered::Value(value) => {
                        self.value(&value);
                        value.size
                    }
                };
                done = at as usize + usize::from(size);
            }
            self.bytes(&section.bytes[done..]);
        }
        Ok(())
    }

    /// Those that take no room in a section.
    fn other_symbols(&mut self) {
        for (index, global) in (0..).zip(&self.object.globals) {
            let (symbol, is_weak) =
                (Symbol::Global(index), global.declaration.binding == Binding::Weak);
            match global.definition {
                Definition::Undefined if is_weak && self.is_named[index as usize] => {
                    self.line(0, format_args!("\t.weak_reference {symbol}"));
                }
                Definition::Undefined | Definition::Placed => {}
                Definition::Alias { target, offset, .. } => {
                    self.linkage(index, false);
                    if offset != 0 {
                        self.line(0, format_args!("\t.alt_entry {symbol}"));
                    }
                    self.line(0, format_args!("\t.set {symbol}, {}", Sum(target, offset)));
                }
                Definition::Absolute(value) => {
                    self.linkage(index, false);
                    self.line(0, format_args!("\t.set {symbol}, {value:#x}"));
                }
                Definition::Common { size, alignment } => {
                    self.linkage(index, false);
                    let shift = alignment.max(1).ilog2();
                    self.line(0, format_args!("\t.comm {symbol},{size},{shift}"));
                }
            }
        }
    }
}
