//! Finds metadata by number, without building it.
//!
//! A block numbers its strings first and then its other records, and a function's numbers continue
//! the module's. A large module block has an index, so its nodes are never even stepped over.

use std::borrow::Cow;

use ir::debug::Table;
use ir::{Constant, Flag, Module, Result, Value};

use crate::abbreviation::Abbreviation;
use crate::bits::Cursor;
use crate::debug;
use crate::record::{Allowance, malformed};
use crate::stream::{Block, Operands, Span, Stream};

pub const VALUE: u32 = 2;
pub const NODE: u32 = 3;
pub const NAME: u32 = 4;
pub const DISTINCT_NODE: u32 = 5;
pub const KIND: u32 = 6;
pub const NAMED_NODE: u32 = 10;
pub const STRINGS: u32 = 35;
pub const GLOBAL_ATTACHMENT: u32 = 36;
pub const INDEX_OFFSET: u32 = 38;
pub const INDEX: u32 = 39;

/// Kinds of attachment, whose numbers LLVM fixes.
const ASSOCIATED: u64 = 22;
const EXCLUDE: u64 = 33;

pub enum Metadata<'a> {
    String(&'a [u8]),
    /// A value number.
    Value(u64),
    /// A tuple of at most four operands: their count, and the numbers of those that are not null.
    Tuple(usize, [Option<u64>; 4]),
    Other,
}

#[derive(Default)]
pub struct MetadataTable<'a> {
    bytes: &'a [u8],
    span: Option<Span>,
    abbreviations: Vec<Abbreviation>,
    characters: &'a [u8],
    /// Where each string ends in `characters`.
    string_ends: Vec<u32>,
    /// Where each record starts.
    records: Vec<u64>,
}

/// The operands of the named metadata that matters to code generation.
#[derive(Default)]
struct Named {
    flags: Vec<u64>,
    idents: Vec<u64>,
    units: Vec<u64>,
    /// The value number, kind and node of each attachment that moves a variable.
    placements: Vec<[u64; 3]>,
}

impl<'a> MetadataTable<'a> {
    pub fn len(&self) -> u64 {
        (self.string_ends.len() + self.records.len()) as u64
    }

    pub fn clear(&mut self) {
        self.span = None;
        self.abbreviations.clear();
        self.string_ends.clear();
        self.records.clear();
    }

    pub fn read_for_function(&mut self, stream: &Stream<'a>, span: Span) -> Result<()> {
        stream.open(span).locate_errors(|block| self.scan(stream, span, block).map(drop))
    }

    /// Also gives `module` its flags, idents and debug information.
    pub fn read_for_module(
        &mut self,
        stream: &Stream<'a>,
        span: Span,
        module: &mut Module<'a>,
    ) -> Result<()> {
        stream.open(span).locate_errors(|block| {
            let named = self.scan(stream, span, block)?;
            let mut allowance = Allowance::for_input(span.bits());
            for node in named.idents {
                if let Metadata::Tuple(1, [Some(text), ..]) = self.get(node)?
                    && let Metadata::String(text) = self.get(text)?
                {
                    module.idents.push(Cow::Borrowed(text));
                }
            }
            for placement in named.placements {
                self.place(placement, module)?;
            }
            for node in named.flags {
                let flag = self.flag(node, module, &mut allowance)?;
                module.flags.extend(flag);
            }
            if module.int_flag("Debug Info Version") == ir::debug::VERSION {
                module.debug.units.extend(named.units.into_iter().map(debug::numbered));
            }
            Ok(())
        })?;
        if !module.debug.is_present() {
            return Ok(());
        }
        let Module { debug, types, constants, .. } = module;
        let push_value = |table: &mut Table, number: u64| {
            match usize::try_from(number).ok().filter(|&index| index < constants.entries.len()) {
                Some(index) => table.push_constant(types, constants, index),
                None => table.reserve(),
            };
        };
        let attach = |global, node| debug.attachments.push((global, node));
        let tables = (&Table::default(), &mut debug.nodes);
        stream.open(span).locate_errors(|block| {
            debug::read_nodes(block, &mut Operands::default(), tables, push_value, attach)
        })
    }

