//! Finds metadata by number, without building it.
//!
//! A block numbers its strings first and then its other records, and a function's numbers continue
//! the module's. A large module block has an index, so its nodes are never even stepped over.

use std::borrow::Cow;

use ir::debug::Table;
use ir::metadata::{Attachment, Item, Named};
use ir::{Constants, Module, Result, Value};
use smallvec::SmallVec;

use crate::abbreviation::Abbreviation;
use crate::debug;
use crate::metadata_records::*;
use crate::record::{Allowance, malformed};
use crate::stream::{Block, Operands, Span, Stream};

pub enum Metadata<'a> {
    String(&'a [u8]),
    /// A value number.
    Value(u64),
    /// The numbers of its first operands. `None` is null.
    Tuple(SmallVec<[Option<u64>; 4]>),
    Other,
}

/// What each number of a kind of attachment stands for.
#[derive(Default)]
pub struct Kinds(Vec<Attachment>);

impl Kinds {
    pub fn read(&mut self, block: &mut Block) -> Result<()> {
        let mut operands = Operands::default();
        while block.next_record()?.is_some() {
            let mut record = block.record(&mut operands)?;
            let number = u16::try_from(record.next()?);
            let number = number.map_err(|_| malformed("there are too many kinds of metadata"))?;
            let name: SmallVec<[u8; 32]> = record.rest().iter().map(|&byte| byte as u8).collect();
            self.0.resize(self.0.len().max(usize::from(number) + 1), Attachment::Inert);
            self.0[usize::from(number)] = Attachment::of_name(&name).unwrap_or(Attachment::Inert);
        }
        Ok(())
    }

    #[inline]
    pub fn get(&self, number: u64) -> Attachment {
        self.0.get(number as usize).copied().unwrap_or(Attachment::Inert)
    }
}

fn module_constant(constants: &Constants, number: u64) -> Item<'static> {
    match u32::try_from(number) {
        Ok(index @ ..=Value::MAX_INDEX) => {
            Item::of_constant(constants, Value::module_constant(index))
        }
        _ => Item::Other,
    }
}

/// The first `most` items of a node. `get` finds metadata by its number, with so many operands, and
/// `constant` finds a value.
pub fn items<'a>(
    node: u64,
    most: usize,
    mut get: impl FnMut(u64, usize) -> Result<Metadata<'a>>,
    constant: impl Fn(u64) -> Item<'a>,
) -> Result<SmallVec<[Item<'a>; 4]>> {
    let Metadata::Tuple(operands) = get(node, most)? else { return Ok(SmallVec::new()) };
    let item = |operand: Option<u64>| {
        Ok(match operand.map(|number| get(number, 0)).transpose()? {
            Some(Metadata::String(text)) => Item::String(Cow::Borrowed(text)),
            Some(Metadata::Value(number)) => constant(number),
            Some(Metadata::Tuple(_)) => operand.map_or(Item::Other, Item::Node),
            _ => Item::Other,
        })
    };
    operands.into_iter().map(item).collect()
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

/// The nodes that a module's block names or attaches.
#[derive(Default)]
struct Roots {
    named: Vec<(Named, u64)>,
    /// The value number, kind and node of each attachment of a variable or a declaration.
    attached: Vec<(u64, Attachment, u64)>,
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
        stream
            .open(span)
            .locate_errors(|block| self.scan(stream, span, &Kinds::default(), block).map(drop))
    }

    /// Also gives `module` what the metadata says of it and of its globals.
    pub fn read_for_module(
        &mut self,
        stream: &Stream<'a>,
        span: Span,
        kinds: &Kinds,
        module: &mut Module<'a>,
    ) -> Result<()> {
        stream.open(span).locate_errors(|block| {
            let roots = self.scan(stream, span, kinds, block)?;
            self.apply(&roots, &mut Allowance::for_input(span.bits()), module)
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

    fn apply(
        &self,
        roots: &Roots,
        allowance: &mut Allowance,
        module: &mut Module<'a>,
    ) -> Result<()> {
        // One long string can be named many times.
        let mut items_of = |node, most, constants: &Constants| {
            let constant = |number| module_constant(constants, number);
            let items = items(node, most, |number, most| self.get(number, most), constant)?;
            let length = |item: &Item| if let Item::String(text) = item { text.len() } else { 0 };
            allowance.spend(items.iter().map(length).sum(), "the strings of metadata")?;
            Result::Ok(items)
        };
        for &(named, node) in roots.named.iter().filter(|root| root.0 != Named::Units) {
            let items = items_of(node, Named::MOST_ITEMS, &module.constants)?;
            module.add_named(named, &items)?;
        }
        for &(number, kind, node) in &roots.attached {
            let Item::Global(id) = module_constant(&module.constants, number) else {
                return Err(malformed("an attachment's global is undefined"));
            };
            let items = items_of(node, Attachment::MOST_ITEMS, &module.constants)?;
            module.globals[id].attach(kind, &items).map_err(|error| module.blame(id, error))?;
        }
        if module.has_debug_version() {
            let units = roots.named.iter().filter(|root| root.0 == Named::Units);
            module.debug.units.extend(units.map(|root| debug::numbered(root.1)));
        }
        Ok(())
    }

    fn scan(
        &mut self,
        stream: &Stream<'a>,
        span: Span,
        kinds: &Kinds,
        block: &mut Block<'a, '_>,
    ) -> Result<Roots> {
        (self.bytes, self.span) = (stream.bytes, Some(span));
        let mut roots = Roots::default();
        let (mut named, mut operands) = (None, Operands::default());
        while let Some(code) = block.next_record()? {
            match code {
                STRINGS => self.read_strings(block)?,
                INDEX_OFFSET => self.read_index(block)?,
                NAME => named = Named::of_name(&block.text()?)?,
                NAMED_NODE => {
                    block.visit_operands(|node| roots.named.extend(named.map(|it| (it, node))))?;
                }
                GLOBAL_ATTACHMENT => {
                    if let [global, pairs @ ..] = block.record(&mut operands)?.rest() {
                        let pairs = pairs.as_chunks().0.iter();
                        let all = pairs.map(|&[kind, node]| (*global, kinds.get(kind), node));
                        roots.attached.extend(all.filter(|it| it.1.is_read(false, false)));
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
        Ok(roots)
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

    /// Of a tuple, it gives the first `most` operands. One long node can be asked for many times.
    pub fn get(&self, number: u64, most: usize) -> Result<Metadata<'a>> {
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
            Some(VALUE) => match block.peek_operands(2)?[..] {
                [_type, value] => Metadata::Value(value),
                _ => Metadata::Other,
            },
            Some(NODE | DISTINCT_NODE) => {
                let operands = block.peek_operands(most)?;
                Metadata::Tuple(operands.iter().map(|operand| operand.checked_sub(1)).collect())
            }
            _ => Metadata::Other,
        })
    }
}
