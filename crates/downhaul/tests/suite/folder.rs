//! A scratch folder for tests of the command.

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;
use xtask::project;

use crate::Outcome;
use crate::process::{DOWNHAUL, Run, text};

/// A folder that holds the example, in which the command runs.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Outcome<Self> {
        let folder = tempfile::tempdir()?;
        fs::copy(project().join("examples/hello.ll"), folder.path().join("hello.ll"))?;
        Ok(Self(folder))
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn command(&self, program: &str, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.path()).args(arguments.split_whitespace());
        command
    }

    pub fn succeed(&self, arguments: &str) -> Outcome<Vec<u8>> {
        self.command(DOWNHAUL, arguments).succeed()
    }

    /// What a run that must fail says.
    pub fn fail(&self, arguments: &str) -> Outcome<String> {
        let output = self.command(DOWNHAUL, arguments).finish()?;
        assert_eq!((output.status.code(), &*output.stdout), (Some(1), &[][..]), "{arguments}");
        Ok(text(&output.stderr))
    }

    pub fn write(&self, name: &str, content: &str) -> Outcome {
        Ok(fs::write(self.path().join(name), content)?)
    }

    pub fn read(&self, name: &str) -> Outcome<Vec<u8>> {
        Ok(fs::read(self.path().join(name))?)
    }

    pub fn names(&self) -> Outcome<Vec<String>> {
        let names =
            fs::read_dir(self.path())?.map(|entry| Ok(entry?.file_name().display().to_string()));
        let mut names = names.collect::<Outcome<Vec<_>>>()?;
        names.sort();
        Ok(names)
    }
}
