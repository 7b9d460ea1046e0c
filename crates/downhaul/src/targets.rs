//! Which crate serves which architecture.

use basis::{Arch, Options};
use ir::{Error, Module, Result};
use target::Target;

type Constructor = fn(&Options, &Module) -> Result<Box<dyn Target>>;

/// The crates that this build has, each with its Cargo feature and its architectures.
const BUILT: &[(&str, Constructor, &[&str])] = &[
    #[cfg(feature = "x86")]
    ("x86", x86::target, &["x86-64", "x86"]),
    #[cfg(feature = "aarch64")]
    ("aarch64", aarch64::target, &["aarch64"]),
    #[cfg(feature = "arm")]
    ("arm", arm::target, &["arm", "armeb", "thumb"]),
    #[cfg(feature = "mips")]
    ("mips", mips::target, &["mips", "mipsel", "mips64", "mips64el"]),
    #[cfg(feature = "riscv")]
    ("riscv", riscv::target, &["riscv32", "riscv64"]),
    #[cfg(feature = "amdgpu")]
    ("amdgpu", amdgpu::target, &["amdgcn"]),
    #[cfg(feature = "wasm")]
    ("wasm", wasm::target, &["wasm32"]),
];

/// The architectures that this build has, by the names that [`Options::arch`](crate::Options::arch)
/// takes.
pub fn architectures() -> impl Iterator<Item = &'static str> {
    BUILT.iter().flat_map(|built| built.2).copied()
}

pub(crate) fn choose(options: &Options, module: &Module) -> Result<Box<dyn Target>> {
    let feature = match options.triple.arch {
        Arch::X86_64 | Arch::I686 => "x86",
        Arch::AArch64 => "aarch64",
        Arch::Wasm32 => "wasm",
        Arch::AmdGpu => "amdgpu",
        Arch::Arm { .. } => "arm",
        Arch::Mips { .. } => "mips",
        Arch::RiscV { .. } => "riscv",
    };
    let Some((_, constructor, _)) = BUILT.iter().find(|built| built.0 == feature) else {
        let message = format!("this build of Downhaul lacks the target `{}`", options.triple);
        return Err(Error::new(message).with_help(format!("turn on the Cargo feature `{feature}`")));
    };
    constructor(options, module)
}
