//! The `downhaul` command: `llc`'s command line on top of the library.

mod abi;
mod compile;
mod files;
mod flags;

use std::io::{self, Write};
use std::process::ExitCode;
use std::{env, panic};

/// What to print to standard error, already formatted, before exiting with status 1.
struct Failure(String);

fn command() -> clap::Command {
    clap::Command::new("downhaul")
        .about("Compiles LLVM IR, as text or bitcode, to an ELF object or assembly.")
        .version(concat!(
            env!("CARGO_PKG_VERSION"),
            "\ntargets: x86_64, i686, aarch64, arm, armeb, thumb, mips, mipsel"
        ))
        .after_help("As in llc, each option also works with a single dash.")
        .args_override_self(true)
        .args_conflicts_with_subcommands(true)
        .subcommand(abi::command())
        .args(compile::arguments())
}

fn run() -> Result<(), Failure> {
    let command = command();
    let arguments = flags::with_double_dashes(&command, env::args_os());
    match command.try_get_matches_from(arguments) {
        Ok(matches) => match matches.subcommand() {
            Some(("abi", matches)) => abi::run(matches),
            _ => compile::run(&matches),
        },
        Err(error) if error.use_stderr() => Err(Failure(error.to_string())),
        Err(help) => files::write("-".as_ref(), help.to_string().as_bytes()),
    }
}

/// There is nowhere to report that standard error is closed.
fn tell(text: &str) {
    _ = writeln!(io::stderr(), "{}", text.trim_end());
}

fn main() -> ExitCode {
    // The library returns a panic as an error that names the function. Rust's own report is for
    // those who ask for it.
    if env::var_os("RUST_BACKTRACE").is_none_or(|wanted| wanted == "0") && !cfg!(debug_assertions) {
        panic::set_hook(Box::new(|_| {}));
    }
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(Failure(report)) => {
            tell(&report);
            ExitCode::FAILURE
        }
    }
}
