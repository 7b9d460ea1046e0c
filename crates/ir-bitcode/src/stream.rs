//! The bitstream: nested blocks of records, and the abbreviations that compress records.
//!
//! Each block states its length. So a [`Block`] reports a nested one as a [`Span`] and steps over
//! it, and the span can be opened later, on any thread, or never.

use ir::{Error, Position, Result};
use smallvec::SmallVec;

use crate::abbreviation::{Abbreviation, Field, ShortOperands, Tail};
use crate::bits::{Cursor, Window};
use crate::record::{Record, malformed};

pub mod block_id {
    pub const BLOCK_INFO: u32 = 0;
    pub const MODULE: u32 = 8;
    pub const ATTRIBUTE_LISTS: u32 = 9;
    pub const ATTRIBUTE_GROUPS: u32 = 10;
    pub const CONSTANTS: u32 = 11;
    pub const FUNCTION: u32 = 12;
    pub const IDENTIFICATION: u32 = 13;
    pub const METADATA: u32 = 15;
    pub const ATTACHMENTS: u32 = 16;
    pub const TYPES: u32 = 17;
    pub const BUNDLE_TAGS: u32 = 21;
    pub const ATTACHMENT_KINDS: u32 = 22;
    pub const STRING_TABLE: u32 = 23;
    pub const SYNC_SCOPES: u32 = 26;
}

const END_BLOCK: u64 = 0;
pub const ENTER_BLOCK: u64 = 1;
const DEFINE_ABBREVIATION: u64 = 2;
const UNABBREVIATED: u64 = 3;
const FIRST_ABBREVIATION: u64 = 4;

/// Where a block's contents lie. Its end is within the input.
#[derive(Clone, Copy)]
pub struct Span {
    pub id: u32,
    /// How many bits begin each entry.
    width: u32,
    pub start: u64,
    pub end: u64,
}

impl Span {
    /// Reads what follows [`ENTER_BLOCK`], and moves past the whole block.
    pub fn read(cursor: &mut Cursor, limit: u64) -> Result<Self> {
        let id = cursor.vbr(8).try_into().unwrap_or(u32::MAX);
        let width = cursor.vbr(4);
        cursor.align_to_word();
        let length = cursor.fixed(32) * 32;
        let start = cursor.position;
        cursor.position += length;
        if cursor.position > limit {
            return Err(malformed("a block is cut short"));
        }
        if !(2..=32).contains(&width) {
            return Err(malformed("a block has an invalid abbreviation width"));
        }
        Ok(Self { id, width: width as u32, start, end: cursor.position })
    }

    pub fn bits(self) -> u64 {
        self.end - self.start
    }
}

/// The input, with the abbreviations that all blocks of a kind begin with.
pub struct Stream<'a> {
    pub bytes: &'a [u8],
    /// By block id, for the blocks that this crate opens.
    abbreviations: [Vec<Abbreviation>; block_id::STRING_TABLE as usize + 1],
}

impl<'a> Stream<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, abbreviations: Default::default() }
    }

    pub fn open(&self, span: Span) -> Block<'a, '_> {
        let shared = self.abbreviations.get(span.id as usize).map_or(&[][..], Vec::as_slice);
        Block::new(self.bytes, span, shared)
    }

    /// Reads a BLOCKINFO block, whose abbreviations belong to the block id that it last named.
    pub fn read_block_info(&mut self, span: Span) -> Result<()> {
        const SET_BLOCK_ID: u32 = 1;
        let mut target = usize::MAX;
        let mut operands = Operands::default();
        Block::new(self.bytes, span, &[]).locate_errors(|block| {
            loop {
                let entry = block.next()?;
                let defined = std::mem::take(&mut block.local);
                if let Some(list) = self.abbreviations.get_mut(target) {
                    list.extend(defined);
                }
                match entry {
                    Entry::End => return Ok(()),
                    Entry::Block(_) => {}
                    Entry::Record(SET_BLOCK_ID) => {
                        target = block.record(&mut operands)?.index()?;
                    }
                    Entry::Record(_) => block.skip_operands()?,
                }
            }
        })
    }
}

