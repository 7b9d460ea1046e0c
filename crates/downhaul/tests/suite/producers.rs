//! IR from older releases of clang, and from people.

use std::fs;

use libtest_mimic::Trial;
use xtask::project;

use crate::folder::Folder;
use crate::process::{Run, expect_same, text};
use crate::{Outcome, named, trials_of};

/// The oldest that is supported, with typed pointers, and the first with debug records.
const CLANGS: [&str; 2] = ["clang-14", "clang-19"];

pub fn trials() -> Vec<Trial> {
    let mut trials = trials_of(
        "producers",
        &named![
            tutorial_ir,
            a_triple_that_names_nothing,
            older_names_of_intrinsics,
            other_files_are_named
        ],
    );
    for (clang, source) in CLANGS.iter().flat_map(|&it| [(it, "older.c"), (it, "older.cpp")]) {
        trials.push(Trial::test(format!("producers::{clang}::{source}"), move || {
            older(clang, source)
        }));
    }
    trials
}

/// What the program that Downhaul makes of `module` prints.
fn run(folder: &Folder, module: &str) -> Outcome<String> {
    folder.succeed(&format!(
        "{module} -verify-machineinstrs -filetype=obj -relocation-model=pic -o a.o"
    ))?;
    folder.command("g++", "a.o").succeed()?;
    Ok(text(&folder.command("env", "./a.out").succeed()?))
}

fn with_file(name: &str) -> Outcome<Folder> {
    let folder = Folder::new()?;
    fs::copy(project().join("tests/producers").join(name), folder.path().join(name))?;
    Ok(folder)
}

fn older(clang: &str, source: &str) -> Outcome {
    let folder = with_file(source)?;
    let compile =
        |flags| folder.command(clang, &format!("-w -fPIC {flags} {source} -o made")).succeed();
    compile("-lstdc++")?;
    let expected = text(&folder.command("env", "./made").succeed()?);
    for flags in
        ["-O0 -g -S -emit-llvm", "-O0 -c -emit-llvm", "-O2 -S -emit-llvm", "-O2 -g -c -flto=thin"]
    {
        compile(flags)?;
        expect_same((clang, &expected), (flags, &run(&folder, "made")?))?;
    }
    Ok(())
}

fn tutorial_ir() -> Outcome {
    assert_eq!(
        run(&with_file("tutorial.ll")?, "tutorial.ll")?,
        "hello world\n5! = 120\n4.500000\n"
    );
    Ok(())
}

fn a_triple_that_names_nothing() -> Outcome {
    assert_eq!(run(&with_file("llvmlite.ll")?, "llvmlite.ll")?, "hi\n");
    Ok(())
}

fn older_names_of_intrinsics() -> Outcome {
    assert_eq!(run(&with_file("intrinsics.ll")?, "intrinsics.ll")?, "4 7 0\n");
    Ok(())
}

fn other_files_are_named() -> Outcome {
    let folder = with_file("older.c")?;
    folder.succeed("hello.ll")?;
    folder.succeed("hello.ll -filetype=obj")?;
    for (file, words) in
        [("older.c", "C or C++ source"), ("hello.o", "an ELF object"), ("hello.s", "assembly")]
    {
        let message = folder.fail(file)?;
        assert!(message.contains(words), "{message}");
    }
    Ok(())
}
