//! ELF relocatable objects.
//!
//! A target's [`Description`] maps kinds of fixups to relocations. All else follows from the image.

mod compressed;
mod description;
mod file;
mod header;
mod names;
mod notes;
mod writer;

use std::io::Write;

use mc::image::{Image, Place};
use mc::{Error, FixupKind};

use writer::Writer;

pub use description::{Description, ExtraSection, Relocations};
pub use header::Header;
pub(crate) use header::{Natives, SHF_LARGE};
pub(crate) use names::{EH_FRAME, Names, STACK_NOTE};
/// The numbers of the ELF specification: machines, flags, section and relocation types.
pub use object::elf as numbers;

pub(crate) fn write(
    description: &Description,
    mut image: Image<'_>,
    mut natives: Natives,
    output: &mut dyn Write,
) -> Result<(), Error> {
    notes::place(description, &mut image, &mut natives);
    for &global in image.object.significant.iter().flatten() {
        let symbol = &mut image.symbols[global as usize];
        symbol.needed |= matches!(symbol.place, Place::Section(_));
    }
    let relocations = description.relocations;
    let plain = [1, 2, 4, 8]
        .map(|size| [FixupKind::absolute(size), FixupKind::relative(size)].map(relocations.of));
    image.resolve(|kind| {
        relocations.type_of(kind).is_some_and(|it| plain.as_flattened().contains(&Some(it)))
    })?;
    Writer { description, image: &image, natives: &natives }.write(output)
}
