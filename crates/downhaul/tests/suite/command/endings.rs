//! Runs that are cut short: by a signal, by the end of memory, or by an input that changes.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::Duration;

use libtest_mimic::Trial;

use super::fail_in_shell;
use crate::folder::Folder;
use crate::process::{DOWNHAUL, Run, text};
use crate::{Outcome, named, trials_of};

pub fn trials() -> Vec<Trial> {
    let tests = named![
        a_signal_returns_the_token,
        a_signal_removes_the_temporary_folder,
        running_out_of_memory_is_one_line,
        an_input_that_changes_is_one_line,
    ];
    trials_of("command", &tests)
}

/// A folder whose `slow.ll` is mapped, and takes far longer to compile than a test needs to act.
fn with_slow_module() -> Outcome<Folder> {
    let folder = Folder::new()?;
    let function =
        |n| format!("define i128 @f{n}(i128 %a) {{ %b = mul i128 %a, %a ret i128 %b }}\n");
    folder.write("slow.ll", &(0..100_000).map(function).collect::<String>())?;
    Ok(folder)
}

fn wait_until(child: &mut Child, holds: impl Fn(u32) -> bool) -> Outcome {
    while !holds(child.id()) {
        assert_eq!(child.try_wait()?, None);
        thread::sleep(Duration::from_millis(1));
    }
    Ok(())
}

fn has_mapped_the_input(process: u32) -> bool {
    fs::read_to_string(format!("/proc/{process}/maps")).is_ok_and(|it| it.contains("slow.ll"))
}

fn send(signal: i32, child: &Child) -> Outcome {
    Command::new("sh").arg("-c").arg(format!("kill -{signal} {}", child.id())).succeed().map(drop)
}

/// The command, with no signal ignored and no core to dump.
fn vulnerable(folder: &Folder, arguments: &str) -> Command {
    let mut command = folder.command("env", "--default-signal prlimit --core=0");
    command.arg(DOWNHAUL).args(arguments.split(' ')).stderr(Stdio::piped());
    command
}

fn a_signal_returns_the_token() -> Outcome {
    let folder = with_slow_module()?;
    folder.command("mkfifo", "tokens").succeed()?;
    let mut pipe = File::options().read(true).write(true).open(folder.path().join("tokens"))?;
    let can_borrow = thread::available_parallelism()?.get() > 1;
    // HUP, INT, QUIT, ABRT, BUS, USR1, SEGV, ALRM, TERM, XCPU and a real-time signal.
    for signal in [1, 2, 3, 6, 7, 10, 11, 14, 15, 24, 40] {
        pipe.write_all(b"t")?;
        let mut command = vulnerable(&folder, "slow.ll");
        command.env("CARGO_MAKEFLAGS", "-j2 --jobserver-auth=fifo:tokens");
        let mut child = command.spawn()?;
        let is_waiting =
            || folder.command("bash", "-c").arg("read -t 0 <>tokens").succeed().is_ok();
        wait_until(&mut child, |id| has_mapped_the_input(id) && !(can_borrow && is_waiting()))?;
        send(signal, &child)?;
        assert_eq!(child.wait()?.signal(), Some(signal));

        // The mark keeps the read of an empty pipe from waiting.
        pipe.write_all(b".")?;
        let mut left = [0; 8];
        let count = pipe.read(&mut left)?;
        assert_eq!(text(&left[..count]), "t.", "signal {signal}");
    }
    assert_eq!(folder.names()?, ["hello.ll", "slow.ll", "tokens"]);
    Ok(())
}

fn a_signal_removes_the_temporary_folder() -> Outcome {
    let folder = Folder::new()?;
    fs::create_dir(folder.path().join("tmp"))?;
    folder.write("clang", "#!/bin/sh\ntouch \"$TMPDIR/a.o\" started; kill $PPID\n")?;
    fs::set_permissions(folder.path().join("clang"), PermissionsExt::from_mode(0o755))?;
    let mut command = vulnerable(&folder, "cc a.c b.c");
    let ended = command.env("TMPDIR", "tmp").env("DOWNHAUL_CLANG", "./clang").finish()?;
    assert_eq!((ended.status.signal(), &*text(&ended.stderr)), (Some(15), "error: interrupted\n"));
    fs::remove_dir(folder.path().join("tmp"))?;
    assert_eq!(folder.names()?, ["clang", "hello.ll", "started"]);
    Ok(())
}

fn running_out_of_memory_is_one_line() -> Outcome {
    let folder = with_slow_module()?;
    folder.write(
        "wide.ll",
        "@g = global { i8, [1000000000 x i8] } { i8 1, [1000000000 x i8] undef }",
    )?;
    for (kilobytes, arguments) in [
        (10_000, "slow.ll -j1"),
        (30_000, "slow.ll -j4"),
        (4_000, "-o out.s <slow.ll"),
        (100_000, "wide.ll -filetype=obj"),
    ] {
        let said =
            fail_in_shell(&folder, &format!("ulimit -d {kilobytes}; exec \"$0\" {arguments}"))?;
        assert_eq!(said, "error: out of memory\n");
    }
    assert_eq!(folder.names()?, ["hello.ll", "slow.ll", "wide.ll"]);
    Ok(())
}

/// The first loses pages, and the second only the end of its last one.
fn an_input_that_changes_is_one_line() -> Outcome {
    for change in ["truncate -s 0", "truncate -s -2"] {
        let folder = with_slow_module()?;
        let mut child = vulnerable(&folder, "slow.ll").spawn()?;
        wait_until(&mut child, has_mapped_the_input)?;
        let line = format!("kill -STOP {0}; {change} slow.ll; kill -CONT {0}", child.id());
        folder.command("sh", "-c").arg(line).succeed()?;
        let ended = child.wait_with_output()?;
        assert_eq!(text(&ended.stderr), "error: slow.ll changed while it was read\n");
        assert_eq!(ended.status.code(), Some(1));
        assert_eq!(folder.names()?, ["hello.ll", "slow.ll"]);
    }
    Ok(())
}
