//! ELF relocatable objects.
//!
//! Functions and data are first placed in an [`Image`], and what GNU `as` made of inline assembly
//! joins them there. Then all that waited for offsets is resolved, and the image is streamed out.

mod contents;
mod debug;
mod file;
mod holes;
mod image;
mod import;
mod place;
mod resolve;
mod unwind;
mod writer;

use super::assembly;
use super::companions::Companions;
use crate::{Error, Object, Remark};
use image::Image;
use std::io::Write;

pub(super) fn write(
    object: &Object<'_>,
    companions: &Companions,
    output: &mut dyn Write,
) -> Result<Vec<Remark>, Error> {
    let mut image = Image::new(object, companions);
    image.place_functions()?;
    image.place_data()?;
    let mut assembled = assembly::assemble_inline(object, companions, &image)?;
    let warnings = assembled.as_mut().map(|it| std::mem::take(&mut it.warnings));
    if let Some(assembled) = &assembled {
        image.import(assembled)?;
    }
    image.place_debug()?;
    image.place_notes();
    image.resolve()?;
    image.write(output)?;
    Ok(warnings.unwrap_or_default())
}
