//! A body's source locations, debug records and metadata, in a module that has debug information.

use ir::debug::{Kind, NodeId, Nodes, Record as DebugRecord, Source, Table};
use ir::{Result, Value, ValueKind};

use super::Decoder;
use crate::debug::{numbered, read_nodes};
use crate::record::{Record, malformed};
use crate::stream::{Block, Operands, Span};

pub const LOCATION_AGAIN: u32 = 33;
pub const LOCATION: u32 = 35;
pub const VALUE: u32 = 61;
const DECLARE: u32 = 62;
const ASSIGN: u32 = 63;
/// Names a value directly, and not through metadata.
const SIMPLE_VALUE: u32 = 64;
const LABEL: u32 = 65;
pub const DECLARE_VALUE: u32 = 66;

#[derive(Default)]
pub struct DebugState {
    latest: Source,
    /// The count of instructions when a debug intrinsic was last called. While it holds, a location
    /// is that of the intrinsic.
    intrinsic_at: Option<usize>,
}

impl Decoder<'_> {
    /// A location or a debug record. Each follows the instruction that it belongs to.
    #[inline(always)]
    pub(super) fn debug_entry(
        &mut self,
        code: u32,
        block: &mut Block,
        operands: &mut Operands,
    ) -> Result<()> {
        let mut record = block.record(operands)?;
        match code {
            LOCATION => {
                let [line, column, scope, inlined_at] = record.take()?;
                let (scope, inlined_at) = (scope.into(), inlined_at.into());
                self.debug.latest =
                    Source { line: line as u32, column: column as u32, scope, inlined_at };
            }
            LOCATION_AGAIN => {}
            _ => return self.debug_record(code, record),
        }
        let (count, debug) = (self.body.instructions.len(), &mut self.body.debug);
        if self.debug.intrinsic_at != Some(count) {
            debug.sources.resize(count.saturating_sub(1), Source::default());
            debug.sources.push(self.debug.latest);
        } else if let Some(record) = debug.records.last_mut() {
            record.inlined_at = self.debug.latest.inlined_at;
        }
        Ok(())
    }

    fn debug_record(&mut self, code: u32, mut record: Record) -> Result<()> {
        let [location, subject] = record.take()?.map(numbered);
        let mut operands = [subject; 6];
        let (name, count): (&[u8], _) = match code {
            LABEL => (b"label", 1),
            ASSIGN => (b"assign", 6),
            DECLARE => (b"declare", 3),
            DECLARE_VALUE => (b"declare_value", 3),
            _ => (b"value", 3),
        };
        if code != LABEL {
            let [expression, value] = record.take()?;
            operands[2] = numbered(expression);
            operands[0] = match code {
                SIMPLE_VALUE => self.value_node(self.number_at(value)),
                _ => numbered(value),
            };
        }
        if code == ASSIGN {
            let [id, address_expression, address] = record.take()?.map(numbered);
            operands[3..].copy_from_slice(&[id, address, address_expression]);
        }
        let position = self.body.instructions.len().saturating_sub(1);
        let debug = &mut self.body.debug;
        let nodes = Nodes { module: &self.module.debug.nodes, function: &debug.nodes };
        let inlined_at = Source::from(nodes.get(location)).inlined_at;
        let record = DebugRecord::new(name, position, &operands[..count]);
        debug.records.extend(record.map(|record| DebugRecord { inlined_at, ..record }));
        Ok(())
    }

    /// A call of `llvm.dbg.` and `name`.
    pub(super) fn debug_intrinsic(&mut self, name: &[u8], arguments: &[u64]) -> Result<()> {
        let mut operands = [NodeId::NULL; 6];
        for (operand, &distance) in operands.iter_mut().zip(arguments) {
            *operand = numbered(self.number_at(distance) as u64);
        }
        let position = self.body.instructions.len();
        let record = (operands.get(..arguments.len()))
            .and_then(|operands| DebugRecord::new(name, position, operands))
            .ok_or_else(|| malformed("a debug intrinsic has the wrong arguments"))?;
        self.body.debug.records.push(record);
        self.debug.intrinsic_at = Some(position);
        Ok(())
    }

    fn value_node(&mut self, number: usize) -> NodeId {
        let mut table = std::mem::take(&mut self.body.debug.nodes);
        let value = self.value(number);
        let node = self.push_value(&mut table, value);
        self.body.debug.nodes = table;
        node
    }

    fn push_value(&self, table: &mut Table, value: Value) -> NodeId {
        let (constants, index) = match value.kind() {
            ValueKind::Local(index) => return table.push(Kind::Local, &[index.into()]),
            ValueKind::BodyConstant(index) => (&self.body.constants, index),
            ValueKind::ModuleConstant(index) => (&self.module.constants, index),
        };
        table.push_constant(&self.module.types, constants, index as usize)
    }

    pub(super) fn read_debug_nodes(&mut self, span: Span, operands: &mut Operands) -> Result<()> {
        let (module, tables) = (self.module, self.tables);
        let mut table = std::mem::take(&mut self.body.debug.nodes);
        let result = tables.stream.open(span).locate_errors(|block| {
            let push_value = |table: &mut Table, number: u64| {
                let value = self.value(number as usize);
                self.push_value(table, value);
            };
            read_nodes(block, operands, (&module.debug.nodes, &mut table), push_value, |_, _| {})
        });
        self.body.debug.nodes = table;
        result
    }
}
