//! The command line: spellings, defaults, files and threads.

mod endings;
mod outputs;

use std::fmt::Write;
use std::fs::{self, File};
use std::process::Command;

use libtest_mimic::Trial;
use xtask::{TARGETS, Target, project};

use crate::folder::Folder;
use crate::process::{DOWNHAUL, Run, text};
use crate::{Outcome, named, trials_of};

pub fn trials() -> Vec<Trial> {
    let tests = named![
        compiles_the_example,
        names_the_output_as_llc_does,
        reads_standard_input_and_writes_standard_output,
        a_large_file_reads_as_its_stream_does,
        text_and_bitcode_give_the_same_object,
        spellings_of_options_agree,
        refuses_wrong_options,
        prints_help_and_version,
        a_failure_leaves_the_earlier_output_whole,
        writes_devices_and_links_in_place,
        reports_files_that_cannot_be_used,
        an_error_has_the_same_place_however_the_file_is_saved,
        threads_do_not_change_the_output,
        threads_do_not_change_the_error,
        traces_go_to_standard_error,
        runs_and_folders_do_not_change_the_output,
        reads_options_from_a_file,
        stands_in_for_llc,
        colours_only_a_terminal,
        completes_options_in_bash,
        writes_a_man_page,
    ];
    [trials_of("command", &tests), endings::trials(), outputs::trials()]
        .into_iter()
        .flatten()
        .collect()
}

/// The one line of a run that must fail with status 1. In `line`, `$0` is the command.
fn fail_in_shell(folder: &Folder, line: &str) -> Outcome<String> {
    let ended = folder.command("sh", "-c").args([line, DOWNHAUL]).finish()?;
    let said = text(&ended.stderr);
    assert_eq!((ended.status.code(), said.lines().count()), (Some(1), 1), "{line}\n{said}");
    Ok(said)
}

fn compiles_the_example() -> Outcome {
    let folder = Folder::new()?;
    folder.succeed("-filetype=obj -relocation-model=pic hello.ll -o hello.o")?;
    folder.command("cc", "hello.o -o hello").succeed()?;
    let printed = Command::new(folder.path().join("hello")).succeed()?;
    assert_eq!(text(&printed), "Hello from Downhaul! fib(30) = 832040\n");
    Ok(())
}

fn names_the_output_as_llc_does() -> Outcome {
    let folder = Folder::new()?;
    folder.write("other.ir", "")?;
    for arguments in ["hello.ll", "hello.ll -filetype=obj", "other.ir", "other.ir -filetype=null"] {
        folder.succeed(arguments)?;
    }
    assert_eq!(folder.names()?, ["hello.ll", "hello.o", "hello.s", "other.ir", "other.ir.s"]);
    assert!(folder.read("hello.o")?.starts_with(b"\x7fELF"));
    assert!(text(&folder.read("hello.s")?).contains("main:"));
    Ok(())
}

fn reads_standard_input_and_writes_standard_output() -> Outcome {
    let folder = Folder::new()?;
    let expected = folder.succeed("hello.ll -o -")?;
    for arguments in ["", "-", "- -o /dev/stdout"] {
        let input = File::open(folder.path().join("hello.ll"))?;
        assert_eq!(folder.command(DOWNHAUL, arguments).stdin(input).output()?.stdout, expected);
    }
    assert!(!expected.is_empty());
    Ok(())
}

/// The file is large enough to be mapped, and its last token ends where a page does.
fn a_large_file_reads_as_its_stream_does() -> Outcome {
    let folder = Folder::new()?;
    let module = text(&folder.read("hello.ll")?).trim_end().to_owned();
    folder.write("large.ll", &("\n".repeat((1 << 20) - module.len()) + &module))?;
    let input = File::open(folder.path().join("large.ll"))?;
    let streamed = folder.command(DOWNHAUL, "-").stdin(input).output()?.stdout;
    assert!(text(&streamed).contains("main:"));
    assert_eq!(folder.succeed("large.ll -o -")?, streamed);
    Ok(())
}

