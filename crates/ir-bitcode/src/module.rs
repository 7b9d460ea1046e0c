//! The module block.

use std::borrow::Cow;
use std::sync::OnceLock;

use ir::{Error, GlobalKind, Module, Result};

use crate::attributes::AttributeTable;
use crate::constants::{ConstantReader, Owner};
use crate::container::Container;
use crate::globals::{self, GlobalReader};
use crate::metadata::{Kinds, MetadataTable};
use crate::record::{Allowance, malformed, unknown};
use crate::stream::{Block, Entry, Operands, Span, Stream, block_id};
use crate::tables::{BodyPlace, Tables};
use crate::types::TypeTable;

const VERSION: u32 = 1;
const TRIPLE: u32 = 2;
const DATA_LAYOUT: u32 = 3;
const ASSEMBLY: u32 = 4;
const SECTION_NAME: u32 = 5;
const COLLECTOR_NAME: u32 = 11;
const COMDAT: u32 = 12;
const SYMBOL_TABLE_OFFSET: u32 = 13;
const SOURCE_FILENAME: u32 = 16;
const HASH: u32 = 17;

/// The version with relative value numbers and a string table, which began with LLVM 5.
const KNOWN_VERSION: u64 = 2;

/// About how many bits an instruction takes.
const INSTRUCTION_BITS: u64 = 64;

pub fn read<'a>(container: &Container<'a>, keeps_hints: bool) -> Result<(Module<'a>, Tables<'a>)> {
    let mut reader = ModuleReader {
        module: Module { keeps_hints, ..Module::default() },
        tables: Tables {
            stream: Stream::new(container.bytes),
            producer: container.producer.clone(),
            types: TypeTable::default(),
            attributes: AttributeTable::default(),
            metadata: MetadataTable::default(),
            kinds: Kinds::default(),
            bundle_tags: Vec::new(),
            sync_scopes: Vec::new(),
            stack_space: 0,
            constant_depths: Vec::new(),
            bodies: Vec::new(),
        },
        globals: GlobalReader::new(
            container.strings,
            Allowance::for_input(container.module.bits()),
        ),
        bodies: Vec::new(),
        constants: None,
        metadata: None,
    };
    Block::new(container.bytes, container.module, &[]).locate_errors(|block| reader.read(block))?;
    Ok((reader.module, reader.tables))
}

struct ModuleReader<'a> {
    module: Module<'a>,
    tables: Tables<'a>,
    globals: GlobalReader<'a>,
    bodies: Vec<Span>,
    /// Read after the bodies are found, because a `blockaddress` is checked against its function.
    constants: Option<Span>,
    metadata: Option<Span>,
}

impl<'a> ModuleReader<'a> {
    fn read(&mut self, block: &mut Block<'a, '_>) -> Result<()> {
        let mut operands = Operands::default();
        loop {
            match block.next()? {
                Entry::End => break,
                Entry::Block(span) => self.nested_block(span)?,
                Entry::Record(code) => self.record(code, block, &mut operands)?,
            }
        }
        self.assign_bodies()?;
        self.read_constants()?;
        if let Some(span) = self.metadata {
            let Tables { stream, metadata, kinds, .. } = &mut self.tables;
            metadata.read_for_module(stream, span, kinds, &mut self.module)?;
        }
        Ok(())
    }

