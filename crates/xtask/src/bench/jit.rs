//! Races the JIT against LLVM's ORC, in one process and as `lli`.

use std::fs;
use std::path::Path;
use std::process::Command;

use xtask::{TARGETS, project};

use super::programs::PROGRAMS;
use super::race::race;
use crate::{Result, cargo, run};

const ROUNDS: usize = 3;
/// `lli` compiles only the modules that `main` uses.
const MAIN: &str = "declare i32 @sqlite3_threadsafe()
    define i32 @main() { call i32 @sqlite3_threadsafe()  ret i32 0 }";

/// `builds` is Cargo's target folder.
pub fn report(builds: &Path, folder: &Path) -> Result {
    let packages = ["--package=downhaul", "--package=downhaul-capi"];
    run(cargo().args(["build", "--release"]).args(packages).arg("--target-dir").arg(builds))?;
    let (release, prefix) = (builds.join("release"), folder.join("library"));
    run(Command::new(project().join("crates/capi/install")).args([&prefix, &release]))?;
    let program = folder.join("jit");
    let mut cc = Command::new("cc");
    cc.args(["-O2", "-Wall", "-Werror", "-I/usr/lib/llvm-22/include", "-I"])
        .arg(prefix.join("include"));
    cc.arg(project().join("crates/xtask/src/bench/jit.c")).arg("-o").arg(&program);
    run(cc.arg(prefix.join("lib/libdownhaul.so")).args(["-L/usr/lib/llvm-22/lib", "-lLLVM-22"]))?;
    println!("\n| JIT | Downhaul | LLVM | Multiple |\n|---|---|---|---|");
    let mut growth = 0f64;
    for (row, argument) in
        [("Add ten lines and call them", None), ("The same, packed", Some("packed"))]
    {
        let output = Command::new(&program)
            .args(argument)
            .env("LD_LIBRARY_PATH", prefix.join("lib"))
            .output()?;
        let printed = String::from_utf8(output.stdout)?;
        let numbers = printed
            .split_whitespace()
            .map(str::parse)
            .collect::<std::result::Result<Vec<f64>, _>>()?;
        let [ours, orc, before, after] = numbers[..] else {
            return Err(format!("{} ended with {}", program.display(), output.status).into());
        };
        println!("| {row} | {ours:.1} µs | {orc:.0} µs | {:.1}× |", orc / ours);
        growth = growth.max(after - before);
    }

    let (sqlite, main) =
        (PROGRAMS[0].module(&TARGETS[0], &["-O0"], folder)?, folder.join("main.ll"));
    fs::write(&main, MAIN)?;
    let mut racers = [Command::new(release.join("downhaul")), Command::new("lli-22")];
    racers[0].arg("run");
    for racer in &mut racers {
        racer.args(["-O0", "-extra-module"]).args([&sqlite, &main]);
    }
    let [ours, lli] = race(racers, ROUNDS)?.map(|cost| cost.cpu * 1e3);
    println!(
        "| Reach `main` of SQLite, in CPU time | {ours:.0} ms | {lli:.0} ms | {:.1}× |",
        lli / ours
    );
    println!("| Growth over 100,000 modules, added and freed | {growth} KiB | | |");
    Ok(())
}
