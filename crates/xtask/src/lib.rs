//! What the tests and the benchmark share: the targets, and Debian's tools for each.

mod riscv;

use std::path::Path;
use std::process::Command;

pub use riscv::RISCV_VARIANTS;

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

/// Compiles one of the kernels under `tests/amdgpu` to bitcode, as HIP or as OpenCL C.
pub fn gpu_clang(is_hip: bool) -> Command {
    let language = match is_hip {
        true => "-xhip --cuda-device-only --offload-arch=gfx1100 -nogpuinc --no-gpu-bundle-output",
        false => {
            "-xcl -cl-std=CL2.0 --target=amdgcn-amd-amdhsa -mcpu=gfx1100 -cl-no-stdinc -cl-fp32-correctly-rounded-divide-sqrt"
        }
    };
    let mut clang = Command::new("clang-22");
    clang.args(language.split(' ')).args(["-w", "-c", "-emit-llvm", "-nogpulib", "-I"]);
    clang.arg(project().join("tests/amdgpu"));
    clang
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
    /// What makes QEMU a CPU that traps what the target lacks, and for a board which one.
    qemu_flags: &'static [&'static str],
    /// Where a program lies, if there is no operating system to load it.
    pub board: Option<Board>,
}

/// The addresses of a board's 4 MiB for code and 16 MiB for data. Its programs use picolibc, which
/// prints and exits by semihosting.
#[derive(Clone, Copy)]
pub struct Board {
    flash: u32,
    ram: u32,
}

const VFP3: &[&str] = &["-mattr=+vfp3d16,-neon,-d32"];
const LARGE_MICROBIT: &[&str] = &[
    "-M",
    "microbit",
    "-global",
    "nrf51-soc.flash-size=0x400000",
    "-global",
    "nrf51-soc.sram-size=0x1000000",
];
const NEON: &[&str] = &["-mattr=+neon"];
const MIPS32R2: &[&str] = &["-mcpu=mips32r2", "-mattr=+fpxx,+nooddspreg"];
const MIPS64R2: &[&str] = &["-mcpu=mips64r2"];
/// The rounding mode of QEMU's default cannot be changed.
const MIPS64_CPU: &[&str] = &["-cpu", "MIPS64R2-generic"];

pub static TARGETS: [Target; 11] = [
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
    Target {
        triple: "thumbv5te-linux-gnueabi",
        c_flags: &["-mthumb"],
        qemu_flags: &["-cpu", "arm926"],
        ..Target::new("thumbv5", "arm-linux-gnueabi", "qemu-arm")
    },
    Target { cpu_flags: MIPS32R2, ..Target::new("mips", "mips-linux-gnu", "qemu-mips") },
    Target { cpu_flags: MIPS32R2, ..Target::new("mipsel", "mipsel-linux-gnu", "qemu-mipsel") },
    Target {
        cpu_flags: MIPS64R2,
        qemu_flags: MIPS64_CPU,
        ..Target::new("mips64el", "mips64el-linux-gnuabi64", "qemu-mips64el")
    },
    Target {
        c_flags: &["-march=rv64gc"],
        cpu_flags: &["-mattr=+m,+a,+f,+d,+c,+relax", "-target-abi=lp64d"],
        ..Target::new("riscv64", "riscv64-linux-gnu", "qemu-riscv64")
    },
];

/// These differ little from one of [`TARGETS`], so they run only the generated tests, the
/// programs about calls, and those that name them.
pub static SIBLINGS: &[Target] = &[Target {
    cpu_flags: MIPS64R2,
    qemu_flags: MIPS64_CPU,
    ..Target::new("mips64", "mips64-linux-gnuabi64", "qemu-mips64")
}];

/// These run only the generated tests that name them, and that of signatures.
pub static WITH_NEON: &[Target] = &[
    Target {
        triple: "armv7-linux-gnueabihf",
        c_flags: &["-marm"],
        cpu_flags: NEON,
        ..Target::new("armv7_neon", "arm-linux-gnueabihf", "qemu-arm")
    },
    Target {
        triple: "thumbv7-linux-gnueabihf",
        c_flags: &["-mthumb"],
        cpu_flags: NEON,
        ..Target::new("thumbv7_neon", "arm-linux-gnueabihf", "qemu-arm")
    },
];

