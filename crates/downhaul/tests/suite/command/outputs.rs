//! Where the output goes, for paths that are more than a plain new file.

use libtest_mimic::Trial;
use xtask::with_deadline;

use crate::folder::Folder;
use crate::process::{DOWNHAUL, Run, expect_same, text};
use crate::{Outcome, named, trials_of};

/// Each leaves the same names, modes and content with `llc` as with Downhaul. `write PATH` compiles
/// to that path, and `old` is a file that is longer than the output.
const LINES: &[(&str, &str)] = &[
    ("through_proc", "write /proc/self/cwd/old; write /proc/self/root$PWD/new"),
    ("descriptor", "exec 7<>old; write /proc/self/fd/7; cat <&7 >seen"),
    ("descriptor_for_appending", "write /dev/stdout >>old"),
    ("descriptor_of_a_removed_file", "exec 7<>old; rm old; write /dev/fd/7; cat <&7 >seen"),
    ("descriptor_that_is_closed", "write /dev/fd/47"),
    ("link_to_a_descriptor", "exec 7<>old; ln -s /dev/fd/7 link; write link; cat <&7 >seen"),
    ("pipe", "write /dev/stdout | cat >seen"),
    ("dangling_chain", "mkdir -p a/b; ln -s a/b c; ln -s ../new c/two; ln -s c/two one; write one"),
    ("link_into_no_folder", "ln -s absent/new link; write link"),
    ("link_to_itself", "ln -s link link; write link"),
    ("hard_link", "ln old other; write old"),
    ("modes", "cp old other; chmod 751 old; chmod 640 other; umask 77; write old; write other"),
    ("mode_of_a_new_file", "umask 27; write new"),
    ("mode_behind_a_link", "chmod 600 old; ln -s old link; write link"),
    // Root can do the first, and anyone else meets the other two.
    ("owner", "chown 12:34 old 2>/dev/null; write old"),
    ("read_only_file", "chmod 444 old; write old"),
    ("read_only_folder", "mkdir a; mv old a; chmod 555 a; write a/old; chmod 755 a"),
    ("longest_name", "write $(printf %0255d 0)"),
    ("full_device", "write /dev/full; write - >/dev/full"),
    ("closed_output", "write - >&-"),
    ("output_for_reading", "write - 1<old"),
];

const BEFORE: &str = r#"
    write() { "$LLC" -filetype=obj ../hello.ll -o "$1" 2>/dev/null || echo "$1 failed" >>failures; }
    mkdir "$1"; cd "$1"; write ../good; seq 9999 >old; cp old ../old"#;

const AFTER: &str = r#"
    find . -mindepth 1 -printf '%p %y %m %U:%G %n %l\n' | sort
    for file in $(find . -type f | sort); do
        for known in good old; do cmp -s $file ../$known && echo "$file is $known"; done
    done
    cat failures 2>/dev/null; true"#;

pub fn trials() -> Vec<Trial> {
    let lines = LINES
        .iter()
        .map(|&(name, line)| Trial::test(format!("command::as_llc::{name}"), || agrees(line)));
    let tests = named![a_closed_stream_is_an_error, a_failed_write_leaves_no_part];
    lines.chain(trials_of("command", &tests)).collect()
}

fn agrees(line: &str) -> Outcome {
    let folder = Folder::new()?;
    let observe = |program: &str, name: &str| {
        let mut shell = with_deadline();
        shell.args(["sh", "-c", &format!("{BEFORE}\n{line}\n{AFTER}"), "sh", name]);
        shell.env("LLC", program).current_dir(folder.path()).succeed().map(|seen| text(&seen))
    };
    let (expected, actual) = (observe("llc-22", "theirs")?, observe(DOWNHAUL, "ours")?);
    assert!(expected.contains(" is good") || expected.contains(" failed"), "{expected}");
    expect_same(("llc", &expected), ("downhaul", &actual))
}

fn a_closed_stream_is_an_error() -> Outcome {
    let folder = Folder::new()?;
    for (arguments, start) in [
        ("hello.ll -o /dev/stdout >&-", "error: cannot write /dev/stdout"),
        ("--version >&- <&-", "error: cannot write standard output"),
        ("-o out.s <&-", "error: cannot read -"),
    ] {
        let said = super::fail_in_shell(&folder, &format!("exec \"$0\" {arguments}"))?;
        assert!(said.starts_with(start), "{said}");
    }
    assert_eq!(folder.names()?, ["hello.ll"]);
    folder.command("sh", "-c").args(["\"$0\" hello.ll <&- >&- 2>&-", DOWNHAUL]).succeed()?;
    assert_eq!(folder.read("hello.s")?, folder.succeed("hello.ll -o -")?);
    Ok(())
}

fn a_failed_write_leaves_no_part() -> Outcome {
    let folder = Folder::new()?;
    folder
        .command("sh", "-c")
        .arg("echo earlier | tee alone >linked; ln linked other")
        .succeed()?;
    for name in ["new", "alone", "linked"] {
        let line = format!("ulimit -f 1; exec \"$0\" hello.ll -filetype=obj -o {name}");
        assert!(super::fail_in_shell(&folder, &line)?.contains("File too large"));
    }
    assert_eq!(folder.names()?, ["alone", "hello.ll", "linked", "other"]);
    assert_eq!((folder.read("alone")?, folder.read("linked")?), (b"earlier\n".into(), vec![]));
    Ok(())
}
