//! Programs in `tests/run`. Each is compiled for every target, linked and run, and must print what
//! `llc`'s build of it prints.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, LazyLock};

use libtest_mimic::Trial;
use xtask::{BOARDS, SIBLINGS, TARGETS, Target, with_deadline};

use crate::cache::{cached, in_folder};
use crate::process::{DOWNHAUL, Run, downhaul, expect_same, text};
use crate::source::Source;
use crate::{Outcome, encoding};

/// A way from a module to a verdict.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Route {
    Object,
    Optimized,
    OptimizedIr,
    Encoding,
    Assembly,
    Static,
    Shared,
    Loaded,
    Sections,
    Gold,
    Lld,
    Jit,
}

impl Route {
    /// A board has one linker, and nothing but static programs. gold knows no RISC-V.
    fn suits(self, target: &Target) -> bool {
        use Route::*;
        match self {
            Gold if target.name == "riscv64" => false,
            Static | Shared | Loaded | Gold | Lld => target.board.is_none(),
            _ => true,
        }
    }
}

/// The routes that an `also:` line can name.
const OPTIONAL_ROUTES: [(&str, Route); 7] = [
    ("asm", Route::Assembly),
    ("static", Route::Static),
    ("shared", Route::Shared),
    ("dlopen", Route::Loaded),
    ("sections", Route::Sections),
    ("gold", Route::Gold),
    ("lld", Route::Lld),
];

/// The IR optimiser sees little of a target but its word and byte order. It runs on these, and on
/// the first that a program names.
const IR_TARGETS: [&str; 2] = ["aarch64", "mips"];

/// Any test may include any header, so all of them are part of each key in the cache.
static HEADERS: LazyLock<String> =
    LazyLock::new(|| Source::find("run", &["h"]).into_iter().map(|header| header.text).collect());

struct Case {
    source: Arc<Source>,
    target: &'static Target,
    /// The level at which clang makes IR of a C or C++ source.
    clang_level: Option<String>,
    route: Route,
}

pub fn trials() -> Vec<Trial> {
    let mut trials = Vec::new();
    for source in Source::find("run", &["ll", "c", "cpp"]) {
        if source.name.contains(".peer.") {
            continue;
        }
        let source = Arc::new(source);
        match cases(&source) {
            Ok(cases) => trials.extend(cases.into_iter().map(|(name, case)| {
                let is_ignored = case.route != Route::Encoding && source.outruns_host();
                Trial::test(name.clone(), move || in_folder(&name, |folder| case.check(folder)))
                    .with_ignored_flag(is_ignored)
            })),
            Err(failure) => trials.push(Trial::test(source.name.clone(), || Err(failure))),
        }
    }
    trials
}

fn cases(source: &Arc<Source>) -> Outcome<Vec<(String, Case)>> {
    let named = source.names("targets").into_iter();
    let named = named.map(|name| Target::named(name).ok_or(format!("no target is called {name}")));
    let mut targets = named.collect::<Result<Vec<_>, _>>()?;
    if targets.is_empty() {
        targets.extend(&TARGETS);
        targets.extend(SIBLINGS.iter().filter(|_| source.name.starts_with("calls/")));
        // The boards have no C++ library.
        let needs_system = source.names("skip").contains(&"boards") || source.name.ends_with("pp");
        targets.extend(BOARDS.iter().filter(|_| !needs_system));
        targets.retain(|target| !source.names("skip").contains(&target.name));
    }

    let mut routes = vec![
        ("run", Route::Object),
        ("optimized", Route::Optimized),
        ("encoding", Route::Encoding),
    ];
    for name in source.names("also") {
        let route = OPTIONAL_ROUTES.iter().find(|route| route.0 == name);
        routes.push(*route.ok_or(format!("`also:` has no route called {name}"))?);
    }

    let levels = match source.names("levels") {
        _ if source.name.ends_with(".ll") => vec![None],
        named if named.is_empty() => vec![Some("O0"), Some("O2")],
        named => named.into_iter().map(Some).collect(),
    };

    let mut cases = Vec::new();
    for (index, target) in targets.into_iter().enumerate() {
        if (index == 0 || IR_TARGETS.contains(&target.name))
            && !source.names("skip").contains(&"optimize-ir")
        {
            let name = format!("optimize-ir::{}::{}", target.name, source.name);
            let clang_level = levels[0].map(|level| format!("-{level}"));
            cases.push((
                name,
                Case { source: source.clone(), target, clang_level, route: Route::OptimizedIr },
            ));
        }
        if target.emulator.is_none() && suits_jit(source) {
            let name = format!("jit::{}::{}", target.name, source.name);
            let clang_level = levels[0].map(|level| format!("-{level}"));
            cases.push((
                name,
                Case { source: source.clone(), target, clang_level, route: Route::Jit },
            ));
        }
        for level in &levels {
            for &(route_name, route) in routes.iter().filter(|it| it.1.suits(target)) {
                let suffix = level.map(|level| format!("::{level}")).unwrap_or_default();
                let name = format!("{route_name}::{}::{}{suffix}", target.name, source.name);
                let clang_level = level.map(|level| format!("-{level}"));
                cases.push((name, Case { source: source.clone(), target, clang_level, route }));
            }
        }
    }
    Ok(cases)
}

