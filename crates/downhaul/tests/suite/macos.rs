//! Mach-O programs. `ld64.lld` links them, and `tests/macos/loader.c` runs them on Linux. Each
//! must print what `llc`'s build of it prints under the same loader.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use libtest_mimic::Trial;
use xtask::{MACOS, Target, project};

use crate::cache::{cached, in_folder};
use crate::folder::Folder;
use crate::process::{Run, downhaul, expect_same, text};
use crate::source::Source;
use crate::{Outcome, named, trials_of};

/// The programs of `tests/run` that run here too, besides all those of `tests/macos`.
const PORTABLE: [&str; 12] = [
    "calls/swifterror.ll",
    "calls/tailcc.ll",
    "calls/variadic-thunk.ll",
    "data/block_addresses.c",
    "data/initializers.ll",
    "data/strings.c",
    "exceptions/frames.cpp",
    "hardening/stack-protector.c",
    "linkage/binding.c",
    "linkage/prefix_data.ll",
    "optimize-ir/containers.cpp",
    "threads/locals.c",
];

/// Each with Downhaul's flags.
const ROUTES: [(&str, [&str; 2]); 3] = [
    ("O0", ["-O0", "-filetype=obj"]),
    ("O2", ["-O2", "-filetype=obj"]),
    ("asm", ["-O2", "-filetype=asm"]),
];

pub fn trials() -> Vec<Trial> {
    let mut trials = trials_of(
        "macos",
        &named![
            cc_compiles_for_either_triple,
            dsymutil_takes_the_debug_information,
            the_object_states_its_version_and_linker_options,
            the_linker_strips_what_nothing_needs,
            what_mach_o_lacks_is_refused_by_name,
        ],
    );
    let kinds = ["c", "cpp", "ll"];
    let portable =
        Source::find("run", &kinds).into_iter().filter(|it| PORTABLE.contains(&&*it.name));
    let own = Source::find("macos", &kinds).into_iter();
    let own = own.filter(|it| it.name != "loader.c" && !it.name.contains(".peer."));
    for source in portable.chain(own).map(Arc::new) {
        for target in &MACOS {
            for (route, flags) in ROUTES {
                let (name, source) =
                    (format!("{}::{}::{route}", target.name, source.name), source.clone());
                trials.push(Trial::test(name.clone(), move || {
                    in_folder(&name, |folder| check(target, &source, flags, folder))
                }));
            }
        }
    }
    trials
}

fn link(target: &Target, objects: &[PathBuf], program: &Path) -> Outcome {
    let mut linker = Command::new("ld64.lld-22");
    linker.args(["-arch", target.triple.split('-').next().unwrap_or_default()]);
    linker.args(["-platform_version", "macos", "13.0", "13.0", "-fixup_chains", "-dead_strip"]);
    linker.args(["-undefined", "dynamic_lookup", "-fatal_warnings", "--threads=1", "-o"]);
    linker.arg(program).args(objects).succeed().map(drop)
}

pub fn link_and_run(target: &Target, objects: &[PathBuf], program: &Path) -> Outcome<String> {
    let source = project().join("tests/macos/loader.c");
    let loader = cached("loader", (target.name, fs::read(&source)?), |loader| {
        let mut gcc = target.tool("gcc");
        gcc.args(["-O1", "-Wall", "-Werror", "-o"]).args([loader, &source]);
        gcc.args(["-Wl,--no-as-needed", "-lstdc++", "-lgcc_s", "-latomic", "-lm"])
            .succeed()
            .map(drop)
    })?;
    link(target, objects, program)?;
    Ok(text(&target.launch(&loader).arg(program).succeed()?))
}

