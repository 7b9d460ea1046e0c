//! The `downhaul` command: `llc`'s command line on top of the library.

mod abi;
mod back_end;
mod cargo;
mod cc;
mod compile;
mod explain;
mod files;
mod flags;
mod heap;
mod host;
mod jobserver;
mod llc;
mod manual;
mod replace;
mod response;
#[cfg(has_jit)]
mod run;
mod scratch;
mod signals;
mod streams;
mod successor;
mod terminal;
mod tools;
mod wrappers;

use std::process::ExitCode;
use std::{env, panic};

use clap::error::ErrorKind;

/// What to print to standard error, already formatted, before exiting with status 1.
struct Failure(String);

/// The options that `llc` has too.
fn compiler() -> clap::Command {
    compile::arguments(clap::Command::new("downhaul"))
        .about("Compiles LLVM IR, as text or bitcode, to an ELF object or assembly.")
        .version(env!("CARGO_PKG_VERSION"))
        .after_help("As in llc, each option also works with a single dash.")
        .args_override_self(true)
}

/// Subcommands defer their options, which a compilation would build for nothing.
fn command() -> clap::Command {
    let command = compiler()
        .args_conflicts_with_subcommands(true)
        .subcommand(abi::command())
        .subcommand(explain::command())
        .subcommands(cc::commands())
        .subcommands(manual::commands());
    #[cfg(has_jit)]
    let command = command.subcommand(run::command());
    command
}

fn version() -> String {
    let targets = downhaul::architectures().collect::<Vec<_>>().join(", ");
    format!("downhaul {}\ntargets: {targets}\n", env!("CARGO_PKG_VERSION"))
}

fn run() -> Result<(), Failure> {
    let is_llc = env::args_os().next().is_some_and(|program| llc::is_named(&program));
    let parser = if is_llc { compiler() } else { command() };
    let arguments = flags::expand_files(&parser, env::args_os())?;
    let parser = parser.args(llc::arguments(&arguments));
    let arguments = flags::with_double_dashes(&parser, arguments);
    let print = |text: String| files::write("-".as_ref(), text.as_bytes());
    match parser.try_get_matches_from(arguments) {
        Ok(matches) => match matches.subcommand() {
            Some(("abi", matches)) => abi::run(matches),
            Some(("explain", matches)) => explain::run(matches),
            Some(("completions", matches)) => manual::completions(matches, command()),
            Some(("man", _)) => manual::man(command()),
            _ => compile::run(&matches),
        },
        Err(error) if error.use_stderr() => Err(Failure(llc::advise(error).to_string())),
        Err(request) if request.kind() == ErrorKind::DisplayVersion => {
            print(if is_llc { llc::version() } else { version() })
        }
        Err(help) => print(terminal::help(&help)),
    }
}

/// The library returns a panic as an error that names the function. Rust's own report is for those
/// who ask for it.
fn quieten_panics() {
    let is_asked = env::var_os("RUST_BACKTRACE").is_some_and(|wanted| wanted != "0");
    let report = (is_asked || cfg!(debug_assertions)).then(panic::take_hook);
    panic::set_hook(Box::new(move |panic| {
        // A new thread maps its stack for signals without the allocator, and would abort.
        if panic.payload_as_str().is_some_and(|text| text.contains("an alternative stack")) {
            heap::run_out();
        }
        report.iter().for_each(|report| report(panic));
    }));
}

fn main() -> ExitCode {
    quieten_panics();
    // A program that is run gets the process's signals and descriptors as they are.
    #[cfg(has_jit)]
    if let Some(outcome) = run::if_asked() {
        return conclude(outcome);
    }
    signals::install();
    jobserver::connect();
    conclude(wrappers::run().unwrap_or_else(|| run().map(|()| ExitCode::SUCCESS)))
}

fn conclude(outcome: Result<ExitCode, Failure>) -> ExitCode {
    match outcome {
        Ok(code) => code,
        Err(Failure(report)) => {
            terminal::report(&report);
            ExitCode::FAILURE
        }
    }
}
