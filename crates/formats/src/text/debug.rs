//! The sections of debug information as text.

use mc::Error;
use mc::object::Lowered;

use super::data::push_value;
use super::printer::Printer;

impl Printer<'_> {
    pub fn debug_sections(&mut self) -> Result<(), Error> {
        let (debug, model) = (&self.object.debug, self.object.model);
        let written = || debug.sections.iter().filter(|section| !section.bytes.is_empty());
        // A section's name is a symbol once the section exists. Unlike a label, it can take an
        // addend in a section that the linker merges.
        written().for_each(|section| self.section_directive(&section.header(), None));
        for section in written() {
            self.section_directive(&section.header(), None);
            let mut done = 0;
            for &(at, value) in &section.values {
                self.bytes(&section.bytes[done..at as usize]);
                let size = match debug.lower(model, value)? {
                    Lowered::Offset { section, offset, fixup } => {
                        let name = debug.sections[section].name;
                        self.text.push("\t");
                        self.text.push_relocated(fixup, name, offset.into(), None);
                        self.text.push("\n");
                        fixup.size()
                    }
                    Lowered::Value(value) => {
                        self.expand(0, |text| push_value(text, &value));
                        value.size
                    }
                };
                done = at as usize + usize::from(size);
            }
            self.bytes(&section.bytes[done..]);
        }
        Ok(())
    }
}
