//! The fields that records are made of.

use mc::{DebugSection, DebugValue, GroupId, Point};

/// The numbers of subsections, symbols and types.
pub mod kind {
    pub const SYMBOLS: u32 = 0xf1;
    pub const LINES: u32 = 0xf2;
    pub const STRINGS: u32 = 0xf3;
    pub const CHECKSUMS: u32 = 0xf4;
    pub const INLINEE_LINES: u32 = 0xf6;

    pub const S_END: u16 = 0x0006;
    pub const S_OBJNAME: u16 = 0x1101;
    pub const S_BLOCK32: u16 = 0x1103;
    pub const S_UDT: u16 = 0x1108;
    pub const S_LDATA32: u16 = 0x110c;
    pub const S_GDATA32: u16 = 0x110d;
    pub const S_REGREL32: u16 = 0x1111;
    pub const S_LTHREAD32: u16 = 0x1112;
    pub const S_GTHREAD32: u16 = 0x1113;
    pub const S_COMPILE3: u16 = 0x113c;
    pub const S_LOCAL: u16 = 0x113e;
    pub const S_DEFRANGE_REGISTER: u16 = 0x1141;
    pub const S_DEFRANGE_SUBFIELD_REGISTER: u16 = 0x1143;
    pub const S_DEFRANGE_REGISTER_REL: u16 = 0x1145;
    pub const S_LPROC32_ID: u16 = 0x1146;
    pub const S_GPROC32_ID: u16 = 0x1147;
    pub const S_INLINESITE: u16 = 0x114d;
    pub const S_INLINESITE_END: u16 = 0x114e;
    pub const S_PROC_ID_END: u16 = 0x114f;

    pub const LF_MODIFIER: u16 = 0x1001;
    pub const LF_POINTER: u16 = 0x1002;
    pub const LF_PROCEDURE: u16 = 0x1008;
    pub const LF_MFUNCTION: u16 = 0x1009;
    pub const LF_ARGLIST: u16 = 0x1201;
    pub const LF_FIELDLIST: u16 = 0x1203;
    pub const LF_BITFIELD: u16 = 0x1205;
    pub const LF_BCLASS: u16 = 0x1400;
    pub const LF_VBCLASS: u16 = 0x1401;
    pub const LF_IVBCLASS: u16 = 0x1402;
    pub const LF_INDEX: u16 = 0x1404;
    pub const LF_ENUMERATE: u16 = 0x1502;
    pub const LF_ARRAY: u16 = 0x1503;
    pub const LF_CLASS: u16 = 0x1504;
    pub const LF_STRUCTURE: u16 = 0x1505;
    pub const LF_UNION: u16 = 0x1506;
    pub const LF_ENUM: u16 = 0x1507;
    pub const LF_MEMBER: u16 = 0x150d;
    pub const LF_STMEMBER: u16 = 0x150e;
    pub const LF_FUNC_ID: u16 = 0x1601;
    pub const LF_MFUNC_ID: u16 = 0x1602;
    pub const LF_QUADWORD: u16 = 0x8009;
    pub const LF_UQUADWORD: u16 = 0x800a;
}

/// What each section starts with.
const SIGNATURE: u32 = 4;
/// A record has 16 bits for its length, and may hold two names.
pub const LONGEST_RECORD: usize = 0xff00;
const LONGEST_NAME: usize = LONGEST_RECORD / 2 - 0x100;

#[derive(Default)]
pub struct Records {
    pub bytes: Vec<u8>,
    values: Vec<(u32, DebugValue)>,
    group: Option<GroupId>,
}

impl Records {
    /// The start of a section.
    pub fn new(group: Option<GroupId>) -> Self {
        Self { bytes: SIGNATURE.to_le_bytes().into(), values: Vec::new(), group }
    }

    pub fn finish(self, name: &'static str) -> DebugSection {
        let Self { bytes, values, group } = self;
        DebugSection { name, holds_strings: false, group, bytes, values }
    }

    pub fn raw(&mut self, bytes: &[u8]) -> &mut Self {
        self.bytes.extend_from_slice(bytes);
        self
    }

    pub fn u16(&mut self, value: u16) -> &mut Self {
        self.raw(&value.to_le_bytes())
    }

    pub fn u32(&mut self, value: u32) -> &mut Self {
        self.raw(&value.to_le_bytes())
    }

    /// A number that is not small follows the kind that tells its size.
    pub fn number(&mut self, value: u64, is_signed: bool) -> &mut Self {
        match value {
            ..0x8000 => self.u16(value as u16),
            _ if is_signed => self.u16(kind::LF_QUADWORD).raw(&value.to_le_bytes()),
            _ => self.u16(kind::LF_UQUADWORD).raw(&value.to_le_bytes()),
        }
    }

    pub fn name(&mut self, name: &[u8]) -> &mut Self {
        self.bytes.extend(name.iter().take(LONGEST_NAME).take_while(|&&byte| byte != 0));
        self.raw(&[0])
    }

    fn value(&mut self, size: usize, value: DebugValue) -> &mut Self {
        self.values.push((self.bytes.len() as u32, value));
        self.raw(&[0; 4][..size])
    }

    /// The offset and the section of a global, or of a point in it.
    pub fn address(&mut self, global: u32, point: Option<Point>) -> &mut Self {
        self.value(4, DebugValue::InSection { global, point });
        self.value(2, DebugValue::SectionOf(global))
    }

    pub fn distance(&mut self, size: u8, function: u32, from: Point, to: Point) -> &mut Self {
        match to.since(from) {
            Some(distance) => self.raw(&distance.to_le_bytes()[..size.into()]),
            None => self.value(size.into(), DebugValue::Distance { function, from, to, size }),
        }
    }

    pub fn align(&mut self) {
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
    }

    /// In a type, each byte of padding tells how many are left.
    pub fn pad(&mut self) {
        let count = self.bytes.len().wrapping_neg() as u8 % 4;
        self.bytes.extend((1..=count).rev().map(|left| 0xf0 | left));
    }

    pub fn subsection(&mut self, kind: u32, write: impl FnOnce(&mut Self)) {
        let start = self.u32(kind).u32(0).bytes.len();
        write(self);
        let length = (self.bytes.len() - start) as u32;
        self.bytes[start - 4..start].copy_from_slice(&length.to_le_bytes());
        self.align();
    }

    pub fn symbol(&mut self, kind: u16, write: impl FnOnce(&mut Self)) {
        let start = self.u16(0).bytes.len();
        write(self.u16(kind));
        self.align();
        self.close(start);
    }

    /// Fills in the length that comes before `start`.
    pub fn close(&mut self, start: usize) {
        let length = (self.bytes.len() - start) as u16;
        self.bytes[start - 2..start].copy_from_slice(&length.to_le_bytes());
    }
}
