//! Running the programs that the wrappers stand in front of.

use std::ffi::{OsStr, OsString};
use std::io::{self, ErrorKind};
use std::process::{Command, ExitCode, ExitStatus};

use crate::scratch::Scratch;
use crate::{Failure, files, response, terminal};

pub fn cannot_run(program: &OsStr, error: &io::Error) -> Failure {
    Failure(format!("error: cannot run {}: {error}", program.display()))
}

/// Replaces this process with the command, and returns only if that fails.
pub fn hand_over(command: &mut Command) -> Failure {
    let error = crate::successor::exec(command);
    cannot_run(command.get_program(), &error)
}

/// Runs a compiler or linker to its end. Arguments that are too long for the system go into a
/// response file.
pub fn run(program: &OsStr, arguments: &[OsString]) -> Result<ExitStatus, Failure> {
    match Command::new(program).args(arguments).status() {
        Err(error) if error.kind() == ErrorKind::ArgumentListTooLong => {
            let folder = Scratch::new()?;
            let path = folder.path().join("arguments");
            files::write(&path, &response::join(arguments.iter().map(OsString::as_os_str)))?;
            let argument = OsString::from_iter(["@".as_ref(), path.as_os_str()]);
            Command::new(program).arg(argument).status()
        }
        status => status,
    }
    .map_err(|error| cannot_run(program, &error))
}

/// The status that passes on how a program ended, as a shell would.
pub fn exit_code(program: &OsStr, status: ExitStatus) -> ExitCode {
    if status.code().is_none() {
        terminal::report(&format!("error: {} ended with {status}", program.display()));
    }
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return ExitCode::from(128 + signal as u8);
    }
    // A status of Windows has 32 bits, of which the lowest may all be zero.
    ExitCode::from(status.code().and_then(|code| u8::try_from(code).ok()).unwrap_or(1))
}