fn text_and_bitcode_give_the_same_object() -> Outcome {
    let folder = Folder::new()?;
    folder.command("llvm-as-22", "hello.ll -o misnamed.ll").succeed()?;
    folder.command("llvm-dis-22", "misnamed.ll -o text.bc").succeed()?;
    let object = |input| folder.succeed(&format!("{input} -filetype=obj -o -"));
    assert_eq!(object("misnamed.ll")?, object("text.bc")?);
    Ok(())
}

fn spellings_of_options_agree() -> Outcome {
    let folder = Folder::new()?;
    let expected = folder.succeed("hello.ll -o - -O0 -filetype=obj -function-sections")?;
    for arguments in [
        "--o - --O0 --filetype obj --function-sections=true -- hello.ll",
        "-o=- -O=0 -filetype asm -filetype obj -function-sections hello.ll -j1 -data-sections=false",
        "hello.ll -o - -O0 -filetype=obj -function-sections -mattr -avx -global-isel -regalloc=fast",
    ] {
        assert_eq!(folder.succeed(arguments)?, expected, "{arguments}");
    }
    assert_ne!(folder.succeed("hello.ll -o - -O0 -filetype=obj")?, expected);
    Ok(())
}

fn refuses_wrong_options() -> Outcome {
    let folder = Folder::new()?;
    for (option, expected) in [
        ("-filetyp=obj", "'--filetype'"),
        ("-O4", "0, 1, 2, 3"),
        ("-j0", "'0'"),
        ("-stop-after=isel", "instruction-select"),
        ("-relocation-model=ropi", "static, pic"),
        ("-march=sparc", "`sparc`"),
        ("-mtriple=aarch64-pc-windows-msvc", "`COFF`"),
        ("second.ll", "'second.ll'\n\n  tip: Downhaul compiles one module at a time"),
        ("-tailcallopt", "tip: use `tailcc`"),
        ("-x86-asm-syntax=intel", "tip: use `objdump"),
        ("-disable-fp-elim", "tip: use `-frame-pointer=all`"),
        ("-polly", "tip: Downhaul lacks this option"),
    ] {
        let message = folder.fail(&format!("hello.ll {option}"))?;
        assert!(message.starts_with("error: ") && message.contains(expected), "{message}");
    }
    assert_eq!(folder.names()?, ["hello.ll"]);
    Ok(())
}

fn prints_help_and_version() -> Outcome {
    let folder = Folder::new()?;
    let manual = fs::read_to_string(project().join("docs/commands.md"))?;
    let help = text(&folder.succeed("-help")?);
    let options = help.split([' ', '[', '\n']).filter(|word| word.starts_with("--"));
    let missing: Vec<_> = options.filter(|option| !manual.contains(&option[1..])).collect();
    assert_eq!(missing, [""; 0], "the manual lacks an option");
    let version = text(&folder.succeed("--version")?);
    assert!(version.starts_with(concat!("downhaul ", env!("CARGO_PKG_VERSION"), "\n")));
    Ok(())
}

fn a_failure_leaves_the_earlier_output_whole() -> Outcome {
    let folder = Folder::new()?;
    folder.write("bad.ll", "define void @f() {\n  nonsense\n}\n")?;
    folder.write("earlier.s", "earlier")?;
    folder.fail("bad.ll -o earlier.s")?;
    folder.fail("bad.ll")?;
    assert_eq!(folder.read("earlier.s")?, b"earlier");
    assert_eq!(folder.names()?, ["bad.ll", "earlier.s", "hello.ll"]);
    Ok(())
}

fn writes_devices_and_links_in_place() -> Outcome {
    let folder = Folder::new()?;
    folder.write("real.s", "earlier")?;
    std::os::unix::fs::symlink("real.s", folder.path().join("link.s"))?;
    folder.succeed("hello.ll -o link.s")?;
    assert!(folder.path().join("link.s").is_symlink());
    assert_eq!(folder.read("real.s")?, folder.succeed("hello.ll -o -")?);

    // A pipe stands for any file that is not a regular one, such as /dev/null.
    folder.command("mkfifo", "pipe").succeed()?;
    let mut writer = folder.command(DOWNHAUL, "hello.ll -o pipe").spawn()?;
    let piped = folder.command("timeout", "60 cat pipe").succeed();
    assert!(writer.wait()?.success());
    assert_eq!(piped?, folder.read("real.s")?);
    assert!(!folder.path().join("pipe").is_file());
    Ok(())
}