/// The IR of a source. No SDK is at hand, so C and C++ get the headers of the loader's libraries.
fn module(target: &Target, path: &Path, flags: &[&str]) -> Outcome<PathBuf> {
    if path.extension() == Some("ll".as_ref()) {
        return Ok(path.to_owned());
    }
    let folders = cached("folders", target.name, |list| {
        let said = target.tool("g++").args(["-E", "-v", "-xc++", "-"]).finish()?.stderr;
        Ok(fs::write(list, said)?)
    })?;
    let folders = fs::read_to_string(folders)?;
    let is_cxx = path.extension() == Some("cpp".as_ref());
    let folders = folders.lines().filter_map(|line| line.strip_prefix(' ')).filter(|line| {
        line.starts_with('/') && !line.contains(' ') && (is_cxx || !line.contains("/c++/"))
    });
    let mut clang = target.clang();
    clang.args(["-nostdlibinc", "-U__nonnull", "-D_GNU_SOURCE"]).args(flags).arg(path);
    clang.args(folders.flat_map(|folder| ["-idirafter", folder]));
    let key = (format!("{clang:?}"), fs::read(path)?, fs::read(path.with_extension("h")).ok());
    cached("module.bc", key, |output| clang.arg("-o").arg(output).succeed().map(drop))
}

fn triple(target: &Target) -> String {
    format!("-mtriple={}", target.triple)
}

/// libgcc cannot read compact unwind entries. A frame with a no-op gets none.
fn reference_object(target: &Target, module: &Path) -> Outcome<PathBuf> {
    cached("frames.o", (target.name, fs::read(module)?), |object| {
        let mut llc = Command::new("llc-22");
        let listing = text(&llc.args([&triple(target), "-o", "-"]).arg(module).succeed()?);
        let listing = listing.replace(".cfi_startproc\n", ".cfi_startproc\n.cfi_escape 0\n");
        fs::write(object.with_extension("s"), listing)?;
        assemble(target, object)
    })
}

/// Makes `object` of the assembly beside it.
fn assemble(target: &Target, object: &Path) -> Outcome {
    let mut assembler = Command::new("llvm-mc-22");
    assembler.args(["-filetype=obj", "-triple", target.triple, "-o"]);
    assembler.arg(object).arg(object.with_extension("s")).succeed().map(drop)
}

fn compile(target: &Target, module: &Path, flags: [&str; 2], object: &Path) -> Outcome {
    let is_text = flags[1] == "-filetype=asm";
    let output = object.with_extension(if is_text { "s" } else { "o" });
    downhaul().arg(triple(target)).args(flags).arg("-o").args([&output, module]).succeed()?;
    if is_text { assemble(target, object) } else { Ok(()) }
}

fn check(target: &Target, source: &Source, flags: [&str; 2], folder: &Path) -> Outcome {
    let clang_flags = [&[flags[0]], &source.words("cflags")[..]].concat();
    let peers = ["peer.c", "peer.cpp", "peer.ll"].map(|end| source.path.with_extension(end));
    let peers = peers.iter().filter(|path| path.exists());
    let peers = peers.map(|path| reference_object(target, &module(target, path, &["-O2"])?));
    let peers = peers.collect::<Outcome<Vec<_>>>()?;
    let run = |object, folder: &Path| {
        link_and_run(target, &[&[object], &peers[..]].concat(), &folder.join("program"))
    };

    let (module, object) = (module(target, &source.path, &clang_flags)?, folder.join("test.o"));
    let mut expected = source.path.with_extension("stdout");
    if !expected.exists() {
        let theirs = reference_object(target, &module)?;
        expected = cached("stdout", (&theirs, &peers), |output| {
            Ok(fs::write(output, run(theirs.clone(), output.parent().unwrap_or(folder))?)?)
        })?;
    }
    compile(target, &module, flags, &object)?;
    expect_same(("reference", &text(&fs::read(expected)?)), ("downhaul", &run(object, folder)?))
}

/// Links `linkage.cpp` in `folder`, as `program`.
fn link_example(target: &Target, flags: [&str; 2], folder: &Folder) -> Outcome {
    let [ours, theirs] =
        ["cpp", "peer.cpp"].map(|end| project().join("tests/macos/linkage").with_extension(end));
    let object = folder.path().join("test.o");
    compile(target, &module(target, &ours, &["-O0", "-g"])?, flags, &object)?;
    let peer = reference_object(target, &module(target, &theirs, &["-O2"])?)?;
    link(target, &[object, peer], &folder.path().join("program"))
}

