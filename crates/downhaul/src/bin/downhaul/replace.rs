//! Gives a path new content, with the result that `llc` gets by truncating and writing it.
//!
//! Where nobody could tell the difference afterwards, a draft takes the file's place in one step,
//! so that a failure leaves the old content whole. Anything else is written in place.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::{host, signals};

/// Linux follows no more links than this.
const LONGEST_CHAIN: usize = 40;

pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = match File::options().write(true).open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            let path = entry_behind(path).ok_or(error)?;
            let _postponed = signals::postpone();
            let mut draft = draft_beside(&path, 0o666)?;
            draft.as_file_mut().write_all(bytes)?;
            return draft.persist(path).map(drop).map_err(|failure| failure.error);
        }
        opened => opened?,
    };
    let old = file.metadata()?;
    if !old.is_file() {
        return file.write_all(bytes);
    }
    let _postponed = signals::postpone();
    if !host::may_have_links(&old)
        && let Some(path) = entry_behind(path)
        && let Ok(mut draft) = twin(&path, &old)
    {
        draft.as_file_mut().write_all(bytes)?;
        // This fails for a file that is mounted on its own, as containers do.
        if swap(draft, &path).is_ok() {
            return Ok(());
        }
    }
    file.set_len(0)?;
    file.write_all(bytes).inspect_err(|_| _ = file.set_len(0))
}

/// Where a chain of symbolic links ends, whether or not a file is there. `None` if it leads to an
/// open descriptor, whose holder would not see a new file.
fn entry_behind(path: &Path) -> Option<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..=LONGEST_CHAIN {
        let Ok(next) = fs::read_link(&path) else {
            return (!path.starts_with("/dev/fd")).then_some(path);
        };
        let folder = fs::canonicalize(Path::new(".").join(path.parent()?)).ok()?;
        if folder.starts_with("/proc") {
            return None;
        }
        path = folder.join(next);
    }
    None
}

fn draft_beside(path: &Path, mode: u32) -> io::Result<NamedTempFile> {
    let create = |at: &Path| host::create(at, mode);
    let folder = path.parent().unwrap_or(Path::new(""));
    tempfile::Builder::new().prefix(".downhaul-").make_in(folder, create)
}

/// An empty draft with the owner and the mode of the old file.
fn twin(path: &Path, old: &Metadata) -> io::Result<NamedTempFile> {
    let draft = draft_beside(path, 0o600)?;
    host::copy_access(old, draft.as_file())?;
    Ok(draft)
}

fn swap(draft: NamedTempFile, path: &Path) -> io::Result<()> {
    // ext4 writes a file to disk at once if it is renamed over another, which takes a quarter of a
    // small compilation. After an exchange, the draft holds the old file and takes that with it.
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        if renameat_with(CWD, draft.path(), CWD, path, RenameFlags::EXCHANGE).is_ok() {
            return Ok(());
        }
    }
    draft.persist(path).map(drop).map_err(|failure| failure.error)
}