fn reports_files_that_cannot_be_used() -> Outcome {
    let folder = Folder::new()?;
    for (arguments, start) in [
        ("absent.ll", "error: cannot read absent.ll: No such file"),
        ("hello.ll -o absent/out.s", "error: cannot write absent/out.s: No such file"),
        ("hello.ll -o .", "error: cannot write .: Is a directory"),
    ] {
        let message = folder.fail(arguments)?;
        assert!(message.starts_with(start) && message.lines().count() == 1, "{message}");
    }
    let (reader, closed_pipe) = std::io::pipe()?;
    drop(reader);
    let output = folder.command(DOWNHAUL, "hello.ll -o -").stdout(closed_pipe).finish()?;
    assert_eq!(output.status.code(), Some(1));
    assert!(text(&output.stderr).starts_with("error: cannot write standard output: Broken pipe"));
    Ok(())
}

fn an_error_has_the_same_place_however_the_file_is_saved() -> Outcome {
    let folder = Folder::new()?;
    let module = "define void @\"é\"() { nonsense\n}\n";
    folder.write("bad.ll", module)?;
    let expected = folder.fail("bad.ll")?;
    assert!(expected.contains("\n  --> bad.ll:1:22, in @é\n"), "{expected}");
    folder.write("bad.ll", &format!("\u{feff}{}", module.replace('\n', "\r\n")))?;
    assert_eq!(folder.fail("bad.ll")?, expected);
    Ok(())
}

/// Enough functions for several threads, growing in size. `last_line` ends each one.
fn large_module(last_line: impl Fn(usize) -> &'static str) -> String {
    let mut module = String::new();
    for function in 0..200 {
        _ = writeln!(module, "define i64 @f{function}(i64 %v0) {{");
        for step in 0..function {
            let operation = ["mul", "xor", "sdiv", "add"][(step + function) % 4];
            _ = writeln!(module, "  %v{} = {operation} i64 %v{step}, {}", step + 1, step + 3);
        }
        _ = writeln!(module, "  %r = call i64 @f{}(i64 %v{function})", function / 2);
        _ = writeln!(module, "  {}\n}}", last_line(function));
    }
    module
}

fn threads_do_not_change_the_output() -> Outcome {
    let folder = Folder::new()?;
    folder.write("large.ll", &large_module(|_| "ret i64 %r"))?;
    for (target, kind) in [("x86_64", "obj"), ("armv5", "obj"), ("mips", "asm")] {
        let flags = Target::named(target).ok_or("no such target")?.ir_flags().join(" ");
        let run = |threads| {
            folder.succeed(&format!("large.ll {flags} -filetype={kind} -o - -j {threads}"))
        };
        assert!(run(1)? == run(4)?, "{target}");
    }
    Ok(())
}

fn threads_do_not_change_the_error() -> Outcome {
    let folder = Folder::new()?;
    let last_line = |function| if function % 50 == 7 { "nonsense" } else { "ret i64 %r" };
    folder.write("large.ll", &large_module(last_line))?;
    let message = folder.fail("large.ll -j1")?;
    assert!(message.contains("in @f7\n"), "{message}");
    assert_eq!(folder.fail("large.ll -j4")?, message);
    Ok(())
}

fn traces_go_to_standard_error() -> Outcome {
    let folder = Folder::new()?;
    let output =
        folder.command(DOWNHAUL, "hello.ll -o - -print-after-all -time-passes").finish()?;
    assert_eq!(output.stdout, folder.succeed("hello.ll -o -")?);
    let trace = text(&output.stderr);
    for word in downhaul::Stage::NAMES[1..].iter().map(|stage| stage.0).chain(["total"]) {
        assert!(trace.contains(word), "no {word} in {trace}");
    }
    Ok(())
}

fn runs_and_folders_do_not_change_the_output() -> Outcome {
    let folders = [Folder::new()?, Folder::new()?];
    let module = folders[0].path().join("classes.bc");
    let source = project().join("tests/debug/classes.cpp");
    TARGETS[0].clang().args(["-O1", "-g", "-o"]).args([&module, &source]).succeed()?;
    fs::copy(&module, folders[1].path().join("renamed.bc"))?;
    for flags in ["-O0 -filetype=obj", "-O2 -filetype=obj -function-sections", "-O2"] {
        let first = folders[0].succeed(&format!("{} {flags} -o -", module.display()))?;
        assert!(first == folders[1].succeed(&format!("renamed.bc {flags} -o -"))?, "{flags}");
    }
    Ok(())
}

