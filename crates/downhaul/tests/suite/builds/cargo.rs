//! `cargo downhaul`, on a workspace with a build script, a procedural macro and C libraries.

use std::collections::BTreeSet;

use libtest_mimic::Trial;
use object::Object;
use object::read::archive::ArchiveFile;

use super::{Project, is_own_object};
use crate::process::{Run, text};
use crate::{Outcome, named, trials_of};

/// Keeps each input of the link that rustc generated.
const LINKER: &str = r#"#!/bin/sh
for input; do
  case $input in *.rcgu.o | *doctest_bundle*.rlib) cp "$input" "$(dirname "$0")/linked" ;; esac
done
exec cc "$@"
"#;

pub fn trials() -> Vec<Trial> {
    trials_of(
        "cargo",
        &named![
            builds_runs_and_tests,
            optimizes,
            follows_the_target,
            refuses_options_by_name,
            takes_any_command,
            explains_itself
        ],
    )
}

fn workspace() -> Outcome<Project> {
    let project = Project::new("rust")?;
    project.write("keeping-cc", LINKER)?;
    project.run("chmod +x keeping-cc; mkdir linked .cargo")?;
    let host = project.run("rustc --print host-tuple")?;
    let config = format!("target.{}.linker = './keeping-cc'\n", host.trim());
    project.write(".cargo/config.toml", &config)?;
    Ok(project)
}

fn cargo(arguments: &str) -> String {
    format!("unset CARGO_TARGET_DIR CARGO_INCREMENTAL; cargo downhaul {arguments}")
}

/// Checks that Downhaul made all that was linked, and all that is in the workspace's libraries.
fn expect_own_code(project: &Project) -> Outcome {
    let linked = project.files(".o").into_iter().filter(|name| name.starts_with("linked/"));
    let mut objects = Vec::new();
    for name in linked {
        objects.push((project.read(&name)?, name));
    }
    for name in project.files(".rlib") {
        let bytes = project.read(&name)?;
        for member in ArchiveFile::parse(&*bytes)?.members() {
            let member = member?;
            if member.name().ends_with(b".o") {
                objects.push((member.data(&*bytes)?.to_vec(), text(member.name())));
            }
        }
    }
    assert!(objects.iter().any(|object| object.1.starts_with("shapes-")));
    for (bytes, name) in &objects {
        assert!(is_own_object(bytes), "{name} is not Downhaul's");
    }
    let has = |section: &dyn Fn(&object::File) -> bool| {
        objects.iter().any(|it| object::File::parse(&*it.0).is_ok_and(|file| section(&file)))
    };
    assert!(has(&|file| file.section_by_name(".debug_aranges").is_some()));
    assert!(has(&|file| file.section_by_name(".text.main").is_some()));
    Ok(())
}

fn builds_runs_and_tests() -> Outcome {
    let project = workspace()?;
    project.run(&cargo("build"))?;
    assert_eq!(project.run(&cargo("run -- 6"))?, "AREA 42 cm\n4 edges\n");
    assert!(!project.has("target/debug"));

    let panicked = project.shell(&cargo("run -- 0")).env("RUST_BACKTRACE", "1").finish()?;
    let said = text(&panicked.stderr);
    assert_eq!((panicked.status.code(), &*text(&panicked.stdout)), (Some(101), "4 edges\n"));
    for frame in ["shapes::area", "shapes/src/lib.rs:11:5", "app::main", "app/src/main.rs:12:48"] {
        assert!(said.contains(frame), "{said}");
    }

    project.add("c")?;
    for library in ["libplugin.so", "libplugin.a"] {
        let line = format!("cc -fuse-ld=bfd main.c \"$PWD/target/downhaul/debug/{library}\"");
        assert_eq!(project.run(&format!("{line} && ./a.out"))?, "area 42\n");
    }

    let log = project.run(&cargo("test -p shapes"))?;
    assert!(log.contains("test unwinds ... ok") && log.contains("ok. 2 passed"), "{log}");
    assert!(project.files(".rlib").iter().any(|name| name.contains("doctest_bundle")));
    expect_own_code(&project)?;
    rebuilds_only_what_changed(&project)
}

fn rebuilds_only_what_changed(project: &Project) -> Outcome {
    let kept = || -> Outcome<BTreeSet<String>> {
        let listing =
            "find target/downhaul/debug/incremental -path '*/library/*' -printf '%T@ %p\n'";
        Ok(project.run(listing)?.lines().map(String::from).collect())
    };
    let before = kept()?;
    project.run("sed -i 's/^        4$/        5/' shapes/src/lib.rs")?;
    assert_eq!(project.run(&cargo("run -- 6"))?, "AREA 42 cm\n5 edges\n");
    let after = kept()?;
    assert_eq!((after.len(), after.difference(&before).count()), (before.len(), 1), "{after:#?}");
    Ok(())
}

