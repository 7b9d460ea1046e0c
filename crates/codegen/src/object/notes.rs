//! Sections that pass the module's named metadata on to the linker and to other tools.

use ir::{Error, Module, Name, Result};
use mc::elf::{SHT_PROGBITS, SectionType};
use mc::{Object, Section, SectionFlags};

/// LLVM's "Extensions", under "ELF-Dependent".
const SHT_LLVM_LINKER_OPTIONS: SectionType = SectionType(0x6fff_4c01);
const SHT_LLVM_DEPENDENT_LIBRARIES: SectionType = SectionType(0x6fff_4c04);

pub(super) fn define<'a>(module: &Module, object: &mut Object<'a>) -> Result<()> {
    let merged = |name: &'a str, kind| {
        let flags = SectionFlags::MERGE | SectionFlags::STRINGS;
        Section { entry_size: 1, ..Section::new(name.as_bytes(), kind, flags) }
    };
    let options = &b".linker-options"[..];
    let options = Section::new(options, SHT_LLVM_LINKER_OPTIONS, SectionFlags::EXCLUDE);
    strings(object, options, 0, &module.linker_options)?;
    let libraries = merged(".deplibs", SHT_LLVM_DEPENDENT_LIBRARIES);
    strings(object, libraries, 0, &module.dependent_libraries)?;
    strings(object, merged(".GCC.command.line", SHT_PROGBITS), 1, &module.command_lines)
}

/// Makes a section of some `zeros` and then `list`, unless that is empty.
fn strings<'a>(
    object: &mut Object<'a>,
    section: Section<'a>,
    zeros: u64,
    list: &[Name],
) -> Result<()> {
    if let Some(string) = list.iter().find(|string| string.contains(&0)) {
        let (string, name) = (string.escape_ascii(), section.name.escape_ascii());
        return Err(Error::new(format!("`{string}` holds a NUL, which would end it in `{name}`")));
    }
    if !list.is_empty() {
        let section = object.section(section);
        let mut data = object.define_data(None, section, 1);
        data.zeros(zeros);
        for string in list {
            data.bytes(string);
            data.zeros(1);
        }
    }
    Ok(())
}