fn reads_options_from_a_file() -> Outcome {
    let folder = Folder::new()?;
    folder.write("options", "\u{feff}-filetype=obj\r\n-o 'two words.o'\r\n")?;
    folder.succeed("@options hello.ll")?;
    assert_eq!(folder.read("two words.o")?, folder.succeed("hello.ll -filetype=obj -o -")?);
    folder.write("options", "-o 'open")?;
    assert!(folder.fail("@options hello.ll")?.contains("options has an open quote"));
    Ok(())
}

fn stands_in_for_llc() -> Outcome {
    let folder = Folder::new()?;
    let link = folder.path().join("llc");
    std::os::unix::fs::symlink(DOWNHAUL, &link)?;
    let llc = |arguments| folder.command(&link.to_string_lossy(), arguments).succeed();
    let version = text(&llc("--version")?);
    assert!(version.lines().nth(1).is_some_and(|line| line.starts_with("  LLVM version 22.")));
    assert!(version.contains("Registered Targets:\n    x86-64 "), "{version}");

    // `llc` has no subcommands, so this is a file's name.
    fs::rename(folder.path().join("hello.ll"), folder.path().join("abi"))?;
    let flags = "abi -O1 -enable-tbaa -relocation-model=dynamic-no-pic -mcpu=x86-64 -x=ir \
        -x86-asm-syntax=att -thread-model=posix -emulated-tls=0 -asm-verbose=false -disable-cgp";
    folder.command("llc-22", flags).succeed()?;
    llc(flags)?;
    assert_eq!(folder.read("abi.s")?, llc("abi -O1 -relocation-model=pic -mcpu=x86-64 -o -")?);
    Ok(())
}

fn colours_only_a_terminal() -> Outcome {
    let folder = Folder::new()?;
    for (arguments, word) in [("absent.ll", "error:"), ("--help", "Usage:")] {
        let printed = |program: &[&str], settings: &[(&str, &str)]| {
            let mut command = folder.command(program[0], "");
            command.args(&program[1..]).env_clear().env("TERM", "xterm").env("DOWNHAUL", DOWNHAUL);
            command.arg(format!("\"$DOWNHAUL\" {arguments} 2>&1")).envs(settings.iter().copied());
            let printed = text(&command.finish()?.stdout);
            assert!(printed.contains(word), "{printed}");
            Outcome::Ok(printed)
        };
        let terminal = ["script", "--quiet", "transcript", "--command"];
        assert!(printed(&terminal, &[])?.contains(&format!("m{word}\x1b[0m")));
        assert!(!printed(&terminal, &[("NO_COLOR", "1")])?.contains('\x1b'));
        assert!(!printed(&["sh", "-c"], &[])?.contains('\x1b'));
    }
    Ok(())
}

fn completes_options_in_bash() -> Outcome {
    let folder = Folder::new()?;
    folder.write("completions", &text(&folder.succeed("completions bash")?))?;
    for (before, word, expected) in [("-O0", "--filet", "--filetype"), ("--filetype", "o", "obj")] {
        let script = format!(
            ". ./completions; COMP_WORDS=(downhaul -j1 {before} {word}); COMP_CWORD=3
            _downhaul downhaul {word} {before}; echo -n \"${{COMPREPLY[*]}}\""
        );
        assert_eq!(text(&folder.command("bash", "-c").arg(script).succeed()?), expected);
    }
    Ok(())
}

fn writes_a_man_page() -> Outcome {
    let folder = Folder::new()?;
    folder.write("downhaul.1", &text(&folder.succeed("man")?))?;
    let shown = folder.command("groff", "-man -Tascii -P-cbou -wall downhaul.1").finish()?;
    assert_eq!(text(&shown.stderr), "");
    let page = text(&shown.stdout);
    for words in ["--relocation-model <MODEL>", "DOWNHAUL ABI", "--json", "EXIT STATUS"] {
        assert!(page.contains(words), "no {words} in {page}");
    }
    Ok(())
}
