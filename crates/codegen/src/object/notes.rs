//! Sections that pass the module's named metadata on to the linker and to other tools.

use ir::{Error, Module, Name, Result};
use mc::{Contents, Object};

pub(super) fn define(module: &Module, object: &mut Object<'_>) -> Result<()> {
    if module.linker_options.iter().any(|words| words.len() != 2) {
        return Err(Error::new("on ELF, a linker option is a key and a value"));
    }
    strings(object, Contents::LinkerOptions, 0, &module.linker_options.concat())?;
    strings(object, Contents::Libraries, 0, &module.dependent_libraries)?;
    strings(object, Contents::CommandLines, 1, &module.command_lines)
}

/// Each option for the linker is a datum of its own, with any number of words.
pub(super) fn define_for_macos(module: &Module, object: &mut Object<'_>) -> Result<()> {
    for words in &module.linker_options {
        let has_nul = words.iter().any(|word| word.contains(&0));
        if has_nul {
            return Err(Error::new("a linker option holds a NUL"));
        }
        let section = object.shared_section(Contents::LinkerOptions);
        let mut data = object.define_data(None, section, 1);
        words.iter().for_each(|word| data.bytes(&[word, &[0][..]].concat()));
    }
    strings(object, Contents::CommandLines, 1, &module.command_lines)
}

/// The globals that a linker must not fold with others.
pub(super) fn significant(module: &Module) -> Vec<u32> {
    let globals = module.globals.iter();
    let globals = globals.filter(|(_, it)| !it.unnamed_addr && it.thread_local.is_none());
    globals.map(|(id, _)| id.as_u32()).collect()
}

/// Makes a section of some `zeros` and then `list`, unless that is empty.
fn strings(object: &mut Object<'_>, contents: Contents, zeros: u64, list: &[Name]) -> Result<()> {
    let section = object.conventions.section(contents.into());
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
