//! Which crate serves which architecture.

use codegen::{Arch, Machine, Options};
use ir::{Error, Module, Result};

type Constructor = fn(&Options, &Module) -> Result<Box<dyn Machine>>;

/// The crates that this build has, each with its Cargo feature.
const BUILT: &[(&str, Constructor)] = &[
    #[cfg(feature = "x86")]
    ("x86", x86::machine),
    #[cfg(feature = "aarch64")]
    ("aarch64", aarch64::machine),
    #[cfg(feature = "arm")]
    ("arm", arm::machine),
    #[cfg(feature = "mips")]
    ("mips", mips::machine),
];

pub(crate) fn machine(options: &Options, module: &Module) -> Result<Box<dyn Machine>> {
    let feature = match options.triple.arch {
        Arch::X86_64 | Arch::I686 => "x86",
        Arch::AArch64 => "aarch64",
        Arch::Arm { .. } => "arm",
        Arch::Mips { .. } => "mips",
    };
    let Some((_, constructor)) = BUILT.iter().find(|built| built.0 == feature) else {
        let message = format!("this build of Downhaul lacks the target `{}`", options.triple);
        return Err(Error::new(message).with_help(format!("turn on the Cargo feature `{feature}`")));
    };
    constructor(options, module)
}
