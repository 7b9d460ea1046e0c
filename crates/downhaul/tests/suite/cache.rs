//! Files under `target/tmp`: what other tools made, and each test's own folder.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use crate::Outcome;

const ROOT: &str = env!("CARGO_TARGET_TMPDIR");

/// The file that `make` writes, which is made once for each `key`.
pub fn cached(name: &str, key: impl Hash, make: impl FnOnce(&Path) -> Outcome) -> Outcome<PathBuf> {
    let mut hasher = DefaultHasher::new();
    key.hash(&mut hasher);
    let folder = Path::new(ROOT).join("cache");
    let path = folder.join(format!("{:016x}-{name}", hasher.finish()));
    if !path.exists() {
        fs::create_dir_all(&folder)?;
        // Two tests may want one file at once, so it appears whole or not at all.
        let draft = tempfile::tempdir_in(&folder)?;
        make(&draft.path().join(name))?;
        fs::rename(draft.path().join(name), &path)?;
    }
    Ok(path)
}

/// Runs `test` in an empty folder, which is kept only if the test fails.
pub fn in_folder(name: &str, test: impl FnOnce(&Path) -> Outcome) -> Outcome {
    let folder = Path::new(ROOT).join("work").join(name.replace("::", "-").replace('/', "-"));
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir_all(&folder)?;
    test(&folder).map_err(|failure| {
        format!("{}\nfiles are in {}", failure.message().unwrap_or_default(), folder.display())
    })?;
    Ok(fs::remove_dir_all(&folder)?)
}
