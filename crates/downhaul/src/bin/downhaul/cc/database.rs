//! `-MJ FILE`, the entry of a compilation database. Clang's driver writes it as it runs jobs, and
//! not as it lists them.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::{Failure, files, tools};

/// It has the driver do all but run the jobs. Clang 14 lacks it.
const NO_JOBS: &str = "-fdriver-only";

/// The file that the last `-MJ` names.
pub fn path(words: &[OsString]) -> Option<PathBuf> {
    let at = words.iter().rposition(|word| word.as_encoded_bytes().starts_with(b"-MJ"))?;
    match &words[at].as_encoded_bytes()["-MJ".len()..] {
        [] => words.get(at + 1).map(Into::into),
        joined => crate::host::os_string(joined.to_vec()).map(Into::into),
    }
}

/// Has `clang`, which holds the user's arguments, write the file. Says whether it could.
pub fn write(mut clang: Command, path: &Path) -> Result<bool, Failure> {
    let ended = clang.arg(NO_JOBS).stdin(Stdio::null()).output();
    let ended = ended.map_err(|error| tools::cannot_run(clang.get_program(), &error))?;
    if !ended.status.success() {
        return Ok(false);
    }
    let entries = if files::is_standard_stream(path) { ended.stdout } else { files::read(path)? };
    let entries = String::from_utf8_lossy(&entries).replace(&format!(", \"{NO_JOBS}\""), "");
    files::write(path, entries.as_bytes()).map(|()| true)
}