/// Bare metal is not among [`TARGETS`], whose tests assume Linux.
pub static BOARDS: &[Target] = &[
    Target {
        triple: "thumbv6m-none-eabi",
        c_flags: &["-mcpu=cortex-m0", "-fshort-enums"],
        cpu_flags: &["-mcpu=cortex-m0"],
        qemu_flags: LARGE_MICROBIT,
        board: Some(Board { flash: 0, ram: 0x2000_0000 }),
        ..Target::new("cortex_m0", "arm-none-eabi", "qemu-system-arm")
    },
    Target {
        triple: "thumbv7em-none-eabihf",
        c_flags: &["-mcpu=cortex-m4", "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16", "-fshort-enums"],
        cpu_flags: &["-mcpu=cortex-m4"],
        qemu_flags: &["-M", "mps2-an386"],
        board: Some(Board { flash: 0, ram: 0x2100_0000 }),
        ..Target::new("cortex_m4", "arm-none-eabi", "qemu-system-arm")
    },
    riscv::RISCV32,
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
        let (c_flags, cpu_flags, qemu_flags) = (&[], &[], &[]);
        Self { name, triple: gnu, gnu, qemu, emulator, c_flags, cpu_flags, qemu_flags, board: None }
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        TARGETS
            .iter()
            .chain(SIBLINGS)
            .chain(BOARDS)
            .chain(RISCV_VARIANTS)
            .chain(WITH_NEON)
            .find(|target| target.name == name)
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
        clang.args(self.board.map(|_| format!("-isystem/usr/lib/picolibc/{}/include", self.gnu)));
        clang.args(["-w", "-emit-llvm", "-c"]);
        clang
    }

    /// `gcc` or `g++`, with the flags for the CPU and its C library.
    pub fn driver(&self, name: &str) -> Command {
        let mut driver = self.tool(name);
        driver.args(self.c_flags).args(self.board.map(|_| "--specs=picolibc.specs"));
        driver
    }

    /// What follows the objects in a link.
    pub fn link_flags(&self) -> Vec<String> {
        let Some(Board { flash, ram }) = self.board else {
            return ["-lm", "-latomic"].map(String::from).into();
        };
        let layout = [
            ("flash", flash),
            ("flash_size", 4 << 20),
            ("ram", ram),
            ("ram_size", 16 << 20),
            ("stack_size", 1 << 20),
            ("exidx_start", 0),
            ("exidx_end", 0),
        ];
        let layout = layout.map(|(name, value)| format!("-Wl,--defsym=__{name}={value}"));
        let libraries = ["--oslib=semihost", "--crt0=semihost", "-lm"].map(String::from);
        // picolibc lacks these two, which round as the others do by default.
        let missing = ["", "f"].map(|end| format!("-Wl,--defsym=roundeven{end}=rint{end}"));
        layout.into_iter().chain(missing).chain(libraries).collect()
    }

    /// The flag of `llc` or Downhaul for the code that the target's programs usually have.
    pub fn relocation_model(&self) -> &'static str {
        if self.board.is_some() { "-relocation-model=static" } else { "-relocation-model=pic" }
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
        if self.board.is_some() {
            command.arg(self.qemu).args(self.qemu_flags);
            command.args(["-display", "none", "-monitor", "none", "-serial", "none"]);
            command.args(["-chardev", "stdio,id=console", "-semihosting-config"]);
            command.args(["enable=on,chardev=console", "-kernel"]);
        } else if let Some(emulator) = self.emulator {
            // Else i686's loader may find the host's own 32-bit C library, and hang in threads.
            let libraries = format!("LD_LIBRARY_PATH=/usr/{}/lib", self.gnu);
            command.args([emulator, "-L", &format!("/usr/{}", self.gnu), "-E", &libraries]);
            command.args(self.qemu_flags);
        }
        command.arg(program);
        command
    }
}