fn dsymutil_takes_the_debug_information() -> Outcome {
    for (target, (_, flags)) in MACOS.iter().flat_map(|it| [(it, ROUTES[0]), (it, ROUTES[2])]) {
        let folder = Folder::new()?;
        link_example(target, flags, &folder)?;
        let linked = folder.command("dsymutil-22", "program").finish()?;
        assert_eq!((linked.status.code(), text(&linked.stderr)), (Some(0), String::new()));
        let run = |tool, line: &str| Outcome::Ok(text(&folder.command(tool, line).succeed()?));
        run("llvm-dwarfdump-22", "--verify program.dSYM")?;
        let symbols = run("llvm-nm-22", "program")?;
        let address = |name| {
            let line = symbols.lines().find(|line| line.ends_with(name)).unwrap_or_default();
            format!("0x{}", line.split(' ').next().unwrap_or_default().trim_start_matches('0'))
        };
        let place = run("llvm-symbolizer-22", &format!("--obj=program {}", address(" _main")))?;
        assert!(place.contains("linkage.cpp:17:"), "{place}");
        let variable = run("llvm-dwarfdump-22", "--name=words program.dSYM")?;
        assert!(variable.contains(&format!("DW_OP_addr {}", address(" _words"))), "{variable}");
    }
    Ok(())
}

fn cc_compiles_for_either_triple() -> Outcome {
    for target in &MACOS {
        let folder = Folder::new()?;
        folder.write("a.c", "int printf(char *, ...);\nint main() { printf(\"%d\", 42); }\n")?;
        folder.succeed(&format!("cc --target={} -O2 -g -w -c a.c", target.triple))?;
        let [object, program] = ["a.o", "program"].map(|name| folder.path().join(name));
        assert_eq!(link_and_run(target, &[object], &program)?, "42");
        // Clang's own objects have these entries.
        assert!(!text(&folder.read("a.o")?).contains("__compact_unwind"));
    }
    Ok(())
}

fn the_linker_strips_what_nothing_needs() -> Outcome {
    for target in &MACOS {
        let folder = Folder::new()?;
        link_example(target, ROUTES[0].1, &folder)?;
        let program = text(&folder.read("program")?);
        assert!(!program.contains("never_called") && !program.contains("the linker strips"));
        assert!(program.contains("listed\0"));
    }
    Ok(())
}

fn the_object_states_its_version_and_linker_options() -> Outcome {
    let folder = Folder::new()?;
    folder.write("a.ll", "!llvm.linker.options = !{!0}\n!0 = !{!\"-framework\", !\"Cocoa\"}\n")?;
    for (triple, expected) in [
        ("arm64-apple-macosx14.2.1", "minos 14.2.1"),
        ("aarch64-apple-darwin", "minos 11.0"),
        ("x86_64-apple-darwin21", "minos 12.0"),
        ("x86_64-apple-macosx10.12.0", "version 10.12"),
    ] {
        folder.succeed(&format!("-mtriple={triple} -filetype=obj a.ll -o a.o"))?;
        let commands = text(&folder.command("llvm-objdump-22", "-p a.o").succeed()?);
        assert!(commands.contains(expected) && commands.contains("#2 Cocoa"), "{commands}");
    }
    Ok(())
}

fn what_mach_o_lacks_is_refused_by_name() -> Outcome {
    let folder = Folder::new()?;
    for (module, expected) in [
        ("$a = comdat any\n@a = weak global i32 1, comdat", "comdats, such as `_a`"),
        ("@a = ifunc void (), ptr @b\ndefine ptr @b() { ret ptr null }", "ifuncs, such as `_a`"),
        ("@a = global i32 1, section \".mine\"", "`.mine` is no section of Mach-O"),
        ("@a = global i32 ptrtoint (ptr @a to i32)", "referring to `_a`"),
    ] {
        folder.write("a.ll", module)?;
        let message = folder.fail("-mtriple=arm64-apple-macosx -filetype=obj a.ll -o a.o")?;
        assert!(message.contains(expected), "{message}");
    }
    Ok(())
}
