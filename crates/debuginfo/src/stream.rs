//! Bytes of DWARF, with holes for what is known only when the module is linked.

use gimli::constants::*;
use ir::GlobalId;
use ir::debug::NodeId;
use mc::Point;

use crate::Encoding;
use crate::section::Section;

/// An index into `.debug_addr` is a LEB128 that is padded to this many bytes.
pub const INDEX_SIZE: u8 = 4;

/// An entry of `.debug_info`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    Unit,
    /// By its index.
    Entry(u32),
    /// A node's entry. For a subprogram or a variable that is the one with the code, if any.
    Node(NodeId),
    /// The entry of a subprogram, block or variable that its inlined copies refer to.
    Origin(NodeId),
}

/// A string or a file: one of the module's nodes, or an offset or index in the batch's own list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Item {
    Shared(NodeId),
    Own(u32),
}

#[derive(Clone, Copy, Debug)]
pub enum Fill {
    /// An offset into the unit.
    Reference(Link),
    /// An offset into `.debug_str`.
    String(Item),
    /// A file's number in 2 bytes.
    File(Item),
    /// A file's number as a LEB128 of 3 bytes.
    LineFile(Item),
    /// An offset into the function's range lists.
    Ranges(u32),
    /// An offset into the function's location lists.
    Locations(u32),
    Address(Point),
    /// From one point to another, which are among the stream's `distances`.
    Distance {
        index: u32,
        size: u8,
    },
    Global(GlobalId),
    ThreadLocal(GlobalId),
    /// An offset into a section.
    Section(Section, u32),
}

#[derive(Clone, Debug, Default)]
pub struct Stream {
    pub bytes: Vec<u8>,
    /// In the order of their offsets, at which `bytes` has zeros.
    pub holes: Vec<(u32, Fill)>,
    /// The ends of each [`Fill::Distance`].
    pub distances: Vec<(Point, Point)>,
}

impl Stream {
    pub fn clear(&mut self) {
        self.bytes.clear();
        self.holes.clear();
        self.distances.clear();
    }

    #[inline]
    pub fn len(&self) -> u32 {
        self.bytes.len() as u32
    }

    #[inline]
    pub fn byte(&mut self, byte: u8) {
        self.bytes.push(byte);
    }

    #[inline]
    pub fn unsigned(&mut self, value: u64) {
        append_unsigned(&mut self.bytes, value);
    }

    #[inline]
    pub fn signed(&mut self, value: i64) {
        leb128::write::signed(&mut self.bytes, value).expect("writing to memory cannot fail");
    }

    #[inline]
    pub fn integer(&mut self, encoding: Encoding, size: u8, value: u64) {
        append_integer(&mut self.bytes, encoding, size, value);
    }

    /// The low `size` bytes of a number, at most 16.
    pub fn wide_integer(&mut self, encoding: Encoding, size: usize, value: u128) {
        match encoding.endian {
            mc::Endian::Little => self.bytes.extend_from_slice(&value.to_le_bytes()[..size]),
            mc::Endian::Big => self.bytes.extend_from_slice(&value.to_be_bytes()[16 - size..]),
        }
    }

    #[inline]
    pub fn hole(&mut self, size: u8, fill: Fill) {
        let start = self.bytes.len();
        self.holes.push((start as u32, fill));
        self.bytes.extend_from_slice(&[0; 8]);
        self.bytes.truncate(start + usize::from(size));
    }

    #[inline]
    pub fn address(&mut self, encoding: Encoding, point: Point) {
        self.hole(encoding.address_size, Fill::Address(point));
    }

    pub fn distance(&mut self, encoding: Encoding, size: u8, from: Point, to: Point) {
        if let Some(distance) = to.since(from) {
            return self.integer(encoding, size, distance.into());
        }
        self.hole(size, Fill::Distance { index: self.distances.len() as u32, size });
        self.distances.push((from, to));
    }

    /// Appends an expression, which has no distances.
    pub fn append(&mut self, other: &Self) {
        let base = self.len();
        self.holes.extend(other.holes.iter().map(|&(offset, fill)| (base + offset, fill)));
        self.bytes.extend_from_slice(&other.bytes);
    }

    /// What stands for an address in an attribute or an expression. In split DWARF, that is its
    /// index in `.debug_addr`.
    #[inline]
    pub fn address_hole(&mut self, encoding: Encoding, fill: Fill) {
        self.hole(if encoding.is_split { INDEX_SIZE } else { encoding.address_size }, fill);
    }

    /// As [`Self::bounds`], for split DWARF. Both kinds of list have the same codes for these
    /// entries. There is no base address, since gdb 13 ignores one in a split location list.
    pub fn split_bounds(&mut self, from: Point, to: Point) {
        let length = to.since(from);
        self.byte(if length.is_some() { DW_RLE_startx_length } else { DW_RLE_startx_endx }.0);
        self.hole(INDEX_SIZE, Fill::Address(from));
        match length {
            Some(length) => self.unsigned(length.into()),
            None => self.hole(INDEX_SIZE, Fill::Address(to)),
        }
    }

    /// An entry of a range list or a location list. `code` is its kind in DWARF 5.
    pub fn bounds(&mut self, encoding: Encoding, code: u8, from: Point, to: Point) {
        if encoding.version >= 5 {
            self.byte(code);
        }
        self.address(encoding, from);
        self.address(encoding, to);
    }

    pub fn end_list(&mut self, encoding: Encoding) {
        let size = if encoding.version >= 5 { 1 } else { 2 * usize::from(encoding.address_size) };
        self.bytes.resize(self.bytes.len() + size, 0);
    }
}

#[inline]
pub fn append_unsigned(bytes: &mut Vec<u8>, value: u64) {
    match value {
        ..0x80 => bytes.push(value as u8),
        _ => _ = leb128::write::unsigned(bytes, value).expect("writing to memory cannot fail"),
    }
}

#[inline]
pub fn append_integer(bytes: &mut Vec<u8>, encoding: Encoding, size: u8, value: u64) {
    let start = bytes.len();
    bytes.resize(start + usize::from(size), 0);
    encoding.endian.write(&mut bytes[start..], value);
}

/// Appends a string and its end. It stops at a zero byte, as every reader would.
#[inline]
pub fn append_string(bytes: &mut Vec<u8>, text: &[u8]) {
    let before_zero = std::ffi::CStr::from_bytes_until_nul(text).map_or(text, |it| it.to_bytes());
    bytes.extend_from_slice(before_zero);
    bytes.push(0);
}
