//! When the machine fails the command, there is one line, no stray file and no half of an output.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::ExitStatusExt;
use std::process::Command;

use libtest_mimic::Trial;
use xtask::project;

use crate::folder::Folder;
use crate::process::{DOWNHAUL, Run, text};
use crate::{Outcome, named, trials_of};

pub fn trials() -> Vec<Trial> {
    let tests = named![
        a_full_device,
        a_file_that_cannot_grow,
        a_replaced_file_leaves_nothing_behind,
        an_unwritable_folder,
        the_null_device_stays_one,
        a_missing_assembler,
        an_interrupt_while_assembling,
        an_interrupt_while_writing,
        an_ignored_interrupt_stays_ignored,
        an_internal_error_names_the_function,
    ];
    trials_of("faults", &tests)
}

const SIGINT: i32 = 2;

/// Runs a command that must fail with one line, and leave the folder as it was. Gives its signal.
fn fails_cleanly(folder: &Folder, command: &mut Command, start: &str) -> Outcome<Option<i32>> {
    let before = folder.names()?;
    let output = command.env("TMPDIR", folder.path()).finish()?;
    let message = text(&output.stderr);
    assert!(message.starts_with(start) && message.lines().count() == 1, "{message}");
    assert!(output.status.code().is_none_or(|code| code == 1), "{}", output.status);
    assert_eq!(folder.names()?, before);
    Ok(output.status.signal())
}

/// Runs Downhaul after a line of shell.
fn after(folder: &Folder, line: &str, arguments: &str) -> Command {
    let mut command = folder.command("sh", "-c");
    command.arg(format!("{line}; exec \"$0\" {arguments}")).arg(DOWNHAUL);
    command
}

fn a_full_device() -> Outcome {
    let folder = Folder::new()?;
    let mut command = folder.command(DOWNHAUL, "hello.ll -o /dev/full");
    fails_cleanly(&folder, &mut command, "error: cannot write /dev/full: No space left")?;
    let mut command = after(&folder, "exec >/dev/full", "hello.ll -o -");
    fails_cleanly(&folder, &mut command, "error: cannot write standard output: No space left")?;
    Ok(())
}

/// As on a full disk, the first bytes fit.
fn a_file_that_cannot_grow() -> Outcome {
    let folder = Folder::new()?;
    folder.write("earlier.o", "earlier")?;
    let mut command = after(&folder, "ulimit -f 1", "hello.ll -filetype=obj -o earlier.o");
    fails_cleanly(&folder, &mut command, "error: cannot write earlier.o: File too large")?;
    assert_eq!(folder.read("earlier.o")?, b"earlier");
    Ok(())
}

fn a_replaced_file_leaves_nothing_behind() -> Outcome {
    let folder = Folder::new()?;
    folder.write("earlier.o", "earlier")?;
    let before = folder.names()?;
    folder.command(DOWNHAUL, "hello.ll -filetype=obj -o earlier.o").succeed()?;
    assert!(folder.read("earlier.o")?.starts_with(b"\x7fELF"));
    assert_eq!(folder.names()?, before);
    Ok(())
}

fn an_unwritable_folder() -> Outcome {
    let folder = Folder::new()?;
    let locked = folder.path().join("locked");
    fs::create_dir(&locked)?;
    fs::set_permissions(&locked, Permissions::from_mode(0o555))?;
    // Root writes anywhere, unless it gives that right up.
    let mut command = match fs::metadata(&locked)?.uid() {
        0 => folder.command("setpriv", "--bounding-set=-dac_override --inh-caps=-dac_override"),
        _ => folder.command("env", ""),
    };
    command.args([DOWNHAUL, "hello.ll", "-o", "locked/out.s"]);
    fails_cleanly(&folder, &mut command, "error: cannot write locked/out.s: Permission denied")?;
    Ok(())
}

