//! Standard input and output, with an error where the caller has closed one.
//!
//! Rust's runtime puts `/dev/null` in place of a closed stream, and its `Stdin` and `Stdout` take a
//! bad descriptor for success. Either would lose the output and leave status 0.

use std::fs::File;
use std::io;

pub fn input() -> io::Result<File> {
    duplicate(io::stdin())
}

pub fn output() -> io::Result<File> {
    duplicate(io::stdout())
}

#[cfg(unix)]
fn duplicate(stream: impl std::os::fd::AsFd) -> io::Result<File> {
    stream.as_fd().try_clone_to_owned().map(File::from)
}

#[cfg(windows)]
fn duplicate(stream: impl std::os::windows::io::AsHandle) -> io::Result<File> {
    stream.as_handle().try_clone_to_owned().map(File::from)
}

/// The C library runs this before Rust's runtime starts.
#[cfg(target_os = "linux")]
#[used]
#[unsafe(link_section = ".init_array")]
static BEFORE_MAIN: extern "C" fn() = {
    /// Fills each closed stream with what it cannot use. A folder cannot be written even if it is
    /// opened again as `/dev/stdout`.
    extern "C" fn keep_closed_streams_unusable() {
        for (stream, path, mode) in [(0, c"/dev/null", libc::O_WRONLY), (1, c"/", libc::O_RDONLY)] {
            // SAFETY: the path is a C string. `open` takes the lowest free number, which is `stream`.
            unsafe {
                if libc::fcntl(stream, libc::F_GETFD) == -1 {
                    libc::open(path.as_ptr(), mode);
                }
            }
        }
    }
    keep_closed_streams_unusable
};
