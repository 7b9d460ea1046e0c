//! Runs GNU `as`.

use std::fs;
use std::io::{self, ErrorKind, Seek, Write};
use std::path::PathBuf;
use std::process::{Command, Output};

use mc::Error;

use crate::assembler::Assembler;

/// An object may be as large as the module's data, and that again for what assembly adds.
const LARGEST_OBJECT: u64 = 1 << 32;

pub(crate) struct Outcome<'a> {
    pub program: &'a str,
    pub output: Output,
    /// Empty if it failed.
    pub object: Vec<u8>,
}

pub(crate) fn run_assembler<'a>(
    assembler: &'a Assembler,
    text: &[u8],
) -> Result<Outcome<'a>, Error> {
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
            Ok(output) if !output.status.success() => {
                return Ok(Outcome { program, output, object: Vec::new() });
            }
            Ok(_) if fs::metadata(&path).map_err(no_file)?.len() > LARGEST_OBJECT => {
                return Err(Error::Unsupported("assembly makes more than 4 GiB of bytes".into()));
            }
            Ok(output) => {
                return Ok(Outcome { program, output, object: fs::read(&path).map_err(no_file)? });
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