/// It runs on this machine, and asks nothing of a linker.
fn suits_jit(source: &Source) -> bool {
    !source.words("ldflags").iter().any(|flag| flag.starts_with("-Wl,"))
        && !source.names("skip").contains(&"jit")
        && source.names("host").is_empty()
}

impl Case {
    fn check(&self, folder: &Path) -> Outcome {
        if self.route == Route::Jit {
            return self.check_in_jit();
        }
        let optimizes_ir = self.route == Route::OptimizedIr;
        let module = self.module(optimizes_ir)?;
        let (object, assembly) = (folder.join("test.o"), folder.join("test.s"));
        let compile = |kind: &str, output: &Path| {
            let level = (self.route == Route::Optimized || optimizes_ir).then_some("-O2");
            downhaul()
                .args(self.flags())
                .args(level)
                .args(optimizes_ir.then_some("-optimize-ir"))
                .args([kind, "-o"])
                .args([output, &module])
                .succeed()
        };
        if matches!(self.route, Route::Assembly | Route::Encoding) {
            compile("-filetype=asm", &assembly)?;
        }
        if self.route == Route::Assembly {
            self.compiler().arg("-c").arg(&assembly).arg("-o").arg(&object).succeed()?;
        } else {
            compile("-filetype=obj", &object)?;
        }
        if self.route == Route::Encoding {
            return encoding::compare(self.target, &assembly, &object);
        }
        let actual = self.link_and_run(&object, self.route)?;
        let expected = fs::read(self.expected_output(&self.module(false)?)?)?;
        expect_same(("reference", &text(&expected)), ("downhaul", &text(&actual)))
    }

    /// A peer is a module too, which comes first as it does in a link.
    fn check_in_jit(&self) -> Outcome {
        let (module, mut run) = (self.module(false)?, with_deadline());
        run.args([DOWNHAUL, "run", "-O0", "-verify-machineinstrs", "-mcpu="]);
        let flags = self.source.words("flags");
        run.args(flags.into_iter().filter(|it| it.starts_with("-m") || it.starts_with("-frame")));
        if let Some(path) = self.peer_source() {
            let mut clang = self.target.clang();
            clang.args(["-O0", "-fPIC", "-fexceptions"]).args(self.source.words("cflags"));
            let key = (format!("{:?}", clang.arg(&path)), fs::read(&path)?, &*HEADERS);
            let peer = cached("peer.bc", key, |to| clang.arg("-o").arg(to).succeed().map(drop))?;
            run.arg("-extra-module").arg(&module).arg(peer);
        } else {
            run.arg(&module);
        }
        let (actual, expected) = (run.succeed()?, self.expected_output(&module)?);
        expect_same(("reference", &text(&fs::read(expected)?)), ("downhaul", &text(&actual)))
    }

    fn is_static(&self) -> bool {
        self.route == Route::Static || self.target.board.is_some()
    }

    /// The flags that Downhaul and `llc` both get.
    fn flags(&self) -> Vec<String> {
        let model = if self.is_static() { "static" } else { "pic" };
        let mut flags = vec!["-O0".to_owned(), format!("-relocation-model={model}")];
        if self.clang_level.is_none() {
            flags.extend(self.target.ir_flags());
        }
        if self.route == Route::Sections {
            flags.extend(["-function-sections", "-data-sections"].map(String::from));
        }
        for flag in self.source.words("flags") {
            // llc refuses an option that is given twice, except the list of features.
            let option = |flag: &str| flag.split_once('=').map(|(option, _)| option.to_owned());
            match option(flag) {
                Some(name) if name == "-mattr" => {}
                Some(name) => flags.retain(|earlier| option(earlier).as_ref() != Some(&name)),
                None if flag.starts_with("-O") => flags.retain(|earlier| earlier != "-O0"),
                None => {}
            }
            flags.push(flag.to_owned());
        }
        flags
    }

    /// What `is_raw` is meant to be optimised, but no pass has run on it.
    fn module(&self, is_raw: bool) -> Outcome<PathBuf> {
        let Some(level) = &self.clang_level else { return self.after_passes() };
        let mut clang = self.target.clang();
        clang.arg(level).arg(if self.is_static() { "-fno-pic" } else { "-fPIC" });
        clang.args(crate::ir_optimizer::RAW.into_iter().filter(|_| is_raw));
        clang.args(self.source.words("cflags")).arg(&self.source.path);
        cached("module.bc", (format!("{clang:?}"), &self.source.text, &*HEADERS), |output| {
            clang.arg("-o").arg(output).succeed().map(drop)
        })
    }

