//! `downhaul cc` against clang itself.

use libtest_mimic::Trial;
use xtask::{BOARDS, TARGETS};

use super::{Project, is_own_object};
use crate::process::{Run, expect_same, text};
use crate::{Outcome, named, trials_of};

/// Each has the same status, messages and files with either compiler as `$CC`.
const LINES: &[(&str, &str)] = &[
    ("preprocess", "$CC -E -DSIX=6 area.c"),
    ("only_dependencies", "$CC -MM -c main.c area.c"),
    ("dependencies", "$CC -MD -c main.c"),
    ("dependencies_of_output", "mkdir 'a b'; $CC -MMD -MP -c main.c -o 'a b/$x.y.o'"),
    ("dependencies_of_assembly", "$CC -MMD -S main.c; $CC -MMD -S area.c -o other.s"),
    ("named_dependencies", "$CC -MMD -MT one -MQ '$two' -MF list -c main.c -o m.o"),
    ("dependencies_by_preprocessor", "$CC -Wp,-MMD,list -c main.c"),
    ("compilation_database", "$CC -MJ entry -DA -c area.c && sed -i \"s,$PWD,.,g\" entry"),
    (
        "link_time_optimisation",
        "$CC -flto=thin -c area.c -o a && $CC -flto -fuse-ld=lld-22 main.c a",
    ),
    ("middle_end_options", "$CC -O2 -mllvm -enable-gvn-hoist -mllvm -slp-threshold=2 -c area.c"),
    ("several_sources", "$CC -MMD -c main.c area.c"),
    ("compile_and_link", "$CC -O2 -g main.c area.c -o 'a \"b\" $c\\' && ./a\\ *"),
    ("assembly_output", "$CC -S -g main.c area.c && $CC main.s area.s && ./a.out"),
    (
        "assembly_inputs",
        "echo '.section .note.GNU-stack' >a.s; cp a.s b.S; $CC main.c a.s b.S area.c && ./a.out",
    ),
    ("other_assembler", "$CC -fno-integrated-as main.c area.c && ./a.out"),
    ("saved_temporaries", "$CC -save-temps main.c area.c && ./a.out && rm *.o"),
    ("standard_streams", "$CC -x c -c - -o - <area.c >a.o && $CC main.c a.o && ./a.out"),
    ("no_output", "$CC -c main.c -o /dev/null; $CC -fsyntax-only main.c"),
    ("ir", "$CC -S -emit-llvm area.c && $CC main.c area.ll && ./a.out"),
    ("precompiled_header", "$CC area.h -o p && $CC -include-pch p -c area.c && rm p"),
    ("coverage_notes", "$CC -ftest-coverage -c area.c -o other.o && rm other.gcno"),
    ("warning", "$CC -Wmissing-variable-declarations -c area.c"),
    ("unused_flag", "$CC -lm -c area.c; $CC -lm -c area.c main.c"),
    ("unused_flag_as_error", "$CC -Werror -lm -c area.c || $CC -Werror -lm -c area.c main.c"),
    ("unknown_flag", "$CC -fnonsense -c area.c || $CC -fnonsense -c area.c main.c"),
    ("missing_source", "$CC -c none.c || $CC -c none.c area.c"),
    ("error_removes_old_object", "echo oops >a.c; touch a.o; $CC -c a.c"),
    ("error_spares_other_sources", "echo oops >a.c; touch a.o; $CC -c a.c area.c"),
    ("error_stops_link", "echo oops >a.c; $CC a.c main.c area.c"),
    ("hard_link", "echo old >a; ln a area.o; $CC -c area.c"),
    ("working_folder", "mkdir a; mv area.* a; $CC -working-directory \"$PWD/a\" -c area.c"),
    ("values_like_flags", "$CC -MD -MF -fjmc -MT -flto -c area.c"),
    (
        "action_through_xclang",
        "$CC -Xclang -emit-llvm-bc -c area.c -o a.bc && llvm-dis-22 a.bc -o /dev/null",
    ),
    ("version", "$CC --version; $CC -dumpmachine; $CC"),
    (
        "response_files",
        r#"printf '\357\273\277-c\r\n\r\n@inner' >outer; echo "area.c -MMD -o 'a b'\\ c.o" >inner
           $CC @outer"#,
    ),
];

