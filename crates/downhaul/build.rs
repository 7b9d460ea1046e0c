//! Links the programs at a fixed address. Relocating their tables would cause a third of the page
//! faults of a small compilation. The library is not affected.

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
    }
}
