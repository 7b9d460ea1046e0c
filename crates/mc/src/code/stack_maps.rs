//! Where a function's values are at the places that a runtime asks about.

use super::Point;

/// Registers have DWARF's numbers.
#[derive(Clone, Copy, Debug)]
pub enum Location {
    Register(u16),
    /// The value is the register plus the offset.
    Direct(u16, i32),
    /// It is in memory at that address.
    Indirect(u16, i32),
    Constant(i64),
}

#[derive(Debug)]
pub struct Record {
    pub id: u64,
    /// From [`CodeBuffer::named_point`](super::CodeBuffer::named_point).
    pub point: Point,
    /// Each with its size. Neither list has more than 65,535.
    pub locations: Vec<(Location, u16)>,
    pub live_outs: Vec<(u16, u8)>,
}

#[derive(Debug)]
pub struct StackMaps {
    /// `None` if the frame is realigned or grows.
    pub frame_size: Option<u64>,
    pub records: Vec<Record>,
}