    fn record(&mut self, code: u32, block: &mut Block, operands: &mut Operands) -> Result<()> {
        let module = &mut self.module;
        match code {
            VERSION => match block.record(operands)?.next()? {
                KNOWN_VERSION => {}
                0..KNOWN_VERSION => return Err(Error::new("the bitcode has too old a format")),
                _ => return Err(Error::new("the bitcode has a newer format")),
            },
            TRIPLE => {
                let triple = String::from_utf8_lossy(&block.text()?).into_owned();
                module.triple = Some(triple).filter(|triple| !triple.is_empty());
            }
            SOURCE_FILENAME => module.source_filename = Some(Cow::Owned(block.text()?)),
            ASSEMBLY => {
                module.assembly = block.text()?;
                if module.assembly.last().is_some_and(|&last| last != b'\n') {
                    module.assembly.push(b'\n');
                }
            }
            SECTION_NAME => self.globals.sections.push(block.text()?),
            COLLECTOR_NAME => self.globals.collectors.push(block.text()?),
            COMDAT => {
                module.comdats.push(self.globals.comdat(block.record(operands)?)?);
            }
            globals::VARIABLE | globals::FUNCTION | globals::ALIAS | globals::IFUNC => {
                self.globals.global(code, block.record(operands)?, &self.tables, module)?;
            }
            DATA_LAYOUT => {
                let layout = String::from_utf8_lossy(&block.text()?).into_owned();
                let space = layout.split('-').find_map(|part| part.strip_prefix('A')?.parse().ok());
                self.tables.stack_space = space.unwrap_or(0);
            }
            SYMBOL_TABLE_OFFSET | HASH => block.skip_operands()?,
            _ => return Err(unknown("module record", code)),
        }
        Ok(())
    }

    fn nested_block(&mut self, span: Span) -> Result<()> {
        let Tables { stream, types, attributes, kinds, bundle_tags, sync_scopes, .. } =
            &mut self.tables;
        let module = &self.module;
        let only = |slot: &mut Option<Span>| match slot.replace(span) {
            Some(_) => Err(malformed("the module repeats its constants or its metadata")),
            None => Ok(()),
        };
        match span.id {
            block_id::BLOCK_INFO => stream.read_block_info(span)?,
            block_id::FUNCTION => self.bodies.push(span),
            block_id::CONSTANTS => only(&mut self.constants)?,
            block_id::METADATA => only(&mut self.metadata)?,
            _ => stream.open(span).locate_errors(|block| {
                match span.id {
                    block_id::TYPES => *types = TypeTable::read(block, &module.types)?,
                    block_id::ATTRIBUTE_GROUPS => attributes.read_groups(block, types, module)?,
                    block_id::ATTRIBUTE_LISTS => {
                        attributes.read_lists(block, module, &mut self.globals.allowance)?;
                    }
                    block_id::ATTACHMENT_KINDS => kinds.read(block)?,
                    block_id::SYNC_SCOPES => {
                        while block.next_record()?.is_some() {
                            sync_scopes.push(ir::SyncScope::named(&block.text()?));
                        }
                    }
                    block_id::BUNDLE_TAGS => {
                        while block.next_record()?.is_some() {
                            bundle_tags.push(block.text()?);
                        }
                    }
                    _ => {}
                }
                Ok(())
            })?,
        }
        Ok(())
    }

    /// Bodies come in the order of their functions.
    fn assign_bodies(&mut self) -> Result<()> {
        let mut spans = self.bodies.iter().copied();
        self.tables.bodies.reserve_exact(self.module.globals.len());
        for global in self.module.globals.values_mut() {
            let mut body = None;
            if let GlobalKind::Function(function) = &mut global.kind
                && let Some(estimate) = &mut function.size_estimate
            {
                let missing = || malformed("a function's body is missing").in_global(&global.name);
                let span = spans.next().ok_or_else(missing)?;
                *estimate = span.bits().div_ceil(INSTRUCTION_BITS) as u32;
                body = Some(BodyPlace { span, block_count: OnceLock::new() });
            }
            self.tables.bodies.push(body);
        }
        match spans.next() {
            Some(_) => Err(malformed("there are more bodies than functions")),
            None => Ok(()),
        }
    }

    fn read_constants(&mut self) -> Result<()> {
        let Module { types, constants, .. } = &mut self.module;
        let mut reader = ConstantReader::default();
        self.tables.constant_depths = match self.constants {
            Some(span) => {
                reader.read(span, Owner::Module, &self.tables, types, constants)?;
                reader.into_depths()
            }
            None => vec![1; constants.entries.len()],
        };
        if self.globals.constants_needed > self.tables.constant_depths.len() as u64 {
            return Err(malformed("a global refers to an undefined constant"));
        }
        Ok(())
    }
}
