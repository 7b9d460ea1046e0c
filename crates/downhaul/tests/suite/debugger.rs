//! Sessions in gdb. For each program in `tests/debug`, gdb must say of Downhaul's build what it says
//! of `llc -O0`'s. Programs of other targets run under QEMU, behind a socket in the test's folder.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use libtest_mimic::Trial;
use xtask::{TARGETS, Target, with_deadline};

use crate::Outcome;
use crate::cache::{cached, in_folder};
use crate::ir_optimizer::RAW;
use crate::process::{Run, downhaul, expect_same, text};
use crate::source::Source;

const OPTIMIZED: &str = "optimized.c";
/// Old versions of DWARF count a bit field's place in a way that depends on the byte order.
const OLD_VERSIONS: [(&str, &str, u8); 3] =
    [("language.c", "x86_64", 2), ("language.c", "mips", 3), ("classes.cpp", "x86_64", 3)];
const SOCKET: &str = "gdb.socket";

pub fn trials() -> Vec<Trial> {
    let mut trials = Vec::new();
    for source in Source::find("debug", &["c", "cpp", "rs"]).into_iter().map(Arc::new) {
        for target in targets_of(&source) {
            let (name, source) = (format!("gdb::{}::{}", target.name, source.name), source.clone());
            let check = if source.name == OPTIMIZED { is_never_wrong } else { agrees_with_llc };
            let old = OLD_VERSIONS.iter().find(|it| (it.0, it.1) == (&source.name, target.name));
            if let Some(&(.., version)) = old {
                let (name, source) = (format!("{name}::dwarf-{version}"), source.clone());
                trials.push(Trial::test(name.clone(), move || {
                    let program = Program { source: &source, target };
                    in_folder(&name, |folder| keeps_to_version(&program, version, folder))
                }));
            }
            trials.push(Trial::test(name.clone(), move || {
                in_folder(&name, |folder| check(&Program { source: &source, target }, folder))
            }));
        }
    }
    trials
}

pub fn targets_of(source: &Source) -> Vec<&'static Target> {
    let names = source.names("targets");
    TARGETS.iter().filter(|target| names.is_empty() || names.contains(&target.name)).collect()
}

pub struct Program<'a> {
    pub source: &'a Source,
    pub target: &'static Target,
}

impl Program<'_> {
    fn is_rust(&self) -> bool {
        self.source.name.ends_with(".rs")
    }

    /// Bitcode with debug information. `flags` are for clang.
    pub fn module(&self, flags: &[&str]) -> Outcome<PathBuf> {
        let mut compiler = self.target.clang();
        compiler.args(["-g", "-fPIC"]).args(self.source.words("cflags")).args(flags);
        if self.is_rust() {
            compiler = Command::new("rustc");
            compiler.args(["--edition=2024", "-g", "-Awarnings", "--emit=llvm-bc"]);
        }
        compiler.arg(&self.source.path);
        cached("debug.bc", (format!("{compiler:?}"), &self.source.text), |output| {
            compiler.arg("-o").arg(output).succeed().map(drop)
        })
    }

    /// Compiles and links a module in `folder`, and gives what gdb prints for `commands`.
    fn debug(
        &self,
        mut backend: Command,
        module: &Path,
        commands: &[String],
        folder: &Path,
    ) -> Outcome<String> {
        backend
            .args(["-filetype=obj", "-relocation-model=pic", "-o"])
            .arg(folder.join("program.o"));
        backend.arg(module).succeed()?;
        let mut linker =
            self.target.tool(if self.source.name.ends_with(".c") { "gcc" } else { "g++" });
        linker
            .current_dir(folder)
            .args(["program.o", "-o", "program"])
            .args(self.source.words("ldflags"));
        if self.is_rust() {
            let libraries = text(&Command::new("rustc").arg("--print=target-libdir").succeed()?);
            let libraries = fs::read_dir(libraries.trim())?.filter_map(|it| Some(it.ok()?.path()));
            linker.args(libraries.filter(|path| path.extension() == Some("so".as_ref())));
        }
        linker.args(self.target.emulator.map(|_| "-static")).succeed()?;

        let mut gdb = with_deadline();
        gdb.current_dir(folder).args(["gdb-multiarch", "-batch", "-nx", "program"]);
        // What is installed on the machine must not change what is printed.
        for setting in ["auto-load off", "debug-file-directory", "startup-with-shell off"] {
            gdb.args(["-iex", &format!("set {setting}")]);
        }
        let Some(emulator) = self.target.emulator else {
            return session(gdb, "starti", commands, folder);
        };
        let mut qemu = with_deadline();
        qemu.current_dir(folder).args([emulator, "-g", SOCKET, "program"]).stderr(Stdio::null());
        let mut qemu = qemu.spawn()?;
        while !folder.join(SOCKET).exists() && qemu.try_wait()?.is_none() {
            std::thread::sleep(Duration::from_millis(10));
        }
        let printed = session(gdb, &format!("target remote {SOCKET}"), commands, folder);
        qemu.wait()?;
        printed
    }

    fn reference(&self, commands: &[String]) -> Outcome<String> {
        let module = self.module(&["-O0"])?;
        let path = cached("gdb.txt", (&module, commands), |output| {
            let mut llc = Command::new("llc-22");
            llc.arg("-O0");
            let folder = output.parent().ok_or("the cache has a folder")?;
            Ok(fs::write(output, self.debug(llc, &module, commands, folder)?)?)
        })?;
        Ok(fs::read_to_string(path)?)
    }
}