pub fn trials() -> Vec<Trial> {
    let tests = named![
        starts_clang_once_for_one_source,
        carries_flags_over,
        replaces_the_passes_if_asked,
        keeps_the_passes_that_are_needed,
        refuses_flags_by_name,
        takes_everyday_flags_from_each_version,
        keeps_the_features_of_a_function,
        builds_for_each_target,
        builds_for_each_board,
        links_the_cxx_library,
        reports_what_it_cannot_compile,
        reports_a_failed_link,
        reports_a_missing_clang,
        refuses_a_response_file_that_includes_itself,
        links_more_than_a_command_line_holds,
    ];
    let lines = LINES
        .iter()
        .map(|&(name, line)| Trial::test(format!("cc::as_clang::{name}"), || agrees(line)));
    lines.chain(trials_of("cc", &tests)).collect()
}

fn agrees(line: &str) -> Outcome {
    let observe = |compiler: &str| -> Outcome<(Project, String)> {
        let project = Project::new("c")?;
        let output = project.shell(line).env("CC", compiler).finish()?;
        let mut seen =
            format!("{}\n{}{}", output.status, text(&output.stdout), text(&output.stderr));
        for name in project.files("") {
            let content = project.read(&name)?;
            let is_code = content.contains(&0) || name.ends_with(".s");
            seen +=
                &format!("file {name}\n{}", if is_code { String::new() } else { text(&content) });
        }
        Ok((project, seen))
    };
    let (expected, (project, actual)) = (observe("clang-22")?.1, observe("downhaul cc")?);
    expect_same(("clang", &expected), ("downhaul", &actual))?;
    if project.files(".o").is_empty() { Ok(()) } else { project.expect_own_objects() }
}

fn starts_clang_once_for_one_source() -> Outcome {
    let project = Project::new("c")?;
    project.write("counting", "#!/bin/sh\necho start >>starts\nexec clang-22 \"$@\"\n")?;
    project.run(
        "chmod +x counting; export DOWNHAUL_CLANG=./counting
         downhaul cc -O2 -g -Wall -fPIC -I . -std=c11 -MD -c area.c -o area.o &&
         downhaul cc -c main.c && downhaul cc main.o area.o -lm",
    )?;
    assert_eq!(text(&project.read("starts")?).lines().count(), 3);
    project.expect_own_objects()
}

fn replaces_the_passes_if_asked() -> Outcome {
    let project = Project::new("c")?;
    project.write("flags", "-O2 -foptimize-ir")?;
    project
        .write("sum.c", "int sum(int *p, int n) { int s = 0; while (n--) s += *p++; return s; }")?;
    project.run(
        "clang-22 -O2 -fPIC -Xclang -disable-llvm-passes -emit-llvm -c sum.c &&
         downhaul -optimize-ir -relocation-model=pic -mcpu=x86-64 sum.bc -o expected.s",
    )?;
    let code = |name: &str| Outcome::Ok(text(&project.read(name)?));
    for (flags, is_replaced) in [
        ("-O2 -foptimize-ir", true),
        ("@flags", true),
        ("@flags -x c", true),
        ("@flags -fno-optimize-ir", false),
        ("@flags -O0", false),
    ] {
        project.run(&format!("downhaul cc -fPIC -S {flags} sum.c"))?;
        assert_eq!(code("sum.s")? == code("expected.s")?, is_replaced, "{flags}");
    }
    project.run("downhaul cc @flags -g main.c area.c && ./a.out").map(drop)
}