    /// The source's own IR, or what the passes of its `opt:` line make of it.
    fn after_passes(&self) -> Outcome<PathBuf> {
        let mut opt = Command::new("opt-22");
        if opt.args(self.source.words("opt")).get_args().len() == 0 {
            return Ok(self.source.path.clone());
        }
        opt.arg(format!("-mtriple={}", self.target.triple)).arg(&self.source.path);
        cached("module.bc", (format!("{opt:?}"), &self.source.text), |output| {
            opt.arg("-o").arg(output).succeed().map(drop)
        })
    }

    fn peer_source(&self) -> Option<PathBuf> {
        let paths =
            ["peer.c", "peer.cpp", "peer.ll"].map(|end| self.source.path.with_extension(end));
        paths.into_iter().find(|path| path.exists())
    }

    /// The object of `NAME.peer.c` from GCC, or of `NAME.peer.ll` from `llc`.
    fn peer(&self) -> Outcome<Option<PathBuf>> {
        let Some(path) = &self.peer_source() else { return Ok(None) };
        let mut compiler = self.compiler();
        if path.extension() == Some("ll".as_ref()) {
            compiler = Command::new("llc-22");
            compiler.args(["-O2", "-filetype=obj", self.target.relocation_model()]);
            compiler.args(self.target.ir_flags());
        } else {
            compiler.args(["-O1", "-w"]).args(self.target.board.is_none().then_some("-fPIC"));
            compiler.arg("-c").args(self.source.words("cflags"));
        }
        compiler.arg(path);
        let key = (format!("{compiler:?}"), fs::read(path)?, &*HEADERS);
        cached("peer.o", key, |output| compiler.arg("-o").arg(output).succeed().map(drop)).map(Some)
    }

    fn expected_output(&self, module: &Path) -> Outcome<PathBuf> {
        let written = self.source.path.with_extension("stdout");
        if written.exists() {
            return Ok(written);
        }
        let route = if self.route == Route::Static { Route::Static } else { Route::Object };
        let key = (self.target.name, self.flags(), fs::read(module)?, self.peer()?);
        cached("stdout", (key, self.source.words("ldflags")), |output| {
            let object = output.with_file_name("llc.o");
            let mut llc = Command::new("llc-22");
            let mut flags = self.flags();
            // llc's static code for n64 cannot call glibc, which is position-independent.
            if route == Route::Static && self.target.name.starts_with("mips64") {
                flags.iter_mut().for_each(|flag| *flag = flag.replace("=static", "=pic"));
            }
            llc.args(flags).args(["-filetype=obj", "-o"]).args([&object, module]).succeed()?;
            Ok(fs::write(output, self.link_and_run(&object, route)?)?)
        })
    }

    fn compiler(&self) -> Command {
        self.target.driver(if self.source.name.ends_with(".cpp") { "g++" } else { "gcc" })
    }

    fn link_and_run(&self, object: &Path, route: Route) -> Outcome<Vec<u8>> {
        let link = |inputs: &[PathBuf], flags: &[&str], output: &Path| {
            let mut gcc = self.compiler();
            gcc.args(inputs).args(flags).arg("-o").arg(output).args(self.source.words("ldflags"));
            gcc.arg("-Wl,--as-needed").args(self.target.link_flags());
            gcc.args(self.target.board.is_none().then_some("-pthread")).succeed()
        };
        let mut inputs = vec![object.to_owned()];
        if matches!(route, Route::Shared | Route::Loaded) {
            let library = object.with_extension("so");
            link(&inputs, &["-shared", "-Wl,-z,text"], &library)?;
            inputs = vec![match route {
                Route::Shared => library,
                _ => xtask::project().join("tests/dlopen/host.c"),
            }];
        }
        inputs.splice(0..0, self.peer()?);
        let flags: &[&str] = match route {
            Route::Static => &["-static"],
            Route::Sections => &["-Wl,--gc-sections"],
            Route::Gold => &["-fuse-ld=gold"],
            // lld wants to be told what the start files of MIPS ask for.
            Route::Lld => &["-fuse-ld=lld", "-B/usr/lib/llvm-22/bin", "-Wl,-z,execstack"],
            _ => &[],
        };
        let program = object.with_extension("");
        link(&inputs, flags, &program)?;
        match self.source.names("host").contains(&"qemu") {
            true => self.target.emulated().launch(&program).succeed(),
            false => self.target.launch(&program).succeed(),
        }
    }
}
