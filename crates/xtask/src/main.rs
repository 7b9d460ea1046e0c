//! `cargo xtask`: the commands for working on Downhaul.

mod bench;
mod fuzz;
mod setup;

use std::env;
use std::error::Error;
use std::process::{Command, ExitCode};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

const USAGE: &str = "usage:
  cargo xtask setup                          install the Debian packages that are missing
  cargo xtask test [--update] [FILTER ...]   run all tests, or those of the suite that match
  cargo xtask bench [TARGET ...]             race llc on SQLite and Lua
  cargo xtask bench code [TARGET ...]        compare only the generated code
  cargo xtask bench jit                      race only the JIT, against ORC and lli
  cargo xtask bench amdgpu                   race only on GPU kernels
  cargo xtask fuzz TARGET SECONDS            fuzz `text`, `bitcode` or `pipeline`";

fn cargo() -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.current_dir(xtask::project());
    cargo
}

fn run(command: &mut Command) -> Result {
    match command.status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(format!("{command:?} ended with {status}").into()),
        Err(error) => {
            Err(format!("cannot run {}: {error}", command.get_program().display()).into())
        }
    }
}

fn test(arguments: &[&str]) -> Result {
    setup::install_missing()?;
    let mut command = cargo();
    match arguments {
        [] => command.args(["test", "--workspace", "--no-fail-fast", "--quiet"]),
        ["--update", filter @ ..] => {
            command.env("DOWNHAUL_UPDATE", "1");
            command.args(["test", "--package=downhaul", "--test=suite", "--"]).args(filter)
        }
        filter => command.args(["test", "--package=downhaul", "--test=suite", "--"]).args(filter),
    };
    run(&mut command)
}

fn main() -> ExitCode {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let result = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["setup"] => setup::install_missing(),
        ["test", ref arguments @ ..] => test(arguments),
        ["bench", ref targets @ ..] => bench::run(targets),
        ["fuzz", target, seconds] => fuzz::fuzz(target, seconds),
        _ => Err(USAGE.into()),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
