//! An object as text for `llvm-mc`.

use ir::{Error, Result};
use mc::object::{Lowered, Piece, PlacedFunction, Value};
use mc::text::{Sum, Token, tokens};
use mc::{GroupId, GroupKind, Symbol, Text};

use super::Contents;
use super::segments::{self, Segment, linker_name};
use super::symbols::{ABSOLUTE, Entry, HIDDEN, LOCAL, NO_STRIP, UNDEFINED, WEAK, What, Word};
use crate::fixups::OWN_EXCEPTION_TABLE;

const BYTES_PER_LINE: usize = 64;

struct Printer<'a> {
    contents: &'a Contents<'a>,
    text: Text,
}

/// A name, in quotes unless it is an identifier.
fn spelled(name: &[u8]) -> String {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"_.$".contains(byte);
    let text = String::from_utf8_lossy(name);
    let is_number =
        matches!(name, [] | [b'.'] | [b'0'..=b'9' | b'$', ..] | [b'.', b'0'..=b'9', ..]);
    if !is_number && name.iter().all(is_plain) { text.into_owned() } else { format!("\"{text}\"") }
}

pub(super) fn write(contents: &Contents) -> Result<Vec<u8>> {
    let Contents { object, symbols, segments, .. } = contents;
    let given =
        symbols.entries.iter().flat_map(|it| it.import.into_iter().chain([it.export]).flatten());
    let names = symbols.entries.iter().map(|entry| &*entry.name).chain(given.map(str::as_bytes));
    let names = names.chain(segments.all.iter().map(|it| &*it.name));
    // `llvm-mc` reads no escapes in a name.
    let is_unspeakable = |name: &&[u8]| {
        str::from_utf8(name).is_err()
            || name.iter().any(|byte| byte.is_ascii_control() || b"\"\\".contains(byte))
    };
    if let Some(name) = names.chain(object.groups.iter().map(|it| &*it.name)).find(is_unspeakable) {
        let message =
            format!("assembly for WebAssembly cannot spell the name `{}`", name.escape_ascii());
        return Err(Error::new(message).with_help("use -filetype=obj"));
    }
    let mut printer = Printer { contents, text: Text::default() };
    symbols.entries.iter().for_each(|entry| printer.declare(entry));
    object.functions.iter().for_each(|placed| printer.function(placed));
    segments.all.iter().for_each(|segment| printer.segment(segment));
    symbols.entries.iter().for_each(|entry| printer.alias(entry));
    for &(priority, symbol) in &contents.constructors {
        printer.section(format!(".init_array.{priority}").as_bytes(), "", None);
        let name = spelled(&symbols.entries[symbol as usize].name);
        writeln!(printer.text, "\t.p2align 2\n\t.int32 {name}");
    }
    printer.debug()?;
    for (name, bytes) in &contents.notes {
        printer.section(format!(".custom_section.{name}").as_bytes(), "", None);
        printer.bytes(bytes);
    }
    Ok(printer.text.0)
}