    fn place(&self, [number, kind, node]: [u64; 3], module: &mut Module) -> Result<()> {
        let global = |number: u64| {
            let index = u32::try_from(number).ok().filter(|&index| index <= Value::MAX_INDEX)?;
            module.constants.global(Value::module_constant(index))
        };
        let id = global(number).ok_or_else(|| malformed("an attachment's global is undefined"))?;
        match (kind, self.get(node)?) {
            (EXCLUDE, Metadata::Tuple(0, _)) => module.globals[id].is_excluded = true,
            (ASSOCIATED, Metadata::Tuple(1, [Some(value), ..])) => {
                if let Metadata::Value(number) = self.get(value)? {
                    module.globals[id].associated = global(number);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn flag(
        &self,
        node: u64,
        module: &Module,
        allowance: &mut Allowance,
    ) -> Result<Option<(Box<str>, Flag)>> {
        let Metadata::Tuple(3, [_behavior, Some(key), Some(value), _]) = self.get(node)? else {
            return Ok(None);
        };
        let Metadata::String(key) = self.get(key)? else { return Ok(None) };
        let mut copy = |text: &[u8]| -> Result<Box<str>> {
            allowance.spend(text.len(), "module flags")?;
            Ok(String::from_utf8_lossy(text).into())
        };
        let flag = match self.get(value)? {
            Metadata::String(text) => Flag::String(copy(text)?),
            Metadata::Value(number) => match module.constants.entries.get(number as usize) {
                Some(&(_, Constant::Bits(bits))) => Flag::Int(bits),
                _ => return Ok(None),
            },
            _ => return Ok(None),
        };
        Ok(Some((copy(key)?, flag)))
    }

    fn scan(
        &mut self,
        stream: &Stream<'a>,
        span: Span,
        block: &mut Block<'a, '_>,
    ) -> Result<Named> {
        (self.bytes, self.span) = (stream.bytes, Some(span));
        let mut named = Named::default();
        let (mut name, mut operands) = (Vec::new(), Operands::default());
        while let Some(code) = block.next_record()? {
            match code {
                STRINGS => self.read_strings(block)?,
                INDEX_OFFSET => self.read_index(block)?,
                NAME => name = block.text()?,
                NAMED_NODE => {
                    block.visit_operands(|node| match &name[..] {
                        b"llvm.module.flags" => named.flags.push(node),
                        b"llvm.ident" => named.idents.push(node),
                        b"llvm.dbg.cu" => named.units.push(node),
                        _ => {}
                    })?;
                }
                GLOBAL_ATTACHMENT => {
                    if let [global, pairs @ ..] = block.record(&mut operands)?.rest() {
                        let pairs = pairs.as_chunks().0.iter();
                        let pairs = pairs.filter(|[kind, _]| matches!(*kind, ASSOCIATED | EXCLUDE));
                        named.placements.extend(pairs.map(|&[kind, node]| [*global, kind, node]));
                    }
                }
                KIND | INDEX => block.skip_operands()?,
                _ => {
                    self.records.push(block.entry_start());
                    block.skip_operands()?;
                }
            }
        }
        self.abbreviations.extend(block.abbreviations().cloned());
        Ok(named)
    }

    fn read_strings(&mut self, block: &mut Block<'a, '_>) -> Result<()> {
        if self.len() != 0 {
            return Err(invalid_strings());
        }
        let mut end = 0;
        self.characters = visit_strings(block, |text| {
            end += text.len() as u32;
            self.string_ends.push(end);
        })?;
        Ok(())
    }

    /// Jumps over the nodes to their index, which has the distance from each to the next.
    fn read_index(&mut self, block: &mut Block) -> Result<()> {
        let (_, [low, high], _) = leading_operands(block)?;
        let mut position = block.position();
        if block.record_at(position.saturating_add(high << 32 | low))? != Some(INDEX) {
            return Err(malformed("the metadata index is missing"));
        }
        block.visit_operands(|distance| {
            position = position.saturating_add(distance);
            self.records.push(position);
        })?;
        Ok(())
    }

    pub fn get(&self, number: u64) -> Result<Metadata<'a>> {
        let Some(span) = self.span.filter(|_| number < self.len()) else {
            return Err(malformed("a metadata number is out of range"));
        };
        let index = number as usize;
        if let Some(&end) = self.string_ends.get(index) {
            let start = index.checked_sub(1).map_or(0, |before| self.string_ends[before]);
            return Ok(Metadata::String(&self.characters[start as usize..end as usize]));
        }
        let mut block = Block::new(self.bytes, span, &self.abbreviations);
        Ok(match block.record_at(self.records[index - self.string_ends.len()])? {
            // Nothing that matters is longer, and one long node can be asked for many times.
            Some(_) if block.array_length()? > 4 => Metadata::Other,
            Some(VALUE) => {
                let (_, [_type, value], _) = leading_operands(&mut block)?;
                Metadata::Value(value)
            }
            Some(NODE | DISTINCT_NODE) => {
                let (count, operands, _) = leading_operands(&mut block)?;
                Metadata::Tuple(count, operands.map(|operand| operand.checked_sub(1)))
            }
            _ => Metadata::Other,
        })
    }
}

/// Visits each string of the record, and returns them all. The blob has a bit string of lengths,
/// and then the characters.
pub fn visit_strings<'a>(
    block: &mut Block<'a, '_>,
    mut visit: impl FnMut(&'a [u8]),
) -> Result<&'a [u8]> {
    let (_, [count, offset], blob) = leading_operands(block)?;
    let (lengths, characters) = (usize::try_from(offset).ok())
        .and_then(|offset| blob.split_at_checked(offset))
        .filter(|_| count <= offset * 8 / 6)
        .ok_or_else(invalid_strings)?;
    let (mut cursor, mut rest) = (Cursor { bytes: lengths, position: 0 }, characters);
    for _ in 0..count {
        let length = cursor.vbr6().try_into().unwrap_or(usize::MAX);
        visit(rest.split_off(..length).ok_or_else(invalid_strings)?);
    }
    if cursor.position > offset * 8 {
        return Err(invalid_strings());
    }
    Ok(characters)
}

fn invalid_strings() -> ir::Error {
    malformed("the metadata strings are invalid")
}

/// The count of a record's operands, the first `N` of them padded with zeros, and its blob.
fn leading_operands<'a, const N: usize>(
    block: &mut Block<'a, '_>,
) -> Result<(usize, [u64; N], &'a [u8])> {
    let (mut count, mut operands) = (0, [0; N]);
    let blob = block.visit_operands(|operand| {
        if let Some(slot) = operands.get_mut(count) {
            *slot = operand;
        }
        count += 1;
    })?;
    Ok((count, operands, blob))
}