fn optimizes() -> Outcome {
    let project = workspace()?;
    project.write("wrapper", "#!/bin/sh\necho \"$@\" >>\"$0.log\"\nexec \"$@\"\n")?;
    let line = cargo("run --release --target-dir 'else where' -- 6");
    let line = format!("chmod +x wrapper; export RUSTC_WRAPPER=$PWD/wrapper; {line} 2>said");
    assert_eq!(project.run(&line)?, "AREA 42 cm\n4 edges\n");
    assert!(project.has("else where/downhaul/release/app") && !project.has("target"));
    assert!(text(&project.read("said")?).contains("without link-time optimisation"));
    let log = text(&project.read("wrapper.log")?);
    assert!(log.lines().any(|it| it.contains("--crate-name app") && it.contains("no-prepopulate")));
    expect_own_code(&project)
}

/// A package that needs no library of its target's. `options` go to rustc.
fn build_bare(project: &Project, target: &str, options: &str) -> String {
    let line =
        cargo(&format!("build --target {target} --target-dir '{}'", project.path().display()));
    format!("export RUSTC_BOOTSTRAP=1 RUSTFLAGS='{options}'; {line}")
}

/// The linker, and whether addresses are fixed, are not to be told from a target's name.
fn follows_the_target() -> Outcome {
    let project = Project::new("bare")?;
    for (target, options, is_fixed) in [
        ("x86_64-unknown-none", "", false),
        ("x86_64-unknown-none", "-Crelocation-model=static -Ccode-model=small", true),
        ("aarch64-unknown-none", "", true),
        ("armv7a-none-eabi", "", true),
        ("thumbv6m-none-eabi", "", true),
        ("thumbv7em-none-eabihf", "", true),
        ("armv7a-none-eabi", "-C relocation_model=pic", false),
    ] {
        project.run(&build_bare(&project, target, options))?;
        let library = format!("downhaul/{target}/debug/libbare.rlib");
        let listing = project.run(&format!("llvm-readelf-22 -S -r {library}"))?;
        assert_eq!(!listing.contains(".data.rel.ro"), is_fixed, "{target} {options}\n{listing}");
        assert!(project.has(&format!("downhaul/{target}/debug/bare")));
    }
    Ok(())
}

fn refuses_options_by_name() -> Outcome {
    let project = Project::new("bare")?;
    for option in [
        "-C relocation-model=ropi",
        "-C llvm-args=-arm-promote-constant",
        "-Z emit-stack-sizes",
        "--emit obj",
    ] {
        let said = project.fail(&build_bare(&project, "armv7a-none-eabi", option))?;
        assert!(said.contains(&format!("Downhaul does not support `{option}`")), "{said}");
        assert_eq!(project.files(".rlib"), [""; 0]);
    }
    Ok(())
}

fn takes_any_command() -> Outcome {
    let project = Project::new("refused")?;
    project.write("src/main.rs", "fn main() { println!(\"{}\", 6 * 7) }")?;
    project.write("Cargo.toml", "[package]\nname = 'plain'\nedition = '2021'\n[workspace]")?;
    project.write("wrapper", "#!/bin/sh\necho \"$@\" >>\"$0.log\"\nexec \"$@\"\n")?;
    project.write("cargo-outer", "#!/bin/sh\nexec \"$CARGO\" build\n")?;
    project.run("chmod +x wrapper cargo-outer; mkdir .cargo")?;
    project.write(".cargo/config.toml", "build.rustc-wrapper = './wrapper'\nalias.go = 'run'")?;
    let built = "target/downhaul/debug/plain";
    for (arguments, program) in [
        ("--offline --color never b", built),
        ("--config profile.dev.debug=0 go", built),
        ("outer", built),
        ("install --path . --debug --root root", "root/bin/plain"),
    ] {
        let line = format!("rm -rf target wrapper.log; PATH=$PWD:$PATH; {}", cargo(arguments));
        project.run(&line)?;
        assert_eq!(project.run(program)?, "42\n");
        let log = text(&project.read("wrapper.log")?);
        assert!(log.contains("-Clinker-plugin-lto") && !project.has("target/debug"), "{log}");
    }
    Ok(())
}

fn explains_itself() -> Outcome {
    let project = Project::new("c")?;
    assert!(project.run(&cargo("--help"))?.contains("COMMAND is any of Cargo's"));
    assert!(project.fail(&cargo("nonsense"))?.contains("no such command: `nonsense`"));
    assert!(project.fail(&cargo("build"))?.contains("could not find `Cargo.toml`"));
    Ok(())
}
