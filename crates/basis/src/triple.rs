//! Target triples, as `llc`, clang and rustc spell them.
//!
//! LLVM takes the words after the architecture in any order and with versions, so `target-lexicon`
//! is asked about one word at a time.

use std::fmt;

use target_lexicon::{
    self as lexicon, Aarch64Architecture, Architecture, BinaryFormat, Mips32Architecture,
    Mips64Architecture, OperatingSystem,
};

use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arch {
    X86_64,
    /// `i386` to `i686`. As in `llc`, the CPU and not the triple says which instructions exist.
    I686,
    AArch64,
    Arm {
        /// The feature that the version stands for, such as `armv7-a`.
        architecture: &'static str,
        thumb: bool,
        big_endian: bool,
    },
    Mips {
        big_endian: bool,
        /// MIPS64, with the n64 ABI.
        is_64_bit: bool,
    },
    RiscV {
        is_64_bit: bool,
    },
    Wasm32,
    AmdGpu,
}

/// A triple spells each without its hyphen.
const ARM_ARCHITECTURES: &str = "armv4 armv4t armv5t armv5te armv5tej armv6 armv6k armv6kz armv6t2 \
    armv7-a armv7-r armv7ve armv8-a armv8-r armv8.1-a armv8.2-a armv8.3-a armv8.4-a armv8.5-a \
    armv8.6-a armv8.7-a armv8.8-a armv8.9-a armv9-a armv9.1-a armv9.2-a armv9.3-a armv9.4-a \
    armv9.5-a armv9.6-a armv9.7-a armv6-m armv6s-m armv7-m armv7e-m armv8-m.base armv8-m.main \
    armv8.1-m.main";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Os {
    /// With the oldest version that is to run the code.
    MacOs([u8; 3]),
    Linux,
    Wasi,
    Emscripten,
    /// FreeBSD, NetBSD or DragonFly.
    Bsd,
    OpenBsd,
    Windows,
    /// AMD's runtime for compute kernels.
    AmdHsa,
    /// Bare metal, or no system named.
    None,
}

