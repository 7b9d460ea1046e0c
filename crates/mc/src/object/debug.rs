//! Sections of debug information. They are large and full of fixups, so they are handed over
//! whole, and not as pieces of data.

use super::Object;
use super::data::Value;
use crate::code::Point;
use crate::error::Error;
use crate::fixup::{DataFixup, FixupKind, ThreadOffset};
use crate::model::Model;
use crate::section::{Access, GroupId, Section, SectionKind};
use crate::symbol::Symbol;

/// What goes into an integer of a [`DebugSection`].
#[derive(Clone, Copy, Debug)]
pub enum DebugValue {
    /// An offset into the debug section of this index, in 4 bytes.
    Offset { section: u8, offset: u32 },
    /// The address of a place in the function whose global is `function`.
    Code { function: u32, point: Point },
    /// The distance between two places in it, in `size` bytes.
    Distance { function: u32, from: Point, to: Point, size: u8 },
    /// The address of a global.
    Global(u32),
    /// The [`ThreadOffset`](crate::ThreadOffset) of a global, in the size of an address.
    ThreadLocal(u32),
    /// The offset of a global, or of a place in that function, from the start of its section.
    InSection { global: u32, point: Option<Point> },
    /// The number of a global's section, in 2 bytes.
    SectionOf(u32),
}

#[derive(Debug, Default)]
pub struct DebugSection {
    pub name: &'static str,
    /// It has only strings, which a linker merges.
    pub holds_strings: bool,
    /// It is dropped with this group.
    pub group: Option<GroupId>,
    pub bytes: Vec<u8>,
    /// In the order of their offsets, at which `bytes` has zeros.
    pub values: Vec<(u32, DebugValue)>,
}

#[derive(Clone, Copy, Debug)]
pub enum Compression {
    Zlib,
    Zstd,
}

#[derive(Default)]
pub struct DebugInfo {
    pub compression: Option<Compression>,
    pub sections: Vec<DebugSection>,
}

impl Object<'_> {
    /// An empty section is not written.
    pub fn set_debug_sections(&mut self, sections: Vec<DebugSection>) {
        self.debug.sections = sections;
    }
}

impl DebugSection {
    pub fn header(&self) -> Section<'static> {
        let kind = if self.holds_strings { SectionKind::DebugStrings } else { SectionKind::Debug };
        Section { group: self.group, ..Section::new(self.name.as_bytes(), kind, Access::Unloaded) }
    }
}

/// A [`DebugValue`] in the terms that both writers have for data.
pub enum Lowered {
    Offset { section: usize, offset: u32, fixup: DataFixup },
    Value(Value),
}

impl DebugInfo {
    #[inline]
    pub fn lower(&self, model: &Model, value: DebugValue) -> Result<Lowered, Error> {
        let missing = || Error::Internal("debug information lacks a kind of fixup".into());
        let absolute = |size| model.data.absolute(size).ok_or_else(missing);
        let address = || absolute(model.pointer_size);
        let (fixup, symbol, addend) = match value {
            DebugValue::Offset { section, offset } => {
                let (section, fixup) =
                    (section.into(), model.data.from_section.map_or_else(|| absolute(4), Ok)?);
                return Ok(Lowered::Offset { section, offset, fixup });
            }
            DebugValue::Distance { function, from, to, size } => {
                let (symbol, base) = (to.symbol(function), Some(from.symbol(function)));
                let addend = i64::from(to.offset) - i64::from(from.offset);
                return Ok(Lowered::Value(Value { size, symbol, base, addend, fixup: None }));
            }
            DebugValue::Code { function, point } => {
                (address()?, point.symbol(function), point.offset.into())
            }
            DebugValue::Global(global) => (address()?, Symbol::Global(global), 0),
            DebugValue::InSection { global, point } => {
                let symbol = point.map_or(Symbol::Global(global), |point| point.symbol(global));
                (
                    model.data.from_section.ok_or_else(missing)?,
                    symbol,
                    point.map_or(0, |it| it.offset.into()),
                )
            }
            DebugValue::SectionOf(global) => {
                let fixup = DataFixup { kind: FixupKind::SECTION_NUMBER, spelling: ".secidx {}" };
                (fixup, Symbol::Global(global), 0)
            }
            DebugValue::ThreadLocal(global) => {
                let ThreadOffset { fixup, addend } =
                    model.data.thread_offset.ok_or_else(missing)?;
                (fixup, Symbol::Global(global), addend)
            }
        };
        let (size, fixup) = (fixup.size(), Some(fixup));
        Ok(Lowered::Value(Value { size, symbol, base: None, addend, fixup }))
    }
}
