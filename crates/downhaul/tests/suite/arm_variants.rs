//! The ARM CPUs and byte orders for which Debian has no C library. The freestanding program in
//! `tests/arm` runs on each, with one half compiled by Downhaul and the other by `llc`, and must
//! print what `llc`'s build of the whole prints.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use libtest_mimic::Trial;
use xtask::with_deadline;

use crate::Outcome;
use crate::cache::{cached, in_folder};
use crate::process::{Run, downhaul, expect_same, text};
use crate::source::Source;

struct Variant {
    name: &'static str,
    clang_flags: &'static str,
    /// QEMU's CPU, which faults on instructions that are too new for it.
    cpu: &'static str,
    linker_flags: &'static [&'static str],
}

const fn variant(
    name: &'static str,
    clang_flags: &'static str,
    cpu: &'static str,
    linker_flags: &'static [&'static str],
) -> Variant {
    Variant { name, clang_flags, cpu, linker_flags }
}

const BE8: &[&str] = &["-EB", "--be8"];

static VARIANTS: [Variant; 9] = [
    variant("v4", "--target=armv4-linux-gnueabi -O1", "sa1110", &[]),
    variant("v4t", "--target=armv4t-linux-gnueabi -O1 -mlong-calls", "ti925t", &[]),
    variant("v6", "--target=armv6k-linux-gnueabihf -mfpu=vfpv2 -O1", "arm11mpcore", &[]),
    variant("softfp", "--target=thumbv7-linux-gnueabi -mfloat-abi=softfp -O1", "cortex-a8", &[]),
    variant("neon", "--target=armv7-linux-gnueabihf -mfpu=neon -O2", "cortex-a8", &[]),
    variant("v8", "--target=thumbv8-linux-gnueabihf -O2", "max", &[]),
    variant("eb_v5", "--target=armebv5te-linux-gnueabi -O1", "arm926", &["-EB"]),
    variant("eb_v7", "--target=armebv7-linux-gnueabihf -mfpu=neon -O1", "cortex-a8", BE8),
    variant(
        "eb_thumb",
        "--target=thumbebv7-linux-gnueabi -mfloat-abi=softfp -O0",
        "cortex-a8",
        BE8,
    ),
];

pub fn trials() -> Vec<Trial> {
    let trial = |variant: &'static Variant| {
        let name = format!("arm_variants::{}", variant.name);
        Trial::test(name.clone(), move || in_folder(&name, |folder| variant.check(folder)))
    };
    VARIANTS.iter().map(trial).collect()
}

impl Variant {
    fn check(&self, folder: &Path) -> Outcome {
        let sources = Source::find("arm", &["c", "h"]);
        let key = (self.clang_flags, sources.iter().map(|each| &each.text).collect::<Vec<_>>());
        let (mut modules, mut theirs) = (Vec::new(), Vec::new());
        for source in sources.iter().filter(|source| source.name.ends_with(".c")) {
            let module = cached("module.bc", (&key, &source.name), |output| {
                let mut clang = Command::new("clang-22");
                clang.args(self.clang_flags.split(' '));
                clang.args(["-w", "-ffreestanding", "-fno-pic", "-fomit-frame-pointer"]);
                clang.args(["-emit-llvm", "-c", "-o"]).args([output, &source.path]);
                clang.succeed().map(drop)
            })?;
            theirs.push(cached("llc.o", fs::read(&module)?, |output| {
                let mut llc = Command::new("llc-22");
                llc.args(["-filetype=obj", "-o"]).args([output, &module]).succeed().map(drop)
            })?);
            modules.push((&source.name, module));
        }
        let expected = self.link_and_run(&theirs, folder)?;
        for (index, (name, module)) in modules.iter().enumerate() {
            if name.ends_with("runtime.c") {
                continue;
            }
            let mut objects = theirs.clone();
            objects[index] = folder.join("ours.o");
            downhaul().args(["-filetype=obj", "-o"]).args([&objects[index], module]).succeed()?;
            expect_same(("llc", &expected), (name, &self.link_and_run(&objects, folder)?))?;
        }
        Ok(())
    }

    fn link_and_run(&self, objects: &[PathBuf], folder: &Path) -> Outcome<String> {
        let program = folder.join("program");
        let mut linker = Command::new("arm-linux-gnueabi-ld");
        linker.args(self.linker_flags).args(objects).arg("-o").arg(&program).succeed()?;
        let qemu = if self.linker_flags.contains(&"-EB") { "qemu-armeb" } else { "qemu-arm" };
        Ok(text(&with_deadline().args([qemu, "-cpu", self.cpu]).arg(&program).succeed()?))
    }
}