/// The C library that the triple's environment names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Environment {
    Gnu,
    Musl,
    /// With its API level, or zero.
    Android(u32),
    /// Microsoft's runtime, which CoreCLR builds on too.
    Msvc,
    /// None named: `eabi`, `eabihf`, `elf` or nothing.
    Plain,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ObjectFormat {
    Elf,
    Coff,
    MachO,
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

const SUPPORTED: &str = "Downhaul writes ELF for x86_64, i686, aarch64, arm, armeb, thumbv7, mips, \
    mipsel, mips64, mips64el, riscv32, riscv64 and amdgcn, COFF for x86_64, and Mach-O for macOS on x86_64 \
    and arm64; and objects for wasm32";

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
            use OperatingSystem::{Darwin, IOS, Linux, MacOSX, None_, Uefi, Unknown, Windows};
            use lexicon::Environment::{Eabi, Eabihf, Gnu, Gnueabi, Gnueabihf, Msvc};
            use lexicon::Environment::{Musl, Musleabi, Musleabihf};
            let word = normalised(part);
            let word = match (triple.arch, word.strip_suffix("abi64")) {
                (Arch::Mips { is_64_bit: true, .. }, Some(library @ ("gnu" | "musl"))) => library,
                _ => word,
            };
            let is_windows = triple.os == Os::Windows;
            match (word.parse(), word.parse(), word.parse()) {
                (Ok(Windows), ..) if triple.arch == Arch::X86_64 && part != "cygwin" => {
                    triple.os = Os::Windows;
                    triple.environment = match triple.environment {
                        _ if part.starts_with("mingw") => Environment::Gnu,
                        Environment::Plain => Environment::Msvc,
                        named => named,
                    };
                }
                _ if is_windows && matches!(word, "gnu" | "gnullvm") => {
                    triple.environment = Environment::Gnu;
                }
                _ if is_windows && matches!(word, "msvc" | "coreclr" | "coff" | "unknown") => {}
                _ if is_windows => return Err(refuse("system or ABI", part)),
                (Ok(Darwin(_) | MacOSX(_)), ..)
                    if matches!(triple.arch, Arch::X86_64 | Arch::AArch64) =>
                {
                    let version = macos_version(part, triple.arch);
                    triple.os = Os::MacOs(version.ok_or_else(|| refuse("version", part))?);
                }
                _ if triple.is_macos() && word == "macho" => {}
                _ if triple.is_macos() => return Err(refuse("system or ABI", part)),
                _ if index == 0
                    && part == "apple"
                    && spelling.split('-').skip(2).any(names_macos) => {}
                _ if triple.arch == Arch::Wasm32 && ["wasm", "threads"].contains(&word) => {}
                _ if triple.arch == Arch::Wasm32 && word.starts_with("wasi") => {
                    triple.os = Os::Wasi
                }
                (Ok(OperatingSystem::Emscripten), ..) if triple.arch == Arch::Wasm32 => {
                    triple.os = Os::Emscripten
                }
                _ if triple.arch == Arch::AmdGpu && word == "amdhsa" => triple.os = Os::AmdHsa,
                (Ok(Linux), ..) => triple.os = Os::Linux,
                (_, Ok(Gnu | Gnueabi | Gnueabihf), _) => triple.environment = Environment::Gnu,
                (_, Ok(Musl | Musleabi | Musleabihf), _) => triple.environment = Environment::Musl,
                _ if word.starts_with("android") => {
                    let level = part[word.len()..].split('.').next().and_then(|it| it.parse().ok());
                    triple.environment = Environment::Android(level.unwrap_or(0));
                }
                _ if word == "openbsd" => triple.os = Os::OpenBsd,
                // On ARM, NetBSD unwinds by DWARF.
                _ if word == "netbsd" && !matches!(triple.arch, Arch::Arm { .. }) => {
                    triple.os = Os::Bsd
                }
                _ if word == "freebsd" || word == "dragonfly" => triple.os = Os::Bsd,
                (Ok(None_ | Unknown), ..)
                | (_, Ok(Eabi | Eabihf), _)
                | (.., Ok(BinaryFormat::Elf)) => {}
                (Ok(Darwin(_) | MacOSX(_) | IOS(_)), ..) | (.., Ok(BinaryFormat::Macho)) => {
                    return Err(refuse("object format", "Mach-O"));
                }
                (Ok(Windows | Uefi), ..) | (_, Ok(Msvc), _) | (.., Ok(BinaryFormat::Coff)) => {
                    return Err(refuse("object format", "COFF"));
                }
                // A vendor means nothing to the code. Any other word might change the ABI.
                _ if index == 0 && !names_a_platform(part) => {}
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

    pub fn is_android(&self) -> bool {
        matches!(self.environment, Environment::Android(_))
    }

    /// Whether the system's loader knows no thread-local variables.
    pub fn emulates_tls(&self) -> bool {
        self.os == Os::OpenBsd || matches!(self.environment, Environment::Android(..29))
    }

    pub fn object_format(&self) -> ObjectFormat {
        match self.os {
            Os::Windows => ObjectFormat::Coff,
            Os::MacOs(_) => ObjectFormat::MachO,
            _ => ObjectFormat::Elf,
        }
    }

    pub fn is_macos(&self) -> bool {
        matches!(self.os, Os::MacOs(_))
    }

    pub fn is_big_endian(&self) -> bool {
        matches!(
            self.arch,
            Arch::Arm { big_endian: true, .. } | Arch::Mips { big_endian: true, .. }
        )
    }
}

impl fmt::Display for Triple {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spelling)
    }
}