fn keeps_the_passes_that_are_needed() -> Outcome {
    let project = Project::new("c")?;
    project.write(
        "waits.cpp",
        "#include <coroutine>
         struct Task { struct promise_type {
             Task get_return_object() { return {}; }
             std::suspend_never initial_suspend() { return {}; }
             std::suspend_never final_suspend() noexcept { return {}; }
             void return_void() {}
             void unhandled_exception() {}
         }; };
         Task set(int &result) { result = 0; co_return; }
         int main() { int result = 1; set(result); return result; }",
    )?;
    project.run("downhaul c++ -std=c++20 -O2 -foptimize-ir waits.cpp && ./a.out")?;
    for (flag, symbol) in [
        ("-fsanitize=address", "__asan_init"),
        ("--coverage", "llvm_gcov_init"),
        ("-fprofile-instr-generate", "__profc_"),
        ("-finstrument-functions", "__cyg_profile_func_enter"),
    ] {
        project.run(&format!(
            "downhaul cc -O2 -foptimize-ir {flag} -MD -c area.c &&
             grep -q {symbol} area.o && grep -q area.h area.d"
        ))?;
    }
    project.expect_own_objects()
}

/// By either way to the job, the object is the one that the flags of `llc` give.
fn carries_flags_over() -> Outcome {
    let project = Project::new("c")?;
    for (clang, llc) in [
        ("", "-O0 -relocation-model=pic"),
        ("-Os -fno-pic", "-O2 -relocation-model=static"),
        ("-ffunction-sections", "-O0 -relocation-model=pic -function-sections"),
        ("-fdata-sections", "-O0 -relocation-model=pic -data-sections"),
        ("-g -gdwarf-aranges", "-O0 -relocation-model=pic -generate-arange-section"),
    ] {
        project.run(&format!(
            "clang-22 {clang} -c -emit-llvm area.c && downhaul {llc} -addrsig -filetype=obj area.bc -o a.o &&
             downhaul cc {clang} -c area.c && cmp a.o area.o &&
             downhaul cc {clang} -c -x c area.c -o b.o && cmp a.o b.o"
        ))?;
    }
    // Nothing in this module's IR says how floats are passed.
    let attributes = project.run(
        "echo 'int x;' >x.c; downhaul cc --target=mips-linux-gnu -msoft-float -c x.c; readelf -A x.o",
    )?;
    assert!(attributes.contains("Soft float"), "{attributes}");
    Ok(())
}

fn refuses_flags_by_name() -> Outcome {
    let project = Project::new("c")?;
    for flag in [
        "-gsplit-dwarf=single",
        "-mllvm -x86-use-vzeroupper",
        "-fjmc",
        "-fsjlj-exceptions",
        "-fdebug-types-section",
        "--target=thumbv7-linux-gnueabihf -fdwarf-exceptions",
        "--target=armv7-none-eabi -frwpi",
        "--target=armv7-linux-gnueabihf -mabi=apcs-gnu",
        "--target=aarch64-linux-gnu -mtls-size=48",
    ] {
        let said = project.fail(&format!("downhaul cc -g {flag} -c area.c"))?;
        let flag = flag.split_once(' ').filter(|it| it.0 != "-mllvm").map_or(flag, |it| it.1);
        assert!(said.contains(&format!("does not support `{flag}`")), "{said}");
        assert!(!project.has("area.o"), "{flag}");
    }
    Ok(())
}

fn takes_everyday_flags_from_each_version() -> Outcome {
    let project = Project::new("c")?;
    for version in [14, 19, 22] {
        for flags in [
            "-O2 -g -Wall -Werror -std=gnu11 -pthread -fPIC -fvisibility=hidden -MMD -D A -Ub -I.",
            "-Os -fstack-protector-strong -ffile-prefix-map=/a=b -fno-builtin-abs -ffast-math",
            "-x c++ -std=c++17 -fno-rtti -fdwarf-exceptions -isystem . -include area.h -gdwarf-4",
            "-fsanitize=undefined --coverage -fopenmp -Wa,--noexecstack -ffp-contract=off -w",
            "--target=aarch64-linux-gnu -Oz -ffreestanding -mtls-size=24",
            "--target=armv7-none-eabi -mthread-model single -fshort-enums",
            "--target=mips-linux-gnu -fno-pic -fno-integrated-as -S",
        ] {
            let line = format!("DOWNHAUL_CLANG=clang-{version} downhaul cc {flags} -c area.c -o a");
            project.run(&line)?;
        }
    }
    Ok(())
}

