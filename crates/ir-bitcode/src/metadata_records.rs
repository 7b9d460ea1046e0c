//! The kinds of record in a block of metadata, and the one that holds all its strings.

use ir::Result;

use crate::bits::Cursor;
use crate::record::malformed;
use crate::stream::Block;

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

pub fn invalid_strings() -> ir::Error {
    malformed("the metadata strings are invalid")
}

/// The count of a record's operands, the first `N` of them padded with zeros, and its blob.
pub fn leading_operands<'a, const N: usize>(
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
