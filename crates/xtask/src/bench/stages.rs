//! Where one thread's time goes, and what that leaves for more threads to share.

use std::process::Command;
use std::time::Instant;

use crate::Result;

const ROUNDS: usize = 9;
/// The stages of `-time-passes` that workers run.
const SHARED: [&str; 7] =
    ["decode", "verify", "translate", "select", "allocate", "frame", "encode"];
const CORES: f64 = 16.0;

/// `compile` is Downhaul's command for a module of this many instructions.
pub fn report(mut compile: Command, instructions: usize) -> Result {
    compile.args(["-j1", "-time-passes"]);
    let (mut wall, mut table) = (f64::INFINITY, String::new());
    for _ in 0..ROUNDS {
        let start = Instant::now();
        let printed = String::from_utf8(compile.output()?.stderr)?;
        let seconds = start.elapsed().as_secs_f64();
        if seconds < wall {
            (wall, table) = (seconds, printed);
        }
    }
    let mut stages = Vec::new();
    for name in SHARED {
        let row = table.lines().find_map(|line| line.strip_prefix(name)?.split_whitespace().next());
        let milliseconds: f64 = row.ok_or(format!("no time for {name} in:\n{table}"))?.parse()?;
        stages.push((name, milliseconds / 1e3));
    }
    let serial = wall - stages.iter().map(|stage| stage.1).sum::<f64>();
    stages.extend([("serial", serial), ("all", wall)]);

    println!("\n| Stage | ns for each of {instructions} instructions | Share |\n|---|---|---|");
    for (name, seconds) in stages {
        let (each, share) = (seconds * 1e9 / instructions as f64, 100.0 * seconds / wall);
        println!("| {name} | {each:.0} | {share:.0}% |");
    }
    let gain = wall / (serial + (wall - serial) / CORES);
    println!("\nBy Amdahl's law, {CORES} cores would be {gain:.1}× as fast as one.");
    Ok(())
}
