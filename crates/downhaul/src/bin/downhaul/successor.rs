//! Ends this program by running another. Both programs include this file.

use std::io;
use std::process::Command;

/// It returns only if the command cannot start.
#[cfg(unix)]
pub fn exec(command: &mut Command) -> io::Error {
    std::os::unix::process::CommandExt::exec(command)
}

/// Windows cannot replace a process, so this one waits and passes the status on.
#[cfg(windows)]
pub fn exec(command: &mut Command) -> io::Error {
    match command.status() {
        Ok(status) => std::process::exit(status.code().unwrap_or(1)),
        Err(error) => error,
    }
}
