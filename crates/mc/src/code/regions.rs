//! Windows's unwind data. A function is one or more *regions*: its body, and its funclets.
//!
//! Each region gets a record in [`Part::Exceptions`], which is `.xdata`: the steps of its prologue,
//! then any handler and that routine's data. Words that all handlers share come last. Its entry in
//! [`Part::Unwind`], which is `.pdata`, has the addresses of its start, its end and that record.

use super::CodeBuffer;
use super::function::Listing;
use super::unwind::CallSite;
use crate::error::Error;
use crate::fixup::{DataFixup, Fixup, Part, Target};
use crate::symbol::{Label, Symbol};
use crate::text::{Sum, Text};
use crate::unwind::{ExceptionTable, LsdaWriter, windows};

/// 32 bits of a handler's data. An address is measured from the start of the image.
#[derive(Clone, Copy, Debug)]
pub enum Word {
    Number(u32),
    Symbol(Symbol),
    /// The address so many bytes after a label.
    Code(Label, u8),
    /// The same place, from the start of the function.
    Offset(Label, u8),
    /// The address of the shared word that has this index.
    Shared(u32),
}

#[derive(Clone)]
pub(super) struct Region {
    start: Label,
    /// The index of its first unwind step.
    first_step: usize,
    /// Its handler and that routine's data, or nothing.
    words: Vec<Word>,
    /// Where its record starts in the part.
    record: u32,
}

/// A part that is being appended, with its text.
struct Appender {
    part: Part,
    start: usize,
    text: Text,
    address: DataFixup,
    /// The label of the function's start, after which those of its data are named.
    function: Label,
    /// The fixups that name a shared word, whose place is known last.
    shared_uses: Vec<usize>,
}

impl CodeBuffer {
    /// Ends the current region, and starts another with the next instruction.
    pub fn start_region(&mut self) {
        let (start, first_step) = (self.here(), self.unwind_steps.len());
        self.regions.push(Region { start, first_step, words: Vec::new(), record: 0 });
    }

    pub fn region_starts(&self) -> Vec<Label> {
        self.regions.iter().map(|region| region.start).collect()
    }

    /// For a function whose handlers do not read an [`ExceptionTable`].
    pub fn take_call_sites(&mut self) -> Vec<CallSite> {
        std::mem::take(&mut self.call_sites)
    }

    /// Has an unwinder call `routine` for a region, and hand it `data`.
    pub fn set_handler(&mut self, region: usize, routine: Symbol, mut data: Vec<Word>) {
        data.insert(0, Word::Symbol(routine));
        self.regions[region].words = data;
    }

    pub fn set_shared_words(&mut self, words: Vec<Word>) {
        self.shared_words = words;
    }

    /// Appends both parts, and returns the offset between them. `end` is the end of the code.
    pub(super) fn append_regions(
        &mut self,
        address: DataFixup,
        (exceptions, end): (Option<&ExceptionTable>, Label),
        listing: &mut Listing,
    ) -> Result<u32, Error> {
        if let Some(personality) = exceptions.and_then(ExceptionTable::personality) {
            self.set_handler(0, personality, Vec::new());
        }
        let mut regions = std::mem::take(&mut self.regions);
        let (part, start, function) = (Part::Exceptions, self.bytes.len(), regions[0].start);
        let (text, shared_uses) = Default::default();
        let mut out = Appender { part, start, text, address, function, shared_uses };
        for index in 0..regions.len() {
            let last = regions.get(index + 1).map_or(self.unwind_steps.len(), |it| it.first_step);
            regions[index].record = (self.bytes.len() - start) as u32;
            self.append_record(&regions[index], last, &mut out)?;
        }
        if let Some(table) = exceptions {
            self.append_lsda(table, (function, end), &mut out)?;
        }
        self.append_shared_words(&mut out)?;
        listing.lsda = std::mem::take(&mut out.text).0.into();

        (out.part, out.start) = (Part::Unwind, self.bytes.len());
        for (index, region) in regions.iter().enumerate() {
            let end = regions.get(index + 1).map_or(end, |next| next.start);
            self.append_word(Word::Code(region.start, 0), &mut out)?;
            self.append_word(Word::Code(end, 0), &mut out)?;
            let name = format_args!("{}_record", region.start);
            self.append_address(Target::Exceptions(region.record), 0, name, &mut out);
        }
        (listing.index, self.regions) = (out.text.0.into(), regions);
        Ok(out.start as u32)
    }

