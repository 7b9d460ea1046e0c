//! Tokens of a jobserver that the test keeps, in a named pipe.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::process::Command;
use std::thread;
use std::time::Duration;

use libtest_mimic::Trial;

use super::Project;
use crate::process::{DOWNHAUL, text};
use crate::{Outcome, named, trials_of};

pub fn trials() -> Vec<Trial> {
    trials_of("jobserver", &named![borrows_and_returns_tokens, starts_no_thread_without_a_token])
}

/// Compiles a module that is worth several threads. Gives the tokens that the pipe then holds, and
/// the most threads that were seen.
fn compile(jobserver: &str, tokens: &str) -> Outcome<(String, usize)> {
    let project = Project::new("c")?;
    let body = "x = x * 3 + 1;".repeat(40);
    let function = |index| format!("int f{index}(int x) {{ {body} return x; }}\n");
    project.write("large.c", &(0..200).map(function).collect::<String>())?;
    project.run("mkfifo tokens")?;
    let mut pipe = File::options().read(true).write(true).open(project.path().join("tokens"))?;
    pipe.write_all(tokens.as_bytes())?;

    let mut command = Command::new(DOWNHAUL);
    command.args(["cc", "-c", "large.c"]).current_dir(project.path()).env_remove("CARGO_MAKEFLAGS");
    let mut child =
        command.env("MAKEFLAGS", format!("-j3 --jobserver-auth={jobserver}")).spawn()?;
    let mut most = 0;
    while child.try_wait()?.is_none() {
        most = most.max(fs::read_dir(format!("/proc/{}/task", child.id()))?.count());
        thread::sleep(Duration::from_millis(2));
    }
    project.expect_own_objects()?;
    // The mark keeps the read of an empty pipe from waiting.
    pipe.write_all(b".")?;
    let mut left = [0; 8];
    let count = pipe.read(&mut left)?;
    Ok((text(&left[..count - 1]), most))
}

/// A token that was borrowed comes back at the end of the queue.
fn borrows_and_returns_tokens() -> Outcome {
    let (left, most) = compile("fifo:tokens", "ab")?;
    match thread::available_parallelism()?.get() {
        1 => assert_eq!((&*left, most), ("ab", 1)),
        2 => assert_eq!(left, "ba"),
        _ => assert!(matches!(&*left, "ab" | "ba") && most <= 3, "{left} {most}"),
    }
    Ok(())
}

fn starts_no_thread_without_a_token() -> Outcome {
    assert_eq!(compile("fifo:tokens", "")?, (String::new(), 1));
    // `make` names descriptors that it has closed, for a recipe that is not marked with `+`.
    assert_eq!(compile("98,99", "")?.1, 1);
    Ok(())
}
