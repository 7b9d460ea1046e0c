//! Writes the objects that `mc` describes. Internal to Downhaul.
//!
//! Text is written straight from an [`Object`]. For a file of bytes it is first laid out as an
//! [`Image`], which knows no format. Inline assembly goes to GNU `as`, and the ELF that comes back
//! is imported into that image. So a target has an [`elf::Description`] whatever it is written as.
//!
//! This crate is internal to Downhaul and has no stable interface.

mod assembler;
pub mod coff;
pub mod elf;
mod import;
mod labels;
pub mod macho;
mod text;

use std::io::Write;

use mc::image::Image;
use mc::object::Companions;
use mc::{Conventions, Error, Model, Object, Remark};

pub use assembler::{Architectures, Assembler};

/// The kind of file that an object is written as.
#[derive(Clone, Copy, Debug)]
pub enum Container {
    Elf,
    Coff(coff::Description),
    MachO(macho::Description),
    /// Its target has the writers, and takes no assembly from a module.
    Wasm,
}

/// The facts about a target's objects and assembly text, fixed for one module.
#[derive(Clone, Debug)]
pub struct Format {
    pub model: Model,
    pub container: Container,
    pub elf: elf::Description,
    /// The directives that open an assembly file, such as `.syntax unified`, each on its own line.
    pub preamble: String,
    pub assembler: Assembler,
}

impl Format {
    /// Its sections are named as ELF's are. Nothing goes to GNU `as`.
    pub fn wasm(model: Model) -> Self {
        let (elf, preamble, assembler) = Default::default();
        Self { model, container: Container::Wasm, elf, preamble, assembler }
    }

    pub fn conventions(&self) -> &'static dyn Conventions {
        match self.coff_flavor() {
            None if matches!(self.container, Container::MachO(_)) => &macho::Names,
            None => &elf::Names,
            Some(coff::Flavor::Mingw) => &coff::MINGW,
            Some(coff::Flavor::Msvc) => &coff::MSVC,
        }
    }

    pub fn is_elf(&self) -> bool {
        matches!(self.container, Container::Elf)
    }

    /// `None` for any other container.
    pub fn coff_flavor(&self) -> Option<coff::Flavor> {
        match self.container {
            Container::Coff(description) => Some(description.flavor),
            _ => None,
        }
    }

    /// An empty object, to be written in this format.
    pub fn object(&self) -> Object<'_> {
        Object::new(&self.model, self.conventions())
    }

    /// Writes a relocatable object, in many small writes: `output` should be buffered. It returns
    /// the warnings of GNU `as`. A fault of the input is found before the first write.
    pub fn write_object(
        &self,
        object: Object<'_>,
        output: &mut dyn Write,
    ) -> Result<Vec<Remark>, Error> {
        self.with_image(object, |image, natives| match &self.container {
            Container::Elf => elf::write(&self.elf, image, natives, output),
            Container::Coff(description) => coff::write(description, image, output),
            Container::MachO(description) => macho::write(description, image, output),
            Container::Wasm => Err(has_own_writer()),
        })
    }

    /// Writes text for GNU `as`. Every function must have a listing. Only an I/O error comes after
    /// the first write.
    pub fn write_assembly(
        &self,
        mut object: Object<'_>,
        output: &mut dyn Write,
    ) -> Result<(), Error> {
        let companions = self.complete(&mut object)?;
        let text = match &self.container {
            Container::MachO(description) => {
                macho::write_text(description, &object, &companions, &self.assembler.state)?
            }
            Container::Wasm => return Err(has_own_writer()),
            _ => text::whole_module(self, &object, &companions)?,
        };
        Ok(output.write_all(&text)?)
    }

    /// Adds what the functions and the container need.
    fn complete(&self, object: &mut Object<'_>) -> Result<Companions, Error> {
        if let Container::MachO(_) = self.container {
            macho::prepare(object)?;
        }
        object.add_companions()
    }

    /// The same target's format for this version of macOS.
    pub fn for_macos(mut self, version: [u8; 3], machine: &'static macho::Machine) -> Self {
        macho::adapt(&mut self.model);
        Self { container: Container::MachO(macho::Description { version, machine }), ..self }
    }

    /// Lays the object out with its inline assembly, and hands the image to a loader, which is to
    /// [resolve](Image::resolve) it. It returns the warnings of GNU `as`.
    pub fn lay_out(
        &self,
        object: Object<'_>,
        load: impl FnOnce(&mut Image<'_>) -> Result<(), Error>,
    ) -> Result<Vec<Remark>, Error> {
        self.with_image(object, |mut image, _| load(&mut image))
    }

    fn with_image(
        &self,
        mut object: Object<'_>,
        take: impl FnOnce(Image<'_>, elf::Natives) -> Result<(), Error>,
    ) -> Result<Vec<Remark>, Error> {
        let companions = self.complete(&mut object)?;
        let (mut image, mut natives) = (Image::new(&object, &companions), elf::Natives::default());
        image.place_functions()?;
        image.place_data()?;
        let mut assembled = import::assemble_inline(self, &image)?;
        let warnings = assembled.as_mut().map(|it| std::mem::take(&mut it.warnings));
        if let Some(assembled) = &assembled {
            import::merge(&self.elf, assembled, &mut image, &mut natives)?;
        }
        image.place_debug()?;
        take(image, natives)?;
        Ok(warnings.unwrap_or_default())
    }
}

fn has_own_writer() -> Error {
    Error::Internal("WebAssembly is written by its target".into())
}
