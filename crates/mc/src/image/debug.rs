//! Places the sections of debug information.

use super::{Difference, Image, ImageFixup, Meaning, Slot};
use crate::error::Error;
use crate::model::Addends;
use crate::object::{DebugValue, Lowered, Value};

impl Image<'_> {
    pub fn place_debug(&mut self) -> Result<(), Error> {
        let (debug, model) = (&self.object.debug, self.object.model);
        let first = self.sections.len() as u32;
        debug.sections.iter().for_each(|section| _ = self.add_section(section.header()));
        for (index, section) in (first..).zip(&debug.sections) {
            let mut fixups = Vec::with_capacity(section.values.len());
            for &(at, value) in &section.values {
                let slot = |size| Slot { owned_offset: at, size };
                let offset = at.into();
                let (fixup, symbol, addend) = match debug.lower(model, value)? {
                    Lowered::Offset { section, offset, fixup } => {
                        (fixup, self.section_symbol(first + section as u32), offset.into())
                    }
                    Lowered::Value(Value { symbol, addend, fixup: Some(fixup), .. }) => {
                        (fixup, self.symbol(symbol)?, addend)
                    }
                    Lowered::Value(value) => {
                        let slot = slot(value.size);
                        self.differences.push(Difference { section: index, offset, slot, value });
                        continue;
                    }
                };
                let (kind, symbol, slot) =
                    (Meaning::Known(fixup.kind), Some(symbol), slot(fixup.size()));
                fixups.push(ImageFixup { offset, addend, kind, symbol, slot });
            }
            let in_place = matches!(model.addends, Addends::InPlace { .. });
            let is_changed = |(_, value): &(u32, DebugValue)| {
                in_place || matches!(value, DebugValue::Distance { .. })
            };
            let placed = self.section(index);
            (placed.needed, placed.fixups) = (!section.bytes.is_empty(), fixups);
            match section.values.iter().any(is_changed) {
                true => placed.contents.owned.extend_from_slice(&section.bytes),
                false => placed.contents.borrow(&section.bytes),
            }
        }
        Ok(())
    }
}