impl Arch {
    fn parse(name: &str) -> Option<Self> {
        let known = match name {
            // It signs pointers, and `target-lexicon` takes it for plain AArch64.
            "arm64e" => return None,
            "amd64" => "x86_64",
            "i486" => "i386",
            "mipseb" => "mips",
            "mips64eb" => "mips64",
            _ => name,
        };
        let mips = |big_endian, is_64_bit| Self::Mips { big_endian, is_64_bit };
        Some(match known.parse() {
            Ok(Architecture::Wasm32) => Self::Wasm32,
            Ok(Architecture::AmdGcn) => Self::AmdGpu,
            _ if name == "riscv32" => Self::RiscV { is_64_bit: false },
            _ if name == "riscv64" => Self::RiscV { is_64_bit: true },
            Ok(Architecture::X86_64) => Self::X86_64,
            Ok(Architecture::X86_32(_)) => Self::I686,
            Ok(Architecture::Aarch64(Aarch64Architecture::Aarch64)) => Self::AArch64,
            Ok(Architecture::Mips32(Mips32Architecture::Mips)) => mips(true, false),
            Ok(Architecture::Mips32(Mips32Architecture::Mipsel)) => mips(false, false),
            Ok(Architecture::Mips64(Mips64Architecture::Mips64)) => mips(true, true),
            Ok(Architecture::Mips64(Mips64Architecture::Mips64el)) => mips(false, true),
            // `target-lexicon` lacks most of ARM's versions in Thumb or big endian, and all after 8.5.
            _ => {
                let (thumb, big_endian, version) = split_arm(name)?;
                Self::Arm { architecture: arm_architecture(version)?, thumb, big_endian }
            }
        })
    }
}

fn arm_architecture(version: &str) -> Option<&'static str> {
    let version = match version {
        "" => "v4",
        "v5" => "v5t",
        "v5e" => "v5te",
        "v6j" => "v6",
        "v6hl" => "v6k",
        "v6z" | "v6zk" => "v6kz",
        "v7" | "v7l" | "v7hl" | "v7neon" => "v7a",
        "v8" | "v8l" => "v8a",
        "v9" => "v9a",
        _ => version,
    };
    let spells =
        |name: &&str| name["arm".len()..].bytes().filter(|&b| b != b'-').eq(version.bytes());
    ARM_ARCHITECTURES.split(' ').find(spells)
}

/// Whether an ARM architecture's name says Thumb and big endian, and the version in it.
fn split_arm(name: &str) -> Option<(bool, bool, &str)> {
    let rest = name.strip_prefix("arm").or_else(|| name.strip_prefix("thumb"))?;
    let version = rest.strip_prefix("eb").or_else(|| rest.strip_suffix("eb"));
    Some((name.starts_with("thumb"), version.is_some(), version.unwrap_or(rest)))
}

fn names_macos(word: &str) -> bool {
    matches!(normalised(word), "darwin" | "macosx")
}

/// Darwin 8 to 19 are macOS 10.4 to 10.15, and 20 to 24 are 11 to 15. Then comes 26.
fn macos_version(word: &str, arch: Arch) -> Option<[u8; 3]> {
    let digits = word.trim_start_matches(char::is_alphabetic);
    let mut version = [0u8; 3];
    for (index, number) in digits.split_terminator('.').enumerate() {
        *version.get_mut(index)? = number.parse().ok()?;
    }
    if word.starts_with("darwin") {
        version = match version[0] {
            major @ ..20 => [10, major.saturating_sub(4), 0],
            major @ ..25 => [major - 9, 0, 0],
            major => [major.checked_add(1)?, 0, 0],
        };
    }
    Some(version.max(if arch == Arch::AArch64 { [11, 0, 0] } else { [10, 4, 0] }))
}

/// Whether LLVM takes a word as a system or an environment, even where the vendor belongs.
fn names_a_platform(word: &str) -> bool {
    const STARTS: &str = "aix android bridgeos code16 cygnus dragonfly driverkit elfiamcu \
        emscripten fuchsia gnu haiku hermit hurd itanium liteos lv2 managarm musl nacl ohos \
        pauthtest ps4 ps5 rtems serenity solaris tvos visionos wasi watchos xros zos";
    word.contains("bsd") || STARTS.split(' ').any(|start| word.starts_with(start))
}