fn keeps_the_features_of_a_function() -> Outcome {
    let project = Project::new("c")?;
    let source =
        "__attribute__((target(\"popcnt\"))) int f(int x) { return __builtin_popcount(x); }";
    project.write("a.c", source)?;
    let assembly = project.run("downhaul cc --target=x86_64-linux-gnu -mno-popcnt -S a.c -o -")?;
    assert!(assembly.contains("\tpopcnt"), "{assembly}");
    Ok(())
}

fn builds_for_each_target() -> Outcome {
    let project = Project::new("c")?;
    for target in &TARGETS {
        let cc = format!("downhaul cc --target={} {}", target.triple, target.c_flags.join(" "));
        project.run(&format!("{cc} -g -c area.c && {cc} -O1 main.c area.o"))?;
        project.expect_own_objects()?;
        let printed = target.launch(&project.path().join("a.out")).succeed()?;
        assert_eq!(text(&printed), "area 42\n", "{}", target.name);
    }
    Ok(())
}

/// GCC links them, as in most firmware builds.
fn builds_for_each_board() -> Outcome {
    let project = Project::new("c")?;
    for target in BOARDS {
        let clang = target.clang();
        let flags = clang.get_args().filter_map(|it| it.to_str()).filter(|&it| it != "-emit-llvm");
        let cc = format!("downhaul cc {}", flags.collect::<Vec<_>>().join(" "));
        project.run(&format!("{cc} -g area.c && {cc} -Os -ffunction-sections main.c"))?;
        project.expect_own_objects()?;
        let mut linker = target.driver("gcc");
        linker.current_dir(project.path()).args(["main.o", "area.o"]).args(target.link_flags());
        linker.succeed()?;
        let printed = target.launch(&project.path().join("a.out")).succeed()?;
        assert_eq!(text(&printed), "area 42\n", "{}", target.name);
    }
    Ok(())
}

fn links_the_cxx_library() -> Outcome {
    let line = "downhaul cc -c area.c && downhaul c++ throws.cpp area.o && ./a.out";
    assert_eq!(Project::new("c")?.run(line)?, "area 42\n");
    Ok(())
}

fn reports_what_it_cannot_compile() -> Outcome {
    let project = Project::new("c")?;
    project.write("a.c", "__attribute__((regcall)) void odd(void) {}")?;
    for more in ["", "area.c"] {
        let line = format!("touch a.o; downhaul cc --target=x86_64-linux-gnu -c a.c {more}");
        let said = project.fail(&line)?;
        assert!(said.contains("x86_regcallcc") && said.contains("--> a.c"), "{said}");
        assert!(!project.has("a.o"));
    }
    assert!(is_own_object(&project.read("area.o")?));
    Ok(())
}

fn reports_a_failed_link() -> Outcome {
    let project = Project::new("c")?;
    let said = project.fail("mkdir scratch; TMPDIR=scratch downhaul cc main.c")?;
    assert!(said.contains("undefined reference to `area'") && said.contains("code 1"), "{said}");
    assert!(!project.has("a.out"));
    project.run("rmdir scratch").map(drop)
}

fn reports_a_missing_clang() -> Outcome {
    let said = Project::new("c")?.fail("cc=$(command -v downhaul); PATH=. $cc cc -c area.c")?;
    assert!(said.contains("there is no clang on the PATH"), "{said}");
    Ok(())
}

fn refuses_a_response_file_that_includes_itself() -> Outcome {
    let said = Project::new("c")?.fail("echo @b >a; echo @a >b; downhaul cc @a")?;
    assert!(said.contains("includes itself"), "{said}");
    Ok(())
}

fn links_more_than_a_command_line_holds() -> Outcome {
    let project = Project::new("c")?;
    // Linux takes at most 128 KiB in one argument.
    project.write("long", &format!("-Wl,--defsym={}=1", "x".repeat(140_000)))?;
    assert_eq!(project.run("downhaul cc main.c area.c @long && ./a.out")?, "area 42\n");
    Ok(())
}
