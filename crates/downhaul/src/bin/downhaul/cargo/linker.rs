//! Stands in for rustc's linker: compiles the bitcode among the inputs, and runs the real one.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, process};

use super::archive;
use super::fault::Fault;
use super::generator::{self, Generator, Settings};
use crate::back_end::fallback::Reason;
use crate::scratch::Scratch;
use crate::{Failure, files, response, terminal, tools};

const REAL_LINKER: &str = "DOWNHAUL_LINKER";
const SETTINGS: &str = "DOWNHAUL_LINKER_SETTINGS";
const WARNINGS: &str = "DOWNHAUL_LINKER_WARNINGS";

/// What the wrapper has told the linker that `rustc` will start.
pub struct Instructions {
    /// rustc hides what a linker says unless it fails, so warnings go through this file.
    warnings: PathBuf,
}

impl Instructions {
    pub fn give(rustc: &mut Command, real: &str, settings: &Settings, links: &Path) -> Self {
        let warnings = links.join(format!("warnings-{}", process::id()));
        // An interrupted build may have left these.
        _ = fs::remove_file(&warnings);
        _ = fs::remove_file(refusal_file(&warnings));
        rustc.env(REAL_LINKER, real).env(SETTINGS, settings.to_json()).env(WARNINGS, &warnings);
        Self { warnings }
    }

    /// Shows the linker's warnings, and gives its reason if it left a link undone.
    pub fn hear_back(self) -> Option<Reason> {
        let take = |path: &Path| fs::read_to_string(path).inspect(|_| _ = fs::remove_file(path));
        take(&self.warnings).iter().for_each(|reports| terminal::report(reports));
        take(&refusal_file(&self.warnings)).ok().map(Reason)
    }
}

fn refusal_file(warnings: &Path) -> PathBuf {
    warnings.with_extension("refusal")
}

pub fn run(arguments: &[OsString]) -> Result<ExitCode, Failure> {
    let settings = env::var(SETTINGS).ok().and_then(|text| Settings::from_json(&text));
    let (Some(linker), Some(settings), Some(warnings)) =
        (env::var_os(REAL_LINKER), settings, env::var_os(WARNINGS))
    else {
        return Err(Failure("error: this program is for `cargo downhaul` to run".into()));
    };
    let warn = |report: &str| {
        let log = File::options().create(true).append(true).open(&warnings);
        if log.and_then(|mut log| log.write_all(format!("{report}\n").as_bytes())).is_err() {
            terminal::report(report);
        }
    };
    let mut arguments = without_plugin_options(response::expand(arguments)?);
    let scratch = Scratch::new()?;
    let generator = Generator::new(settings, "program", &warn);
    if let Err(fault) = generator.and_then(|it| compile_inputs(it, &mut arguments, &scratch)) {
        // rustc would report a failure to Cargo, before the wrapper can try again.
        files::write(&refusal_file(warnings.as_ref()), fault.excuse()?.0.as_bytes())?;
        return Ok(ExitCode::SUCCESS);
    }
    Ok(tools::exit_code(&linker, tools::run(&linker, &arguments)?))
}

/// Replaces each input that holds bitcode with a compiled one in `scratch`.
fn compile_inputs(
    generator: Generator,
    arguments: &mut [OsString],
    scratch: &Scratch,
) -> Result<(), Fault> {
    let mut modules = Vec::new();
    for (index, argument) in arguments.iter_mut().enumerate() {
        let input = Path::new(argument);
        if argument.as_encoded_bytes().starts_with(b"-") || !input.is_file() {
            continue;
        }
        // The name stays, for the linker's messages. The index keeps it apart from others.
        let mut name = OsString::from(format!("{index}-"));
        name.extend(input.file_name());
        let output = scratch.path().join(name);
        match input.extension().map(std::ffi::OsStr::as_encoded_bytes) {
            Some(b"o") => {
                let bytes = files::read(input)?;
                if !generator::is_bitcode(&bytes) {
                    continue;
                }
                modules.push((bytes, output.clone()));
            }
            // rustdoc builds a library of doctests without the wrapper.
            Some(b"rlib") => match archive::compile(input, &generator)? {
                Some(compiled) => files::write(&output, &compiled)?,
                None => continue,
            },
            _ => continue,
        }
        *argument = output.into();
    }
    let objects = generator.compile(&modules.iter().map(|it| &*it.0).collect::<Vec<_>>())?;
    for ((_, output), object) in modules.into_iter().zip(objects) {
        files::write(&output, &object)?;
    }
    generator.forget_unused();
    Ok(())
}

/// rustc passes these for the LLVM that it expects within the linker.
fn without_plugin_options(mut arguments: Vec<OsString>) -> Vec<OsString> {
    arguments.retain(|argument| {
        let bytes = argument.as_encoded_bytes();
        !bytes.strip_prefix(b"-Wl,").unwrap_or(bytes).starts_with(b"-plugin-opt=")
    });
    arguments
}
