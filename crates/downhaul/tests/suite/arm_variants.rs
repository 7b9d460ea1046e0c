//! The ARM CPUs and byte orders for which Debian has no C library. The freestanding program in
//! `tests/arm` runs on each, with one half compiled by Downhaul and the other by `llc`, and must
//! print what `llc`'s build of the whole prints.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use libtest_mimic::Trial;
use object::{Object, ObjectSymbol};
use xtask::{project, with_deadline};

use crate::Outcome;
use crate::cache::{cached, in_folder};
use crate::process::{Run, downhaul, expect_same, text};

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

const THUMB: Variant =
    variant("softfp", "--target=thumbv7-linux-gnueabi -mfloat-abi=softfp -O1", "cortex-a8", &[]);

static VARIANTS: [Variant; 16] = [
    variant("v4", "--target=armv4-linux-gnueabi -O1", "sa1110", &[]),
    variant("v4t", "--target=armv4t-linux-gnueabi -O1 -mlong-calls", "ti925t", &[]),
    variant("v6", "--target=armv6k-linux-gnueabihf -mfpu=vfpv2 -O1", "arm11mpcore", &[]),
    variant("thumb_v4t", "--target=thumbv4t-linux-gnueabi -O1", "ti925t", &[]),
    variant("thumb_v6", "--target=thumbv6k-linux-gnueabi -mfloat-abi=soft -Oz", "arm11mpcore", &[]),
    // In user mode, QEMU 7.2 cannot be a Cortex-M.
    variant("m0_execute_only", "--target=thumbv6m-linux-gnueabi -O1 -mexecute-only", "max", &[]),
    variant("m23", "--target=thumbv8m.base-linux-gnueabi -mcpu=cortex-m23 -O1", "max", &[]),
    variant("m3", "--target=thumbv7m-linux-gnueabi -Oz", "max", &[]),
    variant("m7", "--target=thumbv7em-linux-gnueabihf -mcpu=cortex-m7 -Os", "max", &[]),
    THUMB,
    variant("neon", "--target=armv7-linux-gnueabihf -mfpu=neon -O2", "cortex-a8", &[]),
    variant("v8", "--target=thumbv8-linux-gnueabihf -O2", "max", &[]),
    variant("eb_v5", "--target=armebv5te-linux-gnueabi -O1", "arm926", &["-EB"]),
    variant("eb_thumb1", "--target=thumbebv5te-linux-gnueabi -O1", "arm926", &["-EB"]),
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
    let mut trials = crate::trials_of(
        "arm_variants",
        &crate::named![branches_cross_a_mebibyte, execute_only_code_holds_no_data],
    );
    trials.extend(VARIANTS.iter().map(trial));
    trials
}

/// It is not a run test, because checking its encoding would take a minute.
fn branches_cross_a_mebibyte() -> Outcome {
    in_folder("arm_variants::megabytes", |folder| {
        let object = folder.join("ours.o");
        let mut compiler = downhaul();
        compiler.args(["-mtriple=thumbv7-linux-gnueabi", "-filetype=obj", "-o"]).arg(&object);
        compiler.arg(project().join("tests/arm/megabytes.ll")).succeed()?;
        let bytes = fs::read(&object)?;
        let size = object::File::parse(&*bytes)?.symbol_by_name("accumulate").map(|f| f.size());
        assert!(size > Some(1 << 20), "the function has only {size:?} bytes");
        let runtime = llc(&THUMB.module("runtime.c")?)?;
        let printed = THUMB.link_and_run(&[object, runtime], folder)?;
        expect_same(("four times three", "000000000000000c\n"), ("downhaul", &printed))
    })
}

/// Data among instructions would have the mapping symbol `$d`.
fn execute_only_code_holds_no_data() -> Outcome {
    in_folder("arm_variants::execute_only", |folder| {
        for flags in [
            "--target=thumbv6m-none-eabi -O1 -mexecute-only",
            "--target=thumbv7em-none-eabihf -O1 -mexecute-only",
        ] {
            let (module, object) =
                (variant("", flags, "", &[]).module("callee.c")?, folder.join("ours.o"));
            downhaul().args(["-O2", "-filetype=obj", "-o"]).args([&object, &module]).succeed()?;
            let bytes = fs::read(&object)?;
            let file = object::File::parse(&*bytes)?;
            let code = file.symbol_by_name("arithmetic").and_then(|it| it.section_index());
            let is_data = |it: &object::Symbol| it.name() == Ok("$d") && it.section_index() == code;
            assert_eq!(file.symbols().filter(is_data).count(), 0, "{flags}");
            let shown = text(&Command::new("llvm-readelf-22").arg("-S").arg(&object).succeed()?);
            assert!(shown.contains(" AXy "), "{shown}");
        }
        Ok(())
    })
}

fn llc(module: &Path) -> Outcome<PathBuf> {
    cached("llc.o", fs::read(module)?, |output| {
        let mut llc = Command::new("llc-22");
        llc.args(["-filetype=obj", "-o"]).args([output, module]).succeed().map(drop)
    })
}

impl Variant {
    fn module(&self, name: &str) -> Outcome<PathBuf> {
        let folder = project().join("tests/arm");
        let texts = [fs::read(folder.join(name))?, fs::read(folder.join("freestanding.h"))?];
        cached("module.bc", (self.clang_flags, texts), |output| {
            let mut clang = Command::new("clang-22");
            clang.args(self.clang_flags.split(' '));
            clang.args(["-w", "-ffreestanding", "-fno-pic", "-fomit-frame-pointer"]);
            clang.args(["-emit-llvm", "-c", "-o"]).args([output, &folder.join(name)]);
            clang.succeed().map(drop)
        })
    }

    fn check(&self, folder: &Path) -> Outcome {
        let halves = ["callee.c", "caller.c"];
        let theirs = halves.iter().chain(&["runtime.c"]).map(|name| llc(&self.module(name)?));
        let theirs = theirs.collect::<Outcome<Vec<_>>>()?;
        let expected = self.link_and_run(&theirs, folder)?;
        for (index, name) in halves.into_iter().enumerate() {
            let (module, mut objects) = (self.module(name)?, theirs.clone());
            objects[index] = folder.join("ours.o");
            for level in ["-O0", "-O2"] {
                let mut compiler = downhaul();
                compiler.args([level, "-filetype=obj", "-o"]).args([&objects[index], &module]);
                compiler.succeed()?;
                expect_same(("llc", &expected), (name, &self.link_and_run(&objects, folder)?))?;
            }
        }
        Ok(())
    }

    fn link_and_run(&self, objects: &[PathBuf], folder: &Path) -> Outcome<String> {
        let program = folder.join("program");
        // GNU `ld` 2.40 lacks the relocations of ARMv6-M's execute-only code.
        let is_pure = self.clang_flags.contains("execute-only");
        let mut linker = Command::new(if is_pure { "ld.lld-22" } else { "arm-linux-gnueabi-ld" });
        linker.args(self.linker_flags).args(objects).arg("-o").arg(&program).succeed()?;
        let qemu = if self.linker_flags.contains(&"-EB") { "qemu-armeb" } else { "qemu-arm" };
        Ok(text(&with_deadline().args([qemu, "-cpu", self.cpu]).arg(&program).succeed()?))
    }
}