pub enum Entry {
    End,
    Block(Span),
    /// A record's code. The caller reads or skips the operands before it asks for the next entry.
    Record(u32),
}

/// Where a record's operands are decoded to.
#[derive(Default)]
pub struct Operands {
    short: ShortOperands,
    long: Vec<u64>,
}

/// An open block.
pub struct Block<'a, 's> {
    cursor: Cursor<'a>,
    span: Span,
    shared: &'s [Abbreviation],
    local: Vec<Abbreviation>,
    /// Where the current entry starts.
    entry_start: u64,
    /// The abbreviation id of the current record.
    format: u64,
}

impl<'a, 's> Block<'a, 's> {
    pub fn new(bytes: &'a [u8], span: Span, shared: &'s [Abbreviation]) -> Self {
        let cursor = Cursor { bytes, position: span.start };
        Self { cursor, span, shared, local: Vec::new(), entry_start: span.start, format: 0 }
    }

    /// Runs `read`, and gives its error the position of the entry at which it stopped.
    #[inline]
    pub fn locate_errors<T>(mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        read(&mut self).map_err(|error| error.at(Position::Bit(self.entry_start)))
    }

    pub fn entry_start(&self) -> u64 {
        self.entry_start
    }

    pub fn position(&self) -> u64 {
        self.cursor.position
    }

    /// Every abbreviation so far, with which to open the block again at any record.
    pub fn abbreviations(&self) -> impl Iterator<Item = &Abbreviation> {
        self.shared.iter().chain(&self.local)
    }

    #[inline(always)]
    pub fn next(&mut self) -> Result<Entry> {
        loop {
            let mut cursor = self.cursor;
            self.entry_start = cursor.position;
            self.format = cursor.fixed(self.span.width);
            let code = match self.format {
                UNABBREVIATED => cursor.vbr6(),
                FIRST_ABBREVIATION.. => match self.abbreviation()?.code {
                    Field::Plain { literal, width: 0, .. } => literal,
                    field => field.read(&mut cursor),
                },
                _ => {
                    self.cursor.position = cursor.position;
                    match self.structure()? {
                        Some(entry) => return Ok(entry),
                        None => continue,
                    }
                }
            };
            self.cursor.position = cursor.position;
            return Ok(Entry::Record(code.try_into().unwrap_or(u32::MAX)));
        }
    }

    /// The code of the next record, passing over nested blocks.
    pub fn next_record(&mut self) -> Result<Option<u32>> {
        loop {
            match self.next()? {
                Entry::End => return Ok(None),
                Entry::Block(_) => {}
                Entry::Record(code) => return Ok(Some(code)),
            }
        }
    }

    /// The code of the record that starts exactly at `position`, if one does.
    pub fn record_at(&mut self, position: u64) -> Result<Option<u32>> {
        if !(self.span.start..self.span.end).contains(&position) {
            return Err(malformed("an offset points outside its block"));
        }
        self.cursor.position = position;
        if { self.cursor }.fixed(self.span.width) < UNABBREVIATED {
            return Ok(None);
        }
        self.next_record()
    }

    /// Reads an entry that is not a record.
    #[inline(never)]
    fn structure(&mut self) -> Result<Option<Entry>> {
        match self.format {
            END_BLOCK => {
                self.cursor.align_to_word();
                if self.cursor.position != self.span.end {
                    return Err(malformed("a block does not end where its length says"));
                }
                Ok(Some(Entry::End))
            }
            DEFINE_ABBREVIATION => {
                self.local.push(Abbreviation::read(&mut self.cursor)?);
                if self.cursor.position > self.span.end {
                    return Err(overrun());
                }
                Ok(None)
            }
            _ => Ok(Some(Entry::Block(Span::read(&mut self.cursor, self.span.end)?))),
        }
    }

