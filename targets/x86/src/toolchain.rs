//! Which of Windows' toolchains the code is for.

use basis::{CodeModel, Environment, Options, Os};
use formats::coff::Flavor;
use ir::{Error, Module, Result};

/// Module flags that ask for what is not there, each with the flag of clang's that sets it.
const REFUSED_FLAGS: [(&str, &str); 6] = [
    ("cfguard", "-mguard=cf"),
    ("ehcontguard", "/guard:ehcont"),
    ("eh-asynch", "-fasync-exceptions"),
    ("import-call-optimization", "/d2ImportCallOptimization"),
    ("ms-hotpatch", "-fms-hotpatch"),
    ("winx64-eh-unwindv2", "-fwinx64-eh-unwindv2"),
];

#[derive(Clone, Copy, Debug)]
pub struct Windows {
    pub flavor: Flavor,
    /// Whether listings are the output. If not, they are for the assembler of inline assembly, which
    /// knows only ELF's spellings.
    pub lists_coff: bool,
}

impl Windows {
    /// `None` for another system.
    pub fn of(options: &Options, module: &Module) -> Result<Option<Self>> {
        if options.triple.os != Os::Windows {
            return Ok(None);
        }
        if let Some((name, source)) = REFUSED_FLAGS.iter().find(|it| module.int_flag(it.0) != 0) {
            return Err(Error::new(format!("the module flag \"{name}\" is not supported"))
                .with_help(format!("build without `{source}`")));
        }
        // An image is smaller than 2 GiB, so the medium model is the small one.
        if !matches!(options.code_model, CodeModel::Small | CodeModel::Medium) {
            return Err(Error::new("Windows has only the small and the medium code model"));
        }
        let is_mingw = options.triple.environment == Environment::Gnu;
        let flavor = if is_mingw { Flavor::Mingw } else { Flavor::Msvc };
        Ok(Some(Self { flavor, lists_coff: options.assembly }))
    }

    /// The routine that touches each page of the next `rax` bytes of stack.
    pub fn stack_checker(self) -> &'static str {
        match self.flavor {
            Flavor::Mingw => "___chkstk_ms",
            Flavor::Msvc => "__chkstk",
        }
    }
}
