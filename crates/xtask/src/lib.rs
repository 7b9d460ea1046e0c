//! What the tests and the benchmark share: the targets, and Debian's tools for each.

use std::path::Path;
use std::process::Command;

/// The top of the checkout.
pub fn project() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("the crate is in crates/")
}

/// Where set-up puts the Zig compiler, from the top of the checkout.
pub const ZIG: &str = "target/tools/ziglang/zig";

/// A command whose arguments are a program, which is stopped if it hangs.
pub fn with_deadline() -> Command {
    let mut command = Command::new("timeout");
    command.arg("120");
    command
}

pub struct Target {
    pub name: &'static str,
    pub triple: &'static str,
    /// The prefix of the GNU tools.
    gnu: &'static str,
    qemu: &'static str,
    /// `qemu`, unless the host can run the target's programs.
    pub emulator: Option<&'static str>,
    pub c_flags: &'static [&'static str],
    /// The CPU of Debian's port, for IR that names none.
    cpu_flags: &'static [&'static str],
}

const VFP3: &[&str] = &["-mattr=+vfp3d16,-neon,-d32"];
const MIPS32R2: &[&str] = &["-mcpu=mips32r2", "-mattr=+fpxx,+nooddspreg"];

pub static TARGETS: [Target; 8] = [
    Target::new("x86_64", "x86_64-linux-gnu", "qemu-x86_64"),
    Target { cpu_flags: &["-mcpu=i686"], ..Target::new("i686", "i686-linux-gnu", "qemu-i386") },
    Target::new("aarch64", "aarch64-linux-gnu", "qemu-aarch64"),
    Target {
        triple: "armv7-linux-gnueabihf",
        c_flags: &["-marm"],
        cpu_flags: VFP3,
        ..Target::new("armv7", "arm-linux-gnueabihf", "qemu-arm")
    },
    Target {
        triple: "thumbv7-linux-gnueabihf",
        c_flags: &["-mthumb"],
        cpu_flags: VFP3,
        ..Target::new("thumbv7", "arm-linux-gnueabihf", "qemu-arm")
    },
    Target {
        triple: "armv5te-linux-gnueabi",
        ..Target::new("armv5", "arm-linux-gnueabi", "qemu-arm")
    },
    Target { cpu_flags: MIPS32R2, ..Target::new("mips", "mips-linux-gnu", "qemu-mips") },
    Target { cpu_flags: MIPS32R2, ..Target::new("mipsel", "mipsel-linux-gnu", "qemu-mipsel") },
];

/// Windows is not among [`TARGETS`], whose tests assume Linux.
pub static MINGW: Target = Target {
    triple: "x86_64-w64-windows-gnu",
    c_flags: &["-static"],
    ..Target::new("mingw", "x86_64-w64-mingw32", WINE)
};
const WINE: &str = "wine";

/// Their programs run under the suite's loader, which is built with these GNU tools.
pub static MACOS: [Target; 2] = [
    Target {
        name: "macos::x86_64",
        triple: "x86_64-apple-macosx13.0.0",
        ..Target::new("x86_64", "x86_64-linux-gnu", "qemu-x86_64")
    },
    Target {
        triple: "arm64-apple-macosx13.0.0",
        ..Target::new("macos::aarch64", "aarch64-linux-gnu", "qemu-aarch64")
    },
];

/// It has no GNU tools and no QEMU, so it is not among [`TARGETS`].
pub static WASM32: Target =
    Target { triple: "wasm32-unknown-wasi", ..Target::new("wasm32", "", "") };

/// Where set-up puts the `wasmtime` package of Python.
pub fn wasmtime_folder() -> std::path::PathBuf {
    project().join("target/wasmtime")
}

impl Target {
    const fn new(name: &'static str, gnu: &'static str, qemu: &'static str) -> Self {
        let native = cfg!(target_arch = "x86_64") && matches!(name.as_bytes(), b"x86_64");
        let emulator = if native { None } else { Some(qemu) };
        Self { name, triple: gnu, gnu, qemu, emulator, c_flags: &[], cpu_flags: &[] }
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        TARGETS.iter().find(|target| target.name == name)
    }

    /// The flags that make `llc` or Downhaul compile target-neutral IR for this target.
    pub fn ir_flags(&self) -> Vec<String> {
        let cpu = self.cpu_flags.iter().map(|&flag| flag.to_owned());
        [format!("-mtriple={}", self.triple)].into_iter().chain(cpu).collect()
    }

    /// Compiles C or C++ to bitcode.
    pub fn clang(&self) -> Command {
        let mut clang = Command::new("clang-22");
        clang.arg(format!("--target={}", self.triple)).args(self.c_flags);
        clang.args(["-w", "-emit-llvm", "-c"]);
        clang
    }

    /// `gcc`, `g++`, `as` or another GNU tool.
    pub fn tool(&self, name: &str) -> Command {
        Command::new(format!("{}-{name}", self.gnu))
    }

    /// The same target, whose programs run under QEMU on any host.
    pub fn emulated(&self) -> Self {
        Self { emulator: Some(self.qemu), ..*self }
    }

    /// Runs a program of this target.
    pub fn launch(&self, program: &Path) -> Command {
        let mut command = with_deadline();
        if self.emulator == Some(WINE) {
            let prefix = std::env::var_os("WINEPREFIX");
            command.env("WINEPREFIX", prefix.unwrap_or(project().join("target/tmp/wine").into()));
            // Wine then offers to download nothing, and starts no debugger for a crash.
            command.env("WINEDLLOVERRIDES", "mscoree,mshtml,winedbg.exe=").env("WINEDEBUG", "-all");
            command.arg(WINE).arg(program.with_extension("exe"));
            return command;
        }
        if let Some(emulator) = self.emulator {
            // Else i686's loader may find the host's own 32-bit C library, and hang in threads.
            let libraries = format!("LD_LIBRARY_PATH=/usr/{}/lib", self.gnu);
            command.args([emulator, "-L", &format!("/usr/{}", self.gnu), "-E", &libraries]);
        }
        command.arg(program);
        command
    }
}
