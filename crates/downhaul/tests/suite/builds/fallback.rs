//! What the wrappers do with what Downhaul does not support, when they are not strict.

use libtest_mimic::Trial;

use super::{Project, is_own_object};
use crate::process::text;
use crate::{Outcome, named, trials_of};

const LENIENT: &str = "unset DOWNHAUL_STRICT CARGO_TARGET_DIR CARGO_INCREMENTAL RUSTFLAGS";

pub fn trials() -> Vec<Trial> {
    let tests = named![
        clang_compiles_under_a_refused_flag,
        clang_compiles_only_the_refused_file,
        a_missing_target_is_blamed_and_not_its_flags,
        an_error_in_the_program_stays_one,
        rustc_compiles_only_the_refused_crates,
    ];
    trials_of("fallback", &tests)
}

/// What a line that must succeed says.
fn said(project: &Project, line: &str) -> Outcome<String> {
    project.run(&format!("{LENIENT}; {{ {line}\n }} 2>&1"))
}

fn clang_compiles_under_a_refused_flag() -> Outcome {
    let project = Project::new("c")?;
    for way in ["-c area.c", "-c -x c area.c"] {
        assert_eq!(
            said(&project, &format!("rm -f area.o; downhaul cc -O2 -g -gdwarf64 {way}"))?,
            "note: clang compiles area.c: Downhaul does not support `-gdwarf64`\n"
        );
        assert!(!is_own_object(&project.read("area.o")?));
        assert_eq!(project.run("downhaul cc main.c area.o && ./a.out")?, "area 42\n");
    }
    Ok(())
}

fn clang_compiles_only_the_refused_file() -> Outcome {
    let project = Project::new("c")?;
    project.write("a.c", "#warning once\n__attribute__((regcall)) void odd(void) {}")?;
    for way in ["a.c", "a.c area.c", "-x c - -o a.o <a.c"] {
        let line = format!("rm -f a.o; downhaul cc --target=x86_64-linux-gnu -c {way}");
        let said = said(&project, &line)?;
        let notes: Vec<_> = said.lines().filter(|line| line.starts_with("note: clang")).collect();
        assert!(notes.len() == 1 && notes[0].contains("x86_regcallcc"), "{said}");
        assert_eq!(said.matches("warning: once").count(), 1, "{said}");
        assert!(project.run("nm a.o")?.contains("odd") && !is_own_object(&project.read("a.o")?));
    }
    assert!(is_own_object(&project.read("area.o")?));
    Ok(())
}

fn a_missing_target_is_blamed_and_not_its_flags() -> Outcome {
    let project = Project::new("c")?;
    project.write("a.c", "int x; int get(void) { return x; }")?;
    // For the second, clang's driver names an ABI.
    for arch in ["s390x", "loongarch64"] {
        let line = format!("downhaul cc --target={arch}-linux-gnu -c a.c");
        let (strict, lenient) = (project.fail(&line)?, said(&project, &line)?);
        assert!(strict.contains(&format!("architecture `{arch}`")), "{strict}");
        assert!(lenient.contains(&format!("architecture `{arch}`")), "{lenient}");
        assert!(lenient.lines().count() == 1 && project.has("a.o"));
    }
    Ok(())
}

fn an_error_in_the_program_stays_one() -> Outcome {
    let project = Project::new("c")?;
    for (source, words) in [
        ("void f(void) { __asm__(\"nonsense\"); }", "nonsense"),
        ("__attribute__((error(\"never\"))) void g(void); void f(void) { g(); }", "never"),
    ] {
        project.write("a.c", source)?;
        let said = project.fail(&format!("{LENIENT}; downhaul cc -c a.c"))?;
        assert!(said.contains(words) && !said.contains("clang compiles"), "{said}");
        assert!(!project.has("a.o"));
    }
    Ok(())
}

/// The library's dependant starts on its metadata, before Downhaul has seen its code.
fn rustc_compiles_only_the_refused_crates() -> Outcome {
    let project = Project::new("refused")?;
    let cargo = "export RUSTC_BOOTSTRAP=1; cargo downhaul";
    assert!(project.fail(&format!("{cargo} build --target-dir strict"))?.contains("in @"));
    project.run(&format!("{LENIENT}; {cargo} run >printed 2>said"))?;
    assert_eq!(project.read("printed")?, b"42\n");
    let said = text(&project.read("said")?);
    let notes = said.lines().filter_map(|line| line.strip_prefix("note: rustc compiles crate "));
    let crates: Vec<_> = notes.filter_map(|note| note.split(':').next()).collect();
    assert_eq!(crates, ["odd", "refused"], "{said}");

    let said = self::said(&project, &format!("{cargo} rustc -p odd -- -Z emit-stack-sizes"))?;
    assert!(said.contains("crate odd: Downhaul does not support `-Z emit-stack-sizes`"), "{said}");
    Ok(())
}
