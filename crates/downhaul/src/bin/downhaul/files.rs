//! Reading the input and writing the output, either of which may be a standard stream.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use memmap2::Mmap;

use crate::replace::replace;
use crate::{Failure, heap, signals, streams};

pub fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// What messages call an input.
pub fn name_of(path: &Path) -> Cow<'_, str> {
    if is_standard_stream(path) { "<stdin>".into() } else { path.to_string_lossy() }
}

pub fn read(path: &Path) -> Result<Vec<u8>, Failure> {
    let bytes = if is_standard_stream(path) {
        let mut bytes = Vec::new();
        streams::input().and_then(|mut input| input.read_to_end(&mut bytes)).map(|_| bytes)
    } else {
        heap::expect_input(fs::metadata(path).map_or(0, |file| file.len()));
        fs::read(path)
    };
    bytes.map_err(|error| Failure(format!("error: cannot read {}: {error}", path.display())))
}

/// Shows `work` the bytes of a module. A large file is mapped, since a copy costs 3% of compiling
/// text. If it changes meanwhile, what `work` made of it counts for nothing.
pub fn view<T>(path: &Path, work: impl FnOnce(&[u8]) -> T) -> Result<T, Failure> {
    let version = |file: &File| file.metadata().and_then(|it| Ok((it.len(), it.modified()?)));
    let map = || -> io::Result<_> {
        let file = File::open(path)?;
        // SAFETY: the bytes change only if the file does, which the manual forbids. A run that
        // outlives such a change fails below.
        Ok((version(&file)?, unsafe { Mmap::map(&file) }?, file))
    };
    let size = fs::metadata(path).map_or(0, |file| file.len());
    if size >= heap::LARGE_INPUT
        && !is_standard_stream(path)
        && let Ok((first, bytes, file)) = map()
    {
        heap::expect_input(size);
        let line = format!("error: {} changed while it was read", path.display());
        signals::watch_mapping(&bytes, line.clone());
        let product = work(&bytes);
        let is_same = version(&file).is_ok_and(|last| last == first);
        return if is_same { Ok(product) } else { Err(Failure(line)) };
    }
    Ok(work(&read(path)?))
}

pub fn write(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    let (name, result) = if is_standard_stream(path) {
        (Path::new("standard output"), streams::output().and_then(|mut it| it.write_all(bytes)))
    } else {
        (path, replace(path, bytes))
    };
    result.map_err(|error| Failure(format!("error: cannot write {}: {error}", name.display())))
}
