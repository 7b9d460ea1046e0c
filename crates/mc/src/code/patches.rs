//! Uses of labels, which are filled in when the function is finished.

use super::Position;
use crate::endian::Endian;
use crate::symbol::Label;

/// Writes a distance between labels into `code`, which starts at the offset of the use, and says
/// whether it fits.
pub type Patch = fn(code: &mut [u8], distance: i64, endian: Endian) -> bool;

#[derive(Clone, Copy)]
pub(super) enum Patching {
    Instruction(Patch),
    /// An integer of `size` bytes that holds `(distance + addend) >> shift`.
    Data {
        size: u8,
        shift: u8,
        signed: bool,
        addend: i32,
    },
}

#[derive(Clone, Copy)]
pub(super) struct LabelUse {
    pub position: Position,
    pub label: Label,
    /// Where the distance is measured from. The default is `position`.
    pub base: Option<Label>,
    pub field: Patching,
}
