//! Runs GNU `as`.

use crate::{Assembler, Error};
use std::fs;
use std::io::{self, ErrorKind, Seek, Write};
use std::path::PathBuf;
use std::process::{Command, Output};

/// How GNU `as` starts a message about a line of its standard input.
const LOCATION: &str = "{standard input}:";

/// Assembles `text`, and returns the object. `describe` says what an offset in the text is part of.
pub(super) fn run_assembler(
    assembler: &Assembler,
    text: &[u8],
    describe: impl Fn(usize) -> String,
) -> Result<Vec<u8>, Error> {
    let no_file = |error: io::Error| {
        Error::Assembler(format!("cannot use a temporary file for the assembler: {error}"))
    };
    let mut input = tempfile::tempfile().map_err(no_file)?;
    input.write_all(text).and_then(|()| input.rewind()).map_err(no_file)?;
    let (_output, path) = output_file().map_err(no_file)?;
    for program in &assembler.programs {
        let mut command = Command::new(program);
        // `-L` keeps the labels that the rest of the module refers to.
        command.args(&assembler.arguments).arg("-L").arg("-o").arg(&path).env("LC_ALL", "C");
        match command.stdin(input.try_clone().map_err(no_file)?).output() {
            Ok(output) if output.status.success() => return fs::read(&path).map_err(no_file),
            Ok(output) => {
                return Err(Error::Assembler(complaint(program, &output, text, describe)));
            }
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(error) => return Err(Error::Assembler(format!("cannot run `{program}`: {error}"))),
        }
    }
    Err(Error::Assembler(format!(
        "the module holds assembly, and `{}` is not on PATH: install GNU binutils for the target",
        assembler.programs.join("` or `")
    )))
}

/// A file that is in no folder, so that not even an interrupt leaves it behind, and a path to it.
#[cfg(target_os = "linux")]
fn output_file() -> io::Result<(fs::File, PathBuf)> {
    use std::os::fd::AsRawFd;
    let file = tempfile::tempfile()?;
    let path = fs::canonicalize("/proc/self")?.join(format!("fd/{}", file.as_raw_fd()));
    Ok((file, path))
}

#[cfg(not(target_os = "linux"))]
fn output_file() -> io::Result<(tempfile::TempPath, PathBuf)> {
    let file = tempfile::NamedTempFile::new()?.into_temp_path();
    let path = file.to_path_buf();
    Ok((file, path))
}

/// The assembler's first error, with the line it is about, as the user never sees the whole text.
fn complaint(
    program: &str,
    output: &Output,
    text: &[u8],
    describe: impl Fn(usize) -> String,
) -> String {
    let messages = String::from_utf8_lossy(&output.stderr);
    let mut errors = messages.lines().filter(|line| {
        !line.ends_with("Assembler messages:") && !line.contains(": Warning: ") && !line.is_empty()
    });
    let Some(first) = errors.next() else {
        return format!("`{program}` failed with {}", output.status);
    };
    let located = first.strip_prefix(LOCATION).and_then(|rest| {
        let (number, message) = rest.split_once(": ")?;
        let mut lines = text.split(|&byte| byte == b'\n');
        let before = lines.by_ref().take(number.parse::<usize>().ok()?.checked_sub(1)?);
        let offset = before.map(|line| line.len() + 1).sum();
        Some((offset, lines.next()?, message.trim_start_matches("Error: ")))
    });
    match located {
        Some((offset, line, message)) => {
            let line = String::from_utf8_lossy(line.trim_ascii());
            format!("`{program}` refused {}, at `{line}`: {message}", describe(offset))
        }
        None => format!("`{program}` failed: {}", first.trim_start_matches(LOCATION).trim()),
    }
}
