//! The README's commands work, and the manual's links lead somewhere.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use libtest_mimic::Trial;
use xtask::{project, with_deadline};

use crate::process::{DOWNHAUL, Run, expect_same, text};
use crate::{Outcome, named, trials_of};

pub fn trials() -> Vec<Trial> {
    trials_of("manual", &named![the_first_command_runs_the_example, links_lead_to_files])
}

/// The test's own build stands in for the set-up and the release build.
fn the_first_command_runs_the_example() -> Outcome {
    let readme = fs::read_to_string(project().join("README.md"))?;
    let command = readme.split("```").nth(1).and_then(|block| block.strip_prefix("sh\n"));
    let rest =
        command.and_then(|it| it.strip_prefix("./setup && cargo build --release -p downhaul &&"));
    let rest = rest.ok_or("the README does not start by building Downhaul")?;

    let folder = tempfile::tempdir()?;
    fs::create_dir_all(folder.path().join("target/release"))?;
    symlink(DOWNHAUL, folder.path().join("target/release/downhaul"))?;
    symlink(project().join("examples"), folder.path().join("examples"))?;
    let printed = with_deadline().current_dir(&folder).args(["sh", "-c", rest]).succeed()?;
    expect_same(
        ("expected", "Hello from Downhaul! fib(30) = 832040\n"),
        ("actual", &text(&printed)),
    )
}

fn links_lead_to_files() -> Outcome {
    let pages = fs::read_dir(project().join("docs"))?.map(|entry| Ok(entry?.path()));
    let mut pages = pages.collect::<Outcome<Vec<_>>>()?;
    pages.retain(|path| path.extension() == Some("md".as_ref()));
    for page in pages.iter().chain([&project().join("README.md")]) {
        let folder = page.parent().unwrap_or(Path::new(""));
        for link in fs::read_to_string(page)?.split("](").skip(1) {
            let file = link.split([')', '#']).next().unwrap_or("");
            if !file.starts_with("https:") && !folder.join(file).exists() {
                return Err(format!("{} links to the missing {file}", page.display()).into());
            }
        }
    }
    Ok(())
}
