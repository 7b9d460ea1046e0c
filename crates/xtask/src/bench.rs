//! Races a release build against `llc -O0`, with its default selector and with GlobalISel.
//!
//! Each figure is for the whole process, from the quickest of a few rounds. The racers take turns
//! within a round, so that a busy moment on the machine slows them all.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use wait4::Wait4;
use xtask::{TARGETS, Target, project};

use crate::{Result, cargo, setup};

const ROUNDS: usize = 3;

/// C sources that come in a crates.io package.
struct Program {
    name: &'static str,
    package: &'static str,
    version: &'static str,
    /// Every `.c` file in this folder of the package goes into the module, unless it is left out.
    folder: &'static str,
    left_out: &'static [&'static str],
    define: &'static str,
}

const PROGRAMS: [Program; 2] = [
    Program {
        name: "sqlite",
        package: "libsqlite3-sys",
        version: "0.41.0",
        folder: "sqlite3",
        left_out: &["wasm32-wasi-vfs.c"],
        define: "-DSQLITE_OMIT_LOAD_EXTENSION",
    },
    Program {
        name: "lua",
        package: "lua-src",
        version: "551.1.1",
        folder: "lua-5.4.9",
        left_out: &[],
        define: "-DLUA_USE_POSIX",
    },
];

#[derive(Clone, Copy)]
struct Cost {
    cpu: Duration,
    wall: Duration,
    peak_bytes: u64,
}

pub fn run(names: &[&str]) -> Result {
    let named = names.iter().map(|&name| Target::named(name).ok_or(format!("no target {name}")));
    let mut targets = named.collect::<std::result::Result<Vec<_>, _>>()?;
    if targets.is_empty() {
        targets.extend(&TARGETS);
    }
    setup::install_missing()?;
    let builds = project().join("target");
    crate::run(
        cargo().args(["build", "--release", "--package=downhaul", "--target-dir"]).arg(&builds),
    )?;
    let (downhaul, folder) = (builds.join("release/downhaul"), builds.join("bench"));

    println!("| Target | Module | Downhaul | `llc -O0` | `llc -O0 -global-isel` |");
    println!("|---|---|---|---|---|");
    let mut ratios = Vec::new();
    for target in targets {
        for program in &PROGRAMS {
            for level in ["-O0", "-O2"] {
                let module = program.module(target, level, &folder)?;
                let [ours, llc, global_isel] = race(&downhaul, &module)?;
                let failed = |name| format!("{name} fails on {}", module.display());
                let (ours, llc) = (ours.ok_or(failed("downhaul"))?, llc.ok_or(failed("llc"))?);
                let rival = |cost: Cost| format!("{cost}: {:.1}×", cost.against(ours)[0]);
                let global_isel = global_isel.map_or("fails".to_owned(), rival);
                let (target, program) = (target.name, program.name);
                println!(
                    "| {target} | {program} {level} | {ours} | {} | {global_isel} |",
                    rival(llc)
                );
                ratios.push(llc.against(ours));
            }
        }
    }
    let [cpu, wall, memory] = [0, 1, 2].map(|column| {
        (ratios.iter().map(|row| row[column].ln()).sum::<f64>() / ratios.len() as f64).exp()
    });
    println!("\nCells are CPU time, wall time, peak memory, and CPU time over Downhaul's.");
    println!(
        "`llc -O0` takes {cpu:.1}× the CPU, {wall:.1}× the wall time, {memory:.1}× the memory."
    );
    Ok(())
}

impl Program {
    /// The whole program as one module, from clang at that level.
    fn module(&self, target: &Target, level: &str, folder: &Path) -> Result<PathBuf> {
        let module =
            folder.join(format!("{}-{}-{}{level}.bc", self.name, self.version, target.name));
        if module.exists() {
            return Ok(module);
        }
        let mut parts = Vec::new();
        for (index, source) in self.sources(folder)?.iter().enumerate() {
            let part = folder.join(format!("part-{index}.bc"));
            let mut clang = target.clang();
            crate::run(clang.args([level, "-fPIC", self.define, "-o"]).args([&part, source]))?;
            parts.push(part);
        }
        crate::run(Command::new("llvm-link-22").args(&parts).arg("-o").arg(&module))?;
        parts.iter().try_for_each(fs::remove_file)?;
        Ok(module)
    }

    /// Has Cargo unpack the package, as the only dependency of an empty crate.
    fn sources(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        let Self { package, version, .. } = self;
        let holder = folder.join(format!("{package}-{version}"));
        let sources = holder.join("vendor").join(package).join(self.folder);
        if !sources.exists() {
            fs::create_dir_all(holder.join("src"))?;
            fs::write(holder.join("src/lib.rs"), "")?;
            let head = "[workspace]\n[package]\nname = 'holder'\nedition = '2024'\n[dependencies]";
            fs::write(holder.join("Cargo.toml"), format!("{head}\n{package} = '={version}'\n"))?;
            let arguments = ["vendor", "--quiet", "--respect-source-config"];
            crate::run(cargo().current_dir(&holder).args(arguments).stdout(Stdio::null()))?;
        }
        let entries = fs::read_dir(sources)?.map(|entry| Ok(entry?.path()));
        let mut paths = entries.collect::<Result<Vec<_>>>()?;
        paths.retain(|path| path.extension() == Some("c".as_ref()));
        paths.retain(|path| !self.left_out.iter().any(|name| path.ends_with(name)));
        paths.sort();
        Ok(paths)
    }
}

/// The cost of Downhaul, `llc` and `llc -global-isel`, or `None` for one that fails.
fn race(downhaul: &Path, module: &Path) -> Result<[Option<Cost>; 3]> {
    let mut racers = [downhaul, Path::new("llc-22"), Path::new("llc-22")].map(Command::new);
    racers[2].args(["-global-isel", "-global-isel-abort=0"]);
    for racer in &mut racers {
        racer.args(["-O0", "-filetype=obj", "-relocation-model=pic"]).arg(module);
        racer.arg("-o").arg(module.with_file_name("out.o")).stderr(Stdio::null());
    }
    let mut best = [None; 3];
    for _ in 0..ROUNDS {
        for (racer, best) in racers.iter_mut().zip(&mut best) {
            *best = Cost::of(racer)?.into_iter().chain(*best).min_by_key(|cost| cost.wall);
        }
    }
    Ok(best)
}

impl Cost {
    fn of(command: &mut Command) -> Result<Option<Self>> {
        let start = Instant::now();
        let ended = command.spawn()?.wait4()?;
        let (wall, used) = (start.elapsed(), ended.rusage);
        let cost = Self { cpu: used.utime + used.stime, wall, peak_bytes: used.maxrss };
        Ok(ended.status.success().then_some(cost))
    }

    /// CPU time, wall time and memory, each as a multiple of `base`'s.
    fn against(self, base: Self) -> [f64; 3] {
        [
            self.cpu.div_duration_f64(base.cpu),
            self.wall.div_duration_f64(base.wall),
            self.peak_bytes as f64 / base.peak_bytes as f64,
        ]
    }
}

impl std::fmt::Display for Cost {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (cpu, wall) = (self.cpu.as_millis(), self.wall.as_millis());
        write!(f, "{cpu} ms, {wall} ms, {} MiB", self.peak_bytes >> 20)
    }
}
