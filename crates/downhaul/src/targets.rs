//! Which crate serves which architecture.

use codegen::{Arch, Machine, Options};
use ir::{Error, Module, Result};

pub(crate) fn machine(options: &Options, module: &Module) -> Result<Box<dyn Machine>> {
    let lacking = |feature: &str| {
        let _ = module;
        Err(Error::new(format!("this build of Downhaul lacks the target `{}`", options.triple))
            .with_help(format!("turn on the Cargo feature `{feature}`")))
    };
    match options.triple.arch {
        #[cfg(feature = "x86")]
        Arch::X86_64 | Arch::I686 => x86::machine(options, module),
        #[cfg(not(feature = "x86"))]
        Arch::X86_64 | Arch::I686 => lacking("x86"),

        #[cfg(feature = "aarch64")]
        Arch::AArch64 => aarch64::machine(options, module),
        #[cfg(not(feature = "aarch64"))]
        Arch::AArch64 => lacking("aarch64"),

        #[cfg(feature = "arm")]
        Arch::Arm { .. } => arm::machine(options, module),
        #[cfg(not(feature = "arm"))]
        Arch::Arm { .. } => lacking("arm"),

        #[cfg(feature = "mips")]
        Arch::Mips { .. } => mips::machine(options, module),
        #[cfg(not(feature = "mips"))]
        Arch::Mips { .. } => lacking("mips"),
    }
}
