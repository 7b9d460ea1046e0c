//! Code objects against `llc`'s, assembly against `llvm-mc`, and the emulator's own checks.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use libtest_mimic::Trial;
use xtask::project;

use super::build::{self, Compiler, Kernels};
use super::emulator::{self, Launch, Program};
use crate::cache::in_folder;
use crate::process::{Run, downhaul, expect_same, text};
use crate::{Outcome, named, trials_of};

const ONE_WAVE: Launch = Launch { groups: [1; 3], items: [32, 1, 1] };

pub fn trials() -> Vec<Trial> {
    let tests = named![
        each_chip_and_version_is_marked_as_by_llc,
        rare_instructions_assemble_alike,
        features_are_named_as_by_llc,
        abi_and_explain_show_places,
        far_branches_reach,
        subnormals_are_flushed_where_asked,
        the_emulator_fails_without_a_wait,
    ];
    trials_of("amdgpu", &tests)
}

/// All must be equal, but what depends on the choice of registers and of a frame. `llc` may
/// put some of a frame in local memory, so of that size only the two copies are compared.
pub fn compare_metadata(reference: &Path, own: &Path) -> Outcome {
    const OWN: [&str; 4] =
        ["gpr_", ".private_segment_fixed_size", ".actual_access", ".uses_dynamic_stack"];
    let [reference, own] = [reference, own].map(|library| {
        let (program, mut kernels) =
            (Program::load(library)?, Vec::from_iter(emulator::metadata(library)?));
        kernels.sort();
        let described = kernels.into_iter().map(|(name, lines)| {
            let lines = lines.iter().filter(|line| !OWN.iter().any(|key| line.contains(key)));
            let [local, _, arguments, .., modes, _, properties, _] = program.descriptor(&name)?;
            let size = format!(".group_segment_fixed_size: {local}\n");
            let lines = lines.map(|line| (line.replace("- .", "  .") + "\n").replace(&size, ""));
            let words = format!("{:x?}\n", [arguments, modes >> 10, properties & 0x400]);
            Ok(lines.chain([words]).collect::<String>())
        });
        described.collect::<Outcome<String>>()
    });
    expect_same(("llc", &reference?), ("downhaul", &own?))
}

/// `llvm-mc` must make of the assembly what the object has, once both are linked.
pub fn compare_assembly(module: &Path, flags: &[&str], folder: &Path) -> Outcome {
    let [assembly, assembled, direct] =
        ["text.s", "text.o", "direct.o"].map(|name| folder.join(name));
    for (kind, output) in [("-filetype=asm", &assembly), ("-filetype=obj", &direct)] {
        downhaul().args(flags).args([kind, "-o"]).args([output, module]).succeed()?;
    }
    let mut assembler = Command::new("llvm-mc-22");
    assembler
        .args(["-triple=amdgcn-amd-amdhsa", "-mcpu=gfx1100", "-filetype=obj", "-o"])
        .args([&assembled, &assembly])
        .succeed()?;
    let [assembled, direct] = [assembled, direct].map(|object| {
        let library = build::link(std::slice::from_ref(&object), &object)?;
        let mut dump = Command::new("llvm-objdump-22");
        let listing = text(
            &dump
                .args(["-d", "-s", "-j.text", "-j.rodata", "-j.note", "-j.data"])
                .arg(&library)
                .succeed()?,
        );
        Outcome::Ok(listing.replace(&*library.to_string_lossy(), ""))
    });
    expect_same(("llvm-mc", &assembled?), ("downhaul", &direct?))
}

fn kernels(body: &str) -> Kernels {
    Kernels {
        text: format!("#include \"runtime/kernel.h\"\n{body}"),
        is_hip: false,
        launch: ONE_WAVE,
    }
}

fn library(compiler: Compiler, module: &Path, stem: &Path) -> Outcome<PathBuf> {
    build::link(&[compiler.object(module, stem)?], stem)
}

fn each_chip_and_version_is_marked_as_by_llc() -> Outcome {
    in_folder("amdgpu::chips", |folder| {
        let kernels = kernels(
            "KERNEL(copy) { SHARED volatile uint words[9]; out[item(0)] = in[group(1)] + words[n]; }",
        );
        for (chip, version) in [("gfx1100", 5), ("gfx1101", 6), ("gfx1102", 6), ("gfx1103", 5)] {
            let flags = [format!("-mcpu={chip}"), format!("-mcode-object-version={version}")];
            let module = kernels.module("-O2", &[&flags[0], &flags[1]])?;
            let [reference, own] = [(Command::new("llc-22"), "llc"), (downhaul(), "own")].map(
                |(mut compiler, name)| {
                    let object = folder.join(name).with_extension("o");
                    compiler
                        .args(["-O2", "-filetype=obj", &flags[0], "-o"])
                        .args([&object, &module])
                        .succeed()?;
                    let (bytes, library) =
                        (fs::read(&object)?, build::link(std::slice::from_ref(&object), &object)?);
                    // The identification, the machine and the flags, local memory, and which registers the hardware fills.
                    let [local, .., registers, properties, _] =
                        Program::load(&library)?.descriptor("copy")?;
                    let marks = format!(
                        "{:x?}\n",
                        (&bytes[..20], &bytes[48..52], local, registers, properties)
                    );
                    Outcome::Ok((marks, library))
                },
            );
            let (reference, own) = (reference?, own?);
            expect_same(("llc", &reference.0), ("downhaul", &own.0))?;
            compare_metadata(&reference.1, &own.1)?;
        }
        Ok(())
    })
}

