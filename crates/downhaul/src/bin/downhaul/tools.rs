//! Running the programs that the wrappers stand in front of.

use std::ffi::{OsStr, OsString};
use std::io::{self, ErrorKind};
use std::process::{Command, ExitCode, ExitStatus, Stdio};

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

/// Runs a compiler or linker to its end.
pub fn run(program: &OsStr, arguments: &[OsString]) -> Result<ExitStatus, Failure> {
    start(program, arguments, Command::status)
}

/// The same, but what it says is the result, or the failure.
pub fn run_quietly(program: &OsStr, arguments: &[OsString]) -> Result<Vec<u8>, Failure> {
    let ended = start(program, arguments, |command| command.stdout(Stdio::inherit()).output())?;
    match (ended.status.success(), String::from_utf8_lossy(&ended.stderr)) {
        (true, _) => Ok(ended.stderr),
        (false, said) if ended.status.code().is_some() => Err(Failure(said.into_owned())),
        (false, said) => {
            Err(Failure(format!("{said}error: {} ended with {}", program.display(), ended.status)))
        }
    }
}

/// Arguments that are too long for the system go into a response file.
fn start<T>(
    program: &OsStr,
    arguments: &[OsString],
    finish: fn(&mut Command) -> io::Result<T>,
) -> Result<T, Failure> {
    match finish(Command::new(program).args(arguments)) {
        Err(error) if error.kind() == ErrorKind::ArgumentListTooLong => {
            let folder = Scratch::new()?;
            let path = folder.path().join("arguments");
            files::write(&path, &response::join(arguments.iter().map(OsString::as_os_str)))?;
            let argument = OsString::from_iter(["@".as_ref(), path.as_os_str()]);
            finish(Command::new(program).arg(argument))
        }
        ended => ended,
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
