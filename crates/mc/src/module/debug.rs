//! Sections of debug information. They are large and full of relocations, so they are handed over
//! whole, and not as pieces of data.

use super::data::Value;
use crate::{DataRelocation, Error, Format, Object, Point, Section, SectionFlags, Symbol};
use object::elf;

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
    /// The [`ThreadOffset`] of a global, in the size of an address.
    ThreadLocal(u32),
}

/// How a debugger is told the offset of a variable in its module's thread-local block.
#[derive(Clone, Copy, Debug)]
pub struct ThreadOffset {
    pub relocation: DataRelocation,
    pub addend: i64,
}

#[derive(Debug, Default)]
pub struct DebugSection {
    pub name: &'static str,
    /// It has only strings, which a linker merges.
    pub holds_strings: bool,
    pub bytes: Vec<u8>,
    /// In the order of their offsets, at which `bytes` has zeros.
    pub values: Vec<(u32, DebugValue)>,
}

#[derive(Default)]
pub(super) struct Debug {
    pub sections: Vec<DebugSection>,
    thread_offset: Option<ThreadOffset>,
}

impl Object<'_> {
    /// An empty section is not written.
    pub fn set_debug_sections(
        &mut self,
        sections: Vec<DebugSection>,
        thread_offset: Option<ThreadOffset>,
    ) {
        self.debug = Debug { sections, thread_offset };
    }
}

impl DebugSection {
    pub(super) fn header(&self, format: &Format) -> Section<'static> {
        let kind =
            if format.machine == elf::EM_MIPS { elf::SHT_MIPS_DWARF } else { elf::SHT_PROGBITS };
        let section = Section::new(self.name.as_bytes(), kind, SectionFlags::empty());
        let flags = SectionFlags::MERGE | SectionFlags::STRINGS;
        if self.holds_strings { Section { flags, entry_size: 1, ..section } } else { section }
    }
}

/// A [`DebugValue`] in the terms that both writers have for data.
pub(super) enum Lowered {
    Offset { section: usize, offset: u32, relocation: DataRelocation },
    Value(Value),
}

impl Debug {
    #[inline]
    pub fn lower(&self, format: &Format, value: DebugValue) -> Result<Lowered, Error> {
        let missing = || Error::Internal("debug information lacks a kind of relocation".into());
        let absolute = |size| format.data.absolute(size).ok_or_else(missing);
        let address = || absolute(format.class.pointer_size());
        let (relocation, symbol, addend) = match value {
            DebugValue::Offset { section, offset } => {
                let (section, relocation) = (section.into(), absolute(4)?);
                return Ok(Lowered::Offset { section, offset, relocation });
            }
            DebugValue::Distance { function, from, to, size } => {
                let (symbol, base) = (to.symbol(function), Some(from.symbol(function)));
                let addend = i64::from(to.offset) - i64::from(from.offset);
                return Ok(Lowered::Value(Value { size, symbol, base, addend, relocation: None }));
            }
            DebugValue::Code { function, point } => {
                (address()?, point.symbol(function), point.offset.into())
            }
            DebugValue::Global(global) => (address()?, Symbol::Global(global), 0),
            DebugValue::ThreadLocal(global) => {
                let ThreadOffset { relocation, addend } = self.thread_offset.ok_or_else(missing)?;
                (relocation, Symbol::Global(global), addend)
            }
        };
        let (size, relocation) = (relocation.size, Some(relocation));
        Ok(Lowered::Value(Value { size, symbol, base: None, addend, relocation }))
    }
}