/// What gdb prints once the program has started, without what depends on the layout of memory.
fn session(mut gdb: Command, start: &str, commands: &[String], folder: &Path) -> Outcome<String> {
    const STARTED: &str = "started\n";
    let script = [start, "echo started\\n"].into_iter().chain(commands.iter().map(String::as_str));
    fs::write(folder.join("script"), script.collect::<Vec<_>>().join("\n") + "\n")?;
    let printed = text(&gdb.args(["-x", "script"]).succeed()?);
    let (_, printed) = printed.split_once(STARTED).ok_or("the program did not start")?;
    let mut plain = String::new();
    for line in printed.lines().filter(|line| !line.contains("libthread_db")) {
        let line = line.split_once(" (process ").map_or(line, |(before, _)| before);
        let mut parts = line.split("0x");
        plain.extend(parts.next());
        parts.for_each(|part| {
            plain.extend(["ADDRESS", part.trim_start_matches(|c: char| c.is_ascii_hexdigit())])
        });
        plain.push('\n');
    }
    Ok(plain)
}

/// Puts a breakpoint on every line, steps through the function that `step:` names, and then stops
/// at each `// stop`, where it also runs the commands that follow a colon.
fn script(source: &Source) -> Vec<String> {
    let lines = || (1..).zip(source.text.lines());
    let mut commands: Vec<_> =
        lines().map(|(line, _)| format!("break {}:{line}", source.name)).collect();
    commands.push("delete".into());
    if let [function, count] = source.words("step")[..] {
        commands.extend([format!("tbreak {function}"), "continue".into()]);
        commands.extend(std::iter::repeat_n("step".into(), count.parse().unwrap_or(0)));
    }
    for (line, text) in lines() {
        let Some((_, more)) = text.split_once(" // stop") else { continue };
        commands.extend(
            [&format!("break {}:{line}", source.name), "commands", "bt", "info locals"]
                .map(String::from),
        );
        commands.extend(more.trim_start_matches(':').split(';').map(String::from));
        commands.extend(["continue", "end"].map(String::from));
    }
    commands.push("continue".into());
    commands
}

fn agrees_with_llc(program: &Program, folder: &Path) -> Outcome {
    agrees_under(program, &["-O0"], folder)
}

fn keeps_to_version(program: &Program, version: u8, folder: &Path) -> Outcome {
    agrees_under(program, &["-O0", &format!("-gdwarf-{version}")], folder)?;
    let dump = |flags: &[&str]| -> Outcome<String> {
        let mut dump = Command::new("llvm-dwarfdump-22");
        Ok(text(&dump.current_dir(folder).args(flags).arg("program.o").succeed()?))
    };
    dump(&["--verify"])?;
    let dump = dump(&["--debug-info", "--debug-abbrev", "--debug-line"])?;
    assert!(dump.contains(&format!("version = 0x000{version}")));
    assert!(dump.contains(&format!("version: {version}")));
    for newer in ["FORM_exprloc", "FORM_flag_present", "FORM_sec_offset", "AT_data_bit_offset"] {
        assert!(!dump.contains(newer), "DWARF {version} has no {newer}");
    }
    Ok(())
}

fn agrees_under(program: &Program, clang_flags: &[&str], folder: &Path) -> Outcome {
    let commands = script(program.source);
    let expected = program.reference(&commands)?;
    if !expected.ends_with("[Inferior 1\n") {
        return Err(format!("the reference did not run to its end:\n{expected}").into());
    }
    let mut backend = downhaul();
    backend.arg("-O0");
    let actual = program.debug(backend, &program.module(clang_flags)?, &commands, folder)?;
    expect_same(("llc", &expected), ("downhaul", &actual))
}

/// For each stop, the value of each variable, and of each field of one.
fn observations(printed: &str) -> Vec<BTreeMap<&str, &str>> {
    let stops = printed.split("observed\n").skip(1);
    stops
        .map(|stop| {
            stop.lines()
                .filter_map(|line| line.trim_start().trim_end_matches(',').split_once(" = "))
                .collect()
        })
        .collect()
}

fn is_never_wrong(program: &Program, folder: &Path) -> Outcome {
    let commands = "set print pretty|break observe|commands|silent|up-silently|echo observed\\n|\
                    info args|info locals|continue|end|continue";
    let commands: Vec<_> = commands.split('|').map(String::from).collect();
    let expected = program.reference(&commands)?;
    let expected = observations(&expected);
    for (level, clang_flags) in [("-O0", &["-O2"][..]), ("-O2", &["-O2"]), ("-optimize-ir", &RAW)] {
        let mut backend = downhaul();
        backend.arg(level);
        let actual = program.debug(backend, &program.module(clang_flags)?, &commands, folder)?;
        let actual = observations(&actual);
        if actual.len() != expected.len() {
            return Err(format!("{} stops at {level}, not {}", actual.len(), expected.len()).into());
        }
        let mut shown = 0;
        for (stop, (expected, actual)) in expected.iter().zip(&actual).enumerate() {
            for (name, value) in actual.iter().filter(|it| *it.1 != "<optimized out>") {
                if expected.get(name) != Some(value) {
                    return Err(format!(
                        "`{name}` is {value} in stop {stop} at {level}: {expected:?}"
                    )
                    .into());
                }
                shown += 1;
            }
        }
        let wanted = program.source.text.lines().filter_map(|line| line.split_once("// shown: "));
        for name in wanted.flat_map(|it| it.1.split(' ')).filter(|_| level == "-O2") {
            if !actual.iter().any(|stop| stop.get(name).is_some_and(|it| *it != "<optimized out>"))
            {
                return Err(format!("`{name}` is never shown").into());
            }
        }
        let all: usize = expected.iter().map(BTreeMap::len).sum();
        if 2 * shown < all {
            return Err(format!("only {shown} of {all} values are shown at {level}").into());
        }
    }
    Ok(())
}
