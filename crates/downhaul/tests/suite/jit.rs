//! `downhaul run`, and the link named `lli`.

use std::fs;
use std::os::unix::fs::symlink;
use std::os::unix::process::ExitStatusExt;

use libtest_mimic::Trial;

use crate::folder::Folder;
use crate::process::{DOWNHAUL, Run, text};
use crate::{Outcome, named, trials_of};

pub fn trials() -> Vec<Trial> {
    let tests = named![
        arguments_and_status_are_those_of_lli,
        takes_libraries_and_further_modules,
        names_what_keeps_a_program_from_running,
        a_signal_ends_the_program,
        gdb_shows_lines_and_variables,
        perf_is_told_the_names,
    ];
    trials_of("jit", &tests)
}

fn with_module(name: &str, flags: &str, source: &str) -> Outcome<Folder> {
    let folder = Folder::new()?;
    folder.write(&format!("{name}.c"), source)?;
    folder.command("clang-22", &format!("-w -emit-llvm -c {flags} {name}.c")).succeed()?;
    Ok(folder)
}

fn arguments_and_status_are_those_of_lli() -> Outcome {
    let source = r#"#include <stdio.h>
        int main(int count, char **words) {
            for (int index = 0; index < count; index++) printf("[%s]", words[index]);
            return count + (words[count] == 0);
        }
        extern char **environ;
        int third(int count, char **words, char **environment) { return environment != environ; }
        int other(void) { return 9; }"#;
    let folder = with_module("echo", "", source)?;
    symlink(DOWNHAUL, folder.path().join("lli"))?;
    let link = folder.path().join("lli");
    for line in [
        "echo.bc",
        "-O0 echo.bc -O3 --help -- -load x",
        "-O=1 --jit-kind=orc -mcpu x86-64 -- echo.bc a",
        "-entry-function other echo.bc",
    ] {
        let expected = folder.command("lli-22", line).finish()?;
        for (program, word) in [(DOWNHAUL, "run"), (link.to_str().unwrap_or_default(), "")] {
            let actual = folder.command(program, &format!("{word} {line}")).finish()?;
            assert_eq!(actual, expected, "{program} {line}");
        }
    }
    let renamed = folder.command(DOWNHAUL, "run -fake-argv0=name echo.bc a").finish()?;
    assert_eq!(text(&renamed.stdout), "[name][a]");
    folder.succeed("run -entry-function=third echo.bc").map(drop)
}

fn takes_libraries_and_further_modules() -> Outcome {
    let source = r#"#include <stdio.h>
        extern __thread int in_library;
        int from_extra(void);
        __attribute__((weak)) int chosen(void) { return 1; }
        int from_main(void) { return 20; }
        int main(void) { printf("%d %d %d\n", from_extra(), chosen(), ++in_library); }"#;
    let folder = with_module("main", "-O1", source)?;
    folder.write("library.c", "__thread int before = 1, in_library = 6;")?;
    folder.command("gcc", "-shared -fPIC library.c -o library.so").succeed()?;
    let extra = "declare i32 @from_main()
        define i32 @chosen() { ret i32 2 }
        define i32 @from_extra() { %value = call i32 @from_main()  ret i32 %value }";
    folder.write("extra.ll", extra)?;
    let printed = folder.succeed("run -load=./library.so -extra-module=extra.ll main.bc")?;
    assert_eq!(text(&printed), "20 2 7\n");
    Ok(())
}

fn names_what_keeps_a_program_from_running() -> Outcome {
    let folder = Folder::new()?;
    folder.write(
        "a.ll",
        "declare void @absent()\ndefine void @main() { call void @absent()  ret void }",
    )?;
    folder.write("b.ll", "target triple = \"mips-linux-gnu\"")?;
    folder.write("c.ll", "define void @f() { ret i32 %x }")?;
    for (line, said) in [
        ("a.ll", "the symbol `absent` is not defined"),
        ("b.ll", "code for `mips-linux-gnu` cannot run in this process"),
        ("-extra-module=c.ll hello.ll", "--> c.ll:1:"),
        ("-extra-module=hello.ll hello.ll", "is already defined"),
        ("-entry-function=start hello.ll", "hello.ll has no function `@start` to run"),
        ("-load=./absent.so hello.ll", "cannot load ./absent.so"),
        ("absent.ll", "cannot read absent.ll"),
    ] {
        let message = folder.fail(&format!("run {line}"))?;
        assert!(message.contains(said), "{line}: {message}");
    }
    Ok(())
}

/// Rust's runtime ignores the first, and the compiler handles the second.
fn a_signal_ends_the_program() -> Outcome {
    let source = "#include <signal.h>
        int main(int count, char **words) { raise(count > 1 ? SIGPIPE : SIGSEGV); }";
    let folder = with_module("raise", "", source)?;
    for (line, signal) in [("run raise.bc pipe", 13), ("run raise.bc", 11)] {
        let output = folder.command(DOWNHAUL, line).finish()?;
        assert_eq!((output.status.signal(), &*output.stderr), (Some(signal), &[][..]));
    }
    Ok(())
}

fn gdb_shows_lines_and_variables() -> Outcome {
    let source = "int total = 5;
        static int twice(int value) {
            int doubled = 2 * value;
            return doubled + total;
        }
        int main(void) { return twice(21) - 47; }";
    let folder = with_module("twice", "-g", source)?;
    let mut gdb = folder.command("timeout", "120 gdb-multiarch -nx -batch");
    for command in [
        "set breakpoint pending on",
        "break twice.c:4",
        "run",
        "info locals",
        "print total",
        "bt 2",
        "continue",
    ] {
        gdb.args(["-ex", command]);
    }
    let printed =
        text(&gdb.args(["--args", DOWNHAUL, "run", "-O0", "-gdb", "twice.bc"]).succeed()?);
    for shown in [
        "twice (value=21) at twice.c:4",
        "doubled = 42",
        "$1 = 5",
        "in main () at twice.c:6",
        "exited normally",
    ] {
        assert!(printed.contains(shown), "{shown}: {printed}");
    }
    Ok(())
}

fn perf_is_told_the_names() -> Outcome {
    let source = r#"#include <stdio.h>
        #include <unistd.h>
        int main(void) { printf("/tmp/perf-%d.map %lx", getpid(), (long)main); }"#;
    let printed = text(&with_module("own", "", source)?.succeed("run -perf-map own.bc")?);
    let (path, address) = printed.split_once(' ').ok_or("the program printed one word")?;
    let map = fs::read_to_string(path)?;
    fs::remove_file(path)?;
    let words: Vec<_> = map.split_whitespace().collect();
    assert!(matches!(words[..], [start, size, "main"] if start == address && size != "0"), "{map}");
    Ok(())
}
