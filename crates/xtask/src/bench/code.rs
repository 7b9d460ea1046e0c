//! Compares the code that Downhaul makes at `-O2` with `llc`'s: its size, and on the host its speed.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use object::{Object, ObjectSection, SectionKind};
use xtask::{Target, project};

use super::programs::PROGRAMS;
use super::race::race;
use super::{Bench, LLC};
use crate::{Result, run};

const ROUNDS: usize = 9;
const LOOPS: &str = "loops";

/// A row for each target, and one more for its wider vectors.
pub fn report(bench: &Bench, targets: &[&Target]) -> Result {
    println!("\n| Code, of `llc -O2`'s | SQLite | Lua | Vector loops |\n|---|---|---|---|");
    for target in targets {
        let wider = match target.name {
            "x86_64" => Some("-march=x86-64-v3"),
            "aarch64" => Some("-march=armv9-a"),
            "armv7" => Some("-mfpu=neon"),
            _ => None,
        };
        let mut cells = Vec::new();
        for program in &PROGRAMS {
            let module = program.module(target, &["-O2"], &bench.folder)?;
            cells.push(compare(bench, target, &module, Some(&driver(program.name)))?);
        }
        cells.push(compare_loops(bench, target, None)?);
        println!("| {} | {} |", target.name, cells.join(" | "));
        if let Some(flag) = wider {
            println!(
                "| {}, `{flag}` | | | {} |",
                target.name,
                compare_loops(bench, target, wider)?
            );
        }
    }
    Ok(())
}

fn driver(name: &str) -> PathBuf {
    project().join(format!("crates/xtask/src/bench/drivers/{name}.c"))
}

fn compare_loops(bench: &Bench, target: &Target, flag: Option<&str>) -> Result<String> {
    let module = bench.folder.join("loops.bc");
    run(target
        .clang()
        .args(["-O2", "-fPIC"])
        .args(flag)
        .arg(driver(LOOPS))
        .arg("-o")
        .arg(&module))?;
    compare(bench, target, &module, None)
}

/// A cell of the table. `main` is the source of that function, unless the module has it.
fn compare(bench: &Bench, target: &Target, module: &Path, main: Option<&Path>) -> Result<String> {
    let (object, is_native) = (bench.folder.join("out.o"), target.emulator.is_none());
    let build = |backend: &Path, name: &str| -> Result<(f64, Command)> {
        run(&mut bench.compile(backend, "-O2", module))?;
        let program = bench.folder.join(name);
        if is_native {
            let mut link = target.driver("gcc");
            run(link.arg(&object).args(main).args(target.link_flags()).arg("-o").arg(&program))?;
        }
        Ok((text_bytes(&object)? as f64, Command::new(program)))
    };
    let (ours, theirs) = (build(&bench.downhaul, "ours")?, build(Path::new(LLC), "theirs")?);
    let size = format!("{:.2} in size", ours.0 / theirs.0);
    if !is_native {
        return Ok(size);
    }
    let [ours, theirs] = race([ours.1, theirs.1], ROUNDS)?;
    Ok(format!("{size}, {:.2} in time", ours.over(theirs).cpu))
}

fn text_bytes(path: &Path) -> Result<u64> {
    let bytes = fs::read(path)?;
    let file = object::File::parse(&*bytes)?;
    Ok(file.sections().filter(|it| it.kind() == SectionKind::Text).map(|it| it.size()).sum())
}
