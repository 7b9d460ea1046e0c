//! Says whether the build has the JIT, and links the programs so that they start quickly.
//!
//! A fixed address spares relocating their tables, which would cause a third of the page faults of
//! a small compilation. With the unwinder inside, the C library is the only one to load.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let target = |key| env::var(format!("CARGO_CFG_TARGET_{key}")).unwrap_or_default();
    let has_feature = |name| env::var_os(format!("CARGO_FEATURE_{name}")).is_some();
    let has_glibc = target("OS") == "linux"
        && target("ENV") == "gnu"
        && !target("FEATURE").contains("crt-static");
    println!("cargo::rustc-check-cfg=cfg(has_jit)");
    if has_glibc && has_feature("JIT") && matches!(&*target("ARCH"), "x86_64" | "aarch64") {
        println!("cargo::rustc-cfg=has_jit");
    }
    if has_glibc && has_feature("COMMAND") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
        println!("cargo::rustc-link-arg-bins=-Wl,--whole-archive,-lgcc_eh,--no-whole-archive");
    }
}