fn rare_instructions_assemble_alike() -> Outcome {
    in_folder("amdgpu::rare", |folder| {
        let module = project().join("tests/amdgpu/rare.ll");
        ["-O0", "-O2"]
            .into_iter()
            .try_for_each(|level| compare_assembly(&module, &["-mcpu=gfx1100", level], folder))
    })
}

/// Other generations are refused, so the table has only some of LLVM's rows.
fn features_are_named_as_by_llc() -> Outcome {
    let help =
        text(&Command::new("llc-22").args(["-mtriple=amdgcn", "-mattr=help"]).finish()?.stderr);
    let names = help.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let table = &amdgpu::FEATURES;
    let known = names.filter(|name| table.find(name).is_some() || table.cpu(name).is_some());
    assert_eq!(known.collect::<HashSet<_>>().len(), 42);
    Ok(())
}

fn abi_and_explain_show_places() -> Outcome {
    let kernel = "amdgpu_kernel void (i16, ptr addrspace(1), ptr addrspace(3))";
    for (signature, places) in [
        (kernel, "[kernarg+0] [kernarg+8] [kernarg+16]"),
        ("float (i16, i32 inreg, float)", "v0 s0 v1 v0"),
    ] {
        let table =
            text(&downhaul_without_flags(&["abi", signature, "--target", "amdgcn-amd-amdhsa"])?);
        let shown = table.split_whitespace().filter(|word| places.split(' ').any(|it| it == *word));
        assert_eq!(shown.collect::<Vec<_>>().join(" "), places, "{table}");
    }
    let module = project().join("tests/mir/amdgpu/divergence.ll");
    let flags = ["--function=loops", "-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx1100", "-o", "-"];
    let page = text(&downhaul_without_flags(
        &[&["explain", &module.to_string_lossy()], &flags[..]].concat(),
    )?);
    assert!([":sgpr(", ":vgpr(", "s_cbranch_execnz"].iter().all(|it| page.contains(it)), "{page}");
    Ok(())
}

fn downhaul_without_flags(arguments: &[&str]) -> Outcome<Vec<u8>> {
    Command::new(env!("CARGO_BIN_EXE_downhaul")).args(arguments).succeed()
}

/// A branch reaches 128 KiB.
fn far_branches_reach() -> Outcome {
    in_folder("amdgpu::far", |folder| {
        let steps = (0..6000)
            .map(|step| format!("x = x * {} + (x >> 9);", 0x1235 + 2 * step))
            .collect::<String>();
        let body = format!(
            "uint x = in[item(0)]; for (uint i = n; i < n + x % 3 && i < 39; i++) {{ {steps} }} out[item(0)] = x;"
        );
        let kernels = kernels(&format!("KERNEL(far) {{ {body} }}"));
        let module = kernels.module("-O0", &[])?;
        kernels.run(&library(Compiler::Downhaul("-O0"), &module, &folder.join("far"))?, false)?;
        compare_assembly(&module, &["-O0"], folder)
    })
}

fn subnormals_are_flushed_where_asked() -> Outcome {
    in_folder("amdgpu::subnormals", |folder| {
        let kernels = kernels(
            "KERNEL(flushed) {
               float tiny = as_single(in[item(0)] >> 10), large = as_single(in[item(0)] >> 2 | 1 << 29);
             #ifdef HOST
               tiny = 0;
             #endif
               out[item(0)] = single_bits(small(in[n]) / large) + single_bits(tiny * n);
             }",
        );
        let module = kernels.module("-O2", &["-cl-denorms-are-zero"])?;
        let [reference, own] =
            [(Compiler::Llc, "llc"), (Compiler::Downhaul("-O2"), "own")].map(|(compiler, name)| {
                let library = library(compiler, &module, &folder.join(name))?;
                kernels.run(&library, false).map(|_| library)
            });
        compare_metadata(&reference?, &own?)
    })
}

fn the_emulator_fails_without_a_wait() -> Outcome {
    in_folder("amdgpu::waits", |folder| {
        let kernels = kernels(
            "KERNEL(waits) {
               SHARED uint shared[32];
               shared[item(0)] = in[item(0)] / n;
               out[item(0) + 32] = 1;
               sync();
               out[item(0)] = shared[31 - item(0)];
             }",
        );
        let assembly = text(
            &downhaul()
                .args(["-O2", "-filetype=asm", "-o", "-"])
                .arg(kernels.module("-O2", &[])?)
                .succeed()?,
        );
        let lines: Vec<_> = assembly.lines().collect();
        let waits: Vec<_> =
            (0..lines.len()).filter(|&at| lines[at].contains("s_waitcnt")).collect();
        for kind in ["vmcnt", "lgkmcnt", "vscnt", "depctr"] {
            let at = *waits
                .iter()
                .find(|&&at| lines[at].contains(kind))
                .ok_or(format!("the kernel has no `{kind}`"))?;
            let (source, object) =
                (folder.join(kind).with_extension("s"), folder.join(kind).with_extension("o"));
            fs::write(&source, [&lines[..at], &lines[at + 1..], &[""]].concat().join("\n"))?;
            let mut assembler = Command::new("llvm-mc-22");
            assembler
                .args(["-triple=amdgcn-amd-amdhsa", "-mcpu=gfx1100", "-filetype=obj", "-o"])
                .args([&object, &source])
                .succeed()?;
            let fault =
                kernels.run(&build::link(std::slice::from_ref(&object), &object)?, false).err();
            let message = fault.as_ref().and_then(|it| it.message()).unwrap_or_default();
            if !["before the wait", "under way", "too soon"].iter().any(|it| message.contains(it)) {
                return Err(format!(
                    "without its first `{kind}`, the kernel ends with `{message}`"
                )
                .into());
            }
        }
        Ok(())
    })
}
