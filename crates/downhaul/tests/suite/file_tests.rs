//! Tests that hold the command's exact output: optimised IR in `tests/ir`, MIR or assembly in
//! `tests/mir`, and messages in `tests/errors`.

use std::process::Command;
use std::{env, fs};

use libtest_mimic::Trial;
use xtask::{Target, project};

use crate::Outcome;
use crate::process::{Run, downhaul, expect_same, text};
use crate::source::Source;

pub fn trials() -> Vec<Trial> {
    let group = |folder: &'static str, status: i32| {
        Source::find(folder, &["ll"]).into_iter().map(move |source| {
            Trial::test(format!("{folder}::{}", source.name), move || check(&source, status))
        })
    };
    group("ir", 0).chain(group("mir", 0)).chain(group("errors", 1)).collect()
}

fn check(source: &Source, status: i32) -> Outcome {
    let runs = source.directives("run").map(|flags| transcript(source, flags, status));
    let actual = runs.collect::<Outcome<Vec<_>>>()?.join("\n");
    if actual.is_empty() {
        return Err("the file has no `; run: FLAGS` line".into());
    }
    let path = source.path.with_extension("expected");
    if env::var_os("DOWNHAUL_UPDATE").is_some() {
        return Ok(fs::write(path, actual)?);
    }
    let expected = fs::read_to_string(&path).map_err(|error| {
        format!("{}: {error}; `cargo xtask test --update` writes it", path.display())
    })?;
    expect_same(("expected", &expected), ("actual", &actual))
}

fn transcript(source: &Source, flags: &str, status: i32) -> Outcome<String> {
    let mut command = downhaul();
    command.current_dir(project()).arg(source.path.strip_prefix(project())?).args(["-o", "-"]);
    for word in flags.split_whitespace() {
        match Target::named(word) {
            Some(target) => command.args(target.ir_flags()),
            None => command.arg(word),
        };
    }
    let output = command.finish()?;
    let printed = text(&output.stdout) + &text(&output.stderr);
    if output.status.code() != Some(status) || printed.starts_with("error: internal") {
        return Err(format!("`{flags}` ended with {}\n{printed}", output.status).into());
    }
    if flags.contains("-stop-after=optimize-ir") {
        let file = tempfile::NamedTempFile::new()?;
        fs::write(&file, &output.stdout)?;
        Command::new("llvm-as-22").arg("-disable-output").arg(file.path()).succeed()?;
    }
    Ok(format!("; run: {flags}\n{printed}"))
}
