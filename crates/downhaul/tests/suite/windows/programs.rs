//! The programs in `tests/windows`, and generated ones, which must print what `llc`'s build does.
//!
//! C and C++ are compiled twice, with `PEER` as 0 and as 1, and the halves are linked together.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use libtest_mimic::Trial;
use xtask::MINGW;

use super::{GNU, Linker, MSVC, link_and_run};
use crate::Outcome;
use crate::cache::{cached, in_folder};
use crate::generated::exceptions::{self, Dialect};
use crate::generated::seed;
use crate::process::{Run, downhaul, expect_same};
use crate::source::Source;

#[derive(Clone, Copy)]
struct Route {
    name: &'static str,
    /// For clang and for Downhaul.
    level: &'static str,
    flags: &'static [&'static str],
    /// Which halves Downhaul compiles. `llc` has the others.
    ours: [bool; 2],
    linker: Linker,
}

const PLAIN: Route =
    Route { name: "O0", level: "-O0", flags: &[], ours: [true; 2], linker: Linker::Gnu };
const OPTIMIZED: Route = Route { name: "O2", level: "-O2", linker: Linker::Lld, ..PLAIN };
const ASSEMBLY: &str = "-filetype=asm";
const ROUTES: [Route; 6] = [
    PLAIN,
    OPTIMIZED,
    Route { name: "with-llc", ours: [true, false], ..OPTIMIZED },
    Route { name: "under-llc", level: "-O2", ours: [false, true], ..PLAIN },
    Route { name: "asm", flags: &[ASSEMBLY], level: "-O2", ..PLAIN },
    Route {
        name: "sections",
        flags: &["-function-sections", "-data-sections", "-optimize-ir"],
        ..OPTIMIZED
    },
];

struct Case {
    source: Arc<Source>,
    triple: &'static str,
    route: Route,
}

pub fn trials() -> Vec<Trial> {
    let mut sources: Vec<_> = Source::find("windows", &["ll", "c", "cpp"])
        .into_iter()
        .map(|it| (it, &ROUTES[..]))
        .collect();
    let count =
        std::env::var("DOWNHAUL_MODULES").map_or(1, |count| count.parse().expect("a number"));
    for seed in (seed()..).take(count) {
        for (name, dialect, triples) in
            [("cxx", Dialect::Cxx, "gnu msvc"), ("structured", Dialect::Structured, "msvc")]
        {
            let text = format!("// triples: {triples}\n{}", exceptions::source(seed, dialect));
            let source =
                Source { path: PathBuf::new(), name: format!("random-{name}-{seed}.cpp"), text };
            sources.push((source, &ROUTES[..4]));
        }
    }
    let mut trials = Vec::new();
    for (source, routes) in sources {
        let (is_split, source) = (source.text.contains("PEER"), Arc::new(source));
        for short in source.names("triples") {
            let triple = if short == "gnu" { GNU } else { MSVC };
            // Under Wine, `llc`'s own builds of the random programs disagree. Those that can be
            // trusted are unoptimised, and for C++ have no funclets.
            let shuns_llc = triple == MSVC && source.name.starts_with("random-");
            let may_mix = is_split && !shuns_llc;
            for &route in routes.iter().filter(|route| may_mix || route.ours == [true; 2]) {
                let name = format!("windows::{short}::{}::{}", source.name, route.name);
                let case = Case { source: source.clone(), triple, route };
                let reference = match shuns_llc {
                    true if source.name.contains("cxx") => (GNU, PLAIN),
                    true => (MSVC, PLAIN),
                    false => (triple, route),
                };
                trials.push(Trial::test(name.clone(), move || {
                    in_folder(&name, |it| case.check(reference, it))
                }));
            }
        }
    }
    trials
}

impl Case {
    /// Compares it with what `llc` builds for that triple and route.
    fn check(&self, (triple, route): (&'static str, Route), folder: &Path) -> Outcome {
        let modules = self.modules()?;
        let objects =
            modules.iter().zip(self.route.ours).enumerate().map(|(half, (module, is_ours))| {
                match is_ours {
                    true => self.our_object(module, folder.join(format!("{half}.obj"))),
                    false => self.reference_object(module),
                }
            });
        let objects = objects.collect::<Outcome<Vec<_>>>()?;
        let linker = if self.triple == MSVC { Linker::Lld } else { self.route.linker };
        let actual = link_and_run(self.triple, linker, &objects, folder)?;
        let reference = Self { source: self.source.clone(), triple, route };
        let expected = fs::read_to_string(reference.expected_output()?)?;
        assert!(!expected.is_empty());
        expect_same(("reference", &expected), ("downhaul", &actual))
    }

    fn modules(&self) -> Outcome<Vec<PathBuf>> {
        let Source { path, name, text } = &*self.source;
        if name.ends_with(".ll") {
            return Ok(vec![path.clone()]);
        }
        let halves = (0..if text.contains("PEER") { 2 } else { 1 }).map(|half| {
            cached("module.bc", (text, self.triple, self.route.level, half), |module| {
                let source = module.with_file_name(name);
                fs::write(&source, text)?;
                let mut clang = Command::new("clang-22");
                clang.args([format!("--target={}", self.triple), format!("-DPEER={half}")]);
                clang
                    .args([self.route.level, "-w", "-emit-llvm", "-c"])
                    .args(self.source.words("cflags"));
                clang.args(name.ends_with(".cpp").then_some("-std=c++17"));
                clang.arg(source).arg("-o").arg(module).succeed().map(drop)
            })
        });
        halves.collect()
    }

    fn our_object(&self, module: &Path, object: PathBuf) -> Outcome<PathBuf> {
        let is_text = self.route.flags.contains(&ASSEMBLY);
        let output = if is_text { object.with_extension("s") } else { object.clone() };
        let mut compiler = downhaul();
        compiler
            .args([self.route.level, &format!("-mtriple={}", self.triple)])
            .args(self.route.flags);
        compiler.args((!is_text).then_some("-filetype=obj"));
        compiler.arg("-o").args([&output, module]).succeed()?;
        if is_text {
            let mut assembler = MINGW.tool("as");
            if self.triple == MSVC {
                assembler = Command::new("llvm-mc-22");
                assembler.args(["-filetype=obj", "-triple", MSVC]);
            }
            assembler.arg("-o").args([&object, &output]).succeed()?;
        }
        Ok(object)
    }

    fn reference_object(&self, module: &Path) -> Outcome<PathBuf> {
        cached("llc.obj", (self.triple, fs::read(module)?), |object| {
            let mut llc = Command::new("llc-22");
            llc.args(["-O1", "-use-ctors", "-filetype=obj", "-mtriple", self.triple, "-o"]);
            llc.args([object, module]).succeed().map(drop)
        })
    }

    fn expected_output(&self) -> Outcome<PathBuf> {
        let written = self.source.path.with_extension("stdout");
        if written.is_file() {
            return Ok(written);
        }
        let modules = self.modules()?;
        let objects = modules.iter().map(|module| self.reference_object(module));
        let objects = objects.collect::<Outcome<Vec<_>>>()?;
        cached("stdout", &objects, |output| {
            let folder = output.parent().unwrap_or(output);
            Ok(fs::write(output, link_and_run(self.triple, Linker::Lld, &objects, folder)?)?)
        })
    }
}
