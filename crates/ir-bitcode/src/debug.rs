//! Decodes a whole block of metadata, for a module that has debug information.

use ir::debug::{Kind, Node, NodeId, Nodes, Table};
use ir::{GlobalId, Result};

use crate::bits::signed;
use crate::metadata_records::{self as metadata, visit_strings};
use crate::record::malformed;
use crate::stream::{Block, Operands};

const EXPRESSION: u32 = 29;
const ARGUMENT_LIST: u32 = 46;

/// Kinds of attachment that have the same number in every module.
const DBG: u64 = 0;

/// A node that an operand names by its number, where null is not allowed.
#[inline]
pub fn numbered(number: u64) -> NodeId {
    number.saturating_add(1).into()
}

/// The nodes of one kind among pairs of a kind and a node.
fn attached(pairs: &[u64], wanted: u64) -> impl Iterator<Item = NodeId> {
    let pairs = pairs.as_chunks().0.iter();
    pairs.filter(move |[kind, _]| *kind == wanted).map(|&[_, node]| numbered(node))
}

/// Appends a block's nodes to `table`, which follows `earlier`. `push_value` appends the node for a
/// value number, and `attach` is told of the attachments of globals.
pub fn read_nodes(
    block: &mut Block,
    operands: &mut Operands,
    (earlier, table): (&Table, &mut Table),
    mut push_value: impl FnMut(&mut Table, u64),
    mut attach: impl FnMut(GlobalId, NodeId),
) -> Result<()> {
    while let Some(code) = block.next_record()? {
        match code {
            metadata::STRINGS => _ = visit_strings(block, |text| _ = table.push_string(text))?,
            metadata::NAME
            | metadata::KIND
            | metadata::NAMED_NODE
            | metadata::INDEX_OFFSET
            | metadata::INDEX => block.skip_operands()?,
            _ => {
                let mut record = block.record(operands)?;
                match code {
                    metadata::VALUE => push_value(table, record.take::<2>()?[1]),
                    metadata::NODE | metadata::DISTINCT_NODE => {
                        table.push(Kind::Tuple, record.rest());
                    }
                    ARGUMENT_LIST => {
                        table.push(Kind::Tuple, record.rest());
                        table
                            .last_operands()
                            .iter_mut()
                            .for_each(|it| *it = numbered(*it).0.into());
                    }
                    EXPRESSION => {
                        record.next()?;
                        table.push(Kind::Expression, record.rest());
                    }
                    metadata::GLOBAL_ATTACHMENT => {
                        let global = GlobalId::from_bits(record.next()? as u32);
                        attached(record.rest(), DBG).for_each(|node| attach(global, node));
                    }
                    _ => push_specialised(Kind::of_code(code), record.rest(), earlier, table)?,
                }
            }
        }
    }
    Ok(())
}

/// Appends a node, in the one form that the model has for all versions of its record.
#[inline]
fn push_specialised(kind: Kind, record: &[u64], earlier: &Table, table: &mut Table) -> Result<()> {
    let &[version, ..] = record else { return Err(malformed("a debug node has no operands")) };
    if kind == Kind::Enumerator {
        table.push(kind, &enumerator(record)?);
        return Ok(());
    }
    table.push(kind, &record[..record.len().min(ir::debug::MOST_OPERANDS)]);
    // Since LLVM 21 sizes and offsets are metadata, and constants come before other nodes.
    let sizes: &[usize] = match (kind, table.last_operands()) {
        (Kind::Location, [_, _, _, scope, ..]) => {
            *scope = scope.saturating_add(1);
            &[]
        }
        (Kind::Namespace, [is_inline, ..]) => {
            *is_inline = version >> 1 & 1;
            &[]
        }
        (Kind::BasicType, _) if version & 2 != 0 => &[3],
        (Kind::DerivedType, _) if version & 2 != 0 => &[7, 9],
        (Kind::CompositeType, _) if version & 4 != 0 => &[7],
        _ => &[],
    };
    for &position in sizes.iter().filter(|&&position| position < record.len()) {
        let size = Nodes { module: earlier, function: table }.get(record[position].into());
        let size = if let Node::Bits { bits, .. } = size { bits as u64 } else { 0 };
        table.last_operands()[position] = size;
    }
    Ok(())
}

fn enumerator(record: &[u64]) -> Result<[u64; 5]> {
    let &[flags, width @ 1..=u64::MAX, name, ref words @ ..] = record else {
        return Err(malformed("an enumerator has no value"));
    };
    let is_unsigned = flags >> 1 & 1;
    let word = |index: usize| u128::from(words.get(index).map_or(0, |&word| signed(word)));
    let (mut value, spare) = (word(1) << 64 | word(0), 128 - width.min(128));
    if is_unsigned == 0 {
        value = ((value << spare) as i128 >> spare) as u128;
    }
    Ok([is_unsigned, width, name, value as u64, (value >> 64) as u64])
}
