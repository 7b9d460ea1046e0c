//! Places the sections of debug information.

use super::image::{Difference, Field, Image, ImageRelocation};
use crate::module::data::Value;
use crate::module::debug::Lowered;
use crate::{Addends, DebugValue, Error};

impl Image<'_> {
    pub fn place_debug(&mut self) -> Result<(), Error> {
        let (debug, format) = (&self.object.debug, self.object.format);
        let first = self.sections.len() as u32;
        debug.sections.iter().for_each(|section| _ = self.add_section(section.header(format)));
        for (index, section) in (first..).zip(&debug.sections) {
            let mut relocations = Vec::with_capacity(section.values.len());
            for &(at, value) in &section.values {
                let field = |size| Field { owned_offset: at, size };
                let offset = at.into();
                let (relocation, symbol, addend) = match debug.lower(format, value)? {
                    Lowered::Offset { section, offset, relocation } => {
                        (relocation, self.section_symbol(first + section as u32), offset.into())
                    }
                    Lowered::Value(Value {
                        symbol, addend, relocation: Some(relocation), ..
                    }) => (relocation, self.symbol(symbol)?, addend),
                    Lowered::Value(value) => {
                        let field = field(value.size);
                        self.differences.push(Difference { section: index, offset, field, value });
                        continue;
                    }
                };
                let (kind, symbol, field) = (relocation.kind, Some(symbol), field(relocation.size));
                relocations.push(ImageRelocation { offset, addend, kind, symbol, field });
            }
            let in_place = matches!(format.addends, Addends::InPlace { .. });
            let is_changed = |(_, value): &(u32, DebugValue)| {
                in_place || matches!(value, DebugValue::Distance { .. })
            };
            let placed = self.section(index);
            (placed.needed, placed.relocations) = (!section.bytes.is_empty(), relocations);
            match section.values.iter().any(is_changed) {
                true => placed.contents.owned.extend_from_slice(&section.bytes),
                false => placed.contents.borrow(&section.bytes),
            }
        }
        Ok(())
    }
}
