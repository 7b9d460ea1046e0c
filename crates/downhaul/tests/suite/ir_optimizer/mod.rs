//! The IR optimiser as a whole. Its rules have tests in its own crate, `tests/ir` holds its exact
//! output, and the run tests, operations and debugger sessions go through it too.

mod programs;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use libtest_mimic::Trial;
use xtask::{Target, project};

use crate::cache::{cached, in_folder};
use crate::folder::Folder;
use crate::process::{DOWNHAUL, Run, downhaul, expect_same, text};
use crate::{Outcome, named, trials_of};

/// Makes clang write IR that is meant to be optimised, but on which no pass has run.
pub const RAW: [&str; 3] = ["-O2", "-Xclang", "-disable-llvm-passes"];

pub fn trials() -> Vec<Trial> {
    let mut trials = trials_of(
        "optimize-ir",
        &named![
            threads_change_nothing,
            every_limit_gives_a_right_program,
            nothing_is_optimised_unasked
        ],
    );
    let number = |name| std::env::var(name).map_or(1, |it| it.parse::<u64>().expect("a number"));
    for seed in (number("DOWNHAUL_SEED")..).take(number("DOWNHAUL_MODULES") as usize) {
        for target in ["x86_64", "i686", "aarch64", "mips"].into_iter().filter_map(Target::named) {
            let name = format!("optimize-ir::random::{}::{seed}", target.name);
            trials.push(Trial::test(name.clone(), move || {
                in_folder(&name, |folder| random_program(target, seed, folder))
            }));
        }
    }
    trials
}

fn raw_module(target: &Target, source: &str) -> Outcome<PathBuf> {
    cached("raw.bc", (target.name, source), |output| {
        let path = output.with_file_name("program.c");
        fs::write(&path, source)?;
        let mut clang = target.clang();
        clang
            .args(RAW)
            .args(["-fPIC", "-fwrapv", "-ffp-contract=off"])
            .args((target.name == "i686").then_some("-msse2"));
        clang.arg(path).arg("-o").arg(output).succeed().map(drop)
    })
}

fn build_and_run(
    mut compiler: Command,
    target: &Target,
    module: &Path,
    folder: &Path,
) -> Outcome<String> {
    let (object, program) = (folder.join("program.o"), folder.join("program"));
    compiler
        .args(["-relocation-model=pic", "-filetype=obj", "-o"])
        .args([&object, module])
        .succeed()?;
    target.tool("gcc").args(target.c_flags).arg(&object).arg("-o").arg(&program).succeed()?;
    Ok(text(&target.launch(&program).succeed()?))
}

fn reference(target: &Target, module: &Path) -> Outcome<String> {
    let path = cached("stdout", (target.name, module), |output| {
        let mut llc = Command::new("llc-22");
        llc.arg("-O0");
        Ok(fs::write(
            output,
            build_and_run(llc, target, module, output.parent().ok_or("no folder")?)?,
        )?)
    })?;
    Ok(fs::read_to_string(path)?)
}

/// LLVM's own code generator must make the same of the optimised IR.
fn random_program(target: &Target, seed: u64, folder: &Path) -> Outcome {
    let module = raw_module(target, &programs::write(seed, 40))?;
    let expected = reference(target, &module)?;
    let mut compiler = downhaul();
    compiler.arg("-optimize-ir");
    expect_same(
        ("llc", &expected),
        ("downhaul", &build_and_run(compiler, target, &module, folder)?),
    )?;
    if target.name == "x86_64" {
        let optimized = folder.join("optimized.ll");
        downhaul().args(["-stop-after=optimize-ir", "-o"]).args([&optimized, &module]).succeed()?;
        assert!(fs::read_to_string(&optimized)?.contains(" x i"), "no loop was vectorised");
        expect_same(
            ("llc", &expected),
            (
                "llc, after downhaul",
                &build_and_run(Command::new("llc-22"), target, &optimized, folder)?,
            ),
        )?;
    }
    Ok(())
}

fn threads_change_nothing() -> Outcome {
    let mut clang = Target::named("x86_64").ok_or("no such target")?.clang();
    clang.args(RAW).arg("-g").arg(project().join("tests/run/optimize-ir/containers.cpp"));
    let module = cached(
        "raw.bc",
        (format!("{clang:?}"), fs::read(project().join("tests/run/optimize-ir/containers.cpp"))?),
        |output| clang.arg("-o").arg(output).succeed().map(drop),
    )?;
    let compile = |threads| {
        downhaul()
            .args(["-optimize-ir", "-filetype=obj", "-o", "-", threads])
            .arg(&module)
            .succeed()
    };
    assert!(compile("-j1")? == compile("-j5")?);
    Ok(())
}

fn every_limit_gives_a_right_program() -> Outcome {
    let (folder, target) = (Folder::new()?, Target::named("x86_64").ok_or("no such target")?);
    let module = raw_module(target, &programs::write(1, 4))?;
    let limited = |limit: u64| {
        let mut compiler = downhaul();
        compiler.args(["-optimize-ir", &format!("-optimize-ir-limit={limit}")]);
        compiler
    };
    let said = |limit| {
        Outcome::Ok(text(&limited(limit).arg("-filetype=null").arg(&module).finish()?.stderr))
    };
    let all = said(u64::MAX)?;
    let count: u64 =
        all.split_whitespace().find_map(|word| word.parse().ok()).ok_or(all.clone())?;
    assert!(
        count > 100 && said(count / 2)?.contains(&format!("stopped after rewrite {}: ", count / 2)),
        "{all}"
    );
    let expected = reference(target, &module)?;
    (0..8).try_for_each(|step| {
        expect_same(
            ("llc", &expected),
            (
                "downhaul",
                &build_and_run(limited(count * step / 8), target, &module, folder.path())?,
            ),
        )
    })
}

fn nothing_is_optimised_unasked() -> Outcome {
    let folder = Folder::new()?;
    folder.write("small.ll", "define internal i32 @one() {\n ret i32 1\n}\ndefine i32 @f() {\n %x = call i32 @one()\n ret i32 %x\n}")?;
    let assembly = |flags| {
        Outcome::Ok(text(&folder.command(DOWNHAUL, &format!("small.ll -o - {flags}")).succeed()?))
    };
    assert!(assembly("-O3")?.contains("one") && !assembly("-optimize-ir")?.contains("one"));
    Ok(())
}
