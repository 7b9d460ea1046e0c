//! Races `llc -O2` on the kernels of the tests.

use std::fs;

use xtask::{gpu_clang, project};

use super::race::Cost;
use super::{Bench, IR_LEVELS, ROUNDS};
use crate::{Result, run};

pub(super) fn report(bench: &Bench) -> Result {
    let entries = fs::read_dir(project().join("tests/amdgpu"))?;
    let mut sources = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    sources.retain(|path| path.extension().is_some_and(|it| it == "c"));
    println!("\n| AMDGPU, from IR at | CPU | Wall | Memory | CPU, least |\n|---|---|---|---|---|");
    for level in IR_LEVELS {
        let (module, mut multiples) = (bench.folder.join("kernels.bc"), Vec::new());
        for source in &sources {
            let mut clang = gpu_clang(false);
            clang.args([level, "-Xclang", "-disable-O0-optnone"]);
            run(clang.arg(source).arg("-o").arg(&module))?;
            let [ours, llc] = bench.race("-O2", &module, ROUNDS)?;
            multiples.push(llc.over(ours));
        }
        let Cost { cpu, wall, memory } = Cost::geometric_mean(&multiples);
        let least = multiples.iter().map(|it| it.cpu).fold(f64::INFINITY, f64::min);
        println!("| `{level}` | {cpu:.1}× | {wall:.1}× | {memory:.1}× | {least:.1}× |");
    }
    Ok(())
}
