//! A whole module's symbols, sections and contents, and the two ways to write them.

mod assembly;
mod companions;
mod data;
mod debug;
mod description;
mod elf;

pub use data::DataWriter;
pub use debug::{DebugSection, DebugValue, ThreadOffset};
pub use description::{
    Binding, Declaration, GroupId, GroupKind, Object, Section, SectionFlags, SectionId, SymbolKind,
    Visibility,
};

use crate::{Error, Remark};
use std::io::Write;

impl Object<'_> {
    /// Writes an ELF relocatable object, in many small writes: `output` should be buffered. It runs
    /// GNU `as` if there is inline or module assembly, and returns its warnings. Only an I/O error
    /// comes after the first write.
    pub fn write_elf(mut self, output: &mut dyn Write) -> Result<Vec<Remark>, Error> {
        let companions = self.add_companions()?;
        elf::write(&self, &companions, output)
    }

    /// Writes text for GNU `as`. Every function must have a listing. Only an I/O error comes after
    /// the first write.
    pub fn write_assembly(mut self, output: &mut dyn Write) -> Result<(), Error> {
        let companions = self.add_companions()?;
        Ok(output.write_all(&assembly::whole_module(&self, &companions)?)?)
    }
}
