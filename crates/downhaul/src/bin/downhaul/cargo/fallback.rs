//! Has rustc's own LLVM generate the code of a crate that Downhaul does not support.

use std::ffi::OsString;
use std::path::Path;

use super::archive;
use super::invocation::Invocation;
use crate::back_end::fallback::Reason;
use crate::{Failure, files, terminal, tools};

/// Other crates have no bitcode, so link-time optimisation stays off.
pub const FLAGS: [&str; 2] = ["-Clto=off", "-Clinker-plugin-lto=no"];

pub fn announce(reason: &Reason, invocation: &Invocation) {
    terminal::report(&reason.note(&format!("crate {}", invocation.crate_name()), "rustc"));
}

/// Compiles a crate a second time. `wrapper` is what the user has in front of the invocation.
///
/// Cargo has had the first run's messages, and may have started dependants on its metadata. So
/// this run is quiet, and its library gets that metadata: the hash in there covers the options.
pub fn compile_again(wrapper: Option<OsString>, invocation: &Invocation) -> Result<(), Failure> {
    let mut words: Vec<_> = wrapper.into_iter().chain(invocation.without("--emit")).collect();
    words.extend(FLAGS.into_iter().chain(["--emit=link"]).map(OsString::from));
    // Whether a build is incremental decides which functions it leaves to its dependants.
    if let Some(folder) = invocation.codegen("incremental") {
        words.extend(["-C".into(), format!("incremental={folder}/downhaul/rustc").into()]);
    }
    let is_published = invocation.list_has("--emit", "metadata");
    let is_rlib = |path: &&Path| path.extension().is_some_and(|it| it == "rlib");
    let libraries = invocation.libraries();
    let library = libraries.iter().map(AsRef::as_ref).find(is_rlib).filter(|_| is_published);
    let first = library.map(files::read).transpose()?;
    tools::run_quietly(&words[0], &words[1..])?;
    match library.zip(first) {
        Some((path, first)) => files::write(path, &archive::with_metadata_of(&first, path)?),
        None => Ok(()),
    }
}
