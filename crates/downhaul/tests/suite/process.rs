//! Running tools, and reporting what went wrong.

use std::process::{Command, Output, Stdio};

use xtask::with_deadline;

use crate::Outcome;

pub const DOWNHAUL: &str = env!("CARGO_BIN_EXE_downhaul");

pub fn downhaul() -> Command {
    let mut command = with_deadline();
    command.args([DOWNHAUL, "-verify-machineinstrs"]);
    command
}

pub trait Run {
    /// Runs the command to its end, whatever its status.
    fn finish(&mut self) -> Outcome<Output>;

    /// Runs the command, which must succeed, and returns what it printed.
    fn succeed(&mut self) -> Outcome<Vec<u8>>;
}

impl Run for Command {
    fn finish(&mut self) -> Outcome<Output> {
        self.stdin(Stdio::null()).output().map_err(|error| {
            let program = self.get_program().display();
            format!("cannot run {program}: {error}; `cargo xtask setup` installs the tools").into()
        })
    }

    fn succeed(&mut self) -> Outcome<Vec<u8>> {
        let output = self.finish()?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let words = [self.get_program()].into_iter().chain(self.get_args());
        let line = words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
        let (stdout, stderr) = (text(&output.stdout), text(&output.stderr));
        let printed: Vec<_> = stdout.lines().collect();
        let said = printed[printed.len().saturating_sub(5)..].iter().copied();
        let said: Vec<_> = said.chain(stderr.lines().take(30)).collect();
        Err(format!("{line}\n{}\n{}", output.status, said.join("\n")).into())
    }
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// Fails with the start of a diff unless the two texts are equal.
pub fn expect_same(expected: (&str, &str), actual: (&str, &str)) -> Outcome {
    if expected.1 == actual.1 {
        return Ok(());
    }
    let diff = similar::TextDiff::from_lines(expected.1, actual.1);
    let diff = diff.unified_diff().header(expected.0, actual.0).to_string();
    Err(diff.lines().take(60).collect::<Vec<_>>().join("\n").into())
}