    #[inline(always)]
    fn abbreviation(&self) -> Result<&Abbreviation> {
        if self.format == UNABBREVIATED {
            return Ok(Abbreviation::NONE);
        }
        let index = self.format.wrapping_sub(FIRST_ABBREVIATION) as usize;
        (self.shared.get(index).or_else(|| self.local.get(index - self.shared.len())))
            .ok_or_else(|| malformed("a record uses an undefined abbreviation"))
    }

    /// Visits the operands of the current record, and returns its blob, if it has one.
    #[inline(always)]
    pub fn visit_operands(&mut self, mut visit: impl FnMut(u64)) -> Result<&'a [u8]> {
        let (mut cursor, end) = (self.cursor, self.span.end);
        let mut blob: &[u8] = &[];
        let abbreviation = self.abbreviation()?;
        for field in &abbreviation.fields {
            visit(field.read(&mut cursor));
        }
        // Each element takes at least one bit, which bounds both time and memory.
        let read_length = |cursor: &mut Cursor| match cursor.vbr6() {
            length if length <= end.saturating_sub(cursor.position) => Ok(length),
            _ => Err(overrun()),
        };
        match abbreviation.tail {
            Tail::None => {}
            Tail::Array(Field::Vbr6) => {
                (0..read_length(&mut cursor)?).for_each(|_| visit(cursor.vbr6()));
            }
            Tail::Array(Field::Plain { width, more_bit: 0, .. }) => {
                (0..read_length(&mut cursor)?).for_each(|_| visit(cursor.fixed(width)));
            }
            Tail::Array(field) => {
                (0..read_length(&mut cursor)?).for_each(|_| visit(field.read(&mut cursor)));
            }
            Tail::Blob => {
                let length = read_length(&mut cursor)?;
                cursor.align_to_word();
                let rest = cursor.bytes.get((cursor.position / 8) as usize..);
                blob = rest.and_then(|rest| rest.get(..length as usize)).ok_or_else(overrun)?;
                cursor.position += length * 8;
                cursor.align_to_word();
            }
        }
        if cursor.position > end {
            return Err(overrun());
        }
        self.cursor.position = cursor.position;
        Ok(blob)
    }

    /// The first `most` operands of the current record. It does not move past the record.
    pub fn peek_operands(&self, most: usize) -> Result<SmallVec<[u64; 8]>> {
        let (abbreviation, mut cursor) = (self.abbreviation()?, self.cursor);
        let fields = abbreviation.fields.iter().take(most);
        let mut operands: SmallVec<_> = fields.map(|field| field.read(&mut cursor)).collect();
        if let Tail::Array(field) = abbreviation.tail {
            let count = cursor.vbr6().min((most - operands.len()) as u64);
            operands.extend((0..count).map(|_| field.read(&mut cursor)));
        }
        if cursor.position > self.span.end { Err(overrun()) } else { Ok(operands) }
    }

    pub fn skip_operands(&mut self) -> Result<()> {
        self.visit_operands(|_| {}).map(drop)
    }

    /// Decodes the operands of the current record into `buffer`.
    #[inline(always)]
    pub fn record<'r>(&mut self, buffer: &'r mut Operands) -> Result<Record<'r>> {
        let abbreviation = self.abbreviation()?;
        if let Some(mut window) = Window::at(self.cursor)
            && let Some(count) = abbreviation.read_short(&mut window, &mut buffer.short)
            && window.position() <= self.span.end
        {
            self.cursor.position = window.position();
            return Ok(Record::new(&buffer.short[..count]));
        }
        self.long_record(&mut buffer.long)
    }

    #[inline(never)]
    fn long_record<'r>(&mut self, buffer: &'r mut Vec<u64>) -> Result<Record<'r>> {
        buffer.clear();
        self.visit_operands(|operand| buffer.push(operand))?;
        Ok(Record::new(buffer))
    }

    /// The current record as a string, with one byte in each operand.
    pub fn text(&mut self) -> Result<Vec<u8>> {
        let mut text = Vec::new();
        self.visit_operands(|byte| text.push(byte as u8))?;
        Ok(text)
    }
}

#[cold]
fn overrun() -> Error {
    malformed("a record runs past the end of its block")
}
