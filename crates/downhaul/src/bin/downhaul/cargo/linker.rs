//! Stands in for rustc's linker: compiles the bitcode among the inputs, and runs the real one.

use std::env;
use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::{Command, ExitCode};

use super::archive;
use super::generator::{self, Generator, Settings};
use crate::{Failure, files, response, tools};

const REAL_LINKER: &str = "DOWNHAUL_LINKER";
const SETTINGS: &str = "DOWNHAUL_LINKER_SETTINGS";

/// Tells the linker that `rustc` will start what to do.
pub fn instruct(rustc: &mut Command, real_linker: &str, settings: &Settings) {
    rustc.env(REAL_LINKER, real_linker).env(SETTINGS, settings.to_json());
}

pub fn run(arguments: &[OsString]) -> Result<ExitCode, Failure> {
    let settings = env::var(SETTINGS).ok().and_then(|text| Settings::from_json(&text));
    let (Some(linker), Some(settings)) = (env::var_os(REAL_LINKER), settings) else {
        return Err(Failure("error: this program is for `cargo downhaul` to run".into()));
    };
    let generator = Generator::new(settings, "program")?;
    let mut arguments = without_plugin_options(response::expand(arguments)?);
    let scratch = tools::scratch_folder()?;

    let mut modules = Vec::new();
    for (index, argument) in arguments.iter_mut().enumerate() {
        let input = Path::new(argument);
        if argument.as_bytes().starts_with(b"-") || !input.is_file() {
            continue;
        }
        // The name stays, for the linker's messages. The index keeps it apart from others.
        let mut name = OsString::from(format!("{index}-"));
        name.extend(input.file_name());
        let output = scratch.path().join(name);
        match input.extension().map(OsStrExt::as_bytes) {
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
    Ok(tools::exit_code(&linker, tools::run(&linker, &arguments)?))
}

/// rustc passes these for the LLVM that it expects within the linker.
fn without_plugin_options(mut arguments: Vec<OsString>) -> Vec<OsString> {
    arguments.retain(|argument| {
        let bytes = argument.as_bytes();
        !bytes.strip_prefix(b"-Wl,").unwrap_or(bytes).starts_with(b"-plugin-opt=")
    });
    arguments
}
