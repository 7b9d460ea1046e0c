//! The tools that the tests and the benchmark need.

use std::process::Command;

use xtask::{ZIG, project};

use crate::{Result, run};

const PACKAGES: &[&str] = &[
    "clang-14",
    "clang-19",
    "clang-22",
    "llvm-22",
    "llvm-22-dev",
    "llvm-22-dev",
    "lld-22",
    "flang-22",
    "ldc",
    "qemu-user",
    "qemu-system-arm",
    "gcc-arm-none-eabi",
    "picolibc-arm-none-eabi",
    "qemu-system-misc",
    "gcc-riscv64-unknown-elf",
    "picolibc-riscv64-unknown-elf",
    "wine",
    "wine64",
    "gdb-multiarch",
    "shellcheck",
    "groff-base",
    "chromium",
    "eslint",
    "nodejs",
    "wasi-libc",
    "libclang-rt-22-dev-wasm32",
    "python3-pip",
    "node-typescript",
    "flake8",
    "mypy",
    "pkg-config",
    "python3-llvmlite",
    "autoconf",
    "ccache",
    "cmake",
    "distcc",
    "make",
    "meson",
    "ninja-build",
    "g++",
    "g++-aarch64-linux-gnu",
    "g++-arm-linux-gnueabi",
    "g++-arm-linux-gnueabihf",
    "g++-i686-linux-gnu",
    "g++-mingw-w64-x86-64-posix",
    "g++-mips-linux-gnu",
    "g++-mipsel-linux-gnu",
    "g++-mips64-linux-gnuabi64",
    "g++-mips64el-linux-gnuabi64",
    "g++-riscv64-linux-gnu",
];

/// Debian's Node cannot run WebAssembly that has `exnref`.
const WASMTIME: &str = "wasmtime==50.0.1";

pub fn install_missing() -> Result {
    install_debian_packages()?;
    let folder = xtask::wasmtime_folder();
    if !folder.join("wasmtime").exists() {
        run(Command::new("python3")
            .args(["-m", "pip", "install", "--quiet", WASMTIME, "--target"])
            .arg(folder))?;
    }
    install_zig()
}

/// Debian has no Zig. Its makers publish it for `pip`.
fn install_zig() -> Result {
    let program = project().join(ZIG);
    match program.ancestors().nth(2).filter(|_| !program.exists()) {
        Some(folder) => {
            let pip = ["-m", "pip", "install", "--quiet", "ziglang==0.17.1", "--target"];
            run(Command::new("python3").args(pip).arg(folder))
        }
        None => Ok(()),
    }
}

fn install_debian_packages() -> Result {
    let query = Command::new("dpkg-query")
        .args(["--show", "--showformat=${Package} ${db:Status-Status}\n"])
        .args(PACKAGES)
        .output()
        .map_err(|error| format!("cannot run dpkg-query, so this is not Debian 12: {error}"))?;
    let states = String::from_utf8(query.stdout)?;
    let installed: Vec<_> =
        states.lines().filter_map(|line| line.strip_suffix(" installed")).collect();
    let missing: Vec<_> =
        PACKAGES.iter().copied().filter(|name| !installed.contains(name)).collect();
    if missing.is_empty() {
        return Ok(());
    }
    eprintln!("installing {}", missing.join(" "));
    run(apt_get()?.arg("update"))?;
    run(apt_get()?.args(["install", "--yes", "--no-install-recommends"]).args(missing))
}

fn apt_get() -> Result<Command> {
    let is_root = Command::new("id").arg("-u").output()?.stdout == b"0\n";
    let mut command = Command::new(if is_root { "env" } else { "sudo" });
    command.args([
        "DEBIAN_FRONTEND=noninteractive",
        "apt-get",
        "--quiet",
        "-oDPkg::Lock::Timeout=600",
    ]);
    Ok(command)
}
