//! Tests of IR that is generated from a seed, and whose output must be that of `llc`'s build.

pub mod exceptions;
mod operations;
mod programs;
mod signatures;
mod text;
mod vendor;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use libtest_mimic::Trial;
use xtask::Target;

use crate::Outcome;
use crate::cache::cached;
use crate::process::{Run, downhaul, text};

pub fn trials() -> Vec<Trial> {
    [operations::trials(), programs::trials(), signatures::trials(), vendor::trials()]
        .into_iter()
        .flatten()
        .collect()
}

/// `DOWNHAUL_SEED` tries other values than the suite's own.
pub fn seed() -> u64 {
    std::env::var("DOWNHAUL_SEED").map_or(1, |seed| seed.parse().expect("the seed is a number"))
}

/// C++ that throws and catches.
pub fn throwing_program() -> String {
    exceptions::source(seed(), exceptions::Dialect::Cxx)
}

fn compile(
    mut compiler: Command,
    target: &Target,
    level: &str,
    module: &str,
    object: &Path,
) -> Outcome {
    let source = object.with_extension("ll");
    fs::write(&source, module)?;
    compiler.args(target.ir_flags()).args([
        level,
        target.relocation_model(),
        "-filetype=obj",
        "-o",
    ]);
    compiler.args([object, &source]).succeed().map(drop)
}

/// Checks the object that `flags` give against what `llvm-mc` makes of their assembly.
fn compare_encodings(target: &Target, flags: &[&str], module: &str, folder: &Path) -> Outcome {
    let [source, object, assembly] = ["test.ll", "test.o", "test.s"].map(|name| folder.join(name));
    fs::write(&source, module)?;
    for (kind, output) in [("-filetype=obj", &object), ("-filetype=asm", &assembly)] {
        let mut compiler = downhaul();
        compiler.args(target.ir_flags()).args(flags).args([target.relocation_model(), kind, "-o"]);
        compiler.args([output, &source]).succeed()?;
    }
    crate::encoding::compare(target, &assembly, &object)
}

/// Whether code for this list of features is beyond QEMU.
fn needs_avx512(features: &str) -> bool {
    features.contains("avx512")
}

fn our_object(target: &Target, level: &str, module: &str, folder: &Path) -> Outcome<PathBuf> {
    let object = folder.join("test.o");
    compile(downhaul(), target, level, module, &object)?;
    Ok(object)
}

fn reference_object(target: &Target, module: &str) -> Outcome<PathBuf> {
    // GlobalISel, which is the default for AArch64 at -O0, misplaces arrays of `i128`.
    let selector = "-global-isel=false";
    cached("llc.o", (target.name, selector, module), |object| {
        let mut llc = Command::new("llc-22");
        llc.arg(selector);
        compile(llc, target, "-O0", module, object)
    })
}

fn link_and_run(target: &Target, objects: &[PathBuf], program: &Path) -> Outcome<String> {
    if target.name.starts_with("macos") {
        return crate::macos::link_and_run(target, objects, program);
    }
    if target.name == xtask::WASM32.name {
        return crate::wasm_tools::link_and_run(crate::wasm_tools::Engine::Node, objects, program);
    }
    target
        .driver("gcc")
        .args(objects)
        .arg("-o")
        .arg(program)
        .args(target.link_flags())
        .succeed()?;
    Ok(text(&target.launch(program).succeed()?))
}

/// What the program prints when `llc` compiles all its modules.
fn reference_output(target: &Target, modules: &[&str]) -> Outcome<String> {
    let path = cached("stdout", (target.name, modules), |output| {
        let objects = modules.iter().map(|module| reference_object(target, module));
        let objects = objects.collect::<Outcome<Vec<_>>>()?;
        Ok(fs::write(output, link_and_run(target, &objects, &output.with_file_name("program"))?)?)
    })?;
    Ok(fs::read_to_string(path)?)
}
