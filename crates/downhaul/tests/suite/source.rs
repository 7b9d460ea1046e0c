//! Test files, and the `key: value` comments that direct them.

use std::fs;
use std::path::PathBuf;

use xtask::project;

use crate::process::text;

pub struct Source {
    pub path: PathBuf,
    /// The path below the folder that was searched.
    pub name: String,
    pub text: String,
}

impl Source {
    /// Every file below `tests/FOLDER` that has one of the extensions, in order.
    pub fn find(folder: &str, extensions: &[&str]) -> Vec<Self> {
        let root = project().join("tests").join(folder);
        let entries = walkdir::WalkDir::new(&root).sort_by_file_name().into_iter();
        let paths = entries.map(|entry| entry.expect("the test folder is readable").into_path());
        paths
            .filter(|path| {
                extensions.iter().any(|&wanted| path.extension() == Some(wanted.as_ref()))
            })
            .map(|path| Self {
                name: path
                    .strip_prefix(&root)
                    .expect("the walk stays inside")
                    .display()
                    .to_string(),
                text: text(&fs::read(&path).expect("the test is readable")),
                path,
            })
            .collect()
    }

    /// The value of each `; KEY: value` or `// KEY: value` line.
    pub fn directives(&self, key: &str) -> impl Iterator<Item = &str> {
        self.text.lines().filter_map(move |line| {
            let comment = line.strip_prefix("; ").or_else(|| line.strip_prefix("// "))?;
            Some(comment.strip_prefix(key)?.strip_prefix(':')?.trim())
        })
    }

    /// The words of all the lines with that key.
    pub fn words(&self, key: &str) -> Vec<&str> {
        self.directives(key).flat_map(str::split_whitespace).collect()
    }

    /// Whether it asks for instructions that neither this machine nor QEMU has.
    pub fn outruns_host(&self) -> bool {
        self.names("host").contains(&"avx512") && !host_has_avx512()
    }

    /// The same for a list of names, which commas may separate.
    pub fn names(&self, key: &str) -> Vec<&str> {
        let names = self.words(key).into_iter().flat_map(|word| word.split(','));
        names.filter(|name| !name.is_empty()).collect()
    }
}

/// Whether this machine has AVX-512, with all the extensions of Ice Lake.
pub fn host_has_avx512() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx512vbmi2") && is_x86_feature_detected!("vaes");
    #[cfg(not(target_arch = "x86_64"))]
    false
}