/// A word as `target-lexicon` spells it: without a version, or the mark of a 64-bit `time_t`.
fn normalised(word: &str) -> &str {
    const STEMS: [&str; 6] = ["darwin", "ios", "macho", "uefi", "msvc", "coff"];
    const VERSIONED: &str = "linux gnu gnueabi gnueabihf musl musleabi musleabihf android \
        androideabi freebsd netbsd openbsd dragonfly";
    let starts = |start: &&str| word.starts_with(start);
    let stem = word.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    match word {
        _ if VERSIONED.split(' ').any(|known| known == stem) => stem,
        "" => "unknown",
        "apple" => "macho",
        _ if starts(&"macos") => "macosx",
        _ if ["win", "mingw", "cygwin"].iter().any(starts) => "windows",
        _ if starts(&"gnu") => word.strip_suffix("t64").unwrap_or(word),
        _ => STEMS.into_iter().find(starts).unwrap_or(word),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_arm_variants() {
        let arm = |architecture, thumb, big_endian| Arch::Arm { architecture, thumb, big_endian };
        for (spelling, arch, hard_float) in [
            ("thumbv7-linux-gnueabihf", arm("armv7-a", true, false), true),
            ("armv5te-unknown-linux-gnueabi", arm("armv5te", false, false), false),
            ("armebv7-none-eabihf", arm("armv7-a", false, true), true),
            ("armv7eb-eabihf", arm("armv7-a", false, true), true),
            ("armv8r-none-eabihf", arm("armv8-r", false, false), true),
            ("thumbv8m.main-none-eabihf", arm("armv8-m.main", true, false), true),
            ("arm", arm("armv4", false, false), false),
        ] {
            let triple = Triple::parse(spelling).unwrap();
            assert_eq!((triple.arch, triple.hard_float), (arch, hard_float), "{spelling}");
        }
    }

    #[test]
    fn reads_the_looser_spellings_of_llvm() {
        let mips = |big_endian, is_64_bit| Arch::Mips { big_endian, is_64_bit };
        for (spelling, arch, os, environment) in [
            ("amd64--linux-gnut64", Arch::X86_64, Os::Linux, Environment::Gnu),
            ("i486-Acme-musl-linux", Arch::I686, Os::Linux, Environment::Musl),
            ("x86_64-unknown-linux5.10.0-gnu2.31.0", Arch::X86_64, Os::Linux, Environment::Gnu),
            ("aarch64-linux-android21", Arch::AArch64, Os::Linux, Environment::Android(21)),
            ("x86_64-unknown-freebsd14.1", Arch::X86_64, Os::Bsd, Environment::Plain),
            ("x86_64-w64-mingw32", Arch::X86_64, Os::Windows, Environment::Gnu),
            ("x86_64-pc-windows-gnullvm", Arch::X86_64, Os::Windows, Environment::Gnu),
            ("x86_64-pc-windows-msvc19.33.0", Arch::X86_64, Os::Windows, Environment::Msvc),
            ("x86_64-pc-win32", Arch::X86_64, Os::Windows, Environment::Msvc),
            ("arm64-none-elf", Arch::AArch64, Os::None, Environment::Plain),
            ("mipseb-mti-linux-gnu", mips(true, false), Os::Linux, Environment::Gnu),
            ("mips64el-linux-muslabi64", mips(false, true), Os::Linux, Environment::Musl),
        ] {
            let triple = Triple::parse(spelling).unwrap();
            assert_eq!((triple.arch, triple.os, triple.environment), (arch, os, environment));
        }
        assert!(Triple::parse("armv7-linux-gnueabihft64").unwrap().hard_float);
    }

    #[test]
    fn names_what_it_refuses() {
        for (spelling, name) in [
            ("riscv64be-linux-gnu", "`riscv64be`"),
            ("i686-pc-windows-msvc", "`COFF`"),
            ("x86_64-pc-windows-elf", "`elf`"),
            ("arm64-apple-ios17.0", "`Mach-O`"),
            ("arm64e-apple-macosx14.0.0", "`arm64e`"),
            ("x86_64-linux-gnux32", "`gnux32`"),
            ("x86_64-gnux32", "`gnux32`"),
            ("aarch64-fuchsia", "`fuchsia`"),
            ("thumbv5m-none-eabi", "`thumbv5m`"),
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
