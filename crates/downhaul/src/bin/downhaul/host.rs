//! What Unix and Windows do differently with names and files.

use std::ffi::OsString;
use std::fs::{File, Metadata};
use std::io;

/// Windows has only names that are text.
pub fn os_string(bytes: Vec<u8>) -> Option<OsString> {
    #[cfg(unix)]
    return Some(std::os::unix::ffi::OsStringExt::from_vec(bytes));
    #[cfg(windows)]
    return String::from_utf8(bytes).ok().map(OsString::from);
}

/// Whether a file may have other names. On Windows the standard library cannot tell.
#[cfg_attr(windows, expect(unused_variables))]
pub fn may_have_links(file: &Metadata) -> bool {
    #[cfg(unix)]
    return std::os::unix::fs::MetadataExt::nlink(file) > 1;
    #[cfg(windows)]
    return true;
}

/// Gives a file the owner and the permissions of another.
pub fn copy_access(from: &Metadata, to: &File) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        fchown(to, Some(from.uid()), Some(from.gid()))?;
    }
    to.set_permissions(from.permissions())
}

/// Makes a file that must be new, with Unix's permissions if there are any.
#[cfg_attr(windows, expect(unused_variables))]
pub fn create(path: &std::path::Path, mode: u32) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, mode);
    options.write(true).create_new(true).open(path)
}
