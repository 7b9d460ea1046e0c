//! A temporary folder of plain files, which not even an interrupt leaves behind.

use std::ffi::{CStr, CString};
use std::io;
use std::path::Path;

use tempfile::TempDir;

use crate::Failure;
use crate::signals::{self, Pledge};

pub struct Scratch {
    folder: TempDir,
    _removal: Pledge,
}

impl Scratch {
    pub fn new() -> Result<Self, Failure> {
        let make = || -> io::Result<Self> {
            let postponed = signals::postpone();
            let folder = tempfile::Builder::new().prefix("downhaul-").tempdir()?;
            let path = CString::new(folder.path().as_os_str().as_encoded_bytes())?;
            Ok(Self { folder, _removal: postponed.pledge(move || _ = remove(&path)) })
        };
        make().map_err(|error| Failure(format!("error: cannot make a temporary folder: {error}")))
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

/// `fs::remove_dir_all` allocates, which a signal handler may not.
#[cfg(target_os = "linux")]
fn remove(path: &CStr) -> rustix::io::Result<()> {
    use rustix::fs::{AtFlags, CWD, Mode, OFlags, RawDir, open, unlinkat};
    let folder = open(path, OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty())?;
    let mut buffer = [std::mem::MaybeUninit::uninit(); 512];
    let mut entries = RawDir::new(&folder, &mut buffer);
    while let Some(entry) = entries.next() {
        _ = unlinkat(&folder, entry?.file_name(), AtFlags::empty());
    }
    unlinkat(CWD, path, AtFlags::REMOVEDIR)
}

#[cfg(not(target_os = "linux"))]
fn remove(_: &CStr) -> io::Result<()> {
    Ok(())
}
