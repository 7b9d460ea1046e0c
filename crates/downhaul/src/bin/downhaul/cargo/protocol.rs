//! What `cargo-downhaul` and `downhaul` agree on. Both programs include this file.

#[cfg(unix)]
use std::os::unix::fs::symlink;
#[cfg(windows)]
use std::os::windows::fs::symlink_file as symlink;
use std::path::Path;
use std::{fs, io};

/// The names of the links to `downhaul` that Cargo runs.
pub const RUSTC_LINK: &str = "downhaul-rustc";
pub const RUSTDOC_LINK: &str = "downhaul-rustdoc";

/// The folder, beside those links, of what rustc said of its targets during this run of Cargo.
pub const TARGETS: &str = "targets";

/// The variables that hold the user's own `RUSTC_WRAPPER` and `RUSTDOC`.
pub const INNER_WRAPPER: &str = "DOWNHAUL_RUSTC_WRAPPER";
pub const INNER_RUSTDOC: &str = "DOWNHAUL_RUSTDOC";

/// Makes `folder/name` a link to `program`, while other processes may be doing the same.
pub fn link(program: &Path, folder: &Path, name: &Path) -> io::Result<()> {
    let path = folder.join(name);
    if fs::read_link(&path).is_ok_and(|old| old == program) {
        return Ok(());
    }
    fs::create_dir_all(folder)?;
    let draft = tempfile::Builder::new().make_in(folder, |at| symlink(program, at))?;
    draft.persist(path).map_err(|failure| failure.error)
}
