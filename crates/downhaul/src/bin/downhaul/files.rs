//! Reading the input, and replacing the output whole or not at all.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::ops::Deref;
use std::path::Path;

use memmap2::Mmap;

use crate::{Failure, heap, signals};

pub fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub fn read(path: &Path) -> Result<Vec<u8>, Failure> {
    let bytes = if is_standard_stream(path) {
        let mut bytes = Vec::new();
        io::stdin().read_to_end(&mut bytes).map(|_| bytes)
    } else {
        heap::expect_input(fs::metadata(path).map_or(0, |file| file.len()));
        fs::read(path)
    };
    bytes.map_err(|error| Failure(format!("error: cannot read {}: {error}", path.display())))
}

/// The bytes of a module. A large file is mapped, since a copy costs 3% of compiling text.
pub fn view(path: &Path) -> Result<Box<dyn Deref<Target = [u8]>>, Failure> {
    let size = fs::metadata(path).map_or(0, |file| file.len());
    if size >= heap::LARGE_INPUT && !is_standard_stream(path) {
        heap::expect_input(size);
        // SAFETY: as for `llc` and linkers, nothing may change an input while it is compiled.
        let map = |file| unsafe { Mmap::map(&file) };
        if let Ok(bytes) = File::open(path).and_then(map) {
            return Ok(Box::new(bytes));
        }
    }
    Ok(Box::new(read(path)?))
}

pub fn write(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    let (name, result) = if is_standard_stream(path) {
        let mut stdout = io::stdout().lock();
        (Path::new("standard output"), stdout.write_all(bytes).and_then(|()| stdout.flush()))
    } else {
        (path, replace(path, bytes))
    };
    result.map_err(|error| Failure(format!("error: cannot write {}: {error}", name.display())))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A device, a pipe or an open descriptor cannot be swapped for another file.
    let is_descriptor = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"];
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file())
        || is_descriptor.iter().any(|place| path.starts_with(place))
    {
        return File::options().append(true).open(path)?.write_all(bytes);
    }
    // A symbolic link stays one.
    let path =
        if path.is_symlink() && existing.is_some() { &fs::canonicalize(path)? } else { path };
    let folder = path.parent().unwrap_or(Path::new(""));
    let _postponed = signals::postpone();
    let mut draft =
        tempfile::Builder::new().prefix(".downhaul-").make_in(folder, |at| File::create_new(at))?;
    draft.as_file_mut().write_all(bytes)?;
    // ext4 writes a file to disk at once if it is renamed over another, which takes a quarter of a
    // small compilation. After an exchange, the draft holds the old file and takes that with it.
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        let exchange = || renameat_with(CWD, draft.path(), CWD, path, RenameFlags::EXCHANGE);
        if existing.is_some() && exchange().is_ok() {
            return Ok(());
        }
    }
    draft.persist(path).map(drop).map_err(|failure| failure.error)
}
