//! The sections that describe an object.

use mc::image::Image;
use mc::{Access, Section, SectionKind};
use object::elf;

use super::description::Description;
use super::header::{Header, Natives};
use super::names::STACK_NOTE;

pub(super) fn place(description: &Description, image: &mut Image<'_>, natives: &mut Natives) {
    let object = image.object;
    if !object.idents.is_empty() {
        let comment = Section::new(&b".comment"[..], SectionKind::Strings(1), Access::Unloaded);
        let comment = image.add_section(comment);
        let comment = image.section(comment);
        comment.align(1);
        comment.contents.zeros(1);
        for ident in &object.idents {
            comment.contents.borrow(ident);
            comment.contents.zeros(1);
        }
    }
    let flags = if image.executable_stack { elf::SHF_EXECINSTR } else { elf::SectionFlags(0) };
    let note = natives.add_section(
        image,
        STACK_NOTE,
        Header { kind: elf::SHT_PROGBITS, flags, entry_size: 0 },
    );
    image.section(note).align(1);
    for extra in &description.extra_sections {
        let section = natives.add_section(image, extra.name.as_bytes(), extra.header);
        image.section(section).align(extra.alignment.max(1).into());
        image.section(section).contents.owned.extend_from_slice(&extra.bytes);
    }
}
