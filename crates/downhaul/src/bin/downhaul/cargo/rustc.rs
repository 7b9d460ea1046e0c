//! Stands in front of rustc and rustdoc. Of two `-C` options with one name the last counts, so
//! flags are only ever added.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::{Command, ExitCode};

use super::generator::{self, Generator, Settings};
use super::invocation::Invocation;
use super::linker::Instructions;
use super::target::Target;
use super::{LINKERS, archive, protocol};
use crate::back_end::Unsupported;
use crate::{Failure, files, terminal, tools};

/// With any of these on, rustc would need LLVM to generate the code.
const TURNED_OFF: [(&str, &str); 2] =
    [("lto", "link-time optimisation"), ("split-debuginfo", "split debug information")];

/// `arguments` start with rustc's path, or with a wrapper's such as clippy's and then rustc's.
pub fn compile(links: &Path, arguments: &[OsString]) -> Result<ExitCode, Failure> {
    let inner = env::var_os(protocol::INNER_WRAPPER);
    let mut words = inner.iter().chain(arguments);
    let program = words.next().ok_or(Failure("error: this program is for Cargo to run".into()))?;
    let mut command = Command::new(program);
    command.args(words);

    let invocation = Invocation::new(arguments)?;
    // Anything else is a question from Cargo, a check, or a build script's probe.
    if !invocation.list_has("--emit", "link") || invocation.stem().is_none() {
        return Err(tools::hand_over(&mut command));
    }
    // rustc would write bitcode there.
    if invocation.list_has("--emit", "obj") {
        return Err(generator::refusal(Unsupported("--emit obj".into())));
    }
    for (name, what) in TURNED_OFF {
        if invocation.codegen(name).is_some_and(|it| !matches!(it, "off" | "no" | "n" | "false")) {
            terminal::report(&format!("warning: `cargo downhaul` builds without {what}"));
        }
    }
    let programs = arguments.iter().take_while(|word| !word.as_encoded_bytes().starts_with(b"-"));
    let rustc = programs.take(2).last().unwrap_or(program);
    let (code, settings) = run(&mut command, &invocation, rustc, links)?;
    let libraries = invocation.libraries();
    if code == ExitCode::SUCCESS && !libraries.is_empty() {
        let generator = Generator::new(settings, "library", &terminal::report)?;
        for library in &libraries {
            if let Some(compiled) = archive::compile(library, &generator)? {
                files::write(library, &compiled)?;
            }
        }
        generator.forget_unused();
    }
    Ok(code)
}

pub fn test_documentation(links: &Path, arguments: &[OsString]) -> Result<ExitCode, Failure> {
    let mut command =
        Command::new(env::var_os(protocol::INNER_RUSTDOC).unwrap_or("rustdoc".into()));
    command.args(arguments);
    let invocation = Invocation::new(arguments)?;
    if !invocation.has("--test") {
        return Err(tools::hand_over(&mut command));
    }
    let rustc = env::var_os("RUSTC").unwrap_or("rustc".into());
    run(&mut command, &invocation, &rustc, links).map(|ended| ended.0)
}

/// Has the command write bitcode, and link through this program.
fn run(
    command: &mut Command,
    invocation: &Invocation,
    rustc: &OsStr,
    links: &Path,
) -> Result<(ExitCode, Settings), Failure> {
    let target = invocation.values("--target").last().map(|it| Target::named(it, rustc, links));
    let target = target.transpose()?.unwrap_or_default();
    let settings = invocation.settings(&target);
    settings.code_options()?;

    let real = invocation.codegen("linker").unwrap_or(target.linker());
    // rustc tells from a linker's name which options it takes.
    let name = Path::new(Path::new(real).file_name().unwrap_or(real.as_ref()));
    let folder = links.join(LINKERS);
    env::current_exe().and_then(|program| protocol::link(&program, &folder, name)).map_err(
        |error| Failure(format!("error: cannot make a link in {}: {error}", folder.display())),
    )?;
    command.arg(OsString::from_iter([OsStr::new("-Clinker="), folder.join(name).as_ref()]));
    command.arg("-Clinker-plugin-lto").args(TURNED_OFF.map(|it| format!("-C{}=off", it.0)));
    // Downhaul inlines only within a module.
    if settings.optimizes_ir {
        command.args(["-Cno-prepopulate-passes", "-Ccodegen-units=1"]);
    }

    let instructions = Instructions::give(command, real, &settings, links);
    let status = command.status().map_err(|it| tools::cannot_run(command.get_program(), &it))?;
    instructions.pass_warnings_on();
    Ok((tools::exit_code(command.get_program(), status), settings))
}
