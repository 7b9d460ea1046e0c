//! Races a release build against `llc`, and prints the tables of `docs/performance.md`.

mod amdgpu;
mod chart;
mod code;
mod jit;
mod programs;
mod race;
mod stages;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use xtask::{TARGETS, Target, project};

use crate::{Result, cargo, setup};
use programs::{PROGRAMS, as_text, count_instructions};
use race::{Cost, race};

const ROUNDS: usize = 3;
/// A row that stands alone is not averaged, and a shared machine has slow spells of seconds.
const ROUNDS_ALONE: usize = 10;
const ROUNDS_WHEN_SMALL: usize = 200;
const IR_LEVELS: [&str; 2] = ["-O0", "-O2"];
const LLC: &str = "llc-22";

struct Bench {
    downhaul: PathBuf,
    folder: PathBuf,
}

pub fn run(names: &[&str]) -> Result {
    let builds = project().join("target");
    if names == ["jit"] {
        setup::install_missing()?;
        return jit::report(&builds, &builds.join("bench"));
    }
    let only_code = names.first() == Some(&"code");
    let names = &names[usize::from(only_code)..];
    let is_gpu_alone = names == ["amdgpu"];
    let names = if is_gpu_alone { &[] } else { names };
    let named = names.iter().map(|&name| Target::named(name).ok_or(format!("no target {name}")));
    let mut targets = named.collect::<std::result::Result<Vec<_>, _>>()?;
    if targets.is_empty() {
        targets.extend(&TARGETS);
    }
    setup::install_missing()?;
    crate::run(
        cargo().args(["build", "--release", "--package=downhaul", "--target-dir"]).arg(&builds),
    )?;
    let bench = Bench { downhaul: builds.join("release/downhaul"), folder: builds.join("bench") };
    fs::create_dir_all(&bench.folder)?;
    if only_code {
        return code::report(&bench, &targets);
    }
    if is_gpu_alone {
        return amdgpu::report(&bench);
    }

    println!(
        "| Target | CPU | Wall | Memory | CPU, least | CPU of GlobalISel |\n|---|---|---|---|---|---|"
    );
    let bars = targets.iter().map(|target| Ok((target.name, bench.report_target(target)?)));
    let bars = bars.collect::<Result<Vec<_>>>()?;
    let chart = chart::draw("CPU time of llc -O0, as a multiple of Downhaul's", &bars);
    fs::write(bench.folder.join("speed.svg"), chart)?;

    bench.report_inputs(targets[0])?;
    code::report(&bench, &targets)?;
    amdgpu::report(&bench)?;
    jit::report(&builds, &bench.folder)?;
    let module = PROGRAMS[0].module(targets[0], &["-O0"], &bench.folder)?;
    stages::report(bench.compile(&bench.downhaul, "-O0", &module), count_instructions(&module)?)
}

impl Bench {
    fn compile(&self, backend: impl AsRef<Path>, level: &str, module: &Path) -> Command {
        let mut command = Command::new(backend.as_ref());
        command.args([level, "-filetype=obj", "-relocation-model=pic"]).arg(module);
        command.arg("-o").arg(self.folder.join("out.o"));
        command
    }

    /// The costs of Downhaul and of `llc`.
    fn race(&self, level: &str, module: &Path, rounds: usize) -> Result<[Cost; 2]> {
        race(
            [self.compile(&self.downhaul, level, module), self.compile(LLC, level, module)],
            rounds,
        )
    }

    /// Prints `llc`'s costs as multiples of Downhaul's, and gives that of CPU time.
    fn report_target(&self, target: &Target) -> Result<f64> {
        let (mut usual, mut global) = (Vec::new(), Vec::new());
        for program in &PROGRAMS {
            for level in IR_LEVELS {
                let module = program.module(target, &[level], &self.folder)?;
                let [ours, llc] = self.race("-O0", &module, ROUNDS)?;
                usual.push(llc.over(ours));
                let mut rival = self.compile(LLC, "-O0", &module);
                rival.args(["-global-isel", "-global-isel-abort=0"]).stderr(Stdio::null());
                // It crashes on some modules, even with its fallback.
                global.push(race([rival], 1).ok().map(|[cost]| cost.over(ours)));
            }
        }
        let Cost { cpu, wall, memory } = Cost::geometric_mean(&usual);
        let least = usual.iter().map(|cost| cost.cpu).fold(f64::INFINITY, f64::min);
        let global = match global.into_iter().collect::<Option<Vec<_>>>() {
            Some(costs) => format!("{:.1}×", Cost::geometric_mean(&costs).cpu),
            None => "fails".to_owned(),
        };
        println!(
            "| {} | {cpu:.1}× | {wall:.1}× | {memory:.1}× | {least:.1}× | {global} |",
            target.name
        );
        Ok(cpu)
    }

    /// Prints the CPU time for each kind of input.
    fn report_inputs(&self, target: &Target) -> Result {
        println!(
            "\n| Input for {} | Level | Downhaul | `llc` | Multiple |\n|---|---|---|---|---|",
            target.name
        );
        let row = |name: &str, level: &str, module: &Path, rounds| -> Result {
            let [ours, llc] = self.race(level, module, rounds)?.map(|cost| cost.cpu * 1e3);
            println!("| {name} | `{level}` | {ours:.2} ms | {llc:.0} ms | {:.1}× |", llc / ours);
            Ok(())
        };
        for program in &PROGRAMS {
            let module = |flags| program.module(target, flags, &self.folder);
            let name = |kind| format!("{}, {kind}", program.name);
            row(&name("unoptimised"), "-O0", &module(&["-O0"])?, ROUNDS_ALONE)?;
            row(&name("unoptimised, as text"), "-O0", &as_text(&module(&["-O0"])?)?, ROUNDS_ALONE)?;
            row(&name("unoptimised, `-g`"), "-O0", &module(&["-O0", "-g"])?, ROUNDS_ALONE)?;
            row(&name("optimised, `-g`"), "-O0", &module(&["-O2", "-g"])?, ROUNDS_ALONE)?;
            row(&name("optimised"), "-O2", &module(&["-O2"])?, 1)?;
        }
        row("`examples/hello.ll`", "-O0", &project().join("examples/hello.ll"), ROUNDS_WHEN_SMALL)
    }
}
