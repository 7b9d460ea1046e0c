//! `downhaul cc`, `downhaul c++` and `cargo downhaul`, on the projects in `tests/builds`.

mod cargo;
mod clang;
mod fallback;
mod flags;
mod front_ends;
mod jobserver;
mod systems;
mod tables;
mod warnings;

use std::fs;
use std::path::Path;
use std::process::Command;

use libtest_mimic::Trial;
use object::Object;
use tempfile::TempDir;
use walkdir::WalkDir;
use xtask::{project, with_deadline};

use crate::Outcome;
use crate::process::{DOWNHAUL, Run, text};

pub fn trials() -> Vec<Trial> {
    let groups = [
        cargo::trials,
        clang::trials,
        fallback::trials,
        flags::trials,
        front_ends::trials,
        jobserver::trials,
        systems::trials,
        tables::trials,
        warnings::trials,
    ];
    groups.iter().flat_map(|group| group()).collect()
}

/// A copy of one of the projects, outside any Cargo workspace.
struct Project(TempDir);

impl Project {
    fn new(name: &str) -> Outcome<Self> {
        let copy = Self(tempfile::tempdir()?);
        copy.add(name)?;
        Ok(copy)
    }

    fn add(&self, name: &str) -> Outcome {
        let original = project().join("tests/builds").join(name).join(".");
        Command::new("cp").arg("-R").args([&original, self.path()]).succeed().map(drop)
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    /// A line for the shell, in which `downhaul` and `cargo downhaul` are those under test.
    fn shell(&self, line: &str) -> Command {
        let programs = Path::new(DOWNHAUL).parent().map(Path::to_owned);
        let path = std::env::var_os("PATH").unwrap_or_default();
        let path = std::env::join_paths(programs.into_iter().chain(std::env::split_paths(&path)));
        let mut shell = with_deadline();
        shell.args(["sh", "-c", line]).current_dir(self.path());
        shell.env("PATH", path.expect("no folder has a colon"));
        shell.env("DOWNHAUL_STRICT", "1");
        for inherited in ["CARGO_MAKEFLAGS", "MAKEFLAGS", "CFLAGS", "DOWNHAUL_CLANG"] {
            shell.env_remove(inherited);
        }
        shell
    }

    /// What a line that must succeed prints.
    fn run(&self, line: &str) -> Outcome<String> {
        Ok(text(&self.shell(line).succeed()?))
    }

    /// What a line that must fail says.
    fn fail(&self, line: &str) -> Outcome<String> {
        let output = self.shell(line).finish()?;
        assert!(!output.status.success(), "{line}");
        Ok(text(&output.stderr))
    }

    fn write(&self, name: &str, content: &str) -> Outcome {
        Ok(fs::write(self.path().join(name), content)?)
    }

    fn read(&self, name: &str) -> Outcome<Vec<u8>> {
        fs::read(self.path().join(name)).map_err(|error| format!("{name}: {error}").into())
    }

    fn has(&self, name: &str) -> bool {
        self.path().join(name).exists()
    }

    /// The paths within the project that end so, in order.
    fn files(&self, end: &str) -> Vec<String> {
        let entries = WalkDir::new(self.path()).sort_by_file_name().into_iter().flatten();
        let files = entries.filter(|entry| entry.file_type().is_file());
        let names =
            files.map(|it| Some(it.path().strip_prefix(self.path()).ok()?.to_str()?.into()));
        names.flatten().filter(|name: &String| name.ends_with(end)).collect()
    }

    /// Checks that there are objects, and that Downhaul made each.
    fn expect_own_objects(&self) -> Outcome {
        let objects = self.files(".o");
        assert!(!objects.is_empty());
        for name in objects {
            assert!(is_own_object(&self.read(&name)?), "{name} is not Downhaul's");
        }
        Ok(())
    }
}

/// LLVM keeps the names of sections among those of symbols, and Downhaul in a table of their own.
fn is_own_object(bytes: &[u8]) -> bool {
    object::File::parse(bytes).is_ok_and(|file| file.section_by_name(".shstrtab").is_some())
}
