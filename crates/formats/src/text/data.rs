//! Variables, aliases and common symbols as text.

use mc::object::{Datum, Definition, Piece, Value};
use mc::text::Sum;
use mc::{Error, Text, integer_directive};

use super::names::push_quoted;
use super::printer::Printer;
use crate::labels::push_string;

const BYTES_PER_LINE: usize = 64;

impl Printer<'_> {
    pub fn datum(&mut self, datum: &Datum) -> Result<(), Error> {
        let object = self.object;
        self.switch_to(datum.section);
        self.align(datum.alignment);
        if datum.leading_zeros() > 0 {
            writeln!(self.text, "\t.zero {}", datum.leading_zeros());
        }
        if let Some(global) = datum.global {
            self.begin_definition(global)?;
            self.with_label("", global, ":\n");
        }
        for piece in &object.pieces[datum.pieces.clone()] {
            match piece {
                Piece::Bytes(range) => self.bytes(&object.data_bytes[range.clone()]),
                Piece::Zeros(count) => writeln!(self.text, "\t.zero {count}"),
                Piece::Value(value) => self.expand(0, |text| push_value(text, value)),
            }
        }
        if let Some(global) = datum.global {
            self.size(global, Some(datum.size));
            self.end_definition(global);
        }
        Ok(())
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        for line in bytes.chunks(BYTES_PER_LINE) {
            if line.iter().all(|&byte| byte == 0) {
                writeln!(self.text, "\t.zero {}", line.len());
            } else {
                self.string(".ascii", line);
            }
        }
    }

    /// Writes a directive whose operand is a string.
    pub fn string(&mut self, directive: &str, bytes: &[u8]) {
        write!(self.text, "\t{directive} ");
        push_string(&mut self.text, bytes);
        self.text.push("\n");
    }

    /// Defines the globals that take no room in a section: `all`, or those that the text names.
    pub fn other_definitions(&mut self, all: bool) -> Result<(), Error> {
        for (index, global) in self.object.globals.iter().enumerate() {
            let index = index as u32;
            match global.definition {
                _ if !all && !self.named[index as usize] => {}
                Definition::Undefined | Definition::Placed => {}
                Definition::Alias { target, offset, size } => {
                    self.begin_definition(index)?;
                    self.with_label("\t.set ", index, ", ");
                    self.expand(0, |text| writeln!(text, "{}", Sum(target, offset)));
                    if size.is_some() {
                        self.size(index, size);
                    }
                    self.end_definition(index);
                }
                Definition::Absolute(value) => {
                    self.begin_definition(index)?;
                    self.with_label("\t.set ", index, format_args!(", {value:#x}\n"));
                    self.end_definition(index);
                }
                Definition::Common { size, alignment } => {
                    self.defined[index as usize] = true;
                    self.linkage(index)?;
                    self.text.push("\t.comm ");
                    push_quoted(&mut self.text, &global.declaration.name);
                    let (bytes, is_log2) = (alignment.max(1), self.coff.is_some());
                    writeln!(
                        self.text,
                        ",{size},{}",
                        if is_log2 { bytes.ilog2().into() } else { bytes }
                    );
                }
            }
        }
        Ok(())
    }
}

pub(crate) fn push_value(text: &mut Text, value: &Value) {
    let Value { size, symbol, base, addend, fixup } = *value;
    text.push("\t");
    match fixup {
        Some(fixup) => text.push_relocated(fixup, symbol, addend, base),
        None => {
            let base = base.expect("only a difference has no fixup");
            write!(text, "{} {symbol}-{}", integer_directive(size), Sum(base, addend));
        }
    }
    text.push("\n");
}