    fn append_record(
        &mut self,
        region: &Region,
        last: usize,
        out: &mut Appender,
    ) -> Result<(), Error> {
        let (start, record) = (self.offset_of(region.start)?, self.bytes.len());
        let steps = self.unwind_steps[region.first_step..last].iter();
        let steps = steps.map(|&(at, step)| (at.resolve(&self.scratch.growth) - start, step));
        windows::encode(steps, !region.words.is_empty(), &mut self.bytes)?;
        if self.start.listing {
            let bytes: Vec<_> = self.bytes[record..].iter().map(|it| format!("{it:#x}")).collect();
            writeln!(out.text, "{}_record:\n\t.byte {}", region.start, bytes.join(", "));
        }
        region.words.iter().try_for_each(|&word| self.append_word(word, out))
    }

    fn append_lsda(
        &mut self,
        table: &ExceptionTable,
        bounds: (Label, Label),
        out: &mut Appender,
    ) -> Result<(), Error> {
        self.collect_sites(bounds)?;
        let model = self.model;
        let writer = LsdaWriter::new(table, model.pointer_size, model.endian, model.unwinding);
        let super::Scratch { sites, opcodes, fixups, .. } = &mut self.scratch;
        writer.encode(sites, opcodes, &mut self.bytes, out.start, fixups)?;
        if self.start.listing {
            out.text.0.extend(writer.text(sites, bounds.0).0);
        }
        Ok(())
    }

    fn append_shared_words(&mut self, out: &mut Appender) -> Result<(), Error> {
        let (words, first) = (std::mem::take(&mut self.shared_words), self.bytes.len() - out.start);
        if self.start.listing && !words.is_empty() {
            writeln!(out.text, "{}_shared:", out.function);
        }
        words.into_iter().try_for_each(|word| self.append_word(word, out))?;
        for index in out.shared_uses.drain(..) {
            self.scratch.fixups[index].target = Target::Exceptions(first as u32);
        }
        Ok(())
    }

    #[inline]
    fn append_word(&mut self, word: Word, out: &mut Appender) -> Result<(), Error> {
        let function = out.function;
        match word {
            Word::Number(number) => self.append_number(number, number as i32, out),
            Word::Offset(label, more) => {
                let text = format_args!("{}-{function}", Sum(label, more.into()));
                self.append_number(self.offset_of(label)? + u32::from(more), text, out);
            }
            Word::Symbol(symbol) => self.append_address(Target::Symbol(symbol), 0, symbol, out),
            Word::Code(label, more) => {
                self.append_address(Target::Code(self.offset_of(label)?), more.into(), label, out);
            }
            Word::Shared(index) => {
                out.shared_uses.push(self.scratch.fixups.len());
                let name = format_args!("{function}_shared");
                self.append_address(Target::None, 4 * i64::from(index), name, out);
            }
        }
        Ok(())
    }

    fn append_number(&mut self, number: u32, text: impl std::fmt::Display, out: &mut Appender) {
        self.put32(number);
        if self.start.listing {
            writeln!(out.text, "\t.long {text}");
        }
    }

    #[inline]
    fn append_address(
        &mut self,
        target: Target,
        addend: i64,
        name: impl std::fmt::Display,
        out: &mut Appender,
    ) {
        let (offset, kind) = ((self.bytes.len() - out.start) as u32, out.address.kind);
        self.scratch.fixups.push(Fixup { offset, kind, part: out.part, addend, target });
        self.put32(0);
        if self.start.listing {
            out.text.push("\t");
            out.text.push_relocated(out.address, name, addend, None);
            out.text.push("\n");
        }
    }
}
