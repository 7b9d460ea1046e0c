//! What the module's block leaves for the readers of constants and bodies.

use std::sync::OnceLock;

use ir::{GlobalId, Result, Value};

use crate::attributes::AttributeTable;
use crate::container::Producer;
use crate::metadata::{Kinds, MetadataTable};
use crate::record::malformed;
use crate::stream::{Block, Entry, Span, Stream};
use crate::types::TypeTable;

/// What the numbers in function bodies refer to.
pub struct Tables<'a> {
    pub stream: Stream<'a>,
    pub producer: Producer,
    pub types: TypeTable,
    pub attributes: AttributeTable,
    pub metadata: MetadataTable<'a>,
    pub kinds: Kinds,
    pub bundle_tags: Vec<Vec<u8>>,
    pub sync_scopes: Vec<ir::SyncScope>,
    /// The address space of an `alloca` that names none.
    pub stack_space: u64,
    /// For each value number of the module, how deeply its constant nests. The number is also the
    /// constant's index.
    pub constant_depths: Vec<u16>,
    /// By global.
    pub bodies: Vec<Option<BodyPlace>>,
}

pub struct BodyPlace {
    pub span: Span,
    /// Known once a `blockaddress` has been checked against it.
    pub block_count: OnceLock<u32>,
}

impl Tables<'_> {
    pub fn body(&self, function: GlobalId) -> Result<&BodyPlace> {
        let place = self.bodies.get(function.as_u32() as usize).and_then(Option::as_ref);
        place.ok_or_else(|| malformed("a global is not a function with a body"))
    }
}

pub const DECLARE_BLOCKS: u32 = 1;

/// How many blocks `function` has, which is the first thing that its body says.
pub fn block_count(tables: &Tables, function: GlobalId) -> Result<u64> {
    let place = tables.body(function)?;
    if let Some(&count) = place.block_count.get() {
        return Ok(count.into());
    }
    let count = read_block_count(&mut tables.stream.open(place.span))?;
    place.block_count.get_or_init(|| count as u32);
    Ok(count)
}

pub fn read_block_count(block: &mut Block) -> Result<u64> {
    let mut count = 0;
    if let Entry::Record(DECLARE_BLOCKS) = block.next()? {
        block.visit_operands(|operand| count = operand)?;
    }
    if count == 0 || count > Value::MAX_INDEX.into() {
        return Err(malformed("a body does not begin with a valid count of blocks"));
    }
    Ok(count)
}
