//! Warnings of the back end, as each command shows them.

use libtest_mimic::Trial;

use super::Project;
use crate::process::{Run, expect_same, text};
use crate::{Outcome, named, trials_of};

/// One warning of each kind. Clang gives them in this order, and so does Downhaul.
const SOURCE: &str = r#"
__attribute__((warning("is old"))) void old(void);
void fill(char *);
void calls(void) {
	/* é */ old();
}
void large(void) { char room[4000]; fill(room); }
void assembles(void) { __asm__(".warning \"odd\""); }
"#;

const FLAGS: &[&str] = &[
    "",
    "-Werror",
    "-Werror -w",
    "-Werror -Wno-error",
    "-Werror=attribute-warning -Wno-error -Wattribute-warning",
    "-Wno-error=inline-asm -Werror -Wno-attribute-warning",
    "-Wno-inline-asm -Werror=inline-asm -Wno-frame-larger-than=",
    "-Werror=frame-larger-than -Wno-frame-larger-than -Wframe-larger-than=900",
    "-Werror=inline-asm -Wno-error=inline-asm",
    "-Wno-everything -Winline-asm",
    "-Wno-attribute-warning -Wall -Wextra",
    "-Werror -Wfatal-errors",
    "-Wfatal-errors -Wno-fatal-errors=attribute-warning -Werror=attribute-warning",
    "-Wfatal-errors -Werror=attribute-warning -Wno-fatal-errors=attribute-warning",
    "-Wfatal-errors=attribute-warning",
    "-Wa,--no-warn -Werror=inline-asm",
    "-Wa,--fatal-warnings -w",
];

pub fn trials() -> Vec<Trial> {
    let tests = named![
        cc_obeys_the_flags_as_clang_does,
        cc_finds_the_place_that_clang_does,
        cc_gives_no_place_rather_than_a_wrong_one,
        the_main_command_prints_them,
        cargo_shows_them,
    ];
    trials_of("warnings", &tests)
}

/// Each message's place and level.
fn messages(said: &str) -> Vec<(&str, &str)> {
    let levels = ["fatal error: ", "error: ", "warning: "];
    let lines = said.lines().filter(|line| !line.starts_with(' '));
    let found = lines.filter_map(|line| {
        levels.iter().find_map(|level| Some((line.split_once(level)?.0, *level)))
    });
    found.collect()
}

fn cc_obeys_the_flags_as_clang_does() -> Outcome {
    let project = Project::new("c")?;
    project.write("a.c", SOURCE)?;
    for flags in FLAGS {
        let observe = |compiler: &str| -> Outcome<String> {
            let line = format!("touch a.o; {compiler} -Wframe-larger-than=500 {flags} -c a.c");
            let ended = project.shell(&line).finish()?;
            let said = text(&ended.stderr);
            let mut levels: Vec<_> = messages(&said).into_iter().map(|it| it.1).collect();
            levels.sort_unstable();
            let names = ["-Wattribute-warning]", "-Wframe-larger-than]", "odd"];
            let shown = names.map(|name| said.contains(name));
            Ok(format!("{flags}\n{} {}\n{levels:?}\n{shown:?}\n", ended.status, project.has("a.o")))
        };
        expect_same(("clang", &observe("clang-22")?), ("downhaul", &observe("downhaul cc")?))?;
    }
    Ok(())
}

fn cc_finds_the_place_that_clang_does() -> Outcome {
    let project = Project::new("c")?;
    let failing = "__attribute__((error(\"no\"))) void no(void);\nvoid f(void) {\n  no();\n}";
    project.write("a.c", &format!("#include <stdio.h>{SOURCE}{failing}").replace('\n', "\r\n"))?;
    for version in [14, 19, 22] {
        for flags in ["-c", "-g -O1 -include area.h -x c -c"] {
            let places = |compiler: &str| -> Outcome<String> {
                let said = project.fail(&format!("{compiler} {flags} a.c"))?;
                let mut messages = messages(&said);
                messages.sort_unstable();
                Ok(format!("{messages:?}"))
            };
            let actual = places(&format!("DOWNHAUL_CLANG=clang-{version} downhaul cc"))?;
            assert!(actual.contains("a.c:5:11: "), "{actual}");
            expect_same(("clang", &places(&format!("clang-{version}"))?), ("downhaul", &actual))?;
        }
    }
    Ok(())
}

fn cc_gives_no_place_rather_than_a_wrong_one() -> Outcome {
    let project = Project::new("c")?;
    project.write("old.h", SOURCE)?;
    project.write("a.c", "#include \"old.h\"\n#line 70\nvoid f(void) { old(); }\n")?;
    let said = project.run("downhaul cc -Wno-inline-asm -c a.c 2>&1")?;
    assert_eq!(messages(&said), [("", "warning: "); 2], "{said}");
    assert!(said.contains("--> a.c, in @calls\n") && said.contains("--> a.c, in @f\n"), "{said}");
    let said = project.run("downhaul cc -g -Wno-inline-asm -c a.c 2>&1")?;
    assert!(said.contains("old.h:5:11: warning") && said.contains("a.c:70:16: warning"), "{said}");
    Ok(())
}

fn the_main_command_prints_them() -> Outcome {
    let project = Project::new("c")?;
    project.write("a.c", SOURCE)?;
    project.run("clang-22 -c -emit-llvm a.c")?;
    for (flags, expected) in [
        ("", &["warning: ", "warning: "][..]),
        ("-no-warn -fatal-warnings", &["warning: "]),
        ("-fatal-warnings", &["warning: ", "error: "]),
    ] {
        let line = format!("rm -f a.o; downhaul -filetype=obj {flags} a.bc");
        let ended = project.shell(&line).finish()?;
        let said = text(&ended.stderr);
        assert!(messages(&said).iter().map(|it| &it.1).eq(expected), "{said}");
        let succeeds = !expected.contains(&"error: ");
        assert_eq!((ended.status.success(), project.has("a.o")), (succeeds, succeeds), "{flags}");
    }
    Ok(())
}

/// A program's code is made while rustc links, and an unchanged unit would come from the cache.
fn cargo_shows_them() -> Outcome {
    let project = Project::new("c")?;
    project.run("mkdir src")?;
    project.write("Cargo.toml", "[package]\nname = 'loud'\nedition = '2024'\n")?;
    let warn = |text| format!("unsafe {{ core::arch::asm!(\".warning \\\"{text}\\\"\") }}");
    project.write("src/lib.rs", &format!("pub fn f() {{ {} }}", warn("of the library")))?;
    project.write("src/main.rs", &format!("fn main() {{ {} }}", warn("of the program")))?;
    for (flags, count) in [("", 1), ("", 1), ("--cap-lints allow", 0)] {
        let said = project.run(&format!(
            "unset CARGO_TARGET_DIR CARGO_INCREMENTAL; touch src/*
             RUSTFLAGS='{flags}' cargo downhaul build 2>&1"
        ))?;
        for end in ["of the library", "of the program"] {
            let is_it = |line: &&str| line.starts_with("warning: ") && line.contains(end);
            assert_eq!(said.lines().filter(is_it).count(), count, "{said}");
        }
    }
    Ok(())
}
