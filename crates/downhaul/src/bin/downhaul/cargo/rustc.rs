//! Stands in front of rustc and rustdoc. Of two `-C` options with one name the last counts, so
//! flags are only ever added.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::{Command, ExitCode};

use super::fallback;
use super::fault::Fault;
use super::generator::{Generator, Settings};
use super::invocation::Invocation;
use super::linker::Instructions;
use super::target::Target;
use super::{LINKERS, archive, protocol};
use crate::back_end::Unsupported;
use crate::back_end::fallback::Reason;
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
    for (name, what) in TURNED_OFF {
        if invocation.codegen(name).is_some_and(|it| !matches!(it, "off" | "no" | "n" | "false")) {
            terminal::report(&format!("warning: `cargo downhaul` builds without {what}"));
        }
    }
    let programs = arguments.iter().take_while(|word| !word.as_encoded_bytes().starts_with(b"-"));
    let rustc = programs.take(2).last().unwrap_or(program);
    let (target, settings) = match plan(&invocation, rustc, links) {
        Ok(planned) => planned,
        Err(fault) => return Err(leave(command, &fault.excuse()?, &invocation)),
    };
    let (code, mut refusal) = run(&mut command, &invocation, &target, &settings, links)?;
    if code != ExitCode::SUCCESS {
        return Ok(code);
    }
    if refusal.is_none() {
        refusal = compile_libraries(&invocation, settings).err().map(Fault::excuse).transpose()?;
    }
    if let Some(reason) = refusal {
        fallback::compile_again(inner, &invocation)?;
        fallback::announce(&reason, &invocation);
    }
    Ok(code)
}

fn compile_libraries(invocation: &Invocation, settings: Settings) -> Result<(), Fault> {
    let libraries = invocation.libraries();
    if libraries.is_empty() {
        return Ok(());
    }
    let generator = Generator::new(settings, "library", &terminal::report)?;
    for library in &libraries {
        if let Some(compiled) = archive::compile(library, &generator)? {
            files::write(library, &compiled)?;
        }
    }
    generator.forget_unused();
    Ok(())
}

pub fn test_documentation(links: &Path, arguments: &[OsString]) -> Result<ExitCode, Failure> {
    let rustdoc = || {
        let program = env::var_os(protocol::INNER_RUSTDOC).unwrap_or("rustdoc".into());
        let mut command = Command::new(program);
        command.args(arguments);
        command
    };
    let invocation = Invocation::new(arguments)?;
    if !invocation.has("--test") {
        return Err(tools::hand_over(&mut rustdoc()));
    }
    let rustc = env::var_os("RUSTC").unwrap_or("rustc".into());
    let reason = match plan(&invocation, &rustc, links) {
        Ok((target, settings)) => {
            match run(&mut rustdoc(), &invocation, &target, &settings, links)? {
                (_, Some(reason)) => reason,
                (code, None) => return Ok(code),
            }
        }
        Err(fault) => fault.excuse()?,
    };
    Err(leave(rustdoc(), &reason, &invocation))
}

/// Replaces this process with the command, whose code LLVM then generates.
fn leave(mut command: Command, reason: &Reason, invocation: &Invocation) -> Failure {
    fallback::announce(reason, invocation);
    tools::hand_over(command.args(fallback::FLAGS))
}

/// Fails if the command line asks for what Downhaul does not support.
fn plan(invocation: &Invocation, rustc: &OsStr, links: &Path) -> Result<(Target, Settings), Fault> {
    // rustc would write bitcode there.
    if invocation.list_has("--emit", "obj") {
        return Err(Reason::from(Unsupported("--emit obj".into())).into());
    }
    let target = invocation.values("--target").last().map(|it| Target::named(it, rustc, links));
    let target = target.transpose()?.unwrap_or_default();
    if let Some(reason) = target.triple().and_then(Reason::of_target) {
        return Err(reason.into());
    }
    let settings = invocation.settings(&target);
    settings.code_options()?;
    Ok((target, settings))
}

/// Has the command write bitcode, and link through this program. Gives its status, and why any
/// link was left undone.
fn run(
    command: &mut Command,
    invocation: &Invocation,
    target: &Target,
    settings: &Settings,
    links: &Path,
) -> Result<(ExitCode, Option<Reason>), Failure> {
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

    let instructions = Instructions::give(command, real, settings, links);
    let status = command.status().map_err(|it| tools::cannot_run(command.get_program(), &it))?;
    Ok((tools::exit_code(command.get_program(), status), instructions.hear_back()))
}
