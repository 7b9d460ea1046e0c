//! Links the programs so that they start quickly. The library is not affected.
//!
//! A fixed address spares relocating their tables, which would cause a third of the page faults of
//! a small compilation. With the unwinder inside, the C library is the only one to load.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let target = |key| env::var(format!("CARGO_CFG_TARGET_{key}")).unwrap_or_default();
    if target("OS") == "linux"
        && target("ENV") == "gnu"
        && !target("FEATURE").contains("crt-static")
        && env::var_os("CARGO_FEATURE_COMMAND").is_some()
    {
        println!("cargo::rustc-link-arg-bins=-no-pie");
        println!("cargo::rustc-link-arg-bins=-Wl,--whole-archive,-lgcc_eh,--no-whole-archive");
    }
}