fn the_null_device_stays_one() -> Outcome {
    let folder = Folder::new()?;
    assert_eq!(folder.succeed("hello.ll -filetype=obj -o /dev/null")?, b"");
    assert!(!fs::metadata("/dev/null")?.is_file());
    assert_eq!(folder.names()?, ["hello.ll"]);
    Ok(())
}

/// Compiles a module that needs an assembler, with only the folder on `PATH`.
fn assembling(folder: &Folder) -> Outcome<Command> {
    folder.write("assembly.ll", "module asm \"nop\"\n")?;
    let mut command = folder.command(DOWNHAUL, "assembly.ll -mtriple=mips-linux-gnu -filetype=obj");
    command.env("PATH", folder.path());
    Ok(command)
}

fn a_missing_assembler() -> Outcome {
    let folder = Folder::new()?;
    let output = assembling(&folder)?.finish()?;
    assert_eq!(output.status.code(), Some(1));
    let message = text(&output.stderr);
    assert!(message.contains("`mips-linux-gnu-as`") && message.contains("binutils"), "{message}");
    assert_eq!(folder.names()?, ["assembly.ll", "hello.ll"]);
    Ok(())
}

/// The command, started with the usual reaction to an interrupt even if the tests were not.
fn interruptible(folder: &Folder, command: &Command) -> Command {
    let mut outer = folder.command("/usr/bin/env", "--default-signal=INT");
    outer.arg(command.get_program()).args(command.get_args());
    outer.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    outer
}

fn an_interrupt_while_assembling() -> Outcome {
    let folder = Folder::new()?;
    folder.write("script", "#!/bin/sh\nkill -INT $PPID\n")?;
    // A file that this process has open for writing, as its other threads fork, cannot be run.
    folder.command("install", "script mips-linux-gnu-as").succeed()?;
    let mut command = interruptible(&folder, &assembling(&folder)?);
    assert_eq!(fails_cleanly(&folder, &mut command, "error: interrupted")?, Some(SIGINT));
    Ok(())
}

/// Makes the command get an interrupt in the middle of its output.
fn interrupt_writes(folder: &Folder, command: &mut Command) -> Outcome {
    let source = project().join("tests/faults/interrupt.c");
    folder.command("cc", "-shared -fPIC -o interrupt.so").arg(source).succeed()?;
    command.env("LD_PRELOAD", folder.path().join("interrupt.so"));
    Ok(())
}

fn an_interrupt_while_writing() -> Outcome {
    let folder = Folder::new()?;
    folder.write("hello.s", "earlier")?;
    let mut command = interruptible(&folder, &folder.command(DOWNHAUL, "hello.ll"));
    interrupt_writes(&folder, &mut command)?;
    assert_eq!(fails_cleanly(&folder, &mut command, "error: interrupted")?, Some(SIGINT));
    assert_eq!(folder.read("hello.s")?, folder.succeed("hello.ll -o -")?);
    Ok(())
}

fn an_ignored_interrupt_stays_ignored() -> Outcome {
    let folder = Folder::new()?;
    let mut command = after(&folder, "trap '' INT", "hello.ll");
    interrupt_writes(&folder, &mut command)?;
    command.succeed()?;
    assert_eq!(folder.read("hello.s")?, folder.succeed("hello.ll -o -")?);
    Ok(())
}

/// Without the verifier, wrong IR breaks what later stages rely on.
fn an_internal_error_names_the_function() -> Outcome {
    let folder = Folder::new()?;
    let module = "define i32 @early(i32 %x) {\n%y = fadd i32 %x, %x\nret i32 %y\n}";
    folder.write("wrong.ll", module)?;
    let message = folder.fail("wrong.ll -disable-verify -verify-machineinstrs")?;
    for words in ["error: internal error: ", "in @early", "please report it"] {
        assert!(message.contains(words), "{message}");
    }
    assert_eq!(folder.names()?, ["hello.ll", "wrong.ll"]);
    Ok(())
}
