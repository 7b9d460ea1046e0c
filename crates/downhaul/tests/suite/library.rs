//! The library's interface.

use std::os::unix::fs::symlink;
use std::process::Command;
use std::{fs, thread};

use downhaul::{ErrorKind, Location, OptLevel, Options, compile};
use libtest_mimic::Trial;
use object::{Object, ObjectSymbol};
use xtask::project;

use crate::process::{Run, text};
use crate::source::Source;
use crate::{Outcome, named, trials_of};

pub fn trials() -> Vec<Trial> {
    let tests = named![
        compiles_to_memory_on_many_threads,
        no_module_depends_on_those_before_it,
        the_manuals_dependency_resolves,
        errors_are_structured,
        errors_in_bitcode_have_an_offset,
        reports_show_only_part_of_a_long_line,
    ];
    trials_of("library", &tests)
}

fn compiles_to_memory_on_many_threads() -> Outcome {
    let compile = || compile(b"define i32 @answer() { ret i32 42 }", &Options::default());
    let expected = compile()?.bytes;
    let file = object::File::parse(&*expected)?;
    assert!(file.symbol_by_name("answer").is_some_and(|symbol| symbol.size() > 0));
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| assert_eq!(compile().unwrap().bytes, expected));
        }
    });
    Ok(())
}

/// A thread keeps a session from one small module to the next, and a new thread has none.
fn no_module_depends_on_those_before_it() -> Outcome {
    let passing = |ty: &str, attributes: &str| {
        format!(
            "declare {ty} @g({ty}, ptr byval({ty}))
             define {ty} @f({ty} %a, ptr %p) {attributes} {{
               %b = call {ty} @g({ty} %a, ptr byval({ty}) %p)  ret {ty} %b }}"
        )
    };
    let flagged =
        |name: &str| format!("!llvm.module.flags = !{{!0}} !0 = !{{i32 1, !{name:?}, i32 1}}");
    let mut modules: Vec<_> = ["i32", "double", "{i8, i8}", "{double, i64}", "i128", "<4 x float>"]
        .into_iter()
        .flat_map(|ty| ["", "optsize", r#""frame-pointer"="all""#].map(|more| passing(ty, more)))
        .collect();
    for flag in ["cf-protection-branch", "branch-target-enforcement", "kcfi"] {
        modules.extend([passing("i32", "") + &flagged(flag), passing("i32", "")]);
    }
    let programs = Source::find("run", &["ll"]).into_iter().map(|source| source.text);
    modules.extend(programs.filter(|text| text.len() < 4000 && !text.contains("asm")));
    for (triple, level) in
        [("x86_64", OptLevel::O0), ("x86_64", OptLevel::O2), ("aarch64", OptLevel::O0)]
    {
        let mut options = Options::default();
        (options.triple, options.opt_level) = (Some(format!("{triple}-linux-gnu")), level);
        for module in &modules {
            let outcome = || {
                compile(module.as_bytes(), &options).map(|it| it.bytes).map_err(|it| it.to_string())
            };
            let alone = thread::scope(|scope| scope.spawn(outcome).join().unwrap());
            assert!(outcome() == alone, "{triple} {level:?}: {module}");
        }
    }
    Ok(())
}

fn the_manuals_dependency_resolves() -> Outcome {
    let manual = fs::read_to_string(project().join("docs/library.md"))?;
    let block = manual.split("```").find_map(|block| block.strip_prefix("toml\n"));
    let folder = tempfile::tempdir()?;
    let user = folder.path().join("user");
    symlink(project(), folder.path().join("downhaul"))?;
    fs::create_dir_all(user.join("src"))?;
    fs::write(user.join("src/lib.rs"), "")?;
    let package = "[package]\nname = 'user'\nedition = '2024'\n";
    fs::write(user.join("Cargo.toml"), format!("{package}{}", block.ok_or("no TOML")?))?;
    // These versions have been fetched.
    fs::copy(project().join("Cargo.lock"), user.join("Cargo.lock"))?;
    let tree =
        text(&Command::new("cargo").args(["tree", "--offline"]).current_dir(user).succeed()?);
    assert!(tree.contains("downhaul-x86") && !tree.contains("clap"), "{tree}");
    Ok(())
}

fn errors_are_structured() -> Outcome {
    let module = b"\ndefine void @f() {\n  nonsense\n}\n";
    let error = compile(module, &Options::default()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Refused);
    assert_eq!(error.location(), Some(Location::Text { line: 3, column: 3 }));
    assert_eq!(error.global(), Some("f"));
    assert_eq!(error.to_string(), format!("3:3: {}, in @f", error.message()));
    Ok(())
}

fn errors_in_bitcode_have_an_offset() -> Outcome {
    let error = compile(b"BC\xc0\xde\x35\x14\0\0\x05\0\0\0", &Options::default()).unwrap_err();
    assert!(matches!(error.location(), Some(Location::Bit(_))), "{error}");
    assert!(error.report("cut.bc").to_string().contains("\n  --> cut.bc, bit "));
    Ok(())
}

fn reports_show_only_part_of_a_long_line() -> Outcome {
    let elements = "i8 1, ".repeat(1000);
    let module = format!("@g = global [2002 x i8] [{elements}i8 oops, {elements}i8 1]");
    let error = compile(module.as_bytes(), &Options::default()).unwrap_err();
    let report = error.report("long.ll").to_string();
    let lines: Vec<_> = report.lines().collect();
    assert!(report.len() < 600, "{report}");
    assert_eq!(lines[2].find("oops"), lines[3].find('^'), "{report}");
    Ok(())
}
