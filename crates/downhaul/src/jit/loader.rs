//! Makes a module into code that may lie at any distance from the rest of the process.

use ::jit::{Linker, Unlinked};
use basis::{Arch, CodeModel, Os, RelocationModel};
use ir::{Error, Linkage, Module, Result, TlsModel, Visibility};

use crate::pipeline::Loader;
use crate::{FileType, Options};

const HOST: Arch = if cfg!(target_arch = "x86_64") { Arch::X86_64 } else { Arch::AArch64 };

pub(super) fn check(options: &Options) -> Result<()> {
    if options.file_type == FileType::Assembly || options.stop_after.is_some() {
        return Err(Error::new("the options ask for text, which the JIT cannot run"));
    }
    Ok(())
}

pub(super) struct Placing<'a> {
    linker: &'a Linker,
    has_debugger: bool,
    placed: Option<Result<Unlinked>>,
}

impl<'a> Placing<'a> {
    pub fn new(linker: &'a Linker, has_debugger: bool) -> Self {
        Self { linker, has_debugger, placed: None }
    }

    pub fn finish(self) -> Result<Unlinked> {
        self.placed.unwrap_or_else(|| Err(Error::new("internal error: no object was made")))
    }
}

impl Loader for Placing<'_> {
    fn adjust(&self, options: &mut basis::Options) -> Result<()> {
        if options.triple.arch != HOST || !matches!(options.triple.os, Os::Linux | Os::None) {
            let message = format!("code for `{}` cannot run in this process", options.triple);
            return Err(Error::new(message).with_help("leave the triple out, or give the host's"));
        }
        options.relocation_model = RelocationModel::Pic;
        options.code_model = match options.code_model {
            CodeModel::Medium | CodeModel::Large if HOST == Arch::X86_64 => CodeModel::Medium,
            _ => CodeModel::Small,
        };
        Ok(())
    }

    fn prepare(&self, module: &mut Module) {
        if !self.has_debugger {
            module.debug.units.clear();
        }
        for global in module.globals.values_mut() {
            // Only what nothing can replace is sure to be near.
            global.dso_local = match global.linkage {
                Linkage::Internal | Linkage::Private => true,
                Linkage::External => global.is_defined() && global.comdat.is_none(),
                _ => false,
            };
            if global.dso_local && global.linkage == Linkage::External {
                global.visibility = Visibility::Protected;
            }
            global.thread_local = global.thread_local.and(Some(TlsModel::GeneralDynamic));
        }
    }

    fn load(&mut self, image: &mut mc::image::Image) -> std::result::Result<(), mc::Error> {
        self.placed = Some(self.linker.place(image));
        Ok(())
    }
}
