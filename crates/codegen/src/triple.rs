//! Target triples, as `llc`, clang and rustc spell them.

use std::fmt;

use ir::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arch {
    X86_64,
    /// `i386` to `i686`. As in `llc`, the CPU and not the triple says which instructions exist.
    I686,
    AArch64,
    Arm {
        version: ArmVersion,
        thumb: bool,
        big_endian: bool,
    },
    Mips {
        big_endian: bool,
    },
}

/// In order: each version runs the code of those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ArmVersion {
    V4,
    V4T,
    V5T,
    V5TE,
    V6,
    V6K,
    V6T2,
    V7,
    V8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Os {
    Linux,
    /// Bare metal, or no system named.
    None,
}

/// The C library that the triple's environment names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Environment {
    Gnu,
    Musl,
    /// None named: `eabi`, `eabihf`, `elf` or nothing.
    Plain,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Triple {
    pub arch: Arch,
    pub os: Os,
    pub environment: Environment,
    /// The environment ends in `hf`.
    pub hard_float: bool,
    spelling: Box<str>,
}

const SUPPORTED: &str =
    "Downhaul writes ELF for x86_64, i686, aarch64, arm, armeb, thumbv7, mips and mipsel";

impl Triple {
    /// Reads `ARCH[-VENDOR][-OS][-ENVIRONMENT]`.
    pub fn parse(spelling: &str) -> Result<Self> {
        let refuse = |what: &str, name: &str| {
            Error::new(format!("unsupported {what} `{name}` in the target `{spelling}`"))
                .with_help(SUPPORTED)
        };
        let mut parts = spelling.split('-');
        let arch_name = parts.next().unwrap_or_default();
        let mut triple = Self {
            arch: Arch::parse(arch_name).ok_or_else(|| refuse("architecture", arch_name))?,
            os: Os::None,
            environment: Environment::Plain,
            hard_float: false,
            spelling: spelling.into(),
        };
        for (index, part) in parts.enumerate() {
            match part {
                "linux" => triple.os = Os::Linux,
                "gnu" | "gnueabi" | "gnueabihf" | "gnueabit64" | "gnueabihft64" | "gnut64" => {
                    triple.environment = Environment::Gnu;
                }
                "musl" | "musleabi" | "musleabihf" => triple.environment = Environment::Musl,
                "" | "none" | "unknown" | "elf" | "eabi" | "eabihf" => {}
                "apple" => return Err(refuse("object format", "Mach-O")),
                _ if starts_with_any(part, &["darwin", "macos", "ios", "macho"]) => {
                    return Err(refuse("object format", "Mach-O"));
                }
                _ if starts_with_any(part, &["win", "mingw", "cygwin", "uefi", "msvc", "coff"]) => {
                    return Err(refuse("object format", "COFF"));
                }
                // A vendor means nothing to the code. Any other word might change the ABI.
                _ if index == 0 && !part.contains("bsd") => {}
                _ => return Err(refuse("system or ABI", part)),
            }
            triple.hard_float |= part.contains("eabihf");
        }
        Ok(triple)
    }

    /// The triple with the architecture that `-march` names. Like `llc`, it keeps an ARM version.
    pub fn with_arch(&self, name: &str) -> Result<Self> {
        let (current, rest) = self.spelling.split_once('-').unwrap_or((&self.spelling, ""));
        let name = match (name, self.arch, split_arm(current)) {
            ("x86-64", ..) => "x86_64".to_owned(),
            ("x86", ..) => "i386".to_owned(),
            ("arm" | "armeb" | "thumb" | "thumbeb", Arch::Arm { .. }, Some((_, _, version))) => {
                format!("{name}{version}")
            }
            _ => name.to_owned(),
        };
        Self::parse(format!("{name}-{rest}").trim_end_matches('-'))
    }

    pub fn is_big_endian(&self) -> bool {
        matches!(self.arch, Arch::Arm { big_endian: true, .. } | Arch::Mips { big_endian: true })
    }
}

impl fmt::Display for Triple {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spelling)
    }
}

impl Arch {
    fn parse(name: &str) -> Option<Self> {
        Some(match name {
            "x86_64" | "amd64" => Self::X86_64,
            "i386" | "i486" | "i586" | "i686" => Self::I686,
            "aarch64" | "arm64" => Self::AArch64,
            "mips" | "mipseb" => Self::Mips { big_endian: true },
            "mipsel" => Self::Mips { big_endian: false },
            _ => {
                let (thumb, big_endian, version) = split_arm(name)?;
                Self::Arm { version: ArmVersion::parse(version)?, thumb, big_endian }
            }
        })
    }
}

impl ArmVersion {
    fn parse(name: &str) -> Option<Self> {
        Some(match name {
            "v4" => Self::V4,
            "" | "v4t" => Self::V4T,
            "v5" | "v5t" => Self::V5T,
            "v5e" | "v5te" | "v5tej" => Self::V5TE,
            "v6" | "v6j" => Self::V6,
            "v6k" | "v6kz" | "v6hl" => Self::V6K,
            "v6t2" => Self::V6T2,
            "v7" | "v7a" | "v7l" | "v7hl" | "v7ve" | "v7r" | "v7neon" => Self::V7,
            "v8" | "v8a" | "v8l" | "v8r" | "v9" | "v9a" => Self::V8,
            _ if starts_with_any(name, &["v8.", "v9."]) && name.ends_with('a') => Self::V8,
            _ => return None,
        })
    }
}

/// Whether an ARM architecture's name says Thumb and big endian, and the version in it.
fn split_arm(name: &str) -> Option<(bool, bool, &str)> {
    let rest = name.strip_prefix("arm").or_else(|| name.strip_prefix("thumb"))?;
    let version = rest.strip_prefix("eb").or_else(|| rest.strip_suffix("eb"));
    Some((name.starts_with("thumb"), version.is_some(), version.unwrap_or(rest)))
}

fn starts_with_any(text: &str, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| text.starts_with(prefix))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_arm_variants() {
        let arm = |version, thumb, big_endian| Arch::Arm { version, thumb, big_endian };
        for (spelling, arch, hard_float) in [
            ("thumbv7-linux-gnueabihf", arm(ArmVersion::V7, true, false), true),
            ("armv5te-unknown-linux-gnueabi", arm(ArmVersion::V5TE, false, false), false),
            ("armebv7-none-eabihf", arm(ArmVersion::V7, false, true), true),
            ("armv7eb-eabihf", arm(ArmVersion::V7, false, true), true),
            ("arm", arm(ArmVersion::V4T, false, false), false),
        ] {
            let triple = Triple::parse(spelling).unwrap();
            assert_eq!((triple.arch, triple.hard_float), (arch, hard_float), "{spelling}");
        }
    }

    #[test]
    fn names_what_it_refuses() {
        for (spelling, name) in [
            ("riscv64-linux-gnu", "`riscv64`"),
            ("x86_64-pc-windows-msvc", "`COFF`"),
            ("arm64-apple-macosx14.0.0", "`Mach-O`"),
            ("x86_64-linux-gnux32", "`gnux32`"),
            ("thumbv6m-none-eabi", "`thumbv6m`"),
        ] {
            let message = Triple::parse(spelling).unwrap_err().to_string();
            assert!(message.contains(name), "{message}");
        }
    }

    #[test]
    fn march_keeps_the_arm_version() {
        let triple = Triple::parse("armv7-linux-gnueabihf").unwrap().with_arch("thumb").unwrap();
        assert_eq!(triple.to_string(), "thumbv7-linux-gnueabihf");
    }
}