impl Printer<'_> {
    fn global(&self, global: u32) -> String {
        spelled(&linker_name(self.contents.object, global))
    }

    fn declare(&mut self, entry: &Entry) {
        let (name, types, text) =
            (spelled(&entry.name), &self.contents.symbols.types, &mut self.text);
        match entry.what {
            What::Function { ty, .. } => {
                writeln!(text, "\t.functype {name} {}", types[ty as usize])
            }
            What::Global { is_mutable: true } => writeln!(text, "\t.globaltype {name}, i32"),
            What::Global { .. } => writeln!(text, "\t.globaltype {name}, i32, immutable"),
            What::Tag { .. } => writeln!(text, "\t.tagtype {name} i32"),
            What::Table => writeln!(text, "\t.tabletype {name}, funcref"),
            What::Data(_) | What::Section(_) => {}
        }
        let is_global = entry.flags & (LOCAL | WEAK | UNDEFINED) == 0;
        let has = |flag| entry.flags & flag != 0;
        let marks = [
            (is_global, "globl"),
            (has(WEAK), "weak"),
            (has(HIDDEN), "hidden"),
            (has(NO_STRIP), "no_dead_strip"),
        ];
        marks.iter().filter(|mark| mark.0).for_each(|mark| writeln!(text, "\t.{} {name}", mark.1));
        let [module, field] = entry.import;
        for (directive, value) in
            [("import_module", module), ("import_name", field), ("export_name", entry.export)]
        {
            value
                .into_iter()
                .for_each(|it| writeln!(text, "\t.{directive} {name}, {}", spelled(it.as_bytes())));
        }
    }

    fn alias(&mut self, entry: &Entry) {
        let name = spelled(&entry.name);
        match (entry.alias, entry.what) {
            (Some((base, offset)), what) => {
                let base = spelled(&self.contents.symbols.entries[base as usize].name);
                writeln!(self.text, "{name} = {}", Sum(base, offset));
                if let What::Data(Some(place)) = what {
                    writeln!(self.text, "\t.size {name}, {}", place.size);
                }
            }
            (_, What::Data(Some(place))) if entry.flags & ABSOLUTE != 0 => {
                writeln!(self.text, "{name} = {}", place.offset);
            }
            _ => {}
        }
    }

    fn section(&mut self, name: &[u8], flags: &str, group: Option<GroupId>) {
        let group = group.map(|id| &self.contents.object.groups[id.0 as usize]);
        let name = spelled(name);
        match group.filter(|group| group.kind == GroupKind::Comdat) {
            Some(group) => writeln!(
                self.text,
                "\t.section {name},\"G{flags}\",@,{},comdat",
                spelled(&group.name)
            ),
            None => writeln!(self.text, "\t.section {name},\"{flags}\",@"),
        }
    }

    fn function(&mut self, placed: &PlacedFunction) {
        let Contents { object, symbols, .. } = self.contents;
        let section = [b".text.", &*linker_name(object, placed.global)].concat();
        self.section(&section, "", object.sections[placed.section.0 as usize].group);
        let name = self.global(placed.global);
        writeln!(self.text, "{name}:");
        for token in tokens(placed.function.text().map_or(&[], |listing| &listing.code)) {
            let piece = match token {
                Token::Plain(bytes) => String::from_utf8_lossy(bytes).into_owned(),
                Token::Global(global) => self.global(global),
                Token::Runtime(OWN_EXCEPTION_TABLE) => {
                    self.global(symbols.added.exception_tables[&placed.global])
                }
                Token::Runtime(name) => name.to_owned(),
                Token::InFunction(label) => format!(".L$F{}{label}", placed.global),
                _ => continue,
            };
            self.text.push(&piece);
        }
    }

    fn segment(&mut self, segment: &Segment) {
        let Contents { object, symbols, .. } = self.contents;
        let flags =
            [(segments::STRINGS, 'S'), (segments::THREAD_LOCAL, 'T'), (segments::RETAINED, 'R')];
        let flags: String =
            flags.iter().filter(|it| segment.flags & it.0 != 0).map(|it| it.1).collect();
        self.section(&segment.name, &flags, segment.group);
        for datum in segment.data.iter().map(|&(index, _)| &object.data[index]) {
            let name = datum.global.map(|global| self.global(global)).unwrap_or_default();
            writeln!(self.text, "\t.p2align {}\n{name}:", datum.alignment.ilog2());
            for at in datum.pieces.clone() {
                match object.pieces[at] {
                    Piece::Bytes(ref range) => self.bytes(&object.data_bytes[range.clone()]),
                    Piece::Zeros(count) => writeln!(self.text, "\t.skip {count}"),
                    Piece::Value(value) => match symbols.data[&at] {
                        Word::Number(number) => {
                            writeln!(self.text, "\t.int{} {number}", 8 * value.size)
                        }
                        Word::Relocated(_) => self.value(value),
                    },
                }
            }
            writeln!(self.text, "\t.size {name}, {}", datum.size);
        }
    }

    fn value(&mut self, Value { size, symbol, base, addend, .. }: Value) {
        let Contents { object, symbols, .. } = self.contents;
        let name = |symbol| match symbol {
            Symbol::Global(global) => self.global(global),
            // A point of debug information.
            Symbol::BlockAddress { function, block } => {
                let own = symbols.entries[symbols.of_global[function as usize] as usize].what;
                let What::Function { body: Some(body), .. } = own else {
                    return self.global(function);
                };
                let points = object.functions[body as usize].function.block_addresses();
                let label =
                    points.binary_search_by_key(&block, |it| it.0).map_or(0, |at| points[at].2);
                format!(".L$F{function}L{label}")
            }
            _ => object.describe(symbol),
        };
        let sum = base.into_iter().fold(name(symbol), |own, base| format!("{own}-{}", name(base)));
        writeln!(self.text, "\t.int{} {}", 8 * size, Sum(sum, addend));
    }

    fn bytes(&mut self, bytes: &[u8]) {
        for line in bytes.chunks(BYTES_PER_LINE) {
            self.text.push("\t.ascii \"");
            for &byte in line {
                match byte {
                    b' '..=b'~' if !b"\"\\".contains(&byte) => self.text.0.push(byte),
                    _ => write!(self.text, "\\{byte:03o}"),
                }
            }
            self.text.push("\"\n");
        }
    }

    fn debug(&mut self) -> Result<()> {
        let (debug, model) = (&self.contents.object.debug, self.contents.object.model);
        for section in debug.sections.iter().filter(|section| !section.bytes.is_empty()) {
            self.section(
                section.name.as_bytes(),
                if section.holds_strings { "S" } else { "" },
                None,
            );
            writeln!(self.text, ".L${}:", section.name);
            let mut done = 0;
            for &(at, value) in &section.values {
                self.bytes(&section.bytes[done..at as usize]);
                let size = match debug
                    .lower(model, value)
                    .map_err(|error| Error::new(error.to_string()))?
                {
                    Lowered::Offset { section, offset, .. } => {
                        writeln!(
                            self.text,
                            "\t.int32 .L${}+{offset}",
                            debug.sections[section].name
                        );
                        4
                    }
                    Lowered::Value(value) => {
                        self.value(value);
                        value.size
                    }
                };
                done = at as usize + usize::from(size);
            }
            self.bytes(&section.bytes[done..]);
        }
        Ok(())
    }
}
