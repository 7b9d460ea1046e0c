//! The command line of one run of rustc or rustdoc.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::generator::Settings;
use super::target::Target;
use crate::back_end::rustc::Origin;
use crate::{Failure, files, response};

/// The options that ask for passes of LLVM's, or for none.
const OPTIONS_FOR_PASSES: [&str; 8] = [
    "instrument-coverage",
    "no-prepopulate-passes",
    "passes",
    "profile-generate",
    "profile-sample-use",
    "profile-use",
    "remark",
    "sanitizer",
];

pub struct Invocation(Vec<String>);

impl Invocation {
    /// An `@FILE` of theirs has one argument on each line.
    pub fn new(arguments: &[OsString]) -> Result<Self, Failure> {
        let mut words = Vec::new();
        for argument in arguments {
            match response::file_of(argument) {
                Some(path) => {
                    let text = files::read(path)?;
                    words.extend(String::from_utf8_lossy(&text).lines().map(String::from));
                }
                None => words.push(argument.to_string_lossy().into_owned()),
            }
        }
        Ok(Self(words))
    }

    pub fn has(&self, flag: &str) -> bool {
        self.0.iter().any(|word| word == flag)
    }

    /// The values of `--name VALUE` and `--name=VALUE`, or of `-C VALUE` and `-CVALUE`.
    pub fn values(&self, flag: &str) -> impl Iterator<Item = &str> {
        (0..self.0.len()).filter_map(move |index| self.value_at(index, flag))
    }

    fn value_at(&self, index: usize, flag: &str) -> Option<&str> {
        match self.0[index].strip_prefix(flag)? {
            "" => self.0.get(index + 1).map(String::as_str),
            joined if flag.starts_with("--") => joined.strip_prefix('='),
            joined => Some(joined),
        }
    }

    /// The words, less each `--name VALUE` and `--name=VALUE`.
    pub fn without(&self, flag: &str) -> impl Iterator<Item = OsString> {
        let is_value = move |index: usize| index > 0 && self.0[index - 1] == flag;
        let is_kept =
            move |&index: &usize| self.value_at(index, flag).is_none() && !is_value(index);
        (0..self.0.len()).filter(is_kept).map(|index| self.0[index].as_str().into())
    }

    /// An item of `--emit` may have a path after `=`.
    pub fn list_has(&self, flag: &str, item: &str) -> bool {
        let mut items = self.values(flag).flat_map(|list| list.split(','));
        items.any(|it| it.split('=').next() == Some(item))
    }

    /// Each `-C` and `-Z` option, with its name and its value.
    fn options(&self) -> impl Iterator<Item = (Origin, String, &str)> {
        (0..self.0.len()).filter_map(|index| {
            let value = |flag| self.value_at(index, flag);
            let stable = value("-C").or(value("--codegen"));
            let (origin, option) = match stable.or((self.0[index] == "-O").then_some("opt-level=3"))
            {
                Some(option) => (Origin::Stable, option),
                None => (Origin::Unstable, value("-Z")?),
            };
            let (name, value) = option.split_once('=').unwrap_or((option, ""));
            Some((origin, name.replace('_', "-"), value))
        })
    }

    pub fn codegen(&self, name: &str) -> Option<&str> {
        self.options().filter(|it| it.0 == Origin::Stable && it.1 == name).last().map(|it| it.2)
    }

    pub fn crate_name(&self) -> &str {
        self.values("--crate-name").last().unwrap_or_default()
    }

    /// The crate's name as its files have it.
    pub fn stem(&self) -> Option<String> {
        let name = self.values("--crate-name").last()?;
        Some(format!("{name}{}", self.codegen("extra-filename").unwrap_or_default()))
    }

    pub fn settings(&self, target: &Target) -> Settings {
        let options = target.settings().map(|(name, value)| (Origin::Target, name, value));
        let given = self.options().map(|(origin, name, value)| (origin, name, value.to_owned()));
        Settings {
            name: self.crate_name().to_owned(),
            options: options.chain(given).collect(),
            optimizes_ir: self.codegen("opt-level").is_some_and(|level| level != "0")
                && !self.options().any(|it| OPTIONS_FOR_PASSES.contains(&&*it.1)),
            is_quiet: self.list_has("--cap-lints", "allow")
                || ["-A", "--allow"].iter().any(|flag| self.list_has(flag, "warnings")),
            cache: (self.codegen("incremental").zip(self.codegen("metadata")))
                .map(|(folder, unit)| Path::new(folder).join("downhaul").join(unit)),
        }
    }

    /// The archives that the run writes.
    pub fn libraries(&self) -> Vec<PathBuf> {
        let (Some(folder), Some(stem)) = (self.values("--out-dir").last(), self.stem()) else {
            return Vec::new();
        };
        let is = |kind| self.list_has("--crate-type", kind);
        let kinds = [("rlib", is("lib") || is("rlib")), ("a", is("staticlib"))];
        let path = |extension| Path::new(folder).join(format!("lib{stem}.{extension}"));
        kinds.into_iter().filter(|kind| kind.1).map(|kind| path(kind.0)).collect()
    }
}
